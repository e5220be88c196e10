use std::str::FromStr;

use crate::{FIELDS, Settings};

/// One setting: its key in a link, its words, and how to read and write it as text.
#[derive(Debug)]
pub struct Field {
    pub key: &'static str,
    pub label: &'static str,
    pub help: &'static str,
    pub group: Group,
    pub control: Control,
    /// Whether it has any effect, given the other settings.
    pub matters: fn(&Settings) -> bool,
    pub get: fn(&Settings) -> String,
    pub(crate) set: fn(&mut Settings, &str) -> Option<()>,
}

impl PartialEq for Field {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl Field {
    pub fn named(key: &str) -> Option<&'static Self> {
        FIELDS.iter().find(|field| field.key == key)
    }

    /// The settings that describe the server, and not what the agent sends to it.
    pub fn of_the_server() -> impl Iterator<Item = &'static Self> {
        let is_the_agents = |key| matches!(key, "breakpoints" | "ttl" | "retention" | "pause");
        Group::Cache.fields().chain(Group::Prices.fields()).filter(move |it| !is_the_agents(it.key))
    }

    /// A run has one scenario. Every other setting can change at any step.
    pub fn can_change_mid_run(&self) -> bool {
        self.key != "scenario"
    }

    pub fn default_value(&self) -> String {
        (self.get)(&Settings::default())
    }
}

/// The values that a setting takes, which also decide its control on the page.
#[derive(Debug)]
pub enum Control {
    Choice(&'static [Alternative]),
    Whole {
        min: u64,
        max: u64,
    },
    /// A whole number from 0, on a slider.
    Count {
        max: u64,
    },
    /// Any number from 0; a slider, if it has an end, covers the useful part.
    Number {
        slider_end: Option<f64>,
    },
    Name,
    /// For each phase of the scenario, in order.
    Names,
}

const LONGEST_NAME: usize = 64;
/// Keeps every product of a price and a token count finite.
const LARGEST_NUMBER: f64 = 1e12;

impl Control {
    /// Completes "expected ...".
    pub fn expected(&self) -> String {
        match self {
            Self::Choice(all) => {
                format!("one of {}", all.iter().map(|a| a.value).collect::<Vec<_>>().join(", "))
            }
            Self::Whole { min, max } => format!("a whole number from {min} to {max}"),
            Self::Count { max } => format!("a whole number from 0 to {max}"),
            Self::Number { .. } => "a number from 0 to 1e12, such as 0.5".into(),
            Self::Name => format!("up to {LONGEST_NAME} letters, digits, _ or -"),
            Self::Names => "auto, required or a name prefix for each phase, with commas".into(),
        }
    }

    pub(crate) fn read<T: FromStr>(&self, text: &str) -> Option<T> {
        let in_range = match self {
            Self::Choice(_) => true,
            Self::Whole { min, max } => (min..=max).contains(&&text.parse().ok()?),
            Self::Count { max } => text.parse::<u64>().ok()? <= *max,
            Self::Number { .. } => {
                let number: f64 = text.parse().ok()?;
                number.is_sign_positive() && number <= LARGEST_NUMBER
            }
            Self::Name => {
                let fits = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c);
                text.len() <= LONGEST_NAME && text.chars().all(fits)
            }
            Self::Names => {
                let is_name = |name: &str| Self::Name.read::<String>(name.trim()).is_some();
                text.len() <= 16 * LONGEST_NAME && text.split(',').all(is_name)
            }
        };
        in_range.then(|| text.parse().ok())?
    }
}

/// One value of a choice.
#[derive(Debug)]
pub struct Alternative {
    pub value: &'static str,
    pub label: &'static str,
    pub help: &'static str,
}

/// The heading that a setting stands under.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    Task,
    Prefix,
    Mask,
    Files,
    Plan,
    Errors,
    Ruts,
    Cache,
    Prices,
    Mock,
    Run,
}

impl Group {
    pub fn title(self) -> &'static str {
        match self {
            Self::Task => "Task",
            Self::Prefix => "Keep the prefix stable",
            Self::Mask => "Mask, don\u{2019}t remove",
            Self::Files => "Use files as context",
            Self::Ruts => "Avoid ruts",
            Self::Plan => "Recite the plan",
            Self::Errors => "Keep the errors",
            Self::Cache => "Cache",
            Self::Prices => "Prices and speed",
            Self::Mock => "Mock\u{2019}s assumptions",
            Self::Run => "Seed, limits and more",
        }
    }

    pub fn fields(self) -> impl Iterator<Item = &'static Field> {
        FIELDS.iter().filter(move |field| field.group == self)
    }
}
