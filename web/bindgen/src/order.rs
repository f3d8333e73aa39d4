//! Puts similar functions next to each other, since gzip finds only the repeats that are near.

use std::mem::discriminant;

use walrus::ModuleFunctions;
use walrus::ir::{Instr, InstrLocId, Visitor, dfs_in_order};

/// A function with fewer instructions has more in common with other short ones than with those of its own module.
const SHORT: usize = 36;

/// A function's instructions, without the numbers of its variables and of the functions that it calls.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct Outline(Vec<String>);

impl Visitor<'_> for Outline {
    fn visit_instr(&mut self, instruction: &Instr, _: &InstrLocId) {
        self.0.push(match instruction {
            Instr::Const(_) | Instr::Load(_) | Instr::Store(_) | Instr::Binop(_) => {
                format!("{instruction:?}")
            }
            _ => format!("{:?}", discriminant(instruction)),
        });
    }
}

/// Names each function after its place in the new order, for `wasm-opt --reorder-functions-by-name`.
pub fn name_by_likeness(functions: &mut ModuleFunctions) {
    let mut order = Vec::new();
    for (id, function) in functions.iter_local() {
        let mut outline = Outline::default();
        dfs_in_order(&mut outline, function, function.entry_block());
        // The copies of a generic function differ in the hash after their path.
        let name = functions.get(id).name.as_deref().unwrap_or_default();
        let path = name.rsplit_once("::h").map_or(name, |(path, _)| path);
        order.push(((outline.0.len() >= SHORT).then(|| path.to_owned()), outline, id));
    }
    order.sort();
    for (place, (.., id)) in order.into_iter().enumerate() {
        functions.get_mut(id).name = Some(format!("{place:06}"));
    }
}
