//! One request of a log, with all that its record says about it.

use std::rc::Rc;

use lab_prompt::{Block, Exchange, Kind, Part, Request};
use lab_settings::Api;
use lab_trace::{Path, Root, Source, Tail};
use lab_wire::logged;
use serde_json::json;

use crate::answer::Answer;
use crate::envelope::{Envelope, Node};
use crate::parameters::parameters;
use crate::pool::{Parts, Pool};
use crate::time::time;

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
