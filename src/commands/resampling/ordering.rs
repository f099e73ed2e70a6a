//! Whether an expression calls a function that goes by the rows' order, such as `lag`.

use crate::expr::functions::{self, Role};
use crate::session::Session;
use crate::syntax::{Expr, ExprKind, Statement, StatementKind};

/// The user's functions that it calls are looked into too.
pub fn calls_ordered_function(expr: &Expr, session: &Session) -> bool {
    let mut pending = vec![expr];
    let mut visited: Vec<&str> = Vec::new();
    while let Some(expr) = pending.pop() {
        pending.extend(expr.children());
        let name = match &expr.kind {
            ExprKind::Call { name, .. } if is_ordered(name) => return true,
            ExprKind::Call { name, .. } | ExprKind::Name(name) => name.as_str(),
            ExprKind::Repeat(_, body) => {
                add_expressions(body, &mut pending);
                continue;
            }
            _ => continue,
        };
        if let Some(definition) = session.state.functions.get(name)
            && !visited.contains(&name)
        {
            visited.push(name);
            add_expressions(&definition.body, &mut pending);
        }
    }
    false
}

fn is_ordered(name: &str) -> bool {
    let role = functions::find(name).map(|function| &function.role);
    matches!(name, "head" | "tail") || matches!(role, Some(Role::Ordered(_)))
}

fn add_expressions<'a>(block: &'a [Statement], found: &mut Vec<&'a Expr>) {
    for statement in block {
        match &statement.kind {
            StatementKind::Show(value) | StatementKind::Assign { value, .. } => found.push(value),
            StatementKind::For { values, body, .. } => {
                found.push(values);
                add_expressions(body, found);
            }
            StatementKind::If { arms, otherwise } => {
                for (condition, body) in arms {
                    found.push(condition);
                    add_expressions(body, found);
                }
                add_expressions(otherwise, found);
            }
            StatementKind::Prose(_) | StatementKind::Function(_) | StatementKind::Exercise(_) => {}
        }
    }
}
