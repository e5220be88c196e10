use std::iter::Sum;

use serde::{Deserialize, Serialize};

use crate::{Live, Probe, Provenance, Step, Tokens, Usage};

/// A whole run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Trace {
    /// Runs can be compared if this is the same.
    pub scenario: String,
    /// One for each request made, erased steps included.
    pub steps: Vec<Step>,
    pub ending: Ending,
    /// The task's checks on the final state of the world.
    pub checks: Vec<Check>,
    /// Things in the link that had less effect than their author may expect.
    pub notices: Vec<String>,
    pub probes: Vec<Probe>,
    /// The state machine behind masks and dynamic loading.
    pub phases: Vec<Phase>,
}

impl Trace {
    pub fn success(&self) -> bool {
        self.checks.iter().all(|check| check.passed)
    }

    pub fn checks_passed(&self) -> usize {
        self.checks.iter().filter(|check| check.passed).count()
    }

    pub fn failed_calls(&self) -> usize {
        self.steps.iter().filter(|step| step.failed).count()
    }

    /// How many steps paid for tokens again.
    pub fn misses(&self) -> usize {
        self.steps.iter().filter_map(Step::cause).count()
    }

    pub fn total(&self) -> Usage {
        self.steps.iter().fold(Usage::default(), |total, step| total + step.usage)
    }

    /// Totals are exact only if every step is.
    pub fn counts(&self) -> Provenance {
        let inexact = self.steps.iter().map(|step| step.counts).find(|&c| c != Provenance::Exact);
        inexact.unwrap_or(Provenance::Exact)
    }

    /// The step with this number, counted from 1.
    pub fn step(&self, number: u32) -> Option<&Step> {
        self.steps.get(number.checked_sub(1)? as usize)
    }

    pub fn numbered_steps(&self) -> impl Iterator<Item = (u32, &Step)> {
        (1..).zip(&self.steps)
    }

    /// The steps that a real model answered, with their numbers.
    pub fn live_steps(&self) -> impl Iterator<Item = (u32, &Step, &Live)> {
        self.numbered_steps().filter_map(|(number, step)| Some((number, step, step.live.as_ref()?)))
    }

    /// What was predicted for those steps.
    pub fn live_total(&self) -> Usage {
        self.live_steps().fold(Usage::default(), |total, (_, step, _)| total + step.usage)
    }

    /// Unknown if it is unknown for any of those steps.
    pub fn live_sum<T: Sum>(&self, figure: fn(&Live) -> Option<T>) -> Option<T> {
        self.live_steps().map(|(_, _, live)| figure(live)).sum()
    }

    /// The cache read and the prompt of each step whose server gave both.
    pub fn reported_reads(&self) -> impl Iterator<Item = (Tokens, Tokens)> {
        self.live_steps().filter_map(|(_, _, live)| live.reported.cached.zip(live.reported.prompt))
    }

    pub fn is_live(&self) -> bool {
        self.live_steps().next().is_some()
    }

    /// The first step at which the two differ in what was sent or answered, or that only one has.
    pub fn parts_from(&self, other: &Self) -> Option<u32> {
        let same =
            self.steps.iter().zip(&other.steps).take_while(|(a, b)| a.fingerprint == b.fingerprint);
        let same = same.count();
        (same < self.steps.len().max(other.steps.len())).then_some(same as u32 + 1)
    }

    pub fn largest_prompt(&self) -> Tokens {
        self.steps.iter().map(|step| step.usage.prompt).max().unwrap_or_default()
    }

    /// The number of the step that paid again for the most tokens.
    pub fn worst_miss(&self) -> Option<u32> {
        let misses = self.numbered_steps().filter(|(_, step)| step.miss.is_some());
        misses.max_by_key(|(_, step)| step.usage.again).map(|(number, _)| number)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ending {
    /// The model ended the run itself, rightly or not.
    Finished,
    /// The harness had to stop it, for this reason.
    Stopped(String),
    /// The next request did not fit in the context window.
    Overflow { prompt: Tokens, window: Tokens },
    /// It can go on.
    #[default]
    Open,
}

impl Ending {
    /// Why the run had to be stopped, if it had.
    pub fn reason(&self) -> Option<String> {
        match self {
            Self::Finished | Self::Open => None,
            Self::Stopped(reason) => Some(reason.clone()),
            Self::Overflow { prompt, window } => Some(format!(
                "The context overflowed: the next request has {prompt} tokens, and the window holds {window}."
            )),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Phase {
    pub name: String,
    /// Its tools are those whose names start like this.
    pub prefix: String,
    /// Text in a result, and the index of the phase that it leads to.
    pub next: Vec<(String, usize)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Check {
    pub label: String,
    pub passed: bool,
}
