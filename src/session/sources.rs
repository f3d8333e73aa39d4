//! Where a session's dice come from.

use super::settings::{Chosen, Settings};
use crate::host::SharedHost;
use crate::random::{Dice, Generator};

pub(super) struct Sources {
    host: SharedHost,
    generated: Option<Generated>,
    /// Given faces or a user's source, which take the generator's place.
    given: Option<Dice>,
    replaced: Replaced,
}

/// A generator's dice, with the settings that they were made for.
struct Generated {
    dice: Dice,
    generator: Generator,
    seed: Option<u64>,
}

/// What each field of [`Sources`] held before the running statement's first `set` replaced it.
#[derive(Default)]
struct Replaced {
    generated: Option<Option<Generated>>,
    given: Option<Option<Dice>>,
}

impl Sources {
    pub(super) fn new(host: SharedHost) -> Self {
        Self { host, generated: None, given: None, replaced: Replaced::default() }
    }

    pub(super) fn dice(&mut self, settings: &Settings) -> &mut Dice {
        if let Some(given) = &mut self.given {
            return given;
        }
        let (generator, seed) = (&settings.generator, settings.seed);
        self.generated.take_if(|old| old.generator != *generator || old.seed != seed);
        let new = || Generated {
            dice: Dice::hosted_by(self.host.clone(), generator, seed),
            generator: generator.clone(),
            seed,
        };
        &mut self.generated.get_or_insert_with(new).dice
    }

    pub(super) fn is_given(&self) -> bool {
        self.given.is_some()
    }

    pub(super) fn give(&mut self, dice: Dice) {
        self.given = Some(dice);
    }

    /// Choosing a seed or a generator starts it afresh, and ends any given faces.
    pub(super) fn apply(&mut self, choice: &Chosen) {
        let given = match choice.name() {
            "faces" => choice.faces().map(Dice::given),
            "seed" | "rng" => {
                self.replaced.generated.get_or_insert(self.generated.take());
                None
            }
            _ => return,
        };
        self.replaced.given.get_or_insert(std::mem::replace(&mut self.given, given));
    }

    /// Makes the choices so far final.
    pub(super) fn begin_statement(&mut self) {
        self.replaced = Replaced::default();
    }

    /// Takes back the choices of a statement that has failed. The dice that it drew before those stay drawn.
    pub(super) fn abandon_statement(&mut self) {
        let Replaced { generated, given } = std::mem::take(&mut self.replaced);
        if let Some(generated) = generated {
            self.generated = generated;
        }
        if let Some(given) = given {
            self.given = given;
        }
    }

    /// A copy to go back to, unless what is drawn is gone for good.
    pub(super) fn checkpoint(&self) -> Option<Self> {
        let mut copy = Self::new(self.host.clone());
        if let Some(Generated { dice, generator, seed }) = &self.generated {
            copy.generated =
                Some(Generated { dice: dice.checkpoint()?, generator: generator.clone(), seed: *seed });
        }
        if let Some(dice) = &self.given {
            copy.given = Some(dice.checkpoint()?);
        }
        Some(copy)
    }
}
