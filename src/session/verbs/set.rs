//! `set`.

use crate::error::{Code, Error, Result, excerpt};
use crate::ir::{Global, Lifetime, Names, Word};
use crate::name::Name;
use crate::reply::{Role, Styled};
use crate::roller::Site;
use crate::session::memory::stored_choices;
use crate::session::settings::{Chosen, SETTINGS, SettingInfo};
use crate::session::stage::Stage;
use crate::store::Section;

impl Stage<'_> {
    pub(super) fn set(&mut self, words: &[Word], site: &Site<'_>) -> Result<Styled> {
        self.scope.allow_files("set")?;
        let (lifetime, words) = match words {
            [first, rest @ ..] if first.text.eq_ignore_ascii_case("persist") => (Lifetime::Persistent, rest),
            _ => (Lifetime::Run, words),
        };
        let Some((name, value)) = words.split_first() else { return Ok(self.settings_listing()) };
        let text = value.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ");
        let is_known = SettingInfo::named(&name.text).is_some();
        let place = value
            .first()
            .zip(value.last())
            .filter(|_| is_known)
            .map_or(name.span, |(first, last)| first.span.to(last.span));
        if let Some(variable) =
            Name::parse(name.text.trim_start_matches('$')).filter(|_| !is_known && !value.is_empty())
            && self.scope.find(&Global::Variable(variable.clone())).is_some()
        {
            let (name, text) = (excerpt(variable.key()), excerpt(text.trim_start_matches('=').trim_start()));
            return Err(Error::new(
                Code::Setting,
                format!("${name} is a variable, and `set` changes settings"),
            )
            .with_help(format!("write `save persist {name} {text}`"))
            .at(&site.program.source, place));
        }
        let choice = Chosen::parse(&name.text, &text).map_err(|error| site.blame(place, error))?;
        if lifetime == Lifetime::Persistent {
            if choice.name() == "faces" {
                return Err(Error::new(Code::Setting, "faces are used up, so they cannot persist")
                    .with_help("leave out `persist`"));
            }
            self.scope.draft.set(Section::Settings, choice.name(), Some(choice.text.as_str().into()));
        }
        if choice.name() == "timeout" {
            self.inquiring = None;
        }
        choice.apply(&mut self.scope.settings);
        self.sources.apply(&choice);
        self.effects.choices.push((choice, lifetime));
        Ok(Styled::default())
    }

    fn settings_listing(&self) -> Styled {
        let staged = self.effects.choices.iter().map(|(choice, _)| choice.clone());
        let choices: Vec<_> = stored_choices(&self.scope.draft)
            .chain(self.scope.memory.choices.iter().cloned())
            .chain(staged)
            .collect();
        let mut listing = Styled::default();
        for info in SETTINGS {
            let chosen = choices.iter().rev().find(|choice| choice.name() == info.name);
            let value = match info.name {
                "modifier" => self.scope.settings.reading.name(),
                "faces" if self.sources.is_given() => "given",
                "faces" => info.default,
                _ => chosen.map_or(info.default, |choice| &choice.text),
            };
            listing.new_line().push(Role::Name, format_args!("{:9}", info.name));
            listing.push(Role::Text, format_args!("{:8} ", excerpt(value))).push(Role::Faint, info.summary);
        }
        listing
    }
}
