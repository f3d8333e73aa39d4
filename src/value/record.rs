//! Records: named fields, which add up field by field.

use std::cmp::Ordering;
use std::fmt::{self, Write};
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use rustc_hash::FxBuildHasher;

use super::{Number, Value};
use crate::error::{Code, Error, Result, excerpt};
use crate::name::Name;

const MOST_FIELDS: usize = 200;
/// The one field of a creature.
const CREATURE: &str = "creature";

/// Named numbers, truths and texts, such as `{hits: 2, banes: 1}`.
///
/// Records with the same fields are equal whatever their order.
#[derive(Clone, Debug)]
pub struct Record {
    fields: Arc<Fields>,
}

#[derive(Clone, Debug)]
struct Fields {
    /// In the order written.
    entries: Vec<(Name, Value)>,
    label: Option<Arc<str>>,
}

impl Record {
    /// A list counts as its sum.
    pub(crate) fn new(mut entries: Vec<(Name, Value)>) -> Result<Self> {
        check_size(entries.len())?;
        for index in 0..entries.len() {
            entries[index].1 = entries[index].1.total()?;
            let (name, value) = &entries[index];
            let problem = match value {
                Value::Record(_) => "cannot hold another record",
                _ if entries[..index].iter().any(|(earlier, _)| earlier == name) => "is given twice",
                _ => continue,
            };
            return Err(calculation(format!("the field `{}` {problem}", excerpt(name.key()))));
        }
        Ok(Self::of(entries))
    }

    fn of(entries: Vec<(Name, Value)>) -> Self {
        Self { fields: Arc::new(Fields { entries, label: None }) }
    }

    /// The same record, printed as `label`, as a playing card is.
    pub(crate) fn labelled(mut self, label: &str) -> Self {
        Arc::make_mut(&mut self.fields).label = Some(label.into());
        self
    }

    /// The creature that it stands for, if it is one.
    fn creature(&self) -> Option<Name> {
        let is_creature = matches!(&self.fields.entries[..], [(field, _)] if field.key() == CREATURE);
        self.label().filter(|_| is_creature).map(Name::new)
    }

    pub(crate) fn label(&self) -> Option<&str> {
        self.fields.label.as_deref()
    }

    /// The names, in lower case, and values of the fields, in the order written.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &Value)> + Clone {
        self.fields.entries.iter().map(|(name, value)| (name.key(), value))
    }

    /// The fields with their names as they were typed.
    pub(crate) fn spelled(&self) -> impl Iterator<Item = &(Name, Value)> {
        self.fields.entries.iter()
    }

    /// The value of a field. Case does not matter.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.find(&Name::new(name))
    }

    fn find(&self, name: &Name) -> Option<&Value> {
        self.fields.entries.iter().find(|(own, _)| own == name).map(|(_, value)| value)
    }

    /// A record of one field, whose name was computed.
    pub(super) fn with_field_named(name: &Value, value: Value) -> Result<Self> {
        match name.as_text().filter(|text| !text.contains('.')).and_then(Name::parse) {
            Some(name) => Self::new(vec![(name, value)]),
            None => Err(Error::new(
                Code::Calculation,
                format!("`{}` cannot name a field", excerpt(&name.to_string())),
            )
            .with_help("a name has letters, digits and `_`, and starts with no digit")),
        }
    }

    pub(super) fn field(&self, name: &Name) -> Result<Value> {
        self.find(name).cloned().ok_or_else(|| {
            if let Some(creature) = self.creature() {
                let message = format!("{} has no `{}`", excerpt(creature.key()), excerpt(name.key()));
                return Error::new(Code::UnknownName, message);
            }
            let names = || self.iter().map(|(name, _)| name);
            let help = match names().collect::<Vec<_>>().join(", ") {
                all if all.is_empty() => "it has no fields yet".to_owned(),
                all => format!("its fields are {}", excerpt(&all)),
            };
            Error::new(Code::UnknownName, format!("this record has no field `{}`", excerpt(name.key())))
                .with_help(help)
                .suggesting(name.key(), names())
        })
    }

    /// A record with a 0 for each field that holds a number in any of `records`.
    pub(super) fn blank<'a>(records: impl Iterator<Item = &'a Self>) -> Result<Option<Self>> {
        let mut entries: Vec<(Name, Value)> = Vec::new();
        for (name, value) in records.filter(|it| it.label().is_none()).flat_map(|it| &it.fields.entries) {
            if matches!(value, Value::Number(_)) && entries.iter().all(|(known, _)| known != name) {
                entries.push((name.clone(), Value::ZERO));
                check_size(entries.len())?;
            }
        }
        Ok((!entries.is_empty()).then(|| Self::of(entries)))
    }

    pub(super) fn plus(&self, other: &Self) -> Result<Self> {
        self.merged(other, |name, own, added| Ok(number(name, own)?.plus(number(name, added)?)?.into()))
    }

    /// Combines the fields that both have. One that only a single record has is taken as it is.
    pub(super) fn merged(
        &self,
        other: &Self,
        combine: fn(&Name, &Value, &Value) -> Result<Value>,
    ) -> Result<Self> {
        let mut entries = self.fields.entries.clone();
        for (name, value) in &other.fields.entries {
            match entries.iter_mut().find(|(own, _)| own == name) {
                Some((_, own)) => *own = combine(name, own, value)?,
                None => entries.push((name.clone(), value.clone())),
            }
        }
        check_size(entries.len())?;
        Ok(Self::of(entries))
    }

    /// Changes the number in every field.
    pub(super) fn map(&self, change: impl Fn(Number) -> Result<Number>) -> Result<Self> {
        let changed =
            |(name, value): &(Name, Value)| Ok((name.clone(), change(number(name, value)?)?.into()));
        self.fields.entries.iter().map(changed).collect::<Result<_>>().map(Self::of)
    }

    /// An arbitrary but fixed order, in which a field that holds 0 is as good as absent.
    pub(super) fn rank(&self, other: &Self) -> Ordering {
        let own = self
            .fields
            .entries
            .iter()
            .map(|(name, value)| (name, value.rank(other.find(name).unwrap_or(&Value::ZERO))));
        let lacking = other.fields.entries.iter().filter(|(name, _)| self.find(name).is_none());
        let orders = own.chain(lacking.map(|(name, value)| (name, Value::ZERO.rank(value))));
        let first_difference = orders.filter(|(_, order)| order.is_ne()).min_by_key(|(name, _)| name.key());
        // The two jokers differ only in their labels.
        first_difference.map_or_else(|| self.label().cmp(&other.label()), |(_, order)| order)
    }

    /// About the memory that it holds.
    pub(super) fn bytes(&self) -> usize {
        self.iter().map(|(name, value)| size_of::<(Name, Value)>() + name.len() + value.text_bytes()).sum()
    }
}

/// A creature is a namespace as a value. Like a card, it is a record that prints as its label, so it can
/// be passed, listed, drawn and stored with no rules of its own.
impl Value {
    pub(crate) fn creature(name: &Name) -> Self {
        Record::of(vec![(Name::new(CREATURE), name.key().into())]).labelled(name.key()).into()
    }

    pub(crate) fn has_creature(&self) -> bool {
        match self {
            Self::List(list) => list.iter().any(Self::has_creature),
            _ => self.as_creature().is_some(),
        }
    }

    /// The creature that it is. A list of one, as `draw` gives, counts as its element.
    pub(crate) fn as_creature(&self) -> Option<Name> {
        match self {
            Self::Record(record) => record.creature(),
            Self::List(list) if let [only] = list.items() => only.value.as_creature(),
            _ => None,
        }
    }
}

fn calculation(message: String) -> Error {
    Error::new(Code::Calculation, message)
}

fn number(name: &Name, value: &Value) -> Result<Number> {
    let refusal = || calculation(format!("the field `{}` holds text, not a number", excerpt(name.key())));
    value.scalar_number().ok_or_else(refusal)
}

fn check_size(fields: usize) -> Result<()> {
    if fields > MOST_FIELDS {
        return Err(Error::new(Code::Limit, format!("a record has more than {MOST_FIELDS} fields")));
    }
    Ok(())
}

/// A creature is a labelled record too, and has words of its own for this.
pub(crate) fn card_is_no_number(card: &Value) -> Error {
    if let Some(Err(error)) = card.has_creature().then(|| card.to_number()) {
        return error;
    }
    calculation("a card is not a number".to_owned())
        .with_help("take its rank: `$card.rank`, or `for card in $hand do $card.rank end`")
}

pub(crate) fn records_have_no_order() -> Error {
    calculation("a record is neither above nor below anything".to_owned())
        .with_help("compare a field, as in `$a.hits > $b.hits`, or `sort by` one")
}

impl PartialEq for Record {
    fn eq(&self, other: &Self) -> bool {
        let (own, theirs) = (&self.fields.entries, &other.fields.entries);
        own.len() == theirs.len()
            && self.label() == other.label()
            && (own == theirs || own.iter().all(|(name, value)| other.find(name) == Some(value)))
    }
}

impl Eq for Record {}

impl Hash for Record {
    fn hash<H: Hasher>(&self, state: &mut H) {
        // A sum does not depend on the order. Squaring keeps `{a: 1, b: 2}` apart from `{a: 2, b: 1}`.
        let each = self.fields.entries.iter().map(|entry| FxBuildHasher.hash_one(entry).wrapping_pow(2));
        state.write_u64(each.fold(0, u64::wrapping_add));
    }
}

impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(label) = self.label() {
            return f.write_str(label);
        }
        f.write_char('{')?;
        for (index, (name, value)) in self.fields.entries.iter().enumerate() {
            write!(f, "{}{name}: ", if index == 0 { "" } else { ", " })?;
            match value {
                Value::Text(text) => write_quoted(f, text)?,
                _ => value.fmt(f)?,
            }
        }
        f.write_char('}')
    }
}

fn write_quoted(f: &mut fmt::Formatter<'_>, text: &str) -> fmt::Result {
    f.write_char('"')?;
    for c in text.chars() {
        match c {
            '\n' => f.write_str("\\n"),
            '\t' => f.write_str("\\t"),
            '"' | '\\' | '{' => write!(f, "\\{c}"),
            _ => f.write_char(c),
        }?;
    }
    f.write_char('"')
}
