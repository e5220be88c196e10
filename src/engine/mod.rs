//! The page's end of the worker.

mod line;

use std::collections::BTreeMap;
use std::time::Duration;

use js_sys::{Date, Math, Uint8Array};
use lab_protocol::{Answer, Event, Order, ToPage, Trials};
use lab_trace::{Outcome, Query, Subject, Survey};
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::{MessageEvent, Url, Worker, WorkerOptions, WorkerType};

use self::line::Line;

#[wasm_bindgen]
extern "C" {
    /// Of this module. The workers lie beside it, in a folder that is named for the build.
    #[wasm_bindgen(thread_local_v2, js_namespace = ["import", "meta"], js_name = url)]
    static MODULE_URL: String;
}

#[wasm_bindgen(raw_module = "./lifeline.js")]
extern "C" {
    #[wasm_bindgen(js_name = whenDead)]
    fn when_dead(name: &str, callback: JsValue);
}

/// A worker that dies is replaced at once, unless so many have died within so many milliseconds.
const MOST_DEATHS: (usize, f64) = (2, 30_000.0);

/// Sends one query at a time. Of those that come while the worker is busy, only the last is sent.
/// The first order replaces the worker with the larger one that can obey it.
#[derive(Clone, Copy)]
pub struct Engine {
    line: StoredValue<Line, LocalStorage>,
    on_answer: Callback<(Query, Answer)>,
    /// The worker could not be loaded, or it keeps dying.
    pub has_failed: RwSignal<bool>,
    pub is_surveying: RwSignal<bool>,
    /// The complete ones.
    surveys: RwSignal<BTreeMap<Subject, Survey>>,
}

/// Whoever gives orders.
#[derive(Clone, Copy)]
pub struct Client {
    pub on_event: Callback<Event>,
    /// The orders that tell a new worker all that the last one knew.
    pub briefing: Callback<(), Vec<Order>>,
    /// Whatever the worker was at will not be finished.
    pub on_death: Callback<()>,
}

impl Engine {
    pub fn new(on_answer: impl Fn(Query, Answer) + Send + Sync + 'static) -> Self {
        let engine = Self {
            line: StoredValue::new_local(Line::default()),
            on_answer: Callback::new(move |(query, answer)| on_answer(query, answer)),
            has_failed: RwSignal::new(false),
            is_surveying: RwSignal::new(false),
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
            self.is_surveying.set(true);
        }
        known
    }

    /// Drops those that are not complete. Whoever still wants one is woken, and asks again.
    pub fn drop_open_surveys(self) {
        let mut line = self.line.write_value();
        (line.surveys, line.is_survey_stale) = (vec![], line.survey_asked);
        self.is_surveying.set(false);
        self.surveys.notify();
    }

    /// For when the same links would give other figures.
    pub fn forget_surveys(self) {
        self.surveys.write().clear();
        self.drop_open_surveys();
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
        line.name = format!("engine {}", Math::random());
        options.set_name(&line.name);
        let script = if line.takes_orders { "live-worker.js" } else { "worker.js" };
        let url = MODULE_URL.with(|base| Url::new_with_base(script, base));
        let worker = url.and_then(|url| Worker::new_with_options(&url.href(), &options)).ok();
        if let Some(worker) = &worker {
            let receive = Closure::<dyn Fn(MessageEvent)>::new(move |event| self.receive(&event));
            worker.set_onmessage(Some(receive.into_js_value().unchecked_ref()));
            worker.set_onerror(Some(self.death_of(line.name.clone()).unchecked_ref()));
        }
        self.has_failed.set(worker.is_none());
        if let Some(old) = std::mem::replace(&mut line.worker, worker) {
            old.set_onmessage(None);
            old.terminate();
        }
        (line.is_ready, line.trials_asked) = (false, None);
        (line.survey_asked, line.is_survey_stale) = (false, false);
        let unanswered = line.asked.take();
        line.waiting = line.waiting.take().or(unanswered);
        // Orders that the last worker never took are dropped: one of them could cost money.
        line.orders = line.client.map(|client| client.briefing.run(())).unwrap_or_default();
    }

    /// A callback for the death of this worker, which may be heard of twice.
    fn death_of(self, name: String) -> JsValue {
        Closure::<dyn Fn()>::new(move || {
            if self.line.read_value().name == name {
                self.bury();
            }
        })
        .into_js_value()
    }

    fn bury(self) {
        let mut line = self.line.write_value();
        // A worker that has thrown can still run, and must not go on spending unseen.
        line.worker.take().inspect(Worker::terminate);
        line.name.clear();
        line.deaths.retain(|&time| Date::now() - time < MOST_DEATHS.1);
        let (may_restart, client) =
            (line.is_ready && line.deaths.len() < MOST_DEATHS.0, line.client);
        line.deaths.push(Date::now());
        drop(line);
        client.inspect(|client| client.on_death.run(()));
        if may_restart { self.start() } else { self.has_failed.set(true) }
    }

    fn receive(self, event: &MessageEvent) {
        match postcard::from_bytes(&Uint8Array::new(&event.data()).to_vec()) {
            Ok(ToPage::Ready) => {
                let mut line = self.line.write_value();
                line.is_ready = true;
                when_dead(&line.name, self.death_of(line.name.clone()));
            }
            Ok(ToPage::Answer(answer)) => {
                mark("run-answered");
                let query = self.line.write_value().asked.take().unwrap_or_default();
                self.on_answer.run((query, *answer));
                if self.line.read_value().waiting.is_none() {
                    mark_next_frame("run-painted");
                }
            }
            Ok(ToPage::Outcomes(outcomes)) => {
                let listener = self.line.write_value().count_off(outcomes.len() as u64);
                listener.inspect(|listener| listener.run(outcomes));
            }
            Ok(ToPage::Survey(survey)) => {
                if let Some(survey) = self.line.write_value().take_back(*survey) {
                    self.surveys.write().insert(survey.subject.clone(), survey);
                }
                self.is_surveying.set(!self.line.read_value().surveys.is_empty());
            }
            Ok(ToPage::Event(event)) => {
                let client = self.line.read_value().client;
                client.expect("events follow orders").on_event.run(*event);
            }
            Err(_) => self.bury(),
        }
        self.line.write_value().flush();
    }
}

/// In the first task after it.
pub fn mark_next_frame(name: &'static str) {
    request_animation_frame(move || set_timeout(move || mark(name), Duration::ZERO));
}

fn mark(name: &str) {
    window().performance().map(|performance| performance.mark(name));
}
