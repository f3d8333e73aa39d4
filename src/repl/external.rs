//! Editing a text in the user's own editor.

use std::env;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use crate::error::{Code, Error, Result, excerpt};
use crate::host::files;

/// The command in `$VISUAL` or `$EDITOR`.
pub(crate) fn chosen() -> Option<String> {
    ["VISUAL", "EDITOR"].into_iter().filter_map(|name| env::var(name).ok()).find(|it| !it.trim().is_empty())
}

/// Opens `text` with the command `editor`, and gives what was saved.
pub(crate) fn edit(editor: &str, text: &str) -> Result<String> {
    let failure = |cause| Error::new(Code::File, format!("the editor `{}` failed: {cause}", excerpt(editor)));
    let run = || -> io::Result<_> {
        let mut file = tempfile::Builder::new().suffix(".roll").tempfile()?;
        writeln!(file, "{text}")?;
        let path = file.into_temp_path();
        // A pipe holds further statements, which the editor must not take.
        let input = if io::stdin().is_terminal() { Stdio::inherit() } else { Stdio::null() };
        Ok((command(editor, &path).stdin(input).status()?, path))
    };
    let (status, path) = run().map_err(|fault| failure(files::cause(&fault)))?;
    if !status.success() {
        return Err(failure(status.to_string()).with_help("nothing was changed"));
    }
    files::read_text(&path)
}

/// The variable may hold arguments too, as in `code --wait`, so the system's shell reads it.
#[cfg(not(windows))]
fn command(editor: &str, file: &Path) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", &format!("{editor} \"$1\""), "sh"]).arg(file);
    command
}

/// `cmd` has its own rules for quotes, which an editor under `C:\Program Files` needs. With `/S` it takes
/// off only the outer pair.
#[cfg(windows)]
fn command(editor: &str, file: &Path) -> Command {
    use std::os::windows::process::CommandExt;

    let mut command = Command::new("cmd");
    command.raw_arg(format!("/S /C \"{editor} \"{}\"\"", file.display()));
    command
}
