use std::num::NonZeroUsize;

use lab_settings::{Api, Target};
use serde_json::{Map, Value};
use sse_core::{SseDecoder, SseEvent};

use crate::reply::{Origin, put};
use crate::{Fault, Reply, Trouble, chat, completion, messages, responses};

/// In bytes, of one event and of a whole stream. A reply of 128,000 tokens takes about 40 MB.
const LONGEST_EVENT: NonZeroUsize = NonZeroUsize::new(32 << 20).expect("not zero");
const LONGEST_STREAM: usize = 256 << 20;
/// As much of an answer as is kept, in case it turns out to be no stream.
const OPENING: usize = 2000;

/// Puts one API's events together.
pub trait Assembler {
    /// Returns the text that the event adds, for showing.
    fn take(&mut self, event: &Value) -> String;

    /// `None` until the last event has come.
    fn reply(&self, origin: &Origin) -> Option<Reply>;
}

/// A streamed answer, fed in chunks of any size.
pub struct Stream {
    events: SseDecoder,
    assembler: Box<dyn Assembler>,
    server: String,
    /// Its first bytes, until an event has been read.
    opening: Option<Vec<u8>>,
    length: usize,
}

impl Stream {
    pub fn new(target: &Target) -> Self {
        Self::of(target.api, target.server())
    }

    pub(crate) fn of(api: Api, server: String) -> Self {
        Self {
            events: SseDecoder::with_limit(LONGEST_EVENT),
            assembler: match api {
                Api::Completion => Box::new(completion::Completion::default()),
                Api::Messages => Box::new(messages::Message::default()),
                Api::Responses => Box::new(responses::Response::default()),
                Api::Chat => Box::new(chat::Completion::default()),
            },
            server,
            opening: Some(vec![]),
            length: 0,
        }
    }

    /// Returns the text that these bytes add. `clean` sees each event's data first.
    pub fn feed(
        &mut self,
        mut bytes: &[u8],
        clean: impl Fn(&str) -> String,
    ) -> Result<String, Fault> {
        if let Some(opening) = &mut self.opening {
            opening.extend(bytes.iter().take(OPENING - opening.len()));
        }
        self.length += bytes.len();
        let too_long = || Fault::new(Trouble::Unreadable, "The stream is far too long.");
        if self.length > LONGEST_STREAM {
            return Err(too_long());
        }
        let mut added = String::new();
        while let Some(event) = self.events.next(&mut bytes) {
            let SseEvent::Message(message) = event.map_err(|_| too_long())? else { continue };
            let data = clean(&message.data);
            if data == "[DONE]" || data.is_empty() {
                continue;
            }
            let event: Value = data.parse().map_err(|_| Fault::new(Trouble::Unreadable, &data))?;
            self.opening = None;
            if let Some(fault) = Fault::in_stream(&event) {
                return Err(fault);
            }
            added += &self.assembler.take(&event);
        }
        Ok(added)
    }

    pub fn finish(self, clean: impl Fn(&str) -> String) -> Result<Reply, Fault> {
        let opening = self.opening.map(|bytes| clean(String::from_utf8_lossy(&bytes).trim()));
        let is_foreign = |text: &String| text.starts_with(['<', '{', '[']);
        self.assembler.reply(&Origin(&self.server)).ok_or_else(|| {
            match opening.filter(is_foreign) {
                Some(opening) => Fault::new(Trouble::Unreadable, &opening),
                None => Fault::new(Trouble::Cut, ""),
            }
        })
    }
}

/// Adds a fragment to the object that it belongs to. Text grows; what names the object does not.
pub fn merge(whole: &mut Map<String, Value>, fragment: &Value) {
    const NAMING: [&str; 5] = ["id", "type", "role", "name", "format"];
    for (key, value) in fragment.as_object().into_iter().flatten() {
        match (whole.get_mut(key), value) {
            (_, Value::Null) => {}
            (Some(Value::String(text)), Value::String(more)) => {
                if text.is_empty() || !NAMING.contains(&key.as_str()) {
                    text.push_str(more);
                }
            }
            (Some(Value::Object(object)), _) => merge(object, value),
            _ => _ = whole.insert(key.clone(), value.clone()),
        }
    }
}

/// Takes over the members of `newer` that are not null. Usage comes as running totals.
pub fn update(whole: &mut Value, newer: &Value) {
    if !whole.is_object() {
        *whole = Map::new().into();
    }
    for (key, value) in newer.as_object().into_iter().flatten() {
        put(whole, key, (!value.is_null()).then(|| value.clone()));
    }
}
