//! The options that every model keeps: its weights, frequencies, clusters and standard errors.

use super::convert::{count_from, share};
use super::params::forbid_order;
use crate::error::Result;
use crate::expr::signature::{Param, Takes, choice, named};
use crate::formula::Variable;
use crate::model::{Hc, Roles, Spec, StandardErrors, Weights};
use crate::session::Call;
use crate::syntax::{BinaryOp, Expr, ExprKind};
use crate::table::Table;

pub const WEIGHTS: Param = named(
    "weights",
    Takes::Rows,
    "one over each row's variance; a row of weight zero is left out",
);
pub const VARIANCE: Param = named(
    "variance",
    Takes::Formula,
    "~ terms: estimates the weights, by regressing the log of the squared residuals on them",
);
pub const FREQ: Param = named(
    "freq",
    Takes::Rows,
    "how many observations each row stands for",
);
pub const CLUSTER: Param = named(
    "cluster",
    Takes::Rows,
    "groups within which errors may be correlated, or [a, b] for two; folds keep the first whole",
);
/// For an estimator that cannot allow for clusters.
pub const NO_CLUSTER: Param = named(
    "cluster",
    Takes::Rows,
    "none drops the cluster= of a model that is handed on",
);
pub const SE: Param = choice(
    "se",
    &["classic", "hc0", "hc1", "hc2", "hc3", "hac", "none"],
    "hc3 allows for unequal variance, and hac also for correlation over time; none is classic",
);
/// For an estimator that has no choice of standard errors.
pub const NO_SE: Param = named(
    "se",
    Takes::Word(&["none"]),
    "drops the se= of a model that is handed on",
);
pub const LAGS: Param = named("lags", Takes::Value, "for hac; by default 4 (n/100)^(2/9)");
pub const HAC_ORDER: Param = named(
    "order",
    Takes::Rows,
    "for hac: the time, if the rows are not in its order",
);
pub const LEVEL: Param = named(
    "level",
    Takes::Value,
    "the level of the confidence intervals",
)
.or("0.95");

/// The options that change what a row counts for.
pub const WEIGHING_OPTIONS: [&str; 4] = ["weights", "variance", "freq", "trials"];
/// Those that change folds and standard errors, and leave out a row where they are missing.
pub const GROUPING_OPTIONS: [&str; 2] = ["cluster", "order"];

/// Whether the option says what the rows stand for, and so is no setting to tune.
pub fn is_role(option: &str) -> bool {
    WEIGHING_OPTIONS.contains(&option) || GROUPING_OPTIONS.contains(&option)
}

/// Sets what was typed, and leaves the rest as the spec has it.
pub fn overrule(call: &mut Call, table: &Table, spec: &mut Spec) -> Result<()> {
    overrule_weights(call, table, &mut spec.roles)?;
    overrule_role(call, "freq", table, &mut spec.roles.freq)?;
    overrule_role(call, "trials", table, &mut spec.roles.trials)?;
    overrule_clusters(call, table, &mut spec.roles)?;
    overrule_errors(call, spec)?;
    if spec.uses_order() || is_none(call, "order", table) {
        overrule_role(call, "order", table, &mut spec.roles.order)?;
    } else {
        forbid_order(call)?;
    }
    if call.has("level") {
        spec.level = call.get("level", share)?;
    }
    Ok(())
}

fn is_word(call: &Call, option: &str, word: &str) -> bool {
    let typed = call.given(option).map(|expr| &expr.kind);
    matches!(typed, Some(ExprKind::Name(name)) if name == word)
}

/// Whether the option is the bare word `none`, and no column has that name.
fn is_none(call: &Call, option: &str, table: &Table) -> bool {
    is_word(call, option, "none") && !table.has("none")
}

fn overrule_role(
    call: &mut Call,
    name: &str,
    table: &Table,
    role: &mut Option<Variable>,
) -> Result<()> {
    if is_none(call, name, table) {
        *role = None;
    } else if let Some(variable) = call.variable(name, table)? {
        *role = Some(variable);
    }
    Ok(())
}

fn overrule_clusters(call: &mut Call, table: &Table, roles: &mut Roles) -> Result<()> {
    if is_none(call, "cluster", table) {
        roles.cluster = None;
        roles.second_cluster = None;
    } else if let Some(expr) = call.given("cluster") {
        let (first, second) = clusters_from(call, expr, table)?;
        roles.cluster = Some(first);
        roles.second_cluster = second;
    }
    Ok(())
}

/// One variable, or the two of `[a, b]`. A list of plain values has a label for each row.
pub fn clusters_from(
    call: &mut Call,
    expr: &Expr,
    table: &Table,
) -> Result<(Variable, Option<Variable>)> {
    let is_column = |item: &Expr| match &item.kind {
        ExprKind::Name(name) => table.has(name),
        ExprKind::Call { .. } | ExprKind::Binary(..) | ExprKind::Group(_) => true,
        _ => false,
    };
    let is_short = |items: &[Expr]| table.is_scanned() || items.len() < table.height();
    let items = match &expr.kind {
        ExprKind::List(items) if is_short(items) && items.iter().any(is_column) => items.as_slice(),
        _ => std::slice::from_ref(expr),
    };
    if let Some(third) = items.get(2) {
        let error = error!("cluster= takes one variable or two, and this has {}", items.len();
            "keep two; a variable whose groups lie within another's can be left out");
        return Err(error.at(&third.span));
    }
    for item in items {
        forbid_joined_columns(item, table)?;
    }
    call.mark_read(expr);
    let first = call.variable_from(&items[0], table)?;
    let second = items.get(1).map(|item| call.variable_from(item, table));
    let second = second.transpose()?;
    if let Some(again) = second.as_ref().filter(|it| it.typed == first.typed) {
        let error = error!("cluster= has {} twice", first.typed;
            "write cluster={}, or name another variable", first.typed);
        return Err(error.at(&again.span));
    }
    Ok((first, second))
}

/// Other programs write `a + b` for two ways, and `a:b` or `a^b` for the combinations.
fn forbid_joined_columns(item: &Expr, table: &Table) -> Result<()> {
    let Some(columns) = joined_columns(item, table).filter(|it| it.len() > 1) else {
        return Ok(());
    };
    let error = error!("cluster= does not join columns as a formula does, so it cannot take {item}";
        "write cluster=[{}] to cluster both ways, or cluster=paste({}) for their combinations; \
         for arithmetic, write I({item})", columns[..2].join(", "), columns.join(", "));
    Err(error.at(&item.span))
}

/// `None` unless it is only columns, with `+`, `:` or `^` between them.
fn joined_columns(expr: &Expr, table: &Table) -> Option<Vec<String>> {
    let expr = expr.ungrouped();
    match &expr.kind {
        ExprKind::Name(name) => table.resolve(name).map(|_| vec![expr.to_string()]),
        ExprKind::Binary(BinaryOp::Add | BinaryOp::Colon | BinaryOp::Power, left, right) => {
            Some([joined_columns(left, table)?, joined_columns(right, table)?].concat())
        }
        _ => None,
    }
}

fn overrule_weights(call: &mut Call, table: &Table, roles: &mut Roles) -> Result<()> {
    if call.has("variance") {
        call.forbid(&["weights"], "beside variance=, which estimates them")?;
    }
    if is_none(call, "weights", table) || is_none(call, "variance", table) {
        roles.weights = None;
    } else if let Some(variable) = call.variable("weights", table)? {
        roles.weights = Some(Weights::Given(variable));
    } else if let Some(expr) = call.given("variance") {
        let variance = call.formula_from(expr, table, None)?;
        if variance.response.is_some() {
            let error = error!("variance= takes terms only"; "write variance = ~ x");
            return Err(error.at(&expr.span));
        }
        variance.forbid_parts("variance=")?;
        roles.weights = Some(Weights::Estimated(Box::new(variance)));
    }
    Ok(())
}

fn overrule_errors(call: &mut Call, spec: &mut Spec) -> Result<()> {
    let has_new_clusters = call.has("cluster") && spec.roles.cluster.is_some();
    if has_new_clusters {
        // Clustered errors allow for all that the other kinds do.
        spec.errors = StandardErrors::Classic;
    }
    if call.has("se") {
        let asked = asked_errors(call, spec.errors)?;
        if let (Some(StandardErrors::Classic), Some(cluster)) = (asked, spec.roles.typed_clusters())
        {
            refuse!("se=classic cannot be combined with cluster={cluster}";
                "leave out se=, or add cluster=none");
        }
        spec.errors = asked.unwrap_or_default();
    }
    match &mut spec.errors {
        StandardErrors::Hac { lags } if is_word(call, "lags", "none") => *lags = None,
        StandardErrors::Hac { lags } => *lags = call.optional("lags", count_from(0))?.or(*lags),
        _ => call.forbid(&["lags"], "without se=hac")?,
    }
    Ok(())
}

/// `None` for `se=none`.
fn asked_errors(call: &Call, before: StandardErrors) -> Result<Option<StandardErrors>> {
    let lags = match before {
        StandardErrors::Hac { lags } => lags,
        _ => None,
    };
    let kinds = [
        StandardErrors::Classic,
        StandardErrors::Hc(Hc::Zero),
        StandardErrors::Hc(Hc::One),
        StandardErrors::Hc(Hc::Two),
        StandardErrors::Hc(Hc::Three),
        StandardErrors::Hac { lags },
        StandardErrors::Quasi,
    ];
    let mut meanings = vec![("none", None)];
    meanings.extend(kinds.map(|kind| (kind.word(), Some(kind))));
    call.choose("se", &meanings)
}
