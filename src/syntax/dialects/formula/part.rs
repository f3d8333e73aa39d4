//! The parts of `A;B;C`, each taken apart into its roll and what that is compared with.

use super::lookahead::{self, CriticalHead};
use super::{Addend, Formula, only_value};
use crate::error::Result;
use crate::ir::{Node, NodeId, Piece, Slot};
use crate::source::{Source, Span};
use crate::syntax::Cleaned;
use crate::syntax::dialects::lower::{Lowering, State};
use crate::syntax::dialects::token::{Bracket, Leaf, Token};
use crate::syntax::dialects::tree::{Id, Syntax, Tree};
use crate::syntax::dialects::vocabulary::Keyword;
use crate::syntax::lowering::term::Operand;
use crate::value::{BinaryOp, Comparison, UnaryOp};

/// Evaluate `total`, then the targets in order.
pub(crate) struct Part {
    /// The `3` of `3#1d20`.
    pub(crate) repeats: Option<NodeId>,
    /// In `{3#1d20>10}` the value is the number of repeats that pass.
    pub(crate) counts_passes: bool,
    /// The `(1d20)` of `(1d20);&+2` prints no line.
    pub(crate) is_hidden: bool,
    /// What is left of any comparison.
    pub(crate) total: NodeId,
    /// The line up to the verdict: `(d20: 13) + 2 = 15 >= 15`.
    pub(crate) working: Vec<Piece>,
    pub(crate) comment: Option<Piece>,
    /// The total has to pass them all: `1d20>10>5`.
    pub(crate) targets: Vec<(Comparison, NodeId)>,
    pub(crate) criticals: Vec<Critical>,
    /// Holds its first dice term, if it has dice, once both sides are evaluated.
    pub(crate) natural: Option<Slot>,
    pub(crate) has_dice: bool,
    /// Whether `$` stands in the first target, and not in the roll.
    pub(crate) only_target_reads_dollar: bool,
    /// What is valid, but probably not meant.
    pub(crate) warning: Option<String>,
}

/// `{cs:>18}`, or `{*cf:<3}` for the natural value.
pub(crate) struct Critical {
    pub(crate) is_success: bool,
    pub(crate) tests_natural: bool,
    pub(crate) comparison: Comparison,
    pub(crate) value: NodeId,
}

/// The start of the critical at `option`, and where its value stands.
pub(super) fn split_critical(source: &Source, option: Span) -> Option<(CriticalHead, Span)> {
    let cleaned = Cleaned::within(&source.text, option);
    let head = lookahead::critical_at(cleaned.text())?;
    Some((head, cleaned.span(head.length..cleaned.text().len() - "}".len())))
}

impl Formula<'_> {
    pub(super) fn part(
        &self,
        lowering: &mut Lowering<'_>,
        index: usize,
        addend: Option<Addend>,
    ) -> Result<Part> {
        let (parsed, tree) = (lowering.parsed, lowering.tree);
        let whole = parsed.parts[index];
        let unbraced = unbraced(tree, whole);
        let (repeats, roll) = match tree[unbraced] {
            Syntax::Repeat(count, roll) => {
                let count = Operand { node: lowering.value(count)?, written: literal(tree, count) };
                lowering.refuse_written_zero(count, "a number of repeats")?;
                (Some(count.node), roll)
            }
            _ => (None, unbraced),
        };
        let (left, targets) = match &tree[tree.bare(roll)] {
            Syntax::Compare(left, targets) => (*left, &targets[..]),
            _ => (roll, &[][..]),
        };
        let span = tree.span(roll);
        let first_die = parsed.scanned.tokens_in(span).find(|(token, _)| token.rolls_dice());
        let natural = first_die.map(|(_, die)| (lowering.builder.slot(None), die.end()));
        lowering.state.natural = natural;
        let ((total, lowered_targets), working) =
            lowering.laid_out(|this| sides(this, left, targets, addend))?;
        let (slot, mut total) = lowering.temporary(total);
        self.first_total.set(self.first_total.get().or(Some(slot)));
        if let Some((natural, _)) = natural {
            // The first term may stand in a branch that is not taken.
            let zero = lowering.builder.constant(0, span);
            let preset = lowering.add(Node::SetLocal(natural, zero), roll);
            total = lowering.sequence(roll, vec![preset], total);
        }

        let section = span_of_part(lowering, index);
        let within = |spans: &[Span]| {
            let start = spans.partition_point(|span| span.start() < section.start());
            spans[start..spans.partition_point(|span| span.start() < section.end())].to_vec()
        };
        let criticals = within(&parsed.scanned.options).into_iter().map(|it| self.critical(lowering, it));
        let criticals: Vec<_> = criticals.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
        let comment = within(&parsed.scanned.comments).pop().map(|span| lowering.source.slice(span));
        let reads_dollar = |id| {
            parsed.scanned.tokens_in(tree.span(id)).any(|(token, _)| token == Token::Leaf(Leaf::Subject))
        };
        Ok(Part {
            repeats,
            counts_passes: repeats.is_some() && unbraced != whole && !targets.is_empty(),
            is_hidden: index == 0
                && parsed.parts.len() > 1
                && matches!(tree[whole], Syntax::Parenthesized(_)),
            total,
            working,
            comment: comment.map(|text| Piece::Comment(text.trim_matches(['#', '/', '*', ' ']).to_owned())),
            warning: match targets {
                [] if !criticals.is_empty() => Some("without a comparison, its criticals do nothing".into()),
                _ => sign_taken_from_modifier(lowering, span),
            },
            targets: lowered_targets,
            criticals,
            natural: natural.map(|(slot, _)| slot),
            has_dice: lowering.has_dice(whole),
            only_target_reads_dollar: !reads_dollar(left)
                && targets.first().is_some_and(|&(_, target)| reads_dollar(target)),
        })
    }

    fn critical(&self, outer: &mut Lowering<'_>, option: Span) -> Result<Option<Critical>> {
        let source = outer.source;
        let Some((head, span)) = split_critical(source, option) else { return Ok(None) };
        let CriticalHead { is_success, tests_natural, comparison, .. } = head;
        let parsed = self.read(source, span)?;
        let value = only_value(&parsed, source, span)?;
        let value = Lowering::new(State::new(self), &parsed, source, self.context.limits, outer.builder)
            .value(value)?;
        Ok(Some(Critical { is_success, tests_natural, comparison, value }))
    }
}

/// The text from the `;` before a part to the `;` after it.
fn span_of_part(lowering: &Lowering<'_>, index: usize) -> Span {
    let (parsed, tree) = (lowering.parsed, lowering.tree);
    let separator_after = |part: usize| {
        let after = Span::new(tree.span(parsed.parts[part]).end(), lowering.source.text.len());
        let is_last = part + 1 == parsed.parts.len();
        parsed.scanned.tokens_in(after).next().filter(|_| !is_last).map_or(after.end(), |(_, at)| at.end())
    };
    Span::new(index.checked_sub(1).map_or(0, separator_after), separator_after(index))
}

fn literal(tree: &Tree, id: Id) -> Option<i64> {
    if let Syntax::Leaf(Leaf::Number(number)) = tree[id] { number.to_integer() } else { None }
}

/// Braces round a whole part count the repeats of `{4#1d20>10}`, and mean nothing in `{1d20+5>10}`.
/// Those of `{4d6>3}` stay, since they count the dice.
fn unbraced(tree: &Tree, part: Id) -> Id {
    let Syntax::Group(Bracket::Curly, entries) = &tree[part] else { return part };
    let &[only] = &entries[..] else { return part };
    let is_chain = |id: Id| matches!(tree[id], Syntax::Chain(..));
    match &tree[only] {
        Syntax::Repeat(..) => only,
        Syntax::Compare(left, targets) if is_chain(*left) || targets.iter().any(|it| is_chain(it.1)) => only,
        _ => part,
    }
}

/// The total and the targets, with the working of both.
fn sides(
    lowering: &mut Lowering<'_>,
    left: Id,
    targets: &[(Comparison, Id)],
    addend: Option<Addend>,
) -> Result<(NodeId, Vec<(Comparison, NodeId)>)> {
    let mut total = lowering.expression(left)?;
    if let Some(Addend { operator, amount, working }) = addend {
        lowering.say_operator(operator);
        lowering.show(working);
        total = lowering.add(Node::Chain(total, vec![(operator, amount)]), left);
    }
    let total = lowering.add(Node::Unary(UnaryOp::Total, total), left);
    lowering.say(" = ");
    let total = lowering.shown_by_value(total);
    let mut lowered = Vec::new();
    for &(comparison, target) in targets {
        lowering.say(if lowered.is_empty() { "" } else { " and" });
        lowering.say_operator(BinaryOp::Compare(comparison));
        let target = if lowering.has_dice(target) {
            lowering.enclosed("", target, " = ")?
        } else {
            lowering.value(target)?
        };
        lowered.push((comparison, lowering.shown_by_value(target)));
    }
    Ok((total, lowered))
}

/// The bot takes the `<3` of `4d6r<3` as the roll's comparison, which few who write it intend.
fn sign_taken_from_modifier(lowering: &Lowering<'_>, roll: Span) -> Option<String> {
    let tokens = || lowering.parsed.scanned.tokens_in(roll);
    tokens().zip(tokens().skip(1)).find_map(|pair| {
        let ((Token::Flag(Some(modifier)), flag), (Token::Compare(_), sign)) = pair else { return None };
        let name = lowering.source.slice(flag);
        let is_tested = matches!(modifier, Keyword::Reroll | Keyword::RerollOnce | Keyword::Highlight { .. });
        (is_tested && flag.end() == sign.start()).then(|| {
            let sign = lowering.source.slice(sign);
            format!(
                "as in Dicelette, the `{sign}` after `{name}` compares the total; \
                 put the dice term in braces to make it the test of `{name}`"
            )
        })
    })
}
