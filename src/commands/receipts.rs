//! How a command says what it did to a table.

use crate::error::Result;
use crate::model::Value;
use crate::session::Call;
use crate::table::Table;
use crate::words::{counted, grouped};

/// "3 rows and 2 columns".
pub fn dimensions(table: &Table) -> String {
    let rows = counted(table.height(), "row");
    let columns = counted(table.width(), "column");
    format!("{rows} and {columns}")
}

/// Ends a verb. The headline is given for a statement of its own; cautions are given anywhere.
pub fn done(call: &Call, table: Table, headline: String, cautions: Vec<String>) -> Result<Value> {
    call.require_all_read()?;
    if call.is_statement || !cautions.is_empty() {
        let mut lines = vec![headline];
        lines.extend(cautions);
        call.session.receipt(&lines);
    }
    Ok(table.into())
}

pub fn kept_rows(kept: &Table, before: &Table) -> String {
    let all = counted(before.height(), "row");
    format!("kept {} of {all}", grouped(kept.height()))
}

pub fn require_a_column(call: &Call) -> Result<()> {
    if call.many().is_empty() && call.pairs().is_empty() {
        refuse!("this needs at least one column";
            "for example: {}", call.signature().example_line());
    }
    Ok(())
}
