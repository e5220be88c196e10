//! What each control does to the cache, and the fix that is offered.

use lab_agent::Run;
use lab_prompt::Mask;
use lab_trace::{Cause, Detail, Ending, Query, Source, Step};

use crate::run;

fn causes(run: &Run) -> Vec<Cause> {
    let mut causes: Vec<_> = run.trace.steps.iter().filter_map(Step::cause).collect();
    causes.dedup();
    causes
}

fn hit_rate(link: &str) -> f64 {
    run(link).trace.total().hit_rate().expect("some steps")
}

fn detail(run: &Run, step: Option<u32>) -> Detail {
    let query = Query { step, ..Query::default() };
    run.detail(&query).expect("some steps")
}

fn stop_reason(link: &str) -> String {
    run(link).trace.ending.reason().expect("a run that was stopped")
}

#[test]
fn research_hits_unless_a_clock_opens_it() {
    for seed in 1..=10 {
        assert!(hit_rate(&format!("seed={seed}")) >= 0.9);
        assert!(hit_rate(&format!("seed={seed}&clock=second")) < 0.1);
    }
}

#[test]
fn the_scenarios_have_their_sizes() {
    let (intro, research) = (run("scenario=intro").trace, run("").trace);
    assert!((5..=7).contains(&intro.steps.len()));
    assert!(intro.steps.iter().all(|step| step.usage.prompt.0 < 3000));
    assert!((45..=55).contains(&research.steps.len()));
    assert!((50.0..300.0).contains(&research.total().input_per_output().unwrap()));
}

#[test]
fn masks_and_append_only_policies_lose_nothing() {
    for settings in [
        "mask=auto",
        "mask=required",
        "mask=specified",
        "mask=specified&prefix=brow",
        "at.9.mask=required&at.15.mask=specified&at.30.mask=auto",
        "errors=erase&mask=specified",
        "clock=tail",
        "recitation=off",
    ] {
        for cache in ["sglang", "vllm", "llama-cpp"] {
            for seed in 1..=5 {
                let link = format!("{settings}&cache={cache}&seed={seed}");
                assert_eq!(causes(&run(&link)), [], "{link}");
            }
        }
    }
    assert_eq!(causes(&run("cache=anthropic&errors=erase")), []);
}

#[test]
fn each_fault_has_its_cause_and_a_fix_that_removes_it() {
    for (settings, cause) in [
        ("clock=second", Cause::VolatileValue),
        ("clock=day", Cause::VolatileValue),
        ("scenario=intro&clock=day", Cause::VolatileValue),
        ("scenario=build&clock=day", Cause::VolatileValue),
        ("keys=shuffled", Cause::KeyOrder),
        ("tools=dynamic", Cause::ToolsChanged),
        ("tools=dynamic&cache=llama-cpp", Cause::ToolsChanged),
        ("errors=erase-later", Cause::HistoryEdited),
        ("recitation=in-place", Cause::HistoryEdited),
        ("at.12.recitation=off", Cause::HistoryEdited),
        ("at.12.edit.result.5=0,5,Hello", Cause::HistoryEdited),
        ("at.12.recitation=in-place&limit=12", Cause::HistoryEdited),
        ("cache=none", Cause::NoBreakpoint),
        ("capacity=8000", Cause::Evicted),
        ("cache=vllm&capacity=8000", Cause::Evicted),
        ("at.12.cache=vllm", Cause::OtherWorker),
        ("cache=anthropic&clock=second", Cause::VolatileValue),
        ("cache=anthropic&breakpoints=none", Cause::NoBreakpoint),
        ("cache=anthropic&breakpoints=system", Cause::BreakpointMisplaced),
        ("cache=anthropic&lookback=2", Cause::BreakpointMisplaced),
        ("cache=anthropic&scenario=intro", Cause::BelowMinimum),
        ("cache=anthropic&pause=400", Cause::Expired),
        ("cache=anthropic&mask=required", Cause::SettingChanged),
        ("cache=anthropic&at.12.mask=required&limit=20", Cause::SettingChanged),
    ] {
        for seed in 1..=5 {
            let link = format!("{settings}&seed={seed}");
            let broken = run(&link);
            assert_eq!(causes(&broken), [cause], "{link}");
            let fix = detail(&broken, None).fix.expect(&link);
            assert_eq!(causes(&run(&fix.link)), [], "{link} fixed as {}", fix.link);
        }
    }
}

#[test]
fn a_fix_does_not_undo_a_change_for_the_better() {
    let fix = detail(&run("clock=second&at.20.clock=off"), Some(20)).fix.unwrap();
    assert_eq!(fix.link, "clock=tail");
}

#[test]
fn an_entry_beyond_the_lookback_is_named() {
    let trace = run("cache=anthropic&at.30.edit.result.15=0,0,x").trace;
    let entry = lab_trace::Tokens::from(*trace.steps[14].breakpoints.last().unwrap());
    let explanation = &trace.step(30).unwrap().miss.as_ref().unwrap().explanation;
    assert!(
        explanation.contains(&format!("{entry}, but it lies beyond the lookback")),
        "{explanation}"
    );
}

#[test]
fn an_edit_that_cannot_apply_is_skipped_and_named() {
    for edit in
        ["at.3.edit.result.40=0,0,x", "at.3.edit.system=99999,0,x", "at.3.edit.user.1=0,2_f00,x"]
    {
        let trace = run(edit).trace;
        assert_eq!(trace.steps, run("").trace.steps);
        assert!(trace.notices[0].contains("skipped"), "{edit}");
    }
}

#[test]
fn writing_the_plan_does_not_send_the_mock_back_to_work_that_is_done() {
    for seed in 1..=40 {
        let calm = "assume.fade=0&assume.imitate=0&assume.confuse=0";
        let trace = run(&format!("scenario=build&{calm}&seed={seed}")).trace;
        let repairs = trace.steps.iter().filter(|step| step.action() == "file_replace");
        assert_eq!(repairs.count(), 1, "seed {seed}");
    }
}

#[test]
fn an_edit_breaks_the_cache_at_its_own_token_and_only_once() {
    let run = run("at.20.edit.user.1=14,3,several");
    let misses: Vec<_> = run.trace.numbered_steps().filter(|(_, it)| it.miss.is_some()).collect();
    let [(20, step)] = misses.as_slice() else { panic!("{misses:?}") };
    let miss = step.miss.as_ref().unwrap();
    let change = miss.change.as_ref().unwrap();
    assert_eq!((change.source, change.offset, change.token), (Source::User(1), 14, miss.token));
    assert_eq!((change.excerpt.old.as_str(), change.excerpt.new.as_str()), ("500", "several"));
    assert!(run.trace.notices[0].contains("does not understand"));
}

#[test]
fn the_mock_writes_what_the_context_says_and_gives_up_on_an_unknown_task() {
    let calm = "scenario=intro&temperature=0&recitation=off";
    let page =
        run(calm).transcripts().nth(3).unwrap().context().last().unwrap().block().text().to_owned();
    let at = page[..page.find("22:40").unwrap()].chars().count();
    let misled = run(&format!("{calm}&at.4.edit.result.3={at},5,23:15"));
    assert!(detail(&misled, None).files[0].text.contains("23:15"));
    assert!(!misled.trace.success());

    let lost = run(&format!("{calm}&edit.user.1=0,999,Write+a+poem."));
    assert_eq!((lost.trace.steps.len(), lost.trace.success()), (1, false));
    assert!(lost.trace.notices.iter().any(|notice| notice.contains("no longer finds")));
}

#[test]
fn every_mask_can_finish_every_scenario() {
    for scenario in ["intro", "research", "build"] {
        for policy in ["mask=required", "mask=specified", "tools=dynamic"] {
            let link = format!("scenario={scenario}&{policy}&assume.fade=0&temperature=0");
            let trace = run(&link).trace;
            assert_eq!((trace.success(), &trace.ending), (true, &Ending::Finished), "{link}");
            let last = trace.steps.last().unwrap();
            assert_eq!(
                last.tool.as_deref() == Some("finish"),
                policy.starts_with("mask"),
                "{link}"
            );
        }
    }
}

#[test]
fn a_run_that_cannot_end_is_stopped_with_the_reason() {
    assert!(stop_reason("mask=specified&prefix=mail_").contains("starts with `mail_`"));
    assert!(stop_reason("mask=specified&prefix=browser_").contains("endless loop"));
    assert!(stop_reason("scenario=build&errors=erase&temperature=0").contains("failure erased"));
    assert!(stop_reason("limit=3").contains("`limit=3`"));
}

#[test]
fn by_default_no_hosted_cache_loses_anything_once_the_prompt_is_long_enough() {
    for cache in ["anthropic", "openai", "openai-legacy", "deepseek"] {
        let trace = run(&format!("cache={cache}&minimum=512")).trace;
        assert_eq!(trace.misses(), 0, "{cache}");
        assert!(trace.total().hit_rate() > Some(0.9), "{cache}");
    }
}

#[test]
fn now_is_filled_in_anew_in_the_system_prompt_once_in_a_message_and_only_if_asked() {
    let last_prompt = |run: &Run| run.transcripts().last().expect("some steps").prompt_text();
    let link = |rest: &str| format!("scenario=intro&{rest}=0,0,At {{{{now}}}}.");
    assert!(last_prompt(&run(&link("edit.system"))).contains("At {{now}}."));
    assert_eq!(causes(&run(&link("template=on&edit.system"))), [Cause::VolatileValue]);
    let stamped = run(&link("template=on&edit.user.1"));
    assert!(
        causes(&stamped).is_empty() && last_prompt(&stamped).contains("At 2027-03-14 23:59:48.")
    );
}

#[test]
fn each_phase_can_have_a_mask_of_its_own() {
    let run = run("scenario=intro&recitation=off&mask=specified&phases=auto,,required");
    let mut masks: Vec<_> =
        run.records().iter().map(|record| record.exchange.unpack().request.mask).collect();
    masks.dedup();
    assert_eq!(masks, [Mask::Auto, Mask::Specified("file_".into()), Mask::Required]);
}

#[test]
fn a_scenario_that_names_what_it_does_not_define_is_refused() {
    let text = include_str!("../../../../content/scenarios/stocktake.toml");
    let fault = |old, new| lab_agent::Scenario::read(&text.replacen(old, new, 1)).unwrap_err();
    assert_eq!(fault("\"file_read\"", "\"read\""), "the tool `read` is not in the toolbox");
    assert_eq!(fault("to = \"done\"", "to = \"end\""), "there is no phase `end`");
    assert_eq!(fault("\"movements\"", "\"moves\""), "the filler `moves` has no lines");
    assert_eq!(fault("ways = [{ tool", "ways = [] # "), "`Open the first shelf` has no ways");
}
