//! Drops what is not data (a total row, row numbers, unnamed empty columns) and says so.

use super::Options;
use super::body::{Body, Raw};
use super::header::Layout;
use super::typing::{Typing, as_seen};
use crate::error::Result;
use crate::numeric::stats::range;
use crate::syntax::name_as_typed;
use crate::table::frame::unique_names;
use crate::table::numbers::read_number;
use crate::table::{Kind, Table, Vector};
use crate::words::{counted, grouped, listed, quoted};

const TOTAL_WORDS: [&str; 10] = [
    "total", "totals", "sum", "all", "totale", "totaal", "summe", "gesamt", "somme", "suma",
];

fn is_total_label(cell: &str) -> bool {
    cell.len() < 40
        && cell.split(|c: char| !c.is_alphabetic()).any(|word| {
            TOTAL_WORDS
                .iter()
                .any(|total| word.eq_ignore_ascii_case(total))
        })
}

/// The typed columns. The total's label may stand in a column of numbers, so it is looked for before typing.
pub fn without_total_row(
    body: &mut Body,
    layout: &Layout,
    options: &Options,
    notes: &mut Vec<String>,
) -> Result<Vec<Vector>> {
    let rows = body.rows;
    let label = body.columns.iter().find_map(|raw| match raw {
        Raw::Cells(cells) if rows > 2 => {
            let label = cells.get(rows - 1);
            (is_total_label(label) && (0..rows - 1).all(|row| cells.get(row) != label))
                .then(|| quoted(label))
        }
        _ => None,
    });
    let mut without_last = None;
    if let Some(label) = label {
        let typing = Typing::survey(body, rows - 1, layout, options)?;
        if last_row_sums_the_others(body, &typing) {
            notes.push(format!(
                "dropped the last row, {label}, which sums the others"
            ));
            without_last = Some(typing);
        } else if label.to_lowercase().contains("total") {
            notes.push(format!(
                "kept the last row, {label}, because it does not sum the others"
            ));
        }
    }
    let typing = without_last.map_or_else(|| Typing::survey(body, rows, layout, options), Ok)?;
    typing.apply(std::mem::take(&mut body.columns), &names(layout), notes)
}

fn last_row_sums_the_others(body: &Body, typing: &Typing) -> bool {
    let last = body.rows - 1;
    let is_sum = |(column, raw): (usize, &Raw)| {
        let (values, total) = match raw {
            Raw::Numbers(values) => (values[..last].to_vec(), values[last]),
            Raw::Cells(cells) => {
                let mark = typing.decimal_mark(column)?;
                (
                    typing.numbers(cells, mark),
                    read_number(cells.get(last))?.under(mark)?,
                )
            }
        };
        let sum: f64 = values.iter().filter(|value| !value.is_nan()).sum();
        // The parts and the total may each have been rounded.
        (!total.is_nan()).then(|| (sum - total).abs() <= 2e-3 * total.abs() + 1e-9)
    };
    let verdicts: Vec<bool> = body.columns.iter().enumerate().filter_map(is_sum).collect();
    // Columns of rates or years are not summed, so a third is enough.
    !verdicts.is_empty() && 3 * verdicts.iter().filter(|sums| **sums).count() >= verdicts.len()
}

fn is_unnamed(name: &str) -> bool {
    name.is_empty() || name == "Unnamed: 0"
}

fn names(layout: &Layout) -> Vec<String> {
    let name = |(index, name): (usize, &String)| {
        if name.is_empty() {
            format!("V{}", index + 1)
        } else {
            as_seen(name).into_owned()
        }
    };
    layout.names.iter().enumerate().map(name).collect()
}

fn is_row_numbers(column: &Vector) -> bool {
    let (low, high) = range(column.values());
    column.kind == Kind::Number
        && column.values().iter().all(|value| value.fract() == 0.0)
        && (0.0..=column.len().max(10) as f64).contains(&low)
        && high <= 100.0 * column.len() as f64
        && column.tally().len() == column.len()
}

pub fn into_table(layout: &Layout, columns: Vec<Vector>, notes: &mut Vec<String>) -> Result<Table> {
    let given = names(layout);
    let mut kept: Vec<(String, Vector)> = Vec::new();
    for (index, (name, column)) in unique_names(&given).into_iter().zip(columns).enumerate() {
        if is_unnamed(&layout.names[index]) && layout.names.len() > 1 {
            let filled = column.len() - column.missing_count();
            if filled == 0 {
                continue;
            }
            if layout.has_header && kept.is_empty() && is_row_numbers(&column) {
                notes.push("dropped an unnamed first column of row numbers".into());
                continue;
            }
            if layout.has_header && filled == 1 && column.len() >= 20 {
                let stray = column
                    .present()
                    .first()
                    .and_then(|value| column.spell(*value))
                    .unwrap_or_default();
                notes.push(format!(
                    "dropped a stray cell beside the table: {}",
                    quoted(&stray)
                ));
                continue;
            }
        }
        if name != given[index] {
            notes.push(format!(
                "a repeated {} is called {}",
                name_as_typed(&given[index]),
                name_as_typed(&name)
            ));
        }
        kept.push((name, column));
    }
    if kept.is_empty() {
        refuse!("the file is empty"; "it needs a line of column names, then the rows");
    }
    let table = Table::new(kept)?;
    if table.height() == 0 {
        notes.push(format!(
            "the file names {} but has no rows",
            counted(table.width(), "column")
        ));
    }
    Ok(table)
}

impl Table {
    /// "missing: 5 in horsepower", if anything is.
    pub fn missing_note(&self) -> Option<String> {
        let counts = self
            .columns()
            .map(|(name, column)| (name, column.missing_count()))
            .filter(|(_, count)| *count > 0);
        let parts: Vec<String> = counts
            .map(|(name, count)| format!("{} in {}", grouped(count), name_as_typed(name)))
            .collect();
        (!parts.is_empty()).then(|| format!("missing: {}", listed(parts)))
    }
}
