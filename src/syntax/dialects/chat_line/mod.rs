//! A whole line as it would be typed into a tool's chat: a command and a formula, or text with inline rolls.

mod prose;

pub(super) use prose::inline_length;

use super::Dialect;
use super::avrae::Avrae;
use super::lower::{Lowering, State};
use super::parse::parse;
use super::roll20::Roll20;
use super::scanner;
use super::token::{Leaf, Token, word_at};
use crate::error::{Code, Error, Result, excerpt};
use crate::ir::{Audience, Builder, Node, NodeId, Piece, Print, Slot};
use crate::limits::Limits;
use crate::pool::Measure;
use crate::source::{Source, Span};
use crate::syntax::{Cleaned, clean};
use crate::value::{BinaryOp, Comparison, UnaryOp};
use prose::Prose;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// The most rolls of Avrae's `!rr`.
const MOST_REPEATS: i64 = 100;

#[derive(Clone, Copy, PartialEq)]
enum Command {
    Roll,
    /// `!rr 6 4d6kh3`
    Repeat,
    /// `!rrr 6 1d20+3 15`
    RepeatAgainst,
    /// `/em swings for [[1d8]]`
    Say,
    /// `/w gm [[1d20]]`, whose first word is a name.
    Whisper,
}

fn command_of(dialect: Dialect, word: &str) -> Option<Command> {
    Some(match (dialect, word.to_ascii_lowercase().as_str()) {
        (Dialect::Roll20 | Dialect::Foundry, "/r" | "/roll" | "/gmroll")
        | (Dialect::Roll20, "/gr")
        | (
            Dialect::Foundry,
            "/pr" | "/publicroll" | "/gmr" | "/br" | "/broll" | "/blindroll" | "/sr" | "/selfroll",
        )
        | (Dialect::Avrae, "!r" | "!roll") => Command::Roll,
        (Dialect::Roll20, "/em" | "/me" | "/desc" | "/ooc") => Command::Say,
        (Dialect::Roll20, "/w") => Command::Whisper,
        (Dialect::Avrae, "!rr" | "!multiroll") => Command::Repeat,
        (Dialect::Avrae, "!rrr" | "!iterroll") => Command::RepeatAgainst,
        _ => return None,
    })
}

/// One formula, lowered.
struct Rolled {
    total: NodeId,
    /// Up to the total.
    working: Vec<Piece>,
    comments: Vec<Span>,
}

pub(super) struct ChatLine<'a> {
    dialect: Dialect,
    source: &'a Arc<Source>,
    limits: Limits,
    builder: &'a mut Builder,
    /// See [`State::attributes`].
    pub(super) attributes: FxHashMap<String, Slot>,
    /// The first thing met that the shell's own notation reads otherwise.
    pub(super) difference: Option<&'static str>,
    pub(super) has_dice: bool,
    /// Whether any words were taken as a comment or as text.
    pub(super) has_words: bool,
}

impl<'a> ChatLine<'a> {
    pub(super) fn new(
        dialect: Dialect,
        source: &'a Arc<Source>,
        limits: Limits,
        builder: &'a mut Builder,
    ) -> Self {
        let attributes = FxHashMap::default();
        Self {
            dialect,
            source,
            limits,
            builder,
            attributes,
            difference: None,
            has_dice: false,
            has_words: false,
        }
    }

    /// A node that prints the line's working, and yields its last total.
    pub(super) fn read(&mut self, span: Span) -> Result<NodeId> {
        let (command, rest) = self.command(span)?;
        let text = self.source.slice(rest);
        match command {
            Some(command @ (Command::Repeat | Command::RepeatAgainst)) => self.repeated(command, rest),
            Some(Command::Roll) => self.line(rest),
            _ if self.dialect == Dialect::Roll20 && text.contains("&{template:") => self.template(rest),
            None if !text.contains("[[") || self.is_formula(rest) => self.line(rest),
            _ => {
                let mut prose = Prose::default();
                self.prose(rest, &mut prose)?;
                self.printed(prose, rest)
            }
        }
    }

    /// What follows the name of whoever is whispered to, which may be in quotes.
    fn after_name(&self, span: Span) -> Span {
        let text = self.source.slice(span);
        let quoted = text.strip_prefix('"').and_then(|rest| Some(rest.find('"')? + 2));
        self.trimmed(split(span, quoted.or_else(|| text.find(' ')).unwrap_or(text.len())).1)
    }

    /// The command that starts the text at `span`, and what follows it.
    fn command(&self, span: Span) -> Result<(Option<Command>, Span)> {
        let span = self.trimmed(span);
        let cleaned = Cleaned::within(&self.source.text, span);
        let text = cleaned.text();
        let Some(letters) = text.strip_prefix(['/', '!']) else { return Ok((None, span)) };
        let word = &text[..text.len() - letters.trim_start_matches(|c: char| c.is_ascii_alphabetic()).len()];
        let name = cleaned.span(0..word.len());
        if let Some(command) = command_of(self.dialect, word) {
            let rest = self.trimmed(Span::new(name.end(), span.end()));
            return Ok((
                Some(command),
                if command == Command::Whisper { self.after_name(rest) } else { rest },
            ));
        }
        let mut error = Error::new(
            Code::Syntax,
            format!("`{}` is not a command that rolls in {}", excerpt(word), self.dialect.tool()),
        );
        if let Some(other) = Dialect::ALL.into_iter().find(|&other| command_of(other, word).is_some()) {
            error =
                error.with_help(format!("{} has it: start the line with `{}`", other.tool(), other.name()));
        }
        Err(error.at(self.source, name))
    }

    fn trimmed(&self, span: Span) -> Span {
        let text = self.source.slice(span);
        let start = span.start() + text.len() - text.trim_start().len();
        Span::new(start, start + text.trim().len())
    }

    /// Whether a text with `[[` in it is a formula, as `[[1d4]]d6` is, and not words round inline rolls.
    fn is_formula(&self, span: Span) -> bool {
        if self.dialect != Dialect::Roll20 {
            return false;
        }
        let text = self.source.slice(span);
        let has_rolls = |&comment: &Span| self.source.slice(comment).contains("[[");
        match (scanner::scan(&Roll20, self.source, span), text.starts_with("[[")) {
            (Ok(scanned), true) => !scanned.comments.iter().any(has_rolls),
            (Ok(scanned), false) => scanned.tokens.len() > 1 || scanned.comments.is_empty(),
            (Err(_), true) => false,
            // A formula with a mistake in it still starts as one.
            (Err(_), false) => {
                let (first, _) = split(span, word_at(text).len());
                scanner::scan(&Roll20, self.source, first).is_ok_and(|it| !it.tokens.is_empty())
            }
        }
    }

    /// `after` holds further words of Avrae's, among which there may be an `adv` or `dis`.
    fn formula(&mut self, span: Span, after: &[Span]) -> Result<Rolled> {
        let semantics = self.dialect.semantics();
        let mut scanned = scanner::scan(semantics, self.source, span)?;
        for &word in after {
            let is_advantage = matches!(&*clean(self.source.slice(word)), "adv" | "dis");
            if is_advantage { &mut scanned.options } else { &mut scanned.comments }.push(word);
        }
        let is_avrae = self.dialect == Dialect::Avrae;
        // Avrae's `!r` alone, or with only `adv`, is a d20.
        if is_avrae && scanned.tokens.is_empty() {
            scanned.tokens = [Token::Die, Token::Leaf(Leaf::Number(20.into()))].map(|it| (it, span)).into();
        }
        let parsed = parse(scanned, self.source, span)?;
        let avrae = Avrae::of(&parsed, self.source)?;
        let state = State::new(if is_avrae { &avrae } else { semantics });
        let mut lowering = Lowering::new(state, &parsed, self.source, self.limits, self.builder);
        lowering.state.attributes = Some(&self.attributes);
        let whole = parsed.parts[0];
        let (total, mut working) = lowering.laid_out(|this| match is_avrae {
            true => Avrae::total(this, whole),
            false => this.expression(whole).map(|value| this.add(Node::Unary(UnaryOp::Total, value), whole)),
        })?;
        working.push(Piece::plain(" = "));
        let tokens = || parsed.scanned.tokens.iter().map(|&(token, _)| token);
        self.difference =
            self.difference.or(lowering.state.difference).or(tokens().find_map(Token::difference));
        self.has_dice |= tokens().any(Token::rolls_dice);
        let comments: Vec<_> = parsed
            .scanned
            .comments
            .iter()
            .map(|&it| self.trimmed(it))
            .filter(|it| !it.range().is_empty())
            .collect();
        self.has_words |= !comments.is_empty();
        Ok(Rolled { total, working, comments })
    }

    fn comment(&self, comments: &[Span]) -> Option<Piece> {
        let words: Vec<_> = comments.iter().map(|&span| self.source.slice(span)).collect();
        (!words.is_empty())
            .then(|| Piece::Comment(words.join(" ").trim_start_matches(['#', '\\', ' ']).to_owned()))
    }

    fn print(&mut self, value: NodeId, layout: Vec<Piece>, span: Span) -> NodeId {
        self.builder.add(Node::Print(Print { value, audience: Audience::OwnLine, layout }), span)
    }

    /// A formula and its comment, in which Roll20 makes inline rolls too.
    fn line(&mut self, span: Span) -> Result<NodeId> {
        let Rolled { mut total, mut working, comments } = self.formula(span, &[])?;
        working.push(Piece::ResultTotal);
        match comments[..] {
            [comment] if self.dialect == Dialect::Roll20 && self.source.slice(comment).contains("[[") => {
                let slot = self.builder.slot(None);
                let rolls = vec![self.builder.add(Node::SetLocal(slot, total), span)];
                working.push(Piece::plain(" "));
                let mut prose = Prose::default();
                (prose.layout, prose.rolls) = (working, rolls);
                self.prose(comment, &mut prose)?;
                self.resolve_reuses(&mut prose)?;
                prose.rolls.push(self.builder.add(Node::Local(slot), span));
                (total, working) = (self.builder.add(Node::Sequence(prose.rolls), span), prose.layout);
            }
            _ => working.extend(self.comment(&comments)),
        }
        Ok(self.print(total, working, span))
    }

    /// Avrae's `!rr 6 4d6kh3`, which yields the sum, and `!rrr 6 1d20+3 15`, which yields the successes.
    fn repeated(&mut self, command: Command, span: Span) -> Result<NodeId> {
        let mut words = Vec::new();
        let mut rest = span;
        while !rest.range().is_empty() {
            let text = self.source.slice(rest);
            let (word, after) = split(rest, text.find(char::is_whitespace).unwrap_or(text.len()));
            words.push(word);
            rest = self.trimmed(after);
        }
        let number =
            |word: Option<&Span>| word.and_then(|&word| clean(self.source.slice(word)).parse::<i64>().ok());
        let (Some(count @ 1..=MOST_REPEATS), Some(&roll)) = (number(words.first()), words.get(1)) else {
            let error =
                Error::new(Code::Arguments, "this takes a number of rolls from 1 to 100, and then the roll");
            return Err(error.with_help("as in `!rr 6 4d6kh3`").at(self.source, span));
        };
        let target = number(words.get(2)).filter(|_| command == Command::RepeatAgainst);
        let Rolled { total, mut working, comments } = match target {
            Some(_) => self.formula(roll, &words[3..])?,
            None => self.formula(roll.to(span), &[])?,
        };
        let value = match target {
            Some(target) => {
                let (total, mark) = self.builder.marked(total);
                working.extend([Piece::Total(mark), Piece::plain(" >= "), Piece::Constant(target.into())]);
                working.extend([Piece::plain(": "), Piece::Verdict]);
                let target = self.builder.constant(target, span);
                self.builder.binary(total, BinaryOp::Compare(Comparison::AtLeast), target, span)
            }
            None => {
                working.push(Piece::ResultTotal);
                total
            }
        };
        let (count, body) = (self.builder.constant(count, span), self.print(value, working, span));
        let rolls = self.builder.add(Node::Repeat { count, body }, span);
        let sum = self.builder.add(Node::Measure(Measure::Sum, rolls), span);
        let sum = self.builder.add(Node::Unary(UnaryOp::Plus, sum), span);
        let mut layout =
            vec![Piece::plain(if target.is_some() { "Successes: " } else { "Total: " }), Piece::ResultTotal];
        layout.extend(self.comment(&comments));
        Ok(self.print(sum, layout, span))
    }
}

/// The first `length` bytes of `span`, and the rest.
fn split(span: Span, length: usize) -> (Span, Span) {
    let middle = span.start() + length;
    (Span::new(span.start(), middle), Span::new(middle, span.end()))
}
