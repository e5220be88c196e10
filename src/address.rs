//! Keeps the link and the address bar in step.

use std::time::Duration;

use lab_settings::{Link, Problem};
use leptos::ev;
use leptos::prelude::*;
use wasm_bindgen::JsValue;

/// Browsers refuse history updates at the rate of a dragged slider.
const SETTLING_TIME: Duration = Duration::from_millis(120);

/// What a change of link does to the browser's history.
#[derive(Clone, PartialEq)]
pub enum Entry {
    New,
    /// A drag or a run of typing in the named control: only its first change makes an entry.
    Gesture(String),
    /// Not worth going back to.
    Same,
}

#[derive(Clone, Copy)]
pub struct Address {
    link: RwSignal<Link>,
    text: StoredValue<String>,
    /// What could not be read in the address.
    pub problems: RwSignal<Vec<Problem>>,
    last_entry: StoredValue<Entry>,
    /// Whether the last change went on from the one before it.
    is_mid_gesture: StoredValue<bool>,
    unwritten: StoredValue<Option<TimeoutHandle>>,
}

impl Address {
    pub fn new() -> Self {
        let address = Self {
            link: RwSignal::default(),
            text: StoredValue::default(),
            problems: RwSignal::default(),
            last_entry: StoredValue::new(Entry::New),
            is_mid_gesture: StoredValue::new(false),
            unwritten: StoredValue::new(None),
        };
        address.read();
        window_event_listener(ev::hashchange, move |_| address.read());
        address
    }

    pub fn link(self) -> Link {
        self.link.get()
    }

    /// The page's own address, with this link.
    pub fn url(link: &Link) -> String {
        let address = location().href().unwrap_or_default();
        format!("{}#{link}", address.split('#').next().unwrap_or_default())
    }

    pub fn text(self) -> String {
        self.text.get_value()
    }

    pub fn is_mid_gesture(self) -> bool {
        self.is_mid_gesture.get_value()
    }

    pub fn go(self, link: Link, entry: Entry) {
        let text = link.to_string();
        let (_, problems) = Link::parse(&text);
        let is_usable = problems.is_empty();
        self.problems.set(problems);
        if !is_usable {
            return;
        }

        self.text.set_value(text.clone());
        let is_mid_gesture = entry != Entry::New && self.last_entry.get_value() == entry;
        let was_unwritten = self.cancel_write();
        if is_mid_gesture || entry == Entry::Same {
            self.write_after(SETTLING_TIME);
        } else {
            if was_unwritten {
                write(&self.link.read_untracked().to_string(), false);
            }
            write(&text, true);
            self.make_sure();
        }
        self.is_mid_gesture.set_value(is_mid_gesture);
        self.last_entry.set_value(entry);
        self.link.set(link);
    }

    fn read(self) {
        self.cancel_write();
        self.text.set_value(location().hash().unwrap_or_default());
        let (link, problems) = Link::parse(&self.text());
        self.last_entry.set_value(Entry::New);
        self.is_mid_gesture.set_value(false);
        self.problems.set(problems);
        self.link.set(link);
    }

    fn write_after(self, delay: Duration) {
        // The user may enter another address just before the time is up.
        let old = location().hash();
        let write = move || {
            if location().hash() == old {
                write(&self.text(), false);
                self.make_sure();
            }
        };
        self.unwritten.set_value(set_timeout_with_handle(write, delay).ok());
    }

    /// After a flood of updates, a browser ignores more for some seconds.
    fn make_sure(self) {
        if location()
            .hash()
            .is_ok_and(|hash| hash.trim_start_matches('#') != *self.text.read_value())
        {
            self.write_after(Duration::from_secs(1));
        }
    }

    /// Returns whether a write had been put off.
    fn cancel_write(self) -> bool {
        self.unwritten.write_value().take().inspect(TimeoutHandle::clear).is_some()
    }
}

fn write(fragment: &str, is_new_entry: bool) {
    let url = format!("#{fragment}");
    // A browser that refuses the update only leaves the address behind; the page goes on.
    let _ = window().history().and_then(|history| match is_new_entry {
        true => history.push_state_with_url(&JsValue::NULL, "", Some(&url)),
        false => history.replace_state_with_url(&JsValue::NULL, "", Some(&url)),
    });
}
