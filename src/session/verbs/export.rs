//! `export`, which writes the stored names as a script.

use std::collections::BTreeSet;

use serde_json::Value as Json;

use super::rename::{Mention, mentions};
use super::restore::PART;
use crate::error::{Code, Error, Result, counted, excerpt};
use crate::host::files;
use crate::ir::{Command, Definition, Node, Reading};
use crate::limits;
use crate::name::Name;
use crate::reply::{Role, Styled};
use crate::session::sheets;
use crate::session::stage::Stage;
use crate::source::{Origin, Source};
use crate::store::{Section, decode_value};
use crate::syntax::shell;
use crate::tracker::initiative;
use crate::value::Value;

/// A longer entry is written on several lines. With its escapes, each stays within the limit on a line.
const LONGEST_PART: usize = limits::TEXT_BYTES / 4;

impl Stage<'_> {
    pub(super) fn export(&mut self, path: &str, namespace: Option<Name>) -> Result<Styled> {
        let files = self.scope.files("export")?;
        self.scope.draft.readable()?;
        let draft = &self.scope.draft;
        let is_wanted = |name: &Name| namespace.as_ref().is_none_or(|namespace| name.is_within(namespace));
        let needs = namespace.as_ref().map(|namespace| self.needs_of(namespace)).unwrap_or_default();
        let entries = |section| {
            let is_called =
                |name: &Name| section == Section::Procedures && needs.procedures.contains(name.key());
            let names = draft.keys(section).into_iter().map(|key| Name::new(&key));
            let names: Vec<_> = names.filter(|name| is_wanted(name) || is_called(name)).collect();
            names.into_iter().filter_map(move |name| Some((draft.get(section, name.key())?, name)))
        };
        let mut lines: Vec<_> = sheets::export(draft, namespace.as_ref())?
            .iter()
            .map(|(kind, name, entry)| restore_line(kind, name, entry))
            .collect();
        for (entry, name) in entries(Section::Variables) {
            lines.push(
                match decode_value(&entry).ok().as_ref().and_then(literal).filter(|_| is_spellable(&name)) {
                    Some(literal) if literal.len() <= LONGEST_PART => {
                        format!("save persist {name} {literal}")
                    }
                    _ => restore_line("variable", name.key(), &entry),
                },
            );
        }
        for (entry, name) in entries(Section::Procedures) {
            lines.push(match self.scope.stored_definition(&name).ok().flatten().filter(is_sound) {
                Some(Definition { source, reading: Reading::Each, .. }) => source,
                Some(Definition { source, .. }) => format!("set modifier total\n{source}\nset modifier each"),
                None => restore_line("procedure", name.key(), &entry),
            });
        }
        match (&namespace, draft.get(Section::State, initiative::KEY)) {
            (None, Some(order)) => lines.push(restore_line("initiative", "order", &order)),
            (Some(namespace), _) if lines.is_empty() => {
                let cause = format!("there are no stored names in {}", excerpt(namespace.key()));
                return Err(Error::new(Code::UnknownName, cause).with_help("`list` shows the names"));
            }
            _ => {}
        }
        let script = format!(
            "# Names exported from roll. `import` this file to add them to yours.\n{}\n",
            lines.join("\n")
        );
        if script.len() > limits::FILE_BYTES {
            let error =
                Error::new(Code::Limit, "the script would be over 16 MiB, which `import` does not read");
            return Err(error.with_help("export one namespace at a time, or copy environment.json"));
        }
        let backup = files.write(path, &script)?;
        let mut said = Styled::of(Role::Plain, format_args!("Exported {} to ", counted(lines.len(), "name")));
        said.push(Role::Text, path).push(Role::Faint, files::backup_remark(&backup));
        if self.scope.session_variables().any(is_wanted) {
            said.push(Role::Faint, " (not the variables saved without persist)");
        }
        list_names(&mut said, "With what they call", '.', &needs.procedures);
        list_names(&mut said, "Without what they read", '$', &needs.variables);
        Ok(said)
    }

    /// Lines on the names that a character's procedures use, and that its own file does not hold.
    pub(in crate::session) fn left_behind_by(&self, character: &Name) -> Styled {
        let (needs, mut said) = (self.needs_of(character), Styled::default());
        list_names(&mut said, "Without what its procedures call", '.', &needs.procedures);
        list_names(&mut said, "Without what they read", '$', &needs.variables);
        if !needs.procedures.is_empty() {
            said.new_line()
                .push(Role::Faint, format_args!("`export FILE {character}` takes the procedures along"));
        }
        said
    }

    /// The entries of the variables and procedures below `namespace`, laid out as the store has them.
    pub(in crate::session) fn entries_below(&self, namespace: &Name) -> Json {
        let draft = &self.scope.draft;
        let entries = |section| {
            let keys = draft.keys_below(section, namespace).into_iter();
            Json::from_iter(keys.filter_map(|key| Some((key.clone(), draft.get(section, &key)?))))
        };
        serde_json::json!({ "variables": entries(Section::Variables), "procedures": entries(Section::Procedures) })
    }

    /// The stored names outside `namespace` that its procedures use, however indirectly.
    fn needs_of(&self, namespace: &Name) -> Needs {
        let is_stored = |section, name: &Name| self.scope.draft.has(section, name.key());
        let stored = self.scope.draft.keys(Section::Procedures).into_iter().map(|key| Name::new(&key));
        let mut due: Vec<_> = stored.filter(|name| name.is_within(namespace)).collect();
        let mut needs = Needs::default();
        while let Some(name) = due.pop() {
            let Some(program) = self.scope.stored_program(&name) else { continue };
            for Mention { section, name, .. } in
                mentions(&program, &|name| is_stored(Section::Variables, name))
            {
                if name.is_within(namespace) || !is_stored(section, &name) {
                    continue;
                }
                if section == Section::Variables {
                    needs.variables.insert(name.key().to_owned());
                } else if needs.procedures.insert(name.key().to_owned()) {
                    due.push(name);
                }
            }
        }
        needs
    }
}

#[derive(Default)]
struct Needs {
    procedures: BTreeSet<String>,
    variables: BTreeSet<String>,
}

fn list_names(said: &mut Styled, remark: &str, sigil: char, names: &BTreeSet<String>) {
    if !names.is_empty() {
        let names = Vec::from_iter(names.iter().map(|name| format!("{sigil}{name}"))).join(", ");
        said.new_line().plain(format_args!("{remark}: ")).push(Role::Name, names);
    }
}

fn is_spellable(name: &Name) -> bool {
    Name::parse(name.key()).is_some() && name.key() != "_"
}

/// Whether running the stored source would do nothing but define that name. It may have been edited.
fn is_sound(definition: &Definition) -> bool {
    let source = Source::new(Origin::Typed, definition.source.as_str());
    let options = shell::Options { reading: definition.reading, ..Default::default() };
    let defines_it = |script: crate::ir::Program| {
        let is_it = |node: &Node| matches!(node, Node::Command(command) if matches!(&**command, Command::Define(found) if found == definition));
        script.nodes().len() == 2 && script.nodes().any(is_it)
    };
    !definition.source.contains(|c: char| c.is_control() && !"\n\t".contains(c))
        && !crate::syntax::dice_language::is_program(&definition.source)
        && shell::script(&source, options, &shell::NoGlossary).is_ok_and(defines_it)
}

fn literal(value: &Value) -> Option<String> {
    match value {
        Value::Number(number) if !number.is_exact() || number.numerator() == i64::MIN => None,
        Value::Text(text) if text.contains(|c: char| c.is_control() && !"\n\t".contains(c)) => None,
        Value::Text(text) => Some(quoted(text).replace('{', "\\{").replace('\n', "\\n").replace('\t', "\\t")),
        Value::List(list) if list.traits().is_some() => None,
        Value::List(list) => {
            let elements =
                list.items().iter().map(|item| literal(&item.value).filter(|_| item.die.is_none()));
            Some(format!("[{}]", elements.collect::<Option<Vec<_>>>()?.join(", ")))
        }
        Value::Number(_) | Value::Truth(_) => Some(value.to_string()),
        Value::Record(record) if record.label().is_some() || record.iter().len() == 0 => None,
        Value::Record(record) => {
            let fields = record.spelled().map(|(name, value)| Some(format!("{name}: {}", literal(value)?)));
            Some(format!("{{{}}}", fields.collect::<Option<Vec<_>>>()?.join(", ")))
        }
    }
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

fn restore_line(kind: &str, name: &str, entry: &Json) -> String {
    let name: String = name.chars().map(|c| if c.is_control() { '_' } else { c }).collect();
    let (name, entry) = (quoted(&name), entry.to_string());
    let (mut lines, mut rest) = (String::new(), entry.as_str());
    while rest.len() > LONGEST_PART {
        let (part, later) = rest.split_at(rest.floor_char_boundary(LONGEST_PART));
        lines += &format!("restore {PART} {name} {}\n", quoted(part));
        rest = later;
    }
    lines + &format!("restore {kind} {name} {}", quoted(rest))
}
