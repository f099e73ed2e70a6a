//! How much each row pulls a least-squares fit.

use crate::error::Result;
use crate::estimators::ols::OlsFit;
use crate::model::Value;
use crate::numeric::distributions::t_two_sided;
use crate::numeric::stats::order;
use crate::report::{Cell, Grid, Report};
use crate::table::{Table, Vector};
use crate::words::{counted, listed};

/// One value for each training row; with frequencies, for one of the observations that it stands for.
pub struct Influence {
    pub leverage: Vec<f64>,
    pub standardised: Vec<f64>,
    pub studentised: Vec<f64>,
    pub cooks: Vec<f64>,
    pub dffits: Vec<f64>,
}

impl Influence {
    pub fn of(fit: &OlsFit) -> Result<Self> {
        let (leverage, df, rank) = (fit.leverages()?, fit.df_resid(), fit.solution.rank() as f64);
        let each = |values: &[f64], combine: &dyn Fn(f64, f64) -> f64| -> Vec<f64> {
            values
                .iter()
                .zip(&leverage)
                .map(|(&value, &leverage)| {
                    if leverage < 1.0 && fit.can_test() {
                        combine(value, leverage)
                    } else {
                        f64::NAN
                    }
                })
                .collect()
        };
        let standardised = each(&fit.weighted_residuals()?, &|residual, leverage| {
            residual / fit.rse() / (1.0 - leverage).sqrt()
        });
        let studentised = each(&standardised, &|r, _| {
            if df > 1.0 {
                r * ((df - 1.0) / (df - r * r).max(0.0)).sqrt()
            } else {
                f64::NAN
            }
        });
        let cooks = each(&standardised, &|r, leverage| {
            r * r * leverage / (1.0 - leverage) / rank
        });
        let dffits = each(&studentised, &|t, leverage| {
            t * (leverage / (1.0 - leverage)).sqrt()
        });
        Ok(Self {
            leverage,
            standardised,
            studentised,
            cooks,
            dffits,
        })
    }
}

pub fn influence(fit: &OlsFit) -> Result<Value> {
    const MOST_SHOWN: usize = 10;
    let (rows, found) = (&fit.training.rows, Influence::of(fit)?);
    let columns = [
        ("leverage", &found.leverage),
        ("std_resid", &found.standardised),
        ("student_resid", &found.studentised),
        ("cooks", &found.cooks),
        ("dffits", &found.dffits),
    ];
    let spread = columns.map(|(name, values)| (name, Vector::numbers(rows.padded(values))));
    let table = Table::new(
        [("row", Vector::counts(1..=rows.table.height()))]
            .into_iter()
            .chain(spread),
    )?;
    let remark = |position: usize| {
        let size = found.studentised[position].abs();
        let signs = [
            (found.cooks[position] > 0.5, "sways the fit"),
            // Bonferroni's correction, since every row is tested.
            (
                size > 2.0 && t_two_sided(size, fit.df_resid() - 1.0) * fit.n < 0.05,
                "outlier",
            ),
            (
                found.leverage[position] > 3.0 * fit.solution.rank() as f64 / fit.n,
                "far out",
            ),
        ];
        signs
            .iter()
            .filter(|(applies, _)| *applies)
            .map(|(_, sign)| *sign)
            .collect::<Vec<_>>()
            .join(", ")
    };
    let by_cooks = order(
        &found
            .cooks
            .iter()
            .map(|cooks| if cooks.is_nan() { 1.0 } else { -cooks })
            .collect::<Vec<_>>(),
    );
    let matters = |(rank, position): &(usize, usize)| {
        !found.cooks[*position].is_nan() && (*rank < 5 || !remark(*position).is_empty())
    };
    let shown: Vec<usize> = by_cooks
        .into_iter()
        .enumerate()
        .filter(matters)
        .map(|(_, position)| position)
        .take(MOST_SHOWN)
        .collect();
    let line = |&position: &usize| {
        let figures = columns.iter().map(|(name, values)| {
            Cell::Fixed(
                values[position],
                if name.ends_with("resid") { 2 } else { 3 },
            )
        });
        [Cell::count(rows.id(position) + 1)]
            .into_iter()
            .chain(figures)
            .chain([Cell::Text(remark(position))])
            .collect()
    };
    let alone: Vec<usize> = (0..rows.len())
        .filter(|&position| found.leverage[position] == 1.0)
        .map(|position| rows.id(position) + 1)
        .collect();
    let notes = [
        (!alone.is_empty()).then(|| {
            format!(
                "Leverage 1 in {}: {}. Each alone decides a coefficient and is fitted exactly, so it has no residual \
                 to judge.",
                counted(alone.len(), "row"),
                listed(&alone)
            )
        }),
        Some(match fit.can_test() {
            true => "Sways the fit: Cook's distance over 0.5. Outlier: a residual too large for chance among so many \
                     rows. Far out: leverage over three times the average."
                .into(),
            false => "The fit is exact, so there are no residuals to judge.".into(),
        }),
    ];
    let report = Report::titled(format!("Influence: {}", fit.training.recipe.formula.text))
        .text(format!(
            "The {} of {} that matter most, by Cook's distance.",
            shown.len(),
            counted(rows.len(), "row")
        ))
        .grid(Grid::new(
            ["row"]
                .into_iter()
                .chain(columns.map(|(name, _)| name))
                .chain([""]),
            shown.iter().map(line),
        ));
    Ok(Value::from(table).shown_as(report.notes(notes.into_iter().flatten())))
}
