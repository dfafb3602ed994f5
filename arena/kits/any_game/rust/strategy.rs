//! Your bot's decisions.

use crate::game::Turn;

/// Return an index into `turn.legal`. Read the view with `turn.view["KEY"].number()` or `turn.view["KEY"].text()`.
pub fn choose(turn: Turn) -> usize {
    turn.random.below(turn.legal.len())
}
