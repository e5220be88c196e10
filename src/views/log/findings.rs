//! What is wrong with the log, the fixes on trial, and the rules that it is held to.

use lab_protocol::LogSource;
use lab_settings::CacheName;
use lab_settings::catalogue::MODELS;
use lab_trace::{Finding, Inspection, Provenance, Remedy, Saving, counted};
use leptos::prelude::*;

use crate::playground::Playground;
use crate::views::dom::{focus, make_room_for_tokens};
use crate::views::widgets::{Prose, Tag};

#[component]
pub fn Findings(is_choosing: RwSignal<bool>) -> impl IntoView {
    let playground = Playground::from_context();
    let log = playground.log;
    let name = move || match log.source.get()? {
        LogSource::Files(files) => Some(match &files[..] {
            [file] => file.name.clone(),
            _ => counted(files.len() as u64, "file"),
        }),
        LogSource::Prompts(_) => Some("Two prompts".into()),
        LogSource::Sample => Some("A sample, from our simulated agent".into()),
    };
    let with = move |draw: fn(Playground, &Inspection) -> AnyView| {
        move || log.inspection.get().map(|it| draw(playground, &it))
    };
    let with_text = RwSignal::new(false);
    view! {
        <div class="side findings">
            <section class="card">
                <div class="heading">
                    <h2 tabindex=-1>{name}</h2>
                    <button on:click=move |_| is_choosing.set(true)>"Another log"</button>
                </div>
                <Rules />
            </section>
            {with(skipped)}
            <div class="verdict" aria-live="polite">{with(trial)}{with(list)}{with(remark)}</div>
            {with(limits)}
            <section class="card">
                <div class="row">
                    <button on:click=move |_| log.export(with_text.get())>"Export report"</button>
                    <label class="row"><input type="checkbox" on:change=move |it| with_text.set(event_target_checked(&it)) />"with prompt text"</label>
                </div>
            </section>
        </div>
    }
}

#[component]
fn Rules() -> impl IntoView {
    let log = Playground::from_context().log;
    let choose_model = move |event| {
        log.ask(|it| it.model = Some(event_target_value(&event)).filter(|it| !it.is_empty()));
    };
    let choose_cache = move |event| log.ask(|it| it.settings = event_target_value(&event));
    let model = |name: &'static str| view! { <option prop:selected=move || log.inquiry.read().model.as_deref() == Some(name)>{name}</option> };
    let cache = |(value, label): (&str, &'static str)| {
        let value = format!("cache={value}");
        view! { <option value=value.clone() prop:selected=move || log.inquiry.read().settings == value>{label}</option> }
    };
    view! {
        <div class="pair">
            <div class="field">
                <label for="log-model">"As if sent to"</label>
                <select id="log-model" on:change=choose_model>
                    <option value="">"Its own model"</option>
                    {MODELS.iter().map(|it| model(it.name)).collect_view()}
                </select>
            </div>
            <div class="field">
                <label for="log-cache">"Cache rules"</label>
                <select id="log-cache" on:change=choose_cache>
                    <option value="">"The model\u{2019}s"</option>
                    {CacheName::ALTERNATIVES.iter().map(|it| cache((it.value, it.label))).collect_view()}
                </select>
            </div>
        </div>
    }
}

fn sentences(sentences: &[String]) -> AnyView {
    sentences.iter().map(|text| view! { <li><Prose text /></li> }).collect_view().into_any()
}

fn skipped(_: Playground, inspection: &Inspection) -> AnyView {
    let notes = &inspection.skipped;
    (!notes.is_empty())
        .then(|| view! { <ul class="banner" role="status">{sentences(notes)}</ul> })
        .into_any()
}

fn remark(_: Playground, inspection: &Inspection) -> AnyView {
    let card = |text| view! { <section class="card missed"><h2>"Worth a look"</h2><p>{text}</p></section> };
    inspection.remark.clone().map(card).into_any()
}

fn limits(_: Playground, inspection: &Inspection) -> AnyView {
    view! {
        <section class="card limits">
            <h2>"What this log cannot prove"</h2>
            <ul class="help">{sentences(&inspection.caveats)}{sentences(&inspection.bases)}</ul>
        </section>
    }
    .into_any()
}

fn toggle(playground: Playground, remedy: Remedy, label: String, is_primary: bool) -> AnyView {
    let toggle = move |_| {
        focus(".findings h2");
        playground.log.ask(|it| match it.remedies.iter().position(|&other| other == remedy) {
            Some(index) => _ = it.remedies.remove(index),
            None => it.remedies.push(remedy),
        });
    };
    view! { <button class:primary=is_primary on:click=toggle>{label}</button> }.into_any()
}

fn trial(playground: Playground, inspection: &Inspection) -> AnyView {
    let Some(saving @ Saving { uncached_tokens, cost }) = inspection.saving else {
        return ().into_any();
    };
    let is_loss = cost.map_or(uncached_tokens < 0, |cost| cost.0 < 0.0);
    let remedy = |&remedy: &Remedy| {
        view! {
            <div class="heading"><h3>{remedy.label()}</h3>{toggle(playground, remedy, "Undo".into(), false)}</div>
            <p><Prose text=remedy.advice() /></p>
        }
    };
    view! {
        <section class="card trial" class:missed=is_loss>
            <p><strong class=if is_loss { "bad" } else { "good" }>{saving.text()}</strong>" "<Tag provenance=Provenance::Estimated /></p>
            {playground.log.inquiry.get_untracked().remedies.iter().map(remedy).collect_view()}
            <p class="help">"This page now shows the log with the fix applied. The model\u{2019}s replies are taken to stay the same."</p>
        </section>
    }
    .into_any()
}

fn list(playground: Playground, inspection: &Inspection) -> AnyView {
    if inspection.findings.is_empty() {
        let title =
            if inspection.saving.is_some() { "Nothing is left to mend" } else { "No findings" };
        return view! { <section class="card"><h2>{title}</h2><p>{inspection.all_clear()}</p></section> }.into_any();
    }
    inspection.findings.iter().map(|it| finding(playground, it)).collect_view().into_any()
}

fn finding(playground: Playground, finding: &Finding) -> AnyView {
    let (first, trace) =
        (finding.requests[0], playground.trace.get_untracked().unwrap_or_default());
    let explanation =
        trace.step(first).and_then(|step| Some(step.miss.as_ref()?.explanation.clone()));
    let tried = playground.log.inquiry.get_untracked().remedies;
    let untried = finding.remedies.iter().filter(|remedy| !tried.contains(remedy));
    let offer = |(index, &remedy): (usize, &Remedy)| {
        toggle(playground, remedy, format!("Try: {}", remedy.label().to_lowercase()), index == 0)
    };
    let show = move |_| {
        playground.select(first);
        make_room_for_tokens(".step");
    };
    let (lesson, page) = finding.cause.lesson();
    view! {
        <section class="card finding missed">
            <h2><Prose text=finding.headline() /></h2>
            <p><strong class="bad">{finding.waste()}</strong>" "<Tag provenance=trace.counts() /></p>
            <p>{explanation.map(|text| view! { <Prose text /> })}</p>
            <div class="row">
                {untried.enumerate().map(offer).collect_view()}
                <button on:click=show>{format!("Show request {first}")}</button>
                <a href=move || playground.workshop.href(lesson, Some(page))>"Lesson"</a>
            </div>
        </section>
    }
    .into_any()
}
