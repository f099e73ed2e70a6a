//! Folds that go by a column or by clusters. One row for each combination of their values is split as
//! a loaded table is, and every other row follows its like.

use super::limit::{MOST_FOLDS, require_few};
use crate::context::Context;
use crate::error::Result;
use crate::expr::Node;
use crate::expr::scanned::learning;
use crate::formula::Variable;
use crate::resample::dealer::{Dealer, Labels, Method};
use crate::resample::folds::Folds;
use crate::resample::plan::{FoldPlan, require_labels};
use crate::resample::structure::Structure;
use crate::scan::{ColumnSet, Keyed, Statistic};
use crate::table::groups::Groups;
use crate::table::{Rows, Table, Vector};
use serde::{Deserialize, Serialize};

/// The plan is labelled, or else there are clusters.
pub(super) fn folds(
    plan: &FoldPlan,
    rows: &Rows,
    structure: &Structure,
    context: &Context,
) -> Result<Folds> {
    let labels = match plan {
        FoldPlan::Labelled(labels) => Some(labels),
        _ => None,
    };
    let clusters = structure
        .cluster
        .into_iter()
        .chain(structure.second_cluster);
    let typed: Vec<&Variable> = labels.into_iter().chain(clusters).collect();
    let columns = Variable::column_set(typed.iter().copied());
    let learnt = learning(rows, columns, context, |learner| {
        learner.all(typed.iter().copied(), Variable::learn_by)
    })?;
    let mut combinations = Combinations {
        variables: learnt.value,
        is_labelled: labels.is_some(),
    };
    let found = rows.pass(&combinations, context)?;
    if combinations.is_enough(&found) {
        require_few(found.len(), rows)?;
    }
    if labels.is_some() && rows.is_fold() && has_one_label(&found) {
        // The outer fold took the only other label away.
        return FoldPlan::USUAL.split_any(rows, structure, context);
    }

    let dealt = split_combinations(plan, &typed, &found)?;
    require_few(dealt.group_count(), rows)?;
    let keys = found.iter().map(|(keys, _)| keys[0].clone());
    let labels = Labels {
        variable: combinations.variables.swap_remove(0),
        groups: keys.zip(dealt.groups.iter().copied()).collect(),
    };
    let dealer = Dealer::new(Method::Labels(labels), dealt.group_count());
    let mut folds = Folds::of_scanned(rows, found.states().sum(), dealer, dealt.description);
    folds.names = dealt.names;
    Ok(folds)
}

fn has_one_label(found: &Keyed<usize>) -> bool {
    let mut labels = found.iter().map(|(keys, _)| &keys[0]);
    let first = labels.next();
    labels.all(|label| Some(label) == first)
}

/// `variables` are the keys of `found`.
fn split_combinations(
    plan: &FoldPlan,
    variables: &[&Variable],
    found: &Keyed<usize>,
) -> Result<Folds> {
    let mut columns = Vec::new();
    let mut stand_ins = Vec::new();
    for (index, &variable) in variables.iter().enumerate() {
        let name = index.to_string();
        stand_ins.push(Variable {
            inputs: vec![Node::column(&name, &variable.span)],
            ..variable.clone()
        });
        columns.push((name, found.key(index)));
    }
    let plan = match plan {
        FoldPlan::Labelled(_) => FoldPlan::Labelled(stand_ins.remove(0)),
        _ => plan.clone(),
    };
    let structure = Structure {
        cluster: stand_ins.first(),
        second_cluster: stand_ins.get(1),
        ..Structure::default()
    };
    plan.deal_any_number(&Rows::all(&Table::new(columns)?), &structure)
}

/// Counts the rows of each combination of some variables' values.
#[derive(Serialize, Deserialize)]
pub(super) struct Combinations {
    /// They have learnt.
    variables: Vec<Variable>,
    /// Whether the first names the folds.
    is_labelled: bool,
}

impl Statistic for Combinations {
    type State = Keyed<usize>;

    const LABEL: &'static str = "making folds";

    fn columns(&self) -> ColumnSet {
        Variable::column_set(&self.variables)
    }

    fn of(&self, rows: &Rows, _: &Context) -> Result<Keyed<usize>> {
        let keys = self.variables.iter().map(|it| it.node().per_row(rows));
        let keys: Vec<Vector> = keys.collect::<Result<_>>()?;
        if self.is_labelled {
            require_labels(&keys[0], &self.variables[0], rows)?;
        }
        let groups = Groups::by_appearance(&keys, rows.len())?;
        Ok(Keyed::new(&keys, &groups, groups.iter().map(<[u32]>::len)))
    }

    /// Once it is clear that the folds are too many.
    fn is_enough(&self, found: &Keyed<usize>) -> bool {
        self.is_labelled && self.variables.len() == 1 && found.len() > MOST_FOLDS
    }
}
