//! Words: verbs, keywords, statistics, and the words after a roll.

use super::name::loop_variables_at;
use super::{Context, NestKind, Tokenizer};
use crate::name::Name;
use crate::syntax::shell::scanner::{Kind, Lexeme};
use crate::syntax::shell::token::{Shortcut, Spanned, Token};
use crate::syntax::shell::trailing;

/// The most tokens of a command that are searched for further raw words. Each search goes over the earlier
/// operands, so without a bound a long line would take quadratic time.
const LONGEST_COMMAND: usize = 2_000;

impl<'a> Tokenizer<'a> {
    pub(super) fn word(&mut self) {
        let it = self.next;
        if self.follows_operand() && it.is_times() {
            return self.cross(it.cut(1));
        }
        if self.key() || self.loop_variables() {
            return;
        }
        if it.kind == Kind::Die {
            return self.die();
        }
        let name = it.name().unwrap_or(it);
        let is_changed =
            matches!(name.next().kind, Kind::Symbol(Token::Update(_))) && !self.follows_expression();
        if is_changed || self.is_own_name(name) {
            return self.take(Token::Variable, name);
        }
        let keyword = self.keyword_at(it);
        if self.may_start_trailing_words(keyword) && self.trailing_words() {
            return;
        }
        if let Some(token) = keyword {
            return self.keyword(token, it);
        }
        if let Some(words) = it.phrase(&["dnd", "start", "stats"]) {
            return self.take(Token::StartingStatistics, words);
        }
        match self.statistic_at(it) {
            _ if self.follows_expression() => self.attach(Token::Unknown, name),
            _ if name.is_called() => self.take(Token::Procedure, name),
            Some(words) => self.take(Token::Word { is_in_roll: true }, words),
            None => self.take(Token::Word { is_in_roll: false }, name),
        }
    }

    /// The keyword that `word` is. A word is a keyword only where its own syntax stands, so that elsewhere
    /// it can be a name.
    pub(super) fn keyword_at(&self, word: Lexeme<'_>) -> Option<Token> {
        use Token::*;
        let (token, after) = (word.keyword()?, word.next());
        let Context { reads_statistics, is_inquiry, awaits_operand, .. } = self.context;
        let is_in_header = self.innermost() == Some(NestKind::LoopHeader);
        // A word that was reached by looking ahead comes after an operand: a statistic, or raw text.
        let is_further_on = word.remaining() < self.next.remaining();
        let follows_operand = is_further_on || self.follows_operand();
        let needs_operand =
            || self.last().is_some_and(|last| matches!(last, While | In) || last.is_operator());
        let ends_series = || follows_operand || matches!(self.last(), Some(EmbeddedText | Name | Unknown));
        let may_be_name = !follows_operand || !is_further_on && !self.follows_expression();
        let is_in_place = match token {
            Do if is_in_header && (is_further_on || !needs_operand()) => return Some(LoopDo),
            For | Choose(_) if loop_variables_at(after).is_none() => false,
            For if is_inquiry
                && (!awaits_operand || self.follows_whole_verb() && self.follows_dice())
                && ends_series() =>
            {
                return Some(Sweep);
            }
            _ if token.needs_operand() && may_be_name && only_follows_operand(after, token) => false,
            Function(_) | Save
                if !self.follows_expression()
                    && (after.is_sign() || after.touches && after.kind == Kind::Open(BracketOpen)) =>
            {
                false
            }
            // Within a block `run` may be a variable, but a path may start with `/` or `..`.
            Run if !self.nests.is_empty() && only_follows_operand(after, token) => {
                matches!(after.kind, Kind::Symbol(Range | Product(_))) && after.next().touches
            }
            Command(_) | Break => self.statement().is_empty(),
            Embedded(_) => !reads_statistics && !self.follows_expression(),
            As => is_inquiry && (!reads_statistics || after.kind == Kind::Quote),
            Descending => is_in_header,
            Critical => self.follows_expression() && !is_further_on,
            Function(function) if function.asks_odds() => after.kind == Kind::Open(ParenOpen),
            In if (!awaits_operand || self.follows_whole_verb())
                && (follows_operand || self.last() == Some(Not))
                && (!reads_statistics || starts_operand(after)) =>
            {
                return Some(Within);
            }
            In | By | Subsets => false,
            TestVerb | BinaryVerb | Given if reads_statistics => {
                let operand = if after.is_sign() && after.next().touches { after.next() } else { after };
                starts_operand(operand)
                    || operand.starts_with_letter() && token != Given
                    || is_comparison(operand) && token == TestVerb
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

    /// Whether there are dice after the statement's latest verb.
    fn follows_dice(&self) -> bool {
        let operand = self.statement().iter().rev().take_while(|it| !it.token.is_list_verb());
        operand.into_iter().any(|it| it.token.rolls_dice())
    }

    /// The statistic that starts here, where there may be one. Which names exist is not known yet, so this
    /// takes all the bare words.
    pub(super) fn statistic_at(&self, first: Lexeme<'a>) -> Option<Lexeme<'a>> {
        let name = (self.context.reads_statistics && first.starts_with_letter()).then(|| first.name())??;
        let is_bare = |&word: &Lexeme<'_>| {
            let is_keyword = match self.keyword_at(word) {
                // The `max` of `pv max` calls nothing.
                Some(Token::Function(_)) => word.next().kind == Kind::Open(Token::ParenOpen),
                token => token.is_some(),
            };
            word.kind == Kind::Word && word.starts_with_letter() && !word.is_times() && !is_keyword
        };
        Some(name.next().onward().take_while(is_bare).last().map_or(name, |last| name.to(last)))
    }

    /// Whether the next word, which may be this `keyword`, comes after an expression and is no part of it.
    fn may_start_trailing_words(&self, keyword: Option<Token>) -> bool {
        use Token::*;
        match keyword {
            _ if self.touches_last() => false,
            Some(And | Or | Edge(_) | Critical | Given | Descending) => false,
            Some(Function(_)) if self.next.next().kind == Kind::Open(ParenOpen) => false,
            None if self.context.command.is_some() && self.last() == Some(Variable) => true,
            _ => self.follows_expression(),
        }
    }

    /// Takes the words after an expression, if they are a command's next operands or a roll's comment.
    fn trailing_words(&mut self) -> bool {
        let start = self.offset(self.next);
        if self.context.command.is_some() && self.statement().len() < LONGEST_COMMAND {
            self.command_operands();
            return self.offset(self.next) > start;
        }
        if !self.context.is_roll || start < self.no_comment_until {
            return false;
        }
        let words = self.rest_of_statement(true);
        let is_comment = !words.text().is_empty() && trailing::objection(words.text()).is_none();
        self.no_comment_until = start + words.text().len();
        if is_comment {
            self.comment(words);
        }
        is_comment
    }

    pub(super) fn keyword(&mut self, token: Token, word: Lexeme<'a>) {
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
            Token::End => drop(self.close(token, word)),
            Token::LoopDo => self.start_loop_body(word),
            // Prose such as `r 1d20 if it hits 2` must not swallow the lines after it.
            _ if token.opens_block()
                && (is_in_prose || (self.context.is_roll && self.follows_expression())) =>
            {
                return self.attach(Token::Unknown, word);
            }
            Token::Check if !self.names_statistic(word.next()) => {
                self.take(Token::Shortcut(Shortcut::Check), word);
            }
            Token::Let | Token::Save | Token::Define => self.binding(token, word),
            _ => self.take(token, word),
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
            Token::Embedded(notation) => self.raw_text(Token::EmbeddedText, notation.reach()),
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
                if self.next.starts_with_letter() {
                    self.attach(Token::Name, self.next.before(|c| !Name::is_letter(c)));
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
    fn names_statistic(&self, after: Lexeme<'_>) -> bool {
        use Token::*;
        let continues = match after.keyword() {
            Some(And | Or | Do | Versus | Shortcut(_) | Edge(_) | Check) => true,
            Some(token) => token.continues_block() || self.ends_raw_text(after),
            None => after.is_times(),
        };
        after.kind == Kind::Quote || after.kind == Kind::Word && after.starts_with_letter() && !continues
    }
}

/// Whether an operand starts here that is not a statistic, nor a label.
pub(super) fn starts_operand(it: Lexeme<'_>) -> bool {
    use Token::*;
    match it.kind {
        Kind::Open(BracketOpen) => !(it.next().touches && it.next().starts_with_letter()),
        Kind::Open(_)
        | Kind::Quote
        | Kind::Digits
        | Kind::Decimal
        | Kind::Die
        | Kind::Variable
        | Kind::Dotted => true,
        _ => match it.keyword() {
            Some(Function(_)) => it.is_called(),
            word => matches!(word, Some(UnaryVerb | TestVerb | BinaryVerb | Sort | Bound(_) | Not)),
        },
    }
}

fn is_comparison(it: Lexeme<'_>) -> bool {
    matches!(it.kind, Kind::Equals | Kind::Symbol(Token::Compare(_)))
}

/// Whether `it` cannot start the operand of `verb`. A comparison may be a verb's test.
pub(super) fn only_follows_operand(it: Lexeme<'_>, verb: Token) -> bool {
    match it.kind {
        _ if is_comparison(it) => verb != Token::TestVerb,
        Kind::Symbol(_) => !it.is_sign(),
        Kind::Close(_) | Kind::Semicolon | Kind::Newline | Kind::End => true,
        _ => it.keyword().is_some_and(Token::only_follows_operand),
    }
}
