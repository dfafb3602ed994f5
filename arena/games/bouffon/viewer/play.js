// Let a person choose a move in Le Bouffon du Roi. The parts in play.d explain the rules and the result.
"use strict";

function createChooser(turn, game, actions) {
  return turn.view.phase === "board" ? createSwapChooser(turn, game, actions) : createCardChooser(turn, game, actions);
}

function actionButton(className, onClick, ...label) {
  const button = Object.assign(html("button", className, ...label), { type: "button" });
  button.addEventListener("click", onClick);
  return button;
}

function suggestButton(button) {
  button.classList.add("suggested");
  button.focus();
}

function createSwapChooser({ view, legal }, { shortNames }, { choose }) {
  const buttons = legal.map(({ with: other }, index) => {
    const name = html("bdi", "", shortNames[other].at(-1));
    const label = html("span", "", playerMark(other), " ", name, html("small", "", ` on ${view.tokens[other]}`));
    return actionButton("action", () => choose(index), label);
  });
  return {
    element: html("div", "row swaps", ...buttons),
    prompt: [html("b", "", "You must swap."), ` You are on square ${view.tokens[view.you]}. Whose square do you take?`],
    suggest: (index) => suggestButton(buttons[index]),
  };
}

function createCardChooser({ view, legal }, { rules }, { choose, say }) {
  const plays = legal.filter((action) => action.type === "play");
  const reasons = createReasons(view, plays, rules);
  const prompt = [html("b", "", "Your turn."), " ", reasons.task()];
  const actionRow = html("div", "row");
  const buttonsByAction = new Map();
  let picked = []; // These are indexes into the hand.

  const cardsAt = (indexes) => indexes.map((index) => view.hand[index]).sort((a, b) => a - b);
  const countOf = (cards, card) => cards.filter((other) => other === card).length;
  const playsWith = (cards) =>
    plays.filter((play) => cards.every((card) => countOf(cards, card) <= countOf(play.cards, card)));
  const completePlays = () => playsWith(cardsAt(picked)).filter((play) => play.cards.length === picked.length);

  function togglePick(index) {
    const card = view.hand[index];
    if (!playsWith([card]).length) return say(reasons.whyNotCard(card));
    const fits = playsWith(cardsAt([...picked, index])).length > 0;
    const isNewStart = !fits && !picked.includes(index);
    const reason = isNewStart && reasons.whyNotTogether(cardsAt([...picked, index]));
    if (picked.includes(index)) picked = picked.filter((other) => other !== index);
    else picked = isNewStart ? [index] : [...picked, index];
    update();
    say(...(reason ? [reason] : prompt));
  }

  /** Play the picked cards. If they are jokers that could stand for several values, go to those buttons. */
  function playPicked() {
    const [first, ...others] = completePlays();
    if (!first) say(reasons.whyNotYet(picked.length));
    else if (others.length) buttonsByAction.get(first).focus();
    else choose(legal.indexOf(first));
  }

  const cardButtons = view.hand.map((card, index) => {
    const button = actionButton("pick", () => togglePick(index), cardFace(card, rules));
    const isPlayable = playsWith([card]).length > 0;
    button.setAttribute("aria-label", card === JOKER ? "Joker" : `Card ${card}`);
    button.setAttribute("aria-disabled", !isPlayable);
    if (!isPlayable) button.title = reasons.whyNotCard(card);
    button.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.repeat || !picked.includes(index)) return;
      event.preventDefault();
      playPicked();
    });
    return button;
  });

  function legalButton(action, className, label) {
    buttonsByAction.set(
      action,
      actionButton(className, () => choose(legal.indexOf(action)), label),
    );
    return buttonsByAction.get(action);
  }

  /** Return a button that cannot be used now. It can still be pressed, and then says why. */
  function refusedButton(label, reason) {
    const button = Object.assign(
      actionButton("action", () => say(reason), label),
      { title: reason },
    );
    button.setAttribute("aria-disabled", true);
    return button;
  }

  function playButtons() {
    const complete = completePlays();
    if (!complete.length) return plays.length ? [refusedButton("Play", reasons.whyNotYet(picked.length))] : [];
    if (complete.length === 1) return [legalButton(complete[0], "action main", `Play ${playInWords(complete[0])}`)];
    const valueButtons = complete.map((play) => legalButton(play, "action main value", play.value));
    valueButtons.forEach((button, index) => button.setAttribute("aria-label", `Play ${playInWords(complete[index])}`));
    return [html("span", "as", "Play as"), ...valueButtons];
  }

  function otherButton(type, label) {
    const action = legal.find((candidate) => candidate.type === type);
    return action ? legalButton(action, "action", label) : refusedButton(label, reasons.whyNotAction(type));
  }

  function update() {
    cardButtons.forEach((button, index) => button.setAttribute("aria-pressed", picked.includes(index)));
    // The values of a joker need the room, and whoever picks a joker is not about to pass.
    const isChoosingValue = completePlays().length > 1;
    const others = view.top && !isChoosingValue ? [otherButton("pass", "Pass"), otherButton("draw", "Draw")] : [];
    actionRow.replaceChildren(...playButtons(), ...others);
  }

  function suggest(choice) {
    picked = [];
    for (const card of legal[choice].cards ?? []) {
      picked.push(view.hand.findIndex((held, index) => held === card && !picked.includes(index)));
    }
    update();
    suggestButton(buttonsByAction.get(legal[choice]));
  }

  update();
  return { element: html("div", "card-chooser", html("div", "picks", ...cardButtons), actionRow), prompt, suggest };
}
