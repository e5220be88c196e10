//! The settings of a request that a cache may key on.

use std::rc::Rc;

use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64;

use crate::envelope::Envelope;

/// A longer value is a schema, which may be as private as a prompt.
const LONGEST_PARAMETER: usize = 60;

/// Under one name for all APIs, and without those that are at their default.
pub fn parameters(
    record: &Envelope,
    model: Option<String>,
    has_image: bool,
) -> Vec<(&'static str, Rc<str>)> {
    let [choice, text, options] =
        ["tool_choice", "text", "prompt_cache_options"].map(|key| record.get(key));
    let either = |values: &[&Value]| {
        values.iter().copied().find(|it| !it.is_null()).cloned().unwrap_or_default()
    };
    let forced = choice["name"].as_str().or(choice["function"]["name"].as_str());
    let kind = choice.as_str().or(choice["type"].as_str()).map(|it| it.replace("required", "any"));
    let serial = choice["disable_parallel_tool_use"]
        .as_bool()
        .map(|it| Value::from(!it))
        .unwrap_or_default();
    let effort = [
        &record.get("reasoning_effort"),
        &record.get("reasoning")["effort"],
        &record.get("output_config")["effort"],
    ];
    let all = [
        ("model", model.into(), Value::Null),
        ("tool_choice", forced.map(|name| format!("tool: {name}")).or(kind).into(), "auto".into()),
        (
            "parallel_tool_calls",
            either(&[&record.get("parallel_tool_calls"), &serial]),
            true.into(),
        ),
        ("thinking", record.get("thinking"), json!({"type": "disabled"})),
        ("effort", either(&effort), Value::Null),
        (
            "response_format",
            either(&[&record.get("response_format"), &text["format"]]),
            json!({"type": "text"}),
        ),
        ("verbosity", either(&[&record.get("verbosity"), &text["verbosity"]]), "medium".into()),
        ("speed", record.get("speed"), "standard".into()),
        ("images", has_image.into(), false.into()),
        ("prompt_cache_key", record.get("prompt_cache_key"), Value::Null),
        (
            "retention",
            either(&[&options["ttl"], &record.get("prompt_cache_retention")]),
            Value::Null,
        ),
        ("mode", options["mode"].clone(), "implicit".into()),
    ];
    let spell = |(name, mut value, _): (_, Value, _)| {
        value.sort_all_objects();
        let text = value.as_str().map_or_else(|| value.to_string(), String::from);
        let is_shown =
            text.len() <= LONGEST_PARAMETER && name != "prompt_cache_key" || name == "model";
        (
            name,
            if is_shown { text } else { format!("#{:08x}", xxh3_64(text.as_bytes()) as u32) }
                .into(),
        )
    };
    all.into_iter()
        .filter(|(_, value, default)| !value.is_null() && value != default)
        .map(spell)
        .collect()
}
