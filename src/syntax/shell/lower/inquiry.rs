//! `odds` and `simulate`, with their series and sweeps.

use super::Lowering;
use crate::error::{Code, Error, Result, excerpt};
use crate::ir::{self, Node, NodeId, Series, SweepValues, SweepVariable};
use crate::source::Span;
use crate::syntax::shell::scanner::unescape;
use crate::syntax::shell::tree::{Id, Inquiry, Range};

impl Lowering<'_> {
    pub(super) fn inquiry(&mut self, id: Id, inquiry: &Inquiry) -> Result<NodeId> {
        let trials = inquiry.trials.map(|trials| self.value(trials)).transpose()?;
        let (names, ranges): (Vec<_>, Vec<_>) = inquiry.sweep.iter().copied().unzip();
        if let Some(&third) = names.get(2) {
            return Err(Error::new(Code::Arguments, "a sweep has one variable or two").at(self.source, third));
        }
        let values = ranges.into_iter().map(|range| self.sweep_values(range)).collect::<Result<Vec<_>>>()?;
        let (slots, series) = self.with_loop_variables(&names, |this| {
            inquiry.series.iter().map(|&(roll, name)| this.series(roll, name, trials.is_some())).collect()
        })?;
        let sweep = names.iter().zip(slots).zip(values);
        let sweep = sweep.map(|((&name, slot), values)| SweepVariable {
            name: self.name(name).to_string(),
            slot,
            values,
        });
        let inquiry = ir::Inquiry { trials, series, sweep: sweep.collect() };
        Ok(self.add(Node::Inquiry(Box::new(inquiry)), id))
    }

    fn sweep_values(&mut self, Range { from, to }: Range) -> Result<SweepValues> {
        self.refuse_dashed_range(from)?;
        self.refuse_swept_dice(from)?;
        let from = self.value(from)?;
        Ok(match to {
            Some(to) => SweepValues::Range(from, self.value(to)?),
            None => SweepValues::List(from),
        })
    }

    fn series(&mut self, roll: Id, name: Option<Span>, is_simulated: bool) -> Result<Series> {
        let title = match name {
            Some(name) => unescape(self.source.slice(name)),
            None => self.source.slice(self.tree.span(roll)).split_whitespace().collect::<Vec<_>>().join(" "),
        };
        // A simulation draws the dice of a call in another order, so a seed needs the plain d20 where that will do.
        let is_plain = is_simulated && self.is_statistic.is_none() && self.scope.locals.is_none();
        let check = if is_plain { None } else { self.lone_check(roll)? };
        let root = check.map_or_else(|| self.attempt(|this| this.value(roll)), Ok)?;
        Ok(Series { title: excerpt(&title).into_owned(), root })
    }
}
