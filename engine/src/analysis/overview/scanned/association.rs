//! Correlations and covariances of scanned columns, in one pass.

use super::labelled::{Labelled, Noted, columns_of, learn_together, nodes_of};
use crate::analysis::overview::association::{Association, require_numbers};
use crate::analysis::overview::pairs::SumsOfPairs;
use crate::context::{Context, require_memory};
use crate::error::Result;
use crate::expr::Node;
use crate::numeric::sums::PairSums;
use crate::scan::{ColumnSet, Statistic};
use crate::table::{Rows, Table, Vector};
use serde::{Deserialize, Serialize};

/// A batch's, a part's, a stretch's and the total.
const STATES_PER_THREAD: usize = 4;

/// Its columns have learnt.
#[derive(Serialize, Deserialize)]
pub struct Associating(Vec<Labelled>);

impl Statistic for Associating {
    type State = SumsOfPairs;

    fn columns(&self) -> ColumnSet {
        Node::column_set(nodes_of(&self.0))
    }

    fn of(&self, rows: &Rows, context: &Context) -> Result<SumsOfPairs> {
        let table = Table::with_unique_names(columns_of(&self.0, rows)?)?;
        require_numbers(&table)?;
        SumsOfPairs::of(&table, context)
    }
}

pub fn associate(
    table: &Table,
    columns: &[Labelled],
    is_correlation: bool,
    context: &Context,
) -> Result<Noted> {
    let pairs = (columns.len() as f64).powi(2) / 2.0;
    let states = STATES_PER_THREAD * rayon::current_num_threads();
    let numbers_per_pair = states * size_of::<PairSums>() / size_of::<f64>();
    require_memory(pairs * numbers_per_pair as f64, "this matrix")?;
    let rows = Rows::all(table);
    let ([columns], notes) = learn_together([(columns, Node::learn_per_row_by)], &rows, context)?;
    let associating = Associating(columns);
    let sums = rows.pass(&associating, context)?;
    let labels = associating
        .0
        .into_iter()
        .map(|(label, _)| (label, Vector::numbers([])));
    let schema = Table::with_unique_names(labels.collect())?;
    let names = schema.names().map(str::to_owned).collect();
    let value = Association::of_sums(names, &sums, is_correlation).into_value()?;
    Ok(Noted { value, notes })
}
