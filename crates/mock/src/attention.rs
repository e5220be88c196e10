//! `assume.fade` and `assume.span`: which items of the context are noticed.
//!
//! An item is a fact, or a past call with its result. A fact that stands several times counts once,
//! at its last copy, so repeating it helps only by moving it nearer the end.

use std::rc::Rc;

use lab_prompt::{Kind, Piece};
use lab_trace::{Glance, Source};
use rand::RngExt;
use rand_pcg::Pcg64Mcg;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::action::Action;
use crate::reading::{Fact, Reading};
use crate::{Temperament, Values};

/// The chance of missing an item that is far back and in the very middle, at `fade` 1.
const WORST_MISS: f64 = 0.5;
/// An item with this many tokens after it is missed half as often as one far back.
const HALFWAY_TOKENS: f64 = 8000.0;

/// `place` runs from 0 at the start of the context to 1 at its end.
fn chance_to_notice(tokens_after: usize, place: f64, fade: f64) -> f64 {
    let distance = tokens_after as f64 / HALFWAY_TOKENS;
    let far = distance * distance / (1.0 + distance * distance);
    let middle = 0.5 + 2.0 * place * (1.0 - place);
    libm::pow(1.0 - WORST_MISS * far * middle, fade)
}

pub struct Item<T> {
    pub what: T,
    /// The block in which it stands.
    pub block: usize,
    source: Source,
    tokens_after: usize,
    chance: f64,
    pub noticed: bool,
}

impl<T> Item<T> {
    pub fn glance(&self, text: String) -> Glance {
        let Self { source, tokens_after, chance, noticed, .. } = *self;
        Glance { text, source, tokens_after: tokens_after.into(), chance, noticed }
    }
}

pub struct PastCall<'a> {
    pub action: &'a Action<'a>,
    pub failed: bool,
    /// That of its result.
    pub shape: u64,
}

/// All items of one context, oldest first.
pub struct Attention<'a> {
    pub facts: Vec<Item<&'a Fact<'a>>>,
    pub calls: Vec<Item<PastCall<'a>>>,
}

impl<'a> Attention<'a> {
    /// `readings` has one entry for each of `pieces`.
    pub fn new(
        pieces: &'a [Piece],
        readings: &'a [Rc<Reading<'a>>],
        Temperament { fade, span, .. }: Temperament,
        rng: Pcg64Mcg,
    ) -> Self {
        let mut eye = Eye { pieces, fade, span, rng };
        let facts = readings.iter().map(|reading| reading.facts.len()).sum();
        let mut attention =
            Self { facts: Vec::with_capacity(facts), calls: Vec::with_capacity(pieces.len() / 2) };
        let mut seen = FxHashSet::with_capacity_and_hasher(facts, FxBuildHasher);
        let is_error = |block: usize| readings.get(block).is_some_and(|reading| reading.is_error);
        for (block, (piece, reading)) in pieces.iter().zip(readings).enumerate().rev() {
            let failed = piece.block().kind() == Kind::Call && is_error(block + 1);
            if let Some(action) = &reading.call {
                let result = (block + 1).min(pieces.len() - 1);
                attention.calls.push(
                    eye.look(result, PastCall { action, failed, shape: readings[result].shape }),
                );
            }
            // What a failed call meant to write did not happen.
            let facts = reading.facts.iter().rev().filter(|fact| !failed && seen.insert(fact.hash));
            attention.facts.extend(facts.map(|fact| eye.look(block, fact)));
        }
        attention.facts.reverse();
        attention.calls.reverse();
        attention
    }

    /// The noticed facts of this name, oldest first.
    pub fn all(&self, name: &str) -> impl DoubleEndedIterator<Item = &Item<&'a Fact<'a>>> {
        self.facts.iter().filter(move |item| item.noticed && item.what.name == name)
    }

    /// The newest noticed fact of this name that does not contradict `values`.
    pub fn newest(&self, name: &str, values: &Values) -> Option<&'a Fact<'a>> {
        self.all(name).map(|item| item.what).rfind(|fact| fact.agrees_with(values))
    }

    pub fn noticed_calls(&self) -> impl DoubleEndedIterator<Item = &PastCall<'a>> {
        self.calls.iter().filter(|item| item.noticed).map(|item| &item.what)
    }
}

struct Eye<'a> {
    pieces: &'a [Piece],
    fade: f64,
    span: Option<usize>,
    rng: Pcg64Mcg,
}

impl Eye<'_> {
    fn look<T>(&mut self, block: usize, what: T) -> Item<T> {
        let (piece, length) = (&self.pieces[block], self.pieces[self.pieces.len() - 1].end());
        let tokens_after = length - piece.end();
        let chance = match self.span {
            Some(span) if tokens_after >= span => 0.0,
            _ => chance_to_notice(tokens_after, piece.end() as f64 / length as f64, self.fade),
        };
        let noticed = self.rng.random::<f64>() < chance;
        Item { what, block, source: piece.source, tokens_after, chance, noticed }
    }
}

#[cfg(test)]
mod tests {
    use super::chance_to_notice as chance;

    #[test]
    fn distance_and_the_middle_both_hurt_unless_fade_is_zero() {
        assert_eq!(chance(0, 1.0, 50.0), 1.0);
        assert!(chance(20_000, 0.1, 1.0) < chance(2_000, 0.1, 1.0));
        assert!(chance(20_000, 0.5, 1.0) < chance(20_000, 0.1, 1.0));
        assert_eq!(chance(1_000_000, 0.5, 0.0), 1.0);
    }
}
