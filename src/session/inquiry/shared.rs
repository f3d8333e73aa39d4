//! Finds the work that the rows of a sweep share.
//!
//! In `($n)d6cs>=5 >= $need` the dice do not depend on `$need`, and the rest is plain arithmetic. So the
//! odds of the dice are computed once for each `$n`, and each `$need` starts from those.

use crate::ir::{Node, NodeId, Program, SweepVariable};

/// The part of a series that holds all of its dice.
#[derive(Clone, Copy)]
pub(super) struct SharedPart {
    pub(super) node: NodeId,
    /// Whether it reads the first variable, and the second.
    pub(super) reads: [bool; 2],
}

/// Which of the variables `root` reads or changes.
pub(super) fn reads(program: &Program, root: NodeId, variables: &[SweepVariable]) -> [bool; 2] {
    let mut reads = [false; 2];
    for id in program.descendants(root) {
        if matches!(program[id], Node::Global(_) | Node::Call(..)) {
            reads.iter_mut().zip(variables).for_each(|(read, variable)| *read |= variable.is_statistic);
        }
        let (Node::Local(slot) | Node::SetLocal(slot, _)) = &program[id] else { continue };
        // `$weapon.damage` has a slot of its own, which falls back to the record in `$weapon`.
        let name = program.slots[slot.index()].as_ref().and_then(|name| name.key().split('.').next());
        for (read, variable) in reads.iter_mut().zip(variables) {
            let own =
                program.slots[variable.slot.index()].as_ref().and_then(|name| name.key().split('.').next());
            *read |= *slot == variable.slot || name.is_some() && name == own;
        }
    }
    reads
}

impl SharedPart {
    /// The largest part that reads no more variables than the dice themselves do.
    pub(super) fn of(program: &Program, root: NodeId, variables: &[SweepVariable]) -> Self {
        let mut part = Self { node: root, reads: reads(program, root, variables) };
        let mut node = root;
        while let Some(operands) = arithmetic_operands(program, node) {
            let mut others =
                operands.into_iter().filter(|&operand| !is_arithmetic(program, operand, variables));
            let (Some(only), None) = (others.next(), others.next()) else { break };
            node = only;
            let reads = reads(program, node, variables);
            if reads != part.reads {
                part = Self { node, reads };
            }
        }
        // A part that binds a name could change what the arithmetic reads.
        let binds = program.descendants(part.node).into_iter().any(|id| match program[id] {
            Node::SetLocal(slot, _) => variables.iter().any(|variable| variable.slot == slot),
            _ => false,
        });
        if binds { Self { node: root, reads: reads(program, root, variables) } } else { part }
    }
}

fn arithmetic_operands(program: &Program, node: NodeId) -> Option<Vec<NodeId>> {
    match &program[node] {
        Node::Unary(_, operand) => Some(vec![*operand]),
        Node::Chain(first, links) => {
            Some(std::iter::once(*first).chain(links.iter().map(|link| link.1)).collect())
        }
        _ => None,
    }
}

/// Whether a node is only arithmetic on constants and the sweep's variables.
fn is_arithmetic(program: &Program, root: NodeId, variables: &[SweepVariable]) -> bool {
    program.descendants(root).into_iter().all(|id| match program[id] {
        Node::Constant(_) | Node::Unary(..) | Node::Chain(..) => true,
        Node::Local(slot) => variables.iter().any(|variable| variable.slot == slot),
        _ => false,
    })
}
