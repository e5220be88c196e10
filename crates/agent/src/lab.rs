use lab_cache::Ledger;
use lab_mock::Mock;
use lab_prompt::{Exchange, Part, Renderer, Vocabulary};
use lab_settings::Link;
use lab_trace::{Ending, Source, Trace};

use crate::agent::{Agent, Turn};
use crate::notices;
use crate::run::{Record, Run};
use crate::scenario::Scenario;
use crate::seeds::Stream;
use crate::serving::{rules, tariff, temperament};
use crate::stall::{LoopWatch, impossible_mask};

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
        let (mut agent, mut mock) = (Agent::new(scenario), Mock::new(&scenario.playbook));
        let (mut ledger, mut watch) = (Ledger::default(), LoopWatch::default());
        let (mut steps, mut records, mut notices) = (vec![], vec![], vec![]);
        let renderer = &mut self.renderer;

        let ending = loop {
            let number = steps.len() as u32 + 1;
            let settings = link.settings_at(number);
            if number > settings.limit {
                break Ending::Stopped(format!(
                    "It reached its step limit (`limit={}`).",
                    settings.limit
                ));
            }
            agent.advance(&settings);
            let editable = agent.editable(&settings);
            for edit in link.edits().iter().filter(|edit| edit.step == number) {
                notices.extend(notices::about_edit(edit, &editable, &mock));
                agent.edit(edit.source, &edit.splice);
            }

            // One step: ask the model, run its call, and pass the exchange through the cache.
            let (request, phase) = (agent.request(&settings), agent.phase);
            if let Some(reason) = impossible_mask(&request) {
                break Ending::Stopped(reason);
            }
            let seed = Stream::Model.seed(settings.seed, number);
            let (reply, decision) = mock.reply(&request, temperament(&settings), seed, renderer);
            let reply = Part::new(Source::Reply(number), reply);
            let turn = agent.take(&request, &reply, &settings);
            let endless = watch.observe(&request, &reply.block);
            let mask = request.mask.clone();
            let exchange =
                Exchange { time: agent.seconds, request, reply, failed: turn == Turn::Failed };
            let (step, transcript) =
                ledger.record(exchange, rules(&settings), &tariff(&settings), renderer);

            steps.push(step);
            records.push(Record {
                transcript,
                mask,
                phase,
                decision,
                editable,
                files: agent.files(),
            });
            match (turn, endless) {
                (Turn::Finished, _) => break Ending::Finished,
                (_, Some(reason)) => break Ending::Stopped(reason),
                _ => {}
            }
        };

        notices.extend(notices::about_link(link, steps.len() as u32));
        renderer.release_unused();
        let checks = scenario.checks.iter().map(|check| check.judge(&agent.files())).collect();
        Run {
            link: link.clone(),
            scenario,
            records,
            trace: Trace { scenario: name.to_string(), steps, ending, checks, notices },
        }
    }
}
