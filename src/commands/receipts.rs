//! How a command says what it did to a table.

use crate::error::Result;
use crate::model::Value;
use crate::session::Call;
use crate::table::Table;
use crate::words::{counted, grouped};

/// "3 rows and 2 columns". A scanned table's rows may not have been counted.
pub fn dimensions(table: &Table) -> String {
    let mut size = counted(table.width(), "column");
    if let Some(height) = table.known_height() {
        size = format!("{} and {size}", counted(height, "row"));
    }
    match table.is_scanned() {
        true => format!("{size}, scanned"),
        false => size,
    }
}

/// Ends a verb. The headline is given for a statement of its own, outside functions and loops, where
/// it would come again and again. Cautions are given anywhere.
pub fn done(call: &Call, table: Table, headline: String, cautions: Vec<String>) -> Result<Value> {
    let is_told = call.is_statement && !call.session.is_in_function_or_loop();
    finish(call, is_told, headline, cautions)?;
    Ok(table.into())
}

/// Ends a verb that drops rows. If any went, a function or a loop says so too.
pub fn done_keeping(
    call: &Call,
    kept: Table,
    of: &Table,
    headline: String,
    cautions: Vec<String>,
) -> Result<Value> {
    if kept.height() == of.height() {
        return done(call, kept, headline, cautions);
    }
    finish(call, call.is_statement, headline, cautions)?;
    Ok(kept.into())
}

fn finish(call: &Call, is_told: bool, headline: String, cautions: Vec<String>) -> Result<()> {
    call.require_all_read()?;
    if is_told || !cautions.is_empty() {
        let mut lines = vec![headline];
        lines.extend(cautions);
        call.session.receipt(&lines);
    }
    Ok(())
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
