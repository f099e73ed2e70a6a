//! `rgs --check`, which gives each fault on a line that editors can read.

use super::arguments::Arguments;
use super::console::Console;
use super::platform::expand;
use crate::commands::SECTIONS;
use crate::error::{Error, Result, Source, Span};
use crate::render::errors::line_breaks;
use crate::render::one_line;
use crate::session::{Linter, read_piped_script, read_script};
use crate::table::read;
use std::collections::HashSet;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

pub fn check(arguments: &Arguments, files: &[PathBuf], console: &Console) -> Result<ExitCode> {
    let typed = arguments.file.iter().chain(files);
    let mut files: Vec<PathBuf> = typed.flat_map(|it| expand(it)).collect();
    if files.is_empty() && arguments.texts.is_empty() {
        if std::io::stdin().is_terminal() {
            refuse!("--check needs a script"; "write rgs --check FILE.rgs");
        }
        files.push(read::STANDARD_STREAM.into());
    }
    let faults = |scripts: &[Arc<Source>], folder: &Path| {
        let mut linter = Linter::new(&SECTIONS, folder);
        arguments.preamble.assume(&mut linter);
        lines(&linter.faults(scripts))
    };
    let texts = arguments.texts.iter().map(|text| Source::new("-e", text));
    let mut found = faults(&texts.collect::<Vec<_>>(), Path::new(""));
    for file in &files {
        match read(file) {
            Ok(script) => found.extend(faults(&[script], file.parent().unwrap_or(file))),
            Err(error) => found.push(line(&file.display().to_string(), &error)),
        }
    }
    // Several scripts may source the same one.
    let mut seen = HashSet::new();
    found.retain(|line| seen.insert(line.clone()));
    if found.is_empty() {
        return Ok(ExitCode::SUCCESS);
    }
    console.aside(&found.concat());
    Ok(ExitCode::FAILURE)
}

fn read(file: &Path) -> Result<Arc<Source>> {
    if file == Path::new(read::STANDARD_STREAM) {
        return read_piped_script();
    }
    read_script(file)
}

fn lines(errors: &[Error]) -> Vec<String> {
    let mut cursor = Cursor::default();
    let placed = |error: &Error| match &error.span {
        Some(span) => line(&cursor.place_of(span), error),
        None => line("rgs", error),
    };
    errors.iter().map(placed).collect()
}

/// As compilers write it. A hint's indented lines are statements, and any after them are notes.
fn line(place: &str, error: &Error) -> String {
    let mut text = format!("{place}: error: {}", error.message);
    let mut follows_a_statement = false;
    for (index, part) in error.hint.iter().flat_map(|it| it.lines()).enumerate() {
        let statement = part.strip_prefix("  ");
        text += &match statement {
            Some(statement) if follows_a_statement => format!("; {statement}"),
            Some(statement) => format!(": {statement}"),
            None if index == 0 => format!("; {part}"),
            None => format!(" ({part})"),
        };
        follows_a_statement = statement.is_some();
    }
    one_line(&text) + "\n"
}

/// Counts lines on from the last place, so that many faults take one pass over their script.
#[derive(Default)]
struct Cursor {
    last: Option<Span>,
    lines_before: usize,
}

impl Cursor {
    fn place_of(&mut self, span: &Span) -> String {
        let (text, start) = (&span.source.text, span.range.start);
        let is_earlier =
            |it: &Span| Arc::ptr_eq(&it.source, &span.source) && it.range.start <= start;
        let (from, lines_before) = match self.last.replace(span.clone()).filter(is_earlier) {
            Some(last) => (last.range.start, self.lines_before),
            None => (0, 0),
        };
        self.lines_before = lines_before + line_breaks(&text[from..start]);
        let line_start = text[..start].rfind(['\n', '\r']).map_or(0, |at| at + 1);
        let column = text[line_start..start].chars().count() + 1;
        format!("{}:{}:{column}", span.source.name, self.lines_before + 1)
    }
}
