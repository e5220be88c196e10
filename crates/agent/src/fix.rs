//! From a miss back to the setting behind it. The diagnosis names the cause from the requests; this
//! only finds the control that a user would reach for.

use lab_settings::{
    Breakpoints, CacheName, Clock, Errors, FIELDS, Field, Group, Keys, Link, MaskMode,
    Observations, Recitation, Retention, Routing, Settings, Tools, Ttl, Variation,
};
use lab_trace::{Cause, Fix, Miss, Source};

/// A setting that can bring about a miss.
struct Suspect {
    key: &'static str,
    is_at_fault: fn(&Settings) -> bool,
    /// A value that is not, and the words for setting it.
    remedy: (&'static str, &'static str),
}

pub fn suggest(link: &Link, step: u32, miss: &Miss) -> Option<Fix> {
    let mut fixed = link.clone();
    let (before, now) = (link.settings_at(step - 1), link.settings_at(step));
    let source = miss.change.as_ref().map(|change| change.source);
    let suspects = suspects(miss.cause, source);
    // Undoing a change is no fix if the old value was at fault itself.
    let could_undo = |field: &&Field| match suspects.iter().find(|it| it.key == field.key) {
        Some(suspect) => !(suspect.is_at_fault)(&before),
        None if field.key == "observations" => before.observations == Observations::Keep,
        None => miss.cause == Cause::OtherWorker && field.group == Group::Cache,
    };
    let mut switched = FIELDS.iter().filter(|field| (field.get)(&before) != (field.get)(&now));

    let label = if let Some(source) = source.filter(|&source| link.edit(step, source).is_some()) {
        fixed.set_edit(step, source, None);
        "Undo the edit".into()
    } else if let Some(field) = switched.find(could_undo) {
        fixed.undo_change(step, field);
        format!("Undo the change at step {step}")
    } else {
        let is_at_fault = |it: &&Suspect| {
            let matters = |settings| Field::named(it.key).is_some_and(|it| (it.matters)(settings));
            [&now, &before]
                .into_iter()
                .any(|settings| matters(settings) && (it.is_at_fault)(settings))
        };
        let Suspect { key, remedy: (value, label), .. } = suspects.iter().find(is_at_fault)?;
        fixed.set_from(1, Field::named(key)?, value).ok()?;
        (*label).into()
    };
    Some(Fix { label, link: fixed.to_string() })
}

/// The likeliest first.
fn suspects(cause: Cause, source: Option<Source>) -> &'static [Suspect] {
    match cause {
        Cause::VolatileValue if source == Some(Source::System) => &[CLOCK],
        Cause::HistoryEdited if source == Some(Source::System) => &[RECITATION, CLOCK],
        Cause::VolatileValue | Cause::HistoryEdited
            if matches!(source, Some(Source::Result(_))) =>
        {
            &[VARIATION, BATCH]
        }
        Cause::VolatileValue | Cause::HistoryEdited => &[ERRORS],
        Cause::WindowSlid => &[OBSERVATIONS, ERRORS],
        Cause::KeyOrder => &[KEYS],
        Cause::ToolsChanged | Cause::ToolsReordered => &[TOOLS],
        Cause::SettingChanged => &[MASK],
        Cause::NoBreakpoint => &[CACHE, BREAKPOINTS],
        Cause::BreakpointMisplaced => &[BREAKPOINTS, LOOKBACK],
        Cause::BelowMinimum => &[BREAKPOINTS, MINIMUM],
        Cause::Expired => &[TTL, RETENTION, PAUSE],
        Cause::Evicted => &[SESSIONS, CAPACITY],
        Cause::OtherWorker => &[ROUTING],
        Cause::ProviderMiss => &[],
    }
}

const CLOCK: Suspect = Suspect {
    key: "clock",
    is_at_fault: |it| matches!(it.clock, Clock::Day | Clock::Second),
    remedy: ("tail", "Move the clock to the end"),
};
const RECITATION: Suspect = Suspect {
    key: "recitation",
    is_at_fault: |it| it.recitation == Recitation::InPlace,
    remedy: ("append", "Append the plan instead"),
};
const ERRORS: Suspect = Suspect {
    key: "errors",
    is_at_fault: |it| it.errors == Errors::EraseLater,
    remedy: ("keep", "Keep the failed steps"),
};
const VARIATION: Suspect = Suspect {
    key: "variation",
    is_at_fault: |it| it.variation == Variation::Redrawn,
    remedy: ("on", "Vary each message only once"),
};
const BATCH: Suspect = Suspect {
    key: "batch",
    is_at_fault: |it| it.batch < 8,
    remedy: ("8", "Edit less often, in batches of 8"),
};
const OBSERVATIONS: Suspect = Suspect {
    key: "observations",
    is_at_fault: |it| it.observations == Observations::Window,
    remedy: ("offload", "Move old results to files instead"),
};
const ROUTING: Suspect = Suspect {
    key: "routing",
    is_at_fault: |it| it.routing == Routing::RoundRobin,
    remedy: ("session", "Route by session id"),
};
const SESSIONS: Suspect = Suspect {
    key: "sessions",
    is_at_fault: |it| it.cache == CacheName::LlamaCpp && it.sessions >= it.workers,
    remedy: ("0", "Keep other sessions off these workers"),
};
const KEYS: Suspect = Suspect {
    key: "keys",
    is_at_fault: |it| it.keys == Keys::Shuffled,
    remedy: ("stable", "Keep one key order"),
};
const TOOLS: Suspect = Suspect {
    key: "tools",
    is_at_fault: |it| it.tools == Tools::Dynamic,
    remedy: ("fixed", "Keep the tool list fixed"),
};
const MASK: Suspect = Suspect {
    key: "mask",
    is_at_fault: |it| it.mask != MaskMode::Auto,
    remedy: ("auto", "Leave tool_choice at auto"),
};
const CACHE: Suspect = Suspect {
    key: "cache",
    is_at_fault: |it| it.cache == CacheName::None,
    remedy: ("sglang", "Turn the cache on"),
};
const BREAKPOINTS: Suspect = Suspect {
    key: "breakpoints",
    is_at_fault: |it| matches!(it.breakpoints, Breakpoints::None | Breakpoints::System),
    remedy: ("rolling", "Add a rolling breakpoint"),
};
const LOOKBACK: Suspect = Suspect {
    key: "lookback",
    is_at_fault: |it| it.lookback < 20,
    remedy: ("20", "Look back 20 blocks"),
};
const MINIMUM: Suspect = Suspect {
    key: "minimum",
    is_at_fault: |it| it.minimum > 512,
    remedy: ("512", "Use a model that caches from 512 tokens"),
};
const TTL: Suspect = Suspect {
    key: "ttl",
    is_at_fault: |it| it.ttl == Ttl::FiveMinutes && (300..3600).contains(&it.pause),
    remedy: ("1h", "Keep entries for an hour"),
};
const RETENTION: Suspect = Suspect {
    key: "retention",
    is_at_fault: |it| it.retention == Retention::HalfHour && (1800..43_200).contains(&it.pause),
    remedy: ("12h", "Keep entries for 12 hours"),
};
const PAUSE: Suspect =
    Suspect { key: "pause", is_at_fault: |it| it.pause >= 300, remedy: ("5", "Shorten the pause") };
const CAPACITY: Suspect = Suspect {
    key: "capacity",
    is_at_fault: |it| it.capacity < 2_000_000,
    remedy: ("2000000", "Give the cache more room"),
};
