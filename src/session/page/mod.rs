//! What the browser page needs of a session's private state.

mod overview;

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

pub use self::overview::Overview;
use super::Session;
use super::memory::Memory;
use super::sources::Sources;
use crate::error::{Code, Error, Result};
use crate::name::Name;
use crate::store::{Store, bytes_to_store, decode_value, encode_value};
use crate::tracker::log::{Entry, Log};

/// A variable that takes more memory than this to write out is left out of a [`Backup`].
const LARGEST_BACKED_UP: usize = 4 << 20;
/// The entries of a log that are kept from one statement to the next. That is half of what a log in memory holds,
/// so its length tells how many a statement has added.
const MOST_LOGGED: usize = 5_000;

/// Everything of a session but its stores, to go back to.
pub struct Checkpoint {
    campaign: String,
    /// For each campaign, the length of its log.
    logged: FxHashMap<String, usize>,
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

/// A session whose stores and logs are kept by the page. A campaign that it is given for the first time is made.
pub struct Hosted<'a>(pub &'a mut Session);

impl Hosted<'_> {
    /// A point to [`roll_back`](Self::roll_back) to.
    pub fn checkpoint(&mut self) -> Checkpoint {
        let mut logged = FxHashMap::default();
        for (campaign, log) in self.logs() {
            log.drain(..log.len().saturating_sub(MOST_LOGGED));
            logged.insert(campaign.to_owned(), log.len());
        }
        let session = &mut *self.0;
        // A generator is seeded at its first use, which has to come before the copy.
        let settings = session.scope().settings;
        session.sources.dice(&settings);
        let (campaign, memory) = (session.campaign.clone(), session.memory.clone());
        Checkpoint { campaign, logged, memory, sources: session.sources.checkpoint() }
    }

    /// Takes back what has happened since, dice included. The stores stay as they are.
    pub fn roll_back(&mut self, checkpoint: &Checkpoint) -> Result<()> {
        self.0.use_campaign(&checkpoint.campaign)?;
        self.0.closed.retain(|campaign, _| checkpoint.logged.contains_key(campaign));
        self.logs().for_each(|(campaign, log)| log.truncate(checkpoint.logged[campaign]));
        self.0.memory = checkpoint.memory.clone();
        if let Some(sources) = checkpoint.sources.as_ref().and_then(Sources::checkpoint) {
            self.0.sources = sources;
        }
        Ok(())
    }

    /// The text of a campaign's store.
    pub fn store_text(&mut self, campaign: &str) -> Result<String> {
        Ok(self.parts_of(campaign)?.0.read()?.to_string())
    }

    /// Replaces a campaign's store.
    pub fn load_store(&mut self, campaign: &str, text: &str) -> Result<()> {
        self.parts_of(campaign)?.0.load(text)
    }

    /// The entries that a campaign's log has gained since `checkpoint`, each as JSON.
    pub fn newly_logged(&mut self, campaign: &str, checkpoint: &Checkpoint) -> Vec<String> {
        let known = checkpoint.logged.get(campaign).copied().unwrap_or(0);
        let entries =
            self.logs().filter(|(own, _)| *own == campaign).flat_map(|(_, log)| log.iter().skip(known));
        entries.filter_map(|entry| serde_json::to_string(entry).ok()).collect()
    }

    /// Replaces a campaign's log with entries that [`newly_logged`](Self::newly_logged) gave.
    pub fn load_log(&mut self, campaign: &str, entries: &[String]) -> Result<()> {
        let entries = entries.iter().filter_map(|entry| serde_json::from_str(entry).ok());
        *self.parts_of(campaign)?.1 = Log::Memory(entries.collect());
        Ok(())
    }

    /// The variables and settings of this run, for [`restore`](Self::restore).
    fn back_up(&self) -> String {
        let memory = &self.0.memory;
        let small = memory.variables.iter().filter(|(_, it)| bytes_to_store(it) <= LARGEST_BACKED_UP);
        let backup = Backup {
            variables: small.map(|(name, value)| (name.to_string(), encode_value(value))).collect(),
            settings: memory
                .choices
                .iter()
                .map(|choice| (choice.name().to_owned(), choice.text.clone()))
                .collect(),
        };
        serde_json::to_string(&backup).unwrap_or_default()
    }

    /// Gives a new session the variables and settings that an [`Overview`]'s session had outside its store.
    pub fn restore(&mut self, backup: &str) -> Result<()> {
        let Backup { variables, settings } =
            serde_json::from_str(backup).map_err(|fault| Error::new(Code::Store, fault.to_string()))?;
        let decoded = variables.iter().map(|(name, json)| Ok((Name::new(name), Some(decode_value(json)?))));
        let variables = decoded.collect::<Result<_>>()?;
        let bytes = self.0.memory.room_for(&variables)?;
        self.0.memory.set_variables(variables, bytes);
        settings.iter().try_for_each(|(name, value)| self.0.set(name, value))
    }

    fn parts_of(&mut self, campaign: &str) -> Result<(&mut Store, &mut Log)> {
        let session = &mut *self.0;
        if campaign != session.campaign && !session.closed.contains_key(campaign) {
            let open = session.campaign.clone();
            session.use_campaign(campaign)?;
            session.use_campaign(&open)?;
        }
        Ok(match session.closed.get_mut(campaign) {
            Some(closed) => (&mut closed.store, &mut closed.log),
            None => (&mut session.store, &mut session.memory.log),
        })
    }

    fn logs(&mut self) -> impl Iterator<Item = (&str, &mut VecDeque<Entry>)> {
        let Session { campaign, memory, closed, .. } = &mut *self.0;
        let closed = closed.iter_mut().map(|(campaign, closed)| (campaign, &mut closed.log));
        closed.chain([(&*campaign, &mut memory.log)]).filter_map(|(campaign, log)| match log {
            Log::Memory(entries) => Some((campaign.as_str(), entries)),
            Log::File(_) => None,
        })
    }
}
