use super::{PenalisedFit, Tool, nonzero};
use crate::error::Result;
use crate::estimators::training_fit;
use crate::formula::{Design, Shape};
use crate::model::{Coefficients, Fields, Model, Training};
use crate::numeric::stats::population_sd;
use crate::report::{Cell, Report};
use crate::resample::{Curve, Score};
use crate::table::{Table, Vector};
use crate::words::{counted, num};

impl PenalisedFit {
    pub fn lambda(&self) -> f64 {
        self.lambdas[self.chosen]
    }

    fn in_units_of(&self, tool: Tool) -> (f64, f64) {
        let (factor, mix) = tool.equivalent(
            self.mix,
            self.training.rows.len(),
            population_sd(&self.training.target()),
        );
        (factor * self.lambda(), mix)
    }

    fn path_table(&self) -> Result<Table> {
        let scores = self
            .curve
            .as_ref()
            .map_or(vec![Score::UNKNOWN], |curve| curve.scores.clone());
        let counts = Vector::counts(self.path.iter().map(nonzero));
        let leading = [("lambda", Vector::numbers(self.lambdas.clone()))]
            .into_iter()
            .chain(Score::columns(&scores))
            .chain([("nonzero", counts)]);
        let (recipe, estimates) = (
            &self.training.recipe,
            self.path
                .iter()
                .map(|linear| linear.coefficients())
                .collect::<Vec<_>>(),
        );
        let columns = recipe.coefficient_slots().map(|slot| {
            (
                &recipe.labels[slot][..],
                Vector::numbers(estimates.iter().map(|own| own[slot])),
            )
        });
        Table::with_unique_names(
            leading
                .chain(columns)
                .map(|(name, column)| (name.to_owned(), column))
                .collect(),
        )
    }
}

impl Model for PenalisedFit {
    fn training(&self) -> &Training {
        &self.training
    }

    fn title(&self) -> String {
        match self.mix {
            0.0 => "Ridge",
            1.0 => "Lasso",
            _ => "Elastic net",
        }
        .into()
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
        const MOST_WITH_ZEROS: usize = 25;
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
        let (recipe, weights) = (&self.training.recipe, &self.coefficients.linear.weights);
        let mut grid = self.coefficients.grid(recipe);
        if self.settings.standardise {
            grid.headers.push("standardised".into());
            grid.rows
                .iter_mut()
                .zip(recipe.coefficient_slots())
                .filter(|(_, slot)| *slot > 0)
                .for_each(|(row, slot)| {
                    row.push(Cell::Number(weights[slot] * self.scales[slot - 1]))
                });
        }
        let all = grid.rows.len();
        grid.rows
            .retain(|row| all <= MOST_WITH_ZEROS || row[1] != Cell::Number(0.0));
        let hidden = (grid.rows.len() < all).then(|| {
            format!(
                "Not shown: {} of exactly zero.",
                counted(all - grid.rows.len(), "estimate")
            )
        });
        let [(glmnet, glmnet_mix), (sklearn, sklearn_mix)] =
            [Tool::Glmnet, Tool::Sklearn].map(|tool| self.in_units_of(tool));
        let mut facts = vec![
            ("λ", Cell::Number(self.lambda())),
            ("  glmnet lambda", Cell::Number(glmnet)),
            ("  sklearn alpha", Cell::Number(sklearn)),
        ];
        facts.push(match self.mix {
            0.0 => ("Effective df", Cell::Number(self.effective_parameters)),
            _ => (
                "Not zero",
                Cell::Text(format!(
                    "{} of {}",
                    nonzero(&self.coefficients.linear),
                    self.scales.len()
                )),
            ),
        });
        facts.extend(
            training_fit(self)?
                .into_iter()
                .chain(self.curve.iter().flat_map(Curve::facts)),
        );
        let mixes = (self.mix.fract() != 0.0).then(|| {
            format!(
                "The same fit has alpha = {} in glmnet, and l1_ratio = {} in scikit-learn.",
                num(glmnet_mix),
                num(sklearn_mix)
            )
        });
        Ok(Report::default()
            .text(format!("Minimises RSS + {penalty} on {columns}."))
            .grid(grid)
            .facts(facts)
            .notes(hidden.into_iter().chain(mixes)))
    }

    fn own_fields<'a>(&'a self, fields: &mut Fields<'a>) {
        fields.add("lambda", self.lambda());
        fields.add("mix", self.mix);
        fields.lazy("glmnet_lambda", || Ok(self.in_units_of(Tool::Glmnet).0));
        fields.lazy("sklearn_alpha", || Ok(self.in_units_of(Tool::Sklearn).0));
        fields.add("df", self.effective_parameters);
        fields.add("converged", Vector::bool(self.has_converged));
        fields.lazy("path", || self.path_table());
    }

    fn own_notes(&self) -> Result<Vec<String>> {
        let name = |step: usize| {
            if self.mix == 0.0 {
                format!("λ = {}", num(self.lambdas[step]))
            } else {
                format!(
                    "λ = {} ({} not zero)",
                    num(self.lambdas[step]),
                    nonzero(&self.path[step])
                )
            }
        };
        let is_orthonormal = |shape: &Shape| {
            shape
                .as_poly()
                .is_some_and(|poly| !poly.raw && poly.degree > 1)
        };
        let has_choice = self.lambdas.len() > 1;
        let notes = [
            self.curve.as_ref().filter(|_| has_choice).map(|curve| curve.note(name)),
            (has_choice && self.chosen == 0).then(|| {
                "λ is at the large end of its grid: the terms predict little, or a larger λ would do better.".into()
            }),
            (has_choice && self.chosen + 1 == self.lambdas.len()).then(|| {
                "λ is at the small end of its grid: the penalty is not helping, and least squares may do as well."
                    .into()
            }),
            self.training.recipe.formula.variables.iter().any(|variable| is_orthonormal(&variable.shape)).then(|| {
                "poly is orthonormal here, so all its degrees shrink alike. It is raw=true that lets the penalty tame \
                 a high degree."
                    .into()
            }),
            (!self.has_converged).then(|| {
                "The solver did not converge for some λ, because columns are almost dependent. Use a larger λ, or enet."
                    .into()
            }),
        ];
        Ok(notes.into_iter().flatten().collect())
    }
}
