//! What front ends ask about text that is still being typed. None of it rolls or changes anything.

use std::fmt::Write;
use std::sync::Arc;
use std::time::Duration;

use super::memory::{FileAccess, Memory};
use super::scope::Scope;
use super::{SETTINGS, Session, inquiry, sheets, verbs};
use crate::budget::{Budget, Cancel};
use crate::distribution::{Odds, Progress};
use crate::error::{Code, Error, Result};
use crate::ir::{Global, Names, Node, Pool, PoolSource, Program};
use crate::limits;
use crate::name::Name;
use crate::roller::Site;
use crate::source::{Origin, Source, Span};
use crate::store::Store;
use crate::syntax::shell::{self, Lines, vocabulary};
use crate::syntax::{Cleaned, dice_language};
use crate::value::Value;

const HINT_TIME: Duration = Duration::from_millis(20);
const HINT_BYTES: usize = 16 << 20;
const HINT_LINE: usize = 500;

#[derive(Debug, Default)]
pub(crate) struct Completions {
    /// Where the word being completed starts.
    pub(crate) start: usize,
    pub(crate) candidates: Vec<String>,
    pub(crate) wants_file: bool,
}

impl Session {
    /// The dice that verbs will act on, or `roll`.
    pub(crate) fn prompt(&self) -> String {
        const MOST_KINDS: usize = 3;
        let Some((_, Value::List(list))) = self.memory.stack.top_list() else { return "roll".to_owned() };
        let runs = list
            .items()
            .chunk_by(|a, b| a.die == b.die)
            .filter_map(|run| Some((run.len(), run[0].die.as_ref()?)));
        let mut kinds: Vec<_> = runs
            .take(MOST_KINDS + 1)
            .map(|(count, die)| match die.faces.run() {
                Some(_) => format!("{count}{}{:+}", die.faces, die.bonus),
                None => format!("{count}d[…]{:+}", die.bonus),
            })
            .collect();
        if let Some(more) = kinds.get_mut(MOST_KINDS) {
            *more = "…".to_owned();
        }
        if kinds.is_empty() { "roll".to_owned() } else { kinds.join(" ") }
    }

    pub(crate) fn completions(&mut self, line: &str, cursor: usize) -> Completions {
        let before = &line[..line.floor_char_boundary(cursor)];
        let statement = &before[before.rfind([';', '\n']).map_or(0, |index| index + 1)..];
        let open_quote = statement.rfind('"').filter(|_| statement.matches('"').count() % 2 == 1);
        let raw_start = open_quote.unwrap_or_else(|| statement.rfind(' ').map_or(0, |index| index + 1));
        let earlier = statement[..raw_start].to_lowercase();
        let words: Vec<_> =
            earlier.split(|c: char| c.is_whitespace() || c == '(').filter(|word| !word.is_empty()).collect();
        let raw = &statement[raw_start..];
        let wants_file = matches!(
            words[..],
            [.., "run"]
                | ["export" | "workbench"]
                | ["template", "check"]
                | ["character", "import"]
                | ["template", "load" | "export", _]
                | ["character", "export", _]
        );
        if wants_file {
            return Completions { start: before.len() - raw.len(), candidates: Vec::new(), wants_file };
        }
        let word = &raw[raw.trim_end_matches(|c| Name::is_letter(c) || "$.".contains(c)).len()..];
        let scope = self.scope();
        let owned = |words: &mut dyn Iterator<Item = &str>| words.map(str::to_owned).collect();
        let values_of =
            |name: &str| SETTINGS.iter().find(|info| info.name == name).map_or(&[][..], |info| info.values);
        let mut candidates: Vec<String> = match words[..] {
            _ if word.starts_with(['$', '.']) => scope.all_names(),
            ["set"] => owned(&mut SETTINGS.iter().map(|info| info.name).chain(["persist"])),
            ["set", "persist"] => owned(&mut SETTINGS.iter().map(|info| info.name)),
            ["set", name] | ["set", "persist", name] => owned(&mut values_of(name).iter().copied()),
            ["help"] => owned(&mut verbs::help_topics()),
            ["show" | "forget"] => scope.all_names(),
            ["list"] | ["export", _] => scope.all_names().iter().map(|name| name[1..].to_owned()).collect(),
            ["template" | "character", ..] | [.., "check"] => sheets::completions(&scope.draft, &words),
            _ if open_quote.is_some() => Vec::new(),
            _ => owned(&mut vocabulary::words().chain(["persist"].into_iter().filter(|_| words == ["save"]))),
        };
        let typed = Name::new(word);
        candidates.retain(|candidate| Name::new(candidate).key().starts_with(typed.key()));
        candidates.sort();
        candidates.dedup();
        Completions { start: before.len() - word.len(), candidates, wants_file }
    }

    /// The range and mean of the roll typed so far, if they can be had at once.
    pub(crate) fn hint(&mut self, line: &str) -> Option<String> {
        let source = Source::new(Origin::Typed, Some(line).filter(|line| line.len() <= HINT_LINE)?);
        let cleaned = Cleaned::new(line);
        let parsed =
            Lines::new(&source, &cleaned).last()?.ok().filter(|parsed| parsed.statement_count() == 1)?;
        let files = std::mem::replace(&mut self.memory.files, FileAccess::Refused);
        let mut scope = self.scope();
        scope.settings.accuracy = crate::odds::Accuracy { exact: false, epsilon: 1e-6 };
        let hint = parsed
            .statement(0, &source, scope.options())
            .ok()
            .and_then(|statement| describe(scope, statement.program));
        self.memory.files = files;
        hint
    }

    /// A session that sees the same names and settings, but whose changes go nowhere.
    pub(crate) fn sandbox(&mut self) -> Self {
        let mut sandbox = Self::on(Store::in_memory());
        sandbox.memory = Memory { history: Vec::new(), files: FileAccess::Refused, ..self.memory.clone() };
        if let Ok(document) = self.store.read() {
            // Changing a store in memory cannot fail.
            let _ = sandbox.store.update(|own| Ok(std::mem::replace(own, Arc::unwrap_or_clone(document))));
        }
        sandbox
    }

    /// The odds of a whole script, or of a Dice Language program.
    pub(crate) fn odds_of(
        &mut self,
        text: &str,
        cancel: &Cancel,
        report: &mut dyn FnMut(Progress<'_>),
    ) -> Result<Odds> {
        let scope = self.scope();
        let program = whole_program(&scope, text)?;
        let budget = inquiry::budget(&scope.settings, cancel);
        let site = Site { program: &program, locals: &[], stack: &Default::default() };
        inquiry::calculate(scope, &site, program.root, &budget, report)
    }

    /// Everything that [`Self::odds_of`] depends on, as a text.
    pub(crate) fn fingerprint(&mut self, text: &str) -> Result<String> {
        let mut scope = self.scope();
        let program = whole_program(&scope, text)?;
        for node in program.nodes() {
            if let Node::Command(command) = node {
                scope.rehearse(command)?;
            }
        }
        let mut print = format!("{:?} {:?}", scope.settings.accuracy, scope.settings.limits);
        let called = inquiry::reachable(&mut scope, &program, Span::EVERYWHERE);
        for program in [program].iter().chain(&called) {
            let _ = write!(print, "\n{:?}", program.source.text);
            for node in program.nodes() {
                // A character's statistics are constants in its rolls, and a set shows in its pool.
                let _ = match node {
                    Node::Global(global) => write!(print, " {:?}", scope.global(global).ok()),
                    Node::Local(slot) if let Some(name) = &program.slots[slot.index()] => {
                        write!(print, " {:?}", scope.global(&Global::Variable(name.clone())).ok())
                    }
                    other => write!(print, " {other:?}"),
                };
            }
        }
        Ok(print)
    }
}

fn whole_program(scope: &Scope<'_>, text: &str) -> Result<Arc<Program>> {
    if text.len() > limits::FILE_BYTES {
        return Err(Error::new(Code::Limit, "the program is longer than the limit of 16 MiB"));
    }
    let source = Source::new(Origin::Typed, text);
    let is_program = dice_language::is_program(text) || text.lines().any(dice_language::starts_program);
    if is_program {
        dice_language::compile(&source, &[])
    } else {
        shell::script(&source, scope.script_options())
    }
    .map(Arc::new)
}

fn describe(mut scope: Scope<'_>, program: Program) -> Option<String> {
    let rolls = |node: &Node| {
        matches!(node, Node::Call(..) | Node::Pool(Pool { source: PoolSource::Dice { .. }, .. }))
    };
    let root = match &program[program.root] {
        Node::Inquiry(inquiry) if inquiry.series.len() == 1 => inquiry.series[0].root,
        _ => program.root,
    };
    let program = Arc::new(Some(program).filter(|program| program.nodes().any(rolls))?);
    let each_die =
        inquiry::first_set(&mut scope, &program, Span::EVERYWHERE).map_or("", |_| ", modifier on each die");
    let site = Site { program: &program, locals: &[], stack: &scope.memory.stack };
    let budget = Budget::default().with_timeout(Some(HINT_TIME)).with_byte_limit(HINT_BYTES);
    let odds = inquiry::calculate(scope, &site, root, &budget, &mut |_| {}).ok()?;
    let (least, greatest) = (odds.outcomes.first()?, odds.outcomes.last()?);
    if matches!(least.value, Value::Truth(_)) && matches!(greatest.value, Value::Truth(_)) {
        return Some(format!("{:.1}% success{each_die}", 100.0 * odds.chance(true)));
    }
    let mean = format!("{:.2}", odds.mean()?);
    let mean = mean.trim_end_matches('0').trim_end_matches('.');
    let range = if odds.unexplored > 0.0 { "or more".to_owned() } else { format!("to {}", greatest.value) };
    // An endless space may be open downwards, and chances too small for a float are not listed.
    let is_sure =
        least.chance > 1e-5 || (odds.unexplored == 0.0 && least.chance.min(greatest.chance) > 1e-250);
    Some(if is_sure {
        format!("{} {range}, mean {mean}{each_die}", least.value)
    } else {
        format!("mean {mean}{each_die}")
    })
}
