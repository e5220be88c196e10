//! Cuts a file into its records as its bytes arrive: JSON Lines, an array, a HAR file's entries, or
//! objects one after another. A damaged record is skipped, and the rest is read.

use encoding_rs::Decoder;
use serde_json::Deserializer;

use crate::LogError;
use crate::envelope::{Envelope, Node};

/// In bytes. Providers refuse a request of a tenth of it.
const LONGEST_RECORD: usize = 512 << 20;
const BATCH: usize = 8 << 20;
/// Enough to tell a HAR file by its start.
const HAR_OPENING: usize = 40;

pub enum Record<'a> {
    Whole(Envelope<'a>),
    Damaged,
    /// The file ends inside it.
    Cut,
}

pub struct Records {
    decoder: Decoder,
    /// All that has arrived and is not yet read.
    text: String,
    /// Of its first byte, from 1.
    line: u32,
    /// Spaces before the record at hand.
    indent: usize,
    /// A record that was incomplete is not tried again until `text` is this long.
    patience: usize,
    state: State,
    /// Whether nothing but those spaces stands before it on its line.
    opens_line: bool,
    has_records: bool,
    has_damage: bool,
    pub is_har: bool,
    /// Some bytes were no text.
    pub is_malformed: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    BetweenRecords,
    /// Looking for a line that starts a record, indented no further than this.
    Recovering(usize),
    /// A HAR file's entries have ended.
    Done,
}

impl Records {
    pub fn new() -> Self {
        let (text, indent, patience, has_records, has_damage, is_har, is_malformed) =
            Default::default();
        let (decoder, state) = (encoding_rs::UTF_8.new_decoder(), State::BetweenRecords);
        Self {
            decoder,
            text,
            line: 1,
            indent,
            patience,
            state,
            opens_line: true,
            has_records,
            has_damage,
            is_har,
            is_malformed,
        }
    }

    /// Hands each record that is complete by now to `take`, with the number of its first line.
    pub fn feed(
        &mut self,
        bytes: &[u8],
        is_last: bool,
        mut take: impl FnMut(u32, Record) -> Result<(), LogError>,
    ) -> Result<(), LogError> {
        self.text
            .reserve(self.decoder.max_utf8_buffer_length(bytes.len()).ok_or(LogError::TooLarge)?);
        self.is_malformed |= self.decoder.decode_to_string(bytes, &mut self.text, is_last).2;
        if self.text.len() < self.patience && !is_last {
            return Ok(());
        }
        let mut text = std::mem::take(&mut self.text);
        let (mut read, mut longest) = (0, 0);
        while let Some((length, record)) = self.next(&text[read..], is_last) {
            record.map_or(Ok(()), |record| take(self.line, record))?;
            longest = longest.max(length);
            let lines = memchr::memchr_iter(b'\n', &text.as_bytes()[read..read + length]).count();
            (read, self.line) = (read + length, self.line.saturating_add(lines as u32));
        }
        text.drain(..read);
        // The last record is incomplete, and will be read again. Waiting for many keeps that a small share of the work.
        (self.patience, self.text) = (
            (text.len() * 2).max(BATCH.min(longest.saturating_mul(32))).min(LONGEST_RECORD + 1),
            text,
        );
        if self.text.len() > LONGEST_RECORD {
            Err(LogError::RecordTooLarge { line: self.line })
        } else {
            Ok(())
        }
    }

    /// How many bytes were dealt with, and the record among them. `None` asks for more.
    fn next<'a>(&mut self, text: &'a str, is_last: bool) -> Option<(usize, Option<Record<'a>>)> {
        let first = text.chars().next()?;
        match (self.state, first) {
            (State::Done, _) => return Some((text.len(), None)),
            (State::Recovering(indent), _) => {
                return self.recover(text, indent, is_last).map(|it| (it, None));
            }
            (_, '{') => return self.record(text, is_last),
            (_, ']') if self.is_har => self.state = State::Done,
            (_, '\n' | '\r') => (self.indent, self.opens_line) = (0, true),
            (_, ' ' | '\t') => self.indent += 1,
            // A mark in the middle comes of files that were joined.
            (_, '[' | ']' | ',' | '\u{feff}') => {}
            _ if first.is_whitespace() => {}
            _ => return self.damaged(),
        }
        Some((first.len_utf8(), None))
    }

    fn record<'a>(&mut self, text: &'a str, is_last: bool) -> Option<(usize, Option<Record<'a>>)> {
        if text.len() < HAR_OPENING && !is_last {
            return None;
        }
        let log = text[1..].trim_start().strip_prefix("\"log\"").and_then(|it| after(it, ':'));
        if let Some(log) = log.and_then(|it| after(it, '{')).filter(|_| !self.has_records) {
            let mut keys = log.match_indices("\"entries\"").map(|(at, key)| &log[at + key.len()..]);
            match keys.find_map(|it| after(after(it, ':')?, '[')) {
                Some(entries) => {
                    (self.is_har, self.has_records) = (true, true);
                    return Some((text.len() - entries.len(), None));
                }
                None if !is_last => return None,
                None => {}
            }
        }
        self.has_records = true;
        // Lines that are cut short can nest in one another, and each would be read to the end of the file.
        let end = (self.has_damage && self.opens_line).then(|| self.next_opening(text)).flatten();
        let mut values = Deserializer::from_str(&text[..end.unwrap_or(text.len())]).into_iter();
        match values.next()? {
            Ok(Node::Object(envelope)) => {
                self.opens_line = false;
                Some((values.byte_offset(), Some(Record::Whole(envelope))))
            }
            Err(_) if end.is_some() => self.damaged(),
            Err(error) if error.is_eof() && !is_last => None,
            Err(error) if error.is_eof() && !text.contains("\n{") => {
                Some((text.len(), Some(Record::Cut)))
            }
            _ => self.damaged(),
        }
    }

    /// Where the next line begins that opens an object, and is indented no further than the record at hand.
    fn next_opening(&self, text: &str) -> Option<usize> {
        memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()).find(|&end| {
            let mut line = text[end + 1..].bytes().take(self.indent + 1);
            line.find(|byte| !b" \t".contains(byte)) == Some(b'{')
        })
    }

    fn damaged(&mut self) -> Option<(usize, Option<Record<'static>>)> {
        (self.state, self.has_damage, self.opens_line) =
            (State::Recovering(self.indent), true, true);
        Some((0, Some(Record::Damaged)))
    }

    /// Skips a line. The lines within an indented record are skipped with it, and not reported each.
    fn recover(&mut self, text: &str, indent: usize, is_last: bool) -> Option<usize> {
        let Some(end) = text.find(['\n', '\r']) else { return Some(text.len()) };
        let next = text[end..].trim_start();
        if next.is_empty() && !is_last {
            return (end > 0).then_some(end);
        }
        let blank = &text[end..text.len() - next.len()];
        self.indent = blank.len() - blank.trim_end_matches([' ', '\t']).len();
        if self.indent <= indent && !next.starts_with(['}', ']', '"']) {
            self.state = State::BetweenRecords;
        }
        Some(text.len() - next.len())
    }
}

fn after(text: &str, mark: char) -> Option<&str> {
    text.trim_start().strip_prefix(mark)
}
