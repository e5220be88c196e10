use lab_prompt::Request;
use lab_trace::Choice;
use rustc_hash::FxHashSet;

use crate::scores::Candidate;

const CHOICES_SHOWN: usize = 5;
/// Below this probability, only the tool of an action is of interest.
const NEGLIGIBLE: f64 = 0.005;
const PREVIEW_CHARACTERS: usize = 80;

/// The candidates' probabilities before and after the mask, and the one drawn.
pub struct Draw {
    before: Vec<f64>,
    /// `None` where the mask forbids the candidate.
    after: Vec<Option<f64>>,
    pub taken: usize,
}

impl Draw {
    /// `roll` is uniform from 0 to 1. The mask must allow some candidate.
    pub fn new(candidates: &[Candidate], request: &Request, temperature: f64, roll: f64) -> Self {
        let allows = request.allowance();
        let masked = |it: &Candidate| allows(it.action.tool()).then_some(it.score);
        let before = softmax(candidates.iter().map(|it| Some(it.score)).collect(), temperature);
        let after = softmax(candidates.iter().map(masked).collect(), temperature);

        let (mut taken, mut left) = (None, roll);
        for (index, probability) in after.iter().enumerate() {
            if let Some(probability) = probability.filter(|&p| p > 0.0 && left >= 0.0) {
                (taken, left) = (Some(index), left - probability);
            }
        }
        let taken = taken.expect("a mask that allows something");
        Self { before: before.into_iter().flatten().collect(), after, taken }
    }

    /// The one taken and the likeliest others, by their probability before the mask.
    pub fn choices(&self, candidates: &[Candidate]) -> Vec<Choice> {
        let interest = |index: usize| {
            let likeliest = self.before[index].max(self.after[index].unwrap_or(0.0));
            if index == self.taken { f64::INFINITY } else { likeliest }
        };
        let mut shown: Vec<usize> = (0..candidates.len()).collect();
        shown.sort_by(|&a, &b| interest(b).total_cmp(&interest(a)));
        let mut tools = FxHashSet::default();
        shown.retain(|&index| {
            tools.insert(candidates[index].action.tool()) || interest(index) > NEGLIGIBLE
        });
        shown.truncate(CHOICES_SHOWN);
        shown.sort_by(|&a, &b| self.before[b].total_cmp(&self.before[a]));
        let choice = |index: usize| {
            let Candidate { action, slip, .. } = &candidates[index];
            let preview = slip.unwrap_or(action.subject()).chars().take(PREVIEW_CHARACTERS);
            Choice {
                tool: action.tool().map(String::from),
                preview: (interest(index) > NEGLIGIBLE).then(|| preview.collect()),
                before_mask: self.before[index],
                after_mask: self.after[index],
                taken: index == self.taken,
            }
        };
        shown.into_iter().map(choice).collect()
    }
}

/// At temperature 0 the first of the best gets everything.
fn softmax(scores: Vec<Option<f64>>, temperature: f64) -> Vec<Option<f64>> {
    let best = scores.iter().flatten().copied().fold(f64::NEG_INFINITY, f64::max);
    let first_best = scores.iter().position(|&score| score == Some(best));
    let weight = |(index, score): (usize, &Option<f64>)| {
        score.map(|score| match temperature {
            0.0 => f64::from(Some(index) == first_best),
            _ => libm::exp((score - best) / temperature),
        })
    };
    let weights: Vec<_> = scores.iter().enumerate().map(weight).collect();
    let total: f64 = weights.iter().flatten().sum();
    weights.into_iter().map(|weight| weight.map(|weight| weight / total)).collect()
}
