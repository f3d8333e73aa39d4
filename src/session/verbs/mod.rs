//! The housekeeping verbs.

mod conditions;
mod counter_form;
mod counters;
mod effect;
mod export;
mod help;
mod import;
mod initiative;
mod joining;
mod list;
mod log;
mod names;
#[cfg(test)]
mod reference;
mod rename;
mod restore;
mod set;
mod stat_line;
mod table;
mod undo;

use self::counter_form::CounterForm;
pub(super) use self::help::topics as help_topics;
pub(super) use self::import::meddling_verb;
pub(super) use self::initiative::FORMS as INITIATIVE_FORMS;
use super::Flow;
use super::campaign::campaign_key;
use super::operand::named_locals;
use super::stage::{Errand, Stage};
use crate::error::{Code, Error, Result, excerpt};
use crate::ir::{Command, CommandVerb, Global, Names, Node, Word};
use crate::name::Name;
use crate::reply::{Role, Styled};
use crate::roller::{Site, Stack};
use crate::source::{Origin, Source};
use crate::syntax::shell::vocabulary;
use crate::value::Value;

impl Stage<'_> {
    pub(super) fn carry_out(&mut self, command: &Command, site: &Site<'_>) -> Result<Styled> {
        let (verb, words, rolls) = match command {
            Command::Verb(verb, words, rolls) => (*verb, &words[..], &rolls[..]),
            Command::Define(definition) => {
                let outcome = if self.scope.define(definition)? { " replaced" } else { " defined" };
                let mut said = Styled::of(Role::Name, format_args!(".{}", definition.name));
                said.plain(outcome).append(&crate::table::remarks(&definition.source));
                return Ok(said);
            }
        };
        let name = |word: &Word| name_at(word, site);
        match (verb.0, words) {
            ("list", [] | [_]) => self.list(words.first().map(name).transpose()?),
            ("show", [word]) => self.show(self.target(word, name(word)?)?),
            ("forget", [_, ..]) => {
                let targets =
                    words.iter().map(|word| self.target(word, name(word)?)).collect::<Result<_>>()?;
                self.forget(targets)
            }
            ("edit", [word]) => self.edit(self.target(word, name(word)?)?),
            ("counter", [word, rest @ ..]) if !rest.is_empty() || !rolls.is_empty() => {
                self.declare_counter(word, &CounterForm::of(rest, rolls, site.program)?, site)
            }
            ("deck", [word]) if let [cards] = *rolls => self.declare_deck(word, cards, site),
            ("counter" | "deck", [] | [_]) => {
                self.list_tracked(verb.0, words.first().map(name).transpose()?.as_ref())
            }
            ("reset", [_, ..]) => {
                let mut said = Styled::default();
                for word in words {
                    let name = self.owned_name(word, site)?;
                    let reset = self.reset(&name).map_err(|error| site.blame(word.span, error))?;
                    said.new_line().append(&reset);
                }
                Ok(said)
            }
            ("refuse", []) if let [reason] = *rolls => {
                Err(Error::new(Code::Arguments, self.roll_operand(reason, site)?.value.to_string()))
            }
            ("init", _) => self.initiative(words, rolls, site),
            ("log", _) => self.log(words, &site.program.source),
            ("import", [path, rest @ ..]) if let Some((namespace, replaces)) = import::options(rest) => {
                self.import_names(&path.text, namespace.map(name).transpose()?, replaces)
            }
            ("table", _) => self.table(words, site),
            ("anydice", [path]) => {
                let text = self.scope.files("anydice")?.read(&path.text)?;
                let source = Source::new(Origin::File(path.text.clone()), text);
                let answer =
                    self.scope.anydice_outputs(&source, &mut |it| self.listener.progress(it))?;
                self.effects.answers.push(answer);
                Ok(Styled::default())
            }
            ("undo", []) => self.undo(),
            ("export", [path, ..]) if [".csv", ".svg", ".png"].iter().any(|it| path.text.to_lowercase().ends_with(it)) => {
                Err(Error::new(Code::Arguments, "`export` writes your names as a script, and no table or chart")
                    .with_help("for odds, run `roll --format csv odds 2d6 > odds.csv` outside the shell, or press F4 in the `workbench`; `log export FILE` writes the rolls"))
            }
            ("export", [path, namespace @ ..]) if namespace.len() < 2 => {
                self.export(&path.text, namespace.first().map(name).transpose()?)
            }
            ("restore", [kind, key, entry]) => self.restore(&kind.text, &key.text, &entry.text),
            ("repair", []) => {
                self.scope.allow_files("repair")?;
                self.effects.errand = Some(Errand::Repair);
                Ok(Styled::default())
            }
            ("campaign", [] | [_]) => self.campaign(words.first(), site),
            ("campaign", _) => Err(Error::new(Code::Arguments, "`campaign` takes one name, without spaces")
                .with_help("`campaign lost-mine` makes or opens one, and `campaign` lists them; to remove one, delete its folder")),
            ("note", [text]) => self.note(text, site),
            ("stack", []) => Ok(stack_listing(site.stack)),
            ("set", _) => self.set(words, site),
            ("help", []) => help::on(None),
            ("help", _) => {
                help::on(Some(&Vec::from_iter(words.iter().map(|word| word.text.as_str())).join(" ")))
            }
            ("bye", []) => self.hand_over(Flow::Leave),
            ("workbench", [] | [_]) => {
                self.scope.allow_files("workbench")?;
                self.hand_over(Flow::Workbench(
                    words.first().map(|word| crate::host::files::typed_path(&word.text)),
                ))
            }
            ("template", _) => self.sheets().template(words, site),
            ("character", _) => self.sheets().character(words, site),
            _ => Err(misused(verb)),
        }
    }

    fn campaign(&mut self, name: Option<&Word>, site: &Site<'_>) -> Result<Styled> {
        self.scope.allow_files("campaign")?;
        // The switch happens after the statement, so the rest of a block would still use the old campaign.
        if !matches!(site.program.unprinted(site.program.root), Node::Command(_))
            || matches!(site.program.source.origin, Origin::Procedure(_))
        {
            return Err(Error::new(Code::Arguments, "`campaign` cannot be part of a block or a procedure")
                .with_help("type it as a statement of its own"));
        }
        let key = name.map(|word| campaign_key(&word.text).map_err(|it| site.blame(word.span, it)));
        self.effects.errand = Some(key.transpose()?.map_or(Errand::ListCampaigns, Errand::OpenCampaign));
        Ok(Styled::default())
    }

    /// What the variable that `word` names holds. Without its `$`, only a local one counts.
    fn held_by(&mut self, name: &Name, word: &Word, site: &Site<'_>) -> Option<Value> {
        match named_locals(site, word.span).into_iter().find(|(own, _)| own == name.key()) {
            Some((_, value)) => Some(value),
            None if word.text.starts_with('$') || word.text.contains('.') => {
                self.scope.find(&Global::Variable(name.clone()))
            }
            None => None,
        }
    }

    /// The name in a word, where `$who` or the first part of `$who.hp` may be a variable that holds a creature.
    fn owned_name(&mut self, word: &Word, site: &Site<'_>) -> Result<Name> {
        let name = name_at(word, site)?;
        let held = self.held_by(&name.owner().unwrap_or_else(|| name.clone()), word, site);
        Ok(held
            .and_then(|it| it.as_creature())
            .map_or_else(|| name.clone(), |creature| name.owned_by(&creature)))
    }

    fn hand_over(&mut self, flow: Flow) -> Result<Styled> {
        self.effects.flow = flow;
        Ok(Styled::default())
    }
}

fn misused(verb: CommandVerb) -> Error {
    let verb = vocabulary::command(verb);
    Error::new(Code::Arguments, format!("`{}` has too few or too many words after it", verb.spellings[0]))
        .with_help(format!("the form is `{}`", verb.usage))
}

/// The name in a word, with or without its sigil.
fn name_in(word: &Word) -> Result<Name> {
    let cleaned = crate::syntax::Cleaned::new(&word.text);
    let text = cleaned.text();
    Name::parse(text.strip_prefix(['$', '.']).unwrap_or(text).trim_end_matches('.')).ok_or_else(|| {
        let help = match Name::parse(&text.replace([' ', '-'], "_")) {
            Some(joined) => format!("write `{}`", excerpt(&joined.to_string())),
            None => "a name starts with a letter, and has letters, digits, `_` and `.`".to_owned(),
        };
        Error::new(Code::Syntax, format!("`{}` is not a name", excerpt(&word.text))).with_help(help)
    })
}

/// [`name_in`], with the word as the place of an error.
fn name_at(word: &Word, site: &Site<'_>) -> Result<Name> {
    name_in(word).map_err(|error| site.blame(word.span, error))
}

/// A value on part of a line.
pub(super) fn brief(value: &Value) -> String {
    const ELEMENTS: usize = 20;
    match value {
        Value::List(list) if list.iter().len() > ELEMENTS => {
            let first: Vec<_> = list.iter().take(ELEMENTS).map(brief).collect();
            format!("[{}, … {} in all]", first.join(", "), list.iter().len())
        }
        Value::List(list) => format!("[{}]", list.iter().map(brief).collect::<Vec<_>>().join(", ")),
        Value::Text(text) => format!("\"{}\"", excerpt(text)),
        other => excerpt(&other.to_string()).into_owned(),
    }
}

/// The latest result comes last, next to the prompt.
fn stack_listing(stack: &Stack) -> Styled {
    let values = stack.to_values();
    let mut listing = Styled::of(Role::Faint, if values.is_empty() { "The stack is empty" } else { "" });
    for (index, value) in values.iter().enumerate() {
        listing
            .new_line()
            .push(Role::Faint, format_args!("{}: ", values.len() - index))
            .push(Role::Text, brief(value));
    }
    listing
}
