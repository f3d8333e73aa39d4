//! `odds` and `simulate`, with their series and sweeps.

use super::Lowering;
use crate::error::{Code, Error, Result, excerpt};
use crate::ir::{self, Node, NodeId, Series, SweepValues, SweepVariable};
use crate::source::Span;
use crate::syntax::shell::scanner::unescape;
use crate::syntax::shell::tree::{Id, Inquiry, Range, Syntax};

impl Lowering<'_> {
    pub(super) fn inquiry(&mut self, id: Id, inquiry: &Inquiry) -> Result<NodeId> {
        let trials = inquiry.trials.map(|trials| self.value(trials)).transpose()?;
        let (names, ranges): (Vec<_>, Vec<_>) = inquiry.sweep.iter().copied().unzip();
        if let Some(&third) = names.get(2) {
            return Err(Error::new(Code::Arguments, "a sweep has one variable or two").at(self.source, third));
        }
        if let Some(&Range { from, to }) = ranges.last() {
            self.refuse_boosted_sweep(inquiry.series[0].0, to.unwrap_or(from))?;
        }
        let values = ranges.into_iter().map(|range| self.sweep_values(range)).collect::<Result<Vec<_>>>()?;
        let (slots, series) = self.with_loop_variables(&names, |this| {
            inquiry.series.iter().map(|&(roll, name)| this.series(roll, name)).collect()
        })?;
        let sweep = names.iter().zip(slots).zip(values);
        let sweep = sweep.map(|((&name, slot), values)| SweepVariable {
            name: self.name(name).to_string(),
            slot,
            values,
            is_statistic: false,
        });
        let inquiry = ir::Inquiry { trials, series, sweep: sweep.collect() };
        Ok(self.add(Node::Inquiry(Box::new(inquiry)), id))
    }

    fn sweep_values(&mut self, Range { from, to }: Range) -> Result<SweepValues> {
        self.refuse_dashed_range(from)?;
        let from = self.value(from)?;
        Ok(match to {
            Some(to) => SweepValues::Range(from, self.value(to)?),
            None => SweepValues::List(from),
        })
    }

    /// `odds 1d20 >= $dc for dc in 10..12 adv`, where the `adv` would be for the 12.
    fn refuse_boosted_sweep(&self, roll: Id, last: Id) -> Result<()> {
        let (values, [_, ..]) = self.tree.unboosted(last) else { return Ok(()) };
        let [sweep, boost] = [(roll, values), (values, last)]
            .map(|(after, to)| self.text(Span::new(self.span(after).end(), self.span(to).end())));
        Err(self
            .ambiguity(last, format!("`{}` goes after its roll, and not after the sweep", boost.trim()))
            .with_fix(self.span_from(roll, last), format!("{}{boost}{sweep}", self.text_of(roll)), ""))
    }

    fn series(&mut self, roll: Id, name: Option<Span>) -> Result<Series> {
        self.refuse_spaced_repeat(roll)?;
        if matches!(self.tree[roll], Syntax::Let(..)) {
            let error = self.ambiguity(roll, "the question ends with this `let`, and so does its name");
            return Err(
                error.with_help("put several statements in a block, as in `odds do let x = 2d6; x > 7 end`")
            );
        }
        let title = match name {
            Some(name) => unescape(self.source.slice(name)),
            None => self.source.slice(self.span(roll)).split_whitespace().collect::<Vec<_>>().join(" "),
        };
        let check = self.lone_check(roll)?;
        let root = check.map_or_else(|| self.attempt(|this| this.value(roll)), Ok)?;
        Ok(Series { title: excerpt(&title).into_owned(), root, is_listed: false })
    }
}
