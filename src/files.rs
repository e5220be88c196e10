use std::time::Duration;

use js_sys::{Array, Uint8Array};
use lab_protocol::LARGEST_FILE;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Blob, File, HtmlElement, Url};

/// Its name and its bytes, or a sentence that says why not.
pub async fn read(file: &File) -> Result<(String, Vec<u8>), String> {
    let refusal = |cause: String| format!("{} could not be opened: {cause}.", file.name());
    if file.size() > LARGEST_FILE as f64 {
        return Err(refusal(format!("it is larger than {} MB", LARGEST_FILE >> 20)));
    }
    let buffer =
        file.array_buffer().await.map_err(|_| refusal("the browser could not read it".into()))?;
    Ok((file.name(), Uint8Array::new(&buffer).to_vec()))
}

pub fn blob(text: &str) -> Option<Blob> {
    Blob::new_with_str_sequence(&Array::of1(&text.into())).ok()
}

pub fn download(name: &str, text: &str) -> Option<()> {
    let blob = blob(text)?;
    let url = Url::create_object_url_with_blob(&blob).ok()?;
    let anchor: HtmlElement = document().create_element("a").ok()?.unchecked_into();
    anchor.set_attribute("href", &url).and(anchor.set_attribute("download", name)).ok()?;
    anchor.click();
    set_timeout(move || _ = Url::revoke_object_url(&url), Duration::from_secs(60));
    Some(())
}
