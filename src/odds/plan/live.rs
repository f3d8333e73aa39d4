//! Sets of live variables: those whose present value will be read.

use super::{Node, Variable};
use crate::odds::query::Demand;

/// Variables in order, each with what will be wanted of it.
#[derive(Clone, Debug, Default, PartialEq)]
pub(in crate::odds) struct Live(Vec<(Variable, Demand)>);

impl Live {
    pub(in crate::odds) fn len(&self) -> usize {
        self.0.len()
    }

    pub(in crate::odds) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(in crate::odds) fn iter(&self) -> impl Iterator<Item = (Variable, &Demand)> {
        self.0.iter().map(|(variable, demand)| (*variable, demand))
    }

    pub(in crate::odds) fn variables(&self) -> impl Iterator<Item = Variable> + Clone {
        self.0.iter().map(|&(variable, _)| variable)
    }

    fn search(&self, variable: Variable) -> Result<usize, usize> {
        self.0.binary_search_by_key(&variable, |&(known, _)| known)
    }

    pub(in crate::odds) fn position(&self, variable: Variable) -> Option<usize> {
        self.search(variable).ok()
    }

    pub(in crate::odds) fn demand(&self, variable: Variable) -> Option<&Demand> {
        self.position(variable).map(|index| &self.0[index].1)
    }

    pub(super) fn take(&mut self, variable: Variable) -> Demand {
        self.position(variable).map_or(Demand::Nothing, |index| self.0.remove(index).1)
    }

    /// Widens what is wanted of a variable, and says whether that changed anything.
    pub(in crate::odds) fn want(&mut self, variable: Variable, demand: &Demand) -> bool {
        match self.search(variable) {
            Ok(index) => self.0[index].1.include(demand),
            Err(_) if *demand == Demand::Nothing => false,
            Err(index) => {
                self.0.insert(index, (variable, demand.clone()));
                true
            }
        }
    }

    pub(in crate::odds) fn include(&mut self, other: &Self) -> bool {
        other.iter().fold(false, |changed, (variable, demand)| self.want(variable, demand) | changed)
    }

    /// Moves past a statement: what it writes joins these, and what it reads for the last time leaves.
    pub(in crate::odds) fn pass(&mut self, statement: &Node) {
        for &variable in &statement.touches {
            let was_here = self.take(variable) != Demand::Nothing;
            if let Some(demand) = statement
                .after
                .demand(variable)
                .filter(|_| was_here || statement.outputs.position(variable).is_some())
            {
                self.want(variable, demand);
            }
        }
    }

    pub(super) fn among(&self, variables: &[Variable]) -> Self {
        let mut some = Self::default();
        some.set_among(self, variables);
        some
    }

    /// Becomes what `all` has of some variables. It keeps its memory, since nodes are analysed many times.
    pub(super) fn set_among(&mut self, all: &Self, variables: &[Variable]) {
        self.0.clear();
        for &variable in variables {
            if let Some(demand) = all.demand(variable) {
                self.0.push((variable, demand.clone()));
            }
        }
    }
}
