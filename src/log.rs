//! The user's log, as far as the page knows of it. The worker holds its content.

use std::sync::Arc;

use lab_protocol::{LogEvent, LogFile, LogOrder, LogSource, Order};
use lab_settings::Screen;
use lab_trace::{Inquiry, Inspection};
use leptos::ev::{self, DragEvent};
use leptos::prelude::*;
use web_sys::{Blob, FileList, Url};

use crate::address::{Address, Entry};
use crate::engine::Engine;
use crate::files;

#[derive(Clone, Copy)]
pub struct Log {
    address: Address,
    engine: Engine,
    /// The one that the worker holds.
    pub source: RwSignal<Option<LogSource>>,
    /// The one that it is reading, and how far it is.
    pub reading: RwSignal<Option<(LogSource, f64)>>,
    pub problem: RwSignal<Option<String>>,
    pub inquiry: RwSignal<Inquiry>,
    /// Of the trace on screen, if that is a log's.
    pub inspection: RwSignal<Option<Arc<Inspection>>>,
}

impl Log {
    pub fn new(
        address: Address,
        engine: Engine,
        inspection: RwSignal<Option<Arc<Inspection>>>,
    ) -> Self {
        let (source, reading, problem, inquiry) = Default::default();
        let log = Self { address, engine, source, reading, problem, inquiry, inspection };
        let dropped = |event: &DragEvent| {
            event.data_transfer().filter(|it| it.types().includes(&"Files".into(), 0))
        };
        window_event_listener(ev::dragover, move |event| {
            _ = dropped(&event).inspect(|_| event.prevent_default());
        });
        window_event_listener(ev::drop, move |event| {
            if let Some(files) = dropped(&event).and_then(|it| it.files()) {
                event.prevent_default();
                log.open_files(&files);
            }
        });
        log
    }

    pub fn open_files(self, files: &FileList) {
        let files = (0..files.length()).filter_map(|index| files.get(index));
        self.open_blobs(files.map(|file| (file.name(), file.into())));
    }

    pub fn open_text(self, text: &str) {
        self.open_blobs(files::blob(text).map(|blob| ("the pasted text".into(), blob)).into_iter());
    }

    pub fn open(self, source: LogSource) {
        self.problem.set(None);
        self.order(LogOrder::Open(source.clone()));
        self.reading.set(Some((source, 0.0)));
        let mut link = untrack(|| self.address.link());
        if link.frame.screen.replace(Screen::Log) != Some(Screen::Log) {
            self.address.go(link, Entry::New);
        }
    }

    pub fn cancel(self) {
        self.order(LogOrder::Cancel);
        self.reading.set(None);
    }

    /// The worker has died.
    pub fn give_up(self) {
        if self.reading.read().is_some() {
            self.hear(LogEvent::Refused("The engine stopped while it read the log, which may be too large for this browser. Split it, or use the CLI.".into()));
        }
    }

    pub fn export(self, with_text: bool) {
        self.order(LogOrder::Report { inquiry: self.inquiry.get_untracked(), with_text });
    }

    /// Another inquiry has other findings, so the first of those is shown.
    pub fn ask(self, change: impl FnOnce(&mut Inquiry)) {
        self.inquiry.update(change);
        let mut link = untrack(|| self.address.link());
        link.step.take_if(|_| link.frame.screen == Some(Screen::Log));
        self.address.go(link, Entry::Same);
    }

    pub fn hear(self, event: LogEvent) {
        match event {
            LogEvent::Progress(share) => {
                self.reading.update(|it| it.iter_mut().for_each(|it| it.1 = share));
            }
            LogEvent::Opened(source) => {
                // Otherwise a new worker has been given the old log.
                let is_new =
                    self.reading.read().is_some() || self.source.read().as_ref() != Some(&source);
                let old = self.source.write().replace(source.clone());
                old.filter(|old| *old != source).inspect(release);
                if is_new {
                    self.reading.set(None);
                    self.inspection.set(None);
                    self.ask(|inquiry| *inquiry = Inquiry::default());
                }
            }
            LogEvent::Refused(problem) => {
                self.reading.write().take().inspect(|(source, _)| release(source));
                self.problem.set(Some(problem));
            }
            LogEvent::Report(text) => _ = files::download("cache-report.md", &text),
        }
    }

    /// What a new worker must be told.
    pub fn briefing(self) -> Option<Order> {
        self.source.get_untracked().map(|source| Order::Log(LogOrder::Open(source)))
    }

    fn open_blobs(self, blobs: impl Iterator<Item = (String, Blob)>) {
        let file = |(name, blob): (String, Blob)| {
            Some(LogFile {
                name,
                url: Url::create_object_url_with_blob(&blob).ok()?,
                size: blob.size() as u64,
            })
        };
        let files: Vec<_> = blobs.filter_map(file).collect();
        if !files.is_empty() {
            self.open(LogSource::Files(files));
        }
    }

    fn order(self, order: LogOrder) {
        self.engine.order(Order::Log(order));
    }
}

/// Lets the browser free a pasted log.
fn release(source: &LogSource) {
    if let LogSource::Files(files) = source {
        files.iter().for_each(|file| _ = Url::revoke_object_url(&file.url));
    }
}
