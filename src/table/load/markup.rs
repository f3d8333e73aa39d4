//! Plain text from HTML, Markdown and the links of Foundry and Obsidian.

use pulldown_cmark::{Event, Parser};

use crate::table::dice::Dice;
use crate::table::faces::strip_word;
use crate::table::prose::{bracket_length, without_command};

/// Tags that may stand inside a word. Any other tag becomes a space.
const INLINE_TAGS: [&str; 9] = ["a", "b", "i", "u", "em", "strong", "span", "sup", "sub"];

pub(super) fn from_markdown(markdown: &str) -> String {
    // In a heading only inline markup is read, so a text that starts with `1.` keeps it.
    let heading = format!("# {}", markdown.replace('\n', " "));
    without_links(&Parser::new(&heading).filter_map(|event| words_of(&event)).collect::<String>())
}

/// What an inline event adds to the plain text.
pub(super) fn words_of(event: &Event<'_>) -> Option<String> {
    match event {
        Event::Text(text) => Some(text.to_string()),
        Event::Code(code) => Some(code.strip_prefix("dice:").map_or(&**code, str::trim_start).to_owned()),
        Event::InlineHtml(tag) | Event::Html(tag) => Some(without_tags(tag)),
        Event::SoftBreak | Event::HardBreak => Some(" ".to_owned()),
        _ => None,
    }
}

pub(super) fn from_html(html: &str) -> String {
    let text = without_tags(html);
    let mut pieces = text.split('&');
    let mut decoded = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let end =
            piece.find(';').filter(|&end| piece[..end].chars().all(|c| c.is_alphanumeric() || c == '#'));
        let (entity, rest) = piece.split_at(end.map_or(0, |end| end + 1));
        decoded.extend(Parser::new(&format!("&{entity}")).filter_map(|event| words_of(&event)));
        decoded.push_str(rest);
    }
    without_links(decoded.trim())
}

fn without_tags(html: &str) -> String {
    let mut pieces = html.split('<');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let name = piece.trim_start_matches(['/', '!']);
        match name.split_once('>').filter(|_| name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '-'))
        {
            Some((tag, rest)) if INLINE_TAGS.iter().any(|it| strip_word(tag, it).is_some()) => {
                text.push_str(rest)
            }
            Some((_, rest)) => text.extend([" ", rest]),
            None => text.extend(["<", piece]),
        }
    }
    text
}

/// Leaves the label of each `@UUID[…]{label}` and `[[Note|label]]`. An inline roll of plain dice stays.
pub(super) fn without_links(text: &str) -> String {
    let (mut plain, mut rest) = (String::new(), text);
    while let Some(at) = rest.find(['[', '@', '&']) {
        plain.push_str(&rest[..at]);
        let (shown, after) = link(&rest[at..]).unwrap_or_else(|| (rest[at..=at].to_owned(), &rest[at + 1..]));
        plain.push_str(&shown);
        rest = after;
    }
    plain + rest
}

/// What the link at the start of `text` shows, and what follows it.
fn link(text: &str) -> Option<(String, &str)> {
    let bracket = match text.strip_prefix(['@', '&']) {
        Some(kind) => Some(kind.trim_start_matches(char::is_alphabetic))
            .filter(|it| it.starts_with('[') && it.len() < kind.len()),
        None => text.starts_with("[[").then_some(text),
    }?;
    let (target, rest) = bracket.split_at(bracket_length(bracket, '[', ']')?);
    let labelled = rest.strip_prefix('{').and_then(|rest| rest.split_once('}'));
    let (label, rest) = labelled.map_or((None, rest), |(label, rest)| (Some(label), rest));
    let Some(inside) = target
        .strip_prefix("[[")
        .and_then(|it| it.strip_suffix("]]"))
        .filter(|_| bracket.len() == text.len())
    else {
        return Some((label.unwrap_or(&target[1..target.len() - 1]).to_owned(), rest));
    };
    let roll = inside.split('#').next().unwrap_or_default().trim();
    let shown = match label {
        Some(label) if Dice::all_in(label).next().is_some() => label.to_owned(),
        Some(label) if Dice::parse(without_command(roll)).is_some() => format!("{label} [[{roll}]]"),
        Some(label) => label.to_owned(),
        None if Dice::parse(without_command(roll)).is_some() => format!("[[{roll}]]"),
        None if inside.starts_with('/') => {
            inside.split_once(' ').map_or(inside, |(_, words)| words).to_owned()
        }
        None => inside.rsplit('|').next().unwrap_or(inside).to_owned(),
    };
    Some((shown, rest))
}
