//! `cargo xtask`: every task first installs what it lacks.

mod fuzz;
mod model;
mod notices;
mod setup;
mod shell;
mod site;

use anyhow::Result;
use clap::Parser;

use crate::model::Size;
use crate::shell::Shell;

const WASM_PACKAGES: [&str; 4] = [
    "--package=context-lab",
    "--package=lab-reader",
    "--package=lab-worker",
    "--package=lab-live-worker",
];
const DENY_WARNINGS: [&str; 2] = ["--", "--deny=warnings"];

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Build the playground and serve it, rebuilding on changes
    Serve {
        #[arg(long, default_value_t = 8080)]
        port: u16,
    },
    /// Write the site to dist/ and the CLI to target/release/contextlab
    Build,
    /// Run the linters, the Rust tests and the browser tests
    Test,
    /// Print the speed table
    Bench,
    /// Look for inputs on which a parser panics, hangs or takes too much memory
    Fuzz {
        /// A folder of crates/fuzz/cases. By default, each in turn
        target: Option<String>,
        #[arg(long, default_value_t = 60)]
        seconds: u32,
    },
    /// Start llama-server with a small real model
    LocalModel {
        #[arg(long, default_value_t = 9931)]
        port: u16,
        #[arg(long, default_value = "360m")]
        size: Size,
    },
    /// Make content/recordings again, on the local model
    Record,
}

fn main() -> Result<()> {
    let task = Task::parse();
    let mut shell = Shell::new();
    if !matches!(task, Task::LocalModel { .. } | Task::Fuzz { .. }) {
        setup::for_building(&shell)?;
    }
    match task {
        Task::Serve { port } => {
            shell.run("trunk", &["serve", "--skip-version-check", "--port", &port.to_string()])
        }
        Task::Build => build(&shell),
        Task::Test => {
            setup::for_testing(&mut shell)?;
            lint(&shell)?;
            shell.run("cargo", &["test", "--locked", "--workspace", "--exclude=context-lab"])?;
            build(&shell)?;
            with_model(&mut shell, Size::Tiny, "--project=page")
        }
        Task::Bench => {
            setup::for_testing(&mut shell)?;
            build(&shell)?;
            shell.run(
                "cargo",
                &["run", "--locked", "--release", "--package=lab-agent", "--example=growth"],
            )?;
            shell.run("npx", &["playwright", "test", "--project=bench"])
        }
        Task::Fuzz { target, seconds } => fuzz::run(&mut shell, target, seconds),
        Task::LocalModel { port, size } => model::serve(&shell, size, port),
        Task::Record => {
            setup::for_testing(&mut shell)?;
            build(&shell)?;
            with_model(&mut shell, Size::Small, "--project=record")
        }
    }
}

/// Playwright starts and stops the server. The downloads come first, or its wait would run out.
fn with_model(shell: &mut Shell, size: Size, project: &str) -> Result<()> {
    model::install(shell, size)?;
    shell.export("MODEL_SIZE", size.name());
    shell.run("npx", &["playwright", "test", project])
}

fn lint(shell: &Shell) -> Result<()> {
    let clippy = |scope: &[&str]| {
        shell.run("cargo", &[&["clippy", "--locked"], scope, &DENY_WARNINGS].concat())
    };
    shell.run("cargo", &["fmt", "--all", "--check"])?;
    clippy(&["--workspace", "--all-targets"])?;
    clippy(&[&["--target", setup::WASM][..], &WASM_PACKAGES].concat())?;
    shell.run("ruff", &["check", "--no-cache", "xtask", "content"])?;
    shell.run("ruff", &["format", "--no-cache", "--check", "xtask", "content"])?;
    shell
        .run("mypy", &["--strict", "--cache-dir=target/mypy", "xtask/model", "content/capture"])?;
    shell.run("npm", &["run", "lint"])
}

fn build(shell: &Shell) -> Result<()> {
    shell.run("trunk", &["build", "--skip-version-check"])?;
    site::finish(shell)?;
    shell.run("cargo", &["build", "--locked", "--release", "--package=contextlab"])
}
