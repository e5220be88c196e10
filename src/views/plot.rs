//! A row for each request, and a column of pixels for each range of tokens.

use std::collections::BTreeSet;
use std::sync::Arc;

use lab_trace::{Cause, Content, Ending, Step, Stretch, TokenState, Tokens, Trace, counted};
use leptos::ev::PointerEvent;
use leptos::html::Div;
use leptos::prelude::*;

use super::widgets::state_class;
use crate::playground::Playground;

/// The drawing's own units; staircase.css stretches it to the room that there is.
const WIDTH: f64 = 800.0;
const ROW: usize = 5;
/// Beyond this many rows, the gaps between them would be thinner than a pixel can show.
const MOST_SPACED_ROWS: usize = 80;
const MOST_BARS: usize = 1000;
/// More marks than this would lie on top of one another.
const MOST_MARKS: usize = 400;
/// About how many lines of text fit above one another.
const LINES: usize = 11;
/// More misses than this are summed up by cause.
const MOST_LABELS: usize = 4;

pub const PROMPT_STATES: [TokenState; 4] =
    [TokenState::Cached, TokenState::New, TokenState::Again, TokenState::Rounded];

/// What the two axes reach. Plots that are compared share one.
#[derive(Clone, Copy, PartialEq)]
pub struct Scale {
    tokens: usize,
    rows: usize,
}

impl Scale {
    pub fn fitting<'a>(traces: impl Iterator<Item = &'a Trace>) -> Self {
        traces.fold(Self { tokens: 1, rows: 1 }, |scale, trace| {
            let (tokens, more) = match trace.ending {
                Ending::Overflow { prompt, .. } => (prompt.max(trace.largest_prompt()), 1),
                _ => (trace.largest_prompt(), 0),
            };
            Self {
                tokens: scale.tokens.max(tokens.0 as usize),
                rows: scale.rows.max(trace.steps.len() + more),
            }
        })
    }
}

#[component]
pub fn Plot(
    #[prop(into)] trace: Signal<Option<Arc<Trace>>>,
    scale: Memo<Scale>,
    /// Colours what fills each prompt, and not what the cache did with it.
    by_content: RwSignal<bool>,
    /// The step to mark as the first that differs.
    #[prop(into)]
    parting: Signal<Option<u32>>,
) -> impl IntoView {
    let playground = Playground::from_context();
    let bars = NodeRef::<Div>::new();
    let pick = move |event: PointerEvent| {
        let Some(bars) = bars.get().filter(|_| event.buttons() == 1) else { return };
        let frame = bars.get_bounding_client_rect();
        let down = (f64::from(event.client_y()) - frame.top()) / frame.height();
        playground.is_playing.set(false);
        playground.select((down * scale.get().rows as f64) as u32 + 1);
    };
    let with_trace = move |draw: fn(&Trace, Scale) -> AnyView| {
        move || trace.get().map(|it| draw(&it, scale.get()))
    };
    let summary = move || {
        let trace = trace.get()?;
        let misses = trace.misses();
        Some(format!("{} requests, of which {misses} paid for tokens again", trace.steps.len()))
    };
    let cursor = move || {
        let (trace, number) = (trace.get()?, playground.selected());
        let style = row_end(number, trace.step(number)?, scale.get().tokens);
        Some(view! { <div class="cursor" style=style></div> })
    };
    let parting = move || parting.get().map(|step| divider(step, "they part here"));
    view! {
        <div class="staircase" role="img" aria-label=summary style=move || format!("--rows:{}", scale.get().rows)>
            <div class="plot" on:pointerdown=pick on:pointermove=pick>
                {move || axes(scale.get())}
                <div class="bars" node_ref=bars>
                    {move || with_trace(if by_content.get() { contents } else { rows })()}
                    {with_trace(overflow)}
                    {parting}
                </div>
                {cursor}
                {move || (!by_content.get() && !playground.workshop.hides_causes()).then(with_trace(labels))}
            </div>
        </div>
    }
}

fn divider(step: u32, text: &'static str) -> impl IntoView {
    view! { <p class="divider" style=format!("--step:{step}")><span>{text}</span></p> }
}

/// The request that did not fit, against the end of the window.
fn overflow(trace: &Trace, scale: Scale) -> AnyView {
    let Ending::Overflow { prompt, window } = trace.ending else { return ().into_any() };
    let number = trace.steps.len() as u32 + 1;
    view! {
        <i class="overflow" style=place(number, prompt, scale.tokens)></i>
        <p class="window" style=place(number, window, scale.tokens)><span>"context window"</span></p>
    }
    .into_any()
}

fn contents(trace: &Trace, Scale { tokens: longest, rows }: Scale) -> AnyView {
    let path = |content: Content| {
        let bar = |(step, top, height): Bar| {
            let x = |end: usize| {
                step.contents[..end].iter().map(|it| it.0).sum::<u64>() as f64 * WIDTH
                    / longest as f64
            };
            rectangle(x(content as usize), x(content as usize + 1), top, height)
        };
        view! { <path class=content.name() d=String::from_iter(bars(trace, rows).map(bar)) /> }
    };
    view! {
        <svg class="contents" viewBox=format!("0 0 {WIDTH} {}", rows * ROW) preserveAspectRatio="none">
            {Content::ALL.map(path)}
        </svg>
    }
    .into_any()
}

/// A step, with the top and the height of its row.
type Bar<'a> = (&'a Step, usize, usize);

/// Where there are more rows than pixels, the one that lost the most stands for its neighbours.
fn bars(trace: &Trace, rows: usize) -> impl Iterator<Item = Bar<'_>> {
    let (together, gap) = (rows.div_ceil(MOST_BARS), usize::from(rows <= MOST_SPACED_ROWS));
    trace.steps.chunks(together).zip((0..).step_by(together * ROW)).filter_map(
        move |(steps, top)| {
            Some((steps.iter().max_by_key(|step| step.usage.again)?, top, steps.len() * ROW - gap))
        },
    )
}

fn rectangle(left: f64, right: f64, top: usize, height: usize) -> String {
    format!("M{left:.1} {top}H{right:.1}v{height}H{left:.1}z")
}

/// The smallest of 1, 2, 5, 10, 20, 50... that is at least `least`.
fn round_interval(least: usize) -> usize {
    let candidates = (0..9).flat_map(|power| [1, 2, 5].map(|digit| digit * 10usize.pow(power)));
    candidates.into_iter().find(|&interval| interval >= least).unwrap_or(least)
}

fn axes(Scale { tokens: longest, rows: count }: Scale) -> AnyView {
    let token_tick = |tokens: usize| {
        let label = if tokens == 0 { "0 tokens".into() } else { Tokens::from(tokens).to_string() };
        view! { <span class="token-tick" style:left=format!("{:.2}%", tokens as f64 * 100.0 / longest as f64)>{label}</span> }
    };
    let every = round_interval(count.div_ceil(LINES));
    let step_tick =
        |n: usize| view! { <span class="step-tick" style=format!("--step:{n}")>{n}</span> };
    let tokens =
        (0..longest - longest / 25 * 2).step_by(round_interval(longest / 5)).map(token_tick);
    let steps = (1..=count).filter(|&n| n == 1 && every != 2 || n % every == 0).map(step_tick);
    (tokens.collect_view(), steps.collect_view()).into_any()
}

/// One path for each state, however many rows there are.
fn rows(trace: &Trace, Scale { tokens: longest, rows: count }: Scale) -> AnyView {
    let x = |step: &Step, position: usize| step.count_before(position) * WIDTH / longest as f64;
    let path = |state: TokenState| {
        let mut outline = String::new();
        for (step, top, bar) in bars(trace, count) {
            for Stretch { tokens, .. } in step.stretches.iter().filter(|it| it.state == state) {
                let (left, right) = (x(step, tokens.start), x(step, tokens.end));
                outline += &rectangle(left, right, top, bar);
            }
        }
        view! { <path class=state_class(state) d=outline /> }
    };
    let breakpoints = bars(trace, count).flat_map(|(step, top, bar)| {
        step.breakpoints.iter().map(move |&token| format!("M{:.1} {top}v{bar}", x(step, token)))
    });
    let failure = |(number, step): (u32, &Step)| {
        step.failed.then(|| view! { <i class="failure" style=row_end(number, step, longest)></i> })
    };
    let reported = |(number, step): (u32, &Step)| {
        let read = Tokens::from(longest).min(step.reported_read()?);
        Some(view! { <i class="reported" style=place(number, read, longest)></i> })
    };
    let handover = |(number, ..): (u32, _, _)| divider(number, "mock \u{2191} real \u{2193}");
    view! {
        <svg viewBox=format!("0 0 {WIDTH} {}", count * ROW) preserveAspectRatio="none">
            <pattern
                id="stripes"
                width=11
                height=11
                patternUnits="userSpaceOnUse"
                patternTransform="skewX(-30)"
            >
                <rect width=11 height=11 />
                <rect width=3 height=11 />
            </pattern>
            {PROMPT_STATES.map(path)}
            <path class="breakpoint" d=String::from_iter(breakpoints) />
        </svg>
        {trace.numbered_steps().filter_map(failure).collect_view()}
        {trace.numbered_steps().step_by(count.div_ceil(MOST_MARKS)).filter_map(reported).collect_view()}
        {trace.live_steps().next().filter(|(first, ..)| *first > 1).map(handover)}
    }
    .into_any()
}

/// The style that places something at the end of a row.
fn row_end(number: u32, step: &Step, longest: usize) -> String {
    place(number, step.usage.prompt, longest)
}

fn place(number: u32, tokens: Tokens, longest: usize) -> String {
    format!("--step:{number};--end:{:.2}%", tokens.0 as f64 * 100.0 / longest as f64)
}

/// A few misses are labelled at their rows, if there is room. Otherwise the empty corner sums them up.
fn labels(trace: &Trace, Scale { tokens: longest, rows }: Scale) -> AnyView {
    let missed = |(number, step): (u32, _)| Some((number, step, Step::cause(step)?));
    let misses: Vec<(u32, &Step, Cause)> = trace.numbered_steps().filter_map(missed).collect();
    let text = |which: String, cause: Cause, again: Tokens| {
        view! { <span>{format!("{which}: {} \u{b7} {again} tokens again", cause.label())}</span> }
    };
    let noun =
        if trace.steps.iter().any(|step| step.logged.is_some()) { "request" } else { "step" };
    let sum_up = |cause: Cause| {
        let these: Vec<_> = misses.iter().filter(|miss| miss.2 == cause).collect();
        let numbers = these.iter().map(|(number, ..)| number.to_string()).collect::<Vec<_>>();
        let which = match numbers.len() {
            1 => format!("{noun} {}", numbers[0]),
            ..=MOST_LABELS => format!("{noun}s {}", numbers.join(", ")),
            count => counted(count as u64, noun),
        };
        text(which, cause, these.iter().map(|(_, step, _)| step.usage.again).sum())
    };
    let label = |&(number, step, cause): &(u32, &Step, Cause)| {
        let text = text(format!("{noun} {number}"), cause, step.usage.again);
        view! { <p class="label" style=row_end(number, step, longest)>{text}</p> }
    };

    let is_apart = |pair: &[(u32, _, _)]| (pair[1].0 - pair[0].0) as usize * LINES >= rows;
    let have_room = misses.len() <= MOST_LABELS
        && misses.windows(2).all(is_apart)
        && misses.iter().all(|(_, step, _)| step.usage.prompt.0 * 7 <= longest as u64 * 4);
    let causes: BTreeSet<Cause> = misses.iter().map(|(_, _, cause)| *cause).collect();
    view! {
        {have_room.then(|| misses.iter().map(label).collect_view())}
        <p class="summary">{causes.into_iter().map(sum_up).collect_view()}</p>
    }
    .into_any()
}
