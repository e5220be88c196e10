//! Proves a lesson's tasks on the engine, and prints its figures.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::{self, Write};

use lab_agent::Lab;
use lab_lesson::{Figure, Lesson, Page, Surveyor};
use lab_trace::{Subject, Survey};

use crate::plain;

/// Returns whether all is as it should be.
pub fn prove(out: &mut impl Write, lesson: &Lesson) -> io::Result<bool> {
    let (lab, known) = (RefCell::new(Lab::default()), RefCell::new(BTreeMap::new()));
    let survey = |subject: &Subject| {
        let mut known = known.borrow_mut();
        let survey = known.entry(subject.clone()).or_insert_with(|| Survey::new(subject.clone()));
        while !survey.is_complete() {
            lab.borrow_mut().advance(survey);
        }
        Some(survey.clone())
    };
    let mut is_sound = true;
    writeln!(out, "{}", plain(&lesson.title))?;
    for page in &lesson.pages {
        writeln!(out, "  {}: {}", plain(&page.id), plain(&page.title))?;
        let figures = page.figures().filter_map(|it| figure(it, &survey));
        for (is_fine, line) in figures.chain(answers(page, &survey)) {
            writeln!(out, "    {} {}", if is_fine { "ok   " } else { "FAULT" }, plain(&line))?;
            is_sound &= is_fine;
        }
    }
    Ok(is_sound)
}

fn figure(&Figure { measure, ref subject }: &Figure, survey: Surveyor) -> Option<(bool, String)> {
    let found = survey(subject)?;
    let (name, provenance) = (measure.names().1, found.provenance(measure).name());
    Some((
        found.mean(measure).is_some(),
        format!("{name} is {} ({provenance})", found.text(measure)),
    ))
}

/// The start and the wrong answer must fail, and the solution must pass.
fn answers(page: &Page, survey: Surveyor) -> Vec<(bool, String)> {
    let Some(solution) = page.solution(survey) else { return vec![] };
    let start = page.is_exercise().then(|| ("start", page.first_answer(), false));
    let wrong = page.wrong.as_deref().map(|wrong| ("wrong answer", wrong, false));
    let try_out = |(name, answer, should_pass): (&str, &str, bool)| {
        let verdict = page.judge(answer, survey)?;
        let remarks: Vec<_> = verdict.0.iter().map(|remark| &*remark.text).collect();
        let outcome = if verdict.passed() { "passes" } else { "fails" };
        Some((verdict.passed() == should_pass, format!("{name} {outcome}: {}", remarks.join("; "))))
    };
    start
        .into_iter()
        .chain(wrong)
        .chain([("solution", &*solution, true)])
        .filter_map(try_out)
        .collect()
}
