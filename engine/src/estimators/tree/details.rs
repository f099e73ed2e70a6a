//! A fitted tree's rules, importances, fields and notes, and its outline.

use super::importance::Importances;
use super::nodes::{Fork, Test, Tree};
use super::terms::levels_of;
use crate::context::Context;
use crate::error::Result;
use crate::formula::Recipe;
use crate::model::{Below, Details, Fields, Fit, OutlineNode, TreeOutline};
use crate::report::{Cell, Grid, Report};
use crate::resample::Curve;
use crate::table::{Table, Vector, dates};
use crate::words::{alternatives, grouped, num, trimmed};
use std::sync::Arc;

// What a summary shows, so that it fits on a screen.
const MOST_ENDS_SHOWN: usize = 20;
const DEEPEST_SHOWN: usize = 10;
/// Enough to tell a limit from the values on either side of it.
const LIMIT_DIGITS: usize = 7;

pub struct TreeDetails {
    pub tree: Arc<Tree>,
    /// By node, its split's decrease in the weighted residual sum of squares.
    pub gains: Vec<f64>,
    /// By column.
    pub is_date: Vec<bool>,
    pub cost: f64,
    pub curve: Option<Curve>,
    /// The leaves at each cost of the curve.
    pub sizes: Vec<usize>,
}

/// A line of the rules that is yet to be written.
struct RuleLine {
    node: usize,
    depth: usize,
    text: String,
    /// What its children's lines start with.
    indent: String,
}

impl TreeDetails {
    /// The conditions that lead to a fork's two children.
    fn conditions(&self, fork: &Fork, recipe: &Recipe) -> [String; 2] {
        let label = &recipe.labels[fork.column + 1];
        match &fork.test {
            Test::AtMost(limit) => {
                let limit = if self.is_date[fork.column] {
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

    fn rules(&self, fit: &Fit) -> Grid {
        let deepest = self.tree.depth_with(MOST_ENDS_SHOWN).min(DEEPEST_SHOWN);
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
                    let [first, second] = self.lines_under(&line, fork, fit.recipe());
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
        Grid::new(["rule", "rows", &fit.prediction_label(), ""], rows)
    }

    fn lines_under(&self, parent: &RuleLine, fork: &Fork, recipe: &Recipe) -> [RuleLine; 2] {
        const BRANCHES: [&str; 2] = ["├", "└"];
        const INDENTS: [&str; 2] = ["│\u{a0}", "\u{a0}\u{a0}"];
        let conditions = self.conditions(fork, recipe);
        [0, 1].map(|side| RuleLine {
            node: fork.first_child + side,
            depth: parent.depth + 1,
            text: format!("{}{} {}", parent.indent, BRANCHES[side], conditions[side]),
            indent: format!("{}{}", parent.indent, INDENTS[side]),
        })
    }

    fn importances(&self, recipe: &Recipe) -> Importances {
        let forks = self.tree.forks();
        let gains = forks.map(|(node, fork)| (fork.column, self.gains[node]));
        Importances::new(gains, recipe)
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

impl Details for TreeDetails {
    fn title(&self, fit: &Fit) -> String {
        if fit.predicts_probability() {
            "Classification tree".into()
        } else {
            "Regression tree".into()
        }
    }

    fn curve(&self) -> Option<&Curve> {
        self.curve.as_ref()
    }

    fn describe(&self, fit: &Fit, context: &Context) -> Result<Report> {
        let rules = Report::default().grid(self.rules(fit));
        let report = self.importances(fit.recipe()).added_to(rules);
        let mut facts = vec![
            ("Leaves", Cell::count(self.tree.leaves())),
            ("Cost per leaf", Cell::Number(self.cost)),
        ];
        facts.extend(fit.training_facts(context)?);
        if let Some(curve) = &self.curve {
            facts.extend(curve.facts());
        }
        Ok(report.facts(facts))
    }

    fn add_fields<'a>(&'a self, fit: &'a Fit, fields: &mut Fields<'a>, _context: &'a Context) {
        fields.add("leaves", self.tree.leaves() as f64);
        fields.add("prune", self.cost);
        fields.lazy("importance", || self.importances(fit.recipe()).table());
        if let Some(curve) = &self.curve {
            fields.lazy("path", || self.path_table(curve));
        }
    }

    fn notes(&self, _fit: &Fit, _context: &Context) -> Result<Vec<String>> {
        let note = |curve: &Curve| curve.note(|step| self.candidate_in_words(curve, step));
        Ok(self.curve.iter().map(note).collect())
    }

    fn tree_outline(&self, fit: &Fit, most_ends: usize, most_depth: usize) -> Option<TreeOutline> {
        let deepest = self.tree.depth_with(most_ends).min(most_depth);
        let mut nodes = Vec::new();
        // For each node of the outline, its index in the tree and its depth.
        let mut sources = vec![(0, 0)];
        while let Some(&(source, depth)) = sources.get(nodes.len()) {
            let node = &self.tree.nodes[source];
            let below = match &node.fork {
                None => Below::Nothing,
                Some(_) if depth == deepest => Below::More,
                Some(fork) => {
                    let [question, _] = self.conditions(fork, fit.recipe());
                    let children = [sources.len(), sources.len() + 1];
                    sources.extend(fork.children().map(|child| (child, depth + 1)));
                    Below::Split { question, children }
                }
            };
            nodes.push(OutlineNode {
                mean: node.mean,
                observations: node.rows,
                below,
            });
        }
        Some(TreeOutline {
            nodes,
            depth: deepest,
        })
    }
}
