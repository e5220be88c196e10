//! Lessons: their Markdown, their exercises, and a learner's progress.
//!
//! A lesson holds no answers and no figures. It names runs, and whoever shows or judges it has the
//! engine survey them.

mod judge;
mod lesson;
mod markdown;
mod number;
mod progress;
mod read;
mod setup;

pub use judge::{Remark, Surveyor, Verdict};
pub use lesson::{Bound, Figure, Goal, Lesson, MESSAGES, Page, Task, Text};
pub use progress::{Attempt, OWN, Progress, ProgressError};
pub use read::{LARGEST_LESSON, LessonError, read};
