// List the rules that matter at this moment of a game. The page explains each one only the first time.
"use strict";

function lessonTexts(rules, seats) {
  const { star } = rules.board;
  const jokerTop = Math.min(rules.joker_max, rules.deck.values);
  const turns = rules.trick === "one_lap" ? "Each other player then gets one turn" : "The others then take turns";
  const orphanLeader = rules.orphan_lead === "first_position" ? "first" : "last";
  const path = "A token that lands on it goes to the square that it names.";
  return {
    goal: [
      "The goal.",
      `Each player has a token with a letter. The first token to go past the star, on square ${star}, wins. ` +
        "Tokens move after each round of cards.",
    ],
    round: [
      "A round.",
      `Everyone gets ${counted(rules.hand_size, "card")}. Try to play all of yours before the others do. The ` +
        "sooner you run out, the further your token moves.",
    ],
    trick: [
      "A trick.",
      `One player opens with 1 to ${MAX_PLAY} cards of one value. ${turns} to beat that, with as many cards of ` +
        "a higher value.",
    ],
    joker: [
      "Jokers.",
      `A card with a mask is a joker. It stands for any value up to ${jokerTop}, alone or together with other ` +
        "cards.",
    ],
    beat: rules.must_beat
      ? [
          "If you can, you must.",
          "Whoever can beat the top play must do so, even if that takes a joker. You only choose how.",
        ]
      : ["Beat or pass.", "If you can beat the top play, you may do so or pass. You may not draw."],
    draw: [
      "Pass or draw.",
      "If you cannot beat the top play, you may draw a card, and play at once if it helps. But it is also one " +
        "more card to get rid of.",
    ],
    drawn: ["After a draw.", "If you can now beat the top play, you may, but you do not have to. Otherwise you pass."],
    won: [
      "The end of a trick.",
      "The highest play wins the trick, and its player opens the next one. A trick gives no points, but to " +
        "open is a good chance to play low cards.",
    ],
    orphan: [
      "Who opens now?",
      `The winner of the trick has no cards left, so the ${orphanLeader} player in the order who has cards opens.`,
    ],
    macaron: [
      "Macarons.",
      "A player who runs out of cards takes a macaron. That is a marker with a number: 1 for the first player " +
        "to run out, 2 for the second, and so on.",
    ],
    bouffon: [
      "The end of a round.",
      "The round ends when only one player has cards. That player takes the last macaron, and becomes the " +
        "Bouffon, who wears the hat.",
    ],
    move: [
      "The tokens move.",
      `Macaron 1 moves ${seats} squares. Each later macaron moves one square less, so the last one moves 1. ` +
        "Watch where your token could land.",
    ],
    order: [
      "A new round.",
      "The macarons give the new order of the rows. Macaron 1 opens the first trick, and the Bouffon plays last.",
    ],
    "square forward": ["A special square.", "A token that lands on +5 goes 5 squares further."],
    "square back": [
      "A special square.",
      "A token that lands on −4 goes 4 squares back. To avoid it, it can be better to run out of cards later.",
    ],
    "square swap": [
      "A swap square.",
      "A player who lands here must change places with another token, of their choice. So no lead is safe.",
    ],
    "square bouffon": [
      "A go-last square.",
      "A player who lands here takes the hat, and plays last in the next round. No token moves.",
    ],
    "square green": ["The green path.", path],
    "square purple": ["The purple path.", path],
    used: ["A used square.", "A special square acts only once in a round, for the first token that lands on it."],
    chain: [
      "No chains.",
      "A special square acts only when a macaron's move ends on it, and not when another square sends a token " +
        "there.",
    ],
    star: ["On the star.", `Landing on the star is not enough. A token must go beyond square ${star}.`],
    crossed: [
      "Past the star.",
      "The first token past the star wins. The others still make this round's moves, which decide their places.",
    ],
  };
}

function lessonsOfTurn({ view, legal }) {
  if (view.phase === "board") return ["square swap"];
  const joker = view.hand.includes(JOKER) ? ["joker"] : [];
  if (!view.top) return ["trick", ...joker];
  if (view.drawn) return ["drawn", ...joker];
  return ["trick", legal[0].type === "play" ? "beat" : "draw", ...joker];
}

function lessonsOfEvent(event, table, { board }) {
  const square = table.tokens[event.player];
  const isSpecial = board.squares.some((special) => special.square === square);
  const arrival = [square === board.star && "star", square > board.star && "crossed"];
  const lessons = {
    deal: ["goal", "round", event.round > 1 && "order"],
    play: ["trick", event.cards?.includes(JOKER) && "joker"],
    draw: ["draw"],
    trick_won: ["won", table.hands[event.player]?.length === 0 && "orphan"],
    out: ["macaron"],
    round_end: ["macaron", "bouffon"],
    move: ["move", table.usedBy.has(square) && "used", ...arrival],
    square: [`square ${event.effect}`, event.to !== event.square && isSpecial && "chain", ...arrival],
  };
  return (lessons[event.type] ?? []).filter(Boolean);
}

function lessonsAt(events, { rules, names, people }, turn) {
  const texts = lessonTexts(rules, names.length);
  if (people.length === 1) texts.goal[1] = `You are ${letter(people[0])}. ${texts.goal[1]}`;
  const ids = turn ? lessonsOfTurn(turn) : lessonsOfEvent(events.at(-1), tableAfter(events, rules), rules);
  return ids.map((id) => ({ id, title: texts[id][0], text: texts[id][1] }));
}
