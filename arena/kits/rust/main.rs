//! Speaks the protocol: one JSON message a line. Your ideas go in strategy.rs.

// These two offer more than a first strategy uses.
#[allow(dead_code)]
mod game;
#[allow(dead_code)]
mod json;
mod strategy;

use game::{Action, Rules, View};
use json::Json;
use std::io::{self, BufRead};

fn main() -> io::Result<()> {
    let mut rules = None;
    let mut seed = 0;
    for line in io::stdin().lock().lines() {
        let message = Json::parse(&line?);
        match message["type"].text() {
            "hello" => {
                rules = Some(Rules::read(&message["rules"]));
                println!(r#"{{"ready":true}}"#);
            }
            "game_start" => seed = message["seed"].number() as u64,
            "turn" => {
                let view = View::read(&message, rules.as_ref().expect("hello comes first"), seed);
                let legal: Vec<Action> = message["legal"].items().iter().map(Action::read).collect();
                let choice = strategy::choose(&view, &legal);
                println!(r#"{{"id":{},"action":{}}}"#, message["id"].whole(), choice);
            }
            _ => {}
        }
    }
    Ok(())
}
