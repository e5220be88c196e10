use std::rc::Rc;

use lab_prompt::{Block, Piece, Request};
use lab_trace::{Decision, Glance};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rustc_hash::FxHashMap;

use crate::Playbook;
use crate::agenda::Agenda;
use crate::attention::Attention;
use crate::reading::{ERROR_MARK, Reading};
use crate::sampling::Draw;
use crate::scores::Scorer;

const FAILURES_SHOWN: usize = 3;

/// The strength of each assumption, where 0 switches it off, and the sampling temperature.
#[derive(Clone, Copy, Debug)]
pub struct Temperament {
    pub fade: f64,
    pub learn: f64,
    pub imitate: f64,
    pub confuse: f64,
    /// In tokens. What lies further back is never noticed.
    pub span: Option<usize>,
    pub temperature: f64,
}

pub struct Mock<'p> {
    playbook: &'p Playbook,
    /// Only saves work: no reply depends on an earlier one.
    readings: FxHashMap<u64, Rc<Reading<'p>>>,
}

impl<'p> Mock<'p> {
    pub fn new(playbook: &'p Playbook) -> Self {
        Self { playbook, readings: FxHashMap::default() }
    }

    /// `pieces` is the request in the Hermes layout, whatever the cache, so that the choice of cache
    /// cannot change an action. The request's mask must allow some reply.
    pub fn reply(
        &mut self,
        request: &Request,
        pieces: &[Piece],
        temperament: Temperament,
        seed: u64,
    ) -> (Rc<Block>, Decision) {
        let read = |block| {
            let reading = self.readings.entry(Reading::key(block));
            reading.or_insert_with(|| Rc::new(Reading::new(self.playbook, block))).clone()
        };
        let readings: Vec<_> = pieces.iter().map(Piece::block).map(read).collect();
        let tools = readings.iter().filter_map(|reading| reading.tool.as_ref());

        // The roll comes first, so that it does not depend on how many items there are to notice.
        let mut rng = Pcg64Mcg::seed_from_u64(seed);
        let roll = rng.random();
        let attention = Attention::new(pieces, &readings, temperament, rng);
        let agenda = Agenda::new(self.playbook, pieces, &attention);
        let scorer = Scorer::new(temperament, tools.collect(), &attention);
        let candidates = scorer.candidates(&agenda);
        let draw = Draw::new(&candidates, request, temperament.temperature, roll);

        let noticed_facts = attention.facts.iter().filter(|item| item.noticed).count();
        let decision = Decision {
            aim: candidates[draw.taken].aim.into(),
            choices: draw.choices(&candidates),
            glances: glances(&attention, &agenda),
            noticed: noticed_facts + attention.noticed_calls().count(),
            items: attention.facts.len() + attention.calls.len(),
        };
        (candidates[draw.taken].action.to_block(), decision)
    }

    /// Bounds the memory of a mock that plays many runs.
    pub fn forget_beyond(&mut self, blocks: usize) {
        if self.readings.len() > blocks {
            self.readings.clear();
        }
    }

    /// The phrases of `block` that mean something to the mock.
    pub fn understood(&self, block: &Block) -> Vec<String> {
        let reading = Reading::new(self.playbook, block);
        let error = reading.is_error.then_some(ERROR_MARK);
        let whole_call = reading.call.as_ref().map(|_| block.text());
        let facts = reading.facts.iter().map(|fact| fact.quote.as_str());
        facts.chain(error).chain(whole_call).map(String::from).collect()
    }
}

fn glances(attention: &Attention, agenda: &Agenda) -> Vec<Glance> {
    let rules = attention.facts.iter().filter(|item| item.what.is_rule);
    let trigger = agenda.trigger.filter(|item| !item.what.is_rule);
    let facts = rules.chain(trigger).map(|item| item.glance(item.what.quote.trim().into()));
    let failures = attention.calls.iter().rev().filter(|item| item.what.failed).map(|item| {
        let action = &item.what.action;
        item.glance(format!(
            "The failure of {} {}",
            action.tool().unwrap_or_default(),
            action.subject()
        ))
    });
    facts.chain(failures.take(FAILURES_SHOWN)).collect()
}
