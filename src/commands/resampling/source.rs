//! Which rows an expression is about, to judge by what it read.

use crate::analysis::bootstrap::have_same_rows;
use crate::error::Result;
use crate::model::Value;
use crate::session::Earlier;
use crate::table::Table;
use crate::words::listed;

pub struct Source {
    pub table: Table,
    /// Each table with the same rows that the expression reads, `table` first.
    pub tables: Vec<Table>,
    /// The other tables that it reads, each with what the note calls it.
    fixed: Vec<(String, Table)>,
}

/// A table that is read, or a list as the only column of one.
struct Candidate {
    name: String,
    table: Table,
    is_list: bool,
}

impl Candidate {
    /// A table of estimates is a result, and its rows are no observations.
    fn of(earlier: &Earlier) -> Option<Self> {
        let table = match &earlier.value {
            Value::Table(table) if !table.has("estimate") => table.clone(),
            Value::Vector(list) => Table::empty(list.len()).named(&earlier.name),
            _ => return None,
        };
        Some(Self {
            name: earlier.name.clone(),
            table,
            is_list: matches!(earlier.value, Value::Vector(_)),
        })
    }

    fn follows(&self, table: &Table) -> bool {
        have_same_rows(&self.table, table)
            || (self.is_list && self.table.height() == table.height())
    }
}

impl Source {
    /// `data=` comes first, then the table of the named models, the current table if the expression
    /// needs it, and last a table or lists that it names.
    pub fn new(read: &[Earlier], data: Option<&Table>, current: Option<&Table>) -> Result<Self> {
        let of_models = tables_of_models(read)?;
        let mut candidates: Vec<Candidate> = read.iter().filter_map(Candidate::of).collect();
        candidates.sort_by_key(|candidate| candidate.is_list);
        let table = match data.or(of_models.first()).or(current) {
            Some(table) => table.clone(),
            None => only_table(&candidates)?,
        };
        let mut source = Self {
            tables: vec![table.clone()],
            table,
            fixed: Vec::new(),
        };
        for table in &of_models {
            source.add(table, &table.name);
        }
        for candidate in candidates.iter().filter(|candidate| !candidate.is_list) {
            source.add(&candidate.table, &candidate.name);
        }
        if let Some(current) = current {
            // What a verb makes of a table keeps its name.
            let is_namesake = current.name == source.table.name;
            let name = if is_namesake {
                "the current table"
            } else {
                &current.name
            };
            source.add(current, name);
        }
        Ok(source)
    }

    fn add(&mut self, table: &Table, name: &str) {
        let fixed = self.fixed.iter().map(|(_, table)| table);
        if self.tables.iter().chain(fixed).any(|known| known.is(table)) {
            return;
        }
        if have_same_rows(&self.table, table) {
            self.tables.push(table.clone());
        } else {
            self.fixed.push((name.to_owned(), table.clone()));
        }
    }

    pub fn fixed_note(&self) -> Option<String> {
        let names = listed(self.fixed.iter().map(|(name, _)| name));
        (!self.fixed.is_empty()).then(|| format!("The rows of {names} are the same in every draw."))
    }
}

fn tables_of_models(read: &[Earlier]) -> Result<Vec<Table>> {
    let mut tables: Vec<Table> = Vec::new();
    for earlier in read {
        let Value::Model(model) = &earlier.value else {
            continue;
        };
        let table = earlier.table_of(model)?;
        if tables.first().is_some_and(|it| !have_same_rows(it, &table)) {
            refuse!("{} was fitted on other rows than the other model, and the draws come from one \
                table", earlier.name;
                "fit the models within the expression, each on its part of one table: \
                 ols(y ~ x, data=filter(g == 1))");
        }
        tables.push(table);
    }
    Ok(tables)
}

fn only_table(candidates: &[Candidate]) -> Result<Table> {
    let Some(first) = candidates.first() else {
        refuse!("this does not depend on any rows, so every draw would give the same";
            "write the calculation itself inside bootstrap, on columns or on a named list");
    };
    if let Some(other) = candidates.iter().find(|it| !it.follows(&first.table)) {
        refuse!("this reads {} and {}, whose rows differ, and the draws come from one table",
            first.name, other.name;
            "put both in one table with stack, or name the table to draw from with data=");
    }
    Ok(first.table.clone())
}
