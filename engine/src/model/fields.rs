//! A model's fields. The costly ones are computed only when read.

use super::value::Value;
use crate::error::Result;
use crate::table::{Rows, Vector};

enum Getter<'a> {
    Whole(Box<dyn Fn() -> Result<Value> + 'a>),
    /// The inner error says why this model has none.
    IfAny(Box<dyn Fn() -> Result<Result<Value>> + 'a>),
    /// One number for each fitted row.
    PerRow(Box<dyn Fn() -> Result<Vec<f64>> + 'a>),
}

pub struct Fields<'a> {
    /// Or why they are not at hand.
    rows: Result<&'a Rows>,
    entries: Vec<(&'a str, Getter<'a>)>,
}

impl<'a> Fields<'a> {
    pub fn new(rows: Result<&'a Rows>) -> Self {
        Self {
            rows,
            entries: Vec::new(),
        }
    }

    pub fn add(&mut self, name: &'a str, value: impl Into<Value>) {
        let value = value.into();
        self.lazy(name, move || Ok(value.clone()));
    }

    pub fn lazy<V: Into<Value>>(&mut self, name: &'a str, compute: impl Fn() -> Result<V> + 'a) {
        let getter = Getter::Whole(Box::new(move || compute().map(Into::into)));
        self.insert(name, getter);
    }

    /// As [`Self::lazy`], for one that some models lack. The inner error is for whoever asks for it by
    /// name.
    pub fn if_any<V: Into<Value>>(
        &mut self,
        name: &'a str,
        compute: impl Fn() -> Result<Result<V>> + 'a,
    ) {
        let getter = Getter::IfAny(Box::new(move || Ok(compute()?.map(Into::into))));
        self.insert(name, getter);
    }

    /// `compute` gives a number for each fitted row. The field has one for each row of the table.
    pub fn per_row(&mut self, name: &'a str, compute: impl Fn() -> Result<Vec<f64>> + 'a) {
        self.insert(name, Getter::PerRow(Box::new(compute)));
    }

    /// A later field replaces an earlier one of the same name.
    fn insert(&mut self, name: &'a str, getter: Getter<'a>) {
        match self.entries.iter_mut().find(|(known, _)| *known == name) {
            Some((_, earlier)) => *earlier = getter,
            None => self.entries.push((name, getter)),
        }
    }

    fn compute(&self, getter: &Getter) -> Result<Value> {
        match getter {
            Getter::Whole(compute) => compute(),
            Getter::IfAny(compute) => compute()?,
            Getter::PerRow(compute) => {
                let rows = self.rows.clone()?;
                let values = Vector::numbers(rows.padded(&compute()?));
                Ok(values.model_output(true).into())
            }
        }
    }

    fn available(&self) -> impl Iterator<Item = &(&'a str, Getter<'a>)> {
        let entries = self.entries.iter();
        entries.filter(|(_, getter)| self.rows.is_ok() || !matches!(getter, Getter::PerRow(_)))
    }

    /// Those that can be read.
    pub fn names(&self) -> Vec<&'a str> {
        self.available().map(|(name, _)| *name).collect()
    }

    /// Those that need rows as well.
    pub fn all_names(&self) -> Vec<&'a str> {
        self.entries.iter().map(|(name, _)| *name).collect()
    }

    pub fn is_per_row(&self, name: &str) -> bool {
        let mut entries = self.entries.iter();
        entries.any(|(known, getter)| *known == name && matches!(getter, Getter::PerRow(_)))
    }

    pub fn get(&self, name: &str) -> Result<Option<Value>> {
        let entry = self.entries.iter().find(|(known, _)| *known == name);
        entry.map(|(_, getter)| self.compute(getter)).transpose()
    }

    /// Those that can be read, with their values.
    pub fn all(&self) -> Result<Vec<(&'a str, Value)>> {
        let mut all = Vec::new();
        for (name, getter) in self.available() {
            let value = match getter {
                Getter::IfAny(compute) => compute()?.ok(),
                _ => Some(self.compute(getter)?),
            };
            all.extend(value.map(|value| (*name, value)));
        }
        Ok(all)
    }
}
