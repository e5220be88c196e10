//! OpenAI's Responses API, with nothing stored on the server.

use lab_prompt::{Lifetime, Request};
use lab_settings::{Api, CacheName, Target, Thinking};
use lab_trace::Reported;
use serde_json::{Value, json};

use crate::masking::ToolChoice;
use crate::reply::{Origin, count, list, put, text};
use crate::stream::{Assembler, update};
use crate::turns::{Content, Item, functions, turns};
use crate::{Reply, Stop};

pub fn body(request: &Request, target: &Target) -> Value {
    let tool = |function| {
        // Strict mode is the default, and would rewrite the schema.
        let mut tool = json!({"type": "function", "strict": false});
        update(&mut tool, function);
        tool
    };
    // Unlike `instructions`, a message can carry a breakpoint.
    let system = input_text(request.system.block.text(), request.system.breakpoint);
    let mut input = vec![json!({"role": "developer", "content": system})];
    for turn in turns(request) {
        input.extend(turn.items.into_iter().map(|it| item(it, turn.is_reply)));
    }

    let mut body = json!({
        "model": target.model,
        "max_output_tokens": target.longest_reply,
        "stream": true,
        "store": false,
    });
    match target.thinking {
        Thinking::Absent => {}
        Thinking::Off => body["reasoning"] = json!({"effort": "none"}),
        Thinking::Kept | Thinking::Bound => {
            body["include"] = json!(["reasoning.encrypted_content"]);
        }
    }
    put(&mut body, "tool_choice", ToolChoice::of(request).for_openai(Api::Responses));
    put(&mut body, "prompt_cache_options", cache_options(request, target));
    body["tools"] = functions(request).map(tool).collect();
    body["input"] = input.into();
    body
}

pub fn cache_options(request: &Request, target: &Target) -> Option<Value> {
    let mode = if request.automatic_breakpoint.is_some() { "implicit" } else { "explicit" };
    let ttl = request.lifetime().unwrap_or(Lifetime::HalfHour);
    // OpenRouter has no word for the default.
    let is_default = request.automatic_breakpoint == Some(Lifetime::HalfHour);
    (target.serving().cache == CacheName::OpenAi && !is_default)
        .then(|| json!({"mode": mode, "ttl": ttl}))
}

fn input_text(text: &str, breakpoint: Option<Lifetime>) -> Value {
    let mut part = json!({"type": "input_text", "text": text});
    let marker = breakpoint.filter(|it| matches!(it, Lifetime::HalfHour | Lifetime::TwelveHours));
    put(&mut part, "prompt_cache_breakpoint", marker.map(|_| json!({"mode": "explicit"})));
    json!([part])
}

fn item(Item { content, received, breakpoint }: Item, is_reply: bool) -> Value {
    match content {
        _ if let Some(item) = received => item.clone(),
        Content::Text(text) if is_reply => {
            json!({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]})
        }
        Content::Text(text) => json!({"role": "user", "content": input_text(&text, breakpoint)}),
        Content::Call { id, name, arguments } => {
            json!({"type": "function_call", "call_id": id, "name": name, "arguments": arguments.to_string()})
        }
        Content::Result { id, text } => {
            json!({"type": "function_call_output", "call_id": id, "output": text})
        }
        Content::Thinking => Value::Null,
    }
}

#[derive(Default)]
pub struct Response {
    /// Each as its last event gave it: the first lacks the encrypted reasoning.
    items: Vec<Value>,
    last: Option<Value>,
}

impl Assembler for Response {
    fn take(&mut self, event: &Value) -> String {
        match text(&event["type"]) {
            "response.output_item.added" => return text(&event["item"]["name"]).into(),
            "response.output_item.done" => self.items.push(event["item"].clone()),
            "response.completed" | "response.incomplete" => {
                self.last = Some(event["response"].clone());
            }
            _ => {}
        }
        text(&event["delta"]).into()
    }

    fn reply(&self, origin: &Origin) -> Option<Reply> {
        let response = self.last.as_ref()?;
        let words = |parts: &Value| -> String {
            list(parts)
                .iter()
                .flat_map(|part| [text(&part["text"]), text(&part["refusal"])])
                .collect()
        };
        let block = |item: &Value| match text(&item["type"]) {
            "message" => origin.prose(&words(&item["content"]), item),
            "function_call" => Some(origin.call(&item["name"], text(&item["arguments"]), item)),
            _ => Some(origin.thinking(&(words(&item["summary"]) + &words(&item["content"])), item)),
        };
        let items = if self.items.is_empty() { list(&response["output"]) } else { &self.items };
        Some(Reply {
            blocks: items.iter().filter_map(block).collect(),
            reported: reported(&response["usage"]),
            stop: match text(&response["incomplete_details"]["reason"]) {
                "max_output_tokens" => Stop::OutOfTokens,
                "content_filter" => Stop::Declined,
                _ => Stop::Ended,
            },
            ..Reply::default()
        })
    }
}

pub fn reported(usage: &Value) -> Reported {
    let details = &usage["input_tokens_details"];
    Reported {
        prompt: count(&usage["input_tokens"]),
        cached: count(&details["cached_tokens"]),
        written: count(&details["cache_write_tokens"]),
        output: count(&usage["output_tokens"]),
        ..Reported::default()
    }
}
