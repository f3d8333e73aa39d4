//! Dice terms and groups: `4d6kh3`, `{1d8, 1d6}kh1`, `{3d4+2d6}kh2`.

use super::Lowering;
use crate::error::{Code, Error, Result, excerpt};
use crate::ir::{self, Modifier, Node, NodeId, Pool, PoolSource};
use crate::syntax::lowering::term::{self, Operand, Step};
use crate::syntax::shell::modifiers::{self, Form};
use crate::syntax::shell::token::Token;
use crate::syntax::shell::tree::{Entry, Id, Pattern, Sides, Suffix, Syntax, Term};
use crate::value::{BinaryOp, Comparison, Test, UnaryOp};

const SECOND_D: &str =
    "a second `d` drops dice; to roll the number of dice, use parentheses, as in `(1d4)d6`";

impl Lowering<'_> {
    pub(super) fn term(&mut self, id: Id, term: &Term) -> Result<NodeId> {
        // After a group of dice, the `d2` of `{3d6}d2` drops two.
        if let (Some(count), &Sides::Numbered(number)) = (term.count, &term.sides)
            && let Syntax::Group(entries, _) = &self.tree[count]
            && (entries.len() > 1 || self.added_terms(entries[0]).is_some())
        {
            let test = Some(Pattern::Test(Comparison::Equal, number));
            let drop = Suffix { modifier: modifiers::named("dl"), test, span: self.span(number) };
            let group =
                self.nested(id, |this| this.group(id, entries, &[&[drop], &term.suffixes[..]].concat()));
            return group.map_err(|error| match error.code() {
                Code::KeepsTooMany => error.with_help(
                    "after braces `d` drops dice; to roll that many, use parentheses, as in `(1d4)d6`",
                ),
                _ => error,
            });
        }
        let written = self.written_count(term);
        if let (Some(digits), Some(1), []) = (self.digits_of(term), written, &term.suffixes[..]) {
            return Ok(self.between("(", ")", |this| this.digit_dice(id, digits)));
        }
        let dice = self.dice(id, term, 0)?;
        let pool =
            self.modified(id, dice, &term.suffixes, written).map_err(|error| match term.suffixes[..] {
                [drop] if error.code() == Code::KeepsTooMany && drop.modifier.spelling == "d" => {
                    error.with_help(SECOND_D)
                }
                _ => error,
            })?;
        Ok(self.shown_dice(id, pool))
    }

    /// How many dice a term has, if that is written as a number or left out.
    pub(super) fn written_count(&self, term: &Term) -> Option<i64> {
        term.count.map_or(Some(1), |count| self.written_integer(count))
    }

    /// The count and the sides of a term, if both are written as numbers.
    pub(super) fn written_dice(&self, term: &Term) -> Option<(i64, i64)> {
        let Sides::Numbered(sides) = term.sides else { return None };
        self.written_count(term).zip(self.written_integer(sides))
    }

    /// The number of digits of a `d66` or a `d666`, each of which is a d6.
    pub(super) fn digits_of(&self, term: &Term) -> Option<usize> {
        let Sides::Numbered(sides) = term.sides else { return None };
        [66, 666]
            .iter()
            .position(|&digits| self.written_integer(sides) == Some(digits))
            .map(|index| index + 2)
    }

    fn digit_dice(&mut self, id: Id, digits: usize) -> NodeId {
        let span = self.span(id);
        let mut places = (0..digits as u32)
            .rev()
            .map(|place| {
                let (one, six) = (self.builder.constant(1, span), self.builder.constant(6, span));
                let die = self.shown_dice(id, Pool::dice(one, ir::Sides::Numbered(six)));
                if place == 0 {
                    return (BinaryOp::Add, die);
                }
                self.say(" * ");
                let worth = self.shown_constant(10i64.pow(place), id);
                self.say(" + ");
                (BinaryOp::Add, self.builder.binary(die, BinaryOp::Multiply, worth, span))
            })
            .collect::<Vec<_>>();
        let (_, first) = places.remove(0);
        self.add(Node::Chain(first, places), id)
    }

    /// The dice of a term before its modifiers, each with `bonus`.
    pub(super) fn dice(&mut self, id: Id, term: &Term, bonus: i64) -> Result<PoolSource> {
        // A call that is the only entry may give the list of faces.
        let rolls = |face: &Entry, is_only: bool| {
            self.has_dice(face.range.from) || !is_only && self.has_calls(face.range.from)
        };
        let has_rolled_faces =
            matches!(&term.sides, Sides::Custom(faces) if faces.iter().any(|it| rolls(it, faces.len() == 1)));
        // Each die of `2d66` or `6d[1d4, 5]` takes rolls of its own.
        let body = match self.digits_of(term) {
            Some(digits) => {
                let die = self.hidden(|this| this.digit_dice(id, digits));
                let links =
                    (bonus != 0).then(|| vec![(BinaryOp::Add, self.builder.constant(bonus, self.span(id)))]);
                links.map_or(die, |links| self.add(Node::Chain(die, links), id))
            }
            None if has_rolled_faces && self.written_count(term) != Some(1) => {
                let (one, sides) = (self.add(Node::Constant(1.into()), id), self.sides(id, term)?);
                self.add(Node::Pool(Pool::dice(one, sides)), id)
            }
            None => {
                return Ok(PoolSource::Dice {
                    count: self.count(id, term)?,
                    sides: self.sides(id, term)?,
                    bonus,
                });
            }
        };
        let count = self.count(id, term)?;
        Ok(PoolSource::Elements(vec![self.add(Node::Repeat { count, body }, id)]))
    }

    fn count(&mut self, id: Id, term: &Term) -> Result<NodeId> {
        match term.count {
            Some(count) => self.checked(count, Self::checked_count),
            None => Ok(self.add(Node::Constant(1.into()), id)),
        }
    }

    fn sides(&mut self, id: Id, term: &Term) -> Result<ir::Sides> {
        match &term.sides {
            // AnyDice writes faces in braces.
            Sides::Numbered(group)
                if let Syntax::Group(faces, _) = &self.tree[*group]
                    && faces.len() > 1 =>
            {
                self.nested(id, |this| {
                    faces.iter().map(|&face| this.value(face)).collect::<Result<_>>().map(ir::Sides::Custom)
                })
            }
            Sides::Numbered(sides) => self.checked(*sides, Self::checked_sides).map(ir::Sides::Numbered),
            Sides::Fate => Ok(ir::Sides::Fate),
            Sides::Custom(faces) => self.nested(id, |this| this.faces(faces)),
        }
    }

    pub(super) fn operand(&mut self, id: Id) -> Result<Operand> {
        Ok(Operand { node: self.value(id)?, written: self.written_integer(id) })
    }

    /// Lowers a count or a number of sides. A written one is checked against its own limit, not that of numbers.
    fn checked(&mut self, id: Id, check: fn(&Self, Operand) -> Result<NodeId>) -> Result<NodeId> {
        let operand = match self.written_integer(id) {
            Some(written) => {
                Operand { node: self.add(Node::Constant(written.into()), id), written: Some(written) }
            }
            None => self.operand(id)?,
        };
        check(self, operand)
    }

    /// `written` is the number of elements, if it stands in the text.
    fn modified(
        &mut self,
        id: Id,
        elements: PoolSource,
        suffixes: &[Suffix],
        written: Option<i64>,
    ) -> Result<Pool> {
        let mut suffixes: Vec<_> =
            suffixes.iter().map(|&suffix| self.suffix(suffix)).collect::<Result<_>>()?;
        suffixes.dedup_by(|later, earlier| self.join_rerolls(&mut earlier.step, &later.step));
        let term = term::Term { elements, written, suffixes, span: self.span(id) };
        self.term_pool(term)
    }

    /// `ro1ro2` rerolls each 1 or 2 once. Says whether `later` has become part of `earlier`.
    fn join_rerolls(&self, earlier: &mut Step, later: &Step) -> bool {
        let (Step::Modify(Modifier::Reroll(tests)), Step::Modify(Modifier::Reroll(test))) = (earlier, later)
        else {
            return false;
        };
        let known = |test: &Test<NodeId>| {
            test.try_map(&mut |&id, _| self.builder.as_constant(id).cloned().ok_or(())).ok()
        };
        // The same test twice gives a die two more tries.
        if known(tests).is_some() && known(tests) == known(test) {
            return false;
        }
        match tests {
            Test::Any(all) => all.push(test.clone()),
            first => *first = Test::Any(vec![first.clone(), test.clone()]),
        }
        true
    }

    fn suffix(&mut self, Suffix { modifier, test, span }: Suffix) -> Result<term::Suffix> {
        let (step, written) = match (modifier.form, test) {
            (Form::Flag(step), _) => (step(), None),
            (Form::Numbered(_, step), Some(Pattern::Test(_, number))) => {
                (step(self.value(number)?), self.written_integer(number))
            }
            (Form::Tested(_, step), Some(test)) => (step(self.face_test(test, Self::value)?), None),
            _ => return Err(Error::new(Code::Syntax, "this modifier takes one number").at(self.source, span)),
        };
        Ok(term::Suffix { step, written, span })
    }

    pub(super) fn group(&mut self, id: Id, entries: &[Id], suffixes: &[Suffix]) -> Result<NodeId> {
        if let &[only] = entries {
            if let Some(terms) = self.added_terms(only) {
                return self.merged(id, &terms, suffixes);
            }
            if suffixes.is_empty() {
                return self.total_of(id, only);
            }
        }
        self.group_of_totals(id, entries, |this, totals| match (totals, entries) {
            // The names in `{$a + $b}kh2` may hold dice.
            (PoolSource::Totals(list), &[only]) if this.may_be_list(only) => {
                this.modified(id, PoolSource::Elements(list), suffixes, None)
            }
            (totals, _) => this
                .modified(id, totals, suffixes, Some(entries.len() as i64))
                .map_err(|error| this.with_help_on_entries(error, entries)),
        })
    }

    /// `{2d8, 1d6}kh3` and `{$a, $b}kh3` count dice, where the group has only totals.
    fn with_help_on_entries(&self, error: Error, entries: &[Id]) -> Error {
        let remedy = if error.code() != Code::KeepsTooMany {
            return error;
        } else if entries.iter().all(|&entry| self.uncounted_term(entry).is_some()) {
            let terms: Vec<_> = entries.iter().map(|&entry| self.text_of(entry)).collect();
            format!("for all the dice, write `{{{}}}`", excerpt(&terms.join(" + ")))
        } else if entries.iter().any(|&entry| self.has_token(entry, |token| token == Token::Variable)) {
            "for all the dice, join them with `+`".to_owned()
        } else {
            return error;
        };
        error.with_help(format!("each entry of a group is one total; {remedy}"))
    }

    /// `{X}` or `{{X}}`.
    fn total_of(&mut self, id: Id, entry: Id) -> Result<NodeId> {
        let entry = match &self.tree[entry] {
            Syntax::Group(inner, suffixes) if inner.len() == 1 && suffixes.is_empty() => inner[0],
            _ => entry,
        };
        let node = self.enclosed("(", entry, ")")?;
        Ok(self.add(Node::Unary(UnaryOp::Total, node), id))
    }

    /// The terms of an entry that only adds dice.
    fn added_terms(&self, entry: Id) -> Option<Vec<Id>> {
        let terms = match &self.tree[entry] {
            Syntax::Chain(first, links) if links.iter().all(|&(operator, _)| operator == BinaryOp::Add) => {
                std::iter::once(*first).chain(links.iter().map(|&(_, term)| term)).collect()
            }
            _ => vec![entry],
        };
        terms.iter().all(|&id| self.uncounted_term(id).is_some()).then_some(terms)
    }

    /// The dice term that `id` is under any label or parentheses, unless its dice are counted.
    pub(super) fn uncounted_term(&self, mut id: Id) -> Option<&Term> {
        loop {
            match &self.tree[id] {
                Syntax::Term(term) => {
                    return Some(term).filter(|_| !term.suffixes.iter().any(|it| it.modifier.is_count()));
                }
                Syntax::Labelled(inner, _) | Syntax::Parenthesized(inner) | Syntax::Shortcut(inner) => {
                    id = *inner
                }
                _ => return None,
            }
        }
    }

    fn merged(&mut self, id: Id, terms: &[Id], suffixes: &[Suffix]) -> Result<NodeId> {
        let size = terms.iter().try_fold(0i64, |size, &id| {
            let term = self.uncounted_term(id).filter(|term| term.suffixes.is_empty())?;
            size.checked_add(self.written_count(term)?)
        });
        let dice = PoolSource::Elements(terms.iter().map(|&term| self.value(term)).collect::<Result<_>>()?);
        let pool = self.modified(id, dice, suffixes, size)?;
        Ok(self.between("{", "}", |this| this.shown_dice(id, pool)))
    }
}
