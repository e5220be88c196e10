//! Reads what a log holds of any of the three chat APIs: the items of a request, and its answer.
//!
//! Their items differ in `type`, so one reader serves all, and also the mixtures that proxies send.
//! A cache marker is never part of a block: one that moves changes nothing.

use std::rc::Rc;

use lab_prompt::{Block, Kind, Lifetime};
use lab_settings::Api;
use lab_trace::{Reported, Root, Tail};
use serde_json::{Map, Value, json};
use xxhash_rust::xxh3::xxh3_64;

use crate::reply::{count, list, text};
use crate::{Stream, chat, messages, responses};

const MARKERS: [&str; 2] = ["cache_control", "prompt_cache_breakpoint"];

/// One block of an item.
#[derive(Clone)]
pub struct Leaf {
    pub block: Rc<Block>,
    pub tail: Tail,
    pub breakpoint: Option<Lifetime>,
    /// It holds something other than text, whose tokens cannot be counted.
    pub is_opaque: bool,
    pub has_image: bool,
}

/// The blocks of one item of the list `root`, or of its whole string.
pub fn leaves(item: &Value, root: Root) -> Vec<Leaf> {
    match (root, item) {
        (Root::Tools, _) => tool(item).into_iter().collect(),
        (Root::System | Root::Instructions, _) => {
            let tail = if item.is_string() { Tail::Whole } else { Tail::Text };
            vec![words(Kind::System, item, tail)]
        }
        (_, Value::String(_)) => vec![words(Kind::User, item, Tail::Whole)],
        _ if item["role"].is_string() => message(item),
        _ if text(&item["type"]).ends_with("_output") => {
            vec![words(Kind::Result, item.get("output").unwrap_or(item), Tail::Output)]
        }
        _ if item["type"] == "function_call" => vec![call(item, Tail::Arguments)],
        _ => vec![words(Kind::Thinking, item, Tail::Whole)],
    }
}

pub fn marker(holder: &Value) -> Option<Lifetime> {
    let [claudes, openais] = MARKERS.map(|key| Some(&holder[key]).filter(|it| it.is_object()));
    let lifetime =
        |it: &Value| if it["ttl"] == "1h" { Lifetime::OneHour } else { Lifetime::FiveMinutes };
    claudes.map(lifetime).or(openais.map(|_| Lifetime::HalfHour))
}

/// The reply's blocks and the usage, from a whole answer.
pub fn answer(body: &Value) -> (Vec<Rc<Block>>, Reported) {
    let choice = &body["choices"][0]["message"];
    let leaves = match (choice.is_object(), body.get("output")) {
        (true, _) => message(choice),
        (_, Some(output)) => {
            list(output).iter().flat_map(|item| leaves(item, Root::Response)).collect()
        }
        _ => message(body),
    };
    (leaves.into_iter().map(|leaf| leaf.block).collect(), usage(&body["usage"], &body["timings"]))
}

/// The same from an event stream. `None` if it breaks off.
pub fn streamed_answer(events: &str) -> Option<(Vec<Rc<Block>>, Reported)> {
    let api_of = |line: &str| {
        let event: Value = line.strip_prefix("data:")?.parse().ok()?;
        match event["type"].as_str() {
            _ if event.get("choices").is_some() => Some(Api::Chat),
            Some(kind) if kind.starts_with("response.") => Some(Api::Responses),
            kind => kind.filter(|it| it.starts_with("message_")).map(|_| Api::Messages),
        }
    };
    let api = events.split(['\n', '\r']).find_map(api_of)?;
    let mut stream = Stream::of(api, String::new());
    // A recorder may trim the empty line that ends the last event.
    [events, "\n\n"]
        .into_iter()
        .try_for_each(|it| stream.feed(it.as_bytes(), str::to_owned).map(drop))
        .ok()?;
    let reply = stream.finish(str::to_owned).ok()?;
    let as_logged = |block: &Rc<Block>| match (block.kind(), block.received()) {
        (Kind::Call, Some(received)) => call(&received.item, Tail::Whole).block,
        _ => Block::new(block.kind(), block.text()),
    };
    Some((reply.blocks.iter().map(as_logged).collect(), reply.reported))
}

pub fn usage(usage: &Value, timings: &Value) -> Reported {
    let anthropics = messages::reported(usage);
    let reported = match () {
        () if usage.get("prompt_tokens").is_some() => chat::reported(usage, timings),
        () if usage.get("input_tokens_details").is_some() => responses::reported(usage),
        () => anthropics,
    };
    // Proxies put Anthropic's fields into OpenAI's shape.
    let cached = reported.cached.max(anthropics.cached).or(count(&timings["cache_n"]));
    Reported { cached, written: reported.written.or(anthropics.written), ..reported }
}

fn message(message: &Value) -> Vec<Leaf> {
    let kind = match text(&message["role"]) {
        "system" | "developer" => Kind::System,
        "assistant" => Kind::Text,
        "tool" | "function" => Kind::Result,
        _ => Kind::User,
    };
    let (content, thought) = (&message["content"], &message["reasoning_content"]);
    let mut leaves = Vec::from_iter(
        (!text(thought).is_empty()).then(|| words(Kind::Thinking, thought, Tail::Reasoning)),
    );
    match content {
        Value::Array(parts) if kind != Kind::Result => {
            leaves.extend(numbered(parts).map(|(index, it)| part(kind, it, index)));
        }
        _ if kind == Kind::Text && text(content).is_empty() => {}
        _ => leaves.push(words(kind, content, Tail::Content)),
    }
    let calls = list(&message["tool_calls"]);
    leaves.extend(numbered(calls).map(|(index, it)| call(it, Tail::Call(index))));
    leaves.extend(
        message["function_call"].is_object().then(|| call(&message["function_call"], Tail::Whole)),
    );
    if let Some(last) = leaves.last_mut() {
        last.breakpoint = last.breakpoint.or(marker(message));
    }
    leaves
}

fn numbered(items: &[Value]) -> impl Iterator<Item = (u16, &Value)> {
    items.iter().enumerate().map(|(index, item)| (index.try_into().unwrap_or(u16::MAX), item))
}

fn part(kind: Kind, part: &Value, index: u16) -> Leaf {
    match text(&part["type"]) {
        "tool_use" => call(part, Tail::PartInput(index)),
        "tool_result" => {
            let result = words(Kind::Result, &part["content"], Tail::PartContent(index));
            Leaf { breakpoint: marker(part).or(result.breakpoint), ..result }
        }
        "thinking" => words(Kind::Thinking, &part["thinking"], Tail::Part(index)),
        _ if part["text"].is_string() => words(kind, part, Tail::PartText(index)),
        _ => words(kind, part, Tail::Part(index)),
    }
}

/// Of a string, a part or a list of parts. What is not text is named, with a digest of it.
fn words(kind: Kind, content: &Value, tail: Tail) -> Leaf {
    let parts = match content {
        Value::Array(parts) => &parts[..],
        Value::Null => &[],
        one => std::slice::from_ref(one),
    };
    let plain = |part: &Value| part.as_str().or(part["text"].as_str()).map(String::from);
    let texts: Vec<_> =
        parts.iter().map(|part| plain(part).unwrap_or_else(|| opaque(part))).collect();
    Leaf {
        block: Block::new(kind, texts.join("\n")),
        tail,
        breakpoint: parts.iter().rev().find_map(marker),
        is_opaque: parts.iter().any(|part| !part.is_string() && !part["text"].is_string()),
        has_image: parts.iter().any(|part| text(&part["type"]).contains("image")),
    }
}

/// The digest is in letters, or another image would pass for a changed number.
fn opaque(part: &Value) -> String {
    let whole =
        part.as_object().map_or_else(|| part.clone(), |members| without_markers(members).into());
    let Some(kind) = part["type"].as_str() else { return whole.to_string() };
    let digest = xxh3_64(whole.to_string().as_bytes())
        .to_le_bytes()
        .map(|byte| char::from(b'a' + byte % 26));
    format!("[{kind:.40} {}]", String::from_iter(digest))
}

fn without_markers(members: &Map<String, Value>) -> Map<String, Value> {
    members
        .iter()
        .filter(|(key, _)| !MARKERS.contains(&key.as_str()))
        .map(|(key, it)| (key.clone(), it.clone()))
        .collect()
}

/// Arguments that come as a string are kept to the byte.
fn call(call: &Value, tail: Tail) -> Leaf {
    let function = call.get("function").unwrap_or(call);
    let arguments = function.get("arguments").unwrap_or(&function["input"]);
    let arguments = arguments.as_str().map_or_else(|| arguments.to_string(), String::from);
    let id = call.get("call_id").unwrap_or(&call["id"]);
    let block = Block::new(
        Kind::Call,
        format!(r#"{{"name": {}, "arguments": {arguments}, "id": {id}}}"#, function["name"]),
    );
    Leaf { block, tail, breakpoint: marker(call), is_opaque: false, has_image: false }
}

/// A server reads a tool's own members by name, so their order is set here. That of its schema is kept.
fn tool(tool: &Value) -> Option<Leaf> {
    let given = tool
        .get("function")
        .unwrap_or(tool)
        .as_object()
        .filter(|_| tool["defer_loading"] != true)?;
    let mut rest = without_markers(given);
    let kind = rest.remove("type");
    let first = [
        ("name", rest.remove("name").or(kind)),
        ("description", rest.remove("description")),
        ("parameters", rest.remove("parameters").or(rest.remove("input_schema"))),
    ];
    rest.sort_keys();
    let function: Map<_, _> =
        first.into_iter().filter_map(|(key, it)| Some((key.into(), it?))).chain(rest).collect();
    let block = Block::from_json(Kind::Tool, json!({"type": "function", "function": function}));
    Some(Leaf {
        block,
        tail: Tail::Whole,
        breakpoint: marker(tool),
        is_opaque: false,
        has_image: false,
    })
}
