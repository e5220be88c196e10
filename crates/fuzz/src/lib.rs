//! What must hold of each parser for any bytes. `cargo xtask fuzz` looks for exceptions.
//!
//! A target takes what was parsed through all that the product does with it, and panics on a fault.

mod mutation;

use std::convert::identity;

use lab_agent::{Lab, Play, Run, Scenario};
use lab_inspect::{Inspector, Reader};
use lab_lesson::Progress;
use lab_settings::catalogue::PROVIDERS;
use lab_settings::{Link, Settings, Target};
use lab_trace::{Detail, Inquiry, Query, Section, Survey};
use lab_wire::Stream;
pub use mutation::mutate_json;

/// Each by the name of its folder in `cases`.
pub const TARGETS: [(&str, Check); 7] = [
    ("link", link),
    ("scenario", scenario),
    ("lesson", lesson),
    ("progress", progress),
    ("saved-run", saved_run),
    ("log", log),
    ("stream", stream),
];

pub type Check = fn(&[u8]);

const STEPS: u32 = 12;
/// All that a lesson's Markdown may become.
const TAGS: &str = "a blockquote br code del em h3 h4 h5 h6 hr img li ol p pre strong table tbody td th thead tr ul";

fn link(bytes: &[u8]) {
    let link = Link::parse(&String::from_utf8_lossy(bytes)).0;
    assert_eq!(Link::parse(&link.to_string()), (link.clone(), vec![]));
    let small = |settings: Settings| Settings {
        bulk: settings.bulk.min(2),
        plugins: settings.plugins.min(9),
        ..settings
    };
    show(&Lab::default().rehearse(Play::new(&link), STEPS, small));
}

fn scenario(bytes: &[u8]) {
    let Ok(scenario) = Scenario::read(&String::from_utf8_lossy(bytes)) else { return };
    let play =
        Play::of(Box::leak(Box::new(scenario)), &Link::parse("mask=specified&at.6.mask=auto").0);
    show(&Lab::default().rehearse(play, STEPS, identity));
}

fn lesson(bytes: &[u8]) {
    let Ok(lesson) = lab_lesson::read(bytes) else { return };
    for page in &lesson.pages {
        let texts = [&page.text].into_iter().chain(&page.why).chain(&page.notes).chain(&page.hints);
        for tag in texts.map(|text| text.pieces.concat()).collect::<String>().split('<').skip(1) {
            let name = tag.trim_start_matches('/').split([' ', '>']).next();
            assert!(TAGS.split(' ').any(|it| Some(it) == name), "<{tag}");
        }
        _ = (page.telling_changes(), page.task.as_ref().map(|task| task.options()));
        for answer in [page.first_answer(), &page.title].into_iter().chain(page.wrong.as_deref()) {
            page.judge(answer, &|subject| Some(Survey::new(subject.clone())));
        }
    }
}

fn progress(bytes: &[u8]) {
    let Ok(progress) = Progress::from_json(&String::from_utf8_lossy(bytes)) else { return };
    assert_eq!(Progress::from_json(&progress.to_json()).as_ref(), Ok(&progress));
    Progress::default().merge(progress);
}

fn saved_run(bytes: &[u8]) {
    let Ok(tape) = lab_live::open(bytes) else { return };
    show(&tape.run);
    let again =
        lab_live::open(lab_live::save(&tape.name, &tape.run).as_bytes()).expect("our own file");
    assert_eq!(again.run.trace.steps.len(), tape.run.trace.steps.len());
}

fn log(bytes: &[u8]) {
    let read = |chunk: usize| {
        let mut reader = Reader::default();
        reader.open("log").ok()?;
        bytes.chunks(chunk).try_for_each(|it| reader.feed(it)).ok()?;
        reader.finish().ok().map(Inspector::new)
    };
    let Some(mut inspector) = read(usize::MAX) else { return };
    lab_inspect::markdown(&mut inspector, &Inquiry::default(), true);
    let analysis = inspector.inspect(&Inquiry::default());
    queries(analysis.trace.steps.len())
        .filter_map(|query| analysis.detail(&query))
        .for_each(check_order);
    let piecewise =
        read(97).map(|mut it| it.inspect(&Inquiry::default()).inspection.findings.len());
    assert_eq!(piecewise, Some(analysis.inspection.findings.len()));
    for cache in ["vllm", "anthropic", "openai", "openai-legacy", "deepseek"] {
        inspector.inspect(&Inquiry { settings: format!("cache={cache}"), ..Inquiry::default() });
    }
}

fn stream(bytes: &[u8]) {
    lab_wire::logged::streamed_answer(&String::from_utf8_lossy(bytes));
    let apis = ["messages", "responses", "chat", "llama-server"];
    for provider in PROVIDERS.iter().filter(|it| apis.contains(&it.name)) {
        let target = Target::new(provider, "", "model", false);
        let read = |chunk: usize| {
            let mut stream = Stream::new(&target);
            bytes.chunks(chunk).try_for_each(|it| stream.feed(it, str::to_owned).map(drop)).ok()?;
            let reply = stream.finish(str::to_owned).ok()?;
            Some((Vec::from_iter(reply.blocks.iter().map(|block| block.hash())), reply.reported))
        };
        assert_eq!(read(usize::MAX), read(7));
    }
}

fn show(run: &Run) {
    run.trace.total();
    queries(run.trace.steps.len()).filter_map(|query| run.detail(&query)).for_each(check_order);
}

/// For the step that is shown first and for the last, the latter with a fold opened.
fn queries(steps: usize) -> impl Iterator<Item = Query> {
    let last =
        Query { step: Some(steps as u32), unfolded: [3..700, 0..2].into(), ..Query::default() };
    [Query::default(), last].into_iter()
}

/// No section is empty, and each starts where the one before it ends.
fn check_order(detail: Detail) {
    let mut position = 0;
    for section in detail.sections {
        let tokens = match section {
            Section::Folded(fold) => fold.tokens,
            Section::Shown { glyphs, .. } => {
                glyphs[0].position..glyphs[glyphs.len() - 1].positions().end
            }
        };
        assert_eq!(std::mem::replace(&mut position, tokens.end), tokens.start);
    }
}
