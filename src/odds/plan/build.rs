//! Adds nodes and variables to a plan.

use smallvec::SmallVec;

use super::{Id, ListReading, Node, Op, Plan, Site, Variable, Variables};
use crate::limits;
use crate::odds::atom::Atom;
use crate::odds::query::{Demand, QueryId};
use crate::value::BinaryOp;

impl Plan {
    pub(super) fn variable(&mut self) -> Variable {
        self.variables += 1;
        Variable(self.variables - 1)
    }

    /// A new variable with the name of another.
    pub(super) fn variable_like(&mut self, original: Variable) -> Variable {
        let variable = self.variable();
        self.names.extend(self.name(original).cloned().map(|name| (variable, name)));
        variable
    }

    pub(super) fn add(&mut self, op: Op, operands: &[Id], site: Site) -> Id {
        let (writes, touches, shared, inputs, after, outputs) = Default::default();
        self.nodes.push(Node {
            op,
            operands: operands.into(),
            site,
            is_certain: false,
            has_call: false,
            writes,
            touches,
            demand: Demand::Nothing,
            inputs,
            after,
            outputs,
            shared,
            adds_up: None,
            counter: None,
            moves_from: None,
        });
        let id = Id(self.nodes.len() - 1);
        self.derive_effects(id);
        id
    }

    /// Works out what a node does from what its operands do.
    pub(super) fn derive_effects(&mut self, id: Id) {
        let node = &self[id];
        let mut writes = match &node.op {
            Op::Set(variable) | Op::Split(variable, ..) => Variables::from_slice(&[*variable]),
            Op::For(details) => {
                let mut bound = Variables::new();
                merge_into(&mut bound, &details.bound);
                bound
            }
            Op::Choice(choice) => Variables::from_slice(&[choice.variable]),
            Op::Call { .. } => self.written_globals.clone(),
            _ => Variables::new(),
        };
        let mut touches = match node.op {
            Op::Get(variable) => Variables::from_slice(&[variable]),
            Op::Call { .. } => self.globals.clone(),
            _ => Variables::from_slice(&writes),
        };
        let mut is_certain = node.op.is_certain();
        let mut has_call = matches!(node.op, Op::Call { .. });
        for operand in node.operands.iter().map(|&operand| &self[operand]) {
            if !node.op.only_asks() {
                merge_into(&mut writes, &operand.writes);
            }
            merge_into(&mut touches, &operand.touches);
            is_certain &= operand.is_certain;
            has_call |= operand.has_call && !matches!(node.op, Op::Pick);
        }

        let node = &mut self[id];
        (node.writes, node.touches, node.is_certain, node.has_call) = (writes, touches, is_certain, has_call);
    }

    /// A node and all below it, anew.
    pub(super) fn copy(&mut self, id: Id, depth: usize) -> Id {
        let mut operands = self[id].operands.clone();
        for operand in &mut operands {
            *operand = limits::with_stack(depth, || self.copy(*operand, depth + 1));
        }
        self.add(self[id].op.clone(), &operands, self[id].site)
    }

    pub(super) fn constant(&mut self, atom: Atom, site: Site) -> Id {
        self.add(Op::Constant(atom), &[], site)
    }

    pub(super) fn get(&mut self, variable: Variable, site: Site) -> Id {
        self.add(Op::Get(variable), &[], site)
    }

    pub(super) fn assign(&mut self, variable: Variable, value: Id) -> Id {
        self.add(Op::Set(variable), &[value], self[value].site)
    }

    /// Puts an operation without operands in the place of a node.
    pub(super) fn make_leaf(&mut self, id: Id, op: Op) {
        (self[id].op, self[id].operands) = (op, SmallVec::new());
    }

    /// Puts a node that is used nowhere else in the place of `id`.
    pub(super) fn overwrite(&mut self, id: Id, new: Id) {
        self[id] = self[new].clone();
    }

    pub(super) fn read(&mut self, query: QueryId, list: Id, site: Site) -> Id {
        self.add(Op::Read(ListReading::Known(query)), &[list], site)
    }

    pub(super) fn binary(&mut self, operator: BinaryOp, operands: &[Id; 2], site: Site) -> Id {
        self.add(Op::Chain(vec![operator]), operands, site)
    }

    /// The statement that adds the total of `value` to the list in `list`.
    pub(super) fn push_total(&mut self, list: Variable, value: Id) -> Id {
        let site = self[value].site;
        let parts = [self.get(list, site), self.add(Op::Totals, &[value], site)];
        let longer = self.add(Op::Elements, &parts, site);
        self.assign(list, longer)
    }

    pub(super) fn sequence(&mut self, statements: &[Id], site: Site) -> Id {
        match *statements {
            [] => self.constant(Atom::ZERO, site),
            [only] => only,
            _ => {
                let flat: Vec<_> = statements.iter().flat_map(|id| self.statements(id)).copied().collect();
                self.add(Op::Sequence, &flat, site)
            }
        }
    }
}

/// Later variables mostly have higher numbers, so this seldom has to move any.
pub(super) fn merge_into(variables: &mut Variables, more: &[Variable]) {
    for &variable in more {
        if variables.last().is_none_or(|&last| last < variable) {
            variables.push(variable);
        } else if let Err(place) = variables.binary_search(&variable) {
            variables.insert(place, variable);
        }
    }
}
