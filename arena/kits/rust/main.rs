//! Speaks the protocol: one JSON message a line. Your ideas go in strategy.rs.

// These two offer more than a first strategy uses.
#[allow(dead_code)]
mod game;
#[allow(dead_code)]
mod json;
mod strategy;

use game::{Action, Rules, View};
use json::Json;
use std::collections::HashMap;
use std::io::{self, BufRead};

// "reusable" promises that earlier games do not change its play, so that one process can play many tables.
// If it keeps nothing from turn to turn either, add "parallel":32: `arena compare` is then faster.
const READY: &str = r#"{"ready":true,"reusable":true}"#;

fn game_of(message: &Json) -> Option<usize> {
    message["game"].present().map(Json::whole)
}

fn main() -> io::Result<()> {
    let mut rules = None;
    let mut seeds = HashMap::new(); // By game.
    for line in io::stdin().lock().lines() {
        let message = Json::parse(&line?);
        match message["type"].text() {
            "hello" => {
                rules = Some(Rules::read(&message["rules"]));
                println!("{}", READY);
            }
            "game_start" => {
                seeds.insert(game_of(&message), message["seed"].number() as u64);
            }
            "game_end" => {
                seeds.remove(&game_of(&message));
            }
            "turn" => {
                let seed = seeds.get(&game_of(&message)).copied().unwrap_or(0);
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
