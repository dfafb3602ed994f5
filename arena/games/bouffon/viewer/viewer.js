// Draws Le Bouffon du Roi for a replay: the board, and a row for each player. Names only ever become text nodes.
"use strict";

function createViewer(stage, { names, places, faults, rules }) {
  const JOKER = 0;
  const CELL = 100;
  const MOST_CELLS = 130; // On a longer track, a cell stands for several squares.
  const LONGEST_NAME = 32;
  const HAT =
    "M5 18C6 14 5.5 11 2.5 11C4 7.5 8 8.5 9.5 12C9.5 8.5 10.5 6 12 4.5C13.5 6 14.5 8.5 14.5 12" +
    "C16 8.5 20 7.5 21.5 11C18.5 11 18 14 19 18ZM4.5 19h15v2.5h-15z" +
    "M0.4 13a1.6 1.6 0 1 0 0-.01zM10.4 2.6a1.6 1.6 0 1 0 0-.01zM20.4 13a1.6 1.6 0 1 0 0-.01z";
  const SWAP = "M3 6.5h12V3l7 5-7 5V9.5H3zM21 14.5H9V11l-7 5 7 5v-3.5h12z";
  const STAR = "M12 1l3.2 7.2 7.8.8-5.9 5.2 1.7 7.7-6.8-4-6.8 4 1.7-7.7L1 9l7.8-.8z";
  const FLAG = "M4 2h2v20H4zM7 3h5v4H7zM17 3h5v4h-5zM12 7h5v4h-5zM7 11h5v4H7zM17 11h5v4h-5z";
  const EFFECTS = {
    forward: { sign: () => "+5", meaning: "forward 5", deed: (to) => `leaps forward to ${to}` },
    back: { sign: () => "−4", meaning: "back 4", deed: (to) => `falls back to ${to}` },
    swap: { icon: SWAP, meaning: "swap tokens", deed: () => "lands on a swap square" },
    bouffon: { icon: HAT, meaning: "take the hat", deed: () => "lands on the hat, and will be the Bouffon" },
    green: { sign: (to) => `→${to}`, meaning: "green path", deed: (to) => `takes the green path to ${to}` },
    purple: { sign: (to) => `→${to}`, meaning: "purple path", deed: (to) => `takes the purple path to ${to}` },
  };

  const players = [...names.keys()];
  const ranking = [...players].sort((a, b) => places[a] - places[b]);
  const letter = (player) => String.fromCharCode(65 + player);
  const ordinal = (place) => place + (["st", "nd", "rd"][place - 1] ?? "th");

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

  // The table after some events. A card that the watcher cannot see is null.

  function tableAfter(events) {
    const table = {};
    for (const event of events) {
      if (table.winner !== null && event.type !== "deal") clearTrick(table);
      HAPPENINGS[event.type]?.(table, event);
    }
    return table;
  }

  function clearTrick(table) {
    Object.assign(table, { plays: [], remarks: [], top: null, winner: null, onTable: 0 });
  }

  const HAPPENINGS = {
    deal(table, { round, order, tokens, hands }) {
      clearTrick(table);
      Object.assign(table, { round, order, tokens: [...tokens], hat: order.at(-1), trick: 0, finished: [], used: [] });
      table.hands = hands.map((hand) => (hand ? [...hand] : Array(rules.hand_size).fill(null)));
      table.moving = false;
    },
    play(table, { player, cards, value }) {
      const hand = table.hands[player];
      for (const card of cards) hand.splice(hand.indexOf(hand.includes(card) ? card : null), 1);
      if (table.top === null) table.trick += 1;
      table.plays[player] = { cards, value };
      table.remarks[player] = null;
      table.top = player;
      table.onTable += cards.length;
    },
    draw(table, { player, card }) {
      table.hands[player] = [...table.hands[player], card].sort((a, b) => a - b);
      table.remarks[player] = "draws";
    },
    pass(table, { player }) {
      table.remarks[player] = table.remarks[player] === "draws" ? "draws, passes" : "passes";
    },
    trick_won: (table, { player }) => Object.assign(table, { winner: player, onTable: 0 }),
    out: (table, { player }) => table.finished.push(player),
    round_end(table, { finished }) {
      clearTrick(table);
      Object.assign(table, { finished, hat: finished.at(-1), moving: true });
    },
    move(table, { player, from, to }) {
      table.tokens[player] = to;
      table.remarks[player] = `${from} → ${to}`;
    },
    square(table, { player, square, to, next_order: nextOrder }) {
      table.tokens[player] = to;
      table.used.push(square);
      if (to !== square) table.remarks[player] += ` → ${to}`;
      if (nextOrder) table.hat = nextOrder.at(-1);
    },
    swap({ tokens, remarks }, { player, with: other }) {
      [tokens[player], tokens[other]] = [tokens[other], tokens[player]];
      for (const moved of [player, other]) remarks[moved] = `swapped to ${tokens[moved]}`;
    },
  };

  // The caption.

  function called(player) {
    const letters = [...names[player]];
    const name = letters.length > LONGEST_NAME ? `${letters.slice(0, LONGEST_NAME - 1).join("")}…` : names[player];
    return `\u2068${name}\u2069`; // Isolated, so that a right-to-left name does not reorder the sentence.
  }

  function playInWords({ cards, value }) {
    const some = (count, card) =>
      count === 1 ? cardInWords(card) : `${["two", "three", "four"][count - 2]} ${card === JOKER ? "joker" : card}s`;
    const jokers = cards.filter((card) => card === JOKER).length;
    if (jokers === cards.length) return `${some(jokers, JOKER)} as ${some(jokers, value)}`;
    return some(cards.length, value) + (jokers ? `, with ${some(jokers, JOKER)}` : "");
  }

  function cardInWords(card) {
    if (card === null) return "a card";
    return card === JOKER ? "a joker" : `${/^(8\d?|11|18)$/.test(card) ? "an" : "a"} ${card}`;
  }

  function caption(event, table) {
    const who = "player" in event ? called(event.player) : "";
    const crossing = event.to > rules.board.star ? ", past the star" : "";
    const sentences = {
      deal: () => `Round ${event.round}: ${called(event.order[0])} leads, and ${called(table.hat)} is the Bouffon`,
      play: () => `${who} ${table.onTable === event.cards.length ? "leads" : "plays"} ${playInWords(event)}`,
      pass: () => `${who} passes`,
      draw: () => `${who} draws ${cardInWords(event.card)}`,
      trick_won: () => `${who} wins the trick`,
      out: () => `${who} is out of cards, and takes macaron ${event.macaron}`,
      round_end: () => `The round is over: ${called(table.hat)} gets the last macaron and the hat`,
      move: () => `${who} moves from ${event.from} to ${event.to}${crossing}`,
      square: () => `${who} ${EFFECTS[event.effect].deed(event.to)}`,
      swap: () => `${who} swaps squares with ${called(event.with)}`,
      end: () => (faults.length < players.length ? `${called(ranking[0])} wins the game` : "Every player forfeited"),
    };
    return sentences[event.type]?.() ?? "";
  }

  // The board: a track that snakes upwards, with one last cell for every square beyond the star.

  function createBoard() {
    const { star, squares } = rules.board;
    const stride = Math.ceil(star / MOST_CELLS);
    const starCell = Math.ceil(star / stride);
    const cellOf = (square) => (square < star ? Math.floor(square / stride) : starCell + Math.sign(square - star));
    const count = starCell + 2;
    const side = Math.ceil(Math.sqrt(count));
    const gaps = (across) => across * Math.ceil(count / across) - count;
    const columns = gaps(side + 1) < gaps(side) ? side + 1 : side;
    const rows = Math.ceil(count / columns);
    const special = new Map(stride === 1 ? squares.map((square) => [square.square, square]) : []);

    function centre(cell) {
      const [row, along] = [Math.floor(cell / columns), cell % columns];
      return [((row % 2 ? columns - 1 - along : along) + 0.5) * CELL, (rows - row - 0.5) * CELL];
    }

    function emblem(path, scale, x = 0, y = 8) {
      return svg("path", { d: path, transform: `translate(${x} ${y}) scale(${scale}) translate(-12 -12)` });
    }

    function tile(cell) {
      const [isStar, isFinish] = [cell === starCell, cell > starCell];
      const { effect, to } = special.get(cell) ?? {};
      const arrival = [...special.values()].find((square) => square.to === cell);
      const kind = effect ?? (isFinish ? "finish" : isStar ? "star" : arrival ? `arrival ${arrival.effect}` : "plain");
      const group = svg("g", { class: `square ${kind}`, transform: `translate(${centre(cell)})` });
      group.append(svg("rect", { x: -44, y: -42, width: 88, height: 84, rx: 13 }));
      const number = isFinish ? "Finish" : isStar ? star : cell ? cell * stride : "Start";
      group.append(svg("text", { class: "number", x: -36, y: -21 }, number));
      if (effect) {
        const { icon: path, sign } = EFFECTS[effect];
        group.append(path ? emblem(path, 1.9, 0, 10) : svg("text", { class: "sign", y: 21 }, sign(to)));
      }
      if (isStar) group.append(effect ? emblem(STAR, 1, 27, -26) : emblem(STAR, 2.3));
      if (isFinish) group.append(emblem(FLAG, 2, 0, 11));
      return group;
    }

    const cells = [...Array(count).keys()];
    const tiles = cells.map(tile);
    const tokens = players.map((player) =>
      svg("g", { class: `token p${player}` }, svg("circle", { r: 27 }), svg("text", { y: 11 }, letter(player))),
    );
    const journeys = [];
    const road = svg("polyline", { class: "road", points: cells.map(centre).join(" ") });
    const viewBox = `0 0 ${columns * CELL} ${rows * CELL}`;
    const picture = svg("svg", { viewBox, role: "img", "aria-label": "The board" }, road, ...tiles, ...tokens);
    const legend = html("ul", "legend");
    for (const [effect, { icon: path, sign, meaning }] of Object.entries(EFFECTS)) {
      if (![...special.values()].some((square) => square.effect === effect)) continue;
      legend.append(html("li", "", html("span", effect, path ? icon(path, effect) : sign("")), meaning));
    }
    if (stride > 1) legend.append(html("li", "", `Each cell stands for ${stride} squares.`));

    /** Tokens that share a cell stand in a ring. */
    function placement(cell, index = 0, sharing = 1) {
      const [x, y] = centre(cell);
      const [radius, scale] = sharing === 1 ? [0, 1] : sharing <= 4 ? [19 + sharing * 1.5, 0.76] : [31, 0.56];
      const angle = 2 * Math.PI * (index / sharing + (sharing === 2 ? 0.5 : sharing === 4 ? 0.625 : 0.75));
      return `translate(${x + radius * Math.cos(angle)}px, ${y + 8 + radius * Math.sin(angle)}px) scale(${scale})`;
    }

    function update(table, event, animateMs) {
      tiles.forEach((group, cell) => group.classList.toggle("used", stride === 1 && table.used.includes(cell)));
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

    return { element: html("section", "board", picture, legend), update };
  }

  // The players, from the first position down to the last.

  function cardFace(card, standsFor) {
    const face = html("span", card === null ? "card hidden" : card === JOKER ? "card joker" : "card");
    if (card === null) return face;
    face.dataset.card = card;
    face.append(card === JOKER ? icon(HAT, "Joker") : card);
    if (card === JOKER && standsFor) face.append(html("small", "", standsFor));
    face.style.setProperty("--hue", 215 + (145 * card) / rules.deck.values);
    return face;
  }

  /** Cards shrink only when there are more than `room`, and go onto several lines when there are very many. */
  function cardRow(className, room, cards, standsFor) {
    const row = html("div", `cards ${className}`, ...cards.map((card) => cardFace(card, standsFor)));
    const lines = Math.ceil(Math.sqrt(cards.length / 12)) || 1;
    row.style.setProperty("--lines", lines);
    row.style.setProperty("--across", Math.max(room, Math.ceil(cards.length / lines)));
    return row;
  }

  function createSeat(player) {
    const name = html("bdi", "name", names[player]);
    name.title = names[player];
    const [status, held, played] = ["status", "held", "played"].map((className) => html("div", className));
    const hat = html("span", "hat", icon(HAT, "The Bouffon's hat"));
    const badge = html("span", `badge p${player}`, letter(player), hat);
    const who = html("div", "who", badge, html("div", "", name, status));
    const element = html("div", "seat", who, held, played);
    element.dataset.player = player;
    const fault = faults.find((candidate) => candidate.player === player);

    function update(table, event, moves, { over }) {
      element.style.setProperty("--position", (over ? ranking : table.order).indexOf(player));
      element.classList.toggle("active", over ? places[player] === 1 && !fault : event.player === player);
      status.replaceChildren(html("span", "", `square ${table.tokens[player]}`));
      hat.hidden = over || table.hat !== player;
      if (fault && fault.event <= moves) status.prepend(html("span", "forfeit", "forfeited"));
      else if (!hat.hidden) status.prepend(html("span", "title", "Bouffon"));

      const macaron = table.finished.indexOf(player) + 1;
      held.replaceChildren(cardRow("hand", macaron ? 5 : 6, table.hands[player]));
      if (macaron) held.prepend(html("span", `macaron m${macaron}`, html("b", "", macaron)));

      const [play, remark] = [table.plays[player], table.remarks[player]];
      played.classList.toggle("top", table.top === player);
      played.classList.toggle("fresh", event.type === "play" && event.player === player);
      if (over) played.replaceChildren(html("span", "place", ordinal(places[player])));
      else if (play && !remark) played.replaceChildren(cardRow("play", 3, play.cards, play.value));
      else played.replaceChildren(remark ? html("span", "remark", remark) : "");
      played.append(html("span", "verdict", table.winner === player ? "wins" : table.top === player ? "top" : ""));
    }

    return { element, update };
  }

  const board = createBoard();
  const seats = players.map(createSeat);
  const [round, pile, phase] = [html("strong", "round"), html("span", "pile"), html("span", "phase")];
  const rows = html("div", "seats", ...seats.map((seat) => seat.element));
  const felt = html("section", "felt", html("header", "", round, pile, phase), rows);
  felt.style.setProperty("--players", players.length);
  stage.append(html("div", "bouffon-table", board.element, felt));
  const calm = matchMedia("(prefers-reduced-motion: reduce)");

  function show(events, moment) {
    const [table, event] = [tableAfter(events), events.at(-1)];
    const { values, copies, jokers } = rules.deck;
    const animateMs = calm.matches ? 0 : moment.animateMs;
    felt.style.setProperty("--animate", `${animateMs}ms`);
    round.textContent = `Round ${table.round}`;
    pile.textContent = `Hands · pile of ${values * copies + jokers - table.hands.flat().length - table.onTable}`;
    phase.textContent = moment.over ? "Places" : table.moving ? "Moves" : `Trick ${Math.max(1, table.trick)}`;
    board.update(table, event, animateMs);
    for (const seat of seats) seat.update(table, event, events.length, moment);
    return caption(event, table);
  }

  return { show, startsRound: (event) => event.type === "deal" };
}
