// Run the game on this screen: show each event, explain the rules that come up, and let each person take their turn.
// The game's viewer draws the stage, and its `createChooser` offers the legal choices.
"use strict";

const ALL_LESSONS = "all";
const SHOW_AGAIN = "again";
const LAST_MOVE_FACTOR = 0.6;
const SLOW_REPLY_MS = 600;

let game = null; // This is the server's latest state, with the rules.
let viewer = null;
let events = [];
let shown = 0; // The stage shows this many of the events.
let lessons = []; // These rules have been explained.
let lastChooser = null; // This person made the latest choice on this screen.
let choseAfter = {}; // Each person made their latest choice after this many events.

const isShared = () => game.people.length > 1;
const open = setUpPanels(config.rules, (id) => id === "new-game" && fillSeating(game));

/** Send a request about this game, take in the new state, and return the reply. */
async function request(type, fields = {}) {
  const reply = await sendUntilAnswered({ type, game: game?.id, since: events.length, ...fields });
  if (game && reply.state?.id !== game.id) {
    location.reload(); // Another tab has started a new game.
    return new Promise(() => {});
  }
  if (reply.state) takeState(reply.state);
  return reply;
}

function takeState(state) {
  const needsNewViewer = !game || state.places || state.faults.length !== game.faults.length;
  events = [...events.slice(0, state.since), ...state.events];
  game = { ...state, rules: config.rules };
  if (!needsNewViewer) return;
  byId("stage").replaceChildren();
  viewer = createViewer(byId("stage"), game);
  if (shown) draw();
}

/** Draw the events that are on show, or a person's own view of them. Return the caption. */
function draw({ animateMs = 0, visible = events.slice(0, shown), watcher = isShared() ? null : game.people[0] } = {}) {
  const over = Boolean(game.places) && shown === events.length;
  const narration = viewer.show(visible, { watcher, over, animateMs, wholeRound: false }) ?? "";
  const forfeits = game.faults.filter((fault) => Math.max(1, fault.event) === shown);
  byId("caption").replaceChildren(narration, ...forfeitNotes(forfeits, game));
  byId("caption").classList.toggle("empty", !byId("caption").textContent);
  sessionStorage.setItem("progress", JSON.stringify({ id: game.id, shown, lessons, choseAfter }));
  return narration;
}

/** Explain each rule that matters now for the first time. `turn` is null unless a person is about to choose. */
async function teach(visible, turn) {
  if (typeof lessonsAt !== "function") return;
  for (const { id, title, text } of lessons.includes(ALL_LESSONS) ? [] : lessonsAt(visible, game, turn)) {
    if (lessons.includes(id) || lessons.includes(ALL_LESSONS)) continue;
    const answer = await askPlayer("lesson", [element("b", "", title), " ", text], "Got it", "Stop explaining");
    lessons.push(answer ? ALL_LESSONS : id);
  }
}

/** Hide every hand until the next person is ready. A person who has just moved, and moves again, keeps the screen. */
async function handOver({ player }) {
  if (lastChooser === player && events.length <= choseAfter[player] + 1) return;
  const prompt = [...playerTag(game, player), " is next. Everyone else, please look away."];
  await askPlayer("hand-over", prompt, `I am ${game.names[player]}: show my view`);
}

/** Offer the legal choices. Return the index of the chosen one, or SHOW_AGAIN. */
function offerChoices(turn) {
  return new Promise((choose) => {
    const chooser = createChooser(turn, game, { choose, say });
    async function showHint() {
      const slowNote = setTimeout(() => chooser.element.isConnected && say("One moment…"), SLOW_REPLY_MS);
      const asked = send({ type: "hint", game: game.id, since: events.length, turn: turn.number });
      const { hint } = await asked.finally(() => clearTimeout(slowNote));
      if (!chooser.element.isConnected) return;
      if (hint === undefined) return location.reload(); // Another tab has made this move.
      chooser.suggest(hint);
      say(element("b", "", "Hint:"), ` the bot ${config.hintBot} would choose: ${turn.labels[hint]}.`);
    }
    const hint = button("Hint", () => showHint().catch((error) => say(error.message)), "pill hint");
    const again = button("Again", () => choose(SHOW_AGAIN), "pill again");
    again.title = again.ariaLabel = "Show the last moves again";
    const toolButtons = [config.hintBot && hint, shown > rewindPoint(turn.player) && again].filter(Boolean);
    fillTray("turn", chooser.prompt, chooser.element, toolButtons);
  });
}

const rewindPoint = (player) => Math.max(1, choseAfter[player] ?? shown - game.names.length);

async function takeTurn() {
  let turn = { ...game.turn, events };
  if (isShared()) {
    await handOver(turn);
    const reply = await request("reveal", { turn: turn.number });
    if (!reply.private) return;
    turn = { ...turn, ...reply.private };
    draw({ visible: turn.events, watcher: turn.player });
  }
  await teach(turn.events, turn);
  const choice = await offerChoices(turn);
  clearTray();
  if (choice === SHOW_AGAIN) shown = rewindPoint(turn.player);
  draw(); // On a shared screen, this hides the person's view again.
  if (choice === SHOW_AGAIN) return;
  lastChooser = turn.player;
  choseAfter[turn.player] = shown;
  await request("choose", { turn: turn.number, choice, lessons });
  if (shown < events.length) await showNextEvent();
}

async function showNextEvent() {
  shown += 1;
  draw({ animateMs: 0.6 * pace.moveMs() });
  await teach(events.slice(0, shown), null);
}

async function play() {
  await teach(events.slice(0, shown), null);
  while (!game.places || shown < events.length) {
    const isAtTurn = shown === events.length && game.turn;
    pace.showControls("The game continues…");
    if (isAtTurn) {
      await pace.wait(LAST_MOVE_FACTOR);
      await takeTurn();
    } else if (shown === events.length) {
      await request("look");
    } else {
      await pace.wait(shown ? (viewer.dwell?.(events[shown - 1]) ?? 1) : 0);
      await showNextEvent();
    }
  }
}

function showEnding() {
  const caption = draw() || (typeof events.at(-1) === "string" ? events.at(-1) : "");
  showOutcome(game, events, caption.cloneNode?.(true) ?? caption);
  const replay = Object.assign(element("a", "action", "Watch the replay"), { href: "replay.html" });
  const buttons = [
    button("See why", () => open("result"), "action main"),
    replay,
    button("New game", () => open("new-game")),
  ];
  fillTray("over", element("b", "", headline(game)), row(...buttons));
  showReview(game);
}

async function main() {
  await request("look");
  if (!game) {
    fillTray("no-game", "Choose who plays.", row(button("New game", () => open("new-game"), "action main")));
    return open("new-game");
  }
  // A reload goes on with the event that was on show. Another tab goes on at the next turn, or at the very start.
  const progress = JSON.parse(sessionStorage.getItem("progress"));
  const start = progress?.id === game.id ? progress : { shown: game.hasBegun ? Infinity : 1, lessons: [] };
  lessons = [...new Set([...game.lessons, ...start.lessons])];
  shown = Math.min(events.length, start.shown);
  choseAfter = start.choseAfter ?? {};
  draw();
  if (typeof lessonsAt !== "function" && config.hasGuide && !lessons.includes(ALL_LESSONS)) {
    lessons.push(ALL_LESSONS);
    open("guide");
  }
  await play();
  showEnding();
  open("result");
}

const KEYS = {
  ArrowLeft: () => moveFocus(-1),
  ArrowRight: () => moveFocus(1),
  h: () => tools.querySelector(".hint")?.click(),
  a: () => tools.querySelector(".again")?.click(),
  r: () => open("guide"),
  "?": () => open("keys"),
};

document.addEventListener("keydown", (event) => {
  // A key that is held down must not press the next button that appears, which could show someone else's cards.
  if (event.repeat && ["Enter", " "].includes(event.key) && !openPanel()) return event.preventDefault();
  const action = KEYS[event.key] ?? KEYS[event.key.toLowerCase()];
  if (!action || openPanel() || event.ctrlKey || event.metaKey || event.altKey || event.target.matches("select"))
    return;
  event.preventDefault();
  action();
});
for (const panel of document.querySelectorAll("dialog"))
  panel.addEventListener("close", () => openPanel() || focusTray());
byId("seating").addEventListener("submit", (event) => {
  event.preventDefault();
  startGame(lessons);
});
main();
