//! What each kind of node does when it is rolled.

use super::record::Standing;
use super::stack::Entry;
use super::{Frame, Roller, Stack, Want, cost};
use crate::error::Result;
use crate::ir::{Node, NodeId, StackOp, rules};
use crate::pool::Measure;
use crate::transcript::Section;
use crate::value::{List, Record, Value};

impl Roller<'_> {
    pub(super) fn node(&mut self, frame: &mut Frame<'_>, id: NodeId, want: Want) -> Result<Value> {
        self.budget.spend(1)?;
        let program = frame.program;
        self.effects += u64::from(matches!(program[id], Node::Stack(_) | Node::Command(_)));
        match &program[id] {
            Node::Constant(value) => Ok(value.clone()),
            Node::Unary(operator, operand) => operator.apply(&self.total(frame, *operand)?),
            Node::Chain(first, links) => {
                let mut result = self.total(frame, *first)?;
                for &(operator, operand) in links {
                    let operand = self.total(frame, operand)?;
                    result = operator.apply(&result, &operand)?;
                    self.budget.spend(cost::operator(&operand, &result))?;
                }
                Ok(result)
            }
            Node::Logic { stops_at, operands } => {
                for &operand in operands {
                    if self.holds(frame, operand)? == *stops_at {
                        return Ok((*stops_at).into());
                    }
                }
                Ok((!stops_at).into())
            }
            Node::Pool(pool) => self.pool(frame, pool, want, false),
            Node::Measure(Measure::Sum, operand) => self.total(frame, *operand),
            Node::Measure(measure, operand) => {
                let list = self.whole(frame, *operand)?.into_list();
                self.measure(*measure, &list)
            }
            Node::Local(slot) => self.local(frame, *slot),
            Node::Global(global) => self.global(frame, global),
            Node::Update(name, operator, amount) => self.update(frame, name, *operator, *amount),
            Node::Deal(name, count) => self.deal(frame, name, *count),
            Node::Element(list, position) => {
                let (list, position) = (self.whole(frame, *list)?.into_list(), self.total(frame, *position)?);
                let index = List::index(position.to_whole("a position")?, list.items().len() as u64)?;
                Ok(list.items()[index as usize].value.clone())
            }
            Node::Replace { list, position, value } => {
                let (list, position) = (self.whole(frame, *list)?.into_list(), self.total(frame, *position)?);
                self.budget.spend(cost::ELEMENT * list.items().len() as u64)?;
                list.replaced(position.to_whole("a position")?, self.total(frame, *value)?).map(Value::List)
            }
            Node::Record(fields) => {
                self.budget.spend(cost::FIELD * fields.len() as u64)?;
                let fields =
                    fields.iter().map(|(name, value)| Ok((name.clone(), self.total(frame, *value)?)));
                Record::new(fields.collect::<Result<_>>()?).map(Value::Record)
            }
            Node::Field(record, name) => self.field(frame, *record, name),
            Node::SetLocal(slot, operand) => {
                let value = self.whole(frame, *operand)?;
                frame.locals[slot.index()] = Some(value.clone());
                Ok(value)
            }
            Node::SetGlobal(name, lifetime, operand) => self.save(frame, name, *lifetime, *operand),
            Node::Through(owner, inner) => self.through(frame, *owner, *inner),
            Node::Push(operand) => {
                let before = self.dice_rolled;
                let value = self.lasting(frame, *operand)?;
                self.budget.spend(cost::PUSH)?;
                self.stack.push(Entry { value: value.clone(), is_roll: self.dice_rolled > before });
                Ok(value)
            }
            Node::Stack(operation) => self.on_stack(*operation),
            Node::Sequence(steps) => steps.iter().try_fold(Value::ZERO, |_, &step| self.whole(frame, step)),
            Node::If { branches, otherwise } => {
                for &(condition, body) in branches {
                    if self.holds(frame, condition)? {
                        return self.whole(frame, body);
                    }
                }
                self.whole(frame, *otherwise)
            }
            Node::Loop { condition, body, starts_with } => {
                self.looping(frame, *condition, *body, *starts_with)
            }
            Node::Repeat { count, body } => self.repeat(frame, *count, *body),
            Node::Case { subject, lookup, arms } => {
                let subject = self.total(frame, *subject)?;
                self.budget.spend(2 + cost::text(&subject))?;
                self.whole(frame, arms[lookup.arm(&subject)])
            }
            Node::For(each) => self.for_each(frame, each),
            Node::Attempt(body) => self.attempt(frame, *body, want),
            Node::Given(condition) => self.given(frame, *condition),
            Node::Statistic(statistic, operand, percent) => {
                let percent = percent.map(|percent| self.total(frame, percent)).transpose()?;
                self.statistic(frame, *statistic, *operand, percent)
            }
            Node::Choice(choice) => self.choice(frame, choice),
            Node::Boosted(boost, body) => self.boosted(frame, *boost, *body, want),
            Node::Annotated { shown, .. } if self.is_recording => self.evaluate(frame, *shown, want),
            Node::Annotated { plain: operand, .. } | Node::Named(_, operand) => {
                self.evaluate(frame, *operand, want)
            }
            Node::Call(callee, arguments) if matches!(self.standing, Standing::InBody { .. }) => {
                self.in_section(Section::Call, |roller| roller.call(frame, id, callee, arguments))
            }
            Node::Call(callee, arguments) => self.call(frame, id, callee, arguments),
            Node::Operand(operand) => {
                let standing = std::mem::take(&mut self.standing);
                let value = self.scoped(|roller| roller.whole(frame, *operand));
                self.standing = standing;
                value
            }
            Node::Fail(error) => Err(error.clone()),
            Node::Print(print) => self.print(frame, id, print),
            Node::Body(statements) => self.body(frame, *statements),
            Node::Display(operand) => self.alone(frame, *operand, Section::Display),
            Node::Marked(mark, operand) => self.marked(frame, *mark, *operand, want),
            Node::Command(command) => self.command(frame, command),
            Node::Inquiry(inquiry) => self.inquiry(frame, inquiry),
        }
    }

    fn on_stack(&mut self, operation: StackOp) -> Result<Value> {
        if let (StackOp::TopList, Some((above, list))) = (operation, self.stack.top_list()) {
            self.budget.spend(above as u64 / 4)?;
            return Ok(list.clone());
        }
        let top = match operation {
            StackOp::Top => self.stack.entries().next().cloned(),
            StackOp::TopList => {
                self.budget.spend(self.stack.entries().count() as u64 / 4)?;
                self.stack.entries().next().cloned()
            }
            StackOp::Pop => self.stack.pop(),
            StackOp::Swap => self.stack.pop().zip(self.stack.pop()).map(|(top, below)| {
                self.stack.push(top);
                self.stack.push(below.clone());
                below
            }),
            StackOp::Clear => {
                self.stack = Stack::default();
                return Ok(Value::ZERO);
            }
        };
        top.map(|entry| entry.value).ok_or_else(rules::empty_stack)
    }
}
