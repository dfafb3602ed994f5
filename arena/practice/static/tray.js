// The tray is below the table. It says what the player should do now, and holds the buttons for that.
"use strict";

const config = JSON.parse(byId("config").textContent);
const [tray, promptText, tools, choices] = ["tray", "prompt", "tools", "choices"].map(byId);

function button(text, onClick, className = "action") {
  const made = Object.assign(element("button", className, text), { type: "button" });
  made.addEventListener("click", onClick);
  return made;
}

const say = (...parts) => promptText.replaceChildren(...parts);
const row = (...children) => element("div", "row", ...children);

/** Replace what the tray shows. `state` names what it is for. The keyboard's focus follows, unless it is elsewhere. */
function fillTray(state, prompt, content, toolButtons = []) {
  const isFocusElsewhere = document.activeElement.closest("header, dialog[open]");
  tray.dataset.state = state;
  say(...[prompt].flat());
  tools.replaceChildren(...toolButtons);
  choices.replaceChildren(content);
  if (!isFocusElsewhere) focusTray();
}

const clearTray = () => fillTray("waiting", "", "");
const focusTray = () => choices.querySelector("button:not([aria-disabled=true])")?.focus({ preventScroll: true });

/** Show a prompt and some buttons, and return the index of the one that is pressed. */
async function askPlayer(state, prompt, ...labels) {
  const pressed = await new Promise((resolve) => {
    const buttons = labels.map((label, index) => button(label, () => resolve(index), index ? "action" : "action main"));
    fillTray(state, prompt, row(...buttons));
  });
  clearTray();
  return pressed;
}

function moveFocus(steps) {
  const buttons = [...choices.querySelectorAll("button")];
  const index = buttons.indexOf(document.activeElement);
  buttons.at(index < 0 ? 0 : (index + steps) % buttons.length)?.focus();
}
