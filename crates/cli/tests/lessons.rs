use std::fs;
use std::path::Path;
use std::process::{Command, Output};

const LESSONS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../content/lessons");

fn prove(file: &Path) -> Output {
    Command::new(env!("CARGO_BIN_EXE_contextlab"))
        .arg("lesson")
        .arg(file)
        .output()
        .expect("it runs")
}

/// With a seed of its own in every run, so that no goal rests on the luck of the usual seeds.
fn reseeded(name: &str, seed: u64) -> Output {
    let text = fs::read_to_string(Path::new(LESSONS).join(name)).expect("a lesson");
    let reseed = |page: &str| match page.contains("[goal]") {
        true => page.replacen("\"\ncontrols", &format!("&seed={seed}\"\ncontrols"), 1),
        false => page.into(),
    };
    let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    fs::write(&file, text.split_inclusive("\n## ").map(reseed).collect::<String>()).expect("room");
    prove(&file)
}

#[test]
fn in_every_exercise_the_start_and_a_wrong_answer_fail_and_the_solution_passes() {
    let index = fs::read_to_string(Path::new(LESSONS).join("index.txt")).unwrap();
    for seed in [1, 7001] {
        let mut report = String::new();
        for name in index.lines() {
            let output = reseeded(name, seed);
            report += &String::from_utf8_lossy(&output.stdout);
            assert!(output.status.success(), "{report}");
        }
        let exercises = report.matches("start fails").count();
        assert!(exercises >= 14);
        assert_eq!(report.matches("wrong answer fails").count(), exercises);
    }
    assert!(prove(&Path::new(LESSONS).join("example.md")).status.success());
}

#[test]
fn an_exercise_that_cannot_be_solved_is_reported() {
    let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join("unsolvable.md");
    let example = fs::read_to_string(Path::new(LESSONS).join("example.md")).unwrap();
    fs::write(&file, example.replace("hit_rate = 0.95", "hit_rate = 0.999")).unwrap();
    let output = prove(&file);
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stdout).contains("FAULT solution fails"));
}
