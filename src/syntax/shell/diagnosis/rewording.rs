//! Phrases from other languages, put in the shell's words with the operands that were typed.

use super::Diagnosis;
use super::help::if_valid;
use crate::syntax::shell::parse::is_valid;
use crate::syntax::shell::token::{Spanned, Token};
use crate::syntax::shell::vocabulary;
use crate::value::Comparison;

const SPACED: &str = "a verb's operands follow it, with spaces between:";

impl Diagnosis<'_> {
    pub(super) fn reworded(&self, stuck: Spanned) -> Option<String> {
        match stuck.token {
            Token::Comma => self.verb_as_function(),
            _ if self.text(stuck.span).eq_ignore_ascii_case("between") => self.between(),
            Token::Bound(_) if matches!(self.before(), [.., verb, open] if verb.token == Token::TestVerb && open.token == Token::ParenOpen) => {
                Some(format!("{SPACED} `count above 4 5d6`"))
            }
            Token::Unknown => self.modifier_on_variable().or_else(|| self.named_argument()),
            _ => self.count_after_name().or_else(|| self.article()).or_else(|| self.limit_after_roll()),
        }
    }

    /// `.attack(bonus=5)`
    fn named_argument(&self) -> Option<String> {
        use Token::*;
        let before = self.before();
        let open = unmatched(before.iter().rev(), ParenOpen, ParenClose)?;
        let [name, sign, rest @ ..] = &self.tokens[self.at..] else { return None };
        if before[before.len() - open - 1].token != CallOpen || sign.token != Compare(Comparison::Equal) {
            return None;
        }
        let length = unmatched(rest.iter(), ParenClose, ParenOpen)?;
        let length = unmatched(rest[..length].iter(), Comma, ParenOpen).unwrap_or(length);
        let argument = format!("{}: {}", self.text(name.span), self.text_of(&rest[..length])?);
        is_valid(&format!(".it({argument})")).then(|| format!("a named argument takes a colon: `{argument}`"))
    }

    /// `init add goblin 2 1d20+2`
    fn count_after_name(&self) -> Option<String> {
        let [_, action, name, value, Spanned { token: Token::Integer(count), .. }] = *self.before() else {
            return None;
        };
        let spelling =
            format!("init {} {count} {} {}", self.text(action.span), self.text(name.span), self.after());
        (value.token == Token::CommandValue(true)).then(|| if_valid("the count comes first:", &spelling))?
    }

    /// `roll a d20`
    fn article(&self) -> Option<String> {
        let (words, start) = self.before().split_last().filter(|(last, _)| last.token == Token::Statistic)?;
        let is_article =
            ["a", "an", "the"].contains(&self.text(words.span).to_lowercase().rsplit(' ').next()?);
        is_article.then(|| if_valid("write", &format!("{} {}", self.text_of(start)?, self.after())))?
    }

    /// `r 1d4-1 min 1`
    fn limit_after_roll(&self) -> Option<String> {
        let [.., Spanned { token: Token::Gap, .. }, word] = self.before() else { return None };
        let function = match &*self.text(word.span).to_lowercase() {
            "min" => "max",
            "max" => "min",
            _ => return None,
        };
        let roll = Self { at: self.at - 2, ..*self }.roll()?;
        if_valid("to limit the total, write", &format!("{function}({}, {roll})", self.after()))
    }

    fn text_of(&self, tokens: &[Spanned]) -> Option<String> {
        Some(self.text(tokens.first()?.span.to(tokens.last()?.span)))
    }

    /// `count(6, 5d6)`
    fn verb_as_function(&self) -> Option<String> {
        use Token::*;
        let before = self.before();
        let open = unmatched(before.iter().rev(), ParenOpen, ParenClose)?;
        let (head, first) = before.split_at(before.len() - open);
        let [.., word, _] = head else { return None };
        let verb = vocabulary::find_verb(&self.text(word.span))
            .filter(|it| it.action.is_some() && it.token == word.token)?;
        let name = verb.spellings[0];
        let rest = &self.tokens[self.at + 1..];
        let second = &rest[..unmatched(rest.iter(), ParenClose, ParenOpen)?];
        let is_number = |tokens: &[Spanned]| matches!(tokens, [Spanned { token: Integer(_), .. }]);
        let is_swapped = is_number(second) && !is_number(first) && name != "append";
        let (first, second) = if is_swapped { (second, first) } else { (first, second) };
        let operand = |tokens: &[Spanned]| {
            let text = self.text_of(tokens)?;
            let has_operator = tokens[1..].iter().any(|it| matches!(it.token, Plus | Minus | Product(_)));
            Some(if has_operator { format!("({text})") } else { text })
        };
        let spelling =
            operand(first).zip(operand(second)).filter(|_| matches!(verb.token, TestVerb | BinaryVerb));
        spelling
            .and_then(|(first, second)| if_valid(SPACED, &format!("{name} {first} {second}")))
            .or_else(|| Some(format!("the form is `{}`, and a list is written `[1, 2, 3]`", verb.usage)))
    }

    /// `2d6 between 7 and 9`
    fn between(&self) -> Option<String> {
        use Token::*;
        let before = self.before();
        let starts = |it: &Spanned| {
            matches!(it.token, Roll | Odds | Versus | If | Elif | While | And | Or | Assign | Given)
        };
        let subject = self.text_of(&before[before.iter().rposition(starts).map_or(0, |at| at + 1)..]);
        let mut ends =
            self.rest().filter(|it| it.token != Gap).skip(1).step_by(2).map(|it| self.text(it.span));
        let advice = "to test for a range, write";
        let case = |subject: &str, low: &str, high: &str| {
            if_valid(advice, &format!("case {subject} when {low}..{high} then true else false end"))
        };
        let is_plain =
            self.rest().filter(|it| it.token != Gap).nth(4).is_none_or(|it| it.token.continues_block());
        let typed = subject.zip(ends.next().zip(ends.next())).filter(|_| is_plain);
        typed.and_then(|(subject, (low, high))| case(&subject, &low, &high)).or_else(|| case("2d6", "7", "9"))
    }

    /// `($p)kh2`
    fn modifier_on_variable(&self) -> Option<String> {
        use Token::*;
        let list = match self.before() {
            [.., open, list, close]
                if [open.token, list.token, close.token] == [ParenOpen, Variable, ParenClose] =>
            {
                self.text(list.span)
            }
            [.., earlier, _] if earlier.token.precedes_number_of_term() => return None,
            [.., last] if last.token == Variable && !self.follows(BinaryVerb) => self.text(last.span),
            [.., last] if last.token.ends_operand() && self.follows(Variable) && self.roll().is_none() => {
                "LIST".to_owned()
            }
            _ => return None,
        };
        let after = self.after().to_lowercase();
        let modifier = after.split([' ', '+', '-', '*', '/', ')']).next()?;
        let (letters, number) =
            modifier.split_at(modifier.find(|c: char| c.is_ascii_digit()).unwrap_or(modifier.len()));
        let number: i64 = if number.is_empty() && letters.len() == 2 { 1 } else { number.parse().ok()? };
        let verb = match letters {
            "k" | "kh" => format!("highest {number}"),
            "kl" => format!("lowest {number}"),
            "dh" => format!("remove (highest {number} {list})"),
            "dl" => format!("remove (lowest {number} {list})"),
            "r" | "ro" => format!("reroll {number}"),
            "cs" | "cs=" => format!("count {number}"),
            "cs>" => format!("count above {number}"),
            "cs>=" => format!("count above {}", number - 1),
            "cs<" => format!("count below {number}"),
            "cs<=" => format!("count below {}", number.checked_add(1)?),
            _ => return None,
        };
        Some(format!("modifiers go on dice, and verbs on a variable: write `{verb} {list}`"))
    }
}

/// How many tokens come before the first `wanted` that no `partner` has been met for.
fn unmatched<'a>(
    mut tokens: impl Iterator<Item = &'a Spanned>,
    wanted: Token,
    partner: Token,
) -> Option<usize> {
    let mut depth = 0;
    tokens.position(|it| {
        let token = if it.token == Token::CallOpen { Token::ParenOpen } else { it.token };
        depth += i32::from(token == partner) - i32::from(token == wanted);
        depth < 0
    })
}
