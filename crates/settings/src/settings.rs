use crate::Control::{Choice, Count, Name, Names, Number, Whole};
use crate::choices::*;
use crate::{Control, Field, Group};

/// Declares [`Settings`] and [`FIELDS`] from one list.
macro_rules! settings {
    ($($name:ident: $type:ty = $default:expr =>
        $key:literal, $group:ident, $control:expr, $matters:expr, $label:literal, $help:literal;
    )+) => {
        /// The value of every setting at one step.
        #[derive(Clone, Debug, PartialEq)]
        pub struct Settings {
            $(#[doc = $help] pub $name: $type,)+
        }

        impl Default for Settings {
            fn default() -> Self {
                Self { $($name: $default,)+ }
            }
        }

        /// Every setting, in the order of the page's controls.
        pub static FIELDS: &[Field] = &[$(Field {
            key: $key,
            label: $label,
            help: $help,
            group: Group::$group,
            control: $control,
            matters: $matters,
            get: |settings| settings.$name.to_string(),
            set: |settings, text| $control.read(text).map(|value| settings.$name = value),
        },)+];
    };
}

const SLIDER: Control = Number { slider_end: Some(3.0) };
const PRICE: Control = Number { slider_end: None };

fn always(_: &Settings) -> bool {
    true
}

fn on_anthropic(settings: &Settings) -> bool {
    settings.cache == CacheName::Anthropic
}

fn on_openai(settings: &Settings) -> bool {
    settings.cache == CacheName::OpenAi
}

fn on_legacy(settings: &Settings) -> bool {
    settings.cache == CacheName::OpenAiLegacy
}

fn has_breakpoints(settings: &Settings) -> bool {
    on_anthropic(settings) || on_openai(settings)
}

fn has_surcharge(settings: &Settings) -> bool {
    settings.surcharge_above > 0
}

impl Settings {
    pub fn has_workers(&self) -> bool {
        self_hosted(self) && self.workers > 1
    }

    /// What `phases` says for the phase with this index.
    pub fn phase_mask(&self, index: usize) -> Option<&str> {
        self.phases.split(',').map(str::trim).nth(index).filter(|mask| !mask.is_empty())
    }
}

fn self_hosted(settings: &Settings) -> bool {
    matches!(settings.cache, CacheName::Sglang | CacheName::Vllm | CacheName::LlamaCpp)
}

settings! {
    scenario: ScenarioName = ScenarioName::Research =>
        "scenario", Task, Choice(ScenarioName::ALTERNATIVES), always,
        "Scenario", "What the agent is asked to do. Every scenario is fiction.";

    clock: Clock = Clock::Off =>
        "clock", Prefix, Choice(Clock::ALTERNATIVES), always,
        "Clock in the prompt", "How the model is told the time.";
    keys: Keys = Keys::Stable =>
        "keys", Prefix, Choice(Keys::ALTERNATIVES), always,
        "JSON key order", "How tool definitions and calls are serialised.";

    tools: Tools = Tools::Fixed =>
        "tools", Mask, Choice(Tools::ALTERNATIVES), always,
        "Tool list", "Which tools each request defines.";
    mask: MaskMode = MaskMode::Auto =>
        "mask", Mask, Choice(MaskMode::ALTERNATIVES), always,
        "Masking", "What the reply may be.";
    prefix: String = String::new() =>
        "prefix", Mask, Name, |settings| settings.mask == MaskMode::Specified,
        "Name prefix", "Such as browser_. Left empty, the state machine picks the group at each step.";
    phases: String = String::new() =>
        "phases", Mask, Names, |it| it.mask == MaskMode::Specified && it.prefix.is_empty(),
        "Mask in each phase", "Such as auto,required,file_. A phase left empty keeps its own group.";
    plugins: usize = 100 =>
        "plugins", Mask, Count { max: 300 }, |settings| settings.scenario == ScenarioName::Sprawl,
        "Plugged-in tools", "Defined besides those that the task needs.";

    observations: Observations = Observations::Keep =>
        "observations", Files, Choice(Observations::ALTERNATIVES), always,
        "Old results", "What happens to a result once it is no longer recent.";
    recent: u32 = 6 =>
        "recent", Files, Whole { min: 1, max: 1000 }, |it| it.observations != Observations::Keep,
        "Recent steps", "The latest steps are left alone.";
    threshold: usize = 400 =>
        "threshold", Files, Whole { min: 0, max: 100_000_000 },
        |it| matches!(it.observations, Observations::Truncate | Observations::Offload),
        "Threshold", "In characters. A longer result is moved, or cut to this length.";
    batch: usize = 3 =>
        "batch", Files, Whole { min: 1, max: 1000 }, |it| it.observations != Observations::Keep,
        "Batch", "Waits until this many are due, since each pass breaks the cache.";

    recitation: Recitation = Recitation::Append =>
        "recitation", Plan, Choice(Recitation::ALTERNATIVES), always,
        "todo.md", "Whether the model keeps a plan, and where it stands.";

    errors: Errors = Errors::Keep =>
        "errors", Errors, Choice(Errors::ALTERNATIVES), always,
        "Failed steps", "What happens to a failed call and its error. Its effects on the world remain.";

    variation: Variation = Variation::On =>
        "variation", Ruts, Choice(Variation::ALTERNATIVES), |it| it.scenario == ScenarioName::Resumes,
        "Variation", "Whether results differ in template, wording and order.";

    cache: CacheName = CacheName::Sglang =>
        "cache", Cache, Choice(CacheName::ALTERNATIVES), always,
        "Rules", "Whose prefix cache serves the requests.";
    capacity: usize = 2_000_000 =>
        "capacity", Cache, Whole { min: 0, max: 1_000_000_000 }, self_hosted,
        "Capacity, tokens", "When the cache is full, what was used longest ago goes first.";
    workers: usize = 1 =>
        "workers", Cache, Whole { min: 1, max: 64 }, self_hosted,
        "Workers", "Each has a cache of its own, of that capacity.";
    routing: Routing = Routing::Session =>
        "routing", Cache, Choice(Routing::ALTERNATIVES), Settings::has_workers,
        "Routing", "Which worker gets a request.";
    sessions: usize = 3 =>
        "sessions", Cache, Whole { min: 0, max: 256 }, Settings::has_workers,
        "Other sessions", "Other agents share the workers. Their requests arrive in seeded order.";
    block: usize = 64 =>
        "block", Cache, Whole { min: 1, max: 65_536 }, |settings| settings.cache == CacheName::Vllm,
        "Block size, tokens", "A hit is rounded down to whole blocks.";
    breakpoints: Breakpoints = Breakpoints::Rolling =>
        "breakpoints", Cache, Choice(Breakpoints::ALTERNATIVES), has_breakpoints,
        "Breakpoints", "Where each request asks for a cache entry.";
    ttl: Ttl = Ttl::FiveMinutes =>
        "ttl", Cache, Choice(Ttl::ALTERNATIVES), on_anthropic,
        "Lifetime", "How long an unused entry lives.";
    retention: Retention = Retention::HalfHour =>
        "retention", Cache, Choice(Retention::ALTERNATIVES), on_openai,
        "Lifetime", "How long an unused entry lives at OpenAI.";
    lifetime: u64 = 1800 =>
        "lifetime", Cache, Whole { min: 1, max: 604_800 }, on_legacy,
        "Lifetime, seconds", "How long an unused prefix lives. OpenAI names 5 minutes to 24 hours.";
    interval: usize = 128 =>
        "interval", Cache, Whole { min: 1, max: 65_536 }, |it| on_legacy(it) || it.cache == CacheName::DeepSeek,
        "Interval, tokens", "A hit is rounded down to a multiple of this.";
    minimum: usize = 1024 =>
        "minimum", Cache, Whole { min: 0, max: 1_000_000 }, |it| has_breakpoints(it) || on_legacy(it),
        "Minimum, tokens", "A shorter prefix is not stored. Models ask for 512 to 4,096.";
    lookback: usize = 20 =>
        "lookback", Cache, Whole { min: 1, max: 10_000 }, has_breakpoints,
        "Lookback, blocks", "How far back from a breakpoint an entry is looked for. OpenAI counts messages.";
    pause: u32 = 5 =>
        "pause", Cache, Whole { min: 0, max: 604_800 }, always,
        "Pause, seconds", "Simulated time from one request to the next; never less than a second.";

    input_price: f64 = 3.0 =>
        "price.input", Prices, PRICE, always,
        "Input, $/M", "Dollars per million uncached input tokens.";
    cached_price: f64 = 0.3 =>
        "price.cached", Prices, PRICE, always,
        "Cache read, $/M", "Dollars per million tokens read from the cache.";
    write_price: f64 = 3.75 =>
        "price.write", Prices, PRICE, has_breakpoints,
        "Write, $/M", "Dollars per million tokens written to the cache for the short lifetime.";
    long_write_price: f64 = 6.0 =>
        "price.write-1h", Prices, PRICE, has_breakpoints,
        "Long write, $/M", "Dollars per million tokens written to the cache for the long lifetime.";
    output_price: f64 = 15.0 =>
        "price.output", Prices, PRICE, always,
        "Output, $/M", "Dollars per million output tokens.";
    surcharge_above: u64 = 0 =>
        "surcharge.above", Prices, Whole { min: 0, max: 1_000_000_000 }, always,
        "Dearer above, tokens", "A longer prompt makes its whole request dearer. 0 is never.";
    input_surcharge: f64 = 2.0 =>
        "surcharge.input", Prices, PRICE, has_surcharge,
        "Input then, times", "Multiplies the prices of input, reads and writes.";
    output_surcharge: f64 = 1.5 =>
        "surcharge.output", Prices, PRICE, has_surcharge,
        "Output then, times", "Multiplies the price of output.";
    speed: u32 = 5000 =>
        "speed", Prices, Whole { min: 1, max: 100_000_000 }, always,
        "Prefill, tokens/s", "The time to first token is the uncached tokens over this speed.";

    fade: f64 = 1.0 =>
        "assume.fade", Mock, SLIDER, always,
        "Fade", "An item is noticed less, the more tokens follow it and the nearer the middle it sits.";
    learn: f64 = 1.0 =>
        "assume.learn", Mock, SLIDER, always,
        "Learn", "A noticed failure lowers the score of the same action.";
    imitate: f64 = 1.0 =>
        "assume.imitate", Mock, SLIDER, always,
        "Imitate", "A run of look-alike steps raises the score of one more, unread.";
    confuse: f64 = 1.0 =>
        "assume.confuse", Mock, SLIDER, always,
        "Confuse", "Similar tools, and tools that are named but not defined, draw probability.";
    span: usize = 0 =>
        "assume.span", Mock, Whole { min: 0, max: 1_000_000_000 }, always,
        "Span, tokens", "Only this many last tokens are noticed, as with a state of fixed size. 0 is all.";
    temperature: f64 = 1.0 =>
        "temperature", Mock, SLIDER, always,
        "Temperature", "At 0 the likeliest action is always taken.";

    seed: u64 = 1 =>
        "seed", Run, Whole { min: 0, max: u64::MAX }, always,
        "Seed", "The same seed gives the same run.";
    bulk: usize = 1 =>
        "bulk", Run, Whole { min: 1, max: 100 }, always,
        "Bulk", "Multiplies the length of pages and logs.";
    context: usize = 0 =>
        "context", Run, Whole { min: 0, max: 1_000_000_000 }, always,
        "Context window", "In tokens. A longer request overflows. 0 is no limit.";
    limit: u32 = 0 =>
        "limit", Run, Whole { min: 0, max: 1000 }, always,
        "Step limit", "The run is stopped after this many requests. 0 is 200, or 1,000 for the shelves.";
    template: Template = Template::Off =>
        "template", Run, Choice(Template::ALTERNATIVES), always,
        "Fill in {{now}}", "Whether the system prompt and the user's messages are templates.";
}
