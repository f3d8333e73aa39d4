//! Reads a term's modifiers in order. Those that change a die's score (clamps, counts) are applied last.

use super::Keyword;
use crate::error::Result;
use crate::ir::{self, Action, Explosion, Node, NodeId, Pool, PoolSource, Selector, Tally, TallyUse};
use crate::pool::Measure;
use crate::syntax::dialects::lower::Lowering;
use crate::syntax::dialects::tree::{Id, Modifier};
use crate::syntax::lowering::term::Step;
use crate::value::{BinaryOp, Comparison, End, Selection, Test};

/// A term as far as its modifiers have been read.
#[derive(Default)]
pub(super) struct Modifiers<'m> {
    steps: Vec<(Step, &'m Modifier)>,
    /// If the count is known: the fewest dice that are still kept, and whether explosions may add more.
    dice_left: Option<(i64, bool)>,
    clamps: Vec<(End, &'m Modifier)>,
    /// The latest modifier that makes each die count as 1 or 0.
    count: Option<(Keyword, &'m Modifier)>,
    deduction: Option<(Keyword, &'m Modifier)>,
    pub(super) margin: Option<&'m Modifier>,
    /// A last drop, from a number of dice that is known only once they are rolled.
    open_drop: Option<(Selection, &'m Modifier)>,
}

impl<'m> Modifiers<'m> {
    pub(super) fn of(
        lowering: &mut Lowering<'_>,
        modifiers: &'m [Modifier],
        size: Option<i64>,
        allows: &dyn Fn(Keyword) -> bool,
    ) -> Result<Self> {
        // Foundry splits `khmin10` into its names, and runs each without the number.
        let is_glued = |pair: &&[Modifier]| pair[0].number.is_none() && pair[1].number.is_some();
        if let Some(pair) = modifiers.windows(2).find(is_glued) {
            let error = lowering
                .refuse(&pair[1], "loses its number in Foundry, since the modifier before it has none");
            return Err(error.with_help("give that one its number too, as in `2d20kh1min10`"));
        }
        let mut parsed = Self { dice_left: size.map(|size| (size, false)), ..Self::default() };
        let mut modifiers = modifiers.iter().peekable();
        while let Some(modifier) = modifiers.next() {
            let Some(name) = modifier.name.filter(|&name| allows(name)) else {
                return Err(lowering.refuse(modifier, "does nothing here in Foundry"));
            };
            let is_scored = !parsed.clamps.is_empty() || parsed.count.is_some() || parsed.deduction.is_some();
            let has_plain_number = modifier.sign.is_none() && modifier.number.is_some();
            match name {
                Keyword::Reroll | Keyword::RerollOnce | Keyword::Explode(_) | Keyword::Select(_)
                    if parsed.open_drop.is_some() =>
                {
                    return Err(lowering
                        .refuse(modifier, "is not supported after a drop from a varying number of dice"));
                }
                Keyword::Reroll | Keyword::RerollOnce | Keyword::Explode(_) if is_scored => {
                    let error = lowering.refuse(modifier, "adds dice that the modifier before it would miss");
                    return Err(error.with_help("put rerolls and explosions first, as in `10d10x=10cs>=8`"));
                }
                Keyword::Reroll | Keyword::RerollOnce | Keyword::Explode(_) => {
                    let test = modifiers.next_if(|next| next.name.is_none());
                    parsed.add_dice(lowering, name, modifier, test)?;
                }
                Keyword::Select(selection) if modifier.sign.is_none() => {
                    parsed.select(lowering, selection, modifier)?
                }
                Keyword::Clamp(end) if has_plain_number && parsed.is_plain_clamp(lowering, end, modifier) => {
                    parsed.clamps.push((end, modifier));
                }
                Keyword::Successes | Keyword::Failures | Keyword::Call if modifier.number.is_none() => {
                    return Err(lowering.refuse(
                        modifier,
                        "needs a test: Foundry's article and its code disagree on it without one",
                    ));
                }
                Keyword::Even | Keyword::Odd if modifier.number.is_some() => {
                    return Err(lowering.refuse(modifier, "takes no number"));
                }
                Keyword::Successes | Keyword::Failures | Keyword::Even | Keyword::Odd | Keyword::Call => {
                    if is_scored {
                        lowering.note_difference(
                            "a count looks at the bare faces, and replaces any count before it",
                        );
                    }
                    (parsed.count, parsed.deduction) = (Some((name, modifier)), None);
                    parsed.clamps.clear();
                }
                Keyword::DeductFailures | Keyword::SubtractFailures
                    if parsed.clamps.is_empty() && parsed.deduction.is_none() =>
                {
                    parsed.deduction = Some((name, modifier));
                }
                Keyword::Margin if modifier.number.is_some() => parsed.margin = Some(modifier),
                _ => return Err(lowering.refuse(modifier, "is not supported in this form or place")),
            }
        }
        Ok(parsed)
    }

    /// Whether a `min` or `max` gives the same on the bare faces as on what the dice count as so far.
    fn is_plain_clamp(&self, lowering: &Lowering<'_>, end: End, modifier: &Modifier) -> bool {
        let bound = |modifier: &Modifier| modifier.number.and_then(|number| lowering.number(number));
        let is_apart = match self.clamps[..] {
            [] => true,
            [(End::Lowest, least)] => end == End::Highest && bound(least) <= bound(modifier),
            [(End::Highest, most)] => end == End::Lowest && bound(modifier) <= bound(most),
            _ => false,
        };
        is_apart && self.count.is_none() && self.deduction.is_none()
    }

    /// With a `capped_test`, the modifier's own number is the most dice that it adds: `r1=1`.
    fn add_dice(
        &mut self,
        lowering: &mut Lowering<'_>,
        name: Keyword,
        modifier: &'m Modifier,
        capped_test: Option<&Modifier>,
    ) -> Result<()> {
        let added = match (name, capped_test) {
            (_, Some(test)) => ir::Modifier::Pick {
                most: Some(lowering.number_of(modifier)?),
                selectors: vec![Selector::Test(lowering.test_of(test)?)],
                action: match name {
                    Keyword::Explode(style) => Action::Explode { again: style == Explosion::Add },
                    _ => Action::Reroll { again: name == Keyword::Reroll },
                },
            },
            (Keyword::Reroll, None) => {
                if matches!(self.steps.last(), Some((Step::RerollAfresh(_), _))) {
                    lowering.note_difference("two `rr` act one after the other");
                }
                self.steps.push((Step::RerollAfresh(lowering.test_of(modifier)?), modifier));
                return Ok(());
            }
            (Keyword::Explode(style), None) => ir::Modifier::Explode(style, lowering.given_test(modifier)?),
            _ => ir::Modifier::Reroll(lowering.test_of(modifier)?),
        };
        if matches!(name, Keyword::Explode(_)) {
            lowering.note_difference("`x` explodes");
            self.dice_left = self.dice_left.map(|(least, _)| (least, true));
        }
        self.steps.push((Step::Modify(added), modifier));
        Ok(())
    }

    /// A number of 0 reads as 1, and a drop of all the dice or more drops none.
    fn select(
        &mut self,
        lowering: &mut Lowering<'_>,
        selection: Selection,
        modifier: &'m Modifier,
    ) -> Result<()> {
        let known =
            modifier.number.map_or(Some(1), |number| lowering.integer(number)).map(|count| count.max(1));
        if matches!(selection, Selection::Drop(_)) && lowering.text(modifier.span).len() == 1 {
            lowering.note_difference("`d` drops the lowest die");
        }
        self.dice_left = match (selection, known, self.dice_left) {
            (Selection::Keep(_), Some(count), Some((least, is_open))) => {
                Some((least.min(count), is_open && least < count))
            }
            (Selection::Keep(_), ..) => None,
            (_, Some(count), Some((least, is_open))) if count < least => Some((least - count, is_open)),
            (_, Some(_), Some((_, false))) => {
                lowering.note_difference("a drop of all the dice drops none");
                return Ok(());
            }
            _ => {
                self.open_drop = Some((selection, modifier));
                return Ok(());
            }
        };
        self.steps.push((
            Step::Modify(ir::Modifier::Select(selection, at_least_one(lowering, modifier)?)),
            modifier,
        ));
        Ok(())
    }

    /// `before` gets what has to be evaluated ahead of the pool.
    pub(super) fn pool(
        &mut self,
        lowering: &mut Lowering<'_>,
        id: Id,
        mut elements: PoolSource,
        before: &mut Vec<NodeId>,
    ) -> Result<Pool> {
        let mut clamps = Vec::new();
        for &(end, modifier) in &self.clamps {
            clamps.push(ir::Modifier::Clamp(end, lowering.number_of(modifier)?));
        }
        if let Some((selection, modifier)) = self.open_drop {
            if matches!(elements, PoolSource::Totals(_)) || !clamps.is_empty() {
                return Err(lowering.refuse(modifier, "is not supported here with a number that varies"));
            }
            let rolled = lowering.pool(id, elements, std::mem::take(&mut self.steps))?;
            let rolled = lowering.add(Node::Pool(rolled), id);
            let (dice, bind) = lowering.temporary(rolled);
            before.push(bind);
            let [measured, kept] = [(); 2].map(|()| lowering.add(Node::Local(dice), id));
            let size = lowering.add(Node::Measure(Measure::Size, measured), id);
            let [limit, count] = [at_least_one(lowering, modifier)?, at_least_one(lowering, modifier)?];
            let links = vec![(BinaryOp::Compare(Comparison::Greater), limit), (BinaryOp::Multiply, count)];
            let count = lowering.add(Node::Chain(size, links), id);
            self.steps.push((Step::Modify(ir::Modifier::Select(selection, count)), modifier));
            elements = PoolSource::Elements(vec![kept]);
        }
        let tally = self.tally(lowering)?;
        let mut pool = lowering.pool(id, elements, std::mem::take(&mut self.steps))?;
        pool.modifiers.extend(clamps);
        Ok(Pool { tally, ..pool })
    }

    fn tally(&self, lowering: &mut Lowering<'_>) -> Result<Option<Tally>> {
        let counted = |lowering: &mut Lowering<'_>, (name, modifier)| match name {
            Keyword::Even => Ok(Test::Even),
            Keyword::Odd => Ok(Test::Odd),
            _ => lowering.test_of(modifier),
        };
        let (success, failure, usage) = match (self.count, self.deduction) {
            (None, None) => return Ok(None),
            (Some(count @ (Keyword::Failures, _)), None) => {
                (None, Some(counted(lowering, count)?), TallyUse::Count)
            }
            (Some(count), None) => (Some(counted(lowering, count)?), None, TallyUse::Count),
            (None, Some((name, test @ Modifier { number: Some(_), .. }))) => {
                let is_face = name == Keyword::SubtractFailures;
                (
                    None,
                    Some(lowering.test_of(test)?),
                    if is_face { TallyUse::SubtractFailures } else { TallyUse::DeductFailures },
                )
            }
            (Some(count), Some((Keyword::DeductFailures, test @ Modifier { number: Some(_), .. }))) => {
                let success = Lowering::unless(counted(lowering, count)?, lowering.test_of(test)?);
                (Some(success), Some(lowering.test_of(test)?), TallyUse::Count)
            }
            // A bare `df` deducts what missed a `cs`, or matched a `cf`.
            (Some(count @ (Keyword::Failures, _)), Some((Keyword::DeductFailures, _))) => {
                (Some(Test::Any(Vec::new())), Some(counted(lowering, count)?), TallyUse::Count)
            }
            (Some(count), Some((Keyword::DeductFailures, _))) => {
                let missed = Test::Not(Box::new(counted(lowering, count)?));
                (Some(counted(lowering, count)?), Some(missed), TallyUse::Count)
            }
            (_, Some((_, modifier))) => {
                return Err(lowering.refuse(modifier, "is not supported in this form or place"));
            }
        };
        Ok(Some(Tally { success, failure, usage }))
    }
}

fn at_least_one(lowering: &mut Lowering<'_>, modifier: &Modifier) -> Result<NodeId> {
    if let Some(count) = modifier.number.map_or(Some(1), |number| lowering.integer(number)) {
        return Ok(lowering.builder.constant(count.max(1), modifier.span));
    }
    let (count, one) = (lowering.number_of(modifier)?, lowering.builder.constant(1, modifier.span));
    Ok(lowering.builder.binary(count, BinaryOp::Max, one, modifier.span))
}
