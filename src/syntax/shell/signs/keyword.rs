//! Names that are words of the language too, such as `roll`, `sum` or `d1`. Where either could stand, the word is refused.

use super::{Declared, Signer};
use crate::error::{Code, Error};
use crate::name::Name;
use crate::source::Span;
use crate::syntax::shell::token::{Shortcut, Spanned, Token};
use crate::syntax::shell::vocabulary;
use crate::value::{BinaryOp, End};

/// The word of the language that starts at `tokens[at]`, if a name could stand in its place.
pub(super) fn in_place_of_name(tokens: &[Spanned], at: usize) -> Option<Span> {
    use Token::*;
    let before = at.checked_sub(1).map(|before| tokens[before].token);
    let after = |count: usize| tokens.iter().skip(at + count).map(|it| it.token).find(|&token| token != Gap);
    let is_like_name = match tokens[at].token {
        _ if is_called(tokens, at) => true,
        // `r.hits` may be a field of a record named `r`.
        Roll | Display | Odds | UnaryVerb | TestVerb | BinaryVerb | Sort
            if let Some(dotted) =
                tokens.get(at + 1).filter(|next| next.token == Procedure && next.touches) =>
        {
            return Some(tokens[at].span.to(dotted.span));
        }
        Embedded(_) => before.is_some_and(Token::is_operator),
        // `d[1..3]` may be a slice of a list named `d`.
        Die if after(1) == Some(BracketOpen) => true,
        Die => {
            let sides = tokens.get(at + 1).filter(|sides| matches!(sides.token, Integer(_) | Fate))?;
            let is_whole = !matches!(after(2), Some(Modifier(..) | Flag(_)));
            return is_whole.then(|| tokens[at].span.to(sides.span));
        }
        // In `r[1]` or `sum[2]`, the bracket could be the verb's list or a position.
        Roll | Display | UnaryVerb | TestVerb | BinaryVerb | Sort
            if tokens.get(at + 1).is_some_and(|next| next.token == BracketOpen && next.touches) =>
        {
            true
        }
        // In `append x1 x2`, the second `x` was taken to multiply.
        Product(BinaryOp::Multiply) if !tokens[at].touches => {
            let awaits_list =
                matches!(tokens[..at], [.., Spanned { token: TestVerb | BinaryVerb | Repeat, .. }, _]);
            let digits = tokens.get(at + 1).filter(|it| it.touches && matches!(it.token, Integer(_)));
            return awaits_list.then(|| digits.map_or(tokens[at].span, |it| tokens[at].span.to(it.span)));
        }
        Shortcut(_) | Stack(_) => true,
        Edge(_) => !before.is_some_and(|before| before.ends_operand()),
        UnaryVerb | Sort => {
            after(1).is_none_or(|next| !next.starts_operand() && !matches!(next, By | SortDescending))
        }
        Roll | Display | BinaryVerb | Odds => matches!(after(1), Some(Plus | Minus)),
        Command(_) => true,
        TestVerb => {
            matches!(after(1), Some(Plus | Minus | Compare(_)))
                && !after(2).and(after(3)).is_some_and(Token::starts_operand)
        }
        _ => false,
    };
    is_like_name.then_some(tokens[at].span)
}

/// Whether a word of the language is written as a call is, as in `r(3)`, `d(3)` or `max(1, 2)`.
fn is_called(tokens: &[Spanned], at: usize) -> bool {
    use Token::*;
    matches!(
        tokens[at].token,
        Roll | Display | Odds | Die | Function(_) | UnaryVerb | TestVerb | BinaryVerb | Sort
    ) && tokens.get(at + 1).is_some_and(|next| matches!(next.token, ParenOpen | CallOpen) && next.touches)
}

pub(in crate::syntax::shell) fn name_or_word(word: &str) -> Error {
    Error::new(Code::Ambiguous, format!("`{word}` is both a word of the language and a name"))
}

impl Signer<'_> {
    /// The refusal of the word at `tokens[at]`, if it could be the language's or a name of the user's.
    pub(super) fn keyword_as_name(&self, tokens: &[Spanned], at: usize, own: &Declared) -> Option<Error> {
        let span = in_place_of_name(tokens, at)?;
        let word = self.text(span);
        let (meanings, is_own) = (self.meanings(&word, own), own.variables.contains(&Name::new(&word)));
        if self.is_surely_verb(tokens, at, is_own) {
            return None;
        }
        // In `define check check + 3`, the procedure does not call itself.
        let is_procedure = meanings.is_procedure && !own.procedures.contains(&Name::new(&word));
        let sign = match is_called(tokens, at) {
            true => (is_procedure && self.glossary.may_take_arguments(&word)).then_some('.')?,
            false if meanings.is_variable || meanings.is_statistic => '$',
            false => is_procedure.then_some('.')?,
        };
        let error =
            name_or_word(&word).with_fix(span, format!("{sign}{word}"), "for the name").at(self.source, span);
        let dice = match tokens[at].token {
            Token::Die => format!("1{word}"),
            Token::Shortcut(Shortcut::Check) => "1d20".into(),
            Token::Shortcut(Shortcut::Simple) => "2d6".into(),
            Token::Edge(End::Highest) => "2d20kh1".into(),
            Token::Edge(End::Lowest) => "2d20kl1".into(),
            _ if span != tokens[at].span && !matches!(tokens[at].token, Token::Product(_))
                || is_called(tokens, at) =>
            {
                return Some(error.with_help("for the language's word, put a space after it"));
            }
            _ if tokens.get(at + 1).is_some_and(|next| next.token == Token::BracketOpen) => {
                return Some(error.with_help("for the verb, put a space before its list"));
            }
            Token::UnaryVerb | Token::Sort | Token::TestVerb => {
                return Some(error.with_help("for the verb, write its list out"));
            }
            Token::Command(_) | Token::Embedded(_) => return Some(error),
            Token::Product(_) => return Some(error.with_help("to multiply, write `*`")),
            Token::Stack(_) => return Some(error.with_help("for the verb, give the variable another name")),
            _ => return Some(error.with_help("for the verb, put its operand in parentheses")),
        };
        Some(error.with_fix(span, dice, "for the dice"))
    }

    /// `init` and `pop` have to work beside a stored name of their own, so only what follows them can tell the two
    /// apart. A variable that `is_own` to the statement may also be meant where the word stands alone.
    fn is_surely_verb(&self, tokens: &[Spanned], at: usize, is_own: bool) -> bool {
        let next = tokens.get(at + 1);
        match tokens[at].token {
            Token::Command(_) => {
                match next.filter(|it| it.token == Token::CommandWord).map(|it| self.text(it.span)) {
                    Some(word) if !is_own => !word.chars().all(|c| "+-*/%^<>=!".contains(c)),
                    Some(word) => {
                        let is_operator = |word: Token| word.only_follows_operand() || word.is_operator();
                        word.starts_with(|c: char| c.is_alphanumeric() || "$.\"".contains(c))
                            && !vocabulary::token_of(&word).is_some_and(is_operator)
                    }
                    None => !is_own,
                }
            }
            Token::Stack(_) => {
                !is_own
                    && tokens[..at].last().is_none_or(|it| it.token.precedes_statement())
                    && next.is_none_or(|it| !it.token.is_operator())
            }
            _ => false,
        }
    }
}
