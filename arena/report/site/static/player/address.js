// Keeps the address at the move on show, and hands it out.
"use strict";

// Browsers refuse an address that changes too often. Safari allows the least: 100 times in 30 seconds.
const ADDRESS_GAP_MS = 400;
const ADDRESS_BURST = 20;
const hasAddress = location.protocol !== "about:"; // A replay inside another page has none.
let nextFreeMs = -Infinity;
let lateAddress = null;

function remember(address) {
  if (!hasAddress) return;
  byId("link").href = address;
  clearTimeout(lateAddress);
  const now = performance.now();
  nextFreeMs = Math.max(nextFreeMs, now - ADDRESS_BURST * ADDRESS_GAP_MS);
  if (nextFreeMs > now) {
    lateAddress = setTimeout(() => remember(address), nextFreeMs - now);
  } else if (location.hash !== address) {
    nextFreeMs += ADDRESS_GAP_MS;
    history.replaceState(null, "", address);
  }
}

/** Over plain http a browser offers no clipboard, so the link is shown too, selected. */
async function shareLink() {
  const [field, outcome] = [byId("address"), byId("copied")];
  field.value = byId("link").href;
  outcome.textContent = "Copy it from here.";
  byId("share").showModal();
  field.focus();
  field.select();
  try {
    if (navigator.clipboard) await navigator.clipboard.writeText(field.value);
    else if (!document.execCommand("copy")) return;
    outcome.textContent = "It has been copied.";
  } catch {
    // The browser refused, and the link is there to copy by hand.
  }
}
