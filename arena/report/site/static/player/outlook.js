// Show each player's expected result, as a line on the timeline and as a number, and mark the game's turning points.
"use strict";

/** A forecast is a move, a cause, and each player's result in %. `turningPoints` are indexes of those. */
function createOutlook({ forecasts, turningPoints, names, faults }, positionOf, goTo) {
  const [lines, readout, note] = ["lines", "readout", "turning-note"].map(byId);
  const firstForfeit = Math.min(...faults.map((fault) => fault.event));
  const turns = turningPoints.map((index) => {
    const [[since, , before], [move, cause, after]] = forecasts.slice(index - 1, index + 1);
    const byGain = [...names.keys()].sort((a, b) => after[b] - before[b] - (after[a] - before[a]));
    return {
      move: Math.max(1, move),
      since: Math.max(1, since),
      cause,
      before,
      after,
      gainer: byGain[0],
      loser: byGain.at(-1),
    };
  });

  function describeTurn({ cause, since, before, after, gainer, loser }, opening) {
    const causeText = cause === "play" ? `the play since move ${since}` : `the ${cause}`;
    const change = (player) => element("span", "change", markOf(player), ` ${before[player]} → ${after[player]}%`);
    return [element("i", `cause by-${cause}`), ` ${opening} ${causeText}. `, change(gainer), " ", change(loser)];
  }

  function drawPlayer(player) {
    const line = document.createElementNS(lines.namespaceURI, "polyline");
    line.setAttribute("class", `player-${player % 8}`);
    line.setAttribute(
      "points",
      forecasts.map(([move, , results]) => `${positionOf(move)},${100 - results[player]}`).join(" "),
    );
    lines.append(line);
    const figure = element("span", "figure");
    const button = Object.assign(element("button", "", markOf(player), figure), { type: "button" });
    button.title = `Highlight the line of ${names[player]}`;
    button.setAttribute("aria-pressed", "false");
    button.addEventListener("click", () => {
      const wasPressed = button.getAttribute("aria-pressed") === "true";
      highlightPlayer(wasPressed ? null : player);
    });
    readout.append(button);
    return { line, figure, button };
  }

  function highlightPlayer(picked) {
    playerElements.forEach(({ line, button }, player) => {
      button.setAttribute("aria-pressed", player === picked);
      line.classList.toggle("faded", picked !== null && player !== picked);
    });
  }

  function drawTurn(turn) {
    const marker = byId("markers").appendChild(element("span", "marker", element("i", `cause by-${turn.cause}`)));
    Object.assign(marker.style, { left: `${positionOf(turn.move)}%`, bottom: `${turn.after[turn.gainer]}%` });
    marker.title = `A turning point: the ${turn.cause}`;
    marker.addEventListener("click", () => goTo(turn.move));
    const link = Object.assign(element("button", "close", `Move ${turn.move}`), { type: "button" });
    link.addEventListener("click", () => goTo(turn.move));
    byId("turning-list").append(element("li", "", link, " ", ...describeTurn(turn, "By")));
  }

  const playerElements = [...names.keys()].map(drawPlayer);
  turns.forEach(drawTurn);
  let isShown = true;

  /**
   * Show the expected results at this move, and describe a turning point that came after the move `since`.
   * A player's view shows neither, because both depend on what is hidden.
   */
  function update(move, since, watcher) {
    isShown = watcher === null;
    for (const part of document.querySelectorAll(".whole-view")) part.hidden = !isShown;
    const isKnown = isShown && move < firstForfeit;
    const turn = isShown && turns.findLast((point) => point.move > since && point.move <= move);
    const [, , results] = forecasts.findLast(([at]) => at <= move) ?? forecasts[0];
    playerElements.forEach(({ figure }, player) => (figure.textContent = isKnown ? `${results[player]}%` : ""));
    readout.hidden = !isKnown;
    byId("outlook").classList.toggle("at-turn", Boolean(turn));
    if (turn)
      note.replaceChildren(...describeTurn(turn, turn.move === move ? "Turning point:" : "It turned in this round:"));
    else if (!isShown) note.textContent = "Expected results depend on what is hidden, so this view leaves them out.";
    else note.textContent = isKnown ? "" : "Expected results stop at the first forfeit.";
    byId("previous-turn")?.setAttribute("aria-disabled", !turnBefore(move));
    byId("next-turn")?.setAttribute("aria-disabled", !turnAfter(move));
  }

  const turnBefore = (move) => isShown && turns.findLast((turn) => turn.move < move)?.move;
  const turnAfter = (move) => isShown && turns.find((turn) => turn.move > move)?.move;
  return { update, turnBefore, turnAfter };
}
