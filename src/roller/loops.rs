//! What runs many times: `while`, `repeat`, `for`, and a block that `given` starts again.

use super::{Frame, Roller, Want, cost};
use crate::error::{Code, Error, Result, with_commas};
use crate::ir::{Binding, For, LoopStart, Node, NodeId, rules};
use crate::limits;
use crate::pool::{Face, count_faces, subsets};
use crate::transcript::Section;
use crate::value::{End, Item, List, Value};

impl Roller<'_> {
    pub(super) fn looping(
        &mut self,
        frame: &mut Frame<'_>,
        condition: NodeId,
        body: NodeId,
        start: LoopStart,
    ) -> Result<Value> {
        for pass in 1u64.. {
            let before = (pass.is_power_of_two() && pass > 2)
                .then(|| (self.effects + self.dice_rolled, frame.locals.clone()));
            if (pass > 1 || start == LoopStart::Condition) && !self.holds(frame, condition)? {
                break;
            }
            self.whole(frame, body)?;
            // After a pass that changed nothing, every pass is the same until the steps run out.
            if before.is_some_and(|(effects, locals)| {
                effects == self.effects + self.dice_rolled && locals == frame.locals
            }) {
                self.budget.spend(limits::STEPS)?;
            }
        }
        Ok(Value::ZERO)
    }

    pub(super) fn repeat(&mut self, frame: &mut Frame<'_>, count: NodeId, body: NodeId) -> Result<Value> {
        let count = rules::repeat_count(&self.total(frame, count)?)
            .map_err(|error| frame.program.blame(count, error))?;
        self.passes(frame, count, &[], body, |_, _| {})
    }

    pub(super) fn for_each(
        &mut self,
        frame: &mut Frame<'_>,
        For { lists, binding, body }: &For,
    ) -> Result<Value> {
        let lists =
            lists.iter().map(|&list| Ok(self.whole(frame, list)?.into_list())).collect::<Result<Vec<_>>>()?;
        match binding {
            Binding::Element(slot) => {
                let items = lists[0].items();
                self.passes(frame, items.len() as u64, items, *body, |locals, pass| {
                    locals[slot.index()] = Some(items[pass].value.clone());
                })
            }
            Binding::Subset(slot) => {
                let subsets = subsets(&lists[0])?;
                self.budget.spend(subsets.iter().map(|subset| subset.items().len() as u64).sum())?;
                self.passes(frame, subsets.len() as u64, &[], *body, |locals, pass| {
                    locals[slot.index()] = Some(Value::List(subsets[pass].clone()));
                })
            }
            Binding::Face { face, counts, first } => {
                let elements = || lists.iter().flat_map(List::iter);
                self.budget.spend(8 * elements().count() as u64 + cost::texts(elements()))?;
                let mut faces: Vec<Face> = count_faces(elements()).into_keys().collect();
                if *first == End::Highest {
                    faces.reverse();
                }
                let shown: Vec<_> = lists.iter().map(|list| count_faces(list.iter())).collect();
                self.passes(frame, faces.len() as u64, &[], *body, |locals, pass| {
                    locals[face.index()] = Some(faces[pass].0.clone());
                    for (slot, shown) in counts.iter().zip(&shown) {
                        locals[slot.index()] =
                            Some(shown.get(&faces[pass]).map_or(0, |&count| count as i64).into());
                    }
                })
            }
        }
    }

    /// The list of the totals of `count` runs of `body`, each after `bind` has set its variables.
    /// `elements` are those that the passes are for, if there is one each.
    fn passes(
        &mut self,
        frame: &mut Frame<'_>,
        count: u64,
        elements: &[Item],
        body: NodeId,
        bind: impl Fn(&mut [Option<Value>], usize),
    ) -> Result<Value> {
        // The stack is put back after each pass, so the last push would be wasted.
        let body = if let Node::Push(value) = frame.program[body] { value } else { body };
        let mut totals = Vec::new();
        for pass in 1..=count {
            self.budget.spend(cost::ELEMENT)?;
            bind(&mut frame.locals, pass as usize - 1);
            let creature = elements.get(pass as usize - 1).filter(|it| it.value.as_creature().is_some());
            let label = creature.map_or(Value::from(pass as i64), |it| it.value.clone());
            let section = Section::Pass { label, is_last: pass == count };
            let value =
                self.in_section(section, |roller| roller.scoped(|roller| roller.total(frame, body)))?;
            totals.push(Item { value, die: None });
        }
        Ok(Value::List(List::new(totals)))
    }

    pub(super) fn given(&mut self, frame: &mut Frame<'_>, condition: NodeId) -> Result<Value> {
        self.is_rejected = !self.holds(frame, condition)?;
        if self.is_rejected { Err(rules::never_holds()) } else { Ok(Value::ZERO) }
    }

    /// Runs `body` until every `given` in it holds, taking back all that each failed pass did.
    pub(super) fn attempt(&mut self, frame: &mut Frame<'_>, body: NodeId, want: Want) -> Result<Value> {
        self.budget.spend(frame.locals.len() as u64 / cost::LOCALS_PER_STEP)?;
        let locals = frame.locals.clone();
        let stack = self.stack.clone();
        let standing = self.standing;
        let (events, dice) = (self.transcript.events.len(), self.transcript.dice.len());
        let rolled = self.dice_rolled;
        let mut failures = 0;
        loop {
            self.host.begin_attempt();
            let value = self.evaluate(frame, body, want);
            self.host.end_attempt(value.is_ok());
            if !std::mem::take(&mut self.is_rejected) || self.dice_rolled == rolled {
                return value.map_err(|error| if failures > 0 { too_rare(error, failures) } else { error });
            }
            failures += 1;
            self.budget
                .spend(cost::ATTEMPT + locals.len() as u64)
                .map_err(|error| too_rare(error, failures))?;
            frame.locals.clone_from(&locals);
            (self.stack, self.dice_rolled, self.standing) = (stack.clone(), rolled, standing);
            self.budget.release(2 * size_of_val(&self.transcript.dice[dice..]));
            self.transcript.truncate(events, dice);
            self.forget_dice_from(dice);
        }
    }
}

/// Says why a block ran into a limit.
fn too_rare(error: Error, failures: u64) -> Error {
    if error.code() != Code::Limit {
        return error;
    }
    let message =
        format!("the condition of `given` failed {} times, and may never hold", with_commas(failures));
    error.with_message(message).with_help("`odds` of the same roll gives its chance")
}
