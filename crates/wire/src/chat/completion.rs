use lab_trace::{Reported, Tokens, Usd};
use serde_json::{Map, Value, json};

use crate::completion::prefill_time;
use crate::reply::{Origin, count, list, put, text};
use crate::stream::{Assembler, merge, update};
use crate::{Reply, Stop};

/// The names under which servers stream thinking as plain text.
const THINKING: [&str; 2] = ["reasoning_content", "reasoning"];

#[derive(Default)]
pub struct Completion {
    prose: String,
    thinking: Map<String, Value>,
    /// OpenRouter's signed thinking.
    details: Vec<Map<String, Value>>,
    calls: Vec<Map<String, Value>>,
    usage: Value,
    timings: Value,
    finish_reason: Option<String>,
}

impl Assembler for Completion {
    fn take(&mut self, event: &Value) -> String {
        update(&mut self.usage, &event["usage"]);
        update(&mut self.timings, &event["timings"]);
        let (choice, delta) = (&event["choices"][0], &event["choices"][0]["delta"]);
        if let Some(reason) = choice["finish_reason"].as_str().filter(|it| !it.is_empty()) {
            self.finish_reason = Some(reason.into());
        }
        let mut added = [text(&delta["content"]), text(&delta["refusal"])].concat();
        self.prose += &added;
        for key in THINKING {
            merge(&mut self.thinking, &json!({key: delta[key].as_str()}));
            added += text(&delta[key]);
        }
        list(&delta["reasoning_details"]).iter().for_each(|it| extend(&mut self.details, it));
        for call in list(&delta["tool_calls"]) {
            extend(&mut self.calls, call);
            added.extend(["name", "arguments"].map(|key| text(&call["function"][key])));
        }
        added
    }

    fn reply(&self, origin: &Origin) -> Option<Reply> {
        let stop = match self.finish_reason.as_deref()? {
            "length" => Stop::OutOfTokens,
            "content_filter" => Stop::Declined,
            "error" | "insufficient_system_resource" => return None,
            _ => Stop::Ended,
        };
        let mut members = Value::from(self.thinking.clone());
        put(
            &mut members,
            "reasoning_details",
            (!self.details.is_empty()).then(|| self.details.clone()),
        );
        let thought = THINKING.map(|key| text(&members[key])).into_iter().max().unwrap_or_default();
        let has_thought = !thought.is_empty() || !self.details.is_empty();
        let calls = self.calls.iter().cloned().map(|mut call| {
            call.shift_remove("index");
            let call = Value::from(call);
            origin.call(&call["function"]["name"], text(&call["function"]["arguments"]), &call)
        });
        let thinking = has_thought.then(|| origin.thinking(thought, &members));
        let blocks =
            thinking.into_iter().chain(origin.prose(&self.prose, &Value::Null)).chain(calls);
        Some(Reply {
            blocks: blocks.collect(),
            reported: reported(&self.usage, &self.timings),
            stop,
            ..Reply::default()
        })
    }
}

pub fn reported(usage: &Value, timings: &Value) -> Reported {
    let details = &usage["prompt_tokens_details"];
    let prompt = count(&usage["prompt_tokens"]);
    // Gemini bills its thinking as output, but counts it only in the total.
    let rest =
        count(&usage["total_tokens"]).zip(prompt).and_then(|(all, it)| all.0.checked_sub(it.0));
    let dollars = |value: &Value| value.as_f64().filter(|&it| it >= 0.0).map(Usd);
    // With the user's own key for the provider, OpenRouter's cost is only its fee.
    let upstream = match usage["is_byok"] == true {
        true => dollars(&usage["cost_details"]["upstream_inference_cost"]),
        false => Some(Usd(0.0)),
    };
    Reported {
        prompt,
        cached: count(&details["cached_tokens"]).or(count(&usage["prompt_cache_hit_tokens"])),
        written: count(&details["cache_write_tokens"]),
        output: count(&usage["completion_tokens"]).max(rest.map(Tokens)),
        cost: dollars(&usage["cost"]).zip(upstream).map(|(own, upstream)| own + upstream),
        prefill: prefill_time(timings),
    }
}

/// A fragment belongs to the last entry of its index, unless its id or type says otherwise: Gemini
/// sends no index, and tells its calls apart by id alone.
fn extend(entries: &mut Vec<Map<String, Value>>, fragment: &Value) {
    let agrees = |entry: &Map<String, Value>, key: &str| {
        let given = |value: &&Value| !value.is_null() && **value != "";
        entry
            .get(key)
            .filter(given)
            .zip(fragment.get(key).filter(given))
            .is_none_or(|(a, b)| a == b)
    };
    let is_named = |call: Option<&Value>| call.is_some_and(|it| !text(&it["name"]).is_empty());
    let is_another_whole = |entry: &Map<String, Value>| {
        !fragment["index"].is_number()
            && is_named(entry.get("function"))
            && is_named(fragment.get("function"))
    };
    let own = entries.iter().rposition(|entry| {
        ["index", "id", "type"].iter().all(|key| agrees(entry, key)) && !is_another_whole(entry)
    });
    let index = own.unwrap_or_else(|| {
        entries.push(Map::new());
        entries.len() - 1
    });
    merge(&mut entries[index], fragment);
}
