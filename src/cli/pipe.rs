//! Statements from a pipe or a redirected file. Each is answered before more input is waited for.

use std::io::{self, BufRead, BufReader, Read};

use super::shell::Shell;
use crate::error::{Code, Error};
use crate::host::files;
use crate::limits;
use crate::session::is_anydice;

/// Statements that arrive within so many bytes can be saved together.
const BUFFER_BYTES: usize = 256 << 10;

pub(super) fn run(shell: &mut Shell, input: impl Read) {
    let mut input = BufReader::with_capacity(BUFFER_BYTES, input);
    let outcome = match input.fill_buf().map(needs_whole) {
        Ok(true) => read_whole(shell, input),
        Ok(false) => read_lines(shell, input),
        Err(fault) => Err(fault),
    };
    shell.save_piped();
    if let Err(fault) = outcome {
        shell.report(Error::new(Code::File, format!("cannot read the input: {}", files::cause(&fault))));
    }
}

/// UTF-16 cannot be cut into lines byte by byte, nor an AnyDice program into statements. Both come
/// from files, so waiting for the end is fine.
fn needs_whole(start: &[u8]) -> bool {
    files::is_utf16(start) || is_anydice(&files::decode(start))
}

fn read_whole(shell: &mut Shell, input: impl Read) -> io::Result<()> {
    let mut bytes = Vec::new();
    input.take(limits::FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if let Err(error) = limits::check_file("a script", bytes.len()) {
        shell.report(error);
        return Ok(());
    }
    let text = files::decode(&bytes);
    if is_anydice(&text) {
        shell.execute(&text);
        return Ok(());
    }
    read_lines(shell, BufReader::with_capacity(BUFFER_BYTES, text.as_bytes()))
}

fn read_lines(shell: &mut Shell, mut input: BufReader<impl Read>) -> io::Result<()> {
    let longest_read = (limits::TEXT_BYTES + "\r\n".len()) as u64;
    let mut bytes = Vec::new();
    let mut statement_bytes = 0;
    // A block that lost a line is read to its end, so that none of it runs.
    let mut is_spoiled = false;
    while !shell.is_done() {
        // The writer may be waiting for its answers.
        if !input.buffer().contains(&b'\n') {
            shell.save_piped();
        }
        bytes.clear();
        shell.interrupt.release();
        if input.by_ref().take(longest_read).read_until(b'\n', &mut bytes)? == 0 {
            break;
        }
        let line = bytes.strip_suffix(b"\n").unwrap_or(&bytes);
        let line = line.strip_suffix(b"\r").unwrap_or(line);
        statement_bytes += bytes.len();
        if let Err(error) = limits::check_file("a statement", statement_bytes) {
            shell.report(error);
            is_spoiled = true;
            break;
        } else if let Err(error) = limits::check_text("a line", line.len()) {
            shell.report(error);
            is_spoiled = true;
            if !bytes.ends_with(b"\n") {
                input.skip_until(b'\n')?;
            }
        } else {
            shell.pending.push(&files::decode(line));
        }
        if !shell.pending.is_open() {
            let statement = shell.pending.take();
            if !is_spoiled {
                shell.execute_piped(&statement);
            }
            (statement_bytes, is_spoiled) = (0, false);
        }
    }
    if is_spoiled {
        shell.pending.take();
    }
    Ok(())
}
