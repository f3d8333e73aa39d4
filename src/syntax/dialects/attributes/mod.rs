//! Attributes, macros and queries, whose text is pasted into a line before it is read.

mod query;

use super::Dialect;
use super::chat_line::ChatLine;
use crate::error::{Code, Error, Result, excerpt};
use crate::ir::{Builder, Global, Macro, Node, Program};
use crate::limits::{self, Limits};
use crate::name::Name;
use crate::source::{Origin, Source, Span};
use crate::value::{BinaryOp, Comparison, UnaryOp, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// How often Roll20 looks again at text that it has pasted.
const MOST_LEVELS: usize = 99;
/// In one line, with those in the text that is pasted into it.
const MOST_REFERENCES: usize = 10_000;

/// What a line can ask of the session that it runs in.
pub(crate) trait Surroundings {
    /// The value of `$name`, which may be a statistic.
    fn variable(&mut self, name: &Name) -> Option<Value>;

    /// Whether `$name` is the active character's.
    fn is_statistic(&self, _name: &Name) -> bool {
        false
    }

    fn is_creature(&self, _name: &Name) -> bool {
        false
    }

    /// What the user answers, if there is anybody to ask.
    fn ask(&mut self, question: &str) -> Result<Option<String>>;
}

/// An attribute or macro as it stands in a text.
struct Reference<'a> {
    start: usize,
    written: &'a str,
    /// The `Mira` of `@{Mira|str}`.
    owner: Option<Name>,
    name: Name,
    /// Where the name starts, after any owner.
    name_start: usize,
}

impl Reference<'_> {
    fn qualified(&self) -> Option<Name> {
        self.owner.as_ref().map(|owner| Name::new(&format!("{owner}.{}", self.name)))
    }
}

/// The variable's name for an attribute's: `_` stands for its spaces and punctuation.
pub(super) fn name_of(written: &str) -> Name {
    let words = written.split(|c| !Name::is_letter(c) && c != '.').filter(|word| !word.is_empty());
    Name::new(&words.collect::<Vec<_>>().join("_"))
}

/// The length of the `@abilities.str.mod` that starts `text`.
pub(super) fn foundry_length(text: &str) -> Option<usize> {
    Some(1 + path_length(text.strip_prefix('@')?)).filter(|&length| length > 1)
}

fn path_length(text: &str) -> usize {
    let end = text.find(|c| !Name::is_letter(c) && c != '.' && c != '-').unwrap_or(text.len());
    text[..end].trim_end_matches('.').len()
}

fn references(dialect: Dialect, text: &str) -> impl Iterator<Item = Reference<'_>> {
    // A comment of Foundry's is cut off before attributes are looked for.
    let (text, sigils): (_, &[char]) = match dialect {
        Dialect::Roll20 => (text, &['@', '%', '#']),
        Dialect::Foundry if !text.contains("[[") => (text.split('#').next().unwrap_or_default(), &['@']),
        Dialect::Foundry => (text, &['@']),
        Dialect::Avrae => (text, &[]),
    };
    let (last_brace, mut end) = (text.rfind('}').unwrap_or(0), 0);
    text.match_indices(sigils).filter_map(move |(start, sigil)| {
        let after = &text[start + 1..];
        let length = match (dialect, sigil) {
            _ if start < end => return None,
            (Dialect::Foundry, _) => foundry_length(&text[start..])?,
            (_, "#")
                if after.starts_with(char::is_alphabetic) && !text[..start].ends_with(Name::is_letter) =>
            {
                1 + path_length(after)
            }
            (_, "@" | "%") if after.starts_with('{') && start < last_brace => after.find('}')? + 2,
            _ => return None,
        };
        end = start + length;
        let written = &text[start..end];
        let (path, suffix) = match written.strip_suffix("|max}") {
            Some(path) => (path, " max"),
            None => (written, ""),
        };
        let (owner, name) =
            path.rsplit_once('|').map_or((None, path), |(owner, name)| (Some(name_of(owner)), name));
        let owner = owner.filter(|owner| owner.key() != "selected");
        let name_start = start + path.len() - name.trim_start_matches(|c| !Name::is_letter(c)).len();
        Some(Reference { start, written, owner, name: name_of(&format!("{name}{suffix}")), name_start })
    })
}

pub(super) fn has_any(dialect: Dialect, text: &str) -> bool {
    references(dialect, text).next().is_some() || (dialect == Dialect::Roll20 && text.contains("?{"))
}

/// The variables that the attributes of `text` could stand for, each once.
pub(crate) fn variables_in(dialect: Dialect, text: &str) -> Vec<Name> {
    let mut seen = FxHashSet::default();
    let names = references(dialect, text).filter(|it| it.owner.is_none()).map(|it| it.name);
    names.filter(|name| seen.insert(name.clone())).collect()
}

/// The variable that each attribute of `text` reads, and where its name starts. `@{Mira|str}` reads
/// `$mira.str` if that `exists`.
pub(crate) fn attributes_in(
    dialect: Dialect,
    text: &str,
    exists: impl Fn(&Name) -> bool,
) -> Vec<(Name, usize)> {
    let sole_owner = sole_owner(dialect, text);
    let read = |it: Reference<'_>| match it.qualified() {
        Some(name) if exists(&name) || it.owner != sole_owner => {
            (name, it.start + it.written.find(Name::is_letter).unwrap_or(0))
        }
        _ => (it.name, it.name_start),
    };
    references(dialect, text).map(read).collect()
}

/// The table that each `1t[loot]` of `text` calls, and where its name starts.
pub(crate) fn tables_in(text: &str) -> impl Iterator<Item = (Name, usize)> {
    text.match_indices('[').filter_map(|(open, _)| {
        let count = text[..open].strip_suffix(['t', 'T'])?;
        let name = text[open + 1..].split_once(']').filter(|_| !count.ends_with(char::is_alphabetic))?.0;
        Some((name_of(name), open + 1 + name.find(Name::is_letter)?))
    })
}

fn sole_owner(dialect: Dialect, text: &str) -> Option<Name> {
    let mut owners = references(dialect, text).filter_map(|it| it.owner).filter(|it| it.key() != "target");
    owners.next().filter(|first| owners.all(|other| other == *first))
}

/// Pastes text into one line.
struct Expansion<'a> {
    dialect: Dialect,
    surroundings: &'a mut dyn Surroundings,
    parameters: &'a [Name],
    /// The one character that the line names, whose attributes may also be plain variables.
    sole_owner: Option<Name>,
    pasted: FxHashMap<Name, Value>,
    /// The attributes that are left in the text, each as it is written and with its variable.
    left: Vec<(String, Name)>,
    answers: FxHashMap<String, String>,
    bytes_read: usize,
    references_read: usize,
}

/// The program of a line, with what its attributes and queries stand for now.
pub(crate) fn expand(line: &Macro, limits: Limits, surroundings: &mut dyn Surroundings) -> Result<Program> {
    let (dialect, text) =
        Dialect::of(line).ok_or_else(|| Error::new(Code::Internal, "a macro has no dialect"))?;
    let mut expansion = Expansion {
        dialect,
        surroundings,
        parameters: &line.parameters,
        sole_owner: sole_owner(dialect, text),
        pasted: FxHashMap::default(),
        left: Vec::new(),
        answers: FxHashMap::default(),
        bytes_read: 0,
        references_read: 0,
    };
    let text = expansion.attributes(text, 0)?;
    let text = if dialect == Dialect::Roll20 { expansion.queries(&text, 0)? } else { text };
    expansion.program(text, limits)
}

impl Expansion<'_> {
    /// Checks the limits before `text`, which is `level` pastes deep, is expanded.
    fn check_limits(&mut self, text: &str, level: usize) -> Result<()> {
        if level > MOST_LEVELS {
            let cause = format!("attributes or queries are pasted more than 99 deep, at `{}`", excerpt(text));
            return Err(Error::new(Code::Limit, cause).with_help("one of them probably holds itself"));
        }
        self.bytes_read += text.len();
        limits::check_text("the line, with its attributes and queries pasted in,", self.bytes_read)
    }

    fn attributes(&mut self, text: &str, level: usize) -> Result<String> {
        self.check_limits(text, level)?;
        let (mut expanded, mut end) = (String::new(), 0);
        for reference in references(self.dialect, text) {
            self.references_read += 1;
            if self.references_read > MOST_REFERENCES {
                return Err(Error::new(Code::Limit, "more than 10,000 attributes in one line"));
            }
            let Some(value) = self.value_of(&reference)? else { continue };
            expanded += &text[end..reference.start];
            expanded += &self.attributes(&value, level + 1)?;
            end = reference.start + reference.written.len();
        }
        Ok(expanded + &text[end..])
    }

    /// The text to paste. An attribute without one is left to be read as a number when the line runs.
    fn value_of(&mut self, reference: &Reference<'_>) -> Result<Option<String>> {
        // A pasted macro names its character, whom the user may never have made here.
        let is_stranger =
            |owner: &Name| Some(owner) == self.sole_owner.as_ref() && !self.surroundings.is_creature(owner);
        let may_be_plain = reference.owner.is_none()
            || (reference.owner == self.sole_owner && self.parameters.contains(&reference.name))
            || (reference.owner.as_ref().is_some_and(is_stranger)
                && !self.surroundings.is_statistic(&reference.name));
        let names: Vec<_> =
            reference.qualified().into_iter().chain(may_be_plain.then(|| reference.name.clone())).collect();
        for name in names.iter().take_while(|name| !self.parameters.contains(name)) {
            if let Some(value) = self.surroundings.variable(name) {
                let value = value.total()?;
                let text = text_of(&value);
                self.pasted.insert(name.clone(), value);
                return Ok(Some(text));
            }
        }
        // A `#` that names no macro is only text.
        if !reference.written.starts_with('#') {
            let name = names.iter().find(|name| self.parameters.contains(name)).or(names.first());
            self.left.extend(name.map(|name| (reference.written.to_owned(), name.clone())));
        }
        Ok(None)
    }

    fn program(self, text: String, limits: Limits) -> Result<Program> {
        let source = Source::new(Origin::Typed, text);
        let whole = source.whole();
        let mut builder = Builder::default();
        let mut locals = FxHashMap::default();
        for name in self.parameters {
            let slot = builder.slot(Some(name.clone()));
            builder.parameter(slot, None);
            locals.insert(name, slot);
        }
        let mut steps = Vec::new();
        // The odds read a line once, so a variable that changes within the question must not go unseen.
        for (name, pasted) in &self.pasted {
            let cause = format!(
                "${} changes within this question, but its text is pasted only once",
                excerpt(name.key())
            );
            let fail = builder.add(
                Node::Fail(Error::new(Code::NoOdds, cause).with_help("make it a parameter of a procedure")),
                whole,
            );
            let now = builder.add(Node::Global(Global::Variable(name.clone())), whole);
            let [then, otherwise] = [pasted.clone(), 0.into()].map(|value| builder.constant(value, whole));
            let has_changed = builder.binary(now, BinaryOp::Compare(Comparison::Unequal), then, whole);
            steps.push(builder.add(Node::If { branches: vec![(has_changed, fail)], otherwise }, whole));
        }
        let (mut attributes, mut missing) = (FxHashMap::default(), None);
        for (written, name) in &self.left {
            if attributes.contains_key(written) {
                continue;
            }
            // An option of a query that was not chosen is no longer in the text.
            let Some(start) = source.text.find(written) else { continue };
            let span = Span::new(start, start + written.len());
            let read = locals
                .get(name)
                .map_or_else(|| Node::Global(Global::Variable(name.clone())), |&slot| Node::Local(slot));
            missing = missing.or(matches!(read, Node::Global(_)).then_some((name, span)));
            let (value, slot) = (builder.add(read, span), builder.slot(None));
            let number = builder.add(Node::Unary(UnaryOp::Plus, value), span);
            steps.push(builder.add(Node::SetLocal(slot, number), span));
            attributes.insert(written.clone(), slot);
        }
        let mut chat_line = ChatLine::new(self.dialect, &source, limits, &mut builder);
        chat_line.attributes = attributes;
        steps.push(chat_line.read(whole).map_err(|error| {
            match missing {
                Some((name, span)) => {
                    Error::new(Code::UnknownName, format!("there is no variable ${}", excerpt(name.key())))
                        .at(&source, span)
                }
                None => error,
            }
        })?);
        let root = builder.add(Node::Sequence(steps), whole);
        Ok(builder.finish(source, root))
    }
}

fn text_of(value: &Value) -> String {
    match value.scalar_number() {
        Some(number) if number.is_decimal() => number.to_string(),
        Some(number) => format!("({number})"),
        None => value.to_string(),
    }
}
