//! Candidate actions and their logits: the agenda, shaped by `assume.learn`, `assume.confuse` and
//! `assume.imitate`. The best way of the most urgent intent scores 0.

use std::hash::BuildHasher;

use libm::{exp, log, log1p};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::Temperament;
use crate::action::Action;
use crate::agenda::{Agenda, Intent};
use crate::attention::Attention;
use crate::reading::Tool;
use crate::rut::ruts;

/// Each intent scores this much less than the one before it.
const LESS_URGENT: f64 = 4.0;
/// The score of an action with no reason to be taken, which matters once a mask bans all others.
const AIMLESS: f64 = -16.0;
/// What a noticed failure takes off the same action, at `learn` 1.
const LESSON: f64 = 4.0;
/// At `confuse` 1, the odds of a tool with the very same words against the intended one.
const MIX_UP: f64 = 0.05;
/// At `confuse` 1, the share of its odds that a tool keeps when only the history names it.
const GHOST: f64 = 0.05;

pub struct Candidate<'a> {
    pub action: Action<'a>,
    pub score: f64,
    pub aim: &'a str,
    /// Why it is on offer, if it does not serve the aim.
    pub slip: Option<&'static str>,
}

pub struct Scorer<'a> {
    temperament: Temperament,
    tools: Vec<&'a Tool>,
    by_name: FxHashMap<&'a str, &'a Tool>,
    attention: &'a Attention<'a>,
    /// The calls that were noticed to have failed.
    failures: Vec<&'a Action<'a>>,
}

impl<'a> Scorer<'a> {
    pub fn new(
        temperament: Temperament,
        tools: Vec<&'a Tool>,
        attention: &'a Attention<'a>,
    ) -> Self {
        let by_name = tools.iter().rev().map(|&tool| (tool.name.as_str(), tool)).collect();
        let failures =
            attention.noticed_calls().filter(|call| call.failed).map(|call| call.action).collect();
        Self { temperament, tools, by_name, attention, failures }
    }

    /// Holds a text reply and a call of each defined tool, so that no possible mask empties it.
    pub fn candidates(&self, agenda: &Agenda<'a>) -> Vec<Candidate<'a>> {
        let mut offers = Vec::new();
        let mut urgency = 0.0;
        for intent in &agenda.chores {
            offers.extend(self.spread(intent, urgency));
            if intent.ways.iter().any(|(action, _)| self.availability(action) == 0.0) {
                urgency -= LESS_URGENT;
            }
        }
        let work = &agenda.work;
        offers.extend(self.spread(work, urgency));

        let slip = |action, score: f64, slip| Candidate {
            action,
            score: urgency + score,
            aim: work.aim,
            slip: Some(slip),
        };
        for (action, odds, name) in ruts(&agenda.work_done, &work.ways[0].0) {
            offers.push(slip(action, log(self.temperament.imitate * odds), name));
        }
        let calls = self.tools.iter().map(|tool| misapplied(tool, &work.ways[0].0));
        for action in calls.chain([Action::Say("I cannot go on with the tools at hand.".into())]) {
            let score = AIMLESS - self.lesson(&action);
            offers.push(slip(action, score, "a blind guess"));
        }
        self.merge(offers)
    }

    /// Drops the offers that cannot be made, and adds up those of one action.
    fn merge(&self, offers: Vec<Candidate<'a>>) -> Vec<Candidate<'a>> {
        let mut candidates: Vec<Candidate> = Vec::new();
        let mut by_tool = FxHashMap::<_, Vec<usize>>::default();
        for mut offer in offers {
            offer.score += self.availability(&offer.action);
            let alike = by_tool.entry(FxBuildHasher.hash_one(offer.action.tool())).or_default();
            match alike.iter().find(|&&index| candidates[index].action == offer.action) {
                Some(&index) => {
                    candidates[index].score = log_sum(candidates[index].score, offer.score);
                }
                None if offer.score.is_finite() => {
                    alike.push(candidates.len());
                    candidates.push(offer);
                }
                None => {}
            }
        }
        candidates
    }

    /// The intent's ways, the best at `urgency`, and the tools that could be mistaken for the best.
    fn spread(&self, intent: &Intent<'a>, urgency: f64) -> Vec<Candidate<'a>> {
        let learned = |action: Action<'a>, score: f64, slip| Candidate {
            score: score - self.lesson(&action),
            action,
            aim: intent.aim,
            slip,
        };
        let mut ways: Vec<_> =
            intent.ways.iter().map(|(it, score)| learned(it.clone(), *score, None)).collect();
        ways.sort_by(|a, b| b.score.total_cmp(&a.score));
        let (top, best) = (ways[0].score, ways[0].action.clone());

        if let Some(intended) = best.tool().and_then(|name| self.tool(name)) {
            for tool in self.tools.iter().filter(|tool| tool.name != intended.name) {
                let alike = tool.similarity(intended);
                let odds = self.temperament.confuse * MIX_UP * alike * alike;
                if odds > 0.0 {
                    ways.push(learned(
                        misapplied(tool, &best),
                        top + log(odds),
                        Some("a mix-up of tools"),
                    ));
                }
            }
        }
        ways.iter_mut().for_each(|way| way.score = way.score - top + urgency);
        ways
    }

    fn lesson(&self, action: &Action) -> f64 {
        if self.failures.contains(&action) { self.temperament.learn * LESSON } else { 0.0 }
    }

    /// 0 for what the request offers, less for a tool known only from the history, else minus infinity.
    fn availability(&self, action: &Action) -> f64 {
        let Some(name) = action.tool().filter(|name| self.tool(name).is_none()) else { return 0.0 };
        let was_named = self.attention.noticed_calls().any(|call| call.action.tool() == Some(name));
        log(if was_named { (self.temperament.confuse * GHOST).min(0.5) } else { 0.0 })
    }

    fn tool(&self, name: &str) -> Option<&'a Tool> {
        self.by_name.get(name).copied()
    }
}

/// A call of `tool` with the arguments that were meant for another.
fn misapplied<'a>(tool: &'a Tool, meant: &Action) -> Action<'a> {
    let value = |name| meant.argument(name).unwrap_or(meant.subject()).to_owned().into();
    let arguments = tool.required.iter().map(|name| (name.into(), value(name))).collect();
    Action::Call { tool: tool.name.as_str().into(), arguments }
}

fn log_sum(a: f64, b: f64) -> f64 {
    a.max(b) + log1p(exp(-(a - b).abs()))
}
