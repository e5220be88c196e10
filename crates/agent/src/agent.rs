use std::rc::Rc;

use jiff::SignedDuration;
use jiff::civil::DateTime;
use lab_prompt::{Block, Kind, Mask, Part, Request};
use lab_settings::{MaskMode, Recitation, Settings, Splice, Tools};
use lab_trace::Source;
use serde_json::Value;

use crate::compose;
use crate::history::History;
use crate::phases::Phase;
use crate::scenario::Scenario;
use crate::world::{Effect, Files, Outcome, World};

/// The harness around a model: it hands out a request and takes a reply. It does no I/O.
pub struct Agent {
    scenario: &'static Scenario,
    world: World,
    tools: Vec<Part>,
    history: History,
    system_edits: Vec<Splice>,
    pub phase: &'static Phase,
    /// Of the current request, from 1.
    step: u32,
    /// Simulated, since the first request.
    pub seconds: u64,
}

/// What came of a reply.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Turn {
    Continued,
    Failed,
    Finished,
}

impl Agent {
    pub fn new(scenario: &'static Scenario) -> Self {
        let define = |name: &String| {
            Part::new(Source::Tool, Block::from_json(Kind::Tool, scenario.definition(name)))
        };
        Self {
            scenario,
            world: World::new(&scenario.world),
            tools: scenario.tools.iter().map(define).collect(),
            history: History::default(),
            system_edits: vec![],
            phase: &scenario.phases[0],
            step: 0,
            seconds: 0,
        }
    }

    /// Moves to the next step: time passes, the user may write, and failures may be erased.
    pub fn advance(&mut self, settings: &Settings) {
        self.step += 1;
        if self.step == 1 {
            self.hear(&self.scenario.task, settings);
        } else {
            self.seconds += u64::from(settings.pause.max(1));
        }
        if let Some(message) = self.scenario.interruptions.iter().find(|it| it.step == self.step) {
            self.hear(&message.text, settings);
        }
        self.history.erase_failures(settings.errors);
    }

    pub fn request(&self, settings: &Settings) -> Request {
        let is_loaded = |tool: &&Part| {
            let in_phase = |name: &str| name.starts_with(&self.phase.prefix);
            settings.tools == Tools::Fixed || tool.block.tool_name().is_some_and(in_phase)
        };
        let mut request = Request {
            system: Part::text(Source::System, Kind::System, &self.system_prompt(settings)),
            tools: self.tools.iter().filter(is_loaded).cloned().collect(),
            messages: self.history.parts().cloned().collect(),
            mask: self.mask(settings),
            automatic_breakpoint: None,
        };
        compose::order_keys(&mut request, settings, self.step);
        compose::place_breakpoints(&mut request, settings);
        request
    }

    /// Runs the reply's call, if it is one, and adds both to the history.
    pub fn take(&mut self, request: &Request, reply: &Part, settings: &Settings) -> Turn {
        let (Some(name), Some(call)) = (reply.block.tool_name(), reply.block.json()) else {
            let was_answer = self.history.awaits_answer();
            self.history.push(reply.clone(), false);
            return if was_answer { Turn::Continued } else { Turn::Finished };
        };
        let is_defined = request.tools.iter().any(|tool| tool.block.tool_name() == Some(name));
        let effect = self.scenario.toolbox.get(name).filter(|_| is_defined).map(|tool| tool.does);
        let outcome = match effect {
            Some(effect) => self.world.act(effect, &call["arguments"], settings.bulk),
            None => Err(format!("there is no tool named {name}")),
        };

        let failed = outcome.is_err();
        let plan_moves = !failed && settings.recitation == Recitation::InPlace;
        let shortened = if plan_moves { self.without_plan(call) } else { None };
        let kept = shortened.unwrap_or_else(|| reply.block.clone());
        self.history.push(Part::new(reply.source, kept), failed);
        self.observe(outcome, settings);
        match effect {
            _ if failed => Turn::Failed,
            Some(Effect::Finish) => Turn::Finished,
            _ => Turn::Continued,
        }
    }

    /// The texts that a user can edit, as they stand.
    pub fn editable(&self, settings: &Settings) -> Vec<Part> {
        let system = Part::text(Source::System, Kind::System, &self.instructions(settings));
        [&system].into_iter().chain(self.history.parts()).cloned().collect()
    }

    pub fn edit(&mut self, source: Source, splice: &Splice) {
        if source == Source::System {
            self.system_edits.push(splice.clone());
        } else {
            self.history.edit(source, splice);
            let phases = &self.scenario.phases;
            let results = self.history.successful_results();
            self.phase = results.fold(&phases[0], |phase, result| phase.after(result, phases));
        }
    }

    pub fn files(&self) -> Rc<Files> {
        self.world.files.clone()
    }

    fn mask(&self, settings: &Settings) -> Mask {
        match settings.mask {
            MaskMode::Auto => Mask::Auto,
            _ if self.history.awaits_answer() => Mask::Reply,
            MaskMode::Required => Mask::Required,
            MaskMode::Specified if settings.prefix.is_empty() => {
                Mask::Specified(self.phase.prefix.clone())
            }
            MaskMode::Specified => Mask::Specified(settings.prefix.clone()),
        }
    }

    fn system_prompt(&self, settings: &Settings) -> String {
        let mut text =
            compose::clock_line(settings.clock, self.now()) + &self.instructions(settings);
        let file = &self.scenario.harness.plan_file;
        if let (Recitation::InPlace, Some(plan)) = (settings.recitation, self.world.files.get(file))
        {
            text += &format!("\n\n{file} now reads:\n{plan}");
        }
        text
    }

    /// The system prompt without the parts that the harness fills in.
    fn instructions(&self, settings: &Settings) -> String {
        let Scenario { system, harness, .. } = self.scenario;
        let text = match settings.recitation {
            Recitation::Off => system.clone(),
            Recitation::Append | Recitation::InPlace => {
                format!("{system}\n\n{}", harness.plan_request)
            }
        };
        self.system_edits.iter().fold(text, |text, splice| splice.apply(&text).unwrap_or(text))
    }

    /// If `call` wrote the plan: the call without it, since an in-place plan has only the one copy.
    fn without_plan(&self, call: &Value) -> Option<Rc<Block>> {
        let is_plan = call["arguments"]["path"] == self.scenario.harness.plan_file;
        let mut call = is_plan.then(|| call.clone())?;
        *call["arguments"].get_mut("content")? = "(moved to the system prompt)".into();
        Some(Block::from_json(Kind::Call, call))
    }

    fn hear(&mut self, text: &str, settings: &Settings) {
        let text = text.to_owned() + &compose::stamp(settings.clock, self.now());
        self.history.push(Part::text(Source::User(self.step), Kind::User, &text), false);
    }

    fn observe(&mut self, outcome: Outcome, settings: &Settings) {
        if let Ok(result) = &outcome {
            self.phase = self.phase.after(result, &self.scenario.phases);
        }
        let failed = outcome.is_err();
        let text = outcome.unwrap_or_else(|error| format!("Error: {error}"))
            + &compose::stamp(settings.clock, self.now());
        self.history
            .push(Part::new(Source::Result(self.step), Block::new(Kind::Result, text)), failed);
    }

    fn now(&self) -> DateTime {
        self.scenario.start.saturating_add(SignedDuration::from_secs(self.seconds as i64))
    }
}
