//! The values that a caller gives to a program's inputs.

use super::Type;
use crate::error::{Code, Error, Result, excerpt};
use crate::ir::Word;
use crate::name::Name;
use crate::syntax::clean;
use crate::value::Value;

#[derive(Clone, Debug)]
enum Given {
    /// Read as whatever type the input has.
    Typed(String),
    Value(Value),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Inputs {
    given: Vec<(Name, Given)>,
    declared: Vec<Name>,
}

fn refusal(message: String) -> Error {
    Error::new(Code::Arguments, message)
}

fn quote(name: &Name) -> String {
    format!("`{}`", excerpt(&name.to_string()))
}

impl Inputs {
    pub(super) fn from_words(words: &[Word]) -> Result<Self> {
        let mut inputs = Self::default();
        let mut seen = rustc_hash::FxHashSet::default();
        for Word { text, .. } in words {
            let Some((name, value)) = text.split_once(['=', '＝']).filter(|(name, _)| !name.is_empty())
            else {
                let error = refusal(format!("`{}` does not set an input", excerpt(text)));
                return Err(error.with_help("write it without spaces, as in `life=27`"));
            };
            let name = Name::new(name);
            if !seen.insert(name.clone()) {
                return Err(refusal(format!("the input {} is given twice", quote(&name))));
            }
            let unquoted = value.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(value);
            inputs.given.push((name, Given::Typed(unquoted.to_owned())));
        }
        Ok(inputs)
    }

    pub(crate) fn set(&mut self, name: &str, value: Value) {
        let name = Name::new(name);
        self.given.retain(|(other, _)| *other != name);
        self.given.push((name, Given::Value(value)));
    }

    /// Takes note that the program has this input, and gives the caller's value for it.
    pub(crate) fn declare(&mut self, name: &str, kind: Type) -> Result<Option<Value>> {
        let name = Name::new(name);
        self.declared.push(name.clone());
        let Some((_, given)) = self.given.iter().find(|(other, _)| *other == name) else { return Ok(None) };
        // A caller's names ignore case, as everywhere in the shell, though a program's do not.
        if self.declared.iter().filter(|other| **other == name).count() > 1 {
            return Err(refusal(format!("more than one input is called {}", quote(&name))));
        }
        let (value, spelling) = match given {
            Given::Typed(text) => (read(text, kind), text.clone()),
            Given::Value(value) => ((Type::of(value) == kind).then(|| value.clone()), value.to_string()),
        };
        let mismatch =
            || refusal(format!("the input {} is {kind}, and `{}` is not", quote(&name), excerpt(&spelling)));
        value.map(Some).ok_or_else(mismatch)
    }

    /// Refuses a value for an input that the program does not have.
    pub(crate) fn finish(&self) -> Result<()> {
        let Some((name, _)) = self.given.iter().find(|(name, _)| !self.declared.contains(name)) else {
            return Ok(());
        };
        let names: Vec<_> = self.declared.iter().map(Name::to_string).collect();
        let help = match &names[..] {
            [] => "declare one as in `input life: int = 10`".to_owned(),
            _ => format!("its inputs are {}", excerpt(&names.join(", "))),
        };
        let error = refusal(format!("the program has no input {}", quote(name)));
        Err(error.with_help(help).suggesting(name.key(), names))
    }
}

fn read(text: &str, kind: Type) -> Option<Value> {
    match kind {
        Type::Int => clean(text).parse::<i64>().ok().map(Value::from),
        Type::Bool => clean(text).to_lowercase().parse::<bool>().ok().map(Value::from),
        Type::String => Some(text.into()),
    }
}
