//! docs/logs.md describes this output; scripts rely on its names.

use std::io::{self, Write};

use lab_inspect::Analysis;
use lab_trace::{Finding, Remedy, Saving, Step};
use serde_json::{Value, json};

use super::{Savings, fixes};

pub fn write(
    out: &mut dyn Write,
    Analysis { trace, inspection, .. }: &Analysis,
    savings: &Savings,
) -> io::Result<()> {
    let request = |step: &Step| {
        let logged = step.logged.as_ref()?;
        Some(json!({
            "prompt_tokens": step.usage.prompt,
            "predicted_cached": logged.predicted,
            "reported_cached": logged.reported,
            "predicted_hit_rate": step.hit_rate(logged.predicted),
            "reported_hit_rate": step.hit_rate(logged.reported),
            "counts": if logged.is_prompt_reported { "reported" } else { "estimated" },
            "cause": step.cause(),
            "conversation": logged.conversation,
            "continues": logged.continues,
            "model": Some(&logged.model).filter(|it| !it.is_empty()),
            "seconds": logged.seconds,
        }))
    };
    let fix = |(remedy, saving): (Remedy, Saving)| json!({"fix": remedy, "advice": remedy.advice(), "saved_tokens": saving.uncached_tokens, "saved_usd": saving.cost});
    let finding = |it: &Finding| {
        json!({
            "cause": it.cause,
            "requests": it.requests,
            "path": it.path,
            "character": it.character,
            "wasted_tokens": it.wasted,
            "wasted_usd": it.cost,
            "fixes": fixes(it, savings).map(fix).collect::<Value>(),
        })
    };
    let report = json!({
        "requests": trace.steps.iter().map(request).collect::<Value>(),
        "findings": inspection.findings.iter().map(finding).collect::<Value>(),
        "all_fixes": savings.together.as_ref().map(|(fixes, it)| json!({"fixes": fixes, "saved_tokens": it.uncached_tokens, "saved_usd": it.cost})),
        "remark": inspection.remark,
        "predicted_hit_rate": inspection.predicted_hit_rate,
        "reported_hit_rate": inspection.reported_hit_rate,
        "input_cost_usd": inspection.cost,
        "skipped": inspection.skipped,
        "rules": inspection.bases,
        "caveats": inspection.caveats,
    });
    writeln!(out, "{report}")
}
