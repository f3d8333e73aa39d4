//! Totals that are used as if they were still dice.

use super::Search;
use crate::error::excerpt;
use crate::ir::{Callee, Modifier, Node, NodeId, Pool, PoolSource, Program, Sides};
use crate::reply::{Note, Topic};
use crate::source::Origin;
use crate::value::{BinaryOp, Selection, Test, UnaryOp, Value};

/// `count [7, 11] $total` is a fair way to ask whether a number is one of several.
fn needs_dice(pool: &Pool) -> bool {
    let test = pool.tally.as_ref().and_then(|tally| tally.success.as_ref());
    !matches!(test, Some(Test::Among(_) | Test::Between(..)))
}

impl Search<'_> {
    pub(super) fn in_pool_of_totals(&mut self, pool: &Pool) -> Option<Note> {
        let test = pool.tally.as_ref().and_then(|tally| tally.success.as_ref());
        let program = self.program;
        match &pool.source {
            PoolSource::Elements(lists) if let [list] = lists[..] => {
                let note =
                    if needs_dice(pool) { self.in_list_operand(list) } else { self.in_total(list, false) };
                note.or_else(|| match &program[self.origin(list)] {
                    Node::Pool(Pool { source: PoolSource::Totals(entries), modifiers, tally: None })
                        if modifiers.is_empty() =>
                    {
                        self.in_group(pool, entries)
                    }
                    _ => None,
                })
            }
            PoolSource::Totals(entries) if test.is_some() || !pool.modifiers.is_empty() => {
                let only = if let [only] = entries[..] { self.in_total(only, false) } else { None };
                only.or_else(|| self.in_group(pool, entries))
            }
            _ => None,
        }
    }

    pub(super) fn in_list_operand(&mut self, list: NodeId) -> Option<Note> {
        self.in_total(list, true).or_else(|| self.in_number(list)).or_else(|| self.in_result(list))
    }

    /// `count 6 .pool`, where the procedure ends with `3d6 + 2d8`
    fn in_result(&mut self, list: NodeId) -> Option<Note> {
        let Node::Operand(call) = self.program[self.origin(list)] else { return None };
        let Node::Call(callee @ Callee::Procedure(_), _) = self.unmarked(call) else { return None };
        let called = self.names.program(&callee.clone()).ok()?;
        let mut search = self.within(&called)?;
        let [last] = search.endings(called.root)[..] else { return None };
        search.in_total(search.printed(last), false)
    }

    /// `.hits(3d6 + 2d8)`, where the procedure counts its parameter
    pub(super) fn in_arguments(&mut self, callee: &Callee, arguments: &[NodeId]) -> Option<Note> {
        let called = self.names.program(callee).ok()?;
        let matched = self.program.match_arguments(arguments, &called).ok()?;
        matched.into_iter().find_map(|(parameter, argument)| {
            let note = self.in_total(argument, false)?;
            let search = self.within(&called)?;
            let is_it =
                |list| matches!(called[search.origin(list)], Node::Local(slot) if slot == parameter.slot);
            let takes_its_dice = |node: &Node| match node {
                Node::Pool(pool @ Pool { source: PoolSource::Elements(lists), .. }) => {
                    needs_dice(pool) && matches!(lists[..], [list] if is_it(list))
                }
                _ => false,
            };
            called.nodes().any(takes_its_dice).then_some(note)
        })
    }

    fn within<'c>(&'c mut self, called: &'c Program) -> Option<Search<'c>> {
        let Self { wanted, is_searched, .. } = *self;
        is_searched(called).then_some(Search { program: called, wanted, names: self.names, is_searched })
    }

    /// `count 6 (3d6 + 2d8)`, and `count 6 $p` after `$p += 1d6`. With `needs_dice`, any variable is taken for a pool.
    pub(super) fn in_total(&mut self, list: NodeId, needs_dice: bool) -> Option<Note> {
        let program = self.program;
        let mut origin = self.origin(list);
        let whole = self.text(origin);
        let is_braced = whole.starts_with('{') && matches!(program[origin], Node::Unary(UnaryOp::Total, _));
        if is_braced {
            origin = self.origin(program.children(origin)[0]);
        }
        let is_pool = |this: &mut Self, id| this.is_list(id) || (needs_dice && this.is_variable(id));
        let (what, remedy) = match &program[origin] {
            &Node::Update(ref name, BinaryOp::Increase, more) if is_pool(self, more) => (
                "makes a total",
                format!("to add dice, write `let {name} = append ${name} {}`", self.operand(more)),
            ),
            &Node::Chain(dice, ref links)
                if let [(BinaryOp::Add | BinaryOp::Subtract, bonus)] = links[..]
                    && needs_dice
                    && program.as_constant(self.origin(bonus)).is_some()
                    && self.unmarked(dice).is_dice() =>
            {
                let dice = Some(dice).filter(|&dice| self.holds_several(dice)).map(|dice| self.text(dice))?;
                (
                    "is a total",
                    format!(
                        "to change each die, write `for x in {dice} do $x{} end`",
                        whole.strip_prefix(&dice)?
                    ),
                )
            }
            Node::Chain(_, links)
                if links.iter().all(|(sign, _)| matches!(sign, BinaryOp::Add | BinaryOp::Increase)) =>
            {
                let pools =
                    Some(program.children(origin)).filter(|all| all.iter().all(|&it| is_pool(self, it)))?;
                match whole.split_once("+=") {
                    Some((name, _)) => {
                        let name = name.trim().trim_start_matches('$');
                        (
                            "makes a total",
                            format!("to add dice, write `let {name} = {}`", self.joined(&pools)),
                        )
                    }
                    None => ("is a total", self.all_dice(&pools)),
                }
            }
            _ if is_braced && is_pool(self, origin) => {
                ("is a total", "for the dice, leave out the braces".to_owned())
            }
            Node::Pool(Pool { source: PoolSource::Dice { .. }, tally: Some(_), .. }) => {
                ("is a count", "name the dice alone, and `count` them each time".to_owned())
            }
            _ => return None,
        };
        Some(Note::new(
            Topic::SumAsList,
            format!("`{whole}` {what}, which as a list has one element; {remedy}"),
        ))
    }

    /// `count 6 $p`, where an earlier statement left a number in `$p`
    fn in_number(&mut self, list: NodeId) -> Option<Note> {
        // A procedure's caller may yet assign to the variable, and so may a program too long to search.
        let is_current = matches!(self.program.source.origin, Origin::Typed) && self.is_short();
        let origin = self.origin(list);
        (is_current && matches!(self.global(origin)?, Value::Number(_))).then(|| {
            let name = self.text(origin);
            let text = format!(
                "`{name}` is one number, which as a list has one element; `+` totals dice, and `append A B` joins them"
            );
            Note::new(Topic::SumAsList, text)
        })
    }

    /// `count 6 {3d6, 2d6}`, whose test fits one die, and `{2d8, 1d6}kh2`, which keeps every entry
    fn in_group(&mut self, pool: &Pool, entries: &[NodeId]) -> Option<Note> {
        let program = self.program;
        let number = |id| program.as_constant(id)?.scalar_number()?.to_integer();
        let sides: Vec<_> = entries.iter().map(|&entry| self.sides(entry)).collect::<Option<_>>()?;
        let is_doubtful = match (&pool.modifiers[..], pool.tally.as_ref().and_then(|it| it.success.as_ref()))
        {
            // One term is an entry only if that is asked for, as by Foundry's `{2d6}kh1`.
            _ if matches!(entries, &[only] if self.unmarked(only).is_dice()) => false,
            (&[Modifier::Select(Selection::Keep(_), kept)], _) => number(kept)? >= entries.len() as i64,
            ([], Some(&(Test::Compare(_, face) | Test::Between(_, face)))) => {
                number(face)? <= sides.into_iter().max()?
            }
            _ => false,
        };
        let several = *entries.iter().find(|&&entry| is_doubtful && self.holds_several(entry))?;
        let text = format!("as an entry, `{}` is one total; {}", self.text(several), self.all_dice(entries));
        Some(Note::new(Topic::SumAsEntry, text))
    }

    fn is_list(&mut self, id: NodeId) -> bool {
        let origin = self.origin(id);
        matches!(self.program[origin], Node::Pool(Pool { tally: None, .. }))
            || matches!(self.global(origin), Some(Value::List(_)))
    }

    /// The top face of the dice that `id` gives.
    fn sides(&mut self, id: NodeId) -> Option<i64> {
        let origin = self.origin(id);
        match &self.program[origin] {
            Node::Pool(Pool {
                source: PoolSource::Dice { sides: Sides::Numbered(top), .. },
                tally: None,
                ..
            }) => self.program.as_constant(*top)?.scalar_number()?.to_integer(),
            _ if let Value::List(list) = self.global(origin)? => {
                Some(list.items().first()?.die.as_ref()?.faces.run()?.1)
            }
            _ => None,
        }
    }

    /// How to write one list that holds all of these pools.
    pub(super) fn all_dice(&self, pools: &[NodeId]) -> String {
        if pools.iter().all(|&pool| self.unmarked(pool).is_dice()) {
            let terms: Vec<_> = pools.iter().map(|&pool| self.text(pool)).collect();
            format!("for all the dice, write `{{{}}}`", excerpt(&terms.join(" + ")))
        } else {
            format!(
                "for all the dice, give a verb such as `count` or `highest` the list `{}`",
                self.joined(pools)
            )
        }
    }

    fn joined(&self, pools: &[NodeId]) -> String {
        let Some((&last, earlier)) = pools.split_last() else { return String::new() };
        let appends: String = earlier.iter().map(|&pool| format!("append {} ", self.operand(pool))).collect();
        excerpt(&(appends + &self.operand(last))).into_owned()
    }

    pub(super) fn operand(&self, id: NodeId) -> String {
        let text = self.text(id);
        if text.contains(' ') { format!("({text})") } else { text }
    }
}
