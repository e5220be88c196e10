use std::collections::BTreeMap;

use lab_mock::Pattern;
use serde::Deserialize;

use super::filler::Padding;
use super::{Outcome, WORKSPACE, World, plain_path};
use crate::check::Condition;

/// What a command line does. The first that fits the line and the state of the files applies.
#[derive(Debug, Deserialize)]
pub struct Command {
    run: Vec<Pattern>,
    #[serde(default)]
    when: Vec<Condition>,
    #[serde(default)]
    status: u8,
    prints: Pattern,
    #[serde(flatten)]
    pub padding: Option<Padding>,
    /// New text by path.
    #[serde(default)]
    pub writes: BTreeMap<String, String>,
}

impl World {
    pub(super) fn run(&mut self, line: &str, bulk: usize) -> Outcome {
        let mut printed = Vec::new();
        for command in line.replace("2>&1", "").split("&&") {
            let (status, text) =
                self.run_one(&command.split_whitespace().collect::<Vec<_>>(), bulk);
            printed.extend(Some(text).filter(|text| !text.is_empty()));
            if status != 0 {
                return Err(format!("exit status {status}\n{}", printed.join("\n")));
            }
        }
        Ok(printed.join("\n"))
    }

    /// Returns the exit status and what was printed.
    fn run_one(&mut self, words: &[&str], bulk: usize) -> (u8, String) {
        let line = words.join(" ");
        if line.contains(['|', '>', ';']) {
            return (2, "sh: this shell has no pipes, lists or redirection".into());
        }
        let known = self.stage.commands.iter().find_map(|command| {
            let values = command.run.iter().find_map(|pattern| pattern.match_all_of(&line))?;
            command.when.iter().all(|it| it.holds(&self.files)).then_some((command, values))
        });
        let Some((command, values)) = known else { return self.run_built_in(words) };
        for (path, text) in &command.writes {
            self.write(path, text).expect("a scenario's own path");
        }
        let padding = command.padding.as_ref();
        (command.status, self.stage.fillers.pad(&command.prints, &values, padding, bulk))
    }

    fn run_built_in(&self, words: &[&str]) -> (u8, String) {
        let Some((program, arguments)) = words.split_first() else { return (0, String::new()) };
        let path = plain_path(arguments.iter().find(|word| !word.starts_with('-')).unwrap_or(&""));
        let outcome = match *program {
            "ls" => self.list(path),
            "cat" => self.read(path).map(String::from),
            "echo" => Ok(arguments.join(" ")),
            "pwd" => Ok(WORKSPACE.into()),
            "cd" if path.is_empty() => Ok(String::new()),
            "cd" => Err(format!("commands run in {WORKSPACE} only")),
            _ => return (127, format!("sh: {program}: command not found")),
        };
        outcome.map_or_else(|error| (1, format!("{program}: {error}")), |text| (0, text))
    }
}
