//! Small pieces that several views use.

use std::time::Duration;

use lab_settings::{Access, Group};
use lab_trace::{Provenance, TokenState};
use leptos::prelude::*;
use leptos::task::spawn_local;
use leptos::{ev, html};
use web_sys::HtmlInputElement;

use super::dom::find;
use crate::files;
use crate::playground::Playground;

/// Says how far a figure can be trusted. The mock's tag leads to its assumptions.
#[component]
pub fn Tag(provenance: Provenance) -> impl IntoView {
    let meaning = match provenance {
        Provenance::Mock => {
            "Follows from the mock model's assumptions, and is no evidence about real models."
        }
        Provenance::Exact => "Worked out from real tokens or real replies, with no assumption.",
        Provenance::Estimated => {
            "Rests on an assumed speed, or on our vocabulary in place of a provider's."
        }
        Provenance::Reported => {
            "Given by a real server, measured on one, or priced from its counts."
        }
    };
    let (name, Playground { is_drawer_open, workshop, .. }) =
        (provenance.name(), Playground::from_context());
    let has_sliders =
        untrack(|| workshop.is_in_playground() && workshop.access("assume.fade") != Access::Hidden);
    let reveal = move |_| {
        is_drawer_open.set(true);
        request_animation_frame(|| _ = reveal_group(Group::Mock));
    };
    match provenance {
        Provenance::Mock if has_sliders => {
            view! { <button class="tag mock" title=meaning on:click=reveal>{name}</button> }
                .into_any()
        }
        _ => view! { <span class="tag" class:mock=provenance == Provenance::Mock title=meaning>{name}</span> }.into_any(),
    }
}

#[component]
pub fn CopyButton(
    label: &'static str,
    /// What to say where there is no clipboard.
    otherwise: &'static str,
    text: Callback<(), String>,
) -> impl IntoView {
    let shown = RwSignal::new(label);
    let copy = move |_| {
        let text = text.run(());
        spawn_local(async move {
            // Only a secure context has a clipboard.
            let is_copied = window().is_secure_context()
                && window().navigator().clipboard().write_text(&text).await.is_ok();
            shown.try_set(if is_copied { "Copied" } else { otherwise });
            set_timeout(move || _ = shown.try_set(label), Duration::from_secs(2));
        });
    };
    view! { <button on:click=copy aria-live="polite">{shown}</button> }
}

/// A button that hands over the name and the bytes of a file that the user picks.
#[component]
pub fn FileButton(
    label: &'static str,
    on_read: Callback<Result<(String, Vec<u8>), String>>,
) -> impl IntoView {
    let read = move |event| {
        let input = event_target::<HtmlInputElement>(&event);
        let Some(file) = input.files().and_then(|files| files.get(0)) else { return };
        // So that the same file can be picked again.
        input.set_value("");
        spawn_local(async move { on_read.run(files::read(&file).await) });
    };
    view! { <label class="button">{label}<input type="file" class="unseen" on:change=read /></label> }
}

/// Its children are made anew each time that it opens.
#[component]
pub fn Modal(
    title: &'static str,
    #[prop(into)] is_open: Signal<bool>,
    on_close: Callback<()>,
    children: ChildrenFn,
) -> impl IntoView {
    let element = NodeRef::<html::Dialog>::new();
    Effect::new(move || match (element.get(), is_open.get()) {
        (Some(dialog), true) => _ = dialog.show_modal(),
        (Some(dialog), false) => dialog.close(),
        (None, _) => {}
    });
    view! {
        <dialog aria-label=title node_ref=element on:cancel=move |_: ev::Event| on_close.run(())>
            <Show when=move || is_open.get()>
                <div class="heading">
                    <h2>{title}</h2>
                    <button on:click=move |_| on_close.run(())>"Close"</button>
                </div>
                {children()}
            </Show>
        </dialog>
    }
}

/// A message for the user. What follows its first line is detail, often in a server's own words.
#[component]
pub fn Message(text: String) -> impl IntoView {
    let (own, quoted) = text.split_once('\n').map_or((&*text, None), |(own, it)| (own, Some(it)));
    (
        view! { <Prose text=own /> },
        quoted.map(|it| view! { <small class="quoted"><Prose text=it /></small> }),
    )
}

/// Rounds neither to certainty nor to impossibility.
pub fn chance(probability: f64) -> String {
    match probability * 100.0 {
        percent if percent > 0.0 && percent < 1.0 => "<1%".into(),
        percent if percent > 99.0 && percent < 100.0 => ">99%".into(),
        percent => format!("{percent:.0}%"),
    }
}

/// One of a run's totals. `change` compares it with another run's.
pub fn figure_card(
    name: &'static str,
    provenance: Provenance,
    value: String,
    change: AnyView,
    note: String,
) -> AnyView {
    view! { <div class="card figure"><h2>{name}" "<Tag provenance /></h2><strong>{value}</strong>{change}<p>{note}</p></div> }.into_any()
}

/// One of a step's figures.
pub fn figure_item(value: String, provenance: Provenance, note: String) -> AnyView {
    view! { <li><strong>{value}</strong>" "<Tag provenance /><small>{note}</small></li> }.into_any()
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
