//! A script as passages of prose and statements, and the values that prose quotes.

use super::types::Session;
use crate::error::{Error, Result, Span};
use crate::render::{Digits, inline, markdown};
use crate::syntax::{Expr, Statement, StatementKind, parse_expression};
use crate::words::listed;

pub enum Passage<'a> {
    Prose(&'a [Statement]),
    Code(&'a [Statement]),
}

impl<'a> Passage<'a> {
    fn of(run: &'a [Statement]) -> Self {
        if is_prose(&run[0]) {
            Self::Prose(run)
        } else {
            Self::Code(run)
        }
    }
}

fn is_prose(statement: &Statement) -> bool {
    matches!(statement.kind, StatementKind::Prose(_))
}

pub fn passages(statements: &[Statement]) -> impl Iterator<Item = Passage<'_>> {
    statements
        .chunk_by(|a, b| is_prose(a) == is_prose(b))
        .map(Passage::of)
}

impl Session {
    /// Markdown, with each `{expression}` replaced by its value. Code and `\{` are left alone.
    pub fn prose(&mut self, lines: &[Statement]) -> Result<String> {
        let mut text = String::new();
        let mut previous: Option<&Span> = None;
        let mut is_fenced = false;
        for Statement { kind, span } in lines {
            let StatementKind::Prose(line) = kind else {
                continue;
            };
            // An empty line in the script ends a paragraph too.
            if previous.is_some_and(|previous| has_empty_line_between(previous, span)) {
                text.push('\n');
            }
            let is_fence = line.starts_with("```");
            is_fenced ^= is_fence;
            if is_fenced || is_fence {
                text += line;
            } else {
                text += &self.quote_values(line, span)?;
            }
            text.push('\n');
            previous = Some(span);
        }
        Ok(text)
    }

    fn quote_values(&self, line: &str, span: &Span) -> Result<String> {
        let line_start = span.range.end - line.len();
        let mut text = String::new();
        let mut position = 0;
        let mut is_code = false;
        while let Some(character) = line[position..].chars().next() {
            is_code ^= character == '`';
            if !is_code && let Some((expr, end)) = braced_expression(line, position) {
                let place = Span::new(&span.source, line_start + position..line_start + end);
                text += &self.quote(&expr, place)?;
                position = end;
            } else {
                text.push(character);
                position += character.len_utf8();
            }
        }
        Ok(text)
    }

    fn quote(&self, expr: &Expr, place: Span) -> Result<String> {
        // On a copy, so that quoting a value changes neither the last model nor the random stream.
        let outcome = self
            .clone()
            .with_locals(Vec::new(), |session| session.vector(expr));
        let values = outcome.map_err(|error| Error {
            span: Some(place),
            ..error
        })?;
        let digits = Digits(Some(self.state.digits.in_tables()));
        let items = (0..values.len()).map(|index| inline(&values.element(index), digits));
        Ok(markdown::escape(&listed(items)))
    }
}

fn has_empty_line_between(earlier: &Span, later: &Span) -> bool {
    let gap = &later.source.text[earlier.range.end..later.range.start];
    gap.matches('\n').count() > 1
}

/// The `{expression}` that opens at `start`, and where it ends. Braces after `^` and `_` are TeX's.
fn braced_expression(line: &str, start: usize) -> Option<(Expr, usize)> {
    if !line[start..].starts_with('{') || line[..start].ends_with(['\\', '^', '_']) {
        return None;
    }
    let close = start + line[start..].find('}')?;
    let expr = parse_expression("prose", &line[start + 1..close]).ok()?;
    Some((expr, close + 1))
}
