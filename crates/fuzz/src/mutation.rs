//! Changes that leave JSON valid. Nearly all changes of single bytes end in the JSON parser.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use serde_json::Value;

const AWKWARD: &str = r#"[null, true, 0, 1, -1, 0.5, 1e308, 999999999, 4294967295, 18446744073709551615, "", "\u0000",
    "<|im_end|>", "渡🙂", "{", [], [[]], {}]"#;

/// Changes one value in one line of JSON, or of an event stream. `None` if the line drawn is neither.
pub fn mutate_json(bytes: &[u8], seed: u32) -> Option<String> {
    let mut rng = Pcg64Mcg::seed_from_u64(seed.into());
    let mut lines: Vec<String> =
        str::from_utf8(bytes).ok()?.split('\n').map(String::from).collect();
    let index = rng.random_range(..lines.len());
    let json = lines[index].split_at(lines[index].find('{')?);
    let (lead, mut value) = (json.0, json.1.parse::<Value>().ok()?);

    let awkward = AWKWARD.parse::<Value>().ok()?.as_array()?.choose(&mut rng)?.clone();
    let sibling = any_within(&mut value, &mut rng).clone();
    match (any_within(&mut value, &mut rng), rng.random_range(0..4)) {
        (Value::Array(items), 0) => _ = items.pop(),
        (Value::Array(items), 1) => items.extend(items.choose(&mut rng).cloned()),
        (place, 2) => *place = sibling,
        (place, _) => *place = awkward,
    }
    lines[index] = format!("{lead}{value}");
    Some(lines.join("\n"))
}

fn any_within<'a>(value: &'a mut Value, rng: &mut Pcg64Mcg) -> &'a mut Value {
    let count =
        value.as_array().map(Vec::len).or(value.as_object().map(|it| it.len())).unwrap_or(0);
    if count == 0 || rng.random_ratio(1, 8) {
        return value;
    }
    let index = rng.random_range(..count);
    let child = match value {
        Value::Object(members) => members.values_mut().nth(index),
        items => items.get_mut(index),
    };
    any_within(child.expect("one of its children"), rng)
}
