//! The licences of all that the site's code holds.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;
use walkdir::WalkDir;

use crate::WASM_PACKAGES;
use crate::setup::WASM;
use crate::shell::Shell;

const RULE: &str = "\n\n========================================================================\n";
const NOT_CRATES: &str = "\
The vocabulary is that of SmolLM2-135M-Instruct, and the recordings hold replies of SmolLM2-360M-Instruct,
by Hugging Face (Apache-2.0). Two passages of the tool format are from Qwen2.5's chat template, by Alibaba
Cloud (Apache-2.0). Prices are those listed by LiteLLM (MIT). Rust's standard library is by the Rust Project
Developers (MIT OR Apache-2.0). The Apache licence stands in full below.

The site's code holds these libraries:
";

pub fn text(shell: &Shell) -> Result<String> {
    let tree =
        ["tree", "--locked", "--edges=normal,no-proc-macro", "--prefix=none", "--target", WASM];
    let tree = shell
        .read("cargo", &[&tree[..], &WASM_PACKAGES].concat())
        .context("`cargo tree` failed")?;
    let linked: BTreeSet<_> = tree.lines().map(|line| line.split(" (").next()).collect();
    let metadata = ["metadata", "--locked", "--format-version=1", "--filter-platform", WASM];
    let metadata: Value =
        serde_json::from_str(&shell.read("cargo", &metadata).context("`cargo metadata` failed")?)?;

    let mut notices = format!(
        "Context Lab\n\n{}{RULE}\n{NOT_CRATES}",
        fs::read_to_string(shell.root.join("LICENSE"))?
    );
    let mut holders = BTreeMap::<String, Vec<String>>::new();
    for package in metadata["packages"].as_array().context("no packages")? {
        let field = |key: &str| package[key].as_str().unwrap_or_default();
        let name = format!("{} v{}", field("name"), field("version"));
        if package["source"].is_null() || !linked.contains(&Some(&name)) {
            continue;
        }
        let licence =
            package["license"].as_str().with_context(|| format!("{name} names no licence"))?;
        notices += &format!("\n{name} ({licence}) {}", field("repository"));
        for text in licence_files(Path::new(field("manifest_path")).parent().context("no folder")?)?
        {
            holders.entry(text).or_default().push(name.clone());
        }
    }
    for (text, names) in holders {
        notices += &format!("{RULE}{}\n\n{text}", names.join(", "));
    }
    Ok(notices)
}

fn licence_files(folder: &Path) -> Result<Vec<String>> {
    let mut texts = vec![];
    for entry in WalkDir::new(folder).max_depth(1) {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().to_uppercase();
        if entry.path().is_file()
            && ["LICEN", "COPY", "NOTICE"].iter().any(|start| name.starts_with(start))
        {
            texts.push(String::from_utf8_lossy(&fs::read(entry.path())?).trim().into());
        }
    }
    Ok(texts)
}
