//! The order of blame. One fault shows in the tests of several, so each is sought in a fit from
//! which the earlier ones have been taken: wild rows, a curve, correlation, unequal variance, and
//! last the errors' shape.

use super::clusters::Clusters;
use super::curvature::{self, Curvature, Errors};
use super::mending::{Mending, ReadFormula, fit_formula, mend};
use super::residuals::Residuals;
use super::serial::{Autocorrelation, Timeline};
use super::variance::{self, UnequalVariance};
use super::wild::{WildRows, is_irregular, is_outlier};
use crate::error::Result;
use crate::formula::Variable;

/// A spline takes up much of any correlation, so even this much left beside one is suspect.
const LINGERING_CORRELATION: f64 = 0.1;

pub struct Diagnosis<'a> {
    /// As it was fitted.
    pub model: Residuals<'a>,
    pub order: Option<Variable>,
    pub curvature: Curvature,
    pub mending: Option<Mending>,
    mended: Option<Residuals<'a>>,
    /// Those of the model with any curve mended.
    pub wild: WildRows<'a>,
    /// With no known order, in the table's.
    pub autocorrelation: Option<Autocorrelation>,
    pub variance: Option<UnequalVariance>,
}

impl<'a> Diagnosis<'a> {
    pub fn of(
        model: Residuals<'a>,
        order: Option<Variable>,
        read: &mut ReadFormula,
    ) -> Result<Self> {
        let mut diagnosis = Self {
            wild: WildRows::of(&model, false)?,
            model,
            order,
            curvature: Curvature::Untestable,
            mending: None,
            mended: None,
            autocorrelation: None,
            variance: None,
        };
        diagnosis.find_curve(read)?;
        let timeline = diagnosis.timeline()?;
        diagnosis.autocorrelation = timeline.search(diagnosis.clean());
        if diagnosis.model.has_normal_errors() {
            let serial = diagnosis.serial_fault().map(|found| (&timeline, found));
            diagnosis.variance = variance::search(diagnosis.clean(), serial)?;
        }
        Ok(diagnosis)
    }

    /// With any curve mended.
    pub fn straightened(&self) -> &Residuals<'a> {
        self.mended.as_ref().unwrap_or(&self.model)
    }

    /// With any curve mended, and without wild rows.
    pub fn clean(&self) -> &Residuals<'a> {
        self.wild.rest.as_ref().unwrap_or(self.straightened())
    }

    /// Whether a curve remains even in the clean fit.
    pub fn is_still_curved(&self) -> bool {
        let is_mended = self
            .mending
            .as_ref()
            .is_some_and(|mending| mending.is_complete);
        self.curvature.failure().is_some() && !is_mended
    }

    /// Of the clean fit.
    pub fn timeline(&self) -> Result<Timeline> {
        Timeline::of(self.clean(), self.order.as_ref())
    }

    pub fn serial_fault(&self) -> Option<&Autocorrelation> {
        let found = self.autocorrelation.as_ref();
        found.filter(|found| self.order.is_some() && found.evidence.fails())
    }

    pub fn variance_fault(&self) -> Option<&UnequalVariance> {
        self.variance
            .as_ref()
            .filter(|found| found.evidence.fails())
    }

    fn without_wild_rows(&self) -> &Residuals<'a> {
        self.wild.rest.as_ref().unwrap_or(&self.model)
    }

    fn find_curve(&mut self, read: &mut ReadFormula) -> Result<()> {
        let clusters = Clusters::possible_in(self.without_wild_rows())?;
        let mut mending = self.search_robustly(clusters.as_ref(), read)?;
        if clusters.is_none() {
            if self.curvature.failure().is_none() {
                return self.find_curve_in_few_rows(read);
            }
            // Errors that wander with time pass for a curve in any predictor that does too.
            let rest = self.without_wild_rows();
            let mended = refitted(rest, mending.as_ref())?;
            if self.is_correlated(mended.as_ref().unwrap_or(rest))? {
                let stretches = Timeline::of(rest, self.order.as_ref())?.stretches();
                mending = self.search_robustly(Some(&stretches), read)?;
            }
        }
        if let Some(mended) = refitted(&self.model, mending.as_ref())? {
            self.wild = WildRows::of(&mended, true)?;
            self.mended = Some(mended);
            self.mending = mending;
        }
        Ok(())
    }

    fn search_robustly(
        &mut self,
        clusters: Option<&Clusters>,
        read: &mut ReadFormula,
    ) -> Result<Option<Mending>> {
        let errors = Errors::Robust(clusters);
        self.curvature = curvature::search(self.without_wild_rows(), errors)?;
        match self.curvature.failure() {
            Some(curve) => mend(self.without_wild_rows(), curve, errors, read),
            None => Ok(None),
        }
    }

    /// The robust test is weak where a few rows carry a curve, which then looks like outliers or
    /// overdispersion. The classic test stands if the mended model meets all that it assumes.
    fn find_curve_in_few_rows(&mut self, read: &mut ReadFormula) -> Result<()> {
        let rest = self.without_wild_rows();
        let has_sure_variance = rest.has_normal_errors() || rest.has_known_dispersion();
        if rest.is_large() || !has_sure_variance {
            return Ok(());
        }
        let in_rest = curvature::search(rest, Errors::Classic)?;
        let Some(hint) = in_rest
            .closest()
            .filter(|curve| curve.evidence.is_suggestive())
        else {
            return Ok(());
        };
        let in_all = curvature::search(&self.model, Errors::Classic)?;
        if in_all.failure().is_none() {
            return Ok(());
        }
        let mending = mend(rest, hint, Errors::Classic, read)?;
        let Some(mended) = refitted(&self.model, mending.as_ref())? else {
            return Ok(());
        };
        let wild = WildRows::of(&mended, false)?;
        let has_outlier = wild.worst.as_ref().is_some_and(is_outlier);
        if !has_outlier && !is_irregular(&mended)? && !self.is_correlated(&mended)? {
            self.curvature = in_all;
            self.wild = wild;
            self.mended = Some(mended);
            self.mending = mending;
        }
        Ok(())
    }

    fn is_correlated(&self, model: &Residuals) -> Result<bool> {
        let Some(order) = &self.order else {
            return Ok(false);
        };
        Ok(Timeline::of(model, Some(order))?.first_correlation(model) > LINGERING_CORRELATION)
    }
}

fn refitted<'a>(model: &Residuals<'a>, mending: Option<&Mending>) -> Result<Option<Residuals<'a>>> {
    let Some(mending) = mending else {
        return Ok(None);
    };
    let fit = fit_formula(model, mending.formula.clone())?;
    fit.map(|fit| Residuals::of(&fit, model.context))
        .transpose()
}
