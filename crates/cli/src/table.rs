//! The output of `run`, for people.

use std::io::{self, Write};

use comfy_table::{CellAlignment, Table, presets};
use lab_trace::{Miss, Tokens, Trace, Usage, counted, percent, ratio};

use crate::plain;

const FIGURES: [&str; 9] =
    ["Prompt", "Cached", "Hit", "Again", "Output", "In:out", "Cost", "No cache", "Wait"];

pub fn write(out: &mut impl Write, trace: &Trace) -> io::Result<()> {
    if !trace.steps.is_empty() {
        writeln!(out, "{}\n", steps(trace).trim_fmt())?;
        writeln!(out, "Token counts and costs are {}.", trace.counts().name())?;
        writeln!(out, "Again: tokens paid for again. Wait: time to first token, estimated.")?;
    }
    if let Some(number) = trace.worst_miss()
        && let Some(miss) = trace.step(number).and_then(|step| step.miss.as_ref())
    {
        let Usage { again, wasted, .. } = trace.total();
        writeln!(out, "\n{again} tokens were paid for again, which cost {wasted} more.")?;
        writeln!(out, "The worst miss is at step {number}. {}", plain(&miss.explanation))?;
        write_change(out, miss, "  ")?;
    }

    let (passed, failed) =
        (trace.checks_passed(), counted(trace.failed_calls() as u64, "failed call"));
    writeln!(out, "\nTask (mock): {passed} of {} checks passed, {failed}.", trace.checks.len())?;
    for check in &trace.checks {
        writeln!(out, "  [{}] {}", if check.passed { 'x' } else { ' ' }, check.label)?;
    }
    if let Some(reason) = trace.ending.reason() {
        writeln!(out, "\nStopped. {}", plain(&reason))?;
    }
    trace.notices.iter().try_for_each(|notice| writeln!(out, "\nNote: {}", plain(notice)))
}

/// The old text above the new.
pub fn write_change(out: &mut (impl Write + ?Sized), miss: &Miss, indent: &str) -> io::Result<()> {
    let mut lines = miss.change.iter().flat_map(|change| change.excerpt.lines());
    lines.try_for_each(|line| writeln!(out, "{indent}{line}"))
}

fn steps(trace: &Trace) -> Table {
    let mut table = Table::new();
    table.load_style(presets::NOTHING);
    table.set_header(["Step", "Action (mock)"].iter().chain(&FIGURES).chain(&["Miss"]));
    let mut add = |number: String, action: String, usage: Usage, miss: String| {
        table.add_row([number, action].into_iter().chain(figures(usage)).chain([miss]));
    };
    for (number, step) in trace.numbered_steps() {
        let action = format!("{}{}", step.action(), if step.failed { " (failed)" } else { "" });
        let miss = step.miss.as_ref().map(|miss| {
            let token = miss.change.as_ref().map_or(miss.token, |change| change.token);
            format!("{} at token {}", miss.cause.label(), Tokens::from(token))
        });
        add(number.to_string(), action, step.usage, miss.unwrap_or_default());
    }
    add("Total".into(), String::new(), trace.total(), String::new());
    for (index, column) in table.column_iter_mut().enumerate() {
        if index == 0 || (2..2 + FIGURES.len()).contains(&index) {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table
}

fn figures(usage: Usage) -> [String; FIGURES.len()] {
    [
        usage.prompt.to_string(),
        usage.cached.to_string(),
        usage.hit_rate().map(percent).unwrap_or_default(),
        usage.again.to_string(),
        usage.output.to_string(),
        usage.input_per_output().map(ratio).unwrap_or_default(),
        usage.cost.to_string(),
        usage.cost_without_cache.to_string(),
        usage.wait.to_string(),
    ]
}
