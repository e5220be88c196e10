use std::fmt::{self, Display, Formatter};

use derive_more::{Add, Sum};
use serde::{Deserialize, Serialize};
use thousands::Separable;

/// A number of tokens.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Add, Sum, Serialize, Deserialize,
)]
pub struct Tokens(pub u64);

impl Tokens {
    /// `self / whole`, unknown when there is nothing to divide by.
    pub fn over(self, whole: Self) -> Option<f64> {
        (whole.0 > 0).then(|| self.0 as f64 / whole.0 as f64)
    }
}

impl From<usize> for Tokens {
    fn from(count: usize) -> Self {
        Self(count as u64)
    }
}

impl Display for Tokens {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.pad(&self.0.separate_with_commas())
    }
}

/// An amount of US dollars.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Add, Sum, Serialize, Deserialize)]
pub struct Usd(pub f64);

impl Display for Usd {
    /// Small amounts get more decimals, since one step costs a fraction of a cent.
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let size = self.0.abs();
        let decimals = match size {
            0.0 | 1.0.. => 2,
            0.1.. => 3,
            0.0001.. => 4,
            _ => 6,
        };
        let sign = if self.0 < 0.0 { "-" } else { "" };
        f.pad(&format!("{sign}${size:.decimals$}").separate_with_commas())
    }
}

/// A length of time.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Add, Sum, Serialize, Deserialize)]
pub struct Seconds(pub f64);

impl Display for Seconds {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let decimals = match self.0 {
            ..10.0 => 2,
            ..100.0 => 1,
            _ => 0,
        };
        f.pad(&format!("{:.decimals$} s", self.0).separate_with_commas())
    }
}

/// How far a figure can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Provenance {
    /// Worked out, with no assumption.
    Exact,
    /// Rests on a stand-in: our vocabulary for a hosted model's, or an assumed speed.
    Estimated,
    /// Given by a real server, or measured on one.
    Reported,
    /// Follows from the mock model's assumptions.
    Mock,
}

impl Provenance {
    pub fn name(self) -> &'static str {
        match self {
            Self::Exact => "exact",
            Self::Estimated => "estimated",
            Self::Reported => "reported",
            Self::Mock => "mock",
        }
    }
}

/// A share from 0 to 1 as a percentage with one decimal. Only the whole is 100%.
pub fn percent(share: f64) -> String {
    let share = if share < 1.0 { share.min(0.999) } else { share };
    format!("{:.1}%", share * 100.0)
}

/// A figure that may not be known.
pub fn or_unknown(figure: Option<impl ToString>) -> String {
    figure.map_or_else(|| "unknown".into(), |figure| figure.to_string())
}

/// "1,200 : 1".
pub fn ratio(value: f64) -> String {
    format!("{value:.0} : 1").separate_with_commas()
}

/// "1 step", "1,200 tokens".
pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", count.separate_with_commas(), if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_amounts_keep_their_digits() {
        let shown = [0.0, 0.000_042, 0.0017, 0.291, 1234.5, -0.25].map(|usd| Usd(usd).to_string());
        assert_eq!(shown, ["$0.00", "$0.000042", "$0.0017", "$0.291", "$1,234.50", "-$0.250"]);
    }

    #[test]
    fn a_share_of_nothing_is_unknown() {
        assert_eq!(Tokens(0).over(Tokens(0)), None);
        assert_eq!(Tokens(1).over(Tokens(4)), Some(0.25));
    }
}
