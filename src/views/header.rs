use lab_settings::{Frame, Mode, Screen, Theme};
use leptos::ev::MouseEvent;
use leptos::prelude::*;

use super::dom::find;
use super::runs::RunBar;
use super::share::Share;
use crate::address::{Address, Entry};
use crate::playground::Playground;

#[component]
pub fn Header() -> impl IntoView {
    let playground = Playground::from_context();
    let (workshop, frame) = (playground.workshop, playground.workshop.frame);
    Effect::new(move || {
        let Frame { theme, mode, .. } = frame.get();
        let root = document().document_element().expect("a page");
        let values = [
            ("data-theme", theme.map(|it| it.to_string())),
            ("data-mode", mode.map(|it| it.to_string())),
        ];
        for (name, value) in values {
            root.set_attribute(name, &value.unwrap_or_default()).expect("a valid attribute name");
        }
    });
    let is_playground = Memo::new(move |_| workshop.is_in_playground());
    let tab = move |label: &'static str, screen: Option<Screen>| {
        let section = move || match frame.read().screen {
            _ if is_playground.get() => None,
            Some(Screen::Log) => Some(Screen::Log),
            _ => Some(Screen::Lessons),
        };
        let current = move || (section() == screen).then_some("true");
        // The run comes along. Its link can be long, so it is not written into each tab at every change.
        let follow = move |click: MouseEvent| {
            if !(click.ctrl_key() || click.meta_key() || click.shift_key()) {
                click.prevent_default();
                _ = location().set_hash(&workshop.href_with_run(screen));
            }
        };
        view! { <a href=move || workshop.href_of(screen) aria-current=current on:click=follow>{label}</a> }
    };
    let present = move |_| {
        let mode = (!workshop.is_presenting()).then_some(Mode::Present);
        playground.change(Entry::Same, |link| {
            link.frame.mode = mode;
            // A presenter's run must not become the learner's stored answer, or the other way round.
            if workshop.is_in_lesson() {
                let frame = Frame { is_whole: false, ..std::mem::take(link).frame };
                link.frame = frame;
            }
        });
    };
    view! {
        <header>
            <h1><img src="icon.svg" alt="" />"Context Lab"</h1>
            <nav class="tabs" aria-label="Site">{tab("Playground", None)}{tab("Lessons", Some(Screen::Lessons))}{tab("Your log", Some(Screen::Log))}</nav>
            <p>"An LLM agent sends its whole history at every step. See what that costs."</p>
            <Show when=move || is_playground.get() && !workshop.is_presenting()><RunBar /></Show>
            <div class="tools">
                <button class="present" on:click=present>
                    {move || if workshop.is_presenting() { "Stop presenting" } else { "Present" }}
                </button>
                <ThemeButton />
                <Share />
            </div>
        </header>
    }
}

#[component]
fn ThemeButton() -> impl IntoView {
    let playground = Playground::from_context();
    let theme = Memo::new(move |_| playground.workshop.frame.read().theme);
    let next = move |_| {
        let next = match theme.get() {
            None => Some(Theme::Dark),
            Some(Theme::Dark) => Some(Theme::Light),
            Some(Theme::Light) => None,
        };
        playground.change(Entry::Same, |link| link.frame.theme = next);
    };
    let name = move || theme.get().map_or_else(|| "auto".into(), |theme| theme.to_string());
    view! { <button on:click=next>"Theme: "{name}</button> }
}

#[component]
pub fn Footer() -> impl IntoView {
    let post =
        "https://manus.im/blog/Context-Engineering-for-AI-Agents-Lessons-from-Building-Manus";
    let playground = Playground::from_context();
    let whole_page = move || {
        let mut link = playground.address.link();
        link.frame.mode.take().filter(|&mode| mode == Mode::Embed).map(|_| Address::url(&link))
    };
    // Only a site that was built for hosting has them.
    let licences = find("link[rel=license]").and_then(|link| link.get_attribute("href"));
    view! {
        <footer>
          <a class="way-out" href=whole_page target="_blank">"Open in Context Lab"</a>
          <p>
            "The principles are from Yichao \u{201c}Peak\u{201d} Ji\u{2019}s "
            <a href=post rel="noreferrer">"Context Engineering for AI Agents"</a>
            ". Cache figures are arithmetic. The mock model\u{2019}s behaviour shows our
            assumptions, and is no evidence about real models. The scenarios are fiction. "
            {licences.map(|href| view! { <a href=href>"Licences"</a> })}
          </p>
        </footer>
    }
}
