//! Gives each column its type, from all its cells and from what the rest of the file shows.

mod column;
mod customs;
mod disguises;
mod doubt;
mod missing;
mod numeric;
mod origin;
mod remarks;
mod temporal;
mod textual;

pub use doubt::doubt_about;
pub use origin::Origin;
pub use textual::{is_asked_as_text, meant_as_text};

use super::cell::{Cells, RawColumn};
use super::options::Options;
use crate::context::Context;
use crate::error::Result;
use crate::table::vector::Vector;
use column::Surveyed;
use customs::Customs;
use missing::Present;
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
    let asked_as_text = textual::asked_names(names, options)?;
    let is_large = columns.iter().map(height).sum::<usize>() >= FEWEST_CELLS_IN_PARALLEL;
    let named = names.iter().zip(columns).collect();
    let surveyed = map_columns(named, is_large, context, |(name, raw)| {
        Surveyed::new(name, raw, asked_as_text.contains(&name.as_str()), options)
    })?;
    let evidence: Vec<_> = surveyed.iter().filter_map(Surveyed::evidence).collect();
    let customs = Customs::shown_by(&evidence, origin, options);
    let typed = map_columns(surveyed, is_large, context, |column| column.typed(&customs))?;
    let (vectors, remarks): (Vec<_>, Vec<_>) = typed.into_iter().unzip();
    notes.extend(remarks::notes(names, remarks, options));
    Ok(vectors)
}

/// Whether the cells are all numbers, and have commas that are or could be decimal marks. Only
/// the other columns' text can then tell.
pub fn needs_decimal_comma(cells: &Cells, options: &Options) -> bool {
    let numbers = Numbers::survey(Present::new(cells, options));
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
