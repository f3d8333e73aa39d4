//! A dice shell: whatever you can roll, you can name, keep, and ask the exact odds of.
//!
//! - [`roll`] and [`odds()`] answer for one text.
//! - An [`Expression`] is read once and rolled many times.
//! - A [`Session`] is the whole shell without a terminal: lines in, [`Reply`]s out.
//! - A [`Mechanic`] is a typed program, read from the Dice Language or built with a [`Composer`].
//! - A [`Template`] describes a character sheet.
//!
//! ```
//! let roll = rollsh::roll("2d20kh1 + 5")?;
//! println!("{}", rollsh::Reply::Result(roll));
//! assert_eq!(rollsh::odds("3d6")?.outcomes().len(), 16);
//! # Ok::<(), rollsh::Error>(())
//! ```
//!
//! The default `cli` feature builds the `roll` command. Turn it off to leave out the terminal's dependencies.

mod anydice;
mod budget;
mod check;
#[cfg(feature = "cli")]
mod cli;
mod compose;
mod distribution;
mod error;
#[doc(hidden)]
pub mod frontend;
mod games;
mod host;
mod ir;
mod limits;
mod name;
mod odds;
mod pool;
mod random;
mod render;
#[cfg(feature = "cli")]
mod repl;
mod reply;
mod roller;
mod session;
mod sheet;
mod source;
mod spelling;
mod store;
mod syntax;
mod table;
mod tracker;
mod transcript;
mod value;
#[cfg(feature = "cli")]
mod workbench;

pub use budget::Cancel;
#[cfg(feature = "cli")]
pub use cli::main as cli_main;
pub use compose::{Composer, Mechanic, Operand, P, Scalar, Variable};
pub use distribution::{Odds, Outcome, Progress, Sweep, SweepRow, Versus, View};
pub use error::{Code, Error};
pub use host::Host;
pub use random::DieSource;
pub use reply::{Format, Message, Reply, Roll, RolledDie};
pub use session::{Expression, Session, odds, roll, roll_total};
pub use sheet::{Character, Problem, Template};
pub use source::Place;
pub use value::{List, Number, Record, Value};
