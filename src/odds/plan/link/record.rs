//! Linking records. A named one has a variable for each field, so that its fields stay independent.

use super::{Frame, Known, Linker};
use crate::error::Result;
use crate::ir::NodeId;
use crate::name::Name;
use crate::odds::atom::Atom;
use crate::odds::plan::{Id, Op, Plan, Site};
use crate::odds::query::Demand;
use crate::value::{Record, Value};

impl Linker<'_, '_> {
    pub(super) fn record(&mut self, frame: &Frame, fields: &[(Name, NodeId)], site: Site) -> Result<Id> {
        self.atoms.expect_records();
        let (names, values): (Vec<_>, Vec<_>) = fields.iter().cloned().unzip();
        let values = self.totals(frame, &values)?;
        Ok(self.folded(Op::Record(names), &values, site))
    }

    pub(super) fn field(&mut self, record: Id, name: &Name, site: Site) -> Id {
        if let Some(&Known::Record(whole)) = self.known_results.get(&record)
            && let Op::Record(names) = &self.plan[whole].op
            && let Some(index) = names.iter().position(|own| own == name)
        {
            return self.plan.add(self.plan[self.plan[whole].operands[index]].op.clone(), &[], site);
        }
        self.folded(Op::Field(name.clone()), &[record], site)
    }

    /// If `value` yields a record literal, gives each field a variable. Returns what a variable that holds it knows.
    pub(super) fn split_record(&mut self, value: Id) -> Option<Known> {
        let path: Vec<_> = self.plan.path_to_result(value).collect();
        let last = *path.last()?;
        if let Some(&known @ Known::Record(_)) = self.known_results.get(&last) {
            return Some(known);
        }
        let Op::Record(names) = &self.plan[last].op else { return None };
        let (names, values, site) = (names.clone(), self.plan[last].operands.clone(), self.plan[last].site);
        if values.iter().filter(|&&value| self.plan.as_constant(value).is_none()).count() < 2 {
            return None;
        }
        // A record whose names are refused has to stay whole, so that it still fails.
        Record::new(names.iter().map(|name| (name.clone(), Value::ZERO)).collect()).ok()?;

        let (mut statements, mut fields) = (Vec::new(), Vec::new());
        for (name, value) in names.iter().zip(values) {
            // By way of a record of its own, the value fails here if no field may hold it.
            let alone = self.folded(Op::Record(vec![name.clone()]), &[value], site);
            let checked = self.folded(Op::Field(name.clone()), &[alone], site);
            let field = self.variable();
            statements.push(self.set(field, checked, site));
            fields.push(self.get(field, site));
        }
        let whole = self.plan.add(Op::Record(names), &fields, site);
        statements.push(whole);
        (self.plan[last].op, self.plan[last].operands) = (Op::Sequence, statements.into());
        path.into_iter().rev().for_each(|id| self.plan.derive_effects(id));
        self.known_results.insert(whole, Known::Record(whole));
        self.plan.assembled.push(whole);
        Some(Known::Record(whole))
    }
}

impl Plan {
    /// Drops each record or list that is only read by its parts, since putting it together would join them.
    /// Needs liveness, and says whether that is now out of date.
    pub(in crate::odds::plan) fn drop_unread_wholes(&mut self) -> bool {
        let mut unread = std::mem::take(&mut self.assembled);
        unread.retain(|&record| self[record].demand == Demand::Nothing);
        for &record in &unread {
            self.make_leaf(record, Op::Constant(Atom::ZERO));
        }
        !unread.is_empty() && self.rewrite(&mut |plan, id| matches!(plan[id].op, Op::Constant(_)))
    }
}
