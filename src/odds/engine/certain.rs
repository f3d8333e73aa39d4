//! The values of nodes that roll nothing.

use super::{Engine, Stop};
use crate::error::Error;
use crate::odds::atom::Atom;
use crate::odds::bytecode::Failure;
use crate::odds::distribution::Fault;
use crate::odds::plan::{Id, Node, Op};
use crate::odds::weight::Weight;

impl<W: Weight> Engine<'_, '_, W> {
    /// The value of a node that rolls nothing and has no lazy input. Its assignments change the variables.
    #[inline(always)]
    pub(in crate::odds) fn value(&mut self, id: Id) -> Result<Atom, Stop> {
        let node = &self.plan[id];
        match node.op {
            Op::Constant(atom) => Ok(self.atoms.project(atom, &node.demand)),
            Op::Get(variable) => Ok(self.atoms.project(self.variables[variable.0], &node.demand)),
            _ => self
                .bytecode
                .run(id, self.plan, &mut self.atoms, &mut self.variables, &mut self.meter)
                .map_err(|failure| self.stop(failure)),
        }
    }

    /// The value of a probe. It may stand in an arm that is not taken, so its failure is only one more value.
    #[inline]
    pub(in crate::odds) fn probe(&mut self, id: Id) -> Result<Atom, Error> {
        match self.value(id) {
            Ok(value) => Ok(value),
            Err(Stop::Fault(fault)) => Ok(self.atoms.defer(Err(self.faults[fault].clone()))),
            Err(Stop::Halt(error)) => Err(error),
        }
    }

    #[cold]
    fn stop(&mut self, failure: Failure) -> Stop {
        match failure {
            Failure::At(id, error) => Stop::Fault(self.faults.number(self.plan[id].site, error)),
            Failure::Rejected => Stop::Fault(Fault::REJECTED),
            Failure::Halt(error) => Stop::Halt(error),
        }
    }

    /// The arm that an `If` or a `Case` takes, when its subject is certain.
    pub(in crate::odds) fn arm(&mut self, node: &Node) -> Result<Id, Stop> {
        let subject = self.value(node.operands[0])?;
        let way = self.at(self.plan[node.operands[0]].site, node.op.way(subject, &self.atoms))?;
        Ok(node.operands[1 + way])
    }

    /// The truth of a pure condition.
    #[inline]
    pub(in crate::odds) fn holds(&mut self, condition: Id) -> Result<bool, Stop> {
        let value = self.value(condition)?;
        self.at(self.plan[condition].site, self.atoms.is_true(value))
    }
}
