//! What a pass works out.

use super::columns::ColumnSet;
use crate::context::Context;
use crate::error::Result;
use crate::numeric::merge::{Merge, Portable};
use crate::table::Rows;
use crate::table::scan::Flow;
use std::any::{Any, type_name};

/// To run on a cluster it must be among the sendables that `worker` lists.
pub trait Statistic: Portable {
    type State: Merge;

    /// For the progress bar.
    const LABEL: &'static str = "scanning";

    fn columns(&self) -> ColumnSet;

    /// The rows are in memory. There are none only if the whole table has none.
    fn of(&self, rows: &Rows, context: &Context) -> Result<Self::State>;

    /// Whether the pass may stop at this state of the first rows.
    fn is_enough(&self, _state: &Self::State) -> bool {
        false
    }
}

pub(super) type AnyState = Box<dyn Any + Send>;

/// A statistic without its types, so that passes are compiled once.
pub(super) trait AnyStatistic: Send + Sync {
    fn kind(&self) -> &'static str;
    fn pack(&self) -> postcard::Result<Vec<u8>>;
    fn state_of(&self, rows: &Rows, context: &Context) -> Result<AnyState>;
    fn merge(&self, state: &mut AnyState, later: AnyState, context: &Context) -> Result<()>;
    fn may_stop_at(&self, state: &AnyState) -> bool;
    fn pack_state(&self, state: AnyState) -> postcard::Result<Vec<u8>>;
    fn unpack_state(&self, bytes: &[u8]) -> postcard::Result<AnyState>;
}

const OWN_STATES: &str = "a statistic sees only its own states";

pub(super) fn typed<S: Statistic>(state: AnyState) -> S::State {
    *state.downcast().expect(OWN_STATES)
}

impl<S: Statistic> AnyStatistic for S {
    fn kind(&self) -> &'static str {
        type_name::<S>()
    }

    fn pack(&self) -> postcard::Result<Vec<u8>> {
        postcard::to_stdvec(self)
    }

    fn state_of(&self, rows: &Rows, context: &Context) -> Result<AnyState> {
        Ok(Box::new(self.of(rows, context)?))
    }

    fn merge(&self, state: &mut AnyState, later: AnyState, context: &Context) -> Result<()> {
        let state: &mut S::State = state.downcast_mut().expect(OWN_STATES);
        state.merge(typed::<S>(later), context)
    }

    fn may_stop_at(&self, state: &AnyState) -> bool {
        self.is_enough(state.downcast_ref().expect(OWN_STATES))
    }

    fn pack_state(&self, state: AnyState) -> postcard::Result<Vec<u8>> {
        postcard::to_stdvec(&typed::<S>(state))
    }

    fn unpack_state(&self, bytes: &[u8]) -> postcard::Result<AnyState> {
        Ok(Box::new(postcard::from_bytes::<S::State>(bytes)?))
    }
}

/// The merge of some states, in the order in which they come.
pub(super) struct Total<'a> {
    statistic: &'a dyn AnyStatistic,
    /// `None` until there has been a row.
    pub state: Option<AnyState>,
}

impl<'a> Total<'a> {
    pub fn new(statistic: &'a dyn AnyStatistic) -> Self {
        Self {
            statistic,
            state: None,
        }
    }

    pub fn add(&mut self, later: Option<AnyState>, context: &Context) -> Result<Flow> {
        match (&mut self.state, later) {
            (Some(state), Some(later)) => self.statistic.merge(state, later, context)?,
            (None, later) => self.state = later,
            (Some(_), None) => {}
        }
        Ok(match &self.state {
            Some(state) if self.statistic.may_stop_at(state) => Flow::Break(()),
            _ => Flow::Continue(()),
        })
    }
}
