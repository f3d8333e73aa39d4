//! Campaigns: stores of their own, each with its log and its steps of `undo`.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::Session;
use super::history::History;
use super::verbs::brief;
use crate::error::{Code, Error, Result, excerpt};
use crate::host::files::{self, CAMPAIGN_FILE, CAMPAIGNS_FOLDER};
use crate::name::Name;
use crate::reply::{Role, Styled};
use crate::store::{Document, Draft, Section, Store, no_home};
use crate::tracker::Variable;
use crate::tracker::log::Log;
use crate::value::Value;

/// The campaign in the home folder itself.
pub(super) const MAIN: &str = "main";
const LONGEST_NAME: usize = 60;
/// Words that people try after `campaign` for what they do elsewhere, and do not mean as names.
const ACTIONS: [&str; 11] =
    ["list", "show", "new", "create", "use", "open", "switch", "delete", "remove", "forget", "help"];

/// A campaign that is not the open one.
pub(super) struct Closed {
    pub(super) store: Store,
    pub(super) log: Log,
    history: History,
}

impl Session {
    /// The name of the campaign whose store and log are in use. It starts as `main`.
    pub fn campaign(&self) -> &str {
        &self.campaign
    }

    /// The names of all the campaigns, `main` first.
    ///
    /// # Errors
    /// If their folder cannot be read.
    pub fn campaigns(&self) -> Result<Vec<String>> {
        let mut names = BTreeSet::new();
        names.extend(self.closed.keys().chain([&self.campaign]).cloned());
        if let Some(folder) = self.home().map(|home| home.join(CAMPAIGNS_FOLDER)).filter(|it| it.exists()) {
            let entries = fs::read_dir(&folder).map_err(|fault| failure("read", &folder, &fault))?;
            let found = entries.flatten().filter(|entry| entry.path().is_dir());
            let found = found.filter_map(|entry| entry.file_name().into_string().ok());
            names.extend(found.filter(|name| campaign_key(name).is_ok_and(|key| key == *name)));
        }
        names.remove(MAIN);
        Ok([MAIN.to_owned()].into_iter().chain(names).collect())
    }

    /// Goes on in another campaign, and makes it if need be. The variables and settings of this run stay,
    /// except a variable that would hide a counter or a deck there.
    /// Unlike the `campaign` verb, this does not change which campaign the next run opens.
    ///
    /// # Errors
    /// If `name` is not made of letters, digits, `_` and `-`, or a new campaign cannot be written.
    pub fn use_campaign(&mut self, name: &str) -> Result<()> {
        let key = campaign_key(name)?;
        self.make_campaign(&key)?;
        self.enter_campaign(key);
        self.remove_hiding_variables().map(drop)
    }

    /// Opens the campaign that the `campaign` verb chose last, if it is still there.
    pub(super) fn reopen_campaign(&mut self) {
        let chosen = self.home().and_then(|home| fs::read(home.join(CAMPAIGN_FILE)).ok());
        let key = chosen.and_then(|bytes| campaign_key(files::decode(&bytes).trim()).ok());
        if let Some(key) = key.filter(|key| self.has_campaign(key)) {
            self.enter_campaign(key);
        }
    }

    /// `campaign NAME`
    pub(super) fn switch_campaign(&mut self, key: &str) -> Result<Styled> {
        if !self.has_campaign(key) && ACTIONS.contains(&key) {
            return Err(Error::new(Code::Arguments, format!("`campaign {key}` would make a campaign of that name"))
.with_help("`campaign` lists them, and `campaign mice` makes or opens one; to remove one, delete its folder"));
        }
        let is_new = self.make_campaign(key)?;
        #[cfg(not(target_family = "wasm"))]
        if let Some(path) = self.home().map(|home| home.join(CAMPAIGN_FILE))
            && (key != MAIN || path.exists())
        {
            files::replace(&path, format!("{key}\n").as_bytes())
                .map_err(|fault| failure("write", &path, &fault))?;
        }
        self.enter_campaign(key.to_owned());
        let mut said = Styled::of(Role::Plain, "Campaign ");
        said.push(Role::Name, key).plain(if is_new { " created, and open" } else { " is open" });
        for (name, value) in self.remove_hiding_variables()? {
            said.new_line().push(Role::Name, format_args!("${name}")).plain(" is now the campaign's");
            said.push(Role::Faint, format_args!(" (this run's was {})", brief(&value)));
        }
        Ok(said)
    }

    /// Removes the variables of this run that hide a counter or a deck, and gives them with their values.
    fn remove_hiding_variables(&mut self) -> Result<Vec<(Name, Value)>> {
        let draft = Draft::new(self.store.read());
        let hides_one = |name: &&Name| {
            matches!(Variable::read(&draft, name), Ok(Some(Variable::Counter(_) | Variable::Deck(_))))
        };
        let changes =
            self.memory.variables.keys().filter(hides_one).map(|name| (name.clone(), None)).collect();
        let bytes = self.memory.room_for(&changes)?;
        let removed = self.memory.set_variables(changes, bytes);
        Ok(removed.into_iter().filter_map(|(name, value)| Some((name, value?))).collect())
    }

    /// `campaign`
    pub(super) fn campaign_listing(&self) -> Result<Styled> {
        let mut listing = Styled::default();
        for name in self.campaigns()? {
            let remark = if name == self.campaign { "  (open)" } else { "" };
            listing.new_line().push(Role::Name, name).push(Role::Faint, remark);
        }
        Ok(listing)
    }

    fn folder_of(&self, key: &str) -> Option<PathBuf> {
        self.home()
            .map(|home| if key == MAIN { home.to_owned() } else { home.join(CAMPAIGNS_FOLDER).join(key) })
    }

    fn has_campaign(&self, key: &str) -> bool {
        [MAIN, &self.campaign].contains(&key)
            || self.closed.contains_key(key)
            || self.folder_of(key).is_some_and(|folder| folder.is_dir())
    }

    fn closed_campaign(&self, key: &str) -> Closed {
        let folder = self.folder_of(key);
        Closed {
            log: folder.as_deref().map_or_else(Log::default, Log::within),
            store: folder.map_or_else(Store::in_memory, Store::at),
            history: History::default(),
        }
    }

    /// Gives whether the campaign is new. It then starts with the stored settings of the open one, since
    /// those are the user's habits and no part of a game.
    fn make_campaign(&mut self, key: &str) -> Result<bool> {
        if self.has_campaign(key) {
            return Ok(false);
        } else if self.store.is_homeless() {
            return Err(no_home());
        }
        let (open, mut new) = (self.store.read().unwrap_or_default(), self.closed_campaign(key));
        new.store.update(|document: &mut Document| {
            for name in open.keys(Section::Settings) {
                document.set(Section::Settings, name, open.get(Section::Settings, name).as_ref());
            }
            Ok(())
        })?;
        self.closed.insert(key.to_owned(), new);
        Ok(true)
    }

    fn enter_campaign(&mut self, key: String) {
        if key == self.campaign {
            return;
        }
        let mut other = self.closed.remove(&key).unwrap_or_else(|| self.closed_campaign(&key));
        self.memory.history.join_latest_script();
        std::mem::swap(&mut self.store, &mut other.store);
        std::mem::swap(&mut self.memory.log, &mut other.log);
        std::mem::swap(&mut self.memory.history, &mut other.history);
        (self.memory.undo_file, self.memory.editing) = (self.store.undo_file(), None);
        self.closed.insert(std::mem::replace(&mut self.campaign, key), other);
    }
}

/// A campaign's name as its folder has it. Nothing in it can lead out of the folder of campaigns.
pub(super) fn campaign_key(typed: &str) -> Result<String> {
    let key = Name::new(typed).key().to_owned();
    let is_letter = |c: char| Name::is_letter(c) || c == '-';
    if key.starts_with(char::is_alphanumeric)
        && key.chars().all(is_letter)
        && key.chars().count() <= LONGEST_NAME
    {
        return Ok(key);
    }
    let error = Error::new(Code::Arguments, format!("`{}` is not a name for a campaign", excerpt(typed)));
    Err(error.with_help("use up to 60 letters, digits, `_` and `-`, as in `campaign lost-mine`"))
}

fn failure(action: &str, path: &Path, fault: &std::io::Error) -> Error {
    Error::new(Code::Store, format!("cannot {action} {}: {}", files::shown(path), files::cause(fault)))
}
