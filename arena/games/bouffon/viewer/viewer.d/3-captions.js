// Write the captions that say what happened, and why.
// A caption has a headline and a reason. Each of those is a list of texts and of elements for players' names.
"use strict";

/** Turn a template literal into a flat list, so that its values can be elements as well as texts. */
const phrase = (texts, ...values) => texts.flatMap((text, index) => [text, values[index] ?? ""]).flat();

function cardInWords(card) {
  if (card === null) return "a card";
  return card === JOKER ? "a joker" : `${/^(8\d?|11|18)$/.test(card) ? "an" : "a"} ${card}`;
}

function cardsInWords(count, card) {
  return count === 1 ? cardInWords(card) : `${["two", "three", "four"][count - 2]} ${card === JOKER ? "joker" : card}s`;
}

function playInWords({ cards, value }) {
  const jokers = cards.filter((card) => card === JOKER).length;
  if (jokers === cards.length) return `${cardsInWords(jokers, JOKER)} as ${cardsInWords(jokers, value)}`;
  return cardsInWords(cards.length, value) + (jokers ? `, with ${cardsInWords(jokers, JOKER)}` : "");
}

function createNarrator({ shortNames, people, places, faults, rules }) {
  const { star, squares } = rules.board;
  const seats = shortNames.length;
  const isSpecial = (number) => squares.some(({ square }) => square === number);
  const phone = matchMedia("(max-width: 760px), (max-height: 480px)");
  const nameTag = (player) =>
    html(
      "span",
      "called",
      playerMark(player),
      "\u00a0",
      html("bdi", "", shortNames[player].at(phone.matches ? -1 : 0)),
    );
  // A bot is "it", but a person is called by name.
  const it = (player) => (people.includes(player) ? html("bdi", "", shortNames[player][0]) : "It");
  const topInWords = ({ plays, top }) => cardsInWords(plays[top].cards.length, plays[top].value);
  const describeSteps = (macaron) => `Macaron ${macaron} of ${seats} moves ${counted(seats - macaron + 1, "square")}.`;

  function describeWhatBeats({ cards, value }) {
    if (value >= rules.deck.values) return "Nothing can beat that.";
    const orHigher = value + 1 < rules.deck.values ? " or higher" : "";
    return `Only ${cardsInWords(cards.length, value + 1)}${orHigher} can beat it.`;
  }

  function explainPass({ player }, table) {
    const hadChoice = !rules.must_beat || table.remarks[player] === "draws, passes";
    return phrase`${it(player)} cannot beat ${topInWords(table)}${hadChoice ? ", or chooses not to" : ""}.`;
  }

  function describeNextLeader({ player }, { hands, order, trick }) {
    if (trick >= rules.max_tricks) return "";
    if (hands[player].length) return phrase`${it(player)} opens the next one.`;
    const holders = order.filter((other) => hands[other].length);
    const leader = holders.at(rules.orphan_lead === "first_position" ? 0 : -1);
    return phrase`${it(player)} has no cards left, so ${nameTag(leader)} opens the next one.`;
  }

  function explainRoundEnd({ hands, hat }) {
    if (hands.filter((hand) => hand.length).length < 2)
      return phrase`${it(hat)} alone has cards left. Now the tokens move, in macaron order.`;
    return `A round stops after ${counted(rules.max_tricks, "trick")}, and then the fewest cards go first.`;
  }

  function describeStar(player, { tokens, crossed }) {
    if (tokens[player] === star) return " Landing on the star is not enough.";
    if (!crossed.includes(player)) return "";
    return crossed[0] === player
      ? phrase` ${it(player)} is the first past the star.`
      : phrase` ${it(player)} is past the star, but ${nameTag(crossed[0])} crossed first.`;
  }

  function explainMove({ player, from, to }, table) {
    const steps = describeSteps(table.finished.indexOf(player) + 1);
    const used = table.usedBy.has(to)
      ? phrase` Square ${to} does nothing: ${nameTag(table.usedBy.get(to))} used it up this round.`
      : "";
    const swapped = from === table.tokensAtDeal[player] ? "" : ` The token was swapped to ${from} before its move.`;
    return phrase`${steps}${swapped}${used}${describeStar(player, table)}`;
  }

  function explainArrival(player, table) {
    const square = table.tokens[player];
    const noEffect = isSpecial(square)
      ? ` Square ${square} does nothing: a square acts only after a macaron's move.`
      : "";
    return phrase`${noEffect}${describeStar(player, table)}`;
  }

  function describeSwap(player, other, table) {
    const [from, to] = [table.tokens[other], table.tokens[player]];
    return phrase`${it(player)} goes from ${from} to ${to}.${explainArrival(player, table)}`;
  }

  function squareCaption({ player, square, effect, to }, table) {
    if (effect === "swap") {
      const isAlone = table.crossed.length === seats - 1;
      const explanation = isAlone
        ? "All the others have crossed, so there is nobody to swap with."
        : phrase`${it(player)} must choose another token to change places with.`;
      return [phrase`${nameTag(player)} lands on a swap square`, explanation];
    }
    if (effect === "bouffon") {
      const change =
        table.hatBefore === player
          ? phrase`${it(player)} was last already, so nothing changes.`
          : phrase`${it(player)} changes positions with ${nameTag(table.hatBefore)}. No token moves.`;
      return [phrase`${nameTag(player)} takes the hat, and the last position for the next round`, change];
    }
    const [verb, rule] = {
      forward: ["leaps forward", "sends a token 5 forward"],
      back: ["falls back", square < 4 ? "sends a token 4 back, as far as the start" : "sends a token 4 back"],
      green: ["takes the green path", `leads to ${to}`],
      purple: ["takes the purple path", `leads to ${to}`],
    }[effect];
    return [
      phrase`${nameTag(player)} ${verb} to ${to}`,
      phrase`Square ${square} ${rule}.${to === square ? "" : explainArrival(player, table)}`,
    ];
  }

  /** Say why the winner won. `boardPlaces` are the places before the referee moved those who forfeited to the end. */
  function explainWin(winner, boardPlaces, { tokens, crossed, round }) {
    const first = boardPlaces.indexOf(1);
    const tiedPlayers = [...tokens.keys()].filter(
      (player) => tokens[player] === tokens[winner] && boardPlaces[player] >= boardPlaces[winner],
    );
    const squareReason =
      tiedPlayers.length > 1 ? "is level at the front, with the better last macaron" : "is the furthest";
    if (first !== winner) {
      const reason = crossed.includes(winner) ? "crossed first" : squareReason;
      const name = nameTag(first);
      return phrase`${name} came first on the board, but had forfeited. Of those who did not, the winner ${reason}.`;
    }
    const rounds = counted(round, "round");
    if (!crossed.length) return phrase`Nobody crossed the star in ${rounds}. ${it(winner)} ${squareReason}.`;
    if (crossed.length === 1) return phrase`${it(winner)} is the only one past the star, after ${rounds}.`;
    const furthestOther = crossed.slice(1).sort((a, b) => tokens[b] - tokens[a])[0];
    const stands = tokens[furthestOther] > tokens[winner] ? "stands further on" : "crossed too";
    const other = phrase`${nameTag(furthestOther)} ${stands}, but had a later macaron, and so moved later.`;
    return phrase`${it(winner)} was first past the star. ${other}`;
  }

  function endCaption(event, table) {
    if (faults.length === seats) return ["Every player forfeited", "Nobody wins, and the game is not rated."];
    const winner = places.indexOf(1);
    return [phrase`${nameTag(winner)} wins the game`, explainWin(winner, event.places, table)];
  }

  const CAPTIONS = {
    deal: ({ round, order }) => [
      phrase`Round ${round}: everyone gets ${counted(rules.hand_size, "card")}`,
      phrase`${nameTag(order[0])} opens, and ${nameTag(order.at(-1))} is the Bouffon.`,
    ],
    play(event, table) {
      const verb = table.onTable === event.cards.length ? "opens with" : "plays";
      return [phrase`${nameTag(event.player)} ${verb} ${playInWords(event)}`, describeWhatBeats(event)];
    },
    pass: (event, table) => [phrase`${nameTag(event.player)} passes`, explainPass(event, table)],
    draw: ({ player, card }, table) => [
      phrase`${nameTag(player)} draws ${cardInWords(card)}`,
      phrase`${it(player)} could not beat ${topInWords(table)}.`,
    ],
    trick_won: (event, table) => [phrase`${nameTag(event.player)} takes the trick`, describeNextLeader(event, table)],
    out: ({ player, macaron }) => [
      phrase`${nameTag(player)} is out of cards, and takes macaron ${macaron}`,
      describeSteps(macaron),
    ],
    round_end: (_, table) => [phrase`${nameTag(table.hat)} gets the last macaron, and the hat`, explainRoundEnd(table)],
    move: (event, table) => [
      phrase`${nameTag(event.player)} moves from ${event.from} to ${event.to}`,
      explainMove(event, table),
    ],
    square: squareCaption,
    swap: ({ player, with: other }, table) => [
      phrase`${nameTag(player)} swaps squares with ${nameTag(other)}`,
      table.tokens[player] === table.tokens[other]
        ? "They were on the same square, so nothing changes."
        : describeSwap(player, other, table),
    ],
    end: endCaption,
  };

  /** Sum up a round. Its events name players only by letter, because eight players can trigger many squares. */
  function roundCaption(table) {
    const events = table.squareEvents.flatMap(({ player, square, effect, partner }) => {
      const verbs = {
        forward: "leaps forward",
        back: "falls back",
        swap: partner === undefined ? "has nobody to swap with" : phrase`swaps with\u00a0${playerMark(partner)}`,
        // A later player on such a square takes the last position over.
        bouffon: player === table.hat ? "will go last" : `lands on square ${square}, but then loses the hat`,
        green: "takes the green path",
        purple: "takes the purple path",
      };
      return phrase`${playerMark(player)}\u00a0${verbs[effect] ?? `finds square ${square} used up`}. `;
    });
    return [
      phrase`Round ${table.round}: ${nameTag(table.finished[0])} takes the first macaron`,
      events.length ? events : describeSteps(1),
    ];
  }

  function caption(event, table, wholeRound) {
    const parts = wholeRound && event.type !== "end" ? roundCaption(table) : CAPTIONS[event.type]?.(event, table);
    const [headline, reason] = parts ?? ["", ""];
    return html(
      "span",
      "telling",
      html("span", "headline", ...[headline].flat()),
      " ",
      html("small", "reason", ...[reason].flat()),
    );
  }

  function raceInWords({ tokens, crossed }, { racers, leaders, lead, isLevel }, over) {
    if (!racers.length) return ["Every player has forfeited"];
    if (over) return phrase`${nameTag(places.indexOf(1))} has won`;
    const [leader] = leaders;
    if (crossed.includes(leader)) return phrase`${nameTag(leader)} is past the star`;
    const toGo = html("span", "to-go", `${star + 1 - tokens[leader]} to go`);
    if (isLevel) return phrase`The race is level ${toGo}`;
    if (leaders.length > 1)
      return phrase`${leaders.flatMap((player) => [playerMark(player), " "])}are level in front ${toGo}`;
    return phrase`${nameTag(leader)} is ahead${lead ? ` by ${lead}` : ""} ${toGo}`;
  }

  return { caption, raceInWords };
}
