//! Avrae, whose engine is the Python package `d20`. Every operator takes a selector, and neighbours with
//! the same operator act once, on all that they select.

use super::lower::Lowering;
use super::parse::Parsed;
use super::scanner::Scanner;
use super::token::{Leaf, Token, sign_at};
use super::tree::{Dice, Id, Modifier, Sides, Syntax};
use super::vocabulary::{AVRAE, Keyword, Vocabulary};
use super::{Semantics, comment};
use crate::error::{Code, Error, Result};
use crate::ir::{self, Action, Explosion, Node, NodeId, Selector};
use crate::source::{Source, Span};
use crate::spelling::starts_with_digit;
use crate::syntax::clean;
use crate::syntax::lowering::term::Step;
use crate::value::{BinaryOp, Comparison, End, Selection, UnaryOp};

const MOST_DICE: i64 = 1_000;

pub(super) struct Avrae {
    /// The `1d20` that `adv` or `dis` turns into `2d20`, and which die is kept.
    pub(super) advantage: Option<(Id, End)>,
}

impl Avrae {
    /// The notation for one parsed roll, with the `adv` or `dis` that it has.
    pub(super) fn of(parsed: &Parsed, source: &std::sync::Arc<Source>) -> Result<Self> {
        let refuse = |span: Span, cause| Err(Error::new(Code::Ambiguous, cause).at(source, span));
        let word = match parsed.scanned.options[..] {
            [] => return Ok(Self { advantage: None }),
            [word] => word,
            [_, second, ..] => return refuse(second, "Avrae takes only the first `adv` or `dis`".to_owned()),
        };
        let (tree, mut leftmost) = (&parsed.tree, parsed.parts[0]);
        loop {
            leftmost = match (&tree[leftmost], tree.operands(leftmost).first()) {
                (_, Some(&first)) | (&Syntax::Modified(first, _), _) => first,
                (Syntax::Group(_, entries), _) if !entries.is_empty() => entries[0],
                _ => break,
            };
        }
        let is =
            |id: Id, number: i64| matches!(tree[id], Syntax::Leaf(Leaf::Number(own)) if own == number.into());
        match tree[leftmost] {
            Syntax::Dice(Dice { count, sides: Sides::Given(sides), .. })
                if is(sides, 20) && count.is_none_or(|it| is(it, 1)) =>
            {
                let kept = if clean(source.slice(word)) == "adv" { End::Highest } else { End::Lowest };
                Ok(Self { advantage: Some((leftmost, kept)) })
            }
            _ => refuse(
                word,
                format!("in Avrae `{}` does nothing unless the roll starts with `1d20`", source.slice(word)),
            ),
        }
    }

    /// Avrae divides exactly, and cuts only the final total to a whole number.
    pub(super) fn total(lowering: &mut Lowering<'_>, whole: Id) -> Result<NodeId> {
        let total = lowering.expression(whole)?;
        let is_inexact = |&(token, _): &(Token, Span)| match token {
            Token::Leaf(Leaf::Number(number)) => number.to_integer().is_none(),
            token => token == Token::Product(BinaryOp::Divide),
        };
        if lowering.parsed.scanned.tokens.iter().any(is_inexact) {
            lowering.note_difference("the total is cut to a whole number");
            return Ok(lowering.truncated(total));
        }
        Ok(lowering.add(Node::Unary(UnaryOp::Plus, total), whole))
    }
}

impl Semantics for Avrae {
    fn vocabulary(&self) -> &'static Vocabulary {
        &AVRAE
    }

    fn scan_token(&self, scanner: &mut Scanner<'_>) -> Result<()> {
        let rest = scanner.rest();
        let wants_operand = !scanner.follows_operand();
        let follows_count = scanner.touches_operand() && matches!(scanner.last(), Some(Token::Leaf(_)));
        if starts_advantage(rest) && !scanner.touches_operand() {
            scanner.option("adv".len());
        } else if rest.starts_with('[') && !wants_operand {
            scanner.take(Token::Label, scanner.label_length()?)?;
        } else if scanner.is_at_die() && (wants_operand || follows_count) {
            scanner.die()?;
        } else if comment::starts(scanner) {
            comment::length(scanner)?;
            scan_comment(scanner);
        } else {
            scanner.plain_token()?;
        }
        Ok(())
    }

    fn scan_modifier(&self, scanner: &mut Scanner<'_>) -> Result<bool> {
        let rest = scanner.rest();
        let name =
            AVRAE.modifier_at(rest).filter(|&(_, length)| !rest[..length].contains(char::is_uppercase));
        let Some((_, length)) = name else {
            let is_on_dice = scanner.closed().is_none() && rest.starts_with(char::is_alphabetic);
            return if is_on_dice { Err(scanner.unknown_modifier()) } else { Ok(false) };
        };
        let (sign, more) = match sign_at(&rest[length..]) {
            Some((sign @ (Comparison::Less | Comparison::Greater), more)) => (Some(sign), more),
            _ => (None, usize::from(rest[length..].starts_with(['h', 'l']))),
        };
        if !starts_with_digit(&rest[length + more..]) {
            let cause = format!(
                "in Avrae `{}` needs a selector: a number, with any of `<`, `>`, `h` or `l` before it",
                &rest[..length]
            );
            return Err(scanner.blame(length + more, Error::new(Code::UnknownOperator, cause)));
        }
        scanner.modifier(length + more, sign)
    }

    fn dice(&self, lowering: &mut Lowering<'_>, id: Id, dice: &Dice) -> Result<NodeId> {
        if dice.count.and_then(|count| lowering.integer(count)) > Some(MOST_DICE) {
            return Err(lowering.blame(id, Error::new(Code::TooManyDice, "Avrae rolls at most 1,000 dice")));
        }
        if matches!(dice.sides, Sides::Named(_)) {
            lowering.note_difference("`d%` is one of 0, 10, … 90");
        }
        let span = lowering.span(id);
        let written_advantage = Modifier::flag(None, span);
        let (count, mut steps) = match self.advantage {
            Some((term, end)) if term == id => {
                let keep = ir::Modifier::Select(Selection::Keep(end), lowering.builder.constant(1, span));
                (lowering.builder.constant(2, span), vec![(Step::Modify(keep), &written_advantage)])
            }
            _ => (lowering.count_of(id, dice, None)?, Vec::new()),
        };
        let elements = lowering.dice_source(id, count, dice, None)?;
        steps.extend(operations(lowering, &dice.modifiers)?);
        let pool = lowering.pool(id, elements, steps)?;
        Ok(lowering.shown_dice(id, pool))
    }

    fn group(
        &self,
        lowering: &mut Lowering<'_>,
        id: Id,
        group: Id,
        modifiers: &[Modifier],
    ) -> Result<NodeId> {
        let tree = lowering.tree;
        let only_on_dice =
            modifiers.iter().find(|it| !matches!(it.name, Some(Keyword::Keep | Keyword::Drop)));
        if let Some(modifier) = only_on_dice {
            return Err(lowering.refuse(modifier, "goes on dice: brackets take only `k` and `p`"));
        }
        let pool = |lowering: &mut Lowering<'_>, elements| {
            let steps = operations(lowering, modifiers)?;
            lowering.pool(id, elements, steps)
        };
        // Plain brackets hand on the dice or the entries inside them.
        let inner = tree.bare(group);
        match &tree[inner] {
            Syntax::Dice(_) | Syntax::Modified(..) => {
                let elements = lowering.merged_dice(&[inner])?;
                let pool = pool(lowering, elements)?;
                Ok(lowering.shown_in_braces(id, pool))
            }
            Syntax::Group(_, entries) => lowering.group_of_totals(id, entries, pool),
            _ => lowering.group_of_totals(id, &[inner], pool),
        }
    }
}

fn operations<'m>(
    lowering: &mut Lowering<'_>,
    modifiers: &'m [Modifier],
) -> Result<Vec<(Step, &'m Modifier)>> {
    let named: Vec<_> = modifiers.iter().filter_map(|it| Some((it.name?, it))).collect();
    let runs = named.chunk_by(|(one, _), (next, _)| one == next && !matches!(one, Keyword::Clamp(_)));
    runs.map(|run| Ok((Step::Modify(operation(lowering, run)?), run[0].1))).collect()
}

/// What a run of neighbours with the same operator does.
fn operation(lowering: &mut Lowering<'_>, run: &[(Keyword, &Modifier)]) -> Result<ir::Modifier> {
    let (operator, written) = run[0];
    let (mut tests, mut ranks) = (Vec::new(), Vec::new());
    for (_, modifier) in run {
        match lowering.text(modifier.head).chars().last() {
            Some('h') => ranks.push((End::Highest, lowering.number_of(modifier)?)),
            Some('l') => ranks.push((End::Lowest, lowering.number_of(modifier)?)),
            _ if matches!(operator, Keyword::Clamp(_)) && modifier.sign.is_none() => {}
            _ => tests.push(lowering.test_of(modifier)?),
        }
    }
    if operator == Keyword::Keep && !tests.is_empty() {
        lowering.note_difference("`k` with a bare number keeps the dice that show it");
    } else if run.len() > 1 && operator != Keyword::Reroll {
        lowering.note_difference("neighbours with the same operator act once, on all that they select");
    }
    let (action, most) = match (operator, &ranks[..], tests.is_empty()) {
        (Keyword::Clamp(end), [], true) => {
            return Ok(ir::Modifier::Clamp(end, lowering.number_of(written)?));
        }
        (Keyword::Clamp(_), ..) => return Err(lowering.refuse(written, "takes only a plain number")),
        (Keyword::Keep, &[(end, count)], true) => {
            return Ok(ir::Modifier::Select(Selection::Keep(end), count));
        }
        (Keyword::Drop, &[(end, count)], true) => {
            return Ok(ir::Modifier::Select(Selection::Drop(end), count));
        }
        (Keyword::Keep, [], _) => return Ok(ir::Modifier::Keep(Lowering::any(tests))),
        (Keyword::Drop, [], _) => return Ok(ir::Modifier::Drop(Lowering::any(tests))),
        (Keyword::Reroll, [], _) => return Ok(ir::Modifier::RerollUntilClear(tests)),
        (Keyword::RerollOnce, [], _) => return Ok(ir::Modifier::Reroll(Lowering::any(tests))),
        (Keyword::Explode(_), [], _) => {
            return Ok(ir::Modifier::Explode(Explosion::Add, Some(Lowering::any(tests))));
        }
        (Keyword::Reroll, ..) => {
            let error = Error::new(
                Code::NeverStops,
                "some die is always the highest or lowest, so this would never stop",
            );
            return Err(error.at(lowering.source, written.span));
        }
        (Keyword::Explode(_), ..) => return Err(lowering.refuse(written, "is not supported with `h` or `l`")),
        (Keyword::Keep, ..) => (Action::Keep, None),
        (Keyword::Drop, ..) => (Action::Drop, None),
        (Keyword::RerollOnce, ..) => (Action::Reroll { again: false }, None),
        _ => (Action::Explode { again: false }, Some(lowering.builder.constant(1, written.span))),
    };
    let ranks = ranks.into_iter().map(|(end, count)| Selector::Rank(Selection::Keep(end), count));
    Ok(ir::Modifier::Pick {
        selectors: tests.into_iter().map(Selector::Test).chain(ranks).collect(),
        most,
        action,
    })
}

/// Sets the rest of the text aside as a comment, but for each `adv` or `dis` in it.
fn scan_comment(scanner: &mut Scanner<'_>) {
    while let Some(start) = find_advantage(scanner.rest()) {
        scanner.comment(start);
        scanner.option("adv".len());
    }
    scanner.comment(scanner.rest().len());
}

/// Where the first `adv` or `dis` stands as a word of its own.
fn find_advantage(text: &str) -> Option<usize> {
    let mut start = 0;
    for word in text.split(' ') {
        if matches!(word, "adv" | "dis") {
            return Some(start);
        }
        start += word.len() + 1;
    }
    None
}

fn starts_advantage(text: &str) -> bool {
    find_advantage(&text[..text.floor_char_boundary("adv ".len())]) == Some(0)
}
