//! From the bytes of one or more files to a list of requests in time order.

use std::collections::BTreeMap;
use std::rc::Rc;

use lab_prompt::Kind;
use lab_trace::{counted, numbered};
use rustc_hash::FxHashMap;

use crate::entry::{Entry, Skip};
use crate::pool::Pool;
use crate::records::{Record, Records};
use crate::threads::Threads;
use crate::time::has_time;
use crate::transcript::Transcript;

/// In bytes, of all files together.
pub const LARGEST_LOG: u64 = 4 << 30;
const MOST_REQUESTS: usize = 200_000;
/// Counted in each request that carries them.
const MOST_BLOCKS: usize = 20_000_000;
const ARCHIVES: [&[u8]; 3] = [b"\x1f\x8b", b"PK\x03\x04", b"\x28\xb5\x2f\xfd"];

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum LogError {
    #[error("the log is larger than 4 GB. Split it")]
    TooLarge,
    #[error("the record at line {line} is larger than 512 MB")]
    RecordTooLarge { line: u32 },
    #[error("the log has more than 200,000 requests, or 20 million blocks in them. Split it")]
    TooMany,
    #[error("{0} is compressed. Unpack it first")]
    Compressed(String),
    #[error(
        "no request was found. Expected Anthropic Messages, OpenAI Chat Completions or Responses requests, \
         as JSON Lines, a JSON array or a HAR file, or else a Claude Code transcript.{0}"
    )]
    NoLog(String),
}

pub struct Log {
    pub(crate) entries: Vec<Entry>,
    pub(crate) threads: Threads,
    /// Used if there are no entries.
    pub(crate) transcript: Transcript,
    pub(crate) skipped: Vec<String>,
    pub(crate) has_opaque: bool,
    /// The numbers of the requests whose history lies on the server and not in the log.
    pub(crate) headless: Vec<u32>,
}

#[derive(Default)]
pub struct Reader {
    file: Option<File>,
    pool: Pool,
    entries: Vec<Entry>,
    transcript: Transcript,
    skipped: Vec<String>,
    bytes: u64,
    blocks: usize,
}

struct File {
    name: String,
    records: Records,
    is_begun: bool,
    /// The lines of each kind.
    skips: BTreeMap<Skip, Vec<u32>>,
    is_transcript: bool,
}

impl Reader {
    /// What is fed from now on belongs to this file.
    pub fn open(&mut self, name: &str) -> Result<(), LogError> {
        self.close()?;
        let (is_begun, skips, is_transcript) = Default::default();
        self.file = Some(File {
            name: name.into(),
            records: Records::new(),
            is_begun,
            skips,
            is_transcript,
        });
        Ok(())
    }

    pub fn feed(&mut self, bytes: &[u8]) -> Result<(), LogError> {
        self.read(bytes, false)
    }

    pub fn finish(mut self) -> Result<Log, LogError> {
        self.close()?;
        let Self { mut entries, transcript, mut skipped, pool, .. } = self;
        match (entries.is_empty(), transcript.is_empty()) {
            (true, true) => {
                return Err(LogError::NoLog(skipped.iter().map(|it| format!(" {it}")).collect()));
            }
            (false, false) => {
                skipped.push("The transcript was left out, since there are requests too.".into());
            }
            _ => {}
        }
        put_in_order(&mut entries);
        let headless = restore_histories(&mut entries)?;
        let threads = Threads::of(&entries);
        Ok(Log { entries, threads, transcript, skipped, has_opaque: pool.has_opaque, headless })
    }

    fn read(&mut self, bytes: &[u8], is_last: bool) -> Result<(), LogError> {
        let Some(File { name, records, is_begun, skips, is_transcript }) = &mut self.file else {
            return Ok(());
        };
        self.bytes += bytes.len() as u64;
        if self.bytes > LARGEST_LOG {
            return Err(LogError::TooLarge);
        }
        if !std::mem::replace(is_begun, true)
            && ARCHIVES.iter().any(|magic| bytes.starts_with(magic))
        {
            return Err(LogError::Compressed(name.clone()));
        }
        records.feed(bytes, is_last, |line, record| {
            let skip = match record {
                Record::Damaged => Some(Skip::Damaged),
                Record::Cut => Some(Skip::Cut),
                Record::Whole(record) if self.transcript.take(&record) => {
                    *is_transcript = true;
                    None
                }
                Record::Whole(record) => {
                    Entry::read(&record, &mut self.pool).map_or_else(Some, |entry| {
                        let is_untimed = entry.time.is_none() && has_time(&record);
                        self.blocks += entry.request().parts().count();
                        self.entries.push(entry);
                        is_untimed.then_some(Skip::UnreadableTime)
                    })
                }
            };
            if let Some(skip) = skip {
                skips.entry(skip).or_default().push(line);
            }
            let is_too_much = self.entries.len().max(self.transcript.len()) > MOST_REQUESTS
                || self.blocks > MOST_BLOCKS;
            if is_too_much { Err(LogError::TooMany) } else { Ok(()) }
        })
    }

    fn close(&mut self) -> Result<(), LogError> {
        self.read(&[], true)?;
        let Some(File { name, records, skips, is_transcript, .. }) = self.file.take() else {
            return Ok(());
        };
        for (skip, mut lines) in skips {
            let count = lines.len() as u64;
            lines.dedup();
            let what = match skip {
                // Both hold much else, as a matter of course.
                Skip::NoRequest if records.is_har || is_transcript => continue,
                Skip::NoRequest => "no request to a model, so left out",
                Skip::Damaged => "not valid JSON, so left out",
                Skip::Cut => "cut off, so left out",
                Skip::TooDeep => "nested more than 128 deep, so left out",
                Skip::Refused => "answered with an error, so left out",
                Skip::UnreadableTime => {
                    "the time is neither ISO 8601 nor Unix time, so it was ignored"
                }
            };
            let records = if count > lines.len() as u64 {
                format!(" ({})", counted(count, "record"))
            } else {
                String::new()
            };
            self.skipped.push(format!("{name}, {}{records}: {what}.", numbered("line", &lines)));
        }
        let note = || {
            format!(
                "{name} is not all UTF-8. Differences among its unreadable characters cannot be seen."
            )
        };
        self.skipped.extend(records.is_malformed.then(note));
        Ok(())
    }
}

impl Log {
    /// Two texts, of which the second was sent after the first.
    pub fn of_prompts(prompts: [&str; 2]) -> Self {
        let (transcript, skipped, has_opaque, headless) = Default::default();
        let (entries, threads) =
            (prompts.map(Entry::plain).into(), Threads::from_parents(vec![None, Some(0)]));
        Self { entries, threads, transcript, skipped, has_opaque, headless }
    }
}

/// An entry without a time stays behind the one before it.
fn put_in_order(entries: &mut Vec<Entry>) {
    let mut last = entries.iter().find_map(|entry| entry.time).unwrap_or(0.0);
    let stamp = |entry: Entry| {
        last = entry.time.unwrap_or(last);
        (last, entry)
    };
    let mut timed: Vec<_> = entries.drain(..).map(stamp).collect();
    timed.sort_by(|a, b| a.0.total_cmp(&b.0));
    let start = timed.first().map_or(0.0, |it| it.0);
    for (time, mut entry) in timed {
        Rc::make_mut(&mut entry.exchange).time = (time - start) as u64;
        entries.push(entry);
    }
}

/// Puts the history that `previous_response_id` names before each request. Returns where that is not in the log.
fn restore_histories(entries: &mut [Entry]) -> Result<Vec<u32>, LogError> {
    let (mut by_id, mut headless, mut blocks) = (FxHashMap::<String, usize>::default(), vec![], 0);
    for index in 0..entries.len() {
        if let Some(id) = &entries[index].follows {
            let earlier = by_id.get(id).copied();
            if earlier.is_none_or(|it| headless.binary_search(&(it as u32 + 1)).is_ok()) {
                headless.push(index as u32 + 1);
            }
            if let Some(earlier) = earlier.map(|it| entries[it].exchange.clone()) {
                let reply = earlier
                    .reply
                    .iter()
                    .filter(|it| it.block.kind() != Kind::Text || !it.block.text().is_empty());
                let request = &mut Rc::make_mut(&mut entries[index].exchange).request;
                request.messages.splice(..0, earlier.request.messages.iter().chain(reply).cloned());
                if request.system.block.text().is_empty() {
                    request.system = earlier.request.system.clone();
                }
                blocks += request.messages.len();
            }
        }
        if blocks > MOST_BLOCKS {
            return Err(LogError::TooMany);
        }
        by_id.extend(entries[index].id.take().map(|id| (id, index)));
    }
    Ok(headless)
}
