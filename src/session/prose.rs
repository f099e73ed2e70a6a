//! A script as passages of prose and statements, and the values that prose quotes.

use super::Session;
use crate::error::{Error, Result, Span};
use crate::render::{Digits, inline, markdown};
use crate::syntax::{Statement, StatementKind, parse_expression};
use crate::words::listed;

fn is_prose(statement: &Statement) -> bool {
    matches!(statement.kind, StatementKind::Prose(_))
}

pub enum Passage<'a> {
    Prose(&'a [Statement]),
    Code(&'a [Statement]),
}

pub fn passages(statements: &[Statement]) -> impl Iterator<Item = Passage<'_>> {
    statements
        .chunk_by(|a, b| is_prose(a) == is_prose(b))
        .map(|run| {
            if is_prose(&run[0]) {
                Passage::Prose(run)
            } else {
                Passage::Code(run)
            }
        })
}

impl Session {
    /// Markdown, with each `{expression}` replaced by its value. Code and `\{` are left alone.
    pub fn prose(&mut self, lines: &[Statement]) -> Result<String> {
        let (mut text, mut previous_end, mut is_fenced) = (String::new(), None, false);
        for Statement { kind, span } in lines {
            let StatementKind::Prose(line) = kind else {
                continue;
            };
            // An empty line in the script ends a paragraph too.
            text.extend(
                previous_end
                    .filter(|&end| {
                        span.source.text[end..span.range.start]
                            .matches('\n')
                            .count()
                            > 1
                    })
                    .map(|_| '\n'),
            );
            is_fenced ^= line.starts_with("```");
            text += &if is_fenced || line.starts_with("```") {
                line.clone()
            } else {
                self.quote_values(line, span)?
            };
            text.push('\n');
            previous_end = Some(span.range.end);
        }
        Ok(text)
    }

    fn quote_values(&mut self, line: &str, span: &Span) -> Result<String> {
        let (mut text, mut at, mut is_code) = (String::new(), 0, false);
        while let Some(character) = line[at..].chars().next() {
            is_code ^= character == '`';
            let close = line[at..].find('}').filter(|_| {
                character == '{' && !is_code && !line[..at].ends_with(['\\', '^', '_'])
            });
            let Some((length, expr)) = close.and_then(|close| {
                Some((
                    close + 1,
                    parse_expression("prose", &line[at + 1..at + close]).ok()?,
                ))
            }) else {
                text.push(character);
                at += character.len_utf8();
                continue;
            };
            let start = span.range.end - line.len() + at;
            let place = Span {
                source: span.source.clone(),
                range: start..start + length,
            };
            // On a copy, so that quoting a value changes neither the last model nor the random stream.
            let value = self
                .clone()
                .with_locals(Vec::new(), |session| session.vector(&expr))
                .map_err(|error| Error {
                    span: Some(place),
                    ..error
                })?;
            let digits = Digits(Some(self.state.digits.in_tables()));
            text += &markdown::escape(&listed(
                (0..value.len()).map(|index| inline(&value.element(index), digits)),
            ));
            at += length;
        }
        Ok(text)
    }
}
