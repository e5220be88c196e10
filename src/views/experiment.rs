//! Many seeds of several settings, with the intervals of their means.

use lab_protocol::Trials;
use lab_settings::{Field, Link, ablation};
use lab_trace::{Arm, Experiment, Interval, Measure, Outcome, Provenance};
use leptos::prelude::*;

use super::widgets::Tag;
use crate::files;
use crate::playground::Playground;

const SEED_COUNTS: [u64; 3] = [50, 200, 1000];
/// The CSV has the others too.
const SHOWN: [Measure; 5] =
    [Measure::Success, Measure::Cost, Measure::Steps, Measure::HitRate, Measure::FailedCalls];

#[component]
pub fn ExperimentCard() -> impl IntoView {
    let playground = Playground::from_context();
    let (experiment, seeds) = (RwSignal::new(Experiment::default()), RwSignal::new(SEED_COUNTS[1]));
    // How many seeds the experiment is to have. A cancelled one keeps those that it has.
    let goal = RwSignal::new(0);
    let done = Memo::new(move |_| experiment.read().seeds());
    let is_running = Memo::new(move |_| done.get() < goal.get());
    let hear = Callback::new(move |rows: Vec<Vec<Outcome>>| {
        let arms = &mut experiment.write().arms;
        for row in rows {
            arms.iter_mut().zip(row).for_each(|(arm, outcome)| arm.outcomes.push(outcome));
        }
    });
    let start = move |arms: Vec<(String, Link)>| {
        let first_seed = arms[0].1.settings_at(1).seed;
        let arms: Vec<_> =
            arms.into_iter().map(|(name, link)| Arm::new(name, link.to_string())).collect();
        let links = arms.iter().map(|arm| arm.link.clone()).collect();
        playground
            .engine
            .experiment(Some((Trials { links, first_seed, seeds: seeds.get() }, hear)));
        experiment.set(Experiment { arms });
        goal.set(seeds.get() as usize);
    };
    let cancel = move |_| {
        playground.engine.experiment(None);
        goal.set(0);
    };
    on_cleanup(move || playground.engine.experiment(None));
    let pinned_and_now = move |_| {
        let Some((pinned, _)) = playground.pinned.get() else { return };
        start(vec![("A".into(), pinned), ("B".into(), playground.address.link().run_only())]);
    };
    let is_unpinned = move || playground.pinned.read().is_none();
    let option = move |count: u64| view! { <option value=count selected=count == SEED_COUNTS[1]>{count}" runs"</option> };
    let scenario = move || {
        let arms = &experiment.read().arms;
        let mut names: Vec<_> = arms
            .iter()
            .map(|it| Link::parse(&it.link).0.settings_at(1).scenario.to_string())
            .collect();
        names.dedup();
        names.join(" and ")
    };
    let export =
        move |_| _ = files::download("context-lab-experiment.csv", &experiment.read().csv());
    view! {
        <section class="card experiment" class:idle=move || is_unpinned() && done.get() == 0>
            <div class="heading">
                <h2>"Repeat over many runs "<Tag provenance=Provenance::Mock /></h2>
                <div class="row">
                    <select aria-label="Number of runs" on:change=move |it| seeds.set(event_target_value(&it).parse().unwrap_or(1))>
                        {SEED_COUNTS.map(option)}
                    </select>
                    <button class="primary" hidden=is_unpinned on:click=pinned_and_now>"Compare pinned and now"</button>
                    <button on:click=move |_| start(ablation(&playground.address.link()))>"Turn off each principle"</button>
                </div>
            </div>
            {move || (done.get() > 1).then(|| table(&experiment.read(), playground))}
            <div class="heading" hidden=move || experiment.read().arms.is_empty()>
                <p class="help">
                    {move || format!("Means of {} runs of {}, with 95% intervals. ", done.get(), scenario())}
                    "\u{25b2} and \u{25bc} mark a clear difference from the first row. Token counts are "
                    {move || experiment.read().counts().name()}"."
                </p>
                <Show
                    when=move || is_running.get()
                    fallback=move || view! { <button on:click=export>"Export CSV"</button> }
                >
                    <progress aria-label="Seeds run" max=goal value=done></progress>
                    <button on:click=cancel>"Cancel"</button>
                </Show>
            </div>
        </section>
    }
}

fn table(experiment: &Experiment, playground: Playground) -> impl IntoView + use<> {
    let base = &experiment.arms[0];
    let ends = SHOWN.map(|measure| match measure {
        Measure::Success | Measure::HitRate => 1.0,
        _ => experiment
            .arms
            .iter()
            .filter_map(|arm| arm.interval(measure))
            .fold(f64::MIN_POSITIVE, |end, it| end.max(it.high)),
    });
    let row = |arm: &Arm| {
        let link = Link::parse(&arm.link).0;
        // Of a pair, each says how it differs from the other.
        let other = match &experiment.arms[..] {
            [first, second] if std::ptr::eq(arm, first) => &second.link,
            _ => &base.link,
        };
        let changes = changes(&Link::parse(other).0, &link);
        let href = move || {
            let mut link = link.clone();
            link.frame = playground.workshop.frame.get().playground();
            format!("#{link}")
        };
        let cell = |(measure, end)| {
            Some(cell(measure, arm.interval(measure)?, arm.difference(base, measure)?, end))
        };
        view! {
            <tr>
                <th scope="row"><a href=href>{arm.name.clone()}</a><small>{changes}</small></th>
                {SHOWN.into_iter().zip(ends).map(|it| view! { <td>{cell(it)}</td> }).collect_view()}
            </tr>
        }
    };
    view! {
        <div class="wide" tabindex=0 role="group" aria-label="Means">
            <table class="means">
                <thead><tr><td></td>{SHOWN.map(|it| view! { <th>{it.names().0}</th> })}</tr></thead>
                <tbody>{experiment.ranked().into_iter().map(row).collect_view()}</tbody>
            </table>
        </div>
    }
}

fn changes(from: &Link, to: &Link) -> String {
    let describe = |[key, _, value]: [String; 3]| {
        let is_idle = Field::named(&key).is_some_and(|field| !(field.matters)(&to.settings_at(1)));
        format!("{key}={value:.20}{}", if is_idle { " (no effect here)" } else { "" })
    };
    from.differences(to).into_iter().map(describe).collect::<Vec<_>>().join(", ")
}

/// The mean, over a line from 0 to `end` with the interval on it.
fn cell(
    measure: Measure,
    Interval { low, mean, high }: Interval,
    gap: Interval,
    end: f64,
) -> impl IntoView {
    let style = format!("--low:{:.3};--mean:{:.3};--high:{:.3}", low / end, mean / end, high / end);
    // A difference too small to show in the figures gets no mark.
    let is_visible = measure.format(mean) != measure.format(mean - gap.mean);
    let mark = (gap.is_clear() && is_visible).then(|| {
        let class = match (gap.mean > 0.0) == measure.more_is_better() {
            _ if measure == Measure::Steps => "",
            true => "good",
            false => "bad",
        };
        view! { <span class=class>{if gap.mean > 0.0 { " \u{25b2}" } else { " \u{25bc}" }}</span> }
    });
    view! {
        <strong>{measure.format(mean)}</strong>{mark}
        <i class="interval" style=style></i>
        <small>{format!("{}\u{2013}{}", measure.format(low), measure.format(high))}</small>
    }
}
