//! One pass of a log through its caches.

use std::rc::Rc;

use lab_cache::LogLedger;
use lab_prompt::{Exchange, Kind, Renderer};
use lab_trace::{
    Author, Detail, Inquiry, Inspection, Logged, Path, Query, Source, Step, Tail, Tokens, Trace, requests,
};

use crate::Log;
use crate::findings::{self, Lead};
use crate::remedy::{self, Mender};
use crate::serving::Servings;
use crate::verdict::{Case, overlook_trifles};

/// In seconds. An entry can be read only once the answer to its request has begun.
const CONCURRENT: f64 = 1.0;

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
            let (steps, leads, caveats) = log.transcript.steps(&mut servings);
            return Self::sum_up(log, steps, &leads, ledger, servings.bases(), caveats);
        }
        let mut mender = Mender::new(log, &inquiry.remedies);
        let (mut steps, mut leads, mut is_elsewhere) = (Vec::<Step>::new(), vec![], false);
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
                    is_concurrent: gap.is_some_and(|gap| gap < CONCURRENT)
                        && exchange.request.messages.len()
                            == log.entries[parent].request().messages.len(),
                    reported,
                    serving: &serving,
                };
                case.judge(&mut step);
            }
            let character = character(&step, &exchange);
            leads.push(
                step.cause()
                    .map(|cause| Lead { character, remedies: remedy::for_cause(cause, &serving) }),
            );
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
            is_elsewhere |= serving.is_elsewhere();
            steps.push(step);
        }
        overlook_trifles(&mut steps);
        Self::sum_up(log, steps, &leads, ledger, servings.bases(), caveats(log, is_elsewhere))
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
        bases: Vec<String>,
        caveats: Vec<String>,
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
            bases,
            caveats,
            has_text: !log.entries.is_empty(),
            conversations: logged().map(|it| it.0.conversation).max().unwrap_or(0),
            predicted_hit_rate: rate(|it| it.predicted),
            reported_hit_rate: rate(|it| it.reported),
            cost: logged().all(|it| it.0.is_priced).then(|| trace.total().cost),
            saving: None,
            cost_at_home: None,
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

fn caveats(log: &Log, is_elsewhere: bool) -> Vec<String> {
    let lacking = |has: fn(&crate::entry::Entry) -> bool, what: &str| {
        let numbers: Vec<u32> =
            (1..).zip(&log.entries).filter(|it| !has(it.1)).map(|it| it.0).collect();
        let who =
            if numbers.len() == log.entries.len() { "The log".into() } else { requests(&numbers) };
        (!numbers.is_empty()).then(|| format!("{who}: {what}"))
    };
    let caveats = [
        lacking(|it| it.time.is_some(), "no time, so nothing is taken to have expired."),
        lacking(|it| it.exchange.reported.cached.is_some(), "no reported cache read, so nothing confirms the prediction."),
        lacking(|it| it.exchange.reported.prompt.is_some(), "no reported total, so token counts and costs may be off by a third or more."),
        log.has_opaque.then(|| "Images and other blocks that are not text are compared, but only a reported total counts their tokens.".into()),
        (!log.headless.is_empty()).then(|| format!("{}: part of the history lies on the server, and not in the log.", requests(&log.headless))),
        is_elsewhere.then(|| "Under another provider\u{2019}s rules the reported reads say nothing, and its tokenizer would count otherwise.".into()),
        Some("Token positions are estimates from a stand-in vocabulary; characters are exact. Requests that are not in the log, \
              a full cache and routing cannot be seen. Costs are those of the input alone.".into()),
    ];
    caveats.into_iter().flatten().collect()
}
