//! The page's end of the worker.

use std::time::Duration;

use js_sys::Uint8Array;
use lab_trace::{Answer, Query};
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::{MessageEvent, Worker, WorkerOptions, WorkerType};

/// Sends one query at a time. Of those that come while the worker is busy, only the last is sent.
#[derive(Clone, Copy)]
pub struct Engine {
    worker: StoredValue<Option<Worker>, LocalStorage>,
    is_busy: StoredValue<bool>,
    waiting: StoredValue<Option<Query>>,
    on_answer: Callback<Answer>,
    /// The worker could not be loaded, or it stopped.
    pub has_failed: RwSignal<bool>,
}

impl Engine {
    pub fn new(on_answer: impl Fn(Answer) + Send + Sync + 'static) -> Self {
        let engine = Self {
            worker: StoredValue::new_local(None),
            is_busy: StoredValue::new(true),
            waiting: StoredValue::new(None),
            on_answer: Callback::new(on_answer),
            has_failed: RwSignal::new(false),
        };
        engine.start();
        engine
    }

    pub fn ask(self, query: Query) {
        self.waiting.set_value(Some(query));
        if self.has_failed.get_untracked() {
            self.start();
        } else if !self.is_busy.get_value() {
            self.send_waiting();
        }
    }

    fn start(self) {
        let options = WorkerOptions::new();
        options.set_type(WorkerType::Module);
        let worker = Worker::new_with_options("worker.js", &options).ok();
        if let Some(worker) = &worker {
            let receive = Closure::<dyn Fn(MessageEvent)>::new(move |event| self.receive(&event));
            let fail = Closure::<dyn Fn()>::new(move || self.has_failed.set(true));
            worker.set_onmessage(Some(receive.into_js_value().unchecked_ref()));
            worker.set_onerror(Some(fail.into_js_value().unchecked_ref()));
        }
        self.has_failed.set(worker.is_none());
        self.is_busy.set_value(true);
        if let Some(old) = std::mem::replace(&mut *self.worker.write_value(), worker) {
            old.terminate();
        }
    }

    fn receive(self, event: &MessageEvent) {
        if let Ok(bytes) = event.data().dyn_into::<Uint8Array>() {
            mark("run-answered");
            match postcard::from_bytes(&bytes.to_vec()) {
                Ok(answer) => self.on_answer.run(answer),
                Err(_) => return self.has_failed.set(true),
            }
            if self.waiting.read_value().is_none() {
                request_animation_frame(|| set_timeout(|| mark("run-painted"), Duration::ZERO));
            }
        }
        self.send_waiting();
    }

    fn send_waiting(self) {
        let query = self.waiting.write_value().take();
        self.is_busy.set_value(query.is_some());
        if let (Some(query), Some(worker)) = (query, &*self.worker.read_value()) {
            let bytes = postcard::to_allocvec(&query).expect("plain data");
            worker.post_message(&Uint8Array::from(bytes.as_slice())).expect("bytes can be sent");
        }
    }
}

fn mark(name: &str) {
    window().performance().map(|performance| performance.mark(name));
}
