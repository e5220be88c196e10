//! `cargo xtask`: every task first installs what it lacks.

mod setup;
mod shell;

use anyhow::Result;
use clap::Parser;

use crate::shell::Shell;

const WASM_PACKAGES: [&str; 2] = ["--package=context-lab", "--package=lab-worker"];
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
}

fn main() -> Result<()> {
    let task = Task::parse();
    let mut shell = Shell::new();
    setup::for_building(&shell)?;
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
            shell.run("npx", &["playwright", "test", "--project=page"])
        }
        Task::Bench => {
            setup::for_testing(&mut shell)?;
            build(&shell)?;
            shell.run("npx", &["playwright", "test", "--project=bench"])
        }
    }
}

fn lint(shell: &Shell) -> Result<()> {
    let clippy = |scope: &[&str]| {
        shell.run("cargo", &[&["clippy", "--locked"], scope, &DENY_WARNINGS].concat())
    };
    shell.run("cargo", &["fmt", "--all", "--check"])?;
    clippy(&["--workspace", "--all-targets"])?;
    clippy(&[&["--target", setup::WASM][..], &WASM_PACKAGES].concat())?;
    shell.run("npm", &["run", "lint"])
}

fn build(shell: &Shell) -> Result<()> {
    shell.run("trunk", &["build", "--skip-version-check"])?;
    shell.run("cargo", &["build", "--locked", "--release", "--package=contextlab"])
}
