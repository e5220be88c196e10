//! Holds an answer against what the engine makes of the run.

use lab_settings::{Access, EDITOR, Link};
use lab_trace::{Measure, Provenance, Subject, Survey};

use crate::{Bound, Figure, Goal, MESSAGES, Page, Task, number};

/// Gives a complete survey, or `None` while it is still being made.
pub type Surveyor<'a> = &'a dyn Fn(&Subject) -> Option<Survey>;

#[derive(Clone, Debug, PartialEq)]
pub struct Verdict(pub Vec<Remark>);

#[derive(Clone, Debug, PartialEq)]
pub struct Remark {
    /// `None` for one that only explains.
    pub passed: Option<bool>,
    /// Text between backticks is a name.
    pub text: String,
    /// Of the figure in it.
    pub provenance: Option<Provenance>,
}

impl Verdict {
    pub fn passed(&self) -> bool {
        self.0.iter().all(|remark| remark.passed != Some(false))
    }
}

fn remark(passed: impl Into<Option<bool>>, text: impl Into<String>) -> Remark {
    Remark { passed: passed.into(), text: text.into(), provenance: None }
}

/// Gives the survey's figure, and then `more`.
fn measured(passed: bool, measure: Measure, survey: &Survey, more: &str) -> Remark {
    let runs = if survey.runs > 1 { format!(" over {} runs", survey.runs) } else { String::new() };
    let text = format!("{}{runs}: {}{more}", measure.names().0, survey.text(measure));
    Remark { passed: Some(passed), text, provenance: Some(survey.provenance(measure)) }
}

impl Page {
    /// `None` without a task, and while a survey is awaited.
    pub fn judge(&self, answer: &str, survey: Surveyor) -> Option<Verdict> {
        let remark = match self.task.as_ref()? {
            Task::Goal(goal) => return self.judge_run(goal, &Link::parse(answer).0, survey),
            Task::Predict { figure, .. } => {
                let found = survey(&figure.subject)?;
                let is_right = self.solution(survey)? == answer && !answer.is_empty();
                measured(is_right, figure.measure, &found, "")
            }
            Task::Estimate { figure, within } => {
                estimate(answer, figure, *within, &survey(&figure.subject)?)
            }
            Task::Token { subject, shown } => token(answer, *shown, &survey(subject)?),
            Task::Cause { subject, options } => {
                let truth = survey(subject)?.miss;
                match (options.iter().find(|cause| cause.key() == answer), truth) {
                    (_, None) => remark(false, "This run never misses. The lesson is at fault."),
                    (None, _) => remark(false, "Choose a cause first."),
                    (Some(&it), Some(miss)) if it == miss.cause => remark(true, miss.explanation),
                    (Some(it), _) => remark(false, format!("Not that. {}", it.sign())),
                }
            }
        };
        Some(Verdict(vec![remark]))
    }

    /// An answer that should pass. It is empty if the run has no such figure.
    pub fn solution(&self, survey: Surveyor) -> Option<String> {
        let answer = match self.task.as_ref()? {
            Task::Goal(goal) => Some(goal.solution.clone()),
            Task::Predict { figure, edges } => {
                let value = survey(&figure.subject)?.mean(figure.measure);
                value.map(|value| edges.partition_point(|&edge| edge <= value).to_string())
            }
            Task::Estimate { figure, .. } => {
                let scale = if figure.measure.is_share() { 100.0 } else { 1.0 };
                survey(&figure.subject)?.mean(figure.measure).map(|it| format!("{:.9}", it * scale))
            }
            Task::Token { subject, .. } => survey(subject)?.miss.map(|it| it.token.to_string()),
            Task::Cause { subject, .. } => survey(subject)?.miss.map(|it| it.cause.key().into()),
        };
        Some(answer.unwrap_or_default())
    }

    /// What checking says before the learner has done anything.
    pub fn first_answer(&self) -> &str {
        if matches!(self.task, Some(Task::Goal(_))) { &self.run } else { "" }
    }

    fn judge_run(&self, goal: &Goal, link: &Link, survey: Surveyor) -> Option<Verdict> {
        if let Some(key) = self.first_forbidden(link) {
            let text =
                format!("`{key}` was changed, which this exercise does not allow. Start again.");
            return Some(Verdict(vec![remark(false, text)]));
        }
        let phrases = goal.says.iter().map(|(_, phrase)| phrase.clone()).collect();
        let link = link.run_only().to_string();
        let found = survey(&Subject { link, step: None, seeds: goal.seeds, phrases })?;

        let is_met = |&Bound { measure, is_floor, value }: &Bound| {
            found.mean(measure).is_some_and(|it| if is_floor { it >= value } else { it <= value })
        };
        let bound = |bound: &Bound| {
            measured(is_met(bound), bound.measure, &found, &format!(" (goal: {})", bound.text()))
        };
        let says =
            goal.says.iter().zip(&found.found).map(|((it, _), &is_said)| remark(is_said, it));
        let mut remarks: Vec<_> = goal.bounds.iter().map(bound).chain(says).collect();
        for bound in goal.bounds.iter().filter(|bound| !is_met(bound)) {
            let clue = remark(None, clue(bound.measure, &found));
            if !remarks.contains(&clue) {
                remarks.push(clue);
            }
        }
        Some(Verdict(remarks))
    }

    /// A difference from the page's run that none of its controls could have made.
    pub fn first_forbidden(&self, link: &Link) -> Option<&'static str> {
        let (start, mut link) = (self.link(), link.clone());
        for (_, source, _) in MESSAGES.into_iter().filter(|it| self.access(it.0) == Access::Open) {
            link.set_edit(1, source, start.edit(1, source).cloned());
        }
        let is_forbidden = |key: &&str| *key == EDITOR || self.access(key) != Access::Open;
        start.controls_changed(&link).into_iter().find(is_forbidden)
    }
}

/// What stands most in the way of a goal for this measure.
fn clue(measure: Measure, survey: &Survey) -> String {
    let worst_check = survey.failures.iter().rev().max_by_key(|(_, failures)| *failures);
    let mean = |measure| survey.mean(measure).unwrap_or(0.0);
    // A loss of a few tokens is not what keeps a bill high.
    let miss = survey
        .miss
        .as_ref()
        .filter(|_| !measure.is_money() || mean(Measure::PaidAgain) * 50.0 > mean(Measure::Prompt));
    match (measure, &survey.stopped, worst_check, miss) {
        (Measure::Success, (reason, stops), ..) if stops * 2 > survey.runs => {
            format!("Most runs had to be stopped. {reason}")
        }
        (Measure::Success, _, Some((label, failures)), _) => format!(
            "The mock most often fails \u{201c}{label}\u{201d}: in {failures} of {} runs.",
            survey.runs
        ),
        (Measure::Steps | Measure::FailedCalls, ..) => {
            "The mock still wastes steps. Look at the calls that fail, marked \u{d7}.".into()
        }
        (Measure::LargestPrompt, ..) => "Too much stays in the context.".into(),
        (.., Some(miss)) => format!("The cache still breaks. {}", miss.explanation),
        _ => "Little or nothing is paid for twice. What counts now is how much is sent, and at what price.".into(),
    }
}

fn estimate(answer: &str, figure: &Figure, within: f64, survey: &Survey) -> Remark {
    let measure = figure.measure;
    let typed = match number::read(answer, measure) {
        Ok(typed) => typed,
        Err(advice) => return remark(false, advice),
    };
    let Some(truth) = survey.mean(measure) else {
        return remark(false, "This run has no such figure. The lesson is at fault.");
    };
    let is_near = |value: f64| (typed - value).abs() <= within * value;
    if is_near(truth) {
        return measured(true, measure, survey, "");
    }
    let why = match typed / truth {
        _ if measure == Measure::Cost
            && survey.mean(Measure::CostWithoutCache).is_some_and(is_near) =>
        {
            "is what it would cost with no cache at all"
        }
        5.0.. => "is many times too high. Check the units",
        1.0.. => "is too high",
        0.2.. => "is too low",
        _ => "is many times too low. Check the units",
    };
    remark(false, format!("{} {why}.", measure.format_briefly(typed)))
}

fn token(answer: &str, shown: usize, survey: &Survey) -> Remark {
    let Some(miss) = survey.miss.as_ref().filter(|miss| miss.token < shown) else {
        return remark(false, "None of these tokens misses. The lesson is at fault.");
    };
    match answer.parse::<usize>() {
        Err(_) => remark(false, "Pick a token first."),
        Ok(token) if token < miss.token => remark(
            false,
            "The cache still serves that token, and all before it. The break comes later.",
        ),
        Ok(token) if token > miss.token => {
            remark(false, "That token is lost, but it is not the first. The break comes earlier.")
        }
        Ok(_) => remark(true, &miss.explanation),
    }
}
