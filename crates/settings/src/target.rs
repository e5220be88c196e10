use serde::{Deserialize, Serialize};

use crate::catalogue::{self, DATE, Entry, FAMILIES, PROVIDERS};
use crate::{Api, CacheName, Dialect, Field, Forcing, Link, Settings, Thinking};

/// In tokens. It leaves a model room to think.
const USUAL_LONGEST_REPLY: u32 = 4096;

/// A real model at an endpoint, and what we hold true of it. No link carries any of this: a link
/// must neither pick where a key goes nor lower the prices that a spend cap counts with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Target {
    /// The name of one of the [`PROVIDERS`].
    provider: String,
    /// With no slash at the end.
    pub url: String,
    pub model: String,
    pub api: Api,
    pub dialect: Dialect,
    pub forcing: Forcing,
    pub thinking: Thinking,
    /// In tokens.
    pub longest_reply: u32,
    /// Its cache rules and prices, as a link.
    serving: String,
    /// Where all this comes from, and what was assumed.
    pub basis: String,
}

impl Target {
    pub fn new(provider: &'static Entry, url: &str, model: &str, is_loopback: bool) -> Self {
        let is_own = provider.value("dialect") == Some(Dialect::SelfHosted);
        let (mut families, listed) =
            if is_own { (vec![], None) } else { catalogue::identify(model) };
        if families.is_empty() {
            families.extend(FAMILIES.iter().find(|it| Some(it.name) == provider.text("family")));
        }
        let family = families.last();
        let entries = families.iter().copied().chain(listed).chain([provider]);
        let last = |key| entries.clone().rfind(|entry| entry.text(key).is_some());

        let api = provider.value("api").expect("every provider has an API");
        let dialect = last("dialect").and_then(|it| it.value("dialect")).unwrap_or(Dialect::Plain);
        let is_routed = dialect == Dialect::OpenRouter;
        let thinking = match last("chat-thinking").filter(|_| api == Api::Chat && !is_routed) {
            Some(entry) => entry.value("chat-thinking"),
            None => last("thinking").and_then(|it| it.value("thinking")),
        };
        let forcing = match last("forcing").and_then(|it| it.value("forcing")) {
            Some(Forcing::Group) if is_routed || api == Api::Messages => Forcing::Tool,
            listed => listed.unwrap_or(Forcing::Asked),
        };

        let mut serving = Link::default();
        serving.serve_as(1, entries.clone());
        let mut set = |key, value: &str| {
            serving
                .set_from(1, Field::named(key).expect("a setting"), value)
                .expect("a valid value");
        };
        if is_own {
            ["price.input", "price.cached", "price.write", "price.write-1h", "price.output"]
                .into_iter()
                .for_each(|key| set(key, "0"));
        } else if family.is_none() {
            set("cache", &likeliest_cache(api, is_loopback).to_string());
        }

        let origin = match (listed, family) {
            _ if is_own => "Your own server: every price is 0.".into(),
            (Some(listed), _) => format!("Rules and prices of `{}` as of {DATE}.", listed.name),
            (None, Some(family)) => format!(
                "This model is not in the list of {DATE}. Assumed: the rules and abilities of \
                 current `{}` models, and high prices.",
                family.name.trim_end_matches('-')
            ),
            (None, None) => format!(
                "This model is not in the list of {DATE}. Assumed: the cache rules of {}, middling \
                 prices, and that `tool_choice` may be ignored.",
                serving.settings_at(1).cache.label()
            ),
        };
        let note = last("note").and_then(|it| it.text("note"));
        Self {
            provider: provider.name.into(),
            url: url.trim_end_matches('/').into(),
            model: model.into(),
            api,
            dialect,
            forcing,
            thinking: thinking.unwrap_or(Thinking::Absent),
            longest_reply: provider.value("output").unwrap_or(USUAL_LONGEST_REPLY),
            serving: serving.to_string(),
            basis: note.iter().fold(origin, |text, note| format!("{text} {note}")),
        }
    }

    pub fn provider(&self) -> &'static Entry {
        PROVIDERS.iter().find(|entry| entry.name == self.provider).expect("a listed provider")
    }

    /// Equal for targets that share a cache and can read one another's signatures.
    pub fn server(&self) -> String {
        format!("{} {} {}", self.api, self.url, self.model)
    }

    pub fn serving(&self) -> Settings {
        Link::parse(&self.serving).0.settings_at(1)
    }

    /// Returns whether the value could be read.
    pub fn set(&mut self, field: &'static Field, value: &str) -> bool {
        let mut link = Link::parse(&self.serving).0;
        let is_valid = link.set_from(1, field, value).is_ok();
        self.serving = link.to_string();
        is_valid
    }

    /// `settings` with this target's rules and prices in place of their own.
    pub fn serve(&self, mut settings: Settings) -> Settings {
        let own = self.serving();
        for field in Field::of_the_server() {
            (field.set)(&mut settings, &(field.get)(&own));
        }
        if self.api == Api::Chat {
            // Only Responses takes the long one.
            settings.retention = Settings::default().retention;
        }
        settings
    }
}

fn likeliest_cache(api: Api, is_loopback: bool) -> CacheName {
    match api {
        _ if is_loopback => CacheName::LlamaCpp,
        Api::Messages => CacheName::Anthropic,
        _ => CacheName::OpenAiLegacy,
    }
}
