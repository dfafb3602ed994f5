// Which move of the game is on show, and the clock that moves it on. The game's `createViewer` draws the stage.
"use strict";

const MOVE_MS = 900;
const ROUND_MS = 3000;

const { pool, whole, usual, views, forecasts, turningPoints, ...game } = JSON.parse(byId("replay").textContent);
const [scrub, speed, view, pace, caption] = ["scrub", "speed", "view", "pace", "caption"].map(byId);
const viewer = createViewer(byId("stage"), game);
const last = Math.max(1, whole.length);
const roundStarts = whole.flatMap((index, at) => (at === 0 || viewer.startsRound(pool[index]) ? [at + 1] : []));
const roundEnds = [...roundStarts.slice(1).map((start) => start - 1), last];
const positionOf = (at) => (100 * Math.max(0, at - 1)) / Math.max(1, last - 1);
const outlook = forecasts.length ? createOutlook({ ...game, forecasts, turningPoints }, positionOf, stopAt) : null;

let move = 1; // How many events have happened.
let isPlaying = false;
let timer = null;

const watcher = () => (view.value === "" ? null : Number(view.value));
const byRounds = () => pace.value === "rounds";
const nextStep = () => (byRounds() ? (roundEnds.find((end) => end > move) ?? last) : move + 1);
const previousStep = () => (byRounds() ? (roundEnds.findLast((end) => end < move) ?? 1) : move - 1);
const address = () =>
  `#move=${move}${watcher() === null ? "" : `&view=${watcher()}`}${byRounds() ? "&pace=rounds" : ""}`;

function show(wanted) {
  const isStep = wanted === nextStep() && move < last;
  move = clamp(wanted, 1, last);
  const round = roundStarts.findLastIndex((start) => start <= move);
  const wholeRound = byRounds() && roundEnds.includes(move);
  const since = wholeRound ? (roundEnds[round - 1] ?? 0) : move - 1;
  const hidden = watcher() === null ? {} : { ...usual, ...views[watcher()] };
  const events = whole.slice(0, move).map((index, at) => pool[hidden[at] ?? index]);
  const animateMs = isStep ? (0.7 * MOVE_MS) / speed.value : 0;
  const told = viewer.show(events, { watcher: watcher(), over: move === last, animateMs, wholeRound }) ?? "";
  const forfeits = game.faults.filter(
    (fault) => clamp(fault.event, 1, last) > since && Math.min(fault.event, last) <= move,
  );
  caption.replaceChildren(told, ...forfeitNotes(forfeits));
  caption.classList.toggle("empty", !caption.textContent);
  outlook?.update(move, since, watcher());
  scrub.value = move;
  scrub.setAttribute("aria-valuetext", `Move ${move} of ${last}, in round ${round + 1}`);
  byId("timeline").style.setProperty("--at", `${positionOf(move)}%`);
  byId("move").textContent = `${move} of ${last}`;
  remember(address());
}

function forfeitNotes(forfeits) {
  if (!forfeits.length) return [];
  const each = forfeits.flatMap(({ player, kind }) => [
    markOf(player),
    "\u00a0",
    element("bdi", "", game.shortNames[player][0]),
    ` forfeits (${kind}). `,
  ]);
  return [
    element(
      "small",
      "forfeit-note",
      ...each,
      `The referee plays on for ${forfeits.length > 1 ? "them" : "it"} at random.`,
    ),
  ];
}

/** It also restarts the clock, so that whatever is on show gets its whole time. */
function setPlaying(wanted) {
  isPlaying = wanted && move < last;
  clearTimeout(timer);
  const stayMs = byRounds() ? ROUND_MS : MOVE_MS * (viewer.dwell?.(pool[whole[move - 1]]) ?? 1);
  if (isPlaying) timer = setTimeout(() => seek(nextStep()), stayMs / speed.value);
  byId("play").dataset.state = isPlaying ? "playing" : move === last ? "over" : "paused";
  byId("play").setAttribute("aria-label", isPlaying ? "Pause" : move === last ? "Play again" : "Play");
  caption.setAttribute("aria-live", isPlaying ? "off" : "polite");
}

/** As in a video: what was playing plays on from there. */
function seek(wanted) {
  show(wanted);
  setPlaying(isPlaying);
}

function stopAt(wanted) {
  show(wanted);
  setPlaying(false);
}

function togglePlay() {
  if (!isPlaying) show(move === last ? 1 : nextStep());
  setPlaying(!isPlaying);
}

function followAddress() {
  const asked = new URLSearchParams(location.hash.slice(1));
  view.value = [...view.options].some((option) => option.value === asked.get("view")) ? asked.get("view") : "";
  pace.value = asked.get("pace") === "rounds" ? "rounds" : "moves";
  stopAt(parseInt(asked.get("move"), 10) || 1);
}
