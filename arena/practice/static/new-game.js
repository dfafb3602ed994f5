// Let the player choose who sits at the table, and start a new game.
"use strict";

const PERSON = "";
const [seatList, tableSize, seatingNote] = ["seat-list", "table-size", "seating-note"].map(byId);

function seatRow({ name, bot }, seat) {
  const kinds = [new Option("A person", PERSON), ...config.bots.map((offer) => new Option(offer.name, offer.key))];
  const kind = Object.assign(element("select", "", ...kinds), { value: bot });
  const field = Object.assign(element("input", ""), { maxLength: config.maxNameLength, placeholder: "Name" });
  kind.setAttribute("aria-label", `Who plays as ${letterOf(seat)}`);
  field.setAttribute("aria-label", `The name of ${letterOf(seat)}`);
  // A name that arena made up is not filled in, so that it can be numbered again.
  field.value = bot === PERSON && !/^Player( \d+)?$/.test(name) ? name : "";
  const showField = () => (field.hidden = kind.value !== PERSON);
  kind.addEventListener("change", showField);
  showField();
  return element("li", "", markOf(seat), kind, field);
}

const chosenPlayers = () =>
  [...seatList.children].map((item) => ({
    bot: item.querySelector("select").value,
    name: item.querySelector("input").value,
  }));

function shuffled(items) {
  const lots = items.map((item) => [Math.random(), item]);
  return lots.sort(([first], [second]) => first - second).map(([, item]) => item);
}

/** Fill in the form with the players of the current game, if there is one. */
function fillSeating(current) {
  const defaults = [PERSON, ...config.defaultBots].map((bot) => ({ name: "", bot }));
  const players = current?.players ?? defaults;
  tableSize.value = players.length;
  seatList.replaceChildren(...players.map(seatRow));
  seatingNote.textContent = current && !current.places ? "This ends the game that you are playing." : "";
  byId("teach-again").parentElement.hidden = !current;
}

tableSize.addEventListener("change", () => {
  const players = chosenPlayers();
  const seats = [...Array(Number(tableSize.value)).keys()];
  seatList.replaceChildren(...seats.map((seat) => seatRow(players[seat] ?? players.at(-1), seat)));
});

/** Start the game that the form describes. `lessons` are the rules that need no more explaining. */
async function startGame(lessons) {
  const players = byId("by-lot").checked ? shuffled(chosenPlayers()) : chosenPlayers();
  seatingNote.textContent = "One moment…";
  try {
    await send({ type: "start", players, lessons: byId("teach-again").checked ? [] : lessons });
    location.reload();
  } catch (error) {
    seatingNote.textContent = error.message;
  }
}
