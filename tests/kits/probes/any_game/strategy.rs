use crate::game::Turn;

pub fn choose(turn: Turn) -> usize {
    let (text, share, debt) = (turn.view["text"].text(), turn.view["share"].number(), turn.view["debt"].number());
    eprintln!("{}|{}|{}|{}|{}", text, share, debt, turn.rules["size"].whole(), turn.time_ms);
    turn.legal.len() - 1
}
