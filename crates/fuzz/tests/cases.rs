use std::fs;
use std::path::Path;

/// The fuzzer's starting points, and all that it has found.
#[test]
fn every_case_passes_its_target() {
    for (name, check) in lab_fuzz::TARGETS {
        let files =
            fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("cases").join(name)).unwrap();
        for path in files.map(|file| file.unwrap().path()) {
            println!("{}", path.display());
            check(&fs::read(path).unwrap());
        }
    }
}
