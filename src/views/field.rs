//! A control for any setting, made from its definition.

use std::collections::BTreeSet;

use lab_settings::{Alternative, Control, Field, Group, Settings};
use lab_trace::Phase;
use leptos::prelude::*;

use crate::address::Entry;
use crate::playground::Playground;

/// A setting, the text of its new value, and what that should do to the browser's history.
pub type Typed = (&'static Field, String, Entry);

/// A setting's value as text, and the way to change it.
#[derive(Clone, Copy)]
struct Binding {
    field: &'static Field,
    value: Memo<String>,
    on_set: Callback<Typed, bool>,
    id_prefix: &'static str,
}

impl Binding {
    fn set(self, value: &str, entry: Entry) -> bool {
        self.on_set.run((self.field, value.into(), entry))
    }

    fn id(self) -> String {
        format!("{}{}", self.id_prefix, self.field.key)
    }
}

#[component]
pub fn FieldControl(
    field: &'static Field,
    settings: Memo<Settings>,
    /// Returns whether the value could be read.
    on_set: Callback<Typed, bool>,
    /// For a second control of one setting.
    #[prop(optional)]
    id_prefix: &'static str,
) -> impl IntoView {
    let value = Memo::new(move |_| (field.get)(&settings.read()));
    let matters = Memo::new(move |_| (field.matters)(&settings.read()));
    let binding = Binding { field, value, on_set, id_prefix };
    let control = move || match field.control {
        Control::Choice(all) if matches!(field.group, Group::Task | Group::Cache) => {
            menu(binding, all).into_any()
        }
        Control::Choice(all) => switch(binding, all).into_any(),
        Control::Number { slider_end: Some(end) } => slider(binding, end, 0.1).into_any(),
        Control::Count { max } => slider(binding, max as f64, 1.0).into_any(),
        Control::Names => phase_menus(binding).into_any(),
        _ => text_box(binding).into_any(),
    };
    move || matters.get().then(control)
}

fn chosen(binding: Binding, all: &'static [Alternative]) -> usize {
    all.iter().position(|it| *binding.value.read() == it.value).unwrap_or_default()
}

fn menu(binding: Binding, all: &'static [Alternative]) -> impl IntoView {
    view! {
        <Menu
            id=binding.id()
            label=binding.field.label
            all
            chosen=Signal::derive(move || chosen(binding, all))
            on_choose=Callback::new(move |value: String| _ = binding.set(&value, Entry::New))
        />
    }
}

/// A drop-down list, with the help of the chosen value below it.
#[component]
pub fn Menu(
    #[prop(into)] id: String,
    label: &'static str,
    all: &'static [Alternative],
    chosen: Signal<usize>,
    on_choose: Callback<String>,
) -> impl IntoView {
    let option = |(index, it): (usize, &'static Alternative)| {
        view! { <option value=it.value prop:selected=move || chosen.get() == index>{it.label}</option> }
    };
    view! {
        <div class="field">
            <label for=id.clone()>{label}</label>
            <select id=id on:change=move |event| on_choose.run(event_target_value(&event))>
                {all.iter().enumerate().map(option).collect_view()}
            </select>
            <p class="help">{move || all[chosen.get()].help}</p>
        </div>
    }
}

fn switch(binding: Binding, all: &'static [Alternative]) -> impl IntoView {
    // The default needs no explanation; any other choice says what it did.
    let help = move || {
        let index = chosen(binding, all);
        (all[index].value != binding.field.default_value())
            .then(|| view! { <p class="help">{all[index].help}</p> })
    };
    view! {
        <Segmented
            name=binding.field.key
            legend=binding.field.label
            options=all.iter().map(|it| (it.label.into(), it.help)).collect()
            chosen=Signal::derive(move || chosen(binding, all))
            on_choose=Callback::new(move |index: usize| _ = binding.set(all[index].value, Entry::New))
        />
        {help}
    }
}

/// A drop-down list of masks for each phase of the scenario.
fn phase_menus(binding: Binding) -> impl IntoView {
    let playground = Playground::from_context();
    let phases =
        Memo::new(move |_| playground.trace.get().map(|it| it.phases.clone()).unwrap_or_default());
    let own = move || {
        let own =
            |it: &Phase| if it.prefix.is_empty() { "required".into() } else { it.prefix.clone() };
        phases.read().iter().map(own).collect::<Vec<String>>()
    };
    let masks = Memo::new(move |_| {
        let chosen = Settings { phases: binding.value.get(), ..Settings::default() };
        let mask = |(index, own)| chosen.phase_mask(index).map_or(own, String::from);
        own().into_iter().enumerate().map(mask).collect::<Vec<_>>()
    });
    let menu = move |(index, phase): (usize, Phase)| {
        let choose = move |event| {
            let mut masks = masks.get();
            masks[index] = event_target_value(&event);
            binding.set(&if masks == own() { String::new() } else { masks.join(",") }, Entry::New);
        };
        let options = move || {
            let chosen = masks.read().get(index).cloned();
            let groups: BTreeSet<_> = own().into_iter().chain(chosen.clone()).collect();
            let modes = ["auto", "required"].map(String::from);
            let all = modes.iter().chain(groups.iter().filter(|it| !modes.contains(it)));
            let option = |it: &String| view! { <option prop:selected=Some(it) == chosen.as_ref()>{it.clone()}</option> };
            all.map(option).collect_view()
        };
        let id = format!("phase-{index}");
        view! { <label for=id.clone()>{phase.name}</label><select id=id on:change=choose>{options}</select> }
    };
    view! {
        <fieldset class="field per-phase">
            <legend>{binding.field.label}</legend>
            {move || phases.get().into_iter().enumerate().map(menu).collect_view()}
        </fieldset>
    }
}

fn slider(binding: Binding, end: f64, step: f64) -> impl IntoView {
    let Field { key, label, help, .. } = *binding.field;
    let slide =
        move |event| _ = binding.set(&event_target_value(&event), Entry::Gesture(key.into()));
    view! {
        <div class="field slider">
            <label for=key>{label}</label>
            <output for=key aria-hidden="true">{binding.value}</output>
            <input id=key type="range" min=0 max=end step=step prop:value=binding.value on:input=slide />
            <p class="help">{help}</p>
        </div>
    }
}

fn text_box(binding: Binding) -> impl IntoView {
    let Field { label, help, ref control, .. } = *binding.field;
    let is_invalid = RwSignal::new(false);
    Effect::watch(move || binding.value.track(), move |_, _, _| is_invalid.set(false), false);
    let commit = move |event| is_invalid.set(!binding.set(&event_target_value(&event), Entry::New));
    let keyboard = if matches!(control, Control::Name) { "text" } else { "decimal" };
    let note = move || match is_invalid.get() {
        true => format!("Expected {}.", control.expected()),
        false => help.into(),
    };
    view! {
        <div class="field box">
            <label for=binding.id()>{label}</label>
            <input
                id=binding.id()
                inputmode=keyboard
                autocomplete="off"
                spellcheck="false"
                aria-invalid=move || is_invalid.get().to_string()
                prop:value=binding.value
                on:change=commit
            />
            <p class="help" class:bad=is_invalid aria-live="polite">{note}</p>
        </div>
    }
}

/// Radio buttons in a row.
#[component]
pub fn Segmented(
    #[prop(into)] name: String,
    legend: &'static str,
    /// Each with its label and its help.
    options: Vec<(Signal<String>, &'static str)>,
    chosen: Signal<usize>,
    on_choose: Callback<usize>,
) -> impl IntoView {
    let option = |(index, (label, help)): (usize, (Signal<String>, &'static str))| {
        let (is_chosen, choose) = (move || chosen.get() == index, move |_| on_choose.run(index));
        view! {
            <label title=help>
                <input type="radio" name=name.clone() prop:checked=is_chosen on:change=choose />
                {label}
            </label>
        }
    };
    view! {
        <fieldset class="field">
            <legend>{legend}</legend>
            <div class="segmented">{options.into_iter().enumerate().map(option).collect_view()}</div>
        </fieldset>
    }
}
