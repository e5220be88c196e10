//! Rewrites a log's requests as a mended agent would have sent them. The replies stay as they were.

use std::rc::Rc;

use indexmap::IndexMap;
use lab_cache::Rules;
use lab_prompt::{Block, Kind, Lifetime, Part, Request, shape, sort_keys};
use lab_trace::{Cause, Remedy};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Log;
use crate::serving::Serving;

/// Those that can address a cause under these rules.
pub fn for_cause(cause: Cause, request: &Request, serving: &Serving) -> Vec<Remedy> {
    let marks = serving.lifetimes().map(|_| Remedy::Breakpoints);
    match cause {
        Cause::VolatileValue => vec![Remedy::Freeze],
        Cause::KeyOrder => vec![Remedy::SortKeys],
        Cause::ToolsReordered => vec![Remedy::SortTools],
        Cause::ToolsChanged => vec![Remedy::KeepTools],
        Cause::SettingChanged => vec![Remedy::KeepSettings],
        Cause::WindowSlid => vec![Remedy::KeepHistory],
        Cause::HistoryEdited => [Remedy::KeepHistory].into_iter().chain(marks).collect(),
        Cause::NoBreakpoint | Cause::BreakpointMisplaced => marks.into_iter().collect(),
        Cause::Expired if !request.lifetime().is_some_and(Lifetime::is_long) => {
            vec![Remedy::Lengthen]
        }
        _ => vec![],
    }
}

pub struct Mender<'a> {
    log: &'a Log,
    remedies: &'a [Remedy],
    /// By conversation: each tool that it ever has, as first defined.
    tools: FxHashMap<u32, IndexMap<&'a str, &'a Part>>,
    /// By the hash of the block as logged.
    sorted: FxHashMap<u64, Rc<Block>>,
}

impl<'a> Mender<'a> {
    pub fn new(log: &'a Log, remedies: &'a [Remedy]) -> Self {
        let mut tools = FxHashMap::<u32, IndexMap<_, _>>::default();
        let entries = log.entries.iter().zip(&log.threads.conversations);
        for (entry, &conversation) in entries.filter(|_| remedies.contains(&Remedy::KeepTools)) {
            for tool in &entry.request().tools {
                tools
                    .entry(conversation)
                    .or_default()
                    .entry(tool.block.tool_name().unwrap_or_default())
                    .or_insert(tool);
            }
        }
        Self { log, remedies, tools, sorted: FxHashMap::default() }
    }

    /// All that comes before the choice of a cache. `parent` is the request that it continues, as mended.
    pub fn mend_text(&mut self, index: usize, request: &mut Request, parent: Option<&Request>) {
        let has = |remedy| self.remedies.contains(&remedy);
        // A side call may differ on purpose.
        let parent = parent.filter(|_| !self.log.threads.is_side_call(index));
        if let Some(parent) = parent.filter(|_| has(Remedy::KeepSettings)) {
            request.parameters.clone_from(&parent.parameters);
        }
        if let Some(all) = self.tools.get(&self.log.threads.conversations[index]) {
            let marker = request.tools.iter().find_map(|tool| tool.breakpoint);
            request.tools =
                all.values().map(|&tool| Part { breakpoint: None, ..tool.clone() }).collect();
            mark_last(&mut request.tools, marker);
        }
        if has(Remedy::SortTools) {
            let marker = request.tools.iter_mut().filter_map(|tool| tool.breakpoint.take()).last();
            request.tools.sort_by(|a, b| a.block.tool_name().cmp(&b.block.tool_name()));
            mark_last(&mut request.tools, marker);
        }
        for Part { block, .. } in request.parts_mut().filter(|_| has(Remedy::SortKeys)) {
            let sorted = || Block::new(block.kind(), sort_keys(block.text()));
            *block = self.sorted.entry(block.hash()).or_insert_with(sorted).clone();
        }
        let Some(parent) = parent else { return };
        if has(Remedy::Freeze) {
            freeze(request, parent);
        }
        if let Some(logged) = self.log.threads.parents[index].filter(|_| has(Remedy::KeepHistory)) {
            let [then, now] = [logged, index].map(|it| self.log.entries[it].request());
            keep_history(request, parent, newly_added(then, now));
        }
    }

    /// Returns the rules, which a longer lifetime can be part of.
    pub fn mend_markers(
        &self,
        index: usize,
        request: &mut Request,
        parent: Option<&Request>,
        serving: &Serving,
    ) -> Rules {
        let has = |remedy| self.remedies.contains(&remedy);
        let Some([short, long]) = serving.lifetimes() else {
            return match serving.rules {
                Rules::OpenAiLegacy { minimum, interval, .. } if has(Remedy::Lengthen) => {
                    Rules::OpenAiLegacy { minimum, interval, lifetime: 86_400 }
                }
                rules => rules,
            };
        };
        if has(Remedy::Breakpoints) {
            let heir = self.log.threads.heirs[index].filter(|_| !has(Remedy::KeepHistory));
            let passing = heir.map_or(0, |heir| {
                passing_blocks(self.log.entries[index].request(), self.log.entries[heir].request())
            });
            place_breakpoints(request, parent, passing, request.lifetime().unwrap_or(short));
        }
        if has(Remedy::Lengthen) {
            request.automatic_breakpoint = request.automatic_breakpoint.and(Some(long));
            request.parts_mut().for_each(|part| part.breakpoint = part.breakpoint.and(Some(long)));
        }
        serving.rules
    }
}

fn mark_last(parts: &mut [Part], marker: Option<Lifetime>) {
    if let Some(last) = parts.last_mut() {
        last.breakpoint = marker;
    }
}

/// Gives each line that differs only in its values the parent's text, for as long as the two run alike.
fn freeze(request: &mut Request, parent: &Request) {
    let freeze_all = |ours: &mut [Part], theirs: &[Part]| {
        for (Part { block, .. }, old) in ours.iter_mut().zip(theirs.iter().map(|part| &part.block))
        {
            // A call with other numbers in it is another step, as after a window has slid.
            if block.kind() != old.kind() || block.kind().is_reply() && block.hash() != old.hash() {
                return;
            }
            if block.hash() == old.hash() || block.shape() == old.shape() {
                *block = old.clone();
                continue;
            }
            let mut old_lines = old.text().split_inclusive('\n');
            let frozen =
                |line| old_lines.next().filter(|old| shape(old) == shape(line)).unwrap_or(line);
            *block = Block::new(
                block.kind(),
                block.text().split_inclusive('\n').map(frozen).collect::<String>(),
            );
        }
    };
    freeze_all(std::slice::from_mut(&mut request.system), std::slice::from_ref(&parent.system));
    freeze_all(&mut request.tools, &parent.tools);
    // Among lone requests, each question is a new one.
    let shared = if request.messages.iter().any(|it| it.block.kind().is_reply()) {
        usize::MAX
    } else {
        request.split_messages().0.len()
    };
    freeze_all(&mut request.messages, &parent.messages[..shared.min(parent.messages.len())]);
}

/// How many of `now`'s last messages are new: those from its first reply on that follows all of `then`'s.
fn newly_added(then: &Request, now: &Request) -> usize {
    let is_reply = |part: &Part| part.block.kind().is_reply();
    let old: FxHashSet<_> =
        then.messages.iter().filter(|it| is_reply(it)).map(|it| it.block.content_hash()).collect();
    let after_old = now
        .messages
        .iter()
        .rposition(|it| old.contains(&it.block.content_hash()))
        .map_or(0, |at| at + 1);
    let rest = &now.messages[after_old..];
    let fresh = rest.iter().position(is_reply).map(|at| rest.len() - at);
    fresh.unwrap_or(now.messages.len().saturating_sub(then.messages.len()))
}

fn keep_history(request: &mut Request, parent: &Request, added: usize) {
    let system_markers: Vec<_> =
        request.split_messages().0.iter().map(|part| part.breakpoint).collect();
    let kept =
        parent.messages.iter().zip(system_markers.into_iter().chain(std::iter::repeat(None)));
    let kept = kept.map(|(part, breakpoint)| Part { breakpoint, ..part.clone() });
    let marker = request.split_messages().1.iter().rev().find_map(|part| part.breakpoint);
    request.messages.splice(..request.messages.len() - added, kept);
    request.system.block = parent.system.block.clone();
    mark_last(&mut request.messages, marker);
}

/// How many blocks at the end of a request the next one no longer has.
fn passing_blocks(request: &Request, next: &Request) -> usize {
    let kept: FxHashSet<_> = next.messages.iter().map(|part| part.block.content_hash()).collect();
    let last_turn = request
        .messages
        .iter()
        .rev()
        .take_while(|part| matches!(part.block.kind(), Kind::User | Kind::System));
    last_turn.take_while(|part| !kept.contains(&part.block.content_hash())).count()
}

fn place_breakpoints(
    request: &mut Request,
    parent: Option<&Request>,
    passing: usize,
    lifetime: Lifetime,
) {
    request.automatic_breakpoint = None;
    request.parts_mut().for_each(|part| part.breakpoint = None);
    let system_end = request.split_messages().0.len().checked_sub(1);
    let last_marked =
        parent.and_then(|it| it.messages.iter().rposition(|part| part.breakpoint.is_some()));
    let last_kept = request.messages.len().checked_sub(passing + 1);
    request.system.breakpoint = system_end.is_none().then_some(lifetime);
    for index in [system_end, last_marked.min(last_kept), last_kept].into_iter().flatten() {
        request.messages[index].breakpoint = Some(lifetime);
    }
}
