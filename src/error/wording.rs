//! Small pieces of the wording of messages.

use std::borrow::Cow;

/// Users' text, cut short enough to quote in a message.
pub(crate) fn excerpt(text: &str) -> Cow<'_, str> {
    const LONGEST: usize = 80;
    match text.char_indices().enumerate().find(|&(count, (_, c))| count == LONGEST || c == '\n') {
        Some((_, (end, _))) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}

/// The candidate that `typed` is most likely a slip for.
pub(crate) fn nearest<S: AsRef<str>>(typed: &str, candidates: impl IntoIterator<Item = S>) -> Option<S> {
    let typed = excerpt(typed).to_lowercase();
    let allowed = (typed.chars().count() / 3).clamp(1, 3);
    candidates
        .into_iter()
        .map(|name| (strsim::osa_distance(&typed, &excerpt(name.as_ref()).to_lowercase()), name))
        .filter(|&(distance, _)| distance <= allowed)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, name)| name)
}

/// `1234567` as `1,234,567`.
pub(crate) fn with_commas(count: u64) -> String {
    match count {
        ..1000 => count.to_string(),
        _ => format!("{},{:03}", with_commas(count / 1000), count % 1000),
    }
}

/// `1 name`, `2 names`
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", with_commas(count as u64), if count == 1 { "" } else { "s" })
}
