//! The output of `inspect`, for people.

use std::io::{self, Write};

use comfy_table::{CellAlignment, Table, presets};
use lab_inspect::Analysis;
use lab_trace::{Tokens, counted, or_unknown, percent};

use super::{Savings, fixes};
use crate::plain;

pub fn write(out: &mut dyn Write, analysis: &Analysis, savings: &Savings) -> io::Result<()> {
    let Analysis { trace, inspection, .. } = analysis;
    writeln!(out, "{}\n", requests(analysis).trim_fmt())?;
    let [predicted, reported] = [inspection.predicted_hit_rate, inspection.reported_hit_rate]
        .map(|it| or_unknown(it.map(percent)));
    let counts =
        [(trace.steps.len() as u64, "request"), (inspection.conversations.into(), "conversation")]
            .map(|it| counted(it.0, it.1));
    writeln!(
        out,
        "{}. Hit rate: {predicted} predicted (estimated), {reported} reported.",
        counts.join(" in ")
    )?;
    let at_home = inspection
        .cost_at_home
        .map(|it| format!(", against {it} under the log's own rules"))
        .unwrap_or_default();
    writeln!(
        out,
        "Input cost: {}{at_home}. Costs and losses are {}.",
        or_unknown(inspection.cost),
        trace.counts().name()
    )?;
    if inspection.findings.is_empty() {
        writeln!(out, "\n{}", inspection.all_clear())?;
    }
    for (number, finding) in (1..).zip(&inspection.findings) {
        writeln!(out, "\n{number}. {} {}", finding.headline(), finding.waste())?;
        if let Some(miss) = trace.step(finding.requests[0]).and_then(|step| step.miss.as_ref()) {
            writeln!(out, "   {}", plain(&miss.explanation))?;
            crate::table::write_change(out, miss, "     ")?;
        }
        for (remedy, saving) in fixes(finding, savings) {
            writeln!(
                out,
                "   Fix: {}. {}\n     {}",
                remedy.label(),
                saving.text(),
                remedy.advice()
            )?;
        }
        let (lesson, page) = finding.cause.lesson();
        writeln!(out, "   Lesson: #lesson={lesson}&page={page}")?;
    }
    if let Some((remedies, saving)) = &savings.together {
        writeln!(
            out,
            "\nAll fixes together, with those for faults that others hide. {}",
            saving.text()
        )?;
        remedies.iter().try_for_each(|it| writeln!(out, "   {}. {}", it.label(), it.advice()))?;
    }
    inspection.remark.iter().try_for_each(|remark| writeln!(out, "\n{remark}"))?;
    for (title, notes) in inspection.notes() {
        writeln!(out, "\n{title}:")?;
        notes.iter().try_for_each(|note| writeln!(out, "  {}", plain(note)))?;
    }
    Ok(())
}

fn requests(analysis: &Analysis) -> Table {
    let mut table = Table::new();
    table.load_style(presets::NOTHING);
    table.set_header([
        "Request",
        "Continues",
        "Prompt",
        "Predicted",
        "Hit",
        "Reported",
        "Hit",
        "Miss",
    ]);
    for (number, step) in analysis.trace.numbered_steps() {
        let Some(logged) = &step.logged else { continue };
        let read = |read: Option<Tokens>| {
            [read.map(|it| it.to_string()), step.hit_rate(read).map(percent)]
        };
        let reads = [logged.predicted, logged.reported]
            .map(read)
            .concat()
            .into_iter()
            .map(|it| it.unwrap_or_else(|| "?".into()));
        let start = [
            number.to_string(),
            logged.continues.map(|it| it.to_string()).unwrap_or_default(),
            step.usage.prompt.to_string(),
        ];
        table.add_row(
            start.into_iter().chain(reads).chain(step.cause().map(|it| it.label().into())),
        );
    }
    table
        .column_iter_mut()
        .take(7)
        .for_each(|column| column.set_cell_alignment(CellAlignment::Right));
    table
}
