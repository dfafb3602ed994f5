// A replay's controls, for any game. The game's viewer.js defines `createViewer`, which draws the stage.
"use strict";

(() => {
  const MOVE_MS = 900;
  const byId = (id) => document.getElementById(id);
  const { pool, whole, views, ...game } = JSON.parse(byId("replay").textContent);
  const [scrub, speed, view, link, caption] = ["scrub", "speed", "view", "link", "caption"].map(byId);
  const viewer = createViewer(byId("stage"), game);
  const last = Math.max(1, whole.length);
  const rounds = whole.flatMap((index, at) => (at === 0 || viewer.startsRound(pool[index]) ? [at + 1] : []));

  let move = 1; // How many events have happened.
  let timer = null;

  const watcher = () => (view.value === "" ? null : Number(view.value));
  const address = () => `#move=${move}${watcher() === null ? "" : `&view=${watcher()}`}`;
  const moveMs = () => MOVE_MS / speed.value;

  function show(wanted) {
    const before = move;
    move = Math.min(last, Math.max(1, wanted));
    const hidden = views[watcher()] ?? {};
    const events = whole.slice(0, move).map((index, at) => pool[hidden[at] ?? index]);
    const moment = { watcher: watcher(), over: move === last, animateMs: move === before + 1 ? 0.7 * moveMs() : 0 };
    const text = viewer.show(events, moment) ?? "";
    const forfeits = game.faults.filter((fault) => Math.max(1, fault.event) === move);
    caption.replaceChildren(text, ...forfeits.map(forfeitNote));
    caption.classList.toggle("empty", !caption.textContent);
    scrub.value = move;
    link.textContent = `Move ${move} of ${last}`;
    link.href = address();
  }

  function forfeitNote({ player, kind }) {
    const note = document.createElement("small");
    note.textContent = `${game.names[player]} forfeits (${kind}). The referee plays on for it at random.`;
    return note;
  }

  function setPlaying(playing) {
    clearTimeout(timer);
    timer = playing ? setTimeout(advance, moveMs()) : null;
    byId("play").classList.toggle("playing", playing);
    byId("play").setAttribute("aria-label", playing ? "Pause" : "Play");
    caption.setAttribute("aria-live", playing ? "off" : "polite");
    if (!playing) remember();
  }

  function advance() {
    show(move + 1);
    setPlaying(move < last);
  }

  function remember() {
    try {
      history.replaceState(null, "", address());
    } catch {
      // Safari refuses when this is done too often, as in a long scrub. The link still has the address.
    }
  }

  function goTo(wanted) {
    show(wanted);
    setPlaying(false);
  }

  function togglePlay() {
    if (timer !== null) return setPlaying(false);
    if (move === last) move = 0;
    advance();
  }

  function changeView() {
    show(move);
    remember();
  }

  function nextView() {
    view.selectedIndex = (view.selectedIndex + 1) % view.length;
    changeView();
  }

  function changeSpeed(notches) {
    speed.selectedIndex = Math.min(speed.length - 1, Math.max(0, speed.selectedIndex + notches));
  }

  function followAddress() {
    const asked = new URLSearchParams(location.hash.slice(1));
    view.value = [...view.options].some((option) => option.value === asked.get("view")) ? asked.get("view") : "";
    goTo(parseInt(asked.get("move"), 10) || 1);
  }

  async function copyLink(event) {
    event.preventDefault();
    setPlaying(false);
    try {
      await navigator.clipboard.writeText(link.href);
      link.textContent = "Link copied";
    } catch {
      link.textContent = "See the address bar";
    }
  }

  const buttons = {
    earlier: () => goTo(rounds.filter((start) => start < move).pop() ?? 1),
    back: () => goTo(move - 1),
    play: togglePlay,
    forward: () => goTo(move + 1),
    later: () => goTo(rounds.find((start) => start > move) ?? last),
  };
  const keys = {
    " ": togglePlay,
    ArrowLeft: buttons.back,
    ArrowRight: buttons.forward,
    PageUp: buttons.earlier,
    PageDown: buttons.later,
    Home: () => goTo(1),
    End: () => goTo(last),
    "-": () => changeSpeed(-1),
    "+": () => changeSpeed(1),
    "=": () => changeSpeed(1),
    v: nextView,
    f: () => (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen?.()),
  };

  function onKey(event) {
    const action = keys[event.key] ?? keys[event.key.toLowerCase()];
    const opensSomething = event.key === " " && event.target.matches("select, summary");
    if (!action || opensSomething || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }

  scrub.max = last;
  for (const start of rounds) {
    const mark = byId("chapters").appendChild(document.createElement("i"));
    mark.style.left = `${(100 * (start - 1)) / Math.max(1, last - 1)}%`;
  }
  for (const [id, action] of Object.entries(buttons)) byId(id).addEventListener("click", action);
  scrub.addEventListener("input", () => goTo(Number(scrub.value)));
  view.addEventListener("change", changeView);
  link.addEventListener("click", copyLink);
  document.addEventListener("keydown", onKey);
  // Firefox clicks a focused button when Space comes up, even if the key was handled on its way down.
  document.addEventListener("keyup", (event) => {
    if (event.key === " " && event.target.matches("button")) event.preventDefault();
  });
  window.addEventListener("hashchange", followAddress);
  followAddress();
})();
