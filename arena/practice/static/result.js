// Tell the people why they won or lost: the places, the game's own account, their luck and their costliest choices.
"use strict";

const CLEAR_LUCK = 0.05;
const points = (share) => (100 * Math.abs(share)).toFixed(Math.abs(share) < 0.0995 ? 1 : 0);
const placeInWords = (place) => place + (["st", "nd", "rd"][place - 1] ?? "th");
const playerTag = ({ names }, player) => [markOf(player), "\u00a0", element("bdi", "", names[player])];

function headline(game) {
  if (game.people.length > 1) return "The game is over";
  const place = game.places[game.people[0]];
  if (place > 1) return `You finished ${placeInWords(place)} of ${game.places.length}`;
  return game.places.filter((other) => other === 1).length > 1 ? "You share first place" : "You won!";
}

/** Fill in the result's panel. `lastCaption` says why the winner won. */
function showOutcome(game, events, lastCaption) {
  const ranking = [...game.names.keys()].sort((a, b) => game.places[a] - game.places[b]);
  const place = (player) =>
    element("li", "", element("b", "", placeInWords(game.places[player])), ...playerTag(game, player));
  const account =
    typeof explainResult === "function" ? explainResult(events, game) : element("ol", "", ...ranking.map(place));
  const faults = game.faults.map(({ player, kind }, index) => {
    const summary = element("summary", "", ...playerTag(game, player), ` forfeited (${kind}), and so finishes last.`);
    return element("details", "", summary, element("pre", "", game.faultDetails[index]));
  });
  byId("result-title").textContent = headline(game);
  byId("outcome").replaceChildren(element("p", "", lastCaption), account, ...faults);
}

function luckInWords(luck) {
  if (Math.abs(luck) < CLEAR_LUCK) return "Your luck was about average, so it decided little.";
  const [verdict, verb] = luck > 0 ? ["lucky", "gave"] : ["unlucky", "cost"];
  return `You were ${verdict}. Compared with average luck, chance ${verb} you about ${points(luck)} points.`;
}

function costlyChoiceItem({ player, move, played, better, adviser, cost }) {
  const link = Object.assign(element("a", "", `Move ${move}`), { href: `replay.html#move=${move}&view=${player}` });
  const advice = `The bot ${adviser} would choose: ${better}. That is worth about ${points(cost)} points more.`;
  return element("li", "", link, ` You chose: ${played}. ${advice}`);
}

function personReview(game, { player, luck, turns, differences, costly_choices: costly }, adviser) {
  const whose = (topic) =>
    game.people.length > 1 ? [...playerTag(game, player), `: your ${topic}`] : [`Your ${topic}`];
  const parts = [element("h3", "", ...whose("luck")), element("p", "", luckInWords(luck))];
  if (!adviser) return parts;
  const agreement = `You chose as the bot ${adviser} would in ${turns - differences} of your ${turns} choices.`;
  const verdict = costly.length
    ? "These cost most, judged by what you could see:"
    : "None of them is clearly a mistake.";
  const list = element("ul", "costly", ...costly.map(costlyChoiceItem));
  return [...parts, element("h3", "", ...whose("choices")), element("p", "", `${agreement} ${verdict}`), list];
}

function reviewParts(game, { people, adviser, luck_left_in: luckLeftIn }) {
  if (luckLeftIn) return [element("p", "note", `Luck and the cost of choices are not shown: ${luckLeftIn}.`)];
  const step = Math.round(100 / (game.places.length - 1));
  const onePlace = step < 100 ? `, so one place is ${step} points` : "";
  const scale = `First place is worth 100 points and last place 0${onePlace}.`;
  const limit = game.faults.length ? " They cover only the moves before the first forfeit." : "";
  const note = element("p", "note", `${scale} The figures are a model's estimates.${limit}`);
  return [...people.flatMap((person) => personReview(game, person, adviser)), note];
}

async function showReview(game) {
  const section = byId("review");
  section.replaceChildren(element("p", "note", "Your luck and your choices are being reviewed…"));
  try {
    const { review } = await send({ type: "review", game: game.id });
    if (review) section.replaceChildren(...reviewParts(game, review));
    else location.reload(); // Another tab has started a new game.
  } catch (error) {
    section.replaceChildren(
      element(
        "p",
        "",
        error.message,
        " ",
        button("Try again", () => showReview(game)),
      ),
    );
  }
}
