use lab_prompt::{Mask, Request};
use lab_settings::{Api, Forcing, Target};
use lab_trace::Enforcement::{self, Asked, Enforced, Partly, Unmasked};
use serde_json::{Value, json};

use crate::stream::update;

/// The nearest that a target comes to a mask.
pub struct Masking {
    /// What the request can carry without being refused.
    pub sent: Mask,
    pub enforcement: Enforcement,
    /// As a sentence.
    pub means: &'static str,
    /// The mask in words, for the model to read, where it is not enforced.
    pub words: Option<String>,
}

impl Masking {
    pub fn new(request: &Request, target: &Target) -> Self {
        let wanted = request.mask.clone();
        let choice = ToolChoice::of(request);
        let (sent, enforcement, means) = match (&choice, target.forcing) {
            (ToolChoice::Auto, _) => (wanted, Unmasked, ""),
            (ToolChoice::None, _) if target.api == Api::Completion => {
                (wanted, Enforced, "A grammar kept the reply from opening a call.")
            }
            _ if target.api == Api::Completion => {
                (wanted, Enforced, "The reply was prefilled, and a grammar held it to the rest.")
            }
            (ToolChoice::Group(_), Forcing::Group) => {
                (wanted, Enforced, "It was sent as `allowed_tools`.")
            }
            (ToolChoice::Group(_), Forcing::Tool) => (
                Mask::Required,
                Partly,
                "`tool_choice` forced a call. It cannot name a group, so that was asked for in words.",
            ),
            (_, Forcing::Group | Forcing::Tool) => {
                (wanted, Enforced, "It was sent as `tool_choice`.")
            }
            // Claude models that refuse to force a call can still forbid one.
            (ToolChoice::None, Forcing::Never) if target.api == Api::Messages => {
                (wanted, Enforced, "It was sent as `tool_choice`.")
            }
            (_, Forcing::Never) => {
                (Mask::Auto, Asked, "This model cannot be forced, so it was asked in words.")
            }
            (_, Forcing::Asked) => (
                if wanted == Mask::Reply { wanted } else { Mask::Required },
                Asked,
                "This server may ignore `tool_choice`, so the model was also asked in words.",
            ),
        };
        let words = matches!(enforcement, Partly | Asked).then(|| match choice {
            ToolChoice::None => "Answer in text now, with no tool call.".into(),
            ToolChoice::One(name) => format!("Call {name} now."),
            ToolChoice::Group(names) => {
                format!("Call one of these tools now: {}.", names.join(", "))
            }
            ToolChoice::Auto | ToolChoice::Any => "Call a tool now.".into(),
        });
        Self { sent, enforcement, means, words }
    }
}

/// A mask in the terms of the chat APIs, which know names but no prefixes.
pub enum ToolChoice<'a> {
    Auto,
    None,
    Any,
    One(&'a str),
    Group(Vec<&'a str>),
}

impl<'a> ToolChoice<'a> {
    pub fn of(request: &'a Request) -> Self {
        let names: Vec<_> = request.allowed_tools().collect();
        match (&request.mask, &names[..]) {
            (Mask::Auto, _) => Self::Auto,
            (Mask::Reply, _) => Self::None,
            (Mask::Specified(_), [name]) => Self::One(name),
            _ if names.len() == request.tools.len() => Self::Any,
            _ => Self::Group(names),
        }
    }

    /// As OpenAI's two APIs spell it. Chat Completions puts an object's members under its type.
    pub fn for_openai(self, api: Api) -> Option<Value> {
        let typed = |kind: &str, members: Value| {
            let mut object = json!({"type": kind});
            update(
                &mut object,
                &if api == Api::Responses { members } else { json!({kind: members}) },
            );
            object
        };
        let named = |name| typed("function", json!({"name": name}));
        Some(match self {
            Self::Auto => return None,
            Self::None => "none".into(),
            Self::Any => "required".into(),
            Self::One(name) => named(name),
            Self::Group(names) => typed(
                "allowed_tools",
                json!({"mode": "required", "tools": Value::from_iter(names.into_iter().map(named))}),
            ),
        })
    }
}
