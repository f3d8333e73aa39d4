//! One line of a table that is typed or pasted as text.

use super::dice::PlainDice;
use super::faces::{FaceRange, OPEN, is_dash, number};
use crate::spelling::split_digits;

#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    pub(super) number: usize,
    /// Without the spaces, or a Markdown table's pipes, at its ends.
    pub(super) text: &'a str,
    pub(super) indent: usize,
    /// Whether its indent has a tab.
    has_tab: bool,
    pub(super) follows_blank: bool,
    /// Whether it is the first under a column's header, and so no title.
    pub(super) follows_header: bool,
    /// Whether `====` or `----` beneath makes it a title.
    pub(super) is_underlined: bool,
    /// Whether some line near it starts like `1-50%`. Then `100%` is a face too, and not a share.
    is_percentile: bool,
}

/// What stands between a row's faces and its text.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Separator {
    /// One space or nothing, as after any number in a sentence.
    Space,
    Dash,
    /// A colon, full stop, bracket, pipe or tab, or several spaces.
    Mark,
}

/// A line that starts with faces.
#[derive(Clone, Copy)]
pub(super) struct NumberedLine<'a> {
    pub(super) line: Line<'a>,
    /// The first of its faces, if it lists several that do not join up.
    pub(super) faces: FaceRange,
    /// Such a list as it is written: `2, 12`.
    pub(super) list: Option<&'a str>,
    pub(super) separator: Separator,
    pub(super) text: &'a str,
}

/// The lines that hold something. A rule such as `|---|---|` holds nothing.
pub(super) fn lines<'a>(numbered: impl IntoIterator<Item = (usize, &'a str)>) -> Vec<Line<'a>> {
    let mut lines = Vec::<Line>::new();
    let mut follows_blank = false;
    let (mut follows_rule, mut rules) = (false, 0);
    for (number, raw) in numbered {
        let start = raw.trim_start_matches(|c: char| c.is_whitespace() || "\u{feff}\u{200b}".contains(c));
        let text = match start.strip_prefix('|') {
            Some(cells) => cells.trim_end().trim_end_matches('|').trim(),
            None => start.trim_end(),
        };
        if text.chars().all(|c| " |:=".contains(c) || c == '-') && text != "-" {
            follows_blank |= text.is_empty();
            let is_first = lines.len() == 1;
            if let Some(last) = lines.last_mut().filter(|_| !follows_blank && is_rule(start.trim_end())) {
                // Amid a list, a line of dashes is a divider and makes no title.
                last.is_underlined = is_first || last.follows_blank || text.starts_with('=');
            }
            follows_rule |= is_rule(text) && !lines.is_empty();
        } else {
            let indent = raw[..raw.len() - start.len()].chars().count();
            rules += usize::from(std::mem::take(&mut follows_rule));
            let follows_blank = std::mem::take(&mut follows_blank);
            lines.push(Line {
                number,
                text,
                indent,
                has_tab: raw.starts_with('\t'),
                follows_blank,
                follows_header: false,
                is_underlined: false,
                is_percentile: false,
            });
        }
    }
    let is_percentile = lines.iter().filter(|line| line.text.contains('%')).any(|line| {
        FaceRange::at_start(line.without_bullet())
            .is_some_and(|(faces, rest)| faces.is_range() && rest.starts_with('%'))
    });
    // If there is a rule under every line, they are dividers. The last line has no rows to be the title of.
    let (divides_all, last) = (rules > 1 && rules + 1 == lines.len(), lines.last().map(|line| line.number));
    for line in &mut lines {
        line.is_underlined &= !divides_all && Some(line.number) != last;
        line.is_percentile = is_percentile;
    }
    lines
}

pub(super) fn is_rule(text: &str) -> bool {
    text.len() > 2 && text.chars().all(|c| c == '=' || c == '-')
}

pub(super) fn starts_with_faces(text: &str) -> bool {
    NumberedLine::alone(text).is_some()
}

impl<'a> Line<'a> {
    pub(super) fn start(self) -> Option<NumberedLine<'a>> {
        let written = self.without_bullet();
        let (faces, rest) = FaceRange::at_start(written)?;
        let (faces, list, rest) = match face_list(faces, rest) {
            Some((Some(joined), rest)) => (joined, None, rest),
            Some((None, rest)) => (faces, Some(&written[..written.len() - rest.len()]), rest),
            None => (faces, None, rest),
        };
        let rest = rest.strip_prefix('%').filter(|_| self.is_percentile).unwrap_or(rest);
        let after_space = rest.trim_start();
        let (separator, text) = if let Some(text) = after_space.strip_prefix([':', '|']) {
            (Separator::Mark, text)
        } else if let Some(text) = rest.strip_prefix(['.', ')']).filter(|text| number(text).is_none()) {
            (Separator::Mark, text)
        } else if let Some(text) = after_space.strip_prefix(is_dash).filter(|text| !is_signed(rest, text)) {
            (Separator::Dash, text)
        } else if rest.is_empty() || rest.starts_with(char::is_whitespace) {
            let is_wide =
                rest.starts_with('\t') || rest.chars().take_while(|c| c.is_whitespace()).count() > 1;
            (if is_wide { Separator::Mark } else { Separator::Space }, rest)
        } else {
            return None;
        };
        Some(NumberedLine { line: self, faces, list, separator, text: text.trim_start() })
    }

    pub(super) fn is_title(self) -> bool {
        let is_heading = self.text.strip_prefix('#').is_some_and(|rest| number(rest).is_none());
        self.is_underlined || is_heading || (self.text.ends_with(':') && self.text.len() < 60)
    }

    /// Whether it starts clearly to the right of `indent`. One space more is a slip.
    pub(super) fn is_indented_from(self, indent: usize) -> bool {
        self.indent > indent + 1 || (self.indent > indent && self.has_tab)
    }

    pub(super) fn has_bullet(self) -> bool {
        self.without_bullet() != self.text
    }

    pub(super) fn without_bullet(self) -> &'a str {
        let after =
            self.text.strip_prefix(['-', '*', '•']).filter(|rest| rest.starts_with(char::is_whitespace));
        after.map_or(self.text, str::trim_start)
    }

    /// The die and the title of a header such as `d100 Creature Type`, but not of `1d4 days.`
    pub(super) fn header(self) -> Option<(PlainDice, &'a str)> {
        let (die, title) = PlainDice::in_header(self.text.trim_start_matches(['#', ' ']))?;
        let title = title.trim_start_matches([':', '|', '-', ' ', '\t']);
        let is_sentence =
            title.starts_with(char::is_lowercase) || (title.ends_with('.') && !title.ends_with(".."));
        (!is_sentence && !title.starts_with(['.', ','])).then_some((die, title))
    }

    /// How many times the header names its die: twice above side-by-side halves.
    pub(super) fn halves(self) -> usize {
        self.header().map_or(1, |(die, _)| {
            PlainDice::all_in(self.text).filter(|(_, it)| it.ends() == die.ends()).count()
        })
    }

    /// Cuts off the row that a line of side-by-side halves ends in, at a wide gap if there is one.
    pub(super) fn split_last_half(self) -> Option<(Self, Self)> {
        let own = self.start();
        let from = self.text.len() - own.map_or(self.text, |own| own.text).len();
        let gaps =
            self.text[from..].rmatch_indices(char::is_whitespace).map(|(at, gap)| from + at + gap.len());
        let halves = gaps.filter_map(|at| {
            let (left, right) =
                (Self { text: &self.text[..at], ..self }, Self { text: &self.text[at..], ..self });
            let start = right.start().filter(|start| !start.text.is_empty())?;
            let is_whole = !left.text.trim_end().ends_with(is_dash);
            (is_whole && own.is_none_or(|own| start.faces.low > own.faces.high)).then_some((left, start))
        });
        let is_wide = |left: &Self| left.text.ends_with("  ") || left.text.ends_with(['\t', '|']);
        let (left, right) = halves.clone().find(|(left, _)| is_wide(left)).or_else(|| {
            halves
                .clone()
                .find(|(_, right)| right.faces.is_range() || right.text.starts_with(char::is_uppercase))
        })?;
        Some((Self { text: left.text.trim_end_matches([' ', '\t', '|']), ..left }, right.line))
    }
}

impl<'a> NumberedLine<'a> {
    /// `text` read with no other line near it, if it starts with faces.
    pub(super) fn alone(text: &'a str) -> Option<Self> {
        lines([(0, text)]).first()?.start()
    }

    pub(super) fn all_faces(self) -> Vec<FaceRange> {
        self.list.and_then(FaceRange::in_cell).unwrap_or(vec![self.faces])
    }

    /// The other reading of `1 - 3 wolves`: row 1, with three wolves.
    pub(super) fn with_dash_as_separator(self) -> Option<Self> {
        let (face, rest) =
            number(self.line.without_bullet()).filter(|_| self.separator == Separator::Space)?;
        let text = rest.strip_prefix(' ')?.strip_prefix(is_dash)?.trim_start();
        Some(Self { faces: FaceRange::one(face), separator: Separator::Dash, text, ..self })
    }

    /// The other reading of `3 -4 to hit`: the face 3, and a minus sign.
    pub(super) fn with_dash_as_sign(self) -> Option<Self> {
        let (face, rest) = number(self.line.without_bullet())?;
        let text = rest.trim_start();
        is_signed(rest, text.strip_prefix(is_dash)?).then_some(Self {
            faces: FaceRange::one(face),
            list: None,
            separator: Separator::Space,
            text,
            ..self
        })
    }

    /// The other reading of `6- miss`: 6 or less.
    pub(super) fn with_dash_as_open_end(self) -> Option<Self> {
        let (high, rest) =
            number(self.line.without_bullet()).filter(|_| self.separator == Separator::Dash)?;
        let text = rest.strip_prefix(is_dash).filter(|text| text.starts_with([' ', '\t', ':', '|']))?;
        let text = text.trim_start().trim_start_matches([':', '|']).trim_start();
        Some(Self { faces: FaceRange { low: -OPEN, high }, separator: Separator::Mark, text, ..self })
    }

    /// Whether a tab or a pipe follows the faces, as in a grid.
    pub(super) fn is_cell(self) -> bool {
        self.line.text[..self.line.text.len() - self.text.len()].contains(['\t', '|'])
    }

    /// Where its text starts, which is where the rest of a wrapped row would.
    pub(super) fn text_column(self) -> usize {
        self.line.indent + self.line.text[..self.line.text.len() - self.text.len()].chars().count()
    }
}

/// Reads on from the first faces of `1,2 A key` or `2, 12: Fog`. Gives them as one range if they join up, and the rest.
fn face_list(first: FaceRange, mut rest: &str) -> Option<(Option<FaceRange>, &str)> {
    let (mut last, mut joins_up) = (first, true);
    while let Some(after_comma) = rest.strip_prefix(',') {
        let (next, after) = FaceRange::at_start(after_comma.trim_start_matches(' '))?;
        let follows = next.low == last.high + 1;
        // These are thousands, as in `1,500 gp`.
        if next.low <= last.high || (!follows && split_digits(after_comma).0.len() > 2) {
            return None;
        }
        (last, joins_up, rest) = (next, joins_up && follows, after);
    }
    // This is a decimal comma, as in `1,5 kg`.
    let is_amount = !joins_up && rest.trim_start().starts_with(char::is_lowercase);
    let joined = joins_up.then_some(FaceRange { low: first.low, high: last.high });
    (last != first && !rest.is_empty() && !is_amount).then_some((joined, rest))
}

/// Whether the dash is a minus sign, as in `3 -2 to hit`.
fn is_signed(before_dash: &str, after_dash: &str) -> bool {
    before_dash.starts_with(char::is_whitespace) && number(after_dash).is_some()
}

/// Adds the next line of a wrapped row, and mends a word that was broken across the two.
pub(super) fn append_wrapped(text: &mut String, next: &str) {
    let last_word = text.rsplit(' ').next().unwrap_or_default();
    match last_word.strip_suffix(['-', '\u{ad}']).filter(|stem| stem.ends_with(char::is_alphanumeric)) {
        Some(stem) if stem.chars().all(char::is_alphabetic) && next.starts_with(char::is_lowercase) => {
            text.pop();
        }
        None if !text.is_empty() => text.push(' '),
        _ => {}
    }
    text.push_str(next);
}
