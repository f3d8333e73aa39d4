//! The order in which statistics that read each other can be worked out.

use super::problem::Problems;
use super::rules::{Formula, Kind, Rules, Statistic};
use crate::error::excerpt;

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    Due,
    Underway,
    Ordered,
    /// In a cycle, or reading one.
    Circular,
}

/// Where the base statistics come from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Base {
    Chosen,
    /// Each is rolled with its `random`, which may read other statistics.
    Random,
}

/// Each statistic after those that it reads, leaving out and reporting any cycle.
/// For [`Base::Random`], it has only the derived statistics that some `random` needs.
pub(super) fn order(rules: &Rules, base: Base, problems: &mut Problems) -> Vec<usize> {
    let visits = vec![Visit::Due; rules.statistics.len()];
    let mut walk = Walk { rules, base, problems, visits, trail: Vec::new(), order: Vec::new() };
    for (index, statistic) in rules.statistics.iter().enumerate() {
        if base == Base::Chosen || matches!(statistic.kind, Kind::Base(_)) {
            walk.visit(index);
        }
    }
    walk.order
}

struct Walk<'a> {
    rules: &'a Rules,
    base: Base,
    problems: &'a mut Problems,
    visits: Vec<Visit>,
    trail: Vec<usize>,
    order: Vec<usize>,
}

impl<'a> Walk<'a> {
    /// Whether the statistic has a value. The limit on statistics bounds the recursion.
    fn visit(&mut self, index: usize) -> bool {
        match self.visits[index] {
            Visit::Due => {
                self.visits[index] = Visit::Underway;
                self.trail.push(index);
                let reads = self.formula(index).map(|formula| self.rules.mentions(formula).statistics);
                let circular = reads.into_iter().flatten().filter(|&read| !self.visit(read)).count();
                self.trail.pop();
                self.visits[index] = if circular == 0 { Visit::Ordered } else { Visit::Circular };
                self.order.extend((circular == 0).then_some(index));
            }
            Visit::Underway => self.report_cycle(index),
            Visit::Ordered | Visit::Circular => {}
        }
        self.visits[index] == Visit::Ordered
    }

    fn formula(&self, index: usize) -> Option<&'a Formula> {
        match &self.rules.statistics[index] {
            Statistic { kind: Kind::Derived(formula), .. } => Some(formula),
            Statistic { random, .. } => random.as_ref().filter(|_| self.base == Base::Random),
        }
    }

    fn report_cycle(&mut self, index: usize) {
        let name = |index: &usize| self.rules.statistics[*index].label.spelling();
        let cycle: Vec<_> =
            self.trail.iter().skip_while(|&&step| step != index).chain([&index]).map(name).collect();
        let path = self.formula(index).and_then(|formula| formula.origin.label()).unwrap_or_default();
        self.problems
            .refuse(&path, format!("a cycle, so it depends on itself: {}", excerpt(&cycle.join(" → "))));
    }
}
