//! The order in which derived statistics can be worked out.

use super::problem::{Problems, path_of};
use super::rules::{Kind, Rules};
use crate::error::excerpt;

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    Due,
    Underway,
    Ordered,
    /// In a cycle, or reading one.
    Circular,
}

/// Each derived statistic after those that it reads, leaving out and reporting any cycle.
pub(super) fn order(rules: &Rules, problems: &mut Problems) -> Vec<usize> {
    let visits = vec![Visit::Due; rules.statistics.len()];
    let mut walk = Walk { rules, problems, visits, trail: Vec::new(), order: Vec::new() };
    for index in 0..rules.statistics.len() {
        walk.visit(index);
    }
    walk.order
}

struct Walk<'a> {
    rules: &'a Rules,
    problems: &'a mut Problems,
    visits: Vec<Visit>,
    trail: Vec<usize>,
    order: Vec<usize>,
}

impl Walk<'_> {
    /// Whether the statistic has a value. The limit on statistics bounds the recursion.
    fn visit(&mut self, index: usize) -> bool {
        let Kind::Derived(formula) = &self.rules.statistics[index].kind else { return true };
        match self.visits[index] {
            Visit::Due => {
                self.visits[index] = Visit::Underway;
                self.trail.push(index);
                let reads = self.rules.mentions(formula).statistics;
                let circular = reads.into_iter().filter(|&read| !self.visit(read)).count();
                self.trail.pop();
                self.visits[index] = if circular == 0 { Visit::Ordered } else { Visit::Circular };
                self.order.extend((circular == 0).then_some(index));
            }
            Visit::Underway => self.report_cycle(index),
            Visit::Ordered | Visit::Circular => {}
        }
        self.visits[index] == Visit::Ordered
    }

    fn report_cycle(&mut self, index: usize) {
        let name = |index: &usize| self.rules.statistics[*index].label.spelling();
        let cycle: Vec<_> =
            self.trail.iter().skip_while(|&&step| step != index).chain([&index]).map(name).collect();
        let path = path_of(&path_of("statistics", name(&index)), "combinaison");
        self.problems
            .refuse(&path, format!("a cycle, so it depends on itself: {}", excerpt(&cycle.join(" → "))));
    }
}
