//! A command's arguments as tables and their columns.

use super::types::Call;
use crate::error::{Located, Result};
use crate::expr::Scope;
use crate::formula::Variable;
use crate::model::Value;
use crate::syntax::{BinaryOp, Expr, ExprKind, UnaryOp, name_as_typed};
use crate::table::verbs::selection::{Chosen, Place, Selection, names_between};
use crate::table::{Rows, Table, Vector};

impl Call<'_> {
    pub fn table_from(&mut self, expr: &Expr) -> Result<Table> {
        let value = self.object_from(expr)?;
        let Value::Table(table) = value.plain() else {
            let error = error!("this needs a table, but got {}", value.description();
                "give table(…), load(…), or a variable that holds one");
            return Err(error.at(&expr.span));
        };
        Ok(match &expr.kind {
            // A field, such as `s.train`, was never named by an assignment.
            ExprKind::Name(name) if name.contains('.') => table.clone().named(name),
            _ => table.clone(),
        })
    }

    pub fn optional_table(&mut self, name: &str) -> Result<Option<Table>> {
        let Some(expr) = self.given(name) else {
            return Ok(self.data.clone().filter(|_| name == "data"));
        };
        if name != "data" {
            return self.table_from(expr).map(Some);
        }
        if self.data.is_none() {
            self.data = Some(self.table_from(expr)?);
        }
        Ok(self.data.clone())
    }

    /// `data=`, or else the current table if there is one.
    pub fn table_at_hand(&mut self) -> Result<Option<Table>> {
        let given = self.optional_table("data")?;
        let table = given.or_else(|| self.session.state.table.clone());
        table.iter().try_for_each(|table| self.admit(table))?;
        Ok(table)
    }

    /// `data=`, or else the current table.
    pub fn table(&mut self) -> Result<Table> {
        let Some(table) = self.table_at_hand()? else {
            refuse!("there is no table yet"; "load one first: load \"file.csv\", or load credit");
        };
        Ok(table)
    }

    pub fn variable_from(&mut self, expr: &Expr, table: &Table) -> Result<Variable> {
        self.mark_read(expr);
        Variable::plain(expr, &mut self.session.binder_for(expr, Some(table))?)
    }

    /// An option that is worked out for each row.
    pub fn variable(&mut self, name: &str, table: &Table) -> Result<Option<Variable>> {
        self.given(name)
            .map(|expr| self.variable_from(expr, table))
            .transpose()
    }

    /// An expression's label, and its value in each row. Text names a column.
    pub fn column_from(&mut self, expr: &Expr, table: &Table) -> Result<(String, Vector)> {
        if let ExprKind::Text(name) = &expr.kind {
            self.mark_read(expr);
            let column = whole_column(table, name).at(&expr.span)?;
            let label = table.resolve(name).unwrap_or(name);
            return Ok((label.to_owned(), column));
        }
        if selects_columns(expr, table) {
            let error = error!("{expr} is a selection of columns, and this takes them one by one";
                "name each column");
            return Err(error.at(&expr.span));
        }
        let variable = self.variable_from(expr, table)?;
        let column = variable.node().per_row(&Rows::all(table))?;
        Ok((variable.label, column))
    }

    /// Any number of them; a list stands for its items.
    pub fn columns_from(
        &mut self,
        exprs: &[&Expr],
        table: &Table,
    ) -> Result<Vec<(String, Vector)>> {
        self.flattened(exprs)
            .into_iter()
            .map(|expr| self.column_from(expr, table))
            .collect()
    }

    /// What to group or sort by: expressions, selections, and variables that hold columns' names.
    pub fn keys_from(&mut self, exprs: &[&Expr], table: &Table) -> Result<Vec<(String, Vector)>> {
        let mut keys = Vec::new();
        for expr in self.flattened(exprs) {
            if selects_columns(expr, table) || self.holds_names(expr, table) {
                let names = match self.selection_from(expr, table)? {
                    Some(names) => names,
                    None => labels_of(self.object_from(expr)?.plain()),
                };
                for name in names {
                    let column = whole_column(table, &name).at(&expr.span)?;
                    keys.push((table.resolve(&name).unwrap_or(&name).to_owned(), column));
                }
            } else {
                keys.push(self.key_from(expr, table)?);
            }
        }
        Ok(keys)
    }

    fn key_from(&mut self, expr: &Expr, table: &Table) -> Result<(String, Vector)> {
        if let ExprKind::Text(_) = expr.kind {
            return self.column_from(expr, table);
        }
        let variable = self.variable_from(expr, table)?;
        let rows = Rows::all(table);
        let values = variable.node().evaluate(&rows)?;
        if values.is_scalar || (values.len() == 1 && table.height() != 1) {
            let error = error!("{expr} is a single value, so it tells no rows apart";
                "give a column, or a variable that holds its name");
            return Err(error.at(&expr.span));
        }
        if values.len() == table.height() {
            return Ok((variable.label, values));
        }
        // This tells what is wrong with its length.
        let column = variable.node().per_row(&rows)?;
        Ok((variable.label, column))
    }

    /// Whether this is a variable whose texts are meant as columns' names, and not as rows' labels.
    fn holds_names(&mut self, expr: &Expr, table: &Table) -> bool {
        let ExprKind::Name(name) = &expr.kind else {
            return false;
        };
        if self.session.is_column(name, Some(table)) {
            return false;
        }
        let Some(held) = self.vector_variable(name).filter(Vector::is_text) else {
            return false;
        };
        let is_column = |index| {
            held.label(index)
                .is_some_and(|it| table.resolve(&it).is_some())
        };
        held.is_scalar || held.len() != table.height() || (0..held.len()).all(is_column)
    }

    /// An expression's label and its values, which need not be one for each row.
    pub fn series_from(&mut self, expr: &Expr, table: Option<&Table>) -> Result<(String, Vector)> {
        self.mark_read(expr);
        let mut binder = self.session.binder_for(expr, table)?;
        let label = match expr.word().and_then(|name| binder.column_for(name)) {
            Some(column) => column.to_owned(),
            None => binder.label(expr),
        };
        Ok((label, binder.value(expr)?))
    }

    /// As [`Call::columns_from`], where a selection stands for its columns.
    pub fn selected_columns_from(
        &mut self,
        exprs: &[&Expr],
        table: &Table,
    ) -> Result<Vec<(String, Vector)>> {
        let mut chosen = Chosen::default();
        let mut columns = Vec::new();
        for expr in self.flattened(exprs) {
            if let Some(names) = self.selection_from(expr, table)? {
                for name in chosen.add_selected(names) {
                    let column = whole_column(table, &name)?;
                    columns.push((name, column));
                }
                continue;
            }
            let (label, column) = self.column_from(expr, table)?;
            if chosen.add_named(&label) {
                columns.push((label, column));
            }
        }
        Ok(columns)
    }

    /// The names of columns, given bare, quoted, in a list, in a variable, or by a selection.
    pub fn names_from(&mut self, exprs: &[&Expr], table: &Table) -> Result<Vec<String>> {
        let mut chosen = Chosen::default();
        let mut names = Vec::new();
        for expr in self.flattened(exprs) {
            if let Some(selected) = self.selection_from(expr, table)? {
                names.extend(chosen.add_selected(selected));
                continue;
            }
            for name in self.plain_names_from(expr, table)? {
                if chosen.add_named(&name) {
                    names.push(name);
                }
            }
        }
        Ok(names)
    }

    /// The name of just one column.
    pub fn name_from(&mut self, expr: &Expr, table: &Table) -> Result<String> {
        let names = self.names_from(&[expr], table)?;
        let Ok([name]) = <[String; 1]>::try_from(names) else {
            let error = error!("this needs just one column"; "give its name");
            return Err(error.at(&expr.span));
        };
        Ok(name)
    }

    /// Whether this is `a:d`, `starts("x")` or the like.
    pub fn is_selection(&self, expr: &Expr) -> bool {
        Selection::of(expr).is_some()
    }

    /// The columns whose names have one of the pieces that `pieces` gives, at this place.
    pub fn names_with(
        &mut self,
        place: Place,
        pieces: &Expr,
        table: &Table,
    ) -> Result<Vec<String>> {
        self.mark_read(pieces);
        let texts = match pieces.word() {
            // A column of that name is not meant, since the pieces are not data.
            Some(word) if !self.session.is_variable(word) => Vector::text(word),
            _ => match self.object_from(pieces)?.plain() {
                Value::Vector(texts) if texts.is_text() && texts.missing_count() == 0 => {
                    texts.clone()
                }
                other => {
                    let error = error!("this needs a piece of a name, but got {}",
                        other.description(); "give it as text, in quotes");
                    return Err(error.at(&pieces.span));
                }
            },
        };
        place.names_in(table, &texts).at(&pieces.span)
    }

    /// `None` unless it is a range or a match of names.
    pub fn selection_from(&mut self, expr: &Expr, table: &Table) -> Result<Option<Vec<String>>> {
        let Some(selection) = Selection::of(expr) else {
            return Ok(None);
        };
        self.mark_read(expr);
        Ok(Some(match selection {
            Selection::Range(first, last) => {
                require_name_like(expr)?;
                let first = self.name_from(first, table)?;
                let last = self.name_from(last, table)?;
                names_between(table, &first, &last)
            }
            Selection::Pieces(place, pieces) => self.names_with(place, pieces, table)?,
        }))
    }

    fn plain_names_from(&mut self, expr: &Expr, table: &Table) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for word in self.words_from(expr, table)? {
            let Some(name) = table.resolve(&word) else {
                return Err(table.no_such_column(&word).at(&expr.span));
            };
            names.push(name.to_owned());
        }
        Ok(names)
    }

    fn words_from(&mut self, expr: &Expr, table: &Table) -> Result<Vec<String>> {
        self.mark_read(expr);
        self.session.require_unambiguous(expr, Some(table))?;
        if let Some(word) = expr.word()
            && (table.has(word) || !self.session.is_variable(word))
        {
            return Ok(vec![word.to_owned()]);
        }
        require_name_like(expr)?;
        let list = self.vector_from(expr)?;
        if !list.is_text() && !list.is_empty() {
            let error = error!("this needs a column's name"; "to make a new column, use derive");
            return Err(error.at(&expr.span));
        }
        let words = (0..list.len()).filter_map(|index| list.label(index));
        Ok(words.collect())
    }
}

fn whole_column(table: &Table, name: &str) -> Result<Vector> {
    let column = table.require(name)?;
    if table.is_scanned() {
        return Err(table.not_in_memory(&name_as_typed(name)));
    }
    Ok(column)
}

/// Whether it is a selection, and no range of numbers between two variables.
fn selects_columns(expr: &Expr, table: &Table) -> bool {
    match Selection::of(expr) {
        Some(Selection::Range(first, _)) => {
            first.word().is_some_and(|it| table.resolve(it).is_some())
        }
        Some(Selection::Pieces(..)) => true,
        None => false,
    }
}

fn labels_of(value: &Value) -> Vec<String> {
    let Value::Vector(texts) = value else {
        return Vec::new();
    };
    let label = |index| texts.label(index).map_or("NA".into(), |it| it.to_string());
    (0..texts.len()).map(label).collect()
}

/// Refuses what other languages take in place of a column's name.
fn require_name_like(expr: &Expr) -> Result<()> {
    let is_number = |expr: &Expr| matches!(expr.kind, ExprKind::Number(_) | ExprKind::Whole(_));
    let in_backticks = "a name that is a number goes in backticks";
    let hint = match &expr.kind {
        ExprKind::Unary(UnaryOp::Negate, name) => format!("to leave it out, write drop {name}"),
        ExprKind::Binary(BinaryOp::Colon, first, last) if is_number(first) && is_number(last) => {
            format!("{in_backticks}: `{first}`:`{last}`")
        }
        _ if is_number(expr) => format!("{in_backticks}: `{expr}`"),
        _ => return Ok(()),
    };
    Err(error!("this needs a column's name"; "{hint}").at(&expr.span))
}
