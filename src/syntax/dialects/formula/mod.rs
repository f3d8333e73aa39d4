//! A template's formulas, read as the Discord bot Dicelette reads them. Comments here call it "the bot".
//!
//! Its notation is that of the library rpg-dice-roller, with some additions. Statistics are bound as values.

mod dice;
mod lookahead;
mod part;
mod scan;

use std::cell::Cell;
use std::sync::Arc;

pub(super) use lookahead::starts_operator;
pub(crate) use part::Part;

use super::Semantics;
use super::lower::{Lowering, State};
use super::parse::{Parsed, parse};
use super::scanner::{self, Scanner};
use super::token::{Leaf, Token};
use super::tree::{Dice, Id, Modifier, Syntax};
use super::vocabulary::{TEMPLATE, Vocabulary};
use crate::error::{Code, Error, Result, excerpt};
use crate::ir::{Builder, Node, NodeId, Piece, Slot};
use crate::limits::Limits;
use crate::source::{Source, Span};
use crate::value::{BinaryOp, Number, UnaryOp};

/// The statistics that a formula may name.
pub(crate) trait Statistics {
    /// The longest whole name at the start of `text`, as its length and its statistic's index.
    fn at_start(&self, text: &str) -> Option<(usize, usize)>;

    /// For suggestions.
    fn names(&self) -> Vec<String>;
}

#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub(crate) limits: Limits,
    pub(crate) statistics: &'a dyn Statistics,
    /// By index.
    pub(crate) values: &'a [Number],
    /// What a lone `$` stands for.
    pub(crate) subject: Option<Number>,
    /// Holds what `{exp}` stands for, if the caller gave that.
    pub(crate) argument: Option<Slot>,
}

/// A number that the caller adds to the first part's roll.
pub(crate) struct Addend {
    pub(crate) operator: BinaryOp,
    pub(crate) amount: NodeId,
    pub(crate) working: Vec<Piece>,
}

impl Addend {
    /// One that the working shows by its value.
    pub(crate) fn plain(operator: BinaryOp, amount: NodeId, builder: &mut Builder) -> Self {
        let (amount, mark) = builder.marked(amount);
        Self { operator, amount, working: vec![Piece::Total(mark)] }
    }
}

/// What a formula reads, which is known before any statistic has a value.
#[derive(Default)]
pub(crate) struct Mentions {
    /// The indices, each once.
    pub(crate) statistics: Vec<usize>,
    pub(crate) has_dollar: bool,
    pub(crate) has_argument: bool,
}

struct Formula<'a> {
    context: Context<'a>,
    /// Holds the total of the first part, once that has been lowered.
    first_total: Cell<Option<Slot>>,
}

pub(crate) fn mentions(source: &Arc<Source>, statistics: &dyn Statistics) -> Mentions {
    let context = Context { limits: Limits::Default, statistics, values: &[], subject: None, argument: None };
    let (formula, mut mentions) = (Formula::new(context), Mentions::default());
    let mut pending = vec![source.whole()];
    while let Some(section) = pending.pop() {
        // A formula that cannot be read fails when it is compiled.
        let scanned = scanner::scan(&formula, source, section).unwrap_or_default();
        pending.extend(
            scanned.options.iter().filter_map(|&option| Some(part::split_critical(source, option)?.1)),
        );
        for (token, _) in scanned.tokens {
            match token {
                Token::Leaf(Leaf::Statistic(index)) => mentions.statistics.push(index),
                Token::Leaf(Leaf::Subject) => mentions.has_dollar = true,
                Token::Leaf(Leaf::Argument(_)) => mentions.has_argument = true,
                _ => {}
            }
        }
    }
    mentions.statistics.sort_unstable();
    mentions.statistics.dedup();
    mentions
}

/// Lowers the formula at `span`.
pub(crate) fn compile(
    source: &Arc<Source>,
    span: Span,
    context: Context<'_>,
    mut addend: Option<Addend>,
    builder: &mut Builder,
) -> Result<Vec<Part>> {
    let formula = Formula::new(context);
    let parsed = formula.read(source, span)?;
    let mut lowering = Lowering::new(State::new(&formula), &parsed, source, context.limits, builder);
    (0..parsed.parts.len()).map(|index| formula.part(&mut lowering, index, addend.take())).collect()
}

/// Lowers the `+1d4` of a check, which is at `span`.
pub(crate) fn bonus(
    source: &Arc<Source>,
    span: Span,
    context: Context<'_>,
    builder: &mut Builder,
) -> Result<Addend> {
    let formula = Formula::new(context);
    let parsed = formula.read(source, span)?;
    let mut lowering = Lowering::new(State::new(&formula), &parsed, source, context.limits, builder);
    let whole = only_value(&parsed, source, span)?;
    let (amount, working) = lowering.laid_out(|this| match parsed.tree[whole] {
        Syntax::Unary(_, unsigned) => this.expression(unsigned),
        _ => this.enclosed("(", whole, ")"),
    })?;
    let amount = lowering.add(Node::Unary(UnaryOp::Plus, amount), whole);
    let is_penalty = matches!(parsed.tree[whole], Syntax::Unary(UnaryOp::Negate, _));
    Ok(Addend { operator: if is_penalty { BinaryOp::Subtract } else { BinaryOp::Add }, amount, working })
}

/// The one expression of a text that stands for a number.
fn only_value(parsed: &Parsed, source: &Arc<Source>, span: Span) -> Result<Id> {
    match parsed.parts[..] {
        [only] if parsed.scanned.options.is_empty() && !matches!(parsed.tree[only], Syntax::Compare(..)) => {
            Ok(only)
        }
        _ => Err(Error::new(Code::Syntax, "only a number or dice can stand here").at(source, span)),
    }
}

impl<'a> Formula<'a> {
    fn new(context: Context<'a>) -> Self {
        Self { context, first_total: Cell::new(None) }
    }

    fn read(&self, source: &Arc<Source>, span: Span) -> Result<Parsed> {
        let mut scanned = scanner::scan(self, source, span)?;
        scan::mark_remainders(&mut scanned.tokens, source);
        if scanned.tokens.is_empty() {
            return Err(Error::new(Code::Syntax, "the formula is empty").at(source, span));
        }
        parse(scanned, source, span)
    }

    fn unknown_statistic(&self, word: &str) -> Error {
        Error::new(Code::UnknownName, format!("there is no statistic `{}`", excerpt(word)))
            .suggesting(word, self.context.statistics.names())
    }
}

impl Semantics for Formula<'_> {
    fn vocabulary(&self) -> &'static Vocabulary {
        &TEMPLATE
    }

    fn scan_token(&self, scanner: &mut Scanner<'_>) -> Result<()> {
        self.next_token(scanner)
    }

    fn scan_sides(&self, scanner: &mut Scanner<'_>) -> Result<()> {
        self.next_sides(scanner)
    }

    fn scan_modifier(&self, scanner: &mut Scanner<'_>) -> Result<bool> {
        self.next_modifier(scanner)
    }

    fn starts_number(&self, text: &str, follows_sign: bool) -> bool {
        (TEMPLATE.dice.starts_number(text) && lookahead::critical_at(text).is_none())
            || (follows_sign && self.statistic_at(text).is_some())
    }

    fn dice(&self, lowering: &mut Lowering<'_>, id: Id, dice: &Dice) -> Result<NodeId> {
        dice::term(lowering, id, dice, None)
    }

    fn group(
        &self,
        lowering: &mut Lowering<'_>,
        id: Id,
        group: Id,
        modifiers: &[Modifier],
    ) -> Result<NodeId> {
        dice::group(lowering, id, group, modifiers)
    }

    fn known(&self, leaf: Leaf) -> Option<Number> {
        match leaf {
            Leaf::Statistic(index) => self.context.values.get(index).copied(),
            Leaf::Subject => self.context.subject,
            Leaf::Argument(default) if self.context.argument.is_none() => Some(default.into()),
            _ => None,
        }
    }

    fn variable(&self, leaf: Leaf) -> Result<Node> {
        match (leaf, self.context.argument, self.first_total.get()) {
            (Leaf::Argument(_), Some(slot), _) | (Leaf::FirstTotal, _, Some(slot)) => Ok(Node::Local(slot)),
            (Leaf::FirstTotal, ..) => {
                Err(Error::new(Code::Syntax, "`&` is the first part's total, so it can only follow a `;`"))
            }
            _ => Err(Error::new(Code::UnknownName, "`$` stands for no statistic here")
                .with_help("name the statistic, or call the roll `Name (Statistic)`")),
        }
    }

    fn has_lists(&self) -> bool {
        true
    }
}
