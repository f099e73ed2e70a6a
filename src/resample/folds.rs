//! Which rows are held out together.

use crate::context::{Progress, checkpoint};
use crate::error::Result;
use crate::formula::{Design, Variable};
use crate::numeric::columns::{Columns, in_parallel};
use crate::numeric::moments::{Moments, Problem};
use crate::numeric::random::Random;
use crate::table::Rows;
use crate::table::groups::Groups;
use crate::words::counted;
use std::ops::Range;

/// How to make folds. It is applied again to whatever rows a search is repeated on.
#[derive(Clone)]
pub enum FoldPlan {
    Shuffled {
        count: usize,
        seed: u64,
    },
    LeaveOneOut,
    /// Each stretch of rows is predicted from those before it.
    Rolling,
    Labelled(Variable),
}

#[derive(Clone)]
pub struct Folds {
    pub rows: Rows,
    /// Each row's group. A fold holds one group out.
    pub groups: Vec<u32>,
    pub names: Vec<String>,
    pub description: String,
    /// The positions in each group.
    members: Vec<Vec<u32>>,
    is_rolling: bool,
}

impl FoldPlan {
    pub const DEFAULT_COUNT: usize = 10;

    pub fn split(&self, rows: &Rows) -> Result<Folds> {
        let total = rows.len();
        if total < 2 {
            refuse!("cross-validation needs at least 2 rows, and there is {total}";
                "use more rows, or give the setting yourself");
        }
        let mut names = Vec::new();
        let (groups, description): (Vec<u32>, String) = match self {
            Self::Shuffled { count, seed } => {
                let (count, mut groups) = (total.min(*count), vec![0; total]);
                for (position, place) in rows
                    .order_by_content()
                    .into_iter()
                    .zip(Random::new(*seed).permutation(total))
                {
                    groups[position as usize] = place % count as u32;
                }
                (groups, format!("{count} shuffled folds (seed {seed})"))
            }
            Self::LeaveOneOut => (
                (0..total as u32).collect(),
                "leaving out one row at a time".into(),
            ),
            Self::Rolling => {
                // The first half only ever trains, so that no fold is fitted on a handful of rows.
                let (start, count) = (total / 2, (total - total / 2).min(Self::DEFAULT_COUNT));
                let group = |position: usize| {
                    position
                        .checked_sub(start)
                        .map_or(0, |later| 1 + later * count / (total - start))
                        as u32
                };
                (
                    (0..total).map(group).collect(),
                    format!(
                        "{} over the second half of the rows",
                        counted(count, "rolling fold")
                    ),
                )
            }
            Self::Labelled(variable) => {
                let labels = variable.node().per_row(rows)?;
                if let Some(position) = labels.values().iter().position(|label| label.is_nan()) {
                    refuse!("row {} has no fold: {} is missing there", rows.id(position) + 1, variable.typed;
                        "fill it, or filter the row out");
                }
                let groups = Groups::new(std::slice::from_ref(&labels), total)?;
                match groups.count() {
                    1 if rows.is_fold() => {
                        return Self::Shuffled {
                            count: Self::DEFAULT_COUNT,
                            seed: 1,
                        }
                        .split(rows);
                    }
                    1 => {
                        refuse!("{} names only one fold", variable.typed;
                            "give a count, or a column with several values")
                    }
                    _ => {}
                }
                names = groups
                    .first_rows
                    .iter()
                    .filter_map(|&row| labels.label(row as usize))
                    .collect();
                (
                    groups.of_row,
                    format!("{} folds by {}", names.len(), variable.typed),
                )
            }
        };
        let mut members =
            vec![Vec::new(); groups.iter().max().map_or(0, |last| *last as usize + 1)];
        groups
            .iter()
            .zip(0..)
            .for_each(|(&group, position)| members[group as usize].push(position));
        let is_rolling = matches!(self, Self::Rolling);
        if names.is_empty() {
            names = (0..members.len())
                .map(|group| (group + usize::from(!is_rolling)).to_string())
                .collect();
        }
        Ok(Folds {
            rows: rows.clone(),
            groups,
            names,
            description,
            members,
            is_rolling,
        })
    }
}

impl Folds {
    /// The groups that are held out in turn.
    pub fn held_out(&self) -> Range<usize> {
        usize::from(self.is_rolling)..self.members.len()
    }

    /// Whether each fold trains on all the other groups.
    pub fn is_partition(&self) -> bool {
        !self.is_rolling
    }

    pub fn group_count(&self) -> usize {
        self.members.len()
    }

    fn trains_on(&self, fold: usize, group: usize) -> bool {
        if self.is_rolling {
            group < fold
        } else {
            group != fold
        }
    }

    pub fn positions(&self, fold: usize) -> impl Iterator<Item = usize> + '_ {
        self.members[fold].iter().map(|&position| position as usize)
    }

    pub fn train(&self, fold: usize) -> Rows {
        self.rows
            .filter(|position| self.trains_on(fold, self.groups[position] as usize))
            .into_fold()
    }

    pub fn test(&self, fold: usize) -> Rows {
        self.rows.at(self.positions(fold))
    }

    /// The same folds of the same positions in another table's rows.
    pub fn over(&self, rows: &Rows) -> Folds {
        Folds {
            rows: rows.clone(),
            ..self.clone()
        }
    }

    /// "Data: credit, 400 rows; 10 shuffled folds (seed 1)."
    pub fn about(&self) -> String {
        format!(
            "Data: {}, {}; {}.",
            self.rows.table.name,
            counted(self.rows.len(), "row"),
            self.description
        )
    }

    /// Runs `work` on every fold, in parallel.
    pub fn each<T: Send>(&self, work: impl Fn(usize) -> Result<T> + Sync + Send) -> Result<Vec<T>> {
        let progress = Progress::start("cross-validating", self.held_out().len());
        in_parallel(&self.held_out().collect::<Vec<_>>(), |&fold| {
            checkpoint()?;
            let result = work(fold)
                .map_err(|error| error.within(format!("in fold {}", self.names[fold])))?;
            progress.step().and(Ok(result))
        })
    }

    /// Each group's moments, from one pass, if they can stand in for the folds' rows: every fold must train on every
    /// level, and there must be room for them. The caller answers for what the formula's terms learn.
    pub fn moments(&self, design: &Design, problem: &Problem) -> Result<Option<Vec<Moments>>> {
        let first = self.held_out().start;
        group_moments(
            design,
            problem,
            &self.groups,
            self.group_count(),
            |groups| {
                if self.is_rolling {
                    groups.0 < first as u32
                } else {
                    groups.0 != groups.1
                }
            },
        )
    }

    /// The moments of a fold's training rows.
    pub fn training_moments(&self, by_group: &[Moments], fold: usize) -> Moments {
        Moments::merged(
            by_group
                .iter()
                .enumerate()
                .filter(|(group, _)| self.trains_on(fold, *group))
                .map(|(_, moments)| moments),
        )
    }
}

/// `always_seen` gets the first and last group in which a level occurs.
pub fn group_moments(
    design: &Design,
    problem: &Problem,
    groups: &[u32],
    count: usize,
    always_seen: impl Fn((u32, u32)) -> bool,
) -> Result<Option<Vec<Moments>>> {
    const MOST_GROUPS: usize = 1000;
    const MOST_NUMBERS: usize = 30_000_000;
    if count > MOST_GROUPS || count * (design.layout().slots + 1).pow(2) > MOST_NUMBERS {
        return Ok(None);
    }
    for variable in 0..design.recipe.encoders.len() {
        let mut spans = vec![
            (u32::MAX, 0);
            design
                .recipe
                .levels(variable)
                .map_or(0, |levels| levels.names.len())
        ];
        for (level, &group) in design.levels(variable)?.into_iter().flatten().zip(groups) {
            let (first, last) = spans[level as usize];
            spans[level as usize] = (first.min(group), last.max(group));
        }
        if !spans.into_iter().all(&always_seen) {
            return Ok(None);
        }
    }
    Moments::by_group(problem, groups, count).map(Some)
}
