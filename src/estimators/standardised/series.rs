//! Cross-validation of a series of fits to a standardised design.

use super::design::{Scaling, Standardised, with_intercept};
use crate::error::Result;
use crate::formula::{Coding, Design, Memory, Unseen};
use crate::model::Training;
use crate::numeric::linear::Linear;
use crate::numeric::moments::Moments;
use crate::resample::{Folds, Loss, Score};

/// The coefficients of each candidate, on a design's standardised columns.
type Candidates<'a> = dyn Fn(&Standardised) -> Result<Vec<Vec<f64>>> + Sync + 'a;

pub struct Series<'a> {
    pub training: &'a Training,
    pub scaling: Scaling,
    /// Whether cross-products are accurate enough for these fits.
    pub trust: &'a (dyn Fn(&Standardised) -> Result<bool> + Sync),
}

pub struct Prepared {
    /// Of all the training rows.
    pub design: Standardised,
    /// The moments of each fold's group, if they can stand in for its rows.
    by_group: Option<Vec<Moments>>,
}

impl Series<'_> {
    pub fn prepare(&self, folds: Option<&Folds>) -> Result<Prepared> {
        let columns = self.training.design()?;
        let target = self.training.target();
        // Moments serve only when no term learns from the rows; even `poly`, whose span is fixed,
        // changes what a penalty means.
        if let Some(folds) = folds
            && self.training.spec.formula.memory() == Memory::Nothing
            && Standardised::suits_cross_products(&columns)
            && let Some(by_group) =
                folds.moments(&columns, &with_intercept(&columns, &target, None))?
        {
            let design = Standardised::from_moments(&Moments::merged(&by_group), self.scaling);
            if (self.trust)(&design)? {
                let by_group = Some(by_group);
                return Ok(Prepared { design, by_group });
            }
        }
        Ok(Prepared {
            design: Standardised::new(&columns, &target, None, self.scaling, self.trust)?,
            by_group: None,
        })
    }

    /// One score for each candidate. `folds` must be those that were prepared for.
    pub fn validate(
        &self,
        prepared: &Prepared,
        folds: &Folds,
        candidates: &Candidates,
    ) -> Result<Vec<Score>> {
        let by_fold = folds.each(|fold| match &prepared.by_group {
            Some(by_group) => self.fold_from_moments(by_group, folds, fold, candidates),
            None => self.fold_from_rows(folds, fold, candidates),
        })?;
        Ok(Score::per_candidate(&by_fold))
    }

    fn fold_from_moments(
        &self,
        by_group: &[Moments],
        folds: &Folds,
        fold: usize,
        candidates: &Candidates,
    ) -> Result<Vec<Loss>> {
        let moments = folds.training_moments(by_group, fold);
        let design = Standardised::from_moments(&moments, self.scaling);
        let fits = fit_all(&design, candidates)?;
        Ok(losses_on_moments(&fits, &by_group[fold]))
    }

    fn fold_from_rows(
        &self,
        folds: &Folds,
        fold: usize,
        candidates: &Candidates,
    ) -> Result<Vec<Loss>> {
        let train = Training::new(&self.training.spec, &folds.train(fold), Coding::Contrasts)?;
        let columns = train.design()?;
        let design = Standardised::new(&columns, &train.target(), None, self.scaling, self.trust)?;
        let (test, target) = train.held_out(&folds.test(fold), Unseen::Missing)?;
        losses_on_rows(&fit_all(&design, candidates)?, &test, &target)
    }
}

fn fit_all(design: &Standardised, candidates: &Candidates) -> Result<Vec<Linear>> {
    let path = candidates(design)?.into_iter();
    Ok(path.map(|slopes| design.linear(&slopes)).collect())
}

fn losses_on_moments(fits: &[Linear], test: &Moments) -> Vec<Loss> {
    let loss = |fit: &Linear| Loss {
        total: test.squared_error(fit),
        count: test.weight(),
    };
    fits.iter().map(loss).collect()
}

fn losses_on_rows(fits: &[Linear], test: &Design, target: &[f64]) -> Result<Vec<Loss>> {
    if Standardised::suits_cross_products(test) {
        let moments = Moments::of(&with_intercept(test, target, None))?;
        return Ok(losses_on_moments(fits, &moments));
    }
    let mut losses = Vec::new();
    for fit in fits {
        losses.push(Loss::squared(target, &fit.apply(test)?));
    }
    Ok(losses)
}
