//! Variables that are named like a verb, as in `do let r = 1d20; r + 5 end`.
//!
//! Where the verb would have no operand, the word is the variable. A text that writes `$r` anywhere signs its
//! names, so there a bare `r` may well be the verb, and is left to be refused as both.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;

use super::Tokenizer;
use super::word::only_follows_operand;
use crate::name::Name;
use crate::syntax::shell::scanner::{Kind, Lexeme};
use crate::syntax::shell::token::Token;

#[derive(Default)]
pub(super) struct OwnNames {
    bound: FxHashSet<Name>,
    /// In `let sum = sum`, the second is not yet the variable.
    waiting: Vec<Name>,
    signed: OnceCell<FxHashSet<Name>>,
}

impl OwnNames {
    pub(super) fn start_line(&mut self) {
        self.bound.clear();
        self.waiting.clear();
    }

    pub(super) fn end_statement(&mut self) {
        self.bound.extend(self.waiting.drain(..));
    }

    /// Notes a parameter or a loop's variable.
    pub(super) fn bind(&mut self, name: Lexeme<'_>) {
        self.bound.extend(like_verb(name));
    }

    /// Notes the name of a `let`.
    pub(super) fn bind_later(&mut self, name: Lexeme<'_>) {
        self.waiting.extend(like_verb(name));
    }
}

fn like_verb(word: Lexeme<'_>) -> Option<Name> {
    word.keyword().is_some_and(is_verb).then(|| Name::new(word.text()))
}

/// Whether a token is a word that does not shape a statement, as `if` and `end` do.
fn is_verb(token: Token) -> bool {
    use Token::*;
    token.is_list_verb()
        || matches!(token, Roll | Display | Odds | Check | Save | Run | Command(_) | Embedded(_))
        || matches!(token, Shortcut(_) | Stack(_) | Edge(_) | Function(_))
}

impl Tokenizer<'_> {
    /// Whether the next word, which starts `name`, reads a variable that this line has bound.
    pub(super) fn is_own_name(&self, name: Lexeme<'_>) -> bool {
        let own = &self.own_names;
        if own.bound.is_empty() || self.follows_expression() {
            return false;
        }
        let Some(word) = like_verb(self.next).filter(|word| own.bound.contains(word)) else { return false };
        let ends_operand = |it: Lexeme<'_>| only_follows_operand(it, Token::Roll) || it.is("do");
        let after = name.next();
        let has_no_operand = match self.next.keyword() {
            _ if after.is_sign() || after.touches && after.kind == Kind::Open(Token::BracketOpen) => true,
            // `count > 3 $p` has a test and a list.
            Some(Token::TestVerb) if !only_follows_operand(after, Token::TestVerb) => {
                ends_operand(after) && (ends_operand(after.next().next()) || after.next().next().is_sign())
            }
            _ => ends_operand(after),
        };
        let signed = || {
            let variables =
                Lexeme::first(self.cleaned.text()).onward().filter(|it| it.kind == Kind::Variable);
            variables.filter_map(|it| it.text()[1..].split('.').next()).map(Name::new).collect()
        };
        has_no_operand && !own.signed.get_or_init(signed).contains(&word)
    }
}
