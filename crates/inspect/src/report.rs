//! The findings as Markdown.

use lab_trace::{Finding, Inquiry, counted, or_unknown, percent};

use crate::Inspector;

/// Of the log as it is. Without `with_text` it holds no word of any prompt, and no tool's name.
pub fn markdown(inspector: &mut Inspector, inquiry: &Inquiry, with_text: bool) -> String {
    let plain = Inquiry { remedies: vec![], ..inquiry.clone() };
    let (savings, together) = (inspector.savings(&plain), inspector.mend_all(&plain));
    let analysis = inspector.inspect(&plain);
    let findings = &analysis.inspection.findings;
    let rate = |rate: Option<f64>| or_unknown(rate.map(percent));

    let mut lines = vec![
        "# Cache report\n".into(),
        format!(
            "{} in {}, before any fix.\n",
            counted(analysis.trace.steps.len() as u64, "request"),
            counted(analysis.inspection.conversations.into(), "conversation")
        ),
        format!(
            "- Hit rate, predicted (estimated): {}",
            rate(analysis.inspection.predicted_hit_rate)
        ),
        format!("- Hit rate, reported: {}", rate(analysis.inspection.reported_hit_rate)),
        format!(
            "- Input cost ({}): {}",
            analysis.trace.counts().name(),
            or_unknown(analysis.inspection.cost)
        ),
        "\n## Findings".into(),
    ];
    lines.extend(findings.is_empty().then(|| format!("\n{}", analysis.inspection.all_clear())));
    for (number, finding @ Finding { requests, remedies, .. }) in (1..).zip(findings) {
        lines.push(format!(
            "\n### {number}. {}\n\n{} ({})",
            finding.headline(),
            finding.waste(),
            analysis.trace.counts().name()
        ));
        let miss = analysis
            .trace
            .step(requests[0])
            .and_then(|step| step.miss.as_ref())
            .filter(|_| with_text);
        lines.extend(miss.map(|miss| format!("\n{}", escape(&miss.explanation))));
        if let Some(text) = miss.and_then(|miss| Some(&miss.change.as_ref()?.excerpt)) {
            // Indented, so that nothing in them is read as Markdown.
            lines.push(format!("\n    {}", text.lines().join("\n    ")));
        }
        for (remedy, saving) in remedies.iter().filter_map(|it| Some((it, savings.get(it)?))) {
            lines.push(format!(
                "\n**{}.** {} (estimated) {}",
                remedy.label(),
                saving.text(),
                remedy.advice()
            ));
        }
    }
    lines.extend(
        analysis
            .inspection
            .remark
            .iter()
            .map(|remark| format!("\n## Also worth a look\n\n{remark}")),
    );
    if let Some((remedies, saving)) = together {
        lines.push(format!("\n## All fixes together\n\n{} (estimated)\n", saving.text()));
        lines.extend(remedies.iter().map(|it| format!("- **{}.** {}", it.label(), it.advice())));
    }
    for (title, notes) in analysis.inspection.notes() {
        lines.push(format!("\n## {title}\n"));
        lines.extend(notes.iter().map(|note| format!("- {}", escape(note))));
    }
    lines.join("\n") + "\n"
}

/// For a sentence with a log's own words in it. Even its backticks cannot be trusted to pair.
fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars().filter(|&c| c != '`') {
        escaped.extend("\\*_[]<>#|~&!$@:".contains(c).then_some('\\'));
        escaped.push(if c.is_control() { ' ' } else { c });
    }
    // A colon makes a link or an emoji only with more behind it.
    escaped.replace("\\: ", ": ")
}
