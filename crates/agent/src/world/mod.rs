//! The sandbox: a small web, files and a shell, on which tools really act.

mod filler;
mod shell;
mod web;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use lab_mock::Pattern;
use lab_trace::counted;
use serde::Deserialize;
use serde_json::Value;

use self::filler::Fillers;

/// Text by path.
pub type Files = BTreeMap<String, Rc<str>>;

/// What a call returns, or why it failed.
pub type Outcome = Result<String, String>;

/// The world as a scenario sets it up.
#[derive(Debug, Deserialize)]
pub struct Stage {
    #[serde(default)]
    files: BTreeMap<String, String>,
    #[serde(default)]
    pages: web::Web,
    #[serde(default)]
    commands: Vec<shell::Command>,
    #[serde(flatten)]
    fillers: Fillers,
}

impl Stage {
    pub fn check(&self) -> Result<(), String> {
        let mut written = self.commands.iter().flat_map(|command| command.writes.keys());
        written.try_for_each(|path| check_name(path))?;
        let mut paddings =
            self.pages.paddings().chain(self.commands.iter().flat_map(|it| &it.padding));
        paddings.try_for_each(|padding| self.fillers.check(padding))
    }
}

/// What a tool does.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Effect {
    Search,
    Open,
    OpenCached,
    Read,
    Write,
    Append,
    Replace,
    List,
    Shell,
    Finish,
    /// Returns the page at this address, with the arguments in its holes.
    LookUp(Pattern),
    /// Puts a `line` in a `file`, in place of any that has the same text before its colon.
    Record {
        file: String,
        line: Pattern,
        answer: Pattern,
    },
    /// Belongs to a service that holds nothing of this task.
    Unrelated,
}

pub struct World {
    stage: &'static Stage,
    /// Copied on write, so that each step can keep its own view for nothing.
    pub files: Rc<Files>,
    /// The URLs that were asked for. A page's outage lasts until its second request.
    requested: BTreeSet<String>,
    /// The URLs that were shown.
    seen: BTreeSet<String>,
}

impl World {
    pub fn new(stage: &'static Stage) -> Self {
        let files = stage.files.iter().map(|(path, text)| (path.clone(), text.as_str().into()));
        Self {
            stage,
            files: Rc::new(files.collect()),
            requested: BTreeSet::new(),
            seen: BTreeSet::new(),
        }
    }

    /// `bulk` multiplies the length of pages and logs.
    pub fn act(&mut self, effect: &Effect, arguments: &Value, bulk: usize) -> Outcome {
        let argument = |name: &str| {
            arguments[name]
                .as_str()
                .ok_or_else(|| format!("the argument `{name}` must be a string"))
        };
        let path = || argument("path").map(plain_path);
        match effect {
            Effect::Search => Ok(self.search(argument("query")?)),
            Effect::Open => self.open(argument("url")?, bulk),
            Effect::OpenCached => self.open_cached(argument("url")?, bulk),
            Effect::Read => Ok(format!("Contents of {}:\n{}", path()?, self.read(path()?)?)),
            Effect::Write => {
                let size = self.write(path()?, argument("content")?)?;
                Ok(format!("Wrote {} ({size}).", path()?))
            }
            Effect::Append => {
                let old = self.read(path()?).unwrap_or_default().lines();
                let lines: Vec<&str> = old.chain([argument("content")?]).collect();
                let size = self.write(path()?, &lines.join("\n"))?;
                Ok(format!("Appended to {} ({size}).", path()?))
            }
            Effect::Replace => self.replace(path()?, argument("old")?, argument("new")?),
            Effect::List => self.list(path()?),
            Effect::Shell => self.run(argument("command")?, bulk),
            Effect::Finish => Ok("Finished.".into()),
            Effect::LookUp(address) => {
                self.open(&address.fill_with(|name| argument(name).ok()), bulk)
            }
            Effect::Record { file, line, answer } => {
                let mut missing = Ok("");
                let line =
                    line.fill_with(|name| argument(name).map_err(|it| missing = Err(it)).ok());
                missing?;
                let key = line.split_inclusive(':').next().unwrap_or_default();
                let others =
                    self.read(file).unwrap_or_default().lines().filter(|it| !it.starts_with(key));
                self.write(file, &others.chain([&*line]).collect::<Vec<_>>().join("\n"))?;
                Ok(answer.fill_with(|name| argument(name).ok()))
            }
            Effect::Unrelated => Err("this service has no such record".into()),
        }
    }

    /// What a call that has just succeeded returned, in each of its other templates.
    pub fn variations(&self, effect: &Effect, arguments: &Value, bulk: usize) -> Vec<String> {
        let url = arguments["url"]
            .as_str()
            .filter(|_| matches!(effect, Effect::Open | Effect::OpenCached));
        url.map(|url| self.page_variations(url, bulk)).unwrap_or_default()
    }

    fn read(&self, path: &str) -> Result<&str, String> {
        self.files.get(path).map(|text| &**text).ok_or_else(|| format!("{path}: no such file"))
    }

    /// Returns the new size in words.
    pub fn write(&mut self, path: &str, text: &str) -> Outcome {
        check_name(path)?;
        Rc::make_mut(&mut self.files).insert(path.into(), text.into());
        Ok(counted(text.lines().count() as u64, "line"))
    }

    fn replace(&mut self, path: &str, old: &str, new: &str) -> Outcome {
        let text = self.read(path)?;
        match text.matches(old).count() {
            1 => self.write(path, &text.replace(old, new))?,
            count => return Err(format!("the passage occurs {count} times in {path}")),
        };
        Ok(format!("Replaced the passage in {path}."))
    }

    fn list(&self, folder: &str) -> Outcome {
        let is_inside = |path: &&str| {
            let rest = path.strip_prefix(folder);
            folder.is_empty() || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        match self.files.keys().map(String::as_str).filter(is_inside).collect::<Vec<_>>() {
            paths if !paths.is_empty() => Ok(paths.join("\n")),
            _ if folder.is_empty() => Ok("The workspace is empty.".into()),
            _ => Err(format!("{folder}: no such folder")),
        }
    }
}

fn check_name(path: &str) -> Result<(), String> {
    if path.is_empty() || path.contains(['\n', ':']) {
        Err(format!("{path:?} is not a file name"))
    } else {
        Ok(())
    }
}

const WORKSPACE: &str = "/workspace";

/// The path relative to the workspace, which itself is the empty path.
fn plain_path(path: &str) -> &str {
    let path = path.trim().trim_start_matches(WORKSPACE).trim_start_matches("./").trim_matches('/');
    if path == "." { "" } else { path }
}

#[cfg(test)]
mod tests;
