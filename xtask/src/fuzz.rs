//! Runs libFuzzer on each parser. It works on stable Rust, since safe code needs no sanitizer.

use std::collections::BTreeSet;
use std::fs;

use anyhow::{Context, Result};
use walkdir::WalkDir;

use crate::shell::Shell;

const CASES: &str = "crates/fuzz/cases";
const WORK: &str = "target/fuzz";
const COVERAGE: &str = "-Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=3 \
    -Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-pc-table";
/// For each input: 10 seconds, 2 GB in all and 256 MB at once. A new process now and then frees the scenarios.
const CAPS: [&str; 5] =
    ["-timeout=10", "-rss_limit_mb=2048", "-malloc_limit_mb=256", "-max_len=40000", "-fork=1"];

/// Stops at the first fault, whose input joins the cases that the tests replay.
pub fn run(shell: &mut Shell, only: Option<String>, seconds: u32) -> Result<()> {
    // With a target named, build scripts get no instrumentation.
    let host = shell.read("rustc", &["--print", "host-tuple"]).context("rustc names no host")?;
    shell.export("RUSTFLAGS", COVERAGE);
    shell.run(
        "cargo",
        &[
            "build",
            "--locked",
            "--profile=fuzz",
            "--package=lab-fuzz",
            "--features=fuzzer",
            "--target",
            &host,
        ],
    )?;
    let fuzzer = shell.root.join(format!("target/{host}/fuzz/lab-fuzz")).display().to_string();

    let all =
        fs::read_dir(shell.root.join(CASES))?.map(|it| Ok(it?.file_name().display().to_string()));
    for name in only.map_or_else(|| all.collect::<Result<_>>(), |name| Ok(vec![name]))? {
        let (corpus, cases) = (format!("{WORK}/corpus/{name}"), format!("{CASES}/{name}/"));
        fs::create_dir_all(shell.root.join(&corpus))?;
        fs::write(shell.root.join(WORK).join("words"), words(shell)?)?;
        let options = format!(
            "-max_total_time={seconds} -dict={WORK}/words -artifact_prefix={cases} {corpus} {cases}"
        );
        let content = ["lesson", "scenario"].contains(&&*name).then(|| format!("content/{name}s"));
        shell.export("FUZZ_TARGET", name);
        shell.run(
            &fuzzer,
            &Vec::from_iter(CAPS.into_iter().chain(options.split(' ')).chain(content.as_deref())),
        )?;
    }
    Ok(())
}

/// A dictionary of the short strings in the source, among which is every key that a parser knows.
fn words(shell: &Shell) -> Result<String> {
    let is_key = |word: &&str| {
        (2..30).contains(&word.len())
            && word.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
    };
    let mut words = BTreeSet::new();
    for entry in WalkDir::new(shell.root.join("crates")) {
        let path = entry?.into_path();
        if path.extension().is_some_and(|it| it == "rs") {
            words.extend(
                fs::read_to_string(path)?
                    .split('"')
                    .filter(is_key)
                    .map(|word| format!("\"{word}\"\n")),
            );
        }
    }
    Ok(words.into_iter().collect())
}
