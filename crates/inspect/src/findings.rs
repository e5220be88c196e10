//! Groups a log's misses by cause and place.

use std::cmp::Reverse;

use indexmap::IndexMap;
use lab_trace::{Cause, Finding, Remedy, Tokens, Trace, Usd};

/// What a finding needs of a miss besides its step.
pub struct Lead {
    pub character: Option<usize>,
    pub remedies: Vec<Remedy>,
}

/// `leads` has one for each step that missed.
pub fn group(trace: &Trace, leads: &[Option<Lead>]) -> Vec<Finding> {
    let mut findings = IndexMap::<_, Finding>::new();
    for ((number, step), lead) in trace.numbered_steps().zip(leads) {
        let (Some(miss), Some(logged), Some(lead)) = (&step.miss, &step.logged, lead) else {
            continue;
        };
        // Whole messages leave a window, whatever block each starts with.
        let is_window = miss.cause == Cause::WindowSlid;
        let path = miss.place.as_deref().and_then(|it| it.split(|c| is_window && c == '.').next());
        let pattern = path.map(|it| it.replace(|c: char| c.is_ascii_digit(), ""));
        let finding = findings.entry((miss.cause, pattern)).or_insert_with(|| Finding {
            cause: miss.cause,
            requests: vec![],
            path: path.map(String::from),
            character: lead.character.filter(|_| !is_window),
            wasted: Tokens(0),
            cost: Some(Usd(0.0)),
            remedies: lead.remedies.clone(),
        });
        finding.requests.push(number);
        finding.wasted = finding.wasted + step.usage.again;
        finding.cost =
            finding.cost.filter(|_| logged.is_priced).map(|cost| cost + step.usage.wasted);
    }
    let mut findings: Vec<_> = findings.into_values().collect();
    findings.sort_by_key(|finding| Reverse(finding.wasted));
    findings
}
