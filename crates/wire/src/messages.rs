//! Anthropic's Messages API.

use std::collections::BTreeMap;

use lab_prompt::{Lifetime, Request};
use lab_settings::{Target, Thinking};
use lab_trace::Reported;
use serde_json::{Map, Value, json};

use crate::masking::ToolChoice;
use crate::reply::{Origin, count, list, put, text};
use crate::stream::{Assembler, merge, update};
use crate::turns::{Content, Item, Turn, functions, never_blank, turns};
use crate::{Reply, Stop};

pub fn body(request: &Request, target: &Target) -> Value {
    let tool = |it: &Value| json!({"name": it["name"], "description": it["description"], "input_schema": it["parameters"]});
    let message = |Turn { is_reply, items }: Turn| {
        let content: Vec<_> = items.into_iter().map(block).collect();
        json!({"role": if is_reply { "assistant" } else { "user" }, "content": content})
    };
    let mut system = json!({"type": "text", "text": never_blank(request.system.block.text())});
    put(&mut system, "cache_control", request.system.breakpoint.map(cache_control));

    let mut body =
        json!({"model": target.model, "max_tokens": target.longest_reply, "stream": true});
    put(&mut body, "thinking", thinking(target.thinking));
    put(&mut body, "tool_choice", tool_choice(request));
    put(&mut body, "cache_control", request.automatic_breakpoint.map(cache_control));
    body["tools"] = functions(request).map(tool).collect();
    body["system"] = json!([system]);
    body["messages"] = turns(request).into_iter().map(message).collect();
    body
}

pub fn cache_control(lifetime: Lifetime) -> Value {
    let mut marker = json!({"type": "ephemeral"});
    put(&mut marker, "ttl", lifetime.is_long().then(|| json!(lifetime)));
    marker
}

fn block(Item { content, received, breakpoint }: Item) -> Value {
    let mut block = match content {
        _ if let Some(item) = received => item.clone(),
        Content::Text(text) => json!({"type": "text", "text": text}),
        Content::Call { id, name, arguments } => {
            json!({"type": "tool_use", "id": id, "name": name, "input": arguments})
        }
        Content::Result { id, text } => {
            json!({"type": "tool_result", "tool_use_id": id, "content": text})
        }
        Content::Thinking => Value::Null,
    };
    put(&mut block, "cache_control", breakpoint.map(cache_control));
    block
}

fn thinking(thinking: Thinking) -> Option<Value> {
    match thinking {
        Thinking::Absent | Thinking::Kept => None,
        Thinking::Off => Some(json!({"type": "disabled"})),
        Thinking::Bound => Some(
            json!({"type": "adaptive", "block_binding": {"prefix_mismatch_behavior": "drop_block"}}),
        ),
    }
}

fn tool_choice(request: &Request) -> Option<Value> {
    match ToolChoice::of(request) {
        ToolChoice::Auto => None,
        ToolChoice::None => Some(json!({"type": "none"})),
        ToolChoice::One(name) => Some(json!({"type": "tool", "name": name})),
        ToolChoice::Any | ToolChoice::Group(_) => Some(json!({"type": "any"})),
    }
}

#[derive(Default)]
pub struct Message {
    /// By index.
    blocks: BTreeMap<u64, Map<String, Value>>,
    usage: Value,
    stop_reason: String,
    dropped_thinking: bool,
    has_ended: bool,
}

impl Assembler for Message {
    fn take(&mut self, event: &Value) -> String {
        let (message, delta) = (&event["message"], &event["delta"]);
        update(&mut self.usage, message.get("usage").unwrap_or(&event["usage"]));
        self.dropped_thinking |= !list(&message["input_transformations"]).is_empty();
        self.stop_reason += text(&delta["stop_reason"]);
        self.has_ended |= event["type"] == "message_stop";
        if let Some(index) = event["index"].as_u64() {
            merge(
                self.blocks.entry(index).or_default(),
                event.get("content_block").unwrap_or(delta),
            );
        }
        [
            &event["content_block"]["name"],
            &delta["text"],
            &delta["thinking"],
            &delta["partial_json"],
        ]
        .map(text)
        .concat()
    }

    fn reply(&self, origin: &Origin) -> Option<Reply> {
        let blocks = self.blocks.values().cloned().filter_map(|mut block| {
            let streamed = block.shift_remove("partial_json").unwrap_or_default();
            let mut item = Value::from(block);
            match text(&item["type"]) {
                "text" => origin.prose(text(&item["text"]), &item),
                "tool_use" => {
                    let whole = item.get("input").map(Value::to_string).unwrap_or_default();
                    let arguments = streamed.as_str().filter(|it| !it.is_empty()).unwrap_or(&whole);
                    put(&mut item, "input", arguments.parse::<Value>().ok());
                    Some(origin.call(&item["name"], arguments, &item))
                }
                _ => Some(origin.thinking(text(&item["thinking"]), &item)),
            }
        });
        self.has_ended.then(|| Reply {
            blocks: blocks.collect(),
            reported: reported(&self.usage),
            stop: match self.stop_reason.as_str() {
                "max_tokens" | "model_context_window_exceeded" => Stop::OutOfTokens,
                "refusal" => Stop::Declined,
                _ => Stop::Ended,
            },
            dropped_thinking: self.dropped_thinking,
            ..Reply::default()
        })
    }
}

/// `input_tokens` counts only what was neither read nor written.
pub fn reported(usage: &Value) -> Reported {
    let cached = count(&usage["cache_read_input_tokens"]);
    let written = count(&usage["cache_creation_input_tokens"]);
    let whole = |rest| rest + cached.unwrap_or_default() + written.unwrap_or_default();
    let prompt = count(&usage["input_tokens"]).map(whole);
    Reported {
        prompt,
        cached,
        written,
        output: count(&usage["output_tokens"]),
        ..Reported::default()
    }
}
