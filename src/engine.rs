//! The page's end of the worker.

use std::collections::BTreeMap;
use std::time::Duration;

use js_sys::Uint8Array;
use lab_protocol::{Answer, Event, Order, ToPage, ToWorker, Trials};
use lab_trace::{Outcome, Query, Subject, Survey};
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::{MessageEvent, Url, Worker, WorkerOptions, WorkerType};

#[wasm_bindgen]
extern "C" {
    /// Of this module. The workers lie beside it, in a folder that is named for the build.
    #[wasm_bindgen(thread_local_v2, js_namespace = ["import", "meta"], js_name = url)]
    static MODULE_URL: String;
}

/// Sends one query at a time. Of those that come while the worker is busy, only the last is sent.
/// The first order replaces the worker with the larger one that can obey it.
#[derive(Clone, Copy)]
pub struct Engine {
    line: StoredValue<Line, LocalStorage>,
    on_answer: Callback<(Query, Answer)>,
    /// The worker could not be loaded, or it stopped.
    pub has_failed: RwSignal<bool>,
    /// The complete ones.
    surveys: RwSignal<BTreeMap<Subject, Survey>>,
}

/// Whoever gives orders.
#[derive(Clone, Copy)]
pub struct Client {
    pub on_event: Callback<Event>,
    /// The orders that tell a new worker all that the last one knew.
    pub briefing: Callback<(), Vec<Order>>,
}

#[derive(Default)]
struct Line {
    worker: Option<Worker>,
    client: Option<Client>,
    takes_orders: bool,
    is_ready: bool,
    asked: Option<Query>,
    waiting: Option<Query>,
    orders: Vec<Order>,
    /// What is left of the experiment, and who hears of its outcomes.
    experiment: Option<(Trials, Callback<Vec<Vec<Outcome>>>)>,
    /// Those that the worker is at.
    trials_asked: Option<Trials>,
    /// The last was asked for last, and goes first.
    surveys: Vec<Survey>,
    is_surveying: bool,
}

impl Engine {
    pub fn new(on_answer: impl Fn(Query, Answer) + Send + Sync + 'static) -> Self {
        let engine = Self {
            line: StoredValue::new_local(Line::default()),
            on_answer: Callback::new(move |(query, answer)| on_answer(query, answer)),
            has_failed: RwSignal::new(false),
            surveys: RwSignal::default(),
        };
        engine.start();
        engine
    }

    pub fn serve(self, client: Client) {
        self.line.write_value().client = Some(client);
    }

    pub fn ask(self, query: Query) {
        self.line.write_value().waiting = Some(query);
        self.wake();
    }

    /// Sends what is waiting, to a new worker if the last one failed.
    pub fn wake(self) {
        if self.has_failed.get_untracked() { self.start() } else { self.line.write_value().flush() }
    }

    /// Replaces the experiment at work. `None` cancels it.
    pub fn experiment(self, experiment: Option<(Trials, Callback<Vec<Vec<Outcome>>>)>) {
        self.line.write_value().experiment = experiment;
        self.wake();
    }

    /// Has it made if need be, and then wakes whoever asked.
    pub fn survey(self, subject: &Subject) -> Option<Survey> {
        let known = self.surveys.read().get(subject).cloned();
        let mut line = self.line.write_value();
        if known.is_none() && line.surveys.iter().all(|survey| survey.subject != *subject) {
            line.surveys.push(Survey::new(subject.clone()));
            line.flush();
        }
        known
    }

    /// For when the same links would give other figures.
    pub fn forget_surveys(self) {
        self.surveys.write().clear();
    }

    pub fn order(self, order: Order) {
        let took_orders = std::mem::replace(&mut self.line.write_value().takes_orders, true);
        if !took_orders || self.has_failed.get_untracked() {
            self.start();
        }
        let mut line = self.line.write_value();
        line.orders.push(order);
        line.flush();
    }

    fn start(self) {
        let mut line = self.line.write_value();
        let options = WorkerOptions::new();
        options.set_type(WorkerType::Module);
        let script = if line.takes_orders { "live-worker.js" } else { "worker.js" };
        let url = MODULE_URL.with(|base| Url::new_with_base(script, base));
        let worker = url.and_then(|url| Worker::new_with_options(&url.href(), &options)).ok();
        if let Some(worker) = &worker {
            let receive = Closure::<dyn Fn(MessageEvent)>::new(move |event| self.receive(&event));
            let fail = Closure::<dyn Fn()>::new(move || self.fail());
            worker.set_onmessage(Some(receive.into_js_value().unchecked_ref()));
            worker.set_onerror(Some(fail.into_js_value().unchecked_ref()));
        }
        self.has_failed.set(worker.is_none());
        if let Some(old) = std::mem::replace(&mut line.worker, worker) {
            old.set_onmessage(None);
            old.terminate();
        }
        (line.is_ready, line.trials_asked, line.is_surveying) = (false, None, false);
        let unanswered = line.asked.take();
        line.waiting = line.waiting.take().or(unanswered);
        // Orders that the last worker never took are dropped: one of them could cost money.
        line.orders = line.client.map(|client| client.briefing.run(())).unwrap_or_default();
    }

    /// A worker that has thrown can still run, and must not go on spending unseen.
    fn fail(self) {
        self.line.read_value().worker.iter().for_each(Worker::terminate);
        self.has_failed.set(true);
    }

    fn receive(self, event: &MessageEvent) {
        match postcard::from_bytes(&Uint8Array::new(&event.data()).to_vec()) {
            Ok(ToPage::Ready) => self.line.write_value().is_ready = true,
            Ok(ToPage::Answer(answer)) => {
                mark("run-answered");
                let query = self.line.write_value().asked.take().unwrap_or_default();
                self.on_answer.run((query, *answer));
                if self.line.read_value().waiting.is_none() {
                    request_animation_frame(|| set_timeout(|| mark("run-painted"), Duration::ZERO));
                }
            }
            Ok(ToPage::Outcomes(outcomes)) => {
                let listener = self.line.write_value().count_off(outcomes.len() as u64);
                listener.inspect(|listener| listener.run(outcomes));
            }
            Ok(ToPage::Survey(survey)) => {
                self.line.write_value().take_back(&survey);
                if survey.is_complete() {
                    self.surveys.write().insert(survey.subject.clone(), *survey);
                }
            }
            Ok(ToPage::Event(event)) => {
                let client = self.line.read_value().client;
                client.expect("events follow orders").on_event.run(*event);
            }
            Err(_) => self.fail(),
        }
        self.line.write_value().flush();
    }
}

impl Line {
    fn flush(&mut self) {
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
        if let Some(survey) = self.surveys.last().filter(|_| !self.is_surveying) {
            send(ToWorker::Survey(Box::new(survey.clone())));
            self.is_surveying = true;
        }
    }

    fn take_back(&mut self, survey: &Survey) {
        self.is_surveying = false;
        self.surveys
            .iter_mut()
            .filter(|it| it.subject == survey.subject)
            .for_each(|it| it.clone_from(survey));
        self.surveys.retain(|it| !it.is_complete());
    }

    /// Returns who should hear of these seeds, unless their experiment has since been replaced.
    fn count_off(&mut self, seeds: u64) -> Option<Callback<Vec<Vec<Outcome>>>> {
        let asked = self.trials_asked.take()?;
        let (mut trials, listener) = self.experiment.take_if(|(trials, _)| *trials == asked)?;
        (trials.first_seed, trials.seeds) =
            (trials.first_seed.wrapping_add(seeds), trials.seeds - seeds);
        self.experiment = (trials.seeds > 0).then_some((trials, listener));
        Some(listener)
    }
}

fn mark(name: &str) {
    window().performance().map(|performance| performance.mark(name));
}
