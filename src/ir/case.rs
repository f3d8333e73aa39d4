//! `case`: a search among sorted bounds where its patterns are constants, and otherwise a row of tests.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Builder, Node, NodeId, Pool, Slot};
use crate::source::Span;
use crate::value::{BinaryOp, Comparison, Test, Value};

/// Finds the first arm that a value matches.
#[derive(Debug)]
pub(crate) struct Lookup {
    /// Every value that a pattern names, ascending.
    bounds: Vec<Value>,
    /// The arm for what lies below each bound and for the bound itself, then for what lies above the last.
    arms: Vec<usize>,
    otherwise: usize,
    /// The first arm for each text with capitals, by its lower case, which is how a creature is labelled.
    arms_in_lower_case: FxHashMap<String, usize>,
}

impl Lookup {
    /// `None` if a pattern is not a value or a range of numbers.
    pub(crate) fn new(arms: &[Vec<Test>]) -> Option<Self> {
        let mut bounds: Vec<_> = arms.iter().flatten().flat_map(Test::targets).cloned().collect();
        bounds.sort_by(Value::rank);
        bounds.dedup_by(|a, b| a.rank(b).is_eq());
        let mut lookup = Self {
            arms: vec![arms.len(); 2 * bounds.len() + 1],
            bounds,
            otherwise: arms.len(),
            arms_in_lower_case: FxHashMap::default(),
        };
        let mut unclaimed = BTreeSet::new();
        unclaimed.extend(0..lookup.arms.len());
        for (arm, patterns) in arms.iter().enumerate() {
            for pattern in patterns {
                let claimed = lookup.segments(pattern)?;
                if let Test::Compare(_, Value::Text(text)) = pattern
                    && text.contains(char::is_uppercase)
                {
                    lookup.arms_in_lower_case.entry(text.to_lowercase()).or_insert(arm);
                }
                while let Some(&segment) =
                    unclaimed.range(claimed.start..).next().filter(|&&it| it < claimed.end)
                {
                    unclaimed.remove(&segment);
                    lookup.arms[segment] = arm;
                }
            }
        }
        Some(lookup)
    }

    pub(crate) fn bounds(&self) -> &[Value] {
        &self.bounds
    }

    fn segment(&self, value: &Value) -> usize {
        self.bounds
            .binary_search_by(|bound| bound.rank(value))
            .map_or_else(|gap| 2 * gap, |bound| 2 * bound + 1)
    }

    fn segments(&self, pattern: &Test) -> Option<Range<usize>> {
        let at = |bound: &Value| bound.scalar_number().map(|_| self.segment(bound));
        let past_numbers = 2 * self.bounds.partition_point(|bound| bound.scalar_number().is_some()) + 1;
        Some(match pattern {
            Test::Compare(Comparison::Equal, value) => self.segment(value)..self.segment(value) + 1,
            Test::Compare(Comparison::Less, bound) => 0..at(bound)?,
            Test::Compare(Comparison::AtMost, bound) => 0..at(bound)? + 1,
            Test::Compare(Comparison::Greater, bound) => at(bound)? + 1..past_numbers,
            Test::Compare(Comparison::AtLeast, bound) => at(bound)?..past_numbers,
            Test::Between(low, high) => at(low)?..at(high)? + 1,
            _ => return None,
        })
    }

    /// The first arm that takes no value, since earlier ones take all that it names.
    pub(crate) fn shadowed_arm(&self) -> Option<usize> {
        self.first_arm_but(self.arms.iter().copied())
    }

    /// The first arm that takes no whole number from the least of `totals` to the greatest. If the roll `has_bonus`,
    /// the bands that are open at one end are there for other bonuses.
    pub(crate) fn arm_outside(&self, totals: (i128, i128), has_bonus: bool) -> Option<usize> {
        let open_bands = [i64::MIN, i64::MAX].map(|end| self.arm(&end.into()));
        self.first_arm_but(self.arms_within(totals).chain(open_bands.into_iter().filter(|_| has_bonus)))
    }

    /// Whether every whole number from the least of `totals` to the greatest has an arm.
    pub(crate) fn covers(&self, totals: (i128, i128)) -> bool {
        self.arms_within(totals).all(|arm| arm != self.otherwise)
    }

    fn first_arm_but(&self, taken: impl Iterator<Item = usize>) -> Option<usize> {
        let mut is_taken = vec![false; self.otherwise + 1];
        taken.for_each(|arm| is_taken[arm] = true);
        (0..self.otherwise).find(|&arm| !is_taken[arm])
    }

    /// Each stretch between two bounds has a whole number next to one of them, if it has any.
    fn arms_within(&self, (least, greatest): (i128, i128)) -> impl Iterator<Item = usize> {
        let bounds =
            self.bounds.iter().filter_map(Value::scalar_number).map(|bound| i128::from(bound.floor()));
        let wholes = bounds.flat_map(|bound| [bound - 1, bound, bound + 1]).chain([least, greatest]);
        let wholes = wholes.filter(move |whole| (least..=greatest).contains(whole));
        wholes.map(|whole| self.arm(&(whole.clamp(i64::MIN.into(), i64::MAX.into()) as i64).into()))
    }

    /// The number of the arm, which is one past the last if none matches.
    pub(crate) fn arm(&self, subject: &Value) -> usize {
        // A card or a creature equals the text that it prints as.
        if let Some(label) = subject.label() {
            let in_other_case = self.arms_in_lower_case.get(label).copied();
            return self.arm(&label.into()).min(in_other_case.unwrap_or(self.otherwise));
        }
        match self.segment(subject) {
            between if between % 2 == 0 && subject.scalar_number().is_none() => self.otherwise,
            segment => self.arms[segment],
        }
    }
}

impl Builder {
    /// Rolls `subject` once, and runs the first arm that has a pattern which its total passes.
    pub(crate) fn case(
        &mut self,
        subject: NodeId,
        arms: Vec<(Vec<Test<NodeId>>, NodeId)>,
        otherwise: NodeId,
        span: Span,
    ) -> NodeId {
        let constant = |pattern: &Test<NodeId>| {
            pattern
                .try_map(&mut |&id, _| self.as_constant(id).and_then(|value| value.total().ok()).ok_or(()))
                .ok()
        };
        let patterns: Option<Vec<_>> =
            arms.iter().map(|(patterns, _)| patterns.iter().map(constant).collect()).collect();
        if let Some(lookup) = patterns.and_then(|patterns| Lookup::new(&patterns)) {
            let arms = arms.into_iter().map(|(_, body)| body).chain([otherwise]).collect();
            return self.add(Node::Case { subject, lookup: Arc::new(lookup), arms }, span);
        }
        let slot = self.slot(None);
        let at = self.span(subject);
        let bind = self.add(Node::SetLocal(slot, subject), at);
        let branches = arms.into_iter().map(|(patterns, body)| {
            let operands = patterns.into_iter().map(|pattern| self.passes(slot, pattern, at)).collect();
            (self.add(Node::Logic { stops_at: true, operands }, span), body)
        });
        let choice = Node::If { branches: branches.collect(), otherwise };
        let steps = vec![bind, self.add(choice, span)];
        self.add(Node::Sequence(steps), span)
    }

    fn passes(&mut self, slot: Slot, pattern: Test<NodeId>, span: Span) -> NodeId {
        if let Test::Between(low, high) = pattern {
            let ends = [Test::Compare(Comparison::AtLeast, low), Test::Compare(Comparison::AtMost, high)];
            let operands = ends.map(|end| self.passes(slot, end, span)).into();
            return self.add(Node::Logic { stops_at: false, operands }, span);
        }
        let subject = self.add(Node::Local(slot), span);
        if let Test::Compare(comparison, target) = pattern {
            return self.binary(subject, BinaryOp::Match(comparison), target, self.span(target));
        }
        self.add(Node::Pool(Pool::passing(subject, pattern)), span)
    }
}
