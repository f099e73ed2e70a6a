//! Cross-validation of a series of fits to a standardised design.

use super::design::{Scaling, Standardised, with_intercept};
use super::scanned::is_tall;
use crate::context::Context;
use crate::error::Result;
use crate::formula::Memory;
use crate::model::{FoldMoments, Sample, TestSet};
use crate::numeric::linear::Linear;
use crate::numeric::moments::Moments;
use crate::resample::{FoldLoss, Folds, Score};

/// The coefficients of each candidate, on a design's standardised columns.
type Candidates<'a> = dyn Fn(&Standardised) -> Result<Vec<Vec<f64>>> + Sync + 'a;

pub struct Series<'a> {
    pub sample: &'a Sample,
    pub scaling: Scaling,
    /// Whether cross-products are accurate enough for these fits.
    pub trust: &'a (dyn Fn(&Standardised) -> Result<bool> + Sync),
}

pub struct Prepared<'a> {
    /// Of the whole sample.
    pub design: Standardised,
    /// The folds' moments, if they can stand in for their rows.
    moments: Option<FoldMoments<'a>>,
}

impl Prepared<'_> {
    /// Whether every fold would learn the whole sample's design, but for its centres and scales.
    pub fn has_one_design(&self) -> bool {
        self.moments.is_some()
    }
}

impl Series<'_> {
    pub fn prepare<'f>(&self, folds: Option<&'f Folds>, context: &Context) -> Result<Prepared<'f>> {
        if let Some(folds) = folds
            && let Some(moments) = self.fold_moments(folds, context)?
        {
            let design = Standardised::from_moments(&moments.whole(), self.scaling, context);
            if (self.trust)(&design)? {
                let moments = Some(moments);
                return Ok(Prepared { design, moments });
            }
        }
        Ok(Prepared {
            design: self.standardise(self.sample, context)?,
            moments: None,
        })
    }

    fn fold_moments<'f>(
        &self,
        folds: &'f Folds,
        context: &Context,
    ) -> Result<Option<FoldMoments<'f>>> {
        let formula = &self.sample.formula;
        // Even `poly`, whose span is fixed, changes what a penalty means.
        let learns_nothing = formula.memory() == Memory::Nothing;
        // Otherwise the moments are about zero, and large means would cancel the variances.
        let is_shifted = formula.intercept;
        let suits = match self.sample.rows.is_scanned() {
            true => is_tall(self.sample),
            false => Standardised::suits_cross_products(&self.sample.design(context)?),
        };
        if learns_nothing && is_shifted && suits {
            FoldMoments::new(self.sample, folds, context)
        } else {
            Ok(None)
        }
    }

    /// Each fold's own standardisation, if they have one design.
    pub fn fold_designs(
        &self,
        prepared: &Prepared,
        folds: &Folds,
    ) -> impl Iterator<Item = Standardised> {
        let context = prepared.design.context();
        prepared.moments.iter().flat_map(move |moments| {
            let training = folds.held_out().map(|fold| moments.training(fold));
            training.map(move |moments| Standardised::from_moments(&moments, self.scaling, context))
        })
    }

    pub fn standardise(&self, sample: &Sample, context: &Context) -> Result<Standardised> {
        if sample.rows.is_scanned() {
            return Standardised::of_scanned(sample, self.scaling, self.trust, context);
        }
        let columns = sample.design(context)?;
        let target = sample.target();
        Standardised::new(
            &columns,
            &target,
            sample.weights(),
            self.scaling,
            self.trust,
        )
    }

    /// One score for each candidate. `folds` must be those that were prepared for.
    pub fn validate(
        &self,
        prepared: &Prepared,
        folds: &Folds,
        candidates: &Candidates,
    ) -> Result<Vec<Score>> {
        let context = prepared.design.context();
        let by_fold = folds.each(context, |fold| match &prepared.moments {
            Some(moments) => self.fold_from_moments(moments, fold, candidates, context),
            None => self.fold_from_rows(folds, fold, candidates, context),
        })?;
        Ok(folds.scores(&by_fold))
    }

    fn fold_from_moments(
        &self,
        moments: &FoldMoments,
        fold: usize,
        candidates: &Candidates,
        context: &Context,
    ) -> Result<Vec<FoldLoss>> {
        let design = Standardised::from_moments(&moments.training(fold), self.scaling, context);
        let fits = fit_all(&design, candidates)?;
        Ok(losses_on_moments(&fits, moments.held_out(fold)))
    }

    fn fold_from_rows(
        &self,
        folds: &Folds,
        fold: usize,
        candidates: &Candidates,
        context: &Context,
    ) -> Result<Vec<FoldLoss>> {
        let training = self.sample.relearn(&folds.train(fold), context)?;
        let design = self.standardise(&training, context)?;
        let fits = fit_all(&design, candidates)?;
        let test = folds.test(fold);
        if test.is_scanned() {
            let moments = test.pass(&training.tester(), context)?;
            return Ok(losses_on_moments(&fits, &moments));
        }
        losses_on_rows(&fits, &training.test_set(&test, context)?)
    }
}

fn fit_all(design: &Standardised, candidates: &Candidates) -> Result<Vec<Linear>> {
    let path = candidates(design)?.into_iter();
    Ok(path.map(|slopes| design.linear(&slopes)).collect())
}

fn losses_on_moments(fits: &[Linear], test: &Moments) -> Vec<FoldLoss> {
    let loss = |fit: &Linear| FoldLoss {
        total: test.squared_error(fit),
        count: test.weight(),
    };
    fits.iter().map(loss).collect()
}

fn losses_on_rows(fits: &[Linear], test: &TestSet) -> Result<Vec<FoldLoss>> {
    let TestSet { design, target } = test;
    let frequencies = design.rows.frequencies();
    if Standardised::suits_cross_products(design) {
        let moments = Moments::of(&with_intercept(design, target, frequencies))?;
        return Ok(losses_on_moments(fits, &moments));
    }
    let mut losses = Vec::new();
    for fit in fits {
        losses.push(FoldLoss::squared(target, &fit.apply(design)?, frequencies));
    }
    Ok(losses)
}
