//! The factor of the active columns' products, with l2 added to their diagonal.

use super::cholesky::Cholesky;
use crate::context::Context;
use crate::error::Result;
use crate::estimators::standardised::{LevelFactor, LevelGram, Products};
use crate::numeric::kernels::vectorised;
use crate::numeric::solve::Dependent;
use std::sync::Arc;

/// As the full factor's least pivot, but with the rounding of thousands of levels before it.
const LEAST_SHARE_BESIDE_LEVELS: f64 = 1e-11;

/// Columns are in the order in which they joined.
pub trait ActiveFactor: Send + Sync {
    /// Starts afresh with these columns, and gives whether each could join.
    fn restart(&mut self, columns: &[usize], l2: f64, context: &Context) -> Result<Vec<bool>>;

    fn push(&mut self, column: usize) -> Result<(), Dependent>;

    /// By its place.
    fn remove(&mut self, place: usize) -> Removal;

    /// The combination of its columns that has these products with them.
    fn solve(&self, products: &[f64]) -> Vec<f64>;
}

#[must_use]
#[derive(PartialEq, Eq)]
pub enum Removal {
    Done,
    /// The factor has to be restarted without the column.
    ByRestarting,
}

/// With no column yet.
pub fn factor_for(products: &Arc<Products>) -> Box<dyn ActiveFactor> {
    match &**products {
        Products::Levels(gram) => Box::new(BesideLevels {
            factor: gram.factor(0.0),
            gram: gram.clone(),
        }),
        _ => Box::new(Full {
            products: products.clone(),
            columns: Vec::new(),
            known: Vec::new(),
            cholesky: Cholesky::default(),
            l2: 0.0,
        }),
    }
}

struct Full {
    products: Arc<Products>,
    columns: Vec<usize>,
    /// Each column's products with those before it, and last with itself. They serve every l2.
    known: Vec<Vec<f64>>,
    cholesky: Cholesky,
    l2: f64,
}

impl Full {
    fn learn(&mut self, column: usize) {
        self.columns.push(column);
        self.known
            .push(self.products.between(column, &self.columns));
    }

    fn forget(&mut self, place: usize) {
        for later in &mut self.known[place + 1..] {
            later.remove(place);
        }
        self.known.remove(place);
        self.columns.remove(place);
    }

    /// The first column that is known and not yet in the factor joins it, or is forgotten.
    fn factor_next(&mut self) -> Result<(), Dependent> {
        let place = self.cholesky.size();
        let outcome = vectorised(
            #[inline(always)]
            || self.cholesky.push(&self.known[place], self.l2),
        );
        outcome.inspect_err(|_| self.forget(place))
    }
}

impl ActiveFactor for Full {
    fn restart(&mut self, columns: &[usize], l2: f64, context: &Context) -> Result<Vec<bool>> {
        if self.columns != columns {
            (self.columns, self.known) = (Vec::new(), Vec::new());
            columns.iter().for_each(|&column| self.learn(column));
        }
        (self.cholesky, self.l2) = (Cholesky::default(), l2);
        let join = |_| context.checkpoint().map(|()| self.factor_next().is_ok());
        columns.iter().map(join).collect()
    }

    fn push(&mut self, column: usize) -> Result<(), Dependent> {
        self.learn(column);
        self.factor_next()
    }

    fn remove(&mut self, place: usize) -> Removal {
        self.cholesky.remove(place);
        self.forget(place);
        Removal::Done
    }

    fn solve(&self, products: &[f64]) -> Vec<f64> {
        vectorised(
            #[inline(always)]
            || self.cholesky.solve(products.iter().copied()),
        )
    }
}

struct BesideLevels {
    gram: LevelGram,
    factor: LevelFactor,
}

impl ActiveFactor for BesideLevels {
    fn restart(&mut self, columns: &[usize], l2: f64, context: &Context) -> Result<Vec<bool>> {
        self.factor = self.gram.factor(l2);
        let join = |&column: &usize| context.checkpoint().map(|()| self.push(column).is_ok());
        columns.iter().map(join).collect()
    }

    fn push(&mut self, column: usize) -> Result<(), Dependent> {
        self.factor.push(column, LEAST_SHARE_BESIDE_LEVELS)
    }

    /// Making this factor again takes little longer than solving with it.
    fn remove(&mut self, _place: usize) -> Removal {
        Removal::ByRestarting
    }

    fn solve(&self, products: &[f64]) -> Vec<f64> {
        self.factor.solve(products.iter().copied())
    }
}
