//! The Web Worker. It owns the current run and answers each [`Query`] with an [`Answer`], both in
//! postcard's encoding. Its first message is `null`, to say that it is listening.

use js_sys::Uint8Array;
use lab_agent::{Lab, Run};
use lab_settings::Link;
use lab_trace::{Answer, Query};
use wasm_bindgen::prelude::*;
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};

#[derive(Default)]
struct Engine {
    lab: Lab,
    /// With the link that it came from.
    current: Option<(String, Run)>,
}

impl Engine {
    fn answer(&mut self, query: &Query) -> Answer {
        let is_new = self.current.as_ref().is_none_or(|(link, _)| *link != query.link);
        if is_new {
            // The old run is dropped only afterwards, so that the two share their tokens.
            let run = self.lab.run(&Link::parse(&query.link).0);
            self.current = Some((query.link.clone(), run));
        }
        let (_, run) = self.current.as_ref().expect("just made");
        Answer { trace: is_new.then(|| run.trace.clone()), detail: run.detail(query) }
    }
}

fn main() {
    console_error_panic_hook::set_once();
    let scope: DedicatedWorkerGlobalScope = js_sys::global().unchecked_into();
    let mut engine = Engine::default();
    let page = scope.clone();
    let listener = Closure::<dyn FnMut(MessageEvent)>::new(move |event: MessageEvent| {
        let query = postcard::from_bytes(&Uint8Array::new(&event.data()).to_vec());
        let answer = postcard::to_allocvec(&engine.answer(&query.expect("a query")));
        let bytes = Uint8Array::from(answer.expect("plain data").as_slice());
        page.post_message(&bytes).expect("bytes can be sent");
    });
    scope.set_onmessage(Some(listener.into_js_value().unchecked_ref()));
    scope.post_message(&JsValue::NULL).expect("null can be sent");
}
