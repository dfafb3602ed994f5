// The board: a track that snakes upwards, with one last cell for every square beyond the star.
"use strict";

const CELL = 100;
const MOST_CELLS = 130; // On a longer track, a cell stands for several squares.

const squaresToACell = (rules) => Math.ceil(rules.board.star / MOST_CELLS);

/** `shape` is about how many times as wide as high to make it. */
function createBoard(rules, players, shape) {
  const { star, squares } = rules.board;
  const stride = squaresToACell(rules);
  const starCell = Math.ceil(star / stride);
  const cellOf = (square) => (square < star ? Math.floor(square / stride) : starCell + Math.sign(square - star));
  const count = starCell + 2;
  const side = Math.ceil(Math.sqrt(count * shape));
  const gaps = (across) => across * Math.ceil(count / across) - count;
  const columns = gaps(side + 1) < gaps(side) ? side + 1 : side;
  const rows = Math.ceil(count / columns);
  const special = stride === 1 ? squares : [];

  function centre(cell) {
    const [row, along] = [Math.floor(cell / columns), cell % columns];
    return [((row % 2 ? columns - 1 - along : along) + 0.5) * CELL, (rows - row - 0.5) * CELL];
  }

  function tileAt(cell) {
    const [isStar, isFinish] = [cell === starCell, cell > starCell];
    const label = isFinish ? "Finish" : isStar ? star : cell ? cell * stride : "Start";
    const arrival = special.find(({ to }) => to === cell)?.effect;
    const tile = tilePiece({ ...special.find(({ square }) => square === cell), label, arrival, isStar, isFinish });
    tile.setAttribute("transform", `translate(${centre(cell)})`);
    return tile;
  }

  const cells = [...Array(count).keys()];
  const [tiles, tokens, journeys] = [cells.map(tileAt), players.map(tokenPiece), []];
  const road = svg("polyline", { class: "road", points: cells.map(centre).join(" ") });
  const viewBox = `0 0 ${columns * CELL} ${rows * CELL}`;
  const element = svg(
    "svg",
    { class: "track", viewBox, role: "img", "aria-label": "The board" },
    road,
    ...tiles,
    ...tokens,
  );

  /** Tokens that share a cell stand in a ring. */
  function placement(cell, index = 0, sharing = 1) {
    const [x, y] = centre(cell);
    const [radius, scale] = sharing === 1 ? [0, 1] : sharing <= 4 ? [19 + sharing * 1.5, 0.76] : [31, 0.56];
    const angle = 2 * Math.PI * (index / sharing + (sharing === 2 ? 0.5 : sharing === 4 ? 0.625 : 0.75));
    return `translate(${x + radius * Math.cos(angle)}px, ${y + 11 + radius * Math.sin(angle)}px) scale(${scale})`;
  }

  /** `event` is the one to draw attention to, if any. */
  function update(table, event, animateMs) {
    tiles.forEach((tile, cell) => tile.classList.toggle("used", stride === 1 && table.usedBy.has(cell)));
    tokens.forEach((token, player) => {
      const cell = cellOf(table.tokens[player]);
      const sharing = players.filter((other) => cellOf(table.tokens[other]) === cell);
      const [before, after] = [token.style.transform, placement(cell, sharing.indexOf(player), sharing.length)];
      journeys[player]?.cancel();
      token.style.transform = after;
      token.dataset.square = table.tokens[player];
      token.classList.toggle("active", table.moving && event.player === player);
      if (!animateMs || !before || before === token.style.transform) return;
      const walks = event.type === "move" && event.player === player;
      const passed = walks ? cells.slice(cellOf(event.from) + 1, cell).map((step) => placement(step)) : [];
      const timing = { duration: animateMs, easing: "ease-in-out" };
      journeys[player] = token.animate({ transform: [before, ...passed, after] }, timing);
    });
  }

  return { element, update };
}
