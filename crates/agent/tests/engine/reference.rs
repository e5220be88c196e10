//! The caches again, written for plainness and not speed. They share no code with the real ones.

use std::collections::VecDeque;

use lab_prompt::{Kind, Transcript};
use lab_settings::{Breakpoints, Retention, Settings};

pub struct Tokens {
    pub prompt: Vec<u32>,
    /// Without the prefill.
    pub context: Vec<u32>,
    /// With the output.
    pub all: Vec<u32>,
}

impl Tokens {
    pub fn of(transcript: &Transcript) -> Self {
        let ids = |end| transcript.ids(0..end).collect();
        Self {
            prompt: ids(transcript.prompt_len()),
            context: ids(transcript.context_len()),
            all: ids(transcript.end()),
        }
    }

    fn stored(&self, capacity: usize) -> &[u32] {
        &self.all[..self.all.len().min(capacity)]
    }
}

fn common(a: &[u32], b: &[u32]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}

pub fn llama_cpp(requests: &[Tokens], capacity: usize) -> Vec<usize> {
    let mut slot: &[u32] = &[];
    let mut hits = vec![];
    for request in requests {
        hits.push(common(slot, &request.prompt).min(request.prompt.len() - 1));
        slot = request.stored(capacity.min(request.all.len() - 1));
    }
    hits
}

/// A node is known by the whole prefix that ends with it, and has a time of last use.
pub fn sglang(requests: &[Tokens], capacity: usize) -> Vec<usize> {
    let mut nodes: Vec<(&[u32], usize)> = vec![(&[], 0)];
    let mut hits = vec![];
    for (now, request) in requests.iter().enumerate() {
        let tokens = request.stored(capacity);
        let held = nodes.iter().map(|(prefix, _)| common(prefix, tokens)).max().unwrap_or(0);
        hits.push(held.min(request.prompt.len() - 1));

        nodes.retain(|(prefix, _)| ![&tokens[..held], tokens].contains(prefix));
        nodes.push((&tokens[..held], now));
        nodes.extend((held < tokens.len()).then_some((tokens, now)));
        nodes.iter_mut().filter(|(prefix, _)| tokens.starts_with(prefix)).for_each(|n| n.1 = now);

        loop {
            nodes.sort();
            let size: usize = nodes.windows(2).map(|w| w[1].0.len() - common(w[0].0, w[1].0)).sum();
            if size <= capacity {
                break;
            }
            let is_leaf =
                |&i: &usize| nodes.get(i + 1).is_none_or(|n| !n.0.starts_with(nodes[i].0));
            let oldest = (0..nodes.len()).filter(is_leaf).min_by_key(|&i| nodes[i].1);
            nodes.remove(oldest.expect("a leaf"));
        }
    }
    hits
}

/// The free queue, in which a block is known by the whole prefix that ends with it.
pub fn vllm(requests: &[Tokens], capacity: usize, block: usize) -> Vec<usize> {
    let pool = capacity / block;
    let mut queue: VecDeque<&[u32]> = VecDeque::new();
    let mut hits = vec![];
    for request in requests {
        let tokens = request.stored(pool * block);
        let blocks: Vec<_> = (1..=tokens.len() / block).map(|n| &tokens[..n * block]).collect();
        let is_ours = |known: &[u32]| tokens.starts_with(known);
        let held: Vec<usize> = queue.iter().filter(|it| is_ours(it)).map(|it| it.len()).collect();
        let matched = (1..=blocks.len()).take_while(|n| held.contains(&(n * block))).count();
        hits.push((matched * block).min(request.prompt.len() - 1) / block * block);

        queue.retain(|known| !is_ours(known));
        while queue.len() + tokens.len().div_ceil(block) > pool {
            queue.pop_front();
        }
        queue.extend(blocks.into_iter().rev());
    }
    hits
}

pub struct Marked<'a> {
    pub transcript: &'a Transcript,
    pub breakpoints: &'a [usize],
    pub tool_choice: &'a str,
    pub time: u64,
}

/// An entry is its tokens, the tool choice if it reaches into the messages, and when it was used.
pub fn anthropic(
    requests: &[Marked],
    minimum: usize,
    lookback: usize,
    lifetime: u64,
) -> Vec<usize> {
    let mut entries: Vec<((Vec<u32>, &str), u64)> = vec![];
    let mut hits = vec![];
    for request in requests {
        let blocks = request.transcript.context();
        let system = blocks.iter().find(|it| it.source == lab_trace::Source::System).expect("one");
        let key = |end: usize| {
            let choice = if end > system.end() { request.tool_choice } else { "" };
            (request.transcript.ids(0..end).collect::<Vec<_>>(), choice)
        };
        let in_reach = request.breakpoints.iter().flat_map(|&mark| {
            blocks.iter().rev().map(|it| it.end()).filter(move |&end| end <= mark).take(lookback)
        });
        entries.retain(|(_, used)| request.time - used < lifetime);
        let hit = in_reach.filter(|&end| entries.iter().any(|(it, _)| *it == key(end))).max();
        hits.push(hit.unwrap_or(0));

        let written = request.breakpoints.iter().copied().filter(|&end| end >= minimum);
        entries.extend(written.chain(hit).map(|end| (key(end), request.time)));
    }
    hits
}

/// An entry is its tokens, and when it was used.
pub fn openai(requests: &[Transcript], settings: &Settings) -> Vec<usize> {
    let lifetime = if settings.retention == Retention::TwelveHours { 43_200 } else { 1800 };
    let is_implicit = matches!(settings.breakpoints, Breakpoints::Rolling | Breakpoints::Automatic);
    let marks_system = matches!(settings.breakpoints, Breakpoints::Rolling | Breakpoints::System);
    let mut entries: Vec<(Vec<u32>, u64)> = vec![];
    let mut hits = vec![];
    for (request, now) in requests.iter().zip((0..).step_by(settings.pause.max(1) as usize)) {
        let ends_of = |kinds: &[Kind]| {
            let blocks = request.context().iter().filter(|it| kinds.contains(&it.block().kind()));
            blocks.map(|it| it.end()).rev().collect::<Vec<_>>()
        };
        let (system, last) = (ends_of(&[Kind::System])[0], ends_of(&[Kind::User, Kind::Result])[0]);
        let marks = [marks_system.then_some(system), is_implicit.then_some(last)];
        let mut looked_at: Vec<usize> = marks.into_iter().flatten().collect();
        if is_implicit {
            let earlier =
                ends_of(&[Kind::User, Kind::Result]).into_iter().filter(|&end| end < last);
            looked_at.extend(earlier.take(settings.lookback).chain([system]));
        }
        entries.retain(|(_, used)| now - used < lifetime);
        let key = |end: usize| request.ids(0..end).collect::<Vec<_>>();
        let is_stored = |&end: &usize| entries.iter().any(|(it, _)| *it == key(end));
        let hit = looked_at.into_iter().filter(is_stored).max();
        hits.push(hit.unwrap_or(0));

        let written = marks.into_iter().flatten().filter(|&end| end >= settings.minimum);
        entries.extend(written.chain(hit).map(|end| (key(end), now)));
    }
    hits
}

pub fn openai_legacy(requests: &[Tokens], settings: &Settings) -> Vec<usize> {
    let hit = |(now, request): (usize, &Tokens)| {
        let idle = |then: usize| (now - then) as u64 * u64::from(settings.pause.max(1));
        let live = (0..now).filter(|&then| idle(then) < settings.lifetime);
        let shared = live.map(|then| common(&requests[then].context, &request.context)).max();
        let rounded = shared.unwrap_or(0) / settings.interval * settings.interval;
        if rounded < settings.minimum { 0 } else { rounded }
    };
    requests.iter().enumerate().map(hit).collect()
}

/// A unit is known by all its tokens.
pub fn deepseek(requests: &[Tokens], interval: usize) -> Vec<usize> {
    let mut units: Vec<&[u32]> = vec![];
    let mut hits = vec![];
    for Tokens { context, all, .. } in requests {
        let whole = units.iter().filter(|unit| context.starts_with(unit)).map(|unit| unit.len());
        hits.push(whole.max().unwrap_or(0) / interval * interval);
        let shared = units.iter().map(|unit| common(unit, context)).max().unwrap_or(0);
        units.extend([&context[..shared], context, all]);
    }
    hits
}
