//! All that it takes to fit a model, or to fit it again.

use super::distribution::Distribution;
use super::estimator::{Estimator, PartsTaken, Profile, SeSupport};
use super::family::{Family, Loss};
use super::fit::Fit;
use super::inference::StandardErrors;
use super::roles::{Roles, Weights};
use super::sample::{Preparation, Sample};
use crate::context::Context;
use crate::error::Result;
use crate::formula::Formula;
use crate::resample::{FoldPlan, Structure, Validation};
use crate::stored::Store;
use crate::table::Rows;
use std::sync::Arc;

pub const DEFAULT_LEVEL: f64 = 0.95;

/// What a fit is wanted for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Inference,
    /// As in a fold. It needs no covariance, which takes time and may not exist.
    Prediction,
}

/// Chooses among several models, and gives the fit of one.
pub trait Search: Store + Send + Sync {
    /// The command that runs it.
    fn name(&self) -> &'static str;

    /// `spec` is the one that holds this search.
    fn run(&self, spec: &Spec, rows: &Rows, purpose: Purpose, context: &Context) -> Result<Fit>;

    /// How it scores the candidates, if that can be by folds.
    fn validation(&self) -> Option<&Validation> {
        None
    }

    /// The models that it fits besides parts of that spec's, whose columns folds must know of.
    fn specs(&self) -> &[Spec] {
        &[]
    }

    /// Whether it can run on scanned rows.
    fn scans(&self) -> bool {
        false
    }
}

#[derive(Clone)]
pub struct Spec {
    pub formula: Arc<Formula>,
    pub roles: Roles,
    pub errors: StandardErrors,
    /// Of confidence intervals.
    pub level: f64,
    pub estimator: Arc<dyn Estimator>,
    pub search: Option<Arc<dyn Search>>,
}

impl Spec {
    pub fn new(formula: Arc<Formula>, estimator: Arc<dyn Estimator>) -> Self {
        Self {
            formula,
            roles: Roles::default(),
            errors: StandardErrors::Classic,
            level: DEFAULT_LEVEL,
            estimator,
            search: None,
        }
    }

    /// The command that fits it.
    pub fn name(&self) -> &'static str {
        match &self.search {
            Some(search) => search.name(),
            None => self.estimator.profile().name,
        }
    }

    /// "ols(y ~ x)" for these arguments, or "tune(knn(y ~ x))" where a search runs another command.
    pub fn call(&self, arguments: &str) -> String {
        let search = self.search.as_ref();
        match search.and_then(|search| search.specs().first()) {
            Some(spec) => format!("{}({})", self.name(), spec.call(arguments)),
            None => format!("{}({arguments})", self.name()),
        }
    }

    pub fn family(&self) -> Family {
        self.estimator.profile().family
    }

    /// What its predictions are scored by, as far as is known before the fit.
    pub fn loss(&self) -> Loss {
        let profile = self.estimator.profile();
        profile.loss.unwrap_or(profile.family.loss())
    }

    /// Whether the data can vary more than its distribution allows. A 0/1 response cannot, and the
    /// other distributions fit their own spread.
    pub fn may_be_overdispersed(&self) -> bool {
        self.family().distribution == Distribution::Poisson || self.roles.trials.is_some()
    }

    /// Whether fitting it goes by the rows' time.
    pub fn uses_order(&self) -> bool {
        let of_search = self.search.as_ref().and_then(|search| search.validation());
        let mut validations = of_search.into_iter().chain(self.estimator.validation());
        let is_rolling =
            |validation: &Validation| matches!(validation.plan, FoldPlan::Rolling { .. });
        matches!(self.errors, StandardErrors::Hac { .. }) || validations.any(is_rolling)
    }

    /// The same estimator and roles on just this formula, with no search.
    pub fn with_formula(&self, formula: impl Into<Arc<Formula>>) -> Self {
        Self {
            formula: formula.into(),
            search: None,
            ..self.clone()
        }
    }

    /// Learns everything from `rows`, and nothing from the rest of their table.
    pub fn fit(&self, rows: &Rows, context: &Context) -> Result<Fit> {
        self.require_honoured()?;
        self.fit_for(Purpose::Inference, rows, context)
    }

    pub fn fit_for(&self, purpose: Purpose, rows: &Rows, context: &Context) -> Result<Fit> {
        self.require_parts_taken()?;
        self.require_scannable(rows)?;
        match &self.search {
            Some(search) => search.run(self, rows, purpose, context),
            None => self.fit_sample(purpose, self.sample(rows, context)?, context),
        }
    }

    pub fn sample(&self, rows: &Rows, context: &Context) -> Result<Sample> {
        self.require_parts_taken()?;
        self.require_scannable(rows)?;
        if !self.estimator.takes_smooths() {
            let instead = match self.family() {
                _ if !self.formula.parts.is_empty() => String::new(),
                Family::GAUSSIAN => "use gam, or ".to_owned(),
                family => format!("use gam with {}, or ", family.options()),
            };
            self.formula.forbid_smooths(self.name(), &instead)?;
        }
        let profile = self.estimator.profile();
        let preparation = Preparation {
            estimator: self.name(),
            coding: profile.coding,
            family: profile.family,
            takes_classes: profile.takes_classes,
        };
        Sample::new(&self.formula, &self.roles, preparation, rows, context)
    }

    /// Fits the sample's own formula, with no search.
    pub fn fit_sample(&self, purpose: Purpose, sample: Sample, context: &Context) -> Result<Fit> {
        let estimate = self.estimator.fit(&sample, context)?;
        let fit = Fit::new(self.with_formula(sample.formula.clone()), sample, estimate);
        match purpose {
            Purpose::Inference => fit.with_errors(self.errors, self.level, context),
            Purpose::Prediction => Ok(fit),
        }
    }

    /// What folds must know of the data, for this and everything that its search fits.
    pub fn structure(&self) -> Structure<'_> {
        let mut structure = Structure::default();
        self.add_to(&mut structure);
        structure
    }

    /// So that several models can share folds. The first clusters and order stand.
    pub fn add_to<'a>(&'a self, structure: &mut Structure<'a>) {
        self.add_variables_to(structure);
        self.roles.add_grouping_to(structure);
    }

    fn add_variables_to<'a>(&'a self, structure: &mut Structure<'a>) {
        structure.formulas.push(&self.formula);
        self.roles.add_variables_to(structure);
        for spec in self.search.iter().flat_map(|search| search.specs()) {
            spec.add_variables_to(structure);
        }
    }

    /// Refuses an option that the estimator cannot honour, whether typed or handed on by a model.
    pub fn require_honoured(&self) -> Result<()> {
        let Profile {
            family, se_support, ..
        } = self.estimator.profile();
        let name = self.name();
        self.require_binomial_for_trials()?;
        self.require_own_errors_of_mixed()?;
        let se = self.errors.word();
        let has_se = self.errors != StandardErrors::Classic;
        let cluster = self.roles.typed_clusters();
        match (se_support, cluster) {
            (SeSupport::None, _) if has_se => {
                refuse!("{name} has no standard errors, so it cannot take se={se}"; "write se=none")
            }
            (SeSupport::ClassicOnly | SeSupport::OwnOrClustered, _) if has_se => {
                refuse!("{name} has only its own standard errors, so it cannot take se={se}";
                    "write se=none")
            }
            (SeSupport::ClassicOnly, Some(cluster)) => {
                refuse!("{name} has no clustered standard errors, so it cannot take \
                    cluster={cluster}"; "write cluster=none, or use ols")
            }
            (SeSupport::Sandwich, Some(cluster)) if has_se => {
                refuse!("se={se} would replace the standard errors clustered by {cluster}, which \
                    allow for unequal variance and for correlation already";
                    "leave out se=, or add cluster=none")
            }
            _ => {}
        }
        match self.errors {
            StandardErrors::Quasi if !self.may_be_overdispersed() => {
                refuse!("se=quasi is for Poisson counts and for trials=, so this {name} model \
                    cannot take it"; "write se=none, or se=hc3")
            }
            StandardErrors::Hac { .. } if self.roles.freq.is_some() => {
                refuse!("se=hac needs one row for each time, so it cannot be combined with freq=";
                    "leave one of them out")
            }
            _ => {}
        }
        let estimates_weights = matches!(self.roles.weights, Some(Weights::Estimated(_)));
        if estimates_weights && family != Family::GAUSSIAN {
            refuse!("in {name} the variance follows from the mean, so it cannot take variance=";
                "leave it out, or add weights=none if it was handed on");
        }
        Ok(())
    }

    /// Refuses on scanned rows whatever needs them all at once.
    pub fn require_scannable(&self, rows: &Rows) -> Result<()> {
        let searches_in_memory = self.search.as_ref().is_some_and(|search| !search.scans());
        let what = match &self.roles {
            _ if !rows.is_scanned() => return Ok(()),
            _ if searches_in_memory || !self.estimator.profile().scans => self.name(),
            _ if !self.formula.parts.is_empty() => "absorbing effects",
            _ if matches!(self.errors, StandardErrors::Hac { .. }) => "se=hac",
            roles if matches!(roles.weights, Some(Weights::Estimated(_))) => "variance=",
            roles if roles.order.is_some() => "order=",
            _ => return Ok(()),
        };
        Err(rows.table.not_in_memory(what))
    }

    /// A search among terms takes no parts. One that runs other commands leaves it to them.
    fn require_parts_taken(&self) -> Result<()> {
        let taken = match &self.search {
            Some(search) if search.specs().is_empty() => PartsTaken::default(),
            _ => self.estimator.profile().parts,
        };
        let (name, parts) = (self.name(), &self.formula.parts);
        let plainer = || self.formula.advice_without_parts().unwrap_or_default();
        if let Some(term) = parts.random.first().filter(|_| !taken.random) {
            let group = &term.grouping.keys[0].typed;
            let instead = match self.formula.advice_for_binomial_groups() {
                Some(advice) if self.family().distribution == Distribution::Binomial => advice,
                _ => format!(
                    "use mixed, for a numeric response; or write C({group}) for an effect of each \
                     group, and I(a or b) for a condition"
                ),
            };
            refuse!("{name} cannot fit random effects, such as {}", term.typed();
                "{instead}; {}", plainer());
        }
        if parts.instruments.is_some() && !taken.instruments {
            refuse!("{name} cannot use instruments";
                "use iv, or write the terms with no bracket; {}", plainer());
        }
        if let Some(grouping) = parts.absorbed.first().filter(|_| !taken.absorbed) {
            let keys = grouping.keys.iter().map(|key| format!("C({})", key.typed));
            refuse!("{name} cannot absorb the effects of {}", grouping.typed();
                "use ols, iv or poisson; or write + {} in place of the |, and I(a or b) for a \
                 condition; {}", keys.collect::<Vec<_>>().join(":"), plainer());
        }
        Ok(())
    }

    fn require_own_errors_of_mixed(&self) -> Result<()> {
        if !self.estimator.profile().parts.random {
            return Ok(());
        }
        if let Some(cluster) = &self.roles.cluster {
            refuse!("mixed allows for groups by its random terms, so it takes no cluster=";
                "write cluster=none, with (1 | {0}) in the formula; for errors that assume less, \
                 use bootstrap m, or ols with cluster={0}", cluster.typed);
        }
        if self.errors != StandardErrors::Classic {
            refuse!("mixed takes its standard errors from its variances, so it has no se={}",
                self.errors.word();
                "write se=none; for errors that assume less, use bootstrap m, or ols with cluster=");
        }
        Ok(())
    }

    fn require_binomial_for_trials(&self) -> Result<()> {
        let distribution = self.family().distribution;
        let trials = self.roles.trials.as_ref();
        let Some(trials) = trials.filter(|_| distribution != Distribution::Binomial) else {
            return Ok(());
        };
        let (response, trials) = (&self.formula.response()?.typed, &trials.typed);
        let instead = if distribution.is_of_counts() {
            format!("for a rate, write {response} ~ … + offset(log({trials}))")
        } else {
            format!("to fit the share, write I({response} / {trials}) ~ …, weights={trials}")
        };
        refuse!("trials={trials} is for the binomial family, so this {} model cannot take it",
            self.name(); "{instead}")
    }
}
