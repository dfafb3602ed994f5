//! This file talks to the referee, with one JSON message on each line. Your ideas go in strategy.rs.

// A first strategy does not use everything in these two modules.
#[allow(dead_code)]
mod game;
#[allow(dead_code)]
mod json;
mod strategy;

use game::{Action, Rules, View};
use json::Json;
use std::collections::HashMap;
use std::io::{self, BufRead};

// "reusable" tells arena that earlier games do not change how this bot plays, so one process can play many tables.
// If the bot also remembers nothing between turns, add "parallel":32: `arena compare` is then faster.
const READY: &str = r#"{"ready":true,"reusable":true}"#;

fn game_of(message: &Json) -> Option<usize> {
    message["game"].present().map(Json::whole)
}

fn main() -> io::Result<()> {
    let mut rules = None;
    let mut seeds = HashMap::new(); // Each game number has its own seed.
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
