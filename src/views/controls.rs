use lab_settings::{Change, Edit, Group, Link, Scope, Settings};
use leptos::prelude::*;

use super::field::{FieldControl, Segmented};
use super::widgets::group_id;
use crate::address::Entry;
use crate::playground::Playground;

const PRINCIPLES: [Group; 4] = [Group::Prefix, Group::Mask, Group::Plan, Group::Errors];
const FOLDED: [Group; 4] = [Group::Cache, Group::Prices, Group::Mock, Group::Run];

#[component]
pub fn Controls() -> impl IntoView {
    let playground = Playground::from_context();
    let is_open = playground.is_drawer_open;
    let settings = Memo::new(move |_| playground.settings());
    let principle = |group: Group| view! { <section><h2>{group.title()}</h2>{fields(group, settings)}</section> };
    view! {
        <aside class="controls" aria-label="Settings">
            <section class="card task">{fields(Group::Task, settings)}</section>
            <div class="card knobs" class:open=is_open>
                <button
                    class="primary handle"
                    aria-expanded=move || is_open.get().to_string()
                    on:click=move |_| is_open.set(!is_open.get())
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

fn fields(group: Group, settings: Memo<Settings>) -> impl IntoView {
    group.fields().map(|field| view! { <FieldControl field settings /> }).collect_view()
}

#[component]
fn FoldedGroup(group: Group, settings: Memo<Settings>) -> impl IntoView {
    let gist = move || {
        let settings = settings.read();
        let is_changed =
            group.fields().any(|field| (field.get)(&settings) != field.default_value());
        match group {
            Group::Cache => settings.cache.label(),
            _ if is_changed => "changed",
            _ => "",
        }
    };
    view! {
        <details id=group_id(group)>
            <summary>{group.title()}<span>{gist}</span></summary>
            {fields(group, settings)}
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
        Signal::derive(move || format!("{} {}", from_step.label, playground.selected()));
    let choose = move |index| playground.change(Entry::Same, |link| link.from_step = index == 1);
    let undo = move |label: String, undo: Box<dyn Fn(&mut Link)>| {
        let undo = move |_| playground.change(Entry::New, &undo);
        let name = format!("Undo {label}");
        view! { <li><span>{label}</span><button aria-label=name on:click=undo>"\u{d7}"</button></li> }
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
