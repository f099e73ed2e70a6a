//! Gives each column its type, from all its cells and from what the rest of the file shows.

mod column;
mod doubt;
mod locale;
mod missing;
mod numeric;
mod origin;
mod reading;
mod serial_dates;
mod temporal;
mod textual;

pub use doubt::doubt_about;
pub use origin::Origin;
pub use reading::{BadCell, Reading};
pub use textual::{asked_as_text, may_be_asked_as_text, meant_as_text};

use super::cell::{Cells, RawColumn};
use super::options::Options;
use super::remarks::Remarks;
use crate::context::Context;
use crate::error::Result;
use crate::table::vector::Vector;
use column::Surveyed;
use locale::Locale;
use missing::NonMissing;
use numeric::Numbers;
use rayon::prelude::*;

/// With fewer cells, waking other threads costs more than it saves.
const FEWEST_CELLS_IN_PARALLEL: usize = 50_000;

/// The names are unique, and as the table will have them.
pub fn typed_columns(
    names: &[String],
    columns: Vec<RawColumn>,
    origin: Origin,
    options: &Options,
    notes: &mut Vec<String>,
    context: &Context,
) -> Result<Vec<Vector>> {
    let typed = typed_with_readings(names, columns, origin, options, notes, context)?;
    Ok(typed.into_iter().map(|(vector, _)| vector).collect())
}

/// As [`typed_columns`], each with the way to read further cells of it.
pub fn typed_with_readings(
    names: &[String],
    columns: Vec<RawColumn>,
    origin: Origin,
    options: &Options,
    notes: &mut Vec<String>,
    context: &Context,
) -> Result<Vec<(Vector, Reading)>> {
    let as_text = asked_as_text(names, options)?;
    let is_large = columns.iter().map(height).sum::<usize>() >= FEWEST_CELLS_IN_PARALLEL;
    let named = names.iter().zip(columns).zip(as_text).collect();
    let surveyed = map_columns(named, is_large, context, |((name, raw), as_text)| {
        Surveyed::new(name, raw, as_text, options)
    })?;
    let evidence: Vec<_> = surveyed.iter().filter_map(Surveyed::evidence).collect();
    let locale = Locale::shown_by(&evidence, origin, options);
    let typed = map_columns(surveyed, is_large, context, |column| {
        (column.reading(&locale), column.typed(&locale))
    })?;
    let mut vectors = Vec::new();
    let mut remarks = Remarks::default();
    for (name, (reading, (vector, own_remarks))) in names.iter().zip(typed) {
        let reading = reading.borne_out_by(&vector);
        vectors.push((vector, reading));
        remarks.add(name, own_remarks);
    }
    notes.extend(remarks.into_notes());
    Ok(vectors)
}

/// Whether the cells are all numbers, and have commas that are or could be decimal marks. Only
/// the other columns' text can then tell.
pub fn needs_decimal_comma(cells: &Cells, options: &Options) -> bool {
    let numbers = Numbers::survey(NonMissing::new(cells, options));
    numbers.is_some_and(|numbers| numbers.may_have_decimal_comma())
}

fn height(column: &RawColumn) -> usize {
    match column {
        RawColumn::Numbers { values, .. } => values.len(),
        RawColumn::Cells(cells) => cells.len(),
    }
}

/// Each column is given up to `work`, which can thus free it.
fn map_columns<T: Send, R: Send>(
    columns: Vec<T>,
    in_parallel: bool,
    context: &Context,
    work: impl Fn(T) -> R + Sync,
) -> Result<Vec<R>> {
    let step = |column| context.checkpoint().map(|()| work(column));
    if in_parallel {
        columns.into_par_iter().map(step).collect()
    } else {
        columns.into_iter().map(step).collect()
    }
}
