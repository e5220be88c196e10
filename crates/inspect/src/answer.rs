//! What a record holds of the provider's answer, however its recorder stored that.

use std::rc::Rc;

use base64::prelude::{BASE64_STANDARD, Engine};
use lab_prompt::Block;
use lab_trace::Reported;
use lab_wire::{logged, whole};
use serde_json::{Value, json};

use crate::entry::Skip;
use crate::envelope::Envelope;

#[derive(Default)]
pub struct Answer {
    pub reply: Vec<Rc<Block>>,
    pub reported: Reported,
    pub model: Option<String>,
    pub id: Option<String>,
}

impl Answer {
    pub fn read(record: &Envelope) -> Result<Self, Skip> {
        let response = ["response", "response_body"]
            .into_iter()
            .map(|key| record.get(key))
            .find(|it| !it.is_null());
        let response = response.unwrap_or_else(|| json!({"usage": record.get("usage")}));
        let status = ["status_code", "status"]
            .into_iter()
            .find_map(|key| whole(&response[key]).or(whole(&record.get(key))));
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
