//! Markdown to HTML in which the author can put no markup, script or foreign picture.

use lab_settings::Link;
use pulldown_cmark::{CowStr, Event, HeadingLevel, LinkType, Options, Tag, TagEnd, html};

use crate::setup::{self, with};
use crate::{Figure, Text};

pub const OPTIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_HEADING_ATTRIBUTES);

/// Stands for a figure. The text has none of its own, since a file with one is refused.
const GAP: char = '\0';

const MOST_REFERENCES: usize = 2000;

/// Counts a lesson's figures and links, each of which holds a copy of its page's run.
#[derive(Default)]
pub struct Room(usize);

impl Room {
    fn take(&mut self) -> Result<(), String> {
        self.0 += 1;
        setup::require(self.0 <= MOST_REFERENCES, "a lesson may have 2,000 figures and links")
    }
}

/// Figures and links name runs by how they differ from `run`. An error has the offset of its event.
pub fn render<'a>(
    events: impl Iterator<Item = (Event<'a>, usize)>,
    run: &Link,
    room: &mut Room,
) -> Result<Text, (usize, String)> {
    let (mut safe, mut figures) = (vec![], vec![]);
    // Braces in code and in a picture's description are just braces.
    let mut literal_depth = 0;
    for (event, offset) in events {
        match event {
            Event::Start(Tag::CodeBlock(_) | Tag::Image { .. }) => literal_depth += 1,
            Event::End(TagEnd::CodeBlock | TagEnd::Image) => literal_depth -= 1,
            _ => {}
        }
        let event = match event {
            Event::Text(text) if literal_depth == 0 => {
                take_figures(&text, run, room, &mut figures).map(|text| Event::Text(text.into()))
            }
            event => tame(event, run, room),
        };
        safe.push(event.map_err(|cause| (offset, cause))?);
    }
    let mut html = String::new();
    html::push_html(&mut html, safe.into_iter());
    // All that the author wrote is escaped by now, so these can only be our own tags.
    let html = html
        .replace("<a href=\"http", "<a target=\"_blank\" rel=\"noreferrer\" href=\"http")
        .replace("<pre>", "<pre tabindex=\"0\">");
    Ok(Text { pieces: html.split(GAP).map(String::from).collect(), figures })
}

fn tame<'a>(mut event: Event<'a>, run: &Link, room: &mut Room) -> Result<Event<'a>, String> {
    match &mut event {
        Event::Html(text) | Event::InlineHtml(text) => return Ok(Event::Text(text.clone())),
        Event::Start(Tag::HtmlBlock) => return Ok(Event::Start(Tag::Paragraph)),
        Event::End(TagEnd::HtmlBlock) => return Ok(Event::End(TagEnd::Paragraph)),
        // A heading's attributes could be event handlers.
        Event::Start(Tag::Heading { level, id, classes, attrs }) => {
            (*level, *id, *classes, *attrs) = (below_title(*level), None, vec![], vec![]);
        }
        Event::End(TagEnd::Heading(level)) => *level = below_title(*level),
        Event::Start(Tag::Link { dest_url, link_type, .. }) if *link_type != LinkType::Email => {
            room.take()?;
            *dest_url = destination(dest_url, run)?;
        }
        Event::Start(Tag::Image { dest_url, .. }) => {
            *dest_url = beside_lesson(dest_url).ok_or_else(|| {
                format!("the picture `{dest_url:.60}` must be a file in the lessons folder")
            })?;
        }
        _ => {}
    }
    Ok(event)
}

fn below_title(level: HeadingLevel) -> HeadingLevel {
    level.max(HeadingLevel::H3)
}

fn destination(url: &str, run: &Link) -> Result<CowStr<'static>, String> {
    if url.starts_with('#') {
        return Ok(format!("#{}", with(run, url)?).into());
    }
    let is_web = ["https://", "http://", "mailto:"].iter().any(|scheme| url.starts_with(scheme));
    let url = is_web.then(|| url.to_owned().into()).or_else(|| beside_lesson(url)).ok_or(url);
    url.map_err(|url| format!("the link `{url:.60}` must start with https:// or #, or name a file in the lessons folder"))
}

fn beside_lesson(path: &str) -> Option<CowStr<'static>> {
    // A browser reads an encoded dot as a dot.
    let climbs = path.to_lowercase().replace("%2e", ".").contains("..");
    let is_inside = !path.contains([':', '\\']) && !path.starts_with('/') && !climbs;
    is_inside.then(|| format!("lessons/{path}").into())
}

/// Replaces each `{{measure settings}}` with a [`GAP`].
fn take_figures(
    text: &str,
    run: &Link,
    room: &mut Room,
    figures: &mut Vec<Figure>,
) -> Result<String, String> {
    let mut pieces = text.split("{{");
    let mut rest = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (inside, after) =
            piece.split_once("}}").ok_or("a figure's `{{` has no `}}` on its line")?;
        room.take()?;
        figures.push(figure(inside.trim(), run)?);
        rest.extend([GAP].into_iter().chain(after.chars()));
    }
    Ok(rest)
}

fn figure(text: &str, run: &Link) -> Result<Figure, String> {
    let (name, changes) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    let (counts, changes): (Vec<_>, Vec<_>) =
        changes.split('&').map(str::trim).partition(|pair| pair.starts_with("seeds="));
    let count = counts.last().map_or(Some(1), |pair| pair["seeds=".len()..].parse().ok());
    setup::figure(run, name, &changes.join("&"), Some(count.unwrap_or(0)))
}
