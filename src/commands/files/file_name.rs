//! The argument that names a file.

use crate::error::{Located, Result};
use crate::session::Call;
use crate::syntax::{Expr, require_intact_path};

/// `None` where the argument is no text, as when a path such as data/a.csv lacks its quotes.
pub fn file_name(call: &mut Call, name: &str) -> Result<Option<String>> {
    let expr = call.required(name);
    let current = call.session.state.table.as_ref();
    call.session.require_unambiguous(expr, current)?;
    let text = match call.word(name) {
        Ok(Some(text)) => text,
        // A call that builds the name, such as `paste`, knows best what went wrong.
        Err(error) if builds_text(call, expr) => return Err(error),
        _ => return Ok(None),
    };
    require_intact_path(&text).at(&expr.span)?;
    Ok(Some(text))
}

fn builds_text(call: &Call, expr: &Expr) -> bool {
    let called = expr.as_call();
    called.is_some_and(|(name, _)| call.session.command(name).is_none())
}
