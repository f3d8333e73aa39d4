//! Runs the real `roll`, through pipes or on a pseudo-terminal, in a home of its own.
#![allow(dead_code, reason = "each test program uses a part of this")]

pub(crate) mod cases;
mod odds_check;
#[cfg(unix)]
pub(crate) mod terminal;

use std::ffi::OsString;
use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use tempfile::TempDir;

/// Only a hang takes this long, even in a debug build on a busy machine.
const PATIENCE: Duration = Duration::from_secs(180);

/// The `roll` just built, unless `ROLL_UNDER_TEST` names an installed one.
fn program() -> OsString {
    std::env::var_os("ROLL_UNDER_TEST").unwrap_or(env!("CARGO_BIN_EXE_roll").into())
}

pub(crate) fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// An empty working directory, with `ROLL_HOME` inside it.
pub(crate) struct Sandbox(TempDir);

#[derive(Debug)]
pub(crate) struct Finished {
    /// `None` if it was killed.
    pub(crate) status: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Sandbox {
    pub(crate) fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Copies the files of a folder of the project into the folder `to`.
    pub(crate) fn copy(&self, from: &str, to: &str) {
        for path in files_in(from) {
            let name = Path::new(to).join(path.file_name().unwrap());
            self.write(name.to_str().unwrap(), fs::read(&path).unwrap());
        }
    }

    /// `roll`, with all three streams piped.
    pub(crate) fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(program());
        command.args(arguments).current_dir(&self.0).env("ROLL_HOME", self.path("home"));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub(crate) fn run(&self, arguments: &[&str]) -> Finished {
        self.pipe(arguments, "")
    }

    pub(crate) fn pipe(&self, arguments: &[&str], input: impl AsRef<[u8]>) -> Finished {
        finish(self.command(arguments).spawn().unwrap(), input.as_ref())
    }
}

impl Finished {
    /// The output of a run that must have succeeded.
    #[track_caller]
    pub(crate) fn output(self) -> String {
        assert_eq!((self.status, &*self.stderr), (Some(0), ""), "{}", self.stdout);
        self.stdout
    }

    /// The messages of a run that must have ended with `status`.
    #[track_caller]
    pub(crate) fn errors(self, status: i32) -> String {
        assert_eq!(self.status, Some(status), "{self:?}");
        self.stderr
    }
}

/// Gives `input` to a process and waits for its end, killing it if it hangs.
pub(crate) fn finish(mut child: Child, input: &[u8]) -> Finished {
    fn drain(stream: Option<impl Read>) -> String {
        let mut text = String::new();
        if let Some(mut stream) = stream {
            stream.read_to_string(&mut text).expect("the output is UTF-8");
        }
        text
    }
    let (stdin, stdout, stderr) = (child.stdin.take(), child.stdout.take(), child.stderr.take());
    thread::scope(|scope| {
        // The process may rightly end before it has read everything.
        scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(input)));
        let (stdout, stderr) = (scope.spawn(|| drain(stdout)), scope.spawn(|| drain(stderr)));
        if !eventually(|| child.try_wait().unwrap().is_some()) {
            child.kill().unwrap();
        }
        let status = child.wait().unwrap().code();
        Finished { status, stdout: stdout.join().unwrap(), stderr: stderr.join().unwrap() }
    })
}

/// The lines of a running process's output. Waiting for one fails when patience runs out.
pub(crate) fn answers(child: &mut Child) -> impl Iterator<Item = String> + use<> {
    let (sender, receiver) = mpsc::channel();
    let lines = BufReader::new(child.stdout.take().unwrap()).lines();
    thread::spawn(move || lines.map_while(Result::ok).try_for_each(|line| sender.send(line)));
    std::iter::from_fn(move || match receiver.recv_timeout(PATIENCE) {
        Err(RecvTimeoutError::Timeout) => panic!("no answer came"),
        line => line.ok(),
    })
}

/// Whether `holds` comes true before patience runs out.
pub(crate) fn eventually(mut holds: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while !holds() {
        if start.elapsed() > PATIENCE {
            return false;
        }
        thread::sleep(Duration::from_millis(2));
    }
    true
}

/// The files directly in a folder of the project, sorted.
pub(crate) fn files_in(folder: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(in_project(folder)).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = entries.filter(|path| path.is_file()).collect();
    files.sort();
    files
}
