//! A penalised fit as a model: its summary, fields and notes.

use super::path::nonzero;
use super::settings::Penalised;
use super::units::{DataScale, Tool};
use crate::error::Result;
use crate::estimators::training_fit;
use crate::formula::Design;
use crate::model::{Coefficients, Fields, Model, Training};
use crate::numeric::linear::Linear;
use crate::report::{Cell, Grid, Report};
use crate::resample::{Curve, Score};
use crate::table::{Table, Vector};
use crate::words::{counted, num};

/// A summary of more estimates than fit on a screen leaves out those that are zero.
const MOST_WITH_ZEROS: usize = 25;

pub struct PenalisedFit {
    pub(super) training: Training,
    pub settings: Penalised,
    /// In rgs's units, as `lambdas` are.
    pub mix: f64,
    /// Largest first.
    pub lambdas: Vec<f64>,
    /// The fit at each λ.
    pub path: Vec<Linear>,
    pub chosen: usize,
    pub curve: Option<Curve>,
    /// What each column was divided by.
    pub scales: Vec<f64>,
    pub(super) data_scale: DataScale,
    pub(super) coefficients: Coefficients,
    pub(super) effective_parameters: f64,
    pub(super) has_converged: bool,
}

impl PenalisedFit {
    pub fn lambda(&self) -> f64 {
        self.lambdas[self.chosen]
    }

    fn is_ridge(&self) -> bool {
        self.mix == 0.0
    }

    fn lambda_in(&self, tool: Tool) -> f64 {
        tool.equivalent(self.mix, self.data_scale).factor * self.lambda()
    }

    fn mix_in(&self, tool: Tool) -> f64 {
        tool.equivalent(self.mix, self.data_scale).mix
    }

    fn path_table(&self) -> Result<Table> {
        let scores = match &self.curve {
            Some(curve) => &curve.scores[..],
            None => &[Score::UNKNOWN],
        };
        let mut columns = vec![("lambda", Vector::numbers(self.lambdas.clone()))];
        columns.extend(Score::columns(scores));
        columns.push(("nonzero", Vector::counts(self.path.iter().map(nonzero))));
        let recipe = &self.training.recipe;
        let estimates: Vec<Vec<f64>> = self.path.iter().map(Linear::coefficients).collect();
        for slot in recipe.coefficient_slots() {
            let values = Vector::numbers(estimates.iter().map(|step| step[slot]));
            columns.push((&recipe.labels[slot], values));
        }
        let owned = |(name, column): (&str, Vector)| (name.to_owned(), column);
        Table::with_unique_names(columns.into_iter().map(owned).collect())
    }

    fn objective(&self) -> String {
        let penalty = match self.mix {
            0.0 => "λ Σβ²".to_owned(),
            1.0 => "λ Σ|β|".to_owned(),
            mix => format!("λ ({} Σ|β| + {} Σβ²)", num(mix), num(1.0 - mix)),
        };
        let columns = if self.settings.standardise {
            "the standardised columns; estimates are in the original units"
        } else {
            "the columns as they are"
        };
        format!("Minimises RSS + {penalty} on {columns}.")
    }

    fn estimates(&self) -> Grid {
        let recipe = &self.training.recipe;
        let mut grid = self.coefficients.grid(recipe);
        if self.settings.standardise {
            grid.headers.push("standardised".into());
            for (row, slot) in grid.rows.iter_mut().zip(recipe.coefficient_slots()) {
                if slot > 0 {
                    let slope = self.coefficients.linear.weights[slot];
                    row.push(Cell::Number(slope * self.scales[slot - 1]));
                }
            }
        }
        grid
    }

    fn facts(&self) -> Result<Vec<(&'static str, Cell)>> {
        let lambda_in = |tool: Tool| Cell::Number(self.lambda_in(tool));
        let mut facts = vec![
            ("λ", Cell::Number(self.lambda())),
            ("  glmnet lambda", lambda_in(Tool::Glmnet)),
            ("  sklearn alpha", lambda_in(Tool::Sklearn)),
        ];
        if self.is_ridge() {
            facts.push(("Effective df", Cell::Number(self.effective_parameters)));
        } else {
            let kept = nonzero(&self.coefficients.linear);
            let share = format!("{kept} of {}", self.scales.len());
            facts.push(("Not zero", Cell::Text(share)));
        }
        facts.extend(training_fit(self)?);
        if let Some(curve) = &self.curve {
            facts.extend(curve.facts());
        }
        Ok(facts)
    }

    fn candidate_in_words(&self, step: usize) -> String {
        let lambda = num(self.lambdas[step]);
        if self.is_ridge() {
            format!("λ = {lambda}")
        } else {
            format!("λ = {lambda} ({} not zero)", nonzero(&self.path[step]))
        }
    }

    fn has_orthonormal_poly(&self) -> bool {
        let variables = self.training.recipe.formula.variables.iter();
        let mut polys = variables.filter_map(|variable| variable.shape.as_poly());
        polys.any(|poly| !poly.raw && poly.degree > 1)
    }

    fn warnings(&self) -> Vec<&'static str> {
        let mut warnings = Vec::new();
        let last = self.lambdas.len() - 1;
        if last > 0 && self.chosen == 0 {
            warnings.push(
                "λ is at the large end of its grid: the terms predict little, or a larger λ would \
                 do better.",
            );
        }
        if last > 0 && self.chosen == last {
            warnings.push(
                "λ is at the small end of its grid: the penalty is not helping, and least squares \
                 may do as well.",
            );
        }
        if self.has_orthonormal_poly() {
            warnings.push(
                "poly is orthonormal here, so all its degrees shrink alike. It is raw=true that \
                 lets the penalty tame a high degree.",
            );
        }
        if !self.has_converged {
            warnings.push(
                "The solver did not converge for some λ, because columns are almost dependent. \
                 Use a larger λ, or enet.",
            );
        }
        warnings
    }
}

impl Model for PenalisedFit {
    fn training(&self) -> &Training {
        &self.training
    }

    fn title(&self) -> String {
        match self.mix {
            0.0 => "Ridge".into(),
            1.0 => "Lasso".into(),
            _ => "Elastic net".into(),
        }
    }

    fn evaluate(&self, design: &Design) -> Result<Vec<f64>> {
        self.coefficients.linear.apply(design)
    }

    fn coefficients(&self) -> Option<&Coefficients> {
        Some(&self.coefficients)
    }

    fn parameters(&self) -> Option<f64> {
        Some(self.effective_parameters)
    }

    fn curve(&self) -> Option<&Curve> {
        self.curve.as_ref()
    }

    fn describe(&self) -> Result<Report> {
        let mut grid = self.estimates();
        let all = grid.rows.len();
        if all > MOST_WITH_ZEROS {
            grid.rows.retain(|row| row[1] != Cell::Number(0.0));
        }
        let mut notes = Vec::new();
        if grid.rows.len() < all {
            let hidden = counted(all - grid.rows.len(), "estimate");
            notes.push(format!("Not shown: {hidden} of exactly zero."));
        }
        if self.mix.fract() != 0.0 {
            notes.push(format!(
                "The same fit has alpha = {} in glmnet, and l1_ratio = {} in scikit-learn.",
                num(self.mix_in(Tool::Glmnet)),
                num(self.mix_in(Tool::Sklearn))
            ));
        }
        Ok(Report::default()
            .text(self.objective())
            .grid(grid)
            .facts(self.facts()?)
            .notes(notes))
    }

    fn own_fields<'a>(&'a self, fields: &mut Fields<'a>) {
        fields.add("lambda", self.lambda());
        fields.add("mix", self.mix);
        fields.lazy("glmnet_lambda", || Ok(self.lambda_in(Tool::Glmnet)));
        fields.lazy("sklearn_alpha", || Ok(self.lambda_in(Tool::Sklearn)));
        fields.add("df", self.effective_parameters);
        fields.add("converged", Vector::bool(self.has_converged));
        fields.lazy("path", || self.path_table());
    }

    fn own_notes(&self) -> Result<Vec<String>> {
        let mut notes = Vec::new();
        if let Some(curve) = &self.curve
            && self.lambdas.len() > 1
        {
            notes.push(curve.note(|step| self.candidate_in_words(step)));
        }
        notes.extend(self.warnings().into_iter().map(String::from));
        Ok(notes)
    }
}
