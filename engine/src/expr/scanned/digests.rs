//! The pass that digests some expressions.

use crate::context::{Context, MAX_COLUMNS};
use crate::error::{Located, Result};
use crate::expr::digest::{Digest, Gist};
use crate::expr::node::Node;
use crate::scan::{ColumnSet, Statistic};
use crate::table::Rows;
use crate::table::scan::MOST_LEVELS;
use crate::words::grouped;
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub struct Request {
    /// It has learnt, and so works row by row.
    pub node: Node,
    pub gist: Gist,
}

impl Request {
    pub fn digest(&self, rows: &Rows, context: &Context) -> Result<Digest> {
        let values = self.node.per_row(rows)?;
        Digest::of(self.gist, &values, rows.frequencies(), context).at(&self.node.span)
    }

    /// Refuses a tally that has met too many values.
    pub(super) fn admit(&self, digest: &Digest) -> Result<()> {
        let (most, fix) = match self.gist {
            Gist::Levels => (
                MAX_COLUMNS,
                "leave it out, or merge rare levels with lump()",
            ),
            _ => (
                MOST_LEVELS,
                "a scanned category can have no more; leave it as it is, or first `sample 100000`",
            ),
        };
        if digest.has_more_levels_than(most) {
            let span = &self.node.span;
            let error = error!("{} has more than {} levels", span.text(), grouped(most); "{fix}");
            return Err(error.at(span));
        }
        Ok(())
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Digests(pub Vec<Request>);

impl Statistic for Digests {
    type State = Vec<Digest>;

    fn columns(&self) -> ColumnSet {
        Node::column_set(self.0.iter().map(|request| &request.node))
    }

    fn of(&self, rows: &Rows, context: &Context) -> Result<Vec<Digest>> {
        self.0.iter().map(|it| it.digest(rows, context)).collect()
    }

    fn is_enough(&self, digests: &Vec<Digest>) -> bool {
        let mut pairs = self.0.iter().zip(digests);
        pairs.any(|(request, digest)| request.admit(digest).is_err())
    }
}
