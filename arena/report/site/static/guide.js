// Let the game's viewer add its pictures to "How to play".
"use strict";

function illustrate(rules) {
  if (typeof illustrateGuide === "function") illustrateGuide(document.getElementById("rules-guide"), { rules });
}

const embeddedRules = document.getElementById("rules");
if (embeddedRules) illustrate(JSON.parse(embeddedRules.textContent));
