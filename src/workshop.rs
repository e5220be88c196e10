//! Which lesson's page is open, how far the learner is with it, and what that lets the controls do.

use std::sync::Arc;

use lab_lesson::{Attempt, Lesson, OWN, Page, Progress, Task};
use lab_settings::{Access, EDITOR, Frame, Link, Mode, Screen};
use leptos::prelude::*;

use crate::address::{Address, Entry};
use crate::shelf::{Shelf, stem};
use crate::store::Store;

#[derive(Clone, Copy)]
pub struct Workshop {
    address: Address,
    pub frame: Memo<Frame>,
    pub shelf: Shelf,
    pub store: Store,
    /// `None` outside a lesson, and until it has loaded.
    pub place: Memo<Option<Place>>,
    /// At that page.
    pub attempt: Memo<Attempt>,
    /// A presenter's answers, which are not kept: the next class should not see them.
    on_stage: RwSignal<Progress>,
}

/// A page of a lesson.
#[derive(Clone)]
pub struct Place {
    pub name: String,
    pub lesson: Arc<Lesson>,
    pub index: usize,
}

impl PartialEq for Place {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.lesson, &other.lesson) && self.index == other.index
    }
}

impl Place {
    pub fn page(&self) -> &Page {
        &self.lesson.pages[self.index]
    }
}

impl Workshop {
    pub fn new(address: Address) -> Self {
        let (store, on_stage) = (Store::new(), RwSignal::<Progress>::default());
        let (shelf, frame) = (Shelf::new(store), Memo::new(move |_| address.link().frame));
        let place = Memo::new(move |_| {
            let Frame { lesson, page, screen, .. } = frame.get();
            let name = lesson.filter(|_| screen.is_none())?;
            let name = if name.starts_with(OWN) { name } else { stem(&name).into() };
            let lesson = shelf.lesson(&name)?.ok()?;
            Some(Place {
                index: page.and_then(|page| lesson.find(&page)).unwrap_or(0),
                name,
                lesson,
            })
        });
        let attempt = Memo::new(move |_| {
            let progress =
                if frame.read().mode == Some(Mode::Present) { on_stage } else { store.progress };
            let attempt = place
                .get()
                .and_then(|it| progress.read().attempt(&it.name, &it.page().id).cloned());
            attempt.unwrap_or_default()
        });
        let workshop = Self { address, frame, shelf, store, place, attempt, on_stage };
        Effect::new(move || {
            // Read first: Leptos misses a change of a memo that is brought up to date by way of another.
            let is_whole = frame.read().is_whole;
            if let Some(place) = place.get().filter(|_| !is_whole) {
                untrack(|| workshop.set_up(&place));
            }
        });
        workshop
    }

    /// Gives the link the page's run, with the link's own settings or else the learner's last.
    fn set_up(self, place: &Place) {
        let (page, typed) = (place.page(), self.address.link());
        // The text as typed, since a link that was read has forgotten the defaults that it named.
        let own = page.link().with(&self.address.text()).0.run_only();
        let takes_last = matches!(page.task, Some(Task::Goal(_))) && own == page.link().run_only();
        let last = self.attempt.get().answer.filter(|_| takes_last);
        let last =
            last.map(|it| Link::parse(&it).0).filter(|it| page.first_forbidden(it).is_none());
        let mut link = last.unwrap_or(own);
        link.step = typed.step.or(page.link().step);

        let mut problems = self.address.problems.get();
        if let Some(value) = typed.frame.page.clone().filter(|it| place.lesson.find(it).is_none()) {
            let expected = "the name or the number of one of this lesson\u{2019}s pages".into();
            problems.push(lab_settings::Problem::BadValue { key: "page".into(), value, expected });
        }
        link.frame = Frame { page: Some(page.id.clone()), is_whole: true, ..typed.frame };
        self.address.go(link, Entry::Same);
        self.address.problems.set(problems);
    }

    /// Changes the attempt at the open page.
    pub fn record(self, change: impl FnOnce(&mut Attempt)) {
        let Some(place) = self.place.get_untracked() else { return };
        let change =
            |progress: &mut Progress| change(progress.attempt_mut(&place.name, &place.page().id));
        match untrack(|| self.is_presenting()) {
            true => self.on_stage.update(change),
            false => self.store.change(change),
        }
    }

    /// The fragment of a page, or of a lesson's first.
    pub fn href(self, lesson: &str, page: Option<&str>) -> String {
        let mut link = Link::default();
        link.frame = Frame {
            lesson: Some(lesson.into()),
            page: page.map(Into::into),
            ..self.frame.read().playground()
        };
        format!("#{link}")
    }

    /// The fragment of a screen, or of the playground.
    pub fn href_of(self, screen: Option<Screen>) -> String {
        let mut link = Link::default();
        link.frame = Frame { screen, ..self.frame.read().playground() };
        format!("#{link}")
    }

    /// The same with the playground's run.
    pub fn href_with_run(self, screen: Option<Screen>) -> String {
        let mut link = if self.is_in_lesson() { Link::default() } else { self.address.link() };
        // A log's requests are not the run's steps.
        link.step.take_if(|_| [screen, link.frame.screen].contains(&Some(Screen::Log)));
        link.frame = Frame { screen, ..self.frame.read().playground() };
        format!("#{link}")
    }

    pub fn is_in_lesson(self) -> bool {
        self.frame.with(|frame| frame.lesson.is_some() && frame.screen.is_none())
    }

    pub fn is_in_playground(self) -> bool {
        self.frame.with(|frame| frame.lesson.is_none() && frame.screen.is_none())
    }

    pub fn is_presenting(self) -> bool {
        self.frame.read().mode == Some(Mode::Present)
    }

    pub fn is_presenting_lesson(self) -> bool {
        self.is_presenting() && self.is_in_lesson()
    }

    /// Whether the open page's answer may be seen.
    pub fn is_revealed(self) -> bool {
        self.attempt.with(|attempt| attempt.solved || attempt.shown)
    }

    /// `key` is a setting's, [`EDITOR`], or the name of a text that a page offers.
    pub fn access(self, key: &str) -> Access {
        let in_link = self.frame.read().access(key);
        let in_lesson = self.place.get().map_or(Access::Open, |place| {
            let would_tell = self.with_open_task(|task| match task {
                Task::Predict { .. } => self.attempt.read().answer.is_none(),
                task => !matches!(task, Task::Goal(_)),
            });
            place.page().access(key).max(if would_tell == Some(true) {
                Access::Locked
            } else {
                Access::Open
            })
        });
        in_lesson.max(in_link)
    }

    pub fn may_edit(self) -> bool {
        self.access(EDITOR) == Access::Open
    }

    pub fn hides_causes(self) -> bool {
        self.with_open_task(|task| matches!(task, Task::Cause { .. })) == Some(true)
    }

    /// How many of the step's first tokens the learner has yet to pick from.
    pub fn tokens_on_offer(self) -> Option<usize> {
        self.with_open_task(
            |task| if let Task::Token { shown, .. } = task { Some(*shown) } else { None },
        )?
    }

    fn with_open_task<T>(self, read: impl FnOnce(&Task) -> T) -> Option<T> {
        let place = self.place.get()?;
        place.page().task.as_ref().filter(|_| !self.is_revealed()).map(read)
    }
}
