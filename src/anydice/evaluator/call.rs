//! Calls of built-in functions and of the program's own.

use super::Evaluator;
use crate::anydice::builtin::{BUILTINS, Builtin};
use crate::anydice::expansion::{self, Arguments, Expansion};
use crate::anydice::memo::{Entry, Key, Operation};
use crate::anydice::tree::{Expression, Function, Kind, Signature, Variable};
use crate::anydice::value::Value;
use crate::error::{Code, Error, Result, excerpt, nearest};
use crate::limits;
use crate::odds::die::Precision;

/// A call of fewer steps is as quick to repeat as to remember.
const CHEAP_STEPS: u64 = 48;
/// A call of more steps is remembered, even if its function's other results went unused.
const COSTLY_STEPS: u64 = 2_000;
/// How many of a function's results are memoised at first, and how many more for each cache hit.
const FIRST_CREDIT: u64 = 256;
const CREDIT_PER_USE: u64 = 8;

/// What a signature stands for.
pub(super) struct Callee<'a> {
    pub(super) definition: Option<Definition<'a>>,
    pub(super) history: History,
}

#[derive(Clone, Copy)]
pub(super) enum Definition<'a> {
    BuiltIn(&'static [Kind], Builtin),
    Own(&'a Function),
}

impl Definition<'_> {
    pub(super) fn built_in(words: &str) -> Option<Self> {
        let &(_, kinds, builtin) = BUILTINS.iter().find(|(own, ..)| *own == words)?;
        Some(Self::BuiltIn(kinds, builtin))
    }
}

/// What the calls of one function have shown so far.
#[derive(Default)]
pub(super) struct History {
    /// Its callers' variables that it has read, itself or through further calls. The list only grows,
    /// so a key that was made from a shorter one is never found again.
    outer_variables: Vec<Variable>,
    stored: u64,
    used: u64,
}

impl<'a, W: Precision> Evaluator<'a, W> {
    pub(super) fn define(&mut self, function: &'a Function) {
        let earlier = self.callees[function.signature.0].definition.replace(Definition::Own(function));
        match earlier {
            Some(Definition::Own(earlier)) if std::ptr::eq(earlier, function) => {}
            Some(_) => self.memo.clear(),
            None => {}
        }
    }

    #[inline(never)]
    pub(super) fn call(&mut self, signature: Signature, expressions: &'a [Expression]) -> Result<Value<W>> {
        let Some(definition) = self.callees[signature.0].definition else {
            return Err(self.unknown_function(signature));
        };
        self.account.meter.spend(2 + expressions.len() as u64)?;
        let mut arguments = Arguments::new();
        for expression in expressions {
            arguments.push(self.evaluate(expression)?);
        }
        match definition {
            Definition::BuiltIn(kinds, builtin) if arguments.iter().any(Value::is_dice) => {
                let work_out = |this: &mut Self| this.built_in(kinds, builtin, &mut arguments.clone());
                self.remembered(Operation::Call(signature), &arguments, work_out)
            }
            Definition::BuiltIn(kinds, builtin) => self.built_in(kinds, builtin, &mut arguments),
            Definition::Own(function) => self.own(function, &arguments),
        }
    }

    fn built_in(&mut self, kinds: &[Kind], builtin: Builtin, arguments: &mut [Value<W>]) -> Result<Value<W>> {
        let (kinds, account) = (kinds.iter().copied(), &mut self.account);
        if !expansion::convert(arguments, kinds.clone(), account)? {
            return builtin.apply(arguments, self.options, account);
        }
        let Some(mut expansion) = Expansion::new(arguments, kinds, self.options.first, account)? else {
            return Ok(self.empty_die.clone());
        };
        loop {
            let result = builtin.apply(expansion.arguments(), self.options, account)?;
            if expansion.advance(&result, account)?.is_none() {
                return expansion.finish(account);
            }
        }
    }

    /// Finds the result among those remembered, or else runs the function.
    #[inline(never)]
    fn own(&mut self, function: &'a Function, arguments: &[Value<W>]) -> Result<Value<W>> {
        let (signature, depth) = (function.signature, self.variables.depth());
        if u64::from(depth) >= self.options.function_depth {
            self.is_cut_short = true;
            return Ok(self.empty_die.clone());
        }
        if depth as usize == limits::CALLS {
            return Err(limits::too_many_calls()
                .with_help("give the recursion an end, or set a lower \"maximum function depth\""));
        }
        let value = match self.recall(signature, arguments)? {
            Some(value) => value,
            None => {
                let (steps, was_cut_short) =
                    (self.account.meter.steps(), std::mem::take(&mut self.is_cut_short));
                let (caller, entered) = (self.running.replace(signature), self.variables.enter());
                self.account.meter.fits(self.variables.bytes())?;
                let value = self.run(function, arguments)?;
                self.variables.leave(entered);
                self.running = caller;
                self.consider_storing(signature, arguments, &value, self.account.meter.steps() - steps);
                self.is_cut_short |= was_cut_short;
                value
            }
        };
        let outer_variables = self.callees[signature.0].history.outer_variables.len();
        for index in 0..outer_variables {
            self.account.meter.spend(outer_variables as u64 / 16)?;
            self.note_reading(self.callees[signature.0].history.outer_variables[index]);
        }
        Ok(value)
    }

    /// One set of variables serves a whole expansion, so what one run assigns is there for the next.
    fn run(&mut self, function: &'a Function, arguments: &[Value<W>]) -> Result<Value<W>> {
        let kinds = function.parameters.iter().map(|parameter| parameter.kind);
        let mut arguments: Arguments<W> = arguments.iter().cloned().collect();
        if !expansion::convert(&mut arguments, kinds.clone(), &mut self.account)? {
            return self.body(function, &arguments);
        }
        let Some(mut expansion) = Expansion::new(&arguments, kinds, self.options.first, &mut self.account)?
        else {
            return Ok(self.empty_die.clone());
        };
        let mut to_bind = Some(arguments.len());
        while let Some(count) = to_bind {
            let result = self.body(function, &expansion.arguments()[..count])?;
            to_bind = expansion.advance(&result, &mut self.account)?;
            if self.variables.depth() == 1 {
                self.account.meter.set_settled(expansion.progress());
            }
        }
        expansion.finish(&mut self.account)
    }

    /// Binds as many parameters as there are `arguments`, and runs the body.
    #[inline]
    fn body(&mut self, function: &'a Function, arguments: &[Value<W>]) -> Result<Value<W>> {
        // From the right, so that of two parameters with one name the first wins.
        for (parameter, argument) in function.parameters.iter().zip(arguments).rev() {
            self.variables.set(parameter.variable, argument.clone(), false);
        }
        Ok(self.block(&function.body)?.unwrap_or_else(|| self.empty_die.clone()))
    }

    /// Notes that the running function's result depends on `variable`, if that is a caller's.
    #[inline]
    pub(super) fn note_reading(&mut self, variable: Variable) {
        if self.variables.get(variable).depth < self.variables.depth()
            && let Some(running) = self.running
        {
            let known = &mut self.callees[running.0].history.outer_variables;
            if !known.contains(&variable) {
                known.push(variable);
            }
        }
    }

    fn key(&self, signature: Signature, arguments: &[Value<W>]) -> Key<Value<W>> {
        let outer = &self.callees[signature.0].history.outer_variables;
        let outer = outer.iter().map(|&variable| self.variables.get(variable).value.clone());
        let inputs = arguments.iter().cloned().map(Some).chain(outer).collect();
        Key { operation: Operation::Call(signature), inputs }
    }

    fn recall(&mut self, signature: Signature, arguments: &[Value<W>]) -> Result<Option<Value<W>>> {
        if self.callees[signature.0].history.stored == 0 {
            return Ok(None);
        }
        let key = self.key(signature, arguments);
        self.account.meter.spend(key.cost())?;
        let Some(entry) = self.memo.find(&key, self.variables.depth()) else { return Ok(None) };
        self.callees[signature.0].history.used += 1;
        self.is_cut_short |= entry.is_cut_short;
        Ok(Some(entry.value.clone()))
    }

    fn consider_storing(
        &mut self,
        signature: Signature,
        arguments: &[Value<W>],
        value: &Value<W>,
        steps: u64,
    ) {
        let history = &mut self.callees[signature.0].history;
        let has_credit = history.stored < FIRST_CREDIT + CREDIT_PER_USE * history.used;
        if steps > COSTLY_STEPS || has_credit && steps > CHEAP_STEPS {
            history.stored += 1;
            let entry = Entry {
                value: value.clone(),
                depth: self.variables.depth(),
                is_cut_short: self.is_cut_short,
            };
            self.memo.store(self.key(signature, arguments), entry);
        }
    }

    #[cold]
    fn unknown_function(&self, signature: Signature) -> Error {
        let typed = &self.tree.signatures[signature.0];
        let signatures = self.tree.signatures.iter().zip(&self.callees);
        let defined = signatures.filter(|(_, callee)| callee.definition.is_some()).map(|(words, _)| &**words);
        let known: Vec<_> = defined.chain(BUILTINS.map(|(words, ..)| words)).collect();
        let has_same_words = |other: &&str| {
            let is_word = |part: &&str| *part != "_";
            other.split(' ').filter(is_word).eq(typed.split(' ').filter(is_word))
        };
        let reworded = known.iter().copied().find(has_same_words);
        let help = match reworded.or_else(|| nearest(typed, known.iter().copied())) {
            Some(meant) if reworded.is_some() && meant.len() > typed.len() => format!(
                "`[{}]` takes more values; one that starts with `d`, `+` or `-` needs round brackets after another",
                excerpt(meant)
            ),
            Some(meant) => format!("did you mean `[{}]`?", excerpt(meant)),
            None => "define it above its first use, with `function:`".to_owned(),
        };
        Error::new(Code::UnknownName, format!("there is no function `[{}]` here", excerpt(typed)))
            .with_help(help)
    }
}
