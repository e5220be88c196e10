//! From page to page, by link or by a presenter's clicker.

use lab_settings::Screen;
use leptos::ev;
use leptos::prelude::*;

use super::task::reveal;
use crate::playground::Playground;
use crate::views::dom::{find, free_key};
use crate::workshop::Place;

/// How much of the text's height one click scrolls.
const SCROLL_SHARE: f64 = 0.8;

#[component]
pub fn Pager(place: Place) -> impl IntoView {
    let playground = Playground::from_context();
    let workshop = playground.workshop;
    let (index, count) = (place.index, place.lesson.pages.len());
    let place = StoredValue::new(place);
    let href = move |index: usize| {
        place.with_value(|it| workshop.href(&it.name, Some(&it.lesson.pages[index].id)))
    };
    let overview = move || workshop.href_of(Some(Screen::Lessons));
    let back = Memo::new(move |_| index.checked_sub(1).map_or_else(overview, href));
    let onward = Memo::new(move |_| {
        if index + 1 < count {
            return ("Next", href(index + 1));
        }
        let next = workshop
            .shelf
            .names()
            .into_iter()
            .skip_while(|it| *it != place.read_value().name)
            .nth(1);
        next.map_or_else(
            || ("Finish", overview()),
            |name| ("Next lesson", workshop.href(&name, None)),
        )
    });
    let is_open = move || place.read_value().page().task.is_some() && !workshop.is_revealed();

    let keys = window_event_listener(ev::keydown, move |event| {
        let is_onward = match free_key(&event).filter(|_| workshop.is_presenting()).as_deref() {
            Some("PageDown" | "ArrowRight" | "ArrowDown") => true,
            Some("PageUp" | "ArrowLeft" | "ArrowUp") => false,
            _ => return,
        };
        event.prevent_default();
        match is_onward {
            _ if scroll_text(is_onward) => {}
            true if is_open() => reveal(playground, place.read_value().page()),
            true => _ = location().set_hash(&onward.read().1),
            false => _ = location().set_hash(&back.read()),
        }
    });
    on_cleanup(move || keys.remove());

    let dot = move |at: usize| {
        let Place { name, lesson, .. } = place.get_value();
        let (id, label) =
            (lesson.pages[at].id.clone(), format!("Page {}: {}", at + 1, lesson.pages[at].title));
        let is_solved = move || {
            !workshop.is_presenting()
                && workshop.store.progress.read().attempt(&name, &id).is_some_and(|it| it.solved)
        };
        view! {
            <a href=move || href(at) class:solved=is_solved aria-current=(at == index).then_some("step") aria-label=label.clone() title=label>
                {at + 1}
            </a>
        }
    };
    view! {
        <nav class="pager" aria-label="Pages">
            <a class="button" href=back>"Back"</a>
            <div>{(0..count).map(dot).collect_view()}</div>
            <a class="button" class:primary=move || !is_open() href=move || onward.get().1>{move || onward.read().0}</a>
        </nav>
    }
}

/// Returns whether there was more than a line of text to scroll to.
fn scroll_text(is_onward: bool) -> bool {
    let Some(text) = find(".reading") else { return false };
    let (top, height) = (f64::from(text.scroll_top()), f64::from(text.client_height()));
    let room = if is_onward { f64::from(text.scroll_height()) - height - top } else { top };
    text.scroll_by_with_x_and_y(0.0, height * if is_onward { SCROLL_SHARE } else { -SCROLL_SHARE });
    room > height / 20.0
}
