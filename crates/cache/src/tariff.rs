use std::ops::{Add, Range};

use lab_prompt::Transcript;
use lab_trace::{Seconds, Stretch, TokenState, Tokens, Usage, Usd};

use crate::rules::Lookup;

/// What tokens cost, in dollars per million, and how fast they are computed.
#[derive(Clone, Copy, Debug)]
pub struct Tariff {
    pub input: f64,
    pub cached: f64,
    /// In place of `input`, where writing to the cache is billed: for five minutes, and for an hour.
    pub write: f64,
    pub long_write: f64,
    pub output: f64,
    pub prefill_tokens_per_second: f64,
}

impl Tariff {
    pub(crate) fn usage(
        &self,
        transcript: &Transcript,
        lookup: &Lookup,
        stretches: &[Stretch],
    ) -> Usage {
        let prompt = transcript.prompt_len();
        let output = transcript.end() - prompt;
        let in_state =
            |state| stretches.iter().filter(move |it| it.state == state).map(|it| &it.tokens);
        let count = |state| in_state(state).map(|tokens| Tokens::from(tokens.len())).sum();
        let surcharge = |tokens: &Range<usize>| {
            Usd(self.uncached(tokens, lookup).0 - bill(tokens.len(), self.cached).0)
        };
        let wait = |tokens: usize| Seconds(tokens as f64 / self.prefill_tokens_per_second);
        Usage {
            prompt: prompt.into(),
            cached: lookup.read.into(),
            again: count(TokenState::Again),
            rounded: count(TokenState::Rounded),
            written: (lookup.write.len() + lookup.long_write.len()).into(),
            output: output.into(),
            cost: bill(lookup.read, self.cached)
                + self.uncached(&(lookup.read..prompt), lookup)
                + bill(output, self.output),
            cost_without_cache: bill(prompt, self.input) + bill(output, self.output),
            wasted: in_state(TokenState::Again).map(surcharge).fold(Usd(0.0), Add::add),
            wait: wait(prompt - lookup.read),
            wait_without_cache: wait(prompt),
        }
    }

    /// What these tokens, none of them read from the cache, are billed.
    fn uncached(&self, tokens: &Range<usize>, lookup: &Lookup) -> Usd {
        let within =
            |zone: &Range<usize>| (tokens.start.max(zone.start)..tokens.end.min(zone.end)).len();
        let (short, long) = (within(&lookup.write), within(&lookup.long_write));
        bill(short, self.write)
            + bill(long, self.long_write)
            + bill(tokens.len() - short - long, self.input)
    }
}

fn bill(tokens: usize, price_per_million: f64) -> Usd {
    Usd(tokens as f64 * price_per_million / 1e6)
}
