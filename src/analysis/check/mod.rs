//! The five assumptions of linear regression. One fails only if its departure is both significant and big enough to
//! matter, so that a million rows do not turn every trifle into an alarm.

mod measures;
mod remedies;

use super::collinearity::{TROUBLING, centred_inflations};
use crate::error::Result;
use crate::estimators::ols::{Errors, OlsFit};
use crate::formula::Variable;
use crate::model::Value;
use crate::numeric::normality::Test;
use crate::numeric::stats::argmin;
use crate::report::{Block, Report};
use crate::table::{Kind, Table, Vector};
use crate::words::{counted, listed, num, p_clause, percent, trimmed};
use measures::Measure;
use remedies::Remedies;

const SIGNIFICANT: f64 = 0.01;

struct Finding {
    name: &'static str,
    label: &'static str,
    test: Test,
    ok: Option<bool>,
    verdict: &'static str,
    text: String,
    next: String,
}

/// The parts of a finding that depend on its outcome.
struct Wording {
    name: &'static str,
    label: &'static str,
    test_name: &'static str,
    /// The size of departure from which it matters.
    matters_from: f64,
    passed: (&'static str, &'static str),
}

impl Wording {
    fn judge(
        &self,
        measure: Measure,
        look: String,
        failed: impl FnOnce() -> Result<(&'static str, String, String)>,
    ) -> Result<Finding> {
        let Measure { test, size } = measure;
        let evidence = format!("({}, {})", self.test_name, p_clause(test.p));
        let (ok, (verdict, text, next)) = match test.p {
            p if p.is_nan() => (
                None,
                (
                    "cannot tell",
                    "The fit leaves too little in its residuals to test this.".into(),
                    look,
                ),
            ),
            SIGNIFICANT.. => (
                Some(true),
                (
                    self.passed.0,
                    format!("{} {evidence}.", self.passed.1),
                    look,
                ),
            ),
            _ if size < self.matters_from => (
                Some(true),
                (
                    "near enough",
                    format!(
                        "There is a detectable departure {evidence}, but it is too small to matter."
                    ),
                    look,
                ),
            ),
            _ => (
                Some(false),
                failed().map(|(verdict, text, next)| {
                    (verdict, text.replace("EVIDENCE", &evidence), next)
                })?,
            ),
        };
        Ok(Finding {
            name: self.name,
            label: self.label,
            test,
            ok,
            verdict,
            text,
            next,
        })
    }
}

fn linearity(fit: &OlsFit, remedies: &Remedies) -> Result<Finding> {
    let wording = Wording {
        name: "linearity",
        label: "Linearity",
        test_name: "RESET",
        matters_from: 0.01,
        passed: (
            "no sign of a curve",
            "The residuals do not bend along the fit",
        ),
    };
    let measure = measures::reset(fit)?;
    let finding = wording.judge(measure, remedies.on("plot"), || {
        let text = format!(
            "A curve or an interaction is missing: bending the fit would remove {} of the squared error EVIDENCE. \
             Predictions are off in a pattern.",
            percent(measure.size)
        );
        Ok(("the residuals curve", text, remedies.for_curvature()?))
    })?;
    if finding.ok.is_none() && fit.can_test() && fit.df_resid() > 2.0 {
        return Ok(Finding {
            ok: Some(true),
            verdict: "nothing to bend",
            text: "The model fits each group's own mean, so it assumes no line.".into(),
            ..finding
        });
    }
    Ok(finding)
}

fn normality(fit: &OlsFit, remedies: &Remedies) -> Result<Finding> {
    let (measure, test_name) = measures::normality(fit)?;
    let wording = Wording {
        name: "normality",
        label: "Normal errors",
        test_name,
        matters_from: 1.0,
        passed: (
            "plausible",
            "The residuals look like a sample from a bell curve",
        ),
    };
    wording.judge(measure, remedies.on("plot"), || {
        let shape = fit.residual_shape()?.shape;
        let verdict = if shape.skew.abs() > 0.5 {
            "the residuals are lopsided"
        } else if shape.kurtosis > 3.0 {
            "the tails are heavy"
        } else {
            "the tails are short"
        };
        let text = format!(
            "Skew is {} and kurtosis {}, where a bell curve has 0 and 3 EVIDENCE. Prediction intervals will be off; \
             with many rows, the coefficients' tests still hold.",
            trimmed(shape.skew, 2),
            trimmed(shape.kurtosis, 3)
        );
        Ok((verdict, text, remedies.for_shape(shape.skew)?))
    })
}

fn collinearity(fit: &OlsFit, remedies: &Remedies) -> Result<Finding> {
    let (sizes, formula) = (
        centred_inflations(fit)?
            .iter()
            .map(|term| term.per_column())
            .collect::<Vec<f64>>(),
        &fit.training.recipe.formula,
    );
    let worst = argmin(sizes.iter().map(|size| -size));
    let statistic = worst.map_or(1.0, |term| sizes[term]);
    let (verdict, text, next) = match worst.filter(|_| statistic > TROUBLING) {
        None => (
            "none that matters",
            format!(
                "The largest variance inflation (VIF) is {}; trouble starts near 10.",
                trimmed(statistic, 3)
            ),
            remedies.on("vif"),
        ),
        Some(term) => {
            let high = listed(
                formula
                    .term_labels()
                    .into_iter()
                    .zip(&sizes)
                    .filter(|(_, size)| **size > TROUBLING)
                    .map(|(label, size)| format!("{label} ({})", trimmed(*size, 3))),
            );
            let text = format!(
                "Variance inflation (VIF) is over 10 for {high}. Their separate effects are hard to tell apart; \
                 predictions are not harmed."
            );
            (
                "some terms overlap",
                text,
                remedies.update(&format!(
                    "~ . - {}",
                    formula.term_as_typed(&formula.terms[term])
                )),
            )
        }
    };
    Ok(Finding {
        name: "collinearity",
        label: "Collinearity",
        test: Test {
            statistic,
            p: f64::NAN,
        },
        ok: Some(statistic <= TROUBLING),
        verdict,
        text,
        next,
    })
}

fn independence(fit: &OlsFit, order: Option<&Variable>, remedies: &Remedies) -> Result<Finding> {
    let wording = Wording {
        name: "independence",
        label: "Independence",
        test_name: "Breusch-Godfrey",
        matters_from: 0.1,
        passed: ("plausible", "A residual says nothing of the next one"),
    };
    let measure = measures::serial_correlation(fit, order)?;
    let Some(order) = order else {
        let sign = if measure.test.p < SIGNIFICANT {
            "are alike"
        } else {
            "show no link"
        };
        let text = format!(
            "This rests on how the data were gathered. In the table's order, neighbouring residuals {sign} ({}); if \
             that order is time, say so.",
            p_clause(measure.test.p)
        );
        let finding = wording.judge(
            Measure::UNAVAILABLE,
            remedies.with("check", ", order=row()"),
            || unreachable!("no p-value, so no failure"),
        )?;
        return Ok(if measure.test.p.is_nan() {
            finding
        } else {
            Finding {
                test: measure.test,
                verdict: "the rows have no known order",
                text,
                ..finding
            }
        });
    };
    wording.judge(measure, remedies.on("plot"), || {
        let consequence = match fit.settings.errors {
            Errors::Hac { .. } | Errors::Cluster(_) => "The standard errors already allow for correlation",
            _ => "Standard errors that ignore this are misleading",
        };
        let text = format!(
            "In the order of {}, neighbouring residuals have a correlation of size {} EVIDENCE. {consequence}.",
            order.typed,
            trimmed(measure.size, 2)
        );
        Ok(("the residuals follow each other", text, remedies.for_serial_correlation(order)))
    })
}

fn variance(fit: &OlsFit, remedies: &Remedies) -> Result<Finding> {
    let wording = Wording {
        name: "variance",
        label: "Constant variance",
        test_name: "Breusch-Pagan",
        matters_from: 0.2,
        passed: (
            "plausible",
            "The residuals' spread does not change with the terms",
        ),
    };
    let measure = measures::unequal_variance(fit)?;
    let finding = wording.judge(measure, remedies.on("plot"), || {
        let is_classic = matches!(fit.settings.errors, Errors::Classic);
        let consequence = if is_classic {
            "The estimates are sound, but their standard errors are not"
        } else {
            "The standard errors already allow for it, but weights would sharpen the estimates"
        };
        let text = format!(
            "The variance typically strays {} from its average as the terms change EVIDENCE. {consequence}.",
            percent(num(measure.size).parse().unwrap_or(measure.size))
        );
        Ok(("the spread changes", text, remedies.for_unequal_variance(is_classic)))
    })?;
    if finding.ok.is_none() && fit.can_test() && fit.df_model() == 0.0 {
        return Ok(Finding {
            ok: Some(true),
            verdict: "nothing to vary with",
            text: "The model has no terms.".into(),
            ..finding
        });
    }
    Ok(finding)
}

/// `name` is how statements can refer to the model; without one they act on the last model.
pub fn check(fit: &OlsFit, order: Option<Variable>, name: Option<&str>) -> Result<Value> {
    let (rows, formula) = (&fit.training.rows, &fit.training.recipe.formula);
    let own_order = if let Errors::Hac { order, .. } = &fit.settings.errors {
        order.clone()
    } else {
        None
    };
    let is_time =
        |column: &Vector| column.kind == Kind::Date && rows.gather(column).missing_count() == 0;
    let dated = || {
        rows.table
            .columns()
            .find(|(_, column)| is_time(column))
            .zip(formula.response.as_ref())
            .map(|((name, _), response)| Variable::of_column(name, &response.span))
    };
    let (order, remedies) = (order.or(own_order).or_else(dated), Remedies { fit, name });
    let findings = [
        linearity(fit, &remedies)?,
        normality(fit, &remedies)?,
        collinearity(fit, &remedies)?,
        independence(fit, order.as_ref(), &remedies)?,
        variance(fit, &remedies)?,
    ];
    let tests = Table::new([
        (
            "name",
            Vector::texts(findings.iter().map(|finding| finding.name)),
        ),
        (
            "statistic",
            Vector::numbers(findings.iter().map(|finding| finding.test.statistic)),
        ),
        (
            "p",
            Vector::numbers(findings.iter().map(|finding| finding.test.p)),
        ),
        (
            "ok",
            Vector::bools(findings.iter().map(|finding| finding.ok)),
        ),
    ])?;
    let next = Vector::texts(findings.iter().map(|finding| &finding.next));
    let failures = findings
        .iter()
        .filter(|finding| finding.ok == Some(false))
        .count();
    let overall = match failures {
        0 => "No assumption fails.".to_owned(),
        1 => "1 assumption fails.".to_owned(),
        _ => format!(
            "{} fail. Start from the top: a missing curve often causes the others.",
            counted(failures, "assumption")
        ),
    };
    let mut report = Report::titled(format!("Assumptions: {}", formula.text)).text(overall);
    for Finding {
        label,
        ok,
        verdict,
        text,
        next,
        ..
    } in findings
    {
        report = report.with(Block::Finding {
            label: label.into(),
            verdict: verdict.into(),
            ok,
            text,
            statement: Some(next),
        });
    }
    Ok(Value::record([
        ("ok", Value::from(Vector::bool(failures == 0))),
        ("tests", tests.into()),
        ("next", next.into()),
    ])
    .shown_as(report))
}
