//! Cross-validation of a series of fits to a standardised design.

use super::design::{Scaling, Standardised, with_intercept};
use super::scanned::is_tall;
use crate::context::Context;
use crate::error::Result;
use crate::formula::{Design, Memory};
use crate::model::{FoldMoments, Sample, TestSet};
use crate::numeric::columns::{Columns, Picks};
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
        let design = self.design_of_every_fold(folds, context)?;
        let by_fold = folds.each(context, |fold| match (&prepared.moments, &design) {
            (Some(moments), _) => self.fold_from_moments(moments, fold, candidates, context),
            (None, Some(design)) => self.fold_from_design(design, folds, fold, candidates),
            (None, None) => self.fold_from_rows(folds, fold, candidates, context),
        })?;
        Ok(folds.scores(&by_fold))
    }

    /// The whole sample's, if its columns are numbers that learn nothing, and each fold is some of
    /// its rows as they stand. With thousands of columns, making one takes as long as a path.
    fn design_of_every_fold<'c>(
        &'c self,
        folds: &Folds,
        context: &'c Context,
    ) -> Result<Option<Design<'c>>> {
        let Sample { recipe, roles, .. } = self.sample;
        let has_factor = (0..recipe.encoders.len()).any(|it| recipe.levels(it).is_some());
        let is_learnt = has_factor
            || self.sample.formula.memory() != Memory::Nothing
            || roles.weights_are_learnt();
        let has_whole_rows = folds.origins().is_none() && folds.trains_on_whole_groups();
        let holds = has_whole_rows && !is_learnt && !self.sample.rows.is_scanned();
        holds.then(|| self.sample.design(context)).transpose()
    }

    fn fold_from_design(
        &self,
        design: &Design,
        folds: &Folds,
        fold: usize,
        candidates: &Candidates,
    ) -> Result<Vec<FoldLoss>> {
        let trains_on = |at: &u32| folds.trains_on(fold, folds.groups[*at as usize] as usize);
        let positions = Vec::from_iter((0..folds.rows.len() as u32).filter(trains_on));
        let (training, target) = (Picks::List(&positions), self.sample.target());
        let weights = self.sample.weights().map(|all| training.gather(all));
        let standardised = Standardised::new(
            &design.over(&folds.train(fold)),
            &training.gather(&target),
            weights.as_deref(),
            self.scaling,
            self.trust,
        )?;
        let test = TestSet {
            design: design.over(&folds.test(fold)),
            target: Picks::List(folds.members(fold)).gather(&target),
        };
        losses_on_rows(&fit_all(&standardised, candidates)?, &test)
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
    if Standardised::suits_cross_products(design) || !design.layout().levels.is_empty() {
        let moments = Moments::of(&with_intercept(design, target, frequencies))?;
        return Ok(losses_on_moments(fits, &moments));
    }
    let columns = design.whole()?;
    let loss = |fit: &Linear| FoldLoss::squared(target, &fit.of_rows(&columns), frequencies);
    Ok(fits.iter().map(loss).collect())
}
