//! The names that a procedure uses, and moving them into a namespace.

use std::collections::BTreeSet;

use serde_json::Value as Json;

use crate::error::{Code, Error, Result, excerpt};
use crate::ir::{Callee, Command, CommandVerb, Definition, Node, Program, Slot};
use crate::name::Name;
use crate::source::Span;
use crate::store::{Section, decode_value, encode_value};
use crate::syntax::dialects::{self, Dialect};
use crate::value::Value;

/// One use of a name.
pub(super) struct Mention {
    pub(super) section: Section,
    pub(super) name: Name,
    location: Location,
}

/// Puts names into the namespace `to`: in place of `from`, or if there is none, before all of the name.
#[derive(Clone, Copy)]
pub(super) struct Move<'a> {
    pub(super) from: Option<&'a Name>,
    pub(super) to: &'a Name,
}

impl Move<'_> {
    pub(super) fn applied(self, name: &Name) -> Name {
        if self.from.is_some() { name.owned_by(self.to) } else { self.to.child(&name.to_string()) }
    }
}

enum Location {
    /// The first match in this stretch of source.
    Within(Span),
    /// An attribute may be spelt otherwise than its variable, so it cannot be searched for.
    At(usize),
}

/// Every use of a variable or procedure that may lie outside `program`. Which variable an attribute
/// reads depends on whether one `exists`.
pub(super) fn mentions(program: &Program, exists: &dyn Fn(&Name) -> bool) -> Vec<Mention> {
    // Until its `let` has run, a local reads the global variable of the same name, so it counts as a use of that.
    let local = |slot: &Slot| {
        program.slots[slot.index()].clone().filter(|_| program.parameters.iter().all(|it| it.slot != *slot))
    };
    let mut mentions = Vec::new();
    for id in program.ids() {
        let within = program.span(id);
        let (section, name) = match &program[id] {
            Node::Call(Callee::Procedure(name), _) => (Section::Procedures, Some(name.clone())),
            node if let Some(name) = node.variable() => (Section::Variables, Some(name.clone())),
            Node::Local(slot) | Node::SetLocal(slot, _) => (Section::Variables, local(slot)),
            Node::Call(Callee::Macro(line), _) if let Some((dialect, text)) = Dialect::of(line) => {
                let mention = |section, (name, at)| Mention {
                    section,
                    name,
                    location: Location::At(within.start() + at),
                };
                let attributes = dialects::attributes_in(dialect, text, exists).into_iter();
                let outside = attributes.filter(|(name, _)| !line.parameters.contains(name));
                mentions.extend(outside.map(|it| mention(Section::Variables, it)));
                mentions.extend(dialects::tables_in(text).map(|it| mention(Section::Procedures, it)));
                continue;
            }
            Node::Call(Callee::Check(words), _) => {
                let statistic = words.first().and_then(|word| Name::parse(&word.text));
                (Section::Variables, statistic.filter(|name| name.owner().is_some()))
            }
            Node::Command(command) => {
                mentions.extend(operands(command, within));
                let is_parameter = |name: &Name| {
                    program.parameters.iter().any(|it| program.slots[it.slot.index()].as_ref() == Some(name))
                };
                let is_outside =
                    |it: &Mention| !is_parameter(&it.name.owner().unwrap_or_else(|| it.name.clone()));
                mentions.extend(in_rolled_words(command, program).into_iter().filter(is_outside));
                continue;
            }
            _ => continue,
        };
        mentions.extend(name.map(|name| Mention { section, name, location: Location::Within(within) }));
    }
    mentions
}

fn operands(command: &Command, within: Span) -> Vec<Mention> {
    let (verb, words) = match command {
        Command::Verb(verb, words, _) => (verb, words),
        Command::Define(Definition { name, .. }) => {
            return vec![Mention {
                section: Section::Procedures,
                name: name.clone(),
                location: Location::Within(within),
            }];
        }
    };
    let mention = |word: &crate::ir::Word| {
        let section = match (verb, word.text.chars().next()) {
            (CommandVerb("counter"), _) if word.span != words[0].span => return None,
            (CommandVerb("counter" | "deck" | "reset"), _) | (CommandVerb("show" | "forget"), Some('$')) => {
                Section::Variables
            }
            (CommandVerb("show" | "forget"), _) => Section::Procedures,
            _ => return None,
        };
        Some(Mention {
            section,
            name: Name::parse(word.text.trim_start_matches(['$', '.']))?,
            location: Location::Within(word.span),
        })
    };
    words.iter().filter_map(mention).collect()
}

/// The names in the raw words that a verb rolls when it runs, such as the `$top` of `counter x 0..$top`.
fn in_rolled_words(command: &Command, program: &Program) -> Vec<Mention> {
    let Command::Verb(CommandVerb(verb @ ("counter" | "init" | "character")), words, _) = command else {
        return Vec::new();
    };
    let mut mentions = Vec::new();
    for word in words.iter().skip(1) {
        let text = program.source.slice(word.span);
        if text.starts_with('"') && !text.contains("{{") {
            continue;
        }
        for (at, name) in names_in(text) {
            let section = match &text[..at] {
                before if before.ends_with('$') => Section::Variables,
                before if before.ends_with('.') && !before.ends_with("..") => Section::Procedures,
                // A range has no words of prose, so a name in it needs no sign.
                _ if *verb == "counter" && text.contains("..") => Section::Variables,
                _ => continue,
            };
            mentions.push(Mention { section, name, location: Location::At(word.span.start() + at) });
        }
    }
    mentions
}

/// The definition with its own name moved, and each name in it that `is_moved` takes.
/// `program` is its compiled form.
pub(super) fn moved(
    definition: &Definition,
    program: &Program,
    namespace: Move<'_>,
    is_moved: impl Fn(Section, &Name) -> bool,
    exists: &dyn Fn(&Name) -> bool,
) -> Result<Definition> {
    let header = Mention {
        section: Section::Procedures,
        name: definition.name.clone(),
        location: Location::Within(Span::new("define".len(), definition.source.len())),
    };
    let mut starts = BTreeSet::new();
    for Mention { name, location, .. } in
        mentions(program, exists).into_iter().filter(|it| is_moved(it.section, &it.name)).chain([header])
    {
        let start = match location {
            Location::Within(span) => find(&name, program.source.slice(span)).map(|at| span.start() + at),
            Location::At(start) => Some(start),
        };
        let start = start.ok_or_else(|| {
            let (name, own) = (excerpt(name.key()), excerpt(definition.name.key()));
            Error::new(Code::Syntax, format!("`{name}` cannot be renamed inside .{own}"))
                .with_help("import it without `as`")
        })?;
        starts.insert(start);
    }
    Ok(Definition {
        name: namespace.applied(&definition.name),
        source: prefixed(&definition.source, starts, namespace),
        ..definition.clone()
    })
}

/// The same for a variable's text, which Roll20 searches for further attributes once it is pasted.
pub(super) fn moved_text(
    text: &str,
    namespace: Move<'_>,
    is_moved: impl Fn(Section, &Name) -> bool,
    exists: &dyn Fn(&Name) -> bool,
) -> String {
    let attributes = dialects::attributes_in(Dialect::Roll20, text, exists).into_iter();
    let starts = attributes.filter(|(name, _)| is_moved(Section::Variables, name)).map(|(_, start)| start);
    prefixed(text, starts.collect(), namespace)
}

/// Moves the creatures that a variable's stored `entry` holds, in a list or a deck too.
pub(super) fn move_creatures(entry: &mut Json, namespace: Move<'_>, is_moved: &dyn Fn(&Name) -> bool) {
    let creature = entry.get("label").and_then(|_| decode_value(entry).ok()?.as_creature());
    match (creature.filter(is_moved), entry) {
        (Some(creature), entry) => *entry = encode_value(&Value::creature(&namespace.applied(&creature))),
        (None, Json::Array(parts)) => {
            parts.iter_mut().for_each(|part| move_creatures(part, namespace, is_moved))
        }
        (None, Json::Object(parts)) => {
            parts.values_mut().for_each(|part| move_creatures(part, namespace, is_moved))
        }
        _ => {}
    }
}

fn prefixed(text: &str, starts: BTreeSet<usize>, Move { from, to }: Move<'_>) -> String {
    let (mut prefixed, mut end) = (String::new(), 0);
    for start in starts {
        prefixed += &format!("{}{to}", &text[end..start]);
        end = start;
        match from {
            Some(_) => end += text[start..].find(|c| !Name::is_letter(c)).unwrap_or(text.len() - start),
            None => prefixed.push('.'),
        }
    }
    prefixed + &text[end..]
}

/// Where `name` first stands as a whole word.
fn find(name: &Name, text: &str) -> Option<usize> {
    names_in(text).find(|(_, found)| found == name).map(|(at, _)| at)
}

/// Each name in a text, after the byte at which it starts.
fn names_in(text: &str) -> impl Iterator<Item = (usize, Name)> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let mut starts = text[end..].char_indices().map(|(at, _)| end + at);
        let start = starts.find(|&at| Name::length_at_start(&text[at..]) > 0)?;
        end = start + Name::length_at_start(&text[start..]);
        Some((start, Name::new(&text[start..end])))
    })
}
