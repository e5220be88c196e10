//! The mock's effects over many seeds. Set FIRST_SEED to try other ones, and pass `--nocapture`
//! for the figures.

use lab_agent::Lab;
use lab_trace::Trace;

use crate::link;

const SEEDS: u64 = 200;
const ALL_OFF: &str = "assume.fade=0&assume.learn=0&assume.imitate=0&assume.confuse=0";

struct Sample {
    mean: f64,
    variance_of_mean: f64,
}

fn sample(settings: &str, measure: fn(&Trace) -> f64) -> Sample {
    let first = std::env::var("FIRST_SEED").map_or(1, |seed| seed.parse().expect("a seed"));
    let mut lab = Lab::default();
    let mut measure = |seed| measure(&lab.run(&link(&format!("{settings}&seed={seed}"))).trace);
    let values: Vec<f64> = (first..first + SEEDS).map(&mut measure).collect();
    let count = SEEDS as f64;
    let mean = values.iter().sum::<f64>() / count;
    let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0);
    println!("{settings}: {mean:.3} ± {:.3}", 1.96 * (variance / count).sqrt());
    Sample { mean, variance_of_mean: variance / count }
}

/// Two arms of an experiment.
struct Gap {
    low: Sample,
    high: Sample,
}

impl Gap {
    fn size(&self) -> f64 {
        self.high.mean - self.low.mean
    }

    /// Half the width of the gap's 95% confidence interval.
    fn margin(&self) -> f64 {
        1.96 * (self.low.variance_of_mean + self.high.variance_of_mean).sqrt()
    }

    fn is_open(&self) -> bool {
        self.size() > self.margin()
    }

    fn is_closed(&self) -> bool {
        self.size().abs() <= self.margin()
    }
}

fn recitation_gap(assumptions: &str) -> Gap {
    let success = |trace: &Trace| f64::from(trace.success());
    let arm = |recitation| sample(&format!("{assumptions}&recitation={recitation}"), success);
    Gap { low: arm("off"), high: arm("append") }
}

fn errors_gap(assumptions: &str) -> Gap {
    let failures = |trace: &Trace| trace.failed_calls() as f64;
    let arm = |errors| sample(&format!("scenario=build&{assumptions}&errors={errors}"), failures);
    Gap { low: arm("keep"), high: arm("erase") }
}

#[test]
fn recitation_raises_success_without_deciding_it() {
    let gap = recitation_gap("");
    assert!(gap.is_open());
    assert!(gap.low.mean > 0.05 && gap.high.mean < 0.98);
}

#[test]
fn recitation_works_through_fade_alone() {
    assert!(recitation_gap(ALL_OFF).is_closed());
    assert!(recitation_gap(&format!("{ALL_OFF}&assume.fade=1")).is_open());
}

#[test]
fn keeping_errors_lowers_failed_calls_without_ending_them() {
    let gap = errors_gap("");
    assert!(gap.is_open());
    assert!(gap.low.mean > 1.0);
    assert!(sample("scenario=build&errors=erase", |trace| f64::from(trace.success())).mean > 0.5);
}

#[test]
fn keeping_errors_works_through_learn_alone() {
    assert!(errors_gap(ALL_OFF).is_closed());
    assert!(errors_gap(&format!("{ALL_OFF}&assume.learn=1")).is_open());
}

#[test]
fn imitation_repeats_steps_and_confusion_picks_wrong_tools() {
    let gap = |assumption, measure| Gap {
        low: sample(ALL_OFF, measure),
        high: sample(&format!("{ALL_OFF}&{assumption}=3"), measure),
    };
    assert!(gap("assume.imitate", |trace| trace.steps.len() as f64).is_open());
    assert!(gap("assume.confuse", |trace| trace.failed_calls() as f64).is_open());
}
