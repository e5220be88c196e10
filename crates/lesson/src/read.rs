//! A lesson's file: a TOML header, then a page for each heading.

use std::ops::Range;

use pulldown_cmark::{
    CodeBlockKind, Event, HeadingLevel, Parser, Tag, TagEnd, TextMergeWithOffset,
};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::markdown::{OPTIONS, Room, render};
use crate::setup::Setup;
use crate::{Lesson, Page};

/// In bytes. The longest of our own has a hundredth of it.
pub const LARGEST_LESSON: usize = 1 << 20;
const MOST_PAGES: usize = 200;
const FENCE: &str = "+++";

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum LessonError {
    #[error("it is larger than 1 MB")]
    TooLarge,
    #[error("it is not UTF-8 text. Save it as UTF-8")]
    NotText,
    #[error(
        "it does not start with a header between two lines of `+++`, with `title = \"...\"` in it"
    )]
    NoHeader,
    #[error("it must have 1 to {MOST_PAGES} pages")]
    Length,
    #[error("line {line}: {cause}")]
    At { line: usize, cause: String },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Header {
    title: String,
    #[serde(default)]
    summary: String,
    minutes: Option<u32>,
    #[serde(default)]
    language: String,
}

/// With its offset in the file.
type Fault = (usize, String);
type Located<'a> = (Event<'a>, usize);

/// A heading, and all up to the next.
#[derive(Default)]
struct Section<'a> {
    offset: usize,
    id: Option<String>,
    title: String,
    body: Vec<Located<'a>>,
    /// The fenced blocks that are not code: the kind, the text, and its offset.
    blocks: Vec<(String, String, usize)>,
}

pub fn read(file: &[u8]) -> Result<Lesson, LessonError> {
    if file.len() > LARGEST_LESSON {
        return Err(LessonError::TooLarge);
    }
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(file);
    if is_malformed || text.contains('\0') {
        return Err(LessonError::NotText);
    }
    let source = text.replace("\r\n", "\n").replace('\r', "\n");
    let locate = |(offset, cause): Fault| {
        let line = source.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1;
        LessonError::At { line, cause }
    };
    let header = find_header(&source).ok_or(LessonError::NoHeader)?;
    let Header { title, summary, minutes, language } =
        from_toml(&source[header.clone()], header.start).map_err(locate)?;

    let sections = sections(&source, header.end + 1 + FENCE.len(), &title);
    if !(1..=MOST_PAGES).contains(&sections.len()) {
        return Err(LessonError::Length);
    }
    let (mut pages, mut room) = (Vec::<Page>::new(), Room::default());
    for section in sections {
        let (offset, page) =
            (section.offset, section.page(pages.len() + 1, &mut room).map_err(locate)?);
        if pages.iter().any(|earlier| earlier.id == page.id) {
            return Err(locate((offset, format!("two pages are named `{:.60}`", page.id))));
        }
        pages.push(page);
    }
    Ok(Lesson { title, summary, minutes, language, pages, source })
}

/// The Markdown parser would miss a header that starts with an empty line.
fn find_header(source: &str) -> Option<Range<usize>> {
    let rest = source.trim_start().strip_prefix(FENCE)?;
    let start = source.len() - rest.len();
    Some(start..start + rest.find(&format!("\n{FENCE}"))?)
}

fn from_toml<T: DeserializeOwned>(text: &str, offset: usize) -> Result<T, Fault> {
    toml::from_str(text).map_err(|error| {
        let at = error.span().map_or(0, |span| span.start);
        let is_curled =
            text.get(at..).is_some_and(|it| it.starts_with(['\u{201c}', '\u{2018}', '\u{201e}']));
        let cause = if is_curled { "use straight quotes around a value" } else { error.message() };
        (offset + at, cause.trim().into())
    })
}

fn events(text: &str, offset: usize) -> impl Iterator<Item = Located<'_>> {
    let events = TextMergeWithOffset::new(Parser::new_ext(text, OPTIONS).into_offset_iter());
    events.map(move |(event, range)| (event, offset + range.start))
}

/// Text before the first heading is a page too, under the lesson's title.
fn sections<'a>(source: &'a str, start: usize, title: &str) -> Vec<Section<'a>> {
    let mut sections = vec![Section { title: title.into(), ..Section::default() }];
    let (mut events, mut depth) = (events(&source[start..], start), 0);
    while let Some((event, offset)) = events.next() {
        let section = sections.last_mut().expect("there is a first");
        match event {
            Event::Start(Tag::Heading { level, id, .. })
                if depth == 0 && level <= HeadingLevel::H2 =>
            {
                let (title, id) = (plain_text(&mut events).0, id.map(|id| id.to_string()));
                sections.push(Section { offset, id, title, ..Section::default() });
            }
            // Also inside a list or a quote, where showing it as code would give an answer away.
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(kind)))
                if ["lab", "hint", "why", "notes"].contains(&&*kind.to_lowercase()) =>
            {
                let (text, start) = plain_text(&mut events);
                section.blocks.push((kind.to_lowercase(), text, start.unwrap_or(offset)));
            }
            event => {
                depth += i32::from(matches!(event, Event::Start(_)))
                    - i32::from(matches!(event, Event::End(_)));
                section.body.push((event, offset));
            }
        }
    }
    sections.retain(|section| !section.body.is_empty() || !section.blocks.is_empty());
    sections
}

/// To the end of the heading or the block of code, with where it starts.
fn plain_text<'a>(events: &mut impl Iterator<Item = Located<'a>>) -> (String, Option<usize>) {
    let (mut plain, mut start) = (String::new(), None);
    for (event, offset) in events {
        match event {
            Event::End(TagEnd::Heading(_) | TagEnd::CodeBlock) => break,
            Event::Text(text) | Event::Code(text) | Event::InlineHtml(text) => plain += &text,
            _ => {}
        }
        start.get_or_insert(offset);
    }
    (plain, start)
}

impl Section<'_> {
    fn page(self, number: usize, room: &mut Room) -> Result<Page, Fault> {
        let all = |kind| self.blocks.iter().filter(move |block| block.0 == kind);
        let only = |kind| match all(kind).nth(1) {
            Some((.., offset)) => {
                Err((*offset, format!("a page can have only one `{kind}` block")))
            }
            None => Ok(all(kind).next()),
        };
        let page = match only("lab")? {
            Some((_, text, offset)) => {
                from_toml::<Setup>(text, *offset)?.page().map_err(|cause| (*offset, cause))?
            }
            None => Page::default(),
        };
        let run = page.link();
        let mut text =
            |(_, text, offset): &(_, String, usize)| render(events(text, *offset), &run, room);
        Ok(Page {
            hints: all("hint").map(&mut text).collect::<Result<_, _>>()?,
            why: only("why")?.map(&mut text).transpose()?,
            notes: only("notes")?.map(&mut text).transpose()?,
            text: render(self.body.into_iter(), &run, room)?,
            id: self.id.unwrap_or_else(|| number.to_string()),
            title: self.title,
            ..page
        })
    }
}
