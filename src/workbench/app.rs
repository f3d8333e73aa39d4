//! The workbench's state, and what can be done to it.

use std::path::Path;
use std::time::{Duration, Instant};

use super::answer::{overlaid, titled};
use super::cache::Cache;
use super::dialog::Dialog;
use super::draw::PageLines;
use super::editor::{Editor, refuse_if_too_long};
use super::job::Calculation;
use super::programs::Programs;
use super::storage::Storage;
use crate::distribution::{RowLimit, View};
use crate::error::{Code, Error, Result};
use crate::host::files;
use crate::reply::Format;
use crate::session::Session;
use crate::value::Value;

/// The longest that typed text waits to be saved.
pub(super) const SAVING_DELAY: Duration = Duration::from_millis(250);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Focus {
    List,
    Editor,
    Table,
}

/// A program as it was when it was chosen for comparison.
pub(super) struct Overlay {
    pub(super) title: String,
    pub(super) calculation: Calculation,
}

/// How far the table is scrolled. It is kept as a value and not a row number, so that an edit does not shift it.
#[derive(Default)]
pub(super) struct Scroll {
    /// `None` centres the table on the likeliest value.
    pub(super) top: Option<Value>,
    /// Rows to move at the next drawing.
    pub(super) pending: isize,
    /// The first line that shows of a page.
    pub(super) line: usize,
}

pub(super) struct App<'a> {
    session: &'a mut Session,
    cache: Option<Cache>,
    pub(super) programs: Programs,
    pub(super) editor: Editor,
    pub(super) calculation: Calculation,
    pub(super) overlay: Option<Overlay>,
    pub(super) focus: Focus,
    pub(super) view: View,
    pub(super) rows: RowLimit,
    pub(super) scroll: Scroll,
    /// The page that was drawn last.
    pub(super) page: Option<PageLines>,
    pub(super) dialog: Option<Dialog>,
    /// Shown until the next key.
    pub(super) notice: Option<String>,
    /// Shown until a save works.
    pub(super) saving_fault: Option<Error>,
    pub(super) has_color: bool,
    pub(super) is_leaving: bool,
    is_calculation_due: bool,
    saving_due: Option<Instant>,
}

impl<'a> App<'a> {
    pub(super) fn new(session: &'a mut Session, file: Option<&Path>) -> Result<Self> {
        let folder = session.home().map(|home| home.join("workbench"));
        let programs =
            Programs::load(folder.as_ref().map(|folder| Storage::at(folder.join("programs"))), file)?;
        if programs.open().is_file() {
            refuse_if_too_long(&programs.open().text)?;
        }
        let settings = session.settings();
        Ok(Self {
            session,
            cache: folder.map(|folder| Cache::at(folder.join("results"))),
            editor: Editor::new(&programs.open().text),
            calculation: Calculation::default(),
            overlay: None,
            focus: if file.is_some() { Focus::Editor } else { Focus::List },
            view: settings.layout.view,
            rows: settings.layout.rows,
            page: None,
            scroll: Scroll::default(),
            dialog: None,
            notice: programs
                .earlier_draft()
                .map(|name| format!("Earlier changes are in the list, as {name}")),
            saving_fault: None,
            has_color: settings.color.allows(true),
            is_leaving: false,
            is_calculation_due: true,
            saving_due: None,
            programs,
        })
    }

    /// Starts the work that the latest keys call for, and takes in the results of earlier work.
    pub(super) fn catch_up(&mut self) {
        if std::mem::take(&mut self.is_calculation_due) {
            self.calculation.start(self.session, &self.programs.open().text, self.cache.as_ref());
        }
        if self.is_saving_due() {
            self.save_typing();
        }
        self.calculation.catch_up();
        if let Some(overlay) = &mut self.overlay {
            overlay.calculation.catch_up();
        }
    }

    /// How long to wait for a key before there is something else to do.
    pub(super) fn poll_timeout(&self) -> Option<Duration> {
        let jobs = self.calculations().filter_map(Calculation::job);
        // Often at first, so that a quick result shows at once.
        let looks =
            jobs.map(|job| job.started.elapsed().clamp(Duration::from_millis(4), Duration::from_millis(40)));
        looks.chain(self.saving_due.map(|due| due.saturating_duration_since(Instant::now()))).min()
    }

    pub(super) fn calculations(&self) -> impl Iterator<Item = &Calculation> {
        std::iter::once(&self.calculation).chain(self.overlay.as_ref().map(|overlay| &overlay.calculation))
    }

    pub(super) fn is_saving_due(&self) -> bool {
        self.saving_due.is_some_and(|due| due <= Instant::now())
    }

    pub(super) fn save_typing(&mut self) {
        self.saving_due = None;
        let saved = self.programs.save();
        if let Ok(Some(name)) = &saved {
            self.notice = Some(format!("Another workbench changed this program, so yours is now {name}"));
        }
        self.saving_fault = saved.err();
    }

    pub(super) fn edit(&mut self, change: impl FnOnce(&mut Editor)) {
        change(&mut self.editor);
        let text = self.editor.text();
        if text != self.programs.open().text {
            self.programs.set_text(text);
            self.is_calculation_due = true;
            self.saving_due.get_or_insert_with(|| Instant::now() + SAVING_DELAY);
        }
    }

    /// Changes the list, then shows whichever program is open after that.
    pub(super) fn change_list<T>(&mut self, change: impl FnOnce(&mut Programs) -> T) -> T {
        self.save_typing();
        let outcome = change(&mut self.programs);
        if self.programs.open().text != self.editor.text() {
            self.editor = Editor::new(&self.programs.open().text);
            self.calculation = Calculation::default();
            self.scroll = Scroll::default();
            self.is_calculation_due = true;
        }
        self.save_typing();
        outcome
    }

    pub(super) fn lay_over(&mut self, index: Option<usize>) {
        self.overlay = index.and_then(|index| self.programs.all().get(index)).map(|program| {
            let mut calculation = Calculation::default();
            calculation.start(self.session, &program.text, self.cache.as_ref());
            let is_own = index == Some(self.programs.open_index());
            Overlay { title: program.title() + if is_own { " (before)" } else { "" }, calculation }
        });
    }

    pub(super) fn write_file(&mut self) {
        self.notice = Some(match self.programs.write_file(self.session.files()) {
            Ok(()) => format!("Wrote {}", self.programs.open().title()),
            Err(error) => error.to_string(),
        });
        self.save_typing();
    }

    /// The finished odds in the format that `path` asks for.
    pub(super) fn exported(&self, path: &Path) -> Result<String> {
        let format = match path.extension().map(|extension| extension.to_ascii_lowercase()) {
            Some(extension) if extension == "csv" => Format::Csv,
            Some(extension) if extension == "svg" => Format::Svg,
            _ => return Err(Error::new(Code::File, "the name has to end in .csv or .svg")),
        };
        let unfinished = || Error::new(Code::NoOdds, "there are no finished odds to export");
        let (own, title) =
            (&self.calculation.current().ok_or_else(unfinished)?.reply, self.programs.open().title());
        let mut reply = match &self.overlay {
            None => titled(own, &title),
            Some(overlay) => {
                let other = &overlay.calculation.current().ok_or_else(unfinished)?.reply;
                overlaid((own, &title), (other, &overlay.title))?
            }
        };
        reply.set_view(self.view);
        Ok(reply.render(format))
    }

    pub(super) fn export(&mut self, path: &Path) -> Result<()> {
        let backup = self.session.files().write_path(path, &self.exported(path)?)?;
        self.notice = Some(format!("Exported to {}{}", path.display(), files::backup_remark(&backup)));
        Ok(())
    }
}
