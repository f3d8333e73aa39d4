//! The ways in which rolls have failed, numbered so that lost mass can name them cheaply.

use std::ops::Index;

use crate::error::{Code, Error};
use crate::ir::rules;
use crate::odds::distribution::Fault;
use crate::odds::plan::{Plan, Site};

/// The first is [`Fault::REJECTED`].
pub(in crate::odds) struct Faults<'p> {
    plan: &'p Plan,
    known: Vec<(Site, Error)>,
}

impl<'p> Faults<'p> {
    pub(super) fn new(plan: &'p Plan) -> Self {
        Self { plan, known: vec![(plan[plan.root].site, rules::never_holds())] }
    }

    /// The number for this way of failing, which is added if it is new.
    pub(in crate::odds) fn number(&mut self, site: Site, error: Error) -> Fault {
        // Messages about values differ from roll to roll, and count as one way of failing.
        let is_same = |(own_site, known): &(Site, Error)| {
            *own_site == site
                && known.code() == error.code()
                && (error.code() != Code::Arithmetic || known.message() == error.message())
        };
        let found = (1..self.known.len()).find(|&fault| is_same(&self.known[fault]));
        Fault(found.unwrap_or_else(|| {
            self.known.push((site, self.plan.blame(site, error)));
            self.known.len() - 1
        }))
    }
}

impl Index<Fault> for Faults<'_> {
    type Output = Error;

    fn index(&self, fault: Fault) -> &Error {
        &self.known[fault.0].1
    }
}
