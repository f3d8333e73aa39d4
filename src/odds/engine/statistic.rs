//! The statistics of a roll as numbers: fractions where the odds are exact, and otherwise rounded.

use super::Engine;
use crate::distribution::{Odds, Outcome};
use crate::error::{Code, Error, Result};
use crate::ir::{Statistic, rules};
use crate::odds::atom::Atom;
use crate::odds::distribution::{Distribution, Fault, LostMass};
use crate::odds::plan::Node;
use crate::odds::weight::Weight;
use crate::value::{Number, Value};

/// The share of a statistic that what is unexplored may change. Twelve digits are shown.
pub(in crate::odds) const PRECISION: f64 = 1e-12;
/// The share of a float that rounding may have changed.
const NOISE: f64 = 1e-13;

/// The share of a mean that what is unexplored may be worth, before the mean is taken not to settle.
const MOST_DOUBT: f64 = 1e-4;

/// Whether the mean of `terms`, each a number and its chance, still grows with ever rarer and larger ones. So it is with
/// a stake that doubles on every head.
pub(in crate::odds) fn grows_in_tail(terms: impl Iterator<Item = (f64, f64)>, unexplored: f64) -> bool {
    let sizes = terms.map(|(number, chance)| (number.abs(), chance));
    let (size, greatest) =
        sizes.fold((0.0, 0.0f64), |(size, most), (own, chance)| (size + own * chance, most.max(own)));
    unexplored * greatest > MOST_DOUBT * f64::max(size, 1.0)
}

pub(in crate::odds) fn unbounded_mean() -> Error {
    Error::new(
        Code::NeverStops,
        "ever rarer and larger outcomes keep adding to this mean, so it may be infinite",
    )
    .with_help("put a cap on the result or on the number of turns, or ask for a `median` or a `chance`")
}

impl<W: Weight> Engine<'_, '_, W> {
    pub(super) fn statistic(&mut self, node: &Node, statistic: Statistic) -> Result<Distribution<W>> {
        let mut distribution = self.repeatedly(|engine| engine.totals(node.operands[0], node.site))?;
        if statistic == Statistic::Chance {
            let truths =
                self.map(&distribution, node.site, |atoms, it| atoms.is_true(it).map(Atom::truth))?;
            distribution = truths.into();
        }
        if let Some(lost_mass) = self.without_statistics(&distribution.lost_mass) {
            return Ok(Distribution::all_lost(lost_mass));
        }
        let percent = match node.operands.get(1).map(|&percent| self.value(percent)).transpose() {
            Ok(percent) => percent.map(|percent| self.atoms.element(percent)),
            Err(stop) => return stop.into_distribution(),
        };
        let unexplored = distribution.lost_mass.total();
        let odds = Odds {
            outcomes: self.outcomes(Distribution::clone(&distribution))?,
            unexplored,
            ..Odds::default()
        };
        let power = if statistic == Statistic::Deviation { 2 } else { 1 };
        let term = |it: &Outcome| Some((it.value.scalar_number()?.to_f64().powi(power), it.chance));
        if statistic != Statistic::Percentile
            && grows_in_tail(odds.outcomes.iter().filter_map(term), unexplored)
        {
            self.encounters.unbounded_mean = Some(node.site);
        }
        let number = self.number_of(&odds, statistic, percent);
        match self.at(node.site, number) {
            Ok(number) => Ok(Distribution::certain(&[self.atoms.intern(&number.into())])),
            Err(stop) => stop.into_distribution(),
        }
    }

    /// What becomes of a statistic of a roll that may fail, or of which too much is still unexplored.
    pub(in crate::odds) fn without_statistics(&self, lost_mass: &LostMass) -> Option<LostMass> {
        let is_failure =
            |&&(fault, chance): &&(Fault, f64)| chance > PRECISION || !self.faults[fault].is_outgrown();
        match lost_mass.faults.iter().find(is_failure) {
            Some(&(fault, _)) => Some(LostMass { unexplored: 0.0, faults: vec![(fault, 1.0)] }),
            None => (lost_mass.unexplored > PRECISION).then(|| LostMass::unexplored(1.0)),
        }
    }

    fn number_of(&mut self, odds: &Odds, statistic: Statistic, percent: Option<Value>) -> Result<Number> {
        let (mut size, mut greatest) = (0.0, 0.0f64);
        for Outcome { value, chance, .. } in &odds.outcomes {
            let number = value.to_number()?.to_f64().abs();
            (size, greatest) = (size + number * chance, greatest.max(number));
        }
        // What is unexplored is taken to lie not far beyond what was found.
        let doubt = 4.0 * odds.unexplored * greatest.max(1.0);
        self.encounters.wants_precision |= statistic != Statistic::Percentile && doubt > PRECISION * size;
        match (statistic, odds.mean_as_fraction()) {
            (Statistic::Percentile, _) => percentile(odds, percent),
            (Statistic::Deviation, _) => {
                let deviation = odds.standard_deviation().unwrap_or(0.0);
                Number::of_float(deviation, NOISE * deviation + doubt)
            }
            (_, Some((numerator, denominator))) => Number::of_long_fraction(numerator, denominator),
            (_, None) => {
                let mean = odds.mean().filter(|mean| mean.abs() > NOISE * size);
                Number::of_float(mean.unwrap_or(0.0), NOISE * size + doubt)
            }
        }
    }
}

fn percentile(odds: &Odds, percent: Option<Value>) -> Result<Number> {
    let percent = percent.map_or(Ok(50.into()), |percent| percent.to_number())?;
    if percent < Number::ZERO || percent > 100.into() {
        return Err(rules::percentile_range());
    }
    if odds.unexplored > 0.0 && (percent == Number::ZERO || percent == 100.into()) {
        return Err(Error::new(
            Code::Calculation,
            format!("this roll is endless, so its percentile {percent} cannot be found"),
        ));
    }
    odds.percentile(percent.to_f64()).ok_or_else(crate::odds::lost_track)
}
