//! The names that statements use and make.

use crate::session::State;
use crate::syntax::tokens::{TokenKind, tokens};
use crate::syntax::{Statement, StatementKind};
use std::collections::BTreeSet;

pub type Names = BTreeSet<String>;

/// The variables and functions that these statements set.
pub fn made_by<'a>(statements: impl IntoIterator<Item = &'a Statement>) -> Names {
    let all = statements.into_iter().flat_map(Statement::with_nested);
    let names = all.filter_map(|statement| match &statement.kind {
        StatementKind::Assign { name, .. } => Some(name.clone()),
        StatementKind::Function(definition) => Some(definition.name.clone()),
        _ => None,
    });
    names.collect()
}

/// The variables and functions that a state has.
pub fn held_by(state: &State) -> Names {
    let names = state.variables.keys().chain(state.functions.keys());
    names.cloned().collect()
}

/// All that these statements may name, themselves or through the state's functions.
pub fn used_by(statements: &[Statement], state: &State) -> Names {
    let mut names = Names::new();
    let mut unread: Vec<&str> = statements.iter().map(|it| it.span.text()).collect();
    while let Some(code) = unread.pop() {
        for name in names_in(code) {
            let function = state.functions.get(&name);
            if names.insert(name) {
                unread.extend(function.map(|definition| definition.span.text()));
            }
        }
    }
    names
}

/// Any start of `a.b.c` may be the variable.
fn names_in(code: &str) -> Vec<String> {
    let mut names = Vec::new();
    for token in tokens(code) {
        let text = &code[token.range];
        match token.kind {
            TokenKind::Word => names.extend(starts_of(text).map(str::to_owned)),
            TokenKind::Quoted { quote: '`', .. } => names.push(text.trim_matches('`').to_owned()),
            _ => {}
        }
    }
    names
}

/// `a`, `a.b` and `a.b.c`.
pub fn starts_of(name: &str) -> impl Iterator<Item = &str> {
    let before_dots = name.match_indices('.').map(|(dot, _)| &name[..dot]);
    before_dots.chain([name])
}

/// Copies whatever `from` has under this name, and removes what it has not.
pub fn copy(name: &str, from: &State, to: &mut State) {
    to.variables.follow(&from.variables, name);
    to.functions.follow(&from.functions, name);
}
