// Open and close the panels. One is open at a time.
"use strict";

const openPanel = () => document.querySelector("dialog[open]");

/** Make the panels' buttons work, and return a function that opens a panel by its id. It calls `beforeOpening`. */
function setUpPanels(rules, beforeOpening) {
  let isIllustrated = false;

  function open(id) {
    beforeOpening(id);
    if (id === "guide" && !isIllustrated) {
      isIllustrated = true;
      illustrate(rules);
    }
    openPanel()?.close();
    byId(id).showModal();
  }

  for (const opener of document.querySelectorAll("[data-opens]")) {
    opener.addEventListener("click", (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return; // The reader wants the link in a new tab.
      event.preventDefault();
      open(opener.dataset.opens);
    });
  }
  for (const panel of document.querySelectorAll("dialog")) {
    panel.addEventListener("click", ({ target }) => {
      if (target === panel || target.closest(".close")) panel.close();
    });
  }
  return open;
}
