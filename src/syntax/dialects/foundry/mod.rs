//! Foundry VTT. Modifiers act as they are written, and always look at the face that a die shows, even
//! where an earlier one has changed what it counts as.

mod modifiers;

use super::Semantics;
use super::attributes::foundry_length;
use super::lower::Lowering;
use super::scanner::Scanner;
use super::token::{Leaf, Lexeme, NamedDie, Token, first};
use super::tree::{Dice, Id, Modifier, Sides, Syntax};
use super::vocabulary::{FOUNDRY, Keyword, Vocabulary};
use crate::error::{Code, Error, Result};
use crate::ir::{Node, NodeId, Pool};
use crate::value::{BinaryOp, Comparison, Number, Rounding};
use modifiers::Modifiers;

const MOST_DICE: i64 = 999;

pub(super) struct Foundry;

impl Semantics for Foundry {
    fn vocabulary(&self) -> &'static Vocabulary {
        &FOUNDRY
    }

    fn scan_token(&self, scanner: &mut Scanner<'_>) -> Result<()> {
        let rest = scanner.rest();
        match first(rest) {
            _ if rest.starts_with('#') => scanner.comment(rest.len()),
            _ if rest.starts_with('[') => scanner.take(Token::Label, scanner.label_length()?)?,
            _ if let Some(length) = foundry_length(rest) => {
                scanner.take(Token::Leaf(Leaf::Attribute), length)?
            }
            _ if scanner.is_at_die() => scanner.die()?,
            Some((Lexeme::Sign(_), _)) => {
                return Err(scanner
                    .unknown_symbol()
                    .with_help("to count the dice that pass, write it as in `10d10cs>=8`"));
            }
            _ => scanner.plain_token()?,
        }
        Ok(())
    }

    /// A sign without a name is taken only after a modifier with a number, as in `x2>5`: explode on more than 5, at most twice.
    fn sign_of_modifier(
        &self,
        scanner: &Scanner<'_>,
        name: Option<Keyword>,
        sign: Comparison,
    ) -> Option<Comparison> {
        let follows_cap = matches!(scanner.tokens(), [.., (Token::Modifier(_, None), _), _]);
        (name.is_some() || follows_cap).then_some(sign)
    }

    fn dice(&self, lowering: &mut Lowering<'_>, id: Id, dice: &Dice) -> Result<NodeId> {
        // A negative count rolls that many dice and negates the total. A fraction rounds away from 0.
        let known = dice.count.map_or(Some(Number::ONE), |count| lowering.number(count));
        let size = known.map(|count| count.ceil().max(count.floor().saturating_neg()));
        let (mut steps, mut sign) = (Vec::new(), None);
        let count = match (size, dice.count) {
            (None, Some(count)) if is_natural(lowering, count) => lowering.value(count)?,
            (None, Some(count)) => {
                let count = lowering.value(count)?;
                let (bind, own_sign, size) = lowering.sign_and_magnitude(count);
                steps.push(bind);
                sign = Some(lowering.between("", " * ", |this| this.shown_by_value(own_sign)));
                lowering.rounded(Rounding::Ceil, size)
            }
            (Some(..=MOST_DICE), _) => lowering.add(Node::Constant(size.unwrap_or(1).into()), id),
            _ => {
                return Err(lowering
                    .blame(id, Error::new(Code::TooManyDice, "Foundry rolls at most 999 dice in a term")));
            }
        };
        if known.is_some_and(|count| count < Number::ZERO) {
            lowering.say("-");
            sign = Some(lowering.add(Node::Constant((-1).into()), id));
        }
        let allows = |name| match dice.sides {
            Sides::Named(NamedDie::Coin) => name == Keyword::Call,
            Sides::Named(_) => matches!(name, Keyword::Reroll | Keyword::RerollOnce | Keyword::Select(_)),
            Sides::Given(_) => name != Keyword::Call,
        };
        let mut parsed = Modifiers::of(lowering, &dice.modifiers, size, &allows)?;
        let (elements, margin) = (lowering.dice_source(id, count, dice, None)?, parsed.margin);
        let pool = parsed.pool(lowering, id, elements, &mut steps)?;
        let mut total = match margin {
            Some(margin) => less_margin(lowering, id, pool, margin)?,
            None => lowering.shown_dice(id, pool),
        };
        if let Some(sign) = sign {
            total = lowering.add(Node::Chain(sign, vec![(BinaryOp::Multiply, total)]), id);
        }
        Ok(lowering.sequence(id, steps, total))
    }

    fn group(
        &self,
        lowering: &mut Lowering<'_>,
        id: Id,
        group: Id,
        modifiers: &[Modifier],
    ) -> Result<NodeId> {
        let entries = lowering.braced(group)?;
        if entries.len() == 1 && !modifiers.is_empty() {
            lowering.note_difference("a pool acts on the totals of its entries, even if it has only one");
        }
        let allows = |name| matches!(name, Keyword::Select(_) | Keyword::Successes | Keyword::Failures);
        let mut parsed = Modifiers::of(lowering, modifiers, Some(entries.len() as i64), &allows)?;
        lowering.group_of_totals(id, &entries, |this, totals| parsed.pool(this, id, totals, &mut Vec::new()))
    }
}

/// `ms>10` is the total less 10, and `ms<10` is 10 less the total.
fn less_margin(lowering: &mut Lowering<'_>, id: Id, pool: Pool, margin: &Modifier) -> Result<NodeId> {
    let target = |lowering: &mut Lowering<'_>| {
        let target = lowering.number_of(margin)?;
        Ok::<_, Error>(lowering.shown_by_value(target))
    };
    let (left, right) = lowering.between("(", ")", |this| match margin.sign {
        Some(Comparison::Less | Comparison::AtMost) => {
            Ok((this.between("", " - ", target)?, this.shown_dice(id, pool)))
        }
        _ => Ok::<_, Error>((this.shown_dice(id, pool), this.between(" - ", "", target)?)),
    })?;
    Ok(lowering.add(Node::Chain(left, vec![(BinaryOp::Subtract, right)]), id))
}

/// Whether a count is surely whole and not negative, as `1d4 + 1` is.
fn is_natural(lowering: &Lowering<'_>, count: Id) -> bool {
    let tree = lowering.tree;
    tree.addends(tree.bare(count)).into_iter().all(|(operator, id)| {
        let is_plain = |dice: &Dice| {
            dice.modifiers.is_empty()
                && matches!(dice.sides, Sides::Given(_))
                && dice.count.is_none_or(|count| matches!(tree[count], Syntax::Leaf(Leaf::Number(_))))
        };
        operator == BinaryOp::Add && (tree.dice(id).is_some_and(is_plain) || lowering.integer(id) >= Some(0))
    })
}
