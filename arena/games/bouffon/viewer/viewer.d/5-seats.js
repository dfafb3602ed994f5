// Draw a player's row: their name, their rank in the race, their hand, and what they did in the trick.
"use strict";

const NAME_SCALES = [1, 0.86, 0.74];
const MIN_HEIGHT_FOR_TWO_LINES = 24;
const LAST_RESORT_SCALES = [0.62, 0.5];

/** Return a row of cards. They shrink if there are more than `capacity`, and use several lines if there are many. */
function cardRow(className, capacity, faces) {
  const row = html("div", `cards ${className}`, ...faces);
  const lines = Math.ceil(Math.sqrt(faces.length / 12)) || 1;
  row.style.setProperty("--lines", lines);
  row.style.setProperty("--across", Math.max(capacity, Math.ceil(faces.length / lines)));
  return row;
}

function createSeat(player, { names, shortNames, places, faults, rules }) {
  const name = html("bdi", "name", names[player]);
  name.title = names[player];
  const [status, held, played] = ["status", "held", "played"].map((className) => html("div", className));
  const hat = hatPiece();
  const mark = playerMark(player);
  const words = html("div", "", name, status);
  mark.append(hat);
  const element = html("div", "seat", html("div", "who", mark, words), held, played);
  element.dataset.player = player;
  const finalPosition = () => [...names.keys()].sort((a, b) => places[a] - places[b]).indexOf(player);
  const isWinner = () => places[player] === 1 && !faults.some((fault) => fault.player === player);

  /** Show the longest form of the name that fits. Cutting off its end instead could make two players look alike. */
  function fitName() {
    element.classList.toggle("low", element.clientHeight < MIN_HEIGHT_FOR_TWO_LINES);
    const forms = [names[player], ...shortNames[player]];
    const tries = forms.flatMap((form) => NAME_SCALES.map((scale) => [form, scale]));
    const lastResorts = LAST_RESORT_SCALES.map((scale) => [forms.at(-1), scale]);
    for (const [form, scale] of [...tries, ...lastResorts]) {
      name.textContent = form;
      name.style.setProperty("--scale", scale);
      if (name.scrollWidth <= name.clientWidth && words.offsetHeight <= element.clientHeight) return;
    }
  }

  function standing(race, over) {
    if (!race.racers.includes(player)) return html("span", "forfeit", "forfeited");
    if (over || race.isLevel) return "";
    return race.leaders.includes(player) ? html("span", "ahead", "ahead") : html("b", "", ordinal(race.rankOf(player)));
  }

  function update(table, race, event, over) {
    const faces = (cards, standsFor) => cards.map((card) => cardFace(card, rules, standsFor));
    element.style.setProperty("--position", over ? finalPosition() : table.order.indexOf(player));
    element.classList.toggle("active", over ? isWinner() : event.player === player);
    hat.hidden = over || table.hat !== player;
    const square = html(
      "span",
      "",
      html("span", "roomy", "square "),
      html("span", "cramped", "on "),
      table.tokens[player],
    );
    status.replaceChildren(standing(race, over), square, hat.hidden ? "" : html("span", "title", "Bouffon"));

    const macaron = table.finished.indexOf(player) + 1;
    held.replaceChildren(cardRow("hand", macaron ? 5 : 6, faces(table.hands[player])));
    if (macaron) held.prepend(macaronPiece(macaron));

    const play = table.plays[player];
    const remark = table.remarks[player];
    played.classList.toggle("top", table.top === player);
    played.classList.toggle("fresh", event.type === "play" && event.player === player);
    if (over) played.replaceChildren(html("span", "place", race.racers.length ? ordinal(places[player]) : "–"));
    else if (play && !remark) played.replaceChildren(cardRow("play", 3, faces(play.cards, play.value)));
    else played.replaceChildren(remark ? html("span", "remark", remark) : "");
    let verdict = "";
    if (table.winner === player) verdict = "wins";
    else if (table.top === player) verdict = "top";
    played.append(html("span", "verdict", verdict));
  }

  return { element, update, fitName };
}
