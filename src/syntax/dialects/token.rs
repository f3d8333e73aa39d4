//! The pieces of text that the dialects share, and the tokens that their scanners hand to the grammar.

use logos::Logos;

use super::vocabulary::Keyword;
pub(crate) use crate::spelling::NamedDie;
use crate::value::{BinaryOp, Comparison, End, Number, Rounding, UnaryOp};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Token {
    Leaf(Leaf),
    Function(Function),
    /// The `d` of `d6`.
    Die,
    /// The `d` of `3d6`, which touches its count.
    Dice,
    NamedDie(NamedDie),
    /// The name and any sign of a modifier whose number follows. The name may be empty, as in `3d6>4`.
    Modifier(Option<Keyword>, Option<Comparison>),
    /// A modifier without a number.
    Flag(Option<Keyword>),
    /// Roll20's `t[name]`.
    Table,
    Label,
    Open(Bracket),
    Close(Bracket),
    Plus,
    Minus,
    Product(BinaryOp),
    Power,
    Compare(Comparison),
    And,
    Or,
    Not,
    Question,
    Colon,
    Hash,
    Comma,
    Semicolon,
}

impl Token {
    pub(super) fn ends_operand(self) -> bool {
        matches!(
            self,
            Self::Leaf(_) | Self::NamedDie(_) | Self::Flag(_) | Self::Table | Self::Label | Self::Close(_)
        )
    }

    pub(super) fn rolls_dice(self) -> bool {
        matches!(self, Self::Die | Self::Dice | Self::Table)
    }

    /// How the shell reads this operator or function otherwise, wherever it stands.
    pub(super) fn difference(self) -> Option<&'static str> {
        match self {
            Self::Function(Function::RoundHalfUp) => Some("`round` sends a half upwards"),
            Self::Product(BinaryOp::Remainder) => Some("`%` takes the sign of its left side"),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Leaf {
    Number(Number),
    Truth(bool),
    Text,
    /// An attribute that gets its value only when the line runs.
    Attribute,
    /// A template's statistic, by its index.
    Statistic(usize),
    /// A formula's `$`, the statistic being checked.
    Subject,
    /// A formula's `&`, the total of its first part.
    FirstTotal,
    /// A formula's `{exp}`, with its default.
    Argument(i64),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Bracket {
    Round,
    Curly,
    Square,
    /// `[[1d4]]`
    Inline,
}

impl Bracket {
    pub(super) fn closer(self) -> &'static str {
        match self {
            Self::Round => ")",
            Self::Curly => "}",
            Self::Square => "]",
            Self::Inline => "]]",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Function {
    Unary(UnaryOp),
    /// JavaScript's `round`, which sends a half towards plus infinity.
    RoundHalfUp,
    Truncate,
    Extreme(End),
    Sqrt,
    Pow,
    Modulo,
}

impl Function {
    /// The functions of JavaScript's `Math` whose results can be exact.
    pub(super) fn of_math(name: &str) -> Option<Self> {
        Some(match name {
            "floor" => Self::Unary(UnaryOp::Round(Rounding::Floor)),
            "ceil" => Self::Unary(UnaryOp::Round(Rounding::Ceil)),
            "round" => Self::RoundHalfUp,
            "trunc" => Self::Truncate,
            "abs" => Self::Unary(UnaryOp::Abs),
            "sign" => Self::Unary(UnaryOp::Sign),
            "min" => Self::Extreme(End::Lowest),
            "max" => Self::Extreme(End::Highest),
            "sqrt" => Self::Sqrt,
            "pow" => Self::Pow,
            _ => return None,
        })
    }
}

#[derive(Logos, Clone, Copy, Debug, PartialEq)]
pub(super) enum Lexeme {
    #[regex(r"[ \t\n\x0B\x0C]+")]
    Space,
    #[regex(r"[0-9]+|[0-9]*\.[0-9]+")]
    Number,
    #[token("(", |_| Token::Open(Bracket::Round))]
    #[token(")", |_| Token::Close(Bracket::Round))]
    #[token("{", |_| Token::Open(Bracket::Curly))]
    #[token("}", |_| Token::Close(Bracket::Curly))]
    #[token("+", |_| Token::Plus)]
    #[token("-", |_| Token::Minus)]
    #[token("*", |_| Token::Product(BinaryOp::Multiply))]
    #[token("/", |_| Token::Product(BinaryOp::Divide))]
    #[token("//", |_| Token::Product(BinaryOp::FloorDivide))]
    #[token("%", |_| Token::Product(BinaryOp::Modulo))]
    #[token("**", |_| Token::Power)]
    #[token(",", |_| Token::Comma)]
    Symbol(Token),
    #[token("<", |_| Comparison::Less)]
    #[token("<=", |_| Comparison::AtMost)]
    #[token(">", |_| Comparison::Greater)]
    #[token(">=", |_| Comparison::AtLeast)]
    #[regex("==?", |_| Comparison::Equal)]
    #[token("!=", |_| Comparison::Unequal)]
    Sign(Comparison),
}

/// The lexeme at the start of `text`, and its length.
pub(super) fn first<'a, L: Logos<'a, Source = str, Extras = ()>>(text: &'a str) -> Option<(L, usize)> {
    let mut lexer = L::lexer(text);
    let lexeme = lexer.next()?.ok()?;
    Some((lexeme, lexer.span().end))
}

/// The comparison sign at the start of `text`, and its length.
pub(super) fn sign_at(text: &str) -> Option<(Comparison, usize)> {
    match first(text)? {
        (Lexeme::Sign(sign), length) => Some((sign, length)),
        _ => None,
    }
}

/// The letters, digits and underscores at the start of `text`.
pub(super) fn word_at(text: &str) -> &str {
    &text[..text.find(|c| !crate::name::Name::is_letter(c)).unwrap_or(text.len())]
}
