// Draw the board as a track that winds upwards. Its last cell stands for all the squares beyond the star.
"use strict";

const CELL = 100;
const MAX_CELLS = 130; // On a longer track, a cell stands for several squares.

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

  /** Return the radius of the ring in which this many tokens stand on one cell, and the scale of those tokens. */
  function ringFor(sharing) {
    if (sharing === 1) return { radius: 0, scale: 1 };
    if (sharing <= 4) return { radius: 19 + sharing * 1.5, scale: 0.76 };
    return { radius: 31, scale: 0.56 };
  }

  /** Return the CSS transform of a token. Tokens that share a cell stand in a ring. */
  function placement(cell, index = 0, sharing = 1) {
    const [x, y] = centre(cell);
    const { radius, scale } = ringFor(sharing);
    const startOfRing = { 2: 0.5, 4: 0.625 }[sharing] ?? 0.75;
    const angle = 2 * Math.PI * (index / sharing + startOfRing);
    return `translate(${x + radius * Math.cos(angle)}px, ${y + 11 + radius * Math.sin(angle)}px) scale(${scale})`;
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
