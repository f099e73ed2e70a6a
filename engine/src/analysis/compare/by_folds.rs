//! Models ranked by cross-validation on the same rows and folds.

use super::ranking::{
    Discrimination, RankedModel, Ranking, best_first, brier_note, common_loss, mean_alone,
    scale_notes, share_missing_predictions, yardstick_name,
};
use super::shared_folds::SharedFolds;
use crate::analysis::membership::divided_groups_note;
use crate::analysis::score::HeldOutAuc;
use crate::context::Context;
use crate::error::Result;
use crate::model::{Fit, Outcomes, Purpose, Scored, Units, held_out};
use crate::report::Report;
use crate::resample::{FoldPlan, Folds};
use crate::words::{counted, listed, num};

pub fn rank(
    mut names: Vec<String>,
    models: &[&Fit],
    plan: &FoldPlan,
    context: &Context,
) -> Result<Ranking> {
    let SharedFolds { folds, rows } = SharedFolds::of(models, plan)?;
    let loss = common_loss(models);
    let yardstick = mean_alone(models[0], loss).fit_for(Purpose::Prediction, &rows[0], context)?;
    names.push(yardstick_name(loss));

    let mut results = Vec::new();
    for (fit, rows) in models
        .iter()
        .copied()
        .zip(&rows)
        .chain([(&yardstick, &rows[0])])
    {
        results.push(held_out(fit, &folds.over(rows), Units::Response, context)?);
    }
    let blame = blame(&names, models, &results, &folds);
    share_missing_predictions(&mut results, folds.rows.len());
    if let Some(blame) = &blame
        && results[0].metrics(loss).n == 0.0
    {
        refuse!("no row is predicted by every model, so none can be ranked: {blame}";
            "leave out that model, or the terms at fault, which its summary or cv names");
    }
    let classifier = models.iter().find(|fit| fit.predicts_probability());
    let mut auc_note = None;
    let mut scored = Vec::new();
    for (name, result) in names.into_iter().zip(&results) {
        let auc = classifier.map(|fit| HeldOutAuc::of(fit, result, &folds));
        auc_note = auc.as_ref().map(HeldOutAuc::note);
        // The folds' constants differ only by what each left out, so pooled they rank it backwards.
        let is_yardstick = scored.len() == models.len();
        scored.push(RankedModel {
            name,
            loss: result.score(&folds, loss),
            metrics: result.metrics(loss),
            discrimination: auc.map(|auc| Discrimination {
                auc: if is_yardstick && auc.is_pooled {
                    f64::NAN
                } else {
                    auc.value
                },
                accuracy: Outcomes::new(result).accuracy(),
            }),
        });
    }

    let mut notes = Vec::new();
    if models
        .iter()
        .any(|it| it.statistics.rows > folds.row_count())
    {
        notes.push("Only the rows that every model can use are counted.".into());
    }
    let unscored = results[0].unscored(&folds);
    if unscored > 0.0 {
        notes.push(format!(
            "Left out for all: {} with a level that a fold never saw, or a prediction that it \
             does not determine.",
            in_words(unscored, &folds)
        ));
    }
    notes.extend(blame.map(|blame| format!("Of those, {blame}.")));
    notes.extend(divided_groups_note(models, &folds)?);
    notes.extend(scale_notes(models));
    notes.extend(brier_note(models));
    notes.extend(auc_note.map(String::from));
    Ok(Ranking {
        heading: Report::titled("Models ranked by cross-validation").text(folds.about()),
        models: best_first(&scored),
        loss,
        notes,
    })
}

/// A number of the folds' observations.
fn in_words(count: f64, folds: &Folds) -> String {
    match folds.rows.frequencies() {
        None => counted(count as usize, "row"),
        Some(_) if count.fract() == 0.0 => counted(count as usize, "observation"),
        Some(_) => format!("{} observations", num(count)),
    }
}

/// Names the models that leave held-out rows without a prediction.
fn blame(names: &[String], models: &[&Fit], results: &[Scored], folds: &Folds) -> Option<String> {
    let mut clauses = Vec::new();
    for ((name, fit), result) in names.iter().zip(models).zip(results) {
        let unscored = result.unscored(folds);
        if unscored == 0.0 {
            continue;
        }
        let cause = if fit.predictor.is_separated() {
            " (its outcomes are separated)"
        } else {
            ""
        };
        clauses.push(format!(
            "{name} has no prediction for {}{cause}",
            in_words(unscored, folds)
        ));
    }
    (!clauses.is_empty()).then(|| listed(clauses))
}
