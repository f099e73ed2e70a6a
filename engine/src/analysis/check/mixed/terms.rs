//! The verdicts on a mixed model's terms: a curve or a random slope that it lacks, and overlap.

use crate::analysis::check::axes::{Source, roughest};
use crate::analysis::check::evidence::{Evidence, bonferroni};
use crate::analysis::check::finding::Finding;
use crate::analysis::check::mending::{ReadFormula, fit_changed, replacing};
use crate::analysis::check::remedies::{Naming, inflations};
use crate::analysis::check::residuals::{Residuals, if_possible};
use crate::analysis::collinearity::TROUBLING_VIF;
use crate::analysis::compare::field;
use crate::error::Result;
use crate::formula::{Formula, RandomTerm};
use crate::model::{Fit, Wald};
use crate::numeric::distributions::chi_square_tail;
use crate::numeric::normality::Test;
use crate::numeric::stats::argmin;
use crate::words::trimmed;

/// A curve matters if it accounts for this share of the variance that it is tested against.
const CURVE_MATTERS_FROM: f64 = 0.01;
/// A slope matters if it widens a standard error by this factor.
const SLOPE_MATTERS_FROM: f64 = 1.1;

/// The test of something that the model lacks, and the change of formula that adds it.
struct Trial {
    lack: String,
    change: String,
    test: Test,
    matters: bool,
}

/// The finding on the trial with the strongest evidence.
fn judged(
    mut trials: Vec<Trial>,
    [test_name, fault, consequence]: [&'static str; 3],
    naming: &Naming,
) -> Option<Finding> {
    let count = trials.len();
    let best = trials.swap_remove(argmin(trials.iter().map(|trial| trial.test.p))?);
    let evidence = Evidence {
        name: test_name,
        test: Test {
            p: bonferroni(best.test.p, count as f64),
            ..best.test
        },
        is_adjusted: count > 1,
        matters: best.matters,
    };
    if !evidence.fails() {
        return Some(Finding::passed(&evidence, fault, &best.lack));
    }
    let verdict = format!("the model lacks {}", best.lack);
    let finding = Finding::tested(&evidence, Some(false), verdict, consequence);
    Some(finding.advising(naming.with("update", &best.change)))
}

/// With its covariance; `None` if it cannot be fitted.
fn refitted(model: &Residuals, change: &str, read: &mut ReadFormula) -> Result<Option<Fit>> {
    let Some(fit) = fit_changed(model, change, read)? else {
        return Ok(None);
    };
    let spec = &model.fit.spec;
    if_possible(
        fit.with_errors(spec.errors, spec.level, model.context),
        model.context,
    )
}

pub fn linearity(model: &Residuals, naming: &Naming, read: &mut ReadFormula) -> Result<Finding> {
    let scores: Vec<f64> = (0..model.rows()).map(|row| model.score(row)).collect();
    let weights: Vec<f64> = (0..model.rows()).map(|row| model.weight(row)).collect();
    let mut trials = Vec::new();
    for (source, _) in roughest(&model.predictors, &scores, &weights, model.shortlist())? {
        trials.extend(curve_in(source, model, read)?);
    }
    let words = [
        "F test of a polynomial",
        "a curve",
        "Its predictions are biased.",
    ];
    Ok(judged(trials, words, naming).unwrap_or_else(|| {
        let text = "The model draws no line through three or more values.";
        Finding::untested(Some(true), "nothing to test", text)
    }))
}

/// A cubic, or a parabola where there are only three values.
fn curve_in(source: &Source, model: &Residuals, read: &mut ReadFormula) -> Result<Option<Trial>> {
    let formula = model.fit.formula();
    for degree in [3, 2] {
        let curve = format!("poly({}, {degree})", source.label());
        let Some(larger) = refitted(model, &format!("~ . + {curve}"), read)? else {
            continue;
        };
        let is_testable = |wald: &Wald| wald.df > 0.0 && !wald.p.is_nan();
        let added = terms_beyond(formula, larger.formula());
        if added.is_empty() {
            return Ok(None);
        }
        let wald = larger.test_terms(&added, model.context)?;
        return Ok(wald.filter(is_testable).map(|wald| Trial {
            lack: format!("a curve in {}", source.label()),
            change: format!("~ .{}", replacing(formula, source.variables(), &curve)),
            test: Test {
                statistic: wald.f,
                p: wald.p,
            },
            matters: wald.f * wald.df >= CURVE_MATTERS_FROM * wald.df_denominator,
        }));
    }
    Ok(None)
}

fn terms_beyond(smaller: &Formula, larger: &Formula) -> Vec<usize> {
    let (old, new) = (smaller.term_labels(), larger.term_labels());
    (0..new.len())
        .filter(|&term| !old.contains(&new[term]))
        .collect()
}

/// Rows of one group go together beyond what the model allows if a slope differs between groups.
pub fn slopes(model: &Residuals, naming: &Naming, read: &mut ReadFormula) -> Result<Finding> {
    let terms = &model.fit.spec.formula.parts.random;
    let mut trials = Vec::new();
    for axis in model.strongest(model.shortlist()) {
        for (index, term) in terms.iter().enumerate() {
            let is_alike = |other: &&RandomTerm| other.grouping.is_same_as(&term.grouping);
            let is_first = !terms[..index].iter().any(|other| is_alike(&other));
            let x = axis.source.label();
            let mut slopes = terms
                .iter()
                .filter(is_alike)
                .flat_map(|it| &it.effects.variables);
            if is_first && !slopes.any(|slope| slope.typed == x) {
                trials.extend(slope_of(x, term, model, read)?);
            }
        }
    }
    let words = [
        "Likelihood-ratio test",
        "a missing random slope",
        "Rows of one group go together more than it allows, so its standard errors are too small.",
    ];
    Ok(judged(trials, words, naming).unwrap_or_else(|| {
        let text = "No further slope can be tried. With order=, check looks for correlation over \
                    time within the groups.";
        Finding::untested(None, "cannot be judged", text)
    }))
}

fn slope_of(
    x: &str,
    term: &RandomTerm,
    model: &Residuals,
    read: &mut ReadFormula,
) -> Result<Option<Trial>> {
    let (typed, group) = (term.typed(), term.grouping.typed());
    let bar = if term.is_correlated { "|" } else { "||" };
    let ending = format!(" {bar} {group})");
    let opening = typed.strip_suffix(&ending).unwrap_or(&typed);
    let change = format!("~ . - {typed} + {opening} + {x}{ending}");
    let Some(larger) = refitted(model, &change, read)? else {
        return Ok(None);
    };
    let gain = |of: &dyn Fn(&Fit) -> Result<f64>| Ok(of(&larger)? - of(&model.fit)?);
    let loglik: Result<f64> = gain(&|fit| field(fit, "loglik", model.context));
    let statistic = (2.0 * loglik?).max(0.0);
    let df = gain(&|fit| Ok(fit.statistics.parameters.unwrap_or(f64::NAN)))?;
    let [before, after] = [&model.fit, &larger].map(standard_errors);
    let mut pairs = before.iter().zip(&after);
    Ok(Some(Trial {
        lack: format!("a slope of {x} for each {}", term.grouping.label),
        change,
        test: Test {
            statistic,
            p: chi_square_tail(statistic, df),
        },
        matters: pairs.any(|(before, after)| *after >= SLOPE_MATTERS_FROM * before),
    }))
}

fn standard_errors(fit: &Fit) -> Vec<f64> {
    let quantities = fit
        .coefficients()
        .into_iter()
        .flat_map(|it| it.quantities());
    quantities.map(|quantity| quantity.se).collect()
}

pub fn collinearity(model: &Residuals, naming: &Naming) -> Result<Finding> {
    let (vifs, worst) = inflations(&model.fit, model.context)?;
    let Some(worst) = worst.filter(|_| vifs.len() > 1) else {
        let text = "It takes two terms to overlap.";
        return Ok(Finding::untested(Some(true), "nothing to test", text));
    };
    let is_ok = vifs[worst] <= TROUBLING_VIF;
    let verdict = match is_ok {
        true => "no evidence of overlapping terms",
        false => "some terms overlap",
    };
    let text = format!(
        "The largest variance inflation factor is {}, for {} (threshold {TROUBLING_VIF}).",
        trimmed(vifs[worst], 3),
        model.fit.formula().term_labels()[worst]
    );
    Ok(Finding {
        test: Test {
            statistic: vifs[worst],
            p: f64::NAN,
        },
        advice: (!is_ok).then(|| naming.on("vif")),
        ..Finding::untested(Some(is_ok), verdict, text)
    })
}
