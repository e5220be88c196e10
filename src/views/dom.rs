//! Focus, scrolling and keys.

use leptos::ev::KeyboardEvent;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, FocusOptions, HtmlElement, ScrollIntoViewOptions, ScrollLogicalPosition};

pub fn find(selector: &str) -> Option<HtmlElement> {
    document().query_selector(selector).ok()??.dyn_into().ok()
}

/// For when the control that has the focus is about to go. It does not scroll.
pub fn focus(selector: &str) {
    let options = FocusOptions::new();
    options.set_prevent_scroll(true);
    find(selector).map(|element| element.focus_with_options(&options));
}

pub fn focus_in_view(selector: &str) {
    find(selector).map(|element| element.focus());
}

/// Scrolls the element to the top of the window, unless the tokens are in full view already.
pub fn make_room_for_tokens(selector: &str) {
    let height = window().inner_height().ok().and_then(|height| height.as_f64());
    let bottom = find(".tokens").map(|tokens| tokens.get_bounding_client_rect().bottom());
    if let Some(element) = find(selector).filter(|_| bottom > height) {
        element.scroll_into_view();
    }
}

/// Where a lesson's text scrolls by itself, the run beside it must stay where it is.
pub fn bring_into_view(selector: &str, position: ScrollLogicalPosition) {
    let (top, options) = (window().scroll_y().unwrap_or(0.0), ScrollIntoViewOptions::new());
    options.set_block(position);
    find(selector).inspect(|it| it.scroll_into_view_with_scroll_into_view_options(&options));
    if find(".pane").is_some_and(|pane| is_sticky(&pane) == Some(true)) {
        window().scroll_to_with_x_and_y(0.0, top);
    }
}

fn is_sticky(element: &Element) -> Option<bool> {
    Some(
        window().get_computed_style(element).ok()??.get_property_value("position").ok()?
            == "sticky",
    )
}

/// The key, unless it is meant for the browser, a dialog or the control that has the focus.
pub fn free_key(event: &KeyboardEvent) -> Option<String> {
    let has_own_arrows =
        event_target::<Element>(event).matches("input, select, textarea, .tokens") == Ok(true);
    let is_shortcut = event.alt_key() || event.meta_key() || event.ctrl_key();
    let is_taken = is_shortcut
        || find("dialog[open]").is_some()
        || has_own_arrows && event.key().starts_with("Arrow");
    (!is_taken).then(|| event.key())
}
