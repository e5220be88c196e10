//! The state that the views share, and the things that a user can do to it.

use std::ops::Range;
use std::sync::Arc;

use lab_protocol::{Answer, Kept};
use lab_settings::{Access, Field, Frame, Link, Problem, Screen, Settings, Splice};
use lab_trace::{Detail, Query, Source, Step, Trace};
use leptos::prelude::*;

use crate::address::{Address, Entry};
use crate::engine::Engine;
use crate::live::Live;
use crate::log::Log;
use crate::workshop::Workshop;

#[derive(Clone, Copy)]
pub struct Playground {
    pub address: Address,
    pub engine: Engine,
    pub live: Live,
    pub log: Log,
    pub workshop: Workshop,
    /// `None` until the first run arrives.
    pub trace: RwSignal<Option<Arc<Trace>>>,
    /// The run before the last change.
    pub before: RwSignal<Option<Arc<Trace>>>,
    /// A run to compare with, and its link.
    pub pinned: RwSignal<Option<(Link, Arc<Trace>)>>,
    pub detail: RwSignal<Option<Arc<Detail>>>,
    /// On a phone the settings are a drawer.
    pub is_drawer_open: RwSignal<bool>,
    pub is_playing: RwSignal<bool>,
    pub editing: RwSignal<Option<Source>>,
    /// Opened folds, with the step that they belong to.
    unfolded: RwSignal<(Option<u32>, Vec<Range<usize>>)>,
}

impl Playground {
    pub fn new() -> Self {
        let address = Address::new();
        let (trace, before, detail) =
            (RwSignal::new(None::<Arc<Trace>>), RwSignal::new(None), RwSignal::new(None));
        let inspection = RwSignal::new(None);
        let shown = StoredValue::new(Query::default());
        let engine = Engine::new(move |query: Query, answer: Answer| {
            let old = std::mem::replace(&mut *shown.write_value(), query.clone());
            let is_another =
                old.kept != query.kept || query.kept.is_none() && old.link != query.link;
            let is_new_scene = old.scene != query.scene;
            if is_new_scene {
                before.set(None);
            }
            if let Some(new) = answer
                .trace
                .filter(|new| is_another || trace.get_untracked().as_deref() != Some(new))
            {
                if is_another && !is_new_scene && !address.is_mid_gesture() {
                    before.set(trace.get_untracked().filter(|old| are_comparable(old, &new)));
                }
                trace.set(Some(Arc::new(new)));
            }
            if query.log.is_none() || answer.inspection.is_some() {
                inspection.set(answer.inspection.map(Arc::new));
            }
            detail.set(answer.detail.map(Arc::new));
        });
        let log = Log::new(address, engine, inspection);
        let playground = Self {
            address,
            engine,
            live: Live::new(address, engine, log),
            log,
            workshop: Workshop::new(address),
            trace,
            before,
            pinned: RwSignal::default(),
            detail,
            is_drawer_open: RwSignal::new(false),
            is_playing: RwSignal::new(false),
            editing: RwSignal::new(None),
            unfolded: RwSignal::default(),
        };
        Effect::new(move || playground.refresh());
        let Workshop { place, frame, .. } = playground.workshop;
        let scene = Memo::new(move |_| (frame.with(|it| it.screen), place.get()));
        Effect::watch(move || scene.track(), move |_, _, _| playground.tidy(), false);
        playground
    }

    pub fn from_context() -> Self {
        expect_context()
    }

    /// Asks the worker for what the state calls for.
    pub fn refresh(self) {
        let link = self.address.link();
        let Frame { lesson, page, is_whole, screen, .. } = &link.frame;
        if lesson.is_some() && screen.is_none() && !is_whole {
            return self.engine.wake();
        }
        let (step, mut unfolded) = self.unfolded.get();
        unfolded.retain(|_| step == link.step);
        unfolded.extend(self.workshop.tokens_on_offer().map(|count| 0..count));
        self.engine.ask(Query {
            link: link.run_only().to_string(),
            kept: self.live.shown.get().map(|run| run.id),
            log: (*screen == Some(Screen::Log) && self.log.source.read().is_some())
                .then(|| self.log.inquiry.get()),
            step: link.step,
            unfolded,
            scene: [lesson, page].into_iter().flatten().cloned().collect(),
            editing: self.editing.get(),
        });
    }

    /// What the totals are compared with: the pinned run, or else the one before the last change.
    pub fn baseline(self) -> Option<Arc<Trace>> {
        let Some((_, pinned)) = self.pinned.get() else { return self.before.get() };
        are_comparable(&pinned, self.trace.read().as_ref()?).then_some(pinned)
    }

    pub fn step_count(self) -> u32 {
        self.trace.read().as_ref().map_or(0, |trace| trace.steps.len() as u32)
    }

    /// The selected step's number. It can be ahead of the `detail`, which takes a moment to follow.
    pub fn selected(self) -> u32 {
        let shown = || self.detail.read().as_ref().map(|detail| detail.step);
        self.address.link().step.or_else(shown).unwrap_or(1).min(self.step_count()).max(1)
    }

    /// The step whose detail has arrived, and that detail.
    pub fn shown(self) -> Option<(Step, Arc<Detail>)> {
        let detail = self.detail.get()?;
        Some((self.trace.read().as_ref()?.step(detail.step)?.clone(), detail))
    }

    /// The first step that a change in mid-run can reach. Steps on record are beyond it.
    pub fn changeable_step(self) -> u32 {
        let next = |run: Kept| run.can_go_on.then_some(run.steps + 1);
        self.live.shown.get().and_then(next).unwrap_or_else(|| self.selected())
    }

    /// The step from which an edit acts.
    pub fn edit_step(self) -> u32 {
        self.detail.read().as_ref().map_or(1, |detail| detail.edit_step)
    }

    /// The step from which the controls act.
    pub fn scope(self) -> u32 {
        if self.address.link().from_step { self.changeable_step() } else { 1 }
    }

    /// The settings that the controls show and change.
    pub fn settings(self) -> Settings {
        self.address.link().settings_at(self.scope())
    }

    /// Whether the controls that are open could have made this link of the present one.
    pub fn allows(self, link: &Link) -> bool {
        let is_open = |key| self.workshop.access(key) == Access::Open;
        self.address.link().controls_changed(link).into_iter().all(is_open)
    }

    /// Shows another run in the same frame.
    pub fn show(self, run: Link) {
        self.editing.set(None);
        self.change(Entry::New, |link| {
            let frame = std::mem::replace(link, run).frame;
            link.frame = frame;
        });
    }

    /// Leaves nothing of one page on the next.
    fn tidy(self) {
        self.engine.drop_open_surveys();
        self.is_playing.set(false);
        self.editing.set(None);
        self.unfolded.set(Default::default());
        self.pinned
            .update(|pinned| _ = pinned.take_if(|_| !untrack(|| self.workshop.is_in_playground())));
    }

    pub fn change(self, entry: Entry, change: impl FnOnce(&mut Link)) {
        let mut link = untrack(|| self.address.link());
        change(&mut link);
        self.address.go(link, entry);
    }

    pub fn select(self, step: u32) {
        let step = step.min(untrack(|| self.step_count())).max(1);
        self.editing.set(None);
        self.unfolded.set(Default::default());
        self.change(Entry::Same, |link| link.step = Some(step));
    }

    pub fn set(self, field: &'static Field, value: &str, entry: Entry) -> Result<(), Problem> {
        let mut link = self.address.link();
        if field.can_change_mid_run() {
            link.set_from(self.scope(), field, value)?;
            link.step = link.step.or(link.from_step.then(|| self.selected()));
        } else {
            link.clear_steps();
            link.set_from(1, field, value)?;
            self.editing.set(None);
        }
        self.unfolded.set(Default::default());
        self.is_playing.set(false);
        self.address.go(link, entry);
        Ok(())
    }

    pub fn unfold(self, tokens: Range<usize>) {
        let step = Some(self.pin());
        self.unfolded.update(|unfolded| {
            if unfolded.0 != step {
                *unfolded = (step, vec![]);
            }
            unfolded.1.push(tokens);
        });
    }

    pub fn start_editing(self, source: Source) {
        self.pin();
        self.editing.set(Some(source));
    }

    pub fn edit(self, source: Source, splice: Option<Splice>) {
        let (step, selected) = (self.edit_step(), self.selected());
        self.change(Entry::Gesture(source.to_string()), |link| {
            link.set_edit(step, source, splice);
            link.step = Some(selected);
        });
    }

    /// Holds the view at the selected step, and returns its number.
    fn pin(self) -> u32 {
        let step = self.selected();
        self.is_playing.set(false);
        self.change(Entry::Same, |link| link.step = Some(step));
        step
    }
}

fn are_comparable(a: &Trace, b: &Trace) -> bool {
    a.scenario == b.scenario && last_model(a) == last_model(b)
}

/// `None` for the mock.
fn last_model(trace: &Trace) -> Option<&str> {
    trace.live_steps().last().map(|(_, _, live)| &*live.model)
}
