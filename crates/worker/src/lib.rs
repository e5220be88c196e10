//! What both workers share: the mock's run, and the line to the page.

use js_sys::{Date, Uint8Array};
use lab_agent::{Lab, Run};
use lab_protocol::{Answer, ToPage, ToWorker, Trials};
use lab_settings::Link;
use lab_trace::{Outcome, Query, Survey};
use wasm_bindgen::prelude::*;
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};

/// Made for WebAssembly. Allocation is about a quarter of a native run's time.
#[cfg(target_family = "wasm")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

const TRIAL_MILLISECONDS: f64 = 60.0;

/// Holds the mock's run of the last link asked for.
#[derive(Default)]
pub struct Simulator {
    pub lab: Lab,
    /// With the link that it came from.
    current: Option<(String, Run)>,
    /// The link whose trace the page has.
    pub shown: Option<String>,
}

impl Simulator {
    pub fn new(lab: Lab) -> Self {
        Self { lab, current: None, shown: None }
    }

    pub fn run(&mut self, link: &str) -> &Run {
        if self.current.as_ref().is_none_or(|(current, _)| current != link) {
            // The old run is dropped only afterwards, so that the two share their tokens.
            self.current = Some((link.into(), self.lab.run(&Link::parse(link).0)));
        }
        &self.current.as_ref().expect("just made").1
    }

    pub fn try_seeds(&mut self, trials: &Trials) -> Vec<Vec<Outcome>> {
        let links: Vec<_> = trials.links.iter().map(|link| Link::parse(link).0).collect();
        let deadline = Date::now() + TRIAL_MILLISECONDS;
        let indices = (0..trials.seeds).take_while(|&index| index == 0 || Date::now() < deadline);
        let seeds = indices.map(|index| trials.first_seed.wrapping_add(index));
        seeds.map(|seed| links.iter().map(|link| self.lab.trial(link, seed)).collect()).collect()
    }

    pub fn advance(&mut self, mut survey: Box<Survey>) -> ToPage {
        let deadline = Date::now() + TRIAL_MILLISECONDS;
        while !survey.is_complete() && Date::now() < deadline {
            self.lab.advance(&mut survey);
        }
        ToPage::Survey(survey)
    }

    pub fn answer(&mut self, query: &Query) -> Answer {
        let is_new = self.shown.replace(query.link.clone()).is_none_or(|shown| shown != query.link);
        let run = self.run(&query.link);
        Answer {
            trace: is_new.then(|| run.trace.clone()),
            inspection: None,
            detail: run.detail(query),
        }
    }
}

pub fn listen(mut handle: impl FnMut(ToWorker) + 'static) {
    console_error_panic_hook::set_once();
    let listener = Closure::<dyn FnMut(MessageEvent)>::new(move |event: MessageEvent| {
        handle(postcard::from_bytes(&Uint8Array::new(&event.data()).to_vec()).expect("a message"));
    });
    scope().set_onmessage(Some(listener.into_js_value().unchecked_ref()));
    tell(&ToPage::Ready);
}

pub fn tell(message: &ToPage) {
    let bytes = postcard::to_allocvec(message).expect("plain data");
    scope().post_message(&Uint8Array::from(bytes.as_slice())).expect("bytes can be sent");
}

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}
