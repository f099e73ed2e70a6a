//! `panels`: figures side by side.

use crate::error::Result;
use crate::model::Value;
use crate::report::figure::Figure;
use crate::session::Call;
use crate::syntax::Expr;

/// More would each be too small to read. Those within the figures count too.
const MOST_FIGURES: usize = 16;

pub fn figure(call: &mut Call) -> Result<Figure> {
    let given = call.flattened(&call.many());
    if given.len() < 2 {
        refuse!("panels needs two or more figures";
            "write panels plot(y ~ a), plot(y ~ b), or name them first: f = plot(y ~ a)");
    }
    let mut figure = Figure::default();
    for expr in given {
        figure.parts.push(part(call, expr)?);
        if figure_count(&figure) > MOST_FIGURES {
            let error = error!("panels holds at most {MOST_FIGURES} figures";
                "make several, or use facet= for one plot of many groups");
            return Err(error.at(&expr.span));
        }
    }
    let count = figure.parts.len();
    figure.columns = call.optional("columns", |given| match given.as_count(1)? {
        columns if columns <= count => Ok(columns),
        columns => refuse!("{count} figures cannot fill {columns} columns"; "give at most {count}"),
    })?;
    Ok(figure)
}

fn part(call: &mut Call, expr: &Expr) -> Result<Figure> {
    let value = call.object_from(expr)?;
    if let Value::Shown(shown) = &value
        && let Some(figure) = shown.report.figure()
    {
        return Ok(figure.clone());
    }
    let error = match value {
        Value::Nothing => error!("panels takes figures, but this gives nothing";
            "a plot with file= is written and not kept; give file= to panels instead"),
        _ => error!("panels takes figures, but this is {}", value.description();
            "write plot({expr})"),
    };
    Err(error.at(&expr.span))
}

fn figure_count(figure: &Figure) -> usize {
    figure.parts.iter().map(figure_count).sum::<usize>().max(1)
}
