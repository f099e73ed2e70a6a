//! What is asked of an allocation.

use crate::table::{Table, Vector};

#[derive(Clone, Copy)]
pub enum Goal {
    /// The highest prediction for this total.
    Budget(f64),
    /// The least total that predicts this response.
    Target(f64),
}

/// Limits on spending.
pub enum Limits {
    /// One for all channels, or one for each in order.
    List(Vector),
    /// A column for some of them.
    Named(Table),
}

pub struct Request {
    pub goal: Goal,
    /// As typed, to be matched to the model's inputs. By default, every numeric predictor that
    /// is not fixed.
    pub channels: Option<Vec<String>>,
    pub least: Option<Limits>,
    pub most: Option<Limits>,
    /// One row, of values for other predictors.
    pub fixed: Option<Table>,
}
