//! `contextlab`: the page's engine in a terminal.

mod compare;
mod inspect;
mod json;
mod lesson;
mod table;

use std::fs;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use lab_agent::Lab;
use lab_lesson::Lesson;
use lab_settings::{FIELDS, Link, ablation};

const BAD_INPUT: i32 = 2;

/// Context Lab: simulate an LLM agent and see what its prefix cache does.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Play one run against the mock model
    #[command(after_help = settings_help())]
    Run {
        /// A query string such as 'scenario=intro&clock=second', or a link from the page
        #[arg(default_value = "", hide_default_value = true)]
        settings: String,
        /// Print JSON instead of a table
        #[arg(long)]
        json: bool,
        /// Add each step's prompt and token ids (implies --json)
        #[arg(long)]
        tokens: bool,
        /// Print the run as a log of requests, which `inspect` reads
        #[arg(long, conflicts_with_all = ["json", "tokens"])]
        requests: bool,
    },
    /// Find where an agent's log broke the cache, why, and what a fix would save
    Inspect(inspect::Arguments),
    /// Play two settings over many seeds, or switch each principle off in turn
    Compare {
        /// Settings, as for `run`. The seeds start at this one's
        a: String,
        #[arg(required_unless_present = "principles")]
        b: Option<String>,
        /// Compare A with all six principles against A without each
        #[arg(long, conflicts_with = "b")]
        principles: bool,
        #[arg(long, default_value_t = 200, value_parser = clap::value_parser!(u64).range(5..=100_000))]
        seeds: u64,
        /// Print the means and intervals as JSON
        #[arg(long)]
        json: bool,
        /// Print every run as CSV
        #[arg(long, conflicts_with = "json")]
        csv: bool,
    },
    /// Check lessons: each exercise's start and wrong answer must fail, and its solution pass
    Lesson {
        #[arg(required = true)]
        files: Vec<PathBuf>,
    },
}

fn main() -> ExitCode {
    let mut out = BufWriter::new(io::stdout().lock());
    let mut has_passed = true;
    let written = match Arguments::parse().command {
        Command::Run { settings, json, tokens, requests } => {
            let run = Lab::default().run(&link(&settings));
            if requests {
                lab_inspect::export(&mut out, &run)
            } else if json || tokens {
                json::write(&mut out, &run, tokens)
            } else {
                table::write(&mut out, &run.trace)
            }
        }
        Command::Compare { a, b, seeds, json, csv, .. } => {
            let arms = match b {
                Some(b) => vec![("A".into(), link(&a)), ("B".into(), link(&b))],
                None => ablation(&link(&a)),
            };
            if arms.iter().any(|arm| arm.1.settings_at(1).seed != arms[0].1.settings_at(1).seed) {
                eprintln!("note: the table plays both on the same seeds, from A's on");
            }
            let experiment = compare::run(&arms, seeds);
            match (json, csv) {
                (true, _) => compare::write_json(&mut out, &experiment),
                (_, true) => out.write_all(experiment.csv().as_bytes()),
                _ => compare::write_table(&mut out, &arms, &experiment),
            }
        }
        Command::Inspect(arguments) => {
            let written;
            (written, has_passed) = inspect::run(&mut out, &arguments);
            written
        }
        Command::Lesson { files } => {
            let lessons: Vec<_> = files.iter().map(|file| read_lesson(file)).collect();
            lessons.iter().try_for_each(|it| {
                lesson::prove(&mut out, it).map(|is_sound| has_passed &= is_sound)
            })
        }
    };
    match written.and_then(|()| out.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            eprintln!("error: cannot write the result: {error}");
            ExitCode::FAILURE
        }
        _ if has_passed => ExitCode::SUCCESS,
        _ => ExitCode::FAILURE,
    }
}

/// Exits if any of it cannot be used.
fn link(settings: &str) -> Link {
    let (link, problems) = Link::parse(settings);
    if !problems.is_empty() {
        problems.iter().for_each(|problem| eprintln!("error: {}", plain(&problem.to_string())));
        eprintln!("`contextlab run --help` lists the settings.");
        std::process::exit(BAD_INPUT);
    }
    link
}

/// Exits if it cannot be read.
fn read_lesson(file: &Path) -> Lesson {
    let bytes = fs::read(file).map_err(|error| error.to_string());
    let lesson =
        bytes.and_then(|bytes| lab_lesson::read(&bytes).map_err(|error| error.to_string()));
    lesson.unwrap_or_else(|cause| refuse(&format!("{}: {cause}", file.display())))
}

fn refuse(cause: &str) -> ! {
    eprintln!("error: {}", plain(cause));
    std::process::exit(BAD_INPUT)
}

/// The words of a link, a log or a lesson must not steer the terminal.
fn plain(text: &str) -> String {
    text.replace(char::is_control, " ")
}

fn settings_help() -> String {
    let mut help = "Settings, with their defaults:\n".to_owned();
    for field in FIELDS {
        let (key, default, values) = (field.key, field.default_value(), field.control.expected());
        help += &format!("  {key}={default}\n      {}\n      Takes {values}.\n", field.help);
    }
    help + "  at.N.KEY=VALUE\n      A setting's value from step N on.\n  \
            at.N.edit.MESSAGE=START,REMOVED,TEXT\n      \
            Edits system, user.N, reply.N or result.N from step N on."
}
