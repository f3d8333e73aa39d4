//! Telling, without running it, whether somebody else's procedure reaches beyond the game.

use serde_json::Value as Json;

use crate::ir::{Callee, Command, CommandVerb, Definition, Node, Program, Reading, Word};
use crate::name::Name;
use crate::session::scope::Scope;
use crate::store::Section;
use crate::syntax::shell::housekeeping;
use crate::tracker::initiative::Initiative;

/// The verbs that only show things, or play the game and say what they change.
const HARMLESS: [&str; 10] =
    ["stack", "list", "show", "help", "counter", "deck", "reset", "init", "note", "refuse"];

impl Scope<'_> {
    /// The first verb in an entry that could touch a file, change a setting or take away a name.
    pub(super) fn meddling_in(&self, section: Section, entry: &Json) -> Option<String> {
        match section {
            Section::Procedures => self.meddling(entry["source"].as_str()?),
            // `init reroll` runs what each combatant was rolled with.
            Section::State => Initiative::decode(entry.clone()).ok()?.order().iter().find_map(|combatant| {
                let formula = combatant.formula.as_ref()?;
                let locals = Vec::from_iter(formula.locals.keys().map(String::as_str)).join(", ");
                self.meddling(&format!("define operand({locals}) ({})", formula.source))
            }),
            _ => None,
        }
    }

    fn meddling(&self, source: &str) -> Option<String> {
        let definition =
            Definition { name: Name::new("imported"), source: source.to_owned(), reading: Reading::Each };
        self.compile(definition).map_or_else(|_| meddling_word(source), |program| meddling_verb(&program))
    }
}

/// The first verb of a program that could touch a file, change a setting or take away a name.
///
/// This does not see into the words that a verb rolls only when it runs, such as a note's `{{…}}`.
/// [`Stage::roll_span`](crate::session::stage::Stage::roll_span) refuses such verbs there instead.
pub(in crate::session) fn meddling_verb(program: &Program) -> Option<String> {
    program.nodes().find_map(|node| match node {
        Node::Call(Callee::File(_), _) => Some("run".to_owned()),
        Node::Command(command) => match &**command {
            Command::Define(_) => Some("define".to_owned()),
            Command::Verb(CommandVerb(verb), words, _) => {
                (!is_harmless(verb, words)).then(|| (*verb).to_owned())
            }
        },
        _ => None,
    })
}

fn is_harmless(verb: &str, words: &[Word]) -> bool {
    let action = words.first().map(|word| word.text.to_lowercase()).unwrap_or_default();
    match verb {
        "log" => action != "export",
        "character" => ["list", "show", "use", "set"].contains(&action.as_str()),
        "template" => ["list", "show"].contains(&action.as_str()),
        _ => HARMLESS.contains(&verb),
    }
}

/// A text that cannot be read today may be read later, so it is judged by its words.
fn meddling_word(source: &str) -> Option<String> {
    let source = crate::syntax::Cleaned::new(source).text().to_lowercase();
    let is_verb = |word: &&str| *word == "run" || housekeeping::is_verb(word) && !HARMLESS.contains(word);
    // The `table` of `define NAME table` is no verb.
    let mut words =
        source.split(|c| !Name::is_letter(c)).filter(|&word| word != "table" || source.contains("load"));
    words.find(is_verb).map(str::to_owned)
}
