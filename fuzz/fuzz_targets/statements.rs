//! Any text, checked and then run as a script.

#![no_main]

use libfuzzer_sys::fuzz_target;
use rgs::commands::SECTIONS;
use rgs::error::Source;
use rgs::session::{Linter, Session};
use rgs_fuzz::sandbox::{run, session, shown};
use std::path::Path;

const SETUP: &str = "load credit; use head(24); m = Balance ~ Rating + Student";

thread_local! {
    static START: Session = session(SETUP);
}

fuzz_target!(|text: &str| {
    let source = Source::new("fuzz", text);
    run(START.with(Session::clone), &source);
    for fault in Linter::new(&SECTIONS, Path::new("")).faults(&[source]) {
        shown::<()>(Err(fault));
    }
});
