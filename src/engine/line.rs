//! What the worker has been sent, and what waits for its turn.

use js_sys::Uint8Array;
use lab_protocol::{Order, ToWorker, Trials};
use lab_trace::{Outcome, Query, Survey};
use leptos::prelude::*;
use web_sys::Worker;

use super::Client;

#[derive(Default)]
pub struct Line {
    pub worker: Option<Worker>,
    /// Tells it from earlier ones, and from those of other tabs.
    pub name: String,
    /// When the last ones died.
    pub deaths: Vec<f64>,
    pub client: Option<Client>,
    pub takes_orders: bool,
    pub is_ready: bool,
    pub asked: Option<Query>,
    pub waiting: Option<Query>,
    pub orders: Vec<Order>,
    /// What is left of the experiment, and who hears of its outcomes.
    pub experiment: Option<(Trials, Callback<Vec<Vec<Outcome>>>)>,
    /// Those that the worker is at.
    pub trials_asked: Option<Trials>,
    /// The last was asked for last, and goes first.
    pub surveys: Vec<Survey>,
    pub survey_asked: bool,
    /// The one that the worker is at was dropped meanwhile.
    pub is_survey_stale: bool,
}

impl Line {
    pub fn flush(&mut self) {
        let Some(worker) = self.worker.as_ref().filter(|_| self.is_ready) else { return };
        let send = |message: ToWorker| {
            let bytes = postcard::to_allocvec(&message).expect("plain data");
            worker.post_message(&Uint8Array::from(bytes.as_slice())).expect("bytes can be sent");
        };
        self.orders.drain(..).for_each(|order| send(ToWorker::Order(Box::new(order))));
        if self.asked.is_none() {
            self.asked = self.waiting.take().inspect(|query| send(ToWorker::Query(query.clone())));
        }
        if let (None, Some((trials, _))) = (&self.trials_asked, &self.experiment) {
            send(ToWorker::Trials(trials.clone()));
            self.trials_asked = Some(trials.clone());
        }
        if let Some(survey) = self.surveys.last().filter(|_| !self.survey_asked) {
            send(ToWorker::Survey(Box::new(survey.clone())));
            self.survey_asked = true;
        }
    }

    /// Returns it if it is complete, and still wanted.
    pub fn take_back(&mut self, survey: Survey) -> Option<Survey> {
        self.survey_asked = false;
        let is_stale = std::mem::take(&mut self.is_survey_stale);
        let index = self
            .surveys
            .iter()
            .position(|it| it.subject == survey.subject)
            .filter(|_| !is_stale)?;
        self.surveys[index] = survey;
        self.surveys[index].is_complete().then(|| self.surveys.remove(index))
    }

    /// Returns who should hear of these seeds, unless their experiment has since been replaced.
    pub fn count_off(&mut self, seeds: u64) -> Option<Callback<Vec<Vec<Outcome>>>> {
        let asked = self.trials_asked.take()?;
        let (mut trials, listener) = self.experiment.take_if(|(trials, _)| *trials == asked)?;
        (trials.first_seed, trials.seeds) =
            (trials.first_seed.wrapping_add(seeds), trials.seeds - seeds);
        self.experiment = (trials.seeds > 0).then_some((trials, listener));
        Some(listener)
    }
}
