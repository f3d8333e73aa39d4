//! Rolling an output: a program of our own whose dice have exactly its odds.
//!
//! As a rule that is one die with weighted faces. Where the fractions are too fine for a die's sides,
//! each numerator is cut into pieces of some bits. The first die holds the highest pieces and has some
//! sides left over, which stand for rolling the next die. What the numerators lack of a power of two
//! stands for starting again.

use std::sync::Arc;

use dashu_int::UBig;
use dashu_int::ops::BitTest;

use crate::distribution::Odds;
use crate::error::{Code, Error, Result};
use crate::ir::{
    Audience, Builder, Entry, Extent, LoopStart, Node, NodeId, Piece, Pool, Print, Program, Sides,
};
use crate::limits;
use crate::pool::Measure;
use crate::source::{Source, Span};
use crate::value::{BinaryOp, Comparison, Value};

/// The faces of all the dice together.
const MOST_FACES: usize = 2_000_000;
const NEXT_DIE: &str = "next";
const START_AGAIN: &str = "again";

/// Faces, each with the number of sides that show it.
type WeightedFaces = Vec<(Value, u64)>;

/// `odds` are exact, and their fractions share a denominator.
pub(super) fn program(odds: &Odds, source: &Arc<Source>) -> Result<Program> {
    let span = source.whole();
    let mut builder = Builder::default();
    let dice: Vec<_> = dice(odds)?.iter().map(|faces| die(faces, &mut builder, span)).collect();
    let value = match dice[..] {
        [only] => only,
        _ => in_turn(&dice, &mut builder, span),
    };
    let print = Print { value, audience: Audience::OwnLine, layout: vec![Piece::Result] };
    let root = builder.add(Node::Print(print), span);
    Ok(builder.finish(source.clone(), root))
}

fn dice(odds: &Odds) -> Result<Vec<WeightedFaces>> {
    let numerators =
        odds.outcomes.iter().filter_map(|one| Some((one.value.clone(), one.exact.clone()?.numerator)));
    let mut counts: Vec<(Value, UBig)> = numerators.collect();
    let total: UBig = counts.iter().map(|(_, count)| count).sum();
    if total.is_zero() {
        return Err(Error::new(
            Code::TooFewSides,
            "the first output is the empty die, which cannot be rolled",
        ));
    }
    // The counts add up to `whole` times 2 to the power of `bits`.
    let (mut whole, mut bits) = match u64::try_from(&total) {
        Ok(sides) if sides <= limits::SIDES as u64 => (sides, 0),
        _ => {
            counts.push((START_AGAIN.into(), (UBig::ONE << total.bit_len()) - &total));
            (1, total.bit_len())
        }
    };
    let mut dice = Vec::new();
    while whole > 0 {
        if (dice.len() + 1) * counts.len() > MOST_FACES {
            return Err(Error::new(
                Code::Limit,
                "the first output has too many outcomes, or too fine odds, to roll",
            ));
        }
        let taken = bits.min((limits::SIDES as u64 / whole).ilog2() as usize);
        (whole, bits) = (whole << taken, bits - taken);
        let mut faces = WeightedFaces::new();
        for (value, count) in &mut counts {
            let (low, high) = std::mem::take(count).split_bits(bits);
            let sides = u64::try_from(high).unwrap_or(0);
            (*count, whole) = (low, whole - sides);
            faces.push((value.clone(), sides));
        }
        faces.push((NEXT_DIE.into(), whole));
        faces.retain(|&(_, sides)| sides > 0);
        dice.push(faces);
    }
    Ok(dice)
}

fn die(faces: &WeightedFaces, builder: &mut Builder, span: Span) -> NodeId {
    let entry = |(face, sides): &(Value, u64)| {
        let (value, copies) = (builder.constant(face.clone(), span), builder.constant(*sides as i64, span));
        Entry { value, extent: Extent::One, copies: Some(copies) }
    };
    let sides = Sides::Entries(faces.iter().map(entry).collect());
    let one = builder.constant(1, span);
    let thrown = builder.add(Node::Pool(Pool::dice(one, sides)), span);
    builder.add(Node::Measure(Measure::Sum, thrown), span)
}

/// Rolls the first die, and each further one while the one before says so.
fn in_turn(dice: &[NodeId], builder: &mut Builder, span: Span) -> NodeId {
    let face = builder.slot(None);
    let shows = |text: &str, builder: &mut Builder| {
        let (face, text) = (builder.add(Node::Local(face), span), builder.constant(text, span));
        builder.binary(face, BinaryOp::Compare(Comparison::Equal), text, span)
    };
    let mut steps = vec![builder.add(Node::SetLocal(face, dice[0]), span)];
    for &die in &dice[1..] {
        let branches = vec![(shows(NEXT_DIE, builder), builder.add(Node::SetLocal(face, die), span))];
        let otherwise = builder.constant(0, span);
        steps.push(builder.add(Node::If { branches, otherwise }, span));
    }
    let (body, condition) = (builder.add(Node::Sequence(steps), span), shows(START_AGAIN, builder));
    let attempts = builder.add(Node::Loop { condition, body, starts_with: LoopStart::Body }, span);
    let result = builder.add(Node::Local(face), span);
    builder.add(Node::Sequence(vec![attempts, result]), span)
}
