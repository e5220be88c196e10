//! A lesson's prose, with the engine's figures in it.

use lab_lesson::{Figure, Text};
use lab_settings::Link;
use leptos::ev::MouseEvent;
use leptos::prelude::*;
use web_sys::Element;

use crate::playground::Playground;

pub fn prose(text: &Text, language: &str) -> AnyView {
    let (playground, Text { pieces, figures }) = (Playground::from_context(), text.clone());
    let figure = move |Figure { measure, subject }: &Figure| match playground.engine.survey(subject)
    {
        None => r#"<span class="pending">&hellip;</span>"#.into(),
        Some(survey) => {
            let (text, tag) = (survey.text(*measure), survey.provenance(*measure).name());
            let mean =
                if survey.runs > 1 { format!(", mean of {}", survey.runs) } else { String::new() };
            format!(r#"<bdi class="value"><b>{text}</b><sup lang="en">{tag}{mean}</sup></bdi>"#)
        }
    };
    let html = Memo::new(move |_| {
        let figures = figures.iter().map(figure).chain([String::new()]);
        pieces
            .iter()
            .zip(figures)
            .map(|(piece, figure)| piece.clone() + &figure)
            .collect::<String>()
    });
    // The parser has escaped all that the author wrote, and a figure is only a number.
    view! { <div class="prose" lang=language.to_owned() dir="auto" inner_html=html on:click=move |it| _ = follow(playground, &it) /> }
        .into_any()
}

/// A link to a run stays in the lesson.
fn follow(playground: Playground, click: &MouseEvent) -> Option<()> {
    let anchor = event_target::<Element>(click).closest("a[href^='#']").ok()??;
    let link = Link::parse(&anchor.get_attribute("href")?).0;
    let workshop = playground.workshop;
    match (&link.frame.lesson, link.frame.screen) {
        (Some(lesson), _) => {
            location().set_hash(&workshop.href(lesson, link.frame.page.as_deref())).ok()?;
        }
        (None, None) if workshop.is_in_lesson() => playground.show(link),
        (None, _) => return None,
    }
    click.prevent_default();
    Some(())
}
