//! A page's `lab` block: its run, its controls and its task.

use indexmap::IndexMap;
use lab_settings::{Control, Field, Link, Panel};
use lab_trace::{Cause, Measure, Provenance, Subject};
use serde::Deserialize;

use crate::{Bound, Figure, Goal, MESSAGES, Page, Task};

const MOST_SEEDS: u32 = 1000;
/// For a task about the mock's behaviour, on which one run says little.
const BEHAVIOUR_SEEDS: u32 = 100;
const LONGEST_RUN: usize = 16_000;
const MOST_TOKENS_SHOWN: usize = 1500;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Setup {
    #[serde(default)]
    run: String,
    #[serde(default)]
    controls: Vec<String>,
    #[serde(default)]
    locked: Vec<String>,
    panels: Option<Vec<String>>,
    predict: Option<Predict>,
    estimate: Option<Estimate>,
    token: Option<Token>,
    cause: Option<NameTheCause>,
    goal: Option<ReachTheGoal>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Predict {
    measure: String,
    #[serde(rename = "try")]
    changes: String,
    edges: Vec<f64>,
    seeds: Option<u32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Estimate {
    measure: String,
    #[serde(default, rename = "try")]
    changes: String,
    within: Option<f64>,
    seeds: Option<u32>,
    wrong: Option<f64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Token {
    shown: usize,
    wrong: Option<usize>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NameTheCause {
    options: Vec<Cause>,
    wrong: Option<Cause>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ReachTheGoal {
    #[serde(default)]
    at_least: IndexMap<String, f64>,
    #[serde(default)]
    at_most: IndexMap<String, f64>,
    #[serde(default)]
    says: IndexMap<String, String>,
    seeds: Option<u32>,
    solution: String,
    wrong: Option<String>,
}

/// With its wrong answer.
type Read = Result<(Task, Option<String>), String>;

impl Setup {
    /// A page with no text yet.
    pub fn page(self) -> Result<Page, String> {
        let run = with(&Link::default(), &self.run)?;
        let is_control =
            |key: &&String| Field::named(key).is_some() || MESSAGES.iter().any(|it| it.0 == *key);
        let unknown = self.controls.iter().chain(&self.locked).find(|key| !is_control(key));
        if let Some(key) = unknown {
            return Err(format!("`{key:.60}` is not a setting, `system` or `task`"));
        }
        let panel = |name: String| {
            let expected = Control::Choice(Panel::ALTERNATIVES).expected();
            name.parse().map_err(|()| format!("`{name:.60}` is not a panel: expected {expected}"))
        };
        let panels = match self.panels {
            Some(names) => names.into_iter().map(panel).collect::<Result<_, _>>()?,
            None => vec![Panel::Figures, Panel::Staircase, Panel::Tokens],
        };
        let tasks = [
            self.predict.map(|it| it.read(&run)),
            self.estimate.map(|it| it.read(&run)),
            self.token.map(|it| it.read(&run)),
            self.cause.map(|it| it.read(&run)),
            self.goal.map(|it| it.read(&run)),
        ];
        let mut tasks = tasks.into_iter().flatten();
        let (task, wrong) = tasks.next().transpose()?.unzip();
        require(tasks.next().is_none(), "a page can have only one task")?;

        let mut start = run.run_only();
        start.step = run.step;
        let (run, controls, locked) = (start.to_string(), self.controls, self.locked);
        let page =
            Page { run, controls, locked, panels, task, wrong: wrong.flatten(), ..Page::default() };
        if let Some(Task::Goal(goal)) = &page.task {
            let mut answers = [&goal.solution].into_iter().chain(&page.wrong);
            if let Some(key) = answers.find_map(|it| page.first_forbidden(&Link::parse(it).0)) {
                return Err(format!(
                    "an answer changes `{key}`, which is not among the `controls`"
                ));
            }
        }
        Ok(page)
    }
}

impl Predict {
    fn read(self, run: &Link) -> Read {
        let figure = figure(run, &self.measure, &self.changes, self.seeds)?;
        let are_in_order =
            self.edges.is_sorted_by(|a, b| a < b) && (1..10).contains(&self.edges.len());
        require(are_in_order, "`edges` must be 1 to 9 numbers, from the lowest to the highest")?;
        self.edges.iter().try_for_each(|&edge| in_range(figure.measure, edge))?;
        Ok((Task::Predict { figure, edges: self.edges }, None))
    }
}

impl Estimate {
    fn read(self, run: &Link) -> Read {
        let figure = figure(run, &self.measure, &self.changes, self.seeds)?;
        let within = self.within.unwrap_or(0.1);
        require(within > 0.0 && within < 1.0, "`within` is a share between 0 and 1, such as 0.1")?;
        let wrong = self.wrong.map(|wrong| figure.measure.format_briefly(wrong));
        Ok((Task::Estimate { figure, within }, wrong))
    }
}

impl Token {
    fn read(self, run: &Link) -> Read {
        require(run.step.is_some(), "a `token` task needs a `step` in its `run`")?;
        let fits = (1..=MOST_TOKENS_SHOWN).contains(&self.shown);
        require(fits, &format!("`shown` must be from 1 to {MOST_TOKENS_SHOWN}"))?;
        let task = Task::Token { subject: subject(run, run.step, 1), shown: self.shown };
        Ok((task, self.wrong.map(|token| token.to_string())))
    }
}

impl NameTheCause {
    fn read(self, run: &Link) -> Read {
        require(self.options.len() > 1, "`options` must name two causes or more")?;
        let task = Task::Cause { subject: subject(run, None, 1), options: self.options };
        Ok((task, self.wrong.map(|cause| cause.key().into())))
    }
}

impl ReachTheGoal {
    fn read(self, run: &Link) -> Read {
        let mut bounds = vec![];
        for (values, is_floor) in [(self.at_least, true), (self.at_most, false)] {
            for (name, value) in values {
                let measure = measure(&name)?;
                in_range(measure, value)?;
                bounds.push(Bound { measure, is_floor, value });
            }
        }
        require(!bounds.is_empty(), "a `goal` needs `at_least` or `at_most`")?;
        let usual = bounds.iter().map(|bound| usual_seeds(bound.measure)).max();
        let answer = |changes: &String| with(run, changes).map(|link| link.to_string());
        let (says, solution) = (self.says.into_iter().collect(), answer(&self.solution)?);
        let goal = Goal { bounds, says, seeds: seeds(self.seeds.or(usual))?, solution };
        Ok((Task::Goal(goal), self.wrong.as_ref().map(answer).transpose()?))
    }
}

pub fn with(run: &Link, changes: &str) -> Result<Link, String> {
    require(changes.len() <= LONGEST_RUN, "settings may take 16,000 bytes")?;
    let (link, problems) = run.with(changes);
    problems.first().map_or(Ok(link), |problem| Err(problem.to_string()))
}

fn measure(name: &str) -> Result<Measure, String> {
    Measure::ALL.into_iter().find(|it| it.names().1 == name).ok_or_else(|| {
        let all = Measure::ALL.map(|it| it.names().1).join(", ");
        format!("`{name:.60}` is not a measure: expected one of {all}")
    })
}

fn seeds(count: Option<u32>) -> Result<u32, String> {
    let count = count.filter(|count| (1..=MOST_SEEDS).contains(count));
    count.ok_or_else(|| format!("`seeds` must be from 1 to {MOST_SEEDS}"))
}

fn usual_seeds(measure: Measure) -> u32 {
    if measure.provenance(Provenance::Exact) == Provenance::Mock { BEHAVIOUR_SEEDS } else { 1 }
}

/// It is of the whole run, unless `changes` name a step.
pub fn figure(run: &Link, name: &str, changes: &str, count: Option<u32>) -> Result<Figure, String> {
    let (measure, link) = (measure(name)?, with(&run.run_only(), changes)?);
    let count = seeds(count.or(Some(usual_seeds(measure))))?;
    Ok(Figure { measure, subject: subject(&link, link.step, count) })
}

fn subject(link: &Link, step: Option<u32>, seeds: u32) -> Subject {
    Subject { link: link.run_only().to_string(), step, seeds, phrases: vec![] }
}

fn in_range(measure: Measure, value: f64) -> Result<(), String> {
    let (most, range) = match measure.is_share() {
        true => (1.0, "a share from 0 to 1, such as 0.9"),
        false => (1e12, "a number from 0 to 1e12"),
    };
    require((0.0..=most).contains(&value), &format!("`{}` takes {range}", measure.names().1))
}

pub fn require(holds: bool, otherwise: &str) -> Result<(), String> {
    holds.then_some(()).ok_or_else(|| otherwise.into())
}
