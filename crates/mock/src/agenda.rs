//! What the mock means to do next, given what it noticed.

use lab_prompt::{Kind, Piece};

use crate::action::Action;
use crate::attention::{Attention, Item, PastCall};
use crate::playbook::{Form, Move};
use crate::reading::{Fact, MOVED, PLAN_REQUEST};
use crate::{Pattern, Playbook, Values};

/// A move with its holes filled.
pub struct Intent<'a> {
    pub aim: &'a str,
    /// Each way, with its score from the playbook.
    pub ways: Vec<(Action<'a>, f64)>,
}

pub struct Agenda<'a> {
    /// What comes before the work, most urgent first: an answer to the user, a fresh plan.
    pub chores: Vec<Intent<'a>>,
    pub work: Intent<'a>,
    /// The fact that called for the work.
    pub trigger: Option<&'a Item<&'a Fact<'a>>>,
    /// The noticed calls that succeeded, without those that wrote the plan.
    pub work_done: Vec<&'a PastCall<'a>>,
}

impl<'a> Agenda<'a> {
    pub fn new(playbook: &'a Playbook, pieces: &[Piece], attention: &'a Attention<'a>) -> Self {
        let request = attention.facts.iter().rfind(|item| item.what.name == PLAN_REQUEST);
        let plan_file = request.and_then(|item| item.what.values.get("file")).map(String::as_str);
        let mind = Mind { playbook, attention, plan_file };
        let (work, trigger) = match mind.next_move() {
            Some((work, trigger)) => (work, Some(trigger)),
            None => (mind.intend(&playbook.habits.lost, &Values::new()), None),
        };
        let recite = trigger.and_then(|_| mind.recite());
        let work_done = attention.noticed_calls().filter(|c| !c.failed && !mind.wrote_plan(c));
        Self {
            chores: mind.answer(pieces).into_iter().chain(recite).collect(),
            work,
            trigger,
            work_done: work_done.collect(),
        }
    }
}

struct Mind<'a> {
    playbook: &'a Playbook,
    attention: &'a Attention<'a>,
    plan_file: Option<&'a str>,
}

impl<'a> Mind<'a> {
    /// The first move that the newest possible trigger calls for. A rule is never news, wherever it
    /// is recited, so it triggers a move only when no fact does.
    fn next_move(&self) -> Option<(Intent<'a>, &'a Item<&'a Fact<'a>>)> {
        let newest_first = || self.attention.facts.iter().rev().filter(|item| item.noticed);
        let facts = newest_first().filter(|item| !item.what.is_rule);
        let mut triggers = facts.chain(newest_first().filter(|item| item.what.is_rule));
        let (intent, trigger) = triggers.find_map(|it| Some((self.move_on(it.what)?, it)))?;
        Some(self.recall(trigger).unwrap_or((intent, trigger)))
    }

    /// Due if something newer than `fallback` calls only for moves that need what is nowhere in sight.
    fn recall(&self, fallback: &Item<&Fact>) -> Option<(Intent<'a>, &'a Item<&'a Fact<'a>>)> {
        let moved = self.attention.newest(MOVED, &Values::new())?;
        let lacks =
            |step: &Move| step.needs.iter().any(|name| self.attention.all(name).next().is_none());
        let is_stuck = |item: &&Item<&'a Fact>| {
            let mut moves = self.moves_on(item.what).peekable();
            item.noticed && moves.peek().is_some() && moves.all(lacks)
        };
        let mut newer = self
            .attention
            .facts
            .iter()
            .rev()
            .take_while(|it| fallback.what.is_rule || it.block > fallback.block);
        let stuck = newer.find(is_stuck)?;
        Some((self.intend(&self.playbook.habits.recall, &moved.values), stuck))
    }

    fn moves_on(&self, trigger: &Fact) -> impl Iterator<Item = &'a Move> {
        self.playbook.moves.iter().filter(|step| step.on.iter().any(|name| name == trigger.name))
    }

    fn move_on(&self, trigger: &Fact) -> Option<Intent<'a>> {
        self.moves_on(trigger)
            .find_map(|step| Some(self.intend(step, &self.gather(step, trigger)?)))
    }

    /// The values of `trigger` and of all that the move needs besides, if that was noticed.
    fn gather(&self, step: &Move, trigger: &Fact) -> Option<Values> {
        let mut values = trigger.values.clone();
        for name in &step.needs {
            values.extend(self.attention.newest(name, &values)?.values.clone());
        }
        step.when.iter().all(|test| test.holds(&values)).then_some(values)
    }

    /// Due when the context ends with a user's message that is not the task.
    fn answer(&self, pieces: &[Piece]) -> Option<Intent<'a>> {
        let is_user = |piece: &Piece| piece.block().kind() == Kind::User;
        let (last, earlier) = pieces.split_last()?;
        if !is_user(last) || !earlier.iter().any(is_user) {
            return None;
        }
        let stated = self.attention.facts.iter().filter(|item| item.block == earlier.len());
        let rules: Vec<&str> =
            stated.filter(|item| item.what.is_rule).map(|item| item.what.quote.as_str()).collect();
        let habits = &self.playbook.habits;
        let step = if rules.is_empty() { &habits.puzzled } else { &habits.acknowledge };
        Some(self.intend(step, &Values::from([("rules".into(), rules.join(" "))])))
    }

    /// Due when the context asks for a plan, and none was written within the interval that it names.
    fn recite(&self) -> Option<Intent<'a>> {
        let mut values = self.attention.newest(PLAN_REQUEST, &Values::new())?.values.clone();
        let every: usize = values.get("every")?.parse().ok()?;
        let done = self.attention.noticed_calls().rev().filter(|call| !call.failed);
        if done.take(every.max(1)).any(|call| self.wrote_plan(call)) {
            return None;
        }
        values.insert("plan".into(), self.plan());
        Some(self.intend(&self.playbook.habits.recite, &values))
    }

    fn wrote_plan(&self, call: &PastCall) -> bool {
        self.plan_file.is_some_and(|file| call.action.argument("path") == Some(file))
    }

    /// The rules that were noticed, word for word, and how far the work has come.
    fn plan(&self) -> String {
        let newest = |name| self.attention.newest(name, &Values::new());
        let rules = self.playbook.rules.keys().filter_map(|name| newest(name));
        let milestones = &self.playbook.milestones;
        let reached = milestones.iter().rposition(|milestone| newest(&milestone.done).is_some());
        let progress = milestones.iter().enumerate().map(|(index, milestone)| {
            format!("[{}] {}", if Some(index) <= reached { 'x' } else { ' ' }, milestone.task)
        });
        rules.map(|rule| rule.quote.clone()).chain(progress).collect::<Vec<_>>().join("\n")
    }

    fn intend(&self, step: &'a Move, values: &Values) -> Intent<'a> {
        let fill = |pattern: &Pattern| {
            pattern.fill_with(|hole| {
                let list = || self.playbook.lists.get(hole).map(|list| list.write(self.attention));
                values.get(hole).cloned().or_else(list)
            })
        };
        let action = |form: &'a Form| match form {
            Form::Call { tool, with } => {
                let arguments = with.iter().map(|(name, it)| (name.into(), fill(it).into()));
                Action::Call { tool: tool.into(), arguments: arguments.collect() }
            }
            Form::Say { say } => Action::Say(fill(say).into()),
        };
        let ways = step.ways.iter().map(|way| (action(&way.form), way.score)).collect();
        Intent { aim: &step.aim, ways }
    }
}
