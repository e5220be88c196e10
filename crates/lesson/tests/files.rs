use lab_lesson::{LARGEST_LESSON, Lesson, LessonError, Progress, ProgressError, read};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

const EXAMPLE: &str = include_str!("../../../content/lessons/example.md");
const HEADER: &str = "+++\ntitle = \"T\"\n+++\n";

fn lesson(body: &str) -> Result<Lesson, LessonError> {
    read(format!("{HEADER}{body}").as_bytes())
}

#[test]
fn a_lesson_reads_the_same_however_it_was_saved() {
    let clean = read(EXAMPLE.as_bytes()).unwrap();
    let utf16 = format!("\u{feff}{EXAMPLE}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        format!("\u{feff}{EXAMPLE}"),
        EXAMPLE.replace('\n', "\r\n"),
        format!("\n\n{EXAMPLE}\n"),
        EXAMPLE.replacen("+++\n", "+++ \n\n", 2),
    ];
    for file in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        assert_eq!(read(&file).unwrap().pages, clean.pages);
    }
    assert_eq!(
        clean.pages.iter().map(|page| &*page.id).collect::<Vec<_>>(),
        ["welcome", "guess", "route"]
    );
}

#[test]
fn a_fault_is_named_with_its_line() {
    for (body, expected) in [
        ("## A\n\n```lab\nrun = \"maks=auto\"\n```", "line 7: `maks` is not a setting"),
        ("## A\n```lab\nrun = \"\"\npanel = []\n```", "line 7: unknown field `panel`"),
        ("## A\n```lab\nrun = \u{201c}x\u{201d}\n```", "line 6: use straight quotes"),
        ("## A\n\nx\n\n{{hits}}", "line 8: `hits` is not a measure"),
        ("## A\n```why\n\n{{cost_usd seeds=0}}\n```", "line 7: `seeds` must be"),
        ("## A {#a}\nx\n## B {#a}\ny", "line 6: two pages are named `a`"),
        (
            "```lab\n[goal]\nat_least={success=90}\nsolution=\"\"\n```",
            "line 5: `success` takes a share",
        ),
        (
            "```lab\n[goal]\nat_least={success=1}\nsolution=\"seed=2\"\n```",
            "line 5: an answer changes `seed`",
        ),
        ("[x](javascript:alert(1))", "line 4: the link `javascript:"),
        ("![x](https://example.org/pixel.png)", "line 4: the picture"),
        ("", "it must have 1 to"),
    ] {
        let error = lesson(body).unwrap_err().to_string();
        assert!(error.starts_with(expected), "{error}");
    }
    assert!(
        lesson(&"[a](#) ".repeat(2001))
            .unwrap_err()
            .to_string()
            .contains("2,000 figures and links")
    );
    assert_eq!(read(b"---\ntitle: T\n---\nx"), Err(LessonError::NoHeader));
    assert_eq!(read(b"+++\ntitle = \"caf\xe9\"\n+++\nx"), Err(LessonError::NotText));
    assert_eq!(read(&vec![b' '; LARGEST_LESSON + 1]), Err(LessonError::TooLarge));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_markup_of_the_authors_survives(pieces in prop::collection::vec(select(&[
        "<script>", "<img src=x onerror=y>", "<!--", "<a href=\"http", "\n", "\n\n", "### h {onclick=y}", "## h", "[", "![", "](",
        ")", "javascript:y", "JaVa&#x73;cript:y", "#seed=2", " \"t\" onclick=y", "\"", "{{steps}}", "{{", "`", "```", "why", "lab", "> ",
        "- ", "|a|\n|-|\n", "&#0;", "&lt;", "<x@y.z>", "<data:y>", "é", "+++",
    ][..]), 0..14)) {
        let pages = lesson(&pieces.concat()).map(|it| it.pages).unwrap_or_default();
        for text in pages.iter().flat_map(|page| [&page.text].into_iter().chain(&page.why)) {
            prop_assert_eq!(text.pieces.len(), text.figures.len() + 1);
            for tag in text.pieces.iter().flat_map(|html| html.split('<').skip(1)) {
                let (tag, _) = tag.split_once('>').expect("no figure stands inside a tag");
                let names: Vec<_> = tag.split('"').step_by(2).flat_map(|it| it.split([' ', '=', '/'])).collect();
                let known = "p h3 h4 h5 h6 a img em strong code pre ul ol li blockquote br hr table thead tbody tr th td \
                             href src alt title class target rel tabindex";
                prop_assert!(names.iter().all(|name| name.is_empty() || known.split(' ').any(|it| it == *name)), "{tag}");
                for url in tag.split(" href=\"").skip(1).chain(tag.split(" src=\"").skip(1)) {
                    prop_assert!(["#", "lessons/", "http", "mailto:"].iter().any(|it| url.starts_with(it)), "{tag}");
                }
            }
        }
    }
}

/// Stored in browsers since the first release. It must never be made again.
const VERSION_1: &str = include_str!("progress-1.json");

#[test]
fn progress_of_version_1_opens_whole() {
    let progress = Progress::from_json(VERSION_1).unwrap();
    let attempt = progress.attempt("loop", "bill").unwrap();
    assert_eq!(
        (attempt.answer.as_deref(), attempt.solved, attempt.shown, attempt.hints),
        (Some("0.29"), true, false, 1)
    );
    assert!(progress.attempt("since-removed", "1").unwrap().shown);
    assert_eq!(read(progress.files["mine.md"].as_bytes()).unwrap().title, "Mine");
    assert_eq!(Progress::from_json(&progress.to_json()), Ok(progress));
}

#[test]
fn other_files_are_not_taken_for_progress() {
    assert_eq!(Progress::from_json("{}"), Err(ProgressError::Foreign));
    assert_eq!(
        Progress::from_json(&VERSION_1.replace("\"version\": 1", "\"version\": 2")),
        Err(ProgressError::Newer)
    );
    assert!(matches!(Progress::from_json(&VERSION_1[..90]), Err(ProgressError::Damaged(_))));
}

#[test]
fn importing_loses_nothing() {
    let theirs = Progress::from_json(VERSION_1).unwrap();
    let mut ours = Progress::default();
    ours.attempt_mut("loop", "bill").answer = Some("7".into());
    ours.attempt_mut("since-removed", "1").solved = true;
    ours.files.insert("mine.md".into(), "other".into());
    for _ in 0..2 {
        ours.merge(theirs.clone());
    }
    assert_eq!(ours.attempt("loop", "bill"), theirs.attempt("loop", "bill"));
    assert!(ours.attempt("since-removed", "1").unwrap().solved);
    assert_eq!(ours.files.keys().collect::<Vec<_>>(), ["mine.md", "mine.md (imported)"]);
}

#[test]
fn answers_stay_with_their_own_version_of_a_lesson_there_and_back() {
    let [mut here, mut there] = ["first", "second"].map(|version| {
        let mut progress = Progress::default();
        progress.files.insert("a.md".into(), version.into());
        progress.attempt_mut("file:a.md", version).solved = true;
        progress
    });
    there.merge(here.clone());
    here.merge(there);
    for (name, version) in &here.files {
        assert_eq!(Vec::from_iter(here.lessons[&format!("file:{name}")].keys()), [version]);
    }
}
