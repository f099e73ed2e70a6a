//! What users read, kept as snapshots. After a deliberate change:
//! `INSTA_UPDATE=always cargo test --release`.

use crate::support::{Desk, assert_fits_screen, explain, read_project_file};

/// Each line of the file with its output or its error.
fn transcript(name: &str) -> String {
    let script = read_project_file(&format!("tests/transcripts/{name}.rgs"));
    let mut desk = Desk::after("");
    let mut transcript = String::new();
    for line in script.lines() {
        let output = desk.attempt(line).unwrap_or_else(|error| explain(&error));
        transcript += &format!("rgs> {line}\n{output}\n");
    }
    transcript
}

#[test]
fn results() {
    let text = transcript("results");
    assert!(!text.contains("error: "), "{text}");
    for output in text.lines().filter(|line| !line.starts_with("rgs>")) {
        assert_fits_screen(output);
    }
    insta::assert_snapshot!(text);
}

#[test]
fn errors() {
    let text = transcript("errors");
    assert_eq!(
        text.matches("\nerror: ").count(),
        text.matches("\nhelp: ").count(),
        "every error offers a fix"
    );
    insta::assert_snapshot!(text);
}
