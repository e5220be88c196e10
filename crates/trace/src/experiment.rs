//! Several settings over the same seeds, and what can be said of their means.

use serde::{Deserialize, Serialize};

use crate::{Measure, Provenance, Trace};

/// The normal distribution's 97.5th percentile.
const Z: f64 = 1.959_964;

/// What is kept of one run.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    pub seed: u64,
    /// By [`Measure`]. A run without a request has no hit rate.
    values: [Option<f64>; Measure::MAIN.len()],
    pub counts: Provenance,
}

/// The first arm is the one that the others are compared with.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Experiment {
    pub arms: Vec<Arm>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Arm {
    pub name: String,
    pub link: String,
    /// Of the same seeds as every other arm's, in the same order.
    pub outcomes: Vec<Outcome>,
}

/// A mean with its 95% confidence interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub low: f64,
    pub mean: f64,
    pub high: f64,
}

impl Outcome {
    pub fn new(seed: u64, trace: &Trace) -> Self {
        Self { seed, values: Measure::MAIN.map(|it| it.of(trace)), counts: trace.counts() }
    }
}

impl Arm {
    pub fn new(name: String, link: String) -> Self {
        Self { name, link, outcomes: vec![] }
    }

    fn values(&self, measure: Measure) -> impl Iterator<Item = Option<f64>> {
        self.outcomes.iter().map(move |outcome| outcome.values[measure as usize])
    }

    /// `None` with fewer than two values.
    pub fn interval(&self, measure: Measure) -> Option<Interval> {
        let values: Vec<f64> = self.values(measure).flatten().collect();
        let interval = Interval::of_mean(&values)?;
        let most = if measure == Measure::HitRate { 1.0 } else { f64::INFINITY };
        Some(match measure {
            Measure::Success => Interval::of_share(interval.mean, values.len() as f64),
            _ => Interval { low: interval.low.max(0.0), high: interval.high.min(most), ..interval },
        })
    }

    /// This arm less `base`, seed by seed.
    pub fn difference(&self, base: &Self, measure: Measure) -> Option<Interval> {
        let pairs = self.values(measure).zip(base.values(measure));
        Interval::of_mean(
            &pairs.filter_map(|(ours, theirs)| Some(ours? - theirs?)).collect::<Vec<_>>(),
        )
    }
}

impl Experiment {
    /// The first arm, then the others from the most harmful: by the success that they clearly lose,
    /// and then by what they cost.
    pub fn ranked(&self) -> Vec<&Arm> {
        let mut ranked: Vec<&Arm> = vec![];
        let harm = |arm: &Arm| {
            let change =
                |measure| arm.difference(&self.arms[0], measure).filter(Interval::is_clear);
            let [success, cost] =
                [Measure::Success, Measure::Cost].map(|it| change(it).map_or(0.0, |it| it.mean));
            (-success, cost)
        };
        for arm in self.arms.iter().skip(1) {
            ranked.insert(ranked.partition_point(|&known| harm(known) >= harm(arm)), arm);
        }
        self.arms.first().into_iter().chain(ranked).collect()
    }

    /// How many seeds every arm has run.
    pub fn seeds(&self) -> usize {
        self.arms.iter().map(|arm| arm.outcomes.len()).min().unwrap_or(0)
    }

    /// Whether the token counts behind the costs are exact.
    pub fn counts(&self) -> Provenance {
        let mut counts = self.arms.iter().flat_map(|arm| &arm.outcomes).map(|it| it.counts);
        counts.find(|&it| it != Provenance::Exact).unwrap_or(Provenance::Exact)
    }

    /// A row for each run. A link is percent-encoded, so only the name needs quotes.
    pub fn csv(&self) -> String {
        let mut csv =
            format!("arm,settings,seed,{}\n", Measure::MAIN.map(|it| it.names().1).join(","));
        for Arm { name, link, outcomes } in &self.arms {
            for Outcome { seed, values, .. } in outcomes {
                let values = values.map(|value| value.map(|it| it.to_string()).unwrap_or_default());
                csv += &format!("\"{name}\",{link},{seed},{}\n", values.join(","));
            }
        }
        csv
    }
}

impl Interval {
    /// Whether it leaves out 0.
    pub fn is_clear(&self) -> bool {
        self.low > 0.0 || self.high < 0.0
    }

    /// Student's. The series for its percentile is within 1% from 4 degrees of freedom on.
    fn of_mean(values: &[f64]) -> Option<Self> {
        let count = Some(values.len() as f64).filter(|&count| count >= 2.0)?;
        let (mean, freedom) = (values.iter().sum::<f64>() / count, count - 1.0);
        let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / freedom;
        let t = Z + (2.372 + (2.822 + 2.556 / freedom) / freedom) / freedom;
        let margin = t * (variance / count).sqrt();
        Some(Self { low: mean - margin, mean, high: mean + margin })
    }

    /// Wilson's, which does not shrink to nothing at 0% or 100%.
    fn of_share(share: f64, count: f64) -> Self {
        let pull = Z * Z / count;
        let centre = (share + pull / 2.0) / (1.0 + pull);
        let margin = (pull * (share * (1.0 - share) + pull / 4.0)).sqrt() / (1.0 + pull);
        let (low, high) =
            ((centre - margin).clamp(0.0, share), (centre + margin).clamp(share, 1.0));
        Self { low, mean: share, high }
    }
}

#[cfg(test)]
mod tests {
    use super::Interval;

    #[test]
    fn intervals_match_the_tables() {
        let near = |it: Interval, low: f64, high: f64| {
            (it.low - low).abs().max((it.high - high).abs()) < 0.005
        };
        assert!(near(Interval::of_mean(&[1.0, 2.0, 3.0, 4.0, 5.0]).unwrap(), 1.037, 4.963));
        assert!(near(Interval::of_share(0.0, 10.0), 0.0, 0.278));
        assert!(near(Interval::of_share(0.5, 100.0), 0.404, 0.596));
        assert_eq!(Interval::of_mean(&[1.0]), None);
    }
}
