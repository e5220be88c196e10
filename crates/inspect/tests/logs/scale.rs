//! Shapes on which the work could grow with the square of the size. It would then take many minutes.

use serde_json::{Value, json};

use crate::agents::prose;
use crate::{findings, inspect, open, read};

fn question(text: &str) -> Value {
    json!({"url": "http://localhost:8000/v1/chat/completions", "model": "m", "messages": [{"role": "user", "content": text}]})
}

#[test]
fn many_lines_that_are_no_request_are_passed_over() {
    for (line, verdict) in
        [("{\"a\":[\n", "not valid JSON"), ("{\"log\":{}}\n", "no request to a model")]
    {
        let log = format!("{}{}\n", line.repeat(300_000), question("Which entries?"));
        let (trace, inspection) = inspect(&mut read(&[log.as_bytes()], 1 << 20).unwrap());
        assert_eq!(trace.steps.len(), 1);
        assert!(inspection.skipped[0].contains(&format!("1-300000: {verdict}")), "{inspection:?}");
    }
}

#[test]
fn many_prompts_that_share_no_block_read_nothing() {
    let log: Vec<_> =
        (0..40_000).map(|number| question(&format!("{number} {}", prose(number, 70)))).collect();
    let total = inspect(&mut open(&log)).0.total();
    assert!(total.cached.0 == 0 && total.prompt.0 > 64 * 40_000);
}

#[test]
fn a_breakpoint_on_each_of_many_results_loses_nothing() {
    let result =
        json!({"type": "tool_result", "content": "a", "cache_control": {"type": "ephemeral"}});
    let messages = json!([{"role": "user", "content": vec![result; 60_000]}]);
    let request = json!({"model": "claude-sonnet-4-6", "system": "", "messages": messages});
    assert_eq!(findings(&[request.clone(), request]), []);
}
