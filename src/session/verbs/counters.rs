//! `counter`, `deck` and `reset`.

use super::counter_form::{CounterForm, CounterNumber};
use super::{brief, name_at};
use crate::error::{Code, Error, Result, excerpt};
use crate::ir::{Levels, Namespaces, NodeId, Word};
use crate::name::Name;
use crate::reply::{Role, Roll, Styled};
use crate::roller::Site;
use crate::session::scope::Scope;

use crate::session::stage::Stage;
use crate::syntax::Cleaned;
use crate::tracker::initiative::Initiative;
use crate::tracker::{Counter, Deck, Variable};
use crate::value::{Number, Value};

/// What `deck NAME VALUE` makes.
pub(super) fn deck_of(value: &Value) -> Result<Variable> {
    match value {
        Value::List(cards) => Ok(Variable::Deck(Deck::new(cards))),
        _ => Err(Error::new(Code::Arguments, "a deck is made from a list of cards")
            .with_help("write one such as `[1..20]`, `[\"hit\": 3, \"miss\"]` or `$cards.standard`")),
    }
}

/// `counter hp +5` looks like healing, but would make 5 the full value.
fn refuse_change(name: &Name, typed: &str) -> Result<()> {
    let cleaned = Cleaned::new(typed);
    let Some((sign @ ("+" | "-"), amount)) = cleaned.text().split_at_checked(1) else { return Ok(()) };
    let (name, amount) = (excerpt(name.key()), excerpt(amount.trim()));
    Err(Error::new(
        Code::Ambiguous,
        format!("`counter` sets the full value of ${name}, but this looks like a change"),
    )
    .with_help(format!(
        "write `${name} {sign}= {amount}` to change what is left, or a full value without a sign"
    )))
}

impl Stage<'_> {
    /// `counter NAME …`
    pub(super) fn declare_counter(
        &mut self,
        word: &Word,
        form: &CounterForm,
        site: &Site<'_>,
    ) -> Result<Styled> {
        let name = self.owned_name(word, site)?;
        let earlier = self.scope.persistent(&name).unwrap_or_default();
        let old = if let Some(Variable::Counter(old)) = earlier { Some(old) } else { None };
        if let (Levels::Full(CounterNumber { span, .. }), Some(_)) = (&form.levels, old) {
            refuse_change(&name, site.program.source.slice(*span))
                .map_err(|error| site.blame(*span, error))?;
        }
        let mut remarks = Vec::new();
        let counter = self.counter(form, old, &mut remarks, site)?;
        let replaced = old.filter(|&old| old != counter && !matches!(form.levels, Levels::Full(_)));
        remarks.extend(replaced.map(|old| format!("replaced {}/{}", old.left, old.bounds.full)));
        let counter = Variable::Counter(counter);
        if earlier.is_none() {
            Initiative::adopt(&mut self.scope.draft, &name, &counter, name != name_at(word, site)?);
        }
        self.declare_in_place_of(&name, &counter, earlier, remarks)
    }

    /// Rolls the numbers of a counter that takes the place of any `old` one.
    pub(super) fn counter(
        &mut self,
        form: &CounterForm,
        old: Option<Counter>,
        remarks: &mut Vec<String>,
        site: &Site<'_>,
    ) -> Result<Counter> {
        let (least, levels) = form.try_map(|part| {
            let Roll { value, thrown, .. } = match part.node {
                Some(node) => self.roll_operand(node, site)?,
                None => self.roll_span(part.span, site)?,
            };
            let faces = thrown.iter().filter(|it| it.is_fresh && it.is_kept).map(|it| it.value.to_string());
            let faces = Vec::from_iter(faces).join(", ");
            remarks.extend((!faces.is_empty()).then(|| format!("rolled {}", excerpt(&faces))));
            whole(&value, remarks).map_err(|error| site.blame(part.span, error))
        })?;
        Counter::declared(least, levels, old)
    }

    /// `deck NAME LIST`
    pub(super) fn declare_deck(&mut self, word: &Word, cards: NodeId, site: &Site<'_>) -> Result<Styled> {
        let name = &self.owned_name(word, site)?;
        let value = self.roll_operand(cards, site)?.value;
        let deck = deck_of(&value).map_err(|error| site.program.blame(cards, error))?;
        let earlier = self.scope.persistent(name).unwrap_or_default();
        let replaced = earlier.as_ref().filter(|earlier| earlier.kind() == deck.kind() && **earlier != deck);
        let remark = replaced.and_then(Variable::level).map(|(left, size)| format!("replaced {left}/{size}"));
        self.declare_in_place_of(name, &deck, earlier, Vec::from_iter(remark))
    }

    fn declare_in_place_of(
        &mut self,
        name: &Name,
        variable: &Variable,
        earlier: Option<Variable>,
        mut remarks: Vec<String>,
    ) -> Result<Styled> {
        match earlier {
            Some(earlier) if earlier.kind() == variable.kind() => {}
            Some(earlier) => {
                remarks.push(format!("replaced a {} that held {}", earlier.kind(), brief(&earlier.value())));
                Initiative::release(&mut self.scope.draft, name);
            }
            None => {
                remarks.extend(self.what_a_new_name_hides(name).or_else(|| self.unowned_counter_remark(name)))
            }
        }
        self.declare(name, variable)?;
        let mut said = self.status(name, variable);
        if !remarks.is_empty() {
            said.push(Role::Faint, format_args!(" ({})", remarks.join("; ")));
        }
        Ok(said)
    }

    /// Tells a person that a counter without an owner is not the active character's, so that their rest leaves it alone.
    fn unowned_counter_remark(&self, name: &Name) -> Option<String> {
        let own = self
            .scope
            .of_active_character(name)
            .filter(|_| self.scope.memory.is_interactive && name.owner().is_none())?;
        Some(format!("nobody's; the character's own would be `{own}`"))
    }

    /// Stores a variable, in place of any of that name.
    pub(super) fn declare(&mut self, name: &Name, variable: &Variable) -> Result<()> {
        if name.key() == "_" {
            return Err(Error::new(Code::NameTaken, "$_ is always the latest result"));
        }
        self.scope.refuse_if_taken(name)?;
        self.scope.variables.insert(name.clone(), None);
        self.store(name, variable)
    }

    /// `counter` or `deck` without a value lists those in a namespace, or all.
    pub(super) fn list_tracked(&mut self, kind: &str, namespace: Option<&Name>) -> Result<Styled> {
        let mut listing = Styled::default();
        let tracked = match namespace {
            Some(namespace) => self.scope.tracked_within(namespace)?,
            None => Variable::tracked(self.scope.draft.readable()?),
        };
        for (name, variable) in tracked.iter().filter(|(_, it)| it.kind() == kind) {
            listing.new_line().append(&self.status(name, variable));
        }
        let example = if kind == "counter" { "44" } else { "[1..20]" };
        match namespace.map(|name| excerpt(name.key())) {
            _ if !listing.is_empty() => Ok(listing),
            Some(name) => Err(Error::new(Code::UnknownName, format!("there is no {kind} {name}"))
                .with_help(format!("`{kind} {name} {example}` makes one"))),
            None => Ok(Styled::of(
                Role::Plain,
                format_args!("There are no {kind}s yet: `{kind} NAME {example}` makes one"),
            )),
        }
    }

    pub(super) fn reset(&mut self, namespace: &Name) -> Result<Styled> {
        let mut said = Styled::default();
        for (name, mut variable) in self.scope.tracked_within(namespace)? {
            variable.reset();
            variable.write(&mut self.scope.draft, &name);
            said.new_line().append(&self.status(&name, &variable));
        }
        if said.is_empty() {
            let known = Variable::tracked(&self.scope.draft);
            let names = known
                .iter()
                .flat_map(|(name, _)| [name.key(), name.key().split('.').next().unwrap_or_default()]);
            let cause = format!("there is no counter or deck in {}", excerpt(namespace.key()));
            let error = Error::new(Code::UnknownName, cause).with_help("`counter` and `deck` list them");
            return Err(error.suggesting(namespace.key(), names));
        }
        Ok(said)
    }
}

impl Scope<'_> {
    /// A group has those of all its members. A namespace without counters or decks is looked for in the active character's.
    pub(in crate::session) fn tracked_within(&self, namespace: &Name) -> Result<Vec<(Name, Variable)>> {
        let mut found = Variable::tracked_within(self.draft.readable()?, namespace);
        for member in self.group(namespace).unwrap_or_default() {
            found.extend(Variable::tracked_within(&self.draft, &member.name));
        }
        Ok(match self.of_active_character(namespace) {
            Some(own) if found.is_empty() => Variable::tracked_within(&self.draft, &own),
            _ => found,
        })
    }
}

/// A number for a counter, which is rounded down. That is added to `remarks`.
pub(super) fn whole(value: &Value, remarks: &mut Vec<String>) -> Result<Number> {
    let number = value.to_number()?;
    let whole = Number::from(number.floor());
    remarks.extend((whole != number).then(|| format!("{number} rounded down")));
    Ok(whole)
}
