//! The one decision on which rows a formula can use.

use super::bound::Formula;
use super::dropped::Dropped;
use super::transforms::Shape;
use super::variable::Variable;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::expr::{Nature, Node};
use crate::numeric::columns::in_parallel;
use crate::numeric::kernels::all_finite;
use crate::syntax::name_as_typed;
use crate::table::Rows;
use crate::words::{counted, listed};

/// With fewer values than this, handing the inputs to threads costs more than it saves.
const MIN_VALUES_FOR_THREADS: usize = 200_000;

/// A column is scanned about this many times faster than its rows are gathered.
const SCAN_SPEEDUP: usize = 8;

impl Formula {
    /// The rows with nothing missing. A value that is undefined on one of them is an error.
    pub fn complete_rows(&self, rows: &Rows, context: &Context) -> Result<(Rows, Dropped)> {
        self.complete_rows_with(&[], rows, context)
    }

    /// As [`Formula::complete_rows`], where a row also needs `others`, such as its weight.
    pub fn complete_rows_with(
        &self,
        others: &[&Variable],
        rows: &Rows,
        context: &Context,
    ) -> Result<(Rows, Dropped)> {
        rows.require_in_memory()?;
        // With no rows, a term such as scale(x) would fail for a reason of its own.
        Dropped::default().require_some_of(rows.len(), &rows.table)?;
        let mut variables: Vec<&Variable> = self.all_variables().collect();
        variables.extend(others);
        let (complete, dropped) = complete_rows_of(&variables, rows, context)?;
        dropped.require_some_of(rows.len(), &rows.table)?;
        Ok((complete, dropped))
    }
}

/// The rows in which all these variables are there, which may be none.
pub fn complete_rows_of(
    variables: &[&Variable],
    rows: &Rows,
    context: &Context,
) -> Result<(Rows, Dropped)> {
    let (usable, dropped) = scan(variables, rows, Undefined::Error, context)?;
    if dropped.count == 0 {
        return Ok((rows.clone(), dropped));
    }
    Ok((rows.filter(|position| usable[position]), dropped))
}

/// What `log(0)` and the like lead to, on a row that is otherwise complete.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Undefined {
    Error,
    Unusable,
}

/// For each row, whether all of `variables` are there.
pub(super) fn scan(
    variables: &[&Variable],
    rows: &Rows,
    undefined: Undefined,
    context: &Context,
) -> Result<(Vec<bool>, Dropped)> {
    let all_gaps = find_all_gaps(variables, rows, context)?;
    let mut usable = vec![true; rows.len()];
    let mut dropped = Dropped::default();
    for gaps in all_gaps.iter().filter(|gaps| !gaps.missing.is_empty()) {
        for &position in &gaps.missing {
            usable[position as usize] = false;
        }
        let mut causes = gaps.causes_of_missing(rows)?;
        causes.retain(|(name, _)| !dropped.causes.iter().any(|(known, _)| known == name));
        dropped.causes.extend(causes);
    }
    for gaps in &all_gaps {
        let positions = gaps.undefined.iter().copied();
        let positions: Vec<usize> = positions.filter(|&position| usable[position]).collect();
        if !positions.is_empty() && undefined == Undefined::Error {
            return Err(gaps.undefined_error(&rows.at([positions[0]]), positions.len())?);
        }
        for position in positions {
            usable[position] = false;
        }
    }
    dropped.count = usable.iter().filter(|usable| !**usable).count();
    Ok((usable, dropped))
}

/// The positions at which one input of a variable is missing, and at which it is undefined.
struct Gaps<'a> {
    variable: &'a Variable,
    input: &'a Node,
    missing: Vec<u32>,
    undefined: Vec<usize>,
}

fn find_all_gaps<'a>(
    variables: &[&'a Variable],
    rows: &Rows,
    context: &Context,
) -> Result<Vec<Gaps<'a>>> {
    let mut inputs = Vec::new();
    for &variable in variables {
        inputs.extend(variable.inputs.iter().map(|input| (variable, input)));
    }
    let find =
        |&(variable, input): &(&'a Variable, &'a Node)| Gaps::find(variable, input, rows, context);
    if rows.len() * inputs.len() < MIN_VALUES_FOR_THREADS {
        inputs.iter().map(find).collect()
    } else {
        in_parallel(&inputs, find)
    }
}

impl<'a> Gaps<'a> {
    fn find(
        variable: &'a Variable,
        input: &'a Node,
        rows: &Rows,
        context: &Context,
    ) -> Result<Self> {
        context.checkpoint()?;
        let mut gaps = Self {
            variable,
            input,
            missing: Vec::new(),
            undefined: Vec::new(),
        };
        let is_worth_scanning =
            input.column_name().is_some() && SCAN_SPEEDUP * rows.len() > rows.table.height();
        if is_worth_scanning && all_finite(input.evaluate(&Rows::all(&rows.table))?.values()) {
            return Ok(gaps);
        }
        let values = input.per_row(rows)?;
        if all_finite(values.values()) && !input.may_hide_undefined() {
            return Ok(gaps);
        }
        gaps.undefined = input.undefined_positions(&values, |trace| trace.per_row(rows))?;
        let mut undefined = gaps.undefined.iter().peekable();
        for (position, value) in values.values().iter().enumerate() {
            if undefined.next_if_eq(&&position).is_none() && value.is_nan() {
                gaps.missing.push(position as u32);
            }
        }
        Ok(gaps)
    }

    /// The columns that are missing in those rows, each with its count; or the variable itself, if
    /// they do not account for all the rows.
    fn causes_of_missing(&self, rows: &Rows) -> Result<Vec<(String, usize)>> {
        let incomplete = rows.at(self.missing.iter().map(|&position| position as usize));
        let mut causes = Vec::new();
        for column in self.input.columns() {
            let count = column.evaluate(&incomplete)?.missing_count();
            if count > 0 {
                causes.push((typed_name(column), count));
            }
        }
        let explained: usize = causes.iter().map(|(_, count)| count).sum();
        if explained < incomplete.len() {
            return Ok(vec![(self.variable.typed.clone(), incomplete.len())]);
        }
        Ok(causes)
    }

    /// The input is undefined in `count` rows, of which `first` holds the first.
    fn undefined_error(&self, first: &Rows, count: usize) -> Result<Error> {
        let mut values = Vec::new();
        for column in self.input.columns() {
            let value = column.evaluate(first)?.label(0).unwrap_or("NA".into());
            values.push(format!("{} is {value}", typed_name(column)));
        }
        let place = first.place(0);
        let mut message = format!("{} has no finite value in {place}", self.variable.typed);
        if !values.is_empty() {
            message += &format!(", where {}", listed(values));
        }
        // A batch does not know of the others.
        if count > 1 && first.table.numbering().is_none() {
            message += &format!(" (and in {})", counted(count - 1, "other row"));
        }
        let is_logarithm = |node: &Node| matches!(node.nature(), Nature::Logarithm { .. });
        let remedy = if !self.input.any(&is_logarithm) {
            ", or change the term"
        } else if matches!(self.variable.shape, Shape::Offset) {
            ": an exposure must be above zero, and with none the count can only be 0"
        } else {
            ", or use log1p(x), which allows zeros"
        };
        let error = error!("{message}"; "filter those rows out first{remedy}");
        Ok(error.at(&self.variable.span))
    }
}

fn typed_name(column: &Node) -> String {
    name_as_typed(column.column_name().unwrap_or_default())
}
