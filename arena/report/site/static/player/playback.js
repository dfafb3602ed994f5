// Keep track of the current move, and advance it with a timer. The game's `createViewer` draws the stage.
"use strict";

const MOVE_MS = 900;
const ROUND_MS = 3000;

const { pool, whole, usual, views, forecasts, turningPoints, costlyChoices, log, ...game } = JSON.parse(
  byId("replay").textContent,
);
const [scrub, speed, view, pace, caption] = ["scrub", "speed", "view", "pace", "caption"].map(byId);
const viewer = createViewer(byId("stage"), game);
const lastMove = Math.max(1, whole.length);
const roundStarts = whole.flatMap((index, at) => (at === 0 || viewer.startsRound(pool[index]) ? [at + 1] : []));
// If the last event only announces the result, the last round ends just before it, and is summed up there.
const lastRoundEnd = viewer.announcesResult?.(pool[whole.at(-1)]) ? [lastMove - 1] : [];
const roundEnds = [...roundStarts.slice(1).map((start) => start - 1), ...lastRoundEnd, lastMove];
const positionOf = (at) => (100 * Math.max(0, at - 1)) / Math.max(1, lastMove - 1);
const outlook = forecasts.length ? createOutlook({ ...game, forecasts, turningPoints }, positionOf, stopAt) : null;
const logList = log.length ? createLog(log, stopAt) : null;

let move = 1; // This is the number of events that have happened.
let isPlaying = false;
let timer = null;

const watcher = () => (view.value === "" ? null : Number(view.value));
const byRounds = () => pace.value === "rounds";
const nextStep = () => (byRounds() ? (roundEnds.find((end) => end > move) ?? lastMove) : move + 1);
const previousStep = () => (byRounds() ? (roundEnds.findLast((end) => end < move) ?? 1) : move - 1);
const address = () =>
  `#move=${move}${watcher() === null ? "" : `&view=${watcher()}`}${byRounds() ? "&pace=rounds" : ""}`;

function show(wanted) {
  const isStep = wanted === nextStep() && move < lastMove;
  move = clamp(wanted, 1, lastMove);
  const round = roundStarts.findLastIndex((start) => start <= move);
  const wholeRound = byRounds() && roundEnds.includes(move);
  const since = wholeRound ? (roundEnds.findLast((end) => end < move) ?? 0) : move - 1;
  const viewOverrides = watcher() === null ? {} : { ...usual, ...views[watcher()] };
  const events = whole.slice(0, move).map((index, at) => pool[viewOverrides[at] ?? index]);
  const animateMs = isStep ? (0.7 * MOVE_MS) / speed.value : 0;
  const narration = viewer.show(events, { watcher: watcher(), over: move === lastMove, animateMs, wholeRound }) ?? "";
  const forfeits = game.faults.filter(
    (fault) => clamp(fault.event, 1, lastMove) > since && Math.min(fault.event, lastMove) <= move,
  );
  caption.replaceChildren(narration, ...forfeitNotes(forfeits, game), ...choiceNotes());
  caption.classList.toggle("empty", !caption.textContent);
  outlook?.update(move, since, watcher());
  logList?.update(move, since, watcher());
  scrub.value = move;
  scrub.setAttribute("aria-valuetext", `Move ${move} of ${lastMove}, in round ${round + 1}`);
  byId("timeline").style.setProperty("--at", `${positionOf(move)}%`);
  byId("move").textContent = `${move} of ${lastMove}`;
  setAddress(address());
}

/** Describe a costly choice, just before it is made and just after. */
function choiceNotes() {
  const shown = costlyChoices.filter((choice) => [choice.move, choice.move + 1].includes(move));
  return shown.map(({ player, move: before, played, better, adviser, cost }) => {
    const verb = move === before ? "is about to choose" : "chose";
    const gain = cost === null ? "" : ` (about ${(100 * cost).toFixed(1)} points better)`;
    const text = ` ${verb}: ${played}. The bot ${adviser} would choose: ${better}${gain}.`;
    return element("small", "choice-note", markOf(player), text);
  });
}

/** Play or pause. This also restarts the timer, so that the current move is shown for its full time. */
function setPlaying(wanted) {
  isPlaying = wanted && move < lastMove;
  clearTimeout(timer);
  const dwellMs = byRounds() ? ROUND_MS : MOVE_MS * (viewer.dwell?.(pool[whole[move - 1]]) ?? 1);
  if (isPlaying) timer = setTimeout(() => seek(nextStep()), dwellMs / speed.value);
  let state = "playing";
  if (!isPlaying) state = move === lastMove ? "over" : "paused";
  byId("play").dataset.state = state;
  byId("play").setAttribute("aria-label", { playing: "Pause", over: "Play again", paused: "Play" }[state]);
  caption.setAttribute("aria-live", isPlaying ? "off" : "polite");
}

/** Jump to a move. If the replay was playing, it continues from there, as a video does. */
function seek(wanted) {
  show(wanted);
  setPlaying(isPlaying);
}

function stopAt(wanted) {
  show(wanted);
  setPlaying(false);
}

function togglePlay() {
  if (!isPlaying) show(move === lastMove ? 1 : nextStep());
  setPlaying(!isPlaying);
}

function followAddress() {
  const parameters = new URLSearchParams(location.hash.slice(1));
  const wantedView = parameters.get("view")?.toUpperCase();
  view.value = [...views.keys()].find((player) => [String(player), letterOf(player)].includes(wantedView)) ?? "";
  pace.value = parameters.get("pace") === "rounds" ? "rounds" : "moves";
  stopAt(parseInt(parameters.get("move"), 10) || 1);
}
