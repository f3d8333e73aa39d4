//! `while`, `repeat`, `for`, `best` and `worst`, and the `break` that leaves a loop.
//!
//! A `break` only sets a flag. Its loop and the statements after it look at that, so the back ends need no jumps.

use super::Lowering;
use crate::error::{Code, Error, Result};
use crate::ir::{self, Binding, Entry, Extent, LoopStart, Node, NodeId, Pool, PoolSource, Slot};
use crate::syntax::shell::tree::{Choice, For, Id, Range, Syntax};
use crate::value::{End, UnaryOp};

/// The innermost loop, for the statements that can leave it.
#[derive(Clone, Copy, Default)]
pub(super) struct Exit {
    /// The flag, once a `break` has needed it.
    flag: Option<Slot>,
    /// How many `break`s there have been.
    pub(super) breaks: usize,
}

impl Lowering<'_> {
    pub(super) fn leave_loop(&mut self, id: Id) -> Result<NodeId> {
        let Some(exit) = &mut self.state.scope.exit else {
            let error = Error::new(Code::Syntax, "this `break` is no statement of a loop");
            return Err(self.blame(
                id,
                error.with_help("write it as in `while true do if 1d6 == 6 then break end end`"),
            ));
        };
        exit.breaks += 1;
        let flag = *exit.flag.get_or_insert_with(|| self.builder.slot(None));
        let set = self.builder.constant(true, self.span(id));
        Ok(self.add(Node::SetLocal(flag, set), id))
    }

    /// `node`, unless a `break` has left the innermost loop.
    pub(super) fn unless_left(&mut self, node: NodeId) -> NodeId {
        self.state.scope.exit.and_then(|exit| exit.flag).map_or(node, |flag| self.unless_set(flag, node))
    }

    fn unless_set(&mut self, flag: Slot, node: NodeId) -> NodeId {
        let span = self.builder.span(node);
        let (is_set, nothing) = (self.builder.add(Node::Local(flag), span), self.builder.constant(0, span));
        self.builder.add(Node::If { branches: vec![(is_set, nothing)], otherwise: node }, span)
    }

    /// Lowers the body of a loop, and gives the flag of its `break`s too, if it has any.
    fn breakable<T>(&mut self, lower: impl FnOnce(&mut Self) -> Result<T>) -> Result<(T, Option<Slot>)> {
        let outer = self.state.scope.exit.replace(Exit::default());
        let body = lower(self)?;
        Ok((body, std::mem::replace(&mut self.state.scope.exit, outer).and_then(|exit| exit.flag)))
    }

    /// Lowers something that no `break` can leave, since its value is needed.
    pub(super) fn unbreakable<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.state.scope.exit.take();
        let lowered = lower(self);
        self.state.scope.exit = outer;
        lowered
    }

    fn set_slot(&mut self, slot: Slot, value: Node, id: Id) -> NodeId {
        let value = self.add(value, id);
        self.add(Node::SetLocal(slot, value), id)
    }

    pub(super) fn while_loop(&mut self, id: Id, condition: Id, body: &[Id]) -> Result<Node> {
        let condition = self.value(condition)?;
        let (body, flag) = self.breakable(|this| this.block(body, id))?;
        let Some(flag) = flag else {
            return Ok(Node::Loop { condition, body, starts_with: LoopStart::Condition });
        };
        let (clear, is_set) =
            (self.set_slot(flag, Node::Constant(false.into()), id), self.add(Node::Local(flag), id));
        // The checker refuses a constant as an operand of `and`, so the 1 of `while 1` is made a truth first.
        let is_written = self.builder.as_constant(condition).is_some();
        let condition =
            if is_written { self.add(Node::Unary(UnaryOp::IsTrue, condition), id) } else { condition };
        let operands = vec![self.add(Node::Unary(UnaryOp::Not, is_set), id), condition];
        let condition = self.add(Node::Logic { stops_at: false, operands }, id);
        Ok(Node::Sequence(vec![
            clear,
            self.add(Node::Loop { condition, body, starts_with: LoopStart::Condition }, id),
        ]))
    }

    /// A loop that gives a list. If it can be left, that holds the totals of the passes that came to their end.
    fn collecting(
        &mut self,
        id: Id,
        body: NodeId,
        flag: Option<Slot>,
        looped: impl FnOnce(NodeId) -> Node,
    ) -> Node {
        let Some(flag) = flag else { return looped(body) };
        let (totals, total) = (self.builder.slot(None), self.builder.slot(None));
        let clear = self.set_slot(flag, Node::Constant(false.into()), id);
        let start = self.set_slot(totals, Node::Pool(Pool::of(PoolSource::Totals(Vec::new()))), id);
        let run = self.set_slot(total, Node::Unary(UnaryOp::Total, body), id);
        let [earlier, latest, all] = [totals, total, totals].map(|slot| self.add(Node::Local(slot), id));
        let latest = self.add(Node::Pool(Pool::of(PoolSource::Totals(vec![latest]))), id);
        let (keep, zero) = (
            self.set_slot(totals, Node::Pool(Pool::of(PoolSource::Elements(vec![earlier, latest]))), id),
            self.builder.constant(0, self.span(id)),
        );
        let steps = vec![run, self.unless_set(flag, keep), zero];
        let pass = self.add(Node::Sequence(steps), id);
        let pass = self.unless_set(flag, pass);
        Node::Sequence(vec![clear, start, self.add(looped(pass), id), all])
    }

    pub(super) fn repeat(&mut self, id: Id, count: Id, body: Id) -> Result<Node> {
        let count = self.operand(count)?;
        self.refuse_written_zero(count, "a number of repeats")?;
        let (body, flag) = self.breakable(|this| match this.only_conditions(body, true) {
            Some(statements) => this.block(statements, body),
            None => this.statement(body),
        })?;
        Ok(self.collecting(id, body, flag, |body| Node::Repeat { count: count.node, body }))
    }

    pub(super) fn for_loop(
        &mut self,
        id: Id,
        For { names, is_over_subsets, lists, descending, body }: &For,
    ) -> Result<Node> {
        let is_by_face = names.len() == lists.len() + 1 && !is_over_subsets;
        if !is_by_face && (names.len(), lists.len()) != (1, 1) {
            let error =
                Error::new(Code::Arguments, "`for` names one element, or a face and its count in each list")
                    .with_help("write `for x in LIST`, `for face, n in LIST` or `for face, a, b in A, B`");
            return Err(error.at(self.source, names[0].to(names[names.len() - 1])));
        }
        if let Some(word) = descending.filter(|_| !is_by_face) {
            let error =
                Error::new(Code::Syntax, "`desc` here goes only with faces, as in `for face, n in 5d6 desc`");
            return Err(error
                .with_help("for the elements, write `sort desc` or `reverse` before the list")
                .at(self.source, word));
        }
        if is_by_face && ["i", "index", "position"].contains(&self.name(names[0]).key()) {
            let error = Error::new(
                Code::Ambiguous,
                "this would be each face, with the number that show it, and no position",
            );
            return Err(error
                .with_help(
                    "for positions, write `for i in 1..size $p do $p[i] end`; for faces, `for face, n in $p`",
                )
                .at(self.source, names[0]));
        }
        let lists = lists.iter().map(|&list| self.looped_over(list)).collect::<Result<_>>()?;
        let (mut slots, (body, flag)) =
            self.with_loop_variables(names, |this| this.breakable(|this| this.block(body, id)))?;
        let variable = slots.remove(0);
        let first = if descending.is_some() { End::Highest } else { End::Lowest };
        let binding = match (is_by_face, is_over_subsets) {
            (true, _) => Binding::Face { face: variable, counts: slots, first },
            (_, true) => Binding::Subset(variable),
            _ => Binding::Element(variable),
        };
        Ok(self.collecting(id, body, flag, |body| Node::For(Box::new(ir::For { lists, binding, body }))))
    }

    pub(super) fn choice(
        &mut self,
        id: Id,
        Choice { end, name, is_over_subsets, options, body }: &Choice,
    ) -> Result<Node> {
        let options = self.looped_over(*options)?;
        let (slots, body) = self.with_loop_variables(&[*name], |this| {
            this.unbreakable(|this| this.attempt(|this| this.do_block(id, body)))
        })?;
        let (name, is_subsets) = (self.name(*name), *is_over_subsets);
        Ok(Node::Choice(Box::new(ir::Choice { end: *end, name, slot: slots[0], options, is_subsets, body })))
    }

    /// `size $p`, or `(size $p - 1)`.
    fn starts_with_size(&self, mut id: Id) -> bool {
        while let Syntax::Parenthesized(first) | Syntax::Chain(first, _) = self.tree[id] {
            id = first;
        }
        matches!(&self.tree[id], Syntax::ListVerb(verb, _) if self.is_verb(verb, &["size"]))
    }

    fn looped_over(&mut self, Range { from, to }: Range) -> Result<NodeId> {
        let value = self.value(from)?;
        let Some(to) = to else { return self.refuse_dashed_range(from).map(|()| value) };
        let span = self.span_from(from, to);
        let counts_down = match (self.written_integer(from), self.written_integer(to)) {
            (Some(first), Some(last)) => first > last.max(1),
            (None, Some(0 | 1)) => !matches!(self.tree[self.tree.bare(from)], Syntax::Unary(..)),
            (_, last) => last == Some(2) && self.starts_with_size(from),
        };
        if counts_down {
            let error = Error::new(
                Code::Ambiguous,
                "a loop's range only runs upward, and is empty if it starts above its end",
            );
            return Err(error
                .with_fix(span, format!("[{}]", self.text(span)), "to count down or up")
                .at(self.source, span));
        }
        let entry = Entry { value, extent: Extent::UpTo(self.value(to)?), copies: None };
        Ok(self.builder.add(Node::Pool(Pool::of(PoolSource::Entries(vec![entry]))), span))
    }
}
