//! Editing a message from the selected step on.

use lab_settings::Splice;
use lab_trace::{Message, Source};
use leptos::ev::KeyboardEvent;
use leptos::html::Textarea;
use leptos::prelude::*;

use super::dom::{focus, make_room_for_tokens};
use super::widgets::Notices;
use crate::playground::Playground;

/// Opens the editor on any message of the request, folded or not.
#[component]
pub fn MessageMenu() -> impl IntoView {
    let playground = Playground::from_context();
    let sources = Memo::new(move |_| {
        let detail = playground.detail.get().filter(|_| playground.workshop.may_edit());
        detail.map(|detail| detail.editable.clone()).unwrap_or_default()
    });
    let option = |(index, source): (usize, Source)| {
        view! { <option value=index>{source.to_string()}</option> }
    };
    let choose = move |event| {
        let menu = event_target::<web_sys::HtmlSelectElement>(&event);
        let chosen =
            menu.value().parse().ok().and_then(|index: usize| sources.read().get(index).copied());
        if let Some(source) = chosen {
            playground.start_editing(source);
        }
        menu.set_value("");
    };
    view! {
        <select aria-label="Edit a message" on:change=choose hidden=move || sources.read().is_empty()>
            <option value="">"Edit a message\u{2026}"</option>
            {move || sources.get().into_iter().enumerate().map(option).collect_view()}
        </select>
    }
}

#[component]
pub fn Editor() -> impl IntoView {
    let playground = Playground::from_context();
    let message = Memo::new(move |_| playground.detail.get()?.message.clone());
    move || message.get().map(|message| editor(playground, message))
}

fn editor(playground: Playground, Message { source, original }: Message) -> impl IntoView {
    let original = StoredValue::new(original);
    let splice = move || playground.address.link().edit(playground.edit_step(), source).cloned();
    let text = move || {
        splice()
            .and_then(|it| it.apply(&original.read_value()))
            .unwrap_or_else(|| original.get_value())
    };
    let edit = move |event| {
        playground
            .edit(source, Splice::between(&original.read_value(), &event_target_value(&event)));
    };
    let undo = move |_| playground.edit(source, None);
    let label = move || {
        let step = playground.edit_step();
        format!("Editing {source} from step {step} on. Earlier steps keep the old text.")
    };
    let area = NodeRef::<Textarea>::new();
    area.on_load(|_| {
        focus("#editor");
        make_room_for_tokens(".step");
    });
    let close = move || {
        focus(".step select");
        playground.editing.set(None);
    };
    let close_on_escape = move |event: KeyboardEvent| {
        if event.key() == "Escape" {
            close();
        }
    };
    view! {
        <div class="editor" on:keydown=close_on_escape>
            <label for="editor">{label}</label>
            <button disabled=move || splice().is_none() on:click=undo>"Undo"</button>
            <button on:click=move |_| close()>"Done"</button>
            <textarea
                id="editor"
                rows=5
                spellcheck="false"
                node_ref=area
                prop:value=text
                on:input=edit
            />
        </div>
        <Notices />
    }
}
