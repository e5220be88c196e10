use lab_settings::{Access, Control, Field, Link, Panel};
use lab_trace::{Cause, Measure, Source, Subject};
use serde::{Deserialize, Serialize};

/// The texts that a page can list among its controls: the name there, the block, and a label.
pub const MESSAGES: [(&str, Source, &str); 2] = [
    ("system", Source::System, "System prompt"),
    ("task", Source::User(1), "The user\u{2019}s message"),
];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lesson {
    pub title: String,
    pub summary: String,
    pub minutes: Option<u32>,
    /// A BCP 47 tag, or empty if it is not known.
    pub language: String,
    /// At least one.
    pub pages: Vec<Page>,
    /// The Markdown that it was read from.
    pub source: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Page {
    /// Its name in links and in a learner's progress.
    pub id: String,
    pub title: String,
    /// The link of the run that it opens with.
    pub run: String,
    /// Keys of settings, and names of [`MESSAGES`].
    pub controls: Vec<String>,
    /// Shown, but not to be changed.
    pub locked: Vec<String>,
    /// With none, the page is text alone.
    pub panels: Vec<Panel>,
    pub text: Text,
    pub task: Option<Task>,
    /// A plausible answer that must fail.
    pub wrong: Option<String>,
    pub hints: Vec<Text>,
    /// Shown once the task is done.
    pub why: Option<Text>,
    /// For the teacher's guide.
    pub notes: Option<Text>,
}

/// HTML that holds no markup of the author's, with a figure between each piece and the next.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Text {
    pub pieces: Vec<String>,
    pub figures: Vec<Figure>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Figure {
    pub measure: Measure,
    pub subject: Subject,
}

/// An answer is text: a band's index, a number, a token's position, a cause's key, or a link.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Task {
    /// Guess between which `edges` the figure falls, then try its run. A wrong guess costs nothing.
    Predict {
        figure: Figure,
        edges: Vec<f64>,
    },
    /// Work the figure out, to within this share of it.
    Estimate {
        figure: Figure,
        within: f64,
    },
    /// Pick the first token that the cache cannot serve, among the first `shown` of the step.
    Token {
        subject: Subject,
        shown: usize,
    },
    /// Name the cause of the worst miss.
    Cause {
        subject: Subject,
        options: Vec<Cause>,
    },
    Goal(Goal),
}

/// Change the run until it meets every bound.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Goal {
    pub bounds: Vec<Bound>,
    /// What the model must still be told: a sentence for the learner, and the text to look for.
    pub says: Vec<(String, String)>,
    pub seeds: u32,
    /// A link that passes.
    pub solution: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bound {
    pub measure: Measure,
    pub is_floor: bool,
    pub value: f64,
}

impl Lesson {
    /// The index of the page with this name or number.
    pub fn find(&self, page: &str) -> Option<usize> {
        let by_number = || page.parse::<usize>().ok()?.checked_sub(1);
        let index = self.pages.iter().position(|it| it.id == page).or_else(by_number);
        index.filter(|&index| index < self.pages.len())
    }

    pub fn exercises(&self) -> impl Iterator<Item = &Page> {
        self.pages.iter().filter(|page| page.is_exercise())
    }
}

impl Page {
    pub fn link(&self) -> Link {
        Link::parse(&self.run).0
    }

    pub fn access(&self, key: &str) -> Access {
        let lists = [(&self.locked, Access::Locked), (&self.controls, Access::Open)];
        let listed = lists.into_iter().find(|(keys, _)| keys.iter().any(|it| it == key));
        listed.map_or(Access::Hidden, |(_, access)| access)
    }

    pub fn is_exercise(&self) -> bool {
        !matches!(self.task, None | Some(Task::Predict { .. }))
    }

    /// The run that shows the answer, if it is another than the page's.
    pub fn telling_run(&self) -> Option<Link> {
        let mut link = match self.task.as_ref()? {
            Task::Predict { figure, .. } | Task::Estimate { figure, .. } => {
                Link::parse(&figure.subject.link).0
            }
            Task::Goal(goal) => Link::parse(&goal.solution).0,
            Task::Token { .. } | Task::Cause { .. } => return None,
        };
        link.step = self.link().step;
        Some(link)
    }

    /// How that run differs from the page's, in the words of the controls.
    pub fn telling_changes(&self) -> Vec<String> {
        let Some(link) = self.telling_run() else { return vec![] };
        let describe = |[key, _, value]: [String; 3]| match Field::named(&key) {
            Some(Field { label, control: Control::Choice(all), .. }) => {
                let chosen = all.iter().find(|it| it.value == value);
                format!("{label}: {}", chosen.map_or(&*value, |it| it.label))
            }
            Some(field) => format!("{}: {value}", field.label),
            None => format!("{key}={value}"),
        };
        let start = self.link();
        let settings =
            start.differences(&link).into_iter().filter(|[key, ..]| !key.contains(".edit."));
        let edits = link.edits().iter().filter(|edit| !start.edits().contains(edit));
        let edits = edits.map(|edit| match edit.splice.inserted.trim() {
            "" => format!("Text is taken out of {}", edit.source),
            text => format!("In {}: \u{201c}{text}\u{201d}", edit.source),
        });
        settings.map(describe).chain(edits).collect()
    }

    pub fn figures(&self) -> impl Iterator<Item = &Figure> {
        let texts = [&self.text].into_iter().chain(&self.hints).chain(&self.why).chain(&self.notes);
        texts.flat_map(|text| &text.figures)
    }
}

impl Task {
    /// For a task with a fixed choice: each answer, and its label.
    pub fn options(&self) -> Vec<(String, String)> {
        match self {
            Self::Predict { figure, edges } => {
                let edge = |index: usize| figure.measure.format_briefly(edges[index]);
                let label = |band| match band {
                    0 => format!("under {}", edge(0)),
                    _ if band == edges.len() => format!("{} or more", edge(band - 1)),
                    _ => format!("{} to {}", edge(band - 1), edge(band)),
                };
                (0..=edges.len()).map(|band| (band.to_string(), label(band))).collect()
            }
            Self::Cause { options, .. } => {
                options.iter().map(|cause| (cause.key().into(), cause.label().into())).collect()
            }
            _ => vec![],
        }
    }
}

impl Bound {
    /// "at least 90%".
    pub fn text(self) -> String {
        let side = if self.is_floor { "at least" } else { "at most" };
        format!("{side} {}", self.measure.format_briefly(self.value))
    }
}
