//! Results of some rows that combine into the result of them all.

use super::matrix::Matrix;
use crate::context::Context;
use crate::error::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// What can be handed to another thread, or to another process of the same program.
pub trait Portable: Serialize + DeserializeOwned + Send + Sync + 'static {}

impl<T: Serialize + DeserializeOwned + Send + Sync + 'static> Portable for T {}

pub trait Merge: Portable {
    /// `later` is of the rows that follow its own.
    fn merge(&mut self, later: Self, context: &Context) -> Result<()>;
}

/// These merge by addition.
macro_rules! added {
    ($($type:ty),+) => {$(
        impl Merge for $type {
            fn merge(&mut self, later: Self, _: &Context) -> Result<()> {
                *self += later;
                Ok(())
            }
        }
    )+};
}

added!(usize, f64, Matrix);

/// Element by element.
impl<T: Merge> Merge for Vec<T> {
    fn merge(&mut self, later: Self, context: &Context) -> Result<()> {
        assert_eq!(self.len(), later.len(), "states of different shapes");
        let mut pairs = self.iter_mut().zip(later);
        pairs.try_for_each(|(own, later)| own.merge(later, context))
    }
}

/// `None` is of rows that add nothing.
impl<T: Merge> Merge for Option<T> {
    fn merge(&mut self, later: Self, context: &Context) -> Result<()> {
        match (self.as_mut(), later) {
            (Some(own), Some(later)) => own.merge(later, context)?,
            (None, later) => *self = later,
            (Some(_), None) => {}
        }
        Ok(())
    }
}

impl<A: Merge, B: Merge> Merge for (A, B) {
    fn merge(&mut self, later: Self, context: &Context) -> Result<()> {
        self.0.merge(later.0, context)?;
        self.1.merge(later.1, context)
    }
}

/// The mean of two values under these weights. It is exact where they are equal.
pub fn blended([first, second]: [f64; 2], weights: [f64; 2]) -> f64 {
    match weights {
        [_, 0.0] => first,
        [0.0, _] => second,
        _ if !(first.is_finite() && second.is_finite()) => first + second,
        [own, other] => first + (second - first) * (other / (own + other)),
    }
}
