//! The very folds that shuffling gives the loaded table. Those go by the order of the rows' contents,
//! so the columns are gathered, a few at a time, until the rows can be told apart.

use crate::context::Context;
use crate::error::Result;
use crate::expr::Node;
use crate::resample::dealer::{Dealer, Listing, Method, Run, rows_have_changed, runs_of};
use crate::resample::folds::Folds;
use crate::resample::plan::{deal_in_order, require_two_rows, total_copies};
use crate::resample::structure::{ContentOrder, Structure};
use crate::scan::{ColumnSet, Merge, Statistic};
use crate::table::{Rows, Table, Vector};
use serde::{Deserialize, Serialize};

/// Putting so many in order takes about 100 MB for a moment. A row whose copies may go to several
/// folds counts once for each.
const MOST_ROWS: usize = 1_000_000;
/// In one pass.
const MOST_VALUES: usize = 4_000_000;

/// `None` if the rows are too many.
pub(super) fn folds(
    rows: &Rows,
    structure: &Structure,
    count: usize,
    seed: u64,
    context: &Context,
) -> Result<Option<Folds>> {
    let row_count = rows.count(context)?;
    if row_count > MOST_ROWS {
        return Ok(None);
    }
    let keys: Vec<Node> = structure.content_keys().into_iter().cloned().collect();
    let mut rounds = keys.chunks(MOST_VALUES / row_count.max(1));
    let gather = |keys: &[Node]| rows.pass(&Gathering(keys.to_vec()), context);

    let first = gather(rounds.next().unwrap_or_default())?;
    let stand_in = Rows::all(&Table::empty(first.rows)).with_frequencies(first.frequencies);
    let copies = total_copies(&stand_in);
    require_two_rows(copies, first.rows)?;
    if most_portions(&stand_in, count) > MOST_ROWS as f64 {
        return Ok(None);
    }
    if count as f64 >= copies && stand_in.frequencies().is_some() {
        return Err(rows.table.not_in_memory("a fold for each observation"));
    }

    let mut order = ContentOrder::new(joined(first.keys)?, first.rows);
    for keys in rounds {
        if order.runs().all(|run| run.len() == 1) {
            break;
        }
        let ranks = order.into_ranks();
        let later = gather(keys)?;
        if later.rows != first.rows {
            return Err(rows_have_changed(rows));
        }
        order = ContentOrder::new([vec![ranks], joined(later.keys)?].concat(), first.rows);
    }
    let dealt = deal_in_order(&stand_in, || Ok(order), count, seed)?;
    let listing = listing_of(&dealt, first.runs);
    let dealer = Dealer::new(Method::Listing(listing), dealt.group_count());
    let about = dealt.description;
    Ok(Some(Folds::of_scanned(rows, row_count, dealer, about)))
}

fn most_portions(rows: &Rows, count: usize) -> f64 {
    let of_row = |position| rows.frequency(position).ceil().min(count as f64);
    (0..rows.len()).map(of_row).sum()
}

fn joined(keys: Vec<Vec<Vector>>) -> Result<Vec<Vector>> {
    keys.into_iter().map(|it| Vector::concat(&it)).collect()
}

fn listing_of(dealt: &Folds, runs: Vec<Run>) -> Listing {
    let divided = dealt.origins().zip(dealt.rows.frequencies());
    Listing {
        runs,
        groups: dealt.groups.iter().map(|&group| group as u16).collect(),
        divided: divided.map(|(origins, counts)| (origins.to_vec(), counts.to_vec())),
    }
}

/// Reads these columns into memory.
#[derive(Serialize, Deserialize)]
pub(super) struct Gathering(Vec<Node>);

#[derive(Serialize, Deserialize)]
pub(super) struct Gathered {
    rows: usize,
    runs: Vec<Run>,
    frequencies: Option<Vec<f64>>,
    /// Each key's values in each batch.
    keys: Vec<Vec<Vector>>,
}

impl Statistic for Gathering {
    type State = Gathered;

    const LABEL: &'static str = "making folds";

    fn columns(&self) -> ColumnSet {
        Node::column_set(&self.0)
    }

    fn of(&self, rows: &Rows, _: &Context) -> Result<Gathered> {
        let values = |key: &Node| Ok(vec![key.per_row(rows)?]);
        Ok(Gathered {
            rows: rows.len(),
            runs: runs_of(rows),
            frequencies: rows.frequencies().map(<[f64]>::to_vec),
            keys: self.0.iter().map(values).collect::<Result<_>>()?,
        })
    }
}

impl Merge for Gathered {
    fn merge(&mut self, later: Self, _: &Context) -> Result<()> {
        self.runs.extend(later.runs.into_iter().map(|run| Run {
            index: self.rows + run.index,
            ..run
        }));
        self.rows += later.rows;
        if let Some(frequencies) = &mut self.frequencies {
            frequencies.extend(later.frequencies.into_iter().flatten());
        }
        for (own, more) in self.keys.iter_mut().zip(later.keys) {
            own.extend(more);
        }
        Ok(())
    }
}
