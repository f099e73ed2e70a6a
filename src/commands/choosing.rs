//! Choosing a model: splits, cross-validation, selection and tuning.

use super::convert::{count_from, share};
use super::declare::{checked, command, scanning};
use super::fitting;
use super::generalised::{FAMILY, LINK, TRIALS, family_of};
use super::params::{
    DATA, FOLDS, FORMULA, MODEL, ONE_SE_FIRST, ORDER, OWN_SEED, REFIT, SEED, UNITS, fold_plan,
    units_of, with_random,
};
use super::roles::{CLUSTER, FREQ, HAC_ORDER, LAGS, LEVEL, WEIGHTS};
use super::select::select;
use super::tune::{check_names, tune};
use crate::analysis::score::cross_validate;
use crate::error::Result;
use crate::estimators::polyorder::PolyOrder;
use crate::expr::signature::{Param, Takes, choice, named, optional, pairs, required};
use crate::model::{Search, Value};
use crate::report::Report;
use crate::session::{Call, Command};
use crate::table::{Table, verbs};
use crate::words::counted;

const ALPHA: Param = named(
    "alpha",
    Takes::Value,
    "the significance level for keeping a term",
)
.or("0.05");

const SEARCH_SE: Param = choice(
    "se",
    &[
        "classic", "quasi", "hc0", "hc1", "hc2", "hc3", "hac", "none",
    ],
    "as in ols, or for other families as in glm",
);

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
            OWN_SEED,
            DATA,
        ],
        split,
    ),
    scanning(command(
        "cv",
        "A model's cross-validation error, on held-out rows. All that it learnt, selection and \
         tuning too, is learnt again in each fold.",
        "load auto\ncv mpg ~ poly(horsepower, 2), folds=loo",
        &[MODEL, FOLDS, SEED, ORDER, UNITS, REFIT],
        cv,
    )),
    checked(
        check_names,
        command(
            "tune",
            "Cross-validates a call for each combination of values. A name that the call does not use \
         is passed as its option; weights=, freq= and cluster= are passed as they are.",
            "load auto\ntune ols(mpg ~ poly(horsepower, d)), d=seq(1, 6)",
            &[
                required("call", Takes::Unevaluated, "a call that fits a model"),
                pairs("name", Takes::Value, "a name and the values to try"),
                FOLDS,
                SEED,
                ORDER,
                ONE_SE_FIRST,
                DATA,
            ],
            tune,
        ),
    ),
    scanning(command(
        "select",
        "Chooses the terms of a linear model of any family, and shows the path.",
        "load credit\nselect Balance ~ ., by=bic",
        &[
            FORMULA,
            choice(
                "method",
                &["forward", "backward", "both", "best", "corr"],
                "both starts from no terms; best tries every subset of up to 60 terms; corr drops \
                 near-duplicates",
            ),
            choice(
                "by",
                &["cv", "aic", "bic", "cp", "adj_r2", "p"],
                "cv follows the whole path; the others stop when nothing improves",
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
            FAMILY,
            LINK,
            TRIALS,
            WEIGHTS,
            FREQ,
            SEARCH_SE,
            LAGS,
            named("order", Takes::Rows, "the time, for hac or rolling folds"),
            CLUSTER,
            LEVEL,
            DATA,
        ],
        |call| search(call, select),
    )),
    command(
        "polyorder",
        "Chooses a polynomial's degree by tests of its highest power.",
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
            FAMILY,
            LINK,
            TRIALS,
            WEIGHTS,
            FREQ,
            SEARCH_SE,
            LAGS,
            HAC_ORDER,
            CLUSTER,
            LEVEL,
            DATA,
        ],
        |call| search(call, polyorder),
    ),
];

/// A search keeps the family of a model that is handed on.
fn search<S: Search + 'static>(
    call: &mut Call,
    settings: impl FnOnce(&mut Call, &Table) -> Result<S>,
) -> Result<Value> {
    let subject = call.subject()?;
    let family = family_of(call, &subject)?;
    fitting::search(call, &subject, family, settings)
}

fn split(call: &mut Call) -> Result<Value> {
    let table = call.table()?;
    let height = table.height();
    let train_count = (call.get("share", share)? * height as f64).round() as usize;
    if train_count == 0 || train_count == height {
        refuse!("that share of {} leaves one side empty", counted(height, "row");
            "choose a share nearer 0.5");
    }
    let ranks = if call.flag("shuffle")? {
        with_random(call, |random| random.permutation(height))?
    } else {
        call.forbid(&["seed"], "without shuffling")?;
        (0..height as u32).collect()
    };
    let is_training = |row: usize| (ranks[row] as usize) < train_count;
    let train = verbs::filter(&table, is_training)?;
    let test = verbs::filter(&table, |row| !is_training(row))?;
    let name = &table.name;
    let sides = Value::record([
        (
            "train",
            train.named(&format!("the training rows of {name}")),
        ),
        ("test", test.named(&format!("the test rows of {name}"))),
    ]);
    let rows = counted(train_count, "row");
    let text = format!(
        "train has {rows} and test {}. After s = split …, they are s.train and s.test.",
        height - train_count
    );
    Ok(sides.shown_as(Report::default().text(text)))
}

fn cv(call: &mut Call) -> Result<Value> {
    let model = call.model()?;
    let plan = fold_plan(call, &model.any_sample()?.rows.table)?;
    let units = units_of(call, &model)?;
    call.require_all_read()?;
    cross_validate(&model, &plan, units, &call.context())
}

fn polyorder(call: &mut Call, _: &Table) -> Result<PolyOrder> {
    Ok(PolyOrder {
        is_forward: call.choose("method", &[("forward", true), ("backward", false)])?,
        highest: call.get("max", count_from(1))?,
        alpha: call.get("alpha", share)?,
    })
}
