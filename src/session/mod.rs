//! The stack, names, settings and verbs: text in, replies out.

mod alone;
mod assign;
mod campaign;
mod chat;
mod compiled;
mod completion;
mod execute;
mod hint;
mod history;
mod inquiry;
mod macros;
mod memory;
mod operand;
pub(crate) mod page;
mod programs;
mod retained;
mod sandbox;
mod scope;
mod script;
mod settings;
mod sheets;
mod sources;
mod stage;
mod transaction;
mod verbs;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use self::alone::{Expression, odds, roll, roll_total};
use self::memory::Memory;
pub(crate) use self::programs::is_anydice;
use self::scope::Scope;
use self::settings::Chosen;
#[cfg(feature = "cli")]
pub(crate) use self::settings::ColorChoice;
pub(crate) use self::settings::{SETTINGS, SettingInfo, Settings};
use self::sources::Sources;
use crate::budget::Cancel;
use crate::distribution::Progress;
use crate::error::Result;
use crate::host::Host;
use crate::host::files::Files;
use crate::random::{Dice, DieSource};
use crate::reply::{Reply, Topic};
use crate::store::{Draft, Store};
use crate::tracker::log::Log;

/// A shell without a terminal: it takes lines, and gives replies.
///
/// ```
/// use rollsh::Session;
///
/// let mut session = Session::in_memory();
/// session.set("faces", "4,5")?;
/// session.run("define axe 2d6 + 3");
/// assert_eq!(session.run(".axe")[0].to_string(), "(d6: 4 + 5) + 3 = 12");
/// # Ok::<(), rollsh::Error>(())
/// ```
pub struct Session {
    store: Store,
    /// The name of the campaign that the store belongs to, and the others that this run has had open.
    campaign: String,
    closed: FxHashMap<String, campaign::Closed>,
    batch: Option<script::Batch>,
    /// Whether the line in hand comes from a pipe, and is one statement.
    may_batch_line: bool,
    memory: Memory,
    sources: Sources,
    /// The topics that there has been a note on.
    noted: Vec<Topic>,
}

/// Hears what statements have to say while they run.
pub(crate) trait Listener {
    fn reply(&mut self, reply: Reply, settings: &Settings);

    fn note(&mut self, _text: &str) {}

    /// Whether [`Self::ask`] reaches anyone.
    fn can_ask(&self) -> bool {
        false
    }

    /// Whether it knows what to do with [`Flow::Edit`].
    fn can_edit(&self) -> bool {
        false
    }

    fn progress(&mut self, _progress: Progress<'_>) {}

    /// Asks the user for a line, if there is one to ask.
    fn ask(&mut self, _prompt: &str) -> Option<String> {
        None
    }
}

impl Listener for Vec<Reply> {
    fn reply(&mut self, reply: Reply, _: &Settings) {
        self.push(reply);
    }
}

/// What the front end should do next.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) enum Flow {
    #[default]
    Continue,
    Leave,
    Workbench(Option<PathBuf>),
    /// Let the user change this source, and run it.
    Edit(String),
}

impl Session {
    fn on(store: Store) -> Self {
        let files = Files::on_disk(store.home().map(Path::to_owned));
        Self::reaching(store, files)
    }

    fn reaching(store: Store, files: Files) -> Self {
        Self {
            campaign: campaign::MAIN.to_owned(),
            closed: FxHashMap::default(),
            batch: None,
            may_batch_line: false,
            sources: Sources::new(files.host().clone()),
            memory: Memory {
                log: files.home().map_or_else(Log::default, Log::within),
                undo_file: store.undo_file(),
                files,
                ..Memory::default()
            },
            store,
            noted: Vec::new(),
        }
    }

    /// A session whose names last as long as it does.
    pub fn in_memory() -> Self {
        Self::on(Store::in_memory())
    }

    /// A session that takes the time, entropy and files from `host`, and nothing from the system.
    ///
    /// Its names are in memory. [`store_text`](Self::store_text) and [`load_store`](Self::load_store)
    /// carry them to wherever they should last.
    pub fn with_host(host: impl Host + 'static) -> Self {
        Self::reaching(Store::in_memory(), Files::hosted_by(Arc::new(host)))
    }

    /// A session that keeps its names in `environment.json` in the folder `home`.
    ///
    /// Nothing is read or created until a statement needs it.
    pub fn open(home: impl Into<PathBuf>) -> Self {
        Self::on(Store::at(home.into()))
    }

    /// A session on the same store as the `roll` command: `$ROLL_HOME`, or the user's config folder,
    /// in the campaign that was opened last.
    pub fn open_default() -> Self {
        let chosen = std::env::var_os("ROLL_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
        let usual =
            || directories::ProjectDirs::from("", "", "roll").map(|folders| folders.config_dir().to_owned());
        let mut session = Self::on(chosen.or_else(usual).map_or_else(Store::homeless, Store::at));
        session.reopen_campaign();
        session
    }

    /// Runs one line or several, and gives a reply for each statement.
    ///
    /// A statement that fails gives [`Reply::Error`], changes nothing, and ends its line.
    pub fn run(&mut self, text: &str) -> Vec<Reply> {
        let mut replies = Vec::new();
        self.execute(text, &mut replies);
        replies
    }

    /// Changes a setting as `set NAME VALUE` does, even under `limits chat`.
    ///
    /// # Errors
    /// If there is no such setting, or it does not take that value.
    pub fn set(&mut self, name: &str, value: &str) -> Result<()> {
        let choice = Chosen::parse(name, value)?;
        // Flags may come in any order, so a seed does not end given faces here.
        if choice.name() == "faces" || !self.sources.is_given() {
            self.sources.apply(&choice);
        }
        self.memory.choose(choice);
        Ok(())
    }

    /// Takes dice from `source`, until a statement sets `faces`, `seed` or `rng`.
    pub fn use_dice(&mut self, source: impl DieSource + Send + 'static) {
        self.sources.give(Dice::custom(Box::new(source)));
    }

    /// A handle that stops the current [`run`](Self::run) from another thread.
    pub fn cancel_handle(&self) -> Cancel {
        self.memory.cancel.clone()
    }

    /// The stored names, as the text of `environment.json`.
    ///
    /// # Errors
    /// If the store's file cannot be read.
    pub fn store_text(&mut self) -> Result<String> {
        Ok(self.store.read()?.to_string())
    }

    /// Replaces the stored names with those in `text`, which [`store_text`](Self::store_text) gave.
    /// The stack and the variables of this run stay.
    ///
    /// # Errors
    /// If `text` is damaged or from a newer release, or the store's file cannot be written. Nothing changes then.
    pub fn load_store(&mut self, text: &str) -> Result<()> {
        self.store.load(text)
    }

    /// Says that a person types the statements. They get more remarks, and estimates, and `set log shell` keeps their rolls.
    pub(crate) fn make_interactive(&mut self) {
        self.memory.is_interactive = true;
    }

    pub(crate) fn files(&self) -> &Files {
        &self.memory.files
    }

    #[cfg(feature = "cli")]
    pub(crate) fn settings(&mut self) -> Settings {
        self.scope().settings
    }

    /// Whether a bare word stands for a variable.
    #[cfg(feature = "cli")]
    pub(crate) fn has_variable(&mut self, word: &str) -> bool {
        crate::syntax::shell::Glossary::meanings(&self.scope(), word).is_variable
    }

    /// The folder of the campaign `main`, which also holds what the campaigns share.
    pub(crate) fn home(&self) -> Option<&Path> {
        self.memory.files.home()
    }

    fn scope(&mut self) -> Scope<'_> {
        Scope::new(&self.memory, Draft::new(self.store.read()))
    }
}

impl fmt::Debug for Session {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session").field("home", &self.home()).finish_non_exhaustive()
    }
}
