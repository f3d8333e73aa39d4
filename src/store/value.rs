//! Values as JSON.
//!
//! Whole numbers, truths and texts are themselves, and any other number is `{"number":"7/3"}`.
//! A list is an array, in which dice of one kind stand together: `[{"die":"d6","bonus":3,"shows":[7,8]},2]`.
//! A die with custom faces has the array of them as its `die`, or if some are repeated
//! `{"faces":[0,1],"copies":[4,1]}`, which the first release refuses and so cannot misread.
//! A list that does not show what it stands for, such as the totals of rolls, is `{"list":[12,9],"means":"sum"}`.
//! A record is `{"record":{"hits":2}}`, with a `label` if it is a card.

use std::sync::Arc;

use serde_json::Value as Json;

use crate::error::{Code, Error, Result, excerpt};
use crate::limits::{self, Limits};
use crate::name::Name;
use crate::pool::rules;
use crate::value::{Die, Faces, Item, List, Meaning, Number, Record, Traits, Value};

const MEANINGS: [(Meaning, &str); 4] = [
    (Meaning::Sum, "sum"),
    (Meaning::Hand, "hand"),
    (Meaning::Results, "results"),
    (Meaning::Elements, "elements"),
];

/// About the most memory that writing a value takes, through all its copies as JSON and as text.
pub(crate) fn bytes_to_store(value: &Value) -> usize {
    const ELEMENT: usize = 256;
    const TEXT_BYTE: usize = 32;
    let Value::List(list) = value else { return ELEMENT + TEXT_BYTE * value.text_bytes() };
    let kinds = list.items().chunk_by(|a, b| a.die == b.die).filter_map(|run| run[0].die.as_ref());
    let faces = kinds.map(|die| match &die.faces {
        Faces::Custom(_) => 4 * ELEMENT + die.faces.iter().map(|face| bytes_to_store(&face)).sum::<usize>(),
        _ => 4 * ELEMENT,
    });
    // Stops at the memory limit, so that a huge value is not walked to its end.
    let mut parts = list.iter().map(bytes_to_store).chain(faces);
    parts
        .try_fold(0, |sum, part| Some(sum + part).filter(|&sum| sum < limits::MEMORY_BYTES))
        .unwrap_or(limits::MEMORY_BYTES)
}

pub(crate) fn encode_value(value: &Value) -> Json {
    match value {
        Value::Number(number) => {
            number.to_integer().map_or_else(|| object("number", format!("{number:#}").into()), Json::from)
        }
        Value::Truth(truth) => (*truth).into(),
        Value::Text(text) => (**text).into(),
        Value::Record(record) => {
            let fields = record.spelled().map(|(name, value)| (name.to_string(), encode_value(value)));
            let mut json = object("record", fields.collect());
            if let Some(label) = record.label() {
                json["label"] = label.into();
            }
            json
        }
        Value::List(list) => {
            let mut elements = Vec::new();
            for run in list.items().chunk_by(|a, b| a.die == b.die) {
                let values = run.iter().map(|item| encode_value(&item.value));
                match &run[0].die {
                    Some(die) => elements.push(encode_dice(die, values.collect())),
                    None => elements.extend(values),
                }
            }
            let Some(traits) = list.traits() else { return elements.into() };
            let mut json = object("list", elements.into());
            json["means"] = MEANINGS.iter().find(|it| it.0 == traits.stands_for).map(|it| it.1).into();
            for (key, holds) in [("collected", traits.is_collected), ("fillers", traits.has_filler)] {
                if holds {
                    json[key] = true.into();
                }
            }
            json
        }
    }
}

/// An object with one field. Unlike `json!`, this does not copy the value.
fn object(key: &str, value: Json) -> Json {
    Json::from_iter([(key, value)])
}

fn encode_dice(die: &Die, shows: Json) -> Json {
    let mut faces: Json = match &die.faces {
        Faces::Custom(_) => die.faces.iter().map(|face| encode_value(&face)).collect(),
        named => named.to_string().into(),
    };
    if die.faces.written() < die.faces.len() {
        faces = object("faces", faces);
        faces["copies"] = die.faces.weighted().map(|(_, copies)| copies).collect();
    }
    let mut dice = object("die", faces);
    if die.bonus != 0 {
        dice["bonus"] = die.bonus.into();
    }
    dice["shows"] = shows;
    dice
}

pub(crate) fn decode_value(json: &Json) -> Result<Value> {
    let Json::Array(elements) = json.get("list").unwrap_or(json) else { return decode_scalar(json) };
    let meaning =
        json.get("means").map(|word| MEANINGS.iter().find(|it| word == it.1).ok_or_else(|| unreadable(json)));
    let traits = meaning.transpose()?.map(|&(stands_for, _)| Traits {
        stands_for,
        is_collected: json["collected"] == true,
        has_filler: json["fillers"] == true,
    });
    let mut items = Vec::new();
    for element in elements {
        let (die, values) = match element.get("shows").and_then(Json::as_array) {
            Some(shows) => (Some(decode_die(element).ok_or_else(|| unreadable(element))?), &shows[..]),
            None => (None, std::slice::from_ref(element)),
        };
        for value in values {
            items.push(Item { value: decode_scalar(value)?, die: die.clone() });
        }
    }
    Ok(Value::List(List::new(items).with_traits(traits)))
}

fn decode_scalar(json: &Json) -> Result<Value> {
    let number = match json {
        Json::Bool(truth) => return Ok((*truth).into()),
        Json::String(text) => return Value::text(text),
        Json::Number(number) => number.as_i64().map(Number::whole).or_else(|| decode_decimal(number)),
        _ if json["record"].is_object() => return decode_record(json).ok_or_else(|| unreadable(json)),
        _ => json["number"].as_str().and_then(Number::parse),
    };
    number.map(Value::from).ok_or_else(|| unreadable(json))
}

fn decode_record(json: &Json) -> Option<Value> {
    let fields = json["record"]
        .as_object()?
        .iter()
        .map(|(name, value)| Some((Name::parse(name)?, decode_scalar(value).ok()?)));
    let record = Record::new(fields.collect::<Option<_>>()?).ok()?;
    Some(match json["label"].as_str() {
        Some(label) => record.labelled(label).into(),
        None => record.into(),
    })
}

/// A decimal written by hand. It came through a float, so a long one may have been rounded.
fn decode_decimal(number: &serde_json::Number) -> Option<Number> {
    let text = number.to_string();
    Number::parse(&text).filter(|_| text.len() <= f64::DIGITS as usize)
}

fn decode_die(dice: &Json) -> Option<Arc<Die>> {
    let sides = |digits: &str, least| digits.parse().ok().filter(|n| (least..=limits::SIDES).contains(n));
    let die = &dice["die"];
    let faces = match die.get("faces").unwrap_or(die) {
        Json::Array(faces) if !faces.is_empty() => {
            let copies = |index: usize| die.get("copies").map_or(Some(1), |copies| copies[index].as_u64());
            let faces =
                faces.iter().enumerate().map(|(index, face)| decode_scalar(face).ok().zip(copies(index)));
            rules::custom_faces(faces.collect::<Option<_>>()?, Limits::Default).ok()?
        }
        name => match name.as_str()?.split_at_checked(1)? {
            ("d", "F") => Faces::Fate,
            ("d", digits) => Faces::Numbered(sides(digits, 1)?),
            ("D", digits) => Faces::FromZero(sides(digits, 0)?),
            _ => return None,
        },
    };
    let bonus = dice.get("bonus").map_or(Some(0), Json::as_i64)?;
    Some(Arc::new(Die { faces, bonus }))
}

fn unreadable(json: &Json) -> Error {
    Error::new(Code::Store, format!("the store holds `{}`, which is not a value", excerpt(&json.to_string())))
}
