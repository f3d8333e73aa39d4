//! Blocks, branches, loops and calls: whatever holds statements that print for themselves.

use super::{Lowering, words};
use crate::error::{Code, Error, Result};
use crate::ir::{Callee, LoopStart, Node, NodeId, Slot};
use crate::source::Span;
use crate::syntax::shell::tree::{Body, Id, Pattern, Syntax};
use crate::value::{BinaryOp, Comparison, UnaryOp};

impl Lowering<'_> {
    pub(super) fn is_control(syntax: &Syntax) -> bool {
        use Syntax::*;
        matches!(syntax, If(..) | Case(..) | While(..) | Do(_) | Repeat(..) | Call(..) | Check(_) | Run(_))
    }

    /// `id` is one for which [`Self::is_control`] holds.
    pub(super) fn control(&mut self, id: Id) -> Result<NodeId> {
        let node = self.nested(id, |this| this.control_node(id))?;
        Ok(self.add(node, id))
    }

    fn control_node(&mut self, id: Id) -> Result<Node> {
        Ok(match &self.tree[id] {
            Syntax::If(branches, otherwise) => {
                let branches = branches
                    .iter()
                    .map(|(condition, body)| Ok((self.value(*condition)?, self.block(body, id)?)));
                Node::If {
                    branches: branches.collect::<Result<_>>()?,
                    otherwise: self.otherwise(otherwise.as_ref(), id)?,
                }
            }
            Syntax::Case(subject, arms, otherwise) => self.case(id, *subject, arms, otherwise.as_ref())?,
            Syntax::While(condition, body) => Node::Loop {
                condition: self.value(*condition)?,
                body: self.block(body, id)?,
                starts_with: LoopStart::Condition,
            },
            Syntax::Do(body) => Node::Sequence(vec![self.block(body, id)?]),
            Syntax::Repeat(count, body) => {
                self.refuse_written_zero(*count, "a number of repeats")?;
                Node::Repeat { count: self.value(*count)?, body: self.statement(*body)? }
            }
            Syntax::Call(name, arguments) => {
                Node::Call(Callee::Procedure(self.name(*name)), self.values(arguments)?)
            }
            Syntax::Check(spans) => Node::Call(Callee::Check(words(spans, self.source)), Vec::new()),
            Syntax::Run(spans) => Node::Call(Callee::File(words(spans, self.source)), Vec::new()),
            _ => Node::Sequence(vec![self.statement(id)?]),
        })
    }

    pub(super) fn body(
        &mut self,
        body: &[Id],
        statement: fn(&mut Self, Id) -> Result<NodeId>,
        whole: Span,
    ) -> Result<NodeId> {
        let statements = body.iter().map(|&id| statement(self, id)).collect::<Result<Vec<_>>>()?;
        let span = body
            .first()
            .zip(body.last())
            .map_or(whole, |(&first, &last)| self.tree.span(first).to(self.tree.span(last)));
        Ok(match statements[..] {
            [] => self.nothing(span),
            [only] => only,
            _ => {
                let sequence = self.builder.add(Node::Sequence(statements), span);
                self.builder.add(Node::Body(sequence), span)
            }
        })
    }

    fn block(&mut self, body: &[Id], owner: Id) -> Result<NodeId> {
        self.body(body, Self::statement, self.tree.span(owner))
    }

    fn otherwise(&mut self, body: Option<&Body>, owner: Id) -> Result<NodeId> {
        self.block(body.map_or(&[], Vec::as_slice), owner)
    }

    /// A body that is empty or missing prints nothing, and has the value 0.
    fn nothing(&mut self, span: Span) -> NodeId {
        let zero = self.builder.constant(0, span);
        self.builder.add(Node::Push(zero), span)
    }

    fn case(
        &mut self,
        id: Id,
        subject: Id,
        arms: &[(Vec<Pattern>, Body)],
        otherwise: Option<&Body>,
    ) -> Result<Node> {
        let rolled = self.value(subject)?;
        let total = self.add(Node::Unary(UnaryOp::Total, rolled), subject);
        let (slot, bind) = self.temporary(total);
        let mut branches = Vec::new();
        for (patterns, body) in arms {
            let operands =
                patterns.iter().map(|&pattern| self.pattern(slot, pattern)).collect::<Result<_>>()?;
            branches.push((self.add(Node::Logic { stops_at: true, operands }, id), self.block(body, id)?));
        }
        let choice = Node::If { branches, otherwise: self.otherwise(otherwise, id)? };
        Ok(Node::Sequence(vec![bind, self.add(choice, id)]))
    }

    fn pattern(&mut self, subject: Slot, pattern: Pattern) -> Result<NodeId> {
        let mut test = |comparison, target| -> Result<NodeId> {
            self.refuse_double_zero(target)?;
            let (subject, bound) = (self.add(Node::Local(subject), target), self.value(target)?);
            Ok(self.builder.binary(subject, BinaryOp::Match(comparison), bound, self.tree.span(target)))
        };
        match pattern {
            Pattern::Test(comparison, target) => {
                let test = test(comparison, target)?;
                self.refuse_dashed_range(target)?;
                Ok(test)
            }
            Pattern::Range(low, high) => {
                let operands = vec![test(Comparison::AtLeast, low)?, test(Comparison::AtMost, high)?];
                Ok(self.add(Node::Logic { stops_at: false, operands }, low))
            }
        }
    }

    /// Printed tables write `00` for the 100 of a d%, which as 0 would quietly never match.
    fn refuse_double_zero(&self, target: Id) -> Result<()> {
        if self.text(self.tree.span(target)) != "00" {
            return Ok(());
        }
        let error = Error::new(Code::Ambiguous, "`00` could be 100 or 0");
        Err(self.blame(target, error.with_help("a d% shows 1 to 100, so write `100`")))
    }

    /// Printed tables write `1-3`, which as arithmetic would quietly never match.
    fn refuse_dashed_range(&self, target: Id) -> Result<()> {
        if let Syntax::Chain(low, links) = &self.tree[target]
            && let [(BinaryOp::Subtract, high)] = links[..]
            && let (Syntax::Integer(low), Syntax::Integer(high)) = (&self.tree[*low], &self.tree[high])
        {
            let error = Error::new(Code::Ambiguous, "this could be a range or a subtraction");
            return Err(self.blame(target, error.with_help(format!("write a range as `{low}..{high}`"))));
        }
        Ok(())
    }
}
