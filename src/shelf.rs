//! The lessons: those in the site's folder, and those opened from a file.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use js_sys::{Promise, Uint8Array, encode_uri_component};
use lab_lesson::{Lesson, OWN};
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::prelude::*;
use web_sys::Response;

use crate::store::Store;

const INDEX: &str = "index.txt";
const NO_NETWORK: &str = "it could not be downloaded. Check the connection";

#[wasm_bindgen(raw_module = "./lab-reader.js")]
extern "C" {
    #[wasm_bindgen(js_name = default)]
    fn load_reader() -> Promise;
    #[wasm_bindgen(catch)]
    fn read_lesson(file: &[u8]) -> Result<Vec<u8>, JsValue>;

    fn read_text(file: &[u8]) -> String;
}

/// The error is a sentence.
pub type Loaded<T> = Result<Arc<T>, String>;

/// Reading from it starts the download, and the reader is woken when that is done.
#[derive(Clone, Copy)]
pub struct Shelf {
    store: Store,
    index: RwSignal<Option<Loaded<Vec<String>>>>,
    lessons: RwSignal<BTreeMap<String, Loaded<Lesson>>>,
    requested: StoredValue<BTreeSet<String>>,
    /// Eight lessons that arrive together must not load it eight times.
    reader: StoredValue<Option<Promise>, LocalStorage>,
}

impl Shelf {
    pub fn new(store: Store) -> Self {
        let (index, lessons, requested) = Default::default();
        Self { store, index, lessons, requested, reader: StoredValue::new_local(None) }
    }

    /// The names of the site's lessons, in their order.
    pub fn index(self) -> Option<Loaded<Vec<String>>> {
        // No lesson can have this name.
        if self.requested.write_value().insert("/".into()) {
            spawn_local(async move {
                let text = async { download(INDEX).await?.text().ok()?.await.ok()?.as_string() };
                let names =
                    text.await.map(|text| Arc::new(text.lines().filter_map(name_in).collect()));
                let problem = || format!("lessons/{INDEX} is missing, or {NO_NETWORK}.");
                self.index.set(Some(names.ok_or_else(problem)));
            });
        }
        self.index.get()
    }

    /// The site's lessons, and then the user's own.
    pub fn names(self) -> Vec<String> {
        let hosted = self.index().and_then(Result::ok).unwrap_or_default();
        let own = self.store.own_lessons.get().into_iter().map(|name| format!("{OWN}{name}"));
        hosted.iter().cloned().chain(own).collect()
    }

    pub fn lesson(self, name: &str) -> Option<Loaded<Lesson>> {
        if self.requested.write_value().insert(name.into()) {
            let name = name.to_owned();
            spawn_local(async move {
                let lesson = self.load(&name).await.map(Arc::new);
                let problem = |cause| {
                    format!("The lesson \u{201c}{name:.80}\u{201d} was not opened: {cause}.")
                };
                self.lessons.write().insert(name.clone(), lesson.map_err(problem));
            });
        }
        self.lessons.read().get(name).cloned()
    }

    /// Keeps a file as one of the user's own lessons, and returns its name.
    pub async fn add(self, file_name: String, bytes: Vec<u8>) -> Result<String, String> {
        let problem = |cause| format!("{file_name} was not opened: {cause}.");
        let lesson = self.parse(&bytes).await.map_err(problem)?;
        self.store
            .change(|progress| _ = progress.files.insert(file_name.clone(), lesson.source.clone()));
        let name = format!("{OWN}{file_name}");
        self.requested.write_value().insert(name.clone());
        self.lessons.write().insert(name.clone(), Ok(Arc::new(lesson)));
        Ok(name)
    }

    /// The page itself has no decoder for what editors save.
    pub async fn decode(self, bytes: &[u8]) -> Result<String, &'static str> {
        self.load_reader().await.map(|()| read_text(bytes))
    }

    /// Forgets what failed, and the user's own files, which may since have been replaced.
    pub fn try_again(self) {
        self.lessons.write().retain(|name, lesson| lesson.is_ok() && !name.starts_with(OWN));
        self.requested
            .write_value()
            .retain(|name| self.lessons.read_untracked().contains_key(name));
        self.index.notify();
    }

    async fn load(self, name: &str) -> Result<Lesson, String> {
        if let Some(file_name) = name.strip_prefix(OWN) {
            let source = self.store.own_lesson(file_name);
            let source = source
                .ok_or("it was opened from a file in another browser. Open that file here too")?;
            return self.parse(source.as_bytes()).await;
        }
        let reader = self.reader();
        let file = format!("{}.md", stem(name));
        let bytes = async { download(&file).await?.array_buffer().ok()?.await.ok() };
        let bytes = bytes.await.ok_or(format!("lessons/{file:.80} is missing, or {NO_NETWORK}"))?;
        _ = reader.await;
        self.parse(&Uint8Array::new(&bytes).to_vec()).await
    }

    async fn parse(self, bytes: &[u8]) -> Result<Lesson, String> {
        self.load_reader().await?;
        // A task for each, or lessons that arrive together would hold up the page.
        _ = Promise::new(&mut |resume, _| _ = window().set_timeout_with_callback(&resume)).await;
        let answer = read_lesson(bytes).ok().and_then(|it| postcard::from_bytes(&it).ok());
        answer.unwrap_or_else(|| Err("the parser failed on it".into()))
    }

    async fn load_reader(self) -> Result<(), &'static str> {
        let loaded = self.reader().await.inspect_err(|_| self.reader.set_value(None));
        loaded.map(drop).map_err(|_| NO_NETWORK)
    }

    fn reader(self) -> Promise {
        self.reader.write_value().get_or_insert_with(load_reader).clone()
    }
}

fn name_in(line: &str) -> Option<String> {
    let line = Some(line.trim()).filter(|line| !line.is_empty() && !line.starts_with('#'))?;
    Some(stem(line).into())
}

/// A hosted lesson may be named with its ending or without.
pub fn stem(name: &str) -> &str {
    name.strip_suffix(".md").unwrap_or(name)
}

/// The name is encoded whole, so it cannot lead out of the folder.
async fn download(file: &str) -> Option<Response> {
    let response = window().fetch_with_str(&format!("lessons/{}", encode_uri_component(file)));
    response.await.ok()?.dyn_into().ok().filter(Response::ok)
}
