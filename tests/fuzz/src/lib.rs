//! What every fuzz target does with a statement, and demands of the replies.

use rollsh::{Code, Error, Format, Reply, Session};

/// Gives a session a small budget. The chat limits also keep fuzzed statements away from files.
pub fn confined(mut session: Session) -> Session {
    for (name, value) in [("rng", "xoshiro"), ("seed", "1"), ("timeout", "0.02"), ("limits", "chat")] {
        // A damaged store may refuse anything but the limits.
        let outcome = session.set(name, value);
        assert!(outcome.is_ok() || name != "limits", "{outcome:?}");
    }
    session
}

/// Asks for a statement's odds, and then rolls it.
pub fn through_both_back_ends(session: &mut Session, statement: &str) {
    for text in [&format!("odds {statement}"), statement] {
        session.run(text).iter().for_each(check);
    }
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
