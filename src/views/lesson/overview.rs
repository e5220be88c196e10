//! The workshop at a glance: its lessons, the learner's progress, and the teacher's tools.

use lab_lesson::{Lesson, OWN, Page, Progress};
use lab_settings::Screen;
use lab_trace::counted;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::{not_loaded, storage_problem};
use crate::files;
use crate::playground::Playground;
use crate::views::widgets::{FileButton, Prose};
use crate::workshop::Workshop;

type Picked = Result<(String, Vec<u8>), String>;

#[component]
pub fn Overview() -> impl IntoView {
    let workshop = Playground::from_context().workshop;
    let (shelf, store) = (workshop.shelf, workshop.store);
    document().set_title("Lessons \u{b7} Context Lab");
    let news = RwSignal::new(None::<String>);
    let open_lesson = Callback::new(move |file: Picked| {
        let add = async move {
            let (name, bytes) = file?;
            shelf.add(name, bytes).await
        };
        spawn_local(async move {
            match add.await {
                Ok(name) => _ = location().set_hash(&untrack(|| workshop.href(&name, None))),
                Err(problem) => _ = news.try_set(Some(problem)),
            }
        });
    });
    let import = Callback::new(move |file: Picked| {
        let import = async move {
            let (name, bytes) = file?;
            let refusal = |cause: String| format!("{name} was not imported: {cause}.");
            let text = shelf.decode(&bytes).await.map_err(|cause| refusal(cause.into()))?;
            let theirs = Progress::from_json(&text).map_err(|error| refusal(error.to_string()))?;
            store.change(|ours| ours.merge(theirs));
            shelf.try_again();
            Ok("Imported, and added to what was here.".into())
        };
        spawn_local(async move {
            _ = news.try_set(Some(import.await.unwrap_or_else(|problem| problem)));
        });
    });
    let export =
        move |_| _ = files::download("context-lab-progress.json", &store.progress.read().to_json());
    let reset = move |_| {
        if is_confirmed("Forget all your answers in this browser?") {
            store.change(|progress| progress.lessons.clear());
        }
    };
    let names = Memo::new(move |_| shelf.names());
    let list = move || {
        let item = |name: String| view! { <li>{move || entry(workshop, &name)}</li> };
        names.get().into_iter().map(item).collect_view()
    };
    view! {
        <main class="sheet">
            <h2>"Learn context engineering"</h2>
            <p class="lead">
                "An LLM agent sends its whole history at every step. What you put in it, and where, decides what the agent
                costs and whether it works. In each lesson you guess, try it on a simulated agent, and then read why. You need
                no account and no key."
            </p>
            {storage_problem()}
            {move || match shelf.index() { Some(Ok(_)) => None, other => Some(not_loaded(other.and_then(Result::err))) }}
            <ol class="lessons">{list}</ol>
            <div class="pair">
                <section class="card">
                    <h3>"Your progress"</h3>
                    <p class="help">"It stays in this browser, and is sent nowhere. "<span class="offline">"This site now works offline too."</span></p>
                    <div class="row">
                        <button on:click=export>"Export"</button>
                        <FileButton label="Import" on_read=import />
                        <button on:click=reset>"Reset"</button>
                    </div>
                </section>
                <section class="card">
                    <h3>"For teachers"</h3>
                    <p class="help">"The guide has timings, talking points, answers, and how to write a lesson of your own."</p>
                    <div class="row">
                        <a class="button" href=move || workshop.href_with_run(Some(Screen::Guide))>"Teacher\u{2019}s guide"</a>
                        <FileButton label="Open a lesson" on_read=open_lesson />
                    </div>
                </section>
            </div>
            <div role="alert">{move || news.get().map(|text| view! { <p class="banner"><Prose text /></p> })}</div>
        </main>
    }
}

fn is_confirmed(question: &str) -> bool {
    window().confirm_with_message(question).unwrap_or(false)
}

fn entry(workshop: Workshop, name: &str) -> impl IntoView + use<> {
    let remove = name.strip_prefix(OWN).map(String::from).map(|file| {
        let label = format!("Remove {file}");
        let remove = move |_| {
            if is_confirmed(&format!("Remove {file} from this browser?")) {
                workshop.store.change(|progress| _ = progress.files.remove(&file));
            }
        };
        view! { <button aria-label=label on:click=remove>"Remove"</button> }
    });
    let card = match workshop.shelf.lesson(name) {
        Some(Ok(lesson)) => card(workshop, name, &lesson),
        other => not_loaded(other.and_then(Result::err)).into_any(),
    };
    (card, remove)
}

fn card(workshop: Workshop, name: &str, lesson: &Lesson) -> AnyView {
    let progress = workshop.store.progress.read();
    let attempt = |page: &Page| progress.attempt(name, &page.id);
    let is_done =
        |page: &&Page| attempt(page).is_some_and(|it| it.solved || it.shown || page.task.is_none());
    let next = lesson.pages.iter().find(|page| !is_done(page));
    let is_begun = lesson.pages.iter().any(|page| attempt(page).is_some());
    let solved =
        lesson.exercises().filter(|page| attempt(page).is_some_and(|it| it.solved)).count();
    let exercises = counted(lesson.exercises().count() as u64, "exercise");
    let minutes = lesson.minutes.map(|minutes| format!("{minutes} min \u{b7} "));
    let (action, count) = match (next, is_begun) {
        (None, _) => ("\u{2713} Done", format!("{solved} of {exercises} solved")),
        (_, true) => ("Continue", format!("{solved} of {exercises} solved")),
        (_, false) => ("Start", exercises),
    };
    let href = workshop.href(name, next.filter(|_| is_begun).map(|page| &*page.id));
    view! {
        <a class="card" class:done=next.is_none() href=href>
            <div lang=lesson.language.clone() dir="auto"><h3>{lesson.title.clone()}</h3><p>{lesson.summary.clone()}</p></div>
            <small>{minutes}{count}</small>
            <b>{action}</b>
        </a>
    }
    .into_any()
}
