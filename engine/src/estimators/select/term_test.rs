//! Tests of the term that a step adds or drops, under the model's own standard errors.

use super::criterion::SubsetFit;
use super::full_model::FullModel;
use super::path::{Action, Step};
use crate::error::Result;
use crate::model::{Fit, NotEstimable, Wald};
use crate::numeric::distributions::{chi_square_tail, f_tail};

pub struct TermTest {
    pub f: f64,
    /// 1 for a term that adds nothing.
    pub p: f64,
}

/// Two models that differ by one term.
struct Nested<'a> {
    smaller: &'a Step,
    larger: &'a Step,
    term: Option<usize>,
}

/// One for each of `steps`, which are single moves from `current`.
pub fn tests(model: &FullModel, current: &Step, steps: &[Step]) -> Result<Vec<TermTest>> {
    let pairs: Vec<Nested> = steps
        .iter()
        .map(|step| Nested::new(current, step))
        .collect();
    if model.tests_by_deviance() {
        let n = model.sample.n();
        return Ok(pairs.iter().map(|pair| pair.by_deviance(n)).collect());
    }
    // Every removal is tested in the current model, so one fit serves them all.
    let has_removals = steps.iter().any(|step| step.size() < current.size());
    let current_fit = if has_removals {
        Some(model.fit_with_errors(&current.subset)?)
    } else {
        None
    };
    model.each(&pairs, |pair| {
        let is_removal = pair.larger.size() == current.size();
        pair.robust(model, current_fit.as_ref().filter(|_| is_removal))
    })
}

impl TermTest {
    const ADDS_NOTHING: Self = Self { f: 0.0, p: 1.0 };

    /// The partial F test or, where the dispersion is known, the likelihood-ratio test.
    fn by_deviance(smaller: SubsetFit, larger: SubsetFit, n: f64) -> Self {
        let df = larger.rank.saturating_sub(smaller.rank) as f64;
        let df_resid = n - larger.rank as f64;
        let dispersion = match larger.likelihood {
            Some(likelihood) => likelihood.dispersion,
            None => Some(larger.misfit / df_resid),
        };
        let gain = smaller.misfit - larger.misfit;
        let f = gain / df / dispersion.unwrap_or(1.0);
        let p = match dispersion {
            Some(_) => f_tail(f, df, df_resid),
            None if df > 0.0 => chi_square_tail(gain.max(0.0), df),
            None => 1.0,
        };
        Self {
            f,
            p: if p.is_nan() { 1.0 } else { p },
        }
    }

    /// Refuses where there is no test, since any p in its place would decide the search.
    fn of_wald(wald: Option<Wald>, model: &FullModel, term: usize) -> Result<Self> {
        if let Some(Wald { f, p, .. }) = wald.filter(|wald| !wald.p.is_nan()) {
            return Ok(Self { f, p });
        }
        let obstacle = wald.and_then(|wald| wald.obstacle);
        let reason = obstacle.unwrap_or(NotEstimable::NoResiduals).reason();
        let formula = model.formula();
        let label = formula.term_label(&formula.terms[term]);
        let option = match model.spec.roles.cluster {
            Some(_) => "cluster",
            None => "se",
        };
        refuse!("by=p needs a test of {label}, and there is none: {reason}";
            "use by=aic, leave that term out, or add {option}=none")
    }
}

impl<'a> Nested<'a> {
    fn new(current: &'a Step, step: &'a Step) -> Self {
        let [smaller, larger] = match step.action {
            Action::Drop(_) => [step, current],
            Action::Add(_) | Action::Start | Action::Best => [current, step],
        };
        Self {
            smaller,
            larger,
            term: step.action.term(),
        }
    }

    fn by_deviance(&self, n: f64) -> TermTest {
        TermTest::by_deviance(self.smaller.fit, self.larger.fit, n)
    }

    /// The Wald test in the larger model, whose fit may be at hand.
    fn robust(&self, model: &FullModel, larger_fit: Option<&Fit>) -> Result<TermTest> {
        let context = model.context;
        context.checkpoint()?;
        let df = self.larger.fit.rank.saturating_sub(self.smaller.fit.rank);
        let Some(term) = self.term.filter(|_| df > 0) else {
            return Ok(TermTest::ADDS_NOTHING);
        };
        if self.larger.fit.misfit == 0.0 {
            // An exact fit has no errors of any kind, and needs whatever makes it exact.
            return Ok(self.by_deviance(model.sample.n()));
        }
        if let Some(fit) = larger_fit {
            let position = self.larger.subset.partition_point(|&other| other < term);
            let wald = fit.test_terms(&[position], context)?;
            if wald.is_some_and(|wald| wald.df == df as f64) {
                return TermTest::of_wald(wald, model, term);
            }
        }
        // Coming last, the term keeps only the columns that the others do not span.
        let terms = [&self.smaller.subset[..], &[term]].concat();
        let fit = model.fit_with_errors(&terms)?;
        let wald = fit.test_terms(&[terms.len() - 1], context)?;
        TermTest::of_wald(wald, model, term)
    }
}
