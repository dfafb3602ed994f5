//! This file turns the referee's JSON into a Turn, and calls your strategy.

use crate::game::{Random, Turn};
use crate::json::Json;

/// Each game has its own adapter.
pub struct Adapter {
    random: Random,
}

impl Adapter {
    pub fn new(seed: u64) -> Self {
        Adapter { random: Random(seed) }
    }

    pub fn read_rules(json: &Json) -> Json {
        json.clone()
    }

    pub fn decide(&mut self, message: &Json, rules: &Json) -> usize {
        crate::strategy::choose(Turn {
            view: &message["view"],
            legal: message["legal"].items(),
            events: message["events"].items(),
            rules,
            time_ms: message["time_ms"].whole(),
            bank_ms: message["bank_ms"].whole(),
            random: &mut self.random,
        })
    }
}
