//! `given`, which renormalises what is left.

use std::rc::Rc;

use super::Engine;
use crate::error::{Error, Result, excerpt};
use crate::ir::rules;
use crate::name::Name;
use crate::odds::distribution::{Distribution, Fault, LostMass};
use crate::odds::plan::{Node, Plan, Site};
use crate::odds::rounds::percentage;
use crate::odds::weight::Weight;

/// The ratio of lost to kept chance is rounded up to a multiple of one over this.
const PARTS: u64 = 1 << 52;

/// The most blocks with a `given` that get a remark.
const MOST_REMARKS: usize = 3;

/// The chance that the conditions of one block hold, which may depend on what came before.
struct Condition {
    site: Site,
    least: f64,
    most: f64,
}

/// The blocks with a `given` that a round has met.
#[derive(Default)]
pub(in crate::odds) struct Conditions(Vec<Condition>);

impl Conditions {
    fn note(&mut self, site: Site, chance: f64) {
        match self.0.iter_mut().find(|known| known.site == site) {
            Some(known) => (known.least, known.most) = (known.least.min(chance), known.most.max(chance)),
            None => self.0.push(Condition { site, least: chance, most: chance }),
        }
    }

    /// A block whose conditions have not once held.
    pub(in crate::odds) fn never_met(&self) -> Option<Site> {
        self.0.iter().find(|condition| condition.most == 0.0).map(|condition| condition.site)
    }

    pub(in crate::odds) fn remarks(&self, plan: &Plan) -> Vec<String> {
        self.0.iter().take(MOST_REMARKS).map(|condition| remark(condition, plan)).collect()
    }
}

/// Says how likely the condition of a `given` is.
fn remark(Condition { site, least, most }: &Condition, plan: &Plan) -> String {
    let text = plan.text(*site);
    let condition = text
        .to_ascii_lowercase()
        .rfind("given ")
        .filter(|&at| !text[..at].to_ascii_lowercase().contains("given "));
    let condition =
        condition.and_then(|at| text[at..].split([';', '\n']).next()).map_or("given", without_end);
    let (least, most) = (percentage(*least), percentage(*most));
    let chance =
        if least == most { most } else { format!("{least} to {most}, depending on what came before") };
    format!("`{}` holds with a chance of {chance}.", excerpt(condition))
}

/// A block's last statement without the `end` after it. A name such as `$friend` stays whole.
fn without_end(statement: &str) -> &str {
    let is_in_name = |c: char| Name::is_letter(c) || "$.".contains(c);
    statement
        .strip_suffix("end")
        .filter(|before| !before.ends_with(is_in_name))
        .unwrap_or(statement)
        .trim_end()
}

impl<W: Weight> Engine<'_, '_, W> {
    /// A block with a `given`: drops what is rejected, and scales the rest up to 1.
    pub(super) fn attempt(&mut self, node: &Node) -> Result<Rc<Distribution<W>>> {
        let distribution = self.distribution(node.operands[0])?;
        let mut others = distribution.lost_mass.clone();
        others.faults.retain(|&(fault, _)| fault != Fault::REJECTED);
        let (kept, lost) = (distribution.mass(), others.total());
        self.conditions.note(node.site, kept);
        if others == distribution.lost_mass {
            return Ok(distribution);
        }
        if kept + lost == 0.0 {
            let help = "this `given` does not roll earlier names again; for that, make it a statement of their block: `do let p = 4d6; given …; sum $p end`";
            let help = (!node.inputs.is_empty()).then_some(help);
            let error = help.into_iter().fold(rules::never_holds(), Error::with_help);
            return Ok(Rc::new(Distribution::failing(self.faults.number(node.site, error))));
        }
        let mut lost_mass = LostMass::default();
        lost_mass.add(&others, || (kept + lost).recip());
        if lost > 1e3 * kept {
            lost_mass.unexplored += kept / (kept + lost);
            return Ok(Rc::new(Distribution::all_lost(lost_mass)));
        }
        // What is lost is known only as a float. Rounding it up keeps each chance a lower bound.
        let mut whole = W::sum(&distribution.weights);
        if lost > 0.0 {
            whole = whole.times(&W::ratio(PARTS + (lost / kept * PARTS as f64).ceil() as u64, PARTS));
        }
        let mut distribution = Rc::unwrap_or_clone(distribution);
        for weight in &mut distribution.weights {
            self.meter.spend(weight.cost())?;
            *weight = weight.over(&whole);
        }
        distribution.lost_mass = lost_mass;
        Ok(Rc::new(distribution))
    }
}
