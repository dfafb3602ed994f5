// Draw the pieces that the table, the legend and the guide share. Players' names only ever become text nodes.
"use strict";

const JOKER = 0;
const ICONS = {
  hat:
    "M5 18C6 14 5.5 11 2.5 11C4 7.5 8 8.5 9.5 12C9.5 8.5 10.5 6 12 4.5C13.5 6 14.5 8.5 14.5 12" +
    "C16 8.5 20 7.5 21.5 11C18.5 11 18 14 19 18ZM4.5 19h15v2.5h-15z" +
    "M0.4 13a1.6 1.6 0 1 0 0-.01zM10.4 2.6a1.6 1.6 0 1 0 0-.01zM20.4 13a1.6 1.6 0 1 0 0-.01z",
  mask:
    "M0 6c4-1.5 8-.5 12 2c4-2.5 8-3.5 12-2c0 8-2.5 12-6.5 12c-2.2 0-4-1.4-5.5-3.5" +
    "c-1.5 2.1-3.3 3.5-5.5 3.5C2.5 18 0 14 0 6zM3.5 10c.8 3.5 4 4 6.2 2.3C8.5 9.8 6 9 3.5 10z" +
    "M20.5 10c-2.5-1-5-.2-6.2 2.3c2.2 1.7 5.4 1.2 6.2-2.3z",
  last: "M10 2h4v8h5l-7 7.5L5 10h5zM3 19h18v3H3z",
  swap: "M3 6.5h12V3l7 5-7 5V9.5H3zM21 14.5H9V11l-7 5 7 5v-3.5h12z",
  star: "M12 1l3.2 7.2 7.8.8-5.9 5.2 1.7 7.7-6.8-4-6.8 4 1.7-7.7L1 9l7.8-.8z",
  flag: "M4 2h2v20H4zM7 3h5v4H7zM17 3h5v4h-5zM12 7h5v4h-5zM7 11h5v4H7zM17 11h5v4h-5z",
};
const SIGNS = { forward: () => "+5", back: () => "−4", green: (to) => `→${to}`, purple: (to) => `→${to}` };
const EMBLEMS = { swap: ICONS.swap, bouffon: ICONS.last };

const letter = (player) => String.fromCharCode(65 + player);
const ordinal = (place) => place + (["st", "nd", "rd"][place - 1] ?? "th");
const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

function html(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children);
  return element;
}

function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

function icon(path, label) {
  const frame = { class: "icon", viewBox: "0 0 24 24", role: "img" };
  return svg("svg", frame, svg("title", {}, label), svg("path", { d: path }));
}

const playerMark = (player) => html("span", `player-mark player-${player}`, letter(player));
const hatPiece = () => html("span", "hat", icon(ICONS.hat, "The Bouffon's hat"));
const macaronPiece = (number) => html("span", `macaron m${number}`, html("b", "", number));

/** Return the element for a card. `card` is null if the watcher cannot see it. */
function cardFace(card, rules, standsFor) {
  if (card === null) return html("span", "card hidden");
  const face = html("span", card === JOKER ? "card joker" : "card");
  face.dataset.card = card;
  face.append(card === JOKER ? icon(ICONS.mask, "Joker") : card);
  if (card === JOKER && standsFor) face.append(html("small", "", standsFor));
  face.style.setProperty("--hue", 215 + (145 * card) / rules.deck.values);
  return face;
}

function tokenPiece(player) {
  return svg(
    "g",
    { class: `token player-${player}` },
    svg("circle", { r: 27 }),
    svg("text", { y: 11 }, letter(player)),
  );
}

function plainTileKind({ arrival, isStar, isFinish }) {
  if (isFinish) return "finish";
  if (isStar) return "star";
  return arrival ? `arrival ${arrival}` : "plain";
}

/** Return a square of the board, centred on the origin. `arrival` is the colour of a path that ends on it. */
function tilePiece({ label = "", effect, to, arrival, isStar, isFinish }) {
  const emblem = (path, scale, x, y) =>
    svg("path", { d: path, transform: `translate(${x} ${y}) scale(${scale}) translate(-12 -12)` });
  const kind = effect ?? plainTileKind({ arrival, isStar, isFinish });
  const tile = svg("g", { class: `square ${kind}` }, svg("rect", { x: -44, y: -42, width: 88, height: 84, rx: 13 }));
  const middle = label === "" ? 0 : 10;
  tile.append(svg("text", { class: "number", x: -37, y: -20 }, label));
  if (effect in EMBLEMS) tile.append(emblem(EMBLEMS[effect], label === "" ? 2.5 : 1.9, 0, middle));
  if (effect in SIGNS) tile.append(svg("text", { class: "sign", y: middle + 11 }, SIGNS[effect](to)));
  if (effect) tile.append(svg("text", { class: "spent", x: 40, y: -20 }, "used"));
  if (isStar) tile.append(effect ? emblem(ICONS.star, 0.9, 31, 29) : emblem(ICONS.star, 2.3, 0, middle - 2));
  if (isFinish) tile.append(emblem(ICONS.flag, 2, 0, middle));
  return tile;
}
