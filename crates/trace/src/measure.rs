use serde::{Deserialize, Serialize};

use crate::{Provenance, Seconds, Tokens, Trace, Usd, percent, ratio};

/// A figure of a whole run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Measure {
    Success,
    Cost,
    Steps,
    HitRate,
    FailedCalls,
    PaidAgain,
    LargestPrompt,
    Prompt,
    Cached,
    Output,
    CostWithoutCache,
    InputPerOutput,
    Wait,
    /// The position of the first token that the worst miss lost.
    FirstMiss,
}

use Measure::*;

impl Measure {
    pub const ALL: [Self; 14] = [
        Success,
        Cost,
        Steps,
        HitRate,
        FailedCalls,
        PaidAgain,
        LargestPrompt,
        Prompt,
        Cached,
        Output,
        CostWithoutCache,
        InputPerOutput,
        Wait,
        FirstMiss,
    ];
    /// Those that an experiment reports.
    pub const MAIN: [Self; 7] = *Self::ALL.first_chunk().expect("there are more");

    /// For people, and for scripts.
    pub fn names(self) -> (&'static str, &'static str) {
        match self {
            Success => ("Success", "success"),
            Cost => ("Cost", "cost_usd"),
            Steps => ("Steps", "steps"),
            HitRate => ("Hit rate", "hit_rate"),
            FailedCalls => ("Failed calls", "failed_calls"),
            PaidAgain => ("Paid again", "paid_again_tokens"),
            LargestPrompt => ("Largest prompt", "largest_prompt_tokens"),
            Prompt => ("Input tokens", "prompt_tokens"),
            Cached => ("Cached tokens", "cached_tokens"),
            Output => ("Output tokens", "output_tokens"),
            CostWithoutCache => ("Cost without a cache", "cost_without_cache_usd"),
            InputPerOutput => ("Input per output", "input_per_output"),
            Wait => ("Wait", "first_token_seconds"),
            FirstMiss => ("First miss", "first_miss"),
        }
    }

    /// `None` where the run has no such figure, as one without a request has no hit rate.
    pub fn of(self, trace: &Trace) -> Option<f64> {
        let total = trace.total();
        Some(match self {
            Success => f64::from(trace.success()),
            Cost => total.cost.0,
            Steps => trace.steps.len() as f64,
            HitRate => total.hit_rate()?,
            FailedCalls => trace.failed_calls() as f64,
            PaidAgain => total.again.0 as f64,
            LargestPrompt => trace.largest_prompt().0 as f64,
            Prompt => total.prompt.0 as f64,
            Cached => total.cached.0 as f64,
            Output => total.output.0 as f64,
            CostWithoutCache => total.cost_without_cache.0,
            InputPerOutput => total.input_per_output()?,
            Wait => total.wait.0,
            FirstMiss => trace.step(trace.worst_miss()?)?.miss.as_ref()?.token as f64,
        })
    }

    /// On the mock, given that of the token counts.
    pub fn provenance(self, counts: Provenance) -> Provenance {
        match self {
            Success | Steps | FailedCalls => Provenance::Mock,
            Wait => Provenance::Estimated,
            _ => counts,
        }
    }

    /// Whether it runs from 0 to 1.
    pub fn is_share(self) -> bool {
        matches!(self, Success | HitRate)
    }

    pub fn is_money(self) -> bool {
        matches!(self, Cost | CostWithoutCache)
    }

    pub fn more_is_better(self) -> bool {
        self.is_share()
    }

    /// A difference may be negative.
    pub fn format(self, value: f64) -> String {
        let size = value.abs();
        let size = match self {
            Success | HitRate => percent(size),
            Cost | CostWithoutCache => Usd(size).to_string(),
            Steps | FailedCalls => format!("{size:.1}"),
            InputPerOutput => ratio(size),
            Wait => Seconds(size).to_string(),
            PaidAgain | LargestPrompt | Prompt | Cached | Output | FirstMiss => {
                Tokens(size.round() as u64).to_string()
            }
        };
        if value < 0.0 { format!("-{size}") } else { size }
    }

    /// For a sentence, where no column has to line up.
    pub fn format_briefly(self, value: f64) -> String {
        let text = self.format(value).replace(".0%", "%");
        let has_idle_zero =
            self.is_money() && text.ends_with('0') && text.len() > "$0.00".len() && value < 1.0;
        text.strip_suffix(if has_idle_zero { "0" } else { ".0" }).unwrap_or(&text).into()
    }
}
