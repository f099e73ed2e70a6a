//! The search along λ where the loss is the deviance.

use super::basis::Basis;
use super::blocks::{Blocks, HeldOutPath, members_of, one_group};
use super::descent::{Descent, Goal, Precision, Training};
use super::lockstep::Lockstep;
use super::passes::Passes;
use super::quadratic::Penalty;
use super::start::ConstantMean;
use crate::context::Context;
use crate::error::Result;
use crate::estimators::deviance::Observed;
use crate::estimators::penalised::candidates::{Candidates, LambdaSearch, chosen_step};
use crate::estimators::penalised::path::{NullFit, Path, default_grid, nonzero};
use crate::estimators::standardised::{Prepared, Series, Standardised};
use crate::model::{Family, Sample};
use crate::numeric::linear::Linear;
use crate::resample::{FoldLoss, Folds, Measure};
use std::borrow::Cow;

/// Every stretch of rows keeps sums for every fold in step, which grows with their square.
const MOST_FOLDS_IN_STEP: usize = 50;

/// One sample's rows, ready for the solver.
struct PathProblem<'a> {
    design: &'a Standardised,
    basis: Basis<'a>,
    passes: Passes,
    group_count: usize,
    /// The fit with no slopes, from which every path starts.
    null_coefficients: Vec<f64>,
    null_fit: NullFit,
}

/// A fold's held-out deviance at each λ.
struct FoldPath {
    losses: Vec<FoldLoss>,
    has_converged: bool,
}

pub fn search(
    family: Family,
    candidates: &mut Candidates,
    series: &Series,
    prepared: &Prepared,
) -> Result<LambdaSearch> {
    let sample = series.sample;
    let design = &prepared.design;
    let mix = candidates.mix;
    let in_step = candidates
        .folds
        .filter(|folds| prepared.has_one_design() && folds.group_count() <= MOST_FOLDS_IN_STEP);
    let problem = PathProblem::new(family, sample, design, in_step, mix)?;
    if candidates.lambdas.is_empty() {
        candidates.lambdas = default_grid(design, problem.null_fit, sample.n(), mix)?;
    }
    let (whole, by_fold) = match in_step {
        Some(folds) => paths_in_step(&problem, candidates, folds, series, prepared)?,
        None => paths_apart(&problem, candidates, family, series)?,
    };
    let folds_converged = by_fold.iter().all(|fold| fold.has_converged);
    let losses: Vec<Vec<FoldLoss>> = by_fold.into_iter().map(|fold| fold.losses).collect();
    let scores = candidates.folds.map(|folds| folds.scores(&losses));
    let curve = candidates.curve(scores, Measure::DEVIANCE)?;

    let chosen = chosen_step(curve.as_ref());
    let path = whole.coefficients.iter();
    let mut fits: Vec<Linear> = path.map(|step| problem.basis.linear(step)).collect();
    let penalty = Penalty::new(candidates.lambdas[chosen], mix);
    let mut polished = problem.polish(&whole.coefficients[chosen], penalty)?;
    fits[chosen] = problem.basis.linear(polished.reached());
    let effective_slopes = if mix == 0.0 {
        let all = (0..problem.basis.slots()).collect();
        polished
            .quadratic_on(all, &problem.passes)?
            .effective_slopes(penalty.l2, design.context())?
    } else {
        nonzero(&fits[chosen]) as f64
    };
    Ok(LambdaSearch {
        fits,
        curve,
        effective_slopes,
        has_converged: whole.has_converged && folds_converged && polished.has_converged(),
    })
}

/// The shortcut, for folds that would all learn the same design but for its scales.
fn paths_in_step(
    problem: &PathProblem,
    candidates: &Candidates,
    folds: &Folds,
    series: &Series,
    prepared: &Prepared,
) -> Result<(Path, Vec<FoldPath>)> {
    let mut trainings = vec![problem.all_rows()];
    for (fold, design) in folds.held_out().zip(series.fold_designs(prepared, folds)) {
        trainings.push(Training {
            groups: (0..folds.group_count())
                .map(|group| folds.trains_on(fold, group))
                .collect(),
            scales: problem.basis.scales_for(&design),
        });
    }
    let mut paths = problem.paths(trainings, candidates)?;
    let whole = paths.remove(0);
    let by_fold = FoldPath::on(&problem.passes, folds.held_out().zip(paths))?;
    Ok((whole, by_fold))
}

/// The general route: each fold learns everything from its own rows.
fn paths_apart(
    problem: &PathProblem,
    candidates: &Candidates,
    family: Family,
    series: &Series,
) -> Result<(Path, Vec<FoldPath>)> {
    let context = &problem.passes.context;
    let validate = |folds: &Folds| {
        folds.each(context, |fold| {
            fold_apart(candidates, family, series, folds, fold, context)
        })
    };
    let whole = || problem.path(candidates);
    let by_fold = || candidates.folds.map(validate).transpose();
    let (whole, by_fold) = match problem.passes.are_scanned() {
        true => (Ok(whole()?), by_fold()),
        false => rayon::join(whole, by_fold),
    };
    Ok((whole?, by_fold?.unwrap_or_default()))
}

fn fold_apart(
    candidates: &Candidates,
    family: Family,
    series: &Series,
    folds: &Folds,
    fold: usize,
    context: &Context,
) -> Result<FoldPath> {
    let training = series.sample.relearn(&folds.train(fold), context)?;
    let design = series.standardise(&training, context)?;
    let problem = PathProblem::new(family, &training, &design, None, candidates.mix)?;
    let path = problem.path(candidates)?;
    let (tester, test) = (training.tester(), folds.test(fold));
    let passes = Passes::of_test(family, &problem.basis.transform, &tester, &test, context)?;
    Ok(FoldPath::on(&passes, [(0, path)])?.remove(0))
}

/// The folds' rows are not the sample's where they divide a row's frequency among them.
fn on_rows_of<'a>(folds: &Folds, sample: &'a Sample) -> Cow<'a, Sample> {
    match folds.origins() {
        Some(origins) => Cow::Owned(sample.subset(origins, folds.rows.clone())),
        None => Cow::Borrowed(sample),
    }
}

/// With `folds`, the rows are held by group.
fn passes_of(
    family: Family,
    basis: &Basis,
    sample: &Sample,
    folds: Option<&Folds>,
    context: &Context,
) -> Result<(Passes, ConstantMean)> {
    let transform = &basis.transform;
    if let Some(survey) = &sample.survey {
        let passes = Passes::of_scanned(family, transform, sample, folds, context);
        return Ok((passes, ConstantMean::of_survey(family, survey)));
    }
    let members = folds.map_or_else(|| one_group(sample.rows.len()), members_of);
    let observed = Observed::of(sample)?;
    let blocks = Blocks::new(
        family,
        transform,
        &sample.design(context)?,
        &observed,
        &members,
    )?;
    Ok((blocks.into(), ConstantMean::of(family, &observed)))
}

impl FoldPath {
    /// Each path comes with the group that it is scored on.
    fn on(passes: &Passes, paths: impl IntoIterator<Item = (usize, Path)>) -> Result<Vec<Self>> {
        let part = |(group, path): (usize, Path)| {
            let coefficients = path.coefficients;
            (
                HeldOutPath {
                    group,
                    coefficients,
                },
                path.has_converged,
            )
        };
        let (paths, have_converged): (Vec<_>, Vec<_>) = paths.into_iter().map(part).unzip();
        let pairs = passes.held_out(&paths)?.into_iter().zip(have_converged);
        let scored = pairs.map(|(losses, has_converged)| Self {
            losses,
            has_converged,
        });
        Ok(scored.collect())
    }
}

impl<'a> PathProblem<'a> {
    /// With `folds`, the rows are held by group.
    fn new(
        family: Family,
        sample: &Sample,
        design: &'a Standardised,
        folds: Option<&Folds>,
        mix: f64,
    ) -> Result<Self> {
        let sample = folds.map_or(Cow::Borrowed(sample), |folds| on_rows_of(folds, sample));
        let basis = Basis::new(design, sample.row_count(), sample.formula.intercept, mix)?;
        let (passes, constant) = passes_of(family, &basis, &sample, folds, design.context())?;
        let mut null_coefficients = vec![0.0; basis.slots()];
        if sample.formula.intercept {
            null_coefficients[0] = constant.intercept;
        }
        let mut problem = Self {
            design,
            passes,
            basis,
            group_count: folds.map_or(1, Folds::group_count),
            null_coefficients,
            null_fit: NullFit {
                largest_pull: f64::NAN,
                working_weight: constant.working_weight,
            },
        };
        let null = problem.polish(&problem.null_coefficients, Penalty::TOTAL)?;
        let pulls = (1..problem.basis.slots()).map(|slot| null.pull(slot));
        problem.null_fit.largest_pull = pulls.fold(0.0, f64::max);
        problem.null_coefficients = null.reached().to_vec();
        Ok(problem)
    }

    fn all_rows(&self) -> Training {
        Training {
            groups: vec![true; self.group_count],
            scales: self.basis.scales_for(self.design),
        }
    }

    fn paths(&self, trainings: Vec<Training>, candidates: &Candidates) -> Result<Vec<Path>> {
        let mut lockstep = Lockstep::new(&self.passes, trainings, &self.null_coefficients)?;
        lockstep.paths(&candidates.lambdas, candidates.mix)
    }

    fn path(&self, candidates: &Candidates) -> Result<Path> {
        Ok(self.paths(vec![self.all_rows()], candidates)?.remove(0))
    }

    /// The fit on all the rows, to rounding.
    fn polish(&self, start: &[f64], penalty: Penalty) -> Result<Descent> {
        let mut lockstep = Lockstep::new(&self.passes, vec![self.all_rows()], start)?;
        let precision = Precision::Full;
        lockstep.solve(Goal { penalty, precision })?;
        Ok(lockstep.fits.remove(0))
    }
}
