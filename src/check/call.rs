//! Calls. A procedure is checked once for each way in which it is called, and a call is linked to the copy that
//! spells out what the procedure means for those arguments.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::amounts::Inputs;
use super::flow::{Changes, Place};
use super::kind::Kind;
use super::origin::Origin;
use super::summands::{self, Summands};
use super::{Checker, Counts, Frame, Setting, Want};
use crate::error::{Code, Error, Result};
use crate::ir::{Callee, CheckedCall, CheckedCopy, Definition, Holding, Node, NodeId, Passing, Program};
use crate::{limits, table};

/// Beyond so many ways of calling one procedure, its arguments count as unknown. That keeps the check linear.
const MOST_VARIANTS: usize = 24;

pub(super) type VariantId = usize;

/// One way of calling a procedure.
pub(super) struct Variant {
    callee: Callee,
    original: Arc<Program>,
    setting: Setting,
    /// One for each parameter. `None` takes its default.
    arguments: Vec<Option<Kind>>,
    /// Whether it may look at the results before it, by itself or in another procedure.
    may_read_stack: bool,
    /// `None` while it is being checked, which a recursive call finds.
    summary: Option<Arc<Summary>>,
    edited: Option<Program>,
    calls: Vec<(NodeId, VariantId)>,
}

/// What a caller needs to know of a procedure.
struct Summary {
    result: Kind,
    refusal: Option<Error>,
    counts: Counts,
    /// The summary holds only while these places have these kinds.
    outer_reads: FxHashMap<Place, Kind>,
    changes: Changes,
    damage_inputs: Inputs,
    is_blind: bool,
    is_opaque: bool,
}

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

    /// The program of a procedure that has been called so far.
    pub(super) fn checked_program(&self, callee: &Callee) -> Option<&Program> {
        Some(&self.variants[*self.variants_of.get(callee)?.first()?].original)
    }

    pub(super) fn first_parameter_of(&self, callee: &Callee) -> Option<String> {
        let program = self.checked_program(callee)?;
        program.slots[program.parameters.first()?.slot.index()].as_ref().map(ToString::to_string)
    }

    /// The call `id` as it is by now, since the use of a table may have changed it.
    pub(super) fn call_at(&self, id: NodeId) -> Option<(Callee, Vec<NodeId>)> {
        match &self.frame.edited.as_ref().unwrap_or(&self.frame.program)[id] {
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
            // Up to three dice may well be rolled for a number of shots.
            let is_description = kind.is_description
                || kind.is_dice()
                    && (self.starts_with(argument, &['d', 'D']) || kind.size > Some(3))
                    && self.frame.program[self.bare(argument)].is_dice();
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
        let setting = Setting { want, crit: self.crit_in_call(id), ..self.frame.setting };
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

    /// A call of a procedure that is still being checked.
    fn recursive(&mut self, variant: VariantId) -> Kind {
        let stack_read = self.frame.reads.latest_of_stack;
        let kind = self.opaque();
        if !self.variants[variant].may_read_stack {
            self.frame.reads.latest_of_stack = stack_read;
        }
        kind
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

    fn variant(
        &mut self,
        callee: &Callee,
        program: &Arc<Program>,
        setting: Setting,
        mut arguments: Vec<Option<Kind>>,
    ) -> VariantId {
        let known = self.variants_of.get(callee).cloned().unwrap_or_default();
        let is_blind = known.len() >= MOST_VARIANTS;
        if is_blind {
            arguments.fill(Some(Kind::default()));
        }
        if let Some(id) = known.into_iter().find(|&id| self.fits(id, setting, &arguments)) {
            return id;
        }
        let id = self.variants.len();
        self.variants_of.entry(callee.clone()).or_default().push(id);
        let may_read_stack = program.nodes().any(|node| match node {
            Node::Call(called, _) => called != callee,
            _ => matches!(node, Node::Stack(_)),
        });
        let (callee, original) = (callee.clone(), program.clone());
        self.variants.push(Variant {
            callee,
            original,
            setting,
            arguments: arguments.clone(),
            may_read_stack,
            summary: None,
            edited: None,
            calls: Vec::new(),
        });
        let frame = Frame { is_blind, ..Frame::new(program.clone(), setting, self.frame.depth + 1) };
        let caller = std::mem::replace(&mut self.frame, frame);
        let (mut result, mut changes, damage_inputs) = self.program(&arguments);
        self.refuse_seeming_change(program.root);
        let Frame { edited, refusal, mut counts, local_effects, outer_reads, is_opaque, calls, .. } =
            std::mem::replace(&mut self.frame, caller);
        counts.effects -= local_effects;
        changes.retain(|place, _| matches!(place, Place::Global(_)));
        // Each call draws afresh.
        changes.values_mut().for_each(|kind| kind.is_drawn_from = false);
        for kind in changes.values_mut().chain([&mut result]) {
            (kind.summands, kind.is_rolled_argument) = (kind.summands.returned_to(self.frame.depth), false);
        }
        let summary =
            Summary { result, refusal, counts, outer_reads, changes, damage_inputs, is_blind, is_opaque };
        let variant = &mut self.variants[id];
        (variant.summary, variant.edited, variant.calls) = (Some(Arc::new(summary)), edited, calls);
        id
    }

    fn fits(&mut self, id: VariantId, setting: Setting, arguments: &[Option<Kind>]) -> bool {
        let variant = &self.variants[id];
        if variant.setting != setting || variant.arguments != arguments {
            return false;
        }
        variant.summary.clone().is_none_or(|summary| {
            summary.is_blind
                || summary.outer_reads.iter().all(|(place, kind)| self.peek(place).0.as_argument() == *kind)
        })
    }

    /// Does to the caller what the procedure does, and gives its result.
    fn apply(&mut self, summary: &Summary) -> Kind {
        for place in summary.outer_reads.keys() {
            self.read(place.clone());
            if !matches!(place, Place::Global(_)) {
                self.frame.reads.read(Place::Top);
            }
        }
        summary.changes.iter().for_each(|(place, kind)| self.set(place.clone(), kind.clone()));
        if summary.is_opaque {
            self.opaque();
        }
        let frame = &mut self.frame;
        frame.refusal = frame.refusal.take().or_else(|| summary.refusal.clone());
        frame.counts.rolls += summary.counts.rolls.min(1);
        frame.counts.damage += summary.counts.damage.min(1);
        frame.counts.edges += summary.counts.edges.min(1);
        frame.counts.d20s += summary.counts.d20s.min(2);
        frame.counts.effects += summary.counts.effects.min(1);
        frame.counts.changes += summary.counts.changes.min(1);
        summary.result.clone()
    }

    /// The checked statement. Its calls are linked only to procedures in or below which something was spelled out.
    pub(super) fn finish(self) -> Result<Program> {
        let Self { frame, variants, .. } = self;
        frame.refusal.map_or(Ok(()), Err)?;
        let mut callers = vec![Vec::new(); variants.len()];
        for (id, variant) in variants.iter().enumerate() {
            variant.calls.iter().for_each(|&(_, called)| callers[called].push(id));
        }
        let mut copies: Vec<Option<CheckedCopy>> = vec![None; variants.len()];
        let mut waiting: Vec<_> = (0..variants.len()).filter(|&id| variants[id].edited.is_some()).collect();
        while let Some(id) = waiting.pop() {
            if copies[id].replace(Arc::default()).is_none() {
                waiting.extend(&callers[id]);
            }
        }
        let linked = |original: &Program, edited: Option<&Program>, calls: &[(NodeId, VariantId)]| {
            let mut program = edited.unwrap_or(original).clone();
            for &(call, id) in calls {
                if let (Some(copy), Node::Call(_, arguments)) = (&copies[id], &program[call]) {
                    let link =
                        CheckedCall { callee: variants[id].callee.clone(), copy: Arc::downgrade(copy) };
                    program.replace(call, Node::Call(Callee::Checked(Arc::new(link)), arguments.clone()));
                }
            }
            program
        };
        for (variant, copy) in variants.iter().zip(&copies) {
            if let Some(copy) = copy {
                copy.get_or_init(|| {
                    Arc::new(linked(&variant.original, variant.edited.as_ref(), &variant.calls))
                });
            }
        }
        if frame.edited.is_none() && copies.iter().all(Option::is_none) {
            return Ok(Arc::unwrap_or_clone(frame.program));
        }
        let mut program = linked(&frame.program, frame.edited.as_ref(), &frame.calls);
        program.copies = copies.into_iter().flatten().collect();
        Ok(program)
    }
}
