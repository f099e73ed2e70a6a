//! Figures of the data themselves: scatters, lines, bars and distributions.

use super::data_options::{binning, keys};
use super::kind::PlotKind;
use super::overlay::{has_categories_along_x, overlaid};
use super::view::View;
use crate::error::Result;
use crate::expr::Scope;
use crate::figures::distributions::{self, Distribution};
use crate::figures::relations::{self, Relation};
use crate::figures::{Binning, Series, facetted, matrices, require_few_panels};
use crate::formula::{Formula, Shape};
use crate::report::figure::{Figure, Panel};
use crate::session::Call;
use crate::syntax::{Expr, ExprKind};
use crate::table::{Rows, Table};
use crate::words::{counted, grouped, listed};

/// " in credit", or nothing for a table without a name of its own.
fn in_table(table: &Table) -> String {
    if matches!(&*table.name, "table" | "lists") {
        String::new()
    } else {
        format!(" in {}", table.name)
    }
}

/// The same, if these are all its columns.
fn in_table_of(columns: &[Series], table: Option<&Table>) -> String {
    let table = table.filter(|table| columns.iter().all(|(name, _)| table.has(name)));
    table.map_or(String::new(), in_table)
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
    matrices::matrix(&columns, &format!("Pairs of columns{}", in_table(table)))
}

/// Sets of panels, each with one for every facet, and the notes on them.
#[derive(Default)]
struct Drawing {
    sets: Vec<Vec<Panel>>,
    notes: Vec<String>,
}

impl Drawing {
    fn add_relation(&mut self, relation: &Relation, kind: PlotKind) -> Result<()> {
        let form = match kind {
            PlotKind::Line => relations::Form::Line,
            PlotKind::Bars => relations::Form::Bars,
            _ => relations::Form::Points,
        };
        self.sets.push(relation.panels(form, &mut self.notes)?);
        Ok(())
    }

    fn relations_figure(self, call: &mut Call, title: String, kind: PlotKind) -> Result<Figure> {
        if kind == PlotKind::Line {
            call.forbid(&["freq"], "on a line")?;
            if self.sets.iter().flatten().all(has_categories_along_x) {
                let reason = "where every predictor is a factor, which gets boxes";
                call.forbid(&["kind"], reason)?;
            }
        }
        let overlay = call.flag("overlay")?;
        if overlay && self.sets.len() == 1 {
            call.forbid(&["overlay"], "on a single panel")?;
        }
        self.figure(title, overlay)
    }

    fn figure(self, title: String, overlay: bool) -> Result<Figure> {
        let sets = if overlay {
            overlaid(self.sets)?
        } else {
            self.sets
        };
        require_few_panels(sets.iter().map(Vec::len).sum())?;
        Ok(Figure {
            notes: self.notes,
            ..facetted(title, sets)
        })
    }
}

/// Each formula's response against each of its predictors.
pub fn scatters(call: &mut Call, formulas: &[&Expr], kind: PlotKind) -> Result<Figure> {
    call.forbid(&["x", "y", "test"], "on a formula's scatters")?;
    if matches!(kind, PlotKind::Histogram | PlotKind::Density) {
        refuse!("kind={kind} is for one column"; "write plot y, by=g, kind={kind}");
    }
    let mut drawing = Drawing::default();
    let mut titles = Vec::new();
    for expr in formulas {
        let (formula, table) = call.bind_formula(expr)?;
        formula.forbid_parts("a formula's scatter")?;
        // A table of lists has none of the current table's columns.
        let own = (&*table.name != "lists").then(|| table.clone());
        let keyed = own.or(call.table_at_hand()?);
        let keys = &keys(call, keyed.as_ref(), table.height())?;
        let response = formula.response()?;
        let y = &(
            response.label.clone(),
            response.node().per_row(&Rows::all(&table))?,
        );
        for x in &predictors(&formula, &table, kind)? {
            drawing.add_relation(&Relation { x, y, keys }, kind)?;
        }
        titles.push(format!("{}{}", formula.text, in_table(&table)));
    }
    drawing.relations_figure(call, titles.join("; "), kind)
}

/// A transform is drawn by its inputs: `poly(x, 2)` by x.
fn predictors(formula: &Formula, table: &Table, kind: PlotKind) -> Result<Vec<Series>> {
    let rows = Rows::all(table);
    require_few_panels(formula.variables.iter().map(|it| it.inputs.len()).sum())?;
    let mut predictors: Vec<Series> = Vec::new();
    for variable in &formula.variables {
        for input in &variable.inputs {
            let label = match variable.shape {
                Shape::Plain => &variable.label,
                _ => input.column_name().unwrap_or(input.span.text()),
            };
            let mut values = input.per_row(&rows)?;
            if kind == PlotKind::Boxes || matches!(variable.shape, Shape::Factor { .. }) {
                values = values.to_categories();
            }
            if predictors.iter().all(|(seen, _)| seen != label) {
                predictors.push((label.to_owned(), values));
            }
        }
    }
    Ok(predictors)
}

/// Two columns are x and y, unless an option asks for their distributions.
pub fn columns(call: &mut Call, subjects: &[&Expr], kind: PlotKind) -> Result<Figure> {
    let is_pair = matches!(kind, PlotKind::Auto | PlotKind::Line | PlotKind::Bars)
        && !call.flag("overlay")?
        && !call.has("bins");
    call.forbid(&["x", "y", "test"], "on columns that are given by position")?;
    match subjects {
        &[x, y] if is_pair => pair(call, [x, y], kind),
        _ => distributions(call, subjects, kind),
    }
}

fn series(call: &mut Call, subjects: &[&Expr], table: Option<&Table>) -> Result<Vec<Series>> {
    let has_keys = ["by", "facet", "freq"].iter().any(|name| call.has(name));
    if !has_keys && subjects.iter().all(|expr| is_list(call, expr, table)) {
        call.forbid(&["data"], "on lists that are not its columns")?;
    }
    subjects
        .iter()
        .map(|expr| call.series_from(expr, table))
        .collect()
}

/// A variable that no column hides.
fn is_list(call: &Call, expr: &Expr, table: Option<&Table>) -> bool {
    let ExprKind::Name(name) = &expr.kind else {
        return false;
    };
    call.session.is_variable(name) && !table.is_some_and(|table| table.has(name))
}

/// The second against the first. Two columns of categories are counted together.
pub fn pair(call: &mut Call, subjects: [&Expr; 2], kind: PlotKind) -> Result<Figure> {
    let table = call.table_at_hand()?;
    let columns = series(call, &subjects, table.as_ref())?;
    let (x, y) = (&columns[0], &columns[1]);
    if x.1.len() != y.1.len() {
        refuse!("{} has {} and {} has {}, so they do not pair up",
            x.0, counted(x.1.len(), "value"), y.0, grouped(y.1.len());
            "for a histogram of each, add kind=hist");
    }
    let mut keys = keys(call, table.as_ref(), x.1.len())?;
    let source = in_table_of(&columns, table.as_ref());
    let mut drawing = Drawing::default();
    if x.1.is_categorical() && y.1.is_text() && keys.by.is_none() {
        keys.by = Some(y.clone());
        let counts = Distribution {
            column: x,
            keys: &keys,
            view: View::of(call)?.x,
        };
        let form = distributions::Form::Histogram(None);
        drawing.sets.push(counts.panels(&form, &mut drawing.notes)?);
    } else {
        drawing.add_relation(&Relation { x, y, keys: &keys }, kind)?;
    }
    drawing.relations_figure(call, format!("{} against {}{source}", y.0, x.0), kind)
}

/// Of a table whose first column names its rows, such as that of `count`.
pub fn bars_of(call: &mut Call, table: &Table) -> Result<Figure> {
    let column = |call: &mut Call, name: &str, index: usize| match call.given(name) {
        Some(expr) => call.column_from(expr, table),
        None => {
            let column = table.columns().nth(index).filter(|_| table.width() == 2);
            let column = column.map(|(name, values)| (name.to_owned(), values));
            column.ok_or_else(|| {
                error!("bars need a column of names and one of heights"; "give them as x= and y=")
            })
        }
    };
    let x = &column(call, "x", 0)?;
    let y = &column(call, "y", 1)?;
    let keys = &keys(call, Some(table), table.height())?;
    let mut drawing = Drawing::default();
    drawing.add_relation(&Relation { x, y, keys }, PlotKind::Bars)?;
    drawing.figure(format!("{} by {}", y.0, x.0), false)
}

fn distributions(call: &mut Call, subjects: &[&Expr], kind: PlotKind) -> Result<Figure> {
    require_few_panels(subjects.len())?;
    let table = call.table_at_hand()?;
    let mut columns = series(call, subjects, table.as_ref())?;
    if kind == PlotKind::Bars {
        columns
            .iter_mut()
            .for_each(|(_, it)| *it = it.to_categories());
    }
    let is_counted = columns.iter().all(|(_, column)| column.is_categorical());
    let mut form = distribution_form(call, kind, is_counted)?;
    let overlay = call.flag("overlay")?;
    let is_histogram = matches!(form, distributions::Form::Histogram(_)) && !is_counted;
    // Histograms of groups would hide each other, so each gets a panel if it can.
    let has_group_panels = is_histogram && call.has("by") && !call.has("facet");
    if overlay && columns.len() == 1 && !has_group_panels {
        call.forbid(&["overlay"], "on a single panel")?;
    }
    let view = View::of(call)?.x;
    if overlay
        && columns.len() > 1
        && let distributions::Form::Histogram(binning) = &mut form
    {
        *binning = Binning::shared(&columns, binning.as_ref(), view.is_log);
    }
    let mut drawing = Drawing::default();
    let mut title = listed(columns.iter().map(|(name, _)| name));
    for (index, column) in columns.iter().enumerate() {
        let mut keys = keys(call, table.as_ref(), column.1.len())?;
        if let Some((name, _)) = keys.by.as_ref().filter(|_| index == 0) {
            title += &format!(" by {name}");
        }
        if has_group_panels && !overlay {
            keys.facet = keys.by.take();
        }
        let keys = &keys;
        let distribution = Distribution { column, keys, view };
        (drawing.sets).push(distribution.panels(&form, &mut drawing.notes)?);
    }
    drawing.figure(title + &in_table_of(&columns, table.as_ref()), overlay)
}

fn distribution_form(
    call: &mut Call,
    kind: PlotKind,
    is_counted: bool,
) -> Result<distributions::Form> {
    let form = match kind {
        PlotKind::Line => refuse!("kind=line needs two columns"; "write plot y ~ row(), kind=line"),
        PlotKind::Density => distributions::Form::Density,
        PlotKind::Boxes => distributions::Form::Boxes,
        _ if is_counted => {
            call.forbid(&["bins"], "on categories, which are counted")?;
            return Ok(distributions::Form::Histogram(None));
        }
        _ => {
            return Ok(distributions::Form::Histogram(
                call.optional("bins", binning)?,
            ));
        }
    };
    if is_counted {
        call.forbid(&["kind"], "on categories, which are counted")?;
    }
    call.forbid(&["bins"], &format!("with kind={kind}"))?;
    Ok(form)
}
