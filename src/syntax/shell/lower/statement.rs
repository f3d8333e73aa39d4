//! Statements: what each prints, and whether it goes on the stack.

use super::{Lowering, word};
use crate::error::{Code, Error, Result};
use crate::ir::{Audience, Builder, Command, Definition, Node, NodeId, Piece, Print, Reading, Written};
use crate::limits::Limits;
use crate::source::Span;
use crate::syntax::shell::housekeeping::HousekeepingVerb;
use crate::syntax::shell::token::{StackVerb, Token};
use crate::syntax::shell::tree::{CommandOperand, Id, Parameter, Sides, Syntax};
use crate::syntax::shell::{Options, finish};
use crate::value::BinaryOp;

impl Lowering<'_> {
    /// A whole statement of a line.
    pub(in crate::syntax::shell) fn top_statement(&mut self, id: Id) -> Result<NodeId> {
        let (roll, boosts) = self.tree.unboosted(id);
        match &self.tree[roll] {
            Syntax::Given(_) => {
                let error = Error::new(Code::Syntax, "this `given` has nothing to start again");
                let help = "put it after a roll, as in `3d6 given $_ >= 8`, or inside `do … end`";
                Err(self.blame(id, error.with_help(help)))
            }
            Syntax::Call(..) => {
                let call = |this: &mut Self| {
                    this.boosted(id, boosts, |this| this.call_and_value(roll, Audience::PersonIfSilent))
                };
                let printed = self.commented(id, |this| this.attempt(call))?;
                Ok(self.add(Node::Push(printed), id))
            }
            Syntax::Do(_) | Syntax::If(..) | Syntax::Case(..) | Syntax::Choice(_)
                if self.ends_in_value(id) =>
            {
                self.commented(id, |this| {
                    let block = this.attempt(|this| this.statement(id))?;
                    Ok(this.print(block, Audience::IfSilent, vec![Piece::Result], id))
                })
            }
            syntax => {
                self.state.printed_branches =
                    matches!(syntax, Syntax::If(..) | Syntax::Case(..)).then_some(id);
                self.state.printed_pass_value = self.unprinted_value_of_pass(id);
                self.attempt(|this| this.set_or_statement(id))
            }
        }
    }

    /// The last statement in the loop `id`, if it is a call or a value that would not be shown.
    fn unprinted_value_of_pass(&self, id: Id) -> Option<Id> {
        let body = match &self.tree[id] {
            Syntax::For(each) => &each.body[..],
            Syntax::While(_, body) if body.len() == 1 => body,
            &Syntax::Repeat(_, body) if let Syntax::Do(body) = &self.tree[body] => body,
            Syntax::Repeat(_, body) => std::slice::from_ref(body),
            _ => return None,
        };
        let &last = body.last()?;
        let prints = self.has_token(id, |token| matches!(token, Token::Roll | Token::Display | Token::Given));
        let is_value = match self.tree[last] {
            Syntax::Call(..) => true,
            _ if body.len() == 1 => false,
            Syntax::Do(_) | Syntax::If(..) | Syntax::Case(..) => self.ends_in_value(last),
            Syntax::While(..) | Syntax::For(_) | Syntax::Repeat(..) | Syntax::Save(..) => false,
            _ => self.has_result(last),
        };
        (is_value && !prints && !body.iter().any(|&it| self.is_message(it))).then_some(last)
    }

    /// A statement of a script. A `given` there starts the whole script again.
    pub(in crate::syntax::shell) fn statement_of_script(&mut self, id: Id) -> Result<NodeId> {
        if matches!(self.tree[id], Syntax::Given(_)) {
            self.statement(id)
        } else {
            self.attempt(|this| this.statement(id))
        }
    }

    /// A whole statement of a line or a procedure, where `2d6+3` is a set.
    pub(super) fn set_or_statement(&mut self, id: Id) -> Result<NodeId> {
        let Some(set) = self.whole_set(id)? else { return self.statement(id) };
        let printed = self.commented(id, |this| {
            Ok(this.print(set, Audience::OwnLine, vec![Piece::Result, Piece::SetTotals], id))
        })?;
        Ok(self.add(Node::Push(printed), id))
    }

    pub(super) fn statement(&mut self, id: Id) -> Result<NodeId> {
        let mut printed = match &self.tree[id] {
            // A comment after these belongs to what is inside them, or is about the code.
            Syntax::Define(..) | Syntax::Inquiry(_) | Syntax::Roll(_) | Syntax::Rolls(_) => {
                self.printed(id)?
            }
            &Syntax::Repeat(_, body) if matches!(self.tree[body], Syntax::Rerun(_) | Syntax::Roll(_)) => {
                self.printed(id)?
            }
            _ => self.commented(id, |this| this.printed(id))?,
        };
        if self.state.printed_pass_value == Some(id) {
            printed = self.print(printed, Audience::Roll, Vec::new(), id);
        }
        // The statements of a block do their own pushing.
        let is_block =
            matches!(self.tree[self.tree.bare(id)], Syntax::If(..) | Syntax::Case(..) | Syntax::Do(_));
        if matches!(self.tree[self.tree.bare(id)], Syntax::While(..)) {
            // A `while` pushes a plain 0. Pushing its own node would count its dice again, after its statements have.
            let zero = self.add(Node::Constant(0.into()), id);
            let steps = vec![printed, self.add(Node::Push(zero), id)];
            return Ok(self.add(Node::Sequence(steps), id));
        }
        Ok(if self.has_result(id) && !is_block { self.add(Node::Push(printed), id) } else { printed })
    }

    /// Whether a statement gives a result, which goes on the stack.
    fn has_result(&self, id: Id) -> bool {
        match self.tree[self.tree.bare(id)] {
            Syntax::Let(..) | Syntax::Update(..) | Syntax::Given(_) | Syntax::Break => false,
            Syntax::Define(..) | Syntax::Command(..) | Syntax::Inquiry(..) => false,
            Syntax::Stack(verb) => verb == StackVerb::Dup,
            _ => !self.is_message(id),
        }
    }

    /// Whether a block is there for its value, and not for what it does.
    fn ends_in_value(&self, id: Id) -> bool {
        let first = match &self.tree[id] {
            Syntax::Do(body) => body,
            Syntax::Choice(choice) => &choice.body,
            Syntax::If(branches, _) => &branches[0].1,
            Syntax::Case(_, arms, _) => &arms[0].1,
            _ => return false,
        };
        self.gives_value(first)
    }

    pub(super) fn gives_value(&self, body: &[Id]) -> bool {
        body.last().is_some_and(|&last| {
            (self.has_result(last) || self.is_message(last)) && !matches!(self.tree[last], Syntax::While(..))
        })
    }

    /// A text, or a sum that has one: `"You find " + 2d6` and `1d6 * 10 + " gold"`.
    pub(super) fn is_message(&self, id: Id) -> bool {
        let is_text = |id| matches!(self.tree[self.tree.bare(id)], Syntax::Text(_));
        let Syntax::Chain(first, links) = &self.tree[self.tree.bare(id)] else { return is_text(id) };
        let operands = std::iter::once((BinaryOp::Add, *first)).chain(links.iter().copied());
        operands
            .rev()
            .take_while(|&(operator, _)| operator == BinaryOp::Add)
            .any(|(_, operand)| is_text(operand))
    }

    /// Whether `id` only joins values into a text. Arithmetic before the text still has a working to show.
    pub(super) fn is_only_text(&self, id: Id) -> bool {
        let has_arithmetic = matches!(&self.tree[self.tree.bare(id)], Syntax::Chain(_, links) if links.iter().any(|it| it.0 != BinaryOp::Add));
        self.is_message(id) && !has_arithmetic
    }

    /// A statement with what it prints.
    fn printed(&mut self, id: Id) -> Result<NodeId> {
        if let Some(check) = self.lone_check(id)? {
            return Ok(check);
        }
        let audience = match &self.tree[id] {
            &Syntax::Parenthesized(inner) => return self.nested(id, |this| this.printed(inner)),
            _ if self.is_message(id) => Audience::Message,
            Syntax::ListVerb(verb, _) if self.is_verb(verb, &["sum", "count"]) => Audience::AfterMessage,
            Syntax::Roll(_) | Syntax::Rolls(_) => {
                let rolled = self.rolled(id)?;
                return Ok(self.print(rolled, Audience::Roll, Vec::new(), id));
            }
            Syntax::Boosted(call, boosts) if matches!(self.tree[*call], Syntax::Call(..)) => {
                return self.boosted(id, boosts, |this| this.call_and_value(*call, Audience::IfSilent));
            }
            Syntax::Call(..) if self.state.printed_pass_value == Some(id) => {
                return self.call_and_value(id, Audience::PersonIfSilent);
            }
            Syntax::Rerun(_) | Syntax::Boosted(..) | Syntax::Equation(_) | Syntax::Embedded(..) => {
                return self.rolled(id);
            }
            Syntax::List(_) if self.inline_roll(id).is_some() => return self.rolled(id),
            &Syntax::Conditioned(value, condition) => {
                return self.conditioned(id, condition, |this| this.printed(value));
            }
            &Syntax::Given(condition) => {
                self.state.scope.has_given = true;
                let condition = self.value(condition)?;
                return Ok(self.add(Node::Given(condition), id));
            }
            Syntax::Break => return self.leave_loop(id),
            &Syntax::Save(lifetime, name, operand) => {
                return self.nested(id, |this| this.save(id, lifetime, name, operand));
            }
            &Syntax::Update(target, operator, amount) => {
                return self.nested(id, |this| this.update(id, target, operator, amount));
            }
            Syntax::Let(..) | Syntax::Display(_) | Syntax::Stack(StackVerb::Clear) => {
                return self.value(id);
            }
            Syntax::Define(name, parameters, body) => return self.definition(id, *name, parameters, body),
            Syntax::Command(word, operands) => return self.command(id, *word, operands),
            Syntax::Inquiry(inquiry) => return self.inquiry(id, inquiry),
            syntax if Self::is_control(syntax) => return self.control(id),
            Syntax::ListVerb(..) | Syntax::List(_) => Audience::OwnLine,
            _ if self.is_plain_term(id) => Audience::OwnLine,
            _ if self.has_token(id, |token| matches!(token, Token::Function(it) if it.asks_odds())) => {
                return self.working_if_rolled(id);
            }
            _ if self.has_dice(id) => return self.working(id),
            _ if self.has_calls(id) => return self.working_if_rolled(id),
            _ => Audience::OwnLine,
        };
        let value = self.value(id)?;
        Ok(self.print(value, audience, vec![Piece::Result], id))
    }

    fn command(&mut self, id: Id, command: HousekeepingVerb, operands: &[CommandOperand]) -> Result<NodeId> {
        self.check_stat_line(command, operands)?;
        let (mut words, mut rolls) = (Vec::new(), Vec::new());
        for &operand in operands {
            match operand {
                CommandOperand::Word(span) => words.push(word(span, self.source)),
                // The chat limits refuse a `roll` without dice, but `init add aria 12 hp 30` is no roll.
                CommandOperand::Roll(id) if self.limits != Limits::Chat || self.has_dice(id) => {
                    rolls.push(self.attempt(|this| this.rolled(id))?)
                }
                CommandOperand::Roll(id) | CommandOperand::Value(id) => {
                    rolls.push(self.attempt(|this| this.value(id))?)
                }
            }
        }
        Ok(self.add(Node::Command(Box::new(Command::Verb(command.verb, words, rolls))), id))
    }

    fn is_plain_term(&self, id: Id) -> bool {
        let Syntax::Term(term) = &self.tree[id] else { return false };
        let sides = if let Sides::Numbered(sides) = term.sides { Some(sides) } else { None };
        term.suffixes.is_empty()
            && self.digits_of(term).is_none()
            && !term.count.into_iter().chain(sides).any(|number| self.has_dice(number))
    }

    pub(super) fn print(&mut self, value: NodeId, audience: Audience, layout: Vec<Piece>, id: Id) -> NodeId {
        self.add(Node::Print(Print { value, audience, layout }), id)
    }

    pub(super) fn display(&mut self, id: Id, operand: Id) -> Result<NodeId> {
        let printed = if matches!(self.tree[self.tree.bare(operand)], Syntax::Roll(_)) {
            self.rolled(self.tree.bare(operand))?
        } else {
            let value = self.whole_set(operand)?.map_or_else(|| self.value(operand), Ok)?;
            self.print(value, Audience::OwnLine, vec![Piece::Result], id)
        };
        Ok(self.add(Node::Display(printed), id))
    }

    /// The set that `id` is, if it is a word like `2d6+3` and the modifier goes on each die.
    pub(super) fn whole_set(&mut self, id: Id) -> Result<Option<NodeId>> {
        if let Syntax::Chain(term, links) = &self.tree[id]
            && let [(operator, bonus)] = links[..]
            && let Syntax::Integer(bonus) = self.tree[bonus]
            && self.state.reading == Reading::Each
            && matches!(&self.tree[*term], Syntax::Term(dice) if self.digits_of(dice).is_none())
            && self.parsed.tokens_in(self.span(id)).iter().take(2).any(|it| it.token == Token::Set)
        {
            return self.set(id, *term, if operator == BinaryOp::Add { bonus } else { -bonus }).map(Some);
        }
        Ok(None)
    }

    fn definition(&mut self, id: Id, name: Span, parameters: &[Parameter], body: &[Id]) -> Result<NodeId> {
        let mut scratch = Builder::default();
        let mut inner = self.parsed.lowering(
            self.source,
            Options { reading: self.state.reading, limits: self.limits },
            &mut scratch,
        );
        let root = inner.procedure(parameters, body);
        self.state.notes.append(&mut inner.state.notes);
        let procedure = match root {
            Err(error) if error.code() != Code::Ambiguous => return Err(error),
            root => root.map(|root| finish(scratch, self.source, root)),
        };
        let mut span = self.span(id);
        let mut comment = self.parsed.comment_after(span, self.source);
        // A roll's trailing words are part of the statement, and a `#` comment may follow them.
        if let Some(words) = comment.take_if(|comment| !comment.has_hash) {
            span = span.to(words.span);
            comment = self.parsed.comment_after(span, self.source);
        }
        let mut source = self.source.edited(span, self.parsed.spellings.iter().cloned());
        if let Some(comment) = comment {
            source = format!("{source} # {}", comment.text);
        }
        let definition = Definition { name: self.name(name), source, reading: self.state.reading };
        let node = self.add(Node::Command(Box::new(Command::Define(definition))), id);
        self.builder.note_written(node, Written::Definition(procedure));
        Ok(node)
    }
}
