//! `X given C`, which rolls X again until C holds.

use super::Lowering;
use crate::error::Result;
use crate::ir::{Node, NodeId};
use crate::syntax::shell::token::Token;
use crate::syntax::shell::tree::{Id, Syntax};
use crate::syntax::shell::vocabulary::Shown;

impl Lowering<'_> {
    /// The condition finds X on top of the stack.
    pub(super) fn conditioned(
        &mut self,
        id: Id,
        condition: Id,
        lower: impl FnOnce(&mut Self) -> Result<NodeId>,
    ) -> Result<NodeId> {
        self.refuse_unrelated_condition(id)?;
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
        let reads_roll =
            reads_stack || ["$_", "d20."].iter().any(|name| self.text_of(condition).contains(name));
        let draws = self.has_list_verb(id, |shown| shown == Shown::BeforeAndAfter);
        !(reads_roll
            || self.has_dice(condition)
            || draws
            || self.has_token(id, may_change)
            || self.has_calls(id))
    }

    /// Whether `call` is written within `id` too.
    fn has_call(&self, id: Id, call: Id) -> bool {
        let texts =
            |id| self.parsed.tokens_in(self.span(id)).iter().map(|it| self.text(it.span)).collect::<Vec<_>>();
        let call = texts(call);
        texts(id).windows(call.len().max(1)).any(|tokens| tokens == call)
    }

    fn is_random(&self, id: Id) -> bool {
        // The verbs whose result is random are those that the working shows both before and after.
        self.has_dice(id)
            || self.has_calls(id)
            || self.has_token(id, |token| token == Token::Run)
            || self.has_list_verb(id, |shown| shown == Shown::BeforeAndAfter)
    }

    /// `do given 2d6 > 7; 2d6 end`, whose two rolls look like one.
    pub(super) fn refuse_unrelated_statement(&self, statements: &[Id]) -> Result<()> {
        /// A call is looked for in the whole block, so doing that for every condition would be quadratic.
        const MOST_SEARCHES: usize = 8;
        let conditions = statements.iter().filter_map(|&statement| match self.tree[statement] {
            Syntax::Given(condition) => Some((statement, condition)),
            _ => None,
        });
        let unrelated = conditions.enumerate().find_map(|(index, (statement, condition))| {
            let searched = if index < MOST_SEARCHES { statements } else { &[] };
            self.is_unrelated(condition, searched).then_some((statement, condition))
        });
        if let Some((given, condition)) = unrelated
            && let Syntax::Compare(dice, ..) = self.tree[condition]
            && statements
                .iter()
                .any(|&other| other != given && self.text_of(other).contains(&*self.text_of(dice)))
        {
            let error =
                self.ambiguity(condition, "this condition rolls new dice, and does not look at the roll");
            return Err(error.with_help("name the roll first, as in `do let x = 2d6; given x > 7; x end`"));
        }
        Ok(())
    }

    /// Whether a condition rolls dice and neither reads nor names anything, or makes a call that one of `rolls` makes too.
    fn is_unrelated(&self, condition: Id, rolls: &[Id]) -> bool {
        use Token::*;
        let mut subject = condition;
        while let Syntax::Compare(inner, ..)
        | Syntax::ListVerb(_, Some(inner))
        | Syntax::Parenthesized(inner) = self.tree[subject]
        {
            subject = inner;
        }
        if matches!(self.tree[subject], Syntax::Call(..) | Syntax::Variable) && self.has_calls(subject) {
            let is_other = |&&roll: &&Id| !self.span(roll).range().contains(&self.span(subject).start());
            let is_parameter = matches!(self.tree[subject], Syntax::Variable);
            return (is_parameter || !self.has_token(condition, |token| token == Variable))
                && rolls.iter().filter(is_other).any(|&roll| self.has_call(roll, subject));
        }
        // A verb that has no dice of its own takes the roll from the stack.
        let has_own_dice = matches!(self.tree[subject], Syntax::Term(_));
        let may_read_roll = |token| {
            matches!(token, Variable | Let | Save | Procedure | Run | Equation | EmbeddedText | Stack(_))
                || Token::is_list_verb(token) && !has_own_dice
        };
        self.has_dice(condition) && !self.has_token(condition, may_read_roll)
    }

    /// `2d6 given 2d6 > 7`, whose condition has dice of its own, and `1d20 >= 15 given $_ != 1`, where `$_` is a truth.
    fn refuse_unrelated_condition(&self, id: Id) -> Result<()> {
        let Syntax::Conditioned(roll, condition) = self.tree[id] else { return Ok(()) };
        let tested = if let Syntax::Compare(left, _, right) = self.tree[condition] {
            Some((left, right))
        } else {
            None
        };
        let error = match tested {
            _ if self.is_unrelated(condition, &[roll]) => {
                self.ambiguity(condition, "this condition rolls new dice, and does not look at the roll")
            }
            Some((left, right))
                if matches!(self.tree[self.tree.bare(roll)], Syntax::Compare(..))
                    && self.text_of(left) == "$_"
                    && self.written_integer(right).is_some() =>
            {
                self.ambiguity(
                    left,
                    format!("`$_` is the result of `{}`, which is true or false", self.text_of(roll)),
                )
            }
            _ => return Ok(()),
        };
        let span = self.span(id);
        let with = |whole, part, name| self.text_with(self.span(whole), self.span(part), name);
        Err(match (&self.tree[self.tree.bare(roll)], tested) {
            (_, Some((left, _))) if self.text_of(left) == self.text_of(roll) => {
                error.with_fix(span, with(id, left, "$_"), "")
            }
            (&Syntax::Compare(dice, ..), Some((left, _)))
                if [&*self.text_of(dice), "$_"].contains(&&*self.text_of(left)) =>
            {
                let (given, test) = (with(condition, left, "$x"), with(roll, dice, "$x"));
                error.with_fix(
                    span,
                    format!("do let x = {}; given {given}; {test} end", self.text_of(dice)),
                    "to test the dice",
                )
            }
            _ => error.with_help("`$_` is the roll before `given`, as in `2d6 given $_ > 7`"),
        })
    }
}
