//! `X given C`, which rolls X again until C holds.

use super::Lowering;
use crate::error::Result;
use crate::ir::{Node, NodeId};
use crate::syntax::shell::token::{Spanned, Token};
use crate::syntax::shell::tree::{Id, Syntax};
use crate::syntax::shell::vocabulary::Shown;

impl<'a> Lowering<'a> {
    /// The condition finds X on top of the stack.
    pub(super) fn conditioned(
        &mut self,
        id: Id,
        condition: Id,
        lower: impl FnOnce(&mut Self) -> Result<NodeId>,
    ) -> Result<NodeId> {
        let tested = |this: &mut Self| {
            let value = lower(this)?;
            let (slot, bind) = this.temporary(value);
            let [pushed, result] = [(); 2].map(|()| this.add(Node::Local(slot), id));
            let test = vec![this.add(Node::Push(pushed), id), this.value(condition)?];
            let test = this.add(Node::Sequence(test), condition);
            let test = this.add(Node::Operand(test), condition);
            let steps = vec![bind, this.add(Node::Given(test), condition), result];
            this.state.scope.has_given = true;
            Ok(this.add(Node::Sequence(steps), id))
        };
        // Rolling X again cannot help in `$x + 1d6 given $x > 6`, so its condition is that of the block round it.
        let roll = if let Syntax::Conditioned(roll, _) = self.tree[id] { roll } else { id };
        let is_own = self.is_random(roll) && !self.tests_earlier_rolls(id, condition);
        self.nested(id, |this| if is_own { this.attempt(tested) } else { tested(this) })
    }

    /// The statements of the block `id`, if they are all `given`s. Starting only that block again would tell nothing,
    /// so they restart the block round it. If it `is_repeated`, it may have `let`s too.
    pub(super) fn only_conditions(&self, id: Id, is_repeated: bool) -> Option<&'a [Id]> {
        let block = if let Syntax::Rerun(block) = self.tree[id] { block } else { id };
        let Syntax::Do(body) = &self.tree[block] else { return None };
        let is_given = |&statement: &Id| matches!(self.tree[statement], Syntax::Given(_));
        let is_let = |&statement: &Id| is_repeated && matches!(self.tree[statement], Syntax::Let(..));
        (body.last().is_some_and(is_given) && body.iter().all(|it| is_given(it) || is_let(it)))
            .then_some(body)
    }

    /// Whether a condition reads only variables, of which the statement `id` changes none.
    fn tests_earlier_rolls(&self, id: Id, condition: Id) -> bool {
        use Token::*;
        // A verb that lacks its list takes X from the stack.
        let mut parts =
            self.tree.before(id).take_while(|(_, span)| span.start() >= self.span(condition).start());
        let reads_stack =
            parts.any(|(syntax, _)| matches!(syntax, Syntax::ListVerb(_, None) | Syntax::Stack(_)));
        let may_change =
            |token| matches!(token, Let | Save | Update(_) | Run | Command(_) | EmbeddedText | Equation);
        // `$_` and the values under `$d20` are those of the latest roll.
        let names_roll = |it: &Spanned| {
            let is_of_roll = |key: &str| key == "_" || key.starts_with("_.") || key.starts_with("d20.");
            it.token == Variable && is_of_roll(self.name(it.span).key())
        };
        let reads_roll = reads_stack || self.parsed.tokens_in(self.span(condition)).iter().any(names_roll);
        let draws = self.has_list_verb(id, |shown| shown == Shown::BeforeAndAfter);
        !(reads_roll
            || self.has_dice(condition)
            || draws
            || self.has_token(id, may_change)
            || self.has_calls(id))
    }

    fn is_random(&self, id: Id) -> bool {
        // The verbs whose result is random are those that the working shows both before and after.
        self.has_dice(id)
            || self.has_calls(id)
            || self.has_token(id, |token| token == Token::Run)
            || self.has_list_verb(id, |shown| shown == Shown::BeforeAndAfter)
    }
}
