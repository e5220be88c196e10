//! The learner's progress, in the browser's storage where that works and in memory where not.

use lab_lesson::{Progress, ProgressError};
use leptos::ev;
use leptos::prelude::*;
use web_sys::Storage;

const KEY: &str = "context-lab-progress";
/// Where a damaged value is moved, so that nothing is lost by starting afresh.
const DAMAGED_KEY: &str = "context-lab-progress-damaged";
const NOT_KEPT: &str = "Progress will last only as long as this tab. Export it to keep it.";

#[derive(Clone, Copy)]
pub struct Store {
    pub progress: RwSignal<Progress>,
    /// The names of its `files`.
    pub own_lessons: Memo<Vec<String>>,
    /// Why progress is not stored, or why the last was not read.
    pub problem: RwSignal<Option<String>>,
    /// The storage holds what could not be read, and must not be lost.
    is_read_only: StoredValue<bool>,
    /// The last change could not be stored.
    is_ahead: StoredValue<bool>,
}

impl Store {
    pub fn new() -> Self {
        let progress = RwSignal::<Progress>::default();
        let own_lessons = Memo::new(move |_| progress.read().files.keys().cloned().collect());
        let store = Self {
            progress,
            own_lessons,
            problem: RwSignal::default(),
            is_read_only: StoredValue::new(false),
            is_ahead: StoredValue::new(false),
        };
        store.read();
        // Follows other tabs, whose work a write from this one would otherwise undo.
        window_event_listener_untyped("storage", move |_: ev::Event| store.read());
        store
    }

    pub fn own_lesson(self, name: &str) -> Option<String> {
        self.progress.read_untracked().files.get(name).cloned()
    }

    pub fn change(self, change: impl FnOnce(&mut Progress)) {
        self.progress.update(change);
        let text = self.progress.read_untracked().to_json();
        let is_ahead = !self.is_read_only.get_value()
            && storage().is_none_or(|it| it.set_item(KEY, &text).is_err());
        self.is_ahead.set_value(is_ahead);
        if is_ahead {
            self.problem
                .set(Some(format!("This browser\u{2019}s storage is blocked or full. {NOT_KEPT}")));
        }
    }

    fn read(self) {
        let Some(storage) = storage() else { return };
        let Ok(Some(text)) = storage.get_item(KEY) else { return };
        match Progress::from_json(&text) {
            Ok(theirs) if self.is_ahead.get_value() => self.progress.write().merge(theirs),
            Ok(progress) => self.progress.set(progress),
            Err(error @ ProgressError::Newer) => self.leave_unread(&error),
            Err(error) if storage.set_item(DAMAGED_KEY, &text).is_err() => {
                self.leave_unread(&error);
            }
            Err(_) => {
                self.problem.set(Some("Your stored progress was damaged, so it was set aside. Import a copy if you have one.".into()));
            }
        }
    }

    fn leave_unread(self, error: &ProgressError) {
        self.is_read_only.set_value(true);
        self.problem.set(Some(format!("Your stored progress was not read: {error}. {NOT_KEPT}")));
    }
}

fn storage() -> Option<Storage> {
    window().local_storage().ok()?
}
