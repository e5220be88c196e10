//! Uses what is already installed; else conda-forge, where micromamba is; else rustup and cargo.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, bail};

use crate::shell::{Shell, TOOLS};

pub const WASM: &str = "wasm32-unknown-unknown";
const RUST: &str = "1.96";
const TRUNK: &str = "0.21.14";
/// As in Trunk.toml. Without micromamba, Trunk downloads it.
const BINARYEN: &str = "121";
const NODE: &str = "22";
const PYTHON: &str = "3.12";
/// Debian's package is first.
const FIREFOXES: [&str; 2] = ["firefox-esr", "firefox"];
const CHROMIUMS: [&str; 4] =
    ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];

pub fn for_building(shell: &Shell) -> Result<()> {
    let libraries = shell.read("rustc", &["--print", "target-libdir", "--target", WASM]);
    if !libraries.is_some_and(|folder| Path::new(&folder).exists())
        && !from_conda(shell, "rust", &[("rust", RUST), (&format!("rust-std-{WASM}"), RUST)])?
    {
        shell.run("rustup", &["target", "add", WASM])?;
    }

    let has = |program, version| {
        shell.read(program, &["--version"]).is_some_and(|it| it.contains(version))
    };
    let has_trunk = has("trunk", "0.21.");
    let has_both = has_trunk && has("wasm-opt", BINARYEN)
        || from_conda(shell, "trunk", &[("trunk", TRUNK), ("binaryen", BINARYEN)])?;
    if !has_both && !has_trunk {
        cargo_install(shell, "trunk", TRUNK, "trunk")?;
    }

    let bindgen = locked_version(shell, "wasm-bindgen")?;
    if !has("wasm-bindgen", &bindgen) {
        cargo_install(shell, "wasm-bindgen-cli", &bindgen, "wasm-bindgen")?;
    }
    Ok(())
}

pub fn for_testing(shell: &mut Shell) -> Result<()> {
    if ["clippy", "fmt"].iter().any(|tool| shell.read("cargo", &[tool, "--version"]).is_none()) {
        shell.run("rustup", &["component", "add", "clippy", "rustfmt"])?;
    }
    if shell.find("npm").is_none() && !from_conda(shell, "node", &[("nodejs", NODE)])? {
        bail!("the browser tests need Node.js 20 or later, with npm");
    }
    python(shell, "linters.txt")?;
    shell.run("npm", &["ci", "--no-audit", "--no-fund"])?;
    if let Some(browser) = chromium(shell)? {
        shell.export("CHROMIUM", browser);
    }
    let firefox = firefox(shell)?;
    shell.export("FIREFOX", firefox);
    Ok(())
}

/// Installs a list of xtask/model into the project's own environment, and returns its interpreter.
pub fn python(shell: &Shell, requirements: &str) -> Result<String> {
    let folder = shell.root.join(TOOLS).join("python");
    let interpreter = folder.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" });
    let (folder, interpreter) = (folder.display().to_string(), interpreter.display().to_string());
    let has_pip = || shell.read(&interpreter, &["-m", "pip", "--version"]).is_some();
    let create = |python| shell.read(python, &["-m", "venv", "--clear", &folder]).is_some();
    if !has_pip() && !["python3", "python"].into_iter().any(create) {
        // What a failed attempt left would stand in micromamba's way.
        _ = fs::remove_dir_all(&folder);
        if !from_conda(shell, "python", &[("python", PYTHON), ("pip", "*")])? {
            bail!(
                "the linters and the local model need Python 3.10 or later, with its venv module"
            );
        }
    }
    let list = format!("xtask/model/{requirements}");
    shell.run(
        &interpreter,
        &["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "-r", &list],
    )?;
    Ok(interpreter)
}

/// `None` stands for Playwright's own download.
fn chromium(shell: &Shell) -> Result<Option<PathBuf>> {
    let found = browser(shell, "CHROMIUM", &CHROMIUMS)?;
    if found.is_none() {
        shell.run("npx", &["playwright", "install", "chromium"])?;
    }
    Ok(found)
}

fn firefox(shell: &Shell) -> Result<PathBuf> {
    let download = ["browsers", "install", "firefox@stable", "--format={{path}}", "--path", TOOLS];
    let found = browser(shell, "FIREFOX", &FIREFOXES)?
        .or_else(|| Some(shell.root.join(shell.read("npx", &download)?)));
    found.context("Firefox could not be downloaded. Install it, or set FIREFOX to its path")
}

/// The one that `variable` names, or that is installed, or that root can have Debian install.
fn browser(shell: &Shell, variable: &str, names: &[&str]) -> Result<Option<PathBuf>> {
    let installed = || {
        env::var_os(variable)
            .map(PathBuf::from)
            .or_else(|| names.iter().find_map(|name| shell.find(name)))
    };
    let is_root = shell.read("id", &["-u"]).is_some_and(|id| id == "0");
    // Ubuntu's packages of these names are only pointers to snaps.
    if installed().is_none()
        && is_root
        && shell.read("grep", &["-x", "ID=debian", "/etc/os-release"]).is_some()
    {
        shell.run("apt-get", &["update", "-qq"])?;
        shell.run("apt-get", &["install", "-y", "-qq", names[0]])?;
    }
    Ok(installed())
}

/// Returns whether micromamba was there to do it.
pub fn from_conda(shell: &Shell, folder: &str, packages: &[(&str, &str)]) -> Result<bool> {
    if shell.find("micromamba").is_none() {
        return Ok(false);
    }
    let prefix = shell.root.join(TOOLS).join(folder).display().to_string();
    let packages: Vec<_> =
        packages.iter().map(|(name, version)| format!("{name}={version}")).collect();
    let mut arguments = vec!["create", "--yes", "--quiet", "--prefix", &prefix];
    arguments.extend(["--override-channels", "--channel", "conda-forge"]);
    arguments.extend(packages.iter().map(String::as_str));
    shell.run("micromamba", &arguments)?;
    Ok(true)
}

/// Unoptimised, which saves minutes here and costs seconds in a build.
fn cargo_install(shell: &Shell, package: &str, version: &str, program: &str) -> Result<()> {
    let what = ["install", package, "--version", version, "--bin", program];
    shell.run("cargo", &[&what[..], &["--locked", "--debug", "--root", TOOLS]].concat())
}

fn locked_version(shell: &Shell, name: &str) -> Result<String> {
    let lock: toml::Table = toml::from_str(&fs::read_to_string(shell.root.join("Cargo.lock"))?)?;
    let packages = lock.get("package").and_then(|it| it.as_array()).into_iter().flatten();
    let mut named = packages.filter(|package| package["name"].as_str() == Some(name));
    let version = named.find_map(|package| package["version"].as_str());
    version.map(String::from).with_context(|| format!("{name} is not in Cargo.lock"))
}
