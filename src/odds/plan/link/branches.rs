//! Linking branches and choices.

use std::sync::Arc;

use super::{Frame, Known, Linker};
use crate::error::Result;
use crate::ir::{self, Lookup, NodeId};
use crate::odds::atom::Atom;
use crate::odds::plan::{Choice, Id, Op, Site};
use crate::value::UnaryOp;

impl Linker<'_, '_> {
    pub(super) fn constant_truth(&mut self, condition: Id) -> Option<bool> {
        self.constant_total(condition).and_then(|total| self.atoms.is_true(total).ok())
    }

    /// Each `If` lies in the `else` of the one before, where less is live.
    fn nested(&mut self, branches: Vec<[Id; 2]>, otherwise: Id, site: Site) -> Id {
        let nest = |otherwise, [condition, body]: [Id; 2]| {
            self.plan.add(Op::If, &[condition, body, otherwise], site)
        };
        branches.into_iter().rev().fold(otherwise, nest)
    }

    pub(super) fn logic(
        &mut self,
        frame: &Frame,
        stops_at: bool,
        operands: &[NodeId],
        site: Site,
    ) -> Result<Id> {
        let (mut branches, mut after, mut last) = (Vec::new(), None, !stops_at);
        for &operand in operands {
            let mut condition = self.node(frame, operand)?;
            self.note_path(&mut after)?;
            match self.constant_truth(condition) {
                Some(truth) if truth == stops_at => {
                    last = stops_at;
                    break;
                }
                Some(_) => continue,
                None if stops_at => {}
                None => condition = self.plan.add(Op::Unary(UnaryOp::Not), &[condition], frame.site(operand)),
            }
            branches.push([condition, self.plan.constant(Atom::truth(stops_at), site)]);
        }
        self.restore(&after.unwrap_or_default());
        let otherwise = self.plan.constant(Atom::truth(last), site);
        Ok(self.nested(branches, otherwise, site))
    }

    pub(super) fn branches(
        &mut self,
        frame: &Frame,
        branches: &[(NodeId, NodeId)],
        mut otherwise: NodeId,
        site: Site,
    ) -> Result<Id> {
        let (mut open, mut after) = (Vec::new(), None);
        for &(condition, body) in branches {
            let condition = self.node(frame, condition)?;
            match self.constant_truth(condition) {
                Some(true) => {
                    otherwise = body;
                    break;
                }
                Some(false) => {}
                None => open.push([condition, self.arm(frame, body, &mut after)?]),
            }
        }
        let otherwise = self.arm(frame, otherwise, &mut after)?;
        self.restore(&after.unwrap_or_default());
        Ok(self.nested(open, otherwise, site))
    }

    pub(super) fn case(
        &mut self,
        frame: &Frame,
        subject: NodeId,
        lookup: &Arc<Lookup>,
        arms: &[NodeId],
        site: Site,
    ) -> Result<Id> {
        let mut operands = vec![self.total(frame, subject)?];
        let mut after = None;
        if let Some(subject) =
            self.plan.as_constant(operands[0]).and_then(|atom| self.atoms.scalar(atom).ok())
        {
            return self.node(frame, arms[lookup.arm(&subject)]);
        }
        for &arm in arms {
            operands.push(self.arm(frame, arm, &mut after)?);
        }
        self.restore(&after.unwrap_or_default());
        Ok(self.plan.add(Op::Case(lookup.clone()), &operands, site))
    }

    /// `best` or `worst`.
    pub(super) fn choice(&mut self, frame: &Frame, choice: &ir::Choice, site: Site) -> Result<Id> {
        let (mut statements, options) = (Vec::new(), self.node(frame, choice.options)?);
        let options = self.made_pure(options, &mut statements);
        let (variable, &ir::Choice { end, is_subsets, .. }) = (frame.slots[choice.slot.index()], choice);
        self.assume(variable, if is_subsets { Known::List(None) } else { Known::Bound });
        let body = self.with_own_stack(site, |linker| linker.node(frame, choice.body))?;
        self.plan.has_choice = true;
        self.plan.names.push((variable, choice.name.clone()));
        statements.push(self.plan.add(
            Op::Choice(Choice { variable, end, is_subsets }),
            &[options, body],
            site,
        ));
        Ok(self.plan.sequence(&statements, site))
    }

    /// One way of several. What is known at its end goes into `after`.
    pub(super) fn arm(&mut self, frame: &Frame, body: NodeId, after: &mut Option<Vec<Known>>) -> Result<Id> {
        let before = self.known.clone();
        let body = self.node(frame, body)?;
        self.note_path(after)?;
        self.restore(&before);
        Ok(body)
    }
}
