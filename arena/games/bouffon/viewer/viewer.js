// Draws Le Bouffon du Roi for a replay: the race, the board, and a row for each player. Its parts are in viewer.d.
"use strict";

function createViewer(stage, game) {
  const { names, faults, rules } = game;
  const READING_TIME = { deal: 2, out: 1.6, round_end: 2, move: 2, square: 2.6, swap: 2.6 };
  const players = [...names.keys()];
  const upright = matchMedia("(orientation: portrait)");
  const calm = matchMedia("(prefers-reduced-motion: reduce)");
  const boardForTheScreen = () => createBoard(rules, players, upright.matches ? 0.5 + players.length / 4 : 1);

  const narrator = createNarrator(game);
  const seats = players.map((player) => createSeat(player, game));
  const [round, pile, phase] = [html("strong", "round"), html("span", "pile"), html("span", "phase")];
  const rows = html("div", "seats", ...seats.map((seat) => seat.element));
  const felt = html("div", "felt", html("div", "headings", round, pile, phase), rows);
  const leader = html("p", "race");
  const legend = legendOf([...signsOfTheBoard(rules), ...signsOfThePlayers(rules)], false);
  let board = boardForTheScreen();
  let shown = null;
  const whole = stage.appendChild(html("div", "bouffon-table", leader, board.element, felt, legend));
  whole.style.setProperty("--players", players.length);

  new ResizeObserver(() => seats.forEach((seat) => seat.fitName())).observe(rows);
  upright.addEventListener("change", () => {
    const before = board.element;
    board = boardForTheScreen();
    before.replaceWith(board.element);
    if (shown) board.update(shown, {}, 0);
  });

  function show(events, { over, wholeRound, ...moment }) {
    const [table, event] = [tableAfter(events, rules), events.at(-1)];
    const hasForfeited = (player) =>
      faults.some((fault) => fault.player === player && (over || fault.event <= events.length));
    const race = raceOf(
      table,
      players.filter((player) => !hasForfeited(player)),
    );
    const { values, copies, jokers } = rules.deck;
    const [animateMs, stressed] = [calm.matches ? 0 : moment.animateMs, wholeRound ? {} : event];
    felt.style.setProperty("--animate", `${animateMs}ms`);
    round.textContent = `Round ${table.round}`;
    const inThePile = values * copies + jokers - table.hands.flat().length - table.onTable;
    pile.replaceChildren(html("span", "roomy", "Hands · "), `Pile of ${inThePile}`);
    phase.textContent = over ? "Places" : table.moving ? "Moves" : `Trick ${Math.max(1, table.trick)}`;
    leader.replaceChildren(...narrator.raceInWords(table, race, over));
    board.update(table, stressed, animateMs);
    for (const seat of seats) seat.update(table, race, stressed, over);
    shown = table;
    return narrator.caption(event, table, wholeRound);
  }

  return { show, startsRound: (event) => event.type === "deal", dwell: (event) => READING_TIME[event.type] };
}
