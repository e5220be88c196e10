//! A file of its own, since it counts all that its process allocates.

use lab_agent::Lab;
use lab_settings::Link;
use peak_alloc::PeakAlloc;

#[global_allocator]
static MEMORY: PeakAlloc = PeakAlloc;

/// In bytes, beyond what was held before.
fn peak_of(link: &str, steps: usize) -> usize {
    let link = Link::parse(&format!("scenario=stocktake&limit={steps}&{link}")).0;
    MEMORY.reset_peak_usage();
    let before = MEMORY.current_usage();
    assert_eq!(Lab::default().run(&link).trace.steps.len(), steps);
    MEMORY.peak_usage() - before
}

#[test]
fn ten_times_the_steps_take_at_most_fifteen_times_the_memory() {
    // The vocabulary, the scenario and the tokenizer's memory of words are made once.
    peak_of("", 500);
    for cache in ["sglang", "vllm", "llama-cpp", "anthropic", "openai", "openai-legacy", "deepseek"]
    {
        let [short, long] = [50, 500].map(|steps| peak_of(&format!("cache={cache}&seed=3"), steps));
        assert!(long <= 15 * short, "{cache}: {short} bytes, then {long}");
    }
}
