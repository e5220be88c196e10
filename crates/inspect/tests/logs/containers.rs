use lab_inspect::LogError;
use lab_trace::Tokens;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::agents::*;
use crate::{inspect, lines, open, read};

fn pretty(value: impl serde::Serialize) -> String {
    serde_json::to_string_pretty(&value).expect("JSON")
}

fn har(bodies: &[Value]) -> Value {
    let entry = |body: &Value| json!({"request": {"url": "", "postData": {"text": body.to_string()}}, "response": {"status": 200}});
    let entries =
        bodies.iter().map(entry).chain([json!({"request": {"url": "https://a.example/icon.png"}})]);
    json!({"log": {"pages": [{"id": "entries"}], "entries": entries.collect::<Value>(), "comment": {}}})
}

#[test]
fn every_container_gives_the_same_result_in_chunks_of_any_size() {
    let log = with_clock(Api::Messages);
    let (clean, text) = (inspect(&mut open(&log)), lines(&log));
    let texts = [
        text.replace('\n', "\r\n\r\n"),
        text.replace('\n', ",\n"),
        text.replace('\n', ""),
        format!("\u{feff}{}", text.replace('é', "\\u00e9")),
        json!(log).to_string(),
        pretty(&log),
        log.iter().map(pretty).collect(),
        har(&log).to_string(),
        pretty(har(&log)),
    ];
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect();
    for file in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        for chunk in [1, 1000, usize::MAX] {
            assert!(
                inspect(&mut read(&[&file], chunk).unwrap()) == clean,
                "{:.80}",
                String::from_utf8_lossy(&file)
            );
        }
    }
}

#[test]
fn files_are_merged_by_time_however_it_is_written() {
    let times = [
        json!(1_800_000_000),
        json!(1_800_000_010_000u64),
        json!("2027-01-15T09:00:20+01:00"),
        json!("2027-01-15 08:00:30.5"),
        json!("1800000040"),
    ];
    let records: Vec<_> = healthy(Api::Chat)
        .into_iter()
        .zip(times)
        .map(|(body, time)| json!({"timestamp": time, "request": body}))
        .collect();
    let [odd, even] = [1, 0]
        .map(|start| lines(&records.iter().skip(start).step_by(2).cloned().collect::<Vec<_>>()));
    let (trace, inspection) = inspect(&mut read(&[odd.as_bytes(), even.as_bytes()], 99).unwrap());
    assert!(
        trace
            .steps
            .iter()
            .map(|it| it.logged.as_ref().unwrap().seconds.unwrap())
            .eq([0.0, 10.0, 20.0, 30.5, 40.0])
    );
    assert!(inspection.findings.is_empty() && inspection.skipped.is_empty());
}

#[test]
fn bad_lines_are_reported_by_number_and_the_rest_is_read() {
    let log = healthy(Api::Chat);
    let deep = format!(
        r#"{{"messages":[{{"role":"user","content":{}{}}}]}}"#,
        "[".repeat(9000),
        "]".repeat(9000)
    );
    let refused = json!({"request": log[1], "response": {"status_code": 429}});
    let [a, b, c] = [0, 1, 2].map(|index| log[index].to_string());
    let text = format!(
        "{a}\nWARN retrying\n{b:.200}\n{{\"messages\":[\n{refused}\n{b}\n{{\"a\":1}}\n{deep}\n{c}\n{c:.300}"
    );
    for chunk in [7, usize::MAX] {
        let (trace, inspection) = inspect(&mut read(&[text.as_bytes()], chunk).unwrap());
        assert_eq!(trace.steps.len(), 3);
        let notes: Vec<_> =
            inspection.skipped.iter().map(|it| it.trim_end_matches(", so left out.")).collect();
        let expected = [
            "log, lines 2-4: not valid JSON",
            "log, line 10: cut off",
            "log, line 8: nested more than 128 deep",
            "log, line 7: no request to a model",
            "log, line 5: answered with an error",
        ];
        assert_eq!(notes, expected);
    }
}

#[test]
fn a_file_that_is_no_log_says_what_was_expected() {
    for file in [
        "",
        "a,b\n1,2\n",
        "{\"name\": \"package\"}",
        "[1, 2]",
        "<html>",
        r#"{"model":"text-embedding-3","input":"x"}"#,
    ] {
        assert!(
            read(&[file.as_bytes()], 9)
                .err()
                .unwrap()
                .to_string()
                .contains("Expected Anthropic Messages"),
            "{file}"
        );
    }
    assert_eq!(read(&[b"\x1f\x8b\x08"], 9).err(), Some(LogError::Compressed("log".into())));
}

#[test]
fn images_unknown_blocks_and_half_an_emoji_are_content() {
    let with = |data: &str| {
        let mut log = healthy(Api::Messages);
        for (index, body) in log.iter_mut().enumerate() {
            let image = json!({"type": "image", "source": {"data": if index < 3 { "AAAA1" } else { data }}});
            body["messages"][0]["content"]
                .as_array_mut()
                .unwrap()
                .splice(..0, [image, json!({"type": "hologram", "n": "HALF"})]);
        }
        inspect(&mut read(&[lines(&log).replace("HALF", "\\ud83d").as_bytes()], 999).unwrap()).1
    };
    assert!(with("AAAA1").findings.is_empty() && with("AAAA1").skipped.is_empty());
    assert_eq!(
        with("AAAA2").findings[0].headline(),
        "Request 4 broke at `messages[0].content[0]`: history edited."
    );
}

#[test]
fn usage_is_read_from_each_kind_of_stream() {
    let streams = [
        vec![
            json!({"type": "message_start", "message": {"usage": {"input_tokens": 993, "cache_read_input_tokens": 7}}}),
            json!({"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": "choices"}}),
            json!({"type": "message_stop"}),
        ],
        vec![
            json!({"choices": [{"delta": {"content": "Hi"}, "finish_reason": "stop"}]}),
            json!({"choices": [], "usage": {"prompt_tokens": 1000, "prompt_tokens_details": {"cached_tokens": 7}}}),
        ],
        vec![
            json!({"type": "response.output_text.delta", "delta": "choices"}),
            json!({"type": "response.completed", "response": {"usage": {"input_tokens": 1000, "input_tokens_details": {"cached_tokens": 7}}}}),
        ],
    ];
    for (api, events) in APIS.into_iter().zip(streams) {
        let text = events
            .iter()
            .map(|event| format!("data: {event}"))
            .collect::<Vec<_>>()
            .join("\r\n\r\n");
        for response in
            [json!({"body_raw": text}), json!({"content": {"text": text}}), json!(events)]
        {
            let step =
                inspect(&mut open(&[json!({"request": healthy(api)[0], "response": response})]))
                    .0
                    .steps
                    .remove(0);
            assert_eq!(
                (step.usage.prompt, step.reported_read()),
                (Tokens(1000), Some(Tokens(7))),
                "{api:?}"
            );
        }
    }
}

#[test]
fn counts_are_read_with_a_point_and_in_quotes() {
    let usage = json!({"input_tokens": 993.0, "cache_read_input_tokens": "7"});
    let log = [json!({"request": healthy(APIS[0])[0], "response": {"usage": usage}})];
    let step = inspect(&mut open(&log)).0.steps.remove(0);
    assert_eq!((step.usage.prompt, step.reported_read()), (Tokens(1000), Some(Tokens(7))));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Default::default() })]

    /// Any part of a record may be anything, and every remedy must cope.
    #[test]
    fn no_log_panics(api in select(&APIS[..]), changes in prop::collection::vec(any::<(Index, Index)>(), 1..12), cut in any::<Index>()) {
        let usage = json!({"usage": {"input_tokens": 900, "cache_read_input_tokens": 100}, "content": [], "role": "assistant"});
        let short = agent(api, |number, turn| {
            turn.system = format!("{number} {}", prose(1, 20));
            turn.steps.iter_mut().for_each(|step| step.1.truncate(30));
        });
        let mut log: Value = timed(&short, |index| index as u64).into_iter().map(|it| json!({"request": it, "response": usage})).collect();
        let junk = [json!(null), json!(0), json!(1), json!(999_999_999), json!(-1e300), json!(""), json!("\u{1}{"), json!("system"), json!("assistant"), json!([]), json!({}), json!([[]])];
        for (place, value) in changes {
            let mut all = vec![];
            pointers(&log, String::new(), &mut all);
            *log.pointer_mut(place.get(&all)).unwrap() = value.get(&junk).clone();
        }
        let text = log.to_string().into_bytes();
        if let Ok(mut inspector) = read(&[&text[..text.len() - cut.index(text.len()) / 4]], 500) {
            use lab_trace::Remedy::*;
            for remedies in [vec![], vec![KeepHistory], vec![Breakpoints], vec![KeepSettings, KeepTools, SortTools, SortKeys, Freeze, KeepHistory, Breakpoints, Lengthen]] {
                let analysis = inspector.inspect(&lab_trace::Inquiry { remedies, ..Default::default() });
                for (number, step) in analysis.trace.numbered_steps() {
                    prop_assert!(step.usage.cached + step.usage.again <= step.usage.prompt);
                    let query = lab_trace::Query { step: Some(number), ..Default::default() };
                    prop_assert!(analysis.detail(&query).is_some());
                }
            }
        }
    }
}

fn pointers(value: &Value, at: String, all: &mut Vec<String>) {
    match value {
        Value::Array(items) => {
            items.iter().enumerate().for_each(|(key, it)| pointers(it, format!("{at}/{key}"), all));
        }
        Value::Object(members) => {
            members.iter().for_each(|(key, it)| pointers(it, format!("{at}/{key}"), all));
        }
        _ => {}
    }
    all.push(at);
}
