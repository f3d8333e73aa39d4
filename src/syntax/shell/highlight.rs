//! What a line's words are, for those who look at it without running it.

use std::ops::Range;

use super::token::Token;
use super::tokenizer::Tokenizer;
use super::vocabulary::verbs;
use crate::syntax::Cleaned;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shade {
    Verb,
    Keyword,
    Dice,
    Number,
    Text,
    Name,
    Comment,
    Invalid,
}

/// The stretches of `text` that have a colour, in order.
pub(crate) fn highlight(text: &str) -> Vec<(Range<usize>, Shade)> {
    let cleaned = Cleaned::new(text);
    let mut tokenizer = Tokenizer::new(text, &cleaned);
    let mut shades = Vec::new();
    while let Some(line) = tokenizer.next_line() {
        for (index, current) in line.tokens.iter().enumerate() {
            let is_in_term = line.tokens.get(index + 1).is_some_and(|next| next.token == Token::Dice)
                || line.tokens[..index].last().is_some_and(|it| it.token.precedes_number_of_term());
            let shade = shade_of(current.token)
                .map(|shade| if shade == Shade::Number && is_in_term { Shade::Dice } else { shade });
            shades.extend(shade.map(|shade| (current.span.range(), shade)));
        }
        shades.extend(line.comments.iter().map(|comment| (comment.range(), Shade::Comment)));
    }
    shades.retain(|(range, _)| !range.is_empty());
    shades.sort_by_cached_key(|(range, _)| range.start);
    shades
}

fn shade_of(token: Token) -> Option<Shade> {
    use Token::*;
    Some(match token {
        Integer(_) | Decimal | Percentage | Truth(_) => Shade::Number,
        Variable | Procedure | Word { .. } | Name | Key | Field => Shade::Name,
        Die | Dice | Fate | Modifier(..) | Flag(_) | ModifierRange | Shortcut(_) | Edge(_) | Critical => {
            Shade::Dice
        }
        StartingStatistics | Equation => Shade::Dice,
        TextOpen | TextPiece | TextClose | Label | EmbeddedText => Shade::Text,
        And | Or | Not | Versus | As | Sweep | Given | In | Within | Subsets | By | Descending
        | SortDescending => Shade::Keyword,
        Persist | Bound(_) | Function(_) | HoleOpen | HoleClose | TableEnd => Shade::Keyword,
        _ if token.opens_block() || token.continues_block() => Shade::Keyword,
        Unknown | UnknownModifier => Shade::Invalid,
        _ if is_verb(token) => Shade::Verb,
        _ => return None,
    })
}

fn is_verb(token: Token) -> bool {
    matches!(token, Token::Embedded(_)) || verbs().any(|verb| verb.token == token)
}

/// Whether `text` starts with a verb, a `.name` or a `$name`.
pub(crate) fn is_statement(text: &str) -> bool {
    let cleaned = Cleaned::new(text);
    let line = Tokenizer::new(text, &cleaned).next_line().unwrap_or_default();
    line.tokens.first().is_some_and(|first| {
        let is_check = matches!(first.token, Token::Shortcut(super::token::Shortcut::Check));
        is_check
            || is_verb(first.token)
            || matches!(first.token, Token::Procedure | Token::Variable | Token::TextOpen)
    })
}
