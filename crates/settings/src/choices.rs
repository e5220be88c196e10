//! The settings that are one of a few values.

use std::fmt::{self, Display, Formatter};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::Alternative;

/// Declares an enum from `Variant = "value in a link", "label", "help";` lines.
macro_rules! choice {
    ($name:ident { $($variant:ident = $value:literal, $label:literal, $help:literal;)+ }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub enum $name {
            $(#[doc = $help] $variant,)+
        }

        impl $name {
            pub const ALTERNATIVES: &[Alternative] =
                &[$(Alternative { value: $value, label: $label, help: $help },)+];

            pub fn label(self) -> &'static str {
                Self::ALTERNATIVES[self as usize].label
            }
        }

        impl FromStr for $name {
            type Err = ();

            fn from_str(text: &str) -> Result<Self, ()> {
                match text.to_ascii_lowercase().as_str() {
                    $($value => Ok(Self::$variant),)+
                    _ => Err(()),
                }
            }
        }

        impl Display for $name {
            fn fmt(&self, f: &mut Formatter) -> fmt::Result {
                f.write_str(Self::ALTERNATIVES[*self as usize].value)
            }
        }
    };
}

choice!(ScenarioName {
    Research = "research", "Compare 16 suppliers",
        "List them in euros, cheapest first, and skip any without a warranty. Midway, the user adds a rule.";
    Intro = "intro", "Find the last ferry", "About 6 steps, short enough to read whole.";
    Build = "build", "Repair a failing build", "The obvious commands do not work on this machine.";
    Resumes = "resumes", "Screen 20 applicants", "Nearly all are rejected, and two late ones should not be.";
    Sprawl = "sprawl", "Settle 5 returns", "It takes 7 tools, and many more are plugged in.";
    Stocktake = "stocktake", "Count 240 shelves", "About 600 steps, in which the context only grows.";
});

choice!(Clock {
    Off = "off", "off", "The prompt does not say what time it is.";
    Day = "day", "day", "The system prompt opens with the date. The run crosses midnight.";
    Second = "second", "second", "The system prompt opens with the time, to the second.";
    Tail = "tail", "at the end", "Each new message is stamped once, and keeps its stamp.";
});

choice!(Template {
    Off = "off", "off", "Text is sent as it is typed.";
    On = "on", "on", "{{now}} becomes the time: anew for each request in the system prompt, and once in a message.";
});

choice!(Keys {
    Stable = "stable", "stable", "JSON is written the same way every time.";
    Shuffled = "shuffled", "shuffled", "Tools and calls get a new key order in each request.";
});

choice!(Tools {
    Fixed = "fixed", "fixed", "Every request defines every tool.";
    Dynamic = "dynamic", "changes by phase", "Only the current phase\u{2019}s tools are defined.";
});

choice!(MaskMode {
    Auto = "auto", "auto", "The model may call any tool, or answer in text.";
    Required = "required", "required", "The reply is prefilled so that it must be a tool call.";
    Specified = "specified", "specified", "The prefill reaches into the name, so it picks a group.";
});

choice!(Recitation {
    Append = "append", "append", "The model rewrites todo.md, and each copy stays where it was written.";
    Off = "off", "off", "The model is not asked for a plan.";
    InPlace = "in-place", "edit in place", "The one copy of todo.md stands in the system prompt.";
});

choice!(Errors {
    Keep = "keep", "keep", "Failed steps stay in the context.";
    Erase = "erase", "erase", "A failed step is dropped before any request carries it.";
    EraseLater = "erase-later", "erase later", "A failed step is dropped once the agent has moved on.";
});

choice!(Observations {
    Keep = "keep", "keep", "Every result stays whole.";
    Truncate = "truncate", "truncate", "An old result is cut short, and the rest of it is gone.";
    Window = "window", "window", "Old steps are dropped whole. The user\u{2019}s messages stay.";
    Offload = "offload", "to a file", "An old result moves to a file, and its path and source stay.";
});

choice!(Variation {
    On = "on", "once", "Each application gets one of five templates, and keeps it.";
    Off = "off", "off", "Every application is laid out alike.";
    Redrawn = "redrawn", "redrawn", "Every request draws all the templates again.";
});

choice!(Routing {
    Session = "session", "By session id", "A session always goes to the same worker.";
    RoundRobin = "round-robin", "Round-robin", "Each request goes to the next worker, whoever sent it.";
});

choice!(CacheName {
    Sglang = "sglang", "SGLang", "A radix tree: any stored prefix is read, to the token.";
    Vllm = "vllm", "vLLM", "Chained blocks: only whole blocks are stored and read.";
    LlamaCpp = "llama-cpp", "llama.cpp", "One slot, which holds the last request and its reply.";
    Anthropic = "anthropic", "Anthropic", "Entries are written at breakpoints, cost extra, and expire.";
    OpenAi = "openai", "OpenAI", "From GPT-5.6 on: entries at breakpoints, which cost extra. Masks lose nothing.";
    OpenAiLegacy = "openai-legacy", "OpenAI, earlier", "Before GPT-5.6: any recent prefix, rounded down, and free to write.";
    DeepSeek = "deepseek", "DeepSeek", "Whole earlier requests are read, rounded down, and are free to write.";
    None = "none", "No cache", "Every request is computed from its first token.";
});

choice!(Breakpoints {
    Rolling = "rolling", "Rolling", "One ends the system prompt and one follows the last message.";
    Automatic = "automatic", "Automatic", "The provider marks the last block of each request.";
    System = "system", "End of system", "Only the tools and the system prompt are cached.";
    None = "none", "None", "Nothing is marked, so nothing is cached.";
});

choice!(Ttl {
    FiveMinutes = "5m", "5 minutes", "An entry lives 5 minutes from its last use.";
    OneHour = "1h", "1 hour", "An entry lives an hour from its last use, and costs more to write.";
});

choice!(Retention {
    HalfHour = "30m", "30 minutes", "An entry lives 30 minutes from its last use.";
    TwelveHours = "12h", "12 hours", "An entry lives 12 hours from its last use, and costs more to write.";
});

choice!(Api {
    Completion = "completion", "/completion", "llama-server's own, which takes token ids and a grammar.";
    Messages = "messages", "Messages", "Anthropic's.";
    Responses = "responses", "Responses", "OpenAI's newer one.";
    Chat = "chat", "Chat Completions", "OpenAI's older one, which most servers copy.";
});

choice!(Dialect {
    Plain = "plain", "Plain", "Only what every server of the API takes.";
    SelfHosted = "self-hosted", "Self-hosted", "Also gets the run's temperature and a seed.";
    OpenAi = "openai", "OpenAI", "Has its own names for the reply's limit and for thinking.";
    DeepSeek = "deepseek", "DeepSeek", "While it thinks, it refuses a forced call and foreign turns.";
    Gemini = "gemini", "Gemini", "Wants a signature on every call in the history.";
    OpenRouter = "openrouter", "OpenRouter", "Translates for the provider behind it.";
});

choice!(Forcing {
    Group = "group", "any group of tools", "It takes a list of allowed tools, or a grammar.";
    Tool = "tool", "one tool, or any", "A group can only be asked for in words.";
    Asked = "asked", "may be ignored", "tool_choice is sent, and the mask is also put in words.";
    Never = "never", "refused", "No call can be forced, so the mask is put in words.";
});

choice!(Thinking {
    Absent = "absent", "none", "The request says nothing about thinking.";
    Kept = "kept", "sent back", "Thinking is sent back as it came.";
    Off = "off", "turned off", "Every request turns thinking off.";
    Bound = "bound", "tied to its context", "Thinking whose context has changed is dropped, not refused.";
});

choice!(Scope {
    Run = "run", "whole run", "A change reruns from step 1.";
    Step = "step", "from step", "The steps before it stay, and so does the cache that they filled.";
});

choice!(Theme {
    Light = "light", "Light", "Dark text on a light page.";
    Dark = "dark", "Dark", "Light text on a dark page.";
});

choice!(Mode {
    Present = "present", "Presenter", "Large type, and a clicker turns the pages.";
    Embed = "embed", "Embedded", "No header or footer, for an iframe.";
});

choice!(Screen {
    Lessons = "lessons", "Lessons", "The workshop, and how far the learner is.";
    Log = "log", "Your log", "Where the cache of the user\u{2019}s own agent broke.";
    Guide = "guide", "Teacher\u{2019}s guide", "Timings, talking points and answers.";
});

choice!(Panel {
    Figures = "figures", "Totals", "Hit rate, cost, wait and checks.";
    Staircase = "staircase", "Staircase", "A row for each request.";
    Experiment = "experiment", "Many seeds", "Means over many runs.";
    Tokens = "tokens", "Tokens", "The selected step, token by token.";
    Why = "why", "Why it missed", "The cause of the selected step\u{2019}s miss.";
    Action = "action", "Next action", "The mock\u{2019}s probabilities, before and after the mask.";
    Machine = "machine", "State machine", "The phases that pick a group of tools.";
    Noticed = "noticed", "What it noticed", "The facts that the mock saw and missed.";
    Checks = "checks", "Checks", "The task\u{2019}s checks.";
    Files = "files", "Workspace", "The agent\u{2019}s files.";
});
