//! Standard output and standard error: which reply goes where, and in what colours.

use std::io::{self, ErrorKind, IsTerminal, Write};
use std::process::ExitCode;

use terminal_size::{Width, terminal_size};

use crate::error::{Code, Error};
use crate::host::files;
use crate::render::{self, Options};
use crate::reply::{Format, Reply, Role, Styled};
use crate::session::{ColorChoice, Settings};

const USUAL_WIDTH: usize = 80;

pub(super) fn terminal_width() -> usize {
    terminal_size().map_or(USUAL_WIDTH, |(Width(columns), _)| columns.into())
}

pub(super) struct Console {
    format: Format,
    color: ColorChoice,
    output_is_terminal: bool,
    failures: usize,
    is_closed: bool,
}

impl Console {
    pub(super) fn new() -> Self {
        Self {
            format: Format::Text,
            color: ColorChoice::Auto,
            output_is_terminal: io::stdout().is_terminal(),
            failures: 0,
            is_closed: false,
        }
    }

    pub(super) fn follow(&mut self, settings: &Settings) {
        (self.format, self.color) = (settings.format, settings.color);
    }

    pub(super) fn show(&mut self, reply: Reply) {
        match reply {
            Reply::Error(error) if self.format != Format::Json => self.print_error(error),
            reply => {
                self.failures += usize::from(matches!(reply, Reply::Error(_)));
                self.print(&self.render(&reply, self.format, self.output_is_terminal));
            }
        }
    }

    pub(super) fn print_error(&mut self, error: Error) {
        self.failures += 1;
        self.print_to_stderr(&Reply::Error(error));
    }

    /// Notes are for people, so a pipe or a log gets none.
    pub(super) fn note(&self, text: &str) {
        if io::stderr().is_terminal() {
            self.remark(text);
        }
    }

    /// Like [`Self::note`], for what has to be said wherever standard error goes.
    pub(super) fn remark(&self, text: &str) {
        self.print_to_stderr(&Reply::message(Styled::of(Role::Faint, text)));
    }

    /// Makes the next text overwrite the `^C` that the terminal has echoed.
    pub(super) fn overwrite_echo(&self) {
        if io::stderr().is_terminal() {
            let _ = io::stderr().write_all(b"\r");
        }
    }

    fn print_to_stderr(&self, reply: &Reply) {
        // A bot may post an error as it posts any other reply.
        let is_for_chat = self.format == Format::Markdown && matches!(reply, Reply::Error(_));
        let format = if is_for_chat { Format::Markdown } else { Format::Text };
        let text = self.render(reply, format, io::stderr().is_terminal());
        // There is nowhere left to report a failure.
        let _ = io::stderr().write_all(text.as_bytes());
    }

    /// Nothing is held back: a program at the other end of a pipe may be waiting for this answer.
    pub(super) fn print(&mut self, text: &str) {
        if self.is_closed {
            return;
        }
        let mut output = io::stdout().lock();
        if let Err(fault) = output.write_all(text.as_bytes()).and_then(|()| output.flush()) {
            self.is_closed = true;
            if fault.kind() != ErrorKind::BrokenPipe {
                self.print_error(Error::new(
                    Code::File,
                    format!("cannot write the output: {}", files::cause(&fault)),
                ));
            }
        }
    }

    fn render(&self, reply: &Reply, format: Format, is_terminal: bool) -> String {
        let width = if is_terminal { terminal_width() } else { USUAL_WIDTH };
        let render = if is_terminal { render::reply_for_person } else { render::reply };
        let mut text = render(reply, &Options { format, color: self.has_color(is_terminal), width });
        if !text.is_empty() {
            text.push('\n');
        }
        text
    }

    pub(super) fn has_color(&self, is_terminal: bool) -> bool {
        // Windows' older console shows colours only once it has been asked to, which this call does.
        #[cfg(windows)]
        let is_terminal = is_terminal && ratatui::crossterm::ansi_support::supports_ansi();
        self.color.allows(is_terminal)
    }

    /// Whether nobody is reading the output any more.
    pub(super) fn is_closed(&self) -> bool {
        self.is_closed
    }

    /// How many errors there have been.
    pub(super) fn failures(&self) -> usize {
        self.failures
    }

    pub(super) fn status(&self) -> ExitCode {
        if self.failures > 0 { ExitCode::FAILURE } else { ExitCode::SUCCESS }
    }
}
