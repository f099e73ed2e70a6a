//! `compare`.

use super::declare::command;
use super::params::{FOLDS, MODELS, ORDER, REFIT, SEED, fold_plan, forbid_order};
use crate::analysis::compare::{self, Choice, Labels, Layout, NamedModel, Selection, Vocabulary};
use crate::error::{Located, Result, Span};
use crate::expr::signature::{Param, Takes, named};
use crate::model::{Fit, Value};
use crate::session::{Call, Command};
use crate::syntax::{Expr, ExprKind};
use crate::table::{Table, Vector};
use crate::words::counted;

pub const COMPARE: Command = command(
    "compare",
    "Models side by side, as for a paper; or with folds= or test=, ranked by error.",
    "load credit\nsmall = Balance ~ Rating\nlarge = Balance ~ Rating + Income + Student\n\
         compare small, large, drop=Student, labels=table(Rating=\"Credit rating\")",
    &[
        MODELS,
        named("names", Takes::Unevaluated, "a name for each model"),
        named(
            "keep",
            Takes::Unevaluated,
            "the terms or coefficients to show, in this order",
        )
        .label(),
        named(
            "drop",
            Takes::Unevaluated,
            "the terms or coefficients to leave out",
        )
        .label(),
        named(
            "labels",
            Takes::Unevaluated,
            "as in table(TV=\"Television\"), or a list with a label for each of keep=",
        ),
        named(
            "exp",
            Takes::Value,
            "odds or rate ratios, with confidence intervals",
        )
        .or("false"),
        named("test", Takes::Table, "held-out rows to rank the models on"),
        Param {
            default: "",
            ..FOLDS
        },
        SEED,
        ORDER,
        REFIT,
    ],
    compare,
);

const LAYOUT_OPTIONS: [&str; 4] = ["keep", "drop", "labels", "exp"];

fn compare(call: &mut Call) -> Result<Value> {
    let is_cross_validated = call.has("folds") || call.has("seed");
    if call.has("test") || is_cross_validated {
        call.forbid(&LAYOUT_OPTIONS, "on a ranking, which shows no coefficients")?;
    }
    let mut models = call.models()?;
    rename(call, &mut models)?;
    if let Some(table) = call.optional_table("test")? {
        call.forbid(
            &["folds", "seed", "order"],
            "with test=, which needs no folds",
        )?;
        call.require_all_read()?;
        return compare::ranked_on_test_rows(&models, &table, &call.context());
    }
    if is_cross_validated {
        let (_, first) = &models[0];
        let plan = fold_plan(call, &first.sample()?.rows.table)?;
        call.require_all_read()?;
        return compare::ranked_by_folds(&models, &plan, &call.context());
    }
    forbid_order(call)?;
    let layout = layout(call, &models)?;
    compare::side_by_side(&models, &layout, &call.context())
}

fn rename(call: &mut Call, models: &mut [NamedModel]) -> Result<()> {
    let Some(expr) = call.given("names") else {
        return Ok(());
    };
    let names = words(call, expr)?;
    if names.len() != models.len() {
        let error = error!("names= has {} for {}",
            counted(names.len(), "name"), counted(models.len(), "model");
            "give one for each, as in names=[\"Base\", \"Full\"]");
        return Err(error.at(&expr.span));
    }
    for (index, name) in names.iter().enumerate() {
        if name.trim().is_empty() || names[..index].contains(name) {
            let error = error!("the name \"{name}\" is empty or given twice";
                "give each model a name of its own");
            return Err(error.at(&expr.span));
        }
        models[index].0 = Some(name.clone());
    }
    Ok(())
}

/// A list of text, in which a bare word that names no variable stands for itself.
fn words(call: &mut Call, expr: &Expr) -> Result<Vec<String>> {
    let mut words = Vec::new();
    for item in call.flattened(&[expr]) {
        match &item.kind {
            ExprKind::Name(word) if is_bare(call, word) => words.push(word.clone()),
            _ => words.extend(texts(&call.vector_from(item)?).at(&item.span)?),
        }
    }
    Ok(words)
}

fn is_bare(call: &Call, word: &str) -> bool {
    let names_a_field = word
        .split_once('.')
        .is_some_and(|(owner, _)| call.session.variable(owner).is_some());
    call.vector_variable(word).is_none() && !names_a_field
}

fn texts(vector: &Vector) -> Result<Vec<String>> {
    let texts: Option<Vec<String>> = (0..vector.len()).map(|it| vector.label(it)).collect();
    texts.ok_or_else(|| error!("a name or a label is missing"; "write text in place of NA"))
}

fn layout(call: &mut Call, models: &[NamedModel]) -> Result<Layout> {
    let fits: Vec<&Fit> = models.iter().map(|(_, fit)| &**fit).collect();
    let keep = choices(call, "keep", &fits)?;
    let drop = choices(call, "drop", &fits)?.unwrap_or_default();
    Ok(Layout {
        labels: labels(call, keep.as_deref())?,
        selection: Selection { keep, drop },
        exponentiates: call.flag("exp")?,
    })
}

/// Terms as they are typed in a formula or in quotes, or else a value that holds their names.
fn choices(call: &mut Call, option: &str, models: &[&Fit]) -> Result<Option<Vec<Choice>>> {
    let Some(expr) = call.given(option) else {
        return Ok(None);
    };
    let vocabulary = Vocabulary::of(models);
    let mut choices = Vec::new();
    for item in call.flattened(&[expr]) {
        let typed = item.word().map_or_else(|| item.to_string(), str::to_owned);
        let held = match vocabulary.has(&typed) {
            true => None,
            false => held_names(call, item, &vocabulary),
        };
        choices.extend(located(held.unwrap_or(vec![typed]), &item.span));
    }
    Ok(Some(choices))
}

/// `None` for what is more likely a term that no model has: `factor(g)` has a value too.
fn held_names(call: &mut Call, expr: &Expr, vocabulary: &Vocabulary) -> Option<Vec<String>> {
    let is_variable = match &expr.kind {
        ExprKind::Name(word) if is_bare(call, word) => return None,
        kind => matches!(kind, ExprKind::Name(_)),
    };
    let vector = call.vector_from(expr).ok().filter(Vector::is_text)?;
    let names = texts(&vector).ok()?;
    let is_meant = is_variable || names.first().is_some_and(|name| vocabulary.has(name));
    is_meant.then_some(names)
}

fn located(texts: Vec<String>, span: &Span) -> impl Iterator<Item = Choice> {
    texts.into_iter().map(|text| Choice {
        text,
        span: span.clone(),
    })
}

fn labels(call: &mut Call, keep: Option<&[Choice]>) -> Result<Labels> {
    let Some(expr) = call.given("labels") else {
        return Ok(Labels::default());
    };
    let labels = match &expr.kind {
        ExprKind::List(_) => words(call, expr)?,
        _ => match call.object_from(expr)?.plain() {
            Value::Table(table) => return labels_in(table, &expr.span).at(&expr.span),
            Value::Vector(vector) => texts(vector).at(&expr.span)?,
            _ => Vec::new(),
        },
    };
    let Some(keep) = keep.filter(|keep| keep.len() == labels.len()) else {
        let error = error!("a list of labels needs a keep= with a term for each";
            "make the two as long, or name the terms: labels=table(x=\"Its label\")");
        return Err(error.at(&expr.span));
    };
    Ok(Labels(keep.iter().cloned().zip(labels).collect()))
}

/// One row under the terms' names, or a codebook: a column of terms and one of labels.
fn labels_in(table: &Table, span: &Span) -> Result<Labels> {
    let mut names = Vec::new();
    let mut labels = Vec::new();
    if let (Some(terms), Some(column)) = (table.column("term"), table.column("label")) {
        names = texts(&terms)?;
        labels = texts(&column)?;
    } else if table.height() == 1 {
        for (name, column) in table.columns() {
            names.push(name.to_owned());
            labels.extend(texts(&column)?);
        }
    } else {
        refuse!("a table of labels has one row, or else the columns term and label";
            "write labels=table(x=\"Its label\", z=\"Another\")");
    }
    Ok(Labels(located(names, span).zip(labels).collect()))
}
