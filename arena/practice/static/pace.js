// Show the others' moves at a pace that the player can follow, pause or skip.
"use strict";

const MOVE_MS = 1100;
const PAUSE_CHECK_MS = 150;
const SPEEDS = { Slow: 0.6, Normal: 1, Fast: 2, "Very fast": 5 };

const speedMenu = element("select", "", ...Object.entries(SPEEDS).map(([name, speed]) => new Option(name, speed)));
speedMenu.setAttribute("aria-label", "Speed");
speedMenu.value = localStorage.getItem("speed") ?? SPEEDS.Normal;
speedMenu.addEventListener("change", () => localStorage.setItem("speed", speedMenu.value));

const pace = {
  isPaused: false,
  isSkipping: false,
  endWait: () => {},

  moveMs() {
    return this.isSkipping ? 0 : MOVE_MS / speedMenu.value;
  },

  /** Put the buttons for watching in the tray, unless they are there already. */
  showControls(prompt) {
    if (tray.dataset.state === "watching") return;
    this.isPaused = this.isSkipping = false;
    const skip = button("Skip ahead", () => {
      this.isSkipping = true;
      this.endWait();
    });
    const pause = button("Pause", () => {
      this.isPaused = !this.isPaused;
      pause.textContent = this.isPaused ? "Go on" : "Pause";
    });
    fillTray("watching", prompt, row(skip, pause, speedMenu));
  },

  /** Wait for this many times the time of a move, and for as long as the game is paused or a panel is open. */
  wait(factor) {
    if (this.isSkipping) return Promise.resolve();
    return new Promise((resolve) => {
      const check = () => (this.isPaused || openPanel() ? (timer = setTimeout(check, PAUSE_CHECK_MS)) : resolve());
      let timer = setTimeout(check, factor * this.moveMs());
      this.endWait = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  },
};
