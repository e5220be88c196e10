//! Requests to one endpoint: the key, retries, and what an answer's status means.

use std::cell::{Cell, RefCell};
use std::rc::Weak;

use jiff::fmt::rfc2822::DateTimeParser;
use lab_agent::Record;
use lab_protocol::{Event, Key};
use lab_settings::Target;
use lab_trace::{Http, Seconds};
use lab_wire::{Fault, Reply, Stream, Trouble, model_list, read_models};
use serde_json::Value;

const RETRIES: i32 = 2;
/// In seconds. Rather than wait longer by itself, a job stops and says how long.
const LONGEST_WAIT: f64 = 120.0;
/// In bytes, of an answer that is read whole.
const LONGEST_ANSWER: usize = 256 << 20;

/// The world outside. Dropping a future or a body must abort its request.
#[expect(async_fn_in_trait, reason = "a worker has one thread")]
pub trait Network {
    type Body;

    /// Fails only if no answer came.
    async fn send(&self, http: &Http, key: &Key) -> Result<(Head, Self::Body), Trouble>;

    /// `None` at the end.
    async fn read(&self, body: &mut Self::Body) -> Result<Option<Vec<u8>>, Trouble>;

    async fn sleep(&self, seconds: f64);

    /// Seconds since 1970.
    fn now(&self) -> f64;

    fn tell(&self, event: Event);
}

pub struct Head {
    pub status: u16,
    pub retry_after: Option<String>,
}

pub struct Line<'a, N> {
    pub network: &'a N,
    pub target: &'a Target,
    pub key: &'a Key,
    pub memory: &'a Memory,
}

/// What is known of an endpoint from one job to the next.
#[derive(Default)]
pub struct Memory {
    /// The time before which it asked not to be called.
    not_before: Cell<f64>,
    /// The last that it was sent, if that was a step of a run and came to its end.
    pub(crate) last_step: RefCell<Weak<Record>>,
}

impl<N: Network> Line<'_, N> {
    pub async fn models(&self) -> Result<Vec<String>, Fault> {
        let list = self.json(&model_list(self.target)).await?;
        read_models(&list).ok_or_else(|| Fault::new(Trouble::Unreadable, &list.to_string()))
    }

    pub(crate) async fn json(&self, http: &Http) -> Result<Value, Fault> {
        let (mut body, _) = self.open(http, &|_| {}).await?;
        let text = self.text(&mut body).await?;
        text.parse().map_err(|_| Fault::new(Trouble::Unreadable, &text))
    }

    /// Also returns the wait for the first text. `may_be_billed` hears of each attempt when it is
    /// sent, and again if it is turned away.
    pub(crate) async fn stream(
        &self,
        http: &Http,
        may_be_billed: &dyn Fn(bool),
    ) -> Result<(Reply, Seconds), Fault> {
        self.memory.last_step.take();
        let (mut body, sent_at) = self.open(http, may_be_billed).await?;
        let (mut stream, mut first_text) = (Stream::new(self.target), None);
        let redact = |text: &str| self.key.redact(text);
        let broken = loop {
            let bytes = match self.network.read(&mut body).await {
                Ok(Some(bytes)) => bytes,
                end => break end.err(),
            };
            let added = stream.feed(&bytes, redact)?;
            if !added.is_empty() {
                first_text.get_or_insert(self.network.now());
                self.network.tell(Event::Wrote(added));
            }
        };
        // A connection that breaks after the last event has lost nothing.
        let reply =
            stream.finish(redact).map_err(|it| broken.map_or(it, |it| Fault::new(it, "")))?;
        Ok((reply, Seconds(first_text.unwrap_or_else(|| self.network.now()) - sent_at)))
    }

    /// The body of a successful answer, and the time at which it was asked for.
    async fn open(
        &self,
        http: &Http,
        may_be_billed: &dyn Fn(bool),
    ) -> Result<(N::Body, f64), Fault> {
        let mut retries = 0;
        loop {
            self.wait_for_turn().await?;
            let sent_at = self.network.now();
            may_be_billed(true);
            let answer = self.network.send(http, self.key).await;
            let is_success = |(head, _): &(Head, _)| (200..300).contains(&head.status);
            may_be_billed(answer.as_ref().map_or_else(|it| *it == Trouble::Silent, is_success));
            let (head, mut body) = match answer.map_err(|it| self.no_answer(it))? {
                answer if is_success(&answer) => return Ok((answer.1, sent_at)),
                answer => answer,
            };

            let fault =
                Fault::of_status(head.status, &self.text(&mut body).await.unwrap_or_default());
            if !matches!(fault.trouble, Trouble::RateLimited | Trouble::Overloaded) {
                return Err(fault);
            }
            let now = self.network.now();
            let asked = head.retry_after.and_then(|header| retry_time(&header, now));
            self.memory.not_before.set(asked.unwrap_or(now + 2f64.powi(retries)));
            if retries == RETRIES {
                return Err(fault);
            }
            retries += 1;
        }
    }

    async fn wait_for_turn(&self) -> Result<(), Fault> {
        let wait = self.memory.not_before.get() - self.network.now();
        if wait > LONGEST_WAIT {
            let detail = format!("The server asks for a pause of {:.0} more minutes.", wait / 60.0);
            return Err(Fault::new(Trouble::RateLimited, &detail));
        }
        if wait > 0.0 {
            let status = format!(
                "The server is busy or limits the rate. Trying again in {:.0} s.",
                wait.ceil()
            );
            self.network.tell(Event::Status(status));
            self.network.sleep(wait).await;
        }
        Ok(())
    }

    fn no_answer(&self, trouble: Trouble) -> Fault {
        let remedy =
            self.target.provider().text("remedy").filter(|_| trouble == Trouble::Unreachable);
        Fault::new(trouble, remedy.unwrap_or_default())
    }

    async fn text(&self, body: &mut N::Body) -> Result<String, Fault> {
        let mut bytes = vec![];
        while let Some(chunk) = self.network.read(body).await.map_err(|it| Fault::new(it, ""))? {
            bytes.extend(chunk);
            if bytes.len() > LONGEST_ANSWER {
                return Err(Fault::new(Trouble::Unreadable, "The answer is far too long."));
            }
        }
        Ok(self.key.redact(&String::from_utf8_lossy(&bytes)))
    }
}

/// `Retry-After` is seconds or a date.
fn retry_time(header: &str, now: f64) -> Option<f64> {
    let date = || Some(DateTimeParser::new().parse_timestamp(header).ok()?.as_second() as f64);
    header.trim().parse().ok().filter(|it: &f64| it.is_finite()).map(|it| now + it).or_else(date)
}
