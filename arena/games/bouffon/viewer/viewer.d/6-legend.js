// Draw the legend, which explains every sign that these rules can put on the table.
// A sign is a picture, a short label and a sentence. The replay shows the labels, and the guide also the sentences.
"use strict";

const MEANINGS = {
  forward: ["forward 5", "The token goes 5 squares forward."],
  back: ["back 4", "The token goes 4 squares back, as far as the start."],
  swap: ["swap", "The token must change places with another that has not crossed."],
  bouffon: ["go last", "The player will be the Bouffon, last in the next round."],
  green: ["green path", "The token goes to the square that it names."],
  purple: ["purple path", "The token goes to the square that it names."],
};

function tileSample(kind, isUsed = false) {
  const tile = tilePiece(kind);
  tile.classList.toggle("used", isUsed);
  return svg("svg", { class: "sample", viewBox: "-48 -46 96 92" }, tile);
}

function boardSigns(rules) {
  const stride = squaresPerCell(rules);
  const squares = stride === 1 ? rules.board.squares : [];
  const signs = [[tileSample({ isStar: true }), "the star", "The first token to go beyond it wins."]];
  if (stride > 1) signs.push([tileSample({}), `${stride} squares`, "The track is too long to draw square by square."]);
  for (const [effect, meaning] of Object.entries(MEANINGS)) {
    const square = rules.board.squares.find((candidate) => candidate.effect === effect);
    if (square) signs.push([tileSample(square), ...meaning]);
  }
  const path = squares.find(({ to }) => to < rules.board.star && !squares.some(({ square }) => square === to));
  if (path)
    signs.push([
      tileSample({ arrival: path.effect }),
      "a path's end",
      "A plain square, where the path of that colour arrives.",
    ]);
  if (squares.length)
    signs.push([tileSample(squares[0], true), "used up", "It has acted, and does nothing more until the next round."]);
  return signs;
}

function playerSigns(rules) {
  const joker = [cardFace(JOKER, rules), "joker", "Once played, it shows the value that it stands for."];
  return [
    ...(rules.deck.jokers ? [joker] : []),
    [macaronPiece(1), "macaron", "A marker whose number is the order in which the player ran out of cards."],
    [hatPiece(), "the Bouffon", "The player who is last in the order."],
  ];
}

function guideOnlySigns(rules) {
  return [
    [tileSample({ isFinish: true }), "the finish", "It stands for every square beyond the star."],
    [playerMark(0), "a token", "Each player has a letter and a colour, for the whole game."],
    [html("span", "ahead", "ahead"), "in front", "It is first in the race, of those who have not forfeited."],
    [cardFace(null, rules), "a hidden card", "In one player's view, a card that it could not see."],
    [html("span", "beaten", cardFace(1, rules)), "a beaten play", "The play marked TOP is the one to beat."],
    [
      html("span", "forfeit", "forfeited"),
      "a fault",
      "The bot failed, and finishes last. The referee plays its remaining moves.",
    ],
  ];
}

function createLegend(signs, withSentences) {
  const items = signs.map(([picture, words, sentence]) => {
    const sign = html("span", "symbol", picture);
    sign.setAttribute("aria-hidden", "true");
    return html("li", "", sign, withSentences ? html("span", "", html("b", "", words), " ", sentence) : words);
  });
  return html("ul", withSentences ? "legend whole" : "legend", ...items);
}
