//! Variables that are named like a verb, as in `do let r = 1d20; r + 5 end`.
//!
//! Where the verb would have no operand, the word is the variable. A text that writes `$r` anywhere signs its
//! names, so there a bare `r` may well be the verb, and is left to be refused as both.

use std::cell::OnceCell;
use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Tokenizer;
use super::word::only_follows_operand;
use crate::name::Name;
use crate::syntax::shell::scanner::{Kind, Lexeme};
use crate::syntax::shell::token::{Spanned, Token};

#[derive(Default)]
pub(super) struct OwnNames {
    /// Each with the number of blocks and brackets that have to be open for it to hold.
    bound: FxHashMap<Name, usize>,
    /// The same in order, for ending them.
    trail: Vec<Name>,
    /// In `let sum = sum`, the second is not yet the variable.
    waiting: Vec<(Name, usize)>,
    /// Whether a statement has put dice on the stack, which a verb needs no operand for.
    has_stacked_dice: bool,
    signed: OnceCell<FxHashSet<Name>>,
}

impl OwnNames {
    pub(super) fn start_line(&mut self) {
        *self = Self { signed: std::mem::take(&mut self.signed), ..Self::default() };
    }

    pub(super) fn end_statement(&mut self, statement: &[Spanned]) {
        use Token::*;
        let [first, rest @ ..] = statement else { return };
        let is_pushed = !matches!(first.token, Let | Repeat | Given)
            && !first.token.opens_block()
            && !matches!(rest.first().map(|it| it.token), Some(Update(_)));
        self.has_stacked_dice |= is_pushed && statement.iter().any(|it| it.token.rolls_dice());
        std::mem::take(&mut self.waiting).into_iter().for_each(|(name, depth)| self.add(name, depth));
    }

    /// Ends the names that needed more than `depth` blocks and brackets to be open.
    pub(super) fn close(&mut self, depth: usize) {
        self.waiting.retain(|&(_, own)| own <= depth);
        while let Some(name) = self.trail.pop_if(|name| self.bound[name] > depth) {
            self.bound.remove(&name);
        }
    }

    /// Notes a parameter or a loop's variable.
    pub(super) fn bind(&mut self, name: Lexeme<'_>, depth: usize) {
        self.add(Name::new(name.text()), depth);
    }

    /// Notes the name of a `let`.
    pub(super) fn bind_later(&mut self, name: Lexeme<'_>, depth: usize) {
        self.waiting.push((Name::new(name.text()), depth));
    }

    fn add(&mut self, name: Name, depth: usize) {
        if let Entry::Vacant(entry) = self.bound.entry(name.clone()) {
            entry.insert(depth);
            self.trail.push(name);
        }
    }

    pub(super) fn has(&self, word: &str) -> bool {
        !self.bound.is_empty() && self.bound.contains_key(&Name::new(word))
    }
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
        let Some(verb) = self.next.keyword().filter(|&it| is_verb(it) && own.has(self.next.text())) else {
            return false;
        };
        if own.has_stacked_dice && (verb.is_list_verb() || matches!(verb, Token::Stack(_))) {
            return false;
        }
        let ends_operand = |it: Lexeme<'_>| only_follows_operand(it, Token::Roll) || it.is("do");
        let after = name.next();
        let has_no_operand = match verb {
            // In `append r 1d6`, the dice are the second operand of `append`.
            Token::Roll | Token::Display
                if matches!(self.last(), Some(Token::TestVerb | Token::BinaryVerb)) =>
            {
                return true;
            }
            // And in `highest keep 5d10`, `keep` is the number.
            _ if verb.is_list_verb() && self.last() == Some(Token::BinaryVerb) => true,
            _ if after.is_sign() || after.touches && after.kind == Kind::Open(Token::BracketOpen) => true,
            // `count > 3 $p` has a test and a list.
            Token::TestVerb if !only_follows_operand(after, Token::TestVerb) => {
                ends_operand(after) && (ends_operand(after.next().next()) || after.next().next().is_sign())
            }
            _ => ends_operand(after),
        };
        let signed = || {
            let variables =
                Lexeme::first(self.cleaned.text()).onward().filter(|it| it.kind == Kind::Variable);
            variables.filter_map(|it| it.text()[1..].split('.').next()).map(Name::new).collect()
        };
        has_no_operand && !own.signed.get_or_init(signed).contains(&Name::new(self.next.text()))
    }
}
