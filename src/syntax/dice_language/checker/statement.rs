//! Declarations, assignments, branches and loops.

use super::{Checker, Expression, Variable};
use crate::error::{Code, Error, Result, excerpt};
use crate::ir::{LoopStart, Node, NodeId};
use crate::source::Span;
use crate::syntax::dice_language::Type;
use crate::syntax::dice_language::operator::Infix;

pub(crate) struct Statement {
    form: Form,
    span: Span,
    /// The levels of blocks, branches and loops, this one included.
    depth: usize,
}

enum Form {
    Simple(NodeId),
    Block(NodeId),
    /// Left open, so that a chain of `else if` becomes one node, and no nesting. The last branch is first.
    If {
        branches: Vec<(NodeId, NodeId)>,
        otherwise: NodeId,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Variable,
    Input,
}

pub(crate) struct Declaration {
    pub(crate) role: Role,
    pub(crate) name: Span,
    pub(crate) kind: Span,
    pub(crate) value: Option<Expression>,
}

pub(crate) struct Case {
    pub(crate) test: (Infix, Span),
    pub(crate) value: Expression,
    pub(crate) result: Expression,
}

impl Checker<'_> {
    pub(super) fn node(&mut self, statement: Statement) -> NodeId {
        match statement.form {
            Form::Simple(node) | Form::Block(node) => node,
            Form::If { mut branches, otherwise } => {
                branches.reverse();
                self.builder.add(Node::If { branches, otherwise }, statement.span)
            }
        }
    }

    fn simple(&mut self, node: Node, span: Span) -> Statement {
        Statement { form: Form::Simple(self.builder.add(node, span)), span, depth: 0 }
    }

    /// The node of a branch's or loop's body, and the depth of its owner. Its braces are no further level.
    fn body(&mut self, body: Statement) -> Result<(NodeId, usize)> {
        let depth = if matches!(body.form, Form::Block(_)) {
            body.depth
        } else {
            self.around(body.depth, body.span)?
        };
        Ok((self.node(body), depth))
    }

    pub(crate) fn declare(&mut self, declaration: Declaration) -> Result<Statement> {
        let Declaration { role, name: span, kind, value } = declaration;
        let (name, kind) = (self.word(span), self.named_type(kind)?);
        if self.variables.contains_key(&name) {
            let shown = excerpt(&name);
            let error = Error::new(Code::NameTaken, format!("`{shown}` is already declared"));
            return Err(error.with_help(format!("assign to it with `{shown} = …`")).at(self.source, span));
        }
        if let Some(value) = value {
            self.require_storable(value, kind, span)?;
        }
        let given = match role {
            Role::Input => self.inputs.declare(&name, kind).map_err(|error| error.at(self.source, span))?,
            Role::Variable => None,
        };
        let slot = self.builder.slot(None);
        self.variables.insert(name, Variable { slot, kind });

        let written = value.filter(|_| given.is_none()).map(|value| value.node);
        let start = given.unwrap_or_else(|| kind.blank());
        let before = self.builder.constant(start.clone(), span);
        self.prelude.push(self.builder.add(Node::SetLocal(slot, before), span));
        let first = written.unwrap_or_else(|| self.builder.constant(start, span));
        Ok(self.simple(Node::SetLocal(slot, first), span))
    }

    fn named_type(&self, span: Span) -> Result<Type> {
        let word = self.word(span);
        Type::ALL.into_iter().find(|kind| kind.keyword() == word).ok_or_else(|| {
            Error::new(Code::Type, format!("there is no type `{}`", excerpt(&word)))
                .with_help("the types are int, bool and string")
                .at(self.source, span)
        })
    }

    fn require_storable(&self, value: Expression, kind: Type, name: Span) -> Result<()> {
        self.require(value, kind, || format!("`{}` holds", excerpt(&self.word(name))))
    }

    pub(crate) fn assign(&mut self, target: Span, value: Expression) -> Result<Statement> {
        let variable = self.variable(target)?;
        self.require_storable(value, variable.kind, target)?;
        Ok(self.simple(Node::SetLocal(variable.slot, value.node), target.to(value.span)))
    }

    pub(crate) fn switch(
        &mut self,
        target: Span,
        subject: Expression,
        cases: Vec<Case>,
        other: Expression,
    ) -> Result<Statement> {
        let variable = self.variable(target)?;
        let span = target.to(subject.span);
        let rolled = self.builder.slot(None);
        let roll = self.builder.add(Node::SetLocal(rolled, subject.node), subject.span);
        let mut branches = Vec::new();
        for Case { test, value, result } in cases {
            let subject = self.expression(Node::Local(rolled), subject.kind, test.1);
            let condition = self.chain(subject, vec![(test, value)])?;
            self.require_storable(result, variable.kind, target)?;
            branches.push((condition.node, result.node));
        }
        self.require_storable(other, variable.kind, target)?;
        let choice = self.builder.add(Node::If { branches, otherwise: other.node }, span);
        let store = self.builder.add(Node::SetLocal(variable.slot, choice), span);
        Ok(self.simple(Node::Sequence(vec![roll, store]), span))
    }

    pub(crate) fn block(&mut self, body: Vec<Statement>, span: Span) -> Result<Statement> {
        let depth = self.around(body.iter().map(|statement| statement.depth).max().unwrap_or(0), span)?;
        let steps = body.into_iter().map(|statement| self.node(statement)).collect();
        Ok(Statement { form: Form::Block(self.builder.add(Node::Sequence(steps), span)), span, depth })
    }

    pub(crate) fn branch(
        &mut self,
        test: Expression,
        then: Statement,
        other: Option<Statement>,
    ) -> Result<Statement> {
        let (then, then_depth) = self.body(then)?;
        let (mut branches, (otherwise, other_depth)) = match other {
            Some(Statement { form: Form::If { branches, otherwise }, depth, .. }) => {
                (branches, (otherwise, depth))
            }
            Some(other) => (Vec::new(), self.body(other)?),
            None => (Vec::new(), (self.builder.constant(0, test.span), 0)),
        };
        branches.push((test.node, then));
        Ok(Statement {
            form: Form::If { branches, otherwise },
            span: test.span,
            depth: then_depth.max(other_depth),
        })
    }

    pub(crate) fn do_while(&mut self, body: Statement, test: Expression) -> Result<Statement> {
        let (body, depth) = self.body(body)?;
        let repeat = Node::Loop { condition: test.node, body, starts_with: LoopStart::Body };
        Ok(Statement { depth, ..self.simple(repeat, test.span) })
    }
}
