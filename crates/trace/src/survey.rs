//! What a lesson wants to know about a run that need not be on screen.

use serde::{Deserialize, Serialize};

use crate::{Measure, Miss, Provenance, Trace, or_unknown};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Subject {
    pub link: String,
    /// Narrows the figures to one step.
    pub step: Option<u32>,
    /// How many runs, from the link's seed on.
    pub seeds: u32,
    /// To look for in the first run's last prompt.
    pub phrases: Vec<String>,
}

/// A subject, and what its runs have shown so far. It holds all its state, so any worker can go on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Survey {
    pub subject: Subject,
    pub runs: u32,
    /// By [`Measure`]: the sum, and how many runs had a value.
    sums: [(f64, u32); Measure::ALL.len()],
    counts: Provenance,
    /// The worst of the first run that has one.
    pub miss: Option<Miss>,
    /// Why the last run that had to be stopped was, and how many were.
    pub stopped: (String, u32),
    /// Each of the task's checks, and in how many runs it failed.
    pub failures: Vec<(String, u32)>,
    /// For each of the subject's phrases.
    pub found: Vec<bool>,
}

impl Survey {
    pub fn new(subject: Subject) -> Self {
        let (sums, miss, stopped, failures, found) = Default::default();
        Self { subject, runs: 0, sums, counts: Provenance::Exact, miss, stopped, failures, found }
    }

    pub fn is_complete(&self) -> bool {
        self.runs >= self.subject.seeds
    }

    pub fn add(&mut self, mut trace: Trace) {
        self.runs += 1;
        if let Some(number) = self.subject.step {
            let Some(step) = trace.step(number) else { return };
            trace.steps = vec![step.clone()];
        }
        for ((sum, count), measure) in self.sums.iter_mut().zip(Measure::ALL) {
            if let Some(value) = measure.of(&trace) {
                (*sum, *count) = (*sum + value, *count + 1);
            }
        }
        self.counts = trace.counts();
        self.miss = self.miss.take().or_else(|| trace.step(trace.worst_miss()?)?.miss.clone());
        if let Some(reason) = trace.ending.reason() {
            self.stopped = (reason, self.stopped.1 + 1);
        }
        self.failures.resize(trace.checks.len(), Default::default());
        for (failure, check) in self.failures.iter_mut().zip(trace.checks) {
            *failure = (check.label, failure.1 + u32::from(!check.passed));
        }
    }

    pub fn mean(&self, measure: Measure) -> Option<f64> {
        let (sum, count) = self.sums[measure as usize];
        (count > 0).then(|| sum / f64::from(count))
    }

    pub fn text(&self, measure: Measure) -> String {
        or_unknown(self.mean(measure).map(|mean| measure.format_briefly(mean)))
    }

    pub fn provenance(&self, measure: Measure) -> Provenance {
        measure.provenance(self.counts)
    }
}
