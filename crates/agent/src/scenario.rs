use std::sync::OnceLock;

use indexmap::IndexMap;
use jiff::civil::DateTime;
use lab_mock::{Pattern, Playbook, Values};
use lab_settings::ScenarioName;
use lab_trace::Check;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::check::NamedCheck;
use crate::phases::Phase;
use crate::world::{Effect, Files, Stage};

/// A file of content/scenarios, joined with content/agent.toml.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scenario {
    /// The simulated time of the first request.
    pub start: DateTime,
    /// In steps, unless the settings name another.
    pub limit: u32,
    pub system: String,
    pub task: String,
    /// Names in the `toolbox`, in the order in which requests define them.
    pub tools: Vec<String>,
    #[serde(default)]
    pub interruptions: Vec<Interruption>,
    /// The first is where the run starts.
    pub phases: Vec<Phase>,
    checks: Vec<NamedCheck>,
    pub world: Stage,
    pub playbook: Playbook,
    pub harness: Harness,
    pub toolbox: IndexMap<String, Tool>,
    #[serde(default)]
    plugins: Plugins,
    /// The names of the tools that those make, which join the `toolbox`.
    #[serde(skip)]
    pub plugged_in: Vec<String>,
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
    pub fn named(name: ScenarioName) -> &'static Self {
        macro_rules! load {
            ($file:literal) => {{
                static SCENARIO: OnceLock<Scenario> = OnceLock::new();
                let text = concat!(
                    include_str!(concat!("../../../content/scenarios/", $file)),
                    include_str!("../../../content/agent.toml"),
                );
                SCENARIO.get_or_init(|| toml::from_str::<Self>(text).expect($file).plug_in())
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

    fn plug_in(mut self) -> Self {
        for service in &self.plugins.services {
            for PluginAction { name, description, parameters } in &self.plugins.actions {
                let name = format!("{}_{name}", service["prefix"]);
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
        self
    }

    pub fn judge(&self, files: &Files) -> Vec<Check> {
        self.checks.iter().map(|check| check.judge(files)).collect()
    }

    /// Whether a call with these arguments writes the plan.
    pub fn writes_plan(&self, arguments: &Value) -> bool {
        arguments["path"] == self.harness.plan_file && arguments["content"].is_string()
    }

    /// The tool's definition in OpenAI's shape, which Hermes prompts carry.
    pub fn definition(&self, name: &str) -> Value {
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
