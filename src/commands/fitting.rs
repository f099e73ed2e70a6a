//! From a call to a fitted model. A model that is handed on keeps all that it was given, unless an
//! option beside it says otherwise.

use super::roles::{GROUPING_OPTIONS, WEIGHING_OPTIONS, overrule};
use crate::context::Context;
use crate::error::Result;
use crate::estimators::after_search::{Inherits, inheriting, keeping_record};
use crate::estimators::gam::admit_smooths;
use crate::estimators::glm::Glm;
use crate::estimators::mixed::admit_random_effects;
use crate::estimators::ols::Ols;
use crate::model::{Estimator, Family, Fit, Link, Provenance, SeSupport, Search, Spec, Value};
use crate::session::{Call, Subject};
use crate::table::{Rows, Table};
use std::sync::Arc;

/// Fits the call's formula with the estimator that `settings` reads from its options.
pub fn estimate<E: Estimator + 'static>(
    call: &mut Call,
    settings: impl FnOnce(&mut Call, &Table) -> Result<E>,
) -> Result<Value> {
    let subject = call.subject()?;
    estimate_on(call, &subject, settings)
}

/// As [`estimate`], for a command that has asked for its subject already.
pub fn estimate_on<E: Estimator + 'static>(
    call: &mut Call,
    subject: &Subject,
    settings: impl FnOnce(&mut Call, &Table) -> Result<E>,
) -> Result<Value> {
    let estimator = settings(call, &subject.table)?;
    let spec = spec_for(call, subject, Arc::new(estimator))?;
    fit(call, subject, &spec)
}

/// Runs the search that `settings` reads from the call's options, among models of this family.
pub fn search<S: Search + 'static>(
    call: &mut Call,
    subject: &Subject,
    family: Family,
    settings: impl FnOnce(&mut Call, &Table) -> Result<S>,
) -> Result<Value> {
    forbid_quantile(call, subject)?;
    let estimator: Arc<dyn Estimator> = match family {
        Family::GAUSSIAN => Arc::new(Ols),
        _ => Arc::new(Glm { family }),
    };
    let search = settings(call, &subject.table)?;
    let mut spec = handed_on(subject, estimator)?;
    spec.search = Some(Arc::new(search));
    overrule(call, &subject.table, &mut spec)?;
    fit(call, subject, &spec)
}

/// The subject's formula under this estimator, with the roles that were handed on or typed.
pub fn spec_for(call: &mut Call, subject: &Subject, estimator: Arc<dyn Estimator>) -> Result<Spec> {
    let mut spec = handed_on(subject, estimator)?;
    overrule(call, &subject.table, &mut spec)?;
    Ok(spec)
}

/// For a command that keeps what a model is of, and cannot keep a quantile.
pub fn forbid_quantile(call: &Call, subject: &Subject) -> Result<()> {
    if let Some(quantile) = subject.source.as_ref().and_then(|it| it.quantile_name()) {
        let command = call.signature().name;
        refuse!("{command} searches among models of the mean, and this one is of the {quantile}";
            "rank quantile models with compare or tune, or write {command} ols(m)");
    }
    Ok(())
}

fn handed_on(subject: &Subject, estimator: Arc<dyn Estimator>) -> Result<Spec> {
    let Some(source) = &subject.source else {
        return Ok(Spec::new(subject.formula.clone(), estimator));
    };
    let spec = Spec {
        estimator,
        ..source.spec.clone()
    };
    require_offset_on_scale(&source.spec, &spec)?;
    Ok(spec)
}

/// An offset is in the units of its link: the log of an exposure cannot be added to a count.
fn require_offset_on_scale(source: &Spec, heir: &Spec) -> Result<()> {
    let [before, after] = [source, heir].map(|spec| spec.family().link);
    let Some(offset) = source.formula.offsets.first().filter(|_| before != after) else {
        return Ok(());
    };
    let scale = |link: Link| match link {
        Link::Identity => "the response's own scale".to_owned(),
        link => format!("the {} scale", link.word()),
    };
    refuse!("{} is on {}, and this model would add it on {}",
        offset.typed, scale(before), scale(after);
        "type the formula, with the offset's column as a predictor or the response as a rate; or \
         hand on update(m, ~ . - {})", offset.typed)
}

/// Fits on the subject's whole table.
pub fn fit(call: &Call, subject: &Subject, spec: &Spec) -> Result<Value> {
    call.require_all_read()?;
    let fit = spec.fit(&Rows::all(&subject.table), &call.context())?;
    Ok(match &subject.source {
        Some(source) if search_has_seen(source, &subject.table, &call.context())? => {
            inheriting(fit, source, Inherits::Terms).into()
        }
        _ => fit.into(),
    })
}

/// Whether a search led to the model, on rows that are in this table.
fn search_has_seen(source: &Fit, table: &Table, context: &Context) -> Result<bool> {
    let provenance = &source.provenance;
    let was_searched = provenance.is_selected || provenance.procedure.is_some();
    Ok(was_searched && source.has_seen_rows_of(table, context)?)
}

pub fn update(call: &mut Call) -> Result<Value> {
    let (source, change) = match (call.given("model"), call.given("change")) {
        // `update(~ . + x)` changes the last model.
        (Some(first), None) if first.is_formula() => (call.last_model()?, Some(first)),
        (Some(model), change) => (call.model_as_fitted(model)?, change),
        (None, change) => (call.last_model()?, change),
    };
    let table = call.table_to_refit(&source)?;
    let mut spec = source.spec.clone();
    if let Some(change) = change {
        spec.formula = Arc::new(call.formula_from(change, &table, Some(&source.spec.formula))?);
        admit_random_effects(&mut spec);
        admit_smooths(&mut spec);
    }
    if spec.estimator.profile().se_support == SeSupport::None {
        call.forbid(&["level"], "on a model with no standard errors")?;
    }
    overrule(call, &table, &mut spec)?;
    call.require_all_read()?;

    let context = call.context();
    let has_any = |options: &[&str]| options.iter().any(|name| call.has(name));
    let changes_estimates = change.is_some() || call.has("data") || has_any(&WEIGHING_OPTIONS);
    let fit = if changes_estimates || has_any(&GROUPING_OPTIONS) {
        spec.fit(&Rows::all(&table), &context)?
    } else {
        let bare = Fit::clone(&source).with_provenance(Provenance::default());
        bare.with_errors(spec.errors, spec.level, &context)?
    };
    if !search_has_seen(&source, &table, &context)? {
        return Ok(fit.into());
    }
    let is_same_fit = !changes_estimates && fit.statistics.rows == source.statistics.rows;
    let heir = match change {
        Some(_) => inheriting(fit, &source, Inherits::EditedTerms),
        None if is_same_fit => keeping_record(&fit, &source),
        None => inheriting(fit, &source, Inherits::TermsAndEstimator),
    };
    Ok(heir.into())
}
