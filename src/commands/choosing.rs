//! Choosing a model: splits, cross-validation, selection and tuning.

use super::least_squares::{fit, settings};
use super::questions::{UNITS, units};
use super::{DATA, FORMULA, LEVEL, MODEL, command, count_from, share};
use crate::analysis::score::cross_validate;
use crate::context::Progress;
use crate::error::{Located, Result};
use crate::estimators::polyorder::PolyOrder;
use crate::estimators::select::{Criterion, Hierarchy, Method, Select};
use crate::estimators::tune::{Tune, describe_settings};
use crate::expr::signature::{Param, Takes, choice, named, optional, pairs, required};
use crate::model::{Spec, Value};
use crate::report::Report;
use crate::resample::{FoldPlan, Rule, Validation};
use crate::session::{Call, Command, as_model};
use crate::syntax::{Argument, Expr, ExprKind};
use crate::table::{Rows, Table, Vector, verbs};
use crate::words::counted;
use std::sync::Arc;

pub const FOLDS: Param = named(
    "folds",
    Takes::Rows,
    "a count, loo, rolling, or an expression that names each row's fold",
)
.or("10");
pub const SEED: Param = named(
    "seed",
    Takes::Value,
    "for shuffling; by default the session's seed",
);
const RULE_HELP: &str =
    "min takes the lowest error; one_se the simplest within one standard error of it";
pub const ONE_SE_FIRST: Param = choice("rule", &["one_se", "min"], RULE_HELP);
pub const MIN_FIRST: Param = choice("rule", &["min", "one_se"], RULE_HELP);
const ALPHA: Param = named(
    "alpha",
    Takes::Value,
    "the p-value under which a term belongs",
)
.or("0.05");

pub const COMMANDS: &[Command] = &[
    command(
        "split",
        "Splits the rows at random into train and test.",
        "load credit\ns = split 0.75\nnrow(s.train)",
        &[
            optional("share", Takes::Value, "the share of rows for training").or("0.8"),
            named(
                "shuffle",
                Takes::Value,
                "false takes the first rows for training",
            )
            .or("true"),
            named(
                "seed",
                Takes::Value,
                "a seed of its own, in place of the session's stream",
            ),
            DATA,
        ],
        split,
    ),
    command(
        "cv",
        "A model's error on held-out rows. All that it learnt, selection and tuning too, is learnt again in each fold.",
        "load auto\ncv mpg ~ poly(horsepower, 2), folds=loo",
        &[MODEL, FOLDS, SEED, UNITS, DATA],
        |call| {
            let model = call.model()?;
            cross_validate(
                &*model,
                &fold_plan(call, &model.training().rows.table)?,
                units(call)?,
            )
        },
    ),
    command(
        "tune",
        "Cross-validates a call for each combination of values. A name that the call does not use is passed as its \
         option.",
        "load auto\ntune ols(mpg ~ poly(horsepower, d)), d=seq(1, 6)",
        &[
            required("call", Takes::Unevaluated, "a call that fits a model"),
            pairs("name", Takes::Value, "a name and the values to try"),
            FOLDS,
            SEED,
            ONE_SE_FIRST,
            DATA,
        ],
        tune,
    ),
    command(
        "select",
        "Chooses the terms of a least-squares model, and shows the path.",
        "load credit\nselect Balance ~ ., by=bic",
        &[
            FORMULA,
            choice(
                "method",
                &["forward", "backward", "both", "best", "corr"],
                "both starts from no terms; best tries every subset of up to 60 terms; corr drops near-duplicates",
            ),
            choice(
                "by",
                &["cv", "aic", "bic", "cp", "adj_r2", "p"],
                "cv walks the whole path; the others stop when nothing improves",
            ),
            choice(
                "hierarchy",
                &["strong", "weak", "none"],
                "an interaction needs all its parents, one, or none",
            ),
            FOLDS,
            SEED,
            ONE_SE_FIRST,
            named(
                "holdout",
                Takes::Table,
                "a table to score on, in place of folds",
            ),
            named("size", Takes::Value, "the number of terms to end with"),
            ALPHA,
            named(
                "threshold",
                Takes::Value,
                "for corr: the correlation beyond which two terms are too alike",
            )
            .or("0.9"),
            named("weights", Takes::Rows, "as for ols"),
            named("freq", Takes::Rows, "as for ols"),
            LEVEL,
            DATA,
        ],
        select,
    ),
    command(
        "polyorder",
        "Chooses a polynomial's degree by t-tests on its highest power.",
        "load auto\npolyorder mpg ~ horsepower",
        &[
            FORMULA,
            choice(
                "method",
                &["forward", "backward"],
                "from degree 1 up, or from max down",
            ),
            named("max", Takes::Value, "the highest degree to try").or("10"),
            ALPHA,
            DATA,
        ],
        |call| {
            let (formula, table) = call.formula()?;
            fit(
                formula,
                &table,
                PolyOrder {
                    is_forward: call.choice("method")? == "forward",
                    highest: call.get("max", count_from(1))?,
                    alpha: call.get("alpha", share)?,
                },
            )
        },
    ),
];

pub fn fold_plan(call: &mut Call, table: &Table) -> Result<FoldPlan> {
    let seed = call
        .optional("seed", count_from(0))?
        .map_or(call.session.state.seed, |seed| seed as u64);
    let Some(expr) = call.given("folds") else {
        return Ok(FoldPlan::Shuffled {
            count: FoldPlan::DEFAULT_COUNT,
            seed,
        });
    };
    let plan = match expr.word() {
        Some("loo") => FoldPlan::LeaveOneOut,
        Some("rolling") => FoldPlan::Rolling,
        _ => match call.variable_from(expr, table)? {
            labels if labels.node().uses_rows() => FoldPlan::Labelled(labels),
            count => {
                return Ok(FoldPlan::Shuffled {
                    count: count
                        .node()
                        .evaluate(&Rows::all(table))?
                        .as_count(2)
                        .at(&expr.span)?,
                    seed,
                });
            }
        },
    };
    call.forbid(&["seed"], "on folds that are not shuffled")
        .map(|()| plan)
}

pub fn validation(call: &mut Call, table: &Table) -> Result<Validation> {
    Ok(Validation {
        plan: fold_plan(call, table)?,
        rule: if call.choice("rule")? == "min" {
            Rule::Min
        } else {
            Rule::OneSe
        },
    })
}

fn split(call: &mut Call) -> Result<Value> {
    let table = call.table()?;
    let (height, count) = (
        table.height(),
        (call.get("share", share)? * table.height() as f64).round() as usize,
    );
    if count == 0 || count == height {
        refuse!("that share of {} leaves one side empty", counted(height, "row"); "choose a share nearer 0.5");
    }
    let places = match call.flag("shuffle")? {
        true => super::verbs::with_random(call, |random| random.permutation(height))?,
        false => call
            .forbid(&["seed"], "without shuffling")
            .map(|()| (0..height as u32).collect())?,
    };
    let side = |is_train: bool, name: &str| {
        Ok::<_, crate::error::Error>(
            verbs::filter(&table, |row| ((places[row] as usize) < count) == is_train)?
                .named(&format!("the {name} rows of {}", table.name)),
        )
    };
    let report = Report::default().text(format!(
        "train has {} and test {}.",
        counted(count, "row"),
        height - count
    ));
    Ok(Value::record([
        ("train", side(true, "training")?),
        ("test", side(false, "test")?),
    ])
    .shown_as(report))
}

fn mentions(expr: &Expr, name: &str) -> bool {
    matches!(&expr.kind, ExprKind::Name(own) if own == name)
        || expr
            .children()
            .into_iter()
            .any(|child| mentions(child, name))
}

/// The call with each name that it does not mention passed as an option.
fn with_options(call: &Call, typed: &Expr) -> Result<Expr> {
    let mut expr = typed.ungrouped().clone();
    for (name, values) in call
        .arguments
        .pairs
        .iter()
        .filter(|(name, _)| !mentions(typed, name))
    {
        let ExprKind::Call {
            name: callee,
            arguments,
            ..
        } = &mut expr.kind
        else {
            return Err(error!("the formula does not use {name}"; "write it in: tune y ~ poly(x, d), d=seq(1, 5)")
                .at(&values.span));
        };
        if !call
            .session
            .command(callee)
            .is_some_and(|command| command.signature.option_names().contains(name))
        {
            return Err(error!("{callee} neither uses {name} nor has an option of that name"; "see help {callee}")
                .at(&values.span));
        }
        arguments.push(Argument {
            name: Some((*name).to_owned()),
            value: values.with_kind(ExprKind::Name((*name).to_owned())),
            span: values.span.clone(),
        });
    }
    Ok(expr)
}

fn tune(call: &mut Call) -> Result<Value> {
    const MOST_CANDIDATES: f64 = 10_000.0;
    /// Models on more rows than this in all are not kept, but fitted again when their turn comes.
    const MOST_ROWS_KEPT: usize = 5_000_000;
    let typed = call.required("call");
    let expr = with_options(call, typed)?;
    let lists = call
        .arguments
        .pairs
        .clone()
        .into_iter()
        .map(|(name, values)| Ok((name.to_owned(), call.session.vector(values)?)))
        .collect::<Result<Vec<(String, Vector)>>>()?;
    let count: f64 = lists
        .iter()
        .map(|(_, values)| values.len() as f64)
        .product();
    if lists.is_empty() || !(1.0..=MOST_CANDIDATES).contains(&count) {
        refuse!("tune needs from 1 to {MOST_CANDIDATES} combinations of values";
            "write tune y ~ poly(x, d), d=seq(1, 5)");
    }
    let (settings, table) = (
        verbs::grid(&lists)?,
        call.optional_table("data")?
            .or(call.session.state.table.clone()),
    );
    let (mut candidates, mut fitted, mut rows) = (Vec::new(), Vec::new(), None);
    let progress = Progress::start("fitting candidates", settings.height());
    for index in 0..settings.height() {
        let locals = settings
            .columns()
            .map(|(name, column)| (name.to_owned(), column.element(index).into()))
            .collect();
        let value = call.session.with_locals(locals, |session| {
            session.with_table(table.as_ref(), |session| session.evaluate(&expr))
        });
        let model = value
            .and_then(|value| as_model(&value))
            .map_err(|error| {
                error.within(format!("with {}", describe_settings(&settings, index, 0)))
            })
            .at(&typed.span)?;
        let (own, first): (&Table, &Rows) = (
            &model.training().rows.table,
            rows.get_or_insert_with(|| Rows::all(&model.training().rows.table)),
        );
        if !own.is(&first.table) {
            refuse!("each candidate has a table of its own, so they cannot share folds";
                "make the table first, and give it to tune as data=");
        }
        candidates.push(model.spec().clone());
        fitted.extend(((index + 1) * own.height() <= MOST_ROWS_KEPT).then_some(model));
        progress.step()?;
    }
    drop(progress);
    let rows = rows.expect("there is at least one candidate");
    let formula = candidates[0].formula.clone();
    let tune = Arc::new(Tune {
        settings,
        candidates,
        validation: validation(call, &rows.table)?,
        call: typed.to_string(),
    });
    tune.choose(
        &Spec {
            formula,
            estimator: tune.clone(),
        },
        &rows,
        fitted,
    )
    .map(Value::Model)
}

fn select(call: &mut Call) -> Result<Value> {
    let (formula, table) = call.formula()?;
    let method = match call.choice("method")? {
        "forward" => Method::Forward,
        "backward" => Method::Backward,
        "both" => Method::Both,
        "best" => Method::Best,
        _ => Method::Correlation(call.get("threshold", share)?),
    };
    let criterion = match call.choice("by")? {
        "cv" => Criterion::CrossValidation,
        "aic" => Criterion::Aic,
        "bic" => Criterion::Bic,
        "cp" => Criterion::Cp,
        "adj_r2" => Criterion::AdjustedR2,
        _ => Criterion::P(call.get("alpha", share)?),
    };
    let hierarchy = match call.choice("hierarchy")? {
        "strong" => Hierarchy::Strong,
        "weak" => Hierarchy::Weak,
        _ => Hierarchy::None,
    };
    let is_filter = matches!(method, Method::Correlation(_));
    let unused: [(bool, &[&str], &str); 5] = [
        (
            is_filter,
            &["by", "folds", "seed", "rule", "holdout"],
            "with method=corr",
        ),
        (!is_filter, &["threshold"], "without method=corr"),
        (
            criterion != Criterion::CrossValidation,
            &["folds", "rule", "holdout"],
            "without by=cv",
        ),
        (
            !matches!(criterion, Criterion::P(_)),
            &["alpha"],
            "without by=p",
        ),
        (
            call.given("holdout").is_some(),
            &["folds"],
            "beside holdout=",
        ),
    ];
    unused
        .into_iter()
        .filter(|(applies, ..)| *applies)
        .try_for_each(|(_, names, reason)| call.forbid(names, reason))?;
    let (validation, holdout, size) = (
        validation(call, &table)?,
        call.optional_table("holdout")?,
        call.optional("size", count_from(0))?,
    );
    fit(
        formula,
        &table,
        Select {
            method,
            criterion,
            hierarchy,
            validation,
            holdout,
            size,
            ols: settings(call, &table)?,
            takes_shortcuts: true,
        },
    )
}
