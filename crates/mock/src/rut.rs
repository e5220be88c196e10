//! `assume.imitate`: what a run of look-alike steps tempts the mock to do, unread.

use crate::action::Action;
use crate::attention::PastCall;

/// At `imitate` 1, the odds that each call of a rhythm adds to repeating a whole call.
const REPEAT: f64 = 0.0003;
/// The same for each look-alike round, and for giving the answer that all of them got.
const SAME_ANSWER: f64 = 0.06;
/// The longest cycle of calls that is felt as a rhythm.
const LONGEST_CYCLE: usize = 3;

/// Each temptation, with its odds against the `intended` action and its name.
pub fn ruts<'a>(
    calls: &[&'a PastCall<'a>],
    intended: &Action<'a>,
) -> impl Iterator<Item = (Action<'a>, f64, &'static str)> + use<'a> {
    let ruts = rhythm(calls).map(|(cycle, run)| {
        let repeat =
            (calls[calls.len() - cycle].action.clone(), REPEAT * run as f64, "a repeat, unread");
        let answer = same_answer(calls, cycle, intended);
        [
            Some(repeat),
            answer
                .map(|(it, rounds)| (it, SAME_ANSWER * rounds as f64, "the usual answer, unread")),
        ]
    });
    ruts.into_iter().flatten().flatten()
}

/// If the latest calls go round a cycle of tools: its length, and how many calls have kept to it.
fn rhythm(calls: &[&PastCall]) -> Option<(usize, usize)> {
    let run = |cycle: usize| {
        let pairs = calls.iter().rev().zip(calls.iter().rev().skip(cycle));
        pairs.take_while(|(later, earlier)| later.action.tool() == earlier.action.tool()).count()
    };
    let cycles = (1..=LONGEST_CYCLE).map(|cycle| (cycle, run(cycle)));
    cycles.filter(|&(cycle, run)| run > cycle).max_by_key(|&(_, run)| run)
}

/// A round is a result and the call that answered it. If the last rounds all began with a result
/// that looks like the newest, and all had one value for an argument: the intended call with that
/// value in place of its own, and the number of those rounds.
fn same_answer<'a>(
    calls: &[&'a PastCall<'a>],
    cycle: usize,
    intended: &Action<'a>,
) -> Option<(Action<'a>, usize)> {
    let (tool, shape) = (intended.tool()?, calls.last()?.shape);
    let rounds = calls.windows(2).rev().skip(cycle - 1).step_by(cycle);
    let alike =
        rounds.take_while(|round| round[0].shape == shape && round[1].action.tool() == Some(tool));
    let answers = alike.map(|round| round[1].action);
    intended.arguments().iter().enumerate().find_map(|(index, (name, own))| {
        let usual = answers.clone().next()?.argument(name).filter(|usual| usual != own)?;
        let rounds = answers.clone().take_while(|it| it.argument(name) == Some(usual)).count();
        // One round makes no habit.
        (rounds > 1).then(|| {
            let mut arguments = intended.arguments().to_vec();
            arguments[index].1 = usual.into();
            (Action::Call { tool: tool.to_owned().into(), arguments }, rounds)
        })
    })
}
