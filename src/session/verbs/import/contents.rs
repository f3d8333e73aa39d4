//! The entries that a script would store, found without running it.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::Value as Json;

use crate::budget::Budget;
use crate::error::{Result, excerpt};
use crate::games;
use crate::ir::{Command, CommandVerb, Global, Lifetime, NoNames, Node, NodeId, Program, Word};
use crate::limits::Limits;
use crate::name::Name;
use crate::random::Dice;
use crate::roller::{Detached, Roller, Stack};
use crate::session::sheets;
use crate::session::verbs::counter_form::CounterForm;
use crate::session::verbs::counters::{self, deck_of};
use crate::session::verbs::restore;
use crate::source::{Place, Source};
use crate::store::{Draft, Section, Store, encode_definition, encode_value};
use crate::syntax::Cleaned;
use crate::syntax::shell::{Lines, NoGlossary, Options};
use crate::tracker::{Counter, Variable, initiative};
use crate::value::Value;

/// How many of the statements that were passed over are quoted.
const MOST_QUOTED: usize = 10;

pub(super) type Entries = BTreeMap<(Section, String), Json>;

/// What a file holds.
#[derive(Default)]
pub(super) struct Contents {
    pub(super) entries: Entries,
    /// The first few statements that would have to be run, each after its line's number.
    pub(super) quoted: Vec<String>,
    pub(super) passed_over: usize,
}

pub(super) fn read(source: &Arc<Source>, mut options: Options, budget: &mut Budget) -> Result<Contents> {
    // This tells a copy of the store from a script, which never starts with `{"`.
    if source.text.trim_start().strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with('"')) {
        return read_store(&source.text);
    }
    let cleaned = Cleaned::new(&source.text);
    let (mut contents, mut parts) = (Contents::default(), String::new());
    for line in Lines::new(source, &cleaned) {
        let line = line?;
        for index in 0..line.statement_count() {
            budget.look()?;
            let program = Arc::new(line.statement(index, source, options, &NoGlossary)?.program);
            if let Some(reading) = program[program.root].reading_set() {
                options.reading = reading;
            } else if let Some(part) = part_of_entry(&program[program.root]) {
                parts += part;
            } else if let Some((section, key, entry)) =
                entry_of(&program, &mut parts, budget).map_err(|error| program.blame(program.root, error))?
            {
                contents.entries.insert((section, key), entry);
            } else {
                let span = program.span(program.root);
                if contents.quoted.len() < MOST_QUOTED {
                    let line = Place { source: source.clone(), span }.line();
                    contents.quoted.push(format!("line {line}: {}", excerpt(source.slice(span))));
                }
                contents.passed_over += 1;
            }
        }
    }
    Ok(contents)
}

/// The entries in a copy of `environment.json`. Its settings are not imported.
fn read_store(text: &str) -> Result<Contents> {
    let mut store = Store::in_memory();
    store
        .load(text)
        .map_err(|error| error.with_help("`import` takes an export, or a copy of environment.json; a character's file goes to `character import`"))?;
    let document = store.read()?;
    let mut contents = Contents::default();
    for section in [Section::Procedures, Section::Variables, Section::Templates, Section::Characters] {
        let entry = |key: &str| Some(((section, key.to_owned()), document.get(section, key)?));
        contents.entries.extend(document.keys(section).filter_map(entry));
    }
    let order = document.get(Section::State, initiative::KEY);
    contents.entries.extend(order.map(|order| ((Section::State, initiative::KEY.to_owned()), order)));
    // An export says which character is active in that one's entry.
    let active = sheets::active_key(&Draft::new(Ok(document)));
    if let Some(Json::Object(fields)) =
        active.and_then(|key| contents.entries.get_mut(&(Section::Characters, key)))
    {
        fields.insert("active".to_owned(), true.into());
    }
    Ok(contents)
}

/// What a statement would store, if that is all that it does. `parts` is the text of the `restore part` lines so
/// far, which the next whole `restore` puts in front of its own.
fn entry_of(
    program: &Arc<Program>,
    parts: &mut String,
    budget: &mut Budget,
) -> Result<Option<(Section, String, Json)>> {
    let mut root = program.root;
    let command = loop {
        root = match &program[root] {
            Node::Push(inner) => *inner,
            Node::Print(print) => print.value,
            Node::SetGlobal(name, Lifetime::Persistent, operand) => {
                let entry = constant(program, *operand, budget).map(|value| encode_value(&value));
                return Ok(entry.map(|entry| (Section::Variables, name.key().to_owned(), entry)));
            }
            Node::Command(command) => break &**command,
            _ => return Ok(None),
        };
    };
    Ok(match command {
        Command::Define(definition) => {
            Some((Section::Procedures, definition.name.key().to_owned(), encode_definition(definition)))
        }
        Command::Verb(CommandVerb("restore"), words, _) if let [kind, key, entry] = &words[..] => {
            let (section, entry) = restore::restored(&kind.text, &(std::mem::take(parts) + &entry.text))?;
            let key = Name::new(if section == Section::State { initiative::KEY } else { &key.text });
            Some((section, key.key().to_owned(), entry))
        }
        Command::Verb(CommandVerb(verb @ ("counter" | "deck")), words, operands) => {
            declared(program, verb, words, operands, budget)?
        }
        _ => None,
    })
}

/// The text of a `restore part` line.
fn part_of_entry(statement: &Node) -> Option<&str> {
    let Node::Command(command) = statement else { return None };
    let Command::Verb(CommandVerb("restore"), words, _) = &**command else { return None };
    if let [kind, _, part] = &words[..] { (kind.text == restore::PART).then_some(&part.text) } else { None }
}

/// The entry of a `counter` or a `deck` whose numbers or cards are written out.
fn declared(
    program: &Arc<Program>,
    verb: &str,
    words: &[Word],
    operands: &[NodeId],
    budget: &mut Budget,
) -> Result<Option<(Section, String, Json)>> {
    let Some((word, words)) = words.split_first() else { return Ok(None) };
    let Some(name) = Name::parse(word.text.trim_start_matches('$')) else { return Ok(None) };
    let variable = match (verb, operands, CounterForm::of(words, operands, program)) {
        ("deck", &[cards], _) => constant(program, cards, budget).map(|it| deck_of(&it)).transpose()?,
        ("counter", _, Ok(form)) => {
            let numbers = form.try_map(|part| {
                let value =
                    part.written(program).map(Value::from).or_else(|| constant(program, part.node?, budget));
                value.and_then(|value| counters::whole(&value, &mut Vec::new()).ok()).ok_or(())
            });
            let counter = numbers.ok().map(|(least, levels)| Counter::declared(least, levels, None));
            counter.transpose()?.map(Variable::Counter)
        }
        _ => None,
    };
    Ok(variable.map(|variable| (Section::Variables, name.key().to_owned(), variable.encode())))
}

/// The value of a node that needs no dice, no files and no names but the built-in ones.
fn constant(program: &Arc<Program>, node: NodeId, budget: &mut Budget) -> Option<Value> {
    if let Node::Global(Global::Variable(name)) = &program[node] {
        return games::variable(name);
    }
    let mut no_dice = Dice::given(Vec::new());
    let mut host = Detached::new(NoNames, &mut no_dice);
    let rolled =
        Roller::new(&mut host, budget, Limits::Default, Stack::default()).roll_of(program, node, &[]);
    rolled.ok().map(|roll| roll.value)
}
