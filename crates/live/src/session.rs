use std::cell::{Cell, RefCell};
use std::ops::ControlFlow::{Break, Continue};
use std::rc::Rc;

use lab_agent::{Play, Question, Record, Run, probe};
use lab_prompt::{Exchange, Kind, Renderer, Vocabulary};
use lab_protocol::{Event, Job, LARGEST_FILE, Task};
use lab_settings::Link;
use lab_trace::{Author, Ending, Factor, Probe, Side, Usd};
use lab_wire::Stop;

use crate::caller::{Caller, Halt};
use crate::line::{Line, Network};
use crate::tape::Tape;

/// In bytes. It leaves room for the longest request that a provider takes.
const FULL_FILE: usize = LARGEST_FILE / 4 * 3;

/// The steps before a job's first.
pub struct Start {
    pub link: Link,
    pub records: Vec<Rc<Record>>,
}

impl Start {
    pub fn new(job: &Job, run: &Run) -> Self {
        let records = run.records().iter().take(job.step.saturating_sub(1) as usize);
        Self { link: Link::parse(&job.link).0, records: records.cloned().collect() }
    }

    pub(crate) fn play(&self) -> Result<Play, Halt> {
        Play::after(&self.link, &self.records).ok_or_else(cannot_replay)
    }

    /// With the factor, then without.
    pub(crate) fn sides(&self, factor: Factor, job: &Job) -> Result<[(Play, Question); 2], Halt> {
        self.play()?;
        if !probe::has(&self.link, &self.records, factor) {
            let (lack, remedy) = match factor {
                Factor::Errors => ("No call has failed", "a step after a failed call (\u{d7})"),
                Factor::Plan => ("No plan has been written", "a later step of a run with todo.md"),
            };
            let reason = format!(
                "{lack} before step {}, so both sides would be the same. Pick {remedy}.",
                job.step
            );
            return Err(Halt::Other(reason));
        }
        let side = |is_with| {
            probe::context(&self.link, &self.records, (factor, is_with), |it| job.target.serve(it))
                .ok_or_else(|| Halt::Other("The run cannot reach this step on both sides.".into()))
        };
        Ok([side(true)?, side(false)?])
    }
}

pub fn stopped(ending: &Ending) -> Halt {
    Halt::Other(ending.reason().unwrap_or_default())
}

fn cannot_replay() -> Halt {
    let reason = "This release would not have sent the run's earlier requests as they are on record, so \
                  it cannot go on from here. Start from step 1.";
    Halt::Other(reason.into())
}

/// A job at work. It can be dropped at any moment: what was paid for is already on the tape.
pub struct Session<'a, N> {
    pub job: &'a Job,
    pub start: Start,
    pub line: Line<'a, N>,
    /// Counts the tokens of a server that does not tell us its own.
    pub stand_in: Rc<dyn Vocabulary>,
    /// It holds the start's records, at least.
    pub tape: &'a RefCell<Tape>,
    pub spent: &'a Cell<Usd>,
    /// Called after each reply. Returns the size of the tape's file, in bytes.
    pub changed: &'a dyn Fn() -> usize,
}

impl<N: Network> Session<'_, N> {
    pub async fn work(self) -> Result<(), Halt> {
        let line = Line { ..self.line };
        let mut caller = Caller::new(line, self.job.cap, self.spent, self.stand_in.clone()).await?;
        match self.job.task {
            Task::Steps(count) => self.steps(&mut caller, count).await,
            Task::Probe(factor, samples) => self.probe(&mut caller, factor, samples).await,
        }
    }

    /// The agent loop, with a real model in the mock's place.
    async fn steps(&self, caller: &mut Caller<'_, N>, count: u32) -> Result<(), Halt> {
        let (mut play, target) = (self.start.play()?, &self.job.target);
        let mut counter = Renderer::new(self.stand_in.clone());
        caller.follow(self.start.records.last());
        for _ in 0..count {
            let mut question = match play.ask(target.serve(play.settings())) {
                Continue(question) => question,
                Break(ending) => return Err(stopped(&ending)),
            };
            if let Break(ending) = question.pieces(&mut counter) {
                return Err(stopped(&ending));
            }
            self.status(format!("Step {}: asking {}.", question.step, target.model));
            let masking = caller.fit(&mut play, &mut question);
            let (exchange, call, stop) = caller.call(&question, &masking, 0).await?;
            let shortfall = shortfall(&exchange, stop);

            let notices = std::mem::take(&mut question.notices);
            let author = Author::Real(Box::new(call));
            let (record, progress) = play.take(question, exchange, author, caller.vocabulary());
            self.line.memory.last_step.replace(Rc::downgrade(&record));
            let (ending, outcome) = match (progress, shortfall) {
                (Break(Ending::Finished), Some(halt)) => (Ending::Open, Some(Err(halt))),
                (Break(ending), _) => (ending, Some(Ok(()))),
                (Continue(()), _) => (Ending::Open, None),
            };
            self.write(|tape| {
                tape.run.link = self.start.link.clone();
                tape.run.trace.notices.extend(notices);
                tape.push(record);
                tape.end(ending, Some(&play));
            })?;
            if let Some(outcome) = outcome {
                return outcome;
            }
        }
        Ok(())
    }

    /// The sides take turns, so that a probe that is cut short still compares them. It goes on from
    /// the tape's last probe if that is the same one, unfinished.
    async fn probe(
        &self,
        caller: &mut Caller<'_, N>,
        factor: Factor,
        samples: u32,
    ) -> Result<(), Halt> {
        let (records, mut sides) = (&self.start.records, self.start.sides(factor, self.job)?);
        let mock = |(play, question): &(Play, Question)| Side {
            mock: probe::mock_picks(play, question, records),
            ..Side::default()
        };
        let (step, model) = (self.job.step, self.job.target.model.clone());
        let mut earlier = self.tape.borrow().run.trace.probes.clone();
        let is_unfinished = |it: &mut Probe| {
            (it.factor, it.step, &it.model) == (factor, step, &model)
                && it.sides[1].picks.len() < samples as usize
        };
        let mut result = earlier.pop_if(is_unfinished).unwrap_or_else(|| Probe {
            factor,
            step,
            model,
            date: String::new(),
            sides: sides.each_ref().map(mock),
        });

        let maskings = sides.each_mut().map(|(play, question)| caller.fit(play, question));
        let done: usize = result.sides.iter().map(|side| side.picks.len()).sum();
        for turn in done..2 * samples as usize {
            let (index, draw) = (turn % 2, turn as u32 / 2);
            self.status(format!("{}: sample {} of {samples}.", factor.sides()[index], draw + 1));
            let (exchange, call, _) = caller.call(&sides[index].1, &maskings[index], draw).await?;
            result.sides[index].picks.push(probe::pick(&exchange.reply, records));
            result.sides[index].request.get_or_insert(call.http);
            result.date = call.date;
            self.write(|tape| tape.run.trace.probes = [&earlier[..], &[result.clone()]].concat())?;
        }
        Ok(())
    }

    fn status(&self, mut text: String) {
        if self.spent.get() > Usd(0.0) {
            text += &format!(" {} of {} is spent.", self.spent.get(), self.job.cap);
        }
        self.line.network.tell(Event::Status(text));
    }

    fn write(&self, change: impl FnOnce(&mut Tape)) -> Result<(), Halt> {
        change(&mut self.tape.borrow_mut());
        let reason = "With every request on record, this run is nearly too large for a file that can be opened. Save it, and start another.";
        if (self.changed)() > FULL_FILE { Err(Halt::Other(reason.into())) } else { Ok(()) }
    }
}

/// Why a reply without a call is still no answer to the task.
fn shortfall(exchange: &Exchange, stop: Stop) -> Option<Halt> {
    let has = |kind| {
        exchange.reply.iter().any(|it| it.block.kind() == kind && !it.block.text().is_empty())
    };
    let reason = match stop {
        _ if has(Kind::Call) => return None,
        Stop::Ended if has(Kind::Text) => return None,
        Stop::Ended => "The reply was empty. Resume to have the model go on.",
        Stop::Declined => {
            "The model or its provider declined to answer. Edit the task, or choose another model."
        }
        Stop::OutOfTokens => {
            "The reply ran out of tokens. Resume with a higher \u{201c}Longest reply\u{201d}."
        }
    };
    Some(Halt::Other(reason.into()))
}
