//! Finds the `--set` names that can have no effect, from the text of the scripts alone.

use crate::error::{Result, Source, nearest};
use crate::syntax::tokens::{TokenKind, tokens};
use crate::syntax::{Statement, StatementKind, parse};
use std::sync::Arc;

/// A caution for each such name. Scripts that declare their parameters with `default` refuse it
/// instead, since a mistyped name would quietly give the default's results.
pub fn check_used(names: &[&str], scripts: &[Arc<Source>]) -> Result<Vec<String>> {
    if names.is_empty() {
        return Ok(Vec::new());
    }
    // A script that does not parse says so when its turn comes.
    let Ok(parsed) = scripts.iter().map(parse).collect::<Result<Vec<_>>>() else {
        return Ok(Vec::new());
    };
    let statements: Vec<Statement> = parsed.into_iter().flatten().collect();
    let declared: Vec<&str> = statements.iter().flat_map(declared_names).collect();
    let mut cautions = Vec::new();
    for name in names {
        let Some((cause, fix)) = why_unused(name, &statements, &declared) else {
            continue;
        };
        if !declared.is_empty() {
            refuse!("--set {name} has no effect, since {cause}"; "{fix}");
        }
        cautions.push(format!("--set {name} has no effect, since {cause}; {fix}"));
    }
    Ok(cautions)
}

/// The cause and the fix, where it is certain that the value is never read.
fn why_unused(name: &str, statements: &[Statement], declared: &[&str]) -> Option<(String, String)> {
    // Any script that is sourced may read it.
    let may_read = |text: &str| mentions(text, name) || mentions(text, "source");
    let Some(first) = statements.iter().find(|it| may_read(it.span.text())) else {
        let fix = match nearest(name, declared) {
            Some(meant) => format!("did you mean {meant}?"),
            None => "leave it out, or check its spelling".into(),
        };
        return Some((format!("the script never uses {name}"), fix));
    };
    match &first.kind {
        StatementKind::Assign {
            name: assigned,
            value,
            ..
        } if assigned == name && !may_read(value.span.text()) => Some((
            format!("the script assigns {name} before using it"),
            format!("there, write default {name}=…"),
        )),
        _ => None,
    }
}

fn declared_names(statement: &Statement) -> Vec<&str> {
    if let StatementKind::Show(expr) = &statement.kind
        && let Some(("default", arguments)) = expr.as_call()
    {
        let names = arguments.iter().map(|argument| argument.name.as_deref());
        return names.flatten().collect();
    }
    Vec::new()
}

/// Quoted text and prose count, since both can refer to a variable; other comments do not.
fn mentions(text: &str, name: &str) -> bool {
    let in_backticks = name.replace('`', "``");
    let mut code = text.to_owned();
    for token in tokens(text) {
        let word = &text[token.range.clone()];
        if token.kind == TokenKind::Comment && !word.starts_with("#'") {
            code.replace_range(token.range, &" ".repeat(word.len()));
        }
    }
    has_word(&code, name) || has_word(&code, &in_backticks)
}

fn has_word(text: &str, word: &str) -> bool {
    let is_part = |character: char| character.is_alphanumeric() || character == '_';
    text.match_indices(word).any(|(start, _)| {
        !text[..start].ends_with(is_part) && !text[start + word.len()..].starts_with(is_part)
    })
}
