//! Runs a program's statements. `expression` works out values, and `call` runs functions.

mod call;
mod expression;

use std::rc::Rc;
use std::sync::Arc;

use self::call::{Callee, Definition, History};
use super::account::Account;
use super::builtin::Options;
use super::memo::Memo;
use super::tree::{Action, Expression, Signature, Statement, TitlePiece, Tree, Variable};
use super::value::{Pool, Value};
use super::variables::Variables;
use crate::distribution::Odds;
use crate::error::{Code, Error, Result};
use crate::limits;
use crate::odds::die::{Die, Meter, Precision};
use crate::source::{Source, Span};

/// More than anyone reads, so an endless loop of outputs ends with an error.
const MOST_OUTPUTS: usize = 100_000;

/// Which outputs are wanted.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wanted {
    All,
    First,
}

struct Evaluator<'a, W: Precision> {
    tree: &'a Tree,
    source: &'a Arc<Source>,
    account: Account<'a>,
    variables: Variables<W>,
    options: Options,
    /// For each signature.
    callees: Vec<Callee<'a>>,
    /// The function whose body is running.
    running: Option<Signature>,
    memo: Memo<W>,
    /// The levels of blocks and expressions under way, in all calls together.
    nesting: usize,
    /// Whether what is being worked out lacks calls that went past the maximum function depth.
    is_cut_short: bool,
    empty_die: Value<W>,
    wanted: Wanted,
    outputs: Vec<Odds>,
}

/// The program's outputs, of which there is at least one.
pub(super) fn run<'a, W: Precision>(
    tree: &'a Tree,
    source: &'a Arc<Source>,
    wanted: Wanted,
    meter: Meter<'a>,
) -> Result<Vec<Odds>> {
    let callee =
        |words: &String| Callee { definition: Definition::built_in(words), history: History::default() };
    let mut evaluator = Evaluator::<W> {
        tree,
        source,
        account: Account::new(meter),
        variables: Variables::new(tree.variables.len()),
        options: Options::default(),
        callees: tree.signatures.iter().map(callee).collect(),
        running: None,
        memo: Memo::new(),
        nesting: 0,
        is_cut_short: false,
        empty_die: Value::Dice(Pool::new(0, Rc::new(Die::empty()), None)),
        wanted,
        outputs: Vec::new(),
    };
    evaluator.block(&tree.statements)?;
    if evaluator.outputs.is_empty() {
        let end = source.text.trim_end().len();
        return Err(Error::new(Code::NoOdds, "the program ends without an `output`")
            .with_help("show a roll's odds with a statement such as `output 3d6`")
            .at(source, Span::new(end, end)));
    }
    Ok(evaluator.outputs)
}

impl<'a, W: Precision> Evaluator<'a, W> {
    /// Goes one level deeper, with enough native stack.
    #[inline]
    fn nested<T>(&mut self, descend: impl FnOnce(&mut Self) -> T) -> T {
        self.nesting += 1;
        let result = limits::with_stack(self.nesting, || descend(self));
        self.nesting -= 1;
        result
    }

    /// Gives a value if the block ends early: a function's result, or the last output that is wanted.
    fn block(&mut self, block: &'a [Statement]) -> Result<Option<Value<W>>> {
        self.nested(|this| {
            for statement in block {
                match this.statement(&statement.action) {
                    Ok(None) => {}
                    Ok(ending) => return Ok(ending),
                    Err(error) => return Err(error.at(this.source, statement.span)),
                }
            }
            Ok(None)
        })
    }

    #[inline]
    fn statement(&mut self, action: &'a Action) -> Result<Option<Value<W>>> {
        self.account.meter.spend(1)?;
        match action {
            Action::Assign(variable, expression) => {
                let value = self.evaluate(expression)?;
                // Outside functions, a variable remembers that it was cut short. Inside one, the result does.
                let is_cut_short = self.running.is_none() && std::mem::take(&mut self.is_cut_short);
                self.variables.set(*variable, value, is_cut_short);
            }
            Action::If(branches, otherwise) => {
                for (condition, body) in branches {
                    match self.evaluate(condition)? {
                        Value::Number(0) => {}
                        Value::Number(_) => return self.block(body),
                        other => return Err(self.not_a_number("the condition of `if`", &other, condition)),
                    }
                }
                if !otherwise.is_empty() {
                    return self.block(otherwise);
                }
            }
            Action::Loop(variable, over, body) => return self.repeat(*variable, over, body),
            Action::Result(expression) => return self.evaluate(expression).map(Some),
            Action::Output(expression, title) => return self.output(expression, title.as_deref()),
            Action::SetOrder(first) => self.set_options(Options { first: *first, ..self.options }),
            Action::SetExplodeDepth(depth) => {
                let explode_depth = self.depth_option(depth, 1)?;
                self.set_options(Options { explode_depth, ..self.options });
            }
            Action::SetFunctionDepth(depth) => {
                let function_depth = self.depth_option(depth, 0)?;
                self.set_options(Options { function_depth, ..self.options });
            }
            Action::Define(function) => self.define(function),
        }
        Ok(None)
    }

    fn repeat(
        &mut self,
        variable: Variable,
        over: &'a Expression,
        body: &'a [Statement],
    ) -> Result<Option<Value<W>>> {
        let numbers = match self.evaluate(over)? {
            Value::Sequence(numbers) => numbers,
            other => {
                let help = match other {
                    Value::Dice(_) => "put a die in braces to go through its totals: `{2d6}`",
                    _ => "count up to a number with a range: `{1..N}`",
                };
                let message = format!("`loop` needs a sequence, but this is {}", other.kind());
                return Err(Error::new(Code::Type, message).with_help(help).at(self.source, over.span));
            }
        };
        for &number in numbers.iter() {
            self.account.meter.spend(1)?;
            self.variables.set(variable, Value::Number(number), false);
            if let Some(ending) = self.block(body)? {
                return Ok(Some(ending));
            }
        }
        Ok(None)
    }

    #[inline(never)]
    fn output(
        &mut self,
        expression: &'a Expression,
        title: Option<&[TitlePiece]>,
    ) -> Result<Option<Value<W>>> {
        if self.outputs.len() == MOST_OUTPUTS {
            return Err(Error::new(Code::Limit, "a program has at most 100,000 outputs"));
        }
        let value = self.evaluate(expression)?;
        let die =
            value.distribution(&mut self.account).map_err(|error| error.at(self.source, expression.span))?;
        let outcomes = die.outcomes(&mut self.account.meter)?;
        let remark = self.is_cut_short.then(|| {
            format!(
                "Calls went past the maximum function depth of {}, so these odds are cut short.",
                self.options.function_depth
            )
        });
        let title = match title {
            Some(pieces) => self.title(pieces)?,
            None => format!("output {}", self.outputs.len() + 1),
        };
        self.is_cut_short = false;
        self.account.meter.reserve(title.len())?;
        self.outputs.push(Odds { title, remarks: remark.into_iter().collect(), outcomes, ..Odds::default() });
        Ok((self.wanted == Wanted::First).then_some(value))
    }

    fn title(&mut self, pieces: &[TitlePiece]) -> Result<String> {
        let mut title = String::new();
        for piece in pieces {
            match piece {
                TitlePiece::Text(text) => title.push_str(text),
                TitlePiece::Variable(variable, span) => title += &self.read(*variable, *span)?.to_string(),
            }
        }
        self.account.meter.spend(title.len() as u64 / 16)?;
        Ok(title)
    }

    #[cold]
    fn depth_option(&mut self, depth: &'a Expression, least: u64) -> Result<u64> {
        let number = self.number("a depth", depth)?;
        u64::try_from(number).ok().filter(|&depth| depth >= least).ok_or_else(|| {
            Error::new(Code::Setting, format!("this depth has to be at least {least}, but it is {number}"))
                .at(self.source, depth.span)
        })
    }

    #[cold]
    fn set_options(&mut self, options: Options) {
        if options != self.options {
            self.options = options;
            self.memo.clear();
        }
    }
}
