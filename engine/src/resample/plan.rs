//! The ways to make folds.

use super::copies::folds_of_draw;
use super::deal::{Share, Urn, copies_of, hand_out};
use super::folds::{Folds, Scheme};
use super::random_groups::kept_whole;
use super::structure::{ContentOrder, Structure, Times};
use crate::error::{Error, Result};
use crate::formula::Variable;
use crate::numeric::random::{DEFAULT_SEED, Random};
use crate::numeric::stats::order;
use crate::table::groups::Groups;
use crate::table::{Rows, Vector};
use crate::words::counted;

/// How to make folds. It is applied again to whatever rows a search is repeated on.
#[derive(Clone)]
pub enum FoldPlan {
    Shuffled {
        count: usize,
        seed: u64,
    },
    LeaveOneOut,
    /// Each stretch of time is predicted from those before it.
    Rolling {
        order: Option<Variable>,
    },
    Labelled(Variable),
    /// Labels that were a list, which a model file leaves out.
    Unstored,
}

impl FoldPlan {
    pub const DEFAULT_COUNT: usize = 10;

    pub(super) const USUAL: Self = Self::Shuffled {
        count: Self::DEFAULT_COUNT,
        seed: DEFAULT_SEED,
    };

    pub fn split(&self, rows: &Rows, structure: &Structure) -> Result<Folds> {
        rows.require_in_memory()?;
        structure.require_no_model_output(rows)?;
        let random_groups = kept_whole(&structure.formulas, rows)?;
        let structure = &Structure {
            cluster: structure.cluster.or(random_groups.as_ref()),
            ..structure.clone()
        };
        if rows.is_draw() {
            return folds_of_draw(rows, structure, |distinct| self.deal(distinct, structure));
        }
        self.deal(rows, structure)
    }

    fn deal(&self, rows: &Rows, structure: &Structure) -> Result<Folds> {
        require_two_rows(total_copies(rows), rows.len())?;
        self.deal_any_number(rows, structure)
    }

    pub(super) fn deal_any_number(&self, rows: &Rows, structure: &Structure) -> Result<Folds> {
        match (self, structure.cluster) {
            (&Self::Shuffled { count, seed }, None) => {
                deal_in_order(rows, || structure.content_order(rows), count, seed)
            }
            (&Self::Shuffled { count, seed }, Some(cluster)) => noting_divided(
                shuffled_clusters(rows, cluster, count, seed)?,
                structure.second_cluster,
            ),
            (Self::LeaveOneOut, None) => Ok(leave_one_out(rows)),
            (Self::LeaveOneOut, Some(cluster)) => {
                let groups = clusters(rows, cluster)?.of_row;
                let about = format!("leaving out one cluster of {} at a time", cluster.typed);
                let folds = Folds::of_rows(rows, groups, Scheme::Partition, about);
                noting_divided(folds, structure.second_cluster)
            }
            (Self::Rolling { order }, _) => rolling(rows, structure, order.as_ref()),
            (Self::Labelled(variable), _) => labelled(rows, structure, variable),
            (Self::Unstored, _) => Err(Self::labels_are_unstored()),
        }
    }

    pub(super) fn labels_are_unstored() -> Error {
        error!("this model's folds= was a list with a label for each row, which its file does not \
            hold"; "type the model's call again, with folds= of its own")
    }
}

pub(super) fn require_two_rows(copies: f64, rows: usize) -> Result<()> {
    if copies < 2.0 {
        refuse!("cross-validation needs at least 2 rows, and there is {rows}";
            "use more rows, or give the setting yourself");
    }
    Ok(())
}

fn all_positions(rows: &Rows) -> Vec<u32> {
    (0..rows.len() as u32).collect()
}

pub(super) fn total_copies(rows: &Rows) -> f64 {
    match rows.frequencies() {
        Some(frequencies) => frequencies.iter().map(|count| count.ceil()).sum(),
        None => rows.len() as f64,
    }
}

/// Shuffled folds. `order` is not asked for if each observation is a fold.
pub(super) fn deal_in_order(
    rows: &Rows,
    order: impl FnOnce() -> Result<ContentOrder>,
    count: usize,
    seed: u64,
) -> Result<Folds> {
    let total = total_copies(rows);
    if count as f64 >= total {
        return Ok(leave_one_out(rows));
    }
    if count > MOST_FOLDS_OF_COPIES.max(rows.len()) {
        refuse!("{count} folds are more than the {} can fill", counted(rows.len(), "row");
            "use fewer, or folds=loo");
    }
    let mut urn = Urn::new(total, count, seed);
    let mut shares = Vec::new();
    let mut portions = Vec::with_capacity(rows.len());
    for run in order()?.runs() {
        urn.draw(copies_of(rows, run), &mut shares);
        hand_out(rows, run, &shares, &mut portions);
    }
    let about = format!("{count} shuffled folds (seed {seed})");
    Ok(Folds::of_portions(rows, portions, Scheme::Partition, about))
}

/// Frequencies allow more folds than rows, but each row is then listed once for every fold.
const MOST_FOLDS_OF_COPIES: usize = 10_000;

fn clusters(rows: &Rows, cluster: &Variable) -> Result<Groups> {
    let groups = Groups::new(&[cluster.node().per_row(rows)?], rows.len())?;
    if groups.count() < 2 {
        refuse!("folds keep the clusters of {} whole, and there is only one", cluster.typed;
            "use rows from several clusters, or cluster=none");
    }
    Ok(groups)
}

fn shuffled_clusters(rows: &Rows, cluster: &Variable, count: usize, seed: u64) -> Result<Folds> {
    let clusters = clusters(rows, cluster)?;
    let count = count.min(clusters.count());
    let places = Random::new(seed).permutation(clusters.count());
    let fold_of = |&cluster: &u32| places[cluster as usize] % count as u32;
    let groups = clusters.of_row.iter().map(fold_of).collect();
    let about = format!(
        "{count} shuffled folds of whole clusters of {} (seed {seed})",
        cluster.typed
    );
    Ok(Folds::of_rows(rows, groups, Scheme::Partition, about))
}

fn leave_one_out(rows: &Rows) -> Folds {
    let (scheme, unit) = match rows.frequencies() {
        Some(_) => (Scheme::OneCopyOut, "observation"),
        None => (Scheme::Partition, "row"),
    };
    let about = format!("leaving out one {unit} at a time");
    Folds::of_rows(rows, all_positions(rows), scheme, about)
}

/// The place, among `total` in order, at which each rolling group ends. The first half only ever
/// trains, so that no fold is fitted on a handful of rows.
fn rolling_ends(total: f64) -> Vec<f64> {
    let start = (total / 2.0).floor();
    let later = total - start;
    let count = later.min(FoldPlan::DEFAULT_COUNT as f64);
    let end = |fold: usize| start + (fold as f64 * later / count).ceil();
    (0..=count as usize).map(end).collect()
}

fn rolling(rows: &Rows, structure: &Structure, order: Option<&Variable>) -> Result<Folds> {
    let folds = match structure.times(order, rows)? {
        Some(times) => rolling_in_time(rows, &times)?,
        None => rolling_down_the_rows(rows),
    };
    noting_divided_clusters(folds, structure)
}

fn rolling_down_the_rows(rows: &Rows) -> Folds {
    let ends = rolling_ends(total_copies(rows));
    let mut shares = Vec::new();
    let mut start = 0.0;
    for (fold, &end) in (0..).zip(&ends) {
        let copies = end - start;
        shares.push(Share { fold, copies });
        start = end;
    }
    let mut portions = Vec::with_capacity(rows.len());
    hand_out(rows, &all_positions(rows), &shares, &mut portions);
    let folds = counted(ends.len() - 1, "rolling fold");
    let about = format!("{folds} over the second half of the rows");
    Folds::of_portions(rows, portions, Scheme::Rolling, about)
}

/// Rows of the same time stay together, so that none is predicted from its own time.
fn rolling_in_time(rows: &Rows, times: &Times) -> Result<Folds> {
    let values = times.values.values();
    let sequence: Vec<u32> = order(values).into_iter().map(|at| at as u32).collect();
    let ends = rolling_ends(total_copies(rows));
    let mut groups = vec![0; rows.len()];
    let mut group = 0;
    let mut group_end = ends[0];
    let mut place = 0.0;
    for tied in sequence.chunk_by(|&a, &b| values[a as usize] == values[b as usize]) {
        if place >= group_end {
            group += 1;
            let next_end = ends.iter().find(|end| **end > place);
            group_end = next_end.copied().unwrap_or(f64::INFINITY);
        }
        for &position in tied {
            groups[position as usize] = group;
        }
        place += copies_of(rows, tied);
    }
    if group == 0 {
        refuse!("over half of the rows have the last value of {}, so none is left to predict",
            times.name;
            "give a finer time as order=, or use other folds");
    }
    let folds = counted(group as usize, "rolling fold");
    let about = format!("{folds} over the later half by {}", times.name);
    Ok(Folds::of_rows(rows, groups, Scheme::Rolling, about))
}

pub(super) fn require_labels(labels: &Vector, variable: &Variable, rows: &Rows) -> Result<()> {
    if let Some(position) = labels.values().iter().position(|label| label.is_nan()) {
        refuse!("{} has no fold: {} is missing there", rows.place(position), variable.typed;
            "fill it, or filter the row out");
    }
    Ok(())
}

fn labelled(rows: &Rows, structure: &Structure, variable: &Variable) -> Result<Folds> {
    let labels = variable.node().learn(rows)?.per_row(rows)?;
    require_labels(&labels, variable, rows)?;
    let groups = Groups::new(std::slice::from_ref(&labels), rows.len())?;
    if groups.count() == 1 && rows.is_fold() {
        // The outer fold took the only other label away.
        return FoldPlan::USUAL.deal(rows, structure);
    }
    if groups.count() == 1 {
        refuse!("{} names only one fold", variable.typed;
            "give a count, or a column with several values");
    }
    let first_rows = groups.first_rows.iter();
    let names = first_rows.filter_map(|&row| labels.label(row as usize));
    let names = names.collect();
    let about = format!("{} folds by {}", groups.count(), variable.typed);
    let mut folds = Folds::of_rows(rows, groups.of_row, Scheme::Partition, about);
    folds.names = names;
    noting_divided_clusters(folds, structure)
}

/// For folds that go by something other than the clusters.
fn noting_divided_clusters(folds: Folds, structure: &Structure) -> Result<Folds> {
    noting_divided(
        folds,
        structure
            .cluster
            .into_iter()
            .chain(structure.second_cluster),
    )
}

fn noting_divided<'a>(
    mut folds: Folds,
    clusters: impl IntoIterator<Item = &'a Variable>,
) -> Result<Folds> {
    let mut divided = Vec::new();
    for cluster in clusters {
        if divides_a_cluster(&folds, cluster)? {
            divided.push(cluster.typed.as_str());
        }
    }
    if !divided.is_empty() {
        let names = divided.join(" and of ");
        folds.description += &format!(", which divide the clusters of {names}");
    }
    Ok(folds)
}

fn divides_a_cluster(folds: &Folds, cluster: &Variable) -> Result<bool> {
    let clusters = Groups::new(&[cluster.node().per_row(&folds.rows)?], folds.rows.len())?;
    let first_fold = |cluster: u32| folds.groups[clusters.first_rows[cluster as usize] as usize];
    let mut pairs = clusters.of_row.iter().zip(&folds.groups);
    Ok(pairs.any(|(&cluster, &fold)| fold != first_fold(cluster)))
}
