use lab_inspect::{Inspector, Log, markdown};
use lab_trace::Cause::{self, *};
use lab_trace::{Inquiry, Remedy, Tokens};
use serde_json::{Value, json};

use crate::agents::*;
use crate::{findings, inspect, open};

fn tried(remedies: &[Remedy]) -> Inquiry {
    Inquiry { remedies: remedies.into(), ..Inquiry::default() }
}

/// The log has this one finding, and after its first remedy it has none.
#[track_caller]
fn is_mended(log: &[Value], cause: Cause, requests: &[u32]) {
    assert_eq!(findings(log), [(cause, requests.to_vec())]);
    let mut inspector = open(log);
    let remedy = inspect(&mut inspector).1.findings[0].remedies[0];
    let mended = &inspector.inspect(&tried(&[remedy])).inspection;
    assert_eq!(mended.findings, []);
    assert!(mended.saving.expect("a saving").uncached_tokens > 0);
}

#[test]
fn each_change_of_text_is_named_and_mended_in_each_api() {
    for api in APIS {
        assert_eq!(findings(&healthy(api)), []);
        is_mended(&with_clock(api), VolatileValue, &[2, 3, 4, 5]);
        let weekday = |number, turn: &mut Turn| {
            turn.system.insert_str(0, if number < 3 { "Friday\n" } else { "Saturday\n" });
        };
        is_mended(&agent(api, weekday), VolatileValue, &[3]);
        is_mended(
            &agent(api, |number, turn| turn.tools.rotate_left(usize::from(number > 2))),
            ToolsReordered,
            &[3],
        );
        is_mended(
            &agent(api, |number, turn| turn.tools.extend((number > 3).then_some("list"))),
            ToolsChanged,
            &[4],
        );
        let slide = |_, turn: &mut Turn| _ = turn.steps.drain(..turn.steps.len().saturating_sub(2));
        is_mended(&agent(api, slide), WindowSlid, &[4, 5]);
        let prune = |number, turn: &mut Turn| {
            turn.steps
                .iter_mut()
                .take(usize::from(number > 3))
                .for_each(|it| it.1 = "[gone]".into());
        };
        is_mended(&agent(api, prune), HistoryEdited, &[4]);
        let memory =
            |number, turn: &mut Turn| turn.system.insert_str(0, &prose(number / 4 + 7, 30));
        is_mended(&agent(api, memory), HistoryEdited, &[4]);
        let [sorted, unsorted] =
            [r#"User: {"a": "{\"x\":1,\"y\":2}"} "#, r#"User: {"a": "{\"y\":2,\"x\":1}"} "#];
        is_mended(
            &agent(api, |number, turn| {
                turn.system.insert_str(0, if number < 5 { sorted } else { unsorted });
            }),
            KeyOrder,
            &[5],
        );
    }
}

#[test]
fn a_finding_has_the_path_and_the_character() {
    for (api, path) in
        APIS.into_iter().zip(["system[0].text", "messages[0].content", "instructions"])
    {
        let finding = inspect(&mut open(&with_clock(api))).1.findings.remove(0);
        assert_eq!((finding.path.as_deref(), finding.character), (Some(path), Some(12)));
    }
    let (_, plain) = inspect(&mut Inspector::new(Log::of_prompts([
        "渡轮 at 9 sharp, as ever",
        "渡轮 at 8 sharp, as ever",
    ])));
    assert_eq!(
        (plain.findings[0].cause, plain.findings[0].character, plain.cost),
        (VolatileValue, Some(6), None)
    );
}

#[test]
fn settings_count_only_where_the_provider_keys_on_them() {
    let from_third = |api, key: &str, value: Value| {
        let mut log = healthy(api);
        log[2..].iter_mut().for_each(|body| body[key] = value.clone());
        log
    };
    is_mended(
        &from_third(Api::Messages, "tool_choice", json!({"type": "any"})),
        SettingChanged,
        &[3],
    );
    is_mended(
        &from_third(Api::Messages, "model", "claude-sonnet-4-5".into()),
        SettingChanged,
        &[3],
    );
    is_mended(
        &from_third(Api::Responses, "reasoning", json!({"effort": "high"})),
        SettingChanged,
        &[3],
    );
    assert_eq!(findings(&from_third(Api::Messages, "tool_choice", json!({"type": "auto"}))), []);
    assert_eq!(findings(&from_third(Api::Chat, "tool_choice", "required".into())), []);
    assert_eq!(findings(&from_third(Api::Chat, "temperature", 0.5.into())), []);
}

#[test]
fn markers_and_lifetimes_are_judged_and_mended() {
    let edited = |edit: &dyn Fn(String) -> String| -> Vec<Value> {
        healthy(Api::Messages).iter().map(|body| edit(body.to_string()).parse().unwrap()).collect()
    };
    let marker = r#","cache_control":{"type":"ephemeral"}"#;
    is_mended(&edited(&|body| body.replace(marker, "")), NoBreakpoint, &[2, 3, 4, 5]);
    let only_system =
        |body: String| body.rsplit_once(marker).map(|(a, b)| [a, b].concat()).unwrap();
    is_mended(&edited(&only_system), BreakpointMisplaced, &[2, 3, 4, 5]);
    let fan_out = |number, turn: &mut Turn| {
        *turn = Turn::of(1, if number < 4 { number } else { number + 15 });
    };
    is_mended(&agent(Api::Messages, fan_out), BreakpointMisplaced, &[4]);
    let idle =
        timed(&healthy(Api::Messages), |index| index as u64 * 10 + if index < 3 { 0 } else { 400 });
    is_mended(&idle, Expired, &[4]);
    assert_eq!(findings(&agent(Api::Messages, |_, turn| turn.system.clear()))[0].0, BelowMinimum);
}

#[test]
fn a_fix_that_costs_more_says_so() {
    let mut inspector = open(&timed(&healthy(Api::Messages), |index| index as u64 * 4000));
    let mended = &inspector.inspect(&tried(&[Remedy::Lengthen])).inspection;
    assert!(mended.saving.unwrap().text().starts_with("Costs $"));
    assert_eq!(mended.findings[0].cause, Expired);
}

#[test]
fn interleaved_agents_and_side_calls_are_no_findings() {
    for api in APIS {
        let mut log = vec![];
        for steps in 0..5 {
            // Two agents whose tasks differ in a number, a third with the first one's task, and all read one file.
            for (agent, ticket, system) in [(1, 1, 0), (2, 2, 0), (3, 1, 5)] {
                let mut turn = Turn {
                    task: format!("Close ticket {ticket}."),
                    system: prose(system, 1500),
                    ..Turn::of(agent, steps)
                };
                turn.steps.iter_mut().take(1).for_each(|step| step.1 = prose(77, 900));
                log.push(turn.body(api));
            }
            log.push(json!({"model": "claude-haiku-4-5", "messages": [{"role": "user", "content": "A title, please."}]}));
            log.push(
                Turn { system: "Sum this up.".into(), tools: vec![], ..Turn::of(1, steps.min(3)) }
                    .body(api),
            );
            log.truncate(log.len() - usize::from(steps != 2));
        }
        assert_eq!(findings(&log), [], "{api:?}");
        let (trace, _) = inspect(&mut open(&log));
        let parents = trace.steps.iter().map(|step| step.logged.as_ref().unwrap().continues);
        assert!(parents.take(7).eq([None, None, None, None, Some(1), Some(2), Some(3)]));
    }
}

#[test]
fn a_fault_is_found_in_one_of_two_interleaved_agents() {
    let other = (0..5).map(|steps| Turn::of(2, steps).body(Api::Chat));
    let log: Vec<_> =
        with_clock(Api::Chat).into_iter().zip(other).flat_map(<[_; 2]>::from).collect();
    assert_eq!(findings(&log), [(VolatileValue, vec![3, 5, 7, 9])]);
}

#[test]
fn new_questions_retries_and_branches_are_no_findings_but_a_clock_above_them_is() {
    for api in APIS {
        assert_eq!(findings(&agent(api, |number, turn| *turn = Turn::of(number, 0))), []);
        let few_shot = |number, turn: &mut Turn| {
            turn.steps =
                vec![("a".into(), "b".into()), ("c".into(), format!("{} {number}", prose(3, 200)))];
        };
        assert_eq!(findings(&agent(api, few_shot)), []);
        let mut branched = healthy(api);
        branched.extend([
            branched[4].clone(),
            Turn {
                steps: [&Turn::of(1, 2).steps[..], &Turn::of(2, 1).steps].concat(),
                ..Turn::of(1, 0)
            }
            .body(api),
        ]);
        assert_eq!(findings(&branched), []);
        let lone = |number, turn: &mut Turn| {
            *turn = Turn { system: format!("10:0{number}\n{}", turn.system), ..Turn::of(number, 0) }
        };
        assert_eq!(findings(&agent(api, lone)), [(VolatileValue, vec![2, 3, 4, 5])]);
    }
}

#[test]
fn the_providers_own_figure_outranks_the_prediction() {
    let answered = |log: Vec<Value>, read: &dyn Fn(u64) -> Option<u64>| -> Vec<Value> {
        let usage = |index| json!({"prompt_tokens": 2000 + 300 * index, "prompt_tokens_details": {"cached_tokens": read(index)}});
        (0..)
            .zip(log)
            .map(|(index, body)| json!({"request": body, "response": {"usage": usage(index)}}))
            .collect()
    };
    let full = |index: u64| Some((1700 + 300 * index) / 128 * 128);
    assert_eq!(findings(&answered(with_clock(Api::Chat), &full)), []);
    let missed =
        answered(healthy(Api::Chat), &|index| if index == 3 { Some(0) } else { full(index) });
    assert_eq!(findings(&missed), [(ProviderMiss, vec![4])]);

    let predictions = |log: &[Value]| {
        inspect(&mut open(log))
            .0
            .steps
            .iter()
            .map(|it| it.logged.clone().unwrap().predicted)
            .collect::<Vec<_>>()
    };
    let silent = answered(healthy(Api::Chat), &|_| None);
    assert_eq!(predictions(&missed), predictions(&silent));
    assert_eq!(predictions(&silent)[3], Some(Tokens(2560)));
    assert_eq!(
        (findings(&silent), inspect(&mut open(&silent)).1.reported_hit_rate),
        (vec![], None)
    );
}

#[test]
fn a_history_on_the_server_is_put_together() {
    let record = |number: u64| {
        let request = json!({"model": "gpt-5.6-terra", "instructions": prose(0, 1500), "input": prose(number, 300),
            "previous_response_id": (number > 1).then(|| format!("r{}", number - 1))});
        let output = json!([{"role": "assistant", "content": [{"type": "output_text", "text": prose(number + 9, 9)}]}]);
        json!({"request": request, "response": {"id": format!("r{number}"), "output": output}})
    };
    let (trace, inspection) = inspect(&mut open(&[record(1), record(2), record(3)]));
    assert!(
        inspection.findings.is_empty() && trace.steps[2].usage.cached > trace.steps[0].usage.prompt
    );
    assert_eq!(
        inspect(&mut open(&[record(3)])).0.steps[0].logged.as_ref().unwrap().predicted,
        None
    );
}

#[test]
fn another_provider_can_be_priced_and_an_unknown_price_is_not_zero() {
    let mut inspector = open(&healthy(Api::Chat));
    let at_home = inspect(&mut inspector).1.cost;
    let elsewhere = &inspector
        .inspect(&Inquiry { model: Some("claude-opus-5".into()), ..Inquiry::default() })
        .inspection;
    assert!(
        elsewhere.findings.is_empty()
            && elsewhere.cost > at_home
            && elsewhere.cost_at_home == at_home
    );
    let mut unknown = with_clock(Api::Chat);
    unknown.iter_mut().for_each(|body| body["model"] = "something-new".into());
    let (_, inspection) = inspect(&mut open(&unknown));
    assert_eq!((inspection.cost, inspection.findings[0].cost), (None, None));
}

#[test]
fn a_report_holds_no_prompt_text_unless_asked_and_never_a_header_or_markup() {
    let change = |number: u64, turn: &mut Turn| {
        turn.system.insert_str(0, &format!("<img src=x> secret {}\n", number.min(2)));
        turn.tools.extend((number > 3).then_some("secret_tool"));
    };
    let wrap = |mut body: Value| {
        body["model"] = "gpt-4.1`<script>\n# x".into();
        json!({"request": {"url": "https://u:sk-1@host.example/v1?key=sk-2", "headers": {"authorization": "sk-3"}, "body": body}})
    };
    let mut inspector = open(&agent(Api::Chat, change).into_iter().map(wrap).collect::<Vec<_>>());
    let [without, with] = [false, true].map(|it| markdown(&mut inspector, &Inquiry::default(), it));
    assert!(without.contains("Freeze the value") && !without.contains("secret"));
    assert!(
        with.contains("    now \"<img src=x> secret 2")
            && with.contains("secret\\_tool")
            && !with.contains("sk-")
    );
    assert!(
        with.lines().all(|line| line.starts_with("    ")
            || !line.replace("\\<", "").contains('<') && line != "# x")
    );
}

#[test]
fn a_transcript_is_judged_by_usage_and_time_and_never_called_healthy() {
    let line = |(number, (minute, read, written)): (u64, (u64, u64, u64))| {
        let usage = json!({"input_tokens": 3, "cache_read_input_tokens": read, "cache_creation_input_tokens": written});
        let line = json!({"type": "assistant", "sessionId": "s", "timestamp": format!("2027-01-01T10:{minute:02}:00Z"),
            "message": {"id": number.to_string(), "model": "claude-sonnet-4-6", "usage": usage}});
        [line.clone(), line, json!({"type": "summary"})]
    };
    let calls = [(0, 0, 9000), (1, 9000, 500), (9, 0, 9900), (10, 2000, 8200), (11, 0, 3000)];
    let (trace, inspection) =
        inspect(&mut open(&(1..).zip(calls).flat_map(line).collect::<Vec<_>>()));
    let [finding] = &inspection.findings[..] else { panic!("{inspection:?}") };
    assert_eq!(
        (trace.steps.len(), finding.cause, &finding.requests[..], finding.wasted),
        (5, Expired, &[3][..], Tokens(9500))
    );
    assert!(
        inspection.remark.as_ref().unwrap().starts_with("Request 4 read 7,900 tokens less")
            && inspection.skipped.is_empty()
    );
    let (_, quiet) = inspect(&mut open(&(1..3).zip(calls).flat_map(line).collect::<Vec<_>>()));
    assert!(quiet.findings.is_empty() && quiet.all_clear().contains("does not prove"));
}

#[test]
fn a_fault_that_another_hides_is_mended_too() {
    let both = |number: u64, turn: &mut Turn| {
        turn.system.insert_str(0, &format!("10:0{number}\n"));
        turn.tools.rotate_left(number as usize % 2);
    };
    let (remedies, saving) =
        open(&agent(Api::Messages, both)).mend_all(&Inquiry::default()).unwrap();
    assert_eq!(remedies, [Remedy::SortTools, Remedy::Freeze]);
    assert!(saving.uncached_tokens > 6000);
}

#[test]
fn a_text_that_only_grows_misses_only_where_whole_blocks_are_cached() {
    let grow = |number, turn: &mut Turn| {
        *turn = Turn {
            task: (0..number).map(|line| prose(line, 200) + "\n").collect(),
            ..Turn::of(1, 0)
        };
    };
    assert_eq!(findings(&agent(Api::Chat, grow)), []);
    assert_eq!(findings(&agent(Api::Messages, grow)), [(HistoryEdited, vec![2, 3, 4, 5])]);
    assert_eq!(
        inspect(&mut Inspector::new(Log::of_prompts(["Hello", "Hello there"]))).1.findings,
        []
    );
}

#[test]
fn new_questions_that_never_share_their_start_get_a_remark() {
    let remark = |log: &[Value]| inspect(&mut open(log)).1.remark;
    let mut log = agent(Api::Messages, |number, turn| *turn = Turn::of(number, 0));
    assert_eq!(remark(&log), None);
    log.iter_mut().for_each(|body| body["system"][0]["cache_control"] = Value::Null);
    assert!(
        remark(&log).unwrap().starts_with("Requests 2-5: a new conversation")
            && findings(&log).is_empty()
    );
}

#[test]
fn a_stream_that_opens_with_an_error_cached_nothing() {
    let error =
        "event: error\ndata: {\"type\":\"error\",\"error\":{\"type\":\"overloaded_error\"}}\n\n";
    let body = &healthy(Api::Messages)[0];
    let (trace, inspection) = inspect(&mut open(&[
        json!({"request": body, "response": {"body_raw": error}}),
        body.clone(),
    ]));
    assert_eq!((trace.steps.len(), inspection.skipped.len()), (1, 1));
}

#[test]
fn an_unlisted_model_has_a_cost_only_with_all_of_its_prices() {
    let mut inspector = Inspector::new(Log::of_prompts(["One, two.", "One, three."]));
    let mut cost = |settings: &str| {
        inspector
            .inspect(&Inquiry { settings: settings.into(), ..Inquiry::default() })
            .inspection
            .cost
    };
    assert_eq!([cost("price.input=1"), cost("price.cached=1")], [None, None]);
    assert!(cost("price.input=3&price.cached=0.3").is_some());
}
