//! A dice shell: whatever you can roll, you can name, keep, and ask the exact odds of.
#![allow(dead_code, unused_imports)]

mod budget;
#[cfg(feature = "cli")]
mod cli;
mod compose;
mod distribution;
mod error;
mod files;
mod ir;
mod limits;
mod name;
mod odds;
mod random;
mod render;
#[cfg(feature = "cli")]
mod repl;
mod reply;
mod roller;
mod session;
mod sheet;
mod source;
mod store;
mod syntax;
mod value;
#[cfg(feature = "cli")]
mod workbench;

pub use budget::Cancel;
#[cfg(feature = "cli")]
pub use cli::main as cli_main;
pub use compose::{Composer, Mechanic, Operand, P, Scalar, Variable};
pub use distribution::{Odds, Outcome, Progress, Versus};
pub use error::{Code, Error};
pub use random::DieSource;
pub use reply::{Format, Message, Reply, Roll, RolledDie};
pub use session::{Session, odds, roll, roll_total};
pub use sheet::{Character, Problem, Template};
pub use source::Place;
pub use value::{List, Number, Value};
