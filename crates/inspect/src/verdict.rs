//! Decides whether a predicted miss is worth a finding, and holds it against the provider's own figure.

use lab_cache::Rules;
use lab_prompt::{Kind, Request};
use lab_trace::{Agreement, Cause, Miss, Reported, Source, Step, Stretch, TokenState, Tokens, Usd};

use crate::serving::Serving;

/// In seconds. An entry can be read only once the answer to its request has begun.
const CONCURRENT: f64 = 1.0;
/// In seconds. OpenAI's earlier models may drop an entry from then on.
const SHORTEST_RETENTION: f64 = 300.0;
/// More than the template puts after a block.
const CLOSING: Tokens = Tokens(12);
const TRIFLE: Tokens = Tokens(64);

/// A request that continues another.
pub struct Case<'a> {
    pub request: &'a Request,
    pub parent: &'a Request,
    pub parent_prompt: Tokens,
    pub is_side_call: bool,
    /// In seconds since the parent.
    pub gap: Option<f64>,
    /// `None` if it is unknown, or says nothing about this request under these rules.
    pub reported: Option<Tokens>,
    pub serving: &'a Serving,
}

impl Case<'_> {
    pub fn judge(&self, step: &mut Step) {
        match (step.cause(), self.reported) {
            (Some(cause), _) if self.is_innocent(step, cause) => acquit(step),
            (Some(_), Some(reported)) if reported > step.usage.cached => {
                let lost = step.usage.again.0.saturating_sub(reported.0 - step.usage.cached.0);
                if lost * 2 <= step.usage.again.0 {
                    return acquit(step);
                }
                step.usage.wasted =
                    Usd(step.usage.wasted.0 * lost as f64 / step.usage.again.0 as f64);
                step.usage.again = Tokens(lost);
            }
            (None, Some(reported)) if !self.is_concurrent() => self.blame_provider(step, reported),
            _ => {}
        }
    }

    fn is_concurrent(&self) -> bool {
        self.gap.is_some_and(|gap| gap < CONCURRENT)
            && self.request.messages.len() == self.parent.messages.len()
    }

    /// The parent's last block only grew, so all that is lost is our template's end of it.
    fn only_grew(&self, step: &Step) -> bool {
        let last = self.parent.messages.iter().zip(&self.request.messages).next_back();
        step.usage.again <= CLOSING
            && last.is_some_and(|(old, new)| {
                old.block.text() != new.block.text()
                    && new.block.text().starts_with(old.block.text())
            })
    }

    fn is_innocent(&self, step: &Step, cause: Cause) -> bool {
        let is_short_repeat = step.usage.prompt < self.serving.rules.minimum().into()
            && self.request.messages.len() <= self.parent.messages.len();
        let systems = |it: &Request| {
            let parts = it.parts().filter(|part| part.block.kind() == Kind::System);
            parts.map(|part| part.block.shape()).collect::<Vec<_>>()
        };
        let has_own_job = || {
            matches!(cause, Cause::SettingChanged | Cause::ToolsChanged)
                || systems(self.request) != systems(self.parent)
        };
        let rests_on_guess = self.serving.is_guessed
            && self.reported.is_none()
            && matches!(cause, Cause::BelowMinimum | Cause::Expired);
        is_short_repeat
            || self.only_grew(step)
            || rests_on_guess
            || self.is_side_call && has_own_job()
    }

    fn blame_provider(&self, step: &mut Step, reported: Tokens) {
        // Whether a reply is reused hangs on bytes that a log may not keep.
        let expected = step.usage.cached.min(self.parent_prompt);
        let told = Reported { cached: Some(reported), ..Reported::default() };
        if Agreement::of(expected, step.usage.prompt, step.counts, &told) != Agreement::Less {
            return;
        }
        let lost = Tokens(expected.0 - reported.0);
        let Stretch { tokens, count, .. } = step.stretches.remove(0);
        let token = (tokens.end as u64 * reported.0 / count.0) as usize;
        let parts = [
            Stretch { state: TokenState::Cached, tokens: 0..token, count: reported },
            Stretch {
                state: TokenState::Again,
                tokens: token..tokens.end,
                count: Tokens(count.0 - reported.0),
            },
        ];
        step.stretches.splice(..0, parts.into_iter().filter(|it| !it.tokens.is_empty()));
        step.usage.again = lost;
        step.usage.wasted =
            self.serving.tariff.over_a_hit(lost, step.usage.prompt, self.request.lifetime());
        let is_fickle = matches!(self.serving.rules, Rules::OpenAiLegacy { .. });
        let (cause, why) = match self.gap.filter(|&gap| is_fickle && gap >= SHORTEST_RETENTION) {
            Some(idle) => (
                Cause::Expired,
                format!(
                    "The entry had been idle for {idle:.0} seconds, which this provider need not wait."
                ),
            ),
            None => (
                Cause::ProviderMiss,
                "It may have sent the request to another machine, or dropped the entry early."
                    .into(),
            ),
        };
        let explanation = format!(
            "The prefix was fine and {expected} tokens should have been read, but the provider reported {reported}. {why}"
        );
        step.miss = Some(Miss {
            cause,
            token,
            source: Source::System,
            place: None,
            change: None,
            explanation,
        });
    }
}

/// A few words after the last breakpoint are like rounding: no change of code is worth them.
pub fn overlook_trifles(steps: &mut [Step]) {
    let is_unmarked = |step: &Step| step.cause() == Some(Cause::BreakpointMisplaced);
    if steps.iter().filter(|it| is_unmarked(it)).all(|step| step.usage.again < TRIFLE) {
        steps.iter_mut().filter(|it| is_unmarked(it)).for_each(acquit);
    }
}

fn acquit(step: &mut Step) {
    (step.miss, step.usage.again, step.usage.wasted) = Default::default();
    step.stretches
        .iter_mut()
        .filter(|it| it.state == TokenState::Again)
        .for_each(|it| it.state = TokenState::New);
}
