//! The questions that the workbench asks in a box over the panes.

use std::path::PathBuf;

use ratatui::style::Style;
use ratatui_textarea::TextArea;

pub(super) enum Dialog {
    Help,
    Prompt(Box<Prompt>),
    Confirm(Risk),
    /// The chosen row: none, then each program.
    Overlay(usize),
}

pub(super) struct Prompt {
    pub(super) wanted: Wanted,
    pub(super) input: TextArea<'static>,
    /// Why the last answer was not taken.
    pub(super) refusal: Option<String>,
}

#[derive(Clone, Copy)]
pub(super) enum Wanted {
    NewName,
    Rename,
    ExportPath,
}

/// Something that could lose the user's work.
pub(super) enum Risk {
    Delete,
    ExportOver(PathBuf),
    WriteOverChanges,
    LeaveUnsaved,
}

impl Dialog {
    /// The suggestion is selected, so that typing replaces it.
    pub(super) fn prompt(wanted: Wanted, suggestion: &str) -> Self {
        let mut input = TextArea::from([suggestion]);
        input.set_cursor_line_style(Style::new());
        input.set_selection_style(Style::new().reversed());
        input.select_all();
        Self::Prompt(Box::new(Prompt { wanted, input, refusal: None }))
    }
}

impl Wanted {
    pub(super) fn title(self) -> &'static str {
        match self {
            Self::NewName => "New program",
            Self::Rename => "Rename",
            Self::ExportPath => "Export to a .csv or .svg file",
        }
    }
}

impl Risk {
    /// `title` is the open program's.
    pub(super) fn question(&self, title: &str) -> String {
        match self {
            Self::Delete => format!("Delete {title}?"),
            Self::ExportOver(path) => format!("{} exists. Replace it?", path.display()),
            Self::WriteOverChanges => format!("{title} has changed on disk. Write over it?"),
            Self::LeaveUnsaved => "Some changes could not be saved. Leave, and lose them?".into(),
        }
    }
}
