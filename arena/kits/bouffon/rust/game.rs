//! These types describe what a player can see. Players are numbered from 0, and cards are sorted.

use crate::json::Json;

pub type Card = usize;
pub type Player = usize;

pub const JOKER: Card = 0;

#[derive(Clone, Debug)]
pub struct View<'a> {
    pub you: Player,
    /// "cards", or "board" when you must choose a swap.
    pub phase: &'a str,
    pub round: usize,
    pub hand: Vec<Card>,
    /// The number of cards in each player's hand.
    pub hand_sizes: Vec<usize>,
    pub pile: usize,
    /// Whether you have just drawn.
    pub drawn: bool,
    /// The play to beat. None if you lead.
    pub top: Option<Top>,
    /// None at a swap.
    pub trick: Option<Trick>,
    /// The players by position. The last is the Bouffon.
    pub order: Vec<Player>,
    /// The players who have a macaron, in the order of their macarons.
    pub finished: Vec<Player>,
    /// Each player's square.
    pub tokens: Vec<usize>,
    /// None except at a swap.
    pub moves: Option<Moves>,
    pub rules: &'a Rules,
    /// What you saw happen since your last turn.
    pub events: &'a [Json],
    /// The time allowed for this move.
    pub time_ms: usize,
    /// The extra time left in this game, for moves that take longer.
    pub bank_ms: usize,
    /// A seed for your own random numbers. It stays the same all game.
    pub seed: u64,
}

#[derive(Clone, Copy, Debug)]
pub struct Top {
    pub player: Player,
    pub size: usize,
    pub value: Card,
}

#[derive(Clone, Debug)]
pub struct Trick {
    pub number: usize,
    pub leader: Player,
    /// The cards played in this trick so far.
    pub cards: Vec<Card>,
    /// The players who act after you, if all of them pass.
    pub to_act: Vec<Player>,
    /// The cards in the order played, under `returned_cards: bottom`.
    pub sequence: Vec<Card>,
}

#[derive(Clone, Debug)]
pub struct Moves {
    pub to_move: Vec<Player>,
    pub triggered: Vec<usize>,
    pub crossed: Vec<Player>,
    pub next_order: Vec<Player>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Play { cards: Vec<Card>, value: Card },
    Pass,
    Draw,
    Swap { target: Player },
    /// A kind that a later version of the game has added.
    Other,
}

#[derive(Clone, Debug)]
pub struct Rules {
    pub deck: Deck,
    pub hand_size: usize,
    pub joker_max: Card,
    pub must_beat: bool,
    /// "one_lap" or "until_all_pass".
    pub trick: String,
    /// "shuffled" or "bottom".
    pub returned_cards: String,
    /// "first_position" or "last_position".
    pub orphan_lead: String,
    pub board: Board,
    pub max_tricks: usize,
    pub max_rounds: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct Deck {
    pub values: usize,
    pub copies: usize,
    pub jokers: usize,
}

#[derive(Clone, Debug)]
pub struct Board {
    pub star: usize,
    pub squares: Vec<Square>,
}

#[derive(Clone, Debug)]
pub struct Square {
    pub square: usize,
    pub effect: String,
    /// Where a green or purple square leads.
    pub to: Option<usize>,
}

impl<'a> View<'a> {
    pub fn read(turn: &'a Json, rules: &'a Rules, seed: u64) -> Self {
        let json = &turn["view"];
        View {
            you: json["you"].whole(),
            phase: json["phase"].text(),
            round: json["round"].whole(),
            hand: json["hand"].wholes(),
            hand_sizes: json["hand_sizes"].wholes(),
            pile: json["pile"].whole(),
            drawn: json["drawn"].is_true(),
            top: json["top"].present().map(|top| Top {
                player: top["player"].whole(),
                size: top["size"].whole(),
                value: top["value"].whole(),
            }),
            trick: json["trick"].present().map(|trick| Trick {
                number: trick["number"].whole(),
                leader: trick["leader"].whole(),
                cards: trick["cards"].wholes(),
                to_act: trick["to_act"].wholes(),
                sequence: trick["sequence"].wholes(),
            }),
            order: json["order"].wholes(),
            finished: json["finished"].wholes(),
            tokens: json["tokens"].wholes(),
            moves: json["moves"].present().map(|moves| Moves {
                to_move: moves["to_move"].wholes(),
                triggered: moves["triggered"].wholes(),
                crossed: moves["crossed"].wholes(),
                next_order: moves["next_order"].wholes(),
            }),
            rules,
            events: turn["events"].items(),
            time_ms: turn["time_ms"].whole(),
            bank_ms: if turn["bank_ms"] == Json::Null { 0 } else { turn["bank_ms"].whole() },
            seed,
        }
    }
}

impl Action {
    /// Return how many jokers the action uses.
    pub fn jokers(&self) -> usize {
        match self {
            Action::Play { cards, .. } => cards.iter().filter(|&&card| card == JOKER).count(),
            _ => 0,
        }
    }

    pub fn read(json: &Json) -> Self {
        match json["type"].text() {
            "play" => Action::Play { cards: json["cards"].wholes(), value: json["value"].whole() },
            "pass" => Action::Pass,
            "draw" => Action::Draw,
            "swap" => Action::Swap { target: json["with"].whole() },
            _ => Action::Other,
        }
    }
}

impl Rules {
    pub fn read(json: &Json) -> Self {
        let (deck, board) = (&json["deck"], &json["board"]);
        let squares = board["squares"].items().iter().map(|square| Square {
            square: square["square"].whole(),
            effect: square["effect"].text().into(),
            to: square["to"].present().map(Json::whole),
        });
        Rules {
            deck: Deck {
                values: deck["values"].whole(),
                copies: deck["copies"].whole(),
                jokers: deck["jokers"].whole(),
            },
            hand_size: json["hand_size"].whole(),
            joker_max: json["joker_max"].whole(),
            must_beat: json["must_beat"].is_true(),
            trick: json["trick"].text().into(),
            returned_cards: json["returned_cards"].text().into(),
            orphan_lead: json["orphan_lead"].text().into(),
            board: Board { star: board["star"].whole(), squares: squares.collect() },
            max_tricks: json["max_tricks"].whole(),
            max_rounds: json["max_rounds"].whole(),
        }
    }
}
