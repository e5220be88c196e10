//! What holds for every link.

use std::sync::LazyLock;

use lab_agent::{Lab, Run};
use lab_prompt::{Kind, TOKENIZER_JSON, Transcript};
use lab_settings::{CacheName, Field, Link, MaskMode, Settings, Ttl};
use lab_trace::{Query, Section, TokenState, Tokens};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tokenizers::{EncodeOptions, Tokenizer};

use crate::links::any_link;
use crate::reference;

fn afresh(text: &str) -> Vec<u32> {
    static TOKENIZER: LazyLock<Tokenizer> =
        LazyLock::new(|| tokenizers::from_str(TOKENIZER_JSON).expect("a vocabulary"));
    let encodings = TOKENIZER.encode(text, &EncodeOptions::no_specials()).wait().expect("ids");
    encodings[0].ids().to_vec()
}

fn reference_hits(run: &Run, settings: &Settings) -> Vec<usize> {
    let transcripts: Vec<_> = run.transcripts().collect();
    let requests: Vec<_> = transcripts.iter().map(reference::Tokens::of).collect();
    match settings.cache {
        CacheName::None => vec![0; requests.len()],
        CacheName::LlamaCpp => reference::llama_cpp(&requests, settings.capacity),
        CacheName::Sglang => reference::sglang(&requests, settings.capacity),
        CacheName::Vllm => reference::vllm(&requests, settings.capacity, settings.block),
        CacheName::DeepSeek => reference::deepseek(&requests, settings.interval),
        CacheName::OpenAiLegacy => reference::openai_legacy(&requests, settings),
        CacheName::OpenAi => reference::openai(&transcripts, settings),
        CacheName::Anthropic => {
            let marked =
                transcripts.iter().zip(&run.trace.steps).zip(0..).map(|((it, step), n)| {
                    reference::Marked {
                        transcript: it,
                        breakpoints: &step.breakpoints,
                        tool_choice: tool_choice(it, step.tool.as_deref(), settings),
                        time: n * u64::from(settings.pause.max(1)),
                    }
                });
            let lifetime = if settings.ttl == Ttl::OneHour { 3600 } else { 300 };
            let marked: Vec<_> = marked.collect();
            reference::anthropic(&marked, settings.minimum, settings.lookback, lifetime)
        }
    }
}

/// Read off the prompt's text: a group is a single tool if only one name continues the prefill.
fn tool_choice<'a>(transcript: &Transcript, tool: Option<&'a str>, settings: &Settings) -> &'a str {
    let Some(tool) = tool.filter(|_| settings.mask != MaskMode::Auto) else {
        return if settings.mask == MaskMode::Auto { "auto" } else { "none" };
    };
    let prompt = transcript.prompt_text();
    let prefilled = prompt.rsplit('"').next().unwrap_or_default();
    let prefix = if settings.prefix.is_empty() { prefilled } else { &settings.prefix };
    let tools =
        transcript.context().iter().map(|it| it.block()).filter(|it| it.kind() == Kind::Tool);
    let group = tools.filter(|it| it.tool_name().is_some_and(|name| name.starts_with(prefix)));
    if settings.mask == MaskMode::Specified && group.count() == 1 { tool } else { "any" }
}

fn replies(run: &Run) -> Vec<String> {
    run.transcripts().map(|it| it.pieces().last().expect("a reply").chunk.text()).collect()
}

fn query(step: u32) -> Query {
    Query { step: Some(step), ..Query::default() }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(2),
        failure_persistence: None,
        max_shrink_iters: 200,
        ..Default::default()
    })]

    #[test]
    fn ids_are_those_of_the_whole_prompt_tokenised_afresh(link in any_link(true)) {
        for transcript in Lab::default().run(&link).transcripts() {
            let ids: Vec<u32> = transcript.ids(0..transcript.prompt_len()).collect();
            prop_assert!(ids == afresh(&transcript.prompt_text()), "{link}");
        }
    }

    #[test]
    fn hits_are_those_of_a_brute_force_cache(mut link in any_link(false)) {
        link.set_from(1, Field::named("workers").unwrap(), "1").unwrap();
        let run = Lab::default().run(&link);
        let hits: Vec<_> = run.trace.steps.iter().map(|step| step.usage.cached.0 as usize).collect();
        prop_assert_eq!(hits, reference_hits(&run, &link.settings_at(1)), "{}", link);
    }

    #[test]
    fn with_no_others_round_robin_is_a_cache_for_each_share_of_the_requests(
        mut link in any_link(false),
        workers in 2..5usize,
    ) {
        for (key, value) in [("cache", "sglang"), ("routing", "round-robin"), ("sessions", "0"), ("workers", &workers.to_string())] {
            link.set_from(1, Field::named(key).unwrap(), value).unwrap();
        }
        let run = Lab::default().run(&link);
        for worker in 0..workers {
            let share: Vec<_> = run.transcripts().skip(worker).step_by(workers).map(|it| reference::Tokens::of(&it)).collect();
            let hits = run.trace.steps.iter().skip(worker).step_by(workers).map(|it| it.usage.cached.0 as usize);
            prop_assert!(hits.eq(reference::sglang(&share, link.settings_at(1).capacity)), "{link}");
        }
    }

    #[test]
    fn the_cache_and_the_prices_never_change_an_action(link in any_link(true)) {
        let mut plain = link.clone();
        for key in ["cache", "capacity", "workers", "routing", "breakpoints", "price.input", "price.cached", "speed"] {
            let field = Field::named(key).unwrap();
            plain.set_from(1, field, &field.default_value()).unwrap();
        }
        let mut lab = Lab::default();
        prop_assert_eq!(replies(&lab.run(&link)), replies(&lab.run(&plain)), "{}", link);
    }

    #[test]
    fn a_change_leaves_the_steps_before_it_alone(link in any_link(true), step in 2..12u32) {
        let mut changed = link.clone();
        changed.set_from(step, Field::named("clock").unwrap(), "second").unwrap();
        changed.set_from(step, Field::named("seed").unwrap(), "0").unwrap();
        let before = |link: &Link| {
            Lab::default().run(link).trace.steps.into_iter().take(step as usize - 1).collect::<Vec<_>>()
        };
        prop_assert_eq!(before(&link), before(&changed));
    }

    #[test]
    fn every_reply_obeys_its_mask(link in any_link(true)) {
        let run = Lab::default().run(&link);
        for ((number, step), transcript) in run.trace.numbered_steps().zip(run.transcripts()) {
            let settings = link.settings_at(number);
            let last = transcript.context().last().unwrap().block();
            if settings.mask != MaskMode::Auto {
                let must_answer = last.kind() == Kind::User && number > 1
                    && transcript.context().last().unwrap().source != lab_trace::Source::User(1);
                prop_assert_eq!(step.tool.is_none(), must_answer, "{} at {}", link, number);
            }
            if let (MaskMode::Specified, Some(tool)) = (settings.mask, &step.tool) {
                prop_assert!(tool.starts_with(&settings.prefix), "{link} at {number}");
            }
        }
    }

    #[test]
    fn every_token_is_accounted_for_once(link in any_link(true), pick in 1..30u32) {
        let run = Lab::default().run(&link);
        for step in &run.trace.steps {
            let count = |state| {
                let stretches = step.stretches.iter().filter(|it| it.state == state);
                stretches.map(|it| Tokens::from(it.tokens.len())).sum::<Tokens>()
            };
            let [cached, again, rounded, new] =
                [TokenState::Cached, TokenState::Again, TokenState::Rounded, TokenState::New].map(count);
            prop_assert_eq!((cached, again), (step.usage.cached, step.usage.again));
            prop_assert_eq!(cached + again + rounded + new, step.usage.prompt);
            prop_assert_eq!(step.contents.into_iter().sum::<Tokens>(), step.usage.prompt);
            prop_assert_eq!(step.miss.is_some(), again > Tokens(0));
            prop_assert!(step.usage.cost.0.is_finite());
        }

        let Some(detail) = run.detail(&query(pick)) else { return Ok(()) };
        let positions = detail.sections.iter().flat_map(|section| match section {
            Section::Shown { glyphs, .. } => glyphs.iter().flat_map(|it| it.positions()).collect(),
            Section::Folded(fold) => fold.tokens.clone().collect::<Vec<_>>(),
        });
        let usage = run.trace.step(detail.step).unwrap().usage;
        prop_assert!(positions.eq(0..(usage.prompt + usage.output).0 as usize), "{link}");
    }
}
