//! `contextlab inspect`.

mod json;
mod text;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use lab_inspect::{Inspector, LARGEST_LOG, Log, LogError, Reader};
use lab_trace::{Finding, Inquiry, Remedy, Saving, Step, Tokens, percent};

use crate::plain;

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
    /// Replace rules or prices, as in 'cache=vllm&price.input=0.5&price.cached=0.05'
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
    let mut inspector = Inspector::new(log.unwrap_or_else(|cause| crate::refuse(&cause)));
    let written = if arguments.markdown {
        out.write_all(
            lab_inspect::markdown(&mut inspector, &inquiry, arguments.with_text).as_bytes(),
        )
    } else {
        let savings =
            Savings { each: inspector.savings(&inquiry), together: inspector.mend_all(&inquiry) };
        let write = if arguments.json { json::write } else { text::write };
        write(out, inspector.inspect(&inquiry), &savings)
    };
    let analysis = inspector.inspect(&inquiry);
    if arguments.json || arguments.markdown {
        analysis.inspection.skipped.iter().for_each(|note| eprintln!("warning: {}", plain(note)));
    }
    let read: Tokens = analysis.trace.steps.iter().map(Step::best_known_read).sum();
    let rate = read.over(analysis.trace.total().prompt).unwrap_or(0.0);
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

fn fixes<'a>(finding: &'a Finding, savings: &'a Savings) -> impl Iterator<Item = (Remedy, Saving)> {
    finding.remedies.iter().filter_map(|remedy| Some((*remedy, *savings.each.get(remedy)?)))
}
