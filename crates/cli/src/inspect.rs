//! `contextlab inspect`. docs/logs.md describes its output; scripts rely on the names in the JSON.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use comfy_table::{CellAlignment, Table, presets};
use lab_inspect::{Analysis, Inspector, LARGEST_LOG, Log, LogError, Reader};
use lab_trace::{Finding, Inquiry, Remedy, Saving, Step, Tokens, counted, percent};
use serde_json::{Value, json};

const CHUNK: usize = 4 << 20;
const STANDARD_INPUT: &str = "-";

#[derive(clap::Args)]
pub struct Arguments {
    /// Logs of requests. `-` or none is standard input
    files: Vec<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Print a Markdown report, which holds no prompt text
    #[arg(long, conflicts_with = "json")]
    markdown: bool,
    /// Put the changed text into that report
    #[arg(long, requires = "markdown")]
    with_text: bool,
    /// Exit with 1 if the hit rate is lower than this, given as 0.9 or 90%
    #[arg(long, value_name = "RATE", value_parser = rate)]
    fail_under: Option<f64>,
    /// Use the rules and prices of this listed model
    #[arg(long = "as", value_name = "MODEL")]
    model: Option<String>,
    /// Replace rules or prices, as in 'cache=vllm&price.input=0.5'
    #[arg(long = "with", value_name = "SETTINGS", default_value = "", hide_default_value = true)]
    settings: String,
    /// Take two files as plain prompts, of which the second follows the first
    #[arg(long)]
    prompts: bool,
}

struct Savings {
    each: BTreeMap<Remedy, Saving>,
    together: Option<(Vec<Remedy>, Saving)>,
}

/// Returns whether the hit rate is high enough.
pub fn run(out: &mut impl Write, arguments: &Arguments) -> (io::Result<()>, bool) {
    let inquiry = Inquiry {
        model: arguments.model.clone(),
        settings: arguments.settings.clone(),
        remedies: vec![],
    };
    let log = lab_inspect::check(&inquiry).and_then(|()| read(arguments));
    let mut inspector = Inspector::new(log.unwrap_or_else(|cause| crate::refuse(&plain(&cause))));
    let written = if arguments.markdown {
        out.write_all(
            lab_inspect::markdown(&mut inspector, &inquiry, arguments.with_text).as_bytes(),
        )
    } else {
        let savings =
            Savings { each: inspector.savings(&inquiry), together: inspector.mend_all(&inquiry) };
        let write = if arguments.json { write_json } else { write_text };
        write(out, inspector.inspect(&inquiry), &savings)
    };
    let analysis = inspector.inspect(&inquiry);
    if arguments.json || arguments.markdown {
        analysis.inspection.skipped.iter().for_each(|note| eprintln!("warning: {}", plain(note)));
    }
    // Each request counts as the provider reported it, or else as predicted.
    let read = |step: &Step| step.reported_read().unwrap_or(step.usage.cached);
    let rate = analysis
        .trace
        .steps
        .iter()
        .map(read)
        .sum::<Tokens>()
        .over(analysis.trace.total().prompt)
        .unwrap_or(0.0);
    let floor = arguments.fail_under.filter(|&floor| rate < floor);
    floor.inspect(|&floor| {
        eprintln!("The hit rate is {}, which is under {}.", percent(rate), percent(floor));
    });
    (written, floor.is_none())
}

fn rate(text: &str) -> Result<f64, &'static str> {
    let (number, scale) = text.trim().strip_suffix('%').map_or((text, 1.0), |it| (it, 100.0));
    let rate = number.trim().parse().ok().map(|it: f64| it / scale);
    rate.filter(|it| (0.0..=1.0).contains(it))
        .ok_or("expected a share from 0 to 1, such as 0.9, or a percentage, such as 90%")
}

fn read(Arguments { files, prompts, .. }: &Arguments) -> Result<Log, String> {
    let failed = |file: &Path, error: io::Error| format!("{}: {error}", file.display());
    let size: u64 =
        files.iter().filter_map(|file| fs::metadata(file).ok()).map(|it| it.len()).sum();
    if size > LARGEST_LOG {
        return Err(LogError::TooLarge.to_string());
    }
    if *prompts {
        let [first, second] = &files[..] else { return Err("--prompts takes two files".into()) };
        let text = |file: &PathBuf| {
            fs::read(file)
                .map(|it| encoding_rs::UTF_8.decode(&it).0.into_owned())
                .map_err(|it| failed(file, it))
        };
        return Ok(Log::of_prompts([&text(first)?, &text(second)?]));
    }
    let (mut reader, mut chunk) = (Reader::default(), vec![0; CHUNK]);
    let standard_input = [PathBuf::from(STANDARD_INPUT)];
    for file in if files.is_empty() { &standard_input[..] } else { files } {
        let (name, mut input): (_, Box<dyn Read>) = match file.to_str() {
            Some(STANDARD_INPUT) => ("standard input".into(), Box::new(io::stdin())),
            _ => (
                file.file_name().unwrap_or_default().to_string_lossy(),
                Box::new(File::open(file).map_err(|it| failed(file, it))?),
            ),
        };
        reader.open(&name).map_err(|it| it.to_string())?;
        while let length @ 1.. = input.read(&mut chunk).map_err(|it| failed(file, it))? {
            reader.feed(&chunk[..length]).map_err(|it| it.to_string())?;
        }
    }
    reader.finish().map_err(|it| it.to_string())
}

/// A log's own words must not steer the terminal.
fn plain(text: &str) -> String {
    text.replace(char::is_control, " ")
}

fn fixes<'a>(finding: &'a Finding, savings: &'a Savings) -> impl Iterator<Item = (Remedy, Saving)> {
    finding.remedies.iter().filter_map(|remedy| Some((*remedy, *savings.each.get(remedy)?)))
}

fn write_json(
    out: &mut dyn Write,
    Analysis { trace, inspection, .. }: &Analysis,
    savings: &Savings,
) -> io::Result<()> {
    let request = |step: &Step| {
        let logged = step.logged.as_ref()?;
        let rate = |read: Option<Tokens>| read?.over(step.usage.prompt);
        Some(json!({
            "prompt_tokens": step.usage.prompt,
            "predicted_cached": logged.predicted,
            "reported_cached": logged.reported,
            "predicted_hit_rate": rate(logged.predicted),
            "reported_hit_rate": rate(logged.reported),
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

fn write_text(out: &mut dyn Write, analysis: &Analysis, savings: &Savings) -> io::Result<()> {
    let Analysis { trace, inspection, .. } = analysis;
    let known = |text: Option<String>| text.unwrap_or_else(|| "unknown".into());
    writeln!(out, "{}\n", requests(analysis).trim_fmt())?;
    let [predicted, reported] = [inspection.predicted_hit_rate, inspection.reported_hit_rate]
        .map(|it| known(it.map(percent)));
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
        known(inspection.cost.map(|it| it.to_string())),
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
    let notes = [
        ("Left out", &inspection.skipped),
        ("Rules and prices", &inspection.bases),
        ("What this log cannot prove", &inspection.caveats),
    ];
    for (title, notes) in notes.into_iter().filter(|it| !it.1.is_empty()) {
        writeln!(out, "\n{title}:")?;
        notes.iter().try_for_each(|note| writeln!(out, "  {}", plain(note)))?;
    }
    Ok(())
}

fn requests(analysis: &Analysis) -> Table {
    let mut table = Table::new();
    table.load_style(presets::NOTHING);
    table.set_header(["Request", "After", "Prompt", "Predicted", "Hit", "Reported", "Hit", "Miss"]);
    for (number, step) in analysis.trace.numbered_steps() {
        let Some(logged) = &step.logged else { continue };
        let read = |read: Option<Tokens>| {
            [
                read.map(|it| it.to_string()),
                read.and_then(|it| it.over(step.usage.prompt)).map(percent),
            ]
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
