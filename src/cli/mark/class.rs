//! Checks the key, marks the hand-ins one after another, and writes the marks.

use super::protocol::{Brief, Limits};
use super::supervisor::{Outcome, supervise};
use super::{data, hand_in, key, solutions};
use crate::cli::arguments::MarkArguments;
use crate::cli::console::Console;
use crate::cli::platform::expand;
use crate::context::Context;
use crate::error::Result;
use crate::lessons;
use crate::render::one_line;
use crate::session::{Output, read_script};
use crate::table::confinement::{Grant, recording};
use crate::table::{Table, Vector, write};
use crate::words::counted;
use std::path::{Path, PathBuf};
use std::time::Instant;

pub fn mark(arguments: &MarkArguments, console: &Console) -> Result<()> {
    let files: Vec<PathBuf> = arguments
        .hand_ins
        .iter()
        .flat_map(|it| expand(it))
        .collect();
    let brief = check_key(arguments, &files, console)?;
    let exercises = brief.rubrics.len();
    let mut marks = Vec::new();
    let outcome = files.iter().try_for_each(|file| {
        marks.push(mark_one(file, &brief, console)?);
        Ok(())
    });
    // A failure of the marker's own does not lose the marks given before it.
    if outcome.is_ok() || !marks.is_empty() {
        console.write(&as_csv(&files, &marks, exercises)?)?;
    }
    outcome
}

fn mark_one(file: &Path, brief: &Brief, console: &Console) -> Result<Vec<bool>> {
    let (passed, remarks): (Vec<bool>, _) = match hand_in::read(file) {
        Ok(parts) => {
            let outcome = supervise(brief, &parts)?;
            let passed = outcome.faults.iter().map(Option::is_none).collect();
            (passed, remarks(&outcome))
        }
        Err(error) => (
            vec![false; brief.rubrics.len()],
            vec![hand_in::with_hint(&error)],
        ),
    };
    tell(console, &file.to_string_lossy(), &passed, &remarks);
    Ok(passed)
}

fn check_key(arguments: &MarkArguments, files: &[PathBuf], console: &Console) -> Result<Brief> {
    let path = &arguments.key;
    let source = lessons::in_place_of(path).map_or_else(|| read_script(path), Ok)?;
    let folder = path.parent().unwrap_or(path).to_owned();
    let mut read_openly = Grant::default();
    let questions = recording(&mut read_openly, || key::pose(&source, &folder, usize::MAX))?;
    if questions.is_empty() {
        refuse!("{} has no exercises", source.name; "the key comes first: rgs mark KEY HANDIN…; for a notebook without checks, the key is its sheet");
    }
    let started = Instant::now();
    let findings = solutions::check(&questions)?;
    let limits = Limits {
        time: arguments.timeout,
        // Each check has just run several times, and runs about twice for a hand-in.
        time_to_judge: started.elapsed(),
        bytes: u64::from(arguments.memory) * 1_000_000,
    };
    for caution in findings.cautions {
        console.receipt(&[format!("caution: {caution}")]);
    }

    read_openly.extend(findings.read_by_solutions);
    read_openly.extend(data::built_in());
    let mut key_grant = findings.read_by_checks;
    key_grant.extend(read_openly.clone());
    let hand_in_grant = given(read_openly.only_data(), &key_grant, arguments, files)?;
    // The checks may take another way through a hand-in's answer than through the solution.
    key_grant.extend(hand_in_grant.clone());
    Ok(Brief {
        key_name: source.name.clone(),
        key_text: source.text.clone(),
        folder,
        rubrics: findings.rubrics,
        key_grant,
        hand_in_grant,
        limits,
    })
}

/// What the key loads in the open, and what the lecturer allows.
fn given(
    mut grant: Grant,
    key_grant: &Grant,
    arguments: &MarkArguments,
    files: &[PathBuf],
) -> Result<Grant> {
    let scripts = data::targets(files.iter().chain([&arguments.key]));
    let private = &key_grant.targets() - &grant.targets();
    for path in &arguments.allow {
        grant.extend(data::allowed(path, &scripts, &private)?);
    }
    grant.withhold(&scripts);
    Ok(grant)
}

fn remarks(outcome: &Outcome) -> Vec<String> {
    let errors = outcome.errors.iter();
    let mut remarks: Vec<String> = errors
        .map(|(place, message)| format!("{place}: {message}"))
        .collect();
    if outcome.errors_left_out > 0 {
        remarks.push(format!(
            "and {}",
            counted(outcome.errors_left_out, "more error")
        ));
    }
    remarks.extend(outcome.stop.clone());
    for (fault, number) in outcome.faults.iter().zip(1..) {
        remarks.extend(fault.iter().map(|why| format!("exercise {number}: {why}")));
    }
    remarks
}

/// Only the headline starts at the margin, so that a hand-in's text cannot pass for one.
fn tell(console: &Console, name: &str, passed: &[bool], remarks: &[String]) {
    let screen = console.error_screen();
    let mut lines = vec![format!(
        "{}: {} of {}",
        one_line(name),
        total(passed),
        passed.len()
    )];
    for remark in remarks {
        lines.extend(screen.wrap(&one_line(remark), "  ", "    "));
    }
    console.aside(&(lines.join("\n") + "\n"));
}

fn total(passed: &[bool]) -> usize {
    passed.iter().filter(|&&is_right| is_right).count()
}

/// The files after the last that has marks get missing values.
fn as_csv(files: &[PathBuf], marks: &[Vec<bool>], exercises: usize) -> Result<String> {
    let names = files.iter().map(|file| file.to_string_lossy());
    let mut columns = vec![("file".to_owned(), Vector::texts(names))];
    let column = |mark: &dyn Fn(&[bool]) -> usize| {
        let rows = (0..files.len()).map(|index| marks.get(index));
        Vector::wholes(rows.map(|row| row.map(|row| mark(row) as i64)))
    };
    for exercise in 0..exercises {
        let passed = column(&|row| usize::from(row[exercise]));
        columns.push((format!("exercise{}", exercise + 1), passed));
    }
    columns.push(("total".to_owned(), column(&total)));
    let writer = write::writer_for("csv").expect("save writes CSV");
    let mut bytes = Vec::new();
    writer(&Table::new(columns)?, &mut bytes, &Context::default())?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_file_that_was_not_reached_gets_no_marks_rather_than_zeros() {
        let csv = super::as_csv(&["a".into(), "b".into()], &[vec![true]], 1).unwrap();
        assert_eq!(csv, "file,exercise1,total\na,1,1\nb,NA,NA\n");
    }
}
