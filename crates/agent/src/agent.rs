use std::rc::Rc;

use jiff::SignedDuration;
use jiff::civil::DateTime;
use lab_prompt::{Block, Kind, Mask, Part, Request};
use lab_settings::{MaskMode, Recitation, Settings, Splice, Tools};
use lab_trace::Source;
use serde_json::Value;

use crate::history::{Entry, History};
use crate::phases::Phase;
use crate::scenario::Scenario;
use crate::world::{Effect, Files, World};
use crate::{compose, observations};

/// The harness around a model: it hands out a request and takes a reply. It does no I/O.
pub struct Agent {
    scenario: &'static Scenario,
    world: World,
    /// The scenario's own, then as many of the plugged-in ones as the settings ask for.
    tools: Vec<Part>,
    history: History,
    system_edits: Vec<Splice>,
    pub phase: &'static Phase,
    /// Of the current request, from 1.
    pub step: u32,
    /// Simulated, since the first request.
    pub seconds: u64,
    /// When each request so far was made.
    times: Vec<DateTime>,
}

/// What came of a reply.
#[derive(Clone, Copy, Default)]
pub struct Turn {
    /// A call returned an error.
    pub failed: bool,
    pub finished: bool,
}

impl Agent {
    pub fn new(scenario: &'static Scenario) -> Self {
        Self {
            scenario,
            world: World::new(&scenario.world),
            tools: vec![],
            history: History::default(),
            system_edits: vec![],
            phase: &scenario.phases[0],
            step: 0,
            seconds: 0,
            times: vec![],
        }
    }

    /// Moves to the next step: time passes, the user may write, and the policies edit the history.
    pub fn advance(&mut self, settings: &Settings) {
        self.step += 1;
        if self.step == 1 {
            self.hear(&self.scenario.task, settings);
        } else {
            self.seconds += u64::from(settings.pause.max(1));
        }
        self.times.push(self.now());
        if let Some(message) = self.scenario.interruptions.iter().find(|it| it.step == self.step) {
            self.hear(&message.text, settings);
        }
        self.define_tools(settings.plugins);
        self.history.erase_failures(settings.errors);
        observations::compact(&mut self.history, &mut self.world, self.step, settings);
        compose::redraw(&mut self.history, settings, self.step);
    }

    pub fn request(&self, settings: &Settings) -> Request {
        let is_loaded = |tool: &&Part| {
            let in_phase = |name: &str| name.starts_with(&self.phase.prefix);
            settings.tools == Tools::Fixed || tool.block.tool_name().is_some_and(in_phase)
        };
        let mut request = Request::new(
            Part::text(Source::System, Kind::System, &self.system_prompt(settings)),
            self.tools.iter().filter(is_loaded).cloned().collect(),
            self.history.parts().cloned().collect(),
        );
        request.mask = self.mask(settings);
        compose::fill_in(&mut request, settings, &self.times);
        compose::order_keys(&mut request, settings, self.step);
        compose::place_breakpoints(&mut request, settings);
        request
    }

    /// Runs the reply's calls in order, and adds the reply and their results to the history.
    pub fn take(&mut self, request: &Request, reply: &[Part], settings: &Settings) -> Turn {
        let is_call = |part: &&Part| part.block.kind() == Kind::Call;
        let calls = reply.iter().filter(is_call);
        let results: Vec<_> = calls.map(|call| self.run(&call.block, request, settings)).collect();
        let finished = match results.is_empty() {
            true => !self.history.awaits_answer() && request.allows(None),
            false => results.iter().any(|(_, ends_task)| *ends_task),
        };

        let mut failures = results.iter().map(|(result, _)| result.failed);
        let turn = Turn { failed: failures.clone().any(|it| it), finished };
        // Prose and thinking are erased only with the last of their calls.
        let all_failed = turn.failed && failures.clone().all(|it| it);
        for part in reply {
            let failed = if is_call(&part) { failures.next() == Some(true) } else { all_failed };
            let plan_moves = !failed && settings.recitation == Recitation::InPlace;
            let shortened = if plan_moves { self.without_plan(&part.block) } else { None };
            let kept = shortened.unwrap_or_else(|| part.block.clone());
            self.history.push(Part::new(part.source, kept), failed);
        }
        self.history.entries.extend(results.into_iter().map(|(result, _)| result));
        turn
    }

    pub fn remind(&mut self, text: &str) {
        let reminder = Part::text(Source::Reminder(self.step), Kind::User, text);
        // After an erased step, the last one is still there.
        if self.history.parts().last().is_none_or(|last| last.block.hash() != reminder.block.hash())
        {
            self.history.push(reminder, false);
        }
    }

    /// The texts that a user can edit, as they stand.
    pub fn editable(&self, settings: &Settings) -> Vec<Part> {
        let system = Part::text(Source::System, Kind::System, &self.instructions(settings));
        [&system].into_iter().chain(self.history.editable()).cloned().collect()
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

    /// The call's result, and whether it ends the task.
    fn run(&mut self, call: &Block, request: &Request, settings: &Settings) -> (Entry, bool) {
        let arguments = call.call().map_or(&Value::Null, |(_, arguments)| arguments);
        let outcome = self.effect(call, request).and_then(|effect| {
            let text = self.world.act(effect, arguments, settings.bulk)?;
            Ok((effect, text))
        });
        let texts = match &outcome {
            Ok((effect, text)) => {
                self.phase = self.phase.after(text, &self.scenario.phases);
                [vec![text.clone()], self.world.variations(effect, arguments, settings.bulk)]
                    .concat()
            }
            Err(error) => vec![format!("Error: {error}")],
        };
        let stamp = compose::stamp(settings.clock, self.now());
        let forms: Vec<_> =
            texts.into_iter().map(|it| Block::new(Kind::Result, it + &stamp)).collect();
        let part = Part::new(Source::Result(self.step), compose::vary(&forms, settings, self.step));
        let first_argument = arguments.as_object().and_then(|it| it.values().next()?.as_str());
        let origin = first_argument.or(call.called()).unwrap_or_default().lines().take(1).collect();
        let result = Entry { origin, forms, ..Entry::new(part, outcome.is_err()) };
        (result, matches!(outcome, Ok((Effect::Finish, _))))
    }

    /// What the call does, or why it is not run.
    fn effect(&self, call: &Block, request: &Request) -> Result<&'static Effect, String> {
        let (name, _) =
            call.call().ok_or("a call must be JSON with a name and an object of arguments")?;
        let is_defined = request.tools.iter().any(|tool| tool.block.tool_name() == Some(name));
        match self.scenario.toolbox.get(name).filter(|_| is_defined) {
            None => Err(format!("there is no tool named {name}")),
            Some(_) if !request.allows(Some(name)) => {
                Err(format!("{name} is not allowed at this step"))
            }
            Some(tool) => Ok(&tool.does),
        }
    }

    fn define_tools(&mut self, plugins: usize) {
        let scenario = self.scenario;
        let names = scenario.tools.iter().chain(scenario.plugged_in.iter().take(plugins));
        let define = |name: &String| {
            Part::new(Source::Tool, Block::from_json(Kind::Tool, scenario.definition(name)))
        };
        self.tools.truncate(names.clone().count());
        self.tools.extend(names.skip(self.tools.len()).map(define));
    }

    fn mask(&self, settings: &Settings) -> Mask {
        match settings.mask {
            MaskMode::Auto => Mask::Auto,
            _ if self.history.awaits_answer() => Mask::Reply,
            MaskMode::Required => Mask::Required,
            MaskMode::Specified if settings.prefix.is_empty() => {
                self.phase.mask(settings, &self.scenario.phases)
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
    fn without_plan(&self, call: &Block) -> Option<Rc<Block>> {
        call.call().filter(|(_, arguments)| self.scenario.writes_plan(arguments))?;
        let mut call = call.json()?.clone();
        *call["arguments"].get_mut("content")? = "(moved to the system prompt)".into();
        Some(Block::from_json(Kind::Call, call))
    }

    fn hear(&mut self, text: &str, settings: &Settings) {
        let text = text.to_owned() + &compose::stamp(settings.clock, self.now());
        self.history.push(Part::text(Source::User(self.step), Kind::User, &text), false);
    }

    fn now(&self) -> DateTime {
        self.scenario.start.saturating_add(SignedDuration::from_secs(self.seconds as i64))
    }
}
