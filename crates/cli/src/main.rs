//! `contextlab`: the page's engine in a terminal.

mod json;
mod table;

use std::io::{self, BufWriter, ErrorKind, Write};
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use lab_agent::Lab;
use lab_settings::{FIELDS, Link};

const BAD_INPUT: u8 = 2;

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
    },
}

fn main() -> ExitCode {
    let Command::Run { settings, json, tokens } = Arguments::parse().command;
    let (link, problems) = Link::parse(&settings);
    if !problems.is_empty() {
        problems.iter().for_each(|problem| eprintln!("error: {problem}"));
        eprintln!("`contextlab run --help` lists the settings.");
        return ExitCode::from(BAD_INPUT);
    }

    let run = Lab::default().run(&link);
    let mut out = BufWriter::new(io::stdout().lock());
    let written = match json || tokens {
        true => json::write(&mut out, &run, tokens),
        false => table::write(&mut out, &run.trace),
    };
    match written.and_then(|()| out.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            eprintln!("error: cannot write the result: {error}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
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
