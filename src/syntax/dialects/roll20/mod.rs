//! Roll20. Its `>` and `<` include their number, and a term rerolls and explodes before it keeps and counts.

mod by_face;
mod phases;

use super::lower::Lowering;
use super::scanner::Scanner;
use super::token::{Bracket, Leaf, Lexeme, Token, first};
use super::tree::{Dice, Id, Modifier, Sides, Syntax};
use super::vocabulary::{Keyword, ROLL20, Vocabulary};
use super::{Semantics, comment};
use crate::error::{Code, Error, Result};
use crate::ir::NodeId;
use crate::spelling::strip_prefix_any_case;
use crate::syntax::reading::never_closed;
use crate::value::{Comparison, Rounding};
use by_face::{count_each_die, count_matches};
use phases::Phases;

pub(super) struct Roll20;

impl Semantics for Roll20 {
    fn vocabulary(&self) -> &'static Vocabulary {
        &ROLL20
    }

    fn scan_token(&self, scanner: &mut Scanner<'_>) -> Result<()> {
        let rest = scanner.rest();
        let braced = || rest.find('}').map(|end| end + 1).ok_or_else(|| scanner.blame(2, never_closed("}")));
        let is_inline = scanner.open_brackets().last().is_some_and(|open| open.bracket == Bracket::Inline);
        let wants_operand = !scanner.follows_operand();
        match first(rest) {
            _ if rest.starts_with("&{") => scanner.skip(braced()?),
            _ if rest.starts_with("@{") && wants_operand => {
                scanner.take(Token::Leaf(Leaf::Attribute), braced()?)?
            }
            _ if rest.starts_with("[[") && wants_operand => scanner.take(Token::Open(Bracket::Inline), 2)?,
            _ if rest.starts_with("]]") && is_inline => scanner.take(Token::Close(Bracket::Inline), 2)?,
            _ if rest.starts_with('[') && wants_operand => scanner.skip(scanner.label_length()?),
            _ if rest.starts_with('[') && !rest.starts_with("[[") => {
                scanner.take(Token::Label, scanner.label_length()?)?
            }
            _ if scanner.touches_operand() && strip_prefix_any_case(rest, "t[").is_some() => {
                scanner.take(Token::Table, scanner.label_length()?)?;
            }
            _ if scanner.is_at_die() && (wants_operand || scanner.touches_operand()) => scanner.die()?,
            Some((Lexeme::Sign(_), length)) => {
                let error = Error::new(
                    Code::Ambiguous,
                    "in Roll20 a comparison follows dice or a group, without a space",
                )
                .with_help("to test a total, write it as in `{1d20+5, 0}>15`; `{3d20+5}>15` tests each die");
                return Err(scanner.blame(length, error));
            }
            _ if comment::starts(scanner) => scanner.comment(comment::length(scanner)?),
            _ => scanner.plain_token()?,
        }
        Ok(())
    }

    fn sign_of_modifier(
        &self,
        _: &Scanner<'_>,
        name: Option<Keyword>,
        sign: Comparison,
    ) -> Option<Comparison> {
        match (name, sign) {
            (Some(Keyword::Select(_) | Keyword::Sort(_) | Keyword::Match { .. }), _) => None,
            (_, Comparison::Less) => Some(Comparison::AtMost),
            (_, Comparison::Greater) => Some(Comparison::AtLeast),
            _ => Some(sign),
        }
    }

    fn dice(&self, lowering: &mut Lowering<'_>, id: Id, dice: &Dice) -> Result<NodeId> {
        let phases = Phases::of(lowering, &dice.modifiers)?;
        let count = lowering.count_of(id, dice, Some(Rounding::Nearest))?;
        let elements = lowering.dice_source(id, count, dice, Some(Rounding::Nearest))?;
        if let (
            Sides::Named(_),
            Some((Keyword::Reroll | Keyword::RerollOnce, bare @ Modifier { number: None, .. })),
        ) = (dice.sides, phases.adding.first())
        {
            return Err(lowering.refuse(bare, "needs a face on Fate dice, as in `4dFr<-1`"));
        }
        let pool = phases.pool(lowering, id, elements)?;
        match phases.matches {
            Some((matches, test)) => count_matches(lowering, id, pool, matches, test),
            None => Ok(lowering.shown_dice(id, pool)),
        }
    }

    fn group(
        &self,
        lowering: &mut Lowering<'_>,
        id: Id,
        group: Id,
        modifiers: &[Modifier],
    ) -> Result<NodeId> {
        let entries = lowering.braced(group)?;
        let phases = Phases::of(lowering, modifiers)?;
        let only_on_dice = phases.adding.first().map(|it| it.1).or(phases.matches.map(|it| it.0));
        if let Some(modifier) = only_on_dice {
            return Err(lowering.refuse(modifier, "goes on dice, and not on a group"));
        }
        let terms = if let [only] = entries[..] { dice_terms(lowering, only) } else { Vec::new() };
        if terms.is_empty() || modifiers.is_empty() {
            return lowering.group_of_totals(id, &entries, |this, totals| phases.pool(this, id, totals));
        }
        let is_counted = |&term: &Id| {
            let mut own = lowering.tree.dice(term).into_iter().flat_map(|dice| &dice.modifiers);
            own.any(|it| matches!(it.name, None | Some(Keyword::Match { counts: true })))
        };
        match (lowering.dice_and_numbers(entries[0]), &terms[..], phases.success) {
            _ if terms.iter().any(is_counted) => {}
            (Some((dice, numbers)), ..) if numbers.is_empty() || phases.success.is_none() => {
                if !numbers.is_empty() {
                    lowering.note_difference("a group of one entry keeps and drops single dice");
                }
                let elements = lowering.merged_dice(&dice)?;
                let pool = phases.pool(lowering, id, elements)?;
                let kept = lowering.shown_in_braces(id, pool);
                return lowering.chain_onto(id, kept, &numbers);
            }
            (_, &[term], Some(_)) if !has_other_dice(lowering, entries[0], term) => {
                return count_each_die(lowering, id, entries[0], term, phases);
            }
            _ => {}
        }
        let error = Error::new(
            Code::Ambiguous,
            "a group of one entry acts on its single dice, and this has no such reading",
        );
        Err(lowering.blame(id, error.with_help("to act on its total, give it a second entry: `{…, 0}`")))
    }
}

/// The dice terms that an entry does its arithmetic on.
fn dice_terms(lowering: &Lowering<'_>, entry: Id) -> Vec<Id> {
    let (mut due, mut terms) = (vec![entry], Vec::new());
    while let Some(id) = due.pop() {
        due.extend(lowering.tree.operands(id));
        terms.extend(matches!(lowering.tree[id], Syntax::Dice(_)).then_some(id));
    }
    terms
}

fn has_other_dice(lowering: &Lowering<'_>, entry: Id, term: Id) -> bool {
    let dice_in =
        |id| lowering.parsed.scanned.tokens_in(lowering.span(id)).filter(|it| it.0.rolls_dice()).count();
    dice_in(entry) > dice_in(term)
}
