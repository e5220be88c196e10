use std::collections::BTreeSet;

use lab_prompt::{Block, Kind};
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64;

use crate::{Playbook, Values};

/// The name under which [`crate::playbook::Habits::plan_request`] is read.
pub const PLAN_REQUEST: &str = "plan_request";

/// What the mock makes of one block. It depends on the block alone, so it is made once.
pub struct Reading<'p> {
    pub facts: Vec<Fact<'p>>,
    /// For a tool's definition, the words of its name and description.
    pub words: BTreeSet<String>,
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
        let json = || block.json().unwrap_or(&Value::Null);
        let (facts, words) = match block.kind() {
            Kind::Tool => (vec![], words(&json()["function"])),
            Kind::Call => {
                let arguments = json()["arguments"].as_object().into_iter().flatten();
                let texts = arguments.filter_map(|(_, value)| value.as_str());
                (texts.flat_map(|text| facts(playbook, text)).collect(), BTreeSet::new())
            }
            _ => (facts(playbook, block.text()), BTreeSet::new()),
        };
        Self { facts, words }
    }
}

fn facts<'p>(playbook: &'p Playbook, text: &str) -> Vec<Fact<'p>> {
    let rules = playbook.rules.iter().map(|(name, pattern)| (name.as_str(), pattern, true));
    let others = playbook.facts.iter().map(|(name, pattern)| (name.as_str(), pattern, false));
    let plan_request = (PLAN_REQUEST, &playbook.habits.plan_request, false);
    let mut facts = Vec::new();
    for (name, pattern, is_rule) in rules.chain(others).chain([plan_request]) {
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

/// Short words are left out: they are mostly "a", "the" and "of".
fn words(function: &Value) -> BTreeSet<String> {
    let texts = ["name", "description"].into_iter().filter_map(|key| function[key].as_str());
    let words = texts.flat_map(|text| text.split(|c: char| !c.is_alphanumeric()));
    words.filter(|word| word.len() > 3).map(str::to_lowercase).collect()
}

impl Fact<'_> {
    /// Whether no hole has another value here than in `values`.
    pub fn agrees_with(&self, values: &Values) -> bool {
        self.values.iter().all(|(name, own)| values.get(name).is_none_or(|other| other == own))
    }
}
