use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use futures_util::future::{AbortHandle, abortable};
use gloo_net::http::Request;
use lab_agent::{Lab, Run};
use lab_live::{Halt, Line, Memory, Network, Session, Start, Tape};
use lab_prompt::Bpe;
use lab_protocol::{Answer, Event, Job, Key, Order, Task};
use lab_settings::Target;
use lab_trace::{Query, Usd};
use lab_worker::Simulator;
use wasm_bindgen_futures::spawn_local;

use crate::browser::Browser;
use crate::log_desk::LogDesk;

/// The mock's run, the runs on record, and the one job that may be at work.
#[derive(Default)]
pub struct Desk {
    pub simulator: RefCell<Simulator>,
    tapes: RefCell<BTreeMap<u32, Rc<RefCell<Tape>>>>,
    log: Rc<LogDesk>,
    job: RefCell<Option<AbortHandle>>,
    /// By URL.
    endpoints: RefCell<BTreeMap<String, Rc<Memory>>>,
}

impl Desk {
    pub fn answer(&self, query: &Query) -> Answer {
        let mut simulator = self.simulator.borrow_mut();
        if let Some(inquiry) = &query.log {
            simulator.shown = None;
            return self.log.answer(inquiry, query);
        }
        self.log.shown.take();
        let Some(tape) = self.tape(query.kept) else { return simulator.answer(query) };
        simulator.shown = None;
        let run = &tape.borrow().run;
        Answer { trace: Some(run.trace.clone()), inspection: None, detail: run.detail(query) }
    }

    pub fn obey(self: &Rc<Self>, order: Order) {
        match order {
            Order::ListModels(target, key) => spawn_local(self.clone().list_models(target, key)),
            Order::Estimate(job) => {
                let start = self.with_run(&job.link, job.kept, |run, _| Start::new(&job, run));
                let estimate =
                    lab_live::estimate(&job, &start, &mut self.simulator.borrow_mut().lab);
                Browser.tell(Event::Estimate(job, estimate.map_err(|halt| halt.to_string())));
            }
            Order::Start(job, key) => spawn_local(self.clone().work(job, key)),
            Order::Stop => self.job.borrow().iter().for_each(AbortHandle::abort),
            Order::Save { link, kept } => Browser.tell(self.with_run(&link, kept, |run, name| {
                let file_name = format!(
                    "context-lab-{}-{}-steps.json",
                    run.trace.scenario,
                    run.records().len()
                );
                Event::Saved { file_name, file: lab_live::save(name, run) }
            })),
            Order::Open { file_name, bytes } => self.open(&file_name, &bytes),
            Order::OpenRecording(name) => spawn_local(self.clone().open_recording(name)),
            Order::Restore { id, file, is_original } => {
                if let Ok(mut tape) = lab_live::open(file.as_bytes()) {
                    tape.is_original = is_original;
                    self.tapes.borrow_mut().insert(id, Rc::new(RefCell::new(tape)));
                }
            }
            Order::Log(order) => self.log.obey(order),
            Order::UseTokenizer(file) => Browser.tell(Event::Tokenizer(self.use_tokenizer(file))),
        }
    }

    async fn work(self: Rc<Self>, job: Job, key: Key) {
        let start = self.with_run(&job.link, job.kept, |run, _| Start::new(&job, run));
        let (id, tape) = self.tape_for(&job, &start);
        // A new tape is listed only once it holds something that was paid for.
        let id = Cell::new(id);
        let changed = || {
            let (kept, size) = self.keep(id.get(), &tape, true);
            id.set(Some(kept));
            size
        };
        let (spent, memory) = (Cell::new(Usd(0.0)), self.memory(&job.target));
        let line = Line { network: &Browser, target: &job.target, key: &key, memory: &memory };
        let stand_in = self.simulator.borrow().lab.vocabulary();
        let session = Session {
            job: &job,
            start,
            line,
            stand_in,
            tape: &tape,
            spent: &spent,
            changed: &changed,
        };

        let (work, handle) = abortable(session.work());
        self.job.replace(Some(handle)).inspect(AbortHandle::abort);
        let halt = match work.await {
            Ok(result) => result.err().map(|halt| halt.to_string()),
            Err(_) => Some("You stopped it.".into()),
        };
        Browser.tell(Event::Done { spent: spent.get(), halt });
    }

    /// A job adds to its run's tape if it can. Otherwise it gets a new one, and the old stays whole.
    fn tape_for(&self, job: &Job, start: &Start) -> (Option<u32>, Rc<RefCell<Tape>>) {
        let (model, step) = (&job.target.model, job.step);
        let tape = match (job.task, self.tape(job.kept).filter(|it| !it.borrow().is_original)) {
            (Task::Probe(..), Some(tape)) => return (job.kept, tape),
            (_, Some(tape)) if tape.borrow().run.records().len() == start.records.len() => {
                return (job.kept, tape);
            }
            (Task::Probe(..), None) => {
                let name = format!("Probe of step {step} on {model}");
                self.with_run(&job.link, job.kept, |run, _| Tape::of(name, run))
            }
            _ if step == 1 => Tape::new(model.clone(), &start.link, &[]),
            _ => Tape::new(format!("{model} from step {step}"), &start.link, &start.records),
        };
        (None, Rc::new(RefCell::new(tape)))
    }

    async fn list_models(self: Rc<Self>, target: Target, key: Key) {
        let line =
            Line { network: &Browser, target: &target, key: &key, memory: &self.memory(&target) };
        let models = line.models().await.map_err(|fault| Halt::from(fault).to_string());
        Browser.tell(Event::Models(target.url.clone(), models));
    }

    fn open(&self, file_name: &str, bytes: &[u8]) {
        match lab_live::open(bytes) {
            Ok(mut tape) => {
                tape.is_original = true;
                self.keep(None, &Rc::new(RefCell::new(tape)), false);
            }
            Err(error) => {
                Browser.tell(Event::Problem(format!("{file_name} could not be opened: {error}.")));
            }
        }
    }

    async fn open_recording(self: Rc<Self>, name: String) {
        let download = async {
            let response = Request::get(&format!("recordings/{name}")).send().await.ok()?;
            response.ok().then_some(response)?.binary().await.ok()
        };
        match download.await {
            Some(bytes) => self.open(&name, &bytes),
            None => Browser
                .tell(Event::Problem("The recording could not be downloaded. Try again.".into())),
        }
    }

    fn use_tokenizer(&self, file: Option<(String, Vec<u8>)>) -> Result<Option<String>, String> {
        let vocabulary = match &file {
            Some((name, bytes)) => lab_live::read_tokenizer(bytes)
                .map_err(|cause| format!("{name} was not loaded: {cause}."))?,
            None => Bpe::built_in(),
        };
        self.simulator.replace(Simulator::new(Lab::new(vocabulary)));
        Ok(file.map(|(name, _)| name))
    }

    /// Lists the tape, under a new id if it has none, and tells the page. Returns the id and its file's size.
    fn keep(&self, id: Option<u32>, tape: &Rc<RefCell<Tape>>, is_paid_for: bool) -> (u32, usize) {
        let mut tapes = self.tapes.borrow_mut();
        let id = id.unwrap_or(tapes.keys().last().map_or(1, |last| last + 1));
        tapes.insert(id, tape.clone());
        let tape = tape.borrow();
        let file = lab_live::save(&tape.name, &tape.run);
        let size = file.len();
        Browser.tell(Event::Kept { run: tape.summary(id), file, is_paid_for });
        (id, size)
    }

    fn tape(&self, id: Option<u32>) -> Option<Rc<RefCell<Tape>>> {
        self.tapes.borrow().get(&id?).cloned()
    }

    /// With the run's name.
    fn with_run<T>(&self, link: &str, kept: Option<u32>, read: impl FnOnce(&Run, &str) -> T) -> T {
        match self.tape(kept) {
            Some(tape) => read(&tape.borrow().run, &tape.borrow().name),
            None => read(self.simulator.borrow_mut().run(link), "Saved mock run"),
        }
    }

    fn memory(&self, target: &Target) -> Rc<Memory> {
        self.endpoints.borrow_mut().entry(target.url.clone()).or_default().clone()
    }
}
