use lab_prompt::Renderer;
use lab_trace::{Inquiry, Saving, Usd};

use crate::{Analysis, Log};

/// Holds a log, its tokens, and the analyses that were last asked for.
pub struct Inspector {
    log: Log,
    renderer: Renderer,
    /// Without remedies, and with.
    base: Option<(Inquiry, Analysis)>,
    mended: Option<(Inquiry, Analysis)>,
    /// Under the log's own rules and prices, once that is known.
    cost_at_home: Option<Option<Usd>>,
}

impl Inspector {
    pub fn new(log: Log) -> Self {
        Self { log, renderer: Renderer::default(), base: None, mended: None, cost_at_home: None }
    }

    pub fn inspect(&mut self, inquiry: &Inquiry) -> &Analysis {
        let plain = Inquiry { remedies: vec![], ..inquiry.clone() };
        let is_at_home = plain == Inquiry::default();
        if !is_at_home && self.cost_at_home.is_none() {
            self.inspect(&Inquiry::default());
        }
        self.base.take_if(|(old, _)| *old != plain);
        self.mended.take_if(|(old, _)| old != inquiry);
        let (_, base) = self.base.get_or_insert_with(|| {
            let mut base = Analysis::new(&self.log, &plain, None, &mut self.renderer);
            let at_home = *self.cost_at_home.get_or_insert(base.inspection.cost);
            base.inspection.cost_at_home = at_home.filter(|_| !is_at_home);
            (plain, base)
        });
        if inquiry.remedies.is_empty() || !base.inspection.has_text {
            return base;
        }
        let (_, mended) = self.mended.get_or_insert_with(|| {
            let mut mended = Analysis::new(&self.log, inquiry, Some(base), &mut self.renderer);
            mended.inspection.saving = Some(saving(base, &mended));
            self.renderer.release_unused();
            (inquiry.clone(), mended)
        });
        mended
    }
}

/// Both sides are predictions, so the error of the estimate largely cancels.
fn saving(before: &Analysis, after: &Analysis) -> Saving {
    let [then, now] =
        [before, after].map(|it| it.trace.total()).map(|it| (it.prompt.0 - it.cached.0) as i64);
    let cost =
        before.inspection.cost.zip(after.inspection.cost).map(|(then, now)| Usd(then.0 - now.0));
    Saving { uncached_tokens: then - now, cost }
}
