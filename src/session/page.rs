//! What the browser page needs of a session's private state.

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::Session;
use super::memory::{Memory, Sources};
use crate::error::{Code, Error, Result};
use crate::name::Name;
use crate::store::{Section, bytes_to_store, decode_value, encode_value};
use crate::tracker::Variable;

/// A variable that takes more memory than this to write out is left out of a [`Backup`].
const LARGEST_BACKED_UP: usize = 4 << 20;

/// Everything of a session but its store, to go back to.
pub struct Checkpoint {
    memory: Memory,
    /// `None` if the dice cannot be rewound.
    sources: Option<Sources>,
}

/// The variables and settings that are not in the store.
#[derive(Deserialize, Serialize)]
struct Backup {
    variables: Vec<(String, Json)>,
    settings: Vec<(String, String)>,
}

/// A stored procedure.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Shortcut {
    name: String,
    needs_arguments: bool,
}

/// A counter or a deck.
#[derive(Serialize)]
pub struct Gauge {
    name: String,
    kind: &'static str,
    left: String,
    full: String,
    /// What is left, from 0 to 1.
    share: f64,
}

impl Session {
    pub(crate) fn checkpoint(&mut self) -> Checkpoint {
        // A generator is seeded at its first use, which has to come before the copy.
        let settings = self.scope().settings;
        self.sources.dice(&settings);
        Checkpoint { memory: self.memory.clone(), sources: self.sources.checkpoint() }
    }

    pub(crate) fn roll_back(&mut self, checkpoint: &Checkpoint) {
        self.memory = checkpoint.memory.clone();
        if let Some(sources) = checkpoint.sources.as_ref().and_then(Sources::checkpoint) {
            self.sources = sources;
        }
    }

    /// The variables and settings of this run, for [`Self::restore_run`].
    pub(crate) fn back_up_run(&self) -> String {
        let small = self.memory.variables.iter().filter(|(_, it)| bytes_to_store(it) <= LARGEST_BACKED_UP);
        // Given faces would start again, and repeat dice that have been rolled.
        let choices = self.memory.choices.iter().filter(|choice| choice.name != "faces");
        let backup = Backup {
            variables: small.map(|(name, value)| (name.to_string(), encode_value(value))).collect(),
            settings: choices.map(|choice| (choice.name.to_owned(), choice.text.clone())).collect(),
        };
        serde_json::to_string(&backup).unwrap_or_default()
    }

    pub(crate) fn restore_run(&mut self, backup: &str) -> Result<()> {
        let Backup { variables, settings } =
            serde_json::from_str(backup).map_err(|fault| Error::new(Code::Store, fault.to_string()))?;
        let decoded = variables.iter().map(|(name, json)| Ok((Name::new(name), Some(decode_value(json)?))));
        let variables = decoded.collect::<Result<_>>()?;
        let bytes = self.memory.room_for(&variables)?;
        self.memory.set_variables(variables, bytes);
        settings.iter().try_for_each(|(name, value)| self.set(name, value))
    }

    pub(crate) fn shortcuts(&mut self) -> Vec<Shortcut> {
        let scope = self.scope();
        let shortcut = |name: String| {
            let program = scope.compile(scope.stored_definition(&Name::new(&name)).ok()??).ok()?;
            let needs_arguments = program.parameters.iter().any(|parameter| parameter.default.is_none());
            Some(Shortcut { name, needs_arguments })
        };
        scope.draft.keys(Section::Procedures).into_iter().filter_map(shortcut).collect()
    }

    pub(crate) fn gauges(&mut self) -> Vec<Gauge> {
        let gauge = |(name, variable): (Name, Variable)| {
            let (left, full) = variable.level()?;
            Some(Gauge {
                name: name.key().to_owned(),
                kind: variable.kind(),
                left: left.to_string(),
                full: full.to_string(),
                share: left.to_f64() / full.to_f64().max(f64::MIN_POSITIVE),
            })
        };
        Variable::tracked(&self.scope().draft, |_| true).into_iter().filter_map(gauge).collect()
    }
}
