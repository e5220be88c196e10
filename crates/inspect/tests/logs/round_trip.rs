use std::collections::BTreeSet;

use lab_agent::Lab;
use lab_inspect::export;
use lab_settings::Link;
use lab_trace::{Cause, Inquiry, Step, Trace};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::read;

const FAULTS: [&str; 16] = [
    "",
    "clock=second",
    "clock=day",
    "clock=tail",
    "keys=shuffled",
    "tools=dynamic",
    "mask=specified",
    "errors=erase",
    "errors=erase-later",
    "observations=window",
    "observations=offload",
    "recitation=in-place",
    "breakpoints=system",
    "breakpoints=none",
    "at.9.pause=2000&at.10.pause=5",
    "minimum=2500",
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(7), failure_persistence: None, max_shrink_iters: 0, ..Default::default() })]

    #[test]
    fn an_exported_run_gets_the_same_causes(
        scenario in select(&["research", "build", "resumes", "sprawl"][..]),
        cache in select(&["sglang", "vllm", "llama-cpp", "anthropic", "openai", "openai-legacy", "deepseek", "none"][..]),
        fault in select(&FAULTS[..]),
        seed in 1..1000u64,
    ) {
        // A log's JSON is a little longer than our template's, so a minimum is kept away from any prompt's length.
        let server = format!("cache={cache}&minimum={}", if fault.starts_with("minimum") { 100_000 } else { 0 });
        let link = Link::parse(&format!("scenario={scenario}&seed={seed}&plugins=9&limit=30&{fault}&{server}")).0;
        let (run, mut log) = (Lab::default().run(&link), vec![]);
        export(&mut log, &run).unwrap();
        let mut inspector = read(&[&log], usize::MAX).unwrap();
        let read_back = &inspector.inspect(&Inquiry { settings: server, ..Inquiry::default() }).trace;
        let causes = |trace: &Trace| trace.steps.iter().filter_map(Step::cause).collect::<BTreeSet<Cause>>();
        prop_assert_eq!(read_back.steps.len(), run.trace.steps.len());
        prop_assert_eq!(causes(read_back), causes(&run.trace), "{}", link);
    }
}
