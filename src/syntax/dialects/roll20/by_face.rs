//! The counts that look at each face that came up: matching sets, and arithmetic on each die.

use super::phases::Phases;
use crate::error::Result;
use crate::ir::{Binding, DiceStyle, For, Node, NodeId, Piece, Pool, Slot};
use crate::pool::Measure;
use crate::reply::Role;
use crate::syntax::dialects::lower::Lowering;
use crate::syntax::dialects::tree::{Id, Modifier};
use crate::value::{BinaryOp, Comparison, End};

/// The sum of `body` over the faces that came up in `dice`.
fn sum_by_face(
    lowering: &mut Lowering<'_>,
    id: Id,
    dice: NodeId,
    [face, count]: [Slot; 2],
    body: NodeId,
) -> NodeId {
    let binding = Binding::Face { face, counts: vec![count], first: End::Lowest };
    let passes = lowering.add(Node::For(Box::new(For { lists: vec![dice], binding, body })), id);
    lowering.add(Node::Measure(Measure::Sum, passes), id)
}

/// A node that tests `value` as `modifier` says. Its number is rolled once, as one of the `steps`.
fn passes(
    lowering: &mut Lowering<'_>,
    value: Slot,
    modifier: &Modifier,
    steps: &mut Vec<NodeId>,
) -> Result<NodeId> {
    let target = lowering.number_of(modifier)?;
    let (target, bind) = lowering.temporary(target);
    steps.push(bind);
    let [value, target] = [value, target].map(|slot| lowering.builder.add(Node::Local(slot), modifier.span));
    let comparison = BinaryOp::Compare(modifier.sign.unwrap_or(Comparison::Equal));
    Ok(lowering.builder.binary(value, comparison, target, modifier.span))
}

/// `6d6mt3>4`: the faces of 4 or more that came up at least three times.
pub(super) fn count_matches(
    lowering: &mut Lowering<'_>,
    id: Id,
    pool: Pool,
    matches: &Modifier,
    test: Option<&Modifier>,
) -> Result<NodeId> {
    let dice = lowering.between("sets in ", "", |this| this.shown_as(id, pool, DiceStyle::Listed));
    let [face, count] = [(); 2].map(|()| lowering.builder.slot(None));
    let mut steps = Vec::new();
    // A bare `mt` has the number 1, and needs more dice than that.
    let sign = Some(if matches.number.is_some() { Comparison::AtLeast } else { Comparison::Greater });
    let mut operands = vec![passes(lowering, count, &Modifier { sign, ..*matches }, &mut steps)?];
    operands.extend(test.map(|test| passes(lowering, face, test, &mut steps)).transpose()?);
    let body = lowering.add(Node::Logic { stops_at: false, operands }, id);
    let sets = sum_by_face(lowering, id, dice, [face, count], body);
    Ok(lowering.sequence(id, steps, sets))
}

/// `{3d20+5}>21`: does the entry's arithmetic on each die of its `term`, and counts the results that pass.
pub(super) fn count_each_die(
    lowering: &mut Lowering<'_>,
    id: Id,
    entry: Id,
    term: Id,
    phases: Phases<'_>,
) -> Result<NodeId> {
    lowering.note_difference("a group of one entry tests each of its dice");
    let (dice, shown) = lowering.laid_out(|this| {
        let elements = this.merged_dice(&[term])?;
        let pool =
            Phases { selections: phases.selections.clone(), ..Phases::default() }.pool(this, id, elements)?;
        Ok(this.shown_as(id, pool, DiceStyle::Listed))
    })?;
    let [face, count] = [(); 2].map(|()| lowering.builder.slot(None));
    lowering.state.stand_in = Some((term, face, shown));
    let result = lowering.enclosed("{", entry, "}")?;
    let (result, bind) = lowering.temporary(result);
    let (mut steps, mut links) = (Vec::new(), Vec::new());
    for (operator, test) in [(BinaryOp::Add, phases.success), (BinaryOp::Subtract, phases.failure)] {
        let Some(test) = test else { continue };
        links.push((operator, passes(lowering, result, test, &mut steps)?));
        lowering.show([Piece::Text(Role::Plain, lowering.source.slice(test.span).to_owned().into())]);
    }
    links.push((BinaryOp::Multiply, lowering.add(Node::Local(count), id)));
    let zero = lowering.add(Node::Constant(0.into()), id);
    let score = lowering.add(Node::Chain(zero, links), id);
    let body = lowering.sequence(id, vec![bind], score);
    let total = sum_by_face(lowering, id, dice, [face, count], body);
    Ok(lowering.sequence(id, steps, total))
}
