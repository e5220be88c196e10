use std::borrow::Cow;

use lab_prompt::{Block, Kind};
use rustc_hash::FxHashSet;
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64;

use crate::action::Action;
use crate::{Playbook, Values};

/// The name under which [`crate::playbook::Habits::plan_request`] is read.
pub const PLAN_REQUEST: &str = "plan_request";
/// The same for [`crate::playbook::Habits::moved`].
pub const MOVED: &str = "moved";
/// What the result of a failed call starts with.
pub const ERROR_MARK: &str = "Error";

const SHAPE_LINES: usize = 5;

/// What the mock makes of one block. It depends on the block alone, so it is made once.
#[derive(Default)]
pub struct Reading<'p> {
    pub facts: Vec<Fact<'p>>,
    /// With those of its arguments that are text.
    pub call: Option<Action<'p>>,
    pub tool: Option<Tool>,
    pub is_error: bool,
    /// Equal for texts that look alike at a glance.
    pub shape: u64,
}

/// A tool that the request defines.
pub struct Tool {
    pub name: String,
    pub required: Vec<String>,
    /// Hashes of the words in its name and description.
    words: FxHashSet<u64>,
}

/// A match of one of the playbook's patterns.
pub struct Fact<'p> {
    pub name: &'p str,
    pub is_rule: bool,
    pub quote: String,
    pub values: Values,
    /// Equal for copies of one fact.
    pub hash: u64,
}

impl<'p> Reading<'p> {
    pub fn new(playbook: &'p Playbook, block: &Block) -> Self {
        match block.kind() {
            Kind::Tool => Self { tool: Tool::defined_by(block), ..Self::default() },
            Kind::Call => {
                let object = block.json().and_then(|json| json["arguments"].as_object());
                let text = |(key, value): (&String, &Value)| {
                    Some((key.clone().into(), value.as_str()?.to_owned().into()))
                };
                let arguments: Vec<(_, Cow<str>)> =
                    object.into_iter().flatten().filter_map(text).collect();
                Self {
                    facts: arguments.iter().flat_map(|(_, text)| facts(playbook, text)).collect(),
                    call: block
                        .tool_name()
                        .map(|tool| Action::Call { tool: tool.to_owned().into(), arguments }),
                    ..Self::default()
                }
            }
            Kind::Result if block.text().starts_with(ERROR_MARK) => {
                Self { is_error: true, ..Self::default() }
            }
            _ => Self {
                facts: facts(playbook, block.text()),
                shape: shape(block.text()),
                ..Self::default()
            },
        }
    }

    /// Blocks with the same key have the same reading.
    pub fn key(block: &Block) -> u64 {
        if block.kind() == Kind::Tool { block.content_hash() } else { block.hash() }
    }
}

fn facts<'p>(playbook: &'p Playbook, text: &str) -> Vec<Fact<'p>> {
    let rules = playbook.rules.iter().map(|(name, pattern)| (name.as_str(), pattern, true));
    let others = playbook.facts.iter().flat_map(|(name, wordings)| {
        wordings.patterns().iter().map(|pattern| (name.as_str(), pattern, false))
    });
    let plan_request = (PLAN_REQUEST, &playbook.habits.plan_request, false);
    let mut facts = Vec::new();
    for (name, pattern, is_rule) in
        rules.chain(others).chain([plan_request, (MOVED, &playbook.habits.moved, false)])
    {
        facts.extend(pattern.find_all(text).map(|(quote, values)| Fact {
            name,
            is_rule,
            quote: quote.into(),
            values,
            hash: xxh3_64([name, quote].concat().as_bytes()),
        }));
    }
    facts
}

/// A hash of the first word of each of the first lines, numbers aside.
fn shape(text: &str) -> u64 {
    let openings =
        text.lines().take(SHAPE_LINES).map(|line| line.split(' ').next().unwrap_or_default());
    xxh3_64(
        openings
            .collect::<Vec<_>>()
            .join("\n")
            .replace(|c: char| c.is_ascii_digit(), "")
            .as_bytes(),
    )
}

impl Tool {
    fn defined_by(block: &Block) -> Option<Self> {
        let function = &block.json()?["function"];
        let required = function["parameters"]["required"].as_array().into_iter().flatten();
        let texts = ["name", "description"].into_iter().filter_map(|key| function[key].as_str());
        let words = texts.flat_map(|text| text.split(|c: char| !c.is_alphanumeric()));
        // Short words are mostly "a", "the" and "of".
        let words = words.filter(|word| word.len() > 3).map(str::to_lowercase);
        Some(Self {
            name: block.tool_name()?.into(),
            required: required.filter_map(Value::as_str).map(String::from).collect(),
            words: words.map(|word| xxh3_64(word.as_bytes())).collect(),
        })
    }

    /// The share of their words that two tools have in common.
    pub fn similarity(&self, other: &Self) -> f64 {
        let common = self.words.intersection(&other.words).count();
        common as f64 / (self.words.len() + other.words.len() - common).max(1) as f64
    }
}

impl Fact<'_> {
    /// Whether no hole has another value here than in `values`.
    pub fn agrees_with(&self, values: &Values) -> bool {
        self.values.iter().all(|(name, own)| values.get(name).is_none_or(|other| other == own))
    }
}
