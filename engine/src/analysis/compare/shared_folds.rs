//! The rows that several models have in common, and one set of folds of them.

use crate::analysis::applicability::frequencies_differ;
use crate::error::Result;
use crate::formula::{Formula, Variable};
use crate::model::{Fit, Units};
use crate::resample::{FoldPlan, Folds, Structure};
use crate::table::groups::Groups;
use crate::table::{Rows, Table};

pub struct SharedFolds {
    pub folds: Folds,
    /// The rows that every model used, with their frequencies, in each model's own table.
    pub rows: Vec<Rows>,
}

impl SharedFolds {
    pub fn of(models: &[&Fit], plan: &FoldPlan) -> Result<Self> {
        let rows = common_rows(models)?;
        require_same_response(models, &rows)?;
        require_same_frequencies(models, &rows)?;
        require_same_clusters(models, &rows)?;

        let mut structure = Structure::default();
        for fit in models {
            fit.procedure().add_to(&mut structure);
        }
        let mut with_all_columns = rows[0].clone();
        with_all_columns.table = table_for_all(models, &rows, plan)?;
        let folds = plan.split(&with_all_columns, &structure)?;
        Ok(Self { folds, rows })
    }
}

fn common_rows(models: &[&Fit]) -> Result<Vec<Rows>> {
    let samples = models.iter().map(|fit| fit.sample());
    let samples = samples.collect::<Result<Vec<_>>>()?;
    let height = samples[0].rows.table.height();
    let mut uses = vec![0; height];
    for sample in &samples {
        if sample.rows.table.height() != height {
            refuse!("the models were fitted on different rows, so they cannot share folds";
                "fit them all on one table");
        }
        for row in sample.rows.ids() {
            uses[row] += 1;
        }
    }
    let common = |rows: &Rows| rows.filter(|position| uses[rows.id(position)] == models.len());
    Ok(samples.iter().map(|sample| common(&sample.rows)).collect())
}

fn require_same_response(models: &[&Fit], rows: &[Rows]) -> Result<()> {
    let first = &models[0].predictor.response;
    let expected = first.observed(&rows[0], Units::Response)?;
    for (fit, rows) in models.iter().zip(rows).skip(1) {
        let response = &fit.predictor.response;
        if response.observed(rows, Units::Response)?.values() != expected.values() {
            refuse!("the models have different responses or rows ({} and {}), so their errors \
                     cannot be ranked", first.label(), response.label();
                "use one table and one response; log() and sqrt() of it are undone for you");
        }
    }
    Ok(())
}

fn require_same_frequencies(models: &[&Fit], rows: &[Rows]) -> Result<()> {
    let typed = |fit: &Fit| match &fit.spec.roles.freq {
        Some(freq) => freq.typed.clone(),
        None => "none".to_owned(),
    };
    for (fit, other) in models.iter().zip(rows).skip(1) {
        if frequencies_differ(&rows[0], other) {
            refuse!("the models count the rows differently (freq={} and freq={}), so they cannot \
                     share folds", typed(models[0]), typed(fit);
                "give them all the same freq=, as in update(m, freq=…)");
        }
    }
    Ok(())
}

/// A model without clusters can share the folds of those that have them.
fn require_same_clusters(models: &[&Fit], rows: &[Rows]) -> Result<()> {
    let mut clustered = (models.iter().zip(rows))
        .filter_map(|(fit, rows)| Some((fit.procedure().structure().cluster?, rows)));
    let Some((first, first_rows)) = clustered.next() else {
        return Ok(());
    };
    let expected = partition(first, first_rows)?;
    for (cluster, rows) in clustered {
        if partition(cluster, rows)? != expected {
            refuse!("the models have different clusters (cluster={} and cluster={}), so they \
                     cannot share folds", first.typed, cluster.typed;
                "give them all the same cluster=, as in update(m, cluster={})", first.typed);
        }
    }
    Ok(())
}

/// For each row, the first row of its cluster, which does not depend on the clusters' names.
fn partition(cluster: &Variable, rows: &Rows) -> Result<Vec<u32>> {
    let groups = Groups::new(&[cluster.node().per_row(rows)?], rows.len())?;
    let first_row = |&group: &u32| groups.first_rows[group as usize];
    Ok(groups.of_row.iter().map(first_row).collect())
}

/// The first model's table, with what the others read of theirs: a table may have gained columns
/// between two fits.
fn table_for_all(models: &[&Fit], rows: &[Rows], plan: &FoldPlan) -> Result<Table> {
    let first = &rows[0].table;
    let mut table = first.clone();
    if rows.iter().all(|other| other.table.is(first)) {
        return Ok(table);
    }
    for (fit, rows) in models.iter().zip(rows) {
        let structure = fit.procedure().structure();
        let formulas = structure.formulas.into_iter();
        let variables = formulas
            .flat_map(Formula::all_variables)
            .chain(structure.others)
            .chain(structure.frequencies)
            .chain(structure.cluster)
            .chain(fit.procedure().roles.second_cluster.as_ref())
            .chain(structure.order);
        for variable in variables {
            add_columns(&mut table, variable, &rows.table)?;
        }
    }
    // It may be a list, which belongs to the first table alone.
    if let FoldPlan::Labelled(variable)
    | FoldPlan::Rolling {
        order: Some(variable),
    } = plan
    {
        add_columns(&mut table, variable, first)?;
    }
    Ok(table)
}

/// Adds the columns that `variable` reads of `source`. A model's output replaces a column of its
/// name, so that the folds can refuse it.
fn add_columns(table: &mut Table, variable: &Variable, source: &Table) -> Result<()> {
    for node in variable.columns() {
        let Some(name) = node.column_name() else {
            continue;
        };
        let column = node.per_row(&Rows::all(source))?;
        if column.is_model_output || table.column(name).is_none() {
            *table = table.with_column(name, column)?;
        }
    }
    Ok(())
}
