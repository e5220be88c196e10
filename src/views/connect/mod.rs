//! The dialog that sends steps to a real model. Nothing is paid for before its Start.

mod endpoint;
mod job;
mod profile;

use lab_settings::Mode;
use leptos::prelude::*;

use super::widgets::Modal;
use crate::live::{Offer, Reach};
use crate::playground::Playground;

#[component]
pub fn Dialog() -> impl IntoView {
    let offer = Playground::from_context().live.offer;
    let limits = job::Limits::new();
    let content = move |first: Offer| {
        view! {
            <section><endpoint::Endpoint /></section>
            <section><job::JobForm offer=first limits /></section>
            <profile::Profile />
        }
    };
    view! {
        <Modal
            title="Ask a real model"
            is_open=Signal::derive(move || offer.read().is_some())
            on_close=Callback::new(move |()| offer.set(None))
        >
            {move || offer.get().map(content)}
        </Modal>
    }
}

#[component]
pub fn AskHere() -> impl IntoView {
    let playground = Playground::from_context();
    let open = move |_| {
        playground
            .live
            .offer
            .set(Some(Offer { step: playground.selected(), reach: Reach::OneStep }));
    };
    let is_hidden = move || {
        playground.workshop.is_in_lesson()
            || playground.workshop.frame.read().mode == Some(Mode::Embed)
    };
    view! {
        <button class="ask" hidden=is_hidden disabled=move || playground.live.is_working() on:click=open>
            "Ask a real model here\u{2026}"
        </button>
    }
}

/// A labelled line of text.
#[component]
fn TextBox(
    id: &'static str,
    label: &'static str,
    #[prop(into)] value: Signal<String>,
    on_input: Callback<String>,
    #[prop(optional)] kind: Option<&'static str>,
    #[prop(optional)] list: Option<&'static str>,
) -> impl IntoView {
    view! {
        <div class="field">
            <label for=id>{label}</label>
            <input
                id=id
                type=kind
                list=list
                autocomplete="off"
                autocapitalize="off"
                spellcheck="false"
                prop:value=value
                on:input=move |event| on_input.run(event_target_value(&event))
            />
        </div>
    }
}
