//! The cards that show a run: all of them in the playground, or a chosen few in a lesson.

use lab_settings::Panel;
use leptos::prelude::*;

use super::*;

#[component]
pub fn AllPanels() -> impl IntoView {
    let playground = Playground::from_context();
    let has_steps = Memo::new(move |_| {
        playground.step_count() > 0 && playground.log.inspection.read().is_none()
    });
    document().set_title("Context Lab");
    view! {
        <main class="playground" class:playing=playground.is_playing>
            <controls::Controls />
            <div class="centre">
                <banners::Banners />
                <progress::Progress />
                <Show when=move || has_steps.get()>
                    <probe::Probes />
                    {[Panel::Figures, Panel::Staircase, Panel::Experiment, Panel::Tokens].map(card)}
                    <odds::TokenOdds />
                    <reported::AllSteps />
                </Show>
            </div>
            <div class="side">
                <Show when=move || has_steps.get()>
                    <reported::SideBySide />
                    {card(Panel::Why)}
                    <call::RealReply />
                    {[Panel::Action, Panel::Machine, Panel::Noticed, Panel::Checks, Panel::Files].map(card)}
                </Show>
            </div>
        </main>
    }
}

/// Nothing, if the link hides it or it would give an answer away.
pub fn card(panel: Panel) -> impl IntoView {
    let workshop = Playground::from_context().workshop;
    let content = move || match panel {
        Panel::Figures => figures::Figures().into_any(),
        Panel::Staircase => view! {
            <section class="card run"><staircase::Staircase /><transport::Transport /></section>
        }
        .into_any(),
        Panel::Experiment => experiment::ExperimentCard().into_any(),
        Panel::Tokens => token_card::TokenCard().into_any(),
        Panel::Why => miss::MissCard().into_any(),
        Panel::Action => decision::NextAction().into_any(),
        Panel::Machine => phases::StateMachine().into_any(),
        Panel::Noticed => decision::Noticed().into_any(),
        Panel::Checks => workspace::Checks().into_any(),
        Panel::Files => workspace::Files().into_any(),
    };
    let is_shown = move || {
        workshop.frame.read().shows(panel) && !(panel == Panel::Why && workshop.hides_causes())
    };
    view! { <Show when=is_shown>{content()}</Show> }
}
