//! Fields and indexing: `m.coef`, `t["TV"]`, `v[1]`.

use crate::analysis::bootstrap::Bootstrap;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::expr::functions;
use crate::model::Value;
use crate::syntax::name_as_typed;
use crate::table::{Table, Vector};
use crate::words::{counted, listed, quoted};

/// Enough for a hint to name every field of a model, but not every column of a wide table.
const MAX_FIELDS_SPELT_OUT: usize = 40;
/// Looking for a near miss among more rows would make the error slow.
const MAX_ROWS_SUGGESTED: usize = 1000;

pub fn field_names(value: &Value) -> Vec<String> {
    match value.plain() {
        Value::Table(table) => table.names().map(str::to_owned).collect(),
        Value::Record(fields) => fields.iter().map(|(name, _)| name.clone()).collect(),
        Value::Model(model) => {
            // Names need no work, so nothing can interrupt it.
            let context = Context::default();
            let names = model.fields(&context).names();
            names.into_iter().map(str::to_owned).collect()
        }
        _ => Vec::new(),
    }
}

fn field(value: &Value, name: &str, context: &Context) -> Result<Option<Value>> {
    if let Some(bootstrap) = value.source::<Bootstrap>()
        && name == "draws"
    {
        return Ok(Some(bootstrap.table_of_draws()?.into()));
    }
    Ok(match value.plain() {
        Value::Table(table) if table.is_scanned() && table.resolve(name).is_some() => {
            return Err(table.not_in_memory(&format!("the whole column {}", name_as_typed(name))));
        }
        Value::Table(table) => table
            .resolve(name)
            .and_then(|name| table.column(name))
            .map(Value::from),
        Value::Record(fields) => fields
            .iter()
            .find(|(field, _)| field == name)
            .map(|(_, value)| value.clone()),
        Value::Model(model) => model.fields(context).get(name)?,
        _ => None,
    })
}

/// Follows a dotted path.
pub fn follow(mut value: Value, path: &str, context: &Context) -> Result<Value> {
    let mut rest = Some(path);
    while let Some(path) = rest {
        (value, rest) = first_step(&value, path, context)?;
    }
    Ok(value)
}

/// The field that a path starts with, and what is left of the path. Names may hold dots themselves,
/// so the longest that fits is taken.
fn first_step<'p>(
    value: &Value,
    path: &'p str,
    context: &Context,
) -> Result<(Value, Option<&'p str>)> {
    let dots = path.rmatch_indices('.').map(|(dot, _)| dot);
    for end in std::iter::once(path.len()).chain(dots) {
        if let Some(found) = field(value, &path[..end], context)? {
            return Ok((found, path.get(end + 1..)));
        }
    }
    let name = path.split('.').next().unwrap_or(path);
    Err(no_such_field(value, name))
}

fn no_such_field(value: &Value, name: &str) -> Error {
    let known: Vec<String> = field_names(value)
        .iter()
        .map(|name| name_as_typed(name))
        .collect();
    let otherwise = match known.len() {
        0 => "only tables, records and models have fields".into(),
        1..=MAX_FIELDS_SPELT_OUT => format!("it has {}", known.join(", ")),
        _ => format!("it has {}", listed(&known)),
    };
    let typed = name_as_typed(name);
    error!("there is no {typed} in {}", value.description()).suggest(name, &known, otherwise)
}

pub fn index(value: &Value, key: &Vector, context: &Context) -> Result<Value> {
    match value.plain() {
        Value::Vector(list) => functions::index(list, key).map(Value::from),
        Value::Table(table) if table.is_scanned() => Err(table.not_in_memory("picking a row")),
        Value::Table(table) => row_as_record(table, key),
        _ => follow(value.clone(), &key.label_of_scalar()?, context),
    }
}

fn row_as_record(table: &Table, key: &Vector) -> Result<Value> {
    let row = if key.is_text() {
        row_named(table, &key.label_of_scalar()?)?
    } else {
        key.as_count(1)? - 1
    };
    if row >= table.height() {
        refuse!("there is no row {} among {}", row + 1, counted(table.height(), "row");
            "rows count from 1");
    }
    let cells = table
        .columns()
        .map(|(name, column)| (name, column.element(row)));
    Ok(Value::record(cells))
}

fn row_named(table: &Table, wanted: &str) -> Result<usize> {
    let Some((heading, labels)) = table.columns().next() else {
        refuse!("the table has no columns")
    };
    let find = |is_match: &dyn Fn(&str) -> bool| {
        (0..table.height()).find(|&row| labels.label(row).is_some_and(|label| is_match(&label)))
    };
    let exact = find(&|label| label == wanted);
    if let Some(row) = exact.or_else(|| find(&|label| squeezed(label) == squeezed(wanted))) {
        return Ok(row);
    }
    let typed = quoted(wanted);
    let error = error!("no row has {typed} in its first column, {heading}");
    if table.has(wanted) {
        let column = name_as_typed(wanted);
        return Err(error.hint(format!(
            "brackets pick a row; the column is written t.{column}"
        )));
    }
    let known: Vec<String> = (0..table.height().min(MAX_ROWS_SUGGESTED))
        .filter_map(|row| labels.label(row))
        .map(|label| quoted(&label))
        .collect();
    Err(error.suggest(&typed, &known, format!("the rows are {}", listed(&known))))
}

/// So that `poly(x,2)[1]` finds `poly(x, 2)[1]`.
fn squeezed(label: &str) -> String {
    label.replace([' ', '`'], "").to_lowercase()
}
