use std::ops::{Add, Range};

use lab_prompt::{Exchange, Lifetime, Request};
use lab_trace::{Reported, Seconds, Stretch, TokenState, Tokens, Usage, Usd};

use crate::rules::{Lookup, Sent};

/// What tokens cost, in dollars per million, and how fast they are computed.
#[derive(Clone, Copy, Debug)]
pub struct Tariff {
    pub input: f64,
    pub cached: f64,
    /// In place of `input`, where writing to the cache is billed: for the short lifetime, and the long.
    pub write: f64,
    pub long_write: f64,
    pub output: f64,
    pub surcharge: Option<Surcharge>,
    pub prefill_tokens_per_second: f64,
}

/// Multiplies the prices of a whole request whose prompt is longer than `above` tokens.
#[derive(Clone, Copy, Debug)]
pub struct Surcharge {
    pub above: u64,
    pub input: f64,
    pub output: f64,
}

impl Tariff {
    /// What a server's own figures come to. `None` if it did not give them all.
    pub fn reported_cost(&self, exchange: &Exchange) -> Option<Usd> {
        let Reported { prompt, cached, written, output, cost, .. } = exchange.reported;
        cost.or_else(|| {
            // Where a read costs the same, it need not be known.
            let cached = cached.or((self.cached == self.input).then_some(Tokens(0)));
            let counts = [prompt?, cached?, written.unwrap_or_default()];
            let input = self.input_cost(counts, exchange.request.lifetime());
            Some(input + bill(output?.0, self.for_prompt(prompt?.0).output))
        })
    }

    /// The most that a request can cost: with nothing read, and all of it written.
    pub fn worst_case(&self, request: &Request, prompt: Tokens, output: Tokens) -> Usd {
        let prices = self.for_prompt(prompt.0);
        bill(prompt.0, prices.write_price(request.lifetime()).max(prices.input))
            + bill(output.0, prices.output)
    }

    /// What `tokens` of a prompt cost over reading them, if they were stored for `lifetime` instead.
    pub fn over_a_hit(&self, tokens: Tokens, prompt: Tokens, lifetime: Option<Lifetime>) -> Usd {
        let prices = self.for_prompt(prompt.0);
        bill(tokens.0, prices.write_price(lifetime) - prices.cached)
    }

    /// The input's cost, from a server's counts.
    pub fn input_cost(
        &self,
        [prompt, cached, written]: [Tokens; 3],
        lifetime: Option<Lifetime>,
    ) -> Usd {
        let prices = self.for_prompt(prompt.0);
        bill(cached.0, prices.cached)
            + bill(written.0, prices.write_price(lifetime))
            + bill(prompt.0.saturating_sub(cached.0 + written.0), prices.input)
    }

    pub(crate) fn usage(&self, sent: &Sent, lookup: &Lookup, stretches: &[Stretch]) -> Usage {
        let end = sent.transcript.prompt_len();
        let counted = |tokens: &Range<usize>| sent.scale.between(tokens) as u64;
        let (prompt, cached) = (counted(&(0..end)), counted(&(0..lookup.read)));
        let output = sent.reported.output.unwrap_or_else(|| (sent.transcript.end() - end).into());
        let prices = self.for_prompt(prompt);

        // What these tokens, none of them read from the cache, are billed.
        let uncached = |tokens: &Range<usize>| {
            let [short, long] = [&lookup.write, &lookup.long_write]
                .map(|zone| counted(&(tokens.start.max(zone.start)..tokens.end.min(zone.end))));
            bill(short, prices.write)
                + bill(long, prices.long_write)
                + bill(counted(tokens) - short - long, prices.input)
        };
        let in_state = |state| stretches.iter().filter(move |it| it.state == state);
        let count = |state| in_state(state).map(|stretch| stretch.count).sum();
        let over_a_hit =
            |it: &Stretch| Usd(uncached(&it.tokens).0 - bill(it.count.0, prices.cached).0);
        Usage {
            prompt: Tokens(prompt),
            cached: Tokens(cached),
            again: count(TokenState::Again),
            rounded: count(TokenState::Rounded),
            written: Tokens(counted(&lookup.write) + counted(&lookup.long_write)),
            output,
            cost: bill(cached, prices.cached)
                + uncached(&(lookup.read..end))
                + bill(output.0, prices.output),
            cost_without_cache: bill(prompt, prices.input) + bill(output.0, prices.output),
            wasted: in_state(TokenState::Again).map(over_a_hit).fold(Usd(0.0), Add::add),
            wait: Seconds((prompt - cached) as f64 / self.prefill_tokens_per_second),
        }
    }

    fn write_price(&self, lifetime: Option<Lifetime>) -> f64 {
        lifetime.map_or(self.input, |it| if it.is_long() { self.long_write } else { self.write })
    }

    fn for_prompt(&self, tokens: u64) -> Self {
        let Some(Surcharge { input, output, .. }) = self.surcharge.filter(|it| tokens > it.above)
        else {
            return *self;
        };
        Self {
            input: self.input * input,
            cached: self.cached * input,
            write: self.write * input,
            long_write: self.long_write * input,
            output: self.output * output,
            ..*self
        }
    }
}

fn bill(tokens: u64, price_per_million: f64) -> Usd {
    Usd(tokens as f64 * price_per_million / 1e6)
}
