//! Matches a pattern such as `A ^ between B and C` against the tokens round a fault, and fills in a replacement.
//!
//! `^` marks the fault. Every other word of a pattern stands for some tokens:
//!
//! | Word | Stands for |
//! |---|---|
//! | `between`, `of\|from` | One token with that text, or one of those. With a `?` after it, it may be missing |
//! | `SIGN=<\|<=` | The same, under a name |
//! | `N`, `VARIABLE`, `PROCEDURE`, `FUNCTION`, `MODIFIER`, `COMPARISON`, `ONE` | One token of that kind |
//! | `VERB`, `LIST_VERB` | A verb that takes two operands, and one that may take only a list |
//! | `LIST` | One operand, without operators |
//! | `A`, `B`, `C`, `ROLL` | Arithmetic, which for `ROLL` has to roll dice |
//! | `X`, `Y` | Anything within the statement and its brackets |
//! | `EDGE` | Nothing, at the start or the end of a statement |
//!
//! Matching goes outward from the fault. A word for several tokens stops where the next word fits.
//! In a replacement, `{A}` is the text of `A`, and `{(A)}` has parentheses round that if it holds an operator.

use super::{Diagnosis, span_of};
use crate::source::Span;
use crate::syntax::shell::token::{Spanned, Token};
use crate::syntax::shell::vocabulary;

/// How many tokens a pattern sees on each side of the fault. Every pattern is tried, and a line may be very long.
const MOST_TOKENS: usize = 400;

/// The tokens that each word of a pattern stands for, in the order of the text.
pub(super) struct Match(Vec<(&'static str, Vec<Spanned>)>);

impl Match {
    pub(super) fn span(&self) -> Option<Span> {
        Some(self.0.first()?.1.first()?.span.to(self.0.last()?.1.last()?.span))
    }
}

impl Diagnosis<'_> {
    pub(super) fn find(&self, pattern: &'static str) -> Option<Match> {
        let (before, after) = pattern.split_once('^')?;
        let earlier = Vec::from_iter(self.tokens[..self.at].iter().rev().take(MOST_TOKENS).copied());
        let mut parts = self.read(before.split_whitespace().rev(), &earlier, -1)?;
        parts.reverse();
        parts.iter_mut().for_each(|(_, tokens)| tokens.reverse());
        let later =
            Vec::from_iter(self.tokens[self.at..].iter().flat_map(|&it| self.words_of(it)).take(MOST_TOKENS));
        parts.extend(self.read(after.split_whitespace(), &later, 1)?);
        Some(Match(parts))
    }

    pub(super) fn filled(&self, replacement: &str, found: &Match) -> String {
        let mut pieces = replacement.split('{');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for (slot, rest) in pieces.filter_map(|piece| piece.split_once('}')) {
            let name = slot.trim_matches(['(', ')']);
            let tokens = found.0.iter().find(|part| part.0 == name).map_or(&[][..], |part| &part.1);
            let typed = self.text(span_of(tokens).unwrap_or_default());
            text += &if name == slot { typed.to_owned() } else { self.as_operand(tokens) };
            text += rest;
        }
        text
    }

    /// The text of some tokens, in parentheses if it has an operator.
    pub(super) fn as_operand(&self, tokens: &[Spanned]) -> String {
        let text = self.text(span_of(tokens).unwrap_or_default());
        let has_operator = tokens.iter().skip(1).any(|it| is_arithmetic(it.token));
        if has_operator { format!("({text})") } else { text.to_owned() }
    }

    /// Inside `roll`, several bare words are one token. A pattern takes them one by one.
    fn words_of(&self, it: Spanned) -> Vec<Spanned> {
        if it.token != Token::Unknown {
            return vec![it];
        }
        let mut end = it.span.start();
        let word = |word: &str| {
            let start = end;
            end += word.len();
            Spanned { span: Span::new(start, start + word.trim_end().len()), ..it }
        };
        self.text(it.span).split_inclusive(' ').take(MOST_TOKENS).map(word).collect()
    }

    /// Matches half of a pattern. `direction` is -1 if the words and the tokens both go backward.
    fn read(
        &self,
        words: impl Iterator<Item = &'static str>,
        mut tokens: &[Spanned],
        direction: i32,
    ) -> Option<Vec<(&'static str, Vec<Spanned>)>> {
        let is_typed = |it: &Spanned| !it.span.range().is_empty();
        let (mut words, mut parts, is_cut) = (words.peekable(), Vec::new(), tokens.len() == MOST_TOKENS);
        while let Some(word) = words.next() {
            tokens = &tokens[tokens.iter().position(is_typed).unwrap_or(tokens.len())..];
            let length = match may_hold(word) {
                _ if word == "EDGE" => match tokens.iter().map(|it| it.token).next() {
                    None | Some(Token::Odds) => continue,
                    Some(token) if is_boundary(token) => continue,
                    Some(_) => return None,
                },
                Some(holds) => {
                    let is_next = |it: &Spanned| words.peek().is_some_and(|next| self.fits(next, it));
                    // A name that follows an unknown word has not been looked up.
                    let is_name = |it: &Spanned| {
                        it.token == Token::Unknown && self.sign_of(self.text(it.span)).is_some()
                    };
                    stretch(tokens, direction, |it| holds(it.token) || is_name(it), is_next)
                }
                None => usize::from(tokens.first().is_some_and(|it| self.fits(word, it))),
            };
            let (taken, rest) = tokens.split_at(length);
            let rolls = |it: &Spanned| it.token.rolls_dice() || it.token == Token::Procedure;
            match taken {
                [] if word.ends_with('?') => continue,
                [] => return None,
                _ if is_cut && rest.is_empty() => return None,
                _ if word == "ROLL" && !taken.iter().any(rolls) => return None,
                _ => parts.push((name_and_texts(word).0, taken.iter().copied().filter(is_typed).collect())),
            }
            tokens = rest;
        }
        Some(parts)
    }

    /// Whether a word of a pattern stands for this one token.
    fn fits(&self, word: &str, it: &Spanned) -> bool {
        use Token::*;
        let text = self.text(it.span);
        match word {
            "ONE" => true,
            "N" => matches!(it.token, Integer(_)) && !text.is_empty(),
            "VARIABLE" => it.token == Variable,
            "PROCEDURE" => it.token == Procedure,
            "FUNCTION" => matches!(vocabulary::token_of(text), Some(Function(_))),
            "MODIFIER" => matches!(it.token, Modifier(..)),
            "COMPARISON" => matches!(it.token, Compare(_)),
            "VERB" => matches!(it.token, TestVerb | BinaryVerb | Repeat),
            "LIST_VERB" => matches!(it.token, UnaryVerb | BinaryVerb | Sort),
            _ if may_hold(word).is_some() => false,
            _ => name_and_texts(word).1.split('|').any(|own| own.eq_ignore_ascii_case(text)),
        }
    }
}

fn name_and_texts(word: &str) -> (&str, &str) {
    let word = word.trim_end_matches('?');
    word.split_once('=').filter(|(name, _)| name.starts_with(char::is_uppercase)).unwrap_or((word, word))
}

/// For a word that stands for several tokens: which those may be, outside their own brackets.
fn may_hold(word: &str) -> Option<fn(Token) -> bool> {
    match word {
        "LIST" => Some(is_in_operand),
        "A" | "B" | "C" | "ROLL" => Some(|token| is_in_operand(token) || is_arithmetic(token)),
        "X" | "Y" => Some(|token| !is_boundary(token)),
        _ => None,
    }
}

/// How many of `tokens` there are before one that `is_next`, that the stretch cannot hold, or that leaves its brackets.
fn stretch(
    tokens: &[Spanned],
    direction: i32,
    holds: impl Fn(&Spanned) -> bool,
    mut is_next: impl FnMut(&Spanned) -> bool,
) -> usize {
    let mut depth = 0;
    let ends = |it: &Spanned| {
        let change = direction * it.token.nesting();
        let is_end = depth == 0 && (change < 0 || is_next(it) || change == 0 && !holds(it));
        depth += change;
        is_end
    };
    tokens.iter().position(ends).unwrap_or(tokens.len())
}

fn is_in_operand(token: Token) -> bool {
    token.starts_operand()
        || token.ends_operand()
        || token.precedes_number_of_term()
        || matches!(token, Token::Bound(_) | Token::Hash)
}

fn is_arithmetic(token: Token) -> bool {
    matches!(token, Token::Plus | Token::Minus | Token::Product(_) | Token::Power)
}

/// Whether it stands between two statements, or two series of a question.
fn is_boundary(token: Token) -> bool {
    token.precedes_statement()
        || token.continues_block()
        || matches!(token, Token::Versus | Token::As | Token::Sweep)
}
