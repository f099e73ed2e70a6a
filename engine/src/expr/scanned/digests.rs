//! The pass that digests some expressions.

use crate::context::Context;
use crate::error::{Located, Result};
use crate::expr::digest::{Digest, Gist};
use crate::expr::node::Node;
use crate::scan::{ColumnSet, Statistic};
use crate::table::Rows;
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

    /// Whether it is for a factor's levels, and has met more than a design has room for.
    pub(super) fn overflows(&self, digest: &Digest) -> bool {
        self.gist == Gist::Levels && digest.has_too_many_levels()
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
        pairs.any(|(request, digest)| request.overflows(digest))
    }
}
