//! Your bot's decisions.

use crate::game::{Action, View};

/// Return an index into `legal`. Plays come first, lowest value first; then pass; then draw.
pub fn choose(view: &View, legal: &[Action]) -> usize {
    let mut best = 0;
    for (index, action) in legal.iter().enumerate() {
        if appeal(view, action) > appeal(view, &legal[best]) {
            best = index;
        }
    }
    best
}

/// Swap with whoever is furthest ahead, and shed as many cards as possible.
fn appeal(view: &View, action: &Action) -> usize {
    match action {
        Action::Swap { target } => view.tokens[*target],
        Action::Play { cards, .. } => cards.len(),
        _ => 0,
    }
}
