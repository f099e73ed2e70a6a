//! An immutable table: a polars frame of the columns' numbers, and what kind each column is.

use super::vector::{Kind, Vector};
use crate::context::require_memory;
use crate::error::{Error, Result};
use crate::syntax::name_as_typed;
use crate::words::{grouped, listed};
use foldhash::{HashMap, HashSet};
use polars::prelude::{Column, DataFrame, Float64Chunked, IdxCa, IntoColumn};
use polars_arrow::array::PrimitiveArray;
use polars_arrow::datatypes::ArrowDataType;
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct Table {
    contents: Arc<Contents>,
    /// What summaries call the data.
    pub name: Arc<str>,
    /// The rows stand in for real data, and must not be taken for them.
    is_simulated: bool,
}

#[derive(Debug)]
struct Contents {
    frame: DataFrame,
    /// One for each column of the frame.
    attributes: Vec<Attributes>,
}

/// What a column is besides its numbers.
#[derive(Clone, Debug)]
struct Attributes {
    kind: Kind,
    is_model_output: bool,
}

/// The column shares the vector's buffer.
pub(super) fn to_polars(name: &str, vector: &Vector) -> Column {
    let array = PrimitiveArray::new(ArrowDataType::Float64, vector.values.clone(), None);
    Float64Chunked::with_chunk(name.into(), array).into_column()
}

impl Table {
    /// Single values are repeated to the length of the other columns.
    pub fn new<S: AsRef<str>>(columns: impl IntoIterator<Item = (S, Vector)>) -> Result<Self> {
        let columns: Vec<(S, Vector)> = columns.into_iter().collect();
        let lengths = columns.iter().map(|(_, vector)| vector.len());
        let height = match lengths.filter(|length| *length != 1).max() {
            Some(longest) => longest,
            None if columns.is_empty() => 0,
            None => 1,
        };
        Self::with_height(height, columns)
    }

    pub fn with_height<S: AsRef<str>>(
        height: usize,
        columns: impl IntoIterator<Item = (S, Vector)>,
    ) -> Result<Self> {
        let mut names = HashSet::default();
        let mut data = Vec::new();
        let mut attributes = Vec::new();
        for (name, vector) in columns {
            let name = name.as_ref();
            if !names.insert(name.to_owned()) {
                refuse!("two columns would be called {}", name_as_typed(name);
                    "give one of them another name");
            }
            let column = vector
                .stretched(height)
                .map_err(|error| error.within(name_as_typed(name)))?;
            data.push(to_polars(name, &column));
            attributes.push(Attributes {
                kind: column.kind,
                is_model_output: column.is_model_output,
            });
        }
        Ok(Self::from_frame(DataFrame::new(height, data)?, attributes))
    }

    /// As [`Table::new`], where a repeated name gets `_2`, `_3` and so on.
    pub fn with_unique_names(columns: Vec<(String, Vector)>) -> Result<Self> {
        let (names, vectors): (Vec<String>, Vec<Vector>) = columns.into_iter().unzip();
        Self::new(unique_names(&names).into_iter().zip(vectors))
    }

    pub fn empty(height: usize) -> Self {
        Self::from_frame(DataFrame::empty_with_height(height), Vec::new()).named("lists")
    }

    fn from_frame(frame: DataFrame, attributes: Vec<Attributes>) -> Self {
        Self {
            contents: Arc::new(Contents { frame, attributes }),
            name: "table".into(),
            is_simulated: false,
        }
    }

    /// Under exactly this name.
    pub fn named(self, name: &str) -> Self {
        Self {
            name: name.into(),
            ..self
        }
    }

    /// Under a variable's name, followed by "(simulated)" if the table is.
    pub fn renamed(self, variable_name: &str) -> Self {
        if self.is_simulated {
            self.named(&format!("{variable_name} (simulated)"))
        } else {
            self.named(variable_name)
        }
    }

    /// With the name of the table that it was made from, and simulated if that one is.
    pub fn derived_from(self, source: &Table) -> Self {
        Self {
            contents: self.contents,
            name: source.name.clone(),
            is_simulated: source.is_simulated,
        }
    }

    pub(super) fn simulated(self, is_simulated: bool) -> Self {
        Self {
            is_simulated,
            ..self
        }
    }

    pub fn is_simulated(&self) -> bool {
        self.is_simulated
    }

    /// Whether both are the very same rows.
    pub fn is(&self, other: &Table) -> bool {
        Arc::ptr_eq(&self.contents, &other.contents)
    }

    fn frame(&self) -> &DataFrame {
        &self.contents.frame
    }

    pub fn height(&self) -> usize {
        self.frame().height()
    }

    pub fn width(&self) -> usize {
        self.contents.attributes.len()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        let columns = self.frame().columns().iter();
        columns.map(|column| column.name().as_str())
    }

    pub fn column_at(&self, index: usize) -> Vector {
        let series = self.frame().columns()[index].as_materialized_series();
        let numbers = series.f64().expect("all columns hold numbers").rechunk();
        let attributes = &self.contents.attributes[index];
        Vector {
            kind: attributes.kind.clone(),
            values: numbers.downcast_as_array().values().clone(),
            is_scalar: false,
            is_model_output: attributes.is_model_output,
        }
    }

    pub fn columns(&self) -> impl Iterator<Item = (&str, Vector)> {
        self.names()
            .enumerate()
            .map(|(index, name)| (name, self.column_at(index)))
    }

    pub fn has(&self, name: &str) -> bool {
        self.frame().schema().contains(name)
    }

    pub fn column(&self, name: &str) -> Option<Vector> {
        let index = self.frame().schema().index_of(name)?;
        Some(self.column_at(index))
    }

    /// The column of this name, or else the only one that differs from it in letter case alone.
    pub fn resolve<'a>(&'a self, name: &'a str) -> Option<&'a str> {
        if self.has(name) {
            return Some(name);
        }
        let lower = name.to_lowercase();
        let mut alike = self.names().filter(|other| other.to_lowercase() == lower);
        let first = alike.next()?;
        alike.next().is_none().then_some(first)
    }

    pub fn require(&self, name: &str) -> Result<Vector> {
        self.resolve(name)
            .and_then(|name| self.column(name))
            .ok_or_else(|| self.no_such_column(name))
    }

    pub fn no_such_column(&self, name: &str) -> Error {
        let typed = name_as_typed(name);
        let names: Vec<String> = self.names().map(name_as_typed).collect();
        let otherwise = format!("its columns are {}", listed(&names));
        error!("{} has no column {typed}", self.name).suggest(&typed, &names, otherwise)
    }

    /// Other columns for the same rows, under the same name.
    pub fn with_columns<S: AsRef<str>>(
        &self,
        columns: impl IntoIterator<Item = (S, Vector)>,
    ) -> Result<Self> {
        Ok(Self::with_height(self.height(), columns)?.derived_from(self))
    }

    /// Replaces the column of that name, or adds it.
    pub fn with_column(&self, name: &str, vector: Vector) -> Result<Self> {
        let mut columns: Vec<(&str, Vector)> = self.columns().collect();
        match self.frame().schema().index_of(name) {
            Some(index) => columns[index] = (name, vector),
            None => columns.push((name, vector)),
        }
        self.with_columns(columns)
    }

    pub fn take(&self, rows: Vec<u32>) -> Result<Self> {
        require_memory(rows.len() as f64 * self.width() as f64, "this table")?;
        let frame = self.frame().take(&IdxCa::from_vec("".into(), rows))?;
        let attributes = self.contents.attributes.clone();
        Ok(Self::from_frame(frame, attributes).derived_from(self))
    }

    /// "missing: 5 in horsepower", if anything is.
    pub fn missing_note(&self) -> Option<String> {
        let mut parts = Vec::new();
        for (name, column) in self.columns() {
            let count = column.missing_count();
            if count > 0 {
                parts.push(format!("{} in {}", grouped(count), name_as_typed(name)));
            }
        }
        (!parts.is_empty()).then(|| format!("missing: {}", listed(parts)))
    }
}

/// A repeated name gets the next of `_2`, `_3` and so on that no other name has.
pub(super) fn unique_names(names: &[String]) -> Vec<String> {
    let mut taken: HashSet<String> = names.iter().cloned().collect();
    let mut last_suffixes: HashMap<&str, usize> = HashMap::default();
    let mut unique = Vec::new();
    for name in names {
        let suffix = last_suffixes.entry(name).or_default();
        *suffix += 1;
        if *suffix == 1 {
            unique.push(name.clone());
            continue;
        }
        while taken.contains(&format!("{name}_{suffix}")) {
            *suffix += 1;
        }
        let numbered = format!("{name}_{suffix}");
        taken.insert(numbered.clone());
        unique.push(numbered);
    }
    unique
}
