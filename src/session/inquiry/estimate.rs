//! Gives a person a short simulation where the exact odds are out of reach.

use std::time::Duration;

use super::{Asker, OnProgress};
use crate::distribution::Odds;
use crate::error::{Code, Error, Result};
use crate::ir::Inquiry;
use crate::reply::Reply;

/// Each roll gets so many trials, or as many as fit in the time.
const TRIALS: u64 = 100_000;
const TIME: Duration = Duration::from_secs(1);
/// A sweep has to finish all its cells within twice that time.
const TRIALS_PER_CELL: u64 = 1_000;

impl Asker<'_, '_> {
    /// An estimate in the place of `refusal`, or else that error. A program that reads the answer gets no
    /// estimate, since it could take one for the odds that it asked for.
    pub(super) fn estimate(
        &mut self,
        inquiry: &Inquiry,
        refusal: Error,
        report: OnProgress<'_>,
    ) -> Result<Reply> {
        let is_too_large = matches!(refusal.code(), Code::Limit | Code::NoOdds | Code::Interrupted);
        let is_wanted = self.budget.clone().with_timeout(None).look().is_ok();
        if !is_too_large || !is_wanted || !self.scope.memory.is_interactive || self.sources.is_given() {
            return Err(refusal);
        }
        let cause = refusal.message().split(';').next().unwrap_or_default();
        let remark = format!("The exact odds are out of reach: {cause}.");
        let Self { scope, site, budget, .. } = *self;
        if !inquiry.sweep.is_empty() {
            let budget = &budget.clone().with_timeout(Some(2 * TIME));
            let sweep = Asker { scope, sources: self.sources, site, budget }.sweep(
                inquiry,
                Some(TRIALS_PER_CELL),
                report,
            );
            let mut sweep = sweep.map_err(|_| refusal)?;
            sweep.cells.iter_mut().for_each(|odds| odds.remarks.insert(0, remark.clone()));
            return Ok(Reply::Sweep(sweep));
        }
        let estimate = |series| {
            let budget = &budget.clone().with_timeout(Some(TIME));
            let odds = Asker { scope, sources: self.sources, site, budget }.answer_series(
                series,
                Some(TRIALS),
                report,
            )?;
            Ok(Odds { remarks: vec![remark.clone()], ..odds })
        };
        inquiry.series.iter().map(estimate).collect::<Result<_>>().map(Reply::versus).map_err(|_| refusal)
    }
}
