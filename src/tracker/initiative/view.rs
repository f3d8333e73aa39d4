//! The order of turns as text and as JSON.

use serde_json::{Value as Json, json};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::{Combatant, HIT_POINTS, Initiative};
use crate::reply::{Role, Styled};
use crate::store::Draft;
use crate::tracker::variable::{Variable, json_number};

const ROW_WIDTH: usize = 80;
const WIDEST_NAME: usize = 24;
const WIDEST_RANK: usize = 18;

impl Combatant {
    /// `prone, frightened (2 turns)`
    pub(crate) fn notes_as_text(&self) -> String {
        let notes = self.notes().map(|(note, turns)| match turns {
            None => note.to_owned(),
            Some(1) => format!("{note} (1 turn)"),
            Some(turns) => format!("{note} ({turns} turns)"),
        });
        Vec::from_iter(notes).join(", ")
    }

    /// Its hit points and its notes, with as many other counters as `room` columns have space for.
    pub(crate) fn details(&self, draft: &Draft, room: usize) -> Styled {
        let (namespace, notes) = (format!("{}.", self.name().key()), self.notes_as_text());
        let statuses = Variable::tracked_within(draft, &self.name()).into_iter().map(|(name, variable)| {
            let own = name.key().strip_prefix(&namespace).unwrap_or(name.key());
            (own == HIT_POINTS, variable.status(own))
        });
        let mut statuses: Vec<_> = statuses.collect();
        let columns = |text: &str| if text.is_empty() { 0 } else { "  ".len() + text.width() };
        let mut needed = columns(&notes) + statuses.iter().map(|(_, it)| columns(it.as_str())).sum::<usize>();
        let mut more = "";
        while needed + more.width() > room
            && let Some(last) = statuses.iter().rposition(|(is_hit_points, _)| !is_hit_points)
        {
            needed -= columns(statuses.remove(last).1.as_str());
            more = "  …";
        }
        let mut details = Styled::default();
        statuses.iter().for_each(|(_, status)| _ = details.plain("  ").append(status));
        details.push(Role::Faint, more);
        if !notes.is_empty() {
            details.plain("  ").push(Role::Text, notes);
        }
        details
    }
}

impl Initiative {
    /// `Round 1: goblin1  hp 7/7  (then aria)`
    pub(crate) fn turn_line(&self, position: usize, draft: &Draft) -> Styled {
        let mut line = Styled::of(Role::Plain, format_args!("Round {}: ", self.round));
        line.push(Role::Heading, self.order[position].title());
        let next = self.next_standing(draft).filter(|&next| next != position);
        let then = next.map(|next| format!("  (then {})", self.order[next].title())).unwrap_or_default();
        let room = ROW_WIDTH.saturating_sub(line.as_str().width() + then.width());
        line.append(&self.order[position].details(draft, room)).push(Role::Faint, then);
        line
    }

    pub(crate) fn listing(&self, draft: &Draft) -> Styled {
        let mut listing = match self.round {
            _ if self.order.is_empty() => {
                Styled::of(Role::Plain, "Nobody is in the order: `init add aria 1d20+2` adds someone")
            }
            0 => Styled::of(Role::Plain, "Not started: `init next` begins round 1"),
            round => Styled::of(Role::Heading, format_args!("Round {round}")),
        };
        let cut = |text: &str, width| fitted(Styled::of(Role::Text, text), width).as_str().to_owned();
        let cells = self
            .order
            .iter()
            .map(|it| [cut(&it.rank.to_string(), WIDEST_RANK), cut(it.title(), WIDEST_NAME)]);
        let cells: Vec<_> = cells.collect();
        let widths = [0, 1].map(|column| cells.iter().map(|row| row[column].width()).max().unwrap_or(0));
        let turn = self.turn();
        for (position, (combatant, [rank, name])) in self.order.iter().zip(&cells).enumerate() {
            let (mark, role) = match turn == Some(position) {
                true => ('>', Role::Heading),
                false => (' ', if combatant.has_fallen(draft) { Role::Faint } else { Role::Text }),
            };
            let mut row =
                Styled::of(role, format_args!("{mark} {:1$}{rank}  {name}", "", widths[0] - rank.width()));
            let details =
                combatant.details(draft, ROW_WIDTH - "> ".len() - widths[0] - "  ".len() - widths[1]);
            if !details.is_empty() {
                row.plain(" ".repeat(widths[1] - name.width())).append(&details);
            }
            listing.new_line().append(&fitted(row, ROW_WIDTH));
        }
        listing
    }

    /// The whole order, for a JSON reply.
    pub(crate) fn as_json(&self, draft: &Draft) -> Json {
        let row = |combatant: &Combatant| {
            let tracked = Variable::tracked_within(draft, &combatant.name());
            let counters: Vec<_> = tracked.iter().map(|(name, it)| it.status_as_json(name)).collect();
            let roll = json_number(combatant.rank.roll);
            let notes: Vec<_> = combatant.notes().map(|(note, _)| note).collect();
            let name = combatant.name().to_string();
            let mut row = json!({ "name": name, "roll": roll, "counters": counters, "notes": notes });
            let timed = combatant.notes().filter_map(|(note, turns)| Some((note, turns?)));
            let extras = [
                ("title", Some(combatant.title()).filter(|&title| title != name).map(Json::from)),
                ("card", combatant.rank.card.as_ref().map(|card| json!(card.label))),
                ("turns_left", Some(Json::from_iter(timed)).filter(|it| *it != json!({}))),
                ("fallen", combatant.has_fallen(draft).then_some(json!(true))),
            ];
            for (field, value) in extras {
                if let Some(value) = value {
                    row[field] = value;
                }
            }
            row
        };
        let turn = self.turn().map(|position| self.order[position].name().to_string());
        json!({ "round": self.round, "turn": turn, "order": Vec::from_iter(self.order.iter().map(row)) })
    }
}

/// `text`, cut short with `…` if it is wider than `width` columns.
fn fitted(mut text: Styled, width: usize) -> Styled {
    if text.as_str().width() > width {
        let mut used = 0;
        let end = text.as_str().char_indices().find(|&(_, c)| {
            used += c.width().unwrap_or(1);
            used >= width
        });
        text.truncate(end.map_or(usize::MAX, |(end, _)| end));
        text.push(Role::Faint, '…');
    }
    text
}
