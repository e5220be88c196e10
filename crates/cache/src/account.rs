//! Accounts for every token of one request.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::rc::Rc;

use lab_prompt::{Exchange, Renderer, Transcript};
use lab_trace::{Content, Miss, Provenance, Step, Stretch, TokenState, Tokens, counted};
use rustc_hash::{FxHashSet, FxHasher};

use crate::comparison::Comparison;
use crate::excerpt::change_at;
use crate::reason::Reason;
use crate::rules::{Earlier, Lookup, Sent};
use crate::scale::Scale;
use crate::{Rules, Tariff};

pub struct Account<'a> {
    /// The request that this one continues.
    pub previous: Option<&'a Sent>,
    /// The content hashes of tools that count as sent before.
    pub known_tools: &'a FxHashSet<u64>,
    pub rules: Rules,
    pub tariff: &'a Tariff,
}

impl Account<'_> {
    pub fn settle(
        self,
        exchange: Rc<Exchange>,
        renderer: &mut Renderer,
        serve: impl FnOnce(&Sent, Option<Earlier>) -> Lookup,
    ) -> (Step, Sent) {
        let transcript = Rc::new(renderer.transcript(&exchange, self.rules.layout()));
        let old_blocks = self.previous.map_or(&[][..], |sent| sent.transcript.context());
        let comparison = Comparison::new(old_blocks, transcript.context());
        let earlier = self.previous.map(|sent| {
            let limit = comparison.changed_by().unwrap_or(sent.transcript.context_len());
            let limit = limit.min(transcript.context_len());
            Earlier { sent, kept: transcript.first_difference(sent.transcript.pieces(), 0..limit) }
        });
        let is_guessed = exchange.request.server.is_some() && exchange.output_ids.is_none();
        let scale =
            if is_guessed { scale(&exchange, &transcript, earlier) } else { Scale::default() };
        let mut sent = Sent { exchange, transcript: transcript.clone(), scale };

        let lookup = serve(&sent, earlier);
        if let Some(count) = lookup.read_count.filter(|_| is_guessed) {
            sent.scale.fix(lookup.read, count);
        }
        let stretches = stretches(&sent, &lookup, &comparison.resent(self.known_tools));
        let usage = self.tariff.usage(&sent, &lookup, &stretches);
        let miss = earlier
            .filter(|_| usage.again > Tokens(0))
            .map(|earlier| diagnose(&transcript, earlier, &lookup, &comparison));
        let is_estimated = is_guessed || self.rules.is_hosted();
        let step = Step {
            usage,
            counts: if is_estimated { Provenance::Estimated } else { Provenance::Exact },
            stretches,
            breakpoints: lookup.breakpoints,
            tool: sent.reply.iter().find_map(|part| part.block.called()).map(String::from),
            failed: sent.failed,
            miss,
            live: None,
            logged: None,
            contents: contents(&sent),
            fingerprint: fingerprint(&sent),
        };
        (step, sent)
    }
}

fn contents(Sent { transcript, scale, .. }: &Sent) -> [Tokens; Content::ALL.len()] {
    let mut contents = [Tokens(0); Content::ALL.len()];
    for piece in transcript.pieces() {
        let in_prompt = piece.start..piece.end().min(transcript.prompt_len());
        contents[piece.block().kind().content() as usize].0 += scale.between(&in_prompt) as u64;
    }
    contents
}

fn fingerprint(exchange: &Exchange) -> u64 {
    let mut hasher = FxHasher::default();
    exchange.request.mask.hash(&mut hasher);
    exchange
        .request
        .parts()
        .chain(&exchange.reply)
        .for_each(|it| hasher.write_u64(it.block.as_ref().hash()));
    hasher.finish()
}

/// Made of reported totals alone: a prediction never sees a reported cache read.
fn scale(exchange: &Exchange, transcript: &Transcript, earlier: Option<Earlier>) -> Scale {
    let earlier = earlier.filter(|it| it.sent.request.server == exchange.request.server);
    let mut scale = earlier.map(|it| it.sent.scale.up_to(it.kept)).unwrap_or_default();
    let (context, prompt) = (transcript.context_len(), transcript.prompt_len());
    if let Some(Tokens(total)) = exchange.reported.prompt {
        scale.fix(context, (total as usize).saturating_sub(prompt - context));
    }
    scale
}

/// The state of every token of the prompt. `resent` is in order of its starts.
fn stretches(sent: &Sent, lookup: &Lookup, resent: &[Range<usize>]) -> Vec<Stretch> {
    let mut stretches: Vec<Stretch> = Vec::new();
    let mut extend_to = |end: usize, state: TokenState| {
        let start = stretches.last().map_or(0, |last| last.tokens.end);
        match stretches.last_mut() {
            _ if end <= start => {}
            Some(last) if last.state == state => last.tokens.end = end,
            _ => stretches.push(Stretch { state, tokens: start..end, count: Tokens(0) }),
        }
    };
    extend_to(lookup.read, TokenState::Cached);
    extend_to(lookup.rounding.start, TokenState::Again);
    extend_to(lookup.rounding.end, TokenState::Rounded);
    for range in resent {
        extend_to(range.start, TokenState::New);
        extend_to(range.end, TokenState::Again);
    }
    extend_to(sent.transcript.prompt_len(), TokenState::New);
    for Stretch { tokens, count, .. } in &mut stretches {
        *count = sent.scale.between(tokens).into();
    }
    stretches
}

fn diagnose(now: &Transcript, earlier: Earlier, lookup: &Lookup, comparison: &Comparison) -> Miss {
    let (reason, change) = match &lookup.obstacle {
        Some(obstacle) => (obstacle.clone(), None),
        None => (
            // With the same blocks, only their share of the template can differ.
            comparison
                .reason()
                .unwrap_or_else(|| Reason::Rewritten { place: now.piece_at(earlier.kept).label() }),
            Some(change_at(&earlier.sent.transcript, now, earlier.kept)),
        ),
    };
    let first_uncached = now.piece_at(lookup.read);
    let consequence = match &change {
        Some(change) => reach_of_change(change.token, lookup),
        None => format!(
            "The miss starts at token {}, in {}.",
            Tokens::from(lookup.read),
            first_uncached.label()
        ),
    };
    let explanation = format!("{reason} {consequence}");
    Miss {
        cause: reason.cause(),
        token: lookup.read,
        source: first_uncached.source,
        place: reason.place(),
        change,
        explanation,
    }
}

/// Says where a change lies, and why the hit ended where it did.
fn reach_of_change(position: usize, lookup: &Lookup) -> String {
    let [changed, read] = [position, lookup.read].map(Tokens::from);
    let rest = match (read.cmp(&changed), lookup.out_of_reach.map(Tokens::from)) {
        (Ordering::Equal, _) => ", and every later token depends on it.".into(),
        (Ordering::Greater, _) => format!(
            ". This cache still held an older request with the same start, up to token {read}. \
             A cache with one slot would have lost that too."
        ),
        (Ordering::Less, Some(entry)) => format!(
            ". An entry ends at token {entry}, but it lies beyond the lookback, so only {read} were read."
        ),
        (Ordering::Less, None) => {
            format!(
                ". This cache serves only whole entries, so it read {}.",
                counted(read.0, "token")
            )
        }
    };
    format!("The first difference is at token {changed}{rest}")
}
