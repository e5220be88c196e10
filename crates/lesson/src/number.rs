//! A figure as a learner types it.

use lab_trace::Measure;

/// The error says what to type instead.
pub fn read(typed: &str, measure: Measure) -> Result<f64, String> {
    let typed = typed.split_once(':').filter(|(_, per)| per.trim() == "1").map_or(typed, |it| it.0);
    let is_dressing = |c: char| c.is_whitespace() || "$%~\u{2248}'_".contains(c);
    let text: String = typed.trim().trim_end_matches(char::is_alphabetic).replace(is_dressing, "");
    let unit = typed.trim().rsplit(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
    let scale = match &*unit.to_lowercase() {
        "" | "usd" | "dollar" | "dollars" | "token" | "tokens" | "s" => 1.0,
        "k" => 1e3,
        "cent" | "cents" => 0.01,
        _ => return Err("Type just the number, such as 0.25.".into()),
    };
    let has_fractions = measure.format(0.5).contains('.');
    let text = match (groups_thousands(&text, ','), groups_thousands(&text, '.')) {
        (true, _) | (_, true) if !has_fractions && scale == 1.0 => text.replace([',', '.'], ""),
        (true, _) => return Err(format!("{text} could be two numbers. Use a point for decimals.")),
        _ if text.contains('.') => text.replace(',', ""),
        _ => text.replace(',', "."),
    };
    let number = text.parse::<f64>().ok().filter(|number| number.is_finite());
    let number = number.ok_or("Type a number, such as 0.25.")? * scale;
    Ok(if measure.is_share() { number / 100.0 } else { number })
}

fn groups_thousands(text: &str, mark: char) -> bool {
    text.split_once(mark).is_some_and(|(first, rest)| {
        matches!(first.parse(), Ok(1..1000u16)) && rest.split(mark).all(|group| group.len() == 3)
    })
}

#[cfg(test)]
mod tests {
    use lab_trace::Measure::{Cost, HitRate, InputPerOutput, Prompt};

    use super::read;

    #[test]
    fn numbers_are_read_as_people_type_them() {
        for typed in ["0.25", "$0.25", " 0,25 ", ".25", "0.250 USD", "25 cents", "0,250"] {
            assert_eq!(read(typed, Cost), Ok(0.25), "{typed}");
        }
        for typed in ["12500", "12,500", "12.500", "12 500", "12.5k", "12,500 tokens"] {
            assert_eq!(read(typed, Prompt), Ok(12_500.0), "{typed}");
        }
        assert_eq!(read(&InputPerOutput.format_briefly(1200.0), InputPerOutput), Ok(1200.0));
        assert_eq!(read("50%", HitRate), Ok(0.5));
        for typed in ["", "1,234", "NaN", "a lot", "1.2.3", "3 euros"] {
            assert!(read(typed, Cost).is_err(), "{typed}");
        }
    }
}
