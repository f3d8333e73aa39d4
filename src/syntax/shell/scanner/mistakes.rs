//! Text that the scanner refuses, with what was probably meant.

use super::lexeme::{digits_at_start, skip_spaces, word_at_start};
use super::{Scanner, starts_die};
use crate::error::{Code, Error, excerpt};
use crate::syntax::shell::token::{Spanned, Token};

impl Scanner<'_> {
    pub(super) fn unknown_symbol(&mut self) {
        let symbol = self.rest().chars().next().unwrap_or_default();
        let error =
            Error::new(Code::UnknownOperator, format!("`{}` is not an operator", symbol.escape_debug()));
        let help = match symbol {
            '&' => Some("write `and`"),
            '|' => Some("write `or`"),
            '!' if self.follows_operand() => Some("to explode, `!` has to touch its dice: `3d6!`"),
            '!' if skip_spaces(&self.rest()[1..]).starts_with(['$', '(', '.']) => Some("write `not`"),
            '\'' | '‘' | '’' => Some("text goes in double quotes"),
            '²' | '³' => Some("write a power with `^`"),
            '?' if self.follows_operand() => Some("write `if … then … else … end`"),
            '?' => Some("type `help`"),
            '.' if self.last() == Some(Token::Versus) => Some("write `vs` without it"),
            '@' if self.follows_operand() => Some("AnyDice's `1@3d6` is `(sort desc 3d6)[1]` here"),
            '@' => Some("variables start with `$`"),
            _ => None,
        };
        self.refuse(help.into_iter().fold(error, Error::with_help), symbol.len_utf8());
    }

    pub(super) fn unequal_or_explosion(&mut self) {
        let before = &self.text[self.text.floor_char_boundary(self.at.saturating_sub(40))..self.at];
        let term = before.rsplit([' ', '\n', '+', '-', '*', ';']).next().unwrap_or_default();
        let term = excerpt(term);
        let target = excerpt(word_at_start(skip_spaces(&self.rest()[2..])));
        let error = Error::new(Code::Ambiguous, "`!=` on dice could explode or compare")
            .with_help(format!("write `{term}!{target}` to explode, or `{term} != {target}` to compare"));
        self.refuse(error, 2);
    }

    pub(super) fn unknown_modifier(&mut self) {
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

    pub(super) fn refuse_assignment(&mut self) {
        if let [Spanned { token: Token::Variable, span }] = *self.statement() {
            let name = excerpt(self.typed[span.range()].trim_start_matches(['$', '＄']));
            let help = match self.rest().get(..2) {
                Some("=-") => format!("write `let {name} = …` to assign, or `${name} -= …` to subtract"),
                Some("=+") => format!("write `let {name} = …` to assign, or `${name} += …` to add"),
                _ => format!("write `let {name} = …` to assign, or `${name} == …` to compare"),
            };
            let error = Error::new(Code::Ambiguous, "`=` here could assign or compare").with_help(help);
            self.problem(error, self.at..self.at + 1);
        }
    }

    /// `6 # 4d6`, whose comment is `length` bytes long.
    pub(super) fn refuse_spaced_repeat(&mut self, length: usize) {
        let comment = self.rest()[1..length].trim();
        let statement = self.statement().iter().filter(|it| !matches!(it.token, Token::Roll | Token::Odds));
        if let [Spanned { token: Token::Integer(count), .. }] = statement.take(2).collect::<Vec<_>>()[..]
            && starts_die(&comment[digits_at_start(comment)..])
        {
            let error = Error::new(Code::Ambiguous, "after a space, `#` starts a comment")
                .with_help(format!("to repeat the roll, write `{count}#{}`", excerpt(comment)));
            self.problem(error, self.at..self.at + 1);
        }
    }

    pub(super) fn refuse_spaced_expansion(&mut self) {
        let operand = skip_spaces(&self.rest()[1..]);
        if let [.., before, Spanned { token: Token::Integer(_), .. }]
        | [before @ Spanned { token: Token::Integer(_), .. }] = self.statement()
            && !before.token.precedes_number_of_term()
            && starts_die(&operand[digits_at_start(operand)..])
        {
            let error = Error::new(Code::Ambiguous, "this `x` could multiply one roll, or add several")
                .with_help("write `3 * 2d6` to multiply, or `3x2d6` without spaces for 2d6 + 2d6 + 2d6");
            self.problem(error, self.at..self.at + 1);
        }
    }

    pub(super) fn stray_expansion(&mut self, digits: usize) {
        let error = Error::new(Code::Syntax, "an expansion goes only with dice, numbers and + - * /")
            .with_help("put the equation in parentheses of its own");
        self.refuse(error, digits + 1);
    }
}
