//! Blocks, branches and calls: whatever holds statements that print for themselves.

use super::{Lowering, words};
use crate::error::{Code, Error, Result};
use crate::ir::{Audience, Callee, Node, NodeId, Piece, Word};
use crate::source::Span;
use crate::syntax::shell::token::{Shortcut, Token};
use crate::syntax::shell::tree::{Body, Boost, Id, Syntax};
use crate::syntax::shell::vocabulary;

impl Lowering<'_> {
    pub(super) fn is_control(syntax: &Syntax) -> bool {
        use Syntax::*;
        matches!(
            syntax,
            If(..)
                | Case(..)
                | While(..)
                | For(_)
                | Choice(_)
                | Do(_)
                | Repeat(..)
                | Call(..)
                | Check(_)
                | Run(_)
        )
    }

    /// `id` is one for which [`Self::is_control`] holds.
    pub(super) fn control(&mut self, id: Id) -> Result<NodeId> {
        self.nested(id, |this| this.control_node(id))
    }

    fn control_node(&mut self, id: Id) -> Result<NodeId> {
        let node = match &self.tree[id] {
            Syntax::If(branches, otherwise) => {
                let branches = branches
                    .iter()
                    .map(|(condition, body)| Ok((self.value(*condition)?, self.block(body, id)?)));
                Node::If {
                    branches: branches.collect::<Result<_>>()?,
                    otherwise: self.otherwise(otherwise.as_ref(), id)?,
                }
            }
            Syntax::Case(subject, arms, otherwise) => {
                return self.case(id, *subject, arms, otherwise.as_ref());
            }
            Syntax::While(condition, body) => self.while_loop(id, *condition, body)?,
            Syntax::For(each) => self.for_loop(id, each)?,
            Syntax::Choice(choice) => self.choice(id, choice)?,
            Syntax::Do(_) if let Some(body) = self.only_conditions(id, false) => {
                Node::Sequence(vec![self.block(body, id)?])
            }
            Syntax::Do(body) => Node::Sequence(vec![self.attempt(|this| this.do_block(id, body))?]),
            &Syntax::Repeat(count, body) => self.repeat(id, count, body)?,
            Syntax::Call(name, arguments) => {
                Node::Call(Callee::Procedure(self.name(*name)), self.arguments(id, arguments)?)
            }
            Syntax::Check(spans) => return Ok(self.check(id, spans)),
            Syntax::Run(spans) => Node::Call(Callee::File(words(spans, self.source)), Vec::new()),
            _ => Node::Sequence(vec![self.statement(id)?]),
        };
        Ok(self.add(node, id))
    }

    pub(super) fn body(
        &mut self,
        body: &[Id],
        lower: impl Fn(&mut Self, Id) -> Result<NodeId>,
        whole: Span,
    ) -> Result<NodeId> {
        let statements = self.statements(body, lower)?;
        Ok(self.joined_statements(statements, whole))
    }

    /// Lowers the statements of a body. Those that follow a `break` are guarded by its flag.
    fn statements(
        &mut self,
        body: &[Id],
        lower: impl Fn(&mut Self, Id) -> Result<NodeId>,
    ) -> Result<Vec<NodeId>> {
        self.refuse_continued_lines(body)?;
        let breaks = |this: &Self| this.state.scope.exit.map_or(0, |exit| exit.breaks);
        let at_start = breaks(self);
        let lower = |&id| {
            let follows_break = breaks(self) > at_start;
            lower(self, id).map(|node| if follows_break { self.unless_left(node) } else { node })
        };
        body.iter().map(lower).collect()
    }

    fn joined_statements(&mut self, statements: Vec<NodeId>, whole: Span) -> NodeId {
        match statements[..] {
            // A body that is empty or missing prints nothing, and has the value 0.
            [] => {
                let zero = self.builder.constant(0, whole);
                self.builder.add(Node::Push(zero), whole)
            }
            [only] => only,
            [first, .., last] => {
                let span = self.builder.span(first).to(self.builder.span(last));
                let sequence = self.builder.add(Node::Sequence(statements), span);
                self.builder.add(Node::Body(sequence), span)
            }
        }
    }

    pub(super) fn block(&mut self, body: &[Id], owner: Id) -> Result<NodeId> {
        let block = self.body(body, Self::statement, self.span(owner))?;
        // A single statement prints for itself.
        if self.state.printed_branches == Some(owner) && body.len() > 1 && self.gives_value(body) {
            return Ok(self.print(block, Audience::IfSilent, vec![Piece::Result], owner));
        }
        Ok(block)
    }

    pub(super) fn otherwise(&mut self, body: Option<&Body>, owner: Id) -> Result<NodeId> {
        self.block(body.map_or(&[], Vec::as_slice), owner)
    }

    /// With a `given`, the block stands for `X given C`, and prints its result as that does.
    pub(super) fn do_block(&mut self, id: Id, body: &[Id]) -> Result<NodeId> {
        let mut statements = self.statements(body, Self::statement)?;
        if self.state.scope.has_given
            && let Some(last) = statements.last_mut()
            && let Node::Push(printed) = self.builder[*last]
            && matches!(&self.builder[printed], Node::Print(print) if print.audience != Audience::Roll)
        {
            *last = self.builder.add(Node::Display(*last), self.builder.span(*last));
        }
        Ok(self.joined_statements(statements, self.span(id)))
    }

    /// An argument such as `1d20 + 5`, with its working. The call does not print that, but a procedure that reads it
    /// as a `roll` parameter shows it within its own line.
    fn worked_argument(&mut self, id: Id) -> Result<Option<NodeId>> {
        let (sum, boosts) = self.tree.unboosted(id);
        let is_sum =
            matches!(self.tree[sum], Syntax::Chain(..)) && self.has_dice(sum) && !self.is_message(sum);
        is_sum.then(|| self.hidden(|this| this.boosted(id, boosts, |this| this.working(sum)))).transpose()
    }

    fn arguments(&mut self, call: Id, arguments: &[(Option<Span>, Id)]) -> Result<Vec<NodeId>> {
        let mut follows_named = false;
        let mut lowered = Vec::with_capacity(arguments.len());
        for &(name, argument) in arguments {
            self.refuse_edge_as_argument(call, argument)?;
            let value = match self.worked_argument(argument)? {
                Some(worked) => self.add(Node::Operand(worked), argument),
                None => self.value(argument)?,
            };
            lowered.push(match name {
                Some(name) => {
                    self.builder.add(Node::Named(self.name(name), value), name.to(self.span(argument)))
                }
                None if follows_named => {
                    let error =
                        Error::new(Code::Arguments, "an argument without a name cannot follow a named one");
                    return Err(self.blame(argument, error));
                }
                None => value,
            });
            follows_named = name.is_some();
        }
        Ok(lowered)
    }

    /// `check` or `check +2` with nothing more is the template's own roll. In arithmetic it is 1d20.
    pub(super) fn lone_check(&mut self, id: Id) -> Result<Option<NodeId>> {
        let (roll, boosts) = self.tree.unboosted(id);
        let [check, rest @ ..] = self.parsed.tokens_in(self.span(roll)) else { return Ok(None) };
        let words = match rest {
            _ if check.token != Token::Shortcut(Shortcut::Check) || self.comment(id).is_some() => {
                return Ok(None);
            }
            [] => Vec::new(),
            [sign, number]
                if let (Token::Plus | Token::Minus, Token::Integer(bonus)) = (sign.token, number.token) =>
            {
                self.written(Some(bonus.into()), roll)?;
                vec![Word {
                    text: format!("{}{bonus}", self.text(sign.span)),
                    span: sign.span.to(number.span),
                }]
            }
            _ => return Ok(None),
        };
        let call = self.add(Node::Call(Callee::Check(words), Vec::new()), roll);
        Ok(Some(self.with_boosts(call, boosts, id)))
    }

    /// The last raw words of `check str adv` are boosts.
    fn check(&mut self, id: Id, mut spans: &[Span]) -> NodeId {
        let mut boosts = Vec::new();
        while let [earlier @ .., last] = spans
            && !earlier.is_empty()
            && let Some(Token::Edge(kept)) = vocabulary::token_of(&self.text(*last))
        {
            boosts.push(Boost::Edge(kept));
            spans = earlier;
        }
        let check = self.add(Node::Call(Callee::Check(words(spans, self.source)), Vec::new()), id);
        self.with_boosts(check, &boosts, id)
    }
}
