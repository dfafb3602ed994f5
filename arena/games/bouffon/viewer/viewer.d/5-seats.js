// A player's row: who it is and how it stands in the race, its hand, and its part in the trick.
"use strict";

const NAME_SCALES = [1, 0.86, 0.74];
const LEAST_HEIGHT_FOR_TWO_LINES = 24;
const LAST_RESORT_SCALES = [0.62, 0.5];

/** Cards shrink only when there are more than `room`, and go onto several lines when there are very many. */
function cardRow(className, room, faces) {
  const row = html("div", `cards ${className}`, ...faces);
  const lines = Math.ceil(Math.sqrt(faces.length / 12)) || 1;
  row.style.setProperty("--lines", lines);
  row.style.setProperty("--across", Math.max(room, Math.ceil(faces.length / lines)));
  return row;
}

function createSeat(player, { names, shortNames, places, faults, rules }) {
  const name = html("bdi", "name", names[player]);
  name.title = names[player];
  const [status, held, played] = ["status", "held", "played"].map((className) => html("div", className));
  const [hat, mark, words] = [bouffonsHat(), playerMark(player), html("div", "", name, status)];
  mark.append(hat);
  const element = html("div", "seat", html("div", "who", mark, words), held, played);
  element.dataset.player = player;
  const finalPosition = [...names.keys()].sort((a, b) => places[a] - places[b]).indexOf(player);
  const isWinner = places[player] === 1 && !faults.some((fault) => fault.player === player);

  /** The longest form of the name that fits. To cut its end instead could make two players look alike. */
  function fitName() {
    element.classList.toggle("low", element.clientHeight < LEAST_HEIGHT_FOR_TWO_LINES);
    const forms = [names[player], ...shortNames[player]];
    const tries = forms.flatMap((form) => NAME_SCALES.map((scale) => [form, scale]));
    for (const [form, scale] of [...tries, ...LAST_RESORT_SCALES.map((least) => [forms.at(-1), least])]) {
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
    element.style.setProperty("--position", over ? finalPosition : table.order.indexOf(player));
    element.classList.toggle("active", over ? isWinner : event.player === player);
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

    const [play, remark] = [table.plays[player], table.remarks[player]];
    played.classList.toggle("top", table.top === player);
    played.classList.toggle("fresh", event.type === "play" && event.player === player);
    if (over) played.replaceChildren(html("span", "place", race.racers.length ? ordinal(places[player]) : "–"));
    else if (play && !remark) played.replaceChildren(cardRow("play", 3, faces(play.cards, play.value)));
    else played.replaceChildren(remark ? html("span", "remark", remark) : "");
    played.append(html("span", "verdict", table.winner === player ? "wins" : table.top === player ? "top" : ""));
  }

  return { element, update, fitName };
}
