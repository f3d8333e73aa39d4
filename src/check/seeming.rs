//! Whole statements that read like a change to something stored, and would only print a value.

use super::arithmetic::Operation;
use super::{Checker, refusal};
use crate::error::{Error, excerpt};
use crate::games;
use crate::ir::{Callee, Global, Holding, Modifier, Node, NodeId, Pool, PoolSource, as_field};
use crate::name::Name;
use crate::source::Span;
use crate::syntax::clean;
use crate::syntax::shell::with_update;
use crate::value::{BinaryOp, UnaryOp};

impl Checker<'_> {
    pub(super) fn refuse_seeming_change(&mut self, statement: NodeId) {
        let (program, id) = (self.frame.program.clone(), self.bare(statement));
        // After `r`, or in parentheses, it is plainly a value.
        if !program.is_in_shell_language || self.span(id) != self.span(statement) {
            return;
        }
        let error = match &program[id] {
            Node::Chain(first, links) if matches!(program[self.bare(*first)], Node::Call(..)) => {
                self.late_arithmetic(*first, links)
            }
            Node::Chain(first, links) if matches!(links[0].0, BinaryOp::Add | BinaryOp::Subtract) => {
                self.lone_amount(id, *first)
            }
            Node::Logic { stops_at: false, operands } => self.joined_changes(operands),
            Node::Pool(Pool { source: PoolSource::Elements(lists), modifiers, tally: None }) => {
                match (&lists[..], &modifiers[..]) {
                    (&[deck], [Modifier::Shuffle]) => self.shuffled_deck(id, deck),
                    (&[deck], &[Modifier::Remove(cards)]) => self.copied_deck(id, deck, '-', cards),
                    (&[deck, cards], []) => self.copied_deck(id, deck, '+', cards),
                    _ => None,
                }
            }
            _ => None,
        };
        error.into_iter().for_each(|error| self.refuse(id, |_| error));
    }

    /// `$gold -5`, and `hp - 7` on a counter.
    fn lone_amount(&mut self, id: NodeId, variable: NodeId) -> Option<Error> {
        let (name, span) = (self.global_read_by(variable)?, self.span(id));
        let is_counter = matches!(self.context.holding(&name), Holding::Counter(_));
        let creature = self.context.find(&Global::Variable(name.clone())).and_then(|it| it.as_creature());
        let rest = &*clean(self.slice(Span::new(self.span(variable).end(), span.end())));
        let (sign, amount) =
            rest.trim_start().split_at_checked(1).filter(|(sign, _)| ["+", "-"].contains(sign))?;
        let is_signed_amount = rest.starts_with(' ') && !amount.starts_with(' ');
        let error = refusal(format!("this could change ${name}, or only work out a number"));
        let amount = amount.trim_start();
        let is_bare_counter = is_counter && !self.starts_with(variable, &['$']);
        (is_signed_amount || is_bare_counter).then(|| match creature {
            Some(_) => {
                error.with_help(format!("name what is to change, as in `${name}.hp {sign}= {amount}`"))
            }
            None => with_update(error, span, &format!("${name}"), rest).with_fix(
                span,
                format!("${name} {sign} {amount}"),
                "to leave it as it is",
            ),
        })
    }

    /// `+ 5`, on the line after a roll. A procedure may well be such a bonus.
    pub(super) fn refuse_lone_bonus(&mut self, statement: NodeId) {
        let program = &self.frame.program;
        if matches!(program[self.bare(statement)], Node::Unary(UnaryOp::Plus, _))
            && let Some(bonus) = self.text(statement).strip_prefix('+').map(str::trim_start)
        {
            let error = refusal("this is not added to anything")
                .with_fix(self.span(statement), format!("1d20 + {bonus}"), "for a d20")
                .with_help(format!("`$_ + {bonus}` adds it to the latest result"));
            self.refuse(statement, |_| error);
        }
    }

    /// `.dnd.damage($ogre, 2d6) + 3`, where the damage is done before the 3 is added.
    fn late_arithmetic(&self, call: NodeId, links: &[Operation]) -> Option<Error> {
        let program = &self.frame.program;
        let is_game = matches!(&program[self.bare(call)], Node::Call(Callee::Procedure(name), _) if games::definition(name).is_some());
        let is_arithmetic = |&(operator, operand): &Operation| {
            !matches!(operator, BinaryOp::Compare(_))
                && !matches!(program[self.bare(operand)], Node::Call(..))
        };
        (is_game && links.iter().all(is_arithmetic) && self.frame.counts.changes > 0).then(|| {
            refusal(format!("`{}` changes a creature before this is worked out", excerpt(self.text(call))))
                .with_help("put it all in the argument, as in `.dnd.damage($ogre, 2d6 + 3)`")
        })
    }

    /// `$ogre.hp and $troll.hp -= 3`, which changes only the last.
    fn joined_changes(&self, operands: &[NodeId]) -> Option<Error> {
        let (&last, others) = operands.split_last()?;
        let Node::Update(name, ..) = self.bare_node(last) else { return None };
        let field = |name: &Name| as_field(name).map(|(_, field)| field);
        let is_alike = |&other: &NodeId| {
            self.global_read_by(other).is_some_and(|it| field(&it).is_some() && field(&it) == field(name))
        };
        others.iter().all(is_alike).then(|| {
            refusal("`and` tests these, and only the last is changed")
                .with_help("write a change for each, with `;` between them")
        })
    }

    /// `remove "curse" $pack` and `append $pack "curse"`
    fn copied_deck(&mut self, id: NodeId, list: NodeId, sign: char, cards: NodeId) -> Option<Error> {
        // A procedure may well give the new list as its result.
        let name = self.deck_read_by(list).filter(|_| self.frame.depth == 0)?;
        let span = self.span(id);
        Some(
            refusal(format!("this makes a new list, and leaves the deck ${name} as it is"))
                .with_fix(span, format!("${name} {sign}= {}", self.text(cards)), "to change it")
                .with_fix(span, format!("display {}", self.text(id)), "to see the list"),
        )
    }

    fn deck_read_by(&mut self, list: NodeId) -> Option<Name> {
        self.global_read_by(list).filter(|name| self.context.holding(name) == Holding::Deck)
    }

    /// `shuffle $pack`
    fn shuffled_deck(&mut self, id: NodeId, list: NodeId) -> Option<Error> {
        let name = self.deck_read_by(list)?;
        Some(
            refusal("a deck is always drawn from at random, so this would change nothing")
                .with_fix(self.span(id), format!("reset {name}"), "to put the drawn cards back")
                .with_fix(
                    self.span(id),
                    format!("display shuffle ${name}"),
                    "to list its cards in a random order",
                ),
        )
    }
}
