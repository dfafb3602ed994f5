// Say what a person has to do at a turn, and why a card or a button cannot be used.
// The referee's list of legal plays decides what is allowed. These sentences only explain it.
"use strict";

const MAX_PLAY = 4;
const capitalised = (text) => text[0].toUpperCase() + text.slice(1);

function createReasons({ hand, top, drawn, pile }, plays, rules) {
  const jokerTop = Math.min(rules.joker_max, rules.deck.values);
  const jokers = hand.filter((card) => card === JOKER).length;
  const topInWords = top && cardsInWords(top.size, top.value);
  const neededInWords = top?.size > 1 ? `${top.size} cards of one value, higher than ${top.value}` : "a higher card";

  function task() {
    if (!top) return `Open the trick with 1 to ${MAX_PLAY} cards of one value.`;
    if (drawn)
      return plays.length ? `You can now beat ${topInWords}, or pass.` : `You still cannot beat ${topInWords}.`;
    if (!plays.length) return `You cannot beat ${topInWords}. ${pile ? "Pass, or draw a card." : "Pass."}`;
    return `Beat ${topInWords} with ${neededInWords}${rules.must_beat ? "" : ", or pass"}.`;
  }

  function whyNotCard(card) {
    if (card === JOKER) {
      if (top.value >= jokerTop)
        return `A joker stands for ${jokerTop} at most, which is not higher than ${top.value}.`;
      return `You need ${neededInWords}. Even with ${jokers > 1 ? "your jokers" : "this joker"}, you have too few.`;
    }
    if (card <= top.value) return `${capitalised(cardInWords(card))} is not higher than ${cardInWords(top.value)}.`;
    const held = hand.filter((other) => other === card).length;
    const heldInWords = held > 1 ? cardsInWords(held, card) : `one ${card}`;
    const shortage = `You need ${top.size} cards of one value, and have only ${heldInWords}`;
    if (jokers && card > jokerTop) return `${shortage}. A joker stands for ${jokerTop} at most.`;
    return `${shortage}${jokers ? ` and ${cardsInWords(jokers, JOKER)}` : ""}.`;
  }

  /** Say why the last of these cards replaced those that were picked before it. */
  function whyNotTogether(cards) {
    const values = new Set(cards.filter((card) => card !== JOKER));
    if (values.size > 1) return "The cards of a play have one value, so only this card is picked now.";
    if (cards.length <= (top?.size ?? MAX_PLAY))
      return `A joker stands for ${jokerTop} at most, so it cannot join those cards.`;
    const limit = top
      ? `This trick takes exactly ${counted(top.size, "card")}`
      : `A play has ${MAX_PLAY} cards at most`;
    return `${limit}, so only this card is picked now.`;
  }

  function whyNotYet(pickedCount) {
    if (!top) return "Pick one or more of your cards first.";
    return `Pick ${counted(top.size - pickedCount, pickedCount ? "more card" : "card")} to beat ${topInWords}.`;
  }

  function whyNotAction(type) {
    if (type === "pass") return `You can beat ${topInWords}, so you must.`;
    if (drawn) return "You can draw only once in a turn.";
    return plays.length ? `You can beat ${topInWords}, so you may not draw.` : "The pile is empty.";
  }

  return { task, whyNotCard, whyNotTogether, whyNotYet, whyNotAction };
}
