//! Statements that assign with `=`, as other languages do. Here it would only compare.

use super::Signer;
use crate::error::{Code, Error, Result, excerpt};
use crate::name::Name;
use crate::source::Span;
use crate::syntax::clean;
use crate::syntax::shell::scanner::{Kind, Lexeme};
use crate::syntax::shell::token::{Spanned, Token, within_bracket};
use crate::value::Comparison;

impl Signer<'_> {
    pub(super) fn refuse_assignments(&self, tokens: &[Spanned]) -> Result<()> {
        self.refuse_assignment_to_part(tokens)?;
        self.refuse_assignment(tokens)
    }

    /// Refuses `hp = 45`, which could name something in several ways, or compare.
    fn refuse_assignment(&self, tokens: &[Spanned]) -> Result<()> {
        let body = start_of_definition(tokens);
        let is_assignment = |&at: &usize| {
            (at == 0 || tokens[at - 1].token.precedes_statement() || Some(at) == body)
                && matches!(tokens[at].token, Token::Variable | Token::Word { .. })
                && tokens[at + 1].token == Token::Compare(Comparison::Equal)
                && self.text(tokens[at + 1].span) == "="
        };
        let Some(at) = (0..tokens.len().saturating_sub(2)).find(is_assignment) else { return Ok(()) };
        let (sign, rest) = (tokens[at + 1].span, &tokens[at + 2..]);
        let value = &rest[..statement_length(rest).max(1)];
        let (span, name) = (tokens[at].span.to(value[value.len() - 1].span), self.text(tokens[at].span));
        let (name, text) = (name.trim_start_matches('$'), self.text(Span::new(sign.end(), span.end())));
        let (meanings, text) = (self.glossary.meanings(name), text.trim());
        let mut error =
            Error::new(Code::Ambiguous, "`=` here could name something, or compare").at(self.source, sign);
        let is_own = |pair: &[Spanned]| {
            pair[1].token == Token::Name && pair[0].token != Token::Define && self.text(pair[1].span) == name
        };
        if tokens[..at].windows(2).any(is_own) {
            // As the whole of a procedure, it can only be a test of the parameter.
            if Some(at) == body {
                return Ok(());
            }
            // Only the last statement of a block can be a comparison that anything reads.
            return Err(match rest[value.len()..].iter().any(|later| later.token == Token::Separator) {
                true => error.with_fix(span, format!("let {name} = {text}"), "to change it"),
                false => error
                    .with_fix(span, format!("${name} == {text}"), "to compare")
                    .with_help(format!("`let {name} = …` changes it")),
            });
        }
        if meanings.is_variable && ["max", "full"].contains(&text) && !self.glossary.meanings(text).any() {
            return Err(error.with_fix(span, format!("reset {name}"), "to fill a counter"));
        }
        // No spelling would work with a value that names nothing.
        self.sign(value).fault.filter(|_| at == 0).map_or(Ok(()), Err)?;
        let is_level = value.iter().all(|it| matches!(it.token, Token::Integer(_) | Token::Product(_)))
            && !text.contains('*');
        let has_dice = value.iter().any(|it| it.token.rolls_dice());
        if at > 0 && name.contains('.') && !meanings.any() {
            error = error.with_fix(span, format!("let {name} = {text}"), "to change it");
            return Err(error.with_fix(span, format!("${name} == {text}"), "to compare"));
        }
        if at > 0 && !meanings.any() {
            return Err(error.with_fix(span, format!("let {name} = {text}"), "to name it"));
        }
        if meanings.is_variable && value[0].touches && text.starts_with(['+', '-']) {
            return Err(with_update(error, span, &format!("${name}"), text).with_fix(
                span,
                format!("${name} == {text}"),
                "to compare",
            ));
        }
        if let [own, Spanned { token: Token::Plus | Token::Minus, .. }, _, ..] = value
            && meanings.is_variable
            && self.text(own.span).trim_start_matches('$') == name
        {
            let change = self.text(Span::new(own.span.end(), span.end()));
            return Err(with_update(error, span, &format!("${name}"), &change));
        }
        let reads_itself = value.iter().any(|it| self.text(it.span).trim_start_matches('$') == name);
        if has_dice && at == 0 && !reads_itself {
            error = error.with_fix(
                span,
                format!("define {name} {text}"),
                "for a roll that is made afresh each time",
            );
        }
        if meanings.is_statistic && !meanings.is_variable {
            let value = if text.contains(' ') { format!("({text})") } else { text.to_string() };
            return Err(error.with_fix(span, format!("{name} == {text}"), "to compare").with_help(format!(
                "`character set {name}={value}` changes the sheet, unless that statistic is derived from others"
            )));
        }
        let saved = match self.glossary.saved_as(Name::new(name)) {
            Ok(saved) => saved,
            Err(taken) => return Err(taken.at(self.source, tokens[at].span)),
        };
        if is_level && text != "0" && (!meanings.is_variable || text.contains('/')) {
            error = error.with_fix(
                span,
                format!("counter {name} {text}"),
                "for a number that is spent and refilled",
            );
        }
        if !(is_level && text.contains('/')) {
            error = error.with_fix(span, format!("save persist {saved} {text}"), "to keep a value");
            if !meanings.is_stored {
                error = error.with_fix(span, format!("let {name} = {text}"), "for this run");
            }
        }
        Err(match meanings.is_variable {
            true => error.with_fix(span, format!("${name} == {text}"), "to compare"),
            false => error.with_help(format!("`define {name} table` starts a random table")),
        })
    }

    /// Refuses `$slots[2] = 3`, `$hero.hp = 3` and `$units[2].hp = 3`, which would only compare.
    fn refuse_assignment_to_part(&self, tokens: &[Spanned]) -> Result<()> {
        let mut starts = (0..tokens.len()).filter(|&at| at == 0 || tokens[at - 1].token.precedes_statement());
        let is_assigned = |at: usize| {
            let sign = at + self.length_of_part(&tokens[at..])?;
            (sign + 1 < tokens.len() && self.text(tokens[sign].span) == "=").then_some((at, sign))
        };
        let Some((at, sign)) = starts.find_map(is_assigned) else { return Ok(()) };
        let (part, value) = (tokens[at].span.to(tokens[sign - 1].span), &tokens[sign + 1..]);
        let value = value[0].span.to(value[statement_length(value).max(1) - 1].span);
        let (span, part, value) = (part.to(value), self.text(part), self.text(value));
        Err(Error::new(Code::Ambiguous, "`=` here could change a part of a variable, or compare")
            .at(self.source, tokens[sign].span)
            .with_fix(span, format!("let {} = {value}", part.trim_start_matches('$')), "to change it")
            .with_fix(span, format!("{part} == {value}"), "to compare"))
    }

    /// How many of `tokens` name an element or a field, if they start with one.
    fn length_of_part(&self, tokens: &[Spanned]) -> Option<usize> {
        use Token::*;
        let is_field = || self.glossary.is_field(self.text(tokens[0].span).trim_start_matches('$'));
        let element = match tokens {
            [Spanned { token: Variable | Word { .. }, .. }, next, rest @ ..] => match next.token {
                IndexOpen => within_bracket(rest.iter(), 1)? + 3,
                Label if next.touches && !self.glossary.meanings(&self.text(tokens[0].span)).is_procedure => {
                    2
                }
                Compare(Comparison::Equal) if is_field() => 1,
                _ => return None,
            },
            _ => return None,
        };
        Some(element + usize::from(tokens.get(element)?.token == Field))
    }
}

/// How many tokens there are before the end of the statement that `tokens` start within.
fn statement_length(tokens: &[Spanned]) -> usize {
    let mut depth = 0;
    let ends = |it: &Spanned| {
        let is_end = depth == 0 && (it.token == Token::Separator || it.token.continues_block());
        depth += i32::from(it.token.opens_block()) - i32::from(it.token == Token::End);
        is_end
    };
    tokens.iter().position(ends).unwrap_or(tokens.len())
}

/// Offers `+=` or `-=` in the place of `span`. `change` is what follows the variable in a sum, as in `- 1d6`.
pub(crate) fn with_update(error: Error, span: Span, variable: &str, change: &str) -> Error {
    let change = clean(change);
    let Some((sign, amount)) = change.trim().split_at_checked(1) else { return error };
    let amount = amount.trim_start();
    // `-=` subtracts the later terms too, so they need the other sign to do what the sum did.
    let same = if sign == "-" { with_later_signs_flipped(amount) } else { amount.to_owned() };
    let error = error.with_fix(span, format!("{variable} {sign}= {same}"), "to change it");
    match same == amount {
        true => error,
        false => error.with_fix(
            span,
            format!("{variable} -= {amount}"),
            format!("to subtract the whole of `{}`", excerpt(amount)),
        ),
    }
}

/// Swaps `+` and `-` between the terms of a sum. A roll without spaces, such as `2d6+3`, is one term.
fn with_later_signs_flipped(sum: &str) -> String {
    let (mut flipped, mut depth) = (sum.to_owned(), 0);
    let (mut follows_operand, mut is_in_roll) = (false, false);
    for it in Lexeme::first(sum).onward() {
        is_in_roll = it.kind == Kind::Die || is_in_roll && it.touches;
        depth += i32::from(matches!(it.kind, Kind::Open(_))) - i32::from(matches!(it.kind, Kind::Close(_)));
        if it.is_sign() && depth == 0 && follows_operand && !is_in_roll {
            let at = sum.len() - it.remaining();
            flipped.replace_range(at..=at, if it.text() == "+" { "-" } else { "+" });
        }
        follows_operand = !matches!(it.kind, Kind::Symbol(_) | Kind::Cross);
    }
    flipped
}

/// Where the body of a `define` starts.
fn start_of_definition(tokens: &[Spanned]) -> Option<usize> {
    let after_name = tokens.iter().position(|it| it.token == Token::Define)? + 2;
    if tokens.get(after_name)?.token != Token::CallOpen {
        return Some(after_name);
    }
    let parameters = within_bracket(tokens[after_name + 1..].iter(), 1)?;
    Some(after_name + parameters + 2)
}
