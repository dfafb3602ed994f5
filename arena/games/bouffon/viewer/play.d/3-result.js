// Explain a finished game: how far each token got by macarons, by special squares and by swaps.
"use strict";

const CAUSES = {
  macarons: ["Macarons", "the macarons: running out of cards sooner"],
  squares: ["Special squares", "the special squares"],
  swaps: ["Swaps", "the swaps"],
};

/** Return the squares that each player gained by each cause. They add up to the token's last square. */
function squaresByCause(events, seats) {
  const gains = Array.from({ length: seats }, () => ({ macarons: 0, squares: 0, swaps: 0 }));
  const squareOf = (player) => gains[player].macarons + gains[player].squares + gains[player].swaps;
  for (const event of events) {
    if (event.type === "move") gains[event.player].macarons += event.to - event.from;
    if (event.type === "square") gains[event.player].squares += event.to - event.square;
    if (event.type === "swap") {
      const gap = squareOf(event.with) - squareOf(event.player);
      gains[event.player].swaps += gap;
      gains[event.with].swaps -= gap;
    }
  }
  return gains;
}

function explainResult(events, { names, shortNames, people, places, faults }) {
  const gains = squaresByCause(events, names.length);
  const { tokens } = events.at(-1);
  const ranking = [...names.keys()].sort((a, b) => places[a] - places[b]);
  const nameOf = (player) =>
    html("span", "called", playerMark(player), "\u00a0", html("bdi", "", shortNames[player][0]));
  const heading = (scope, ...parts) => Object.assign(html("th", "", ...parts), { scope });
  const signed = (number) => (number > 0 ? `+${number}` : String(number).replace("-", "−"));

  function playerRow(player) {
    const { macarons, squares, swaps } = gains[player];
    const cells = [macarons, signed(squares), signed(swaps), tokens[player]].map((text) => html("td", "", text));
    const className = people.includes(player) ? "person" : "";
    const name = html(
      "span",
      "",
      html("span", "", ordinal(places[player])),
      playerMark(player),
      html("bdi", "", names[player]),
    );
    return html("tr", className, heading("row", name), ...cells);
  }

  /** Compare a person with the winner, or the winner with the second. The last caption explains a close finish. */
  function compare(person) {
    const [ahead, behind] = person === ranking[0] ? ranking : [ranking[0], person];
    const gap = tokens[ahead] - tokens[behind];
    if (gap <= 0 || faults.some((fault) => fault.player === behind)) return "";
    const lead = (cause) => gains[ahead][cause] - gains[behind][cause];
    const [cause] = Object.keys(CAUSES).sort((a, b) => lead(b) - lead(a));
    const finish = phrase`${nameOf(ahead)} finished ${counted(gap, "square")} ahead of ${nameOf(behind)}.`;
    const worth = `That made a difference of ${counted(lead(cause), "square")}.`;
    return html("p", "", ...finish, ` The main cause was ${CAUSES[cause][1]}. ${worth}`);
  }

  const titles = ["Player", ...Object.values(CAUSES).map(([title]) => title), "Last square"];
  const table = html(
    "table",
    "gains",
    html("caption", "", "How many squares each token moved, and why"),
    html("thead", "", html("tr", "", ...titles.map((title) => heading("col", title)))),
    html("tbody", "", ...ranking.map(playerRow)),
  );
  const compared = people.filter((person) => person !== ranking[0] || !people.includes(ranking[1]));
  return html("div", "", ...compared.map(compare), table);
}
