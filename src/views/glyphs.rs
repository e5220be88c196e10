//! The tokens themselves, with the folds between them.

use std::ops::Range;

use lab_trace::{Detail, Fold, Glyph, Section, Source, Step, TokenState, Tokens};
use leptos::ev::{KeyboardEvent, PointerEvent};
use leptos::html::Div;
use leptos::prelude::*;
use web_sys::Element;

use super::widgets::{focus, state_class};
use crate::playground::Playground;

/// How many tokens one click on a fold shows.
const UNFOLD_TOKENS: usize = 1500;

#[component]
pub fn Glyphs() -> impl IntoView {
    let playground = Playground::from_context();
    let container = NodeRef::<Div>::new();
    // The position of the token that the pointer or the keyboard is on.
    let pointed = RwSignal::new(None::<usize>);
    let point = move |event: PointerEvent| {
        let token = event_target::<Element>(&event).closest("[data-at]").ok().flatten();
        let position = token.and_then(|token| token.get_attribute("data-at")?.parse().ok());
        if position != pointed.get() {
            pointed.set(position);
        }
    };
    let leave = move |event: PointerEvent| {
        if event.pointer_type() == "mouse" {
            pointed.set(None);
        }
    };
    let walk = move |event: KeyboardEvent| {
        let Some((step, detail)) = playground.shown() else { return };
        let positions: Vec<usize> = all_glyphs(&detail).map(|(_, glyph)| glyph.position).collect();
        let index =
            positions.partition_point(|&at| at < pointed.get().unwrap_or(step.first_uncached()));
        let offset = match event.key().as_str() {
            "Escape" => return pointed.set(None),
            "ArrowLeft" | "ArrowRight" if pointed.get().is_none() => 0,
            "ArrowLeft" => -1,
            "ArrowRight" => 1,
            _ => return,
        };
        event.stop_propagation();
        pointed
            .set(positions.get(index.saturating_add_signed(offset)).or(positions.last()).copied());
    };
    let tooltip = move || tooltip(&*playground.detail.get()?, pointed.get()?, &*container.get()?);

    // While playing, each step gets new elements, so that their animations start again.
    let playing_step = move || {
        let step = playground.detail.read().as_ref().map(|detail| detail.step);
        [step.filter(|_| playground.is_playing.get())]
    };
    let sections =
        move || playground.shown().map(|(step, detail)| sections(playground, &step, &detail));
    view! {
        <div
            class="tokens"
            role="group"
            aria-label="Tokens. The left and right arrows describe each."
            tabindex=0
            node_ref=container
            on:pointerdown=point
            on:pointermove=point
            on:pointerleave=leave
            on:keydown=walk
            on:blur=move |_| pointed.set(None)
        >
            <For each=playing_step key=|step| *step let:_>{sections}</For>
            <div aria-live="polite">{tooltip}</div>
        </div>
    }
}

/// Each glyph on screen, with the label of its block.
pub fn all_glyphs(detail: &Detail) -> impl Iterator<Item = (&String, &Glyph)> {
    let shown = detail.sections.iter().filter_map(|section| match section {
        Section::Shown { label, glyphs, .. } => Some((label, glyphs)),
        Section::Folded(_) => None,
    });
    shown.flat_map(|(label, glyphs)| glyphs.iter().map(move |glyph| (label, glyph)))
}

fn sections(playground: Playground, step: &Step, detail: &Detail) -> impl IntoView + use<> {
    // When each token's animation starts: the prompt from 0 to 1, and the output from 1 to 2.
    let is_output = |glyph: &Glyph| glyph.state == TokenState::Output;
    let outputs = all_glyphs(detail).filter(|(_, glyph)| is_output(glyph)).count();
    let inputs = all_glyphs(detail).count() - outputs;
    let (is_playing, may_edit) = (playground.is_playing.get(), playground.workshop.may_edit());
    let timing = |time: f64| is_playing.then(|| format!("--time:{time:.2}"));
    let (mut time, mut last_label) = (0.0, None);
    let mut section = |section: &Section| match section {
        Section::Folded(fold) => {
            last_label = None;
            folded(playground, step, fold, timing(time)).into_any()
        }
        Section::Shown { source, label, glyphs } => {
            let tokens = glyphs.iter().flat_map(|glyph| {
                time += 1.0 / if is_output(glyph) { outputs } else { inputs } as f64;
                flags(glyph, step).chain([token(glyph, timing(time))])
            });
            let editable =
                Some(*source).filter(|source| may_edit && detail.editable.contains(source));
            // A turn of several blocks is named once.
            let is_named = last_label.replace(label.clone()).as_ref() == Some(label);
            let caption = (!is_named).then(|| caption(playground, label, editable));
            view! { <div class="block">{caption}{tokens.collect_view()}</div> }.into_any()
        }
    };
    detail.sections.iter().map(&mut section).collect_view()
}

fn caption(playground: Playground, label: &str, editable: Option<Source>) -> impl IntoView + use<> {
    let button = editable.map(|source| {
        let edit = move |_| playground.start_editing(source);
        view! { <button aria-label=format!("Edit {source}") on:click=edit>"Edit"</button> }
    });
    view! { <span class="caption">{label.trim_start_matches("the ").to_owned()}{button}</span> }
}

/// What stands just before this glyph, if anything.
fn flags(glyph: &Glyph, step: &Step) -> impl Iterator<Item = AnyView> {
    let holds = |position: usize| glyph.positions().contains(&position);
    let miss = step.miss.as_ref().and_then(|miss| match &miss.change {
        _ if holds(miss.token) => Some(("flag miss", "first miss")),
        Some(change) if holds(change.token) => Some(("flag miss", "changed here")),
        _ => None,
    });
    let output = holds(step.first_output()).then_some(("flag model", "model writes"));
    let is_breakpoint = step.breakpoints.iter().any(|&position| holds(position));
    let flags =
        is_breakpoint.then_some(("flag plain", "breakpoint")).into_iter().chain(miss).chain(output);
    flags.map(|(class, text)| view! { <b class=class>{text}</b> }.into_any())
}

fn token(glyph: &Glyph, timing: Option<String>) -> AnyView {
    // Most tokens are a word, with or without a space before it, and need no inner elements.
    let word = glyph.text.strip_prefix(' ');
    let (spaced, text) = match word.unwrap_or(&glyph.text).contains(char::is_whitespace) {
        true => ("", visible_text(&glyph.text).into_any()),
        false => (word.map_or("", |_| " space"), glyph.text.clone().into_any()),
    };
    let class = format!("token {}{spaced}", state_class(glyph.state));
    view! { <span class=class data-at=glyph.position style=timing>{text}</span> }.into_any()
}

/// The text with each white-space character in an element that tokens.css marks.
pub fn visible_text(text: &str) -> impl IntoView + use<> {
    let piece = |piece: &str| {
        let class = match piece.chars().last() {
            Some(' ') => "space",
            Some('\n') => "newline",
            Some(last) if last.is_whitespace() => "blank",
            _ => return piece.to_owned().into_any(),
        };
        view! { <i class=class>{piece.to_owned()}</i> }.into_any()
    };
    let words = text.split_inclusive(char::is_whitespace);
    let pieces = words.flat_map(|word| <[&str; 2]>::from(word.split_at(word.trim_end().len())));
    pieces.filter(|piece| !piece.is_empty()).map(piece).collect_view()
}

fn folded(
    playground: Playground,
    step: &Step,
    fold: &Fold,
    timing: Option<String>,
) -> impl IntoView + use<> {
    let Range { start, end } = fold.tokens;
    // As the server counts, so that it agrees with the step's figures.
    let count = match fold.state {
        TokenState::Output => Tokens::from(fold.tokens.len()),
        _ => Tokens((step.count_before(end) - step.count_before(start)).round() as u64),
    };
    let button = move |label: &'static str, tokens: Range<usize>| {
        let unfold = move |_| {
            focus(".tokens");
            playground.unfold(tokens.clone());
        };
        view! { <button on:click=unfold>{label}</button> }
    };
    let buttons = match fold.tokens.len() > UNFOLD_TOKENS {
        true => vec![
            button("Show start", start..start + UNFOLD_TOKENS),
            button("Show end", end - UNFOLD_TOKENS..end),
        ],
        false => vec![button("Show", start..end)],
    };
    view! {
        <div class=format!("fold {}", state_class(fold.state)) style=timing>
            <p><strong>{format!("{count} {}", fold.state.label())}</strong>" "{fold.label.clone()}</p>
            {buttons}
        </div>
    }
}

fn tooltip(detail: &Detail, position: usize, container: &Element) -> Option<impl IntoView + use<>> {
    let (label, glyph) = all_glyphs(detail).find(|(_, glyph)| glyph.position == position)?;
    let token = container.query_selector(&format!("[data-at='{position}']")).ok()??;
    let (token, frame) = (token.get_bounding_client_rect(), container.get_bounding_client_rect());
    let (left, top) = (token.left() - frame.left(), token.top() - frame.top());
    let style =
        format!("--x:{left}px;--y:{top}px;--w:{}px;--h:{}px", token.width(), token.height());

    let ids = glyph.ids.iter().map(u32::to_string).collect::<Vec<_>>().join(", ");
    let [first, last] = [position, glyph.positions().end - 1].map(Tokens::from);
    let place = if first == last { first.to_string() } else { format!("{first} to {last}") };
    let source =
        if glyph.template { format!("chat template, around {label}") } else { label.clone() };
    let row = |name: &'static str, value: String| view! { <dt>{name}</dt><dd>{value}</dd> };
    Some(view! {
        <div class="pointer" style=style>
            <dl role="tooltip">
                {row(if first == last { "Id" } else { "Ids" }, ids)}
                {row("Position", place)}
                {row("Source", source)}
                {row("State", glyph.state.label().into())}
            </dl>
        </div>
    })
}
