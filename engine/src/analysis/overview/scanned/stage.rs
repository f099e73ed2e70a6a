//! The pass that digests some operands in each group.

use super::keys::{Keys, Split};
use super::rationed::{Rationed, Sketching};
use crate::context::Context;
use crate::error::{Located, Result};
use crate::expr::Node;
use crate::expr::digest::{Digest, Gist};
use crate::expr::staged::{Answers, Staged};
use crate::numeric::sketch::Sketch;
use crate::scan::{ColumnSet, Key, Statistic};
use crate::table::{Rows, Vector};
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Stage {
    pub keys: Keys,
    pub requests: Vec<(Staged, Gist)>,
    /// Of the earlier stages.
    pub answers: IndexMap<Box<[Key]>, Answers, RandomState>,
}

impl Stage {
    /// Gives the request's place. A column's digest serves all that need it.
    pub fn request(&mut self, operand: &Staged, gist: Gist) -> usize {
        let column = operand.node.column_name();
        let is_same = |(other, its_gist): &(Staged, Gist)| {
            column.is_some() && other.node.column_name() == column && *its_gist == gist
        };
        self.requests.iter().position(is_same).unwrap_or_else(|| {
            self.requests.push((operand.clone(), gist));
            self.requests.len() - 1
        })
    }

    /// The values in one group's rows, of an operand that holds that group's answers.
    fn in_group(
        &self,
        operand: &Staged,
        rows: &Rows,
        split: &Split,
        group: usize,
    ) -> Result<Vector> {
        let members = split.groups.rows_of(group);
        let keys = Key::of_each(&split.keys, members[0] as usize);
        let Some(answers) = self.answers.get(&keys) else {
            refuse!("{} is of a group that an earlier pass did not find", rows.place(members[0] as usize);
                "a file has changed: scan it again");
        };
        let own_rows = rows.at(members.iter().map(|&at| at as usize));
        operand.given(answers)?.per_row(&own_rows)
    }
}

impl Statistic for Stage {
    type State = Rationed<Digest>;

    const LABEL: &'static str = "summarising";

    fn columns(&self) -> ColumnSet {
        let operands = self.requests.iter().map(|(operand, _)| &operand.node);
        Node::column_set(operands).with(&self.keys.columns())
    }

    fn of(&self, rows: &Rows, context: &Context) -> Result<Rationed<Digest>> {
        let split = self.keys.split(rows)?;
        let room = |_| Vec::with_capacity(self.requests.len());
        let mut by_group: Vec<Vec<Digest>> = split.groups.iter().map(room).collect();
        for (operand, gist) in &self.requests {
            let is_alike_in_all = !operand.node.has_questions();
            let column = is_alike_in_all.then(|| operand.node.per_row(rows));
            let column = column.transpose()?;
            for (group, digests) in by_group.iter_mut().enumerate() {
                context.checkpoint()?;
                let values = match &column {
                    Some(column) => split.part(column, group),
                    None => self.in_group(operand, rows, &split, group)?,
                };
                digests.push(Digest::of(*gist, &values, None, context).at(&operand.node.span)?);
            }
        }
        Rationed::new(split.keyed(by_group))
    }
}

impl Sketching for Digest {
    fn sketch(&mut self) -> Option<&mut Sketch> {
        match self {
            Self::Quantiles { sketch, .. } => Some(sketch),
            _ => None,
        }
    }
}
