//! Damaged model files with a checksum that holds, opened and then asked questions.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use rgs::context::Context;
use rgs::error::Source;
use rgs::model_file::{checksum, read};
use rgs::session::Session;
use rgs_fuzz::json;
use rgs_fuzz::sandbox::{run, session, shown};
use serde_json::{Map, Value};

const SETUP: &str = concat!(
    "load \"",
    env!("CARGO_MANIFEST_DIR"),
    "/../tests/models/format-1/rows.parquet\"; rows = head(3)"
);
const QUESTIONS: &str = "m; predict m, rows; score m, rows; equation m; explain m; vcov m";

thread_local! {
    static START: Session = session(SETUP);
}

fn sealed(bytes: &[u8]) -> Option<Vec<u8>> {
    let mut file: Map<String, Value> = serde_json::from_slice(bytes).ok()?;
    file.insert("sha256".into(), checksum(&file).into());
    serde_json::to_vec(&file).ok()
}

fuzz_target!(|bytes: &[u8]| {
    let mut session = START.with(Session::clone);
    let file = sealed(bytes).unwrap_or_else(|| bytes.to_vec());
    if let Some(fit) = shown(read(&file, &Context::default())) {
        session.state.variables.insert("m".into(), fit.into());
        run(session, &Source::new("fuzz", QUESTIONS));
    }
});

fuzz_mutator!(
    |data: &mut [u8], size: usize, most_size: usize, seed: u32| {
        json::mutate(data, size, most_size, seed)
    }
);
