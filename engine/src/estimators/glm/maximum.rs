//! The maximum of a generalised linear model's likelihood or, under separation, its limit.
//!
//! In that limit the separated rows are fitted exactly and carry no information, so it is the fit
//! of the other rows alone, and whatever those leave undetermined has no finite estimate.

use super::absorbed::{AbsorbedFit, AbsorbedPart};
use super::interior::{Findings, Interior, Outcome, iterate};
use super::loaded::Loaded;
use super::objective::Totals;
use super::scanned::{self, GlmScorer, Scanned, Separation};
use super::scores::{linear_predictor, scores_at};
use super::separation::structure_of;
use crate::context::Context;
use crate::error::Result;
use crate::estimators::absorbed::Absorbed;
use crate::model::{
    Coefficients, Direction, Dispersion, Family, Inference, NotEstimable, NullSpace, Sample,
    ScannedScores, Scores, with_baselines_left_out,
};
use crate::numeric::columns::Columns;
use crate::numeric::solve::Solution;
use std::borrow::Cow;

pub struct Maximum {
    pub family: Family,
    /// Of the rows that are not separated.
    solution: Solution,
    null_space: NullSpace,
    /// Of the design on all the rows.
    pub rank: usize,
    pub n: f64,
    /// Of the rows that are not separated, since the others can have no residual.
    df_resid: f64,
    pub totals: Totals,
    pub findings: Findings,
    pub separated: Separated,
    pub absorbed: Option<AbsorbedPart>,
}

/// The rows that are separated.
#[derive(Default)]
pub struct Separated {
    pub rows: usize,
    observations: f64,
    /// For each row of a loaded sample; empty if there is no separation.
    marks: Vec<bool>,
    /// Of a scanned one. Each tells them among the rows that the earlier ones leave.
    rules: Vec<Separation>,
}

impl Separated {
    fn marked(marks: Vec<bool>, sample: &Sample) -> Self {
        let rows = marks.iter().filter(|is| **is).count();
        if rows == 0 {
            return Self::default();
        }
        Self {
            rows,
            observations: sample.observations_where(&marks),
            marks,
            rules: Vec::new(),
        }
    }
}

/// Takes separated rows out until the rest have a maximum, or none is left.
fn fit_unseparated(
    family: Family,
    sample: &Sample,
    context: &Context,
) -> Result<(Option<Interior>, Separated)> {
    let mut is_separated = vec![false; sample.rows.len()];
    let mut positions: Vec<u32> = (0..sample.rows.len() as u32).collect();
    let mut rest = Cow::Borrowed(sample);
    let interior = loop {
        let separated = match iterate(family, Loaded::new(&rest, None, context)?)? {
            Outcome::Interior(interior) => break Some(*interior),
            Outcome::Separated(separated) => separated,
        };
        for position in separated {
            is_separated[positions[position] as usize] = true;
        }
        positions.retain(|&position| !is_separated[position as usize]);
        if positions.is_empty() {
            break None;
        }
        let rows = sample.rows.filter(|position| !is_separated[position]);
        rest = Cow::Owned(sample.subset(&positions, rows));
    };
    Ok((interior, Separated::marked(is_separated, sample)))
}

/// The same for scanned rows, which rules take out as they are read.
fn fit_unseparated_scanned(
    family: Family,
    sample: &Sample,
    context: &Context,
) -> Result<(Option<Interior>, Separated)> {
    let mut rules = Vec::new();
    let mut rest = Some(sample.clone());
    let mut interior = None;
    while let Some(left) = &rest {
        match iterate(family, Scanned::new(left, context))? {
            Outcome::Interior(found) => {
                interior = Some(*found);
                break;
            }
            Outcome::Separated(rule) => {
                rest = left.narrowed(rule.clone(), context)?;
                rules.push(rule);
            }
        }
    }
    let separated = Separated {
        rows: sample.row_count() - rest.as_ref().map_or(0, Sample::row_count),
        observations: sample.n() - rest.as_ref().map_or(0.0, Sample::n),
        marks: Vec::new(),
        rules,
    };
    Ok((interior, separated))
}

impl Maximum {
    pub fn find(family: Family, sample: &Sample, context: &Context) -> Result<Self> {
        if !sample.absorbed.is_empty() {
            return Self::with_absorbed_effects(sample, context);
        }
        let (rest, separated) = match sample.rows.is_scanned() {
            true => fit_unseparated_scanned(family, sample, context)?,
            false => fit_unseparated(family, sample, context)?,
        };
        match rest {
            Some(interior) if separated.rows == 0 => Self::at_interior(sample, interior, context),
            rest => Self::in_the_limit(family, sample, rest, separated, context),
        }
    }

    fn at_interior(sample: &Sample, interior: Interior, context: &Context) -> Result<Self> {
        let solution = with_baselines_left_out(interior.solution, &sample.recipe, context)?;
        let slots = sample.recipe.coefficient_slots();
        Ok(Self {
            family: interior.family,
            null_space: NullSpace::of_solution(&solution, slots, NotEstimable::Aliased),
            rank: solution.rank(),
            df_resid: (sample.n() - solution.rank() as f64).max(0.0),
            solution,
            n: sample.n(),
            totals: interior.totals,
            findings: interior.findings,
            separated: Separated::default(),
            absorbed: None,
        })
    }

    fn with_absorbed_effects(sample: &Sample, context: &Context) -> Result<Self> {
        let fit = AbsorbedFit::find(sample, context)?;
        let informative_n = sample.n() - sample.observations_where(&fit.is_separated);
        let informative_rank = fit.solution.rank() as f64 + fit.part.effects.df();
        Ok(Self {
            family: Family::POISSON,
            solution: fit.solution,
            null_space: fit.null_space,
            rank: fit.rank,
            n: sample.n(),
            df_resid: (informative_n - informative_rank).max(0.0),
            totals: fit.part.totals(sample),
            findings: Findings {
                has_converged: fit.has_converged,
                ..Findings::NONE
            },
            separated: Separated::marked(fit.is_separated, sample),
            absorbed: Some(fit.part),
        })
    }

    /// `rest` is the fit of the rows that are not separated, if there are any.
    fn in_the_limit(
        family: Family,
        sample: &Sample,
        rest: Option<Interior>,
        separated: Separated,
        context: &Context,
    ) -> Result<Self> {
        let whole = match sample.rows.is_scanned() {
            true => scanned::structure_of(sample, &sample.rows, context)?,
            false => structure_of(&sample.design(context)?)?,
        };
        let whole = with_baselines_left_out(whole, &sample.recipe, context)?;
        let slots = sample.recipe.coefficient_slots();
        let null_space = NullSpace::of_solution(&whole, slots, NotEstimable::Aliased);
        let aliased: Vec<usize> = null_space.directions.iter().map(|each| each.slot).collect();
        let kept = whole.kept.clone();
        let mut limit = Self {
            family,
            rank: whole.rank(),
            solution: whole,
            null_space,
            n: sample.n(),
            df_resid: 0.0,
            totals: Totals::default(),
            findings: Findings::NONE,
            separated,
            absorbed: None,
        };
        let cause = NotEstimable::Separated;
        let Some(rest) = rest else {
            let unbounded = kept.into_iter().map(|slot| Direction::of_slot(slot, cause));
            limit.null_space.directions.extend(unbounded);
            return Ok(limit);
        };
        limit.solution = rest.solution.leaving_out_first(&aliased, context)?;
        let unbounded = NullSpace::of_solution(&limit.solution, kept, cause);
        limit.null_space.directions.extend(unbounded.directions);
        let informative_n = limit.n - limit.separated.observations;
        limit.df_resid = (informative_n - limit.solution.rank() as f64).max(0.0);
        limit.family = rest.family;
        limit.totals = rest.totals;
        limit.findings = rest.findings;
        Ok(limit)
    }

    pub fn coefficients(&self) -> Coefficients {
        Coefficients::with_null_space(&self.solution, self.null_space.clone())
    }

    /// Pearson's chi-square over its degrees of freedom.
    pub fn pearson_dispersion(&self) -> f64 {
        if self.df_resid() > 0.0 {
            self.totals.pearson / self.df_resid()
        } else {
            f64::NAN
        }
    }
}

impl Inference for Maximum {
    fn bread(&self) -> &Solution {
        &self.solution
    }

    fn parameters(&self) -> f64 {
        self.solution.rank() as f64 + self.absorbed.as_ref().map_or(0.0, |it| it.effects.df())
    }

    fn df_resid(&self) -> f64 {
        self.df_resid
    }

    fn is_separated(&self) -> &[bool] {
        &self.separated.marks
    }

    fn dispersion(&self) -> Dispersion {
        let pearson = self.pearson_dispersion();
        if self.family.distribution.has_dispersion() {
            return Dispersion::Pearson(pearson);
        }
        Dispersion::Unit { pearson }
    }

    fn scores(&self, sample: &Sample, context: &Context) -> Result<Option<Scores>> {
        let eta = match &self.absorbed {
            Some(absorbed) => Cow::from(&absorbed.eta),
            None => linear_predictor(&self.solution, sample, &sample.design(context)?)?.into(),
        };
        Ok(Some(scores_at(
            self.family,
            sample,
            &eta,
            self.is_separated(),
        )))
    }

    fn scanned_scores(&self) -> Option<Box<dyn ScannedScores>> {
        Some(Box::new(GlmScorer {
            family: self.family,
            estimates: self.solution.linear.clone(),
            separations: self.separated.rules.clone(),
        }))
    }

    fn score_design<'a>(
        &'a self,
        sample: &'a Sample,
        context: &'a Context,
    ) -> Result<Box<dyn Columns + 'a>> {
        Ok(match &self.absorbed {
            Some(absorbed) => Box::new(absorbed.effects.design.columns(context)),
            None => Box::new(sample.design(context)?),
        })
    }

    fn whole_leverages<'a>(
        &self,
        of_design: &'a [f64],
        sample: &Sample,
        context: &Context,
    ) -> Result<Cow<'a, [f64]>> {
        if self.absorbed.is_none() {
            return Ok(of_design.into());
        }
        let weights = self
            .scores(sample, context)?
            .and_then(|it| it.working_weights);
        Absorbed::whole_leverages(of_design, weights.as_deref(), sample, context).map(Cow::Owned)
    }
}
