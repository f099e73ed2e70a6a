//! Help while a cell is typed: completion, inspection, and whether it is finished.

use super::bundle::Bundle;
use crate::cli::completion::{Completion, callee_at_end, complete, last_statement};
use crate::error::{ErrorKind, Result, Source};
use crate::render::{Digits, inline, report_of};
use crate::report::Report;
use crate::session::Session;
use crate::syntax::tokens::{TokenKind, tokens};
use crate::syntax::{parse, parse_expression, text_as_typed};
use rustyline::completion::FilenameCompleter;
use serde_json::{Value as Json, json};

const INDENT: &str = "  ";

/// The protocol counts code points, where Rust counts bytes.
pub fn before_cursor<'a>(code: &'a str, cursor: &Json) -> &'a str {
    let place = cursor
        .as_u64()
        .and_then(|at| code.char_indices().nth(at as usize));
    &code[..place.map_or(code.len(), |(byte, _)| byte)]
}

pub fn completions(before: &str, session: &Session) -> Json {
    let statement = last_statement(before);
    let (start, matches) = match complete(&statement, session) {
        Completion::Words { start, words } => (start, words),
        Completion::Path => {
            let found = FilenameCompleter::new().complete_path(&statement, statement.len());
            let (start, paths) = found.unwrap_or((statement.len(), Vec::new()));
            (start, paths.into_iter().map(|it| it.replacement).collect())
        }
    };
    let end = before.chars().count();
    json!({
        "status": "ok",
        "matches": matches,
        "cursor_start": end - statement[start..].chars().count(),
        "cursor_end": end,
        "metadata": {},
    })
}

pub fn completeness(code: &str) -> Json {
    match parse(&Source::new("cell", code)) {
        Ok(_) => json!({"status": "complete"}),
        Err(error) if error.kind == ErrorKind::Incomplete => {
            let count = |symbol| {
                tokens(code)
                    .filter(|it| it.kind == TokenKind::Symbol(symbol))
                    .count()
            };
            let depth = count('{').saturating_sub(count('}')).max(1);
            json!({"status": "incomplete", "indent": INDENT.repeat(depth)})
        }
        Err(_) => json!({"status": "invalid"}),
    }
}

/// About the name at the cursor, or else the call around it.
pub fn inspection(code: &str, cursor: usize, session: &mut Session) -> Result<Option<Bundle>> {
    let mut report = None;
    if let Some((name, is_called)) = name_at(code, cursor) {
        if !is_called {
            report = contents(&name, session)?;
        }
        if report.is_none() && session.callable_names().contains(&name.as_str()) {
            report = Some(help(&name, session)?);
        }
    }
    let statement = last_statement(&code[..cursor]);
    if report.is_none()
        && let Some(callee) = callee_at_end(&statement, session)
    {
        report = Some(help(callee, session)?);
    }
    Ok(report.map(|report| Bundle::of_report(&report, session.state.digits)))
}

/// With whether a bracket follows it.
fn name_at(code: &str, cursor: usize) -> Option<(String, bool)> {
    let is_name = |kind| matches!(kind, TokenKind::Word | TokenKind::Quoted { quote: '`', .. });
    let token = tokens(code)
        .find(|it| is_name(it.kind) && (it.range.start..=it.range.end).contains(&cursor))?;
    let is_called = code[token.range.end..].starts_with('(');
    Some((code[token.range].trim_matches('`').to_owned(), is_called))
}

/// What a column or a variable holds.
fn contents(name: &str, session: &Session) -> Result<Option<Report>> {
    let digits = session.state.digits;
    if let Some(table) = &session.state.table
        && let Some(column) = table.column(name)
    {
        let title = format!("{name}, a column of {}", table.name);
        if table.is_scanned() {
            let text = format!(
                "Its type is {}. The table is scanned.",
                column.column_type().name()
            );
            return Ok(Some(Report::titled(title).text(text)));
        }
        return Ok(Some(Report::titled(title).code(inline(&column, digits))));
    }
    let Some(Ok(value)) = session.variable(name) else {
        return Ok(None);
    };
    let title = Report::titled(format!("{name}: {}", value.description()));
    Ok(Some(title.then(report_of(
        &value,
        digits,
        &session.context,
    )?)))
}

fn help(name: &str, session: &mut Session) -> Result<Report> {
    let call = parse_expression("inspection", &format!("help({})", text_as_typed(name)))?;
    let page = session.evaluate(&call)?;
    report_of(&page, Digits::default(), &session.context)
}
