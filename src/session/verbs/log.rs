//! `log`.

use serde_json::json;

use crate::error::{Code, Error, Result, counted, excerpt};
use crate::host::files;
use crate::ir::Word;
use crate::reply::{Format, Reply, Role, Styled};
use crate::roller::Site;
use crate::session::settings::Logging;
use crate::session::stage::Stage;
use crate::source::Source;
use crate::tracker::log::{Entry, shortened_to};
use crate::value::parse_float;

const USUAL_COUNT: usize = 20;

impl Stage<'_> {
    pub(super) fn log(&mut self, words: &[Word], source: &Source) -> Result<Styled> {
        self.scope.allow_files("log")?;
        // In quotes, a number or `export` is something to search for.
        let is_bare = |word: &Word| source.slice(word.span) == word.text;
        let (count, searched) = match words {
            [first, rest @ ..] if is_bare(first) && first.text.eq_ignore_ascii_case("export") => {
                return self.export_log(rest);
            }
            [first, rest @ ..]
                if is_bare(first)
                    && let Ok(count @ 1..) = first.text.parse() =>
            {
                (count, rest)
            }
            _ => (USUAL_COUNT, words),
        };
        let searched = lower_case(searched);
        let (entries, damage) = self.scope.memory.log.latest(count, &searched)?;
        let today = self.scope.host().local_time().unwrap_or_default();
        let mut listing = listing(&entries, date_and_time(&today).0);
        if entries.is_empty() && (damage.is_none() || !searched.is_empty()) {
            listing.push(Role::Text, self.why_nothing_is_logged(&searched));
        }
        if let Some(damage) = damage {
            listing.new_line().push(Role::Text, damage);
        }
        self.report("log", json!(entries));
        Ok(listing)
    }

    /// `note TEXT`, which is kept whatever the `log` setting says, since that is all that it is for.
    pub(super) fn note(&mut self, words: &Word, site: &Site<'_>) -> Result<Styled> {
        self.scope.allow_files("note")?;
        let typed = site.program.source.slice(words.span);
        let unquoted =
            typed.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).filter(|it| !it.contains('"'));
        let text = match unquoted {
            Some(text) if text.contains("{{") => self.roll_span(words.span, site)?.value.to_string(),
            None if typed.contains("{{") && !typed.contains('"') => {
                let error = Error::new(Code::Ambiguous, "these braces could be words, or give a value");
                let error = error.with_fix(words.span, format!("\"{typed}\""), "for the value");
                return Err(
                    site.blame(words.span, error.with_help("within quotes, `\\{{` is the braces themselves"))
                );
            }
            _ => unquoted.unwrap_or(typed).to_owned(),
        };
        self.effects.journal.push(text.clone());
        let mut said = Styled::of(Role::Plain, "Noted: ");
        said.push(Role::Text, text);
        Ok(said)
    }

    fn why_nothing_is_logged(&self, searched: &[String]) -> String {
        let finding = match searched {
            [] => "The log is empty".to_owned(),
            words => format!("No roll in the log holds `{}`", excerpt(&words.join(" "))),
        };
        match self.scope.settings.log {
            Logging::Off => format!("{finding}. `set log shell` turns the log on"),
            Logging::Shell if !self.scope.memory.is_interactive => {
                format!(
                    "{finding}. It keeps the interactive shell's rolls; `set persist log all` adds the others"
                )
            }
            _ => finding,
        }
    }

    /// `words` are the file, and then anything to search for.
    fn export_log(&mut self, words: &[Word]) -> Result<Styled> {
        let Some((path, searched)) = words.split_first() else {
            return Err(Error::new(Code::Arguments, "`log export` needs a file")
                .with_help("a name that ends in .csv gives CSV, and any other Markdown"));
        };
        let searched = lower_case(searched);
        let (entries, damage) = self.scope.memory.log.latest(usize::MAX, &searched)?;
        if entries.is_empty() {
            return Err(Error::new(Code::Arguments, "there are no rolls to export")
                .with_help(damage.unwrap_or_else(|| self.why_nothing_is_logged(&searched))));
        }
        let is_csv = path.text.to_ascii_lowercase().ends_with(".csv");
        let text = if is_csv { csv(&entries) } else { markdown(&entries) };
        let backup = self.scope.files("log export")?.write(&path.text, &text)?;
        let mut said =
            Styled::of(Role::Plain, format_args!("Exported {} to ", counted(entries.len(), "roll")));
        said.push(Role::Text, &path.text).push(Role::Faint, files::backup_remark(&backup));
        if let Some(damage) = damage {
            said.new_line().push(Role::Text, damage);
        }
        Ok(said)
    }
}

fn lower_case(words: &[Word]) -> Vec<String> {
    words.iter().map(|word| word.text.to_lowercase()).collect()
}

/// The date, and the time to the minute.
fn date_and_time(stamp: &str) -> (&str, &str) {
    let (date, time) = stamp.split_once(' ').unwrap_or_default();
    (date, time.get(.."20:45".len()).unwrap_or(time))
}

/// A line for each entry, with the date unless it is `today`.
fn listing(entries: &[Entry], today: &str) -> Styled {
    const WIDEST: usize = 32;
    const LONGEST_LISTED: usize = 2_000;
    let widths = entries.iter().map(|entry| entry.statement.chars().count());
    let width = widths.filter(|&width| width <= WIDEST).max().unwrap_or(0);
    let mut listing = Styled::default();
    for entry in entries {
        let stamp = match date_and_time(&entry.time) {
            (_, "") => String::new(),
            (date, time) if date == today => format!("{time}  "),
            (date, time) => format!("{date} {time}  "),
        };
        let indent = format!("\n{:1$}", "", stamp.len() + 2);
        listing.new_line().push(Role::Faint, &stamp);
        let (width, gap) = if entry.working.contains('\n') { (0, &*indent) } else { (width, "  ") };
        listing.push(Role::Name, format_args!("{:width$}", excerpt(&entry.statement))).plain(gap);
        listing.push(Role::Text, shortened_to(LONGEST_LISTED, &entry.working).replace('\n', &indent));
        if let Some(comment) = &entry.comment {
            listing.push(Role::Faint, format_args!(" # {comment}"));
        }
    }
    listing
}

/// A heading for each day, and a list of its rolls.
fn markdown(entries: &[Entry]) -> String {
    let escaped = |text: &str| {
        let line = Styled::of(Role::Text, text.replace('\n', "; "));
        Reply::message(line).render(Format::Markdown)
    };
    let mut page = "# Rolls\n".to_owned();
    for day in entries.chunk_by(|a, b| date_and_time(&a.time).0 == date_and_time(&b.time).0) {
        page += &format!("\n## {}\n\n", escaped(date_and_time(&day[0].time).0));
        for Entry { time, statement, working, comment } in day {
            let comment = comment.as_ref().map_or_else(String::new, |it| format!(" *({})*", escaped(it)));
            let [time, statement, working] = [date_and_time(time).1, statement, working].map(escaped);
            page += &format!("- {time} {statement} → {working}{comment}\n");
        }
    }
    page
}

fn csv(entries: &[Entry]) -> String {
    // The text form has a visible stand-in for each control character, which a terminal would obey.
    let cell = |text: &str| {
        let text = &Reply::message(Styled::of(Role::Text, text)).render(Format::Text);
        // A spreadsheet would run a cell that starts as a formula does.
        let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']) && parse_float(text).is_none();
        files::csv_cell(&format!("{}{text}", if is_formula { "'" } else { "" }))
    };
    let mut file = String::from("time,statement,working,comment\n");
    for Entry { time, statement, working, comment } in entries {
        file += &[time, statement, working, comment.as_deref().unwrap_or_default()].map(cell).join(",");
        file.push('\n');
    }
    files::marked_as_utf8(file)
}
