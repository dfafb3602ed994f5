// Add a picture to each heading of "How to play". Each picture shows something that the league's own rules allow.
"use strict";

function illustrateGuide(guide, { rules }) {
  const { values, copies, jokers } = rules.deck;
  const cards = (list, standsFor) => html("span", "fan", ...list.map((card) => cardFace(card, rules, standsFor)));
  const labelled = (label, ...pieces) => html("span", "labelled", html("span", "fan", ...pieces), label);
  const arrow = () => html("span", "arrow", "→");

  function drawStar() {
    const standingOn = (kind, player) => {
      const sample = tileSample(kind);
      const token = tokenPiece(player);
      token.setAttribute("transform", "translate(24 22) scale(.72)");
      sample.append(token);
      return sample;
    };
    const star = standingOn({ isStar: true, label: rules.board.star }, 1);
    return [labelled("not yet", star), arrow(), labelled("wins", standingOn({ isFinish: true, label: "Finish" }, 0))];
  }

  function drawHand() {
    const deck = [...Array(values * copies).keys()].map((index) => 1 + Math.floor(index / copies));
    const size = Math.min(rules.hand_size, deck.length, 6);
    const hand = [...Array(size).keys()].map((index) => deck[Math.floor(((index + 0.5) * deck.length) / size)]);
    return [
      labelled("a hand", cards(hand), rules.hand_size > size ? "…" : ""),
      arrow(),
      labelled("out first", macaronPiece(1)),
    ];
  }

  function drawTrick() {
    const size = Math.min(2, copies, rules.hand_size);
    const [low, high] = [Math.ceil(values * 0.3), Math.ceil(values * 0.7)];
    const opening = labelled("opens", cards(Array(size).fill(low)));
    return high > low ? [opening, arrow(), labelled("beats it", cards(Array(size).fill(high)))] : [opening];
  }

  function drawJoker() {
    const value = Math.min(7, rules.joker_max, values);
    const played = rules.hand_size > 1 ? [value, JOKER] : [JOKER];
    return [
      labelled("a joker", cards([JOKER])),
      arrow(),
      labelled(cardsInWords(played.length, value), cards(played, value)),
    ];
  }

  function drawMacarons() {
    const seats = Math.min(4, Math.floor((values * copies + jokers) / rules.hand_size));
    const steps = [...Array(seats).keys()].map((index) => labelled(`moves ${seats - index}`, macaronPiece(index + 1)));
    return [...steps, html("span", "aside", `With ${seats} players`)];
  }

  function drawUsedSquare() {
    const [square] = rules.board.squares;
    return [
      labelled("for the first token", tileSample(square)),
      arrow(),
      labelled("for the next", tileSample(square, true)),
    ];
  }

  const pictures = {
    "The goal": drawStar,
    "A round": drawHand,
    "A trick": drawTrick,
    Jokers: drawJoker,
    Macarons: drawMacarons,
    "Special squares": drawUsedSquare,
  };
  for (const heading of guide.querySelectorAll("h2")) {
    if (!(heading.textContent in pictures)) continue;
    const picture = html("div", "picture", ...pictures[heading.textContent]());
    picture.setAttribute("aria-hidden", "true"); // The picture adds nothing to the text.
    heading.before(picture);
  }
  const signs = [...boardSigns(rules), ...playerSigns(rules), ...guideOnlySigns(rules)];
  const board = html("div", "picture", createBoard(rules, [], innerWidth > innerHeight ? 4.5 : 1.5).element);
  guide.append(html("section", "full-width", html("h2", "", "Legend"), board, createLegend(signs, true)));
}
