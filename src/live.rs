//! The runs on record, and the job that may be adding to one.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use lab_protocol::{Estimate, Event, Job, Kept, Key, Order, Task};
use lab_settings::Link;
use lab_trace::Usd;
use leptos::ev;
use leptos::prelude::*;

use crate::address::{Address, Entry};
use crate::connection::Connection;
use crate::engine::{Client, Engine};
use crate::files;
use crate::log::Log;

/// How much of a reply is shown while it is being written.
const TAIL_BYTES: usize = 240;

#[derive(Clone, Copy)]
pub struct Live {
    address: Address,
    engine: Engine,
    log: Log,
    pub connection: Connection,
    pub runs: RwSignal<BTreeMap<u32, Kept>>,
    /// The chosen run, for as long as the link agrees with its steps. Otherwise the mock's is shown.
    pub shown: Memo<Option<Kept>>,
    /// Each run's link as it was last shown, with any settings for its next step.
    drafts: StoredValue<BTreeMap<u32, Link>>,
    /// At most, by all jobs of this tab.
    pub spent: RwSignal<Usd>,
    /// The dialog, if it is open.
    pub offer: RwSignal<Option<Offer>>,
    pub estimate: RwSignal<Option<(Job, Result<Estimate, String>)>>,
    /// The last job.
    pub work: RwSignal<Option<Work>>,
    /// Why a file could not be opened.
    pub problem: RwSignal<Option<String>>,
    /// The name of the tokenizer.json in use, or why the last one is not.
    pub tokenizer: RwSignal<Result<Option<String>, String>>,
    /// What a new worker must be given.
    backups: StoredValue<Backups>,
}

/// What the dialog proposes when it opens.
#[derive(Clone, Copy, PartialEq)]
pub struct Offer {
    pub step: u32,
    pub reach: Reach,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    OneStep,
    Onward,
    WholeRun,
    Probe,
}

#[derive(Clone, PartialEq)]
pub struct Work {
    pub job: Job,
    /// The run that it has added to.
    pub run: Option<u32>,
    pub status: String,
    pub reply_tail: String,
    /// When it is over: what it cost, and why it was cut short.
    pub end: Option<(Usd, Option<String>)>,
}

#[derive(Default)]
struct Backups {
    /// Each with whether it was opened, and not made here.
    files: BTreeMap<u32, (String, bool)>,
    /// The runs whose replies exist nowhere else.
    unsaved: BTreeSet<u32>,
    tokenizer: Option<(String, Vec<u8>)>,
    /// Those that the worker has yet to answer for.
    tokenizers_on_trial: VecDeque<Option<(String, Vec<u8>)>>,
}

impl Live {
    pub fn new(address: Address, engine: Engine, log: Log) -> Self {
        let runs = RwSignal::<BTreeMap<u32, Kept>>::default();
        let agrees =
            move |run: &Kept| address.link().up_to(run.steps) == link_of(run).up_to(run.steps);
        let live = Self {
            address,
            engine,
            log,
            connection: Connection::new(),
            runs,
            shown: Memo::new(move |_| {
                runs.read().get(&address.link().kept?).cloned().filter(agrees)
            }),
            drafts: StoredValue::default(),
            spent: RwSignal::default(),
            offer: RwSignal::default(),
            estimate: RwSignal::default(),
            work: RwSignal::default(),
            problem: RwSignal::default(),
            tokenizer: RwSignal::new(Ok(None)),
            backups: StoredValue::default(),
        };
        engine.serve(Client {
            on_event: Callback::new(move |event| untrack(|| live.hear(event))),
            briefing: Callback::new(move |()| live.briefing()),
            on_death: Callback::new(move |()| untrack(|| live.give_up())),
        });
        Effect::new(move || {
            let draft = live.shown.get().map(|run| (run.id, address.link()));
            live.drafts.write_value().extend(draft);
        });
        window_event_listener(ev::beforeunload, move |event| {
            if !live.backups.read_value().unsaved.is_empty() {
                event.prevent_default();
            }
        });
        live
    }

    pub fn is_working(self) -> bool {
        self.work.read().as_ref().is_some_and(|work| work.end.is_none())
    }

    /// `None` is the mock's run of the same link.
    pub fn show(self, id: Option<u32>) {
        let (now, run) =
            (self.address.link(), id.and_then(|id| self.runs.read().get(&id).cloned()));
        let mut link = match run {
            Some(run) => {
                self.drafts.read_value().get(&run.id).cloned().unwrap_or_else(|| link_of(&run))
            }
            None => now.run_only(),
        };
        (link.kept, link.frame) = (id, now.frame.playground());
        self.address.go(link, Entry::New);
        // How the last job ended says nothing about another run.
        self.work.update(|work| _ = work.take_if(|it| it.end.is_some()));
    }

    pub fn start(self, job: Job, key: Key) {
        let status = format!("Connecting to {}.", job.target.url);
        self.order(Order::Start(job.clone(), key));
        self.work.set(Some(Work { job, run: None, status, reply_tail: String::new(), end: None }));
        self.offer.set(None);
    }

    pub fn save(self) {
        let kept = self.shown.get().map(|run| run.id);
        self.order(Order::Save { link: self.address.link().run_only().to_string(), kept });
        self.backups.write_value().unsaved.retain(|&id| Some(id) != kept);
    }

    pub fn use_tokenizer(self, file: Option<(String, Vec<u8>)>) {
        self.order(Order::UseTokenizer(file.clone()));
        self.backups.write_value().tokenizers_on_trial.push_back(file);
    }

    pub fn order(self, order: Order) {
        self.problem.set(None);
        self.engine.order(order);
    }

    fn hear(self, event: Event) {
        let update =
            |change: &dyn Fn(&mut Work)| self.work.update(|work| work.iter_mut().for_each(change));
        match event {
            Event::Models(url, models) => {
                let connection = self.connection;
                if connection.target.get().is_ok_and(|target| target.url == url) {
                    let first = models
                        .iter()
                        .flatten()
                        .next()
                        .filter(|_| connection.model.read().is_empty());
                    first.inspect(|&model| connection.set_model(model.clone()));
                    connection.models.set(Some(models));
                }
            }
            Event::Estimate(job, estimate) => self.estimate.set(Some((job, estimate))),
            Event::Kept { run, file, is_paid_for } => {
                self.backups.write_value().files.insert(run.id, (file, !is_paid_for));
                self.backups.write_value().unsaved.extend(is_paid_for.then_some(run.id));
                if is_paid_for { self.follow(run) } else { self.opened(run) }
            }
            Event::Status(text) => {
                update(&|work| (work.status, work.reply_tail) = (text.clone(), String::new()));
            }
            Event::Wrote(text) => update(&|Work { reply_tail: tail, .. }| {
                *tail += &text;
                tail.drain(..tail.floor_char_boundary(tail.len().saturating_sub(TAIL_BYTES)));
            }),
            Event::Done { spent, halt } => {
                self.spent.update(|total| *total = *total + spent);
                update(&|work| work.end = Some((spent, halt.clone())));
            }
            Event::Saved { file_name, file } => _ = files::download(&file_name, &file),
            Event::Tokenizer(outcome) => {
                let backups = &mut *self.backups.write_value();
                if let Some(file) =
                    backups.tokenizers_on_trial.pop_front().filter(|_| outcome.is_ok())
                {
                    backups.tokenizer = file;
                    self.engine.forget_surveys();
                }
                self.tokenizer.set(outcome);
            }
            Event::Log(event) => self.log.hear(event),
            Event::Problem(text) => self.problem.set(Some(text)),
        }
    }

    /// A job is never resumed unasked, since that costs money. What it had spent went with the worker.
    fn give_up(self) {
        self.log.give_up();
        if let Some(work) = self.work.get().filter(|work| work.end.is_none()) {
            self.hear(Event::Done {
                spent: work.job.cap,
                halt: Some("The engine stopped in the middle of this.".into()),
            });
        }
    }

    fn opened(self, run: Kept) {
        let id = run.id;
        self.runs.write().insert(id, run);
        self.show(Some(id));
    }

    /// Shows the job's run when it begins, and its newest step unless the user is reading another.
    fn follow(self, run: Kept) {
        let Some(work) = self.work.get() else { return };
        let shown = self.shown.get().filter(|shown| shown.id == run.id);
        let selected = self.address.link().step;
        let step = match work.job.task {
            Task::Probe(..) => Some(work.job.step),
            _ if work.run.is_none() || shown.as_ref().map(|it| it.steps) == selected => {
                Some(run.steps)
            }
            _ => selected,
        };
        let mut link = link_of(&run);
        // On a run that can go on, a control is now meant for its next step.
        (link.kept, link.step, link.from_step) = (Some(run.id), step, run.can_go_on);
        link.frame = self.address.link().frame.playground();
        self.drafts.write_value().insert(run.id, link.clone());
        if work.run.is_none() || shown.is_some() {
            self.address.go(link, if work.run.is_none() { Entry::New } else { Entry::Same });
        }
        self.work.set(Some(Work { run: Some(run.id), ..work }));
        self.runs.write().insert(run.id, run);
    }

    fn briefing(self) -> Vec<Order> {
        let Backups { files, tokenizer, tokenizers_on_trial, .. } =
            &mut *self.backups.write_value();
        *tokenizers_on_trial = tokenizer.iter().cloned().map(Some).collect();
        let runs = files.iter().map(|(&id, &(ref file, is_original))| Order::Restore {
            id,
            file: file.clone(),
            is_original,
        });
        runs.chain(tokenizer.clone().map(|file| Order::UseTokenizer(Some(file))))
            .chain(self.log.briefing())
            .collect()
    }
}

fn link_of(run: &Kept) -> Link {
    Link::parse(&run.link).0
}
