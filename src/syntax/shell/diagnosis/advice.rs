//! A sentence of help for the tokens at a fault, where no edit of the line could be found.

use super::Diagnosis;
use crate::syntax::shell::housekeeping::STAT_LINE;
use crate::syntax::shell::token::{Token, within_bracket};
use crate::syntax::shell::trailing::{self, Objection};

/// Other tools' modifiers, and ours for each.
const MODIFIERS: &[(&[&str], &str)] = &[
    (&["x", "e"], "to explode, write `!`, as in `3d6!` or `3d6!>=5`"),
    (&["xo"], "to explode once, write `!o`"),
    (&["s"], "to sort, write `sa` or `sd`"),
    (&["f", "df"], "to count successes less failures, write `10d10cs>=8cf1`"),
    (&["t"], "to count successes, write `10d10cs>=8`"),
    (&["mi"], "write `min`, as in `4d6min2`"),
    (&["ma"], "write `max`, as in `4d6max5`"),
    (&["m", "mt"], "to count matching dice, write `matches 5d6`"),
    (&["p", "pl", "ph"], "to drop dice, write `dl1` or `dh1`"),
    (&["b", "h"], "to keep the highest, write `kh`, as in `4d6kh3`"),
    (&["l", "w"], "to keep the lowest, write `kl`, as in `2d20kl1`"),
    (&["adv"], "write `2d20a`"),
    (&["dis"], "write `2d20d`"),
];

const SWEEPS: &str =
    "a sweep is `for ac in 10..20` or `for ac in [10, 15, 20]`, and a second variable follows a comma";
const CONDITION_FIRST: &str =
    "the condition comes first, after `if`, as in `if 1d20 >= 15 then 2d6 else 0 end`";
const TESTS: &str = "a test is `5`, `>= 5`, `above 4`, `below 3`, `2..5` or `[1, 2, 6]`";

pub(super) fn for_fault(fault: &Diagnosis<'_>) -> Option<String> {
    let word = fault.word();
    if fault.stuck().is_some_and(|it| it.token == Token::UnknownModifier) {
        let known = MODIFIERS
            .iter()
            .find(|(theirs, _)| theirs.contains(&&*word))
            .map(|&(_, advice)| advice.to_owned());
        return known
            .or_else(|| Some(format!("`help notation` lists the modifiers; a label is written `[{word}]`")));
    }
    for_tokens(fault, &word).or_else(|| for_words_after_roll(fault)).map(str::to_owned)
}

/// The first row that fits decides. Each has the tokens before the fault, the faulty one, and its text.
fn for_tokens(fault: &Diagnosis<'_>, word: &str) -> Option<&'static str> {
    use Token::*;
    let before: Vec<_> = fault.before().iter().map(|it| it.token).filter(|&token| token != Gap).collect();
    let stuck = fault.stuck().map_or(Separator, |it| it.token);
    let follows_operand = before.last().is_some_and(|last| last.ends_operand());
    let touches = fault.stuck().is_some_and(|it| it.touches);
    let (has_roll, dice_follow) =
        (fault.roll().is_some(), fault.rest().iter().any(|it| it.token.rolls_dice()));
    let starts_with =
        |first: &[char], is_rest: fn(&str) -> bool| word.strip_prefix(first).is_some_and(is_rest);
    let is_in_brackets = within_bracket(fault.before().iter().rev(), -1).is_some();
    let is_before_semicolon =
        fault.previous().is_some_and(|it| fault.source.text[it.span.end()..].trim_start().starts_with(';'));
    let is_digits = |rest: &str| rest.bytes().all(|byte| byte.is_ascii_digit());
    let is_keep = starts_with(&['k'], |rest| rest.trim_start_matches(['h', 'l']).parse::<u32>().is_ok());
    Some(match (&before[..], stuck, word) {
        ([Roll], _, _) if fault.is_cut_short() => "for example `roll 2d6+3`",
        (_, Separator, _) if follows_operand && is_before_semicolon && is_in_brackets => {
            "several statements go between `do` and `end`, as in `do let x = 2d6; x > 7 end`"
        }
        _ if fault.is_in_stat_line() && fault.glossary.likely(word).is_none() => STAT_LINE,
        ([.., Function(_)], _, "down" | "up") => trailing::ROUNDING,
        ([.., Function(_)], _, _) => "a function has parentheses, as in `floor(7 / 2)`",
        ([.., Modifier(..), Integer(_), Plus], _, _) if fault.is_cut_short() => {
            "for 5 or more, write `>=5` in a test"
        }
        ([.., Integer(_), Plus], ParenClose | Comma, _) => "in a call, 5 or more is just `5`",
        (_, If | Then, _) if follows_operand && !before.contains(&If) && !before.contains(&When) => {
            CONDITION_FIRST
        }

        (_, Unknown, "if") if fault.rest().iter().any(|it| matches!(it.token, Compare(_) | Else)) => {
            CONDITION_FIRST
        }
        (_, Unknown, "has" | "contains" | "includes") if follows_operand => {
            "write the value first, as in `6 in 4d6`"
        }
        ([Simulate, ..], _, _) if fault.is_cut_short() => {
            "the number of rolls comes first, as in `simulate 10000 3d6`"
        }
        ([], Unknown, "!") if fault.rest().len() == 2 => "the up arrow brings back the latest line",
        (_, Edge(_) | Critical | Product(_), _)
            if before.iter().any(|it| matches!(it, Edge(_) | Critical)) =>
        {
            "put the roll in parentheses with its `adv`, `dis` or `crit`, as in `(1d20 adv) - (1d20 dis)`"
        }
        ([.., Die, Integer(20)], _, ".natural") => "write `$d20.natural`",
        (_, Unknown, "&") => "write `and`",
        (_, Unknown, "|") => "write `or`",
        (_, Unknown, "!") if follows_operand => "to explode, `!` has to touch its dice: `3d6!`",
        ([], Unknown, "!")
            if fault
                .rest()
                .get(1)
                .is_some_and(|next| next.touches && matches!(next.token, Unknown | Save | Check)) =>
        {
            "of a chat bot's commands, only `!r` is read; `help` lists the verbs, and `not` negates"
        }
        (_, Unknown, "!") => "write `not`",
        (_, Unknown, "'" | "‘" | "’") => "text goes in double quotes",
        (_, Unknown, "²" | "³") => "write a power with `^`",
        (_, Unknown, "?") if follows_operand => "write `if … then … else … end`",
        (_, Unknown, "?") => "type `help`",
        ([.., Versus], Unknown, ".") => "write `vs` without it",
        (_, Unknown, "@") if follows_operand => "AnyDice's `1@3d6` is `(sort desc 3d6)[1]` here",
        (_, Unknown, "@") => "variables start with `$`",
        (_, Unknown, _) if word.starts_with(|c: char| c.is_ascii_digit()) => {
            "put the equation in parentheses of its own"
        }

        (_, Unknown, "for") if fault.follows(Odds) && fault.rest().len() > 1 => SWEEPS,
        ([.., Integer(_) | Comma | BracketClose], _, _) if fault.follows(Sweep) && !fault.is_cut_short() => {
            SWEEPS
        }
        (_, Or | And | Then, _) if fault.follows(When) => {
            "after `when` go values with commas, a range or a comparison: `1, 2`, `3..5`, `>= 10`"
        }
        ([.., TestVerb, _], Comma, _) | ([.., TestVerb, _, _, _], Integer(_), _) => TESTS,
        ([.., TestVerb, Integer(_), Plus], _, _) => TESTS,
        ([.., TestVerb], Not, _) => "for every face but one, write `!=`, as in `count != 1 4d6`",
        ([.., TestVerb], Unknown, "even" | "odd") => "list the faces, as in `count [2, 4, 6] 4d6`",
        ([.., TestVerb, ParenOpen], Bound(_), _) => {
            "a verb's operands follow it, with spaces between: `count above 4 5d6`"
        }

        ([.., Integer(_)], Unknown, _) if starts_with(&['f'], is_digits) => {
            "to count successes less failures, write `10d10cs>=8cf1`"
        }
        ([.., Integer(_)], Unknown, "cs") if has_roll && touches => {
            "to count rolls that each have a bonus, write `count >= 15 (8#1d20+4)`"
        }
        ([.., Integer(_)], Unknown, _) if is_keep && has_roll => {
            "a modifier touches its dice, as in `2d20kh1 + 5`"
        }
        ([.., Integer(_)], Unknown, _) if is_keep => {
            "name the dice, as in `5d10kh3`; `.l5r.roll(5, 3)` rolls and keeps as that game does"
        }
        ([.., Integer(_) | Decimal], Unknown, _)
            if !has_roll
                && starts_with(&['e', '_'], |rest| rest.starts_with(|c: char| c.is_ascii_digit())) =>
        {
            "write the number out in digits, as in `1000000`"
        }
        ([.., Minus], Unknown, "l" | "h") => {
            "to drop the lowest or the highest die, write `4d6dl1` or `4d6dh1`"
        }
        ([.., ParenClose | BracketClose], Unknown, _) if touches => {
            "modifiers go straight after dice or a `{group}`; a list takes verbs, as in `highest 2 $p`"
        }

        ([Define, Name] | [Define, Name, CallOpen, .., ParenClose], _, _) if fault.is_cut_short() => {
            "the roll follows on the same line; for several lines, end this one with `do`, and the last with `end`"
        }
        ([Define, Name], Compare(_) | Colon, _) => {
            "the roll follows its name after a space: `define attack 1d20 + 5`"
        }
        ([Command(_), CommandWord, CommandValue(_)], Compare(_), _) => {
            "the value follows its name after a space: `counter hp 30`"
        }
        ([Define, Name], Unknown, _)
            if fault.rest().get(1).is_some_and(|next| next.token.starts_operand()) =>
        {
            "a name has no spaces: `define long_sword 1d8 + 3`"
        }
        ([.., Given], Compare(_), _) => "`$_` is the roll before `given`, as in `2d6 given $_ > 7`",
        ([.., Name], Compare(_), _) => "`save` takes no `=`: write `save gold 10` or `let gold = 10`",
        ([.., Name], _, _) if fault.follows(Let) => "write `let NAME = …`",
        ([.., Modifier(..), Integer(_)], Comma, _) if !dice_follow => {
            "several faces are a range, as in `2d6r1..2`"
        }
        ([Variable, Plus, Plus] | [Variable, Minus, Minus], Separator | End, _) => {
            "write `+= 1` or `-= 1`, as in `$arrows -= 1`"
        }
        ([.., last], Compare(_), _) if follows_operand || matches!(last, And | Or) => {
            "test for a range, as in `2d6 in 7..9`, or name the roll and join two comparisons with `and`"
        }
        ([.., As], _, _) | (_, HoleOpen, _) => "the name of a series is plain text in double quotes",
        (_, Versus, _) if !fault.is_cut_short() => "`vs` goes with `odds`: `odds 2d6 vs 1d12`",
        (_, Comma, _)
            if fault.is_in_header()
                && fault
                    .rest()
                    .iter()
                    .take(3)
                    .any(|it| fault.text(it.span).split(' ').any(|word| word == "in")) =>
        {
            "each variable has a loop or a choice of its own, as in `best a in 1..3 do best b in 1..3 do … end end`"
        }
        (_, Comma, _) if has_roll && dice_follow => "separate rolls with `;`",
        (_, Comma, _) if !fault.is_cut_short() => {
            "write numbers without commas, and separate statements with `;`"
        }
        (_, Range | BracketClose, _) if before.ends_with(&[IndexOpen]) || before.ends_with(&[Range]) => {
            "a range has both its ends, as in `$p[1..2]` or `$p[2..-1]`"
        }
        (_, Range | FaceRange, _) => "a range goes in square brackets: `[1..5]`",
        (_, Colon | Key, _) => {
            "`:` goes in a record, `{hits: 2}`, a list, `[\"land\": 24]`, or a call, `.attack(edge: 1)`"
        }
        (_, Update(_), _) => "`+=` and `-=` change a variable, as in `$hp -= 3`",
        _ => return None,
    })
}

/// Words that spell a rule out, such as `drop lowest`.
fn for_words_after_roll(fault: &Diagnosis<'_>) -> Option<&'static str> {
    match super::repairs::objection(fault)? {
        Objection::Rule(spelling) => Some(spelling),
        Objection::Advantage(_) | Objection::Notation => None,
    }
}
