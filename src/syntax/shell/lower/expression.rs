//! Expressions. While a working is being laid out, each also says how it is shown.

use super::Lowering;
use crate::error::{Code, Error, Result};
use crate::ir::{Global, Lifetime, Node, NodeId, StackOp, Statistic, Written};
use crate::pool::Measure;
use crate::reply::Role;
use crate::source::Span;
use crate::syntax::equation;
use crate::syntax::shell::scanner::unescape;
use crate::syntax::shell::token::{Function, StackVerb};
use crate::syntax::shell::tree::{Id, Syntax, TextPart};
use crate::value::{BinaryOp, Number, UnaryOp, Value};

impl Lowering<'_> {
    pub(super) fn expression(&mut self, id: Id) -> Result<NodeId> {
        match &self.tree[id] {
            Syntax::Integer(integer) => self.number(Some((*integer).into()), id),
            Syntax::Decimal => self.number(Number::parse(&self.text_of(id)), id),
            Syntax::Percentage => {
                let number = Number::parse(self.text_of(id).trim_end_matches('%'));
                let node = self.number(number.and_then(|number| number.over(100.into()).ok()), id)?;
                self.builder.note_written(node, Written::Percentage);
                Ok(node)
            }
            &Syntax::Truth(truth) => Ok(self.shown_constant(truth, id)),
            Syntax::Term(term) => self.term(id, term),
            Syntax::Shortcut(term) => self.expression(*term),
            Syntax::Chain(first, links) => self.chain(id, *first, links),
            Syntax::Compare(left, comparison, right) => {
                self.chain(id, *left, &[(BinaryOp::Compare(*comparison), *right)])
            }
            &Syntax::Within { value, is_negated, among } => {
                let value = self.expression(value)?;
                self.within_values(id, value, is_negated, among)
            }
            Syntax::Logic { stops_at, operands } => self.logic(id, *stops_at, operands),
            Syntax::Labelled(..) => self.labelled(id),
            Syntax::Set(term, bonus) => self.verb_set(id, *term, *bonus),
            Syntax::Boosted(inner, boosts) => self.boosted(id, boosts, |this| this.expression(*inner)),
            &Syntax::Conditioned(value, condition) => {
                self.conditioned(id, condition, |this| this.expression(value))
            }
            &Syntax::Roll(inner) => self.nested(id, |this| this.expression(inner)),
            Syntax::Variable | Syntax::Statistic | Syntax::Stack(_) => self.shown_without_parts(id),
            syntax if Self::is_control(syntax) => self.shown_without_parts(id),
            _ => self.nested(id, |this| this.nested_expression(id)),
        }
    }

    /// The other expressions that count as a level of nesting.
    fn nested_expression(&mut self, id: Id) -> Result<NodeId> {
        match &self.tree[id] {
            Syntax::Parenthesized(inner) => self.enclosed("(", *inner, ")"),
            &Syntax::Unary(UnaryOp::Negate, operand)
                if matches!(self.tree[operand], Syntax::Variable | Syntax::Statistic)
                    && self.is_shown_whole(id) =>
            {
                self.by_value(id)
            }
            Syntax::Unary(operator, operand) => {
                self.say_prefix(*operator);
                let operand = self.expression(*operand)?;
                Ok(self.unary(*operator, operand, id))
            }
            Syntax::Power(base, exponent) => self.chain(id, *base, &[(BinaryOp::Power, *exponent)]),
            Syntax::Function(function, arguments) => self.function(id, *function, arguments),
            Syntax::List(entries) => self.list(id, entries),
            Syntax::Record(fields) => self.record(id, fields),
            &Syntax::Index(list, positions) => self.index(id, list, positions),
            &Syntax::Field(record, field) => self.field(id, record, field),
            Syntax::Group(entries, suffixes) => self.group(id, entries, suffixes),
            Syntax::ListVerb(verb, list) => self.list_verb(id, *verb, *list),
            Syntax::Rerun(inner) => self.expression(*inner),
            _ => self.shown_without_parts(id),
        }
    }

    /// What a working shows without its parts.
    fn shown_without_parts(&mut self, id: Id) -> Result<NodeId> {
        let node = self.unbreakable(|this| this.hidden(|this| this.without_working(id)))?;
        let is_call = matches!(self.tree[id], Syntax::Call(..) | Syntax::Check(_) | Syntax::Variable)
            && self.has_calls(id);
        Ok(if is_call { self.shown_as_call(node, id) } else { self.shown_by_value(node) })
    }

    fn without_working(&mut self, id: Id) -> Result<NodeId> {
        let span = self.span(id);
        let node = match &self.tree[id] {
            Syntax::Variable => return Ok(self.variable(self.name(span), span)),
            Syntax::Statistic => Node::Global(Global::Statistic(self.text(span).into_owned())),
            Syntax::Text(parts) => return self.interpolated(id, parts),
            Syntax::Stack(verb) => Node::Stack(match verb {
                StackVerb::Pop => StackOp::Pop,
                StackVerb::Dup => StackOp::Top,
                StackVerb::Swap => StackOp::Swap,
                StackVerb::Clear => StackOp::Clear,
            }),
            Syntax::Let(name, value) => {
                let (name, value) = (self.name(*name), self.value(*value)?);
                match self.local(&name) {
                    Some(slot) => Node::SetLocal(slot, value),
                    None => Node::SetGlobal(name, Lifetime::Run, value),
                }
            }
            &Syntax::Update(target, operator, amount) => {
                Node::Operand(self.update(id, target, operator, amount)?)
            }
            &Syntax::Save(lifetime, name, operand) => Node::Operand(self.save(id, lifetime, name, operand)?),
            Syntax::Display(operand) => return self.display(id, *operand),
            Syntax::Rolls(rolls) if self.edge_before_roll(rolls).is_none() => {
                let each = Vec::from_iter(rolls.iter().map(|&roll| self.text_of(roll)));
                let error = Error::new(Code::Ambiguous, "these are several rolls, where one is wanted")
                    .with_fix(span, each.join(" + "), "for their sum")
                    .with_fix(span, each.join(" vs "), "to compare them");
                return Err(self.blame(id, error));
            }
            Syntax::Equation(_) | Syntax::Embedded(..) | Syntax::Rolls(_) => Node::Operand(self.rolled(id)?),
            Syntax::Define(..)
            | Syntax::Command(..)
            | Syntax::Inquiry(..)
            | Syntax::Given(_)
            | Syntax::Break => Node::Operand(self.statement(id)?),
            _ => Node::Operand(self.control(id)?),
        };
        Ok(self.add(node, id))
    }

    pub(super) fn equation(&mut self, span: Span) -> Result<NodeId> {
        let read = &mut |builder: &mut _, name, span| self.state.scope.read(builder, name, span);
        equation::compile(self.source, span, self.limits, self.builder, read)
    }

    pub(super) fn number(&mut self, number: Option<Number>, id: Id) -> Result<NodeId> {
        let number = self.written(number, id)?;
        Ok(self.shown_constant(number, id))
    }

    /// Folds the sign of a written number into it.
    fn unary(&mut self, operator: UnaryOp, operand: NodeId, id: Id) -> NodeId {
        let folded = match &self.builder[operand] {
            Node::Constant(value) if operator == UnaryOp::Negate => operator.apply(value).ok(),
            _ => None,
        };
        self.add(folded.map_or(Node::Unary(operator, operand), Node::Constant), id)
    }

    fn chain(&mut self, id: Id, first: Id, links: &[(BinaryOp, Id)]) -> Result<NodeId> {
        self.refuse_misread_operators(id, first, links)?;
        let first = self.expression(first)?;
        let mut lowered = Vec::with_capacity(links.len());
        for &(operator, operand) in links {
            if matches!(self.tree[operand], Syntax::Repeat(count, _) if self.span(count).start() == self.span(operand).start())
            {
                let error = Error::new(Code::Ambiguous, "a repeat cannot follow an operator")
                    .with_help("put it in parentheses, or put a space before `#` for a comment");
                return Err(self.blame(operand, error));
            }
            self.say_operator(operator);
            lowered.push((operator, self.expression(operand)?));
        }
        Ok(self.add(Node::Chain(first, lowered), id))
    }

    fn interpolated(&mut self, id: Id, parts: &[TextPart]) -> Result<NodeId> {
        let mut links = Vec::with_capacity(parts.len());
        for part in parts {
            let node = match *part {
                TextPart::Piece(span) => {
                    let place = if parts.len() == 1 { self.span(id) } else { span };
                    self.builder.constant(unescape(self.source.slice(span)).as_str(), place)
                }
                TextPart::Hole(hole) => self.value(hole)?,
            };
            links.push((BinaryOp::Add, node));
        }
        let first = match parts.first() {
            Some(TextPart::Piece(_)) => links.remove(0).1,
            _ => self.add(Node::Constant(Value::from("")), id),
        };
        Ok(if links.is_empty() { first } else { self.add(Node::Chain(first, links), id) })
    }

    fn statistic(
        &mut self,
        id: Id,
        statistic: Statistic,
        roll: Id,
        percent: Option<NodeId>,
    ) -> Result<NodeId> {
        let roll = self.attempt(|this| this.value(roll))?;
        let node = self.add(Node::Statistic(statistic, roll, percent), id);
        Ok(self.shown_by_value(node))
    }

    fn function(&mut self, id: Id, function: Function, arguments: &[Id]) -> Result<NodeId> {
        match (function, arguments) {
            (Function::Median, &[roll]) => {
                let half = self.builder.constant(50, self.span(id));
                return self.statistic(id, Statistic::Percentile, roll, Some(half));
            }
            (Function::OfOdds(Statistic::Percentile), &[roll, percent]) => {
                let percent = self.value(percent)?;
                return self.statistic(id, Statistic::Percentile, roll, Some(percent));
            }
            (Function::OfOdds(statistic), &[roll]) if statistic != Statistic::Percentile => {
                return self.statistic(id, statistic, roll, None);
            }
            _ => {}
        }
        let name: String = self.text_of(id).chars().take_while(char::is_ascii_alphabetic).collect();
        let name = name.to_ascii_lowercase();
        self.say_with(Role::Plain, |_| name.clone());
        let node = match (function, arguments) {
            (Function::Unary(operator), &[only]) => Node::Unary(operator, self.enclosed("(", only, ")")?),
            (Function::Extreme(end), &[list]) => {
                Node::Measure(Measure::Extreme(end), self.between("(", ")", |this| this.listed(list))?)
            }
            (Function::Extreme(end), [_, _, ..]) => {
                let operator = BinaryOp::extreme(end);
                let operands = self.between("(", ")", |this| this.joined(arguments, ", "))?;
                Node::Chain(operands[0], operands[1..].iter().map(|&operand| (operator, operand)).collect())
            }
            _ => {
                let takes = match function {
                    Function::Extreme(_) => "a list, or several numbers",
                    Function::Unary(_) => "one number",
                    Function::OfOdds(Statistic::Percentile) => {
                        "a roll and a percentage, as in `percentile(3d6, 90)`"
                    }
                    Function::OfOdds(_) | Function::Median => "one roll",
                };
                return Err(self.blame(id, Error::new(Code::Arguments, format!("`{name}` takes {takes}"))));
            }
        };
        Ok(self.add(node, id))
    }
}
