//! Damaged notebooks, read as scripts, with their prose and their code.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use rgs::notebook::script;
use rgs::session::{Passage, Session, passages};
use rgs_fuzz::json;
use rgs_fuzz::sandbox::{run, session, shown};

thread_local! {
    static START: Session = session("");
}

fuzz_target!(|text: &str| {
    let mut session = START.with(Session::clone);
    let Some(source) = shown(script("fuzz.ipynb".into(), text.into())) else {
        return;
    };
    run(session.clone(), &source);
    let statements = shown(session.parse(&source)).unwrap_or_default();
    for passage in passages(&statements) {
        if let Passage::Prose(lines) = passage {
            shown(session.narrate(lines));
        }
    }
});

fuzz_mutator!(
    |data: &mut [u8], size: usize, most_size: usize, seed: u32| {
        json::mutate(data, size, most_size, seed)
    }
);
