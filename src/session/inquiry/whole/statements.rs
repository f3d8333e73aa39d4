//! What the statements of a script are there for.

use crate::ir::{Node, NodeId, Program};

pub(super) fn statements(program: &Program) -> &[NodeId] {
    match &program[program.root] {
        Node::Sequence(statements) => statements,
        _ => std::slice::from_ref(&program.root),
    }
}

fn count(program: &Program, statement: NodeId, is_wanted: impl Fn(&Node) -> bool) -> usize {
    program.descendants(statement).into_iter().filter(|&id| is_wanted(&program[id])).count()
}

/// Whether it has no value worth a chart, as `define` and `help` have none.
pub(super) fn is_command(program: &Program, statement: NodeId) -> bool {
    matches!(program[statement], Node::Command(_))
}

pub(super) fn may_roll(program: &Program, statement: NodeId) -> bool {
    let rolls = |node: &Node| matches!(node, Node::Pool(_) | Node::Call(..) | Node::Deal(..));
    !is_command(program, statement) && count(program, statement, rolls) > 0
}

/// Whether it reads what another statement may have rolled.
pub(super) fn reads_names(program: &Program, root: NodeId) -> bool {
    let reads = |node: &Node| match node {
        Node::Local(slot) => program.slots[slot.index()].is_some(),
        _ => matches!(node, Node::Global(_) | Node::Call(..) | Node::Deal(..) | Node::Stack(_)),
    };
    count(program, root, reads) > 0
}

/// Whether it rolls only for the sake of its value: it gives nothing a name, and changes nothing.
pub(super) fn is_plain_roll(program: &Program, statement: NodeId) -> bool {
    let changes = |node: &Node| matches!(node, Node::SetGlobal(..) | Node::Update(..) | Node::Deal(..));
    matches!(program[statement], Node::Inquiry(_))
        || (may_roll(program, statement)
            && count(program, statement, changes) == 0
            && !assigns_local(program, statement))
}

pub(super) fn assigns_local(program: &Program, root: NodeId) -> bool {
    let assigns =
        |node: &Node| matches!(node, Node::SetLocal(slot, _) if program.slots[slot.index()].is_some());
    count(program, root, assigns) > 0
}

/// Whether it takes an earlier result from the stack, as `sum` alone does. A statement that puts a result there
/// on its way, as `3d6 given $_ > 4` does, is taken to read that one.
pub(super) fn reads_stack(program: &Program, statement: NodeId) -> bool {
    let own_result = usize::from(!matches!(program[statement], Node::Inquiry(_)));
    count(program, statement, |node| matches!(node, Node::Stack(_))) > 0
        && count(program, statement, |node| matches!(node, Node::Push(_))) <= own_result
}
