//! What a formula's dice terms and groups mean. Modifiers act in a fixed order, however they are written.

use crate::error::{Code, Error, Result};
use crate::ir::{
    self, Action, DiceStyle, Explosion, Node, NodeId, Pool, PoolSource, Selector, Tally, TallyUse,
};
use crate::syntax::dialects::lower::Lowering;
use crate::syntax::dialects::token::{Bracket, Leaf, NamedDie};
use crate::syntax::dialects::tree::{Dice, Id, Modifier, Sides, Syntax};
use crate::syntax::dialects::vocabulary::Keyword;
use crate::syntax::lowering::term::{Operand, Step};
use crate::value::{Comparison, End, Rounding, Selection, Test};

/// Which modifiers of a template may have a test after them.
impl Keyword {
    pub(super) fn takes_test(self) -> bool {
        self.always_takes_sign()
            || matches!(self, Self::Explode(_) | Self::Reroll | Self::RerollOnce | Self::Highlight { .. })
    }

    pub(super) fn always_takes_sign(self) -> bool {
        matches!(
            self,
            Self::Explode(Explosion::Add | Explosion::Compound | Explosion::Once)
                | Self::ShellReroll
                | Self::Failures
        )
    }
}

/// The last phase that changes or adds dice.
const LAST_TO_CHANGE_DICE: u8 = 4;
const LAST_PHASE: u8 = 7;

/// Modifiers act in the order of their phases.
fn phase(step: &Step) -> u8 {
    match step {
        Step::Modify(ir::Modifier::Clamp(End::Lowest, _)) => 0,
        Step::Modify(ir::Modifier::Clamp(..)) => 1,
        Step::Modify(ir::Modifier::Explode(..)) => 2,
        Step::Modify(ir::Modifier::Reroll(_) | ir::Modifier::RerollUntilClear(_)) => 3,
        Step::RerollAfresh(_) => 3,
        Step::Modify(ir::Modifier::Unique) => LAST_TO_CHANGE_DICE,
        Step::Modify(ir::Modifier::Sort(_)) => 6,
        Step::Modify(_) | Step::Edge(_) => 5,
        Step::Success(_) | Step::Failure(_) => LAST_PHASE,
    }
}

/// `counted` is the test of `{4d6>3}`.
pub(super) fn term(
    lowering: &mut Lowering<'_>,
    id: Id,
    dice: &Dice,
    counted: Option<(Comparison, Id)>,
) -> Result<NodeId> {
    // The bot rounds a count and a number of sides down.
    let count = lowering.count_of(id, dice, Some(Rounding::Floor))?;
    let written = dice.count.filter(|&count| matches!(lowering.tree[count], Syntax::Leaf(Leaf::Number(_))));
    let count = Operand { node: count, written: written.and_then(|count| lowering.integer(count)) };
    let count = lowering.checked_count(count)?;
    let elements = lowering.dice_source(id, count, dice, Some(Rounding::Floor))?;
    let is_fate = matches!(dice.sides, Sides::Named(NamedDie::Fate | NamedDie::SparseFate));
    let mut pool = modified(lowering, id, elements, &dice.modifiers, if is_fate { -1 } else { 1 })?;
    let Some((comparison, target)) = counted else { return Ok(lowering.shown_dice(id, pool)) };

    // The dice are marked, and counted in a step of their own, so that the natural value is their total.
    let target = lowering.value(target)?;
    let (slot, bind) = lowering.temporary(target);
    let tally = |target, usage| {
        Some(Tally { success: Some(Test::Compare(comparison, target)), failure: None, usage })
    };
    pool.tally = tally(bind, TallyUse::MarkOnly);
    let marked = lowering.shown_as(id, pool, DiceStyle::Listed);
    let tally = tally(lowering.add(Node::Local(slot), id), TallyUse::Count);
    Ok(lowering.add(Node::Pool(Pool { tally, ..Pool::of(PoolSource::Elements(vec![marked])) }), id))
}

pub(super) fn group(
    lowering: &mut Lowering<'_>,
    id: Id,
    group: Id,
    modifiers: &[Modifier],
) -> Result<NodeId> {
    let tree = lowering.tree;
    let entries = match &tree[group] {
        Syntax::Group(Bracket::Square, elements) => elements.clone(),
        _ => lowering.braced(group)?,
    };
    if let (&[only], Syntax::Group(Bracket::Curly, _)) = (&entries[..], &tree[group]) {
        match (&tree[only], lowering.dice_and_numbers(only)) {
            (Syntax::Compare(left, targets), _)
                if let (Syntax::Dice(dice), &[test], []) = (&tree[*left], &targets[..], modifiers) =>
            {
                return term(lowering, *left, dice, Some(test));
            }
            // `{{X}}` is X, even where `{X}` would count dice.
            (Syntax::Group(Bracket::Curly, inner), _) if let (&[inner], []) = (&inner[..], modifiers) => {
                return lowering.total_of(id, inner);
            }
            _ if modifiers.is_empty() && tree.dice(only).is_some() => {
                return lowering.enclosed("{", only, "}");
            }
            (_, Some((dice, numbers)))
                if !dice.is_empty() && (numbers.is_empty() || !modifiers.is_empty()) =>
            {
                let elements = lowering.merged_dice(&dice)?;
                let pool = modified(lowering, id, elements, modifiers, 1)?;
                let kept = lowering.shown_in_braces(id, pool);
                return lowering.chain_onto(id, kept, &numbers);
            }
            _ if modifiers.is_empty() => return lowering.total_of(id, only),
            _ => {}
        }
    }
    lowering.group_of_totals(id, &entries, |this, totals| modified(this, id, totals, modifiers, 1))
}

/// `lowest` is the face that a bare `r` rerolls.
fn modified(
    lowering: &mut Lowering<'_>,
    id: Id,
    elements: PoolSource,
    modifiers: &[Modifier],
    lowest: i64,
) -> Result<Pool> {
    let (mut steps, mut selections) = (Vec::new(), Vec::new());
    let mut marks = Tally { success: None, failure: None, usage: TallyUse::MarkOnly };
    for modifier in modifiers {
        let rerolled = |lowering: &mut Lowering<'_>| match lowering.given_test(modifier)? {
            Some(test) => Ok::<_, Error>(test),
            None => Ok(Test::Compare(Comparison::Equal, lowering.builder.constant(lowest, modifier.span))),
        };
        let step = match (modifier.name, modifier.number) {
            (None, _) => Step::Success(lowering.test_of(modifier)?),
            (Some(Keyword::Failures), Some(_))
                if steps.iter().any(|(step, _)| matches!(step, Step::Success(_))) =>
            {
                Step::Failure(lowering.test_of(modifier)?)
            }
            (Some(Keyword::Failures), _) => {
                return Err(
                    lowering.refuse(modifier, "counts failures only after successes, as in `4d6>4f<3`")
                );
            }
            (Some(Keyword::Clamp(end)), Some(bound)) => {
                Step::Modify(ir::Modifier::Clamp(end, lowering.value(bound)?))
            }
            (Some(Keyword::Explode(style)), _) => {
                Step::Modify(ir::Modifier::Explode(style, lowering.given_test(modifier)?))
            }
            (Some(Keyword::RerollOnce), _) => Step::Modify(ir::Modifier::Reroll(rerolled(lowering)?)),
            (Some(Keyword::Reroll | Keyword::ShellReroll), _) => {
                Step::Modify(ir::Modifier::RerollUntilClear(vec![rerolled(lowering)?]))
            }
            (Some(Keyword::Unique), None) => Step::Modify(ir::Modifier::Unique),
            (Some(Keyword::Sort(first)), None) => Step::Modify(ir::Modifier::Sort(first)),
            (Some(Keyword::Advantage), None) => Step::Edge(End::Highest),
            // Without a number, `d` is disadvantage.
            (Some(Keyword::Drop), None) => Step::Edge(End::Lowest),
            (Some(name @ (Keyword::Select(_) | Keyword::Keep | Keyword::Drop)), _) => {
                let selection = match name {
                    Keyword::Select(selection) => selection,
                    Keyword::Keep => Selection::Keep(End::Highest),
                    _ => Selection::Drop(End::Lowest),
                };
                selections.push((selection, modifier));
                continue;
            }
            (Some(Keyword::End(end)), None)
                if let Some((Selection::Keep(own) | Selection::Drop(own), _)) = selections.last_mut() =>
            {
                *own = end;
                continue;
            }
            (Some(Keyword::Highlight { is_success }), _) => {
                *if is_success { &mut marks.success } else { &mut marks.failure } =
                    lowering.given_test(modifier)?;
                continue;
            }
            (Some(Keyword::Clamp(_)), None) => {
                return Err(lowering.refuse(modifier, "needs a number straight after it"));
            }
            _ => return Err(lowering.refuse(modifier, "is not a modifier in a template")),
        };
        steps.push((step, modifier));
    }
    steps.extend(select(lowering, &selections)?);
    // With a modifier that only the shell has, Dicelette's order does not apply: rerolls and explosions
    // act as written, and only keeps and counts go last.
    let is_shell_only = |modifier: &Modifier| match modifier.name {
        Some(Keyword::ShellReroll | Keyword::Explode(Explosion::Once)) => true,
        name => name.is_some_and(Keyword::takes_test) && modifier.number.is_some() && modifier.sign.is_none(),
    };
    let first_phase = if modifiers.iter().any(is_shell_only) { LAST_TO_CHANGE_DICE } else { 0 };
    let mut ordered = Vec::new();
    for current in first_phase..=LAST_PHASE {
        ordered.extend(steps.extract_if(.., |(step, _)| phase(step) <= current));
    }
    let mut pool = lowering.pool(id, elements, ordered)?;
    match &mut pool.tally {
        // A die that passes both tests is a success.
        Some(Tally { success: Some(_), failure: Some(failure), .. }) => {
            let Some(success) = modifiers.iter().find(|it| it.name.is_none()) else {
                return Ok(pool);
            };
            if success.number.is_some_and(|target| lowering.has_dice(target)) {
                return Err(Error::new(Code::Syntax, "the target of a count cannot roll dice")
                    .at(lowering.source, success.span));
            }
            *failure = Lowering::unless(failure.clone(), lowering.test_of(success)?);
        }
        None if marks.success.is_some() || marks.failure.is_some() => pool.tally = Some(marks),
        _ => {}
    }
    Ok(pool)
}

/// Every keep and drop looks at all the dice, so `4d6kh3kl2` keeps only the second lowest. Of two
/// with the same name, the later one counts.
fn select<'m>(
    lowering: &mut Lowering<'_>,
    written: &[(Selection, &'m Modifier)],
) -> Result<Vec<(Step, &'m Modifier)>> {
    let ends = [End::Highest, End::Lowest];
    let mut selections = Vec::new();
    for selection in ends.map(Selection::Keep).into_iter().chain(ends.map(Selection::Drop)) {
        if let Some(&(_, modifier)) = written.iter().rfind(|(own, _)| *own == selection) {
            selections.push((selection, lowering.number_of(modifier)?, modifier));
        }
    }
    let is_one_by_one = matches!(
        selections[..],
        [] | [_]
            | [(Selection::Drop(_), ..), _]
            | [(Selection::Keep(End::Highest), ..), (Selection::Drop(End::Highest), ..)]
            | [(Selection::Keep(End::Lowest), ..), (Selection::Drop(End::Lowest), ..)]
    );
    if is_one_by_one {
        let step =
            |(selection, count, modifier)| (Step::Modify(ir::Modifier::Select(selection, count)), modifier);
        return Ok(selections.into_iter().map(step).collect());
    }
    let left_out = |&(selection, count, _): &(Selection, NodeId, _)| match selection {
        Selection::Keep(end) => Selector::Rank(Selection::Drop(end), count),
        Selection::Drop(end) => Selector::Rank(Selection::Keep(end), count),
    };
    let pick = ir::Modifier::Pick {
        selectors: selections.iter().map(left_out).collect(),
        most: None,
        action: Action::Drop,
    };
    Ok(vec![(Step::Modify(pick), selections[0].2)])
}
