//! An immutable table: a polars frame of the columns' numbers, and what kind each column is.

use super::{Kind, Vector};
use crate::error::{Error, Result};
use crate::syntax::name_as_typed;
use crate::words::listed;
use polars::prelude::{Column, DataFrame, Float64Chunked, IdxCa, IntoColumn, SortMultipleOptions};
use polars_arrow::array::PrimitiveArray;
use polars_arrow::datatypes::ArrowDataType;
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct Table {
    contents: Arc<Contents>,
    /// What summaries call the data.
    pub name: Arc<str>,
}

#[derive(Debug)]
struct Contents {
    frame: DataFrame,
    kinds: Vec<Kind>,
    is_model_output: Vec<bool>,
}

fn to_polars(name: &str, vector: &Vector) -> Column {
    let array = PrimitiveArray::new(ArrowDataType::Float64, vector.values.clone(), None);
    Float64Chunked::with_chunk(name.into(), array).into_column()
}

impl Table {
    /// Single values are repeated to the length of the other columns.
    pub fn new<S: AsRef<str>>(columns: impl IntoIterator<Item = (S, Vector)>) -> Result<Self> {
        let columns: Vec<(S, Vector)> = columns.into_iter().collect();
        let lengths = columns.iter().map(|(_, vector)| vector.len());
        let height = lengths
            .filter(|length| *length != 1)
            .max()
            .unwrap_or(columns.len().min(1));
        Self::with_height(height, columns)
    }

    pub fn with_height<S: AsRef<str>>(
        height: usize,
        columns: impl IntoIterator<Item = (S, Vector)>,
    ) -> Result<Self> {
        let (mut data, mut kinds, mut names) =
            (Vec::new(), Vec::new(), foldhash::HashSet::default());
        let mut is_model_output = Vec::new();
        for (name, vector) in columns {
            let name = name.as_ref();
            if !names.insert(name.to_owned()) {
                refuse!("two columns would be called {}", name_as_typed(name); "give one of them another name");
            }
            data.push(to_polars(
                name,
                &vector
                    .stretched(height)
                    .map_err(|error| error.within(name_as_typed(name)))?,
            ));
            kinds.push(vector.kind);
            is_model_output.push(vector.is_model_output);
        }
        Ok(Self {
            contents: Arc::new(Contents {
                frame: DataFrame::new(height, data)?,
                kinds,
                is_model_output,
            }),
            name: "table".into(),
        })
    }

    /// As [`Table::new`], where a repeated name gets `_2`, `_3` and so on.
    pub fn with_unique_names(columns: Vec<(String, Vector)>) -> Result<Self> {
        let (names, vectors): (Vec<String>, Vec<Vector>) = columns.into_iter().unzip();
        Self::new(unique_names(&names).into_iter().zip(vectors))
    }

    pub fn empty(height: usize) -> Self {
        let contents = Contents {
            frame: DataFrame::empty_with_height(height),
            kinds: Vec::new(),
            is_model_output: Vec::new(),
        };
        Self {
            contents: Arc::new(contents),
            name: "lists".into(),
        }
    }

    pub fn named(self, name: &str) -> Self {
        Self {
            name: name.into(),
            ..self
        }
    }

    /// Whether both are the very same rows.
    pub fn is(&self, other: &Table) -> bool {
        Arc::ptr_eq(&self.contents, &other.contents)
    }

    pub fn height(&self) -> usize {
        self.contents.frame.height()
    }

    pub fn width(&self) -> usize {
        self.contents.kinds.len()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.contents
            .frame
            .columns()
            .iter()
            .map(|column| column.name().as_str())
    }

    pub fn column_at(&self, index: usize) -> Vector {
        let series = self.contents.frame.columns()[index].as_materialized_series();
        let values = series
            .f64()
            .expect("all columns hold numbers")
            .rechunk()
            .downcast_as_array()
            .values()
            .clone();
        Vector {
            kind: self.contents.kinds[index].clone(),
            values,
            is_scalar: false,
            is_model_output: self.contents.is_model_output[index],
        }
    }

    pub fn columns(&self) -> impl Iterator<Item = (&str, Vector)> {
        self.names()
            .enumerate()
            .map(|(index, name)| (name, self.column_at(index)))
    }

    pub fn has(&self, name: &str) -> bool {
        self.contents.frame.schema().contains(name)
    }

    pub fn column(&self, name: &str) -> Option<Vector> {
        self.contents
            .frame
            .schema()
            .index_of(name)
            .map(|index| self.column_at(index))
    }

    /// The column of this name, or else the only one that differs from it in letter case alone.
    pub fn resolve<'a>(&'a self, name: &'a str) -> Option<&'a str> {
        if self.has(name) {
            return Some(name);
        }
        let lower = name.to_lowercase();
        let mut alike = self.names().filter(|other| other.to_lowercase() == lower);
        alike.next().filter(|_| alike.next().is_none())
    }

    pub fn require(&self, name: &str) -> Result<Vector> {
        self.resolve(name)
            .and_then(|name| self.column(name))
            .ok_or_else(|| self.no_such_column(name))
    }

    pub fn no_such_column(&self, name: &str) -> Error {
        let names: Vec<String> = self.names().map(name_as_typed).collect();
        let error = error!("{} has no column {}", self.name, name_as_typed(name));
        error.suggest(
            &name_as_typed(name),
            &names,
            format!("its columns are {}", listed(&names)),
        )
    }

    /// Other columns for the same rows, under the same name.
    pub fn with_columns<S: AsRef<str>>(
        &self,
        columns: impl IntoIterator<Item = (S, Vector)>,
    ) -> Result<Self> {
        Ok(Self::with_height(self.height(), columns)?.named(&self.name))
    }

    /// Replaces the column of that name, or adds it.
    pub fn with_column(&self, name: &str, vector: Vector) -> Result<Self> {
        let kept = self
            .columns()
            .map(|(own, values)| (own, if own == name { vector.clone() } else { values }));
        self.with_columns(kept.chain((!self.has(name)).then(|| (name, vector.clone()))))
    }

    pub fn take(&self, rows: Vec<u32>) -> Result<Self> {
        crate::context::require_memory(rows.len() as f64 * self.width() as f64, "this table")?;
        let frame = self
            .contents
            .frame
            .take(&IdxCa::from_vec("".into(), rows))?;
        Ok(Self {
            contents: Arc::new(Contents {
                frame,
                kinds: self.contents.kinds.clone(),
                is_model_output: self.contents.is_model_output.clone(),
            }),
            name: self.name.clone(),
        })
    }
}

/// Row numbers in ascending order of the keys, missing values last and ties in their order.
pub(super) fn order_by(keys: &[Vector], height: usize) -> Result<Vec<u32>> {
    let rows: Vec<u32> = (0..height as u32).collect();
    if keys.is_empty() {
        return Ok(rows);
    }
    let names: Vec<String> = (0..keys.len()).map(|index| index.to_string()).collect();
    let mut columns: Vec<Column> = names
        .iter()
        .zip(keys)
        .map(|(name, key)| to_polars(name, key))
        .collect();
    columns.push(IdxCa::from_vec("row".into(), rows).into_column());
    let sorted = DataFrame::new(height, columns)?
        .sort(names, SortMultipleOptions::new().with_maintain_order(true))?;
    Ok(sorted.column("row")?.u32()?.into_no_null_iter().collect())
}

pub(super) fn unique_names(names: &[String]) -> Vec<String> {
    let mut taken: foldhash::HashSet<String> = names.iter().cloned().collect();
    let mut uses: foldhash::HashMap<&str, usize> = Default::default();
    let mut unique = Vec::new();
    for name in names {
        let count = uses.entry(name).or_default();
        *count += 1;
        while *count > 1 && !taken.insert(format!("{name}_{count}")) {
            *count += 1;
        }
        unique.push(if *count > 1 {
            format!("{name}_{count}")
        } else {
            name.clone()
        });
    }
    unique
}
