//! This small JSON parser reads only the referee's messages, which are always valid.

use std::ops::Index;

#[derive(Clone, Debug, PartialEq)]
pub enum Json {
    Null,
    Bool(bool),
    Number(f64),
    Text(String),
    Array(Vec<Json>),
    Object(Vec<(String, Json)>),
}

impl Json {
    pub fn parse(text: &str) -> Json {
        Parser { text: text.as_bytes(), at: 0 }.value()
    }

    /// Return None if the value is null.
    pub fn present(&self) -> Option<&Json> {
        (*self != Json::Null).then_some(self)
    }

    pub fn is_true(&self) -> bool {
        *self == Json::Bool(true)
    }

    pub fn number(&self) -> f64 {
        match self {
            Json::Number(number) => *number,
            other => panic!("expected a number, not {other:?}"),
        }
    }

    pub fn whole(&self) -> usize {
        self.number() as usize
    }

    pub fn wholes(&self) -> Vec<usize> {
        self.items().iter().map(Json::whole).collect()
    }

    pub fn text(&self) -> &str {
        match self {
            Json::Text(text) => text,
            _ => "",
        }
    }

    pub fn items(&self) -> &[Json] {
        match self {
            Json::Array(items) => items,
            _ => &[],
        }
    }
}

/// A missing key reads as null.
impl Index<&str> for Json {
    type Output = Json;

    fn index(&self, key: &str) -> &Json {
        match self {
            Json::Object(fields) => fields.iter().find(|field| field.0 == key).map_or(&Json::Null, |field| &field.1),
            _ => &Json::Null,
        }
    }
}

struct Parser<'a> {
    text: &'a [u8],
    at: usize,
}

impl Parser<'_> {
    fn value(&mut self) -> Json {
        match self.peek() {
            b'{' => Json::Object(self.until(b'}', |parser| (parser.string(), parser.value()))),
            b'[' => Json::Array(self.until(b']', Self::value)),
            b'"' => Json::Text(self.string()),
            _ => self.literal(),
        }
    }

    /// Find the next byte that matters. In valid JSON, commas and colons can be skipped like spaces.
    fn peek(&mut self) -> u8 {
        while b" \t\r,:".contains(&self.text[self.at]) {
            self.at += 1;
        }
        self.text[self.at]
    }

    fn until<T>(&mut self, closer: u8, read: fn(&mut Self) -> T) -> Vec<T> {
        let mut items = Vec::new();
        self.at += 1;
        while self.peek() != closer {
            items.push(read(self));
        }
        self.at += 1;
        items
    }

    fn string(&mut self) -> String {
        let mut bytes = Vec::new();
        self.at += 1;
        loop {
            match self.next_byte() {
                b'"' => return String::from_utf8_lossy(&bytes).into(),
                b'\\' => bytes.extend(self.escaped().encode_utf8(&mut [0; 4]).bytes()),
                byte => bytes.push(byte),
            }
        }
    }

    fn next_byte(&mut self) -> u8 {
        self.at += 1;
        self.text[self.at - 1]
    }

    /// The referee never escapes a character above U+FFFF.
    fn escaped(&mut self) -> char {
        match self.next_byte() {
            b'b' => '\x08',
            b'f' => '\x0c',
            b'n' => '\n',
            b'r' => '\r',
            b't' => '\t',
            b'u' => {
                let code = (0..4).fold(0, |code, _| 16 * code + char::from(self.next_byte()).to_digit(16).unwrap_or(0));
                char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER)
            }
            other => char::from(other),
        }
    }

    fn literal(&mut self) -> Json {
        let start = self.at;
        while !b" \t\r,]}".contains(&self.text[self.at]) {
            self.at += 1;
        }
        match &*String::from_utf8_lossy(&self.text[start..self.at]) {
            "null" => Json::Null,
            "true" => Json::Bool(true),
            "false" => Json::Bool(false),
            number => Json::Number(number.parse().expect("a number")),
        }
    }
}
