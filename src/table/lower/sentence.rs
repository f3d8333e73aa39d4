//! A line of prose with its rolls made.

use std::sync::Arc;

use super::{Expressions, Joined, die_after_insertion, message, on_one_line, say, unclosed, within};
use crate::error::{Code, Error, Result};
use crate::ir::{Boost, Builder, DiceStyle, Node, NodeId, Piece, Pool, Sides, Slot};
use crate::reply::Role;
use crate::source::{Source, Span};
use crate::table::prose::{Part, Prose, parts};
use crate::table::stat_block::Damage;
use crate::value::{BinaryOp, Comparison, UnaryOp};

/// `read TEXT`: prints the text with each roll in it made.
pub(crate) fn read(source: &Arc<Source>, text: Span, shell: &mut dyn Expressions) -> Result<NodeId> {
    if source.slice(text).trim().is_empty() {
        let error = Error::new(Code::Arguments, "`read` needs a text after it");
        return Err(error.with_help("try `read +4 to hit. Hit: 1d8 + 3 slashing`").at(source, text));
    }
    sentence(source, text, Prose::Read, shell)
}

/// A line of words in which each `[[…]]` is rolled.
pub(crate) fn inline(source: &Arc<Source>, line: Span, shell: &mut dyn Expressions) -> Result<NodeId> {
    sentence(source, line, Prose::Inline, shell)
}

/// Prints the parts in turn. Its value is a stat block's damage, or else the text with each roll's total.
fn sentence(source: &Arc<Source>, whole: Span, prose: Prose, shell: &mut dyn Expressions) -> Result<NodeId> {
    let untrimmed = source.slice(whole);
    let whole = within(whole, untrimmed.len() - untrimmed.trim_start().len()..untrimmed.trim_end().len());
    let (mut prints, mut joined) = (Vec::new(), Joined::default());
    let parts = parts(source.slice(whole), prose);
    let damage = Damage::of(source.slice(whole), &parts).filter(|_| prose == Prose::Read);
    // The d20 of the latest attack, and the totals of the damage so far.
    let (mut natural, mut dealt) = (None, Vec::new());
    for (index, (part, at)) in parts.into_iter().enumerate() {
        let is_damage = damage.as_ref().is_some_and(|damage| damage.dice.binary_search(&index).is_ok());
        let span = within(whole, at);
        let written = source.slice(span);
        let (before, roll, after) = match part {
            Part::Words => (written.to_owned(), None, ""),
            Part::Escaped => (written.replace("\\{", "{"), None, ""),
            Part::Dice(dice) | Part::InlineDice(dice) => {
                let builder = shell.builder();
                let mut total = dice.lower(builder, span);
                total = message(builder, total, vec![Piece::Result], span);
                if let Some(natural) = natural.filter(|_| is_damage) {
                    let doubled = dice.lower(builder, span);
                    let doubled = builder.add(Node::Boosted(Boost::Critical, doubled), span);
                    let doubled = message(builder, doubled, vec![Piece::Result], span);
                    total = unless_critical(builder, natural, total, doubled, span);
                }
                (format!("{written} ("), Some(total), ")")
            }
            Part::Attack(bonus) => {
                let d20 = *natural.insert(shell.builder().slot(None));
                (format!("{written} ["), Some(attack(shell.builder(), bonus, d20, span)), "]")
            }
            Part::InlineRoll(at) => {
                let expression = within(whole, at);
                let rolled = shell.rolled(expression)?;
                let mut total = shell.builder().add(Node::Display(rolled), span);
                if let Some(natural) = natural.filter(|_| is_damage) {
                    let (doubled, builder) = (shell.rolled(expression)?, shell.builder());
                    let doubled = builder.add(Node::Boosted(Boost::Critical, doubled), span);
                    let doubled = builder.add(Node::Display(doubled), span);
                    total = unless_critical(builder, natural, total, doubled, span);
                }
                ("[".to_owned(), Some(total), "]")
            }
            Part::Insertion(at) => {
                let value = shell.value(within(whole, at))?;
                (String::new(), Some(message(shell.builder(), value, vec![Piece::ResultTotal], span)), "")
            }
            Part::Unclosed => return Err(unclosed().at(source, span)),
            Part::DieAfterInsertion => return Err(die_after_insertion().at(source, span)),
        };
        let builder = shell.builder();
        prints.push(say(builder, &before, span));
        joined.words(&before);
        if let Some(roll) = roll {
            let slot = builder.slot(None);
            prints.extend([builder.add(Node::SetLocal(slot, roll), span), say(builder, after, span)]);
            joined.value(builder.add(Node::Local(slot), span));
            joined.words(after);
            dealt.extend(is_damage.then(|| (BinaryOp::Add, builder.add(Node::Local(slot), span))));
        }
    }
    prints.push(match damage {
        Some(damage) => {
            let flat = shell.builder().constant(damage.flat, whole);
            shell.builder().add(Node::Chain(flat, dealt), whole)
        }
        None => joined.finish(shell.builder(), whole),
    });
    Ok(on_one_line(shell.builder(), prints, whole))
}

/// `usual`, or after a natural 20 `doubled`, which is marked as critical. Both print themselves.
fn unless_critical(
    builder: &mut Builder,
    natural: Slot,
    usual: NodeId,
    doubled: NodeId,
    span: Span,
) -> NodeId {
    let marked = vec![say(builder, "critical: ", span), doubled];
    let doubled = builder.add(Node::Sequence(marked), span);
    let (natural, twenty) = (builder.add(Node::Local(natural), span), builder.constant(20, span));
    let is_critical = builder.binary(natural, BinaryOp::Compare(Comparison::Equal), twenty, span);
    builder.add(Node::If { branches: vec![(is_critical, doubled)], otherwise: usual }, span)
}

/// A d20 and a bonus, with its working, since a natural 20 or 1 matters.
fn attack(builder: &mut Builder, bonus: i64, natural: Slot, span: Span) -> NodeId {
    let d20 = Pool::dice(builder.constant(1, span), Sides::Numbered(builder.constant(20, span)));
    let d20 = builder.add(Node::Pool(d20), span);
    let ((d20, mark), added) = (builder.marked(d20), builder.constant(bonus, span));
    let d20 = builder.add(Node::Unary(UnaryOp::Total, d20), span);
    let d20 = builder.add(Node::SetLocal(natural, d20), span);
    let total = builder.binary(d20, BinaryOp::Add, added, span);
    let sum = format!(" {} {} = ", if bonus < 0 { '-' } else { '+' }, bonus.abs());
    let layout =
        vec![Piece::Dice(mark, DiceStyle::Added), Piece::Text(Role::Plain, sum.into()), Piece::Result];
    message(builder, total, layout, span)
}
