// Draw the board as a track that winds upwards. Its last cell stands for all the squares beyond the star.
"use strict";

const CELL = 100;
const MAX_CELLS = 130; // On a longer track, a cell stands for several squares.
const TOKEN_WIDTH = 54;
const TOKEN_SCALES = [0.96, 0.8, 0.6, 0.53, 0.53, 0.53, 0.46, 0.46]; // By the number of tokens on a cell.

const squaresPerCell = (rules) => Math.ceil(rules.board.star / MAX_CELLS);

/** Return the board's element and its update function. Its width is about `aspectRatio` times its height. */
function createBoard(rules, players, aspectRatio) {
  const { star, squares } = rules.board;
  const stride = squaresPerCell(rules);
  const starCell = Math.ceil(star / stride);
  const cellOf = (square) => (square < star ? Math.floor(square / stride) : starCell + Math.sign(square - star));
  const count = starCell + 2;
  const side = Math.ceil(Math.sqrt(count * aspectRatio));
  const gaps = (across) => across * Math.ceil(count / across) - count;
  const columns = gaps(side + 1) < gaps(side) ? side + 1 : side;
  const rows = Math.ceil(count / columns);
  const special = stride === 1 ? squares : [];

  function centre(cell) {
    const row = Math.floor(cell / columns);
    const along = cell % columns;
    return [((row % 2 ? columns - 1 - along : along) + 0.5) * CELL, (rows - row - 0.5) * CELL];
  }

  function labelOf(cell) {
    if (cell > starCell) return "Finish";
    if (cell === starCell) return star;
    return cell ? cell * stride : "Start";
  }

  function tileAt(cell) {
    const isStar = cell === starCell;
    const isFinish = cell > starCell;
    const label = labelOf(cell);
    const arrival = special.find(({ to }) => to === cell)?.effect;
    const tile = tilePiece({ ...special.find(({ square }) => square === cell), label, arrival, isStar, isFinish });
    tile.setAttribute("transform", `translate(${centre(cell)})`);
    return tile;
  }

  const cells = [...Array(count).keys()];
  const tiles = cells.map(tileAt);
  const tokens = players.map(tokenPiece);
  const animations = [];
  const road = svg("polyline", { class: "road", points: cells.map(centre).join(" ") });
  const viewBox = `0 0 ${columns * CELL} ${rows * CELL}`;
  const element = svg(
    "svg",
    { class: "track", viewBox, role: "img", "aria-label": "The board" },
    road,
    ...tiles,
    ...tokens,
  );

  /** Return the CSS transform of a token. Tokens that share a cell stand in one or two rows, below its label. */
  function placement(cell, index = 0, sharing = 1) {
    const [x, y] = centre(cell);
    const lines = sharing > 3 ? 2 : 1;
    const across = Math.ceil(sharing / lines);
    const scale = TOKEN_SCALES[sharing - 1];
    const line = Math.floor(index / across);
    const inLine = Math.min(across, sharing - line * across);
    const step = TOKEN_WIDTH * scale;
    const right = ((index % across) - (inLine - 1) / 2) * step;
    const down = 15 + (line - (lines - 1) / 2) * step;
    return `translate(${x + right}px, ${y + down}px) scale(${scale})`;
  }

  /** Move the tokens to their squares. `event` is the event to highlight, or an empty object. */
  function update(table, event, animateMs) {
    tiles.forEach((tile, cell) => tile.classList.toggle("used", stride === 1 && table.usedBy.has(cell)));
    tokens.forEach((token, player) => {
      const cell = cellOf(table.tokens[player]);
      const sharing = players.filter((other) => cellOf(table.tokens[other]) === cell);
      const before = token.style.transform;
      const after = placement(cell, sharing.indexOf(player), sharing.length);
      animations[player]?.cancel();
      token.style.transform = after;
      token.dataset.square = table.tokens[player];
      token.classList.toggle("active", table.moving && event.player === player);
      if (!animateMs || !before || before === token.style.transform) return;
      const walks = event.type === "move" && event.player === player;
      const passed = walks ? cells.slice(cellOf(event.from) + 1, cell).map((step) => placement(step)) : [];
      const timing = { duration: animateMs, easing: "ease-in-out" };
      animations[player] = token.animate({ transform: [before, ...passed, after] }, timing);
    });
  }

  return { element, update };
}
