//! Dice terms, which are written without spaces: `4d6kh3`, `(1d4)d$sides!>=5`.

use super::brackets::closer_of;
use super::lexeme::{self, Lexeme, ModifierLexeme, digits_at_start, skip_spaces, strip_word, word_at_start};
use super::{NestKind, Scanner, integer};
use crate::error::{Code, Error, excerpt};
use crate::ir::Explosion;
use crate::syntax::shell::token::{Suffix, Token};
use crate::value::{Comparison, End, Selection};

const DIE_LETTERS: [char; 4] = ['d', 'D', 'w', 'W'];

/// Whether `text` starts with a `d` and its sides.
pub(crate) fn starts_die(text: &str) -> bool {
    text.strip_prefix(DIE_LETTERS).is_some_and(|sides| {
        sides.starts_with(|c: char| c.is_ascii_digit() || "%({[$".contains(c)) || starts_fate(sides)
    })
}

/// Tells `F` and `Fkh1` from `force`.
fn starts_fate(sides: &str) -> bool {
    let Some(mut rest) = sides.strip_prefix(['f', 'F']) else { return false };
    while rest.starts_with(char::is_alphabetic) && !rest.starts_with(['x', 'X']) {
        let Some((_, length)) = lexeme::first::<ModifierLexeme>(rest) else { return false };
        rest = &rest[length..];
    }
    true
}

/// The length of the `S+M` that starts `text`, split at the sign, if the word ends there.
fn sides_and_bonus(text: &str) -> Option<(usize, usize)> {
    let sides = digits_at_start(text);
    let digits = digits_at_start(text[sides..].strip_prefix(['+', '-'])?);
    let after = &text[sides + 1 + digits..];
    let after = after.strip_prefix('.').unwrap_or(after);
    let ends_word = after.is_empty() || after.starts_with(|c: char| c.is_whitespace() || ";,)]}".contains(c));
    (sides > 0 && digits > 0 && ends_word).then_some((sides, 1 + digits))
}

/// Whether all of the cleaned `text` has the form `[N]dS+M`.
pub(crate) fn is_set(text: &str) -> bool {
    let after_die = text[digits_at_start(text)..].strip_prefix(DIE_LETTERS);
    after_die
        .is_some_and(|rest| sides_and_bonus(rest).is_some_and(|(sides, bonus)| sides + bonus == rest.len()))
}

impl Scanner<'_> {
    /// Goes on with a term if a `d` follows what may be its count.
    pub(super) fn dice_after_count(&mut self, may_be_set: bool) {
        let spaced = skip_spaces(self.rest());
        let Some(sides) = spaced.strip_prefix(DIE_LETTERS) else { return };
        let is_lone = matches!(self.last(), Some(Token::Integer(_)))
            && sides.starts_with([' ', '\t'])
            && digits_at_start(skip_spaces(sides)) > 0;
        if is_lone {
            self.at = self.offset_of(spaced);
            self.attach(Token::Dice, 1);
            self.at = self.offset_of(skip_spaces(sides));
            self.sides(false);
        } else if spaced.len() == self.rest().len()
            && (starts_die(spaced)
                || !sides.starts_with(char::is_alphabetic)
                || self.statistic_in(sides).is_some())
            && !self.is_group_selection(spaced)
        {
            self.attach(Token::Dice, 1);
            self.sides(may_be_set);
        }
    }

    /// In `(4d6)dl1` the letters are a misplaced modifier, not a die named by a statistic.
    fn is_group_selection(&self, text: &str) -> bool {
        matches!(lexeme::first(text), Some((ModifierLexeme::Select(_), length)) if !text[length..].starts_with(char::is_alphabetic))
    }

    /// A term without a count.
    pub(super) fn die(&mut self) {
        let may_be_set = self.context.wanted > 0 && self.last() != Some(Token::Minus);
        self.take(Token::Die, 1);
        self.sides(may_be_set);
    }

    fn sides(&mut self, may_be_set: bool) {
        let rest = self.rest();
        let digits = digits_at_start(rest);
        if rest.starts_with('%') || &rest[..digits] == "00" {
            self.attach(Token::Integer(100), digits.max(1));
        } else if starts_fate(rest)
            && !(self.is_formula() && self.statistic_in(rest).is_some_and(|length| length > 1))
        {
            self.attach(Token::Fate, 1);
        } else if rest.starts_with('[') {
            self.attach(Token::BracketOpen, 1);
            return self.open(NestKind::InTerm(Token::BracketClose));
        } else if let Some(length) = self.statistic_in(rest) {
            self.attach(Token::Statistic, length);
        } else if !self.starts_argument(false) {
            let error = Error::new(Code::TooFewSides, "this die has no sides")
                .with_help("write them after the `d`: `2d6`");
            return self.problem(error, self.at - 1..self.at);
        } else if !self.argument() {
            return;
        }
        match sides_and_bonus(rest).filter(|_| may_be_set) {
            Some((_, length)) => match self.rest()[..length].parse() {
                Ok(bonus) => self.attach(Token::Bonus(bonus), length),
                Err(_) => self.modifiers(),
            },
            None => self.modifiers(),
        }
    }

    fn starts_argument(&self, may_be_negative: bool) -> bool {
        let rest = self.rest();
        let unsigned = rest.strip_prefix('-').filter(|_| may_be_negative).unwrap_or(rest);
        digits_at_start(unsigned) > 0 || rest.starts_with(['(', '{', '$'])
    }

    /// Scans a number within a term. Returns false if it opens a bracket, whose end resumes the term.
    fn argument(&mut self) -> bool {
        let rest = self.rest();
        if let Some((default, length)) = self.formula_argument() {
            self.attach(Token::Argument(default), length);
        } else if let Some((Lexeme::Open(opener), length)) = lexeme::first(rest) {
            self.attach(opener, length);
            self.open(NestKind::InTerm(closer_of(opener)));
            return false;
        } else if rest.starts_with('$') {
            let (token, length) = self.variable_here();
            self.attach(token, length);
        } else if let Some((Lexeme::Decimal, length)) = lexeme::first(rest) {
            self.attach(Token::Decimal, length);
        } else {
            let length = 1 + digits_at_start(&rest[1..]);
            self.attach(integer(&rest[..length]), length);
        }
        true
    }

    pub(super) fn modifiers(&mut self) {
        loop {
            let spaced = skip_spaces(self.rest());
            if self.is_group_selection(spaced) {
                self.at = self.offset_of(spaced);
            }
            let rest = self.rest();
            let next = lexeme::first::<ModifierLexeme>(rest);
            if next.is_none() && (!rest.starts_with(char::is_alphabetic) || self.is_times(rest)) {
                return;
            }
            match next.and_then(|(lexeme, length)| self.modifier(lexeme, length)) {
                Some(Step::Next) => {}
                Some(Step::Stop) => return,
                None => return self.unknown_modifier(),
            }
        }
    }

    /// `None` if these letters only look like a modifier, as the `d` of `dmg` does.
    fn modifier(&mut self, lexeme: ModifierLexeme, length: usize) -> Option<Step> {
        let after = &self.rest()[length..];
        if !self.may_follow_modifier(after) {
            return None;
        }
        Some(match lexeme {
            ModifierLexeme::Flag(suffix) => self.flag(suffix, length),
            ModifierLexeme::Select(selection) => {
                self.numbered(Suffix::Select(selection), length, Number::OrOne)
            }
            ModifierLexeme::Keep => self.selection(Selection::Keep, End::Highest),
            ModifierLexeme::Drop if after.starts_with(|c: char| c.is_ascii_digit() || "({$".contains(c)) => {
                self.selection(Selection::Drop, End::Lowest)
            }
            ModifierLexeme::Drop => self.flag(Suffix::Edge(End::Lowest), length),
            ModifierLexeme::Clamp(end) => self.numbered(Suffix::Clamp(end), length, Number::Signed),
            ModifierLexeme::Explode(style) => self.explosion(style, length),
            ModifierLexeme::Reroll if self.is_formula() => {
                self.tested(Suffix::RerollUntilClear, length, Number::OrOne)
            }
            ModifierLexeme::Reroll | ModifierLexeme::RerollOnce => {
                self.tested(Suffix::Reroll, length, Number::OrOne)
            }
            ModifierLexeme::RerollUntilClear => self.tested(Suffix::RerollUntilClear, length, Number::OrOne),
            ModifierLexeme::Success => self.tested(Suffix::Success, length, Number::Signed),
            ModifierLexeme::Failure => self.tested(Suffix::Failure, length, Number::Signed),
        })
    }

    fn may_follow_modifier(&self, mut text: &str) -> bool {
        // A few letters tell `khr1` from `attack`; looking further would be quadratic.
        for _ in 0..4 {
            if !text.starts_with(char::is_alphabetic) || self.is_times(text) {
                return true;
            }
            let Some((_, length)) = lexeme::first::<ModifierLexeme>(text) else { return false };
            text = &text[length..];
        }
        true
    }

    fn flag(&mut self, suffix: Suffix, length: usize) -> Step {
        self.attach(Token::Flag(suffix), length);
        Step::Next
    }

    /// `k3` and `d1`, which may name their end after the number: `k3l`.
    fn selection(&mut self, select: fn(End) -> Selection, usual: End) -> Step {
        let after_digits = self.rest()[1..].trim_start_matches(|c: char| c.is_ascii_digit());
        let named = [("h", End::Highest), ("l", End::Lowest)];
        let end =
            named.iter().find(|(letter, _)| strip_word(after_digits, letter).is_some()).map(|&(_, end)| end);
        let step = self.numbered(Suffix::Select(select(end.unwrap_or(usual))), 1, Number::Required);
        self.at += usize::from(end.is_some());
        if let Some(last) = self.line.tokens.last_mut().filter(|_| end.is_some()) {
            last.span = last.span.to(self.cleaned.span(self.at - 1..self.at));
            self.token_end = self.at;
        }
        step
    }

    fn explosion(&mut self, style: Explosion, length: usize) -> Step {
        let after = &self.rest()[length..];
        let is_unequal = style == Explosion::Add
            && after.starts_with('=')
            && !after.starts_with("=>")
            && !after.starts_with("=<");
        if is_unequal && self.is_formula() {
            return Step::Stop;
        }
        if is_unequal {
            let before = &self.text[self.text.floor_char_boundary(self.at.saturating_sub(40))..self.at];
            let term = before.rsplit([' ', '\n', '+', '-', '*', ';']).next().unwrap_or_default();
            let (term, target) = (excerpt(term), excerpt(word_at_start(skip_spaces(&after[1..]))));
            let error = Error::new(Code::Ambiguous, "`!=` on dice could explode or compare")
                .with_help(format!("write `{term}!{target}` to explode, or `{term} != {target}` to compare"));
            self.refuse(error, 2);
            return Step::Stop;
        }
        if after.starts_with(|c: char| c.is_ascii_digit() || "<>=({$".contains(c)) {
            self.tested(|comparison| Suffix::Explode(style, comparison), length, Number::Required)
        } else {
            self.flag(Suffix::Explode(style, Comparison::Equal), length)
        }
    }

    fn tested(&mut self, suffix: impl Fn(Comparison) -> Suffix, length: usize, number: Number) -> Step {
        let (comparison, symbol) = match lexeme::first(&self.rest()[length..]) {
            Some((Lexeme::SingleEquals, symbol)) => (Comparison::Equal, symbol),
            Some((Lexeme::Symbol(Token::Compare(comparison)), symbol))
                if comparison != Comparison::Unequal =>
            {
                (comparison, symbol)
            }
            _ => return self.numbered(suffix(Comparison::Equal), length, number),
        };
        // Once the sign touches its modifier, a space before the target can mean nothing else.
        let target = self.offset_of(skip_spaces(&self.rest()[length + symbol..]));
        self.numbered(suffix(comparison), target - self.at, Number::Target)
    }

    fn numbered(&mut self, suffix: Suffix, length: usize, number: Number) -> Step {
        let start = self.at;
        self.attach(Token::Modifier(suffix), length);
        if self.starts_argument(matches!(number, Number::Signed | Number::Target)) {
            return if self.argument() { Step::Next } else { Step::Stop };
        }
        if let Some(length) = self.statistic_in(self.rest()).filter(|_| number == Number::Target) {
            self.attach(Token::Statistic, length);
        } else if number == Number::OrOne {
            self.attach(Token::Integer(1), 0);
        } else {
            let spelled = self.text[start..self.at].trim_end();
            let example =
                if matches!(suffix, Suffix::Success(_)) && number != Number::Target { ">=8" } else { "1" };
            let error =
                Error::new(Code::UnknownOperator, format!("`{spelled}` needs a number straight after it"))
                    .with_help(format!("for example `{spelled}{example}`"));
            self.problem(error, start..self.at);
            return Step::Stop;
        }
        Step::Next
    }

    fn unknown_modifier(&mut self) {
        let rest = self.rest();
        let length = rest.find(|c: char| !c.is_alphabetic() && c != '!').unwrap_or(rest.len());
        let letters = excerpt(&rest[..length]);
        let help = match letters.to_lowercase().as_str() {
            "x" | "e" => "to explode, write `!`, as in `3d6!` or `3d6!>=5`".to_owned(),
            "xo" => "to explode once, write `!o`".to_owned(),
            "s" => "to sort, write `sa` or `sd`".to_owned(),
            "f" | "df" => "to count successes less failures, write `10d10cs>=8cf1`".to_owned(),
            "t" => "to count successes, write `10d10cs>=8`".to_owned(),
            "mi" => "write `min`, as in `4d6min2`".to_owned(),
            "ma" => "write `max`, as in `4d6max5`".to_owned(),
            "m" | "mt" => "to count matching dice, write `matches 5d6`".to_owned(),
            "p" | "pl" | "ph" => "to drop dice, write `dl1` or `dh1`".to_owned(),
            "b" | "h" => "to keep the highest, write `kh`, as in `4d6kh3`".to_owned(),
            "l" | "w" => "to keep the lowest, write `kl`, as in `2d20kl1`".to_owned(),
            "adv" => "write `2d20a`".to_owned(),
            "dis" => "write `2d20d`".to_owned(),
            _ => format!("`help notation` lists the modifiers; a label is written `[{letters}]`"),
        };
        self.refuse(
            Error::new(Code::UnknownOperator, format!("`{letters}` is not a modifier")).with_help(help),
            length,
        );
    }
}

enum Step {
    Next,
    Stop,
}

/// The number after a modifier.
#[derive(Clone, Copy, PartialEq)]
enum Number {
    /// 1 if it is left out.
    OrOne,
    Required,
    /// Required, so that a minus sign can only be its own.
    Signed,
    /// After a comparison sign: signed, or a statistic.
    Target,
}
