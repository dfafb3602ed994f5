// Handle the buttons, keys, timeline and panels of a replay. They behave like those of a video player.
"use strict";

const open = setUpPanels(game.rules, () => setPlaying(false));

function changeSelection(menu, steps, wraps) {
  const wanted = menu.selectedIndex + steps;
  menu.selectedIndex = wraps ? wanted % menu.length : clamp(wanted, 0, menu.length - 1);
  seek(move);
}

function toggleFullScreen() {
  if (document.fullscreenElement) document.exitFullscreen();
  else if (document.fullscreenEnabled) document.documentElement.requestFullscreen();
}

function stopAtTurn(turnMove) {
  if (turnMove) stopAt(turnMove);
}

const roundMarks = () => (byRounds() ? roundEnds : roundStarts);
const buttons = {
  earlier: () => seek(roundMarks().findLast((mark) => mark < move) ?? 1),
  back: () => stopAt(previousStep()),
  play: togglePlay,
  forward: () => stopAt(nextStep()),
  later: () => seek(roundMarks().find((mark) => mark > move) ?? lastMove),
  "previous-turn": () => stopAtTurn(outlook?.turnBefore(move)),
  "next-turn": () => stopAtTurn(outlook?.turnAfter(move)),
  "full-screen": toggleFullScreen,
};
const keys = {
  " ": togglePlay,
  k: togglePlay,
  ArrowLeft: buttons.back,
  ArrowRight: buttons.forward,
  PageUp: buttons.earlier,
  PageDown: buttons.later,
  Home: () => seek(1),
  End: () => seek(lastMove),
  n: buttons["next-turn"],
  p: buttons["previous-turn"],
  "-": () => changeSelection(speed, -1),
  "+": () => changeSelection(speed, 1),
  "=": () => changeSelection(speed, 1),
  r: () => changeSelection(pace, 1, true),
  v: () => changeSelection(view, 1, true),
  f: toggleFullScreen,
  h: () => open("guide"),
  "?": () => open("keys"),
};
for (let tenth = 0; tenth < 10; tenth += 1) keys[tenth] = () => seek(1 + Math.round((tenth * (lastMove - 1)) / 10));

function onKey(event) {
  const action = keys[event.key] ?? keys[event.key.toLowerCase()];
  if (!action || openPanel() || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === " " && event.target.closest("button")) return; // Space presses the button that has the focus.
  event.preventDefault();
  if (!(event.repeat && action === togglePlay)) action();
}

/** Let a drag start anywhere on the timeline. A phone would drag a native slider only by its handle. */
function startDrag(pointerDown) {
  if (pointerDown.target.closest(".marker") || pointerDown.button) return;
  const timeline = pointerDown.currentTarget;
  const wasPlaying = isPlaying;
  const dragging = new AbortController();
  const follow = ({ clientX }) => {
    const { left, width } = timeline.getBoundingClientRect();
    stopAt(1 + Math.round(((clientX - left) / width) * (lastMove - 1)));
  };
  const drop = () => {
    dragging.abort();
    setPlaying(wasPlaying);
  };
  for (const [type, listener] of Object.entries({ pointermove: follow, pointerup: drop, pointercancel: drop })) {
    window.addEventListener(type, listener, { signal: dragging.signal });
  }
  follow(pointerDown);
}

scrub.max = lastMove;
for (const start of roundStarts) byId("chapters").appendChild(element("i", "")).style.left = `${positionOf(start)}%`;
byId("full-screen").hidden = !document.fullscreenEnabled;
for (const [id, action] of Object.entries(buttons)) byId(id)?.addEventListener("click", action);
for (const menu of [view, pace, speed]) menu.addEventListener("change", () => seek(move));
scrub.addEventListener("input", () => seek(Number(scrub.value)));
byId("timeline").addEventListener("pointerdown", startDrag);

byId("link").addEventListener("click", (event) => {
  event.preventDefault();
  setPlaying(false);
  if (hasAddress) shareLink();
});

document.addEventListener("keydown", onKey);
window.addEventListener("hashchange", followAddress);
followAddress();
