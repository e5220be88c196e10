use lab_agent::{Lab, tariff};
use lab_prompt::{Layout, Renderer, Request};
use lab_protocol::{Estimate, Job, Task};
use lab_settings::Target;
use lab_trace::{Tokens, Usage, Usd};

use crate::session::stopped;
use crate::{Halt, Start};

/// For the spend cap, a provider is taken to count this many times our tokens, and to add these.
const COUNTING_MARGIN: (f64, u64) = (1.5, 700);

/// What the job would cost if the model behaved like the mock, from an empty cache.
pub fn estimate(job: &Job, start: &Start, lab: &mut Lab) -> Result<Estimate, Halt> {
    let (steps, times) = match job.task {
        Task::Steps(count) => (count, 1),
        // As if no sample read from the cache, and neither side were shorter than the run's own.
        Task::Probe(factor, samples) => start.sides(factor, job).map(|_| (1, 2 * samples))?,
    };
    let run = lab.rehearse(start.play()?, steps, |settings| job.target.serve(settings));
    let trace = &run.trace;
    if let Some(first) = run.records().first() {
        let request = &first.exchange.unpack().request;
        let (prompt, output) =
            most_tokens(request, &job.target, &mut Renderer::new(lab.vocabulary()));
        let next = tariff(&first.settings).worst_case(request, prompt, output);
        if next > job.cap {
            return Err(Halt::Cap { cap: job.cap, spent: Usd(0.0), next });
        }
    } else {
        return Err(stopped(&trace.ending));
    }
    let total = (0..times).fold(Usage::default(), |total, _| total + trace.total());
    Ok(Estimate {
        requests: trace.steps.len() as u32 * times,
        tokens: total.prompt,
        cost: total.cost,
    })
}

/// The most that a request may be billed for: in, and out.
pub fn most_tokens(
    request: &Request,
    target: &Target,
    renderer: &mut Renderer,
) -> (Tokens, Tokens) {
    let ours = renderer.pieces(request, Layout::Hermes).last().map_or(0, |piece| piece.end());
    (
        Tokens((ours as f64 * COUNTING_MARGIN.0) as u64 + COUNTING_MARGIN.1),
        Tokens(target.longest_reply.into()),
    )
}
