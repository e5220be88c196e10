use indexmap::IndexMap;
use serde::Deserialize;

use crate::list::{List, number};
use crate::{Pattern, Values};

/// The mock's skill at one scenario: what to look for in the context, and how each sub-goal is
/// done. It holds no answers. Every value in a reply is read from the context.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Playbook {
    /// Instructions that hold for the whole run, by name. They are what a plan recites.
    pub(crate) rules: IndexMap<String, Pattern>,
    /// What else can be read in a message, by name.
    pub(crate) facts: IndexMap<String, Wordings>,
    pub(crate) moves: Vec<Move>,
    /// Ways to fill a hole of this name from many facts.
    #[serde(default)]
    pub(crate) lists: IndexMap<String, List>,
    pub(crate) milestones: Vec<Milestone>,
    pub(crate) habits: Habits,
}

impl Playbook {
    pub fn check(&self) -> Result<(), String> {
        let Habits { recite, acknowledge, puzzled, recall, lost, .. } = &self.habits;
        let mut moves = self.moves.iter().chain([recite, acknowledge, puzzled, recall, lost]);
        moves
            .find(|it| it.ways.is_empty())
            .map_or(Ok(()), |it| Err(format!("`{}` has no ways", it.aim)))
    }
}

/// A sub-goal. Of those whose facts were noticed, the one with the newest trigger is taken.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Move {
    pub aim: String,
    /// Any one of these facts or rules triggers it.
    #[serde(default)]
    pub on: Vec<String>,
    /// These must be noticed too.
    #[serde(default)]
    pub needs: Vec<String>,
    /// What must hold of their values.
    #[serde(default)]
    pub when: Vec<Test>,
    pub ways: Vec<Way>,
}

/// The ways in which one fact can be put.
#[derive(Debug, Deserialize)]
#[serde(untagged)]
pub enum Wordings {
    One(Pattern),
    Several(Vec<Pattern>),
}

impl Wordings {
    pub fn patterns(&self) -> &[Pattern] {
        match self {
            Self::One(pattern) => std::slice::from_ref(pattern),
            Self::Several(patterns) => patterns,
        }
    }
}

/// Compares two holes.
#[derive(Debug, Deserialize)]
#[serde(untagged, rename_all_fields = "kebab-case")]
pub enum Test {
    AtLeast { field: String, at_least: String },
    Equals { field: String, equals: String },
}

impl Test {
    pub fn holds(&self, values: &Values) -> bool {
        match self {
            Self::AtLeast { field, at_least } => {
                number(values, field).zip(number(values, at_least)).is_some_and(|(a, b)| a >= b)
            }
            Self::Equals { field, equals } => values.get(field) == values.get(equals),
        }
    }
}

/// One way to make a move. The playbook does not know which ways work.
#[derive(Debug, Deserialize)]
pub struct Way {
    /// A logit: 0 for the most obvious way, less for the others.
    #[serde(default)]
    pub score: f64,
    #[serde(flatten)]
    pub form: Form,
}

#[derive(Debug, Deserialize)]
#[serde(untagged)]
pub enum Form {
    Call { tool: String, with: IndexMap<String, Pattern> },
    Say { say: Pattern },
}

/// A line of the plan, ticked once the fact `done` is noticed.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Milestone {
    pub task: String,
    pub done: String,
}

/// The moves that every scenario has.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Habits {
    /// How a plan is asked for. Has the holes `file` and `every`.
    pub plan_request: Pattern,
    /// Gets those holes and `plan`.
    pub recite: Move,
    /// For a user's message in mid-run. Gets `rules`, those that it states.
    pub acknowledge: Move,
    /// For such a message that states none.
    pub puzzled: Move,
    /// What stands in place of an offloaded result. Moves can need it as the fact `moved`.
    pub moved: Pattern,
    /// For when the newest result calls for moves that all lack something. Gets the holes of `moved`.
    pub recall: Move,
    /// For when no move applies.
    pub lost: Move,
}
