//! The names that a procedure uses, and moving them into a namespace.

use std::collections::BTreeSet;

use crate::error::{Code, Error, Result, excerpt};
use crate::ir::{Callee, Command, CommandVerb, Definition, Global, Node, Program, Slot};
use crate::name::Name;
use crate::source::Span;
use crate::store::Section;

/// One use of a name, with a stretch of source to search for it. The first match there is this use.
pub(super) struct Mention {
    pub(super) section: Section,
    pub(super) name: Name,
    within: Span,
}

/// Every use of a variable or procedure that may lie outside `program`.
pub(super) fn mentions(program: &Program) -> Vec<Mention> {
    // A local that is read before it is bound gives the variable of its name.
    let local = |slot: &Slot| {
        program.slots[slot.index()].clone().filter(|_| program.parameters.iter().all(|it| it.slot != *slot))
    };
    let mut mentions = Vec::new();
    for id in program.ids() {
        let within = program.span(id);
        let (section, name) = match &program[id] {
            Node::Call(Callee::Procedure(name), _) => (Section::Procedures, Some(name.clone())),
            Node::Global(Global::Variable(name))
            | Node::SetGlobal(name, ..)
            | Node::Update(name, ..)
            | Node::Deal(name, _) => (Section::Variables, Some(name.clone())),
            Node::Local(slot) | Node::SetLocal(slot, _) => (Section::Variables, local(slot)),
            Node::Command(command) => {
                mentions.extend(operands(command, within));
                continue;
            }
            _ => continue,
        };
        mentions.extend(name.map(|name| Mention { section, name, within }));
    }
    mentions
}

fn operands(command: &Command, within: Span) -> Vec<Mention> {
    let (Command::Verb(verb, words) | Command::Rolling(verb, words, _)) = command else {
        let Command::Define(Definition { name, .. }) = command else { return Vec::new() };
        return vec![Mention { section: Section::Procedures, name: name.clone(), within }];
    };
    let mention = |word: &crate::ir::Word| {
        let section = match (verb, word.text.chars().next()) {
            (CommandVerb("counter" | "deck" | "reset"), _) | (CommandVerb("show" | "forget"), Some('$')) => {
                Section::Variables
            }
            (CommandVerb("show" | "forget"), _) => Section::Procedures,
            _ => return None,
        };
        Some(Mention {
            section,
            name: Name::parse(word.text.trim_start_matches(['$', '.']))?,
            within: word.span,
        })
    };
    words.iter().filter_map(mention).collect()
}

/// The definition with `namespace` before its own name, and before each name in it that `is_moved` takes.
/// `program` is its compiled form.
pub(super) fn moved(
    definition: &Definition,
    program: &Program,
    namespace: &Name,
    is_moved: impl Fn(Section, &Name) -> bool,
) -> Result<Definition> {
    let header = Mention {
        section: Section::Procedures,
        name: definition.name.clone(),
        within: Span::new("define".len(), definition.source.len()),
    };
    let mut starts = BTreeSet::new();
    for Mention { name, within, .. } in
        mentions(program).into_iter().filter(|it| is_moved(it.section, &it.name)).chain([header])
    {
        let start = find(&name, program.source.slice(within)).ok_or_else(|| {
            let (name, own) = (excerpt(name.key()), excerpt(definition.name.key()));
            Error::new(Code::Syntax, format!("`{name}` cannot be renamed inside .{own}"))
                .with_help("import it without `as`")
        })?;
        starts.insert(within.start() + start);
    }
    let mut source = definition.source.clone();
    starts.into_iter().rev().for_each(|start| source.insert_str(start, &format!("{namespace}.")));
    Ok(Definition {
        name: Name::new(&format!("{namespace}.{}", definition.name)),
        source,
        ..definition.clone()
    })
}

/// Where `name` first stands as a whole word.
fn find(name: &Name, text: &str) -> Option<usize> {
    let mut start = 0;
    while let Some(first) = text[start..].chars().next() {
        match Name::length_at_start(&text[start..]) {
            0 => start += first.len_utf8(),
            length if Name::new(&text[start..start + length]) == *name => return Some(start),
            length => start += length,
        }
    }
    None
}
