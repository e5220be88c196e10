use std::time::Duration;

use lab_settings::Theme;
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::address::Entry;
use crate::playground::Playground;

#[component]
pub fn Header() -> impl IntoView {
    view! {
        <header>
            <h1><img src="icon.svg" alt="" />"Context Lab"</h1>
            <p>"An LLM agent sends its whole history at every step. See what that costs."</p>
            <ThemeButton />
            <ShareButton />
        </header>
    }
}

#[component]
fn ThemeButton() -> impl IntoView {
    let playground = Playground::from_context();
    let theme = Memo::new(move |_| playground.address.link().theme);
    Effect::new(move || {
        let name = theme.get().map_or_else(|| "system".into(), |theme| theme.to_string());
        if let Some(root) = document().document_element() {
            root.set_attribute("data-theme", &name).expect("a valid attribute name");
        }
    });
    let next = move |_| {
        let next = match theme.get() {
            None => Some(Theme::Dark),
            Some(Theme::Dark) => Some(Theme::Light),
            Some(Theme::Light) => None,
        };
        playground.change(Entry::Same, |link| link.theme = next);
    };
    let name = move || theme.get().map_or_else(|| "auto".into(), |theme| theme.to_string());
    view! { <button on:click=next>"Theme: "{name}</button> }
}

#[component]
fn ShareButton() -> impl IntoView {
    const IDLE: &str = "Copy link";
    let playground = Playground::from_context();
    let label = RwSignal::new(IDLE);
    let copy = move |_| {
        let address = location().href().unwrap_or_default();
        let page = address.split('#').next().unwrap_or_default();
        let url = format!("{page}#{}", playground.address.link());
        spawn_local(async move {
            // Only a secure context has a clipboard.
            let is_copied = window().is_secure_context()
                && window().navigator().clipboard().write_text(&url).await.is_ok();
            label.set(if is_copied { "Copied" } else { "Copy the address bar" });
            set_timeout(move || label.set(IDLE), Duration::from_secs(2));
        });
    };
    view! { <button on:click=copy aria-live="polite">{label}</button> }
}

#[component]
pub fn Footer() -> impl IntoView {
    let post =
        "https://manus.im/blog/Context-Engineering-for-AI-Agents-Lessons-from-Building-Manus";
    view! {
        <footer>
            "The principles are from Yichao \u{201c}Peak\u{201d} Ji\u{2019}s "
            <a href=post rel="noreferrer">"Context Engineering for AI Agents"</a>
            ". Cache figures are arithmetic. The model is a mock, so its behaviour shows our
            assumptions and is no evidence about real models. The scenarios are fiction."
        </footer>
    }
}
