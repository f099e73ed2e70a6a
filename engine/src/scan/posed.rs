//! A least-squares problem on scanned rows, for the solver's ladder.

use super::columns::ColumnSet;
use super::packing::Sendable;
use super::statistic::Statistic;
use crate::context::Context;
use crate::error::Result;
use crate::numeric::merge::Portable;
use crate::numeric::regression::{
    CrossProducts, Reduction, Regression, ResidualProducts, SquaredLengths,
};
use crate::numeric::solve::{ExtendedProducts, ExtendedQr, Qr};
use crate::table::Rows;
use serde::{Deserialize, Serialize};

/// Says what to regress on what, in any batch.
pub trait Poser: Portable + Clone {
    fn columns(&self) -> ColumnSet;

    fn has_intercept(&self) -> bool;

    /// Poses the problem of these rows, which are in memory, and reduces it.
    fn reduce<R: Reduction>(
        &self,
        rows: &Rows,
        reduction: &R,
        context: &Context,
    ) -> Result<R::State>;

    /// Every pass that the ladder may ask of it.
    fn sendables() -> Vec<Sendable> {
        vec![
            Sendable::statistic::<Reduced<Self, CrossProducts>>(),
            Sendable::statistic::<Reduced<Self, ResidualProducts>>(),
            Sendable::statistic::<Reduced<Self, SquaredLengths>>(),
            Sendable::statistic::<Reduced<Self, Qr>>(),
            Sendable::statistic::<Reduced<Self, ExtendedQr>>(),
            Sendable::statistic::<Reduced<Self, ExtendedProducts>>(),
        ]
    }
}

pub struct Posed<'a, P> {
    pub poser: P,
    pub rows: &'a Rows,
    pub context: &'a Context,
}

impl<P: Poser> Regression for Posed<'_, P> {
    fn has_intercept(&self) -> bool {
        self.poser.has_intercept()
    }

    fn context(&self) -> &Context {
        self.context
    }

    fn reduce<R: Reduction>(&self, reduction: R) -> Result<R::State> {
        let poser = self.poser.clone();
        self.rows.pass(&Reduced { poser, reduction }, self.context)
    }
}

#[derive(Serialize, Deserialize)]
struct Reduced<P, R> {
    poser: P,
    reduction: R,
}

impl<P: Poser, R: Reduction> Statistic for Reduced<P, R> {
    type State = R::State;

    const LABEL: &'static str = "fitting";

    fn columns(&self) -> ColumnSet {
        self.poser.columns()
    }

    fn of(&self, rows: &Rows, context: &Context) -> Result<R::State> {
        self.poser.reduce(rows, &self.reduction, context)
    }
}
