//! The settings, their link form and their help texts.
//!
//! [`FIELDS`] is the one definition from which parsing, the page's controls and the CLI's help
//! are all made.

pub mod catalogue;
mod choices;
mod edit;
mod field;
mod frame;
mod link;
mod parse;
mod principles;
mod settings;
mod target;

pub use choices::*;
pub use edit::{Edit, Splice};
pub use field::{Alternative, Control, Field, Group};
pub use frame::{Access, EDITOR, Frame};
pub use link::{Change, Link};
pub use parse::Problem;
pub use principles::ablation;
pub use settings::{FIELDS, Settings};
pub use target::Target;
