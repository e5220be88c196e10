use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use serde_json::Value;

use crate::envelope::Envelope;

const TIME_KEYS: [&str; 6] =
    ["startedDateTime", "timestamp", "ts", "time", "created_at", "start_time"];

pub fn has_time(record: &Envelope) -> bool {
    TIME_KEYS.iter().any(|key| record.raw(key).is_some())
}

/// When the request was sent.
pub fn time(record: &Envelope) -> Option<f64> {
    // OpenHands notes when the answer came.
    let latency = record.get("latency_sec").as_f64().unwrap_or(0.0);
    TIME_KEYS.iter().find_map(|key| seconds(&record.get(key))).map(|time| time - latency)
}

/// A time without a zone is taken as UTC, which keeps the gaps between such times right.
fn seconds(time: &Value) -> Option<f64> {
    let text = time.as_str().unwrap_or_default().trim();
    if let Some(number) = time.as_f64().or(text.parse().ok()).filter(|it| (0.0..1e20).contains(it))
    {
        // Milliseconds, microseconds and nanoseconds are far beyond any date in seconds.
        return std::iter::successors(Some(number), |it| Some(it / 1000.0)).find(|&it| it < 1e11);
    }
    let civil = || text.parse::<DateTime>().ok().and_then(|it| TimeZone::UTC.to_timestamp(it).ok());
    text.parse::<Timestamp>().ok().or_else(civil).map(|it| it.as_millisecond() as f64 / 1000.0)
}
