//! From the `kind` in a file to the code that reads it.

use crate::error::{Error, Result};
use crate::formula::Recipe;
use crate::model::estimator::Estimator;
use crate::model::predictor::Function;
use crate::model::spec::Search;
use crate::stored::Tagged;
use crate::words::quoted;
use std::sync::Arc;

/// A kind's name in files, and what restores it.
pub enum Restorer {
    Estimator(&'static str, fn(&Tagged) -> Result<Arc<dyn Estimator>>),
    Search(&'static str, fn(&Tagged, Kinds) -> Result<Arc<dyn Search>>),
    /// The function must be safe to evaluate on any design of the recipe.
    Function(
        &'static str,
        fn(&Tagged, &Recipe) -> Result<Arc<dyn Function>>,
    ),
}

/// Every estimator's restorers.
#[derive(Clone, Copy)]
pub struct Kinds(pub &'static [&'static [Restorer]]);

fn unknown(what: &str, stored: &Tagged) -> Error {
    error!("this rgs has no {what} of the kind {}", quoted(stored.kind());
        "if a later release wrote the file, upgrade rgs")
}

impl Kinds {
    fn restorers(self) -> impl Iterator<Item = &'static Restorer> {
        self.0.iter().copied().flatten()
    }

    pub fn estimator(self, stored: &Tagged) -> Result<Arc<dyn Estimator>> {
        for restorer in self.restorers() {
            if let Restorer::Estimator(kind, restore) = restorer
                && *kind == stored.kind()
            {
                return restore(stored);
            }
        }
        Err(unknown("estimator", stored))
    }

    pub fn search(self, stored: &Tagged) -> Result<Arc<dyn Search>> {
        for restorer in self.restorers() {
            if let Restorer::Search(kind, restore) = restorer
                && *kind == stored.kind()
            {
                return restore(stored, self);
            }
        }
        Err(unknown("search", stored))
    }

    pub fn function(self, stored: &Tagged, recipe: &Recipe) -> Result<Arc<dyn Function>> {
        for restorer in self.restorers() {
            if let Restorer::Function(kind, restore) = restorer
                && *kind == stored.kind()
            {
                return restore(stored, recipe);
            }
        }
        Err(unknown("fitted function", stored))
    }
}
