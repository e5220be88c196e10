//! Cache rules, pricing, and why a request missed.
//!
//! A [`Ledger`] takes exchanges in order and gives the figures of each. It sees only requests:
//! nothing here can name a setting.

mod account;
mod comparison;
mod excerpt;
mod fleet;
mod ledger;
mod log_ledger;
mod reason;
mod rules;
mod scale;
mod tariff;

pub use fleet::Traffic;
pub use ledger::Ledger;
pub use log_ledger::LogLedger;
pub use rules::Rules;
pub use tariff::{Surcharge, Tariff};
