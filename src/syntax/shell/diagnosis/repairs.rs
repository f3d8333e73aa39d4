//! Edits for the slips that a pattern cannot describe, since they take apart the text of a token or mend
//! several places at once.

use super::{Diagnosis, Edit, span_of};
use crate::source::Span;
use crate::spelling;
use crate::syntax::shell::token::{Spanned, Token, within_bracket};
use crate::syntax::shell::trailing::{self, Objection};
use crate::value::Comparison;

/// They are tried in this order, before the slips that have a pattern.
pub(super) const REPAIRS: &[fn(&Diagnosis<'_>) -> Option<Edit>] = &[
    changed_variable,
    thousands,
    modifier_on_list,
    named_argument,
    target_number,
    edge_elsewhere,
    spaced_dice,
    arguments_without_parentheses,
    several_rolls,
];

/// Edits that fit almost any line, and so are offered only if nothing else is.
pub(super) fn last_resort(fault: &Diagnosis<'_>) -> Vec<Edit> {
    let Some((roll, words)) = fault.roll().zip(span_of(fault.rest())) else { return Vec::new() };
    // The words after a question were meant to be part of it.
    if fault.follows(Token::Odds) || !fault.word().starts_with(char::is_alphabetic) || fault.is_at(Token::Die)
    {
        return Vec::new();
    }
    let (span, roll, text) = (roll.to(words), fault.text(roll), fault.text(words));
    let mut edits = Vec::new();
    if matches!(objection(fault), Some(Objection::Notation)) {
        let labels =
            fault.rest().chunk_by(|a, b| a.token == b.token).filter(|run| run[0].token == Token::Unknown);
        let labels = labels.filter_map(span_of).map(|label| (label, format!("[{}]", fault.text(label))));
        edits.push((span, format!("{roll}{}", text.replace(' ', "")), "with the modifier touching its dice"));
        edits.push((span, fault.source.edited(span, labels), "for a label"));
    }
    // A comment would leave out any further dice.
    if !fault.rest().iter().any(|it| matches!(it.token, Token::Die | Token::Dice)) {
        // Without the `r`, the 3 of `2d6+3` would be on each die.
        let is_change = fault.before().iter().any(|it| matches!(it.token, Token::Update(_)));
        let verb = if fault.subject().len() == fault.before().len() && !is_change { "r " } else { "" };
        edits.push((span, format!("{verb}{roll} # {text}"), "for a comment"));
    }
    edits
}

/// Why the words at the fault, which follow a roll, are no comment.
pub(super) fn objection(fault: &Diagnosis<'_>) -> Option<Objection> {
    let words = fault.roll().and(span_of(fault.rest())).filter(|_| !fault.is_in_header())?;
    Some(fault.text(words))
        .filter(|words| words.starts_with(char::is_alphabetic))
        .and_then(trailing::objection)
}

/// `$hp *= 3`
fn changed_variable(fault: &Diagnosis<'_>) -> Option<Edit> {
    let [Spanned { token: Token::Variable, span, .. }, operator] = *fault.before() else { return None };
    let [Spanned { token: Token::Compare(Comparison::Equal), .. }, amount @ ..] = fault.rest() else {
        return None;
    };
    let (name, whole) = (fault.text(span).trim_start_matches('$'), span.to(span_of(amount)?));
    let value = format!("${name} {} {}", fault.text(operator.span), fault.as_operand(amount));
    let edit = match fault.glossary.meanings(name).is_stored {
        true => format!("save persist {name} {value}"),
        false => format!("let {name} = {value}"),
    };
    Some((whole, edit, ""))
}

/// `1 250 000`
fn thousands(fault: &Diagnosis<'_>) -> Option<Edit> {
    let first = fault.previous().filter(|it| matches!(it.token, Token::Integer(_)))?.span;
    let text = fault.text(first.to(span_of(fault.rest())?));
    let (number, rest) = spelling::grouped_number(text, |mark, _| mark.is_whitespace() || mark == ',')?;
    let span = Span::new(first.start(), first.start() + text.len() - rest.len());
    (span != first && number % 1000 == 0).then(|| (span, number.to_string(), "for one number"))
}

/// `($p)kh2` and `$p cs>=5`
fn modifier_on_list(fault: &Diagnosis<'_>) -> Option<Edit> {
    use Token::*;
    let before = fault.before();
    let start = match before {
        [.., earlier, _] if earlier.token.precedes_number_of_term() => return None,
        [.., Spanned { token: Variable, .. }] => before.len() - 1,
        [inside @ .., Spanned { token: ParenClose, .. }] => {
            inside.len() - within_bracket(inside.iter().rev(), -1)? - 1
        }
        _ => return None,
    };
    let (whole, words) =
        (span_of(&before[start..])?, span_of(fault.rest()).filter(|_| fault.rest()[0].token == Unknown)?);
    let list = if let [_, only, _] = before[start..] { fault.text(only.span) } else { fault.text(whole) };
    let modifier = fault.text(words).split([' ', '+', '-', '*', '/', ')']).next()?.to_ascii_lowercase();
    let (letters, number) =
        modifier.split_at(modifier.find(|c: char| c.is_ascii_digit()).unwrap_or(modifier.len()));
    let number: i64 = if number.is_empty() && letters.len() == 2 { 1 } else { number.parse().ok()? };
    let verb = match letters {
        "k" | "kh" => format!("highest {number}"),
        "kl" => format!("lowest {number}"),
        "dh" if list.starts_with('$') => format!("remove (highest {number} {list})"),
        "dl" if list.starts_with('$') => format!("remove (lowest {number} {list})"),
        "r" | "ro" => format!("reroll {number}"),
        "cs" | "cs=" => format!("count {number}"),
        "cs>" => format!("count above {number}"),
        "cs>=" => format!("count above {}", number - 1),
        "cs<" => format!("count below {number}"),
        "cs<=" => format!("count below {}", number.checked_add(1)?),
        _ => return None,
    };
    Some((
        Span::new(whole.start(), words.start() + modifier.len()),
        format!("{verb} {list}"),
        "with a verb for the modifier",
    ))
}

/// `.attack(bonus=5)`. Every such argument of the call is mended at once.
fn named_argument(fault: &Diagnosis<'_>) -> Option<Edit> {
    use Token::*;
    let (before, rest) = (fault.before(), fault.rest());
    let open = before.len() - within_bracket(before.iter().rev(), -1)? - 1;
    let arguments = &rest[..within_bracket(rest.iter(), 1)?];
    let is_named =
        |pair: &&[Spanned]| pair[0].token == Unknown && pair[1].token == Compare(Comparison::Equal);
    let colons = arguments
        .windows(3)
        .filter(is_named)
        .map(|it| (Span::new(it[0].span.end(), it[2].span.start()), ": ".to_owned()));
    let span = span_of(arguments).filter(|_| before[open].token == CallOpen)?;
    Some((span, fault.source.edited(span, colons), "with a colon"))
}

/// `1d20+5 dc 15` and `1d20+5 vs AC 15`
fn target_number(fault: &Diagnosis<'_>) -> Option<Edit> {
    // After `-=`, a test would be the amount.
    let is_amount = fault.before().iter().any(|it| matches!(it.token, Token::Update(_)));
    let (roll, rest) = (fault.roll().filter(|_| !is_amount)?, span_of(fault.rest())?);
    let words = fault.text(rest).to_lowercase();
    let number = ["vs", "against", "dc", "ac", "tn"]
        .iter()
        .fold(&*words, |rest, word| rest.strip_prefix(word).map_or(rest, str::trim_start));
    let target: u32 = number.parse().ok().filter(|_| number.len() < words.len())?;
    Some((roll.to(rest), format!("{} >= {target}", fault.text(roll)), "to roll against it"))
}

/// `adv`, `dis` or `crit` where the roll cannot go on after it, or spelled out.
fn edge_elsewhere(fault: &Diagnosis<'_>) -> Option<Edit> {
    let rest = span_of(fault.rest())?;
    if let Some(Objection::Advantage(edge)) = objection(fault) {
        // The word itself adds the second die.
        let roll = fault.text(fault.roll()?);
        let roll = roll.strip_prefix("2d20").map_or(roll.to_owned(), |bonus| format!("1d20{bonus}"));
        return Some((fault.roll()?.to(rest), format!("{roll} {edge}"), ""));
    }
    // In `2d6 + 3 crit / 2`, moving the word would leave the `/` only the 3.
    if matches!(fault.stuck()?.token, Token::Product(_) | Token::Power) {
        return None;
    }
    let (boost, start) = fault
        .subject()
        .split_last()
        .filter(|(last, _)| matches!(last.token, Token::Edge(_) | Token::Critical))?;
    let moved =
        [span_of(start), Some(rest), Some(boost.span)].into_iter().flatten().map(|span| fault.text(span));
    Some((span_of(fault.subject())?.to(rest), Vec::from_iter(moved).join(" "), "with that word last"))
}

/// `1d20+5 1d8+3` and `1d20+5, 1d8+3`, which need their `r`.
fn several_rolls(fault: &Diagnosis<'_>) -> Option<Edit> {
    let subject = fault.subject();
    let first = span_of(&subject[if subject.first()?.token == Token::Define { 2 } else { 0 }..])?;
    let others = &fault.rest()[usize::from(fault.stuck()?.token == Token::Comma)..];
    let is_roll = others.first()?.token.starts_operand() && others.iter().any(|it| it.token.rolls_dice());
    let is_statement = fault.roll().is_some() && subject.len() == fault.before().len();
    let others = span_of(others).filter(|_| is_roll && is_statement)?;
    Some((first.to(others), format!("r {} {}", fault.text(first), fault.text(others)), "to make each roll"))
}

/// `2 d6 + 1 d4`
fn spaced_dice(fault: &Diagnosis<'_>) -> Option<Edit> {
    let (count, rest) = (fault.previous().filter(|_| fault.is_at(Token::Die))?, fault.rest());
    let tokens = [&[count], rest].concat();
    let spaced =
        tokens.windows(2).filter(|it| matches!((it[0].token, it[1].token), (Token::Integer(_), Token::Die)));
    let gaps =
        Vec::from_iter(spaced.map(|it| (Span::new(it[0].span.end(), it[1].span.start()), String::new())));
    let last = Span::new(gaps.last()?.0.end(), span_of(rest)?.end());
    let span = Span::new(count.span.start(), last.start() + fault.text(last).split(' ').next()?.len());
    Some((span, fault.source.edited(span, gaps), "without the space"))
}

/// `.attack 5 15`
fn arguments_without_parentheses(fault: &Diagnosis<'_>) -> Option<Edit> {
    let (name, rest) = (fault.previous()?.span, span_of(fault.rest())?);
    let is_argument =
        fault.stuck()?.token.starts_operand() || fault.glossary.meanings(&fault.word()).is_variable;
    let typed = fault.text(rest);
    let arguments = match fault.rest().iter().any(|it| it.token.is_operator()) {
        true => typed.to_owned(),
        false => Vec::from_iter(typed.split_whitespace()).join(", "),
    };
    (is_argument
        && !fault.is_at(Token::ParenOpen)
        && fault.follows_call_with_arguments()
        && !fault.is_in_header())
    .then(|| {
        (name.to(rest), format!("{}({arguments})", fault.text(name)), "with the arguments in parentheses")
    })
}
