//! A sandwich's meat, in a model file.

use crate::context::require_memory;
use crate::error::Result;
use crate::model::covariance::Sandwich;
use crate::model::crowding::Crowding;
use crate::numeric::bordered::Bordered;
use crate::numeric::form::Form;
use crate::numeric::solve::Whitener;
use crate::numeric::sparse::Entry;
use crate::stored::{Number, StoredMatrix, WORDS_PER_STORED_NUMBER, require};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub(super) struct StoredSandwich {
    root: StoredForm,
    lone: StoredForm,
    exact: StoredForm,
    /// Only where the root's columns do not tell it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    most_rank: Option<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    crowding: Option<Crowding>,
}

impl StoredSandwich {
    pub(super) fn of(sandwich: &Sandwich, what: &str) -> Result<Self> {
        Ok(Self {
            root: StoredForm::of(&sandwich.spread, what)?,
            lone: StoredForm::of(&sandwich.lone, what)?,
            exact: StoredForm::of(&sandwich.exact, what)?,
            most_rank: sandwich.spread.sparse.as_ref().map(|_| sandwich.most_rank),
            crowding: sandwich.crowding,
        })
    }

    pub(super) fn restore(&self, whitener: &Whitener, what: &str) -> Result<Sandwich> {
        let spread = self.root.restore(whitener, what)?;
        let is_possible = self.crowding.is_none_or(|it| it.is_possible());
        require(is_possible, "the meat's crowding is negative")?;
        Ok(Sandwich {
            most_rank: self.most_rank.unwrap_or(spread.root.ncols()),
            spread,
            lone: self.lone.restore(whitener, what)?,
            exact: self.exact.restore(whitener, what)?,
            crowding: self.crowding,
        })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(
    untagged,
    expecting = "a part of the meat is neither a matrix nor a root with a sparse matrix"
)]
enum StoredForm {
    Root(StoredMatrix),
    WithSparse {
        root: StoredMatrix,
        levels: Vec<Vec<(usize, Number)>>,
        border: StoredMatrix,
    },
}

impl StoredForm {
    fn of(form: &Form, what: &str) -> Result<Self> {
        let root = StoredMatrix::of(&form.root, what)?;
        let Some(sparse) = &form.sparse else {
            return Ok(Self::Root(root));
        };
        let numbers: usize = sparse.levels.iter().map(|entries| 2 * entries.len()).sum();
        require_memory(
            WORDS_PER_STORED_NUMBER * numbers as f64,
            &format!("saving {what}"),
        )?;
        let stored = |entries: &Vec<Entry>| entries.iter().map(|it| (it.0, Number(it.1))).collect();
        Ok(Self::WithSparse {
            root,
            levels: sparse.levels.iter().map(stored).collect(),
            border: StoredMatrix::of(&sparse.border.transpose(), what)?,
        })
    }

    fn restore(&self, whitener: &Whitener, what: &str) -> Result<Form> {
        let rank = whitener.rank();
        // As many from the clusters, and as many again from a penalty.
        let restore_root = |root: &StoredMatrix| root.restore(rank, 2 * rank, what);
        let (root, levels, border) = match self {
            Self::Root(root) => return restore_root(root).map(Form::from),
            Self::WithSparse {
                root,
                levels,
                border,
            } => (root, levels, border),
        };
        let restored =
            |entries: &Vec<(usize, Number)>| entries.iter().map(|it| (it.0, it.1.0)).collect();
        let sparse = Bordered {
            levels: levels.iter().map(restored).collect(),
            border: border.restore(rank, rank, what)?.transpose(),
        };
        let is_sound = |entries: &Vec<Entry>| {
            entries.is_sorted_by(|a, b| a.0 < b.0) && entries.iter().all(|it| it.0 < levels.len())
        };
        let shape = whitener
            .eliminated()
            .map(|it| (it.level_axes, it.border_axes()));
        require(
            shape == Some((levels.len(), sparse.border.nrows()))
                && sparse.levels.iter().all(is_sound),
            "the parts of the meat do not fit together",
        )?;
        let is_negative = sparse.diagonal().iter().any(|variance| *variance < 0.0);
        require(!is_negative, "the meat has a negative variance")?;
        Ok(Form {
            root: restore_root(root)?,
            sparse: Some(sparse),
        })
    }
}
