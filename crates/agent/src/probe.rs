//! The contexts of a probe: one history, once with a factor and once without, and otherwise the same.

use std::rc::Rc;

use lab_mock::Mock;
use lab_prompt::{Block, Kind, Layout, Part, Renderer};
use lab_settings::{Errors, Link, Recitation, Settings};
use lab_trace::{Factor, Pick, Source};

use crate::play::{Play, Question};
use crate::record::Record;
use crate::seeds::Stream;
use crate::serving::temperament;

/// Draws from the mock for each side.
const MOCK_DRAWS: u32 = 200;
const SUBJECT_CHARACTERS: usize = 60;

/// The step after `records`, with the factor or without. `serve` has the last word on its settings.
pub fn context(
    link: &Link,
    records: &[Rc<Record>],
    (factor, is_with): (Factor, bool),
    serve: impl Fn(Settings) -> Settings,
) -> Option<(Play, Question)> {
    let vary = |settings: Settings| match (factor, is_with) {
        (Factor::Errors, true) => Settings { errors: Errors::Keep, ..settings },
        (Factor::Errors, false) => Settings { errors: Errors::Erase, ..settings },
        (Factor::Plan, true) => settings,
        (Factor::Plan, false) => Settings { recitation: Recitation::Off, ..settings },
    };
    let mut play = Play::new(link);
    for record in records {
        let settings = vary(record.settings.clone());
        if (factor, is_with) == (Factor::Plan, false) && only_writes_the_plan(&play, record) {
            play.ask(settings).continue_value()?;
        } else {
            play.repeat(record, settings)?;
        }
    }
    let question = play.ask(vary(serve(play.settings()))).continue_value()?;
    Some((play, question))
}

/// Whether these steps hold anything for a probe to take out.
pub fn has(link: &Link, records: &[Rc<Record>], factor: Factor) -> bool {
    let play = Play::new(link);
    records.iter().any(|record| match factor {
        Factor::Errors => record.exchange.has_failed(),
        Factor::Plan => only_writes_the_plan(&play, record),
    })
}

fn only_writes_the_plan(play: &Play, record: &Record) -> bool {
    let mut calls = record.exchange.reply().iter().filter_map(|part| part.block.call()).peekable();
    calls.peek().is_some() && calls.all(|(_, arguments)| play.scenario.writes_plan(arguments))
}

/// What `reply` does, after the steps in `records`.
pub fn pick(reply: &[Part], records: &[Rc<Record>]) -> Pick {
    let of_kind = |kind| reply.iter().map(|part| &*part.block).find(|it| it.kind() == kind);
    let call = of_kind(Kind::Call);
    let subject = match call {
        Some(call) => call.call().and_then(|(_, it)| it.as_object()?.values().next()?.as_str()),
        None => of_kind(Kind::Text).map(Block::text),
    };
    let failures = records.iter().filter(|record| record.exchange.has_failed());
    let mut failed = failures.flat_map(|record| record.exchange.reply());
    Pick {
        tool: call.and_then(Block::called).map(String::from),
        subject: subject.unwrap_or_default().chars().take(SUBJECT_CHARACTERS).collect(),
        repeats_failure: call
            .is_some_and(|call| failed.any(|it| it.block.content_hash() == call.content_hash())),
    }
}

/// The mock's replies to the question, each with its share.
pub fn mock_picks(play: &Play, question: &Question, records: &[Rc<Record>]) -> Vec<(Pick, f64)> {
    let mut mock = Mock::new(&play.scenario.playbook);
    let pieces = Renderer::default().pieces(&question.request, Layout::Hermes);
    let Question { request, settings, step, .. } = question;
    let mut picks: Vec<(Pick, u32)> = vec![];
    for draw in 0..MOCK_DRAWS {
        let seed = Stream::Model.seed(draw.into(), *step);
        let (reply, _) = mock.reply(request, &pieces, temperament(settings), seed);
        let pick = pick(&[Part::new(Source::Reply(*step), reply)], records);
        match picks.iter_mut().find(|(known, _)| *known == pick) {
            Some((_, count)) => *count += 1,
            None => picks.push((pick, 1)),
        }
    }
    picks
        .into_iter()
        .map(|(pick, count)| (pick, f64::from(count) / f64::from(MOCK_DRAWS)))
        .collect()
}
