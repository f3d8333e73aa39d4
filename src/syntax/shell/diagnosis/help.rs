//! Common mistakes, each with the spelling that was probably meant.

use super::Diagnosis;
use crate::source::Span;
use crate::syntax::shell::parse::is_valid;
use crate::syntax::shell::token::{Spanned, Token};
use crate::syntax::shell::trailing::{self, Objection};
use crate::value::Comparison;

const SWEEPS: &str =
    "a sweep is `for ac in 10..20` or `for ac in [10, 15, 20]`, and a second variable follows a comma";

impl Diagnosis<'_> {
    /// Rulebooks write `5+` and `50%`.
    pub(super) fn help_after_number(&self, sign: Spanned) -> Option<String> {
        let &[.., Spanned { token: Token::Integer(number), span }, _] = self.before() else { return None };
        let is_sides =
            matches!(self.before(), [.., die, _, _] if matches!(die.token, Token::Die | Token::Dice));
        match self.source.slice(sign.span) {
            _ if is_sides || span.end() != sign.span.start() => None,
            "+" if matches!(self.before(), [.., verb, _, _] if verb.token == Token::TestVerb) => {
                Some(format!("for {number} or more, write `above {}`", number - 1))
            }
            "+" => Some(format!(
                "for {number} or more, write `>={number}` in a test, or just `{number}` in a call"
            )),
            "%" => Some(format!("a percentage is a plain number: `{number}`")),
            _ => None,
        }
    }

    /// For a word to leave out, such as the `of` of `highest 2 of 4d6`.
    pub(super) fn help_without_filler(&self, stuck: Spanned) -> Option<String> {
        let first = self.before().first()?;
        let word = self.text(stuck.span).to_lowercase();
        let rest = self.after();
        let rest = rest.get(word.len()..).filter(|_| ["of", "in", "from", "times"].contains(&&*word))?;
        let start = self.text(Span::new(first.span.start(), stuck.span.start()));
        if_valid("leave it out:", &format!("{start}{}", rest.trim_start()))
            .filter(|_| !rest.trim().is_empty())
    }

    /// The forms of the sweep, the `when` or the verb's test that the fault is in.
    pub(super) fn help_in_clause(&self, stuck: Spanned) -> Option<String> {
        use Token::*;
        let is_for = self.source.slice(stuck.span).eq_ignore_ascii_case("for");
        let help = match (self.before(), stuck.token) {
            (_, Unknown)
                if self.after().len() > 3 && is_for && self.follows(Odds) && self.after().contains("..") =>
            {
                SWEEPS
            }
            ([.., last], _)
                if self.follows(Sweep) && matches!(last.token, Integer(_) | Comma | BracketClose) =>
            {
                SWEEPS
            }
            (_, Or | And | Then) if self.follows(When) => {
                "after `when` go values with commas, a range or a comparison: `1, 2`, `3..5`, `>= 10`"
            }
            ([.., verb], Compare(_)) | ([.., verb, _], Comma) | ([.., verb, _, _, _], Integer(_))
                if verb.token == TestVerb =>
            {
                "a test is `5`, `above 4`, `below 3`, `2..5` or `[1, 2, 6]`"
            }
            _ => return None,
        };
        Some(help.to_owned())
    }

    /// Help that the faulty token and the one before it are enough to give.
    pub(super) fn help_for_pair(
        &self,
        stuck: Spanned,
        previous: Option<Spanned>,
        is_in_header: bool,
    ) -> Option<String> {
        use Token::*;
        let word = self.text(stuck.span);
        let after = self.after();
        let has_roll = self.roll().is_some();
        let touches = previous.is_some_and(|it| it.span.end() == stuck.span.start());
        let help = match (previous.map(|it| it.token), stuck.token) {
            (Some(Integer(_)), Unknown) if is_failure_count(&word) => {
                "to count successes less failures, write `10d10cs>=8cf1`"
            }
            (Some(Integer(count)), Die) => {
                return if_valid(
                    "a space ends a term: write",
                    &format!("{count}{}", after.split(' ').next()?),
                );
            }
            (Some(Integer(_)), ParenOpen) if !has_roll => {
                return if_valid(
                    "put `*` between to multiply, or write only the roll,",
                    after.trim_matches(['(', ')']),
                );
            }
            (Some(Function(_)), _) if word == "down" || word == "up" => trailing::ROUNDING,
            (Some(Function(_)), _) => {
                return if_valid("write", &format!("{}({after})", self.text(previous?.span)));
            }
            (Some(Procedure), ParenOpen) => "the `(` has to touch the procedure's name",
            (Some(Procedure), argument) if argument.starts_operand() && !is_in_header => {
                let name = self.text(previous?.span);
                let spellings = [after.clone(), after.split_whitespace().collect::<Vec<_>>().join(", ")];
                return spellings
                    .iter()
                    .find_map(|it| if_valid("arguments go in parentheses:", &format!("{name}({it})")));
            }
            (_, Compare(Comparison::Equal)) if let Some(assignment) = self.as_assignment() => {
                return if_valid("write", &assignment);
            }
            (Some(ParenClose), Unknown) if touches => {
                "modifiers go straight after dice or a `{group}`, not after parentheses"
            }
            (Some(Edge(_) | Critical), Plus | Minus | Product(_) | Compare(_)) => {
                let roll = self.roll()?;
                let boost = self.text(previous?.span);
                return if_valid(
                    &format!("`{boost}` ends a roll: write"),
                    &format!("{}{after} {boost}", roll.strip_suffix(&boost)?),
                );
            }
            (Some(Name), Compare(_) | Colon) if self.follows(Define) => {
                "the roll follows its name after a space: `define attack 1d20 + 5`"
            }
            (Some(Variable), Die) => {
                return if_valid(
                    "write",
                    &format!("({}){}", self.text(previous?.span), after.split(' ').next()?),
                );
            }
            (Some(Given), Compare(_)) => "`$_` is the roll before `given`, as in `2d6 given $_ > 7`",
            (Some(Name), Compare(_)) => "`save` takes no `=`: write `save gold 10` or `let gold = 10`",
            (Some(last), Compare(_)) if last.ends_operand() => {
                "name the roll, and join two comparisons with `and`: `do let x = 2d6; 7 <= $x and $x <= 9 end`"
            }
            (_, Comma | Unknown)
                if self.follows(Odds)
                    && has_roll
                    && self.dice_follow()
                    && [",", "v", "versus"].contains(&&*word) =>
            {
                "compare rolls with `vs`, as in `odds 2d6 vs 1d12`"
            }
            (_, Versus | Unknown) if let Some(target) = target_number(&after) => {
                return if_valid("to roll against it, write", &format!("{} >= {target}", self.roll()?));
            }
            (_, Range | Unknown)
                if has_roll && (word == ".." || (word == "in" && after.contains(".."))) && !is_in_header =>
            {
                "to test for a range, write `case 2d6 when 7..9 then true else false end`"
            }
            (Some(Integer(_)), Unknown) if touches && has_roll && is_keep(&word) => {
                "a modifier touches its dice, as in `2d20kh1 + 5`"
            }
            (Some(Integer(count)), Integer(_) | Procedure) if self.before().len() == 1 && count > 1 => {
                return if_valid(&format!("for {count} rolls, write"), &format!("{count}#{after}"));
            }
            (_, Odds | Simulate) if !has_roll => {
                return Some(format!("`{word}` starts a statement of its own"));
            }
            (Some(As), _) | (_, HoleOpen) => "the name of a series is plain text in double quotes",
            (_, Versus) => "`vs` goes with `odds`: `odds 2d6 vs 1d12`",
            (_, Comma) if has_roll && self.dice_follow() => "separate rolls with a space or `;`",
            (_, Comma) => "write numbers without commas, and separate statements with `;`",
            (_, Range | FaceRange) => "a range goes in square brackets: `[1..5]`",
            (_, Colon | Key) => {
                "`:` goes in a record, `{hits: 2}`, a list, `[\"land\": 24]`, or a call, `.attack(edge: 1)`"
            }
            (_, Update(_)) => "`+=` and `-=` change a whole variable, as in `$hp -= 3`",
            (Some(Name), _) if self.follows(Let) => "write `let NAME = …`",
            _ => return None,
        };
        Some(help.to_owned())
    }

    /// Help for words that follow a whole roll.
    pub(super) fn help_after_roll(&self, roll: &str, stuck: Spanned) -> Option<String> {
        let (word, after) = (self.text(stuck.span), self.after());
        if !word.starts_with(char::is_alphabetic) || stuck.token == Token::Die {
            return None;
        }
        match trailing::objection(&after) {
            Some(Objection::Advantage(edge)) => if_valid("write", &format!("{roll} {edge}")),
            Some(Objection::Rule(spelling)) => Some(spelling.to_owned()),
            Some(Objection::Notation) => {
                if_valid("a modifier touches its dice:", &format!("{roll}{}", after.replace(' ', "")))
                    .or_else(|| {
                        let is_label = stuck.token == Token::Unknown
                            && self.dice_follow()
                            && self.rest().nth(1).is_some_and(|next| next.token != Token::Unknown)
                            && trailing::objection(&word).is_none();
                        if_valid("a label goes in brackets, as in", &format!("{roll} [{word}]"))
                            .filter(|_| is_label)
                    })
                    .or_else(|| {
                        Some(
                    "words after a roll may hold digits or signs only after `#`, which makes them a comment"
                        .to_owned(),
                )
                    })
            }
            None => if_valid("words are a comment after `r` or `#`:", &format!("{roll} # {after}")),
        }
    }

    /// Help for a word from a rulebook, or from another language.
    pub(super) fn help_for_foreign(&self, word: &str) -> Option<String> {
        let is_assigned = self.before().is_empty()
            && self.rest().nth(1).is_some_and(|it| it.token == Token::Compare(Comparison::Equal));
        let help = match &*word.to_lowercase() {
            _ if is_assigned => {
                return Some(format!("`define {word} …` names a roll, and `let {word} = …` one result"));
            }
            "average" | "avg" => "`mean(2d6)` gives the average of a roll",
            "prob" | "probability" | "median" | "sd" => {
                "`odds 2d6` gives the chances, with the mean, the standard deviation and the median"
            }
            "alias" | "def" | "macro" => "`define attack 1d20 + 5` names a roll",
            "explode" => "to explode, write `3d6!`",
            "sqrt" => "numbers are exact, so there are no roots",
            "l" | "h" if self.before().last().is_some_and(|it| it.token == Token::Minus) => {
                "to drop the lowest or the highest die, write `4d6dl1` or `4d6dh1`"
            }
            word if is_keep(word) && matches!(self.before().last()?.token, Token::Integer(_)) => {
                "name the dice, as in `5d10kh3`; `.l5r.roll(5, 3)` rolls and keeps as that game does"
            }
            word if let Some((count @ ("n" | "x"), sides)) = word.split_once('d') => {
                return if_valid("for a number of dice in a variable, write", &format!("(${count})d{sides}"));
            }
            _ => return None,
        };
        Some(help.to_owned())
    }

    /// What `$hp *= 3` would be as a `let`.
    fn as_assignment(&self) -> Option<String> {
        let [Spanned { token: Token::Variable, span }, operator] = *self.before() else { return None };
        let (variable, amount) = (self.text(span), self.after());
        let (name, amount) = (variable.trim_start_matches('$'), amount.trim_start_matches('=').trim_start());
        let amount =
            if amount.contains(['+', '-', '*', '/']) { format!("({amount})") } else { amount.to_owned() };
        Some(format!("let {name} = {variable} {} {amount}", self.text(operator.span)))
    }
}

/// `advice` and then `spelling`, unless the shell would refuse that spelling too.
pub(super) fn if_valid(advice: &str, spelling: &str) -> Option<String> {
    is_valid(spelling).then(|| format!("{advice} `{spelling}`"))
}

/// The 15 of `dc 15` or `vs AC 15`.
fn target_number(words: &str) -> Option<u32> {
    let words = words.to_lowercase();
    let rest = ["vs", "against", "dc", "ac", "tn"]
        .iter()
        .fold(&*words, |rest, word| rest.strip_prefix(word).map_or(rest, str::trim_start));
    rest.parse().ok()
}

/// `k3`, `kh1` or `kl1`.
fn is_keep(word: &str) -> bool {
    word.strip_prefix('k').is_some_and(|rest| rest.trim_start_matches(['h', 'l']).parse::<u32>().is_ok())
}

/// The `f1` of Roll20's `10d10>8f1`.
fn is_failure_count(word: &str) -> bool {
    word.strip_prefix(['f', 'F']).is_some_and(|target| target.bytes().all(|byte| byte.is_ascii_digit()))
}
