//! Regression trees (CART).

pub mod grow;
mod prune;

use super::{require_predictors, training_fit};
use crate::error::Result;
use crate::formula::transforms::factor::Levels;
use crate::formula::{Coding, Design, Recipe, Unseen};
use crate::model::{Estimator, Fields, Model, Spec, Training};
use crate::numeric::columns::Columns;
use crate::numeric::stats::order;
use crate::report::figure::Scale;
use crate::report::{Cell, Grid, Report};
use crate::resample::{Choice, Curve, Score, Validation};
use crate::table::{Kind, Rows, Table, Vector, dates};
use crate::words::{alternatives, counted, num, trimmed};
use grow::{Fork, Limits, Test, Tree};
use prune::Pruning;
use std::sync::Arc;

pub struct Cart {
    pub limits: Limits,
    /// The cost per leaf; `None` to cross-validate it.
    pub cost: Option<f64>,
    pub validation: Validation,
}

pub struct TreeFit {
    training: Training,
    pub tree: Tree,
    cost: f64,
    curve: Option<Curve>,
    /// The leaves at each cost of the curve.
    sizes: Vec<usize>,
}

fn term_of(recipe: &Recipe, column: usize) -> usize {
    recipe
        .term_slots
        .partition_point(|slots| slots.end <= column + 1)
}

/// The variable that a column is, if its term has only one.
fn variable_of(recipe: &Recipe, column: usize) -> Option<usize> {
    if let [only] = recipe.formula.terms[term_of(recipe, column)][..] {
        Some(only)
    } else {
        None
    }
}

fn levels_of(recipe: &Recipe, column: usize) -> Option<&Levels> {
    recipe.levels(variable_of(recipe, column)?)
}

impl Cart {
    fn grow(&self, training: &Training) -> Result<Tree> {
        let columns = training.design()?.whole()?;
        let is_factor: Vec<bool> = (0..columns.ncols())
            .map(|column| levels_of(&training.recipe, column).is_some())
            .collect();
        Tree::grow(&columns, &is_factor, &training.target(), &self.limits)
    }

    fn validate(&self, training: &Training, costs: Vec<f64>) -> Result<Curve> {
        let folds = self.validation.plan.split(&training.rows)?;
        let scores = Score::per_candidate(&folds.each(|fold| {
            let own = Training::new(&training.spec, &folds.train(fold), Coding::Levels)?;
            let (design, target) = own.held_out(&folds.test(fold), Unseen::Missing)?;
            Ok(Pruning::of(&self.grow(&own)?).losses(&costs, &design.whole()?, &target))
        })?);
        let choice = Choice::among(&scores, |at| at as f64, self.validation.rule)?;
        Ok(Curve {
            setting: "prune".into(),
            scale: Scale::Log,
            values: costs,
            scores,
            choice,
            folds: folds.description,
        })
    }
}

impl Estimator for Cart {
    fn name(&self) -> &'static str {
        "tree"
    }

    fn fit(&self, spec: &Spec, rows: &Rows) -> Result<Arc<dyn Model>> {
        let training = Training::new(spec, rows, Coding::Levels)?;
        require_predictors(&training)?;
        let full = self.grow(&training)?;
        let pruning = Pruning::of(&full);
        let curve = (self.cost.is_none() && full.leaves() > 1)
            .then(|| self.validate(&training, pruning.candidates()))
            .transpose()?;
        let cost = self
            .cost
            .or(curve.as_ref().map(Curve::chosen_value))
            .unwrap_or(0.0);
        let sizes = curve
            .iter()
            .flat_map(|curve| &curve.values)
            .map(|&cost| pruning.leaves(cost))
            .collect();
        Ok(Arc::new(TreeFit {
            tree: pruning.subtree(cost),
            training,
            cost,
            curve,
            sizes,
        }))
    }
}

impl TreeFit {
    /// The conditions that lead to a fork's two children.
    pub fn conditions(&self, fork: &Fork) -> [String; 2] {
        let recipe = &self.training.recipe;
        let label = &recipe.labels[fork.column + 1];
        match &fork.test {
            Test::AtMost(limit) => {
                let node = variable_of(recipe, fork.column)
                    .map(|variable| recipe.formula.variables[variable].node());
                let is_date = node
                    .and_then(|node| self.training.rows.table.column(node.column_name()?))
                    .is_some_and(|column| column.kind == Kind::Date);
                let limit = if is_date {
                    dates::format(*limit)
                } else {
                    trimmed(*limit, 7)
                };
                [format!("{label} <= {limit}"), format!("{label} > {limit}")]
            }
            Test::Levels(first, second) => {
                let names = levels_of(recipe, fork.column).map_or(&[][..], |levels| &levels.names);
                [first, second].map(|side| {
                    format!(
                        "{label} is {}",
                        alternatives(side.iter().map(|&level| &names[level as usize]))
                    )
                })
            }
        }
    }

    /// The deepest level down to which the tree has at most this many ends.
    pub fn depth_with(&self, most_ends: usize) -> usize {
        let (mut level, mut ends, mut depth) = (vec![0], 1, 0);
        loop {
            level = level
                .iter()
                .filter_map(|&node| self.tree.nodes[node].fork.as_ref())
                .flat_map(|fork| [fork.first_child, fork.first_child + 1])
                .collect();
            ends += level.len() / 2;
            if level.is_empty() || ends > most_ends {
                return depth;
            }
            depth += 1;
        }
    }

    fn rules(&self) -> Grid {
        let deepest = self.depth_with(20).min(10);
        let (mut rows, mut pending) = (Vec::new(), vec![(0, 0, "all".to_owned(), String::new())]);
        while let Some((index, depth, text, indent)) = pending.pop() {
            let node = &self.tree.nodes[index];
            let remark = if node.fork.is_none() {
                "◂ leaf"
            } else if depth == deepest {
                "splits further"
            } else {
                ""
            };
            rows.push(vec![
                Cell::Text(text),
                Cell::count(node.rows),
                Cell::Number(node.mean),
                Cell::text(remark),
            ]);
            if let Some(fork) = node.fork.as_ref().filter(|_| depth < deepest) {
                let [first, second] = self.conditions(fork);
                pending.push((
                    fork.first_child + 1,
                    depth + 1,
                    format!("{indent}└ {second}"),
                    format!("{indent}\u{a0}\u{a0}"),
                ));
                pending.push((
                    fork.first_child,
                    depth + 1,
                    format!("{indent}├ {first}"),
                    format!("{indent}│\u{a0}"),
                ));
            }
        }
        Grid::new(["rule", "rows", self.training.response_label(), ""], rows)
    }

    /// Each term's share of the fall in squared error, largest first.
    fn importances(&self) -> Vec<(String, f64)> {
        let recipe = &self.training.recipe;
        let mut gains = vec![0.0; recipe.term_slots.len()];
        self.tree
            .forks()
            .for_each(|(_, fork)| gains[term_of(recipe, fork.column)] -= fork.gain);
        let (total, labels) = (
            gains.iter().sum::<f64>().min(-f64::MIN_POSITIVE),
            recipe.formula.term_labels(),
        );
        order(&gains)
            .into_iter()
            .map(|term| (labels[term].clone(), (gains[term] / total).abs()))
            .collect()
    }
}

impl Model for TreeFit {
    fn training(&self) -> &Training {
        &self.training
    }

    fn title(&self) -> String {
        "Regression tree".into()
    }

    fn evaluate(&self, design: &Design) -> Result<Vec<f64>> {
        let columns = design.whole()?;
        Ok((0..columns.nrows())
            .map(|row| self.tree.nodes[self.tree.route(&columns, row).last().unwrap_or(0)].mean)
            .collect())
    }

    fn parameters(&self) -> Option<f64> {
        Some(self.tree.leaves() as f64)
    }

    fn curve(&self) -> Option<&Curve> {
        self.curve.as_ref()
    }

    fn describe(&self) -> Result<Report> {
        let used = self
            .importances()
            .into_iter()
            .filter(|(_, share)| *share > 0.0)
            .take(12);
        let importances = Grid::new(
            ["term", "importance"],
            used.map(|(label, share)| {
                vec![Cell::Text(label), Cell::Fixed(100.0 * share, 1).marked("%")]
            }),
        );
        let mut report = Report::default().grid(self.rules());
        if !importances.rows.is_empty() {
            report = report.grid(importances);
        }
        let size = [
            ("Leaves", Cell::count(self.tree.leaves())),
            ("Cost per leaf", Cell::Number(self.cost)),
        ];
        Ok(report.facts(
            size.into_iter()
                .chain(training_fit(self)?)
                .chain(self.curve.iter().flat_map(Curve::facts)),
        ))
    }

    fn own_fields<'a>(&'a self, fields: &mut Fields<'a>) {
        fields.add("leaves", self.tree.leaves() as f64);
        fields.add("prune", self.cost);
        fields.lazy("importance", || {
            let (labels, shares): (Vec<String>, Vec<f64>) = self.importances().into_iter().unzip();
            Table::new([
                ("term", Vector::texts(labels)),
                ("importance", Vector::numbers(shares)),
            ])
        });
        self.curve.iter().for_each(|curve| {
            fields.lazy("path", || {
                curve
                    .table()?
                    .with_column("leaves", Vector::counts(self.sizes.iter().copied()))
            })
        });
    }

    fn own_notes(&self) -> Result<Vec<String>> {
        let name = |curve: &Curve, at: usize| {
            format!(
                "{} (prune={})",
                counted(self.sizes[at], "leaf").replace("leafs", "leaves"),
                num(curve.values[at])
            )
        };
        Ok(self
            .curve
            .iter()
            .map(|curve| curve.note(|at| name(curve, at)))
            .collect())
    }
}
