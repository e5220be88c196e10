use lab_settings::{
    Access, Clock, Control, FIELDS, Field, Link, MaskMode, Panel, Problem, Settings, Splice,
};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

fn clean(text: &str) -> Link {
    let (link, problems) = Link::parse(text);
    assert_eq!(problems, [], "in {text}");
    link
}

#[test]
fn a_change_holds_from_its_step_until_the_next() {
    let link = clean("at.20.mask=specified&at.12.mask=required");
    let masks = [11, 12, 19, 20].map(|step| link.settings_at(step).mask);
    assert_eq!(
        masks,
        [MaskMode::Auto, MaskMode::Required, MaskMode::Required, MaskMode::Specified]
    );
}

#[test]
fn setting_from_a_step_replaces_later_changes_and_leaves_no_needless_one() {
    let mask = Field::named("mask").unwrap();
    let mut link = clean("at.5.mask=required&at.20.mask=auto&at.30.seed=2");
    link.set_from(9, mask, "specified").unwrap();
    assert_eq!(link.to_string(), "at.5.mask=required&at.9.mask=specified&at.30.seed=2");
    link.set_from(9, mask, "required").unwrap();
    assert_eq!(link.to_string(), "at.5.mask=required&at.30.seed=2");
}

#[test]
fn links_as_people_type_them_read_like_clean_ones() {
    for typed in [
        "#mask=required&seed=7",
        "?mask=required&seed=7&",
        "https://example.org/lab/index.html?utm=x#mask=required&seed=7",
        "\u{feff}Mask = Required & seed = 07\r\n",
        "mask=auto&seed=7&mask=required",
    ] {
        assert_eq!(clean(typed).to_string(), "mask=required&seed=7");
    }
}

#[test]
fn a_bad_key_is_named_and_the_rest_is_kept() {
    for (bad, key) in [
        ("maks=auto", "maks"),
        ("mask=sometimes", "mask"),
        ("mask", "mask"),
        ("seed=1.5", "seed"),
        ("bulk=0", "bulk"),
        ("bulk=101", "bulk"),
        ("temperature=-1", "temperature"),
        ("temperature=NaN", "temperature"),
        ("assume.fade=inf", "assume.fade"),
        ("price.input=0,5", "price.input"),
        ("prefix=a%22b", "prefix"),
        ("at.0.mask=auto", "at.0.mask"),
        ("at.3.mask=x", "at.3.mask"),
        ("at.3.scenario=intro", "at.3.scenario"),
        ("at.3.edit.tool=0,0,x", "at.3.edit.tool"),
        ("at.3.edit.system=hello", "at.3.edit.system"),
        ("step=0", "step"),
    ] {
        let (link, problems) = Link::parse(&format!("{bad}&clock=day"));
        assert_eq!(link.settings_at(99), Settings { clock: Clock::Day, ..Settings::default() });
        assert_eq!(problems.len(), 1, "{bad}");
        assert!(problems[0].to_string().starts_with(&format!("`{key}`")), "{}", problems[0]);
    }
}

#[test]
fn a_splice_fits_only_text_that_starts_like_its_own() {
    let splice = Splice::between("a red hat", "a blue hat").unwrap();
    assert_eq!(splice.apply("a red coat").as_deref(), Some("a blue coat"));
    assert_eq!(splice.apply("the old hat"), None);
    assert_eq!("9,0,x".parse::<Splice>().unwrap().apply("short"), None);
}

#[test]
fn a_link_past_the_limits_is_refused() {
    assert_eq!(Link::parse(&"seed=2&".repeat(5000)), (Link::default(), vec![Problem::TooLong]));
}

fn pair() -> impl Strategy<Value = String> {
    (0..FIELDS.len(), 1..5u32, any::<u32>()).prop_map(|(index, step, number)| {
        let field = &FIELDS[index];
        let value = match field.control {
            Control::Choice(all) => all[number as usize % all.len()].value.into(),
            Control::Whole { min, max } => u64::from(number).clamp(min, max).to_string(),
            Control::Number { .. } => (f64::from(number) / 997.0).to_string(),
            Control::Name => format!("tool_{number}"),
            Control::Names => format!("auto,,tool_{number}"),
            Control::Count { max } => (number as u64 % max).to_string(),
        };
        format!("at.{}.{}={value}", if field.can_change_mid_run() { step } else { 1 }, field.key)
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_link_survives_being_written_and_read(
        pairs in prop::collection::vec(pair(), 0..12),
        old in "(?s).{0,20}",
        new in "(?s).{0,20}",
    ) {
        let mut link = clean(&pairs.join("&"));
        link.set_edit(3, lab_trace::Source::Result(2), Splice::between(&old, &new));
        prop_assert_eq!(clean(&link.to_string()), link);
    }

    #[test]
    fn a_splice_turns_the_old_text_into_the_new(old in "[ab茶🙂]{0,8}", new in "[ab茶🙂]{0,8}") {
        let edited = Splice::between(&old, &new).map_or(Some(old.clone()), |splice| splice.apply(&old));
        prop_assert_eq!(edited, Some(new));
    }

    #[test]
    fn whatever_is_kept_of_any_text_is_a_clean_link(
        words in prop::collection::vec(
            select(&["at.", "3", ".", "edit.", "system", "seed", "=", "&", ",", "%", "#", "茶"][..]),
            0..16,
        ),
    ) {
        let (link, _) = Link::parse(&words.concat());
        prop_assert_eq!(clean(&link.to_string()), link);
    }
}

#[test]
fn a_frame_survives_the_address_and_a_named_control_outranks_all() {
    let link = clean(
        "lesson=%E8%AF%BE&page=2&hide=All,%20tokens&lock=clock&show=mask,edit&mode=embed&seed=3",
    );
    assert_eq!(clean(&link.to_string()), link);
    assert_eq!(link.run_only().to_string(), "seed=3");
    let access = ["seed", "clock", "mask"].map(|key| link.frame.access(key));
    assert_eq!(access, [Access::Hidden, Access::Locked, Access::Open]);
    assert!(!link.frame.shows(Panel::Tokens) && link.frame.shows(Panel::Figures));
    assert!(Link::parse("lock=clock,clok").1[0].to_string().contains("clok"));
}

#[test]
fn an_address_inside_a_value_is_just_text() {
    let (link, problems) = Link::parse("clock=second&at.1.edit.system=0,0,See https://x.test/#top");
    assert_eq!((problems, link.settings_at(1).clock.to_string()), (vec![], "second".into()));
    assert_eq!(link.edits()[0].splice.inserted, "See https://x.test/#top");
}
