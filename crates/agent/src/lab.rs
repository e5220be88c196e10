use std::convert::identity;
use std::ops::ControlFlow;
use std::ptr::from_ref;
use std::rc::Rc;

use lab_mock::Mock;
use lab_prompt::{Exchange, Part, Renderer, Vocabulary};
use lab_settings::{Field, Link, Settings};
use lab_trace::{Author, Ending, Outcome, Source, Survey};
use rustc_hash::FxHashMap;

use crate::notices;
use crate::play::Play;
use crate::run::Run;
use crate::scenario::Scenario;
use crate::seeds::Stream;
use crate::serving::temperament;

/// What is kept between runs.
const MOST_BLOCKS: usize = 4000;
const MOST_TOKENS: usize = 500_000;

/// Plays runs against the mock model. Blocks that a run shares with one that is still held are not
/// tokenised again.
#[derive(Default)]
pub struct Lab {
    renderer: Renderer,
    /// Each keeps what it has read, for the next run.
    mocks: FxHashMap<*const Scenario, Mock<'static>>,
}

impl Lab {
    pub fn new(vocabulary: Rc<dyn Vocabulary>) -> Self {
        Self { renderer: Renderer::new(vocabulary), mocks: FxHashMap::default() }
    }

    pub fn vocabulary(&self) -> Rc<dyn Vocabulary> {
        self.renderer.vocabulary().clone()
    }

    pub fn run(&mut self, link: &Link) -> Run {
        let mut run = self.rehearse(Play::new(link), u32::MAX, identity);
        self.renderer.release_unused();
        run.trace.notices.extend(notices::about_link(link, run.trace.steps.len() as u32));
        run
    }

    /// One run of an experiment.
    pub fn trial(&mut self, link: &Link, seed: u64) -> Outcome {
        Outcome::new(seed, &self.sample(link, seed).trace)
    }

    /// Adds the survey's next run.
    pub fn advance(&mut self, survey: &mut Survey) {
        let link = Link::parse(&survey.subject.link).0;
        let run = self.sample(&link, link.settings_at(1).seed.wrapping_add(survey.runs.into()));
        if survey.runs == 0 {
            let last = run.transcripts().next_back().map(|it| it.prompt_text());
            let says = |phrase: &String| last.as_ref().is_some_and(|it| it.contains(phrase));
            survey.found = survey.subject.phrases.iter().map(says).collect();
        }
        survey.add(run.trace);
    }

    /// The run of the link with this seed. Runs of one scenario share most of their blocks, so those
    /// stay tokenised and read, up to a limit.
    fn sample(&mut self, link: &Link, seed: u64) -> Run {
        let mut link = link.clone();
        link.set_from(1, Field::named("seed").expect("a setting"), &seed.to_string())
            .expect("a seed");
        let run = self.rehearse(Play::new(&link), u32::MAX, identity);
        if self.renderer.tokens() > MOST_TOKENS {
            self.renderer.release_unused();
        }
        run
    }

    /// Lets the mock take up to `steps` more steps, on an empty cache, with the settings that
    /// `serve` makes of the link's.
    pub fn rehearse(
        &mut self,
        mut play: Play,
        steps: u32,
        serve: impl Fn(Settings) -> Settings,
    ) -> Run {
        let scenario = play.scenario;
        let mut mock =
            self.mocks.remove(&from_ref(scenario)).unwrap_or_else(|| Mock::new(&scenario.playbook));
        let mut run = Run::of(scenario, &play.link);
        let step = |_| self.step(serve(play.settings()), &mut play, &mut mock, &mut run);
        run.trace.ending = (0..steps).try_for_each(step).break_value().unwrap_or(Ending::Open);
        mock.forget_beyond(MOST_BLOCKS);
        self.mocks.insert(scenario, mock);
        run
    }

    /// The agent loop: build a request, ask the model, run its call, and see what the cache did.
    fn step(
        &mut self,
        settings: Settings,
        play: &mut Play,
        mock: &mut Mock,
        run: &mut Run,
    ) -> ControlFlow<Ending> {
        let mut question = play.ask(settings)?;
        run.trace.notices.append(&mut question.notices);
        run.trace.notices.extend(notices::about_reading(&run.link, &question, mock));

        let pieces = question.pieces(&mut self.renderer)?;
        let (request, settings) = (question.request.clone(), &question.settings);
        let seed = Stream::Model.seed(settings.seed, question.step);
        let (reply, decision) = mock.reply(&request, &pieces, temperament(settings), seed);

        let reply = vec![Part::new(Source::Reply(question.step), reply)];
        let exchange = Exchange::new(play.agent.seconds, request, reply);
        let (record, progress) =
            play.take(question, exchange, Author::Mock(decision), self.vocabulary());
        run.push(record, &mut self.renderer);
        progress
    }
}
