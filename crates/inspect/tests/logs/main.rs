mod agents;
mod containers;
mod diagnosis;
mod round_trip;
mod scale;

use lab_inspect::{Inspector, LogError, Reader};
use lab_trace::{Cause, Inquiry, Inspection, Trace};
use serde_json::Value;

fn read(files: &[&[u8]], chunk: usize) -> Result<Inspector, LogError> {
    let mut reader = Reader::default();
    for file in files {
        reader.open("log")?;
        file.chunks(chunk).try_for_each(|bytes| reader.feed(bytes))?;
    }
    reader.finish().map(Inspector::new)
}

fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

fn open(records: &[Value]) -> Inspector {
    read(&[lines(records).as_bytes()], usize::MAX).expect("a log")
}

fn inspect(inspector: &mut Inspector) -> (Trace, Inspection) {
    let analysis = inspector.inspect(&Inquiry::default());
    (analysis.trace.clone(), analysis.inspection.clone())
}

fn findings(records: &[Value]) -> Vec<(Cause, Vec<u32>)> {
    inspect(&mut open(records)).1.findings.into_iter().map(|it| (it.cause, it.requests)).collect()
}
