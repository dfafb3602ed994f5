// Keep the page's URL pointing at the current move, and let the reader copy it.
"use strict";

// Browsers refuse an address that changes too often. Safari allows the least: 100 times in 30 seconds.
const ADDRESS_GAP_MS = 400;
const ADDRESS_BURST = 20;
const hasAddress = location.protocol !== "about:"; // A replay inside another page has none.
let nextAllowedMs = -Infinity;
let pendingUpdate = null;

function setAddress(address) {
  if (!hasAddress) return;
  byId("link").href = address;
  clearTimeout(pendingUpdate);
  const now = performance.now();
  nextAllowedMs = Math.max(nextAllowedMs, now - ADDRESS_BURST * ADDRESS_GAP_MS);
  if (nextAllowedMs > now) {
    pendingUpdate = setTimeout(() => setAddress(address), nextAllowedMs - now);
  } else if (location.hash !== address) {
    nextAllowedMs += ADDRESS_GAP_MS;
    history.replaceState(null, "", address);
  }
}

/** Copy the link, and also show it selected, because a browser offers no clipboard over plain http. */
async function shareLink() {
  const field = byId("address");
  const outcome = byId("copied");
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
