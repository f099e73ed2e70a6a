//! Correlation over time within the groups of a mixed model.
//!
//! Residuals about a group's own fit are correlated negatively even where the errors are not, by as
//! much as its effects are uncertain. Each product of neighbours gets that back, and the groups'
//! sums are then independent, with a mean of zero.

use crate::analysis::check::evidence::Evidence;
use crate::analysis::check::finding::Finding;
use crate::analysis::check::remedies::Naming;
use crate::analysis::check::residuals::Residuals;
use crate::error::Result;
use crate::formula::{Grouped, Variable};
use crate::model::effect_columns;
use crate::numeric::distributions::t_two_sided;
use crate::numeric::normality::Test;
use crate::numeric::stats::{centred_sum_of_squares, sum};
use crate::words::trimmed;

/// Less moves a standard error by under a tenth.
const MATTERS_FROM: f64 = 0.1;

/// One finding of the test of `slopes` and this one. A missing slope is mended first, since it
/// makes neighbours alike too.
pub fn beside(
    mut slopes: Finding,
    model: &Residuals,
    order: &Variable,
    naming: &Naming,
) -> Result<Finding> {
    let outcome = if slopes.ok == Some(false) {
        "correlation over time cannot be judged until that is mended.".to_owned()
    } else {
        match correlation(model, order, naming)? {
            Some(serial) if serial.ok == Some(false) || slopes.test.p.is_nan() => {
                return Ok(serial);
            }
            Some(serial) => format!("{}. {}", serial.verdict, serial.text),
            None => "correlation over time cannot be tested: it needs groups of several rows, and \
                     no freq=."
                .to_owned(),
        }
    };
    slopes.text += &format!(" In the order of {}: {outcome}", order.typed);
    Ok(slopes)
}

/// In the smallest groups. `None` where a row stands for several at one time.
fn correlation(model: &Residuals, order: &Variable, naming: &Naming) -> Result<Option<Finding>> {
    let sample = model.sample();
    let finest = sample.random.iter().max_by_key(|grouped| grouped.count());
    let Some(grouped) = finest.filter(|_| sample.frequencies().is_none()) else {
        return Ok(None);
    };
    let pairs = neighbours(grouped, &sample.in_time_order(Some(order))?);
    let sums = sums_by_group(model, grouped, &pairs)?;
    let (count, total) = (sums.len() as f64, sum(&sums));
    let statistic = total / (centred_sum_of_squares(&sums, None) * count / (count - 1.0)).sqrt();
    let tail = t_two_sided(statistic, count - 1.0) / 2.0;
    let p = if statistic > 0.0 { tail } else { 1.0 - tail };
    let excess = total / model.rss;
    let evidence = Evidence {
        name: "One-sided t test over the groups",
        test: Test { statistic, p },
        is_adjusted: false,
        matters: excess >= MATTERS_FROM,
    };
    let correlation = format!(
        "a correlation of {} between neighbours in {} within {}, beyond the model's",
        trimmed(excess, 2),
        order.typed,
        grouped.levels.grouping.label
    );
    if !evidence.fails() {
        let finding = Finding::passed(&evidence, "correlation over time", &correlation);
        return Ok((!p.is_nan()).then_some(finding));
    }
    let text = format!(
        "There is {correlation}, so its standard errors may be too small. The bootstrap draws \
         whole groups, which allows for that."
    );
    let verdict = "the errors are correlated over time";
    let finding = Finding::tested(&evidence, Some(false), verdict, &text);
    Ok(Some(finding.advising(naming.on("bootstrap"))))
}

/// Each row with the one before it in its group.
fn neighbours(grouped: &Grouped, sequence: &[usize]) -> Vec<[usize; 2]> {
    let mut latest = vec![None; grouped.count()];
    let with_earlier = |&row: &usize| {
        let earlier = latest[grouped.codes[row] as usize].replace(row);
        Some([earlier?, row])
    };
    sequence.iter().filter_map(with_earlier).collect()
}

fn sums_by_group(model: &Residuals, grouped: &Grouped, pairs: &[[usize; 2]]) -> Result<Vec<f64>> {
    let mut sums = vec![0.0; grouped.count()];
    for &[a, b] in pairs {
        sums[grouped.codes[a] as usize] += model.pearson[a] * model.pearson[b];
    }
    let terms = model.fit.predictor.group_effects.iter();
    for term in terms.filter(|it| it.levels.grouping.is_same_as(&grouped.levels.grouping)) {
        let Some((recipe, spread)) = term.recipe.as_ref().zip(term.spread.as_ref()) else {
            continue;
        };
        let columns = effect_columns(recipe, &model.sample().rows, model.context)?;
        for &[a, b] in pairs {
            let level = grouped.codes[a] as usize;
            let covariance = spread.covariance(Some(level), &columns, [a, b]);
            sums[level] += model.root_weights[a] * model.root_weights[b] * covariance;
        }
    }
    Ok(sums)
}
