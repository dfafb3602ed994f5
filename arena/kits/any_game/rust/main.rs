//! This file talks to the referee, with one JSON message on each line. Your ideas go in strategy.rs.

mod adapter;
// A first strategy does not use everything in these two modules.
#[allow(dead_code)]
mod game;
#[allow(dead_code)]
mod json;
mod strategy;

use adapter::Adapter;
use json::Json;
use std::collections::HashMap;
use std::io::{self, BufRead};

const GAME_NAME: &str = "$game";

// "reusable" tells arena that earlier games do not change how this bot plays, so one process can play many tables.
// If the bot also remembers nothing between turns, add "parallel":32: `arena compare` is then faster.
const READY: &str = r#"{"ready":true,"reusable":true}"#;

fn game_of(message: &Json) -> Option<usize> {
    message["game"].present().map(Json::whole)
}

fn main() -> io::Result<()> {
    let mut rules = None;
    let mut games = HashMap::new(); // Without "parallel" there is only one game, which has no number.
    for line in io::stdin().lock().lines() {
        let message = Json::parse(&line?);
        match message["type"].text() {
            "hello" => {
                let game = message["game"].text();
                if game != GAME_NAME {
                    eprintln!("This bot plays {}, but it was asked to play {}.", GAME_NAME, game);
                    std::process::exit(1);
                }
                rules = Some(Adapter::read_rules(&message["rules"]));
                println!("{}", READY);
            }
            "game_start" => {
                games.insert(game_of(&message), Adapter::new(message["seed"].number() as u64));
            }
            "game_end" => {
                games.remove(&game_of(&message));
            }
            "turn" => {
                let game = games.get_mut(&game_of(&message)).expect("game_start comes first");
                let choice = game.decide(&message, rules.as_ref().expect("hello comes first"));
                println!(r#"{{"id":{},"action":{}}}"#, message["id"].whole(), choice);
            }
            _ => {}
        }
    }
    Ok(())
}
