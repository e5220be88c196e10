use std::sync::OnceLock;

use indexmap::IndexMap;
use jiff::civil::DateTime;
use lab_mock::{Pattern, Playbook, Values};
use lab_settings::ScenarioName;
use lab_trace::Check;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::check::NamedCheck;
use crate::phases::{self, Phase};
use crate::world::{Effect, Files, Stage};

/// A file of content/scenarios, joined with content/agent.toml.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scenario {
    /// The simulated time of the first request.
    pub(crate) start: DateTime,
    /// In steps, unless the settings name another.
    pub(crate) limit: u32,
    pub(crate) system: String,
    pub(crate) task: String,
    /// Names in the `toolbox`, in the order in which requests define them.
    pub(crate) tools: Vec<String>,
    #[serde(default)]
    pub(crate) interruptions: Vec<Interruption>,
    /// The first is where the run starts.
    pub(crate) phases: Vec<Phase>,
    checks: Vec<NamedCheck>,
    pub(crate) world: Stage,
    pub(crate) playbook: Playbook,
    pub(crate) harness: Harness,
    pub(crate) toolbox: IndexMap<String, Tool>,
    #[serde(default)]
    plugins: Plugins,
    /// The names of the tools that those make, which join the `toolbox`.
    #[serde(skip)]
    pub(crate) plugged_in: Vec<String>,
}

/// A message that the user sends before this step.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Interruption {
    pub step: u32,
    pub text: String,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Harness {
    pub plan_request: String,
    pub plan_file: String,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tool {
    pub does: Effect,
    description: String,
    /// Required strings, each with its description.
    parameters: IndexMap<String, String>,
}

/// Tools that have nothing to do with the task: every action of every service.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Plugins {
    /// Each has a `prefix`, and fills the holes of the actions.
    services: Vec<Values>,
    actions: Vec<PluginAction>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct PluginAction {
    name: String,
    description: Pattern,
    parameters: IndexMap<String, Pattern>,
}

impl Scenario {
    pub(crate) fn named(name: ScenarioName) -> &'static Self {
        macro_rules! load {
            ($file:literal) => {{
                static SCENARIO: OnceLock<Scenario> = OnceLock::new();
                let text = include_str!(concat!("../../../content/scenarios/", $file));
                SCENARIO.get_or_init(|| {
                    Self::read(text).unwrap_or_else(|fault| panic!("{}: {fault}", $file))
                })
            }};
        }
        match name {
            ScenarioName::Research => load!("research.toml"),
            ScenarioName::Intro => load!("intro.toml"),
            ScenarioName::Build => load!("build.toml"),
            ScenarioName::Resumes => load!("resumes.toml"),
            ScenarioName::Sprawl => load!("sprawl.toml"),
            ScenarioName::Stocktake => load!("stocktake.toml"),
        }
    }

    /// The error names what is malformed, or is named and not defined.
    pub fn read(text: &str) -> Result<Self, String> {
        let text = [text, include_str!("../../../content/agent.toml")].join("\n");
        let scenario =
            toml::from_str::<Self>(&text).map_err(|error| error.to_string())?.plug_in()?;
        if let Some(name) = scenario.tools.iter().find(|name| !scenario.toolbox.contains_key(*name))
        {
            return Err(format!("the tool `{name}` is not in the toolbox"));
        }
        phases::check(&scenario.phases)?;
        scenario.world.check()?;
        scenario.playbook.check()?;
        Ok(scenario)
    }

    fn plug_in(mut self) -> Result<Self, String> {
        for service in &self.plugins.services {
            let prefix = service.get("prefix").ok_or("a service has no `prefix`")?;
            for PluginAction { name, description, parameters } in &self.plugins.actions {
                let name = format!("{prefix}_{name}");
                let parameters =
                    parameters.iter().map(|(key, it)| (key.clone(), it.fill(service))).collect();
                let tool = Tool {
                    does: Effect::Unrelated,
                    description: description.fill(service),
                    parameters,
                };
                self.toolbox.insert(name.clone(), tool);
                self.plugged_in.push(name);
            }
        }
        Ok(self)
    }

    pub(crate) fn judge(&self, files: &Files) -> Vec<Check> {
        self.checks.iter().map(|check| check.judge(files)).collect()
    }

    /// Whether a call with these arguments writes the plan.
    pub(crate) fn writes_plan(&self, arguments: &Value) -> bool {
        arguments["path"] == self.harness.plan_file && arguments["content"].is_string()
    }

    /// The tool's definition in OpenAI's shape, which Hermes prompts carry.
    pub(crate) fn definition(&self, name: &str) -> Value {
        let Tool { description, parameters, .. } = &self.toolbox[name];
        let properties: Map<_, _> = parameters
            .iter()
            .map(|(name, about)| (name.clone(), json!({"type": "string", "description": about})))
            .collect();
        let required: Vec<_> = parameters.keys().collect();
        json!({"type": "function", "function": {
            "name": name,
            "description": description,
            "parameters": {"type": "object", "properties": properties, "required": required},
        }})
    }
}
