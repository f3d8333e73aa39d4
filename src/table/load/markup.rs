//! Plain text from HTML and Markdown, with a mark for each link of Foundry, Obsidian or Datasworn.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use super::links::{Link, Links};
use super::obsidian::{address_link, dice_code};
use super::tags::{gap_for, without_tags};
use super::tree::foundry;
use crate::table::dice::PlainDice;
use crate::table::faces::number;
use crate::table::prose::{bracket_length, without_command};

/// `[[…]]` is a link to a note in Markdown, and a roll in Foundry's HTML.
#[derive(Clone, Copy, PartialEq)]
enum Format {
    Markdown,
    Html,
}

/// Gathers the text of Markdown's inline events.
pub(super) struct Inline<'a> {
    source: &'a str,
    links: &'a mut Links,
    pub(super) text: String,
    /// Where the label of the open link starts in the text, and its address.
    open_link: Option<(usize, String)>,
}

impl<'a> Inline<'a> {
    pub(super) fn new(source: &'a str, links: &'a mut Links) -> Self {
        Self { source, links, text: String::new(), open_link: None }
    }

    pub(super) fn add(&mut self, event: &Event<'_>, at: &Range<usize>) {
        match event {
            Event::Text(text) => self.text.push_str(text),
            Event::Code(code) => self.text.push_str(&dice_code(code, self.links)),
            Event::InlineHtml(tag) => self.text.push_str(gap_for(tag, &self.source[at.end..])),
            Event::Html(html) => self.text.push_str(&without_tags(html)),
            Event::SoftBreak | Event::HardBreak => self.text.push('\n'),
            Event::Start(Tag::Emphasis) if self.multiplies(at.start) => self.text.push('*'),
            Event::End(TagEnd::Emphasis) if self.multiplies(at.end - 1) => self.text.push('*'),
            Event::Start(Tag::Link { dest_url, .. }) => {
                self.open_link = Some((self.text.len(), dest_url.to_string()))
            }
            Event::End(TagEnd::Link) if let Some((start, address)) = self.open_link.take() => {
                let label = self.text.get(start..).unwrap_or_default();
                if let Some(link) = address_link(&address, label) {
                    self.text.push_str(&self.links.mark(link));
                }
            }
            _ => {}
        }
    }

    /// Whether the star here is that of `2d6*10`. Markdown takes two such stars for emphasis.
    fn multiplies(&self, at: usize) -> bool {
        let Some((before, after)) = self.source.split_at_checked(at) else { return false };
        let is_factor = |rest: &str| number(rest).is_some() || PlainDice::at_start(rest).is_some();
        before.ends_with(|c: char| c.is_ascii_digit() || c == ')')
            && after.strip_prefix('*').is_some_and(is_factor)
    }

    pub(super) fn finish(self) -> String {
        without_links(&self.text, Format::Markdown, self.links)
    }
}

pub(super) fn from_markdown(markdown: &str, links: &mut Links) -> String {
    // In a heading only inline markup is read, so a text that starts with `1.` keeps it.
    let heading = format!("# {}", markdown.replace('\n', " "));
    let mut inline = Inline::new(&heading, links);
    Parser::new(&heading).into_offset_iter().for_each(|(event, at)| inline.add(&event, &at));
    inline.finish()
}

pub(super) fn from_html(html: &str, links: &mut Links) -> String {
    let text = without_tags(html);
    let mut pieces = text.split('&');
    let mut decoded = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let end =
            piece.find(';').filter(|&end| piece[..end].chars().all(|c| c.is_alphanumeric() || c == '#'));
        let (entity, rest) = piece.split_at(end.map_or(0, |end| end + 1));
        decoded.extend([&from_markdown(&format!("&{entity}"), links), rest]);
    }
    without_links(decoded.trim(), Format::Html, links)
}

/// Leaves the label of each `@UUID[…]{label}` and `[[Note|label]]`. An inline roll of plain dice stays.
fn without_links(text: &str, format: Format, links: &mut Links) -> String {
    let (mut plain, mut rest) = (String::new(), text);
    while let Some(at) = rest.find(['[', '@', '&']) {
        plain.push_str(&rest[..at]);
        let (shown, after) = bracket_link(&rest[at..], format, links)
            .unwrap_or_else(|| (rest[at..=at].to_owned(), &rest[at + 1..]));
        plain.push_str(&shown);
        rest = after;
    }
    plain + rest
}

/// What the link at the start of `text` shows, and what follows it.
fn bracket_link<'a>(text: &'a str, format: Format, links: &mut Links) -> Option<(String, &'a str)> {
    let bracket = match text.strip_prefix(['@', '&']) {
        Some(kind) => Some(kind.trim_start_matches(char::is_alphabetic))
            .filter(|it| it.starts_with('[') && it.len() < kind.len()),
        None => text.starts_with("[[").then_some(text),
    }?;
    let kind = &text[..text.len() - bracket.len()];
    let (target, rest) = bracket.split_at(bracket_length(bracket, '[', ']')?);
    let target = &target[1..target.len() - 1];
    let labelled = rest.strip_prefix('{').and_then(|rest| rest.split_once('}'));
    let (label, rest) = labelled.map_or((None, rest), |(label, rest)| (Some(label), rest));
    let mut marked = |label: &str, link: Option<Link>| {
        format!("{label}{}", link.map(|it| links.mark(it)).unwrap_or_default())
    };
    let Some(inside) =
        target.strip_prefix('[').and_then(|it| it.strip_suffix(']')).filter(|_| kind.is_empty())
    else {
        let label = label.unwrap_or(target);
        let link = kind.strip_prefix('@').map(|kind| foundry::link(&format!("{kind}.{target}"), label));
        return Some((marked(label, link), rest));
    };
    let roll = inside.split('#').next().unwrap_or_default().trim();
    let is_dice = PlainDice::parse(without_command(roll)).is_some();
    let shown = match label {
        Some(label) if is_dice && PlainDice::all_in(label).next().is_none() => format!("{label} [[{roll}]]"),
        Some(label) => label.to_owned(),
        None if is_dice => format!("[[{roll}]]"),
        None if inside.starts_with('/') => {
            inside.split_once(' ').map_or(inside, |(_, words)| words).to_owned()
        }
        None if format == Format::Html => inside.to_owned(),
        None => {
            let (address, label) = inside.split_once('|').unwrap_or((inside, inside));
            marked(label, address_link(address.trim_end_matches('\\'), label))
        }
    };
    Some((shown, rest))
}
