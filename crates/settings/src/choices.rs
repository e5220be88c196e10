//! The settings that are one of a few values.

use std::fmt::{self, Display, Formatter};
use std::str::FromStr;

use crate::Alternative;

/// Declares an enum from `Variant = "value in a link", "label", "help";` lines.
macro_rules! choice {
    ($name:ident { $($variant:ident = $value:literal, $label:literal, $help:literal;)+ }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
});

choice!(Clock {
    Off = "off", "off", "The prompt does not say what time it is.";
    Day = "day", "day", "The system prompt opens with the date. The run crosses midnight.";
    Second = "second", "second", "The system prompt opens with the time, to the second.";
    Tail = "tail", "at the end", "Each new message is stamped once, and keeps its stamp.";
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

choice!(CacheName {
    Sglang = "sglang", "SGLang", "A radix tree: any stored prefix is read, to the token.";
    Vllm = "vllm", "vLLM", "Chained blocks: only whole blocks are stored and read.";
    LlamaCpp = "llama-cpp", "llama.cpp", "One slot, which holds the last request and its reply.";
    Anthropic = "anthropic", "Anthropic", "Entries are written at breakpoints, cost extra, and expire.";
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

choice!(Scope {
    Run = "run", "whole run", "A change reruns from step 1.";
    Step = "step", "from step", "The steps before it stay, and so does the cache that they filled.";
});

choice!(Theme {
    Light = "light", "Light", "Dark text on a light page.";
    Dark = "dark", "Dark", "Light text on a dark page.";
});
