//! Files, ruts, sprawl and routing, in single runs.

use lab_agent::{Lab, Run};
use lab_prompt::Transcript;
use lab_trace::{Cause, Ending, Outcome, Query, Tokens};

use crate::{link, run};

const PASS: &str = "K7-2291";

fn prompts(run: &Run) -> Vec<String> {
    run.transcripts().map(|it| it.prompt_text()).collect()
}

fn causes(link: &str) -> Vec<Cause> {
    let mut causes: Vec<_> = run(link).trace.steps.iter().filter_map(|step| step.cause()).collect();
    causes.dedup();
    causes
}

#[test]
fn an_offloaded_fact_leaves_the_context_and_is_read_again_from_its_file() {
    let run = run("observations=offload&temperature=0");
    let mut has_pass: Vec<_> = prompts(&run).iter().map(|prompt| prompt.contains(PASS)).collect();
    has_pass.dedup();
    assert_eq!(has_pass, [false, true, false, true]);
    assert!(prompts(&run).last().unwrap().contains("Contents of results/"));
    let files = run.detail(&Query { step: Some(999), ..Query::default() }).unwrap().files;
    assert!(files.iter().any(|file| file.path.starts_with("results/") && file.text.contains(PASS)));
    assert!(run.trace.success());
}

#[test]
fn a_result_that_was_moved_too_soon_is_read_again() {
    for link in ["recent=2", "scenario=resumes&recent=1&batch=1"] {
        let run = run(&format!("observations=offload&temperature=0&assume.fade=0&{link}"));
        let reads = run.trace.steps.iter().filter(|step| step.action() == "file_read").count();
        assert!(reads > 2 && run.trace.success(), "{link}: {reads}");
    }
}

#[test]
fn a_truncated_fact_is_gone_though_its_page_is_opened_again_unless_it_was_within_the_threshold() {
    let truncated = run("observations=truncate&temperature=0");
    let last = prompts(&truncated).pop().unwrap();
    assert_eq!(last.matches("# Solar lanterns: 16 suppliers").count(), 2);
    assert!(!last.contains(PASS) && !truncated.trace.success());
    assert!(
        run("observations=truncate&temperature=0&threshold=2000&assume.fade=0").trace.success()
    );
}

#[test]
fn each_policy_is_diagnosed_from_its_requests() {
    assert_eq!(causes("observations=offload"), [Cause::HistoryEdited]);
    assert_eq!(causes("observations=window"), [Cause::WindowSlid]);
    assert_eq!(causes("scenario=resumes&variation=redrawn"), [Cause::HistoryEdited]);
    assert_eq!(
        causes("scenario=sprawl&errors=erase-later&plugins=300&assume.confuse=5"),
        [Cause::HistoryEdited]
    );
    assert_eq!(causes("workers=3&routing=round-robin"), [Cause::OtherWorker]);
    assert_eq!(causes("workers=2&sessions=40&capacity=25000"), [Cause::Evicted]);
    assert_eq!(causes("workers=2&sessions=0&capacity=25000"), []);
}

#[test]
fn a_request_that_does_not_fit_is_never_sent() {
    let trace = run("context=12000").trace;
    let Ending::Overflow { prompt, window } = trace.ending else { panic!("{:?}", trace.ending) };
    assert!(prompt > window && window == Tokens(12_000) && trace.largest_prompt() <= window);
    assert_eq!(run("context=12000&observations=offload").trace.ending, Ending::Finished);
}

#[test]
fn the_slider_sets_how_many_different_tools_are_defined() {
    let run = run("scenario=sprawl&plugins=0&at.2.plugins=300&at.3.plugins=25");
    let names = |transcript: Transcript| {
        let tools = transcript.context().iter().filter(|it| it.source == lab_trace::Source::Tool);
        tools
            .filter_map(|it| it.block().tool_name())
            .collect::<std::collections::BTreeSet<_>>()
            .len()
    };
    assert_eq!(run.transcripts().take(3).map(names).collect::<Vec<_>>(), [7, 307, 32]);
}

#[test]
fn a_trial_is_the_run_of_its_seed_whatever_was_tried_before() {
    let mut lab = Lab::default();
    for (seed, settings) in
        (0..60).zip(["keys=shuffled", "scenario=resumes", "clock=tail&workers=3"].iter().cycle())
    {
        let alone = run(&format!("{settings}&seed={seed}")).trace;
        assert_eq!(lab.trial(&link(settings), seed), Outcome::new(seed, &alone));
    }
}

#[test]
fn two_runs_part_where_a_change_first_shows() {
    let parting = |link| run("").trace.parts_from(&run(link).trace);
    assert_eq!(
        [parting("at.12.mask=required"), parting("limit=7"), parting("cache=vllm")],
        [Some(12), Some(8), None]
    );
    let differences = link("mask=required&step=3").differences(&link("at.2.seed=5"));
    assert_eq!(differences, [["mask", "required", "auto"], ["at.2.seed", "", "5"]]);
}
