//! What a log shows that is no finding, and what it cannot show.

use lab_trace::{Content, Step, Tokens, counted, requests};

use crate::Log;
use crate::entry::Entry;

/// In tokens. The usual minimum, below which many providers store nothing.
const WORTH_CACHING: u64 = 1024;

/// New conversations that did not read the system prompt and the tools which they share with an earlier request.
pub fn cold_openings(log: &Log, steps: &[Step]) -> Option<String> {
    let unread = |(index, step): (usize, &Step)| {
        let shared =
            step.contents[Content::System as usize] + step.contents[Content::Tools as usize];
        let read = step.best_known_read();
        let is_cold = log.threads.repeats_harness[index]
            && shared.0 >= WORTH_CACHING
            && read.0 * 2 < shared.0;
        is_cold.then(|| (index as u32 + 1, Tokens(shared.0 - read.0)))
    };
    let (numbers, tokens): (Vec<_>, Vec<_>) = steps.iter().enumerate().filter_map(unread).unzip();
    (!numbers.is_empty()).then(|| {
        format!(
            "{}: a new conversation with much the same system prompt and tools as an earlier one, yet {} of those were not \
             read from the cache. If such requests are frequent, keep that start identical, end it with a breakpoint where \
             the provider needs one, and mind the lifetime.",
            requests(&numbers),
            counted(tokens.into_iter().sum::<Tokens>().0, "token"),
        )
    })
}

pub fn caveats(log: &Log, is_elsewhere: bool) -> Vec<String> {
    let lacking = |has: fn(&Entry) -> bool, what: &str| {
        let numbers: Vec<u32> =
            (1..).zip(&log.entries).filter(|it| !has(it.1)).map(|it| it.0).collect();
        let who = match numbers.len() {
            0 => return None,
            all if all == log.entries.len() => "The log has".into(),
            1 => format!("{} has", requests(&numbers)),
            _ => format!("{} have", requests(&numbers)),
        };
        Some(format!("{who} {what}"))
    };
    let caveats = [
        lacking(|it| it.time.is_some(), "no time stamp, so nothing is taken to have expired."),
        lacking(|it| it.exchange.reported.cached.is_some(), "no reported cache read, so nothing confirms the prediction."),
        lacking(|it| it.exchange.reported.prompt.is_some(), "no reported token total, so counts and costs may be off by a third or more."),
        log.has_opaque.then(|| "Images and other blocks that are not text are compared, but only a reported total counts their tokens.".into()),
        (!log.headless.is_empty()).then(|| format!("{}: part of the history lies on the server, and not in the log.", requests(&log.headless))),
        is_elsewhere.then(|| "Under another provider\u{2019}s rules the reported reads say nothing, and its tokenizer would count otherwise.".into()),
        Some("Token positions are estimates, from a stand-in template and vocabulary; characters are exact. Requests that are not in the log, \
              a full cache and routing cannot be seen. Costs are those of the input alone.".into()),
    ];
    caveats.into_iter().flatten().collect()
}
