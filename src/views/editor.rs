//! Editing a message from the selected step on.

use lab_settings::Splice;
use lab_trace::{Message, Source};
use leptos::html::Textarea;
use leptos::prelude::*;

use crate::playground::Playground;

/// Opens the editor on any message of the request, folded or not.
#[component]
pub fn MessageMenu() -> impl IntoView {
    let playground = Playground::from_context();
    let sources = Memo::new(move |_| {
        playground.detail.get().map(|detail| detail.editable.clone()).unwrap_or_default()
    });
    let option = |(index, source): (usize, Source)| {
        view! { <option value=index>{source.to_string()}</option> }
    };
    let choose = move |event| {
        let menu = event_target::<web_sys::HtmlSelectElement>(&event);
        if let Some(&source) =
            menu.value().parse().ok().and_then(|i: usize| sources.get().get(i).copied()).as_ref()
        {
            playground.start_editing(source);
        }
        menu.set_value("");
    };
    view! {
        <select aria-label="Edit a message" on:change=choose>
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
    let splice = move || playground.address.link().edit(playground.selected(), source).cloned();
    let text = move || splice().map_or(original.get_value(), |it| it.apply(&original.read_value()));
    let edit = move |event| {
        playground
            .edit(source, Splice::between(&original.read_value(), &event_target_value(&event)));
    };
    let area = NodeRef::<Textarea>::new();
    area.on_load(|area| _ = area.focus());
    view! {
        <div class="editor">
            <label for="editor">
                {move || format!("Editing {source} from step {} on. Earlier steps keep the old text.", playground.selected())}
            </label>
            <button disabled=move || splice().is_none() on:click=move |_| playground.edit(source, None)>
                "Undo"
            </button>
            <button on:click=move |_| playground.editing.set(None)>"Done"</button>
            <textarea id="editor" rows=4 spellcheck="false" node_ref=area prop:value=text on:input=edit />
        </div>
    }
}
