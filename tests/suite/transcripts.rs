//! What users read, kept as snapshots. After a deliberate change: `INSTA_UPDATE=always cargo test --release`.

use crate::support::{Desk, explain, project};

/// Each line of the file with its output or its error.
fn transcript(name: &str) -> String {
    let (script, mut desk) = (
        std::fs::read_to_string(project(&format!("tests/transcripts/{name}.rgs"))).unwrap(),
        Desk::after(""),
    );
    let step = |line: &str| {
        format!(
            "rgs> {line}\n{}\n",
            desk.attempt(line).unwrap_or_else(|error| explain(&error))
        )
    };
    script.lines().map(step).collect()
}

#[test]
fn results() {
    let text = transcript("results");
    assert!(
        !text.contains("error: ")
            && text
                .lines()
                .all(|line| line.starts_with("rgs>") || line.chars().count() <= 80)
    );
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
