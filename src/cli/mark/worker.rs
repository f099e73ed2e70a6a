//! The process that runs one hand-in. Its standard output carries only events: sessions show nothing.

use super::attempt::Attempt;
use super::hand_in::Part;
use super::key;
use super::limits::{Gauge, ask_system_to_enforce};
use super::protocol::{Brief, Event};
use crate::context::limit_memory;
use crate::error::Result;
use crate::notebook;
use crate::table::confinement::confine;
use serde::de::DeserializeOwned;
use std::io::{self, Write};
use std::mem::take;

pub fn work() -> Result<()> {
    let mut brief: Brief = receive()?;
    let parts: Vec<Part> = receive()?;
    end_with_the_marker()?;
    confine(take(&mut brief.key_grant), take(&mut brief.hand_in_grant));

    let source = notebook::script(take(&mut brief.key_name), take(&mut brief.key_text))?;
    let questions = match key::pose(&source, &brief.folder, brief.rubrics.len()) {
        Ok(questions) if questions.len() == brief.rubrics.len() => questions,
        outcome => {
            let message = outcome.err().map(|error| error.message);
            report(&Event::KeyFailed(
                message.unwrap_or_else(|| "it posed other exercises".into()),
            ));
            return Ok(());
        }
    };

    limit_memory(brief.limits.bytes);
    ask_system_to_enforce(&brief.limits);
    let bytes_held = Gauge::of(std::process::id()).bytes_held();
    report(&Event::Started { bytes_held });
    Attempt::new(&brief, &questions, report).run(&parts);
    report(&Event::Finished);
    Ok(())
}

fn receive<T: DeserializeOwned>() -> Result<T> {
    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    serde_json::from_str(&line)
        .map_err(|_| error!("this is a part of rgs mark"; "write rgs mark KEY HANDIN…"))
}

/// The marker holds standard input open for as long as it lives.
fn end_with_the_marker() -> Result<()> {
    std::thread::Builder::new().spawn(|| {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        std::process::exit(1);
    })?;
    Ok(())
}

fn report(event: &Event) {
    // It fails only once the marker has gone, and this process then ends too.
    if let Ok(line) = serde_json::to_string(event) {
        let _ = writeln!(io::stdout(), "{line}");
    }
}
