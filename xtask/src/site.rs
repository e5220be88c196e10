//! Makes Trunk's output fit for hosting.
//!
//! The code moves to a folder that is named for its hash, so that no cache can pair the page of one
//! build with the worker of another. The service worker gets the list of files.

use std::fs;
use std::path::Path;

use anyhow::Result;
use serde_json::json;
use sha2::{Digest, Sha256};
use walkdir::WalkDir;

use crate::notices;
use crate::shell::Shell;

const PAGE: &str = "index.html";
const LICENCES: &str = "licences.txt";
const SERVICE_WORKER: &str = "service-worker.js";
const BESIDE_THE_PAGE: [&str; 3] = [PAGE, "icon.svg", LICENCES];
const LESSONS: &str = "lessons/";

pub fn finish(shell: &Shell) -> Result<()> {
    let site = shell.root.join("dist");
    fs::write(site.join(LICENCES), notices::text(shell)?)?;
    let (lessons, mut files): (Vec<_>, Vec<_>) =
        files_in(&site)?.into_iter().partition(|file| file.starts_with(LESSONS));
    let worker = fs::read_to_string(shell.root.join("public").join(SERVICE_WORKER))?;
    let mut hash = Sha256::new_with_prefix(&worker);
    for file in &files {
        hash.update(fs::read(site.join(file))?);
    }
    let folder = format!("app-{:.12x}/", hash.finalize());

    let mut page = fs::read_to_string(site.join(PAGE))?;
    for file in files.iter_mut().filter(|file| !BESIDE_THE_PAGE.contains(&file.as_str())) {
        let moved = format!("{folder}{file}");
        fs::create_dir_all(site.join(&moved).parent().expect("it is in a folder"))?;
        fs::rename(site.join(&file), site.join(&moved))?;
        page = page.replace(&format!("\"./{file}\""), &format!("\"./{moved}\""));
        *file = moved;
    }
    fs::remove_dir(site.join("recordings"))?;
    let more = format!(
        "<link rel=\"license\" href=\"{LICENCES}\"><meta name=\"service-worker\" content=\"{SERVICE_WORKER}\"></head>"
    );
    fs::write(site.join(PAGE), page.replace("</head>", &more))?;

    let lessons: Vec<_> = lessons.iter().map(|file| &file[LESSONS.len()..]).collect();
    let build = json!({ "folder": folder, "files": files, "lessons": lessons });
    Ok(fs::write(site.join(SERVICE_WORKER), format!("const BUILD = {build};\n\n{worker}"))?)
}

/// In order, and spelled as in an address.
fn files_in(folder: &Path) -> Result<Vec<String>> {
    let mut files = vec![];
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let path = entry?.into_path();
        if path.is_file() {
            files.push(path.strip_prefix(folder)?.to_string_lossy().replace('\\', "/"));
        }
    }
    Ok(files)
}
