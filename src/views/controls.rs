use lab_settings::catalogue::{self, DATE, MODELS};
use lab_settings::{Access, Change, Edit, Field, Group, Link, Scope, Settings};
use leptos::prelude::*;

use super::dom::find;
use super::field::{FieldControl, Segmented, Typed};
use super::tokenizer::TokenizerFile;
use super::widgets::group_id;
use crate::address::Entry;
use crate::playground::Playground;

const PRINCIPLES: [Group; 6] =
    [Group::Prefix, Group::Mask, Group::Files, Group::Plan, Group::Errors, Group::Ruts];
const FOLDED: [Group; 4] = [Group::Cache, Group::Prices, Group::Mock, Group::Run];

#[component]
pub fn Controls() -> impl IntoView {
    let playground = Playground::from_context();
    let is_open = playground.is_drawer_open;
    let settings = Memo::new(move |_| playground.settings());
    let principle = move |group: Group| {
        let is_idle = move || is_empty(playground, group, &settings.read());
        view! { <section hidden=is_idle><h2>{group.title()}</h2>{fields(group, settings)}</section> }
    };
    let are_empty =
        move |groups: &[Group]| groups.iter().all(|&it| is_empty(playground, it, &settings.read()));
    // The drawer covers the lower part of the screen, so what it changes moves to the top.
    let toggle = move |_| {
        is_open.set(!is_open.get());
        find(".run")
            .filter(|_| is_open.get() && window().scroll_y() == Ok(0.0))
            .inspect(|it| it.scroll_into_view());
    };
    let has_no_knobs = Memo::new(move |_| are_empty(&PRINCIPLES) && are_empty(&FOLDED));
    view! {
        <aside
            class="controls"
            aria-label="Settings"
            hidden=move || has_no_knobs.get() && are_empty(&[Group::Task])
            inert=move || playground.live.is_working()
        >
            <section class="card task" hidden=move || are_empty(&[Group::Task])>{fields(Group::Task, settings)}</section>
            <div class="card knobs" class:open=is_open hidden=has_no_knobs>
                <button
                    class="primary handle"
                    aria-expanded=move || is_open.get().to_string()
                    on:click=toggle
                >
                    {move || if is_open.get() { "Hide settings" } else { "Settings" }}
                </button>
                <ScopeSwitch />
                {PRINCIPLES.map(principle)}
                {FOLDED.map(|group| view! { <FoldedGroup group settings /> })}
            </div>
        </aside>
    }
}

fn is_empty(playground: Playground, group: Group, settings: &Settings) -> bool {
    let is_hidden = |field: &Field| playground.workshop.access(field.key) == Access::Hidden;
    group.fields().all(|field| is_hidden(field) || !(field.matters)(settings))
}

fn fields(group: Group, settings: Memo<Settings>) -> impl IntoView {
    group.fields().map(|field| view! { <Knob field settings /> }).collect_view()
}

/// A control of the run, as far as the link and the lesson allow it.
#[component]
pub fn Knob(field: &'static Field, settings: Memo<Settings>) -> impl IntoView {
    let playground = Playground::from_context();
    let on_set = Callback::new(move |(field, value, entry): Typed| {
        playground.set(field, &value, entry).is_ok()
    });
    let access = Memo::new(move |_| playground.workshop.access(field.key));
    view! {
        <Show when=move || access.get() != Access::Hidden && (field.matters)(&settings.read())>
            <fieldset class="knob" disabled=move || access.get() == Access::Locked>
                <FieldControl field settings on_set />
            </fieldset>
        </Show>
    }
}

/// Fills in the rules and prices of a listed model, which can then be changed like any setting.
#[component]
fn ModelMenu(settings: Memo<Settings>) -> impl IntoView {
    let playground = Playground::from_context();
    let last_chosen = RwSignal::new(None::<&'static catalogue::Entry>);
    let current = Memo::new(move |_| {
        let is_current = |model: &&'static _| {
            let mut link = Link::from(settings.get());
            link.adopt(1, model);
            link.settings_at(1) == *settings.read()
        };
        last_chosen.get().filter(is_current).map_or("", |model| model.name)
    });
    let choose = move |event| {
        let model = MODELS.iter().find(|model| model.name == event_target_value(&event));
        last_chosen.set(model);
        if let Some(model) = model {
            playground.change(Entry::New, |link| link.adopt(playground.scope(), model));
        }
    };
    let option = |model: &'static catalogue::Entry| view! { <option>{model.name}</option> };
    view! {
        <div class="field" hidden=move || Field::of_the_server().any(|it| playground.workshop.access(it.key) != Access::Open)>
            <label for="adopt">"Rules and prices of"</label>
            <select id="adopt" prop:value=current on:change=choose>
                <option value="">"Choose a model\u{2026}"</option>
                {MODELS.iter().map(option).collect_view()}
            </select>
            <p class="help">{format!("As of {DATE}. The mock still writes the replies.")}</p>
        </div>
    }
}

#[component]
fn FoldedGroup(group: Group, settings: Memo<Settings>) -> impl IntoView {
    let playground = Playground::from_context();
    let gist = move || {
        let settings = settings.read();
        let is_changed =
            group.fields().any(|field| (field.get)(&settings) != field.default_value());
        let is_live = playground.trace.read().as_ref().is_some_and(|trace| trace.is_live());
        match group {
            // A real model's are set in its dialog.
            Group::Cache | Group::Prices if is_live => "for the mock",
            Group::Cache => settings.cache.label(),
            _ if is_changed => "changed",
            _ => "",
        }
    };
    view! {
        <details id=group_id(group) hidden=move || is_empty(playground, group, &settings.read())>
            <summary>{group.title()}<span>{gist}</span></summary>
            {(group == Group::Cache).then(|| view! { <ModelMenu settings /> })}
            {fields(group, settings)}
            {(group == Group::Run).then(TokenizerFile)}
        </details>
    }
}

/// Whether a change applies to the whole run or from the selected step, and the changes made so.
#[component]
fn ScopeSwitch() -> impl IntoView {
    let playground = Playground::from_context();
    let [whole_run, from_step] =
        [Scope::Run, Scope::Step].map(|it| &Scope::ALTERNATIVES[it as usize]);
    let from_this_step =
        Signal::derive(move || format!("{} {}", from_step.label, playground.changeable_step()));
    let choose = move |index| playground.change(Entry::Same, |link| link.from_step = index == 1);
    let undo = move |label: String, undo: Box<dyn Fn(&mut Link)>| {
        let mut undone = untrack(|| playground.address.link());
        undo(&mut undone);
        playground.workshop.frame.track();
        let is_locked = !untrack(|| playground.allows(&undone));
        let undo = move |_| playground.change(Entry::New, &undo);
        let name = format!("Undo {label}");
        view! { <li><span>{label}</span><button aria-label=name disabled=is_locked on:click=undo>"\u{d7}"</button></li> }
    };
    let run = Memo::new(move |_| playground.address.link().run_only());
    let mid_run = move || {
        let link = run.get();
        let changes = link.changes().iter().map(|&Change { step, field, ref value }| {
            let label = format!("step {step}: {} = {value}", field.key);
            undo(label, Box::new(move |link| link.undo_change(step, field)))
        });
        let edits = link.edits().iter().map(|&Edit { step, source, .. }| {
            let label = format!("step {step}: edited {source}");
            undo(label, Box::new(move |link| link.set_edit(step, source, None)))
        });
        changes.chain(edits).collect_view()
    };
    view! {
        <section class="scope">
            <Segmented
                name="scope"
                legend="Apply changes to"
                options=vec![(whole_run.label.into(), whole_run.help), (from_this_step, from_step.help)]
                chosen=Signal::derive(move || usize::from(playground.address.link().from_step))
                on_choose=Callback::new(choose)
            />
            <ul class="chips">{mid_run}</ul>
        </section>
    }
}
