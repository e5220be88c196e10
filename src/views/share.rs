//! A link to what is on screen, with chosen controls locked or hidden, and its QR code.

use lab_lesson::OWN;
use lab_settings::{Access, EDITOR, FIELDS, Frame, Link, Mode};
use leptos::prelude::*;
use qrcodegen::{QrCode, QrCodeEcc};

use super::field::Segmented;
use super::widgets::{CopyButton, Modal};
use crate::address::Address;
use crate::playground::Playground;

const MODES: [Option<Mode>; 3] = [None, Some(Mode::Present), Some(Mode::Embed)];
const ACCESS: [(Access, &str); 3] =
    [(Access::Open, "editable"), (Access::Locked, "locked"), (Access::Hidden, "hidden")];

#[component]
pub fn Share() -> impl IntoView {
    let is_open = RwSignal::new(false);
    view! {
        <button on:click=move |_| is_open.set(true)>"Share\u{2026}"</button>
        <Modal title="Share" is_open on_close=Callback::new(move |()| is_open.set(false))><Form /></Modal>
    }
}

#[component]
fn Form() -> impl IntoView {
    let playground = Playground::from_context();
    let (now, is_in_lesson) =
        untrack(|| (playground.address.link(), playground.workshop.is_in_lesson()));
    let has_controls = now.frame.screen.is_none();
    // A presenter shares with an audience, not with another projector.
    let frame = RwSignal::new(Frame { mode: None, ..now.frame.clone() });
    let reach = RwSignal::new(1);
    let url = Memo::new(move |_| {
        let is_whole = if is_in_lesson { reach.get() == 2 } else { has_controls };
        let mut link = if is_whole { now.clone() } else { Link::default() };
        (link.kept, link.frame) = (None, frame.get());
        link.frame.is_whole &= is_whole;
        link.frame.page.take_if(|_| reach.get() == 0);
        Address::url(&link)
    });
    let options = |labels: [&'static str; 3]| labels.map(|label| (label.into(), "")).to_vec();
    let is_local = frame.read_untracked().lesson.as_ref().is_some_and(|name| name.starts_with(OWN));
    let iframe = move |()| {
        let source = url.get().replace('&', "&amp;");
        format!(r#"<iframe src="{source}" title="Context Lab" width="100%" height="720"></iframe>"#)
    };
    view! {
        <section>
            {is_in_lesson.then(|| view! {
                <Segmented name="reach" legend="Link to" options=options(["the lesson", "this page", "my settings"])
                    chosen=reach.into() on_choose=Callback::new(move |index| reach.set(index)) />
            })}
            <Segmented name="mode" legend="Open it" options=options(["as usual", "to present", "embedded"])
                chosen=Signal::derive(move || MODES.iter().position(|it| *it == frame.read().mode).unwrap_or(0))
                on_choose=Callback::new(move |index: usize| frame.write().mode = MODES[index]) />
            {has_controls.then(|| view! { <ControlList frame /> })}
            <div class="field">
                <label for="shared">"Link"</label>
                <input id="shared" readonly prop:value=url />
            </div>
            <div class="row">
                <CopyButton label="Copy link" otherwise="Copy it from the box" text=Callback::new(move |()| url.get()) />
                <Show when=move || frame.read().mode == Some(Mode::Embed)>
                    <CopyButton label="Copy iframe" otherwise="Copy the link from the box" text=Callback::new(iframe) />
                </Show>
            </div>
            <p class="notice" hidden=move || playground.pinned.read().is_none()>"A link holds one run, so the pinned one is left out."</p>
            {is_local.then(|| view! {
                <p class="notice">"This lesson is only in this browser. For others, put its file in the site\u{2019}s lessons folder."</p>
            })}
        </section>
        <section>{move || qr_code(&url.read())}</section>
    }
}

#[component]
fn ControlList(frame: RwSignal<Frame>) -> impl IntoView {
    let playground = Playground::from_context();
    let (settings, place) = untrack(|| (playground.settings(), playground.workshop.place.get()));
    let is_offered = |key| place.as_ref().is_none_or(|it| it.page().access(key) != Access::Hidden);
    let fields = FIELDS.iter().filter(|field| (field.matters)(&settings) && is_offered(field.key));
    let editor = is_offered(EDITOR).then_some((EDITOR, "Editing messages"));
    let controls: Vec<_> = fields.map(|field| (field.key, field.label)).chain(editor).collect();
    let row = move |(key, label): (&'static str, &'static str)| {
        let chosen = Signal::derive(move || frame.read().access(key) as usize);
        let choose = move |index: usize| frame.write().grant(key, ACCESS[index].0);
        let options = ACCESS.map(|(_, label)| (label.into(), "")).to_vec();
        view! { <Segmented name=format!("access-{key}") legend=label options chosen on_choose=Callback::new(choose) /> }
    };
    view! {
        <details class="access">
            <summary>"Lock or hide controls"</summary>
            {[("all", "All controls")].into_iter().chain(controls).map(row).collect_view()}
        </details>
    }
}

/// Black on white in either theme, since some cameras read no other.
pub fn qr_code(url: &str) -> AnyView {
    let Ok(code) = QrCode::encode_text(url, QrCodeEcc::Low) else {
        return view! { <p class="notice">"This link is too long for a QR code."</p> }.into_any();
    };
    let size = code.size();
    let dark =
        (0..size * size).map(|at| (at % size, at / size)).filter(|&(x, y)| code.get_module(x, y));
    let outline: String = dark.map(|(x, y)| format!("M{x} {y}h1v1h-1z")).collect();
    view! {
        <svg class="qr" role="img" aria-label="The link as a QR code" viewBox=format!("-4 -4 {0} {0}", size + 8)>
            <path d=outline />
        </svg>
    }
    .into_any()
}
