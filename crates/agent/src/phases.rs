//! The state machine that picks a group of tools, for masks and for dynamic loading alike.
//! It reads the results of calls, never the playbook or the checks.

use lab_prompt::Mask;
use lab_settings::Settings;
use serde::Deserialize;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Phase {
    pub name: String,
    /// The phase's tools are those whose names start like this.
    pub prefix: String,
    #[serde(default)]
    next: Vec<Transition>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Transition {
    /// Text in the result of a call that succeeded.
    seen: String,
    to: String,
}

pub fn check(phases: &[Phase]) -> Result<(), String> {
    let mut targets = phases.iter().flat_map(|phase| &phase.next).map(|it| &it.to);
    match targets.find(|&to| phases.iter().all(|phase| phase.name != *to)) {
        Some(to) => Err(format!("there is no phase `{to}`")),
        None if phases.is_empty() => Err("there are no phases".into()),
        None => Ok(()),
    }
}

impl Phase {
    pub fn describe(&self, phases: &[Self]) -> lab_trace::Phase {
        let edge = |it: &Transition| {
            Some((it.seen.clone(), phases.iter().position(|to| to.name == it.to)?))
        };
        let next = self.next.iter().filter_map(edge).collect();
        lab_trace::Phase { name: self.name.clone(), prefix: self.prefix.clone(), next }
    }

    pub fn mask(&self, settings: &Settings, phases: &[Self]) -> Mask {
        let index = phases.iter().position(|phase| phase.name == self.name);
        match index.and_then(|index| settings.phase_mask(index)).unwrap_or(&self.prefix) {
            "auto" => Mask::Auto,
            "required" => Mask::Required,
            prefix => Mask::Specified(prefix.into()),
        }
    }

    pub fn after<'a>(&'a self, result: &str, phases: &'a [Self]) -> &'a Self {
        let Some(transition) = self.next.iter().find(|it| result.contains(&it.seen)) else {
            return self;
        };
        phases.iter().find(|phase| phase.name == transition.to).expect("a phase of this scenario")
    }
}
