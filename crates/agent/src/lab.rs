use std::ops::ControlFlow::{self, Break};

use lab_cache::Ledger;
use lab_mock::Mock;
use lab_prompt::{Exchange, Part, Renderer, Vocabulary};
use lab_settings::{Link, Settings};
use lab_trace::{Ending, Source, Step, Trace};

use crate::agent::{Agent, Turn};
use crate::notices;
use crate::run::{Record, Run};
use crate::scenario::Scenario;
use crate::seeds::Stream;
use crate::serving::{rules, tariff, temperament};
use crate::stall::{self, LoopWatch};

/// Plays runs against the mock model. Blocks that a run shares with one that is still held are not
/// tokenised again.
pub struct Lab {
    renderer: Renderer,
}

impl Default for Lab {
    fn default() -> Self {
        Self { renderer: Renderer::new(Vocabulary::built_in()) }
    }
}

impl Lab {
    pub fn run(&mut self, link: &Link) -> Run {
        let name = link.settings_at(1).scenario;
        let scenario = Scenario::named(name);
        let mut play = Play {
            link,
            renderer: &mut self.renderer,
            agent: Agent::new(scenario),
            mock: Mock::new(&scenario.playbook),
            ledger: Ledger::default(),
            watch: LoopWatch::default(),
            steps: vec![],
            records: vec![],
            notices: vec![],
        };
        let ending = loop {
            if let Break(ending) = play.step() {
                break ending;
            }
        };

        let Play { agent, steps, records, mut notices, .. } = play;
        self.renderer.release_unused();
        notices.extend(notices::about_link(link, steps.len() as u32));
        let checks = scenario.judge(&agent.files());
        let trace = Trace { scenario: name.to_string(), steps, ending, checks, notices };
        Run { link: link.clone(), scenario, records, trace }
    }
}

/// A run in progress.
struct Play<'a> {
    link: &'a Link,
    renderer: &'a mut Renderer,
    agent: Agent,
    mock: Mock<'static>,
    ledger: Ledger,
    watch: LoopWatch,
    steps: Vec<Step>,
    records: Vec<Record>,
    notices: Vec<String>,
}

impl Play<'_> {
    /// The agent loop: build a request, ask the model, run its call, and see what the cache did.
    fn step(&mut self) -> ControlFlow<Ending> {
        let number = self.steps.len() as u32 + 1;
        let settings = self.link.settings_at(number);
        stall::within_limit(number, settings.limit)?;
        self.agent.advance(&settings);
        let editable = self.apply_edits(number, &settings);

        let (request, phase) = (self.agent.request(&settings), self.agent.phase);
        stall::mask_is_possible(&request)?;
        let seed = Stream::Model.seed(settings.seed, number);
        let (reply, decision) =
            self.mock.reply(&request, temperament(&settings), seed, self.renderer);
        let reply = Part::new(Source::Reply(number), reply);
        let turn = self.agent.take(&request, &reply, &settings);
        let progress = self.watch.observe(&request, &reply.block);

        let (mask, files) = (request.mask.clone(), self.agent.files());
        let (time, failed) = (self.agent.seconds, turn == Turn::Failed);
        let exchange = Exchange { time, request, reply, failed };
        let (step, transcript) =
            self.ledger.record(exchange, rules(&settings), &tariff(&settings), self.renderer);
        self.steps.push(step);
        self.records.push(Record { transcript, mask, phase, decision, editable, files });
        if turn == Turn::Finished { Break(Ending::Finished) } else { progress }
    }

    /// Returns the editable texts as they stood before.
    fn apply_edits(&mut self, step: u32, settings: &Settings) -> Vec<Part> {
        let editable = self.agent.editable(settings);
        for edit in self.link.edits().iter().filter(|edit| edit.step == step) {
            self.notices.extend(notices::about_edit(edit, &editable, &self.mock));
            self.agent.edit(edit.source, &edit.splice);
        }
        editable
    }
}
