//! The words of an equation.

use logos::{Lexer, Logos};

use super::tree::{Dice, Expansion, Shape};
use crate::error::{Code, Error, Result, excerpt};
use crate::limits::{self, Limits};
use crate::name::Name;
use crate::source::Span;
use crate::spelling::{NamedDie, Sides, Spelling, number_with_commas, split_digits};
use crate::syntax::Cleaned;
use crate::syntax::reading::{self, Fault, Tokens, syntax_error};
use crate::value::Number;

#[derive(Clone, Debug)]
pub(crate) enum Token {
    Number(Number),
    Variable(Name),
    Dice(Dice),
    Expansion(Expansion),
    Plus,
    Minus,
    Times,
    Over,
    OpenRound,
    CloseRound,
    OpenSquare,
    CloseSquare,
    OpenCurly,
    CloseCurly,
}

#[derive(Logos)]
#[logos(skip r"[ \t\n]+")]
enum Lexeme {
    #[regex(r"[0-9]+(\.[0-9]+)?|\.[0-9]+")]
    Number,
    #[regex("[0-9]+,", thousands)]
    Thousands,
    #[regex("[0-9]*[dDwW]|[0-9]+ +[dDwW] +", sides)]
    Dice,
    #[regex("[0-9]+ *[xX] *([0-9]*[dDwW]|[0-9]+ +[dDwW] +)", sides)]
    Expansion,
    #[token("$", |lexer| lexer.bump(Name::length_at_start(lexer.remainder())))]
    Variable,
    #[token("+", |_| Token::Plus)]
    #[token("-", |_| Token::Minus)]
    #[regex("[*×xX]", |_| Token::Times)]
    #[token("/", |_| Token::Over)]
    #[token("(", |_| Token::OpenRound)]
    #[token(")", |_| Token::CloseRound)]
    #[token("[", |_| Token::OpenSquare)]
    #[token("]", |_| Token::CloseSquare)]
    #[token("{", |_| Token::OpenCurly)]
    #[token("}", |_| Token::CloseCurly)]
    Symbol(Token),
}

/// An equation has no modifiers, so any letter after `dF` is something else.
const SPELLING: Spelling = Spelling {
    named_sides: &[("%", NamedDie::Percentile), ("00", NamedDie::Percentile), ("f", NamedDie::Fate)],
    starts_operator: |_| true,
    ..Spelling::PLAIN
};

/// Takes the sides after a `d`, if there are any.
fn sides(lexer: &mut Lexer<'_, Lexeme>) -> bool {
    let length = match SPELLING.sides_at(lexer.remainder()) {
        Some(Sides::Named(_, length)) => length,
        _ => split_digits(lexer.remainder()).0.len(),
    };
    lexer.bump(length);
    length > 0
}

/// Takes the rest of a number with commas.
fn thousands(lexer: &mut Lexer<'_, Lexeme>) {
    if let Some((_, length)) = number_with_commas(&lexer.source()[lexer.span().start..]) {
        lexer.bump(length - lexer.slice().len());
    }
}

/// The tokens of the part of `typed` at `span`.
pub(super) fn read(typed: &str, span: Span, limits: Limits) -> Result<Vec<(Token, Span)>, Fault> {
    let cleaned = Cleaned::within(typed, span);
    let text = cleaned.text().trim_end();
    let text = text.strip_suffix('.').unwrap_or(text);
    // The limit on the length of a line already bounds their number.
    let mut tokens = Tokens::at_most(usize::MAX, "an equation");
    let mut previous = "";
    for (lexeme, range) in Lexeme::lexer(text).spanned() {
        let (word, span) = (&text[range.clone()], cleaned.span(range.clone()));
        let follows_dice = matches!(tokens.last(), Some(Token::Dice(_) | Token::Expansion(_)));
        let touches_dice = follows_dice && !text[..range.start].ends_with(char::is_whitespace);
        let token = match lexeme {
            Ok(Lexeme::Dice) if touches_dice => Err(modifier(word)),
            Ok(lexeme) => token(lexeme, word, previous, limits),
            Err(()) => {
                let word = stray_word(&text[range.start..]);
                let is_modifier = touches_dice && word.starts_with(|c: char| c.is_alphabetic() || c == '!')
                    || follows_dice && ["kh", "kl", "dh", "dl"].iter().any(|keep| word.starts_with(keep));
                let error = if is_modifier { modifier(word) } else { stray(word) };
                return Err(Fault(error, cleaned.span(range.start..range.start + word.len())));
            }
        };
        tokens.push(token.map_err(|error| Fault(error, span))?, word, span)?;
        previous = word;
    }
    tokens.finish()
}

fn token(lexeme: Lexeme, word: &str, previous: &str, limits: Limits) -> Result<Token> {
    Ok(match lexeme {
        Lexeme::Symbol(token) => token,
        Lexeme::Number => Token::Number(reading::number(word, limits)?),
        Lexeme::Thousands if matches!(previous, "x" | "X" | "×") && !word.ends_with(',') => {
            Token::Number(reading::number(&word.replace(',', ""), limits)?)
        }
        Lexeme::Thousands => return Err(syntax_error("a number is written without commas")),
        Lexeme::Variable => {
            Token::Variable(Name::parse(&word[1..]).ok_or_else(|| syntax_error("a name should follow `$`"))?)
        }
        Lexeme::Dice if matches!(previous, "x" | "X") => {
            let error = Error::new(Code::Ambiguous, "`x` expands dice only after a written whole number");
            return Err(error.with_help("multiply with `*`"));
        }
        Lexeme::Dice => Token::Dice(dice(word, limits)?),
        Lexeme::Expansion => {
            let (times, each) = word.split_once(['x', 'X']).unwrap_or_default();
            reading::number(times.trim(), limits)?;
            let times = reading::dice_count(times.trim(), Limits::Default)?;
            let dice = dice(each, limits)?;
            if times * dice.count > limits::DICE as i64 {
                return Err(limits::too_many_dice());
            }
            Token::Expansion(Expansion { times, dice })
        }
    })
}

fn dice(word: &str, limits: Limits) -> Result<Dice> {
    let (count, sides) = word.split_once(['d', 'D', 'w', 'W']).unwrap_or_default();
    let count = reading::dice_count(count.trim(), limits)?;
    let sides = match SPELLING.sides_at(sides.trim()) {
        Some(Sides::Named(NamedDie::Fate, _)) => return Ok(Dice { count, shape: Shape::Fate }),
        Some(Sides::Named(..)) => 100,
        _ => reading::sides(sides.trim(), limits)?,
    };
    Ok(Dice {
        count,
        shape: if word.contains('D') { Shape::FromZero(sides) } else { Shape::Numbered(sides) },
    })
}

/// The word or sign at the start of `rest`, which is not empty.
fn stray_word(rest: &str) -> &str {
    let length = rest.find(|c| !Name::is_letter(c)).unwrap_or(rest.len());
    &rest[..rest.ceil_char_boundary(length.max(1))]
}

fn modifier(word: &str) -> Error {
    Error::new(Code::UnknownOperator, format!("an equation takes no modifier such as `{}`", excerpt(word)))
        .with_help("modifiers work with `roll`, as in `roll 4d6kh3 + 2` or `6#4d6kh3`")
}

fn stray(word: &str) -> Error {
    let code = if word.starts_with(Name::is_letter) { Code::Syntax } else { Code::UnknownOperator };
    if split_digits(word).1.eq_ignore_ascii_case("d") {
        return reading::no_sides();
    }
    Error::new(code, format!("`{}` has no meaning in an equation", excerpt(word)))
        .with_help("an equation holds numbers, dice, $names, groups and + - * /")
}
