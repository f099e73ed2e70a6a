//! Average effects: the slope of a number, and a level's difference from the baseline.

use super::average::{Average, quantities};
use super::averager::Averager;
use super::held::{Held, withhold};
use super::population::{Population, Setting};
use super::question::Question;
use super::request::{At, Request, columns_in_terms, ordered_use, settable_input};
use super::results::{self, Results, leading_columns, require_few_enough};
use super::scale::Scale;
use super::target::{Change, Target, secant_note};
use crate::context::Context;
use crate::error::Result;
use crate::model::{Fit, Quantity, Units, Value};
use crate::table::groups::Groups;
use crate::table::{Table, Vector};
use crate::words::listed;

pub struct Effect {
    pub term: String,
    /// The category, as the predictor's summary holds it; `None` for a slope.
    pub level: Option<f64>,
    pub quantity: Quantity,
}

/// What `effects` gives for one predictor, with these others fixed.
pub fn average_effects(
    fit: &Fit,
    predictor: &str,
    fixed: &[Setting],
    context: &Context,
) -> Result<Vec<Effect>> {
    let at = At {
        table: Table::with_height(1, fixed.iter().cloned())?,
    };
    let targets = [Target::of(fit, settable_input(fit, predictor, context)?)?];
    let population = Population::of_sample(fit, None)?;
    let scale = Scale::of(fit, Units::Response);
    let quantities = estimate(fit, &targets, &population, &at, &scale, context)?;
    let pairs = targets[0].terms().into_iter().zip(quantities);
    let effects = pairs.map(|((term, level), quantity)| Effect {
        term,
        level,
        quantity,
    });
    Ok(effects.collect())
}

/// For each row of `at`, each term, and each group.
fn estimate(
    fit: &Fit,
    targets: &[Target],
    population: &Population,
    at: &At,
    scale: &Scale,
    context: &Context,
) -> Result<Vec<Quantity>> {
    let questions: Vec<Question> = targets.iter().flat_map(Target::questions).collect();
    let held = Held::of(fit)?;
    // Off a linear scale, every effect depends on the level of the prediction.
    let is_level_unknown = !scale.is_linear() && held.has_any(&at.names());
    let mut estimates = Vec::new();
    for row in 0..at.table.height() {
        let population = at.applied(row, population, fit, context)?;
        let averager = Averager::new(fit, scale, population, context)?.for_differences();
        let mut answers = averager.answer(&questions)?.into_iter();
        let mut effects: Vec<Average> = Vec::new();
        let mut is_unknown = Vec::new();
        for target in targets {
            effects.extend(target.take_effects(&mut answers));
            is_unknown.resize(
                effects.len(),
                is_level_unknown || held.has(&target.input.name),
            );
        }
        let quantities = quantities(fit, &effects, context)?;
        for (mut quantity, is_unknown) in quantities.into_iter().zip(is_unknown) {
            if is_unknown {
                withhold(&mut quantity);
            }
            estimates.push(quantity);
        }
    }
    Ok(estimates)
}

/// Of these predictors, or else of all. `by` has a value for each row of the model's table.
pub fn effects(
    fit: &Fit,
    predictors: &[String],
    by: &[(String, Vector)],
    request: &Request,
    context: &Context,
) -> Result<Value> {
    let at = &request.at;
    let Chosen { targets, ordered } = choose(fit, predictors, context)?;
    let mut set = at.names();
    if let [only] = &targets[..]
        && let Change::Levels(_) = only.change
    {
        if at.table.has(&only.input.name) {
            refuse!("at= fixes {}, whose levels are to be compared", only.input.name;
                "leave it out of at=");
        }
        set.push(&only.input.name);
    }
    let (population, groups) = match by {
        [] => (Population::beside(fit, &set, context)?, Table::empty(1)),
        _ => grouped_population(fit, by, at)?,
    };
    let terms = targets.iter().flat_map(Target::terms);
    let terms: Vec<String> = terms.map(|(term, _)| term).collect();
    let count = at.table.height() as f64 * terms.len() as f64 * groups.height() as f64;
    require_few_enough(count, "effect")?;

    let scale = Scale::of(fit, request.units);
    let quantities = estimate(fit, &targets, &population, at, &scale, context)?;
    let results = Results {
        labels: labels(&at.table, &groups, &terms),
        intervals: results::symmetric_intervals(&quantities, request.level),
        p: Some(quantities.iter().map(Quantity::p).collect()),
        quantities,
        are_simultaneous: false,
    };
    let mut notes = vec![legend(fit, &targets, &population, &groups)];
    notes.extend(secant_note(&targets));
    if !ordered.is_empty() {
        notes.push(format!(
            "Left out: {}, whose terms depend on the order of the rows. Derive those terms as \
             columns first, and fit on them.",
            listed(ordered)
        ));
    }
    let response = results::response_label(fit, request);
    let title = format!("Average effects on {response}");
    results.into_value(
        [title, "average effect".into()],
        notes,
        fit,
        request,
        context,
    )
}

struct Chosen<'a> {
    targets: Vec<Target<'a>>,
    /// The predictors that were passed over, since they cannot be set freely.
    ordered: Vec<&'a str>,
}

/// Unless it is named, a column that only an offset uses is no predictor.
fn choose<'a>(fit: &'a Fit, named: &[String], context: &Context) -> Result<Chosen<'a>> {
    let mut names: Vec<&str> = named.iter().map(String::as_str).collect();
    let mut ordered = Vec::new();
    if named.is_empty() {
        let used = columns_in_terms(fit);
        let all = fit.inputs(context)?.iter().map(|input| &input.name[..]);
        let is_absorbed = |name: &str| fit.formula().parts.absorbs(name);
        let in_terms = all.filter(|name| used.contains(name) && !is_absorbed(name));
        let (free, passed_over) = in_terms.partition(|name| ordered_use(fit, name).is_none());
        names = free;
        ordered = passed_over;
    }
    if names.is_empty() {
        if let Some(name) = ordered.first() {
            settable_input(fit, name, context)?;
        }
        refuse!("this model has no predictors"; "means gives its average prediction");
    }
    let mut targets = Vec::new();
    for name in names {
        targets.push(Target::of(fit, settable_input(fit, name, context)?)?);
    }
    Ok(Chosen { targets, ordered })
}

/// With a table of each group's keys.
fn grouped_population(fit: &Fit, by: &[(String, Vector)], at: &At) -> Result<(Population, Table)> {
    let rows = &fit.sample()?.rows;
    let keys: Vec<Vector> = by.iter().map(|(_, key)| rows.gather(key)).collect();
    let groups = Groups::new(&keys, rows.len())?;
    let mut columns = Vec::new();
    for ((name, _), key) in by.iter().zip(&keys) {
        at.require_apart_from(name)?;
        columns.push((name, groups.key(key)));
    }
    let table = Table::with_height(groups.count(), columns)?;
    Ok((Population::of_sample(fit, Some(&groups))?, table))
}

fn labels(at: &Table, groups: &Table, terms: &[String]) -> Vec<(String, Vector)> {
    let per_row_of_at = terms.len() * groups.height();
    let rows = || 0..at.height() * per_row_of_at;
    let at_rows: Vec<u32> = rows().map(|row| (row / per_row_of_at) as u32).collect();
    let group_rows: Vec<u32> = rows().map(|row| (row % groups.height()) as u32).collect();
    let term_of = |row: usize| &terms[row % per_row_of_at / groups.height()];
    let mut labels = leading_columns(at, &at_rows);
    labels.extend(leading_columns(groups, &group_rows));
    labels.push(("term".into(), Vector::texts(rows().map(term_of))));
    labels
}

fn legend(fit: &Fit, targets: &[Target], population: &Population, groups: &Table) -> String {
    let slopes = || targets.iter().filter(|target| target.baseline().is_none());
    let baselines = listed(targets.iter().filter_map(Target::baseline));
    let mut sentences = Vec::new();
    if slopes().any(|target| !target.is_date()) {
        sentences.push("A number's effect is its slope per unit.".to_owned());
    }
    if slopes().any(Target::is_date) {
        sentences.push("A date's effect is its slope per day.".to_owned());
    }
    if !baselines.is_empty() {
        sentences.push(format!(
            "A level's effect is its difference from the baseline ({baselines})."
        ));
    }
    sentences.push(if groups.width() > 0 {
        let keys = listed(groups.names());
        format!("Effects are averaged within each group of {keys}.")
    } else if population.is_made_up {
        "No predictor is left to average over.".to_owned()
    } else {
        format!("Effects are averaged {}.", results::over_observations(fit))
    });
    sentences.join(" ")
}
