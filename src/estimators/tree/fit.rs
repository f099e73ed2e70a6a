//! A fitted `tree` as a model: its rules, importances, fields and notes.

use super::nodes::{Fork, Test, Tree};
use super::terms::{levels_of, term_of, variable_of};
use crate::error::Result;
use crate::estimators::training_fit;
use crate::formula::Design;
use crate::model::{Fields, Model, Training};
use crate::numeric::columns::Columns;
use crate::numeric::stats::order;
use crate::report::{Cell, Grid, Report};
use crate::resample::Curve;
use crate::table::{Kind, Table, Vector, dates};
use crate::words::{alternatives, grouped, num, trimmed};

// What a summary shows, so that it fits on a screen.
const MOST_ENDS_SHOWN: usize = 20;
const DEEPEST_SHOWN: usize = 10;
const MOST_TERMS_SHOWN: usize = 12;
/// Enough to tell a limit from the values on either side of it.
const LIMIT_DIGITS: usize = 7;

pub struct TreeFit {
    pub(super) training: Training,
    pub tree: Tree,
    pub(super) cost: f64,
    pub(super) curve: Option<Curve>,
    /// The leaves at each cost of the curve.
    pub(super) sizes: Vec<usize>,
}

/// A line of the rules that is yet to be written.
struct RuleLine {
    node: usize,
    depth: usize,
    text: String,
    /// What its children's lines start with.
    indent: String,
}

impl TreeFit {
    /// The conditions that lead to a fork's two children.
    pub fn conditions(&self, fork: &Fork) -> [String; 2] {
        let recipe = &self.training.recipe;
        let label = &recipe.labels[fork.column + 1];
        match &fork.test {
            Test::AtMost(limit) => {
                let limit = if self.kind_of(fork.column) == Some(Kind::Date) {
                    dates::format(*limit)
                } else {
                    trimmed(*limit, LIMIT_DIGITS)
                };
                [format!("{label} <= {limit}"), format!("{label} > {limit}")]
            }
            Test::Levels(first, second) => {
                let names = levels_of(recipe, fork.column).map_or(&[][..], |levels| &levels.names);
                [first, second].map(|side| {
                    let names = side.iter().map(|&level| &names[level as usize]);
                    format!("{label} is {}", alternatives(names))
                })
            }
        }
    }

    /// `None` unless the column is one of the table's, as it stands.
    fn kind_of(&self, column: usize) -> Option<Kind> {
        let recipe = &self.training.recipe;
        let variable = &recipe.formula.variables[variable_of(recipe, column)?];
        let name = variable.node().column_name()?;
        Some(self.training.rows.table.column(name)?.kind)
    }

    /// The greatest depth at which the tree, cut off there, has at most this many ends.
    pub fn depth_with(&self, most_ends: usize) -> usize {
        self.tree.depth_with(most_ends)
    }

    fn rules(&self) -> Grid {
        let deepest = self.depth_with(MOST_ENDS_SHOWN).min(DEEPEST_SHOWN);
        let mut rows = Vec::new();
        let mut pending = vec![RuleLine {
            node: 0,
            depth: 0,
            text: "all".to_owned(),
            indent: String::new(),
        }];
        while let Some(line) = pending.pop() {
            let node = &self.tree.nodes[line.node];
            let remark = match &node.fork {
                None => "◂ leaf",
                Some(_) if line.depth == deepest => "splits further",
                Some(fork) => {
                    let [first, second] = self.lines_under(&line, fork);
                    pending.extend([second, first]);
                    ""
                }
            };
            rows.push(vec![
                Cell::Text(line.text),
                Cell::Datum(node.rows),
                Cell::Number(node.mean),
                Cell::text(remark),
            ]);
        }
        Grid::new(["rule", "rows", self.training.response_label(), ""], rows)
    }

    fn lines_under(&self, parent: &RuleLine, fork: &Fork) -> [RuleLine; 2] {
        const BRANCHES: [&str; 2] = ["├", "└"];
        const INDENTS: [&str; 2] = ["│\u{a0}", "\u{a0}\u{a0}"];
        let conditions = self.conditions(fork);
        [0, 1].map(|side| RuleLine {
            node: fork.first_child + side,
            depth: parent.depth + 1,
            text: format!("{}{} {}", parent.indent, BRANCHES[side], conditions[side]),
            indent: format!("{}{}", parent.indent, INDENTS[side]),
        })
    }

    /// Each term's share of the fall in squared error, largest first.
    fn importances(&self) -> Vec<(String, f64)> {
        let recipe = &self.training.recipe;
        let mut gains = vec![0.0; recipe.term_slots.len()];
        for (_, fork) in self.tree.forks() {
            gains[term_of(recipe, fork.column)] += fork.gain;
        }
        // A tree with no fork has shares of zero.
        let total = gains.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        let labels = recipe.formula.term_labels();
        let negated: Vec<f64> = gains.iter().map(|gain| -gain).collect();
        order(&negated)
            .into_iter()
            .map(|term| (labels[term].clone(), gains[term] / total))
            .collect()
    }

    fn importance_grid(&self) -> Grid {
        let mut rows = Vec::new();
        for (label, share) in self.importances().into_iter().take(MOST_TERMS_SHOWN) {
            if share > 0.0 {
                let share = Cell::Fixed(100.0 * share, 1).marked("%");
                rows.push(vec![Cell::Text(label), share]);
            }
        }
        Grid::new(["term", "importance"], rows)
    }

    fn importance_table(&self) -> Result<Table> {
        let (labels, shares): (Vec<String>, Vec<f64>) = self.importances().into_iter().unzip();
        Table::new([
            ("term", Vector::texts(labels)),
            ("importance", Vector::numbers(shares)),
        ])
    }

    fn path_table(&self, curve: &Curve) -> Result<Table> {
        let leaves = Vector::counts(self.sizes.iter().copied());
        curve.table()?.with_column("leaves", leaves)
    }

    fn candidate_in_words(&self, curve: &Curve, step: usize) -> String {
        let size = self.sizes[step];
        let noun = if size == 1 { "leaf" } else { "leaves" };
        let cost = num(curve.values[step]);
        format!("{} {noun} (prune={cost})", grouped(size))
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
        Ok(self.tree.predict(&design.whole()?))
    }

    fn parameters(&self) -> Option<f64> {
        Some(self.tree.leaves() as f64)
    }

    fn curve(&self) -> Option<&Curve> {
        self.curve.as_ref()
    }

    fn describe(&self) -> Result<Report> {
        let mut report = Report::default().grid(self.rules());
        let importances = self.importance_grid();
        if !importances.rows.is_empty() {
            report = report.grid(importances);
        }
        let mut facts = vec![
            ("Leaves", Cell::count(self.tree.leaves())),
            ("Cost per leaf", Cell::Number(self.cost)),
        ];
        facts.extend(training_fit(self)?);
        if let Some(curve) = &self.curve {
            facts.extend(curve.facts());
        }
        Ok(report.facts(facts))
    }

    fn own_fields<'a>(&'a self, fields: &mut Fields<'a>) {
        fields.add("leaves", self.tree.leaves() as f64);
        fields.add("prune", self.cost);
        fields.lazy("importance", || self.importance_table());
        if let Some(curve) = &self.curve {
            fields.lazy("path", || self.path_table(curve));
        }
    }

    fn own_notes(&self) -> Result<Vec<String>> {
        let note = |curve: &Curve| curve.note(|step| self.candidate_in_words(curve, step));
        Ok(self.curve.iter().map(note).collect())
    }
}
