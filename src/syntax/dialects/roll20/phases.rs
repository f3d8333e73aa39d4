//! Sorts a term's modifiers into the order in which Roll20 applies them.

use super::Keyword;
use crate::error::{Error, Result};
use crate::ir::{self, Pool, PoolSource, Tally, TallyUse};
use crate::syntax::dialects::lower::Lowering;
use crate::syntax::dialects::tree::{Id, Modifier};
use crate::syntax::lowering::term::Step;
use crate::value::{End, Selection};

/// A term's modifiers, in the order that they act.
#[derive(Default)]
pub(super) struct Phases<'m> {
    /// Rerolls, or one explosion.
    pub(super) adding: Vec<(Keyword, &'m Modifier)>,
    pub(super) selections: Vec<(Selection, &'m Modifier)>,
    pub(super) sort: Option<(End, &'m Modifier)>,
    pub(super) success: Option<&'m Modifier>,
    pub(super) failure: Option<&'m Modifier>,
    /// `mt3`, and the `>4` after it.
    pub(super) matches: Option<(&'m Modifier, Option<&'m Modifier>)>,
    pub(super) highlights: Vec<(bool, &'m Modifier)>,
}

impl<'m> Phases<'m> {
    pub(super) fn of(lowering: &mut Lowering<'_>, modifiers: &'m [Modifier]) -> Result<Self> {
        let mut phases = Self::default();
        let mut modifiers = modifiers.iter().peekable();
        while let Some(modifier) = modifiers.next() {
            if modifier.sign.is_some() && !lowering.text(modifier.head).ends_with('=') {
                lowering.note_difference("`>` and `<` include their number");
            }
            let is_counted = phases.success.is_some() || phases.matches.is_some();
            match (modifier.name, modifier.number) {
                (None | Some(Keyword::Match { counts: true }), _) if is_counted => {
                    return Err(lowering.refuse(modifier, "counts dice that are already counted"));
                }
                (None, _) => {
                    lowering.state.difference = Some(
                        "a comparison that touches dice counts them, and `>` and `<` include their number",
                    );
                    phases.success = Some(modifier);
                }
                (Some(Keyword::Failures), Some(_))
                    if phases.success.is_some() && phases.failure.is_none() =>
                {
                    phases.failure = Some(modifier);
                }
                (Some(Keyword::Failures), _) => {
                    return Err(lowering
                        .refuse(modifier, "counts failures once, after a test of success: `10d10>8f1`"));
                }
                (Some(name @ (Keyword::Explode(_) | Keyword::Reroll | Keyword::RerollOnce)), _) => {
                    if phases
                        .adding
                        .first()
                        .is_some_and(|&(other, _)| other != name || matches!(name, Keyword::Explode(_)))
                    {
                        return Err(unordered(lowering, modifier));
                    }
                    if name == Keyword::Reroll {
                        lowering.note_difference("`r` rerolls until the die is clear");
                    } else if !phases.selections.is_empty() {
                        lowering.note_difference("rerolls and explosions come before keeping and dropping");
                    } else if !phases.adding.is_empty() {
                        lowering.note_difference("no die is rerolled twice");
                    }
                    phases.adding.push((name, modifier));
                }
                (Some(Keyword::Select(selection)), number) => {
                    // Only drops from opposite ends give the same in either order.
                    match (&phases.selections[..], selection) {
                        ([], _) => {}
                        (&[(Selection::Drop(one), _)], Selection::Drop(other)) if one != other => {}
                        _ => return Err(unordered(lowering, modifier)),
                    }
                    if number.is_none()
                        && matches!(selection, Selection::Drop(_))
                        && lowering.text(modifier.span).len() == 1
                    {
                        lowering.note_difference("`d` drops the lowest die");
                    }
                    phases.selections.push((selection, modifier));
                }
                (Some(Keyword::Highlight { is_success }), _) => {
                    // Roll20's manual has no `>=`, so `10d10cs>=8` was written for a tool that counts.
                    if !["<=", ">="].iter().any(|sign| lowering.text(modifier.head).ends_with(sign)) {
                        lowering.note_difference("`cs` and `cf` only colour dice");
                    }
                    phases.highlights.push((is_success, modifier));
                }
                (Some(Keyword::Sort(first)), None) => phases.sort = Some((first, modifier)),
                (Some(Keyword::Match { counts }), _) => {
                    let test = modifiers.next_if(|next| next.name.is_none());
                    phases.matches = phases.matches.or(counts.then_some((modifier, test)));
                }
                _ => return Err(lowering.refuse(modifier, "takes no number")),
            }
        }
        Ok(phases)
    }

    pub(super) fn pool(&self, lowering: &mut Lowering<'_>, id: Id, elements: PoolSource) -> Result<Pool> {
        let mut steps = Vec::new();
        if let Some(&(name, modifier)) = self.adding.first() {
            let mut tests =
                || self.adding.iter().map(|(_, it)| lowering.test_of(it)).collect::<Result<Vec<_>>>();
            let added = match name {
                Keyword::Explode(style) => ir::Modifier::Explode(style, lowering.given_test(modifier)?),
                Keyword::Reroll => ir::Modifier::RerollUntilClear(tests()?),
                _ => ir::Modifier::Reroll(Lowering::any(tests()?)),
            };
            steps.push((Step::Modify(added), modifier));
        }
        for &(selection, modifier) in &self.selections {
            steps.push((
                Step::Modify(ir::Modifier::Select(selection, lowering.number_of(modifier)?)),
                modifier,
            ));
        }
        // A group's entries are shown where they are written.
        let sort = self.sort.filter(|_| !matches!(elements, PoolSource::Totals(_)));
        steps.extend(sort.map(|(first, modifier)| (Step::Modify(ir::Modifier::Sort(first)), modifier)));
        if let Some(success) = self.success {
            steps.push((Step::Success(lowering.test_of(success)?), success));
        }
        if let Some(failure) = self.failure {
            steps.push((Step::Failure(lowering.test_of(failure)?), failure));
        }
        let mut pool = lowering.pool(id, elements, steps)?;
        if pool.tally.is_none() && !self.highlights.is_empty() {
            let mut marks = |wanted| {
                let own = self
                    .highlights
                    .iter()
                    .filter(|&&(is_success, it)| is_success == wanted && it.number.is_some());
                let tests = own.map(|(_, it)| lowering.test_of(it)).collect::<Result<Vec<_>>>()?;
                Ok::<_, Error>((!tests.is_empty()).then(|| Lowering::any(tests)))
            };
            pool.tally =
                Some(Tally { success: marks(true)?, failure: marks(false)?, usage: TallyUse::MarkOnly });
        }
        Ok(pool)
    }
}

fn unordered(lowering: &Lowering<'_>, modifier: &Modifier) -> Error {
    lowering
        .refuse(
            modifier,
            "has no known meaning here: Roll20 does not say in which order it and the modifier before act",
        )
        .with_help("write the roll in the shell's own notation, where modifiers act as they are written")
}
