//! Figures of results that hold estimates: `effects`, `means`, `predict`, and any table like them.

use super::kind::PlotKind;
use super::models::interval_kind;
use crate::analysis::Estimated;
use crate::analysis::bootstrap::Bootstrap;
use crate::error::Result;
use crate::expr::numeric;
use crate::figures::Series;
use crate::figures::estimates::{Estimates, Intervals, Layout};
use crate::figures::fits::IntervalKind;
use crate::model::Value;
use crate::report::Block;
use crate::report::figure::Figure;
use crate::session::Call;
use crate::syntax::Expr;
use crate::table::{Table, Vector};
use crate::words::percent;

/// The columns that hold the estimates, by the names that commands give them.
const VALUES: [&str; 2] = ["estimate", "fit"];
/// The columns that go with an estimate, and so never say what a row is about.
const STATISTICS: [&str; 12] = [
    "se",
    "t",
    "z",
    "df",
    "p",
    "n",
    "lower",
    "upper",
    "conf_lower",
    "conf_upper",
    "pred_lower",
    "pred_upper",
];

/// The table of a value that holds estimates. A record is a table of one row.
pub fn table_of(value: &Value) -> Option<Table> {
    let table = match value.plain() {
        Value::Table(table) => table.clone(),
        Value::Record(fields) => {
            let column = |(name, field): &(String, Value)| match field.plain() {
                Value::Vector(values) => Some((name.clone(), values.clone())),
                _ => None,
            };
            Table::new(fields.iter().filter_map(column)).ok()?
        }
        _ => return None,
    };
    let has_numbers = |name: &str| table.column(name).is_some_and(|it| !it.is_text());
    let holds_estimates = (has_numbers("lower") && has_numbers("upper"))
        || (has_numbers("conf_lower") && has_numbers("conf_upper"))
        || (table.has("term") && has_numbers("estimate"))
        || value.source::<Estimated>().is_some();
    holds_estimates.then_some(table)
}

pub fn figure(
    call: &mut Call,
    expr: &Expr,
    value: &Value,
    table: &Table,
    kind: PlotKind,
) -> Result<Figure> {
    if !matches!(kind, PlotKind::Auto | PlotKind::Bars) {
        call.forbid(
            &["kind"],
            "on estimates, which are drawn as points or with kind=bar",
        )?;
    }
    call.forbid(&["data"], "on estimates, which bring their own rows")?;
    let mut column = |name: &str| {
        let expr = call.given(name);
        expr.map(|expr| call.column_from(expr, table)).transpose()
    };
    let layout = Layout {
        x: column("x")?,
        by: column("by")?,
        facet: column("facet")?,
    };
    let values = column("y")?.or_else(|| estimates_in(table));
    let source = value.source::<Estimated>();
    let label = match (source, &values) {
        (Some(source), _) if !call.has("y") => source.quantity.clone(),
        (_, Some((name, _))) => name.clone(),
        (_, None) => String::new(),
    };
    let estimates = Estimates {
        title: heading(value).unwrap_or_else(|| expr.to_string()),
        keys: keys(value, table, values.as_ref())?,
        intervals: intervals(call, table, interval_name(call, expr, value))?,
        values: match &values {
            Some((_, values)) => numeric(values)?.to_vec(),
            None => vec![f64::NAN; table.height()],
        },
        label,
    };
    let is_selected = source.is_some_and(|source| source.is_selected);
    estimates.figure(layout, kind == PlotKind::Bars, is_selected)
}

fn heading(value: &Value) -> Option<String> {
    let Value::Shown(shown) = value else {
        return None;
    };
    let of_predictions = || {
        Some(format!(
            "Predicted {}",
            value.source::<Estimated>()?.quantity
        ))
    };
    shown
        .report
        .heading()
        .map(str::to_owned)
        .or_else(of_predictions)
}

/// By its usual name, or else the first column that lies between `lower` and `upper` in every row.
fn estimates_in(table: &Table) -> Option<Series> {
    let named = |name: &&str| Some(((*name).to_owned(), table.column(name)?));
    VALUES.iter().find_map(named).or_else(|| {
        let (lower, upper) = (table.column("lower")?, table.column("upper")?);
        let is_outside = |(row, value): (usize, &f64)| {
            *value < lower.values()[row] || *value > upper.values()[row]
        };
        let lies_between = |(name, values): &(&str, Vector)| {
            let is_number = !STATISTICS.contains(name) && !values.is_categorical();
            is_number && !values.values().iter().enumerate().any(is_outside)
        };
        let (name, values) = table.columns().find(lies_between)?;
        Some((name.to_owned(), values))
    })
}

/// The columns that say what each row is about: the categories, and the numbers that come before
/// the estimates. Of the table beside predictions, only the predictors, which are those shown.
fn keys(value: &Value, table: &Table, values: Option<&Series>) -> Result<Table> {
    let mut table = table;
    if let Value::Shown(shown) = value
        && let Some(Block::Data(data)) = shown.report.blocks.first()
        && data.table.height() == table.height()
    {
        table = &data.table;
    }
    let is_result = |name: &str| {
        STATISTICS.contains(&name)
            || VALUES.contains(&name)
            || values.is_some_and(|it| it.0 == name)
    };
    let ends_keys = |name: &str| is_result(name) && name != "n";
    let leading = table.names().take_while(|name| !ends_keys(name)).count();
    let is_key = |&(index, (name, ref column)): &(usize, (&str, Vector))| {
        (index < leading && !ends_keys(name)) || (column.is_categorical() && !is_result(name))
    };
    let keys = table.columns().enumerate().filter(is_key);
    Table::with_height(table.height(), keys.map(|(_, column)| column))
}

/// What the value says of its intervals: their level, and their kind.
fn interval_name(call: &Call, expr: &Expr, value: &Value) -> Option<(f64, &'static str)> {
    if let Some(source) = value.source::<Estimated>() {
        let kind = match source.are_simultaneous {
            true => "simultaneous confidence",
            false => "confidence",
        };
        return Some((source.level, kind));
    }
    if let Some(bootstrap) = value.source::<Bootstrap>() {
        return Some((bootstrap.level, "bootstrap percentile"));
    }
    let owner = call
        .session
        .variable(expr.word()?.strip_suffix(".coef")?)?
        .ok()?;
    match owner.plain() {
        Value::Model(fit) => Some((fit.spec.level, "confidence")),
        _ => None,
    }
}

/// Those that `interval=` asks for, the widest first.
fn intervals(call: &Call, table: &Table, name: Option<(f64, &str)>) -> Result<Vec<Intervals>> {
    let asked = interval_kind(call)?;
    let level = name.map_or(String::new(), |(level, _)| percent(level) + " ");
    let read = |prefix: &str, kind: Option<&str>| -> Result<Option<Intervals>> {
        let ends = ["lower", "upper"].map(|end| table.column(&format!("{prefix}{end}")));
        let [Some(lower), Some(upper)] = ends.map(|it| it.filter(|it| !it.is_all_missing())) else {
            return Ok(None);
        };
        Ok(Some(Intervals {
            lower: numeric(&lower)?.to_vec(),
            upper: numeric(&upper)?.to_vec(),
            kind: kind.map(|kind| format!("{level}{kind}")),
        }))
    };
    let confidence = match read("conf_", Some("confidence"))? {
        Some(of_predictions) => Some(of_predictions),
        None => read("", name.map(|(_, kind)| kind))?,
    };
    let prediction = read("pred_", Some("prediction"))?;
    if asked.has_prediction() && prediction.is_none() {
        refuse!("this table has no prediction intervals"; "predict gives them, for least squares");
    }
    if asked != IntervalKind::Auto && confidence.is_none() {
        call.forbid(&["interval"], "on estimates that have no intervals")?;
    }
    let prediction = prediction.filter(|_| asked.has_prediction());
    Ok(prediction
        .into_iter()
        .chain(confidence.filter(|_| asked.has_confidence()))
        .collect())
}
