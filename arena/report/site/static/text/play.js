// Let a person play a game that has no viewer of its own: show their view as text, and a button for each action.
"use strict";

function createChooser({ text, labels }, game, { choose }) {
  const make = (tag, className, textContent = "") =>
    Object.assign(document.createElement(tag), { className, textContent });
  const buttons = labels.map((label, index) => {
    const button = Object.assign(make("button", "action", label), { type: "button" });
    button.addEventListener("click", () => choose(index));
    return button;
  });
  const [element, view, actions] = [make("div", "text-chooser"), make("pre", "", text), make("div", "row")];
  view.tabIndex = 0; // This lets the keyboard scroll it.
  actions.append(...buttons);
  element.append(view, actions);

  function suggest(index) {
    buttons[index].classList.add("suggested");
    buttons[index].focus();
  }

  return { element, suggest, prompt: "Your turn. Choose an action." };
}
