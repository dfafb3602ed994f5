// Says what happened, and why. A caption is a headline and its reason, each a list of texts and players' names.
"use strict";

const say = (texts, ...values) => texts.flatMap((text, at) => [text, values[at] ?? ""]).flat();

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

function createNarrator({ shortNames, places, faults, rules }) {
  const { star, squares } = rules.board;
  const seats = places.length;
  const isSpecial = (number) => squares.some(({ square }) => square === number);
  const phone = matchMedia("(max-width: 760px), (max-height: 480px)");
  const who = (player) =>
    html(
      "span",
      "called",
      playerMark(player),
      "\u00a0",
      html("bdi", "", shortNames[player].at(phone.matches ? -1 : 0)),
    );
  const topInWords = ({ plays, top }) => cardsInWords(plays[top].cards.length, plays[top].value);
  const stepsOf = (macaron) => `Macaron ${macaron} of ${seats} moves ${counted(seats - macaron + 1, "square")}.`;

  function whatBeats({ cards, value }) {
    if (value >= rules.deck.values) return "Nothing can beat that.";
    return `To beat it takes ${cardsInWords(cards.length, value + 1)}${value + 1 < rules.deck.values ? " or higher" : ""}.`;
  }

  function whyItPasses({ player }, table) {
    const hadAChoice = !rules.must_beat || table.remarks[player] === "draws, passes";
    return `It cannot beat ${topInWords(table)}${hadAChoice ? ", or chooses not to" : ""}.`;
  }

  function whoOpensNext({ player }, { hands, order, trick }) {
    if (trick >= rules.max_tricks) return "";
    if (hands[player].length) return "It opens the next one.";
    const holders = order.filter((other) => hands[other].length);
    return say`It has no cards left, so ${who(holders.at(rules.orphan_lead === "first_position" ? 0 : -1))} opens the next one.`;
  }

  function whyTheRoundEnds({ hands }) {
    if (hands.filter((hand) => hand.length).length < 2)
      return "It alone has cards left. Now the tokens move, in macaron order.";
    return `A round stops after ${counted(rules.max_tricks, "trick")}, and then the fewest cards go first.`;
  }

  function aboutTheStar(player, { tokens, crossed }) {
    if (tokens[player] === star) return " Landing on the star is not enough.";
    if (!crossed.includes(player)) return "";
    return crossed[0] === player
      ? " It is the first past the star."
      : say` It is past the star, but ${who(crossed[0])} crossed first.`;
  }

  function aboutTheMove({ player, from, to }, table) {
    const steps = stepsOf(table.finished.indexOf(player) + 1);
    const used = table.usedBy.has(to)
      ? say` Square ${to} does nothing: ${who(table.usedBy.get(to))} used it up this round.`
      : "";
    const swapped = from === table.dealtOn[player] ? "" : ` It was swapped to ${from} before its move.`;
    return say`${steps}${swapped}${used}${aboutTheStar(player, table)}`;
  }

  function aboutTheArrival(player, table) {
    const square = table.tokens[player];
    const idle = isSpecial(square) ? ` Square ${square} does nothing: only a macaron's move sets a square off.` : "";
    return say`${idle}${aboutTheStar(player, table)}`;
  }

  function aboutTheSquare({ player, square, effect, to }, table) {
    if (effect === "swap") {
      const isAlone = table.crossed.length === seats - 1;
      const duty = isAlone
        ? "All the others have crossed, so there is nobody to swap with."
        : "It must change places with a token of its choice.";
      return [say`${who(player)} lands on a swap square`, duty];
    }
    if (effect === "bouffon") {
      const change =
        table.hatBefore === player
          ? "It was last already, so nothing changes."
          : say`It changes positions with ${who(table.hatBefore)}. No token moves.`;
      return [say`${who(player)} will be the Bouffon, last in the next round`, change];
    }
    const [deed, rule] = {
      forward: ["leaps forward", "sends a token 5 forward"],
      back: ["falls back", square < 4 ? "sends a token 4 back, as far as the start" : "sends a token 4 back"],
      green: ["takes the green path", `leads to ${to}`],
      purple: ["takes the purple path", `leads to ${to}`],
    }[effect];
    return [
      say`${who(player)} ${deed} to ${to}`,
      say`Square ${square} ${rule}.${to === square ? "" : aboutTheArrival(player, table)}`,
    ];
  }

  /** `onTheBoard` has the places before the referee has put those who forfeited last. */
  function whyItWon(winner, onTheBoard, { tokens, crossed, round }) {
    const first = onTheBoard.indexOf(1);
    const onTheSameSquare = [...tokens.keys()].filter(
      (player) => tokens[player] === tokens[winner] && onTheBoard[player] >= onTheBoard[winner],
    );
    const byItsSquare =
      onTheSameSquare.length > 1 ? "is level at the front, with the better last macaron" : "is the furthest";
    if (first !== winner) {
      const why = crossed.includes(winner) ? "crossed first" : byItsSquare;
      return say`${who(first)} came first on the board, but had forfeited. Of those who did not, the winner ${why}.`;
    }
    if (!crossed.length) return `Nobody crossed the star in ${counted(round, "round")}. It ${byItsSquare}.`;
    if (crossed.length === 1) return `It is the only one past the star, after ${counted(round, "round")}.`;
    const rival = crossed.slice(1).sort((a, b) => tokens[b] - tokens[a])[0];
    const stands = tokens[rival] > tokens[winner] ? "stands further on" : "crossed too";
    return say`It was first past the star. ${who(rival)} ${stands}, but had a later macaron, and so moved later.`;
  }

  function theEnd(event, table) {
    if (faults.length === seats) return ["Every player forfeited", "Nobody wins, and the game is not rated."];
    const winner = places.indexOf(1);
    return [say`${who(winner)} wins the game`, whyItWon(winner, event.places, table)];
  }

  const CAPTIONS = {
    deal: ({ round, order }) => [
      say`Round ${round}: everyone gets ${counted(rules.hand_size, "card")}`,
      say`${who(order[0])} opens, and ${who(order.at(-1))} is the Bouffon.`,
    ],
    play: (event, table) => [
      say`${who(event.player)} ${table.onTable === event.cards.length ? "opens with" : "plays"} ${playInWords(event)}`,
      whatBeats(event),
    ],
    pass: (event, table) => [say`${who(event.player)} passes`, whyItPasses(event, table)],
    draw: ({ player, card }, table) => [
      say`${who(player)} draws ${cardInWords(card)}`,
      `It could not beat ${topInWords(table)}.`,
    ],
    trick_won: (event, table) => [say`${who(event.player)} takes the trick`, whoOpensNext(event, table)],
    out: ({ player, macaron }) => [say`${who(player)} is out of cards, and takes macaron ${macaron}`, stepsOf(macaron)],
    round_end: (_, table) => [say`${who(table.hat)} gets the last macaron, and the hat`, whyTheRoundEnds(table)],
    move: (event, table) => [
      say`${who(event.player)} moves from ${event.from} to ${event.to}`,
      aboutTheMove(event, table),
    ],
    square: aboutTheSquare,
    swap: ({ player, with: other }, table) => [
      say`${who(player)} swaps squares with ${who(other)}`,
      table.tokens[player] === table.tokens[other]
        ? "They were on the same square, so nothing changes."
        : say`It goes from ${table.tokens[other]} to ${table.tokens[player]}.${aboutTheArrival(player, table)}`,
    ],
    end: theEnd,
  };

  /** Only the letters, since a round of eight can set off many squares. */
  function theRound(table) {
    const events = table.notable.flatMap(({ player, square, effect, partner }) => {
      const deeds = {
        forward: "leaps forward",
        back: "falls back",
        swap: partner === undefined ? "has nobody to swap with" : say`swaps with\u00a0${playerMark(partner)}`,
        bouffon: "will go last",
        green: "takes the green path",
        purple: "takes the purple path",
      };
      return say`${playerMark(player)}\u00a0${deeds[effect] ?? `finds square ${square} used up`}. `;
    });
    return [
      say`Round ${table.round}: ${who(table.finished[0])} takes the first macaron`,
      events.length ? events : stepsOf(1),
    ];
  }

  function caption(event, table, wholeRound) {
    const [headline, reason] = (wholeRound && event.type !== "end"
      ? theRound(table)
      : CAPTIONS[event.type]?.(event, table)) ?? ["", ""];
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
    if (over) return say`${who(places.indexOf(1))} has won`;
    const [leader] = leaders;
    if (crossed.includes(leader)) return say`${who(leader)} is past the star`;
    const toGo = html("span", "to-go", `${star + 1 - tokens[leader]} to go`);
    if (isLevel) return say`The race is level ${toGo}`;
    if (leaders.length > 1)
      return say`${leaders.flatMap((player) => [playerMark(player), " "])}are level in front ${toGo}`;
    return say`${who(leader)} is ahead${lead ? ` by ${lead}` : ""} ${toGo}`;
  }

  return { caption, raceInWords };
}
