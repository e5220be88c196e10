//! The ways to hand over a log.

use lab_protocol::LogSource;
use leptos::prelude::*;
use web_sys::HtmlInputElement;

use crate::playground::Playground;
use crate::views::widgets::CopyButton;

const RECORDERS: [(&str, &str, &str); 2] = [
    ("Python", "Copy the Python", include_str!("../../../content/capture/capture.py")),
    ("TypeScript", "Copy the TypeScript", include_str!("../../../content/capture/capture.ts")),
];

#[component]
pub fn Intake(is_choosing: RwSignal<bool>) -> impl IntoView {
    let log = Playground::from_context().log;
    let choose = move |event| {
        let input = event_target::<HtmlInputElement>(&event);
        input.files().inspect(|files| log.open_files(files));
        input.set_value("");
    };
    let [pasted, first, second] = [(); 3].map(|()| RwSignal::new(String::new()));
    let area = |id: &'static str, label: &'static str, text: RwSignal<String>| {
        view! {
            <div class="field">
                <label for=id>{label}</label>
                <textarea id=id rows=6 spellcheck="false" on:input=move |event| text.set(event_target_value(&event)) />
            </div>
        }
    };
    let recorder = |(language, label, code): (&'static str, &'static str, &'static str)| {
        view! {
            <div class="heading"><h3>{language}</h3><CopyButton label otherwise="Select it instead" text=Callback::new(move |()| code.into()) /></div>
            <pre tabindex=0>{code}</pre>
        }
    };
    let is_at_work = move || {
        log.reading.read().is_some()
            || log.source.read().is_some() && log.inspection.read().is_none()
    };
    let share = move || log.reading.read().as_ref().map(|it| it.1).filter(|&share| share > 0.0);
    view! {
        <h2>"Where did your agent\u{2019}s cache break?"</h2>
        <p class="lead">
            "Drop a log of its requests. You get the very character at which the cache broke, why, what that cost, and what a
            fix would save. Nothing leaves this browser, and headers are dropped as the log is read."
        </p>
        <section class="drop">
            <Show
                when=is_at_work
                fallback=move || view! {
                    <strong>"Drop files anywhere on this page"</strong>
                    <div class="row">
                        <label class="button primary">"Choose files"<input type="file" multiple class="unseen" on:change=choose /></label>
                        <button on:click=move |_| log.open(LogSource::Sample)>"Try a sample"</button>
                        <button hidden=move || !is_choosing.get() on:click=move |_| is_choosing.set(false)>"Back to the last log"</button>
                    </div>
                }
            >
                <strong role="status">"Reading\u{2026}"</strong>
                <div class="row">
                    <progress aria-label="Share read" value=share></progress>
                    <button disabled=move || log.reading.read().is_none() on:click=move |_| log.cancel()>"Cancel"</button>
                </div>
            </Show>
            <p class="help">
                "Anthropic Messages, OpenAI Chat Completions or Responses requests, with or without their answers: JSON Lines, a
                JSON array, HAR, claude-trace or OpenHands. Of a Claude Code transcript, only usage and times can be judged."
            </p>
        </section>
        <details class="card">
            <summary>"Paste a log"</summary>
            {area("pasted", "Requests, as JSON", pasted)}
            <button class="primary" on:click=move |_| log.open_text(&pasted.read())>"Read it"</button>
        </details>
        <details class="card">
            <summary>"Compare two plain prompts"</summary>
            <div class="pair">{area("first", "First prompt", first)}{area("second", "Second prompt", second)}</div>
            <button class="primary" on:click=move |_| log.open(LogSource::Prompts([first.get(), second.get()]))>"Compare"</button>
        </details>
        <details class="card">
            <summary>"No log yet? Record one"</summary>
            <p class="help">"Either adds a line to requests.jsonl for each call. Neither writes a header, so your key stays out of it."</p>
            {RECORDERS.map(recorder)}
        </details>
    }
}
