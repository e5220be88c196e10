//! Random links over all settings.

use lab_settings::{Control, FIELDS, Field, Link, Splice};
use lab_trace::Source;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::{collection, option};

/// Values at which a setting shows in runs of a few thousand tokens.
fn value(field: &'static Field) -> BoxedStrategy<String> {
    let among = |values: &'static [&str]| select(values).prop_map(String::from).boxed();
    let whole = |range: std::ops::Range<u64>| range.prop_map(|n| n.to_string()).boxed();
    match (field.key, &field.control) {
        (_, Control::Choice(all)) => {
            among(all.iter().map(|it| it.value).collect::<Vec<_>>().leak())
        }
        (_, Control::Number { .. }) => among(&["0", "0.4", "1", "3", "1e12"]),
        (_, Control::Count { .. }) => among(&["0", "3", "20"]),
        ("workers" | "recent" | "batch", _) => whole(1..5),
        ("sessions", _) => whole(0..4),
        ("threshold", _) => whole(0..900),
        ("context" | "assume.span", _) => among(&["0", "700", "3000"]),
        (_, Control::Names) => among(&["", "auto,required", ",browser_,file_"]),
        (_, Control::Name) => among(&["", "browser_", "brow", "file_w", "f", "nope"]),
        ("capacity", _) => whole(0..9000),
        ("lifetime", _) => among(&["5", "300", "1800"]),
        ("block" | "interval", _) => among(&["1", "7", "16", "64", "512"]),
        ("minimum", _) => whole(0..3000),
        ("lookback", _) => whole(1..6),
        ("pause", _) => among(&["0", "5", "120", "300", "4000", "50000"]),
        ("bulk", _) => whole(1..3),
        ("limit", _) => whole(1..60),
        _ => whole(1..1_000_000),
    }
}

fn change() -> impl Strategy<Value = String> {
    let fields: Vec<_> = FIELDS.iter().filter(|field| field.can_change_mid_run()).collect();
    (2..14u32, select(fields)).prop_flat_map(|(step, field)| {
        value(field).prop_map(move |value| format!("at.{step}.{}={value}", field.key))
    })
}

fn edit() -> impl Strategy<Value = (u32, Source, Splice)> {
    let source = (1..6u32).prop_flat_map(|step| {
        select(vec![Source::System, Source::User(1), Source::Reply(step), Source::Result(step)])
    });
    let splice = (0..300usize, 0..40usize, "[ \n\"a7茶🙂]{0,6}")
        .prop_map(|(start, removed, inserted)| Splice { start, removed, inserted, check: None });
    (1..12u32, source, splice)
}

/// With `mid_run`, some settings change along the way.
pub fn any_link(mid_run: bool) -> impl Strategy<Value = Link> {
    let pair = |field: &'static Field| {
        let often = if matches!(field.key, "scenario" | "cache" | "seed") { 0.95 } else { 0.35 };
        option::weighted(often, value(field).prop_map(|value| format!("{}={value}", field.key)))
    };
    let base: Vec<_> = FIELDS.iter().map(pair).collect();
    let changes = collection::vec(change(), 0..if mid_run { 4 } else { 1 });
    (base, changes, collection::vec(edit(), 0..3)).prop_map(|(base, changes, edits)| {
        let pairs: Vec<_> = base.into_iter().flatten().chain(changes).collect();
        let mut link = super::link(&format!("limit=30&{}", pairs.join("&")));
        for (step, source, splice) in edits {
            link.set_edit(step, source, Some(splice));
        }
        link
    })
}
