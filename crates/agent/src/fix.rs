//! From a miss back to the setting behind it. The diagnosis names the cause from the requests; this
//! only finds the control that a user would reach for.

use lab_settings::{
    Breakpoints, CacheName, Clock, Errors, Field, Keys, Link, MaskMode, Recitation, Settings,
    Tools, Ttl,
};
use lab_trace::{Cause, Fix, Miss, Source};

/// A setting that can bring about a miss: its key, whether it does now, a better value, and a label.
struct Suspect(&'static str, bool, &'static str, &'static str);

pub fn suggest(link: &Link, step: u32, miss: &Miss) -> Option<Fix> {
    let mut fixed = link.clone();
    let source = miss.change.as_ref().map(|change| change.source);
    let suspects = suspects(miss.cause, source, &link.settings_at(step));
    let changed_here = link.changes().iter().filter(|change| change.step == step);
    let mut switches = changed_here.map(|change| change.field).filter(|field| {
        let is_suspect = suspects.iter().any(|Suspect(key, ..)| *key == field.key);
        is_suspect
            && (field.get)(&link.settings_at(step)) != (field.get)(&link.settings_at(step - 1))
    });

    let label = if let Some(source) = source.filter(|&source| link.edit(step, source).is_some()) {
        fixed.set_edit(step, source, None);
        "Undo the edit".into()
    } else if let Some(field) = switches.next() {
        fixed.undo_change(step, field);
        format!("Undo the change at step {step}")
    } else {
        let Suspect(key, _, value, label) = suspects.iter().find(|Suspect(_, is_on, ..)| *is_on)?;
        fixed.set_from(1, Field::named(key)?, value).ok()?;
        (*label).into()
    };
    Some(Fix { label, link: fixed.to_string() })
}

fn suspects(cause: Cause, source: Option<Source>, now: &Settings) -> Vec<Suspect> {
    let roll = |is_on| Suspect("breakpoints", is_on, "rolling", "Add a rolling breakpoint");
    let only_if_switched = |key| Suspect(key, false, "", "");
    match cause {
        Cause::VolatileValue | Cause::HistoryEdited if source == Some(Source::System) => {
            let has_clock = now.clock == Clock::Second
                || now.clock == Clock::Day && cause == Cause::VolatileValue;
            let in_place = now.recitation == Recitation::InPlace;
            vec![
                Suspect("clock", has_clock, "tail", "Move the clock to the end"),
                Suspect("recitation", in_place, "append", "Append the plan instead"),
            ]
        }
        Cause::VolatileValue | Cause::HistoryEdited => {
            vec![Suspect("errors", now.errors != Errors::Keep, "keep", "Keep the failed steps")]
        }
        Cause::KeyOrder => {
            vec![Suspect("keys", now.keys == Keys::Shuffled, "stable", "Keep one key order")]
        }
        Cause::ToolsChanged | Cause::ToolsReordered => {
            vec![Suspect("tools", now.tools == Tools::Dynamic, "fixed", "Keep the tool list fixed")]
        }
        Cause::SettingChanged => vec![
            Suspect("mask", now.mask != MaskMode::Auto, "auto", "Leave tool_choice at auto"),
            only_if_switched("prefix"),
        ],
        Cause::NoBreakpoint => vec![
            Suspect("cache", now.cache == CacheName::None, "sglang", "Turn the cache on"),
            roll(true),
        ],
        Cause::BreakpointMisplaced => vec![
            roll(now.breakpoints == Breakpoints::System),
            Suspect("lookback", now.lookback < 20, "20", "Look back 20 blocks"),
        ],
        Cause::BelowMinimum => vec![
            roll(now.breakpoints == Breakpoints::System),
            Suspect("minimum", now.minimum > 512, "512", "Use a model that caches from 512 tokens"),
        ],
        Cause::Expired => vec![
            Suspect(
                "ttl",
                now.ttl == Ttl::FiveMinutes && now.pause < 3600,
                "1h",
                "Keep entries for an hour",
            ),
            Suspect("pause", true, "5", "Shorten the pause"),
        ],
        Cause::Evicted => vec![Suspect("capacity", true, "1000000000", "Give the cache more room")],
        Cause::OtherWorker => {
            ["cache", "capacity", "block", "minimum", "lookback"].map(only_if_switched).into()
        }
    }
}
