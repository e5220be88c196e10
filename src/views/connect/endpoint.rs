use lab_protocol::Order;
use lab_settings::catalogue::{Entry, PROVIDERS};
use lab_trace::counted;
use leptos::prelude::*;

use super::TextBox;
use crate::playground::Playground;
use crate::views::widgets::{Message, Prose};

#[component]
pub fn Endpoint() -> impl IntoView {
    let live = Playground::from_context().live;
    let connection = live.connection;
    let option = move |provider: &'static Entry| {
        let is_chosen = move || connection.provider.get().name == provider.name;
        view! { <option value=provider.name prop:selected=is_chosen>{provider.text("label")}</option> }
    };
    let choose = move |event| {
        let name = event_target_value(&event);
        PROVIDERS.iter().filter(|it| it.name == name).for_each(|it| connection.choose(it));
    };
    let list = move |_| {
        if let Ok((target, key)) = connection.ready() {
            live.order(Order::ListModels(target, key));
        }
    };
    let listed = move || {
        let option = |id| view! { <option value=id></option> };
        connection
            .models
            .get()
            .and_then(Result::ok)
            .map(|ids| ids.into_iter().map(option).collect_view())
    };
    let outcome = move || match connection.models.get()? {
        Ok(ids) => {
            let text = format!(
                "It lists {}. Clear the box to see all.",
                counted(ids.len() as u64, "model")
            );
            Some(view! { <p class="help">{text}</p> }.into_any())
        }
        Err(text) => Some(view! { <p class="help bad"><Message text /></p> }.into_any()),
    };
    let basis = move || {
        let target = connection.target.get().ok().filter(|target| !target.model.is_empty())?;
        Some(view! { <p class="notice"><Prose text=target.basis /></p> })
    };
    let is_local = move || connection.provider.get().name == PROVIDERS[0].name;
    view! {
        <div class="field">
            <label for="provider">"Provider"</label>
            <select id="provider" on:change=choose>{PROVIDERS.iter().map(option).collect_view()}</select>
            <p class="help" hidden=move || !is_local()>
                <Prose text="A llama-server on your own machine, which needs no key. In the project\u{2019}s source, `cargo xtask local-model` starts one." />
            </p>
        </div>
        <TextBox id="url" label="Base URL" value=connection.url on_input=Callback::new(move |it| connection.set_url(it)) />
        <TextBox id="key" label="API key" kind="password" value=connection.key on_input=Callback::new(move |it| connection.key.set(it)) />
        <p class="help">"It stays in this tab\u{2019}s memory, goes only to this URL, and is dropped if that changes."</p>
        <div class="with-button">
            <TextBox id="model" label="Model" list="models" value=connection.model on_input=Callback::new(move |it| connection.set_model(it)) />
            <button disabled=move || connection.ready().is_err() on:click=list>"List models"</button>
        </div>
        <datalist id="models">{listed}</datalist>
        <div aria-live="polite">{outcome}</div>
        {basis}
    }
}
