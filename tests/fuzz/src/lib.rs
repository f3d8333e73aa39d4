//! What every fuzz target does with a statement, and demands of the replies.

use std::io::{self, Cursor, Read};
use std::path::Path;
use std::sync::{Mutex, Once};
use std::thread;
use std::time::Duration;

use rollsh::{Cancel, Code, Error, Format, Host, Reply, Session, Value};

/// A host whose only files are these, so that no input can reach the disk.
struct InMemory(Vec<(&'static str, Vec<u8>)>);

impl Host for InMemory {
    fn elapsed(&self) -> Duration {
        Duration::ZERO
    }

    fn fill_random(&self, bytes: &mut [u8]) -> io::Result<()> {
        bytes.fill(1);
        Ok(())
    }

    fn open_file(&self, path: &Path) -> io::Result<Box<dyn Read + Send>> {
        let file = self.0.iter().find(|(name, _)| path == Path::new(name));
        let (_, bytes) = file.ok_or(io::ErrorKind::NotFound)?;
        Ok(Box::new(Cursor::new(bytes.clone())))
    }
}

/// Presses Ctrl-C on the session fifty times a second. Work that ignores it is found as a hang.
fn keep_interrupting(session: &Session) {
    static CURRENT: Mutex<Option<Cancel>> = Mutex::new(None);
    static STARTED: Once = Once::new();
    *CURRENT.lock().unwrap() = Some(session.cancel_handle());
    STARTED.call_once(|| {
        thread::spawn(|| {
            loop {
                thread::sleep(Duration::from_millis(20));
                CURRENT.lock().unwrap().iter().for_each(Cancel::cancel);
            }
        });
    });
}

/// Makes a session's dice repeat, and keeps its work brief.
pub fn confined(mut session: Session) -> Session {
    session.set("rng", "xoshiro").unwrap();
    session.set("seed", "1").unwrap();
    keep_interrupting(&session);
    session
}

/// A confined session that can read these files and no others.
pub fn with_files(files: &[(&'static str, &[u8])]) -> Session {
    let files = files.iter().map(|&(name, bytes)| (name, bytes.to_vec()));
    confined(Session::with_host(InMemory(files.collect())))
}

/// Asks for a statement's odds, and then rolls it. What is rolled must be among the outcomes.
pub fn through_both_back_ends(session: &mut Session, statement: &str) {
    let total = format!("{{do {statement}\nend}}");
    let replies = [&format!("odds {total}"), &total, statement].map(|text| session.run(text));
    replies.iter().flatten().for_each(check);
    if let ([Reply::Odds(odds)], [Reply::Result(roll)]) = (&replies[0][..], &replies[1][..]) {
        let is_listed = odds.outcomes().iter().any(|outcome| outcome.value() == roll.value());
        let is_excused = odds.unexplored() > 0.0 || matches!(roll.value(), Value::List(_));
        assert!(is_listed || is_excused, "{} has no chance", roll.value());
    }
}

/// Reads one line in a dialect. Its attributes are a number, a modifier, dice, and a text that holds itself.
pub fn in_dialect(dialect: &str, text: &str) {
    let mut session = with_files(&[]);
    session.run(r#"let n = -2; let m = "!"; let d = "1d4"; let again = "@{again}@again""#);
    through_both_back_ends(&mut session, &format!("{dialect} {}", text.replace(['\n', '\r'], " ")));
}

pub fn check(reply: &Reply) {
    match reply {
        Reply::Error(error) => check_error(error),
        Reply::Odds(odds) => {
            let sum = odds.outcomes().iter().map(|outcome| outcome.chance()).sum::<f64>() + odds.unexplored();
            assert!((sum - 1.0).abs() < 1e-6, "the chances add up to {sum}");
            if odds.outcomes().len() > 2_000 {
                return;
            }
        }
        Reply::Result(roll) if roll.dice().nth(2_000).is_some() => return,
        _ => {}
    }
    for format in [Format::Text, Format::Json, Format::Markdown, Format::Csv, Format::Svg] {
        let text = reply.render(format);
        assert!(!text.contains(|c: char| c.is_control() && c != '\n' && c != '\t'), "{text:?}");
        if format == Format::Json {
            serde_json::from_str::<serde_json::Value>(&text).expect("the reply is JSON");
        }
    }
}

pub fn check_error(error: &Error) {
    let text = Reply::Error(error.clone()).to_string();
    assert!(error.code() != Code::Internal && text.chars().count() < 2_000, "{text}");
}
