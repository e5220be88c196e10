//! A simulated run as the log that its agent would have left.

use std::io::{self, Write};

use lab_agent::Run;
use lab_settings::catalogue::PROVIDERS;
use lab_settings::{CacheName, Target};
use lab_wire::Sampling;
use serde_json::{Value, json};

/// The run behind the sample log: a clock in the system prompt hides an idle spell and a late change of tools.
pub const SAMPLE: &str =
    "cache=anthropic&clock=second&at.24.pause=420&at.25.pause=5&at.47.tools=dynamic";
/// 2027-03-14, when the scenarios take place.
const START: u64 = 1_805_068_670;

/// As JSON Lines, in the API of a provider with the run's cache rules. No server answered, so there are no responses.
pub fn export(out: &mut impl Write, run: &Run) -> io::Result<()> {
    for record in run.records() {
        let (provider, model) = match record.settings.cache {
            CacheName::Anthropic => ("anthropic", "claude-sonnet-4-6"),
            CacheName::OpenAi => ("openai", "gpt-5.6-terra"),
            CacheName::OpenAiLegacy => ("openai", "gpt-4.1"),
            CacheName::DeepSeek => ("deepseek", "deepseek-flash"),
            CacheName::LlamaCpp => ("llama-server", "mock"),
            CacheName::Vllm => ("vllm", "mock"),
            CacheName::Sglang | CacheName::None => ("sglang", "mock"),
        };
        let provider = PROVIDERS.iter().find(|it| it.name == provider).expect("a listed provider");
        let target = Target::new(provider, provider.text("url").unwrap_or_default(), model, false);
        let sampling = Sampling { temperature: record.settings.temperature, seed: 0 };
        let exchange = record.exchange.unpack();
        let http = lab_wire::encode(&exchange.request, &target, sampling)
            .expect("these models take any request");
        let body: Value = http.body.unwrap_or_default().parse()?;
        writeln!(
            out,
            "{}",
            json!({"timestamp": START + exchange.time, "request": {"url": http.url, "body": body}})
        )?;
    }
    Ok(())
}
