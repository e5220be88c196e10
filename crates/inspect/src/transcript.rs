//! A Claude Code transcript. It holds neither the system prompt nor the tools, so only its usage and
//! its times can be judged.

use lab_cache::Rules;
use lab_prompt::Lifetime;
use lab_settings::Api;
use lab_trace::{
    Agreement, Cause, Logged, Miss, Provenance, Reported, Source, Step, Stretch, TokenState,
    Tokens, Usage, counted, requests,
};
use rustc_hash::FxHashMap;

use crate::envelope::Envelope;
use crate::findings::Lead;
use crate::serving::{Serving, Servings};
use crate::threads::Threads;
use crate::time::time;

pub const CAVEAT: &str = "A transcript holds neither the system prompt nor the tools. Only usage and times were judged, \
    and no fix can be tried. To see more, record the requests themselves.";

#[derive(Default)]
pub struct Transcript {
    /// In the order of their lines.
    calls: Vec<Call>,
    by_message: FxHashMap<String, usize>,
    /// For each line: the last call before it in its chain, and its time.
    lines: FxHashMap<String, (Option<usize>, Option<f64>)>,
    /// The last call of each session, or of a sub-agent in it, for when a line's parent is not in the file.
    latest: FxHashMap<String, usize>,
}

struct Call {
    model: String,
    time: Option<f64>,
    parent: Option<usize>,
    /// The whole prompt, what was read, and what was written.
    counts: [Tokens; 3],
    is_read_known: bool,
    lifetime: Lifetime,
}

impl Transcript {
    pub fn len(&self) -> usize {
        self.calls.len()
    }

    pub fn is_empty(&self) -> bool {
        self.calls.is_empty()
    }

    /// Returns whether the record is a line of a transcript.
    pub fn take(&mut self, line: &Envelope) -> bool {
        let is_ours = line.raw("sessionId").or(line.raw("uuid")).and(line.raw("type")).is_some()
            && line.lists.is_empty();
        if !is_ours || line.raw("url").is_some() {
            return false;
        }
        let chain = ["sessionId", "isSidechain", "agentId"]
            .map(|key| line.raw(key).unwrap_or_default())
            .concat();
        let above = line.text("parentUuid").and_then(|uuid| self.lines.get(&uuid).copied());
        let is_root = line.has("parentUuid") && line.raw("parentUuid").is_none();
        let parent = above.and_then(|it| it.0).or(self
            .latest
            .get(&chain)
            .copied()
            .filter(|_| above.is_none() && !is_root));
        let time = time(line);
        // A reply's line is stamped when it has been written. The line above is nearer to the request's start.
        let call = (line.raw("type") == Some("\"assistant\""))
            .then(|| self.call(line, parent, above.and_then(|it| it.1).or(time)));
        let call = call.flatten().inspect(|&call| _ = self.latest.insert(chain, call));
        self.lines.extend(line.text("uuid").map(|uuid| (uuid, (call.or(parent), time))));
        true
    }

    /// One reply spans several lines, which repeat its usage.
    fn call(&mut self, line: &Envelope, parent: Option<usize>, time: Option<f64>) -> Option<usize> {
        let message = line.get("message");
        let id = message["id"].as_str().map(String::from).or_else(|| line.text("uuid"))?;
        if let Some(&known) = self.by_message.get(&id) {
            return Some(known);
        }
        let Reported { prompt, cached, written, .. } =
            lab_wire::logged::usage(&message["usage"], &().into());
        let counts = [
            prompt.filter(|it| it.0 > 0)?,
            cached.unwrap_or_default(),
            written.unwrap_or_default(),
        ];
        let lifetime =
            match lab_wire::whole(&message["usage"]["cache_creation"]["ephemeral_1h_input_tokens"])
            {
                Some(1..) => Lifetime::OneHour,
                _ => parent
                    .filter(|_| counts[2].0 == 0)
                    .map_or(Lifetime::FiveMinutes, |it| self.calls[it].lifetime),
            };
        let model = format!("{:.80}", message["model"].as_str().unwrap_or_default());
        self.by_message.insert(id, self.calls.len());
        self.calls.push(Call {
            model,
            time,
            parent,
            counts,
            is_read_known: cached.is_some(),
            lifetime,
        });
        Some(self.calls.len() - 1)
    }

    /// In time order, with a remark on the losses that have no known cause. Only the prices are taken from `chosen`.
    pub fn steps(&self, chosen: &mut Servings) -> (Vec<Step>, Vec<Option<Lead>>, Option<String>) {
        let mut home = Servings::default();
        let mut order: Vec<usize> = (0..self.calls.len()).collect();
        if self.calls.iter().all(|call| call.time.is_some()) {
            order.sort_by(|&a, &b| {
                self.calls[a].time.unwrap_or(0.0).total_cmp(&self.calls[b].time.unwrap_or(0.0))
            });
        }
        let mut places = vec![0; order.len()];
        order.iter().enumerate().for_each(|(place, &call)| places[call] = place);
        let parent = |&call: &usize| {
            self.calls[call].parent.map(|it| places[it]).filter(|&it| it < places[call])
        };
        let threads = Threads::from_parents(order.iter().map(parent).collect());

        let (mut steps, mut unexplained, start) = (vec![], vec![], self.calls[order[0]].time);
        for (place, call) in order.iter().map(|&it| &self.calls[it]).enumerate() {
            let [home, chosen] = [&mut home, &mut *chosen]
                .map(|it| it.of(Api::Messages, "".into(), call.model.as_str().into(), None));
            // After a compaction, nothing says what was sent again.
            let parent = threads.parents[place]
                .map(|it| &self.calls[order[it]])
                .filter(|it| it.counts[0] <= call.counts[0]);
            let obstacle = parent.and_then(|parent| call.obstacle(parent, &home));
            let lost = parent.and_then(|parent| call.shortfall(parent));
            let logged = Logged {
                conversation: threads.conversations[place],
                continues: threads.parents[place].map(|it| it as u32 + 1),
                model: call.model.clone(),
                seconds: call.time.zip(start).map(|(time, start)| time - start),
                predicted: parent
                    .map(|it| if obstacle.is_some() { Tokens(0) } else { it.stored() }),
                reported: call.is_read_known.then_some(call.counts[1]),
                is_prompt_reported: true,
                is_priced: chosen.is_priced,
            };
            unexplained
                .extend(lost.filter(|_| obstacle.is_none()).map(|lost| (place as u32 + 1, lost)));
            steps.push(call.step(logged, lost, obstacle, &chosen));
        }
        let leads = steps
            .iter()
            .map(|step| step.cause().map(|_| Lead { character: None, remedies: vec![] }))
            .collect();
        let (numbers, lost): (Vec<_>, Vec<_>) = unexplained.into_iter().unzip();
        let lost = counted(lost.into_iter().sum::<Tokens>().0, "token");
        let unexplained = (!numbers.is_empty()).then(|| format!("{} read {lost} less than had been stored, for a reason that the transcript cannot show.", requests(&numbers)));
        (steps, leads, unexplained)
    }
}

impl Call {
    fn stored(&self) -> Tokens {
        self.counts[1] + self.counts[2]
    }

    /// What had to lose the parent's entry, without a look at this call's own cache figures.
    fn obstacle(&self, parent: &Self, serving: &Serving) -> Option<(Cause, String)> {
        let idle = self.time.zip(parent.time).map_or(0, |(now, then)| (now - then) as u64);
        if !matches!(serving.rules, Rules::Anthropic { .. }) {
            return None;
        }
        if self.model != parent.model {
            Some((
                Cause::SettingChanged,
                format!("`model` went from `{}` to `{}`.", parent.model, self.model),
            ))
        } else if parent.is_read_known && parent.stored().0 == 0 {
            let cause = if parent.counts[0] < serving.rules.minimum().into() {
                Cause::BelowMinimum
            } else {
                Cause::NoBreakpoint
            };
            Some((cause, "The request before neither read from the cache nor wrote to it.".into()))
        } else {
            let [idle_for, lifetime] =
                [idle, parent.lifetime.seconds()].map(|it| counted(it, "second"));
            let explanation =
                format!("The entry had not been used for {idle_for}, and it lives for {lifetime}.");
            (idle >= parent.lifetime.seconds()).then_some((Cause::Expired, explanation))
        }
    }

    /// How much less than the parent's prompt it read, if that is more than a trifle.
    fn shortfall(&self, parent: &Self) -> Option<Tokens> {
        let could = if parent.stored().0 > 0 { parent.stored() } else { parent.counts[0] };
        let told = Reported {
            cached: self.is_read_known.then_some(self.counts[1]),
            ..Reported::default()
        };
        (Agreement::of(could, self.counts[0], Provenance::Estimated, &told) == Agreement::Less)
            .then(|| Tokens(could.0 - self.counts[1].0))
    }

    fn step(
        &self,
        logged: Logged,
        lost: Option<Tokens>,
        obstacle: Option<(Cause, String)>,
        serving: &Serving,
    ) -> Step {
        let ([prompt, cached, written], again) = (self.counts, lost.unwrap_or_default());
        let ends =
            [0, cached.0, cached.0 + again.0, prompt.0].map(|end| end.min(prompt.0) as usize);
        let stretch = |(state, ends): (_, &[usize])| Stretch {
            state,
            tokens: ends[0]..ends[1],
            count: (ends[1] - ends[0]).into(),
        };
        let stretches = [TokenState::Cached, TokenState::Again, TokenState::New]
            .into_iter()
            .zip(ends.windows(2))
            .map(stretch);
        let lifetime = (written.0 > 0).then_some(self.lifetime);
        let (cost, wasted) = (
            serving.tariff.input_cost(self.counts, lifetime),
            serving.tariff.over_a_hit(again, prompt, lifetime),
        );
        let miss = lost.and(obstacle).map(|(cause, explanation)| {
            let place = (cause == Cause::SettingChanged).then(|| "model".into());
            Miss { cause, token: ends[1], source: Source::System, place, change: None, explanation }
        });
        let (breakpoints, tool, failed, live, contents, fingerprint) = Default::default();
        Step {
            usage: Usage { prompt, cached, again, written, cost, wasted, ..Usage::default() },
            counts: Provenance::Reported,
            stretches: stretches.filter(|it| !it.tokens.is_empty()).collect(),
            miss,
            logged: Some(logged),
            breakpoints,
            tool,
            failed,
            live,
            contents,
            fingerprint,
        }
    }
}
