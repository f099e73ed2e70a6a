//! Long and wide forms of a table, cross-tables, and columns chosen by their names.

use super::declare::{command, scanning, verb};
use super::params::DATA;
use super::receipts::{dimensions, done, require_a_column};
use crate::analysis::crosstab::{Crosstab, Shares};
use crate::error::{Located, Result};
use crate::expr::signature::{Param, Takes, many, named, required};
use crate::model::Value;
use crate::session::{Call, Command};
use crate::syntax::name_as_typed;
use crate::table::verbs::{self, selection::Place};
use crate::table::{Table, Vector};
use crate::words::{counted, listed};

pub const COLUMNS: Param = many(
    "column",
    Takes::Column,
    "a column, a range such as a:d, or starts(\"x\"), ends(\"x\") or contains(\"x\")",
);
const PIECE: Param = required(
    "piece",
    Takes::Value,
    "the text to look for, letter for letter, or a list of several",
);

pub const COMMANDS: &[Command] = &[
    verb(
        "longer",
        "Turns columns into rows: one for each row and named column, row by row.",
        "use table(id=[\"p\", \"q\"], before=[1, 2], after=[3, 5])\n\
         longer before, after, names=\"time\", values=\"score\"",
        &[
            COLUMNS,
            named("names", Takes::Word(&[]), "the new column of their names").or("\"name\""),
            named("values", Takes::Word(&[]), "the new column of their values").or("\"value\""),
            DATA,
        ],
        longer,
    ),
    verb(
        "wider",
        "Turns rows into columns, the reverse of longer. The other columns are the key, which \
         must not repeat.",
        "use table(id=[\"p\", \"p\", \"q\"], time=[\"before\", \"after\", \"before\"], \
         score=[1, 3, 2])\nwider names=time, values=score",
        &[
            named("names", Takes::Column, "holds the new columns' names").or("\"name\""),
            named("values", Takes::Column, "holds their values").or("\"value\""),
            DATA,
        ],
        wider,
    ),
    command(
        "crosstab",
        "Counts the rows for each pair of levels, with Pearson's chi-square test of independence, \
         uncorrected.",
        "load credit\ncrosstab Student, Married, shares=row",
        &[
            required("rows", Takes::Rows, "its levels go down"),
            required("columns", Takes::Rows, "its levels go across"),
            named(
                "shares",
                Takes::Word(&["row", "column"]),
                "shows each count as a share of its row or column",
            ),
            DATA,
        ],
        crosstab,
    ),
    scanning(command(
        Place::Start.name(),
        "The columns whose names start so, for keep, drop, longer, describe and the like.",
        "load credit\nkeep starts(\"Ca\")",
        &[PIECE, DATA],
        |call| names_with(call, Place::Start),
    )),
    scanning(command(
        Place::End.name(),
        "The columns whose names end so. contains(\"x\") likewise looks anywhere in a name.",
        "load credit\ndrop ends(\"ing\")",
        &[PIECE, DATA],
        |call| names_with(call, Place::End),
    )),
];

fn longer(call: &mut Call) -> Result<Value> {
    require_a_column(call)?;
    let table = call.table()?;
    let stacked = call.names_from(&call.many(), &table)?;
    if stacked.is_empty() {
        refuse!("the list of columns is empty"; "name at least one");
    }
    let names = call.word("names")?.unwrap_or_default();
    let values = call.word("values")?.unwrap_or_default();
    let long = verbs::longer(&table, &stacked, &names, &values).at(call.span)?;
    let headline = format!(
        "turned {} into {} and {}: {}",
        counted(stacked.len(), "column"),
        name_as_typed(&names),
        name_as_typed(&values),
        dimensions(&long)
    );
    done(call, long, headline, Vec::new())
}

fn wider(call: &mut Call) -> Result<Value> {
    let table = call.table()?;
    let names = column_name(call, "names", &table)?;
    let values = column_name(call, "values", &table)?;
    let wide = verbs::wider(&table, &names, &values, &call.context()).at(call.span)?;
    let mut headline = format!("widened to {}", dimensions(&wide.table));
    if !wide.key_names.is_empty() {
        let keys = listed(wide.key_names.iter().map(|name| name_as_typed(name)));
        headline += &format!(", a row for each {keys}");
    }
    let mut cautions = Vec::new();
    if wide.absent > 0 {
        let cells = counted(wide.absent, "cell");
        cautions.push(format!("{cells} left missing for want of a row"));
    }
    done(call, wide.table, headline, cautions)
}

/// The column that an option names, or else its default does.
fn column_name(call: &mut Call, option: &str, table: &Table) -> Result<String> {
    if let Some(expr) = call.given(option) {
        return call.name_from(expr, table);
    }
    let default = call.word(option)?.unwrap_or_default();
    let Some(name) = table.resolve(&default) else {
        refuse!("wider needs {option}=, since there is no column called {default}";
            "for example: {}", call.signature().example_line());
    };
    Ok(name.to_owned())
}

fn crosstab(call: &mut Call) -> Result<Value> {
    let table = call.table()?;
    let down = call.column_from(call.required("rows"), &table)?;
    let across = call.column_from(call.required("columns"), &table)?;
    let meanings = [("row", Shares::OfRow), ("column", Shares::OfColumn)];
    let shares = call.choose_optional("shares", &meanings)?;
    Crosstab::new(down, across, &call.context())?.into_value(shares)
}

fn names_with(call: &mut Call, place: Place) -> Result<Value> {
    let table = call.table()?;
    let names = call.names_with(place, call.required("piece"), &table)?;
    Ok(Vector::texts(names).into())
}
