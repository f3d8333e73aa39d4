//! HTML's tags and comments, which are no part of a row's text.

use crate::table::faces::strip_word;

/// Tags that may stand inside a word.
const INLINE_TAGS: [&str; 9] = ["a", "b", "i", "u", "em", "strong", "span", "sup", "sub"];

/// What takes the place of `tag`: nothing inside a word, and otherwise a space. `rest` follows the tag.
pub(super) fn gap_for(tag: &str, rest: &str) -> &'static str {
    let name = tag.trim_start_matches(['<', '/']);
    // The number of a footnote must not make a 2d61 of `2d6<sup>1</sup>`.
    let is_footnote = strip_word(name, "sup").is_some() && rest.starts_with(char::is_numeric);
    if !is_footnote && INLINE_TAGS.iter().any(|it| strip_word(name, it).is_some()) { "" } else { " " }
}

pub(super) fn without_tags(html: &str) -> String {
    let html = without_comments(html);
    let mut pieces = html.split('<');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let is_tag =
            piece.trim_start_matches(['/', '!']).starts_with(|c: char| c.is_ascii_alphabetic() || c == '-');
        match tag_length(piece).filter(|_| is_tag).map(|length| piece.split_at(length)) {
            Some((tag, rest)) => text.extend([gap_for(tag, rest), rest]),
            None => text.extend(["<", piece]),
        }
    }
    text
}

/// Up to and with the first `>` that is not in a quoted attribute.
fn tag_length(text: &str) -> Option<usize> {
    let mut is_quoted = false;
    let end = text.find(|c| {
        is_quoted ^= c == '"';
        c == '>' && !is_quoted
    });
    Some(end.or(text.find('>'))? + 1)
}

/// `html` with a space for each byte of its comments, so that all else keeps its place.
pub(super) fn without_comments(html: &str) -> String {
    let (mut plain, mut rest) = (String::new(), html);
    while let Some((before, opened)) = rest.split_once("<!--")
        && let Some((comment, after)) = opened.split_once("-->")
    {
        plain.extend([before, &" ".repeat(comment.len() + "<!---->".len())]);
        rest = after;
    }
    plain + rest
}
