//! Finds the few labels that a text could start with, among any number.

use super::label::{Label, fold_char};

/// The letters and digits of each label, sorted, with the label's number.
#[derive(Debug, Default)]
pub(super) struct Index(Vec<(Vec<char>, usize)>);

impl Index {
    pub(super) fn of<'a>(labels: impl Iterator<Item = &'a Label>) -> Self {
        let mut entries: Vec<_> = labels.map(|label| letters(label.spelling()).collect()).zip(0..).collect();
        entries.sort_unstable();
        Self(entries)
    }

    /// The numbers of the labels whose letters and digits start those of `text`.
    pub(super) fn candidates(&self, text: &str) -> Vec<usize> {
        let (mut found, mut alike) = (Vec::new(), &self.0[..]);
        for (place, letter) in letters(text).enumerate() {
            alike = &alike[alike.partition_point(|(own, _)| own.get(place) < Some(&letter))..];
            alike = &alike[..alike.partition_point(|(own, _)| own[place] == letter)];
            let ended = alike.iter().take_while(|(own, _)| own.len() == place + 1);
            found.extend(ended.map(|&(_, number)| number));
            if alike.last().is_none_or(|(own, _)| own.len() == place + 1) {
                break;
            }
        }
        found
    }
}

fn letters(text: &str) -> impl Iterator<Item = char> {
    text.chars().flat_map(fold_char).filter(|c| c.is_alphanumeric())
}
