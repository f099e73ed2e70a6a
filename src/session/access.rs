//! Fields and indexing: `m.coef`, `t["TV"]`, `v[1]`.

use crate::error::Result;
use crate::expr::functions;
use crate::model::Value;
use crate::syntax::name_as_typed;
use crate::table::{Table, Vector};
use crate::words::{counted, listed, quoted};

pub fn field_names(value: &Value) -> Vec<String> {
    match value.plain() {
        Value::Table(table) => table.names().map(str::to_owned).collect(),
        Value::Record(fields) => fields.iter().map(|(name, _)| name.clone()).collect(),
        Value::Model(model) => model
            .fields()
            .names()
            .into_iter()
            .map(str::to_owned)
            .collect(),
        _ => Vec::new(),
    }
}

fn field(value: &Value, name: &str) -> Result<Option<Value>> {
    Ok(match value.plain() {
        Value::Table(table) => table
            .resolve(name)
            .and_then(|name| table.column(name))
            .map(Value::from),
        Value::Record(fields) => fields
            .iter()
            .find(|(own, _)| own == name)
            .map(|(_, value)| value.clone()),
        Value::Model(model) => model.fields().get(name)?,
        _ => None,
    })
}

/// Follows a dotted path. Names may hold dots themselves, so the longest that fits is taken.
pub fn follow(mut value: Value, mut path: &str) -> Result<Value> {
    'steps: loop {
        for end in [path.len()]
            .into_iter()
            .chain(path.rmatch_indices('.').map(|(at, _)| at))
        {
            if let Some(found) = field(&value, &path[..end])? {
                let Some(rest) = path.get(end + 1..) else {
                    return Ok(found);
                };
                (value, path) = (found, rest);
                continue 'steps;
            }
        }
        let name = path.split('.').next().unwrap_or(path);
        let known: Vec<String> = field_names(&value)
            .iter()
            .map(|name| name_as_typed(name))
            .collect();
        let otherwise = match known.len() {
            0 => "only tables, records and models have fields".into(),
            1..=40 => format!("it has {}", known.join(", ")),
            _ => format!("it has {}", listed(&known)),
        };
        return Err(error!(
            "there is no {} in {}",
            name_as_typed(name),
            value.description()
        )
        .suggest(name, &known, otherwise));
    }
}

pub fn index(value: &Value, key: &Vector) -> Result<Value> {
    match value.plain() {
        Value::Vector(list) => functions::index(list, key).map(Value::from),
        Value::Table(table) => {
            let row = if key.is_text() {
                row_named(table, &key.label_of_scalar()?)?
            } else {
                key.as_count(1)? - 1
            };
            if row >= table.height() {
                refuse!("there is no row {} among {}", row + 1, counted(table.height(), "row"); "rows count from 1");
            }
            Ok(Value::record(
                table
                    .columns()
                    .map(|(name, column)| (name, column.element(row))),
            ))
        }
        _ => follow(value.clone(), &key.label_of_scalar()?),
    }
}

fn row_named(table: &Table, wanted: &str) -> Result<usize> {
    let Some((heading, first)) = table.columns().next() else {
        refuse!("the table has no columns")
    };
    let find = |same: &dyn Fn(&str) -> bool| {
        (0..table.height()).find(|&row| first.label(row).is_some_and(|label| same(&label)))
    };
    // `poly(x,2)[1]` finds `poly(x, 2)[1]`.
    let squeezed = |text: &str| text.replace([' ', '`'], "").to_lowercase();
    find(&|label| label == wanted)
        .or_else(|| find(&|label| squeezed(label) == squeezed(wanted)))
        .ok_or_else(|| {
            let labels: Vec<String> = (0..table.height().min(1000))
                .filter_map(|row| first.label(row))
                .map(|label| quoted(&label))
                .collect();
            let error = error!(
                "no row has {} in its first column, {heading}",
                quoted(wanted)
            );
            match table.has(wanted) {
                true => error.hint(format!(
                    "brackets pick a row; the column is written t.{}",
                    name_as_typed(wanted)
                )),
                false => error.suggest(
                    &quoted(wanted),
                    &labels,
                    format!("the rows are {}", listed(&labels)),
                ),
            }
        })
}
