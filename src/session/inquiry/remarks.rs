//! What in a program could make its odds answer another question than the one that was meant.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::unmatched;
use crate::error::excerpt;
use crate::ir::{Callee, Global, Names, Node, NodeId, Pool, PoolSource, Program};
use crate::roller::Site;
use crate::session::games;
use crate::session::scope::Scope;
use crate::syntax::shell::{self, Wanted};

pub(super) fn of(scope: &mut Scope<'_>, site: &Site<'_>, root: NodeId) -> Vec<String> {
    let program = site.program;
    let set = first_set(scope, program, root).map(|set| format!("In {set} the modifier goes on each die."));
    let traps =
        shell::traps(program, root, Wanted::Value, scope, &|called| games::holds(&called.source.text));
    let traps = traps.iter().map(|note| as_sentence(&note.text));
    let others = [
        set,
        only_last_counts(scope, program, root),
        nothing_is_rolled(program, root),
        unmatched::remark(scope, site, root),
    ];
    others.into_iter().flatten().chain(traps).collect()
}

/// `odds $attack >= 15` after `let attack = 1d20`, by somebody who takes the name for the dice.
fn nothing_is_rolled(program: &Program, root: NodeId) -> Option<String> {
    let mut variable = None;
    for id in program.descendants(root) {
        match &program[id] {
            Node::Global(Global::Variable(name)) => _ = variable.get_or_insert(name),
            Node::Constant(_) | Node::Unary(..) | Node::Chain(..) | Node::Logic { .. } => {}
            Node::Repeat { .. } | Node::Operand(_) | Node::Push(_) | Node::Print(_) | Node::Marked(..) => {}
            _ => return None,
        }
    }
    let name = excerpt(variable?.key());
    Some(format!(
        "Nothing here is rolled: ${name} holds one result. `define` names a roll that is made afresh."
    ))
}

fn as_sentence(note: &str) -> String {
    let mut characters = note.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).chain(['.']).collect()
}

pub(in crate::session) fn remark_on_saving(scope: &mut Scope<'_>, program: &Program) -> Option<String> {
    let Node::Push(printed) = program[program.root] else { return None };
    let Node::Print(print) = &program[printed] else { return None };
    let Node::SetGlobal(.., value) = program[print.value] else { return None };
    only_last_counts(scope, program, value)
}

fn calls(program: &Program, root: NodeId) -> impl Iterator<Item = &Callee> {
    let callee = |id| if let Node::Call(callee, _) = &program[id] { Some(callee) } else { None };
    program.descendants(root).into_iter().filter_map(callee)
}

/// The text of the first set of several dice with a modifier on each, here or in what is called.
pub(in crate::session) fn first_set(
    names: &mut dyn Names,
    program: &Arc<Program>,
    root: NodeId,
) -> Option<String> {
    let mut found = None;
    // The visitor never fails.
    let _ = program.walk(root, names, &mut |program, id, _| {
        if let Node::Pool(Pool { source: PoolSource::Dice { count, bonus, .. }, .. }) = &program[id]
            && *bonus != 0
            && !matches!(&program[*count], Node::Constant(count) if *count == 1.into())
        {
            found.get_or_insert_with(|| excerpt(program.source.slice(program.span(id))).into_owned());
        }
        Ok(())
    });
    found
}

/// A warning about a procedure that displays several rolls, whose value is only the last.
fn only_last_counts(scope: &mut Scope<'_>, program: &Program, root: NodeId) -> Option<String> {
    let mut seen = FxHashSet::default();
    calls(program, root).filter(|&callee| seen.insert(callee)).find_map(|callee| {
        let Callee::Procedure(name) = callee else { return None };
        let called = scope.program(callee).ok().filter(|called| !games::holds(&called.source.text))?;
        let is_roll = |id: NodeId| called[id].is_dice() || matches!(called[id], Node::Call(..));
        let displays_roll = |&id: &NodeId| {
            matches!(called[id], Node::Display(_)) && called.descendants(id).into_iter().any(is_roll)
        };
        called.descendants(called.root).into_iter().filter(displays_roll).nth(1).map(|_| {
            format!(
                ".{} displays several rolls, but only its last statement counts.",
                excerpt(&name.to_string())
            )
        })
    })
}
