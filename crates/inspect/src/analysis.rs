//! One pass of a log through its caches.

use std::rc::Rc;

use lab_cache::LogLedger;
use lab_prompt::{Exchange, Kind, Renderer};
use lab_trace::{
    Author, Detail, Inquiry, Inspection, Logged, Path, Query, Source, Step, Tail, Tokens, Trace,
    Usd,
};

use crate::findings::{self, Lead};
use crate::remarks::{caveats, cold_openings};
use crate::remedy::{self, Mender};
use crate::serving::Servings;
use crate::verdict::{Case, overlook_trifles};
use crate::{Log, transcript};

pub struct Analysis {
    pub trace: Trace,
    pub inspection: Inspection,
    ledger: LogLedger,
}

impl Analysis {
    /// `base` is the analysis without the inquiry's remedies, if it has any.
    pub(crate) fn new(
        log: &Log,
        inquiry: &Inquiry,
        base: Option<&Self>,
        renderer: &mut Renderer,
    ) -> Self {
        let (mut ledger, mut servings) = (LogLedger::default(), Servings::new(inquiry));
        if log.entries.is_empty() {
            let (steps, leads, remark) = log.transcript.steps(&mut servings);
            let notes = Inspection {
                remark,
                bases: servings.bases(),
                caveats: vec![transcript::CAVEAT.into()],
                ..Inspection::default()
            };
            return Self::sum_up(log, steps, &leads, ledger, notes);
        }
        let mut mender = Mender::new(log, &inquiry.remedies);
        let (mut steps, mut leads, mut is_elsewhere) = (Vec::<Step>::new(), vec![], false);
        let mut billed = Usd(0.0);
        let start = log.entries.iter().find_map(|entry| entry.time);
        for (index, entry) in log.entries.iter().enumerate() {
            let (mut exchange, continues) = (entry.exchange.clone(), log.threads.parents[index]);
            let parent = continues.map(|it| &ledger.exchange(it).request);
            if base.is_some() {
                mender.mend_text(index, &mut Rc::make_mut(&mut exchange).request, parent);
            }
            let serving = servings.of_request(entry.api, &exchange.request);
            serving.fit(&mut exchange);
            let mut rules = serving.rules;
            if let Some(base) = base {
                let exchange = Rc::make_mut(&mut exchange);
                rules = mender.mend_markers(index, &mut exchange.request, parent, &serving);
                base.rescale(index, exchange, renderer, rules);
            }
            let mut step =
                ledger.record(exchange.clone(), continues, rules, &serving.tariff, renderer);

            let is_headless = log.headless.binary_search(&(index as u32 + 1)).is_ok();
            let reported = entry
                .exchange
                .reported
                .cached
                .filter(|_| base.is_none() && !serving.is_elsewhere());
            if let Some(parent) = continues {
                let gap = entry.time.zip(log.entries[parent].time).map(|(now, then)| now - then);
                let case = Case {
                    request: &exchange.request,
                    parent: &ledger.exchange(parent).request,
                    parent_prompt: steps[parent].usage.prompt,
                    is_side_call: log.threads.is_side_call(index),
                    gap,
                    reported,
                    serving: &serving,
                };
                case.judge(&mut step);
            }
            let character = character(&step, &exchange);
            leads.push(step.cause().map(|cause| Lead {
                character,
                remedies: remedy::for_cause(cause, &exchange.request, &serving),
            }));
            step.logged = Some(Logged {
                conversation: log.threads.conversations[index],
                continues: continues.map(|it| it as u32 + 1),
                model: exchange
                    .request
                    .parameter("model")
                    .map(|it| format!("{it:.80}"))
                    .unwrap_or_default(),
                seconds: entry.time.zip(start).map(|(time, start)| time - start),
                predicted: Some(step.usage.cached).filter(|_| !is_headless || continues.is_some()),
                reported,
                is_prompt_reported: entry.exchange.reported.prompt.is_some() && base.is_none(),
                is_priced: serving.is_priced,
            });
            let counts =
                |read| [step.usage.prompt, read, exchange.reported.written.unwrap_or_default()];
            let as_reported = reported
                .map(|read| serving.tariff.input_cost(counts(read), exchange.request.lifetime()));
            billed = billed + as_reported.unwrap_or(step.usage.cost);
            is_elsewhere |= serving.is_elsewhere();
            steps.push(step);
        }
        overlook_trifles(&mut steps);
        let (remark, caveats) = (cold_openings(log, &steps), caveats(log, is_elsewhere));
        let notes = Inspection {
            remark,
            bases: servings.bases(),
            caveats,
            cost: Some(billed),
            ..Inspection::default()
        };
        Self::sum_up(log, steps, &leads, ledger, notes)
    }

    /// A step past the end means the last.
    pub fn detail(&self, query: &Query) -> Option<Detail> {
        let first_finding = self.inspection.findings.first().map(|finding| finding.requests[0]);
        let step =
            query.step.or(first_finding).unwrap_or(u32::MAX).min(self.trace.steps.len() as u32);
        let (shown, transcript) =
            (self.trace.step(step)?, self.ledger.transcript(step as usize - 1));
        let mut sections = transcript
            .map(|it| lab_agent::sections(it, shown, &query.unfolded))
            .unwrap_or_default();
        // The log holds no reply, so none is shown.
        sections
            .pop_if(|_| self.ledger.exchange(step as usize - 1).reply[0].block.text().is_empty());
        let (mask, phase, files, checks, fix, editable, message, opening) = Default::default();
        Some(Detail {
            step,
            sections,
            author: Author::Logged,
            edit_step: step,
            mask,
            phase,
            files,
            checks,
            fix,
            editable,
            message,
            opening,
        })
    }

    /// A mended prompt has no reported total, so the logged one is scaled by the change in length.
    fn rescale(
        &self,
        index: usize,
        exchange: &mut Exchange,
        renderer: &mut Renderer,
        rules: lab_cache::Rules,
    ) {
        let (Some(Tokens(total)), Some(logged)) =
            (exchange.reported.prompt, self.ledger.transcript(index))
        else {
            return;
        };
        let length = renderer
            .pieces(&exchange.request, rules.layout())
            .last()
            .map_or(0, |piece| piece.end());
        exchange.reported.prompt =
            Some(Tokens(total * length as u64 / logged.context_len() as u64));
    }

    fn sum_up(
        log: &Log,
        steps: Vec<Step>,
        leads: &[Option<Lead>],
        ledger: LogLedger,
        notes: Inspection,
    ) -> Self {
        let trace = Trace { scenario: "log".into(), steps, ..Trace::default() };
        let logged = || {
            trace.steps.iter().filter_map(|step| Some((step.logged.as_ref()?, step.usage.prompt)))
        };
        let rate = |read: fn(&Logged) -> Option<Tokens>| {
            let known = || logged().filter_map(move |(it, prompt)| Some((read(it)?, prompt)));
            known().map(|it| it.0).sum::<Tokens>().over(known().map(|it| it.1).sum())
        };
        let inspection = Inspection {
            findings: findings::group(&trace, leads),
            skipped: log.skipped.clone(),
            has_text: !log.entries.is_empty(),
            conversations: logged().map(|it| it.0.conversation).max().unwrap_or(0),
            predicted_hit_rate: rate(|it| it.predicted),
            reported_hit_rate: rate(|it| it.reported),
            cost: logged()
                .all(|it| it.0.is_priced)
                .then(|| notes.cost.unwrap_or(trace.total().cost)),
            ..notes
        };
        Self { trace, inspection, ledger }
    }
}

/// Where the miss's block first differs, if its text is the log's own and not our rendering of JSON.
fn character(step: &Step, exchange: &Exchange) -> Option<usize> {
    let miss = step.miss.as_ref()?;
    let change = miss.change.as_ref().filter(|it| miss.place == Some(it.source.to_string()))?;
    if matches!(change.source, Source::Logged(Path { tail: Tail::Part(_), .. })) {
        return None;
    }
    let block = &exchange.request.parts().find(|part| part.source == change.source)?.block;
    let text = block
        .text()
        .get(..change.offset)
        .filter(|_| !matches!(block.kind(), Kind::Tool | Kind::Call))?;
    Some(text.chars().count())
}
