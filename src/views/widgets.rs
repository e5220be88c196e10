//! Small pieces that several views use.

use lab_settings::Group;
use lab_trace::{Provenance, TokenState};
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{FocusOptions, HtmlElement};

use crate::playground::Playground;

/// Says how far a figure can be trusted. The mock's tag leads to its assumptions.
#[component]
pub fn Tag(provenance: Provenance) -> impl IntoView {
    let name = provenance.name();
    match provenance {
        Provenance::Mock => {
            let meaning = "Follows from the mock model's assumptions. Click to see them.";
            let is_drawer_open = Playground::from_context().is_drawer_open;
            let reveal = move |_| {
                is_drawer_open.set(true);
                request_animation_frame(|| _ = reveal_group(Group::Mock));
            };
            view! { <button class="tag mock" title=meaning on:click=reveal>{name}</button> }
                .into_any()
        }
        Provenance::Exact => {
            view! { <span class="tag" title="Arithmetic on real tokens.">{name}</span> }.into_any()
        }
        Provenance::Estimated => {
            let meaning =
                "Rests on an assumed speed, or on our vocabulary in place of a provider's.";
            view! { <span class="tag" title=meaning>{name}</span> }.into_any()
        }
    }
}

/// A card whose content follows from the mock's assumptions.
#[component]
pub fn MockCard(title: &'static str, children: Children) -> impl IntoView {
    view! {
        <section class="card">
            <h2>{title}" "<Tag provenance=Provenance::Mock /></h2>
            {children()}
        </section>
    }
}

pub fn group_id(group: Group) -> String {
    format!("group-{}", group as u8)
}

fn reveal_group(group: Group) -> Option<()> {
    let details = document().get_element_by_id(&group_id(group))?;
    details.set_attribute("open", "").ok()?;
    details.scroll_into_view_with_bool(false);
    find(&format!("#{} > summary", details.id()))?.focus().ok()
}

fn find(selector: &str) -> Option<HtmlElement> {
    document().query_selector(selector).ok()??.dyn_into().ok()
}

/// For when the control that has the focus is about to go. It does not scroll.
pub fn focus(selector: &str) {
    let options = FocusOptions::new();
    options.set_prevent_scroll(true);
    find(selector).map(|element| element.focus_with_options(&options));
}

/// Scrolls the element to the top of the window, unless the tokens are in full view already.
pub fn make_room_for_tokens(selector: &str) {
    let height = window().inner_height().ok().and_then(|height| height.as_f64());
    let bottom = find(".tokens").map(|tokens| tokens.get_bounding_client_rect().bottom());
    if let Some(element) = find(selector).filter(|_| bottom > height) {
        element.scroll_into_view();
    }
}

/// Where the link does less than it seems to.
#[component]
pub fn Notices() -> impl IntoView {
    let playground = Playground::from_context();
    move || {
        let notices = playground.trace.get()?.notices.clone();
        Some(notices.into_iter().map(|text| view! { <p class="notice">{text}</p> }).collect_view())
    }
}

/// Plain text in which what stands between backticks is set as code.
#[component]
pub fn Prose(#[prop(into)] text: String) -> impl IntoView {
    let piece = |(index, piece): (usize, &str)| match index % 2 {
        0 => piece.to_owned().into_any(),
        _ => view! { <code>{piece.to_owned()}</code> }.into_any(),
    };
    text.split('`').enumerate().map(piece).collect_view()
}

pub fn state_class(state: TokenState) -> &'static str {
    match state {
        TokenState::Cached => "cached",
        TokenState::Rounded => "rounded",
        TokenState::New => "new",
        TokenState::Again => "again",
        TokenState::Output => "output",
    }
}
