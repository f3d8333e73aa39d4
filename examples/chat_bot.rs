//! A chat bot's loop, with standard input standing in for the chat.
//!
//! ```sh
//! printf 'ana: !r 4d6kh3\nben: nice\nben: !odds 2d6\n' | cargo run --example chat_bot
//! ```

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::error::Error;
use std::io;

use rollsh::{Format, Session};

fn main() -> Result<(), Box<dyn Error>> {
    // Each player has a session, and so their own names and results.
    let mut sessions = HashMap::new();
    for line in io::stdin().lines() {
        let line = line?;
        let Some((player, statement)) = line.split_once(": !") else { continue };
        let session = match sessions.entry(player.to_owned()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(chat_session()?),
        };
        for reply in session.run(statement) {
            let message = reply.render(Format::Markdown);
            if !message.is_empty() {
                println!("{message}");
            }
        }
    }
    Ok(())
}

/// A session that strangers may type into: small rolls, short waits, no files and no settings.
fn chat_session() -> Result<Session, rollsh::Error> {
    let mut session = Session::in_memory();
    session.set("timeout", "2")?;
    session.set("limits", "chat")?;
    Ok(session)
}
