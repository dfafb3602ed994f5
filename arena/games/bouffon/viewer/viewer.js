// Draw Le Bouffon du Roi for a replay: the race, the board, and a row for each player. The parts are in viewer.d.
"use strict";

function createViewer(stage, game) {
  const { names, faults, rules } = game;
  const DWELL_FACTORS = { deal: 2, out: 1.6, round_end: 2, move: 2, square: 2.6, swap: 2.6 };
  const players = [...names.keys()];
  const portraitQuery = matchMedia("(orientation: portrait)");
  const reducedMotionQuery = matchMedia("(prefers-reduced-motion: reduce)");
  const createBoardForScreen = () => createBoard(rules, players, portraitQuery.matches ? 0.5 + players.length / 4 : 1);

  const narrator = createNarrator(game);
  const seats = players.map((player) => createSeat(player, game));
  const round = html("strong", "round");
  const pile = html("span", "pile");
  const phase = html("span", "phase");
  const rows = html("div", "seats", ...seats.map((seat) => seat.element));
  const felt = html("div", "felt", html("div", "headings", round, pile, phase), rows);
  const leader = html("p", "race");
  const legend = createLegend([...boardSigns(rules), ...playerSigns(rules)], false);
  let board = createBoardForScreen();
  let shownTable = null;
  const root = stage.appendChild(html("div", "bouffon-table", leader, board.element, felt, legend));
  root.style.setProperty("--players", players.length);

  new ResizeObserver(() => seats.forEach((seat) => seat.fitName())).observe(rows);
  portraitQuery.addEventListener("change", () => {
    const before = board.element;
    board = createBoardForScreen();
    before.replaceWith(board.element);
    if (shownTable) board.update(shownTable, {}, 0);
  });

  function show(events, { over, wholeRound, ...moment }) {
    const table = tableAfter(events, rules);
    const event = events.at(-1);
    const hasForfeited = (player) =>
      faults.some((fault) => fault.player === player && (over || fault.event <= events.length));
    const race = rankRacers(
      table,
      players.filter((player) => !hasForfeited(player)),
    );
    const { values, copies, jokers } = rules.deck;
    const animateMs = reducedMotionQuery.matches ? 0 : moment.animateMs;
    const highlightedEvent = wholeRound ? {} : event;
    felt.style.setProperty("--animate", `${animateMs}ms`);
    round.textContent = `Round ${table.round}`;
    const pileSize = values * copies + jokers - table.hands.flat().length - table.onTable;
    pile.replaceChildren(html("span", "roomy", "Hands · "), `Pile of ${pileSize}`);
    if (over) phase.textContent = "Places";
    else phase.textContent = table.moving ? "Moves" : `Trick ${Math.max(1, table.trick)}`;
    leader.replaceChildren(...narrator.raceInWords(table, race, over));
    board.update(table, highlightedEvent, animateMs);
    for (const seat of seats) seat.update(table, race, highlightedEvent, over);
    shownTable = table;
    return narrator.caption(event, table, wholeRound);
  }

  return {
    show,
    startsRound: (event) => event.type === "deal",
    announcesResult: (event) => event.type === "end",
    dwell: (event) => DWELL_FACTORS[event.type],
  };
}
