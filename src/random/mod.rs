//! Where dice come from: generators, given faces, or the caller's own source.

mod bytes;
mod words;

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use rand::rngs::{ChaCha8Rng, Xoshiro256PlusPlus};

use self::bytes::ByteFile;
use crate::error::{Code, Error, Result, excerpt};
use crate::host::{self, SharedHost};
use crate::value::{Faces, Value};

/// The `rng` setting.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Generator {
    #[default]
    ChaCha,
    Os,
    Xoshiro,
    File(PathBuf),
}

impl Generator {
    pub(crate) fn takes_seed(&self) -> bool {
        matches!(self, Self::ChaCha | Self::Xoshiro)
    }
}

/// A source of dice of your own: physical dice, a game server's generator, a script in a test.
pub trait DieSource {
    /// A number from 1 to `sides`, or `None` if the source has run dry.
    ///
    /// For a die with other faces, such as `dF`, it is the position of the face.
    fn roll(&mut self, sides: u64) -> Option<u64>;
}

/// A stream of dice.
pub(crate) struct Dice(Stream);

enum Stream {
    /// Nothing has been drawn, so no entropy was asked for and no file opened.
    Unopened(Generator, Option<u64>, SharedHost),
    ChaCha(Box<ChaCha8Rng>),
    Xoshiro(Xoshiro256PlusPlus),
    Os(SharedHost),
    File(ByteFile),
    Given {
        faces: Arc<[Value]>,
        used: usize,
    },
    Custom(Box<dyn DieSource + Send>),
}

impl Dice {
    pub(crate) fn new(generator: &Generator, seed: Option<u64>) -> Self {
        Self::hosted_by(host::system(), generator, seed)
    }

    /// Dice whose entropy, or whose file, comes from `host`.
    pub(crate) fn hosted_by(host: SharedHost, generator: &Generator, seed: Option<u64>) -> Self {
        Self(Stream::Unopened(generator.clone(), seed, host))
    }

    pub(crate) fn given(faces: Vec<Value>) -> Self {
        Self(Stream::Given { faces: faces.into(), used: 0 })
    }

    pub(crate) fn custom(source: Box<dyn DieSource + Send>) -> Self {
        Self(Stream::Custom(source))
    }

    /// Rolls one die, and gives the index of its face.
    #[inline]
    pub(crate) fn draw(&mut self, faces: &Faces) -> Result<u64> {
        match &mut self.0 {
            Stream::ChaCha(generator) => Ok(infallible(words::below(&mut **generator, faces.len()))),
            Stream::Xoshiro(generator) => Ok(infallible(words::below(generator, faces.len()))),
            _ => self.draw_slowly(faces),
        }
    }

    /// Rolls `count` dice as [`Self::draw`] would, and gives the sum of their indices.
    pub(crate) fn draw_sum(&mut self, count: u64, faces: &Faces) -> Result<u64> {
        let sides = faces.len();
        match &mut self.0 {
            Stream::ChaCha(generator) => {
                Ok((0..count).map(|_| infallible(words::below(&mut **generator, sides))).sum())
            }
            _ => (0..count).map(|_| self.draw(faces)).sum(),
        }
    }

    fn draw_slowly(&mut self, faces: &Faces) -> Result<u64> {
        let sides = faces.len();
        match &mut self.0 {
            Stream::Unopened(generator, seed, host) => {
                self.0 = open(generator, *seed, host)?;
                self.draw(faces)
            }
            Stream::ChaCha(_) | Stream::Xoshiro(_) => self.draw(faces),
            Stream::Os(host) => words::from_host(&**host, sides),
            Stream::File(file) => file.below(sides),
            Stream::Given { faces: given, used } => {
                let face = given.get(*used).ok_or_else(|| too_few_faces(given.len(), faces))?;
                let index = faces.index_of(face).ok_or_else(|| no_such_face(face, faces))?;
                *used += 1;
                Ok(index)
            }
            Stream::Custom(source) => match source.roll(sides) {
                Some(side) if (1..=sides).contains(&side) => Ok(side - 1),
                Some(side) => Err(failure(format!("the die source gave {side} for a die of {sides} sides"))),
                None => Err(failure("the die source ran dry")),
            },
        }
    }

    /// Fills `words` with random bits.
    pub(crate) fn fill(&mut self, words: &mut [u64]) -> Result<()> {
        for word in words {
            *word = match &mut self.0 {
                Stream::ChaCha(generator) => rand::Rng::next_u64(generator),
                Stream::Xoshiro(generator) => rand::Rng::next_u64(generator),
                _ => {
                    let half = Faces::Numbered(1 << 32);
                    self.draw(&half)? << 32 | self.draw(&half)?
                }
            };
        }
        Ok(())
    }

    /// A copy to go back to, unless what is drawn is gone for good.
    pub(crate) fn checkpoint(&self) -> Option<Self> {
        Some(Self(match &self.0 {
            Stream::Unopened(Generator::File(_), ..) | Stream::File(_) | Stream::Custom(_) => return None,
            Stream::Unopened(generator, seed, host) => {
                Stream::Unopened(generator.clone(), *seed, host.clone())
            }
            Stream::ChaCha(generator) => Stream::ChaCha(Box::new(words::copy_of(generator))),
            Stream::Xoshiro(generator) => Stream::Xoshiro(generator.clone()),
            Stream::Os(host) => Stream::Os(host.clone()),
            Stream::Given { faces, used } => Stream::Given { faces: faces.clone(), used: *used },
        }))
    }
}

impl fmt::Debug for Dice {
    /// Shows no state, from which the next dice could be told.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Dice").finish_non_exhaustive()
    }
}

fn open(generator: &Generator, seed: Option<u64>, host: &SharedHost) -> Result<Stream> {
    Ok(match generator {
        Generator::ChaCha => Stream::ChaCha(Box::new(words::seeded(seed, &**host)?)),
        Generator::Xoshiro => Stream::Xoshiro(words::seeded(seed, &**host)?),
        Generator::Os => Stream::Os(host.clone()),
        Generator::File(path) => Stream::File(ByteFile::open(&**host, path)?),
    })
}

#[inline]
fn infallible(drawn: Result<u64, std::convert::Infallible>) -> u64 {
    let Ok(index) = drawn;
    index
}

fn failure(message: impl Into<String>) -> Error {
    Error::new(Code::DiceSource, message)
}

fn too_few_faces(given: usize, die: &Faces) -> Error {
    let die = die.to_string();
    failure(format!("too few faces: {given} given, and none is left for a {}", excerpt(&die)))
        .with_help("give one face for each die, rerolls and explosions included")
}

fn no_such_face(face: &Value, die: &Faces) -> Error {
    let (face, die) = (face.to_string(), die.to_string());
    failure(format!("the next of the given faces is {}, which a {} lacks", excerpt(&face), excerpt(&die)))
}

#[cfg(test)]
mod tests;
