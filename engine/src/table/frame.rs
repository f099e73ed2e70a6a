//! An immutable table of named columns, which it shares with the tables made from it.

use super::column::SharedColumn;
use super::numbering::Numbering;
use super::vector::Vector;
use crate::context::require_memory;
use crate::error::{Cause, Error, Result};
use crate::syntax::name_as_typed;
use crate::words::{grouped, listed};
use foldhash::{HashMap, HashSet};
use polars::prelude::{DataFrame, PlIndexSet, PlSmallStr};
use rayon::prelude::*;
use std::any::Any;
use std::sync::{Arc, OnceLock};

/// Gathering fewer takes less time than waking other threads.
const ROWS_WORTH_THREADS: usize = 50_000;

/// Where rows that are not in memory come from. Only the module `scan` knows its type.
pub type ScanMark = Arc<dyn Any + Send + Sync>;

#[derive(Clone, Debug)]
pub struct Table {
    contents: Arc<Contents>,
    /// What summaries call the data.
    pub name: Arc<str>,
    /// The rows stand in for real data, and must not be taken for them.
    is_simulated: bool,
    /// In a bootstrap draw, and what is made of its rows: the original row that each is a copy of.
    origins: Option<Arc<[u32]>>,
    /// The table that this very one was drawn from.
    source: Option<Arc<Table>>,
    /// A scanned table has the columns and no row, and stands for the rows that this reads.
    scan: Option<ScanMark>,
    /// Of a batch of a scanned table.
    numbering: Option<Numbering>,
}

#[derive(Debug)]
struct Contents {
    height: usize,
    names: Arc<PlIndexSet<PlSmallStr>>,
    columns: Vec<SharedColumn>,
    frame: OnceLock<DataFrame>,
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
        let mut names = PlIndexSet::default();
        let mut shared = Vec::new();
        for (name, vector) in columns {
            add_name(&mut names, name.as_ref())?;
            shared.push(fitted_to(height, name.as_ref(), &vector)?);
        }
        Ok(Self::assemble(height, names.into(), shared))
    }

    /// The names differ, and the columns are of this height.
    pub(super) fn of_shared(height: usize, names: &[&str], columns: Vec<SharedColumn>) -> Self {
        let names = names.iter().copied().map(PlSmallStr::from);
        Self::assemble(height, Arc::new(names.collect()), columns)
    }

    /// A column is model output if one of its name is in any of `sources`; the name and the
    /// simulated mark are the first's.
    pub(super) fn from_polars(frame: DataFrame, sources: &[&Table]) -> Result<Self> {
        let height = frame.height();
        let mut names = PlIndexSet::default();
        let mut columns = Vec::new();
        for typed in frame.into_columns() {
            let name = typed.name().clone();
            add_name(&mut names, &name)?;
            let mut column = SharedColumn::of_polars(typed)?;
            let mut namesakes = sources.iter().filter_map(|source| source.shared(&name));
            column.is_model_output = namesakes.any(|namesake| namesake.is_model_output);
            columns.push(column);
        }
        let table = Self::assemble(height, names.into(), columns);
        Ok(match sources.first() {
            Some(source) => table.derived_from(source),
            None => table,
        })
    }

    /// As [`Table::new`], where a repeated name gets `_2`, `_3` and so on.
    pub fn with_unique_names(columns: Vec<(String, Vector)>) -> Result<Self> {
        let (names, vectors): (Vec<String>, Vec<Vector>) = columns.into_iter().unzip();
        Self::new(unique_names(&names).into_iter().zip(vectors))
    }

    pub fn empty(height: usize) -> Self {
        Self::assemble(height, Arc::default(), Vec::new()).named("lists")
    }

    fn assemble(
        height: usize,
        names: Arc<PlIndexSet<PlSmallStr>>,
        columns: Vec<SharedColumn>,
    ) -> Self {
        Self {
            contents: Arc::new(Contents {
                height,
                names,
                columns,
                frame: OnceLock::new(),
            }),
            name: "table".into(),
            is_simulated: false,
            origins: None,
            source: None,
            scan: None,
            numbering: None,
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
            name: source.name.clone(),
            is_simulated: source.is_simulated,
            ..self
        }
    }

    /// As [`Table::derived_from`], for other columns of the same rows.
    fn beside(self, source: &Table) -> Self {
        Self {
            origins: source.origins.clone(),
            numbering: source.numbering.clone(),
            ..self.derived_from(source)
        }
    }

    /// Marks it as a bootstrap draw, whose rows are copies of these of `source`.
    pub fn drawn_from(self, source: &Table, origins: &[u32]) -> Self {
        Self {
            origins: Some(origins.into()),
            source: Some(Arc::new(source.clone())),
            ..self
        }
    }

    pub(super) fn origins(&self) -> Option<&[u32]> {
        self.origins.as_deref()
    }

    pub(super) fn source(&self) -> Option<&Table> {
        self.source.as_deref()
    }

    /// A new table of these columns, which have no row, for the rows that `scan` reads.
    pub fn standing_for(&self, scan: ScanMark) -> Self {
        let Contents { names, columns, .. } = &*self.contents;
        Self {
            scan: Some(scan),
            ..Self::assemble(0, names.clone(), columns.clone()).derived_from(self)
        }
    }

    pub(super) fn scan(&self) -> Option<&ScanMark> {
        self.scan.as_ref()
    }

    pub fn is_scanned(&self) -> bool {
        self.scan.is_some()
    }

    /// Of a scanned table, just the columns.
    pub fn without_scan(&self) -> Self {
        Self {
            scan: None,
            ..self.clone()
        }
    }

    /// The refusal of `what` on a scanned table.
    pub fn not_in_memory(&self, what: &str) -> Error {
        error!("{what} needs the rows in memory, and {} is scanned", self.name;
            "draw some of its rows first, with `sample 100000`; or `load` it, if it fits")
        .because(Cause::ScannedTable)
    }

    pub fn numbered(self, numbering: Numbering) -> Self {
        Self {
            numbering: Some(numbering),
            ..self
        }
    }

    pub fn numbering(&self) -> Option<&Numbering> {
        self.numbering.as_ref()
    }

    /// "row 12", from 0; in a batch of a scanned table, "row 12 of b.parquet".
    pub fn place_of(&self, row: usize) -> String {
        match &self.numbering {
            Some(numbering) => numbering.place(row),
            None => format!("row {}", row + 1),
        }
    }

    pub fn simulated(self, is_simulated: bool) -> Self {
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

    /// Every column in polars' own type, with nulls for missing values.
    pub(super) fn frame(&self) -> &DataFrame {
        self.contents.frame.get_or_init(|| {
            let columns = self.names().zip(&self.contents.columns);
            let typed = columns.map(|(name, column)| column.typed(name));
            DataFrame::new(self.height(), typed.collect()).expect("names differ and heights agree")
        })
    }

    pub fn height(&self) -> usize {
        self.contents.height
    }

    pub fn width(&self) -> usize {
        self.contents.columns.len()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.contents.names.iter().map(PlSmallStr::as_str)
    }

    pub fn column_at(&self, index: usize) -> Vector {
        self.contents.columns[index].view()
    }

    pub(super) fn shared(&self, name: &str) -> Option<&SharedColumn> {
        Some(&self.contents.columns[self.contents.names.get_index_of(name)?])
    }

    pub fn columns(&self) -> impl Iterator<Item = (&str, Vector)> {
        self.names()
            .enumerate()
            .map(|(index, name)| (name, self.column_at(index)))
    }

    pub fn has(&self, name: &str) -> bool {
        self.contents.names.contains(name)
    }

    pub fn column(&self, name: &str) -> Option<Vector> {
        self.shared(name).map(SharedColumn::view)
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
        Ok(Self::with_height(self.height(), columns)?.beside(self))
    }

    /// Replaces the column of that name, or adds it.
    pub fn with_column(&self, name: &str, vector: Vector) -> Result<Self> {
        let column = fitted_to(self.height(), name, &vector)?;
        let mut names = self.contents.names.clone();
        let mut columns = self.contents.columns.clone();
        match names.get_index_of(name) {
            Some(index) => columns[index] = column,
            None => {
                Arc::make_mut(&mut names).insert(name.into());
                columns.push(column);
            }
        }
        Ok(Self::assemble(self.height(), names, columns).beside(self))
    }

    /// The columns at these positions under these names, neither converted nor copied.
    pub fn select<S: AsRef<str>>(
        &self,
        columns: impl IntoIterator<Item = (S, usize)>,
    ) -> Result<Self> {
        let mut names = PlIndexSet::default();
        let mut shared = Vec::new();
        for (name, index) in columns {
            add_name(&mut names, name.as_ref())?;
            shared.push(self.contents.columns[index].clone());
        }
        Ok(Self::assemble(self.height(), names.into(), shared).beside(self))
    }

    pub fn take(&self, rows: Vec<u32>) -> Result<Self> {
        require_memory(rows.len() as f64 * self.width() as f64, "this table")?;
        let columns = self.contents.columns.iter();
        let take = |column: &SharedColumn| column.take(&rows);
        let taken = if rows.len() < ROWS_WORTH_THREADS {
            columns.map(take).collect()
        } else {
            columns.as_slice().par_iter().map(take).collect()
        };
        let names = self.contents.names.clone();
        let gather = |origins: &[u32]| rows.iter().map(|&row| origins[row as usize]).collect();
        Ok(Self {
            origins: self.origins().map(gather),
            numbering: self.numbering.as_ref().map(|it| it.take(&rows)),
            ..Self::assemble(rows.len(), names, taken).derived_from(self)
        })
    }

    /// The address and the size in bytes of each block of memory that its columns hold. Tables that
    /// share a block give the same address.
    pub fn buffers(&self) -> Vec<(usize, usize)> {
        let columns = self.contents.columns.iter();
        columns.flat_map(SharedColumn::buffers).collect()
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

fn add_name(names: &mut PlIndexSet<PlSmallStr>, name: &str) -> Result<()> {
    if !names.insert(name.into()) {
        refuse!("two columns would be called {}", name_as_typed(name);
            "give one of them another name");
    }
    Ok(())
}

fn fitted_to(height: usize, name: &str, vector: &Vector) -> Result<SharedColumn> {
    let stretched = vector
        .stretched(height)
        .map_err(|error| error.within(name_as_typed(name)))?;
    Ok(SharedColumn::of_vector(stretched))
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
