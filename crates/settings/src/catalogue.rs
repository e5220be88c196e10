//! content/models.toml: providers, families of models, and models.

use std::str::FromStr;

use crate::{Field, Link};

include!(concat!(env!("OUT_DIR"), "/models.rs"));

/// A table of the file. A key that names a setting is one; [`crate::Target`] reads the others.
#[derive(Debug, PartialEq)]
pub struct Entry {
    pub name: &'static str,
    pub pairs: &'static [(&'static str, &'static str)],
}

impl Entry {
    pub fn text(&self, key: &str) -> Option<&'static str> {
        self.pairs.iter().find(|pair| pair.0 == key).map(|pair| pair.1)
    }

    pub(crate) fn value<T: FromStr>(&self, key: &str) -> Option<T> {
        self.text(key).map(|text| text.parse().ok().expect("a value that the tests have checked"))
    }
}

/// The families and the listed model that an id names, however an endpoint decorates it:
/// `anthropic/claude-haiku-4.5`, `claude-haiku-4-5-20251001` and `claude-haiku-4-5` are one model.
pub fn identify(id: &str) -> (Vec<&'static Entry>, Option<&'static Entry>) {
    let plain = |id: &str| id.to_ascii_lowercase().replace('.', "-");
    // Bedrock writes `us.anthropic.NAME-v1:0`, and Vertex `NAME@DATE`.
    let id = id.rsplit('/').next().and_then(|it| it.rsplit("anthropic.").next()).unwrap_or(id);
    let id = plain(id.trim_end_matches("-v1:0").trim_end_matches("-v2:0")).replace('@', "-");
    let is_date =
        |rest: &str| rest.len() >= 9 && rest.bytes().all(|it| b"-0123456789".contains(&it));
    let is_meant = |model: &&Entry| {
        id.strip_prefix(&plain(model.name)).is_some_and(|rest| rest.is_empty() || is_date(rest))
    };
    (
        FAMILIES.iter().filter(|family| id.starts_with(&plain(family.name))).collect(),
        MODELS.iter().find(is_meant),
    )
}

impl Link {
    /// Takes the rules and prices of a listed model, from `step` on.
    pub fn adopt(&mut self, step: u32, model: &'static Entry) {
        self.serve_as(step, identify(model.name).0.into_iter().chain([model]));
    }

    /// Of two entries with one key, the later wins.
    pub(crate) fn serve_as(
        &mut self,
        step: u32,
        entries: impl Iterator<Item = &'static Entry> + Clone,
    ) {
        for field in Field::of_the_server() {
            let listed = entries.clone().filter_map(|entry| entry.text(field.key)).last();
            let value = listed.map_or_else(|| field.default_value(), String::from);
            self.set_from(step, field, &value).expect("a value that the tests have checked");
        }
    }
}
