mod banners;
mod controls;
mod decision;
mod editor;
mod field;
mod figures;
mod glyphs;
mod header;
mod miss;
mod staircase;
mod token_card;
mod transport;
mod widgets;
mod workspace;

use leptos::prelude::*;

use crate::playground::Playground;

#[component]
pub fn App() -> impl IntoView {
    let playground = Playground::new();
    provide_context(playground);
    let has_steps = Memo::new(move |_| playground.step_count() > 0);
    view! {
        <header::Header />
        <main class:playing=playground.is_playing>
            <controls::Controls />
            <div class="centre">
                <banners::Banners />
                <Show when=move || has_steps.get()>
                    <figures::Figures />
                    <section class="card run">
                        <staircase::Staircase />
                        <transport::Transport />
                    </section>
                    <token_card::TokenCard />
                </Show>
            </div>
            <div class="side">
                <Show when=move || has_steps.get()>
                    <miss::MissCard />
                    <decision::NextAction />
                    <decision::Noticed />
                    <workspace::Checks />
                    <workspace::Files />
                </Show>
            </div>
        </main>
        <header::Footer />
    }
}
