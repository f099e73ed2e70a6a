//! Models ranked by their errors on the same rows of another table. None is fitted again.

use super::ranking::{
    Discrimination, RankedModel, Ranking, best_first, brier_note, common_loss, mean_alone,
    scale_notes, share_missing_predictions, yardstick_name,
};
use crate::analysis::membership::Membership;
use crate::analysis::score::require_outcomes;
use crate::context::Context;
use crate::error::Result;
use crate::formula::{Unseen, Variable};
use crate::model::{Fit, Loss, Outcomes, Purpose, Scored, Units};
use crate::report::Report;
use crate::resample::Score;
use crate::table::groups::Groups;
use crate::table::{Rows, Table};
use crate::words::{counted, listed};

pub fn rank(
    mut names: Vec<String>,
    models: &[&Fit],
    table: &Table,
    context: &Context,
) -> Result<Ranking> {
    let rows = test_rows(models, table)?;
    let mut results = Vec::new();
    for (name, model) in names.iter().zip(models) {
        results.push(scored(model, &rows, context).map_err(|error| error.within(name))?);
    }
    require_same_response(models, &results)?;
    let gaps = gaps(&names, &results);
    share_missing_predictions(&mut results, rows.len());
    let common = rows.filter(|position| !results[0].predicted[position].is_nan());
    if common.is_empty() {
        refuse!("no row of {} has a response and every model's prediction", table.name;
            "score each model on it, to see what is missing");
    }

    let have_seen = models
        .iter()
        .map(|model| model.has_seen_rows_of(table, context));
    let have_seen: Vec<bool> = have_seen.collect::<Result<_>>()?;
    let mut notes = Vec::from_iter(leak_caution(&names, &have_seen));
    notes.extend(unknown_overlap_caution(&names, models, &have_seen));
    if common.len() < table.height() {
        let left_out = counted(table.height() - common.len(), "row");
        notes.push(format!(
            "Left out for all: {left_out} with no response, no count or no prediction{gaps}."
        ));
    }
    let classifier = models.iter().find(|fit| fit.predicts_probability());
    let one_level = classifier.and_then(|fit| one_level_note(fit, &results[0]));
    if models.iter().all(|model| model.any_sample().is_err()) {
        if one_level.is_some() {
            refuse!("the test rows are all of one level, and a model file holds no others to take \
                     the mean alone from";
                "give test= a table that has both levels, or score each model on this one");
        }
        let note = "A model file holds no rows, so the mean alone is that of the test rows.";
        notes.push(note.into());
    }
    let loss = common_loss(models);
    let yardstick = yardstick(models, &common, context)?;
    names.push(yardstick_name(loss));
    results.push(scored(&yardstick, &rows, context)?);
    share_missing_predictions(&mut results, rows.len());

    let clusters = clusters(models, &rows)?;
    notes.extend(role_notes(models, &rows, clusters.as_ref().map(|it| it.0)));
    for (name, model) in names.iter().zip(models) {
        let own = Membership::of(&model.predictor, &common)?.score_notes();
        notes.extend(own.iter().map(|note| format!("{name}: {note}")));
    }
    notes.extend(scale_notes(models));
    notes.extend(brier_note(models));
    notes.extend(one_level);
    let mut ranked = Vec::new();
    for (name, result) in names.into_iter().zip(&results) {
        ranked.push(RankedModel {
            name,
            loss: score(result, &rows, clusters.as_ref().map(|it| &it.1), loss),
            metrics: result.metrics(loss),
            discrimination: classifier.map(|_| discrimination(result)),
        });
    }
    let about = format!("{} of {}.", counted(common.len(), "row"), table.name);
    Ok(Ranking {
        heading: Report::titled("Models ranked on test rows").text(about),
        models: best_first(&ranked),
        loss,
        notes,
    })
}

fn discrimination(result: &Scored) -> Discrimination {
    let outcomes = Outcomes::new(result);
    Discrimination {
        auc: outcomes.auc(),
        accuracy: outcomes.accuracy(),
    }
}

fn one_level_note(fit: &Fit, result: &Scored) -> Option<String> {
    let outcomes = Outcomes::new(result);
    (!outcomes.has_both_levels()).then(|| fit.no_auc_note(&outcomes))
}

/// The mean alone, of the first model's rows that can be reached, or else of the test rows.
fn yardstick(models: &[&Fit], test_rows: &Rows, context: &Context) -> Result<Fit> {
    let (model, training) = match models.iter().find(|model| model.any_sample().is_ok()) {
        Some(model) => (model, &model.any_sample()?.rows),
        None => (&models[0], test_rows),
    };
    let mut mean = mean_alone(model, common_loss(models));
    // The rows carry their frequencies.
    mean.roles.freq = None;
    mean.fit_for(Purpose::Prediction, training, context)
}

/// With the frequencies that the models' `freq=` gives them.
fn test_rows(models: &[&Fit], table: &Table) -> Result<Rows> {
    let all = Rows::all(table);
    let rows = models[0].spec.roles.counted(&all)?;
    for model in &models[1..] {
        let own = model.spec.roles.counted(&all)?;
        if own.frequencies() != rows.frequencies() || !own.ids().eq(rows.ids()) {
            refuse!("the models differ in freq=, so they would count the test rows differently";
                "give them all the same freq=, as in update(m, freq=…)");
        }
    }
    Ok(rows)
}

/// A row with no response has no prediction either.
fn scored(model: &Fit, rows: &Rows, context: &Context) -> Result<Scored> {
    let actual = model.predictor.response.observed(rows, Units::Response)?;
    if model.predicts_probability() {
        require_outcomes(&model.predictor.response, rows, actual.values())?;
    }
    let predictions = model.predictor.predict(rows, Unseen::Missing, context)?;
    let mut predicted = predictions.means(Units::Response);
    for (prediction, actual) in predicted.iter_mut().zip(actual.values()) {
        if !actual.is_finite() {
            *prediction = f64::NAN;
        }
    }
    Ok(Scored {
        actual: actual.values().to_vec(),
        predicted,
        frequencies: model.predictor.response.scoring_counts(rows)?,
    })
}

fn require_same_response(models: &[&Fit], results: &[Scored]) -> Result<()> {
    let is_same = |(a, b): (&f64, &f64)| a == b || (a.is_nan() && b.is_nan());
    for (model, result) in models.iter().zip(results) {
        if !result.actual.iter().zip(&results[0].actual).all(is_same) {
            let [first, other] = [models[0], model].map(|it| it.predictor.response.event_label());
            refuse!("the models have different responses ({first} and {other}), so their errors \
                     cannot be ranked";
                "use one response; log() and sqrt() of it are undone for you");
        }
    }
    Ok(())
}

/// " (a has none for 3 rows)", where a model cannot predict rows that have a response.
fn gaps(names: &[String], results: &[Scored]) -> String {
    let mut clauses = Vec::new();
    for (name, result) in names.iter().zip(results) {
        let pairs = result.actual.iter().zip(&result.predicted);
        let gaps = pairs.filter(|(actual, predicted)| actual.is_finite() && predicted.is_nan());
        match gaps.count() {
            0 => {}
            count => clauses.push(format!("{name} has none for {}", counted(count, "row"))),
        }
    }
    if clauses.is_empty() {
        return String::new();
    }
    format!(" ({})", listed(clauses))
}

fn leak_caution(names: &[String], have_seen: &[bool]) -> Option<String> {
    let seen = names
        .iter()
        .zip(have_seen)
        .filter(|(_, has_seen)| **has_seen);
    let names: Vec<&String> = seen.map(|(name, _)| name).collect();
    let (verb, whose) = match names.len() {
        0 => return None,
        1 => ("was", "its"),
        _ => ("were", "their"),
    };
    Some(format!(
        "Caution: {} {verb} fitted on these rows, or on many of them, so {whose} errors here are \
         too small and the ranking favours flexible models.",
        listed(names)
    ))
}

/// A model file can tell only whether the test rows are its whole table.
fn unknown_overlap_caution(
    names: &[String],
    models: &[&Fit],
    have_seen: &[bool],
) -> Option<String> {
    let unknown =
        (0..models.len()).filter(|&at| models[at].any_sample().is_err() && !have_seen[at]);
    let names: Vec<&String> = unknown.map(|at| &names[at]).collect();
    (!names.is_empty()).then(|| {
        format!(
            "Caution: a model file holds no rows, so overlap with the test rows cannot be checked \
             for {}. A model's errors are too small on rows that it was fitted on.",
            listed(names)
        )
    })
}

/// The first `cluster=` whose column the test rows have, and its groups.
fn clusters<'a>(models: &[&'a Fit], rows: &Rows) -> Result<Option<(&'a Variable, Groups)>> {
    let mut variables = models.iter().flat_map(|model| &model.spec.roles.cluster);
    let Some(variable) = variables.find(|it| it.node().attach(&rows.table).is_ok()) else {
        return Ok(None);
    };
    let groups = Groups::new(&[variable.node().per_row(rows)?], rows.len())?;
    Ok(Some((variable, groups)))
}

fn role_notes(models: &[&Fit], rows: &Rows, cluster: Option<&Variable>) -> Vec<String> {
    let mut notes = Vec::new();
    let mut frequencies = models.iter().flat_map(|model| &model.spec.roles.freq);
    if let Some(freq) = frequencies.next() {
        let name = &freq.typed;
        notes.push(match rows.frequencies() {
            Some(_) => format!("Each row counts {name} times."),
            None => format!("The test rows lack freq={name}, so each counts once."),
        });
    }
    notes.extend(cluster.map(|it| format!("Standard errors are clustered by {}.", it.typed)));
    notes
}

/// The mean loss, and its standard error over the observations or the clusters.
fn score(result: &Scored, rows: &Rows, clusters: Option<&Groups>, loss: Loss) -> Score {
    let metrics = result.metrics(loss);
    // A row's trials are not independent, so together they are one observation.
    let residual = |at: usize| {
        let trials = result.frequency(at) / rows.frequency(at);
        trials * (loss.of(result.actual[at], result.predicted[at]) - metrics.loss)
    };
    let positions = (0..rows.len()).filter(|&at| !result.predicted[at].is_nan());
    let (units, squares): (f64, f64) = match clusters {
        None => {
            let units = positions.clone().map(|at| rows.frequency(at));
            let squares = positions.map(|at| rows.frequency(at) * residual(at).powi(2));
            (units.sum(), squares.sum())
        }
        Some(clusters) => {
            let mut totals: Vec<Option<f64>> = vec![None; clusters.count()];
            for at in positions {
                let total = totals[clusters.of_row[at] as usize].get_or_insert(0.0);
                *total += rows.frequency(at) * residual(at);
            }
            let totals = || totals.iter().flatten();
            (totals().count() as f64, totals().map(|it| it * it).sum())
        }
    };
    let se = (squares * units / (units - 1.0)).sqrt() / metrics.n;
    Score {
        mean: metrics.loss,
        se: if units > 1.0 { se } else { f64::NAN },
    }
}
