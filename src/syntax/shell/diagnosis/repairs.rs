//! Edits that may turn a faulty line into what was meant. Each is tried on the line before it is offered.

use super::{Diagnosis, Edit, span_of};
use crate::source::Span;
use crate::spelling;
use crate::syntax::shell::token::{self, Spanned, Token};
use crate::syntax::shell::trailing::{self, Objection};
use crate::syntax::shell::vocabulary;
use crate::value::Comparison;

type Repair = fn(&Diagnosis<'_>) -> Vec<Edit>;

/// The first that has an edit which mends the line decides.
pub(super) const LIKELY: &[Repair] = &[
    |fault| fault.explosion_or_test().unwrap_or_default(),
    |fault| fault.changed_variable().unwrap_or_default(),
    |fault| Vec::from_iter(fault.thousands()),
    |fault| Vec::from_iter(fault.verb_as_function()),
    |fault| Vec::from_iter(fault.list_in_parentheses()),
    |fault| Vec::from_iter(fault.function_as_verb()),
    |fault| Vec::from_iter(fault.range_test()),
    |fault| Vec::from_iter(fault.modifier_on_list()),
    |fault| Vec::from_iter(fault.named_argument()),
    |fault| Vec::from_iter(fault.without_filler()),
    |fault| Vec::from_iter(fault.limit_after_roll()),
    |fault| Vec::from_iter(fault.target_number()),
    |fault| Vec::from_iter(fault.edge_elsewhere()),
    |fault| Vec::from_iter(fault.comment_after_sign()),
    |fault| Vec::from_iter(fault.missing_sign()),
    |fault| Vec::from_iter(fault.several_rolls()),
];

/// Edits that fit almost any line, and so are offered only if nothing else is.
pub(super) fn last_resort(fault: &Diagnosis<'_>) -> Vec<Edit> {
    let Some((roll, words)) = fault.roll().zip(span_of(fault.rest())) else { return Vec::new() };
    let (span, first) = (roll.to(words), fault.rest()[0]);
    let (roll, text, word) = (fault.text(roll), fault.text(words), fault.text(first.span));
    let comment = (span, format!("{roll} # {text}"), "for a comment");
    match fault.objection() {
        // The words after a question were meant to be part of it.
        _ if fault.follows(Token::Odds) => Vec::new(),
        _ if !word.starts_with(char::is_alphabetic) || first.token == Token::Die => Vec::new(),
        Some(Objection::Notation) => {
            let label = (span, format!("{roll} [{word}]{}", &text[word.len()..]), "for a label");
            vec![
                (span, format!("{roll}{}", text.replace(' ', "")), "with the modifier touching its dice"),
                label,
                comment,
            ]
        }
        _ => vec![comment],
    }
}

impl Diagnosis<'_> {
    /// Why the words at the fault, which follow a roll, are no comment.
    pub(super) fn objection(&self) -> Option<Objection> {
        let words = self.roll().and(span_of(self.rest())).filter(|_| !self.is_in_header())?;
        Some(self.text(words))
            .filter(|words| words.starts_with(char::is_alphabetic))
            .and_then(trailing::objection)
    }

    /// `d6!=3`
    fn explosion_or_test(&self) -> Option<Vec<Edit>> {
        let [Spanned { token: Token::UnknownModifier, .. }, target, ..] = *self.rest() else { return None };
        let roll = self.roll().filter(|_| self.word() == "!=")?;
        let (span, roll, target) = (roll.to(target.span), self.text(roll), self.text(target.span));
        Some(vec![
            (span, format!("{roll}!{target}"), "to explode"),
            (span, format!("{roll} != {target}"), "to compare"),
        ])
    }

    /// `$hp *= 3`
    fn changed_variable(&self) -> Option<Vec<Edit>> {
        let [Spanned { token: Token::Variable, span, .. }, operator] = *self.before() else { return None };
        let [Spanned { token: Token::Compare(Comparison::Equal), .. }, amount @ ..] = self.rest() else {
            return None;
        };
        let (name, whole) = (self.text(span).trim_start_matches('$'), span.to(span_of(amount)?));
        let value = format!("${name} {} {}", self.text(operator.span), self.as_operand(amount)?);
        let edit = match self.glossary.meanings(name).is_stored {
            true => format!("save persist {name} {value}"),
            false => format!("let {name} = {value}"),
        };
        Some(vec![(whole, edit, "")])
    }

    /// The text of some tokens, in parentheses if it has an operator.
    fn as_operand(&self, tokens: &[Spanned]) -> Option<String> {
        let text = self.text(span_of(tokens)?);
        let has_operator =
            tokens[1..].iter().any(|it| matches!(it.token, Token::Plus | Token::Minus | Token::Product(_)));
        Some(if has_operator { format!("({text})") } else { text.to_owned() })
    }

    /// `1 250 000`
    fn thousands(&self) -> Option<Edit> {
        let first = self.previous().filter(|it| matches!(it.token, Token::Integer(_)))?.span;
        let text = self.text(first.to(span_of(self.rest())?));
        let (number, rest) = spelling::grouped_number(text, |mark, _| mark.is_whitespace() || mark == ',')?;
        let span = Span::new(first.start(), first.start() + text.len() - rest.len());
        (span != first && number % 1000 == 0).then(|| (span, number.to_string(), "for one number"))
    }

    /// `count(6, 5d6)` and `repeat (2d6, 3)`
    fn verb_as_function(&self) -> Option<Edit> {
        use Token::*;
        let (before, [Spanned { token: Comma, .. }, rest @ ..]) = (self.before(), self.rest()) else {
            return None;
        };
        let (head, first) =
            before.split_at(before.len() - unmatched(before.iter().rev(), ParenOpen, ParenClose)?);
        let [.., verb @ Spanned { token: TestVerb | BinaryVerb | Repeat, .. }, _] = *head else {
            return None;
        };
        let (second, close) = rest.split_at(unmatched(rest.iter(), ParenClose, ParenOpen)?);
        let name = vocabulary::find_verb(self.text(verb.span))?.spellings[0];
        let is_number = |tokens: &[Spanned]| matches!(tokens, [Spanned { token: Integer(_), .. }]);
        if ["highest", "lowest"].contains(&name) && !is_number(first) && !is_number(second) {
            return None;
        }
        let is_swapped = (verb.token == Repeat || is_number(second)) && !is_number(first) && name != "append";
        let (first, second) = if is_swapped { (second, first) } else { (first, second) };
        Some((
            verb.span.to(close[0].span),
            format!("{name} {} {}", self.as_operand(first)?, self.as_operand(second)?),
            "",
        ))
    }

    /// `mean 2d6`
    fn function_as_verb(&self) -> Option<Edit> {
        let [function, operand @ ..] = self.rest() else { return None };
        let is_of = operand.first().is_some_and(|it| self.text(it.span).eq_ignore_ascii_case("of"));
        let operand = span_of(&operand[usize::from(is_of)..])
            .filter(|_| matches!(vocabulary::token_of(&self.word()), Some(Token::Function(_))))?;
        Some((function.span.to(operand), format!("{}({})", self.word(), self.text(operand)), ""))
    }

    /// `2d6 between 7 and 9` and `2d6 == 7..9`
    fn range_test(&self) -> Option<Edit> {
        let rest: Vec<_> = self.rest().iter().filter(|it| it.token != Token::Gap).collect();
        let (subject, low, high) = match (self.subject(), &*self.word(), &rest[..]) {
            (subject, "between", [_, low, Spanned { token: Token::And, .. }, high, ..]) => {
                (subject, *low, *high)
            }
            (
                [subject @ .., Spanned { token: Token::Compare(Comparison::Equal), .. }, low],
                "..",
                [_, high, ..],
            ) => (subject, low, *high),
            _ => return None,
        };
        let (subject, [from, to]) = (span_of(subject)?, [low, high].map(|end| self.text(end.span)));
        Some((
            subject.to(high.span),
            format!("{} in {from}..{to}", self.text(subject)),
            "to test for a range",
        ))
    }

    /// `2d6 in (7, 11)` and `highest (1d6, 1d8)`
    fn list_in_parentheses(&self) -> Option<Edit> {
        use Token::*;
        let (before, rest @ [Spanned { token: Comma, .. }, ..]) = (self.before(), self.rest()) else {
            return None;
        };
        let open = before.len() - unmatched(before.iter().rev(), ParenOpen, ParenClose)? - 1;
        let (word, close) =
            (before[..open].last()?, rest[unmatched(rest.iter(), ParenClose, ParenOpen)?].span);
        let inside = self.text(Span::new(before[open].span.end(), close.start()));
        let word_text = match word.token {
            Compare(Comparison::Equal) => "in",
            Compare(Comparison::Unequal) => "not in",
            Within | UnaryVerb | BinaryVerb | Sort => self.text(word.span),
            _ => return None,
        };
        let start =
            self.subject().first().map_or(word.span, |first| first.span).start().min(word.span.start());
        let subject = self.text(Span::new(start, word.span.start()));
        let list = format!("{subject}{word_text} [{inside}]");
        Some((Span::new(start, close.end()), list, "with the list in square brackets"))
    }

    /// `($p)kh2` and `$p cs>=5`
    fn modifier_on_list(&self) -> Option<Edit> {
        use Token::*;
        let before = self.before();
        let start = match before {
            [.., earlier, _] if earlier.token.precedes_number_of_term() => return None,
            [.., Spanned { token: Variable, .. }] => before.len() - 1,
            [inside @ .., Spanned { token: ParenClose, .. }] => {
                inside.len() - unmatched(inside.iter().rev(), ParenOpen, ParenClose)? - 1
            }
            _ => return None,
        };
        let (whole, words) =
            (span_of(&before[start..])?, span_of(self.rest()).filter(|_| self.rest()[0].token == Unknown)?);
        let list = if let [_, only, _] = before[start..] { self.text(only.span) } else { self.text(whole) };
        let modifier = self.text(words).split([' ', '+', '-', '*', '/', ')']).next()?.to_lowercase();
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
    fn named_argument(&self) -> Option<Edit> {
        use Token::*;
        let (before, rest) = (self.before(), self.rest());
        let open = before.len() - unmatched(before.iter().rev(), ParenOpen, ParenClose)? - 1;
        let arguments = &rest[..unmatched(rest.iter(), ParenClose, ParenOpen)?];
        let is_named =
            |pair: &&[Spanned]| pair[0].token == Unknown && pair[1].token == Compare(Comparison::Equal);
        let colons = arguments
            .windows(3)
            .filter(is_named)
            .map(|it| (Span::new(it[0].span.end(), it[2].span.start()), ": ".to_owned()));
        let span = span_of(arguments).filter(|_| before[open].token == CallOpen)?;
        Some((span, self.source.edited(span, colons), "with a colon"))
    }

    /// `highest 2 of 4d6` and `roll a d20`
    fn without_filler(&self) -> Option<Edit> {
        let [filler, rest @ ..] = self.rest() else { return None };
        let (statement, rest) = (span_of(self.before())?.to(span_of(rest)?), span_of(rest)?);
        let gap = [(Span::new(filler.span.start(), rest.start()), String::new())];
        let is_filler = ["of", "in", "from", "on", "a", "an", "the"].contains(&&*self.word());
        (is_filler || self.word() == "times" && self.follows(Token::Repeat))
            .then(|| (statement, self.source.edited(statement, gap), ""))
    }

    /// `r 1d4-1 min 1`
    fn limit_after_roll(&self) -> Option<Edit> {
        let [.., Spanned { token: Token::Gap, .. }, word] = self.before() else { return None };
        let function = match &*self.text(word.span).to_lowercase() {
            "min" => "max",
            "max" => "min",
            _ => return None,
        };
        let (roll, limit) = (Self { at: self.at - 2, ..*self }.roll()?, span_of(self.rest())?);
        Some((
            roll.to(limit),
            format!("{function}({}, {})", self.text(limit), self.text(roll)),
            "to limit the total",
        ))
    }

    /// `1d20+5 dc 15` and `1d20+5 vs AC 15`
    fn target_number(&self) -> Option<Edit> {
        let (roll, rest) = (self.roll()?, span_of(self.rest())?);
        let words = self.text(rest).to_lowercase();
        let number = ["vs", "against", "dc", "ac", "tn"]
            .iter()
            .fold(&*words, |rest, word| rest.strip_prefix(word).map_or(rest, str::trim_start));
        let target: u32 = number.parse().ok().filter(|_| number.len() < words.len())?;
        Some((roll.to(rest), format!("{} >= {target}", self.text(roll)), "to roll against it"))
    }

    /// `adv`, `dis` or `crit` where the roll cannot go on after it, or spelled out.
    fn edge_elsewhere(&self) -> Option<Edit> {
        let rest = span_of(self.rest())?;
        if let Some(Objection::Advantage(edge)) = self.objection() {
            // The word itself adds the second die.
            let roll = self.text(self.roll()?);
            let roll = roll.strip_prefix("2d20").map_or(roll.to_owned(), |bonus| format!("1d20{bonus}"));
            return Some((self.roll()?.to(rest), format!("{roll} {edge}"), ""));
        }
        let (boost, start) = self
            .subject()
            .split_last()
            .filter(|(last, _)| matches!(last.token, Token::Edge(_) | Token::Critical))?;
        let moved =
            [span_of(start), Some(rest), Some(boost.span)].into_iter().flatten().map(|span| self.text(span));
        Some((span_of(self.subject())?.to(rest), Vec::from_iter(moved).join(" "), "with that word last"))
    }

    /// `5d10 ! sneaking`, as some chat bots start a comment.
    fn comment_after_sign(&self) -> Option<Edit> {
        let [sign, words @ ..] = self.rest() else { return None };
        let (roll, words) =
            (self.roll().filter(|_| ["!", ":", "\\"].contains(&self.text(sign.span)))?, span_of(words)?);
        let is_comment = self.text(words).starts_with(char::is_alphabetic)
            && trailing::objection(self.text(words)).is_none();
        is_comment
            .then(|| (roll.to(words), format!("{} # {}", self.text(roll), self.text(words)), "for a comment"))
    }

    /// `1d20+5 1d8+3` and `1d20+5, 1d8+3`, which need their `r`.
    fn several_rolls(&self) -> Option<Edit> {
        let subject = self.subject();
        let first = span_of(&subject[if subject.first()?.token == Token::Define { 2 } else { 0 }..])?;
        let others = &self.rest()[usize::from(self.stuck()?.token == Token::Comma)..];
        let is_roll = others.first()?.token.starts_operand() && others.iter().any(|it| it.token.rolls_dice());
        let is_statement = self.roll().is_some() && subject.len() == self.before().len();
        let others = span_of(others).filter(|_| is_roll && is_statement)?;
        Some((first.to(others), format!("r {} {}", self.text(first), self.text(others)), "to make each roll"))
    }

    /// Two operands with nothing between them, or with another language's sign.
    fn missing_sign(&self) -> Option<Edit> {
        use Token::*;
        let (previous, stuck, rest) = (self.previous()?, self.stuck()?, span_of(self.rest())?);
        let (first, after, both) = (self.text(previous.span), self.text(rest), previous.span.to(rest));
        let term = after.split(' ').next()?;
        let term_span = Span::new(previous.span.start(), rest.start() + term.len());
        Some(match (self.before(), stuck.token) {
            ([.., Spanned { token: Integer(_), .. }], Die) => {
                let spaced = self.tokens[self.at..]
                    .windows(2)
                    .filter(|it| matches!((it[0].token, it[1].token), (Integer(_), Die)));
                let gaps = spaced.map(|it| (Span::new(it[0].span.end(), it[1].span.start()), String::new()));
                let gaps: Vec<_> = [(Span::new(previous.span.end(), stuck.span.start()), String::new())]
                    .into_iter()
                    .chain(gaps)
                    .collect();
                let span = if gaps.len() > 1 { both } else { term_span };
                (
                    span,
                    self.source.edited(span, gaps.into_iter().filter(|(gap, _)| gap.end() <= span.end())),
                    "without the space",
                )
            }
            ([.., modifier @ Spanned { token: Modifier(..), .. }, _], Integer(_)) if first.is_empty() => (
                modifier.span.to(stuck.span),
                format!("{}{}", self.text(modifier.span), self.text(stuck.span)),
                "without the space",
            ),
            ([.., Spanned { token: Variable, .. }], Die) => (term_span, format!("({first}){term}"), ""),
            ([.., Spanned { token: Integer(_), .. }], ParenOpen) if self.roll().is_none() => {
                (both, format!("{first} * {after}"), "to multiply")
            }
            (
                [Spanned { token: Integer(2..), .. }]
                | [Spanned { token: Odds, .. }, Spanned { token: Integer(2..), .. }],
                next,
            ) if matches!(next, Integer(_) | Procedure) || self.glossary.meanings(term).is_procedure => {
                (both, format!("{first}#{after}"), "for several rolls")
            }
            // The highest or the lowest is of dice, and not of what is added to them.
            ([.., Spanned { token: Function(token::Function::Extreme(_)), .. }], _)
                if self.rest().iter().take(2).any(|it| matches!(it.token, Die | Dice)) =>
            {
                (previous.span.to(term_span), format!("{first}({term})"), "")
            }
            ([.., Spanned { token: Function(_), .. }], _) if stuck.token.starts_operand() => {
                (both, format!("{first}({after})"), "")
            }
            ([.., Spanned { token: Procedure, .. }], next) if !self.glossary.may_take_arguments(first) => {
                match next {
                    Integer(2..) if after == term => (both, format!("{term}#{first}"), "for several rolls"),
                    _ => return None,
                }
            }
            ([.., Spanned { token: Procedure, .. }], ParenOpen) => {
                (both, format!("{first}{after}"), "without the space")
            }
            ([.., Spanned { token: Procedure, .. }], argument)
                if (argument.starts_operand() || self.glossary.meanings(term).is_variable)
                    && !self.is_in_header() =>
            {
                let has_commas = after.contains(',') || self.rest().iter().any(|it| it.token.is_operator());
                let arguments = if has_commas {
                    after.to_owned()
                } else {
                    Vec::from_iter(after.split_whitespace()).join(", ")
                };
                (both, format!("{first}({arguments})"), "with the arguments in parentheses")
            }
            (
                [
                    verb,
                    action,
                    name,
                    Spanned { token: CommandValue(true), .. },
                    Spanned { token: Integer(count), .. },
                ],
                _,
            ) => {
                let [verb_text, action, name] = [verb, action, name].map(|it| self.text(it.span));
                (
                    verb.span.to(rest),
                    format!("{verb_text} {action} {count} {name} {after}"),
                    "with the count first",
                )
            }
            ([odds @ Spanned { token: Odds, .. }, ..], Comma | Unknown)
                if [",", "v", "versus"].contains(&&*self.word())
                    && !matches!(self.rest(), [_, Spanned { token: Integer(_), .. }]) =>
            {
                let other = self.text(span_of(&self.rest()[1..])?);
                (
                    odds.span.to(rest),
                    format!("{} vs {other}", self.text(odds.span.to(previous.span))),
                    "to compare rolls",
                )
            }
            _ => return None,
        })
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
