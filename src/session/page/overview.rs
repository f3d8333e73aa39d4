//! What the page shows of a session between statements.

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::Hosted;
use crate::error::Result;
use crate::ir::Definition;
use crate::limits::Limits;
use crate::name::Name;
use crate::session::scope::Scope;
use crate::session::sheets;
use crate::store::{Draft, Section};
use crate::tracker::Variable;
use crate::tracker::initiative::{HIT_POINTS, Initiative};
use crate::value::Number;

/// A longer row of buttons is of no use, and each takes a procedure to be compiled.
const MOST_SHORTCUTS: usize = 200;

/// What the page shows of a session between statements.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Overview {
    prompt: String,
    campaign: String,
    campaigns: Vec<String>,
    has_chat_limits: bool,
    shortcuts: Vec<Shortcut>,
    /// Without the hit points that the order shows.
    gauges: Vec<Gauge>,
    order: Order,
    /// For [`Hosted::restore`], if the session is lost.
    backup: String,
}

/// A procedure, or a roll of the active character.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Shortcut {
    name: String,
    needs_arguments: bool,
}

/// The groups of shortcuts, in the order in which they stand.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Group {
    OfCharacter,
    Procedure,
    OfSheet,
    Table,
}

/// A counter or a deck.
#[derive(Serialize)]
struct Gauge {
    name: String,
    kind: &'static str,
    left: String,
    full: String,
    /// What is left, from 0 to 1.
    share: f64,
}

#[derive(Serialize)]
struct Order {
    round: u64,
    combatants: Vec<Combatant>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Combatant {
    name: String,
    title: String,
    roll: String,
    has_turn: bool,
    hit_points: Option<Gauge>,
    notes: Vec<String>,
}

impl Hosted<'_> {
    /// The session as it is now.
    pub fn overview(&mut self) -> Result<Overview> {
        let (prompt, backup) = (self.0.prompt(), self.back_up());
        let (campaign, campaigns) = (self.0.campaign().to_owned(), self.0.campaigns()?);
        let scope = self.0.scope();
        let order = order(&scope.draft);
        let in_order: FxHashSet<_> =
            order.combatants.iter().filter_map(|it| Some(it.hit_points.as_ref()?.name.as_str())).collect();
        let mut tracked = Variable::tracked(&scope.draft);
        tracked.retain(|(name, _)| !in_order.contains(name.key()));
        let gauges = tracked.iter().filter_map(|(name, variable)| gauge(name, variable)).collect();
        let (has_chat_limits, shortcuts) = (scope.settings.limits == Limits::Chat, shortcuts(&scope));
        Ok(Overview { prompt, campaign, campaigns, has_chat_limits, shortcuts, gauges, order, backup })
    }
}

fn shortcuts(scope: &Scope<'_>) -> Vec<Shortcut> {
    let character = sheets::active_key(&scope.draft).map(|key| Name::new(&key));
    let is_table = |definition: &Definition| {
        definition.source.split_whitespace().nth(2).is_some_and(|word| word.eq_ignore_ascii_case("table"))
    };
    let mut found = Vec::new();
    for key in scope.draft.keys(Section::Procedures) {
        let Ok(Some(definition)) = scope.stored_definition(&Name::new(&key)) else { continue };
        found.push(match &character {
            _ if is_table(&definition) => (Group::Table, key, None),
            Some(character) if definition.name.is_within(character) => {
                (Group::OfCharacter, key, Some(definition))
            }
            _ => (Group::Procedure, key, Some(definition)),
        });
    }
    // Only the active character's rolls are named without their owner.
    let rolls =
        sheets::names(&scope.draft).into_iter().filter_map(|name| Some(name.strip_prefix('.')?.to_owned()));
    found.extend(rolls.filter(|key| !key.contains('.')).map(|key| (Group::OfSheet, key, None)));
    found.sort_by_cached_key(|&(group, ..)| group as usize);
    let shortcut = |(_, name, definition): (Group, String, Option<Definition>)| {
        let program = definition.map(|definition| scope.compile(definition)).transpose().ok()?;
        let needs_arguments = program.is_some_and(|it| it.parameters.iter().any(|it| it.default.is_none()));
        Some(Shortcut { name, needs_arguments })
    };
    found.into_iter().filter_map(shortcut).take(MOST_SHORTCUTS).collect()
}

fn gauge(name: &Name, variable: &Variable) -> Option<Gauge> {
    let (left, full) = variable.level()?;
    let least = if let Variable::Counter(counter) = variable { counter.bounds.least } else { Number::ZERO };
    let above_least = |number: Number| number.to_f64() - least.to_f64();
    Some(Gauge {
        name: name.key().to_owned(),
        kind: variable.kind(),
        left: left.to_string(),
        full: full.to_string(),
        share: above_least(left) / above_least(full).max(f64::MIN_POSITIVE),
    })
}

/// An order that cannot be read is shown as none. `init` says what is wrong with it.
fn order(draft: &Draft) -> Order {
    let initiative = Initiative::read(draft).unwrap_or_default();
    let note = |(note, turns): (&str, Option<u64>)| {
        turns.map_or_else(|| note.to_owned(), |it| format!("{note} ({it})"))
    };
    let combatants = initiative.order().iter().enumerate().map(|(position, combatant)| {
        let name = combatant.name().child(HIT_POINTS);
        let counter =
            Variable::read(draft, &name).ok().flatten().filter(|it| matches!(it, Variable::Counter(_)));
        Combatant {
            name: combatant.name().key().to_owned(),
            title: combatant.title().to_owned(),
            roll: combatant.rank.to_string(),
            has_turn: initiative.turn() == Some(position),
            hit_points: counter.and_then(|counter| gauge(&name, &counter)),
            notes: combatant.notes().map(note).collect(),
        }
    });
    Order { round: initiative.round(), combatants: combatants.collect() }
}
