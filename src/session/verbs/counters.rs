//! `counter`, `deck` and `reset`.

use crate::error::{Code, Error, Result, excerpt};
use crate::ir::NodeId;
use crate::name::Name;
use crate::reply::{Role, Styled};
use crate::roller::Site;
use crate::session::sheets;
use crate::session::stage::Stage;
use crate::store::Section;
use crate::syntax::Cleaned;
use crate::tracker::{Counter, Deck, Variable};
use crate::value::Value;

/// What `counter NAME VALUE` or `deck NAME VALUE` makes, by its verb.
pub(super) fn declared(verb: &str, value: &Value) -> Result<Variable> {
    match (verb, value) {
        ("counter", value) => Counter::new(value.to_number()?).map(Variable::Counter),
        (_, Value::List(cards)) => Ok(Variable::Deck(Deck::new(cards))),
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
    /// `counter NAME FULL` or `deck NAME LIST`.
    pub(super) fn track(
        &mut self,
        verb: &str,
        name: &Name,
        operand: NodeId,
        site: &Site<'_>,
    ) -> Result<Styled> {
        if verb == "counter" && matches!(self.scope.persistent(name), Ok(Some(Variable::Counter(_)))) {
            let typed = site.program.source.slice(site.program.span(operand));
            refuse_change(name, typed).map_err(|error| site.program.blame(operand, error))?;
        }
        let value = self.roll_operand(site.program, operand, site.locals, site)?.value;
        let variable = declared(verb, &value).map_err(|error| site.program.blame(operand, error))?;
        let earlier = self.scope.persistent(name).unwrap_or_default();
        let variable = match (variable, &earlier) {
            (Variable::Counter(new), Some(Variable::Counter(old))) => {
                Variable::Counter(new.spent_like(*old)?)
            }
            (variable, _) => variable,
        };
        self.declare(name, &variable)?;
        let mut said = self.status(name, &variable);
        if let Some(earlier) = earlier.filter(|earlier| earlier.kind() != variable.kind()) {
            let kind = earlier.kind();
            let value = super::brief(&earlier.value());
            said.push(Role::Faint, format_args!(" (in place of a {kind} that held {value})"));
        } else if let Ok(Some(_)) = sheets::variable(&self.scope.draft, name) {
            said.push(Role::Faint, format_args!(" (this hides the character's statistic ${name})"));
        }
        Ok(said)
    }

    /// Stores a counter or a deck, in place of any variable of that name.
    pub(super) fn declare(&mut self, name: &Name, variable: &Variable) -> Result<()> {
        if name.key() == "_" {
            return Err(Error::new(Code::NameTaken, "$_ is always the latest result"));
        }
        sheets::refuse_if_taken(&self.scope.draft, name)?;
        self.scope.variables.insert(name.clone(), None);
        self.store(name, variable)
    }

    /// `counter` or `deck` without a value lists those in a namespace, or all.
    pub(super) fn list_tracked(&mut self, kind: &str, namespace: Option<&Name>) -> Result<Styled> {
        let mut listing = Styled::default();
        for (name, variable) in self.tracked_within(namespace)?.iter().filter(|(_, it)| it.kind() == kind) {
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
        for (name, mut variable) in self.tracked_within(Some(namespace))? {
            variable.reset();
            self.scope.draft.set(Section::Variables, name.key(), Some(variable.encode()));
            said.new_line().append(&self.status(&name, &variable));
        }
        if said.is_empty() {
            let known = self.tracked_within(None)?;
            let names = known
                .iter()
                .flat_map(|(name, _)| [name.key(), name.key().split('.').next().unwrap_or_default()]);
            let cause = format!("there is no counter or deck in {}", excerpt(namespace.key()));
            let error = Error::new(Code::UnknownName, cause).with_help("`counter` and `deck` list them");
            return Err(error.suggesting(namespace.key(), names));
        }
        Ok(said)
    }

    fn tracked_within(&self, namespace: Option<&Name>) -> Result<Vec<(Name, Variable)>> {
        let is_wanted = |name: &Name| namespace.is_none_or(|namespace| name.is_within(namespace));
        self.scope
            .draft
            .fault()
            .cloned()
            .map_or_else(|| Ok(Variable::tracked(&self.scope.draft, is_wanted)), Err)
    }
}
