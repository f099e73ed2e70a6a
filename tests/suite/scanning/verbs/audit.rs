//! No command takes a scanned table for an empty one.

use crate::support::{Desk, close};
use rgs::error::Result;
use rgs::expr::signature::Signature;
use rgs::model::Value;
use serde_json::Value as Json;

/// Iterations may stop a step apart.
const TOLERANCE: f64 = 1e-5;
/// What these give is rightly another thing for a scanned table, or at another time.
const ABOUT_THE_SESSION: [&str; 7] = ["names", "ls", "history", "clock", "quit", "scan", "load"];

/// Where an example finds its table.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Current,
    /// In `data=`, while another is current.
    Argument,
}

/// An example as the statement that makes its table, and the rest.
fn split(signature: &Signature) -> (&str, &str) {
    let makes_table = |line: &str| line.starts_with("load ") || line.starts_with("use ");
    let parts = signature.example.split_once('\n');
    let parts = parts.filter(|(first, _)| makes_table(first));
    parts.unwrap_or(("load credit", signature.example))
}

/// What the example shows last, or else the table that it leaves. `opener` is `load` or `scan`.
fn outcome(signature: &Signature, opener: &str, place: Place) -> Result<Json> {
    let (making, rest) = split(signature);
    let mut desk = Desk::after(&format!("{making}\nsave \"rows.parquet\""));
    desk.text(&format!("{opener} \"rows.parquet\""));
    let script = match place {
        Place::Current => rest.to_owned(),
        Place::Argument => format!("use table(other=1)\n{rest}, data=rows"),
    };
    desk.attempt(&script)?;
    let shown = desk.last_shown();
    let json = match shown.as_ref().map(Value::plain) {
        Some(Value::Model(model)) => {
            desk.session
                .state
                .variables
                .insert("shown".into(), Value::Model(model.clone()));
            desk.json("head(predict(shown, head(20, data=rows)))")
        }
        Some(Value::Table(table)) if table.is_scanned() => {
            desk.session.state.table = Some(table.clone());
            desk.json("head 100000")
        }
        Some(_) => rgs::render::json::render(&shown.unwrap(), &desk.session.context)?,
        None => desk.json("head 100000"),
    };
    Ok(serde_json::from_str(&json).unwrap())
}

fn are_alike(scanned: &Json, loaded: &Json) -> bool {
    match (scanned, loaded) {
        (Json::Number(a), Json::Number(b)) => {
            let tolerance = crate::support::Tolerance::relative(TOLERANCE).with_floor(1e-9);
            close(&[a.as_f64().unwrap()], &[b.as_f64().unwrap()], tolerance)
        }
        (Json::Array(a), Json::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| are_alike(a, b))
        }
        (Json::Object(a), Json::Object(b)) => {
            a.keys().eq(b.keys()) && a.iter().all(|(key, a)| are_alike(a, &b[key]))
        }
        _ => scanned == loaded,
    }
}

/// What is wrong with a command or a function on a scanned table, if anything.
fn fault(signature: &Signature, place: Place) -> Option<String> {
    match outcome(signature, "scan", place) {
        Ok(scanned) => match outcome(signature, "load", place) {
            Ok(loaded) if are_alike(&scanned, &loaded) => None,
            Ok(loaded) => Some(format!(
                "{:.300}\n  is not {:.300}",
                scanned.to_string(),
                loaded.to_string()
            )),
            Err(error) => Some(format!("it works, but on the loaded table {error}")),
        },
        Err(error) => {
            let offers_sample = error.hint.as_ref().is_some_and(|it| it.contains("sample"));
            let mut called = signature.example.split(|it: char| !it.is_alphanumeric());
            // A formula with a smooth is fitted by gam, unasked.
            let names_culprit = error.message.starts_with("gam ")
                || called.any(|word| !word.is_empty() && error.message.starts_with(word));
            let is_clear = offers_sample && names_culprit && error.message.contains("scanned");
            let fails_anyway = || {
                let loaded = outcome(signature, "load", place);
                place == Place::Argument && loaded.is_err()
            };
            (!is_clear && !fails_anyway()).then(|| format!("{error}; {:?}", error.hint))
        }
    }
}

fn audit(place: Place) {
    let mut faults = Vec::new();
    for signature in Desk::after("").session.signatures() {
        let takes_data = signature.params.iter().any(|param| param.name == "data");
        if ABOUT_THE_SESSION.contains(&signature.name) || (place == Place::Argument && !takes_data)
        {
            continue;
        }
        faults.extend(fault(signature, place).map(|it| format!("{}: {it}", signature.name)));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn every_example_gives_the_loaded_result_or_offers_a_sample() {
    audit(Place::Current);
}

#[test]
fn so_does_every_example_with_the_table_as_its_data() {
    audit(Place::Argument);
}
