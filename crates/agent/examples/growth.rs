//! Prints how the engine's time and memory grow with ten times the steps. `cargo xtask bench` runs it.
//!
//! Through the page or the CLI, the fixed cost of the vocabulary would hide both.

use std::time::Instant;

use lab_agent::Lab;
use lab_settings::Link;
use peak_alloc::PeakAlloc;

#[global_allocator]
static MEMORY: PeakAlloc = PeakAlloc;

const REPEATS: usize = 9;
const SETTINGS: [(&str, bool); 6] = [
    ("cache=sglang", true),
    ("cache=vllm", true),
    ("cache=anthropic", true),
    ("cache=deepseek", true),
    ("clock=second", false),
    ("keys=shuffled", false),
];

fn main() {
    println!(
        "| Engine alone | Only appends | 50 steps, ms | 500 steps | Times | 50 steps, MB | 500 steps | Times |"
    );
    println!("|---|---|--:|--:|--:|--:|--:|--:|");
    for (settings, only_appends) in SETTINGS {
        let mut pairs: Vec<_> =
            (0..REPEATS).map(|seed| [50, 500].map(|steps| cost(settings, steps, seed))).collect();
        pairs.sort_by(|a, b| (a[1][0] / a[0][0]).total_cmp(&(b[1][0] / b[0][0])));
        let [short, long] = pairs[REPEATS / 2];
        let [time, memory] = [0, 1]
            .map(|it| format!("{:.1} | {:.1} | {:.1}", short[it], long[it], long[it] / short[it]));
        println!(
            "| `{settings}` | {} | {time} | {memory} |",
            if only_appends { "yes" } else { "no" }
        );
    }
}

/// Milliseconds, and megabytes at the peak. The lab is new, so every block is tokenised.
fn cost(settings: &str, steps: u32, seed: usize) -> [f64; 2] {
    let link = Link::parse(&format!("scenario=stocktake&limit={steps}&seed={seed}&{settings}")).0;
    let mut lab = Lab::default();
    MEMORY.reset_peak_usage();
    let (start, before) = (Instant::now(), MEMORY.current_usage());
    let run = lab.run(&link);
    let milliseconds = start.elapsed().as_secs_f64() * 1e3;
    assert_eq!(run.trace.steps.len(), steps as usize);
    [milliseconds, (MEMORY.peak_usage() - before) as f64 / 1e6]
}
