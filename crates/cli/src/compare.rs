//! `compare`: settings against one another, over many seeds.

use std::io::{self, Write};

use comfy_table::{CellAlignment, Table, presets};
use lab_agent::Lab;
use lab_settings::Link;
use lab_trace::{Arm, Experiment, Interval, Measure};
use serde_json::{Map, Value, json};

/// From the first arm's seed on.
pub fn run(arms: &[(String, Link)], seeds: u64) -> Experiment {
    let (mut lab, first) = (Lab::default(), arms[0].1.settings_at(1).seed);
    let arm = |(name, link): &(String, Link)| Arm {
        outcomes: (0..seeds).map(|index| lab.trial(link, first.wrapping_add(index))).collect(),
        ..Arm::new(name.clone(), link.run_only().to_string())
    };
    Experiment { arms: arms.iter().map(arm).collect() }
}

pub fn write_table(
    out: &mut impl Write,
    arms: &[(String, Link)],
    experiment: &Experiment,
) -> io::Result<()> {
    if let [(_, a), (_, b)] = arms {
        write_differences(out, a, b)?;
    }
    let (base, mut table) = (&experiment.arms[0], Table::new());
    table.load_style(presets::NOTHING);
    table.set_header([""].into_iter().chain(Measure::MAIN.map(|it| it.names().0)));
    for arm in experiment.ranked() {
        let mut add = |label: &str, text: &dyn Fn(Measure) -> Option<String>| {
            table.add_row(
                [label.into()]
                    .into_iter()
                    .chain(Measure::MAIN.map(|it| text(it).unwrap_or_default())),
            );
        };
        add(&arm.name, &|it| Some(it.format(arm.interval(it)?.mean)));
        add("  95% interval", &|it| {
            arm.interval(it)
                .map(|range| format!("{} to {}", it.format(range.low), it.format(range.high)))
        });
        if !std::ptr::eq(arm, base) {
            add("  difference", &|it| {
                let gap = arm.difference(base, it)?;
                Some(format!(
                    "{}{}{}",
                    if gap.mean > 0.0 { "+" } else { "" },
                    it.format(gap.mean),
                    if gap.is_clear() { " *" } else { "" }
                ))
            });
        }
    }
    table
        .column_iter_mut()
        .skip(1)
        .for_each(|column| column.set_cell_alignment(CellAlignment::Right));
    writeln!(out, "{}\n", table.trim_fmt())?;
    writeln!(
        out,
        "Means of {} seeds on the mock. Token counts are {}.",
        experiment.seeds(),
        experiment.counts().name()
    )?;
    writeln!(out, "* The 95% interval of the difference, seed by seed, leaves out 0.")
}

fn write_differences(out: &mut impl Write, a: &Link, b: &Link) -> io::Result<()> {
    for [key, ours, theirs] in a.differences(b) {
        writeln!(out, "{key}: {ours:?} in A, {theirs:?} in B")?;
    }
    let mut lab = Lab::default();
    match lab.run(a).trace.parts_from(&lab.run(b).trace) {
        Some(step) => writeln!(out, "The two runs part at step {step}.\n"),
        None => writeln!(out, "The two runs send the same requests and get the same replies.\n"),
    }
}

pub fn write_json(out: &mut impl Write, experiment: &Experiment) -> io::Result<()> {
    let by_measure = |interval: &dyn Fn(Measure) -> Option<Interval>| -> Map<String, Value> {
        let json = |Interval { low, mean, high }| json!({"mean": mean, "low": low, "high": high});
        Measure::MAIN
            .into_iter()
            .map(|it| (it.names().1.into(), interval(it).map(json).into()))
            .collect()
    };
    let arm = |arm: &Arm| {
        let difference = by_measure(&|it| arm.difference(&experiment.arms[0], it));
        json!({"name": arm.name, "settings": arm.link, "measures": by_measure(&|it| arm.interval(it)), "difference": difference})
    };
    let arms: Vec<_> = experiment.ranked().into_iter().map(arm).collect();
    writeln!(
        out,
        "{}",
        json!({"seeds": experiment.seeds(), "counts": experiment.counts(), "arms": arms})
    )
}
