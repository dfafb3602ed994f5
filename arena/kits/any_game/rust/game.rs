//! A turn holds all that you can see, as JSON. The README shows a real one, and json.rs has the methods to read it.

use crate::json::Json;

pub struct Turn<'a> {
    /// What you can see now.
    pub view: &'a Json,
    /// Your actions.
    pub legal: &'a [Json],
    /// What you saw happen since your last turn.
    pub events: &'a [Json],
    pub rules: &'a Json,
    /// The time allowed for this move.
    pub time_ms: usize,
    /// The extra time left in this game, for moves that take longer.
    pub bank_ms: usize,
    /// It is seeded for each game, so that a game can be repeated.
    pub random: &'a mut Random,
}

/// This is a linear congruential generator, because Rust's standard library has no random numbers.
pub struct Random(pub u64);

impl Random {
    /// Return a random number from 0 to `count - 1`.
    pub fn below(&mut self, count: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (((self.0 >> 32) * count as u64) >> 32) as usize
    }
}
