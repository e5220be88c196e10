//! A row for each request, and a column of pixels for each range of tokens.

use lab_trace::{Cause, Step, TokenState, Tokens, Trace, counted};
use leptos::ev::PointerEvent;
use leptos::html::Div;
use leptos::prelude::*;

use super::widgets::{share, state_class};
use crate::playground::Playground;

/// In pixels. Rows get whole pixels where they fit, so that the gaps between them are even.
const HEIGHT: f64 = 252.0;
const TALLEST_ROW: f64 = 32.0;
const LABEL_HEIGHT: f64 = 20.0;
/// More misses than this are summed up by cause.
const MOST_LABELS: usize = 4;

fn row_height(rows: u32) -> f64 {
    let exact = (HEIGHT / f64::from(rows.max(1))).min(TALLEST_ROW);
    if exact < 3.0 { exact } else { exact.floor() }
}

#[component]
pub fn Staircase() -> impl IntoView {
    let playground = Playground::from_context();
    let plot = NodeRef::<Div>::new();
    let row = move || row_height(playground.step_count());
    let pick = move |event: PointerEvent| {
        let Some(plot) = plot.get().filter(|_| event.buttons() == 1) else { return };
        let from_top = f64::from(event.client_y()) - plot.get_bounding_client_rect().top();
        playground.is_playing.set(false);
        playground.select((from_top / row()) as u32 + 1);
    };
    let style = move || {
        let gap = (row() / 6.0).round();
        format!("--height:{HEIGHT}px;--row:{}px;--gap:{gap}px", row())
    };
    let with_trace =
        move |draw: fn(&Trace) -> AnyView| move || playground.trace.get().map(|it| draw(&it));
    let summary = move || {
        let trace = playground.trace.get()?;
        let misses = trace.steps.iter().filter(|step| step.miss.is_some()).count();
        Some(format!("{} requests, of which {misses} paid for tokens again", trace.steps.len()))
    };
    let cursor = move || {
        let (trace, number) = (playground.trace.get()?, playground.selected());
        let width = share(trace.step(number)?.usage.prompt.0 as usize, longest(&trace));
        Some(format!("--step:{number};--width:{width}"))
    };
    view! {
        <div class="heading">
            <h2>"Every request of the run"</h2>
            {with_trace(legend)}
        </div>
        <div class="staircase" role="img" aria-label=summary style=style>
            <div class="plot" node_ref=plot on:pointerdown=pick on:pointermove=pick>
                {with_trace(axes)}
                {with_trace(rows)}
                <div class="cursor" style=cursor></div>
                {with_trace(labels)}
            </div>
        </div>
    }
}

fn longest(trace: &Trace) -> usize {
    trace.steps.iter().map(|step| step.usage.prompt.0 as usize).max().unwrap_or(1)
}

fn legend(trace: &Trace) -> AnyView {
    let mut stretches = trace.steps.iter().flat_map(|step| &step.stretches);
    let rounding =
        stretches.any(|it| it.state == TokenState::Rounded).then_some(TokenState::Rounded);
    let states =
        [TokenState::Cached, TokenState::New, TokenState::Again].into_iter().chain(rounding);
    let key =
        |class: &'static str, label: &'static str| view! { <li><i class=class></i>{label}</li> };
    let has_breakpoints = trace.steps.iter().any(|step| !step.breakpoints.is_empty());
    view! {
        <ul class="legend">
            {states.map(|state| key(state_class(state), state.label())).collect_view()}
            {has_breakpoints.then(|| key("breakpoint", "breakpoint"))}
            {(trace.failed_calls() > 0).then(|| key("failure", "failed call"))}
        </ul>
    }
    .into_any()
}

/// The smallest of 1, 2, 5, 10, 20, 50... that is at least `least`.
fn round_interval(least: usize) -> usize {
    let candidates = (0..9).flat_map(|power| [1, 2, 5].map(|digit| digit * 10usize.pow(power)));
    candidates.into_iter().find(|&interval| interval >= least).unwrap_or(least)
}

fn axes(trace: &Trace) -> AnyView {
    let (longest, count) = (longest(trace), trace.steps.len());
    let token_tick = |tokens: usize| {
        let label = if tokens == 0 { "0 tokens".into() } else { Tokens::from(tokens).to_string() };
        view! { <span class="token-tick" style:left=share(tokens, longest)>{label}</span> }
    };
    let every = round_interval((LABEL_HEIGHT / row_height(count as u32)).ceil() as usize);
    let step_tick =
        |n: usize| view! { <span class="step-tick" style=format!("--step:{n}")>{n}</span> };
    let tokens = (0..longest * 23 / 25).step_by(round_interval(longest / 5)).map(token_tick);
    let steps = (1..=count).filter(|&n| n == 1 || n % every == 0).map(step_tick);
    (tokens.collect_view(), steps.collect_view()).into_any()
}

fn rows(trace: &Trace) -> AnyView {
    let longest = longest(trace);
    let row = |(number, step): (u32, &Step)| {
        let stretches = step.stretches.iter().map(|it| {
            let (left, width) = (share(it.tokens.start, longest), share(it.tokens.len(), longest));
            (state_class(it.state), format!("left:{left};width:{width}"))
        });
        let mark = |class, token| (class, format!("left:{}", share(token, longest)));
        let breakpoints = step.breakpoints.iter().map(|&token| mark("breakpoint", token));
        let failure = step.failed.then(|| mark("failure", step.usage.prompt.0 as usize));
        let shapes = stretches.chain(breakpoints).chain(failure);
        let title = format!(
            "Step {number}, {}: {} tokens in, {} from cache, {} out",
            step.action(),
            step.usage.prompt,
            step.usage.cached,
            step.usage.output,
        );
        view! {
            <div class="row" title=title>
                {shapes.map(|(class, style)| view! { <i class=class style=style></i> }).collect_view()}
            </div>
        }
    };
    trace.numbered_steps().map(row).collect_view().into_any()
}

/// A few misses far enough apart are labelled at their rows. Otherwise the empty corner sums them up.
fn labels(trace: &Trace) -> AnyView {
    let missed =
        |(number, step): (u32, &Step)| Some((number, step.miss.as_ref()?.cause, step.usage));
    let misses: Vec<_> = trace.numbered_steps().filter_map(missed).collect();
    let row = row_height(trace.steps.len() as u32);
    let have_room =
        misses.windows(2).all(|pair| f64::from(pair[1].0 - pair[0].0) * row >= LABEL_HEIGHT);

    if misses.len() <= MOST_LABELS && have_room {
        let label = |&(number, cause, usage): &(u32, Cause, lab_trace::Usage)| {
            let style =
                format!("--step:{number};--end:{}", share(usage.prompt.0 as usize, longest(trace)));
            let text = format!("step {number}: {} \u{b7} {} again", cause.label(), usage.again);
            view! { <p class="label" style=style><span>{text}</span></p> }
        };
        return misses.iter().map(label).collect_view().into_any();
    }
    let mut causes: Vec<Cause> = misses.iter().map(|(_, cause, _)| *cause).collect();
    causes.sort_by_key(|&cause| cause as u8);
    causes.dedup();
    let sum_up = |cause: Cause| {
        let these = misses.iter().filter(|miss| miss.1 == cause);
        let steps = counted(these.clone().count() as u64, "step");
        let again: Tokens = these.map(|(_, _, usage)| usage.again).sum();
        view! { <span>{format!("{steps}: {} \u{b7} {again} again", cause.label())}</span> }
    };
    view! { <p class="label corner">{causes.into_iter().map(sum_up).collect_view()}</p> }.into_any()
}
