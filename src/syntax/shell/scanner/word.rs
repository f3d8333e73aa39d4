//! Words: verbs, keywords, statistics, and the words after a roll.

use super::lexeme::{self, Lexeme, skip_spaces, word_at_start};
use super::name::loop_variables_in;
use super::{Context, NestKind, Scanner, starts_die};
use crate::name::Name;
use crate::spelling::strip_prefix_any_case;
use crate::syntax::shell::token::{Shortcut, Spanned, Token};
use crate::syntax::shell::{trailing, vocabulary};

/// In tokens. Each return to a command's raw words looks back over the earlier ones.
const LONGEST_COMMAND: usize = 2_000;

impl Scanner<'_> {
    pub(super) fn word(&mut self) {
        let rest = self.rest();
        if self.follows_operand() && is_times(rest) {
            return self.cross(1);
        }
        if self.key() || self.loop_variables() {
            return;
        }
        if starts_die(rest) {
            return self.die();
        }
        let (word, name) = (word_at_start(rest), Name::length_at_start(rest));
        let is_changed = ["+=", "-="].iter().any(|sign| skip_spaces(&rest[name..]).starts_with(sign));
        if is_changed && name > 0 && !self.follows_operand() {
            return self.take(Token::Variable, name);
        }
        let token = self.keyword_at(rest);
        let is_call =
            matches!(token, Some(Token::Function(_))) && skip_spaces(&rest[word.len()..]).starts_with('(');
        if !is_call
            && !token.is_some_and(continues_expression)
            && (self.follows_expression()
                || (self.context.command.is_some()
                    && self.last() == Some(Token::Variable)
                    && token.is_none()))
            && self.trailing_words()
        {
            return;
        }
        if let Some(token) = token {
            return self.keyword(token, word.len());
        }
        let starting = ["dnd", "start", "stats"]
            .iter()
            .try_fold(rest, |rest, word| strip_prefix_any_case(skip_spaces(rest), word));
        if let Some(after) = starting.filter(|after| word_at_start(after).is_empty()) {
            return self.take(Token::StartingStatistics, rest.len() - after.len());
        }
        match self.statistic_in(rest) {
            _ if name == 0 || self.follows_expression() => self.attach(Token::Unknown, name.max(word.len())),
            _ if rest[name..].starts_with('(') => self.take(Token::Procedure, name),
            Some(length) => self.take(Token::Word { is_in_roll: true }, length),
            None => self.take(Token::Word { is_in_roll: false }, name),
        }
    }

    /// The keyword that starts `text`. A word is a keyword only where its own syntax stands, so that elsewhere
    /// it can be a name.
    pub(super) fn keyword_at(&self, text: &str) -> Option<Token> {
        use Token::*;
        let word = word_at_start(text);
        let token = vocabulary::token_of(word)?;
        let after = &text[word.len()..];
        let Context { reads_statistics, is_inquiry, awaits_operand, .. } = self.context;
        let is_in_header = self.innermost() == Some(NestKind::LoopHeader);
        // The word is further on if `text` was reached by looking ahead, through a statistic or raw text.
        let is_further_on = text.len() < self.rest().len();
        let needs_operand =
            || self.last().is_some_and(|last| matches!(last, While | In) || last.is_operator());
        let ends_series = || {
            is_further_on
                || self.follows_operand()
                || matches!(self.last(), Some(EmbeddedText | Name | Unknown))
        };
        let is_in_place = match token {
            Do if is_in_header && (is_further_on || !needs_operand()) => return Some(LoopDo),
            For | Choose(_) if loop_variables_in(after).is_none() => false,
            For if is_inquiry && !awaits_operand && ends_series() => return Some(Sweep),
            _ if token.needs_operand()
                && !is_further_on
                && !self.follows_operand()
                && ends_operand(token, after) =>
            {
                false
            }
            Function(_) if !self.follows_operand() && skip_spaces(after).starts_with(['+', '-']) => false,
            Command(_) => self.statement().is_empty(),
            Embedded(_) => !reads_statistics && !self.follows_expression(),
            As => is_inquiry && (!reads_statistics || skip_spaces(after).starts_with(['"', '“'])),
            Descending => is_in_header,
            Critical => self.follows_operand() && !is_further_on && !(reads_statistics && awaits_operand),
            Function(function) if function.asks_odds() => skip_spaces(after).starts_with('('),
            Break => self.statement().is_empty(),
            In if (!awaits_operand || self.follows_whole_verb())
                && (is_further_on || self.follows_operand() || self.last() == Some(Not))
                && (!reads_statistics || starts_operand(skip_spaces(after))) =>
            {
                return Some(Within);
            }
            In | By | Subsets => false,
            TestVerb | BinaryVerb | Given if reads_statistics => {
                let operand = skip_spaces(after);
                let operand = operand.strip_prefix(['+', '-']).unwrap_or(operand);
                starts_operand(operand)
                    || operand.starts_with(char::is_alphabetic) && token != Given
                    || operand.starts_with(['<', '>', '=', '!']) && token == TestVerb
            }
            _ => true,
        };
        is_in_place.then_some(token)
    }

    /// Whether `draw $deck` or `highest 3d6` has just ended, which unlike `highest 2` is whole with one operand.
    fn follows_whole_verb(&self) -> bool {
        let statement = self.statement();
        let verb = statement.iter().rposition(|it| matches!(it.token, Token::TestVerb | Token::BinaryVerb));
        verb.is_some_and(|at| {
            let word = &self.typed[statement[at].span.range()];
            ["draw", "highest", "lowest"].iter().any(|it| it.eq_ignore_ascii_case(word))
                && !matches!(statement[at + 1..], [] | [Spanned { token: Token::Integer(_), .. }])
        })
    }

    /// The length of the statistic that starts `text`, where there may be one. Which names exist
    /// is not known here, so this takes all the bare words.
    pub(super) fn statistic_in(&self, text: &str) -> Option<usize> {
        if !self.context.reads_statistics || !text.starts_with(char::is_alphabetic) {
            return None;
        }
        let mut end = Name::length_at_start(text);
        loop {
            let next = skip_spaces(&text[end..]);
            let word = word_at_start(next);
            let is_keyword = match self.keyword_at(next) {
                // The `max` of `pv max` calls nothing.
                Some(Token::Function(_)) => skip_spaces(&next[word.len()..]).starts_with('('),
                token => token.is_some(),
            };
            if !next.starts_with(char::is_alphabetic) || is_times(next) || starts_die(next) || is_keyword {
                return Some(end);
            }
            end = text.len() - next.len() + word.len();
        }
    }

    /// Takes the words after an expression, if they are a command's next operands or a roll's comment.
    fn trailing_words(&mut self) -> bool {
        if self.touches_last() {
            return false;
        }
        if self.context.command.is_some() && self.statement().len() < LONGEST_COMMAND {
            let before = self.at;
            self.command_operands();
            return self.at > before;
        }
        if !self.context.is_roll || self.at < self.no_comment_until {
            return false;
        }
        let words = self.rest_of_statement(true);
        let is_comment = !words.is_empty() && trailing::objection(words).is_none();
        self.no_comment_until = self.at + words.len();
        if is_comment {
            self.comment(words.len());
        }
        is_comment
    }

    pub(super) fn keyword(&mut self, token: Token, length: usize) {
        if token.continues_block() {
            self.drop_separator();
        }
        let is_in_prose = match self.line.tokens[..] {
            [Spanned { token: Token::Word { .. }, .. }, Spanned { token: next, .. }, ..] => {
                next == Token::Unknown
            }
            [Spanned { token: first, .. }, ..] => matches!(first, Token::Unknown | Token::Word { .. }),
            [] => false,
        };
        match token {
            Token::End => drop(self.close(token, length)),
            Token::LoopDo => self.start_loop_body(length),
            // Prose such as `r 1d20 if it hits 2` must not swallow the lines after it.
            _ if token.opens_block()
                && (is_in_prose || (self.context.is_roll && self.follows_expression())) =>
            {
                return self.attach(Token::Unknown, length);
            }
            Token::Check if !self.names_statistic(skip_spaces(&self.rest()[length..])) => {
                self.take(Token::Shortcut(Shortcut::Check), length);
            }
            Token::Let | Token::Save | Token::Define => self.binding(token, length),
            _ => self.take(token, length),
        }
        self.context.awaits_range =
            token == Token::Within || self.context.awaits_range && token.starts_operand();
        let context = self.context;
        match token {
            Token::While | Token::For | Token::Choose(_) => self.open(NestKind::LoopHeader),
            _ if token.opens_block() => self.open(NestKind::Block),
            Token::Eq => self.equation(),
            Token::Sort => self.sort_order(),
            Token::Check | Token::Run if self.last() == Some(token) => self.raw_words(token),
            Token::Embedded(notation) => self.embedded_text(notation.extent),
            Token::Command(verb) => {
                self.context.command = Some(verb);
                self.command_operands();
            }
            Token::Roll => {
                self.context = Context {
                    is_roll: true,
                    reads_statistics: true,
                    awaits_operand: false,
                    roll_has_dice: false,
                    ..context
                };
            }
            Token::Odds | Token::Simulate | Token::Versus | Token::Sweep => {
                let awaits_operand = token == Token::Simulate;
                self.context = Context { is_inquiry: true, awaits_operand, ..Context::default() };
            }
            Token::As => {
                self.context = Context { is_inquiry: true, ..Context::default() };
                // A shell strips the quotes from `roll odds 1d8 as "plain"`.
                if skip_spaces(self.rest()).starts_with(char::is_alphabetic) {
                    self.skip_spaces();
                    self.attach(Token::Name, word_at_start(self.rest()).len());
                }
            }
            Token::TestVerb | Token::BinaryVerb => self.context.awaits_operand = true,
            Token::Repeat | Token::Display | Token::Elif | Token::When => {
                self.context = Context { is_roll: false, awaits_operand: token == Token::Repeat, ..context };
            }
            _ => {}
        }
        if token.precedes_statement() {
            self.start_statement();
        }
    }

    /// Whether what follows `check` makes it the verb, and not the shortcut for 1d20.
    fn names_statistic(&self, text: &str) -> bool {
        use Token::*;
        let continues = match vocabulary::token_of(word_at_start(text)) {
            Some(And | Or | Do | Versus | Shortcut(_) | Edge(_) | Check) => true,
            Some(token) => token.continues_block() || self.ends_raw_text(text),
            None => false,
        };
        let is_word =
            text.starts_with(char::is_alphabetic) && !continues && !starts_die(text) && !is_times(text);
        is_word || text.starts_with(['"', '“'])
    }
}

fn continues_expression(token: Token) -> bool {
    use Token::*;
    matches!(token, And | Or | Edge(_) | Critical | Given | Descending)
}

/// Whether `text` starts with an operand that is not a statistic, nor a label.
pub(super) fn starts_operand(text: &str) -> bool {
    let is_list = text.strip_prefix('[').is_some_and(|inside| !inside.starts_with(char::is_alphabetic));
    let is_name = text.strip_prefix(['$', '.']).is_some_and(|name| Name::length_at_start(name) > 0);
    let token = vocabulary::token_of(word_at_start(text));
    is_list
        || is_name
        || starts_die(text)
        || text.starts_with(|c: char| c.is_ascii_digit() || "({\"“".contains(c))
        || token.is_some_and(|it| {
            matches!(
                it,
                Token::UnaryVerb
                    | Token::TestVerb
                    | Token::BinaryVerb
                    | Token::Sort
                    | Token::Bound(_)
                    | Token::Not
            )
        })
        || (matches!(token, Some(Token::Function(_))) && text[word_at_start(text).len()..].starts_with('('))
}

/// Whether `text` starts with what can only follow an operand. A comparison may be a verb's test.
fn ends_operand(token: Token, text: &str) -> bool {
    let text = skip_spaces(text);
    match lexeme::first(text) {
        Some((Lexeme::SingleEquals | Lexeme::Symbol(Token::Compare(_)), _)) => token != Token::TestVerb,
        Some((Lexeme::Symbol(sign), _)) => !matches!(sign, Token::Plus | Token::Minus),
        Some((Lexeme::Close(_) | Lexeme::Semicolon | Lexeme::Newline, _)) => true,
        _ => match vocabulary::token_of(word_at_start(text)) {
            Some(next) => next.continues_block() || matches!(next, Token::And | Token::Or | Token::In),
            None => text.is_empty(),
        },
    }
}

/// Whether `text` starts with an `x` that multiplies.
pub(super) fn is_times(text: &str) -> bool {
    strip_prefix_any_case(text, "x").is_some_and(|after| {
        let operand = skip_spaces(after);
        let is_spaced_word = operand.len() < after.len() && operand.starts_with(char::is_alphabetic);
        is_spaced_word
            || starts_die(operand)
            || operand.starts_with(|c: char| c.is_ascii_digit() || "({$.".contains(c))
    })
}
