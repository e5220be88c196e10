//! One request of a log, with all that its record says about it.

use std::rc::Rc;

use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use lab_prompt::{Block, Exchange, Kind, Part, Request};
use lab_settings::Api;
use lab_trace::{Path, Reported, Root, Source, Tail};
use lab_wire::logged;
use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64;

use crate::envelope::{Envelope, Node};
use crate::pool::{Parts, Pool};

const TIME_KEYS: [&str; 6] =
    ["startedDateTime", "timestamp", "ts", "time", "created_at", "start_time"];
/// A longer value is a schema, which may be as private as a prompt.
const LONGEST_PARAMETER: usize = 60;

pub struct Entry {
    pub exchange: Rc<Exchange>,
    pub api: Api,
    /// In Unix seconds.
    pub time: Option<f64>,
    /// The answer's id, and that of the one whose history the server puts before this request.
    pub id: Option<String>,
    pub follows: Option<String>,
}

/// Why a record gives no entry.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Skip {
    Damaged,
    Cut,
    TooDeep,
    NoRequest,
    /// The provider answered with an error, and so cached nothing.
    Refused,
    /// It is kept, without its time.
    UnreadableTime,
}

#[derive(Default)]
struct Answer {
    reply: Vec<Rc<Block>>,
    reported: Reported,
    model: Option<String>,
    id: Option<String>,
}

impl Entry {
    pub fn read(record: &Envelope, pool: &mut Pool) -> Result<Self, Skip> {
        if let Some(quoted) = record.quoted.as_ref().filter(|_| record.lists.is_empty()) {
            let Ok(Node::Object(body)) = serde_json::from_str(quoted) else {
                return Err(Skip::NoRequest);
            };
            return Self::read(&record.around(body), pool);
        }
        let url = record.text("url").unwrap_or_default();
        let api = api_of(record, &url).ok_or(Skip::NoRequest)?;
        let answer = Answer::read(record)?;

        let (mut tools, mut messages) = (Parts::default(), Parts::default());
        for root in [Root::Tools, Root::System, Root::Instructions, Root::Messages, Root::Input] {
            let into = if root == Root::Tools { &mut tools } else { &mut messages };
            record
                .list(root)
                .map_or(Ok(()), |node| pool.read(root, node, into))
                .map_err(|_| Skip::TooDeep)?;
        }
        let mut request = request(tools.parts, messages.parts, &url);
        request.automatic_breakpoint =
            logged::marker(&json!({"cache_control": record.get("cache_control")}));
        request.parameters =
            parameters(record, record.text("model").or(answer.model), messages.has_image);

        let reply = answer.reply.into_iter().map(|block| pool.share(block)).collect();
        let exchange = Exchange { reported: answer.reported, ..exchange(request, reply) };
        let conversation = record
            .text("conversation")
            .or_else(|| record.get("conversation")["id"].as_str().map(String::from));
        let conversation = conversation.filter(|_| api == Api::Responses);
        let (time, follows) =
            (time(record), record.text("previous_response_id").or(conversation.clone()));
        Ok(Self { exchange: Rc::new(exchange), api, time, id: conversation.or(answer.id), follows })
    }

    /// For a self-hosted engine, which caches to the token with no marker.
    pub fn plain(text: &str) -> Self {
        let source = Source::Logged(Path { root: Root::Prompt, item: None, tail: Tail::Whole });
        let request =
            request(vec![], vec![Part::text(source, Kind::User, text)], "localhost:30000");
        Self {
            exchange: Rc::new(exchange(request, vec![])),
            api: Api::Chat,
            time: None,
            id: None,
            follows: None,
        }
    }

    pub fn request(&self) -> &Request {
        &self.exchange.request
    }
}

fn request(tools: Vec<Part>, mut messages: Vec<Part>, url: &str) -> Request {
    let has_system = messages.first().is_some_and(|part| part.block.kind() == Kind::System);
    let system =
        if has_system { messages.remove(0) } else { Part::text(Source::System, Kind::System, "") };
    messages.shrink_to_fit();
    // Neither a password nor a query, which can hold a key, is kept.
    let authority = url.split_once("://").map_or(url, |it| it.1).split(['/', '?', '#']).next();
    let host = authority.and_then(|it| it.rsplit('@').next()).unwrap_or_default();
    Request {
        is_prefilled: false,
        server: Some(host.to_lowercase().into()),
        ..Request::new(system, tools, messages)
    }
}

fn exchange(request: Request, mut reply: Vec<Rc<Block>>) -> Exchange {
    if !reply.first().is_some_and(|block| block.kind().is_reply()) {
        reply = vec![Block::new(Kind::Text, "")];
    }
    // Each block is a turn of its own, as it will be in the next request.
    let source =
        |item| Source::Logged(Path { root: Root::Response, item: Some(item), tail: Tail::Whole });
    Exchange::new(
        0,
        request,
        (0..).zip(reply).map(|(item, block)| Part::new(source(item), block)).collect(),
    )
}

/// `None` if this is no request for a reply.
fn api_of(record: &Envelope, url: &str) -> Option<Api> {
    let model = record.text("model");
    let is_other = ["count_tokens", "input_tokens", "/embeddings", "/moderations", "/audio/"]
        .iter()
        .any(|it| url.contains(it));
    let is_input =
        url.contains("/responses") || model.as_ref().is_some_and(|it| !it.contains("embed"));
    match record.list(Root::Messages) {
        _ if is_other => None,
        Some(Node::Items(items)) if items.first()?.get().contains("\"role\"") => {
            Some(if url.contains("/messages") || record.list(Root::System).is_some() {
                Api::Messages
            } else {
                Api::Chat
            })
        }
        _ => record.list(Root::Input).filter(|_| is_input).map(|_| Api::Responses),
    }
}

/// Under one name for all APIs, and without those that are at their default.
fn parameters(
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

pub fn has_time(record: &Envelope) -> bool {
    TIME_KEYS.iter().any(|key| record.raw(key).is_some())
}

/// When the request was sent.
pub fn time(record: &Envelope) -> Option<f64> {
    // OpenHands notes when the answer came.
    let latency = record.get("latency_sec").as_f64().unwrap_or(0.0);
    TIME_KEYS.iter().find_map(|key| seconds(&record.get(key))).map(|time| time - latency)
}

/// A time without a zone is taken as UTC, which keeps the gaps between such times right.
fn seconds(time: &Value) -> Option<f64> {
    let text = time.as_str().unwrap_or_default().trim();
    if let Some(number) = time.as_f64().or(text.parse().ok()).filter(|it| (0.0..1e20).contains(it))
    {
        // Milliseconds, microseconds and nanoseconds are far beyond any date in seconds.
        return std::iter::successors(Some(number), |it| Some(it / 1000.0)).find(|&it| it < 1e11);
    }
    let civil = || text.parse::<DateTime>().ok().and_then(|it| TimeZone::UTC.to_timestamp(it).ok());
    text.parse::<Timestamp>().ok().or_else(civil).map(|it| it.as_millisecond() as f64 / 1000.0)
}

impl Answer {
    fn read(record: &Envelope) -> Result<Self, Skip> {
        let response = ["response", "response_body"]
            .into_iter()
            .map(|key| record.get(key))
            .find(|it| !it.is_null());
        let response = response.unwrap_or_else(|| json!({"usage": record.get("usage")}));
        let status = ["status_code", "status"]
            .into_iter()
            .find_map(|key| response[key].as_u64().or(record.get(key).as_u64()));
        let stored = [
            &response["body"],
            &response["body_raw"],
            &response["content"]["text"],
            &response["events"],
        ];
        let body = stored.into_iter().find(|it| !it.is_null()).unwrap_or(&response);
        let decoded = body.as_str().filter(|_| response["content"]["encoding"] == "base64");
        let decoded =
            decoded.and_then(|it| String::from_utf8(BASE64_STANDARD.decode(it).ok()?).ok());
        let text = decoded.as_deref().or(body.as_str());
        let parsed: Option<Value> = text.and_then(|it| it.parse().ok());
        let body = parsed.as_ref().unwrap_or(body);
        if status >= Some(400) || body["error"].is_object() {
            return Err(Skip::Refused);
        }
        Ok(match body {
            Value::String(_) => Self::streamed(text.unwrap_or_default())?,
            Value::Array(events) => {
                let event = |it: &Value| {
                    format!(
                        "data: {}\n\n",
                        it.get("data").filter(|it| it.is_object()).unwrap_or(it)
                    )
                };
                Self::streamed(&events.iter().map(event).collect::<String>())?
            }
            _ => Self::new(logged::answer(body), body),
        })
    }

    fn streamed(events: &str) -> Result<Self, Skip> {
        let first = events
            .lines()
            .find_map(|line| line.strip_prefix("data:")?.parse::<Value>().ok())
            .unwrap_or_default();
        let head = first.get("message").or(first.get("response")).unwrap_or(&first);
        if head["error"].is_object() {
            return Err(Skip::Refused);
        }
        // One that breaks off may have begun with the usage of its input.
        Ok(Self::new(logged::streamed_answer(events).unwrap_or_else(|| logged::answer(head)), head))
    }

    fn new((reply, reported): (Vec<Rc<Block>>, Reported), head: &Value) -> Self {
        let [model, id] = ["model", "id"].map(|key| head[key].as_str().map(String::from));
        // A stream that was asked for no usage can end with zeros.
        let reported = if reported.prompt.is_some_and(|it| it.0 == 0) {
            Reported::default()
        } else {
            reported
        };
        Self { reply, reported, model, id }
    }
}
