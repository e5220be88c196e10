//! Which cache rules and prices a logged request meets.

use std::rc::Rc;

use lab_cache::{Rules, Tariff};
use lab_prompt::{Exchange, Lifetime, Request};
use lab_settings::catalogue::{DATE, Entry, MODELS, PROVIDERS, identify};
use lab_settings::{Api, CacheName, Field, Link, Settings, Target};
use lab_trace::Inquiry;
use rustc_hash::FxHashMap;

const LOOPBACK: [&str; 5] = ["localhost", "127.0.0.1", "[::1]", "0.0.0.0", "host.docker.internal"];
/// vLLM's port is also that of every other proxy, so the model's name outranks it.
const SHARED_PORT: &str = ":8000";
/// A log does not say how much room its server had.
const UNLIMITED: usize = usize::MAX / 2;
const INPUT_PRICES: [&str; 4] = ["price.input", "price.cached", "price.write", "price.write-1h"];

pub struct Serving {
    pub rules: Rules,
    /// For input alone.
    pub tariff: Tariff,
    pub is_priced: bool,
    /// Neither the model nor the host is known, so the rules are a guess.
    pub is_guessed: bool,
    /// The log's own kind of cache, and the one that is used.
    home: CacheName,
    cache: CacheName,
    /// As a sentence.
    pub basis: String,
}

/// One [`Serving`] for each endpoint and model.
#[derive(Default)]
pub struct Servings {
    inquiry: Inquiry,
    known: FxHashMap<Endpoint, Rc<Serving>>,
}

/// With the host, the model and the retention that was asked for.
type Endpoint = (Api, Rc<str>, Rc<str>, Option<Rc<str>>);

/// The error says what is wrong with the inquiry.
pub fn check(inquiry: &Inquiry) -> Result<(), String> {
    if let Some(name) = inquiry.model.as_ref().filter(|name| identify(name).1.is_none()) {
        let all: Vec<_> = MODELS.iter().map(|model| model.name).collect();
        return Err(format!(
            "`{name:.60}` is not a listed model: expected one of {}",
            all.join(", ")
        ));
    }
    let (link, problems) = Link::parse(&inquiry.settings);
    let is_foreign = |key: &&str| {
        Field::of_the_server().all(|it| it.key != *key)
            || ["workers", "routing", "sessions"].contains(key)
    };
    match (problems.first(), link.controls_changed(&Link::default()).into_iter().find(is_foreign)) {
        (Some(problem), _) => Err(problem.to_string()),
        (_, Some(key)) => {
            Err(format!("`{key}` does not apply to a log. Only cache rules and prices do"))
        }
        _ => Ok(()),
    }
}

impl Servings {
    pub fn new(inquiry: &Inquiry) -> Self {
        Self { inquiry: inquiry.clone(), known: FxHashMap::default() }
    }

    pub fn of_request(&mut self, api: Api, request: &Request) -> Rc<Serving> {
        let [host, model] = [request.server.as_ref(), request.parameter("model")]
            .map(|it| it.cloned().unwrap_or_default());
        self.of(api, host, model, request.parameter("retention").cloned())
    }

    pub fn of(
        &mut self,
        api: Api,
        host: Rc<str>,
        model: Rc<str>,
        retention: Option<Rc<str>>,
    ) -> Rc<Serving> {
        let serving = self.known.entry((api, host.clone(), model.clone(), retention.clone()));
        serving
            .or_insert_with(|| {
                Rc::new(Serving::new(api, &host, &model, retention.as_deref(), &self.inquiry))
            })
            .clone()
    }

    pub fn bases(&self) -> Vec<String> {
        let mut bases: Vec<_> = self.known.values().map(|it| it.basis.clone()).collect();
        bases.sort();
        bases.dedup();
        bases
    }
}

impl Serving {
    fn new(api: Api, host: &str, model: &str, retention: Option<&str>, inquiry: &Inquiry) -> Self {
        let port = LOOPBACK.iter().find_map(|name| host.strip_prefix(name));
        let address = port.map_or_else(|| host.into(), |port| format!("127.0.0.1{port}"));
        let (families, listed) = identify(model);
        let is_there =
            |it: &&Entry| it.text("url").is_some_and(|url| url.split('/').nth(2) == Some(&address));
        let by_host = PROVIDERS
            .iter()
            .find(is_there)
            .filter(|_| port != Some(SHARED_PORT) || families.is_empty());
        let generic = || {
            PROVIDERS.iter().find(|it| it.name == api.to_string()).expect("a provider for each API")
        };
        let provider = by_host.unwrap_or_else(generic);
        let own = Target::new(provider, "", model, port.is_some()).serving();
        let is_self_hosted = provider.text("dialect") == Some("self-hosted");

        let lifetime = match retention {
            Some("in_memory" | "in-memory") => 600,
            Some("24h") => 86_400,
            _ => own.lifetime,
        };
        let mut link = Link::from(Settings { lifetime, ..own.clone() });
        let chosen = inquiry.model.as_deref().and_then(|name| identify(name).1);
        chosen.inspect(|model| link.adopt(1, model));
        let settings = link.with(&inquiry.settings).0.settings_at(1);
        let names = |key: &str| Link::names(&inquiry.settings, key);
        let rules = match lab_agent::rules(&Settings {
            capacity: if names("capacity") { settings.capacity } else { UNLIMITED },
            ..settings.clone()
        }) {
            // By default a real one has several slots and a store behind them.
            Rules::LlamaCpp { capacity } if !names("cache") => Rules::Sglang { capacity },
            rules => rules,
        };

        let priced_as = chosen.or(listed.filter(|_| !is_self_hosted));
        let is_guessed = families.is_empty()
            && provider.text("family").is_none()
            && !is_self_hosted
            && port.is_none()
            && chosen.is_none()
            && !names("cache");
        let matters =
            |key: &&str| Field::named(key).is_some_and(|field| (field.matters)(&settings));
        let (given, missing): (Vec<_>, Vec<_>) =
            INPUT_PRICES.into_iter().filter(matters).partition(|key| names(key));
        let prices = match priced_as {
            _ if missing.is_empty() => "your prices".into(),
            Some(model) if given.is_empty() => {
                format!("the prices of `{}` as of {DATE}", model.name)
            }
            Some(model) => format!("your prices, or else those of `{}` as of {DATE}", model.name),
            None if given.is_empty() => "no known prices".into(),
            None => format!("no prices, for want of `{}`", missing.join("`, `")),
        };
        let who = match (model, host) {
            ("", _) => "A model with no name".into(),
            (_, "") => format!("`{model:.80}`"),
            _ => format!("`{model:.80}` at {host:.80}"),
        };
        let guess = if is_guessed { ", which are a guess," } else { "" };
        Self {
            rules,
            tariff: Tariff { output: 0.0, ..lab_agent::tariff(&settings) },
            is_priced: priced_as.is_some() || missing.is_empty(),
            is_guessed,
            home: own.cache,
            cache: settings.cache,
            basis: format!(
                "{who} is held to the cache rules \u{201c}{}\u{201d}{guess} with {prices}.",
                settings.cache.label()
            ),
        }
    }

    /// Whether the provider's figures came from other rules than these.
    pub fn is_elsewhere(&self) -> bool {
        self.home != self.cache
    }

    /// The short lifetime and the long one, where breakpoints are used.
    pub fn lifetimes(&self) -> Option<[Lifetime; 2]> {
        match self.rules {
            Rules::Anthropic { .. } => Some([Lifetime::FiveMinutes, Lifetime::OneHour]),
            Rules::OpenAi { .. } => Some([Lifetime::HalfHour, Lifetime::TwelveHours]),
            _ => None,
        }
    }

    /// Gives the request this provider's kind of markers. One that moves to it is taken to ask for caching.
    pub fn fit(&self, exchange: &mut Rc<Exchange>) {
        let request = &exchange.request;
        let is_long = request.parameter("retention").is_some_and(|it| &**it == "12h");
        let own = |marker: Lifetime| {
            self.lifetimes().map(|both| both[usize::from(is_long || marker.is_long())])
        };
        let is_implicit = match self.rules {
            Rules::OpenAi { .. } => request.parameter("mode").is_none(),
            _ => {
                self.is_elsewhere()
                    && (request.lifetime().is_none() || self.home == CacheName::OpenAi)
            }
        };
        let automatic = request
            .automatic_breakpoint
            .or(is_implicit.then_some(Lifetime::FiveMinutes))
            .and_then(own);
        if automatic != request.automatic_breakpoint
            || request.parts().any(|it| it.breakpoint.and_then(own) != it.breakpoint)
        {
            let request = &mut Rc::make_mut(exchange).request;
            request.automatic_breakpoint = automatic;
            request.parts_mut().for_each(|part| part.breakpoint = part.breakpoint.and_then(own));
        }
    }
}
