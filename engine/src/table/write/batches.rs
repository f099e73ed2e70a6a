//! Writes a table that comes a batch at a time.
//!
//! A file has one type for each column, and one way of quoting. They are taken from the first batch.
//! Should a later one need others, the rest is only looked over, and then all is written again.

use super::delimited::{self, Style};
use super::parquet::Groups;
use super::round_trip::{changes_with, is_at_risk};
use crate::context::Context;
use crate::error::Result;
use crate::syntax::name_as_typed;
use crate::table::frame::Table;
use crate::table::replace::atomically;
use crate::table::scan::{blank, conformed};
use crate::table::types::Type;
use crate::table::vector::Vector;
use crate::words::listed;
use std::io::Write;
use std::path::Path;

/// Hands on every batch in order, and does so anew each time. There is at least one.
pub type Feed<'a> = &'a dyn Fn(&mut dyn FnMut(&Table) -> Result<()>) -> Result<()>;

/// The formats that can be written a batch at a time.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Streamed {
    /// With its separator.
    Delimited(u8),
    Parquet,
}

impl Streamed {
    pub fn named(extension: &str) -> Option<Self> {
        match extension {
            "csv" => Some(Self::Delimited(b',')),
            "tsv" => Some(Self::Delimited(b'\t')),
            "parquet" => Some(Self::Parquet),
            _ => None,
        }
    }
}

pub struct Saved {
    pub rows: usize,
    /// On what will not load back as it is.
    pub warning: Option<String>,
}

pub fn save_batches(feed: Feed, format: Streamed, path: &Path, context: &Context) -> Result<Saved> {
    let mut form = Form::new(format);
    let mut outcome = atomically(path, |out| form.write(feed, out, context), context);
    if form.is_outgrown {
        outcome = atomically(path, |out| form.write(feed, out, context), context);
    }
    outcome?;
    form.saved()
}

/// As CSV. What is printed cannot be taken back, so all the batches are looked over first.
pub fn print_batches(
    feed: Feed,
    print: &dyn Fn(&str) -> Result<()>,
    context: &Context,
) -> Result<Saved> {
    let mut form = Form::new(Streamed::Delimited(b','));
    feed(&mut |batch| form.widen(batch).map(|_| ()))?;
    feed(&mut |batch| {
        let mut bytes = Vec::new();
        delimited::write_in(form.style(b','), &form.fitted(batch)?, &mut bytes, context)?;
        form.rows += batch.height();
        print(&String::from_utf8_lossy(&bytes))
    })?;
    form.saved()
}

/// What holds all the batches so far.
struct Form {
    format: Streamed,
    /// `None` before the first batch.
    columns: Option<Vec<Model>>,
    quotes_all: bool,
    /// Those that have been written.
    rows: usize,
    /// Whether they were written in a narrower form, and all the others have been looked over.
    is_outgrown: bool,
}

struct Model {
    name: String,
    /// With no rows.
    column: Vector,
    /// Missing values show no type.
    has_value: bool,
    is_at_risk: bool,
}

impl Form {
    fn new(format: Streamed) -> Self {
        Self {
            format,
            columns: None,
            quotes_all: false,
            rows: 0,
            is_outgrown: false,
        }
    }

    fn write(&mut self, feed: Feed, out: &mut dyn Write, context: &Context) -> Result<()> {
        self.rows = 0;
        let is_stale = match self.format {
            Streamed::Delimited(separator) => self.each_fitted(feed, &mut |form, batch| {
                delimited::write_in(form.style(separator), batch, out, context)
            })?,
            Streamed::Parquet => self.write_parquet(feed, out, context)?,
        };
        if is_stale {
            self.is_outgrown = true;
            refuse!("the table's types differ from one pass to the next"; "save it again");
        }
        Ok(())
    }

    fn write_parquet(
        &mut self,
        feed: Feed,
        out: &mut dyn Write,
        context: &Context,
    ) -> Result<bool> {
        let mut out = Some(out);
        let mut groups: Option<Groups> = None;
        let is_stale = self.each_fitted(feed, &mut |_, batch| {
            if let Some(groups) = &mut groups {
                groups.add(batch, context)?;
            } else if let Some(out) = out.take() {
                groups = Some(Groups::starting_with(batch, out, context)?);
            }
            Ok(())
        })?;
        groups.map(Groups::finish).transpose()?;
        Ok(is_stale)
    }

    /// Has the batches written for as long as the form holds them. True if it did not hold them all.
    fn each_fitted(
        &mut self,
        feed: Feed,
        write: &mut dyn FnMut(&Self, &Table) -> Result<()>,
    ) -> Result<bool> {
        let mut is_stale = false;
        feed(&mut |batch| {
            is_stale |= self.widen(batch)?;
            if !is_stale {
                write(self, &self.fitted(batch)?)?;
                self.rows += batch.height();
            }
            Ok(())
        })?;
        Ok(is_stale)
    }

    /// Makes it hold this batch too. True if earlier batches would now be written otherwise.
    fn widen(&mut self, batch: &Table) -> Result<bool> {
        let is_first = self.columns.is_none();
        let models = self
            .columns
            .get_or_insert_with(|| batch.columns().map(Model::of).collect());
        let mut has_changed = false;
        for (model, (_, column)) in models.iter_mut().zip(batch.columns()) {
            has_changed |= model.widen(&column)?;
            if self.format != Streamed::Parquet {
                model.is_at_risk =
                    model.is_at_risk || (!column.is_all_missing() && is_at_risk(&column));
            }
        }
        if let Streamed::Delimited(separator) = self.format
            && !self.quotes_all
            && delimited::needs_all_quoted(batch, separator)
        {
            self.quotes_all = true;
            has_changed = true;
        }
        Ok(has_changed && !is_first)
    }

    fn models(&self) -> &[Model] {
        self.columns.as_deref().unwrap_or_default()
    }

    fn fitted(&self, batch: &Table) -> Result<Table> {
        let mut columns = Vec::new();
        for (model, (name, column)) in self.models().iter().zip(batch.columns()) {
            columns.push((name, model.fitted(&column)?));
        }
        batch.with_columns(columns)
    }

    fn style(&self, separator: u8) -> Style {
        Style {
            separator,
            quotes_all: self.quotes_all,
            has_header: self.rows == 0,
        }
    }

    fn saved(&self) -> Result<Saved> {
        let models = self.models().iter();
        let table = Table::with_height(0, models.clone().map(|it| (&it.name, it.column.clone())))?;
        let at_risk: Vec<&String> = models
            .filter(|it| it.is_at_risk)
            .map(|it| &it.name)
            .collect();
        let warning = changes_with(&table, (!at_risk.is_empty()).then(|| listed(at_risk)));
        Ok(Saved {
            rows: self.rows,
            warning: warning.filter(|_| self.format != Streamed::Parquet),
        })
    }
}

impl Model {
    fn of((name, column): (&str, Vector)) -> Self {
        Self {
            name: name.to_owned(),
            column: blank(&column),
            has_value: false,
            is_at_risk: false,
        }
    }

    /// True if its type or its levels have changed.
    fn widen(&mut self, column: &Vector) -> Result<bool> {
        if column.is_all_missing() {
            return Ok(false);
        }
        let wider = match self.has_value || self.column.is_text() {
            true => blank(&self.fitted(column)?),
            false => blank(column),
        };
        let has_changed =
            wider.column_type() != self.column.column_type() || wider.kind != self.column.kind;
        self.column = wider;
        self.has_value = true;
        Ok(has_changed)
    }

    fn fitted(&self, column: &Vector) -> Result<Vector> {
        conformed(column, &self.column).ok_or_else(|| {
            let [first, later] = [&self.column, column]
                .map(Vector::column_type)
                .map(Type::name);
            error!("{} is {first} in some rows, and {later} in others", name_as_typed(&self.name);
                "convert it with number() or text()")
        })
    }
}
