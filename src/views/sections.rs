//! A step's tokens, and the folds between them.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::Range;
use std::sync::Arc;

use lab_trace::{Detail, Fold, Glyph, Section, Source, Step, TokenState, Tokens};
use leptos::html::span;
use leptos::prelude::*;
use leptos::tachys::view::keyed::keyed;
use wasm_bindgen::JsValue;
use web_sys::{Element, Node};

use super::dom::focus;
use super::widgets::state_class;
use crate::playground::Playground;

/// How many tokens one click on a fold shows. The page is held up while it draws them.
const UNFOLD_TOKENS: usize = 800;
/// A section with more is laid out only when it comes into view.
const LONG_SECTION: usize = 200;

/// All that decides how a section is drawn, besides the section itself.
#[derive(Hash)]
struct Look {
    /// A turn of several sections is named once.
    is_named: bool,
    is_editable: bool,
    /// Each with the position that it stands before, its class and its text.
    flags: Vec<(usize, &'static str, &'static str)>,
    /// Of a fold's tokens.
    count: u64,
    timing: Option<Timing>,
}

/// While playing. With the step in it, each step gets new elements, whose animations start again.
#[derive(Clone, Copy, Hash)]
struct Timing {
    step: u32,
    /// In glyphs: those before the section, and all of the prompt and of the output.
    before: usize,
    inputs: usize,
    outputs: usize,
}

/// A section that looks as it did keeps its elements, so opening a fold costs only what that adds.
#[component]
pub fn Sections() -> impl IntoView {
    let playground = Playground::from_context();
    let rows = move || {
        let Some((step, detail)) = playground.shown() else { return vec![] };
        let looks = looks(playground, &step, &detail).into_iter().enumerate();
        looks.map(|(index, look)| (detail.clone(), index, look)).collect()
    };
    let key = |(detail, index, look): &(Arc<Detail>, usize, Look)| {
        BuildHasherDefault::<DefaultHasher>::default().hash_one((&detail.sections[*index], look))
    };
    let draw = move |(detail, index, look): (Arc<Detail>, usize, Look)| match &detail.sections
        [index]
    {
        Section::Folded(fold) => folded(playground, fold, &look),
        Section::Shown { source, label, glyphs } => {
            let caption = look
                .is_named
                .then(|| caption(playground, label, look.is_editable.then_some(*source)));
            let (is_long, tokens) =
                (glyphs.len() > LONG_SECTION, document().create_document_fragment());
            append_tokens(&tokens, glyphs, &look).expect("plain elements");
            let tokens = span().directive(move |span: Element| _ = span.append_child(&tokens), ());
            view! { <div class="block" class:long=is_long>{caption}{tokens}</div> }.into_any()
        }
    };
    // `For` would keep a little of every row that it ever had.
    move || keyed(rows(), key, move |_, row| (drop, draw(row)))
}

fn looks(playground: Playground, step: &Step, detail: &Detail) -> Vec<Look> {
    let inputs = detail.glyphs().filter(|(_, glyph)| glyph.state != TokenState::Output).count();
    let outputs = detail.glyphs().count() - inputs;
    let mut timing = playground.is_playing.get().then_some(Timing {
        step: detail.step,
        before: 0,
        inputs,
        outputs,
    });
    let (may_edit, flags, mut last_label) = (playground.workshop.may_edit(), flags(step), None);
    let mut looks = vec![];
    for section in &detail.sections {
        let mut look =
            Look { is_named: false, is_editable: false, flags: vec![], count: 0, timing };
        match section {
            // As the server counts, so that it agrees with the step's figures.
            Section::Folded(Fold { tokens, state, .. }) => {
                last_label = None;
                look.count = match state {
                    TokenState::Output => tokens.len() as u64,
                    _ => (step.count_before(tokens.end) - step.count_before(tokens.start)).round()
                        as u64,
                };
            }
            Section::Shown { source, label, glyphs } => {
                look.is_named = last_label.replace(label) != Some(label);
                look.is_editable = may_edit && detail.editable.contains(source);
                let shown = glyphs[0].position..glyphs[glyphs.len() - 1].positions().end;
                look.flags.extend(flags.iter().filter(|flag| shown.contains(&flag.0)));
                timing.iter_mut().for_each(|timing| timing.before += glyphs.len());
            }
        }
        looks.push(look);
    }
    looks
}

fn flags(step: &Step) -> Vec<(usize, &'static str, &'static str)> {
    let mut flags: Vec<_> =
        step.breakpoints.iter().map(|&at| (at, "flag plain", "breakpoint")).collect();
    if let Some(miss) = &step.miss {
        let change = miss.change.as_ref().filter(|change| change.token != miss.token);
        flags.push((miss.token, "flag miss", "first miss"));
        flags.extend(change.map(|change| (change.token, "flag miss", "changed here")));
    }
    flags.push((step.first_output(), "flag model", "model writes"));
    flags
}

impl Timing {
    /// When a glyph's animation starts: from 0 to 1 through the prompt, and on to 2 through the output.
    fn style(self, index: usize) -> String {
        let share = |part: usize, whole: usize| part as f64 / whole.max(1) as f64;
        let count = self.before + index;
        let time = share(count.min(self.inputs), self.inputs)
            + share(count.saturating_sub(self.inputs), self.outputs);
        format!("--time:{time:.2}")
    }
}

fn caption(playground: Playground, label: &str, editable: Option<Source>) -> impl IntoView + use<> {
    let button = editable.map(|source| {
        let edit = move |_| playground.start_editing(source);
        view! { <button aria-label=format!("Edit {source}") on:click=edit>"Edit"</button> }
    });
    view! { <span class="caption">{label.trim_start_matches("the ").to_owned()}{button}</span> }
}

/// Plain elements, since a view for each token takes several times as long.
fn append_tokens(parent: &Node, glyphs: &[Glyph], look: &Look) -> Result<(), JsValue> {
    let document = document();
    let append = |parent: &Node, tag, class: &str, text| {
        let element = document.create_element(tag)?;
        element.set_class_name(class);
        element.set_text_content(Some(text));
        parent.append_child(&element).map(|_| element)
    };
    for (index, glyph) in glyphs.iter().enumerate() {
        for &(_, class, text) in
            look.flags.iter().filter(|flag| glyph.positions().contains(&flag.0))
        {
            append(parent, "b", class, text)?;
        }
        // Most tokens are a word, with or without a space before it, and need no inner elements.
        let word = glyph.text.strip_prefix(' ');
        let is_plain = !word.unwrap_or(&glyph.text).contains(char::is_whitespace);
        let class = [
            "token ",
            state_class(glyph.state),
            if is_plain && word.is_some() { " space" } else { "" },
        ]
        .concat();
        let token = append(parent, "span", &class, if is_plain { &glyph.text } else { "" })?;
        token.set_attribute("data-at", &glyph.position.to_string())?;
        if let Some(timing) = look.timing {
            token.set_attribute("style", &timing.style(index + 1))?;
        }
        for (class, text) in pieces(if is_plain { "" } else { &glyph.text }) {
            match class {
                Some(class) => _ = append(&token, "i", class, text)?,
                None => token.append_with_str_1(text)?,
            }
        }
    }
    Ok(())
}

/// The text with each white-space character in an element that tokens.css marks.
pub fn visible_text(text: &str) -> impl IntoView + use<> {
    let piece = |(class, text): (Option<&'static str>, &str)| match class {
        Some(class) => view! { <i class=class>{text.to_owned()}</i> }.into_any(),
        None => text.to_owned().into_any(),
    };
    pieces(text).map(piece).collect_view()
}

/// Words, and single white-space characters with their classes.
fn pieces(text: &str) -> impl Iterator<Item = (Option<&'static str>, &str)> {
    let class = |piece: &str| match piece {
        " " => Some("space"),
        "\n" => Some("newline"),
        _ => piece.starts_with(char::is_whitespace).then_some("blank"),
    };
    let words = text.split_inclusive(char::is_whitespace);
    let pieces = words.flat_map(|word| <[&str; 2]>::from(word.split_at(word.trim_end().len())));
    pieces.filter(|piece| !piece.is_empty()).map(move |piece| (class(piece), piece))
}

fn folded(playground: Playground, fold: &Fold, look: &Look) -> AnyView {
    let Range { start, end } = fold.tokens;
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
        <div class=format!("fold {}", state_class(fold.state)) style=look.timing.map(|timing| timing.style(0))>
            <p><strong>{format!("{} {}", Tokens(look.count), fold.state.label())}</strong>" "{fold.label.clone()}</p>
            {buttons}
        </div>
    }.into_any()
}
