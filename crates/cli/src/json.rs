//! The output of `run --json`. docs/links.md describes it; scripts rely on its names.

use std::collections::BTreeMap;
use std::io::{self, Write};

use lab_agent::Run;
use lab_prompt::Transcript;
use lab_trace::{Cause, Check, Content, Miss, Provenance, Seconds, Step, Tokens, Usage, Usd};
use serde::{Serialize, Serializer};

#[derive(Serialize)]
struct Report<'a> {
    success: bool,
    stopped: Option<String>,
    checks: &'a [Check],
    notices: &'a [String],
    total: Figures,
    steps: Steps<'a>,
}

#[derive(Serialize)]
struct Figures {
    prompt_tokens: Tokens,
    cached_tokens: Tokens,
    output_tokens: Tokens,
    cost_usd: Usd,
    paid_again_tokens: Tokens,
    written_tokens: Tokens,
    hit_rate: Option<f64>,
    input_per_output: Option<f64>,
    cost_without_cache_usd: Usd,
    wasted_usd: Usd,
    estimated_first_token_seconds: Seconds,
    counts: Provenance,
}

#[derive(Serialize)]
struct StepReport<'a> {
    #[serde(flatten)]
    figures: Figures,
    tool: Option<&'a str>,
    failed: bool,
    cause: Option<Cause>,
    miss: Option<&'a Miss>,
    breakpoints: &'a [usize],
    contents: BTreeMap<&'static str, Tokens>,
    #[serde(flatten)]
    tokens: Option<TokenReport>,
}

#[derive(Serialize)]
struct TokenReport {
    prompt: String,
    prompt_ids: Vec<u32>,
    output_ids: Vec<u32>,
}

/// Serialised one step at a time: with their tokens, all of them can take gigabytes.
struct Steps<'a> {
    run: &'a Run,
    with_tokens: bool,
}

pub fn write(out: &mut impl Write, run: &Run, with_tokens: bool) -> io::Result<()> {
    let trace = &run.trace;
    let report = Report {
        success: trace.success(),
        stopped: trace.ending.reason(),
        checks: &trace.checks,
        notices: &trace.notices,
        total: figures(trace.total(), trace.counts()),
        steps: Steps { run, with_tokens },
    };
    serde_json::to_writer(&mut *out, &report)?;
    writeln!(out)
}

impl Serialize for Steps<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let steps = self.run.trace.steps.iter().zip(self.run.transcripts());
        serializer.collect_seq(
            steps.map(|(step, transcript)| {
                step_report(step, self.with_tokens.then_some(transcript))
            }),
        )
    }
}

fn step_report(step: &Step, transcript: Option<Transcript>) -> StepReport<'_> {
    StepReport {
        figures: figures(step.usage, step.counts),
        tool: step.tool.as_deref(),
        failed: step.failed,
        cause: step.cause(),
        miss: step.miss.as_ref(),
        breakpoints: &step.breakpoints,
        contents: Content::ALL.map(Content::name).into_iter().zip(step.contents).collect(),
        tokens: transcript.map(|it| TokenReport {
            prompt: it.prompt_text(),
            prompt_ids: it.ids(0..it.prompt_len()).collect(),
            output_ids: it.ids(it.prompt_len()..it.end()).collect(),
        }),
    }
}

fn figures(usage: Usage, counts: Provenance) -> Figures {
    Figures {
        prompt_tokens: usage.prompt,
        cached_tokens: usage.cached,
        output_tokens: usage.output,
        cost_usd: usage.cost,
        paid_again_tokens: usage.again,
        written_tokens: usage.written,
        hit_rate: usage.hit_rate(),
        input_per_output: usage.input_per_output(),
        cost_without_cache_usd: usage.cost_without_cache,
        wasted_usd: usage.wasted,
        estimated_first_token_seconds: usage.wait,
        counts,
    }
}
