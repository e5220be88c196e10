//! The tokens of the selected step, and what is said of the one pointed at.

use lab_trace::{Detail, Tokens};
use leptos::ev::{KeyboardEvent, PointerEvent};
use leptos::html::Div;
use leptos::prelude::*;
use web_sys::Element;

use super::sections::Sections;
use crate::playground::Playground;

#[component]
pub fn Glyphs() -> impl IntoView {
    let playground = Playground::from_context();
    let container = NodeRef::<Div>::new();
    // The position of the token that the pointer or the keyboard is on.
    let pointed = RwSignal::new(None::<usize>);
    let point = move |event: PointerEvent| {
        let token = event_target::<Element>(&event).closest("[data-at]").ok().flatten();
        let position = token.and_then(|token| token.get_attribute("data-at")?.parse().ok());
        if position != pointed.get() {
            pointed.set(position);
        }
    };
    let leave = move |event: PointerEvent| {
        if event.pointer_type() == "mouse" {
            pointed.set(None);
        }
    };
    let walk = move |event: KeyboardEvent| {
        let Some((step, detail)) = playground.shown() else { return };
        let positions: Vec<usize> = detail.glyphs().map(|(_, glyph)| glyph.position).collect();
        let index =
            positions.partition_point(|&at| at < pointed.get().unwrap_or(step.first_uncached()));
        let offset = match event.key().as_str() {
            "Escape" => return pointed.set(None),
            "ArrowLeft" | "ArrowRight" if pointed.get().is_none() => 0,
            "ArrowLeft" => -1,
            "ArrowRight" => 1,
            _ => return,
        };
        event.stop_propagation();
        pointed
            .set(positions.get(index.saturating_add_signed(offset)).or(positions.last()).copied());
    };
    let tooltip = move || tooltip(&*playground.detail.get()?, pointed.get()?, &*container.get()?);

    view! {
        <div
            class="tokens"
            role="group"
            aria-label="Tokens. The left and right arrows describe each."
            tabindex=0
            node_ref=container
            on:pointerdown=point
            on:pointermove=point
            on:pointerleave=leave
            on:keydown=walk
            on:blur=move |_| pointed.set(None)
        >
            <Sections />
            <div aria-live="polite">{tooltip}</div>
        </div>
    }
}

fn tooltip(detail: &Detail, position: usize, container: &Element) -> Option<impl IntoView + use<>> {
    let (label, glyph) = detail.glyphs().find(|(_, glyph)| glyph.position == position)?;
    let token = container.query_selector(&format!("[data-at='{position}']")).ok()??;
    let (token, frame) = (token.get_bounding_client_rect(), container.get_bounding_client_rect());
    let (left, top) = (token.left() - frame.left(), token.top() - frame.top());
    let style =
        format!("--x:{left}px;--y:{top}px;--w:{}px;--h:{}px", token.width(), token.height());

    let ids = glyph.ids.iter().map(u32::to_string).collect::<Vec<_>>().join(", ");
    let [first, last] = [position, glyph.positions().end - 1].map(Tokens::from);
    let place = if first == last { first.to_string() } else { format!("{first} to {last}") };
    let source =
        if glyph.template { format!("chat template, around {label}") } else { label.clone() };
    let row = |name: &'static str, value: String| view! { <dt>{name}</dt><dd>{value}</dd> };
    Some(view! {
        <div class="pointer" style=style>
            <dl role="tooltip">
                {row(if first == last { "Id" } else { "Ids" }, ids)}
                {row("Position", place)}
                {row("Source", source)}
                {row("State", glyph.state.label().into())}
            </dl>
        </div>
    })
}
