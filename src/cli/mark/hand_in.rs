//! Reads a hand-in's statements, as many of them as can be read.

use crate::error::{Error, ErrorKind, Form, Result, Source};
use crate::notebook;
use crate::syntax::tokens::{TokenKind, tokens};
use crate::syntax::{Statement, parse};
use crate::table::read;
use encoding_rs::{UTF_16BE, UTF_16LE};
use serde::{Deserialize, Serialize};
use std::path::Path;

/// Far more than anyone types, and little enough to read before any limit applies.
const MAX_MEGABYTES: u64 = 10;
/// No statement goes on for more lines outside its brackets, and each one costs another parse.
const MOST_CONTINUATIONS: usize = 100;
/// Those of rgs, which a pasted transcript has.
const PROMPTS: [&str; 2] = ["rgs> ", " ... "];

/// A script, or a code cell of a notebook.
#[derive(Serialize, Deserialize)]
pub struct Part {
    cell: Option<usize>,
    /// With `\n` for every line break.
    text: String,
}

pub struct Entry {
    pub cell: Option<usize>,
    /// From 1.
    line: usize,
    /// Or the syntax error in its place.
    pub statement: Result<Statement>,
}

impl Entry {
    pub fn place(&self) -> String {
        match self.cell {
            Some(cell) => format!("line {} of cell {cell}", self.line),
            None => format!("line {}", self.line),
        }
    }
}

pub fn with_hint(error: &Error) -> String {
    match &error.hint {
        Some(hint) => format!("{error}; {hint}"),
        None => error.message.clone(),
    }
}

pub fn read(path: &Path) -> Result<Vec<Part>> {
    let text = text_of(path)?;
    if !notebook::is_notebook(path, &text) {
        return Ok(vec![Part { cell: None, text }]);
    }
    let cells = notebook::cells(&text)?.into_iter();
    let code = cells.filter(|cell| matches!(cell.form, Form::Code));
    let parts: Vec<Part> = code
        .map(|cell| Part {
            cell: Some(cell.number),
            text: cell.text,
        })
        .collect();
    if parts.is_empty() {
        refuse!("it has no code");
    }
    if parts.iter().map(|it| it.text.len() as u64).sum::<u64>() > MAX_MEGABYTES * 1_000_000 {
        refuse!("its code is larger than {MAX_MEGABYTES} MB");
    }
    Ok(parts)
}

fn text_of(path: &Path) -> Result<String> {
    let found = path
        .metadata()
        .map_err(|cause| error!("it cannot be read: {cause}"))?;
    // A pipe might never end.
    if !found.is_file() {
        refuse!("it is not a plain file");
    }
    let most = if notebook::is_named_as_one(path) {
        notebook::MOST_MEGABYTES
    } else {
        MAX_MEGABYTES
    };
    if found.len() > most * 1_000_000 {
        refuse!("it is larger than {most} MB");
    }
    let bytes = read::read_file(path)?;
    let unmarked_utf16 = match bytes[..] {
        [1..0x80, 0, ..] => Some(UTF_16LE),
        [0, 1..0x80, ..] => Some(UTF_16BE),
        _ => None,
    };
    let text = read::decode(&bytes, unmarked_utf16, &mut Vec::new());
    if text.trim().is_empty() {
        refuse!("it is empty");
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// A syntax error costs its line, or the block in braces that it stands in. In a notebook it costs its
/// cell, as it did in Jupyter.
pub fn entries(part: &Part) -> Vec<Entry> {
    let cell = part.cell;
    let lines: Vec<Line> = lines_of(&part.text);
    let mut entries = Vec::new();
    let mut start = 0;
    while start < lines.len() {
        let rest = &lines[start..];
        match first_statements(rest) {
            Ok((statements, length)) => {
                entries.extend(statements.into_iter().map(|statement| Entry {
                    cell,
                    line: start + 1,
                    statement: Ok(statement),
                }));
                start += length;
            }
            Err(error) => {
                let length = rest[0].through_braces.unwrap_or(1);
                let lines_before = error.span.as_ref().map_or(0, |span| {
                    span.source.text[..span.range.start].matches('\n').count()
                });
                entries.push(Entry {
                    cell,
                    line: start + lines_before.min(length - 1) + 1,
                    statement: Err(error),
                });
                start += length;
            }
        }
    }
    if cell.is_some() && entries.iter().any(|entry| entry.statement.is_err()) {
        entries.retain(|entry| entry.statement.is_err());
    }
    entries
}

struct Line<'a> {
    text: &'a str,
    /// Its first token, unless that is a comment.
    opening: Option<&'a str>,
    /// How many lines, from this one, it takes until no bracket of any kind is open.
    through_brackets: Option<usize>,
    through_braces: Option<usize>,
}

fn lines_of(text: &str) -> Vec<Line<'_>> {
    let texts: Vec<&str> = text.lines().map(without_prompt).collect();
    let brackets = lengths_to_close(&texts, "([{", ")]}");
    let braces = lengths_to_close(&texts, "{", "}");
    let lines = texts.into_iter().enumerate().map(|(index, text)| {
        let first = tokens(text).find(|token| token.kind != TokenKind::Comment);
        Line {
            text,
            opening: first.map(|token| &text[token.range]),
            through_brackets: brackets[index],
            through_braces: braces[index],
        }
    });
    lines.collect()
}

fn without_prompt(line: &str) -> &str {
    let mut stripped = PROMPTS.iter().filter_map(|it| line.strip_prefix(it));
    stripped.next().unwrap_or(line)
}

/// For each line, how many it takes until as many symbols have closed as have opened.
fn lengths_to_close(lines: &[&str], opening: &str, closing: &str) -> Vec<Option<usize>> {
    let mut lengths = vec![None; lines.len()];
    // Each with the depth before it, which rises towards the last.
    let mut waiting: Vec<(usize, isize)> = Vec::new();
    let mut depth = 0;
    for (index, line) in lines.iter().enumerate() {
        let count = |symbols: &str| {
            let is_one = |kind| matches!(kind, TokenKind::Symbol(it) if symbols.contains(it));
            tokens(line).filter(|token| is_one(token.kind)).count() as isize
        };
        waiting.push((index, depth));
        depth += count(opening) - count(closing);
        while let Some((start, _)) = waiting.pop_if(|(_, before)| depth <= *before) {
            lengths[start] = Some(index + 1 - start);
        }
    }
    lengths
}

/// The statements that start on the first line, and the number of lines that they take.
fn first_statements(lines: &[Line]) -> Result<(Vec<Statement>, usize)> {
    if lines[0].opening.is_none() {
        return Ok((Vec::new(), 1));
    }
    // Its colon would join it to the next line.
    if is_heading(lines[0].text) {
        refuse!("this is a heading, and not a statement"; "start a line of prose with #");
    }
    let mut length = 0;
    for _ in 0..MOST_CONTINUATIONS {
        let Some(more) = lines.get(length).and_then(|line| line.through_brackets) else {
            break;
        };
        length += more;
        let next = lines[length..].iter().find_map(|line| line.opening);
        if matches!(next, Some("else" | "{")) && is_awaited(&lines[0]) {
            continue;
        }
        match parse_lines(&lines[..length]) {
            Ok(statements) => return Ok((statements, length)),
            Err(error) if error.kind == ErrorKind::Incomplete => {}
            Err(error) => return Err(error),
        }
    }
    Ok((parse_lines(&lines[..1])?, 1))
}

/// Whether a later line may bring this one's `else` or its block.
fn is_awaited(first: &Line) -> bool {
    let mut words = tokens(first.text).map(|token| &first.text[token.range]);
    words.any(|word| matches!(word, "if" | "exercise"))
}

/// Such as `Question 1:`.
fn is_heading(line: &str) -> bool {
    line.trim_end().ends_with(':') && !line.contains(['~', '=', ',', '(', '#'])
}

fn parse_lines(lines: &[Line]) -> Result<Vec<Statement>> {
    let texts: Vec<&str> = lines.iter().map(|line| line.text).collect();
    parse(&Source::new("hand-in", texts.join("\n")))
}

#[cfg(test)]
mod tests {
    use super::{Part, entries};

    /// The lines on which statements start, and those with errors.
    fn lines(text: &str) -> (Vec<usize>, Vec<usize>) {
        let text = text.to_owned();
        let (good, bad): (Vec<_>, Vec<_>) = entries(&Part { cell: None, text })
            .into_iter()
            .partition(|entry| entry.statement.is_ok());
        let numbers = |entries: Vec<super::Entry>| entries.iter().map(|it| it.line).collect();
        (numbers(good), numbers(bad))
    }

    #[test]
    fn statements_of_several_lines_stay_whole() {
        let text = "m = y ~ x +\n\n  z\nif a {\n b\n}\n# no\nelse\n{ c }\nf(1,\n 2); g\nexercise 'q'\n{ assert a }";
        assert_eq!(lines(text), (vec![1, 4, 10, 10, 12], vec![]));
    }

    #[test]
    fn a_bad_line_costs_only_itself() {
        for bad in [
            "x = (1", "x = 1)", "x <- 1", "x = 'a", "x = 1 +", "x =", "if a {", "}", "1 2",
        ] {
            let text = format!("a = 1\n{bad}\nb = 2\nc = (3)");
            assert_eq!(lines(&text), (vec![1, 3, 4], vec![2]), "{bad}");
        }
    }

    #[test]
    fn a_heading_is_at_fault_itself_and_prompts_are_not() {
        assert_eq!(lines("Question 1:\na = 1"), (vec![2], vec![1]));
        assert_eq!(
            lines("rgs> a = (1 +\n ... 2)\nrgs> b = 2"),
            (vec![1, 3], vec![])
        );
    }

    #[test]
    fn the_rest_of_a_bad_block_does_not_run_by_itself() {
        let text = "function f(x) {\n  m = 1\n  (2 2\n}\nb = 2";
        assert_eq!(lines(text).0, [5]);
    }
}
