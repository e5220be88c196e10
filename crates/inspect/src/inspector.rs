use std::collections::BTreeMap;

use lab_prompt::Renderer;
use lab_trace::{Inquiry, Inspection, Remedy, Saving, Usd};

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
            mended.inspection.cost_at_home = base.inspection.cost_at_home;
            self.renderer.release_unused();
            (inquiry.clone(), mended)
        });
        mended
    }

    /// What each remedy of each finding would save, on top of the inquiry's own.
    pub fn savings(&mut self, inquiry: &Inquiry) -> BTreeMap<Remedy, Saving> {
        let findings = &self.inspect(inquiry).inspection.findings;
        let mut remedies: Vec<_> = findings.iter().flat_map(|it| it.remedies.clone()).collect();
        remedies.sort();
        remedies.dedup();
        let try_out = |remedy| {
            let remedies = inquiry.remedies.iter().copied().chain([remedy]).collect();
            Some((
                remedy,
                self.inspect(&Inquiry { remedies, ..inquiry.clone() }).inspection.saving?,
            ))
        };
        remedies.into_iter().filter_map(try_out).collect()
    }

    /// Mends the worst finding that is left, again and again, since one fault can hide another.
    /// `None` if that takes fewer than two remedies.
    pub fn mend_all(&mut self, inquiry: &Inquiry) -> Option<(Vec<Remedy>, Saving)> {
        let mut inquiry = inquiry.clone();
        loop {
            let Inspection { findings, saving, .. } = &self.inspect(&inquiry).inspection;
            let mut firsts = findings.iter().filter_map(|finding| finding.remedies.first());
            match firsts.find(|remedy| !inquiry.remedies.contains(remedy)) {
                Some(&remedy) => inquiry.remedies.push(remedy),
                None => return Some((inquiry.remedies, (*saving)?)).filter(|it| it.0.len() > 1),
            }
        }
    }
}

/// Both sides are predictions, so the error of the estimate largely cancels.
fn saving(before: &Analysis, after: &Analysis) -> Saving {
    let [then, now] =
        [before, after].map(|it| it.trace.total()).map(|it| (it.prompt.0 - it.cached.0) as i64);
    let is_priced = before.inspection.cost.and(after.inspection.cost).is_some();
    let cost = is_priced.then(|| Usd(before.trace.total().cost.0 - after.trace.total().cost.0));
    Saving { uncached_tokens: then - now, cost }
}
