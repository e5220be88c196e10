use lab_prompt::{Lifetime, Mask, Request};
use lab_settings::{Api, Dialect, Target, Thinking};
use serde_json::{Value, json};

use crate::masking::ToolChoice;
use crate::reply::put;
use crate::stream::update;
use crate::turns::{Content, Item, Turn, never_blank, turns};
use crate::{Fault, Sampling, Trouble, messages, responses};

/// Google's documented stand-in for the signature of a call that Gemini did not make.
const UNSIGNED: &str = "skip_thought_signature_validator";

pub fn body(request: &Request, target: &Target, sampling: Sampling) -> Result<Value, Fault> {
    let turns = turns(request);
    let mut body =
        json!({"model": target.model, "stream": true, "stream_options": {"include_usage": true}});
    let limit =
        if target.dialect == Dialect::OpenAi { "max_completion_tokens" } else { "max_tokens" };
    body[limit] = target.longest_reply.into();
    match (target.dialect, target.thinking) {
        (Dialect::OpenAi, Thinking::Bound) => return Err(Fault::new(Trouble::NeedsResponses, "")),
        (Dialect::DeepSeek, thinking)
            if thinking == Thinking::Off || !can_think(request, &turns) =>
        {
            body["thinking"] = json!({"type": "disabled"});
        }
        (Dialect::OpenRouter, Thinking::Off) => body["reasoning"] = json!({"enabled": false}),
        (_, Thinking::Off) => body["reasoning_effort"] = "none".into(),
        _ => {}
    }
    if target.dialect == Dialect::SelfHosted {
        update(&mut body, &json!({"temperature": sampling.temperature, "seed": sampling.seed}));
    }
    put(&mut body, "tool_choice", ToolChoice::of(request).for_openai(Api::Chat));
    put(&mut body, "prompt_cache_options", responses::cache_options(request, target));
    let automatic = request.automatic_breakpoint.filter(|&it| is_anthropics(it));
    put(&mut body, "cache_control", automatic.map(messages::cache_control));

    let system = content(never_blank(request.system.block.text()), request.system.breakpoint);
    let mut list = vec![json!({"role": "system", "content": system})];
    for Turn { is_reply, items } in turns {
        match is_reply {
            true => list.push(reply(items, target)),
            false => list.extend(items.into_iter().filter_map(input)),
        }
    }
    body["tools"] = request.tools.iter().filter_map(|tool| tool.block.json().cloned()).collect();
    body["messages"] = list.into();
    Ok(body)
}

/// While it thinks, DeepSeek refuses a forced call, and a reply that lacks its reasoning.
fn can_think(request: &Request, turns: &[Turn]) -> bool {
    let has_thought =
        |turn: &Turn| turn.items.iter().any(|it| matches!(it.content, Content::Thinking));
    matches!(request.mask, Mask::Auto | Mask::Reply)
        && turns.iter().filter(|turn| turn.is_reply).all(has_thought)
}

fn input(Item { content: item, breakpoint, .. }: Item) -> Option<Value> {
    match item {
        Content::Text(text) => Some(json!({"role": "user", "content": content(&text, breakpoint)})),
        Content::Result { id, text } => {
            Some(json!({"role": "tool", "tool_call_id": id, "content": content(text, breakpoint)}))
        }
        Content::Thinking | Content::Call { .. } => None,
    }
}

fn reply(items: Vec<Item>, target: &Target) -> Value {
    let mut message = json!({"role": "assistant"});
    // This API has no way to ask that stale thinking be dropped. OpenRouter does not refuse it.
    let takes_thinking =
        target.thinking != Thinking::Bound || target.dialect == Dialect::OpenRouter;
    let (mut prose, mut calls) = (vec![], vec![]);
    for Item { content, received, .. } in items {
        match (content, received) {
            (Content::Text(text), _) => prose.push(text),
            (Content::Thinking, Some(members)) if takes_thinking => {
                update(&mut message, members);
            }
            (Content::Call { id, name, arguments }, received) => {
                let function = json!({"name": name, "arguments": arguments.to_string()});
                let mut call = json!({"id": id, "type": "function", "function": function});
                update(&mut call, received.unwrap_or(&Value::Null));
                call["id"] = id.into();
                calls.push(call);
            }
            _ => {}
        }
    }
    if let (Dialect::Gemini, Some(first)) = (target.dialect, calls.first_mut())
        && first.get("extra_content").is_none()
    {
        first["extra_content"] = json!({"google": {"thought_signature": UNSIGNED}});
    }
    let is_silent = prose.is_empty() && !calls.is_empty();
    message["content"] = (!is_silent).then(|| prose.join("\n")).into();
    put(&mut message, "tool_calls", (!calls.is_empty()).then_some(calls));
    message
}

/// A breakpoint needs a part to stand on. Each provider has its own lifetimes, and its own marker.
fn content(text: &str, breakpoint: Option<Lifetime>) -> Value {
    let Some(lifetime) = breakpoint else { return text.into() };
    let (key, marker) = match is_anthropics(lifetime) {
        true => ("cache_control", messages::cache_control(lifetime)),
        false => ("prompt_cache_breakpoint", json!({"mode": "explicit"})),
    };
    json!([{"type": "text", "text": text, key: marker}])
}

fn is_anthropics(lifetime: Lifetime) -> bool {
    matches!(lifetime, Lifetime::FiveMinutes | Lifetime::OneHour)
}
