use std::cmp::Reverse;

use lab_mock::{Pattern, Values};
use serde::Deserialize;

use super::filler::Padding;
use super::{Outcome, World};

const MOST_HITS: usize = 4;

#[derive(Debug, Default, Deserialize)]
#[serde(from = "Vec<Template>")]
pub struct Web(Vec<Page>);

/// One page, or one for each of `rows`.
#[derive(Deserialize)]
struct Template {
    url: Pattern,
    title: Pattern,
    text: Pattern,
    /// The error that the first request for the page gets. A row can have its own.
    outage: Option<String>,
    #[serde(flatten)]
    traits: Traits,
    #[serde(flatten)]
    padding: Option<Padding>,
    rows: Option<Vec<Values>>,
    /// Makes this many pages, which take the rows in turn and get the holes `number` and `next`.
    series: Option<u16>,
}

#[derive(Clone, Debug, Deserialize)]
struct Traits {
    /// The same content as `text`, in other templates.
    #[serde(default)]
    variations: Vec<Pattern>,
    /// Fills the hole `{once}` the first time that the page is shown.
    once: Option<String>,
    /// The error that every request gets.
    refuses: Option<String>,
    /// Whether a search misses it.
    #[serde(default)]
    unlisted: bool,
}

#[derive(Debug)]
struct Page {
    traits: Traits,
    url: String,
    address: String,
    title: String,
    text: Pattern,
    values: Values,
    outage: Option<String>,
    padding: Option<Padding>,
}

impl From<Vec<Template>> for Web {
    fn from(templates: Vec<Template>) -> Self {
        let pages = templates.into_iter().flat_map(|template| {
            let rows = template.rows.unwrap_or_else(|| vec![Values::new()]);
            let rows = template.series.map(|length| series(&rows, length.into())).unwrap_or(rows);
            rows.into_iter().map(move |values| Page {
                url: template.url.fill(&values),
                address: address(&template.url.fill(&values)).into(),
                title: template.title.fill(&values),
                text: template.text.clone(),
                outage: values.get("outage").or(template.outage.as_ref()).cloned(),
                padding: template.padding.clone(),
                traits: template.traits.clone(),
                values,
            })
        });
        Self(pages.collect())
    }
}

impl Web {
    pub fn paddings(&self) -> impl Iterator<Item = &Padding> {
        self.0.iter().flat_map(|page| &page.padding)
    }
}

/// What is the same in all spellings of a URL.
fn address(url: &str) -> &str {
    url.split_once("://").map_or(url, |(_, rest)| rest).trim().trim_end_matches('/')
}

fn series(rows: &[Values], length: usize) -> Vec<Values> {
    let numbered = |(number, row): (usize, &Values)| {
        let place = [("number", number), ("next", number + 1)]
            .map(|(hole, it)| (hole.into(), it.to_string()));
        row.clone().into_iter().chain(place).collect()
    };
    (1..=length).zip(rows.iter().cycle()).map(numbered).collect()
}

impl World {
    /// Ranks pages by how many of the query's words are in their title or URL.
    pub(super) fn search(&self, query: &str) -> String {
        let query = query.to_lowercase();
        let words: Vec<_> =
            query.split(|c: char| !c.is_alphanumeric()).filter(|w| w.len() > 2).collect();
        let rate = |page: &Page| {
            let about = format!("{} {}", page.title, page.url).to_lowercase();
            words.iter().filter(|word| about.contains(**word)).count()
        };
        let mut hits: Vec<_> = self
            .stage
            .pages
            .0
            .iter()
            .filter(|page| !page.traits.unlisted && rate(page) > 0)
            .collect();
        hits.sort_by_cached_key(|page| Reverse(rate(page)));
        let entry =
            |(rank, page): (usize, &Page)| format!("[{rank}] {}\n    {}", page.title, page.url);
        match (1..=MOST_HITS).zip(hits).map(entry).collect::<Vec<_>>() {
            entries if entries.is_empty() => "No results.".into(),
            entries => entries.join("\n"),
        }
    }

    pub(super) fn open(&mut self, url: &str, bulk: usize) -> Outcome {
        let page = self.page(url)?;
        match &page.outage {
            Some(error) if self.requested.insert(page.url.clone()) => {
                Err(format!("{url}: {error}"))
            }
            _ => self.open_cached(url, bulk),
        }
    }

    pub(super) fn open_cached(&mut self, url: &str, bulk: usize) -> Outcome {
        let page = self.page(url)?;
        if let Some(error) = &page.traits.refuses {
            return Err(format!("{url}: {error}"));
        }
        let text = self.stage.fillers.pad(&page.text, &page.values, page.padding.as_ref(), bulk);
        Ok(match &page.traits.once {
            Some(once) => {
                text.replace("{once}", if self.seen.insert(page.url.clone()) { once } else { "" })
            }
            None => text,
        })
    }

    pub(super) fn page_variations(&self, url: &str, bulk: usize) -> Vec<String> {
        let Some(page) = self.page(url).ok().filter(|it| !it.traits.variations.is_empty()) else {
            return vec![];
        };
        let filler =
            |padding| self.stage.fillers.lines(&page.text.fill(&page.values), padding, bulk);
        let filler = page.padding.as_ref().map(filler).unwrap_or_default();
        page.traits
            .variations
            .iter()
            .map(|it| it.fill(&page.values).replacen("{filler}", &filler, 1))
            .collect()
    }

    fn page(&self, url: &str) -> Result<&'static Page, String> {
        let wanted = address(url);
        let page = self.stage.pages.0.iter().find(|page| page.address == wanted);
        page.ok_or_else(|| format!("{url}: 404 Not Found"))
    }
}
