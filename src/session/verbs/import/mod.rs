//! `import`, which stores the names in a file and runs none of it.

mod contents;
mod meddling;

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use serde_json::Value as Json;

use self::contents::{Contents, Entries};
pub(in crate::session) use self::meddling::meddling_verb;
use super::rename::{self, Mention, Move};
use super::undo::label;
use crate::error::{Code, Error, Result, counted, excerpt};
use crate::ir::{Callee, Global, Names, Node, Word, as_field};
use crate::name::Name;
use crate::reply::{Role, Styled};
use crate::session::scope::{Scope, is_short_statistic};
use crate::session::sheets;
use crate::session::stage::Stage;
use crate::source::{Origin, Source};
use crate::store::{Section, decode_definition, decode_value, encode_definition, encode_value};
use crate::tracker::initiative::Initiative;
use crate::value::Value;

/// The namespace after `as`, and whether `replace` is there, unless the words are something else.
pub(super) fn options(words: &[Word]) -> Option<(Option<&Word>, bool)> {
    let is = |word: &Word, text: &str| word.text.eq_ignore_ascii_case(text);
    match words {
        [] => Some((None, false)),
        [only] if is(only, "replace") => Some((None, true)),
        [first, name] if is(first, "as") => Some((Some(name), false)),
        [first, name, last] if is(first, "as") && is(last, "replace") => Some((Some(name), true)),
        [first, second, name] if is(first, "replace") && is(second, "as") => Some((Some(name), true)),
        _ => None,
    }
}

/// What became of the entries, by their labels.
#[derive(Default)]
struct Merged {
    added: usize,
    same: usize,
    replaced: Vec<String>,
    kept: Vec<String>,
    /// Each with the verb for which it was left out.
    meddlers: Vec<String>,
    /// The procedures that read the active character, if that is not one of the file's.
    readers: Vec<String>,
}

impl Stage<'_> {
    pub(super) fn import_names(
        &mut self,
        path: &str,
        namespace: Option<Name>,
        replaces: bool,
    ) -> Result<Styled> {
        let source = Source::new(Origin::File(path.to_owned()), self.scope.files("import")?.read(path)?);
        self.scope.draft.readable()?;
        let mut contents = contents::read(&source, self.scope.script_options(), &mut self.scope.budget())?;
        if contents.entries.is_empty() {
            return Err(Error::new(Code::File, format!("{} holds no names to import", excerpt(path)))
                .with_help(
                    "`import` takes what `export` writes; `run` runs a script, and `table load` reads tables",
                ));
        }
        if let Some(namespace) = &namespace {
            contents.entries = self.moved_into(Move { from: None, to: namespace }, &contents.entries)?;
        }
        let keys = |wanted| {
            let entries = contents.entries.keys().filter(|(section, _)| *section == wanted);
            Vec::from_iter(entries.map(|(_, key)| Name::new(key)))
        };
        let (procedures, characters) = (keys(Section::Procedures), keys(Section::Characters));
        let mut merged = self.merge(std::mem::take(&mut contents.entries), replaces)?;
        if sheets::active_key(&self.scope.draft).is_none_or(|key| !characters.contains(&Name::new(&key))) {
            merged.readers = self.readers_of(&characters, &procedures);
        }
        Ok(summary(path, &merged, &contents, replaces))
    }

    /// Stores what [`Self::entries_below`] gave for the character `from`, as the names of the character `to`.
    /// Gives what there is to say of them.
    pub(in crate::session) fn import_own_names(
        &mut self,
        names: &Json,
        from: &Name,
        to: &Name,
    ) -> Result<Styled> {
        let mut entries = Entries::new();
        for (section, field) in [(Section::Variables, "variables"), (Section::Procedures, "procedures")] {
            let named =
                names[field].as_object().into_iter().flatten().map(|(key, entry)| (Name::new(key), entry));
            let own = named.filter(|(name, _)| name.owner().as_ref() == Some(from));
            entries.extend(own.map(|(name, entry)| ((section, name.key().to_owned()), entry.clone())));
        }
        if from != to {
            entries = self.moved_into(Move { from: Some(from), to }, &entries)?;
        }
        let merged = self.merge(entries, false)?;
        let mut said = Styled::default();
        if merged.added > 0 {
            said.plain(format_args!(", with {}", counted(merged.added, "name")));
        }
        if !merged.kept.is_empty() {
            said.plain("\nLeft as you have them: ").push(Role::Name, merged.kept.join(", "));
        }
        list_meddlers(&merged, &mut said);
        Ok(said)
    }

    /// Those of `procedures` that were written for one of `characters`, but ask whichever is active.
    fn readers_of(&self, characters: &[Name], procedures: &[Name]) -> Vec<String> {
        let draft = &self.scope.draft;
        let theirs: FxHashSet<_> = sheets::names(draft).into_iter().collect();
        let is_theirs = |Mention { section, name, .. }: &Mention| {
            draft.get(*section, name.key()).is_none()
                && characters
                    .iter()
                    .any(|it| theirs.contains(&label(*section, &format!("{}.{}", it.key(), name.key()))))
        };
        let asks_active = |node: &Node| match node {
            Node::Call(Callee::Check(words), _) => words.first().is_some_and(is_short_statistic),
            _ => matches!(node, Node::Global(Global::Statistic(_))),
        };
        let reads = |name: &&Name| {
            self.scope.stored_program(name).is_some_and(|program| {
                let is_outside = |it: &&Mention| !program.slots.iter().flatten().any(|own| *own == it.name);
                program.nodes().any(asks_active)
                    || rename::mentions(&program, &|_| true).iter().filter(is_outside).any(is_theirs)
            })
        };
        // A character's own procedures read its sheet, whoever is active.
        let is_nobodys = |name: &&Name| characters.iter().all(|character| !name.is_within(character));
        let procedures = if characters.is_empty() { &[] } else { procedures };
        procedures.iter().filter(is_nobodys).filter(reads).map(|name| format!(".{name}")).collect()
    }

    /// Variables and procedures go into another namespace, and the procedures still find each other there.
    fn moved_into(&self, namespace: Move<'_>, entries: &Entries) -> Result<Entries> {
        let has = |section, key: &str| entries.contains_key(&(section, key.to_owned()));
        let is_moved = |section, name: &Name| {
            // `$r.hits` may be a field of `$r`, and `reset slots` names a whole namespace.
            let is_field = name.key().rsplit_once('.').is_some_and(|(record, _)| has(section, record));
            let inside = format!("{}.", name.key());
            let is_namespace = entries
                .range((section, inside.clone())..)
                .next()
                .is_some_and(|((own, key), _)| *own == section && key.starts_with(&inside));
            match namespace.from {
                Some(from) => name.is_within(from),
                None => {
                    has(section, name.key()) || (section == Section::Variables && (is_field || is_namespace))
                }
            }
        };
        let exists = |name: &Name| {
            let owner = name.key().rsplit_once('.');
            has(Section::Variables, name.key())
                || owner.is_some_and(|(owner, _)| has(Section::Characters, owner))
        };
        let mut moved = BTreeMap::new();
        for ((section, key), entry) in entries {
            let mut entry = entry.clone();
            if *section == Section::Procedures
                && let Ok(definition) = decode_definition(&Name::new(key), &entry)
                && let Ok(program) = self.scope.compile(definition.clone())
            {
                entry =
                    encode_definition(&rename::moved(&definition, &program, namespace, is_moved, &exists)?);
            } else if *section == Section::Variables
                && let Ok(Value::Text(text)) = decode_value(&entry)
            {
                entry =
                    encode_value(&rename::moved_text(&text, namespace, is_moved, &exists).as_str().into());
            } else if *section == Section::Variables {
                rename::move_creatures(&mut entry, namespace, &|name| is_moved(Section::Variables, name));
            }
            match section {
                Section::Procedures | Section::Variables => {
                    moved.insert((*section, namespace.applied(&Name::new(key)).key().to_owned()), entry)
                }
                // The order of a fight is left out: it would not find its counters in the namespace.
                Section::State => None,
                _ => moved.insert((*section, key.clone()), entry),
            };
        }
        Ok(moved)
    }

    fn merge(&mut self, entries: Entries, replaces: bool) -> Result<Merged> {
        let known: FxHashSet<_> = self.scope.all_names().into_iter().collect();
        // This is settled first, since the file's own names may hide each other as they did at home.
        let is_taken = |(section, key): &&(Section, String)| {
            known.contains(&label(*section, key)) || self.has_meaning(*section, &Name::new(key))
        };
        let taken: FxHashSet<_> = entries.keys().filter(is_taken).cloned().collect();
        // A friend's character does not take over from the user's own.
        let may_activate = self.scope.draft.keys(Section::Characters).is_empty();
        let (sheet_entries, names): (Vec<_>, Vec<_>) = entries
            .into_iter()
            .partition(|((section, _), _)| matches!(section, Section::Templates | Section::Characters));
        let mut merged = Merged::default();
        for ((section, key), mut entry) in sheet_entries {
            if let Some(fields) =
                entry.as_object_mut().filter(|_| section == Section::Characters && !may_activate)
            {
                fields.shift_remove("active");
            }
            self.merge_sheet(section, &key, entry, replaces, &mut merged)?;
        }
        let (mut users_own, mut files_own, mut has_files_order) = (Vec::new(), Vec::new(), false);
        for (place, entry) in names {
            let is_taken = taken.contains(&place);
            let (section, key) = place;
            let (label, name) = (label(section, &key), Name::new(&key));
            let mut is_stored = false;
            if self.scope.draft.get(section, &key).as_ref() == Some(&entry) {
                merged.same += 1;
            } else if let Some(verb) = self.scope.meddling_in(section, &entry) {
                merged.meddlers.push(format!("{label} (`{verb}`)"));
            } else if (is_taken && !replaces) || sheets::refuse_if_taken(&self.scope.draft, &name).is_err() {
                merged.kept.push(label);
            } else {
                self.scope.draft.set(section, &key, Some(entry));
                is_stored = true;
                if is_taken { merged.replaced.push(label) } else { merged.added += 1 }
            }
            match (section, is_stored) {
                (Section::Variables, true) => {
                    self.scope.variables.insert(name.clone(), None);
                    files_own.extend(is_taken.then_some(name));
                }
                (Section::Variables, false) => users_own.push(name),
                (Section::State, true) => has_files_order = true,
                _ => {}
            }
        }
        // `init end` removes the variables that its order owns. Those from the other side must not be among them.
        let foreign = if has_files_order { users_own } else { files_own };
        foreign.iter().for_each(|name| Initiative::release(&mut self.scope.draft, name));
        Ok(merged)
    }

    /// Whether storing under this name would replace something, or put something out of sight, such as the
    /// field `$pc.str` of a record or the active character's `$hp`.
    fn has_meaning(&mut self, section: Section, name: &Name) -> bool {
        let scope = &mut self.scope;
        let is_field = |scope: &mut Scope<'_>, (record, field): (Name, Name)| {
            scope.find(&Global::Variable(record)).is_some_and(|record| record.field(&field).is_ok())
        };
        scope.draft.has(section, name.key())
            || match section {
                Section::Variables => {
                    scope.find(&Global::Variable(name.clone())).is_some()
                        || as_field(name).is_some_and(|parts| is_field(scope, parts))
                }
                Section::Procedures => scope.real_procedure(name) != *name,
                _ => false,
            }
    }

    /// A sheet is checked as it is stored, so it is stored first, and taken back if it is not wanted.
    fn merge_sheet(
        &mut self,
        section: Section,
        key: &str,
        entry: Json,
        replaces: bool,
        merged: &mut Merged,
    ) -> Result<()> {
        let (before, checkpoint) = (self.scope.draft.get(section, key), self.scope.draft.checkpoint());
        let kind = if section == Section::Templates { "template" } else { "character" };
        self.sheets().restore(kind, key, &entry)?;
        let is_same = before == self.scope.draft.get(section, key);
        if is_same || (before.is_some() && !replaces) {
            self.scope.draft.roll_back(checkpoint);
        }
        match before {
            None => merged.added += 1,
            Some(_) if is_same => merged.same += 1,
            Some(_) if replaces => merged.replaced.push(format!("{kind} {key}")),
            Some(_) => merged.kept.push(format!("{kind} {key}")),
        }
        Ok(())
    }
}

fn summary(path: &str, merged: &Merged, contents: &Contents, replaces: bool) -> Styled {
    let imported = counted(merged.added + merged.replaced.len(), "name");
    let mut said = Styled::of(Role::Plain, format_args!("Imported {imported} from "));
    said.push(Role::Text, path);
    if merged.same > 0 {
        said.push(Role::Faint, format_args!(" ({} you had already)", counted(merged.same, "other")));
    }
    if !merged.replaced.is_empty() {
        said.new_line().plain("Replaced: ").push(Role::Name, merged.replaced.join(", "));
    }
    if !merged.kept.is_empty() {
        said.new_line().plain("Left as you have them: ").push(Role::Name, merged.kept.join(", "));
        if !replaces {
            // `as` moves variables and procedures, whose names have a sign.
            let can_move = merged.kept.iter().any(|name| name.starts_with(['$', '.']));
            said.new_line().push(Role::Faint, "Add `replace` to take the file's");
            said.push(Role::Faint, if can_move { ", or `as NAMESPACE` to have both" } else { "" });
        }
    }
    list_meddlers(merged, &mut said);
    if !merged.readers.is_empty() {
        said.new_line().plain("These read the active character, which is not the file's: ");
        said.push(Role::Name, merged.readers.join(", "));
        said.new_line().push(Role::Faint, "`character use NAME` changes which one is active");
    }
    if contents.passed_over > 0 {
        let statements = counted(contents.passed_over, "statement");
        said.new_line().plain(format_args!("Passed over {statements} that would have to be run:"));
        for line in &contents.quoted {
            said.new_line().plain("  ").push(Role::Text, line);
        }
    }
    said
}

fn list_meddlers(merged: &Merged, said: &mut Styled) {
    if !merged.meddlers.is_empty() {
        said.plain("\nLeft out, since they touch files or settings, or take names away: ");
        said.push(Role::Name, merged.meddlers.join(", "));
    }
}
