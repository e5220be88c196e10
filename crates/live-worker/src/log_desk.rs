//! The user's log: reading it, and answering for it.

use std::cell::RefCell;
use std::error::Error;
use std::rc::Rc;

use futures_util::StreamExt;
use futures_util::future::{AbortHandle, abortable};
use gloo_net::http::Request;
use gloo_timers::future::TimeoutFuture;
use js_sys::{Date, Uint8Array};
use lab_agent::Lab;
use lab_inspect::{Inspector, LARGEST_LOG, Log, LogError, Reader, SAMPLE};
use lab_live::Network;
use lab_protocol::{Answer, Event, LogEvent, LogFile, LogOrder, LogSource};
use lab_settings::Link;
use lab_trace::{Inquiry, Query};
use wasm_bindgen_futures::spawn_local;
use wasm_streams::ReadableStream;

use crate::browser::Browser;

/// How long it reads before it tells of its progress, and lets a cancel in.
const SLICE_MILLISECONDS: f64 = 80.0;

#[derive(Default)]
pub struct LogDesk {
    inspector: RefCell<Option<Inspector>>,
    reading: RefCell<Option<AbortHandle>>,
    /// The inquiry whose trace the page has.
    pub shown: RefCell<Option<Inquiry>>,
}

impl LogDesk {
    pub fn answer(&self, inquiry: &Inquiry, query: &Query) -> Answer {
        let Some(inspector) = &mut *self.inspector.borrow_mut() else { return Answer::default() };
        let is_new = self.shown.replace(Some(inquiry.clone())).as_ref() != Some(inquiry);
        let analysis = inspector.inspect(inquiry);
        let (trace, inspection) =
            is_new.then(|| (analysis.trace.clone(), analysis.inspection.clone())).unzip();
        Answer { trace, inspection, detail: analysis.detail(query) }
    }

    pub fn obey(self: &Rc<Self>, order: LogOrder) {
        match order {
            LogOrder::Open(source) => {
                let (work, handle) = abortable(self.clone().open(source));
                self.reading.replace(Some(handle)).inspect(AbortHandle::abort);
                spawn_local(async { _ = work.await });
            }
            LogOrder::Cancel => self.reading.borrow().iter().for_each(AbortHandle::abort),
            LogOrder::Report { inquiry, with_text } => {
                if let Some(inspector) = &mut *self.inspector.borrow_mut() {
                    tell(LogEvent::Report(lab_inspect::markdown(inspector, &inquiry, with_text)));
                }
            }
        }
    }

    async fn open(self: Rc<Self>, source: LogSource) {
        let log = match &source {
            LogSource::Files(files) => read(files).await,
            LogSource::Prompts([first, second]) => Ok(Log::of_prompts([first, second])),
            LogSource::Sample => sample(),
        };
        // A cancel that is waiting must come first.
        TimeoutFuture::new(0).await;
        match log {
            Ok(log) => {
                self.inspector.replace(Some(Inspector::new(log)));
                self.shown.take();
                tell(LogEvent::Opened(source));
            }
            Err(cause) => tell(LogEvent::Refused(format!(
                "The log was not read: {}.",
                cause.to_string().trim_end_matches('.')
            ))),
        }
    }
}

async fn read(files: &[LogFile]) -> Result<Log, Box<dyn Error>> {
    let size: u64 = files.iter().map(|file| file.size).sum();
    if size > LARGEST_LOG {
        return Err(LogError::TooLarge.into());
    }
    let (mut reader, mut read, mut last_pause) = (Reader::default(), 0, Date::now());
    for LogFile { name, url, .. } in files {
        let unreadable = || {
            format!("the browser could not read {name}. It may have changed since it was chosen")
        };
        let body = Request::get(url).send().await.ok().and_then(|response| response.body());
        let mut chunks = ReadableStream::from_raw(body.ok_or_else(unreadable)?).into_stream();
        reader.open(name)?;
        while let Some(chunk) = chunks.next().await {
            let bytes = Uint8Array::from(chunk.map_err(|_| unreadable())?).to_vec();
            reader.feed(&bytes)?;
            read += bytes.len() as u64;
            if Date::now() - last_pause > SLICE_MILLISECONDS {
                tell(LogEvent::Progress(read as f64 / size as f64));
                TimeoutFuture::new(0).await;
                last_pause = Date::now();
            }
        }
    }
    Ok(reader.finish()?)
}

fn sample() -> Result<Log, Box<dyn Error>> {
    let (mut text, mut reader) = (vec![], Reader::default());
    lab_inspect::export(&mut text, &Lab::default().run(&Link::parse(SAMPLE).0))?;
    reader.open("sample")?;
    reader.feed(&text)?;
    Ok(reader.finish()?)
}

fn tell(event: LogEvent) {
    Browser.tell(Event::Log(event));
}
