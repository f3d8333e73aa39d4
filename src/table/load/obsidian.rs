//! Links to notes, and the rolls of Obsidian's dice roller.

use super::links::{Key, Link, Links, Purpose, Times, anchor};
use super::tree::datasworn;
use crate::table::dice::PlainDice;
use crate::table::faces::{FaceRange, number};

/// What Obsidian's dice roller takes after a `|` that changes only how a roll looks.
const DISPLAY_FLAGS: [&str; 9] =
    ["nodice", "render", "norender", "form", "noform", "paren", "noparen", "none", "signed"];

/// The link of `[label](address)` or `[[address|label]]`, unless it cannot lead to a table.
pub(super) fn address_link(address: &str, label: &str) -> Option<Link> {
    match datasworn::link(address) {
        Some(oracle) if address.contains(':') => return Some(oracle),
        None if address.contains(':') => return None,
        _ => {}
    }
    let address = percent_decoded(address);
    let (note, key) = match address.split_once(['#', '^']) {
        Some((note, _)) if let Some((_, id)) = address.split_once('^') => {
            (note, Key::Block(id.trim().to_lowercase()))
        }
        Some((note, headings)) => (note, Key::Heading(anchor(headings.rsplit('#').next()?))),
        None => (&*address, Key::Note),
    };
    let purpose = if matches!(key, Key::Block(_)) { Purpose::Roll } else { Purpose::Page };
    // In a vault, a path such as `World/Oracles/Sky` is a note's, and in Datasworn's first version an oracle's.
    let keys =
        [key].into_iter().chain(datasworn::link(&address).into_iter().flat_map(|link| link.keys)).collect();
    let link =
        Link { note: note.trim().to_owned(), keys, written: address.clone(), purpose, ..Link::default() };
    FaceRange::in_cell(label).is_none().then_some(link)
}

fn percent_decoded(address: &str) -> String {
    let mut pieces = address.split('%');
    let mut bytes = pieces.next().unwrap_or_default().as_bytes().to_vec();
    for piece in pieces {
        match piece.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            Some(byte) => bytes.extend([byte].iter().chain(&piece.as_bytes()[2..])),
            None => bytes.extend(b"%".iter().chain(piece.as_bytes())),
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

/// The text of a code span. Obsidian's dice roller rolls those that start with `dice:`.
pub(super) fn dice_code(code: &str, links: &mut Links) -> String {
    let Some(formula) =
        ["dice:", "dice+:", "dice-:", "dice-mod:"].iter().find_map(|it| code.strip_prefix(it))
    else {
        return code.to_owned();
    };
    let formula = formula.replace("\\|", "|");
    let is_flag = |part: &&str| DISPLAY_FLAGS.contains(&part.trim()) || part.starts_with("text(");
    let formula = Vec::from_iter(formula.split('|').filter(|part| !is_flag(part))).join("|");
    let formula = formula.trim();
    if PlainDice::parse(formula).is_some() {
        return formula.to_owned();
    }
    match table_roller(formula) {
        Some(link) => links.mark(link),
        None => {
            format!("dice: {formula}{}", links.mark(Link { written: formula.to_owned(), ..Link::default() }))
        }
    }
}

/// `3[[Note#^id]]|Header`: how many rows, the table, and one of its columns.
fn table_roller(formula: &str) -> Option<Link> {
    let (count, rest) = formula.split_at(formula.find('[')?);
    let (address, option) = match rest.strip_prefix("[[") {
        Some(inside) => inside.split_once("]]")?,
        None => rest.split_once("](")?.1.split_once(')')?,
    };
    let link = address_link(address.split('|').next()?, "")?;
    let option = option.trim_start_matches('|').trim();
    let column = match link.keys[..] {
        [Key::Block(_), ..] if option != "xy" => Some(option.to_owned()).filter(|column| !column.is_empty()),
        // Without a block id it picks among the parts of a note, which are rows only if it asks for lines.
        _ if matches!(option, "line" | "listItem") => None,
        _ => return None,
    };
    let times = match count.trim().trim_end_matches(['d', 'D']) {
        "" | "1" => Times::Once,
        count if let Some((count, "")) = number(count) => Times::Repeated(count.to_string()),
        count => Times::Repeated(PlainDice::parse(count)?.to_string()),
    };
    Some(Link { replaces: Some(link.written.clone()), purpose: Purpose::Roll, times, column, ..link })
}
