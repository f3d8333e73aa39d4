//! Mechanics built in Rust, or read from the Dice Language, with a type for their result.

mod composer;
mod composition;
mod handle;
mod lower;
mod mechanic;

pub use composer::Composer;
pub use handle::{Operand, P, Scalar, Variable};
pub use mechanic::Mechanic;

/// Runs the examples of the manual's page on the library.
#[cfg(doctest)]
#[doc = include_str!("../../docs/reference/library.md")]
struct LibraryPage;
