//! The page: views over what the worker computes. No tokenizer or cache is in this bundle.

mod address;
mod connection;
mod engine;
mod files;
mod live;
mod log;
mod playground;
mod shelf;
mod store;
mod views;
mod workshop;

/// The same as in the workers.
#[cfg(target_family = "wasm")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

fn main() {
    console_error_panic_hook::set_once();
    leptos::prelude::document().get_element_by_id("start").inspect(|it| it.remove());
    leptos::mount::mount_to_body(views::App);
    engine::mark_next_frame("frame-painted");
}
