use std::rc::Rc;

use lab_cache::Ledger;
use lab_prompt::{PackedTranscript, Part, Renderer, Transcript};
use lab_settings::Link;
use lab_trace::{Author, Detail, Ending, File, Live, Message, Query, Trace};

use crate::record::Record;
use crate::scenario::Scenario;
use crate::serving::{rules, tariff, traffic};
use crate::world::World;
use crate::{fix, token_view};

/// A run's records, its figures, and what is needed to look into any step.
pub struct Run {
    pub trace: Trace,
    pub link: Link,
    /// For a run whose steps are on record and cannot change: what can be edited after the last.
    pub editable_next: Option<Vec<Part>>,
    /// One of each for each of the trace's steps.
    records: Vec<Rc<Record>>,
    transcripts: Vec<PackedTranscript>,
    ledger: Ledger,
}

impl Run {
    /// With no steps yet.
    pub fn new(link: &Link) -> Self {
        Self::of(Scenario::named(link.settings_at(1).scenario), link)
    }

    pub(crate) fn of(scenario: &'static Scenario, link: &Link) -> Self {
        let trace = Trace {
            scenario: link.settings_at(1).scenario.to_string(),
            steps: vec![],
            ending: Ending::Open,
            checks: scenario.judge(&World::new(&scenario.world).files),
            notices: vec![],
            probes: vec![],
            phases: scenario.phases.iter().map(|it| it.describe(&scenario.phases)).collect(),
        };
        let (records, transcripts, ledger) = Default::default();
        Self { trace, link: link.clone(), editable_next: None, records, transcripts, ledger }
    }

    /// Passes the next step through the cache.
    pub fn push(&mut self, record: Rc<Record>, renderer: &mut Renderer) {
        if !Rc::ptr_eq(renderer.vocabulary(), &record.vocabulary) {
            *renderer = Renderer::new(record.vocabulary.clone());
        }
        let (exchange, tariff) = (Rc::new(record.exchange.unpack()), tariff(&record.settings));
        let traffic = traffic(&record.settings, self.records.len() as u32);
        let (mut step, transcript) = self.ledger.record(
            exchange.clone(),
            rules(&record.settings),
            traffic,
            &tariff,
            renderer,
        );
        if let Author::Real(call) = &record.author {
            step.live = Some(Live {
                model: call.model.clone(),
                reported: exchange.reported,
                cost: tariff.reported_cost(&exchange),
                first_token: call.first_token,
                enforcement: call.enforcement,
                obeyed: record.obeyed,
            });
        }
        self.trace.steps.push(step);
        self.trace.checks.clone_from(&record.checks);
        self.transcripts.push(PackedTranscript::new(&transcript, self.transcripts.last()));
        self.records.push(record);
    }

    pub fn records(&self) -> &[Rc<Record>] {
        &self.records
    }

    pub fn transcripts(&self) -> impl DoubleEndedIterator<Item = Transcript> {
        self.transcripts.iter().map(PackedTranscript::unpack)
    }

    /// A step past the end means the last. `None` if the run has no steps.
    pub fn detail(&self, query: &Query) -> Option<Detail> {
        let last = self.records.len() as u32;
        let probed = self.trace.probes.last().map(|probe| probe.step);
        let number =
            query.step.or(probed).or_else(|| self.trace.worst_miss()).unwrap_or(last).min(last);
        let step = self.trace.step(number)?;
        let (record, transcript) =
            (&self.records[number as usize - 1], self.transcripts[number as usize - 1].unpack());
        let (edit_step, editable) = match &self.editable_next {
            Some(editable) => (last + 1, editable.clone()),
            None => (number, record.editable.unpack()),
        };
        let file =
            |(path, text): (&String, &Rc<str>)| File { path: path.clone(), text: text.to_string() };
        let edited = editable.iter().find(|part| Some(part.source) == query.editing);
        let message = |it: &Part| Message { source: it.source, original: it.block.text().into() };
        let miss = step.miss.as_ref().filter(|_| self.editable_next.is_none());
        Some(Detail {
            step: number,
            sections: token_view::sections(&transcript, step, &query.unfolded),
            mask: record.mask.clone(),
            phase: record.phase.clone(),
            author: record.author.clone(),
            files: record.files.iter().map(file).collect(),
            checks: record.checks.clone(),
            fix: miss.and_then(|miss| fix::suggest(&self.link, number, miss)),
            edit_step,
            editable: editable.iter().map(|part| part.source).collect(),
            message: edited.map(message),
            opening: self.records[0].editable.unpack().iter().map(message).collect(),
        })
    }
}
