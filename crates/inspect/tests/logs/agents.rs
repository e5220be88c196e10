//! Invented agents, in each API.

use serde_json::{Value, json};

pub fn prose(seed: u64, words: usize) -> String {
    let word = |index| {
        let draw = xxhash_rust::xxh3::xxh3_64_with_seed(&u64::to_le_bytes(index), seed) as usize;
        [
            "tide", "harbour", "rope", "the", "lamp", "north", "keel", "of", "salt", "chart",
            "gull", "ends.",
        ][draw % 12]
    };
    (0..words as u64).map(word).collect::<Vec<_>>().join(" ")
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Api {
    Messages,
    Chat,
    Responses,
}

pub const APIS: [Api; 3] = [Api::Messages, Api::Chat, Api::Responses];

/// What one request holds.
#[derive(Clone)]
pub struct Turn {
    pub system: String,
    pub tools: Vec<&'static str>,
    pub task: String,
    /// The id of each call, and its result.
    pub steps: Vec<(String, String)>,
}

impl Turn {
    pub fn of(agent: u64, steps: u64) -> Self {
        let step = |step| (format!("call_{agent}_{step}"), prose(agent * 100 + step + 1, 250));
        let (system, task) = (prose(0, 1500), prose(agent * 100 + 99, 40));
        Self { system, tools: vec!["read", "write"], task, steps: (0..steps).map(step).collect() }
    }

    pub fn body(&self, api: Api) -> Value {
        let schema = json!({"type": "object", "properties": {"path": {"type": "string"}}});
        let tool = |name| match api {
            Api::Messages => json!({"name": name, "input_schema": schema}),
            Api::Chat => {
                json!({"type": "function", "function": {"name": name, "parameters": schema}})
            }
            Api::Responses => json!({"type": "function", "name": name, "parameters": schema}),
        };
        let step = |(id, result): &(String, String)| match api {
            Api::Messages => [
                json!({"role": "assistant", "content": [{"type": "tool_use", "id": id, "name": "read", "input": {"path": "a"}}]}),
                json!({"role": "user", "content": [{"type": "tool_result", "tool_use_id": id, "content": result}]}),
            ],
            Api::Chat => [
                json!({"role": "assistant", "tool_calls": [{"id": id, "function": {"name": "read", "arguments": "{}"}}]}),
                json!({"role": "tool", "tool_call_id": id, "content": result}),
            ],
            Api::Responses => [
                json!({"type": "function_call", "call_id": id, "name": "read", "arguments": "{}"}),
                json!({"type": "function_call_output", "call_id": id, "output": result}),
            ],
        };
        let tools: Value = self.tools.iter().map(tool).collect();
        let task = json!({"role": "user", "content": [{"type": "text", "text": self.task}]});
        let mut messages: Vec<_> =
            [task].into_iter().chain(self.steps.iter().flat_map(step)).collect();
        match api {
            Api::Messages => {
                let marker = json!({"type": "ephemeral"});
                messages.last_mut().expect("a task")["content"][0]["cache_control"] =
                    marker.clone();
                let system =
                    json!([{"type": "text", "text": self.system, "cache_control": marker}]);
                json!({"model": "claude-sonnet-4-6", "tools": tools, "system": system, "messages": messages})
            }
            Api::Chat => {
                messages.insert(0, json!({"role": "system", "content": self.system}));
                json!({"model": "gpt-4.1", "tools": tools, "messages": messages})
            }
            Api::Responses => {
                json!({"model": "gpt-5.6-terra", "tools": tools, "instructions": self.system, "input": messages})
            }
        }
    }
}

/// Five requests of one agent, each changed by `change`, which gets its number from 1.
pub fn agent(api: Api, change: impl Fn(u64, &mut Turn)) -> Vec<Value> {
    let request = |number| {
        let mut turn = Turn::of(1, number - 1);
        change(number, &mut turn);
        turn.body(api)
    };
    (1..=5).map(request).collect()
}

pub fn healthy(api: Api) -> Vec<Value> {
    agent(api, |_, _| {})
}

pub fn with_clock(api: Api) -> Vec<Value> {
    agent(api, |number, turn| turn.system.insert_str(0, &format!("Zeit: é 10:0{number}\n")))
}

pub fn timed(bodies: &[Value], seconds: impl Fn(usize) -> u64) -> Vec<Value> {
    bodies
        .iter()
        .enumerate()
        .map(|(index, body)| json!({"timestamp": 1_800_000_000 + seconds(index), "request": body}))
        .collect()
}
