use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use lab_agent::{Record, Run};
use lab_prompt::{Block, Bpe, Kind, Part, Renderer, Vocabulary};
use lab_settings::Link;

use super::{FORMAT, File, SavedBlock, SavedPart, SavedStep, VERSION};
use crate::learned::Learned;

pub fn save(name: &str, run: &Run) -> String {
    let mut pools = Pools::default();
    let steps = run.records().iter().map(|record| pools.step(record)).collect();
    let file = File {
        format: FORMAT.into(),
        version: VERSION,
        name: name.into(),
        link: run.link.to_string(),
        ending: run.trace.ending.clone(),
        notices: run.trace.notices.clone(),
        probes: run.trace.probes.clone(),
        blocks: pools.blocks.into_values().collect(),
        parts: pools.parts.into_iter().collect(),
        vocabularies: pools.vocabularies.into_iter().map(|excerpt| excerpt.learned).collect(),
        steps,
    };
    serde_json::to_string(&file).expect("plain data")
}

/// What several steps share is written once.
#[derive(Default)]
struct Pools {
    /// By hash, and by how it was received.
    blocks: IndexMap<(u64, Option<String>), SavedBlock>,
    parts: IndexSet<SavedPart>,
    vocabularies: Vec<Excerpt>,
}

/// Of a vocabulary, the part that has been used.
struct Excerpt {
    original: Rc<dyn Vocabulary>,
    learned: Rc<Learned>,
    renderer: Renderer,
}

impl Pools {
    fn step(&mut self, record: &Record) -> SavedStep {
        let exchange = record.exchange.unpack();
        let request = &exchange.request;
        let file = |(path, text): (&String, &Rc<str>)| {
            (path.clone(), self.block(&Block::new(Kind::Text, &**text)))
        };
        SavedStep {
            files: record.files.iter().map(file).collect(),
            settings: Link::from(record.settings.clone()).to_string(),
            time: exchange.time,
            server: request.server.clone(),
            vocabulary: self.vocabulary(record),
            system: self.part(&request.system),
            tools: self.parts(&request.tools),
            messages: self.parts(&request.messages),
            mask_sent: request.mask.clone(),
            prefilled: request.is_prefilled,
            automatic_breakpoint: request.automatic_breakpoint,
            reminder: record.reminder.clone(),
            reply: self.parts(&exchange.reply),
            output_ids: exchange.output_ids.clone(),
            reported: exchange.reported,
            failed: exchange.failed,
            mask: record.mask.clone(),
            obeyed: record.obeyed,
            phase: record.phase.clone(),
            author: record.author.clone(),
            checks: record.checks.clone(),
        }
    }

    fn parts(&mut self, parts: &[Part]) -> Vec<usize> {
        parts.iter().map(|part| self.part(part)).collect()
    }

    fn part(&mut self, &Part { ref block, source, breakpoint }: &Part) -> usize {
        let block = self.block(block);
        self.parts.insert_full(SavedPart { block, source, breakpoint }).0
    }

    fn block(&mut self, block: &Block) -> usize {
        let received = block.received().map(|it| format!("{} {}", it.server, it.item));
        let entry = self.blocks.entry((block.hash(), received));
        let index = entry.index();
        entry.or_insert_with(|| SavedBlock {
            kind: block.kind(),
            text: block.text().into(),
            received: block.received().cloned(),
        });
        index
    }

    fn vocabulary(&mut self, record: &Record) -> Option<usize> {
        let original = Some(&record.vocabulary).filter(|it| !Rc::ptr_eq(it, &Bpe::built_in()))?;
        let known =
            self.vocabularies.iter().position(|excerpt| Rc::ptr_eq(&excerpt.original, original));
        let index = known.unwrap_or_else(|| {
            let learned = Rc::new(Learned::from_teacher(original.clone()));
            let renderer = Renderer::new(learned.clone());
            self.vocabularies.push(Excerpt { original: original.clone(), learned, renderer });
            self.vocabularies.len() - 1
        });
        self.vocabularies[index].renderer.transcript(&record.exchange.unpack(), record.layout());
        Some(index)
    }
}
