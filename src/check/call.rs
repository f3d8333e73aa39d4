//! Calls, and the kinds that their arguments have inside the procedure.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::frame::Setting;
use super::kind::Kind;
use super::origin::Origin;
use super::summands::{self, Summands};
use super::{Checker, Want};
use crate::error::Code;
use crate::ir::{Callee, Definition, Holding, Node, NodeId, Passing, Program};
use crate::{limits, table};

impl Checker<'_> {
    /// A script may call what it has defined itself.
    pub(super) fn define(&mut self, definition: &Definition) {
        self.variants_of.remove(&Callee::Procedure(definition.name.clone()));
        self.defined.insert(definition.name.clone(), definition.clone());
    }

    /// The program that a call runs, if it has anything to check. Running it reports any other fault.
    pub(super) fn load(&mut self, callee: &Callee) -> Option<Arc<Program>> {
        match callee {
            Callee::Procedure(name) if let Some(definition) = self.defined.get(name) => {
                self.context.compile(definition).ok()
            }
            Callee::Check(_) | Callee::Macro(_) => None,
            _ => match self.context.program(callee) {
                Ok(program) => Some(program)
                    .filter(|it| it.is_in_shell_language || it.nodes().any(super::calls_procedure)),
                Err(error) => {
                    if error.code() == Code::Ambiguous {
                        self.frame.refusal.get_or_insert(error);
                    }
                    None
                }
            },
        }
    }

    /// Whether `program` is the one in hand. One that a script defines is compiled anew for each call.
    pub(super) fn is_being_checked(&self, program: &Program) -> bool {
        std::ptr::eq(program, &*self.frame.program) || program.source.text == self.frame.program.source.text
    }

    pub(super) fn first_parameter_of(&self, callee: &Callee) -> Option<String> {
        let program = self.checked_program(callee)?;
        program.slots[program.parameters.first()?.slot.index()].as_ref().map(ToString::to_string)
    }

    /// The call `id` as it is by now, since the use of a table may have changed it.
    pub(super) fn call_at(&self, id: NodeId) -> Option<(Callee, Vec<NodeId>)> {
        match &self.current()[id] {
            Node::Call(callee, arguments) => Some((callee.clone(), arguments.clone())),
            _ => None,
        }
    }

    pub(super) fn call(&mut self, id: NodeId, want: Want) -> Kind {
        let caller = self.frame.program.clone();
        match (self.call_at(id), &caller[id]) {
            (Some((callee, _)), Node::Call(_, written)) => self.call_to(id, (id, &callee, written), want),
            _ => self.opaque(),
        }
    }

    /// Checks a `call` that runs in the place of the node `id`, with the arguments that are `written` there.
    pub(super) fn call_to(
        &mut self,
        id: NodeId,
        (call, callee, written): (NodeId, &Callee, &[NodeId]),
        want: Want,
    ) -> Kind {
        let caller = self.frame.program.clone();
        let program = self.load(callee).filter(|_| self.frame.depth < limits::CALLS);
        let matched = program.as_ref().and_then(|program| caller.match_arguments(written, program).ok());
        let (Some(program), Some(matched)) = (&program, matched) else {
            written.iter().for_each(|&argument| _ = self.node(argument, Want::Whole));
            self.frame.counts.rolls += 1;
            let is_check = self.is_check_in_other_notation(callee);
            return Kind { d20: self.d20(is_check), ..self.opaque() };
        };
        let passed = Vec::from_iter(matched.iter().map(|&(parameter, argument)| (parameter.slot, argument)));
        let mut kinds = FxHashMap::default();
        for (parameter, argument) in matched {
            let rolls = self.frame.counts.rolls;
            let kind = match parameter.passing {
                Passing::Roll => {
                    self.refuse_bonus_as_roll(argument);
                    self.maybe(|this| this.rolled_argument(argument, callee, program))
                }
                _ => self.node(argument, Want::Whole),
            };
            self.refuse_comparison_as_named_argument(argument, program);
            if table::is_table(program) {
                self.refuse_percentage_as_amount(argument, &kind);
                self.refuse_bonus_as_row(id, argument);
                self.refuse_zeros_as_row(argument);
            }
            let is_summed = self.is_written_as_sum(argument);
            let is_dice =
                self.frame.counts.rolls > rolls && (kind.has_dice() || !kind.is_list()) && !is_summed;
            let is_rolled_argument = is_dice || kind.is_rolled_argument && self.is_variable(argument);
            let mut summands = if is_dice { kind.summands.keeping(0) } else { kind.summands };
            // The `$hp - 1d6` that a procedure passes to itself is its next state, and no roll to be made again.
            if is_dice && parameter.passing != Passing::Roll && !self.is_being_checked(program) {
                let roll = summands::argument(self.frame.depth, parameter.slot);
                let name = program.slots[parameter.slot.index()].clone().filter(|_| roll != 0);
                self.parameters.extend(name.map(|name| (roll, name)));
                summands.added |= roll;
            }
            // `d8` or `6d6` may only describe dice. Up to three, as in `2d6`, are more likely rolled for a number.
            let is_description = kind.is_description
                || kind.is_dice()
                    && (self.starts_with(argument, &['d', 'D']) || kind.size > Some(3))
                    && self.is_dice_term(argument);
            let holding = self.global_read_by(argument).map(|name| self.context.holding(&name));
            let is_copy = matches!(holding, Some(Holding::Counter(_)))
                || self.is_variable(argument) && kind.is_record();
            let origin = if is_copy { Origin::Copy } else { kind.origin.clone() };
            kinds.insert(
                parameter.slot,
                Kind { is_rolled_argument, origin, is_description, summands, ..kind.as_argument() },
            );
        }
        // A roll can count again only if it is passed on whole, as in `.fight($hp - $damage, $damage)`.
        let whole = kinds
            .values()
            .filter(|it| it.is_rolled_argument)
            .fold(0, |all, it| all | it.summands.arguments());
        kinds.values_mut().for_each(|kind| kind.summands = kind.summands.keeping(whole));
        let is_rolled = kinds.values().any(|kind| kind.is_rolled);
        let arguments = program.parameters.iter().map(|parameter| kinds.remove(&parameter.slot)).collect();
        let want = if want == Want::Total { want } else { Want::Whole };
        let follows_picked_d20 = self.frame.has_picked_d20;
        let setting = Setting { want, crit: self.crit_in_call(id), follows_picked_d20, ..self.frame.setting };
        let variant = self.variant(callee, program, setting, arguments);
        self.frame.calls.push((call, variant));
        let summary = self.variants[variant].summary.clone();
        if setting.crit.is_some() {
            self.note_arguments(id, program, &passed, summary.as_ref().map(|it| &it.damage_inputs));
        }
        let result = match summary {
            Some(summary) => self.apply(&summary),
            None => Kind {
                summands: Summands::of(whole).returned_to(self.frame.depth),
                ..self.recursive(variant)
            },
        };
        let result = self.result_of_table(callee, program).unwrap_or(result);
        // The 0 that a procedure gives is its result, as the damage of a miss is.
        let has_filler = result.has_filler && (result.is_list() || result.is_assigned);
        Kind { is_result: true, has_filler, is_rolled: is_rolled || result.is_rolled, ..result }
    }

    /// Whether a procedure in another notation, as a sheet's are, rolls a lone d20 and nothing else.
    fn is_check_in_other_notation(&mut self, callee: &Callee) -> bool {
        let Some(program) =
            self.context.program(callee).ok().filter(|it| !it.is_in_shell_language && !table::is_table(it))
        else {
            return false;
        };
        let targets = program.boost_targets(program.root, self.context, &FxHashSet::default());
        targets.is_ok_and(|targets| targets.lone_d20 && !targets.damage)
    }
}
