//! Any bytes, read as delimited text and then shown.

#![no_main]

use libfuzzer_sys::fuzz_target;
use rgs::context::Context;
use rgs::error::Source;
use rgs::session::Session;
use rgs::table::read::{Format, Input, Options, Unpacked, parse};
use rgs_fuzz::sandbox::{run, session, shown};

thread_local! {
    static START: Session = session("");
}

/// By the input's length, which leaves every byte to the text. Most lengths give none.
fn options(length: usize) -> Options {
    let mut options = Options::default();
    match length % 16 {
        0 => options.header = Some(false),
        1 => options.skip = Some(1),
        2 => options.units = Some(1),
        3 => options.quotes = Some(false),
        _ => {}
    }
    options
}

fuzz_target!(|bytes: &[u8]| {
    let mut session = START.with(Session::clone);
    let file = Unpacked {
        input: Input::Memory(bytes.to_vec().into()),
        format: Format::Text,
        notes: Vec::new(),
    };
    if let Some(loaded) = shown(parse(&file, &options(bytes.len()), &Context::default())) {
        session.state.table = Some(loaded.table);
        run(session, &Source::new("fuzz", "head(2)"));
    }
});
