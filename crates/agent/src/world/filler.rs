use indexmap::IndexMap;
use lab_mock::{Pattern, Values};
use rand::SeedableRng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand_pcg::Pcg64Mcg;
use serde::Deserialize;
use xxhash_rust::xxh3::xxh3_64;

/// The lines that make up the bulk of pages and logs.
#[derive(Debug, Deserialize)]
pub struct Fillers {
    fillers: IndexMap<String, Vec<Pattern>>,
    /// What can stand in each hole of those lines.
    words: IndexMap<String, Vec<String>>,
}

/// How a text's `{filler}` hole is filled.
#[derive(Clone, Debug, Deserialize)]
pub struct Padding {
    filler: String,
    /// Of the whole text at bulk 1, in bytes.
    length: u16,
}

impl Fillers {
    pub fn check(&self, Padding { filler, .. }: &Padding) -> Result<(), String> {
        let lines = self.fillers.get(filler).filter(|lines| !lines.is_empty());
        lines.map(drop).ok_or_else(|| format!("the filler `{filler}` has no lines"))
    }

    /// The same `text` and `values` always get the same lines, whatever the run's seed.
    pub fn pad(
        &self,
        text: &Pattern,
        values: &Values,
        padding: Option<&Padding>,
        bulk: usize,
    ) -> String {
        let text = text.fill(values);
        let Some(padding) = padding else { return text };
        text.replacen("{filler}", &self.lines(&text, padding, bulk), 1)
    }

    /// What brings `text` up to its length.
    pub fn lines(&self, text: &str, padding: &Padding, bulk: usize) -> String {
        let wanted = (usize::from(padding.length) * bulk).saturating_sub(text.len());
        let mut rng = Pcg64Mcg::seed_from_u64(xxh3_64(text.as_bytes()));
        let mut lines: Vec<&Pattern> = self.fillers[&padding.filler].iter().collect();
        let mut filler = String::new();
        for index in (0..lines.len()).cycle() {
            if index == 0 {
                lines.shuffle(&mut rng);
            }
            filler += &lines[index].fill_with(|hole| self.words.get(hole)?.choose(&mut rng));
            if filler.len() >= wanted {
                break;
            }
            filler.push('\n');
        }
        filler
    }
}
