use std::ops::ControlFlow::{self, Break, Continue};
use std::rc::Rc;

use lab_prompt::{
    Exchange, Layout, Mask, PackedExchange, PackedList, Part, Piece, Renderer, Request, Vocabulary,
};
use lab_settings::{Link, Settings};
use lab_trace::{Author, Ending};

use crate::agent::{Agent, Turn};
use crate::notices;
use crate::phases::Phase;
use crate::record::Record;
use crate::scenario::Scenario;
use crate::stall::{self, LoopWatch};

/// A run in progress. It asks, and takes the answer from whoever gives one: the mock, a real model,
/// or a record.
pub struct Play {
    pub(crate) link: Link,
    pub(crate) scenario: &'static Scenario,
    pub(crate) agent: Agent,
    watch: LoopWatch,
    last: Option<Rc<Record>>,
}

/// One step's request, waiting for a reply.
pub struct Question {
    pub step: u32,
    pub settings: Settings,
    pub request: Request,
    /// About the edits made at this step.
    pub notices: Vec<String>,
    /// Before those edits.
    pub(crate) editable: Vec<Part>,
    reminder: Option<String>,
    phase: &'static Phase,
}

impl Question {
    /// The request's tokens in the Hermes layout, unless they overflow the context window.
    pub fn pieces(&self, renderer: &mut Renderer) -> ControlFlow<Ending, Vec<Piece>> {
        let pieces = renderer.pieces(&self.request, Layout::Hermes);
        let (prompt, window) = (pieces.last().map_or(0, Piece::end), self.settings.context);
        if window > 0 && prompt > window {
            return Break(Ending::Overflow { prompt: prompt.into(), window: window.into() });
        }
        Continue(pieces)
    }
}

impl Play {
    pub fn new(link: &Link) -> Self {
        Self::of(Scenario::named(link.settings_at(1).scenario), link)
    }

    /// In place of the link's own scenario.
    pub fn of(scenario: &'static Scenario, link: &Link) -> Self {
        Self {
            link: link.clone(),
            scenario,
            agent: Agent::new(scenario),
            watch: LoopWatch::default(),
            last: None,
        }
    }

    /// Plays recorded replies again, to go on after them. `None` if that leads to other requests
    /// than those on record, as it can for a file from another release.
    pub fn after(link: &Link, records: &[Rc<Record>]) -> Option<Self> {
        let mut play = Self::new(link);
        for record in records {
            let request = play.repeat(record, record.settings.clone())?;
            let hash = |part: &Part| part.block.hash();
            request
                .parts()
                .map(hash)
                .eq(record.exchange.unpack().request.parts().map(hash))
                .then_some(())?;
        }
        Some(play)
    }

    /// What the link says for the next step.
    pub fn settings(&self) -> Settings {
        self.link.settings_at(self.agent.step + 1)
    }

    /// The texts that a user can edit before the next step.
    pub fn editable(&self) -> Vec<Part> {
        self.agent.editable(&self.settings())
    }

    pub fn ask(&mut self, settings: Settings) -> ControlFlow<Ending, Question> {
        let limit = if settings.limit == 0 { self.scenario.limit } else { settings.limit };
        stall::within_limit(self.agent.step + 1, limit)?;
        self.agent.advance(&settings);
        let (step, editable) = (self.agent.step, self.agent.editable(&settings));
        let mut notices = vec![];
        for edit in self.link.edits().iter().filter(|edit| edit.step == step) {
            notices.extend(notices::about_edit(edit, &editable));
            self.agent.edit(edit.source, &edit.splice);
        }
        let (request, phase) = (self.agent.request(&settings), self.agent.phase);
        stall::mask_is_possible(&request)?;
        Continue(Question { step, settings, request, notices, editable, reminder: None, phase })
    }

    /// Ends the request with a word from the harness. It stays in the history: one that vanished
    /// would break the cache at every step.
    pub fn remind(&mut self, question: &mut Question, text: String) {
        self.agent.remind(&text);
        question.request = self.agent.request(&question.settings);
        question.reminder = Some(text);
    }

    /// Runs the reply's calls. The exchange's request may have a weaker mask than the question's,
    /// but it is the question's that decides what is run.
    pub fn take(
        &mut self,
        question: Question,
        mut exchange: Exchange,
        author: Author,
        vocabulary: Rc<dyn Vocabulary>,
    ) -> (Rc<Record>, ControlFlow<Ending>) {
        let Question { settings, request, editable, reminder, phase, .. } = question;
        let Turn { failed, finished } = self.agent.take(&request, &exchange.reply, &settings);
        let progress = self.watch.observe(&request, &exchange.reply, failed);
        exchange.failed = failed;
        let (files, last) = (self.agent.files(), self.last.as_deref());
        let record = Record {
            mask: describe(&request.mask, phase),
            phase: Some(phase.name.clone()),
            obeyed: request.allows_reply(&exchange.reply),
            checks: self.scenario.judge(&files),
            exchange: PackedExchange::new(exchange, last.map(|it| &it.exchange)),
            editable: PackedList::new(&editable, last.map(|it| &it.editable)),
            settings,
            vocabulary,
            reminder,
            author,
            files,
        };
        let record = self.last.insert(Rc::new(record)).clone();
        (record, if finished { Break(Ending::Finished) } else { progress })
    }

    /// Takes a recorded reply again, and returns the request that it answered this time.
    pub(crate) fn repeat(&mut self, record: &Record, settings: Settings) -> Option<Request> {
        let mut question = self.ask(settings).continue_value()?;
        if let Some(text) = &record.reminder {
            self.remind(&mut question, text.clone());
        }
        self.agent.take(&question.request, record.exchange.reply(), &question.settings);
        Some(question.request)
    }
}

fn describe(mask: &Mask, phase: &Phase) -> String {
    match mask {
        Mask::Auto => "No mask: any call, or text.".into(),
        Mask::Reply => "The user has just written, so the mask allows only text.".into(),
        Mask::Required => "The mask allows any defined tool, and no text.".into(),
        Mask::Specified(prefix) if prefix.is_empty() => {
            format!("In the \u{201c}{}\u{201d} phase the mask allows any defined tool.", phase.name)
        }
        Mask::Specified(prefix) if *prefix == phase.prefix => format!(
            "In the \u{201c}{}\u{201d} phase the mask allows names that start with `{prefix}`.",
            phase.name
        ),
        Mask::Specified(prefix) => format!("The mask allows names that start with `{prefix}`."),
    }
}
