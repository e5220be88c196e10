//! What is found in a log, besides its [`crate::Trace`].

use serde::{Deserialize, Serialize};

use crate::{Cause, Tokens, Usd, counted};

/// How a log is to be looked at.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Inquiry {
    /// A listed model, whose rules and prices replace those of the log's own.
    pub model: Option<String>,
    /// Settings of the cache and the prices, as in a link, which replace those.
    pub settings: String,
    pub remedies: Vec<Remedy>,
}

/// What a step has only if it comes from a log. Its costs are those of the input alone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Logged {
    /// From 1.
    pub conversation: u32,
    /// The number of the request that it continues.
    pub continues: Option<u32>,
    pub model: String,
    /// Since the first request.
    pub seconds: Option<f64>,
    /// Cache reads.
    pub predicted: Option<Tokens>,
    pub reported: Option<Tokens>,
    pub is_prompt_reported: bool,
    /// Otherwise the step's costs mean nothing.
    pub is_priced: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Inspection {
    /// The most wasteful first.
    pub findings: Vec<Finding>,
    /// A loss that is no finding, since the log does not show it to be a fault.
    pub remark: Option<String>,
    /// What was left out of the log, and why.
    pub skipped: Vec<String>,
    /// The rules and prices that were used.
    pub bases: Vec<String>,
    /// What this log cannot prove.
    pub caveats: Vec<String>,
    /// Whether the log holds the requests themselves, and not only their usage.
    pub has_text: bool,
    pub conversations: u32,
    pub predicted_hit_rate: Option<f64>,
    /// Over the requests that report a read.
    pub reported_hit_rate: Option<f64>,
    /// Of the input, by reported reads where there are any. `None` if any model has no price.
    pub cost: Option<Usd>,
    /// By the inquiry's remedies.
    pub saving: Option<Saving>,
    /// The input's cost under the log's own rules and prices, if the inquiry has others.
    pub cost_at_home: Option<Usd>,
}

/// The requests that missed for one cause at one place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub cause: Cause,
    pub requests: Vec<u32>,
    /// In the first of them. `None` if the cause has no place.
    pub path: Option<String>,
    /// Into the text there, from 0.
    pub character: Option<usize>,
    pub wasted: Tokens,
    pub cost: Option<Usd>,
    /// The best first.
    pub remedies: Vec<Remedy>,
}

/// Negative if the remedy makes things worse.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Saving {
    pub uncached_tokens: i64,
    pub cost: Option<Usd>,
}

/// A change to every request of a log. They are applied in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Remedy {
    KeepSettings,
    KeepTools,
    SortTools,
    SortKeys,
    Freeze,
    KeepHistory,
    Breakpoints,
    Lengthen,
}

impl Remedy {
    pub fn label(self) -> &'static str {
        self.words().0
    }

    /// The change to make in code. Text between backticks is code.
    pub fn advice(self) -> &'static str {
        self.words().1
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::KeepSettings => (
                "Keep the settings",
                "Choose the model, `tool_choice` and the effort once for a conversation. To steer one step, say so in the newest message.",
            ),
            Self::KeepTools => (
                "Keep the tool list",
                "Send every tool that the conversation may need, from its first request on. Refuse an unwanted call when it comes, or limit the choice with `allowed_tools`.",
            ),
            Self::SortTools => (
                "Sort the tools",
                "Sort the list before you send it: `sorted(tools, key=lambda tool: tool[\"name\"])`.",
            ),
            Self::SortKeys => (
                "Sort the keys",
                "Serialise with a fixed order, as `json.dumps(value, sort_keys=True)` does, or store each text as it was first sent.",
            ),
            Self::Freeze => (
                "Freeze the value",
                "Work the value out once, when the conversation starts, and keep that text. If the model needs a fresh one, add it to the newest message and leave it there.",
            ),
            Self::KeepHistory => (
                "Only append",
                "Leave what was sent as it is, and add new text at the end. If the context must shrink, do it rarely and by much. This trial ignores the context window.",
            ),
            Self::Breakpoints => (
                "Place the breakpoints",
                "Mark the end of the system prompt, the last block that the next request will keep, and the block that the previous request marked. On Claude a mark is `\"cache_control\": {\"type\": \"ephemeral\"}`; at OpenAI it is `prompt_cache_breakpoint`.",
            ),
            Self::Lengthen => (
                "Lengthen the lifetime",
                "On Claude, add `\"ttl\": \"1h\"` to each `cache_control`. At OpenAI, set `prompt_cache_options.ttl` to `12h`, or for earlier models `prompt_cache_retention` to `24h`.",
            ),
        }
    }
}

impl Finding {
    /// "Requests 2-41 broke at `system[0].text`". It holds no text of the prompt.
    pub fn headline(&self) -> String {
        let place = match (&self.path, self.character) {
            (Some(path), Some(character)) => format!("broke at `{path}`, character {character}"),
            (Some(path), None) => format!("broke at `{path}`"),
            (None, _) => "missed".into(),
        };
        format!("{} {place}: {}.", requests(&self.requests), self.cause.label())
    }

    pub fn waste(&self) -> String {
        let cost = self.cost.map(|cost| format!(", {cost}")).unwrap_or_default();
        format!("{} paid for again{cost}.", counted(self.wasted.0, "token"))
    }
}

impl Inspection {
    /// The lists that have anything in them, with their titles.
    pub fn notes(&self) -> impl Iterator<Item = (&str, &Vec<String>)> {
        let all = [
            ("Left out", &self.skipped),
            ("Rules and prices", &self.bases),
            ("What this log cannot prove", &self.caveats),
        ];
        all.into_iter().filter(|(_, notes)| !notes.is_empty())
    }

    /// What to say if there is no finding.
    pub fn all_clear(&self) -> &'static str {
        match self.has_text {
            _ if self.remark.is_some() => "No cause of a miss could be named, but see below.",
            true => "No conversation lost anything that it could have read from the cache.",
            false => {
                "Times and usage show no fault. Without the prompts, that does not prove that there is none."
            }
        }
    }
}

impl Saving {
    pub fn text(self) -> String {
        let noun =
            if self.uncached_tokens < 0 { "more uncached token" } else { "fewer uncached token" };
        let tokens = counted(self.uncached_tokens.unsigned_abs(), noun);
        match self.cost {
            Some(Usd(saved)) if saved < 0.0 => format!("Costs {} more: {tokens}.", Usd(-saved)),
            Some(saved) => format!("Saves {saved}: {tokens}."),
            None => format!("{tokens}."),
        }
    }
}

pub fn requests(numbers: &[u32]) -> String {
    numbered("Request", numbers)
}

/// "Line 4", "Requests 2-9, 12 and 30 more". The numbers rise.
pub fn numbered(noun: &str, numbers: &[u32]) -> String {
    const MOST_RUNS: usize = 6;
    let runs = numbers.chunk_by(|a, b| a + 1 == *b);
    let name = |run: &[u32]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    let named: Vec<_> = runs.clone().take(MOST_RUNS).map(name).collect();
    let rest: usize = runs.skip(MOST_RUNS).map(<[_]>::len).sum();
    let rest = if rest > 0 { format!(" and {rest} more") } else { String::new() };
    format!("{noun}{} {}{rest}", if numbers.len() == 1 { "" } else { "s" }, named.join(", "))
}
