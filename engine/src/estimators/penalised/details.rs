//! The summary, fields and notes of a penalised fit, and its views.

use super::notes::{scale_note, theta_note, warnings};
use super::path::nonzero;
use super::search::SolvedPath;
use super::settings::Penalised;
use super::units::{Conversion, Tool};
use crate::context::Context;
use crate::error::Result;
use crate::estimators::deviance::{Observed, TestDeviance};
use crate::estimators::standardised::Standardised;
use crate::formula::Recipe;
use crate::model::{Coefficients, Details, Family, Fields, Fit, PenaltyGeometry, PenaltyPath};
use crate::numeric::linear::Linear;
use crate::report::{Cell, Grid, Report};
use crate::resample::{Curve, FoldLoss, Measure, Score};
use crate::table::{Table, Vector};
use crate::words::{counted, num};

/// A summary of more estimates than fit on a screen leaves out those that are zero.
const MOST_WITH_ZEROS: usize = 25;

pub struct PenalisedDetails {
    pub settings: Penalised,
    pub path: SolvedPath,
}

impl PenalisedDetails {
    fn is_ridge(&self) -> bool {
        self.path.mix == 0.0
    }

    fn is_least_squares(&self) -> bool {
        self.path.family == Family::GAUSSIAN
    }

    fn conversion_to(&self, tool: Tool) -> Conversion {
        tool.equivalent(self.path.mix, self.path.data_scale)
    }

    fn lambda_in(&self, tool: Tool) -> f64 {
        self.conversion_to(tool).factor * self.path.lambda()
    }

    fn path_table(&self, recipe: &Recipe) -> Result<Table> {
        let scores = match &self.path.curve {
            Some(curve) => &curve.scores[..],
            None => &[Score::UNKNOWN],
        };
        let mut columns = vec![("lambda", Vector::numbers(self.path.lambdas.clone()))];
        let measure = if self.is_least_squares() {
            Measure::MSE
        } else {
            Measure::DEVIANCE
        };
        columns.extend(measure.columns(scores));
        columns.push((
            "nonzero",
            Vector::counts(self.path.fits.iter().map(nonzero)),
        ));
        let estimates: Vec<Vec<f64>> = self.path.fits.iter().map(Linear::coefficients).collect();
        for slot in recipe.coefficient_slots() {
            let values = Vector::numbers(estimates.iter().map(|step| step[slot]));
            columns.push((&recipe.labels[slot], values));
        }
        let owned = |(name, column): (&str, Vector)| (name.to_owned(), column);
        Table::with_unique_names(columns.into_iter().map(owned).collect())
    }

    fn objective(&self) -> String {
        let penalty = match self.path.mix {
            0.0 => "λ Σβ²".to_owned(),
            1.0 => "λ Σ|β|".to_owned(),
            mix => format!("λ ({} Σ|β| + {} Σβ²)", num(mix), num(1.0 - mix)),
        };
        let columns = if self.settings.standardise {
            "the standardised predictors; estimates are in the original units"
        } else {
            "the predictors as they are"
        };
        let loss = if self.is_least_squares() {
            "RSS"
        } else {
            "deviance"
        };
        format!("Minimises {loss} + {penalty} on {columns}.")
    }

    fn estimates(&self, fit: &Fit) -> Grid {
        let mut grid = fit.coefficient_grid();
        if self.settings.standardise {
            grid.headers.push("standardised".into());
            let estimates = fit.coefficients().map(Coefficients::estimates);
            let estimates = estimates.unwrap_or_default();
            for (row, slot) in grid.rows.iter_mut().zip(fit.recipe().coefficient_slots()) {
                if slot > 0 {
                    row.push(Cell::Number(estimates[slot] * self.path.scales[slot - 1]));
                }
            }
        }
        grid
    }

    fn facts(&self, fit: &Fit, context: &Context) -> Result<Vec<(&'static str, Cell)>> {
        let lambda_in = |tool: Tool| Cell::Number(self.lambda_in(tool));
        let mut facts = vec![
            ("λ", Cell::Number(self.path.lambda())),
            ("  glmnet lambda", lambda_in(Tool::Glmnet)),
            ("  sklearn alpha", lambda_in(Tool::Sklearn)),
        ];
        if self.is_ridge() {
            facts.push(("Effective df", Cell::Number(self.path.effective_parameters)));
        } else {
            let kept = nonzero(self.path.chosen_fit());
            let share = format!("{kept} of {}", self.path.scales.len());
            facts.push(("Non-zero", Cell::Text(share)));
        }
        if let Some(theta) = self.path.family.distribution.theta() {
            facts.push(("θ", Cell::Number(theta)));
        }
        if self.is_least_squares() {
            facts.extend(fit.training_facts(context)?);
        } else {
            facts.push((
                "Training deviance",
                Cell::Number(self.training_deviance(fit, context)?.mean()),
            ));
        }
        if let Some(curve) = &self.path.curve {
            facts.extend(curve.facts());
        }
        Ok(facts)
    }

    /// Counted as the held-out deviance is, to stand beside it.
    fn training_deviance(&self, fit: &Fit, context: &Context) -> Result<FoldLoss> {
        let sample = fit.any_sample()?;
        if sample.rows.is_scanned() {
            let deviance = TestDeviance {
                tester: sample.tester(),
                family: self.path.family,
                fit: self.path.chosen_fit().clone(),
            };
            return sample.rows.pass(&deviance, context);
        }
        let values = self.path.chosen_fit().apply(&sample.design(context)?)?;
        Ok(Observed::of(sample)?.held_out_deviance(self.path.family, &values))
    }

    fn candidate_in_words(&self, step: usize) -> String {
        let lambda = num(self.path.lambdas[step]);
        if self.is_ridge() {
            format!("λ = {lambda}")
        } else {
            format!("λ = {lambda} ({} non-zero)", nonzero(&self.path.fits[step]))
        }
    }

    fn view_of(&self, path: &SolvedPath) -> PenaltyPath {
        let along_path = |column: usize| {
            let fits = path.fits.iter();
            fits.map(|fit| path.penalised_estimate(fit, column))
                .collect()
        };
        PenaltyPath {
            lambdas: path.lambdas.clone(),
            estimates: (0..path.scales.len()).map(along_path).collect(),
            lambda: self.path.lambda(),
            is_standardised: self.settings.standardise,
            curve: path.curve.clone(),
        }
    }
}

impl Details for PenalisedDetails {
    fn title(&self, _fit: &Fit) -> String {
        let name = match self.path.mix {
            0.0 => "Ridge",
            1.0 => "Lasso",
            _ => "Elastic net",
        };
        if self.is_least_squares() {
            return name.into();
        }
        let Family { distribution, link } = self.path.family;
        format!("{name} ({}, {} link)", distribution.word(), link.word())
    }

    fn curve(&self) -> Option<&Curve> {
        self.path.curve.as_ref()
    }

    fn describe(&self, fit: &Fit, context: &Context) -> Result<Report> {
        let mut grid = self.estimates(fit);
        let all = grid.rows.len();
        if all > MOST_WITH_ZEROS {
            grid.rows.retain(|row| row[1] != Cell::Number(0.0));
        }
        let mut notes = Vec::from_iter(scale_note(fit));
        if grid.rows.len() < all {
            let hidden = counted(all - grid.rows.len(), "estimate");
            notes.push(format!("Not shown: {hidden} of exactly zero."));
        }
        if self.path.mix.fract() != 0.0 {
            notes.push(format!(
                "The same fit has alpha = {} in glmnet, and l1_ratio = {} in scikit-learn.",
                num(self.conversion_to(Tool::Glmnet).mix),
                num(self.conversion_to(Tool::Sklearn).mix)
            ));
        }
        Ok(Report::default()
            .text(self.objective())
            .grid(grid)
            .facts(self.facts(fit, context)?)
            .notes(notes))
    }

    fn add_fields<'a>(&'a self, fit: &'a Fit, fields: &mut Fields<'a>, _context: &'a Context) {
        fields.add("lambda", self.path.lambda());
        fields.add("mix", self.path.mix);
        fields.lazy("glmnet_lambda", || Ok(self.lambda_in(Tool::Glmnet)));
        fields.lazy("sklearn_alpha", || Ok(self.lambda_in(Tool::Sklearn)));
        fields.add("df", self.path.effective_parameters);
        if let Some(theta) = self.path.family.distribution.theta() {
            fields.add("theta", theta);
        }
        fields.add("converged", Vector::bool(self.path.has_converged));
        fields.lazy("path", || self.path_table(fit.recipe()));
    }

    fn notes(&self, fit: &Fit, _context: &Context) -> Result<Vec<String>> {
        let mut notes = Vec::new();
        if let Some(curve) = &self.path.curve
            && self.path.lambdas.len() > 1
        {
            notes.push(curve.note(|step| self.candidate_in_words(step)));
        }
        notes.extend(theta_note(fit)?);
        notes.extend(
            warnings(&self.path, fit.formula())
                .into_iter()
                .map(String::from),
        );
        Ok(notes)
    }

    fn penalty_path(&self, fit: &Fit, context: &Context) -> Result<Option<PenaltyPath>> {
        if self.path.lambdas.len() > 1 {
            return Ok(Some(self.view_of(&self.path)));
        }
        // One λ has no path, so the usual grid is solved around it.
        let on_default_grid = Penalised {
            lambdas: Vec::new(),
            tool: Tool::Own,
            mix: self.path.mix,
            ..self.settings.clone()
        };
        let path = on_default_grid.solve(fit.any_sample()?, context)?;
        Ok(Some(self.view_of(&path)))
    }

    fn penalty_geometry(&self, fit: &Fit, context: &Context) -> Result<Option<PenaltyGeometry>> {
        let path = &self.path;
        if path.scales.len() != 2 {
            return Ok(None);
        }
        if !self.is_least_squares() {
            refuse!("this figure draws the ellipses of equal RSS, and a deviance's contours are no \
                ellipses"; "plot m shows what the penalty does to the estimates");
        }
        let sample = fit.sample()?;
        let design = Standardised::from_columns(
            &sample.design(context)?,
            &sample.target(),
            sample.weights(),
            self.settings.scaling(sample),
        )?;
        let spectrum = design.spectrum()?;
        if spectrum.rank < 2 {
            refuse!("the two columns are dependent, so the loss has no unique minimum";
                "choose two others");
        }
        let unpenalised = spectrum.combination(f64::recip, 2);
        let products = [0, 1].map(|column| design.products().between(column, &[0, 1]));
        Ok(Some(PenaltyGeometry {
            gram: products.map(|row| [row[0], row[1]]),
            unpenalised: [unpenalised[0], unpenalised[1]],
            estimates: [0, 1].map(|column| path.penalised_estimate(path.chosen_fit(), column)),
            mix: path.mix,
            lambda: path.lambda(),
            is_standardised: self.settings.standardise,
        }))
    }
}
