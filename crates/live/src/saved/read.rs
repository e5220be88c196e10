use std::rc::Rc;

use lab_agent::{Play, Record};
use lab_prompt::{Block, Bpe, Exchange, PackedExchange, PackedList, Part, Request, Vocabulary};
use lab_protocol::LARGEST_FILE;
use lab_settings::Link;
use lab_trace::Reported;
use serde::Deserialize;

use super::{FORMAT, File, SavedPart, SavedStep, VERSION};
use crate::Tape;
use crate::learned::Learned;

const MOST_STEPS: usize = 1000;
/// In bytes of text. The longest request that a link can ask for has about 45 million.
const LONGEST_REQUEST: usize = 64 << 20;

/// Completes "It could not be opened: ...".
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum OpenError {
    #[error("it is larger than {} MB", LARGEST_FILE >> 20)]
    TooLarge,
    #[error("it is not a run saved by Context Lab")]
    Foreign,
    #[error("it was saved by a later release (version {0}; this one reads up to {VERSION})")]
    Newer(u32),
    #[error("it ends too early, so it was not saved or copied whole")]
    CutOff,
    #[error("it is damaged: {0:.200}")]
    Damaged(String),
}

#[derive(Deserialize)]
struct Header {
    format: Option<String>,
    version: Option<u32>,
}

pub fn open(bytes: &[u8]) -> Result<Tape, OpenError> {
    if bytes.len() > LARGEST_FILE {
        return Err(OpenError::TooLarge);
    }
    let text = crate::decode(bytes);
    let unreadable = |error: serde_json::Error| match error.is_eof() {
        _ if !text.contains(FORMAT) => OpenError::Foreign,
        true => OpenError::CutOff,
        false => OpenError::Damaged(error.to_string()),
    };
    match serde_json::from_str(&text).map_err(unreadable)? {
        Header { format, .. } if format.as_deref() != Some(FORMAT) => Err(OpenError::Foreign),
        Header { version: Some(version), .. } if version > VERSION => {
            Err(OpenError::Newer(version))
        }
        _ => tape(serde_json::from_str(&text).map_err(unreadable)?).map_err(OpenError::Damaged),
    }
}

fn tape(file: File) -> Result<Tape, String> {
    if file.steps.len() > MOST_STEPS {
        return Err(format!("it has more than {MOST_STEPS} steps"));
    }
    let blocks =
        file.blocks.into_iter().map(|it| Block::with_origin(it.kind, it.text, it.received));
    let blocks: Vec<_> = blocks.collect();
    let part = |SavedPart { block, source, breakpoint }| {
        Some(Part { block: blocks.get(block)?.clone(), source, breakpoint })
    };
    let parts =
        file.parts.into_iter().map(part).collect::<Option<_>>().ok_or("a block is missing")?;
    let texts = blocks.iter().map(|block| block.text().into()).collect();
    let pools = Pools { parts, texts, vocabularies: file.vocabularies };
    let mut records: Vec<Rc<Record>> = vec![];
    for (number, step) in (1..).zip(file.steps) {
        let record = pools.record(step, records.last().map(|last| &last.exchange));
        records.push(record.map_err(|problem| format!("step {number} {problem}"))?);
    }
    let link = link(&file.link).map_err(|problem| format!("it {problem}"))?;
    let mut tape = Tape::new(file.name, &link, &records);
    if pools.vocabularies.iter().any(|vocabulary| !vocabulary.take_missing().is_empty()) {
        return Err("it lacks the tokens of some of its text".into());
    }
    (tape.run.trace.notices, tape.run.trace.probes) = (file.notices, file.probes);
    tape.end(file.ending, Play::after(&link, &records).as_ref());
    Ok(tape)
}

fn link(text: &str) -> Result<Link, String> {
    let (link, problems) = Link::parse(text);
    problems.first().map_or(Ok(link), |problem| Err(format!("has a bad setting: {problem}")))
}

struct Pools {
    parts: Vec<Part>,
    /// Of the blocks.
    texts: Vec<Rc<str>>,
    vocabularies: Vec<Rc<Learned>>,
}

impl Pools {
    fn record(&self, step: SavedStep, last: Option<&PackedExchange>) -> Result<Rc<Record>, String> {
        const MISSING: &str = "refers to something that the file does not hold";
        let part = |index: usize| self.parts.get(index).cloned().ok_or(MISSING);
        let parts = |list: Vec<usize>| list.into_iter().map(part).collect::<Result<Vec<_>, _>>();
        let request = Request {
            parameters: vec![],
            system: part(step.system)?,
            tools: parts(step.tools)?,
            messages: parts(step.messages)?,
            mask: step.mask_sent,
            is_prefilled: step.prefilled,
            server: step.server,
            automatic_breakpoint: step.automatic_breakpoint,
        };
        let reply = Some(parts(step.reply)?).filter(|it| !it.is_empty()).ok_or("has no reply")?;
        let length: u64 =
            request.parts().chain(&reply).map(|it| it.block.text().len() as u64 + 1).sum();
        let Reported { prompt, cached, written, output, .. } = step.reported;
        if length > LONGEST_REQUEST as u64
            || prompt.max(cached).max(written).max(output) > Some(Reported::MOST_TOKENS)
        {
            return Err("is impossibly long".into());
        }

        let vocabulary: Rc<dyn Vocabulary> = match step.vocabulary {
            Some(index) => self.vocabularies.get(index).ok_or(MISSING)?.clone(),
            None => Bpe::built_in(),
        };
        let file = |(path, index): (String, usize)| Some((path, self.texts.get(index)?.clone()));
        let SavedStep { time, output_ids, reported, failed, .. } = step;
        Ok(Rc::new(Record {
            exchange: PackedExchange::new(
                Exchange { time, request, reply, output_ids, reported, failed },
                last,
            ),
            settings: link(&step.settings)?.settings_at(1),
            vocabulary,
            mask: step.mask,
            obeyed: step.obeyed,
            phase: step.phase,
            reminder: step.reminder,
            author: step.author,
            files: Rc::new(step.files.into_iter().map(file).collect::<Option<_>>().ok_or(MISSING)?),
            checks: step.checks,
            editable: PackedList::default(),
        }))
    }
}
