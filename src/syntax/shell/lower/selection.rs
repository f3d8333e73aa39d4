//! The `lowest 1 4d6` that is written where a verb wants a test, and the spellings that help can offer for it.

use super::Lowering;
use crate::syntax::shell::tree::{First, Id, Pattern, Syntax};
use crate::value::Comparison;

pub(super) struct Chosen {
    pub(super) end: &'static str,
    pub(super) count: String,
    pub(super) list: Option<Id>,
}

impl Lowering<'_> {
    pub(super) fn selection_as_test(&self, test: Pattern) -> Option<Chosen> {
        let Pattern::Test(Comparison::Equal, faces) = test else { return None };
        let Syntax::ListVerb(verb, list) = self.tree[faces] else { return None };
        let First::Operand(count) = verb.first else { return None };
        let end =
            ["highest", "lowest"].into_iter().find(|end| end.eq_ignore_ascii_case(&self.text(verb.word)))?;
        // In `drop lowest 4d6`, the dice stand where the number goes.
        Some(if list.is_none() && self.written_integer(count).is_none() {
            Chosen { end, count: "1".to_owned(), list: Some(count) }
        } else {
            Chosen { end, count: self.quoted(count), list }
        })
    }

    /// The chosen dice.
    pub(super) fn only(&self, Chosen { end, count, list }: &Chosen) -> String {
        format!("{end} {count}{}", list.map(|list| format!(" {}", self.quoted(list))).unwrap_or_default())
    }

    /// The list less the chosen dice.
    pub(super) fn without(&self, chosen @ Chosen { end, count, list }: &Chosen) -> String {
        let Some(list) = *list else { return format!("remove ({})", self.only(chosen)) };
        let text = self.quoted(list);
        if self.fresh_dice(list, count).is_some() {
            format!("{text}d{}{count}", &end[..1])
        } else if matches!(self.tree[list], Syntax::Variable) {
            format!("remove ({}) {text}", self.only(chosen))
        } else {
            format!("do let dice = {text}; remove ({end} {count} $dice) $dice end")
        }
    }

    /// `count` more dice of the kind of `list`, if that is as plain as `3d6`.
    pub(super) fn fresh_dice(&self, list: Id, count: &str) -> Option<String> {
        let text = self.quoted(list);
        let (_, sides) = text.split_once('d').filter(|_| matches!(self.tree[list], Syntax::Term(_)))?;
        [count, sides].iter().all(|it| it.parse::<u32>().is_ok()).then(|| format!("{count}d{sides}"))
    }
}
