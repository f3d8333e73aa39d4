//! A procedure is checked once for each way in which it is called, and a call is linked to the copy that spells out
//! what the procedure means for those arguments.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Checker;
use super::amounts::Inputs;
use super::flow::{Changes, Place};
use super::frame::{Counts, Frame, Setting};
use super::kind::Kind;
use super::shape::Shape;
use crate::error::{Error, Result};
use crate::ir::{Callee, CheckedCall, CheckedCopy, Node, NodeId, Program};

/// Beyond so many ways of calling one procedure, its arguments count as unknown. That keeps the check linear.
const MOST_VARIANTS: usize = 24;
/// Each guess at the result of a recursive call may have all below it checked again, so a statement makes only so many.
const MOST_GUESSES: usize = 16;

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
    pub(super) summary: Option<Arc<Summary>>,
    /// What a recursive call is taken to give meanwhile. `None` until there is one.
    guess: Option<Guess>,
    edited: Option<Program>,
    calls: Vec<(NodeId, VariantId)>,
}

/// What a recursive call is taken to do. The default is that nothing is known of it.
#[derive(Clone, Default, PartialEq)]
struct Guess {
    result: Kind,
    rolls: bool,
}

impl Guess {
    /// `[]` takes on the shape of any list that the procedure builds from it.
    fn first() -> Self {
        Self { result: Kind::empty_list(), rolls: false }
    }

    /// The guess to check the procedure with again, unless its `summary` bears this one out. Guesses only widen,
    /// and a result that is no list counts as unknown, so they soon settle.
    fn improved(self, summary: &Summary) -> Option<Self> {
        let Kind { shape, types, size, is_rolled, is_sum_of_dice, is_sequence, .. } =
            self.result.join(&summary.result);
        // The `[]` has hidden the size, and several rules spare a lone die.
        let size = if self.result.shape == Shape::Empty { Some(1) } else { size };
        let result = Kind { shape, types, size, is_rolled, is_sum_of_dice, is_sequence, ..Kind::default() };
        let better = match shape {
            Shape::List { .. } => Self { result, rolls: self.rolls || summary.counts.rolls > 0 },
            _ => Self::default(),
        };
        (better != self).then_some(better)
    }
}

/// What a caller needs to know of a procedure.
pub(super) struct Summary {
    result: Kind,
    refusal: Option<Error>,
    counts: Counts,
    /// The summary holds only while these places have these kinds.
    outer_reads: FxHashMap<Place, Kind>,
    changes: Changes,
    pub(super) damage_inputs: Inputs,
    is_blind: bool,
    is_opaque: bool,
}

impl Checker<'_> {
    /// The program of a procedure that has been called so far.
    pub(super) fn checked_program(&self, callee: &Callee) -> Option<&Program> {
        Some(&self.variants[*self.variants_of.get(callee)?.first()?].original)
    }

    pub(super) fn variant(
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
            guess: None,
            edited: None,
            calls: Vec::new(),
        });

        let creature_branches = self.creature_branches;
        loop {
            let summary = self.check_variant(id, &arguments, is_blind);
            let variant = &mut self.variants[id];
            variant.guess = variant.guess.take().and_then(|guess| guess.improved(&summary));
            if variant.guess.is_none() {
                variant.summary = Some(Arc::new(summary));
                return id;
            }
            // The variants that were added meanwhile may rest on the wrong guess.
            self.variants.truncate(id + 1);
            self.variants_of.values_mut().for_each(|known| known.retain(|&other| other <= id));
            self.creature_branches = creature_branches;
        }
    }

    fn check_variant(&mut self, id: VariantId, arguments: &[Option<Kind>], is_blind: bool) -> Summary {
        let (program, setting) = (self.variants[id].original.clone(), self.variants[id].setting);
        let frame = Frame { is_blind, ..Frame::new(program.clone(), setting, self.frame.depth + 1) };
        let caller = std::mem::replace(&mut self.frame, frame);
        let (mut result, mut changes, damage_inputs) = self.program(arguments);
        self.refuse_seeming_change(program.root);
        let Frame { edited, refusal, mut counts, outer_reads, is_opaque, calls, .. } =
            std::mem::replace(&mut self.frame, caller);
        counts.effects = counts.outer_effects();
        changes.retain(|place, _| matches!(place, Place::Global(_)));
        // Two calls may each draw from a plain list, since neither can mean to keep the other's cards out.
        changes.values_mut().for_each(|kind| kind.is_drawn_from = false);
        for kind in changes.values_mut().chain([&mut result]) {
            (kind.summands, kind.is_rolled_argument) = (kind.summands.returned_to(self.frame.depth), false);
        }
        (self.variants[id].edited, self.variants[id].calls) = (edited, calls);
        Summary { result, refusal, counts, outer_reads, changes, damage_inputs, is_blind, is_opaque }
    }

    /// The result of a call of a procedure that is still being checked.
    pub(super) fn recursive(&mut self, id: VariantId) -> Kind {
        let stack_read = self.frame.reads.latest_of_stack;
        self.opaque();
        let variant = &mut self.variants[id];
        if !variant.may_read_stack {
            self.frame.reads.latest_of_stack = stack_read;
        }
        let guess = variant.guess.get_or_insert_with(|| {
            self.guesses += 1;
            if self.guesses <= MOST_GUESSES { Guess::first() } else { Guess::default() }
        });
        self.frame.counts.rolls += u64::from(guess.rolls);
        guess.result.clone()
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
    pub(super) fn apply(&mut self, summary: &Summary) -> Kind {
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
