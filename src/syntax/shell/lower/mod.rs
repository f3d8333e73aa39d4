//! From the syntax tree to the IR. What has two readings is refused on the way, in `ambiguity`.

mod ambiguity;
mod assignment;
mod case;
mod control;
mod expression;
mod given;
mod inquiry;
mod list;
mod list_verb;
mod loops;
mod roll;
mod stat_line;
mod statement;
mod term;
mod working;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use self::loops::Exit;
use super::Options;
use super::embedded::Notation;
use super::parse::Parsed;
use super::scanner::unquote;
use super::token::Token;
use super::tree::{Id, Parameter, Syntax, Tree};
use crate::error::{Code, Error, Result};
use crate::ir::{Builder, Global, Node, NodeId, Reading, Slot, StackOp, Word};
use crate::name::Name;
use crate::reply::Note;
use crate::source::{Source, Span};
use crate::syntax::lowering::{self, Language};

pub(super) type Lowering<'a> = lowering::Lowering<'a, State>;

#[derive(Default)]
pub(super) struct State {
    reading: Reading,
    /// Where the innermost statement ends that prints the comment after it.
    commented_end: Option<usize>,
    /// The last statement of a loop that would otherwise show nothing. It prints as if it had an `r`.
    printed_pass_value: Option<Id>,
    /// An `if` or a `case` at the prompt that is not printed as a whole. Each branch with a value prints that.
    printed_branches: Option<Id>,
    scope: Scope,
    pub(super) notes: Vec<Note>,
}

impl<'a> Language<'a> for State {
    type Syntax = Syntax;
    type Parsed = Parsed;

    fn tree(parsed: &Parsed) -> &Tree {
        &parsed.tree
    }

    fn expression(lowering: &mut Lowering<'a>, id: Id) -> Result<NodeId> {
        lowering.expression(id)
    }
}

impl Parsed {
    pub(super) fn lowering<'a>(
        &'a self,
        source: &'a Arc<Source>,
        Options { reading, limits }: Options,
        builder: &'a mut Builder,
    ) -> Lowering<'a> {
        Lowering::new(State { reading, ..State::default() }, self, source, limits, builder)
    }
}

/// The variables that are not global.
#[derive(Default)]
struct Scope {
    /// In a procedure, the names that are its own.
    locals: Option<FxHashMap<Name, Slot>>,
    roll_parameters: Vec<Name>,
    /// Those of the loops and sweeps around this point, the innermost last.
    loop_variables: Vec<(Name, Slot)>,
    /// Whether a `given` has been met since the innermost [`Lowering::attempt`] began.
    has_given: bool,
    /// `None` where a `break` has no loop to leave.
    exit: Option<Exit>,
}

impl Scope {
    fn loop_variable(&self, key: &str) -> Option<Slot> {
        self.loop_variables.iter().rev().find(|(name, _)| name.key() == key).map(|&(_, slot)| slot)
    }

    fn local(&self, name: &Name) -> Option<Slot> {
        self.loop_variable(name.key()).or_else(|| self.locals.as_ref()?.get(name).copied())
    }

    fn read(&self, builder: &mut Builder, name: Name, span: Span) -> NodeId {
        let node = match (self.local(&name), name.key().rsplit_once('.')) {
            (Some(slot), _) => Node::Local(slot),
            (None, Some((record, field))) if let Some(slot) = self.loop_variable(record) => {
                Node::Field(builder.add(Node::Local(slot), span), Name::new(field))
            }
            (None, Some(("_", field))) => {
                Node::Field(builder.add(Node::Stack(StackOp::Top), span), Name::new(field))
            }
            _ if name.key() == "_" => Node::Stack(StackOp::Top),
            _ => Node::Global(Global::Variable(name)),
        };
        self.add_use(builder, node, span)
    }

    /// Adds a node. If it names `$who.hp`, and `who` is a local, that may turn out to be a creature.
    fn add_use(&self, builder: &mut Builder, node: Node, span: Span) -> NodeId {
        let owner =
            node.variable().and_then(Name::owner).filter(|owner| !self.roll_parameters.contains(owner));
        let used = builder.add(node, span);
        let Some(slot) = owner.and_then(|owner| self.local(&owner)) else { return used };
        let owner = builder.add(Node::Local(slot), span);
        builder.add(Node::Through(owner, used), span)
    }
}

impl<'a> Lowering<'a> {
    pub(super) fn procedure(&mut self, parameters: &[Parameter], body: &[Id]) -> Result<NodeId> {
        self.refuse_more_than_table(parameters, body)?;
        self.state.scope.locals = Some(FxHashMap::default());
        for parameter in parameters {
            let default =
                parameter.default.map(|default| self.attempt(|this| this.value(default))).transpose()?;
            let name = self.name(parameter.name);
            if self.local(&name).is_some() {
                let error = Error::new(Code::Arguments, "two parameters have this name");
                return Err(error.at(self.source, parameter.name));
            }
            let slot = self.declare(name.clone());
            if parameter.is_roll {
                self.state.scope.roll_parameters.push(name);
                self.builder.roll_parameter(slot, default);
            } else {
                self.builder.parameter(slot, default);
            }
        }
        self.declare_lets();
        // The last statement is the result, where `2d6+3` adds the 3 once.
        let last = body.last().copied();
        let lower = |this: &mut Self, id| {
            if Some(id) == last { this.statement(id) } else { this.set_or_statement(id) }
        };
        self.attempt(|this| this.body(body, lower, Span::default()))
    }

    /// A table is the whole of its procedure.
    fn refuse_more_than_table(&self, parameters: &[Parameter], body: &[Id]) -> Result<()> {
        if !body.first().is_some_and(|&first| matches!(self.tree[first], Syntax::Embedded(Notation::Rows, _)))
        {
            return Ok(());
        }
        let (cause, help, span) = match (parameters, body) {
            ([first, ..], _) => (
                "a table has no parameters of its own",
                "a call takes its roll or a modifier, as in `loot(3)` or `loot + 2`, and its die may read a variable",
                first.name,
            ),
            (_, &[_, next, ..]) => {
                ("this would be part of the table's definition", "give it a line of its own", self.span(next))
            }
            _ => return Ok(()),
        };
        Err(Error::new(Code::Syntax, cause).with_help(help).at(self.source, span))
    }

    /// Declares a procedure's own names at its start, since in a loop one may be read above its `let`.
    /// `let who.hp = 0` makes no name if `who` is one of them, or a loop's.
    fn declare_lets(&mut self) {
        let (mut lets, mut holders) = (Vec::new(), FxHashSet::default());
        for (syntax, _) in self.tree.nodes() {
            match syntax {
                Syntax::Let(name, _) => lets.push(self.name(*name)),
                Syntax::For(each) => holders.extend(each.names.iter().map(|&name| self.name(name))),
                Syntax::Choice(choice) => _ = holders.insert(self.name(choice.name)),
                _ => {}
            }
        }
        holders.extend(lets.iter().cloned());
        for name in lets {
            if !name.owner().is_some_and(|owner| holders.contains(&owner) || self.local(&owner).is_some()) {
                self.declare(name);
            }
        }
    }

    /// Lowers from another tree of the same source, with the same names.
    pub(super) fn within<T>(&mut self, parsed: &Parsed, lower: impl FnOnce(&mut Lowering<'_>) -> T) -> T {
        let mut inner =
            Lowering::new(std::mem::take(&mut self.state), parsed, self.source, self.limits, self.builder);
        inner.depth = self.depth;
        let lowered = lower(&mut inner);
        self.state = inner.state;
        lowered
    }

    fn variable(&mut self, name: Name, span: Span) -> NodeId {
        self.state.scope.read(self.builder, name, span)
    }

    pub(super) fn local(&self, name: &Name) -> Option<Slot> {
        self.state.scope.local(name)
    }

    fn declare(&mut self, name: Name) -> Slot {
        let locals = self.state.scope.locals.get_or_insert_default();
        *locals.entry(name).or_insert_with_key(|name| self.builder.slot(Some(name.clone())))
    }

    /// Lowers with a new variable for each name, and gives their slots too.
    fn with_loop_variables<T>(
        &mut self,
        names: &[Span],
        lower: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(Vec<Slot>, T)> {
        let outer = self.state.scope.loop_variables.len();
        for &span in names {
            let name = self.name(span);
            if self.state.scope.loop_variables[outer..].iter().any(|(earlier, _)| *earlier == name) {
                return Err(Error::new(Code::Arguments, "two variables have this name").at(self.source, span));
            }
            self.state.scope.loop_variables.push((name.clone(), self.builder.loop_slot(name)));
        }
        let lowered = lower(self)?;
        Ok((self.state.scope.loop_variables.drain(outer..).map(|(_, slot)| slot).collect(), lowered))
    }

    /// Lowers something that starts again if a `given` in it fails.
    pub(super) fn attempt(&mut self, lower: impl FnOnce(&mut Self) -> Result<NodeId>) -> Result<NodeId> {
        let outer = std::mem::take(&mut self.state.scope.has_given);
        let node = lower(self)?;
        let has_given = std::mem::replace(&mut self.state.scope.has_given, outer);
        Ok(if has_given { self.builder.add(Node::Attempt(node), self.builder.span(node)) } else { node })
    }

    fn name(&self, span: Span) -> Name {
        Name::new(self.text(span).trim_start_matches(['$', '.']))
    }

    fn has_token(&self, id: Id, is_wanted: impl Fn(Token) -> bool) -> bool {
        self.parsed.tokens_in(self.span(id)).iter().any(|it| is_wanted(it.token))
    }

    fn has_dice(&self, id: Id) -> bool {
        self.has_token(id, Token::rolls_dice)
    }

    /// Whether it may roll dice that its own text does not show.
    fn has_calls(&self, id: Id) -> bool {
        self.parsed.tokens_in(self.span(id)).iter().any(|it| match it.token {
            Token::Variable => self.is_roll_parameter(it.span),
            token => matches!(token, Token::Procedure | Token::Check),
        })
    }

    fn may_roll_dice(&self, id: Id) -> bool {
        self.has_dice(id) || self.has_calls(id)
    }

    fn is_roll_parameter(&self, variable: Span) -> bool {
        !self.state.scope.roll_parameters.is_empty()
            && self.state.scope.roll_parameters.contains(&self.name(variable))
    }

    /// From the start of one node to the end of another.
    fn span_from(&self, first: Id, last: Id) -> Span {
        self.span(first).to(self.span(last))
    }

    fn written_integer(&self, id: Id) -> Option<i64> {
        if let Syntax::Integer(integer) = self.tree[id] { Some(integer) } else { None }
    }
}

pub(super) fn word(span: Span, source: &Source) -> Word {
    Word { text: unquote(source.slice(span)), span }
}

pub(super) fn words(spans: &[Span], source: &Source) -> Vec<Word> {
    spans.iter().map(|&span| word(span, source)).collect()
}
