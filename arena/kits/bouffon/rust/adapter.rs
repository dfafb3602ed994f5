//! This file turns the referee's JSON into the types of game.rs, and calls your strategy.

use crate::game::{Action, Rules, View};
use crate::json::Json;

/// Each game has its own adapter.
pub struct Adapter {
    seed: u64,
}

impl Adapter {
    pub fn new(seed: u64) -> Self {
        Adapter { seed }
    }

    pub fn read_rules(json: &Json) -> Rules {
        Rules::read(json)
    }

    pub fn decide(&mut self, turn: &Json, rules: &Rules) -> usize {
        let legal: Vec<Action> = turn["legal"].items().iter().map(Action::read).collect();
        crate::strategy::choose(&View::read(turn, rules, self.seed), &legal)
    }
}
