mod banners;
mod call;
mod compare;
mod connect;
mod controls;
mod decision;
mod dom;
mod editor;
mod experiment;
mod field;
mod figures;
mod glyphs;
mod header;
mod lesson;
mod log;
mod miss;
mod odds;
mod panels;
mod phases;
mod plot;
mod probe;
mod progress;
mod reported;
mod runs;
mod sections;
mod share;
mod staircase;
mod token_card;
mod tokenizer;
mod transport;
mod widgets;
mod workspace;

use lab_settings::Screen;
use leptos::prelude::*;

use crate::playground::Playground;

#[component]
pub fn App() -> impl IntoView {
    let playground = Playground::new();
    provide_context(playground);
    let workshop = playground.workshop;
    let shown = Memo::new(move |_| (workshop.frame.read().screen, workshop.is_in_lesson()));
    let main = move || match shown.get() {
        (Some(Screen::Lessons), _) => lesson::Overview().into_any(),
        (Some(Screen::Guide), _) => lesson::Guide().into_any(),
        (Some(Screen::Log), _) => log::LogScreen().into_any(),
        (None, true) => lesson::Lesson().into_any(),
        (None, false) => panels::AllPanels().into_any(),
    };
    view! {
        <header::Header />
        {main}
        <header::Footer />
        <connect::Dialog />
    }
}
