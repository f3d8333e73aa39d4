//! The colours of the line being typed.

use crate::syntax::{self, Shade};

fn paint(style: &str, text: &str) -> String {
    format!("\x1b[{style}m{text}\x1b[0m")
}

pub(super) fn prompt(label: &str, arrows: &str) -> String {
    format!("{}{} ", paint("1;32", label), paint("2", arrows))
}

pub(super) fn hint(text: &str) -> String {
    paint("90", text)
}

pub(super) fn line(line: &str) -> String {
    let mut painted = String::new();
    let mut done = 0;
    for (range, shade) in syntax::highlight(line) {
        let style = match shade {
            Shade::Verb => "1;34",
            Shade::Keyword => "35",
            Shade::Dice => "1;33",
            Shade::Number => "33",
            Shade::Text => "32",
            Shade::Name => "36",
            Shade::Comment => "90",
            Shade::Invalid => "31",
        };
        if let (Some(gap), Some(token)) = (line.get(done..range.start), line.get(range.clone())) {
            painted += gap;
            painted += &paint(style, token);
            done = range.end;
        }
    }
    painted + &line[done..]
}
