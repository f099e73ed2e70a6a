//! Figures of the data themselves: scatters and distributions.

use super::kind::PlotKind;
use super::overlay::{check_panel_count, has_categories_along_x, overlaid};
use crate::error::Result;
use crate::expr::Scope;
use crate::figures::distributions::{self, Form};
use crate::figures::{Series, relations};
use crate::formula::{Formula, Shape};
use crate::report::figure::{Figure, Panel};
use crate::session::Call;
use crate::syntax::{Expr, ExprKind};
use crate::table::{Rows, Table};
use crate::words::listed;

/// " in credit", or nothing for a table without a name of its own.
fn source_of(table: &Table) -> String {
    if matches!(&*table.name, "table" | "lists") {
        String::new()
    } else {
        format!(" in {}", table.name)
    }
}

pub fn scatter_matrix(table: &Table) -> Result<Figure> {
    let columns: Vec<Series> = table
        .columns()
        .filter(|(_, column)| !column.is_text())
        .map(|(name, column)| (name.to_owned(), column))
        .collect();
    if columns.len() < 2 || table.height() == 0 {
        refuse!("a scatter matrix needs two numeric columns, and rows";
            "for one column, write plot x");
    }
    relations::matrix(&columns, &format!("Pairs of columns{}", source_of(table)))
}

/// Each formula's response against each of its predictors.
pub fn scatters(call: &mut Call, formulas: &[&Expr], kind: PlotKind) -> Result<Figure> {
    call.forbid(&["x", "y", "test"], "on a formula's scatters")?;
    if matches!(kind, PlotKind::Histogram | PlotKind::Density) {
        refuse!("kind={kind} is for one column"; "write plot y, by=g, kind={kind}");
    }
    let mut panels = Vec::new();
    let mut titles = Vec::new();
    for expr in formulas {
        let (formula, table) = call.bind_formula(expr)?;
        formula.forbid_parts("a formula's scatter")?;
        let by = match call.given("by") {
            Some(by) => Some(call.column_from(by, &table)?),
            None => None,
        };
        panels.extend(scatter_panels(&formula, &table, by.as_ref(), kind)?);
        titles.push(format!("{}{}", formula.text, source_of(&table)));
    }
    check_panel_count(panels.len())?;
    if kind == PlotKind::Line && panels.iter().all(has_categories_along_x) {
        call.forbid(
            &["kind"],
            "where every predictor is a factor, which gets boxes",
        )?;
    }
    if call.flag("overlay")? {
        if panels.len() == 1 {
            call.forbid(&["overlay"], "on a single panel")?;
        }
        panels = overlaid(panels)?;
    }
    Ok(Figure::new(titles.join("; "), panels))
}

fn scatter_panels(
    formula: &Formula,
    table: &Table,
    by: Option<&Series>,
    kind: PlotKind,
) -> Result<Vec<Panel>> {
    let rows = Rows::all(table);
    let response = formula.response()?;
    let response = (response.label.clone(), response.node().per_row(&rows)?);
    let input_counts = formula
        .variables
        .iter()
        .map(|variable| variable.inputs.len());
    check_panel_count(input_counts.sum())?;
    let mut seen = foldhash::HashSet::default();
    let mut panels = Vec::new();
    for variable in &formula.variables {
        // A transform is drawn by its inputs: `poly(x, 2)` by x.
        for input in &variable.inputs {
            let label = match variable.shape {
                Shape::Plain => &variable.label,
                _ => input.column_name().unwrap_or(input.span.text()),
            };
            let mut values = input.per_row(&rows)?;
            if !seen.insert(label) {
                continue;
            }
            if kind == PlotKind::Boxes || matches!(variable.shape, Shape::Factor { .. }) {
                values = values.to_categories();
            }
            let predictor = (label.to_owned(), values);
            let as_line = kind == PlotKind::Line;
            panels.push(relations::against(&predictor, &response, by, as_line)?);
        }
    }
    Ok(panels)
}

pub fn distributions(call: &mut Call, subjects: &[&Expr], kind: PlotKind) -> Result<Figure> {
    call.forbid(&["x", "y", "test"], "on a distribution")?;
    check_panel_count(subjects.len())?;
    let form = distribution_form(kind)?;
    let table = call.table_at_hand()?;
    let overlay = call.flag("overlay")?;
    let mut columns = Vec::new();
    for expr in subjects {
        columns.push(call.series_from(expr, table.as_ref())?);
    }
    let by = groups(call)?;
    if by.is_none()
        && subjects
            .iter()
            .all(|expr| is_list(call, expr, table.as_ref()))
    {
        call.forbid(&["data"], "on lists that are not its columns")?;
    }
    let is_counted = columns.iter().all(|(_, column)| column.is_categorical());
    if is_counted && form != Form::Histogram {
        call.forbid(&["kind"], "on categories, which are counted")?;
    }
    // Only histograms give each group a panel.
    let has_group_panels = by.is_some() && form == Form::Histogram && !is_counted;
    if overlay && columns.len() == 1 && !has_group_panels {
        call.forbid(&["overlay"], "on a single panel")?;
    }
    let mut panels = Vec::new();
    for column in &columns {
        if let Some(by) = &by {
            require_same_length(column, by)?;
        }
        panels.extend(distributions::panels(column, by.as_ref(), form, overlay)?);
    }
    check_panel_count(panels.len())?;
    if overlay {
        panels = overlaid(panels)?;
    }
    let title = distribution_title(&columns, by.as_ref(), table.as_ref());
    Ok(Figure::new(title, panels))
}

fn distribution_form(kind: PlotKind) -> Result<Form> {
    match kind {
        PlotKind::Auto | PlotKind::Histogram => Ok(Form::Histogram),
        PlotKind::Density => Ok(Form::Density),
        PlotKind::Boxes => Ok(Form::Boxes),
        PlotKind::Line => refuse!("kind=line is for a formula"; "write plot y ~ row(), kind=line"),
        _ => unreachable!("kind={kind} is for models"),
    }
}

/// A variable that no column hides.
fn is_list(call: &Call, expr: &Expr, table: Option<&Table>) -> bool {
    let ExprKind::Name(name) = &expr.kind else {
        return false;
    };
    call.session.is_variable(name) && !table.is_some_and(|table| table.has(name))
}

fn groups(call: &mut Call) -> Result<Option<Series>> {
    let Some(expr) = call.given("by") else {
        return Ok(None);
    };
    let table = call.table()?;
    Ok(Some(call.column_from(expr, &table)?))
}

fn require_same_length((_, first): &Series, (_, second): &Series) -> Result<()> {
    first.stretched(second.len())?;
    second.stretched(first.len())?;
    Ok(())
}

fn distribution_title(columns: &[Series], by: Option<&Series>, table: Option<&Table>) -> String {
    let mut title = listed(columns.iter().map(|(name, _)| name));
    if let Some((name, _)) = by {
        title += &format!(" by {name}");
    }
    if let Some(table) = table
        && columns.iter().all(|(name, _)| table.has(name))
    {
        title += &source_of(table);
    }
    title
}
