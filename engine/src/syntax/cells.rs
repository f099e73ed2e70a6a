//! What a notebook holds besides rgs: Markdown, and IPython's own kinds of line.

use super::ast::{Statement, StatementKind};
use crate::error::{Error, Source, Span};
use std::sync::Arc;

const NO_SHELL: &str = "rgs runs no shell commands: use a terminal. To negate, write not";

/// A Markdown cell, as the lines of prose that a script would have.
pub fn prose_of(source: &Arc<Source>) -> Vec<Statement> {
    let statements = lines(source).map(|span| Statement {
        kind: StatementKind::Prose(span.text().to_owned()),
        span,
    });
    statements.collect()
}

fn lines(source: &Arc<Source>) -> impl Iterator<Item = Span> {
    let mut start = 0;
    source.text.split('\n').map(move |line| {
        let span = Span::new(source, start..start + line.len());
        start += line.len() + 1;
        span
    })
}

/// The cause of a syntax error, if that is a `%magic` or a `!shell` line.
pub fn blame_ipython(error: Error, source: &Arc<Source>) -> Error {
    let at = error.span.as_ref().map_or(0, |span| span.range.start);
    for line in lines(source).take_while(|line| line.range.start <= at) {
        let word = line.text().split_whitespace().next().unwrap_or_default();
        let is_faulty = at <= line.range.end;
        // `%%` speaks for the rest of its cell, and `%in%` is R's.
        if follows(word, "%%") || (is_faulty && follows(word, "%") && !word[1..].contains('%')) {
            return error!("this is a magic of IPython's, and rgs has none"; "remove the line")
                .at(&line);
        }
        if is_faulty && follows(word, "!") && !word.contains('(') {
            return error!("this is a shell command"; "{NO_SHELL}").at(&line);
        }
    }
    error
}

/// `!ls` reads as a negation, and so fails only when it runs.
pub fn hint_at_shell(error: Error, statement: &Span) -> Error {
    if follows(statement.text(), "!") && !error.is_slip() {
        return error.hint(NO_SHELL);
    }
    error
}

fn follows(text: &str, sign: &str) -> bool {
    text.strip_prefix(sign)
        .is_some_and(|rest| rest.starts_with(char::is_alphabetic))
}
