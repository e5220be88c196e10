//! The teacher's guide, made from the lessons themselves, with an answer key from the engine.

use std::sync::Arc;

use lab_lesson::{Lesson, Page, Task, Text};
use lab_settings::{Link, Screen};
use leptos::prelude::*;

use super::answer::{goals, remarks};
use super::not_loaded;
use super::text::prose;
use crate::address::Address;
use crate::playground::Playground;
use crate::views::banners::Banners;
use crate::views::share::qr_code;

const WORKSHOP_MINUTES: u32 = 90;
/// For people to arrive and open the link.
const OPENING_MINUTES: u32 = 5;

#[component]
pub fn Guide() -> impl IntoView {
    let playground = Playground::from_context();
    let (shelf, is_pending) = (playground.workshop.shelf, playground.engine.is_surveying);
    document().set_title("Teacher\u{2019}s guide \u{b7} Context Lab");
    let mut link = Link::default();
    link.frame.screen = Some(Screen::Lessons);
    let url = Address::url(&link);
    let content = move || {
        // Each is asked for before any is waited for.
        let all: Option<Vec<_>> = shelf
            .names()
            .iter()
            .map(|name| shelf.lesson(name))
            .collect::<Vec<_>>()
            .into_iter()
            .collect();
        let Some((all, index)) = all.zip(shelf.index()) else { return not_loaded(None).into_any() };
        let problems = all.iter().filter_map(|it| it.clone().err()).chain(index.err());
        let problems = problems.map(|problem| not_loaded(Some(problem))).collect_view();
        let lessons: Vec<_> = all.into_iter().flatten().collect();
        (problems, timetable(&lessons), lessons.iter().map(|it| chapter(it)).collect_view())
            .into_any()
    };
    view! {
        <main class="sheet guide">
            <div class="heading">
                <h2>"Teacher\u{2019}s guide"</h2>
                <button class="primary" disabled=is_pending on:click=|_| _ = window().print()>
                    {move || if is_pending.get() { "Working out the answers\u{2026}" } else { "Print" }}
                </button>
            </div>
            <Banners />
            <section class="handout">
                <div class="prose">
                    <p>"Hand out this link: "<a href=url.clone()>{url.clone()}</a></p>
                    <ul>
                        <li>"Have people open it before the day. After one visit, a site on HTTPS works offline."</li>
                        <li><b>"Present"</b>" gives large type. A clicker scrolls, shows the answer, then turns the page. It keeps no answers, so each class starts clean."</li>
                        <li><b>"Share"</b>" makes a link and a QR code for any page or run, with controls locked or hidden."</li>
                        <li>"Take a show of hands at each guess. Let people do the exercises alone or in pairs."</li>
                        <li>
                            "To write your own lesson, in any language, start from "
                            <a href="lessons/example.md" download="example.md">"example.md"</a>
                            ". Try it with \u{201c}Open a lesson\u{201d}, then put it in the site\u{2019}s "<code>"lessons"</code>
                            " folder and list it in "<code>"index.txt"</code>"."
                        </li>
                    </ul>
                </div>
                {qr_code(&url)}
            </section>
            {content}
        </main>
    }
}

fn timetable(lessons: &[Arc<Lesson>]) -> AnyView {
    let taught =
        lessons.iter().filter_map(|it| it.minutes).fold(OPENING_MINUTES, u32::saturating_add);
    let rest = WORKSHOP_MINUTES.checked_sub(taught).filter(|&rest| rest > 0);
    let rows = [("Arrive, and open the link".into(), Some(OPENING_MINUTES))].into_iter();
    let rows = rows.chain(lessons.iter().map(|it| (it.title.clone(), it.minutes)));
    let rows = rows.chain(rest.map(|rest| ("Questions, and time in hand".into(), Some(rest))));
    let mut clock = 0;
    let row = |(title, minutes): (String, Option<u32>)| {
        let start = format!("{}:{:02}", clock / 60, clock % 60);
        clock = u32::saturating_add(clock, minutes.unwrap_or(0));
        view! { <tr><td>{start}</td><td dir="auto">{title}</td><td>{minutes}</td></tr> }
    };
    view! {
        <div class="prose">
            <table>
                <thead><tr><th>"Start"</th><th>"Part"</th><th>"Minutes"</th></tr></thead>
                <tbody>{rows.map(row).collect_view()}</tbody>
            </table>
        </div>
    }
    .into_any()
}

fn chapter(lesson: &Lesson) -> AnyView {
    let playground = Playground::from_context();
    let text = |label: &'static str, text: &Text| view! { <dt>{label}</dt><dd>{prose(text, &lesson.language)}</dd> };
    let page = |page: &Page| {
        let key = page.task.is_some().then(|| {
            let page = page.clone();
            view! { <dt>"Answer"</dt><dd class="key">{move || answer(playground, &page)}</dd> }
        });
        let goal = if let Some(Task::Goal(goal)) = &page.task { Some(goals(goal)) } else { None };
        view! {
            <li>
                <h4 lang=lesson.language.clone() dir="auto">{page.title.clone()}</h4>
                <dl>
                    {text("They read", &page.text)}
                    {goal.map(|goal| view! { <dt>"Goal"</dt><dd>{goal}</dd> })}
                    {page.notes.as_ref().map(|notes| text("Talking points", notes))}
                    {key}
                    {page.why.as_ref().map(|why| text("Why", why))}
                </dl>
            </li>
        }
    };
    view! {
        <section class="chapter">
            <h3 lang=lesson.language.clone() dir="auto">{lesson.title.clone()}</h3>
            <ol>{lesson.pages.iter().map(page).collect_view()}</ol>
        </section>
    }
    .into_any()
}

fn answer(playground: Playground, page: &Page) -> AnyView {
    let survey = |subject: &_| playground.engine.survey(subject);
    let solved = page.solution(&survey).and_then(|it| Some((page.judge(&it, &survey)?, it)));
    let (Some((verdict, solution)), Some(task)) = (solved, &page.task) else {
        return view! { <span class="pending">"\u{2026}"</span> }.into_any();
    };
    let option = task.options().into_iter().find(|it| it.0 == solution).map(|it| it.1);
    let changes = matches!(task, Task::Goal(_)).then(|| page.telling_changes().join("; "));
    view! { <b>{option.or(changes)}</b>{remarks(verdict)} }.into_any()
}
