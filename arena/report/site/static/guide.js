// Lets the game's viewer add its pictures to "How to play".
"use strict";

function illustrate(rules) {
  if (typeof illustrateGuide === "function") illustrateGuide(document.getElementById("rules-guide"), { rules });
}

const ownRules = document.getElementById("rules");
if (ownRules) illustrate(JSON.parse(ownRules.textContent));
