//! One question to a real model, from fitting the mask to reading the reply.

use std::cell::Cell;
use std::fmt::{self, Display, Formatter};
use std::rc::Rc;

use jiff::Timestamp;
use lab_agent::{Play, Question, Record, tariff};
use lab_prompt::{Block, Exchange, Kind, Marker, Part, Renderer, Request, Vocabulary, parse_reply};
use lab_settings::Api;
use lab_trace::{Call, Source, Usd};
use lab_wire::completion::{self, Drawn, Token};
use lab_wire::{Fault, Grammar, Masking, Reply, Sampling, Stop, Trouble};
use xxhash_rust::xxh32::xxh32;

use crate::estimate::most_tokens;
use crate::learned::{Learned, UNKNOWN};
use crate::line::{Line, Network};
use crate::odds::odds;

const HOTTEST: f64 = 2.0;

/// Why a job ended early.
#[derive(Debug)]
pub enum Halt {
    Fault(Fault),
    Cap { cap: Usd, spent: Usd, next: Usd },
    Other(String),
}

impl From<Fault> for Halt {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

impl Display for Halt {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Fault(Fault { trouble, detail }) if detail.is_empty() => write!(f, "{trouble}"),
            Self::Fault(Fault { trouble, detail }) => write!(f, "{trouble}\n{detail}"),
            Self::Cap { cap, spent, next } => write!(
                f,
                "The spend cap of {cap} allows no more: {spent} is spent, and the next request could cost \
                 {next} at worst. Raise the cap, or lower \u{201c}Longest reply\u{201d} under \u{201c}Rules, \
                 abilities and prices\u{201d}."
            ),
            Self::Other(reason) => f.write_str(reason),
        }
    }
}

pub struct Caller<'a, N> {
    pub line: Line<'a, N>,
    pub cap: Usd,
    /// A request that may have been billed counts at its worst until the server says otherwise.
    pub spent: &'a Cell<Usd>,
    /// The server's, where it takes token ids.
    learned: Rc<Learned>,
    /// As in [`Request::server`].
    server: Rc<str>,
    /// Whether the next request asks llama-server to forget what its slot holds.
    clears_slot: bool,
    renderer: Renderer,
}

impl<'a, N: Network> Caller<'a, N> {
    /// `stand_in` counts the tokens of a server that does not tell us its own.
    pub async fn new(
        line: Line<'a, N>,
        cap: Usd,
        spent: &'a Cell<Usd>,
        stand_in: Rc<dyn Vocabulary>,
    ) -> Result<Self, Fault> {
        let learned = Rc::new(Learned::default());
        let takes_ids = line.target.api == Api::Completion;
        let renderer = Renderer::new(if takes_ids { learned.clone() } else { stand_in });
        let server = line.target.server().into();
        let caller = Self { line, cap, spent, learned, server, clears_slot: false, renderer };
        for marker in Marker::ALL.into_iter().filter(|_| takes_ids) {
            match caller.tokenize(marker.text(), true).await?[..] {
                [Token { id, .. }] => caller.learned.learn_marker(marker, id),
                _ => return Err(Fault::new(Trouble::NotChatMl, "")),
            }
        }
        Ok(caller)
    }

    /// A prediction is exact only if we know what the slot holds. So unless that is still the `last`
    /// step, the slot is cleared, and goes by a new name from which the ledger learns that.
    pub fn follow(&mut self, last: Option<&Rc<Record>>) {
        let held = self.line.memory.last_step.borrow().upgrade();
        let name = &self.server;
        let is_held = |last: &&Rc<Record>| held.as_ref().is_some_and(|held| Rc::ptr_eq(held, last));
        match last.filter(is_held).and_then(|last| last.exchange.unpack().request.server) {
            _ if self.line.target.api != Api::Completion => {}
            Some(server) if server.starts_with(&**name) => self.server = server,
            _ => {
                self.server = format!("{name}, cleared at {}", self.line.network.now()).into();
                self.clears_slot = true;
            }
        }
    }

    pub fn vocabulary(&self) -> Rc<dyn Vocabulary> {
        self.renderer.vocabulary().clone()
    }

    /// Makes the question one that the target takes, by a reminder where need be.
    pub fn fit(&self, play: &mut Play, question: &mut Question) -> Masking {
        let masking = Masking::new(&question.request, self.line.target);
        // A request that ends with the model's own words is a prefill, which most models refuse.
        let last = question.request.messages.last().map(|part| part.source);
        let nudge =
            || matches!(last, Some(Source::Reply(_))).then(|| "Go on with the task.".into());
        if let Some(text) = masking.words.clone().or_else(nudge) {
            play.remind(question, text);
        }
        masking
    }

    /// `draw` tells the samples of one question apart.
    pub async fn call(
        &mut self,
        question: &Question,
        masking: &Masking,
        draw: u32,
    ) -> Result<(Exchange, Call, Stop), Halt> {
        let (target, Question { step, settings, .. }) = (self.line.target, question);
        let request = Request {
            mask: masking.sent.clone(),
            is_prefilled: target.api == Api::Completion,
            server: Some(self.server.clone()),
            ..question.request.clone()
        };
        let seed = [settings.seed, u64::from(*step), u64::from(draw)].map(u64::to_le_bytes);
        // llama-server reads the largest seed as "any".
        let seed = xxh32(seed.as_flattened(), 0) >> 1;
        let sampling = Sampling { temperature: settings.temperature.min(HOTTEST), seed };

        let (http, prefill, grammar) = if request.is_prefilled {
            self.learn(&request).await?;
            let prompt = self.renderer.prompt(&request);
            let grammar = Grammar::new(&request, &prompt.prefill);
            let http = completion::encode(
                &prompt.ids,
                grammar.as_ref(),
                std::mem::take(&mut self.clears_slot),
                target,
                sampling,
            );
            (http, prompt.prefill, grammar)
        } else {
            (lab_wire::encode(&request, target, sampling)?, String::new(), None)
        };

        let (tariff, before) = (tariff(settings), self.spent.get());
        let (most_in, most_out) = most_tokens(&request, target, &mut self.renderer);
        let worst = tariff.worst_case(&request, most_in, most_out);
        if before + worst > self.cap {
            return Err(Halt::Cap { cap: self.cap, spent: before, next: worst });
        }
        let may_be_billed = |it| self.spent.set(if it { before + worst } else { before });
        let (mut reply, first_token) = self.line.stream(&http, &may_be_billed).await?;
        let time = self.line.network.now() - first_token.0;

        let mut exchange =
            Exchange { reported: reply.reported, ..Exchange::new(time as u64, request, vec![]) };
        let known = tariff.reported_cost(&exchange).unwrap_or_else(|| {
            let (prompt, output) = (reply.reported.prompt, reply.reported.output);
            tariff.worst_case(
                &exchange.request,
                prompt.unwrap_or(most_in),
                output.unwrap_or(most_out),
            )
        });
        self.spent.set(before + known);

        if exchange.request.is_prefilled {
            let bytes: Vec<u8> =
                reply.drawn.iter().flat_map(|it| &it.token.bytes).copied().collect();
            reply.blocks = parse_reply(&(prefill + &String::from_utf8_lossy(&bytes)));
            exchange.output_ids = Some(self.output_ids(&reply.drawn).await);
        }
        if reply.blocks.is_empty() {
            reply.blocks.push(Block::new(Kind::Text, ""));
        }
        exchange.reply =
            reply.blocks.iter().map(|it| Part::new(Source::Reply(*step), it.clone())).collect();
        let date = Timestamp::from_second(time as i64).unwrap_or_default().to_string();
        let call = Call {
            provider: target.provider().text("label").unwrap_or_default().into(),
            model: target.model.clone(),
            date: format!("{date:.10}"),
            http,
            first_token,
            enforcement: masking.enforcement,
            means: masking.means.into(),
            notes: notes(&reply),
            odds: odds(&reply.drawn, grammar.as_ref(), &*self.learned),
        };
        Ok((exchange, call, reply.stop))
    }

    /// Has the server tokenise each text of the request that it has not told us yet.
    async fn learn(&self, request: &Request) -> Result<(), Fault> {
        Renderer::new(self.learned.clone()).prompt(request);
        for text in self.learned.take_missing() {
            self.learned.learn_text(&text, &self.tokenize(&text, false).await?);
        }
        Ok(())
    }

    async fn tokenize(&self, text: &str, is_marker: bool) -> Result<Vec<Token>, Fault> {
        let answer =
            self.line.json(&completion::tokenize(text, is_marker, self.line.target)).await?;
        let tokens = completion::read_tokens(&answer).filter(|tokens| !tokens.is_empty());
        tokens.ok_or_else(|| Fault::new(Trouble::Unreadable, &answer.to_string()))
    }

    /// Ids that the stream left out are those of the usual spelling, if that fits what it did send.
    /// If not, the next prompt, which has the usual spelling, parts from the reply there anyway.
    async fn output_ids(&self, drawn: &[Drawn]) -> Vec<u32> {
        let mut ids = vec![];
        for Drawn { token, unsent, .. } in drawn {
            let mut tokens = vec![token.clone()];
            if *unsent > 0 {
                let usual = self.tokenize(&String::from_utf8_lossy(&token.bytes), false).await;
                let fits = |it: &Vec<Token>| it.len() == unsent + 1 && it[*unsent].id == token.id;
                tokens =
                    usual.ok().filter(fits).unwrap_or_else(|| unknown_spelling(token, *unsent));
            }
            ids.extend(self.learned.learn_tokens(&tokens));
        }
        ids
    }
}

/// The last token gets all the bytes, under an id that no vocabulary has.
fn unknown_spelling(token: &Token, unsent: usize) -> Vec<Token> {
    let mut tokens = vec![Token { id: UNKNOWN, bytes: vec![], probability: None }; unsent];
    tokens.push(Token { id: xxh32(&token.bytes, 0) | 1 << 31, ..token.clone() });
    tokens
}

fn notes(reply: &Reply) -> Vec<String> {
    let is_malformed = |block: &Rc<Block>| block.kind() == Kind::Call && block.call().is_none();
    let notes = [
        (
            reply.stop == Stop::OutOfTokens,
            "The reply was cut off at its longest allowed length, or by a full context. Raise \
             \u{201c}Longest reply\u{201d} if the model needs more room.",
        ),
        (reply.stop == Stop::Declined, "The model or its provider declined to answer."),
        (
            reply.blocks.iter().any(is_malformed),
            "A call was malformed, so it was not run. The model is told so at the next step and can \
             try again; if it keeps failing, use a stronger model.",
        ),
        (
            reply.dropped_thinking,
            "The provider dropped earlier thinking, because the context before it had changed.",
        ),
    ];
    notes.into_iter().filter(|note| note.0).map(|note| note.1.into()).collect()
}
