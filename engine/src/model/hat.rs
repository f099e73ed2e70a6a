//! A unit's block of the hat matrix, in the covariance's basis, and its eigenvectors of eigenvalue 1.

use super::directions::{Directions, ROUNDING_SHARE};
use crate::context::Context;
use crate::error::Result;
use crate::numeric::Matrix;
use crate::numeric::bordered::LevelVector;
use crate::numeric::columns::{Block, Columns, Layout, Picks};
use crate::numeric::kernels::add_scaled;
use crate::numeric::qr::OrthonormalBasis;
use crate::numeric::solve::{LevelsEliminated, Solution};
use crate::numeric::spectrum::symmetric_eigen;
use crate::scan::Merge;
use nalgebra::DVector;
use serde::{Deserialize, Serialize};
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

/// An eigenvalue from here on is 1 but for rounding.
pub const ALONE: f64 = 1.0 - ROUNDING_SHARE;

#[derive(Serialize, Deserialize)]
pub struct Hat {
    /// For each eliminated level that the unit has a row at, by its first axis: that level's axes
    /// with themselves, and then with the others.
    levels: BTreeMap<usize, Matrix>,
    /// The other axes with themselves.
    corner: Matrix,
}

impl Merge for Hat {
    fn merge(&mut self, later: Self, _: &Context) -> Result<()> {
        self.corner += later.corner;
        for (first_axis, block) in later.levels {
            match self.levels.entry(first_axis) {
                Entry::Occupied(mut own) => *own.get_mut() += block,
                Entry::Vacant(place) => _ = place.insert(block),
            }
        }
        Ok(())
    }
}

/// For back-substitution: what an eigenvector has along one direction within a level, for each of its
/// coordinates in the corner.
struct Substitution {
    direction: LevelVector,
    factors: DVector<f64>,
}

impl Hat {
    /// These are the null vectors of I − H. Each level gives its own, and the others come from the
    /// corner's Schur complement.
    fn lone(mut self, level_axes: usize, context: &Context) -> Result<Directions> {
        let mut lone = Directions::default();
        let largest = self
            .levels
            .values()
            .map(|block| block.columns(0, block.nrows()).trace());
        if largest.fold(0.0, f64::max) + self.corner.trace() < ALONE {
            return Ok(lone);
        }
        let mut substitutions = Vec::new();
        for (&first_axis, block) in &self.levels {
            let (own, with_others) = block.columns_range_pair(..block.nrows(), block.nrows()..);
            let eigen = symmetric_eigen(own.into(), context)?;
            for (&share, vector) in eigen
                .eigenvalues
                .iter()
                .zip(eigen.eigenvectors.column_iter())
            {
                let values = vector.iter().copied().collect();
                let direction = LevelVector { first_axis, values };
                if share >= ALONE {
                    lone.within_levels.push(direction);
                    continue;
                }
                let products = with_others.tr_mul(&vector);
                let factors = &products / (1.0 - share);
                self.corner.ger(1.0, &factors, &products, 1.0);
                substitutions.push(Substitution { direction, factors });
            }
        }
        // The Frobenius norm bounds the largest eigenvalue.
        if !(ALONE..f64::INFINITY).contains(&self.corner.norm()) {
            return Ok(lone);
        }
        let eigen = symmetric_eigen(self.corner, context)?;
        let pairs = eigen
            .eigenvalues
            .iter()
            .zip(eigen.eigenvectors.column_iter());
        for (_, vector) in pairs.filter(|(share, _)| **share >= ALONE) {
            let mut whole = vector.into_owned().insert_rows(0, level_axes, 0.0);
            for Substitution { direction, factors } in &substitutions {
                direction.add_to(whole.as_mut_slice(), factors.dot(&vector));
            }
            lone.join(vec![whole].into(), context)?;
        }
        Ok(lone)
    }
}

/// The axes along which a unit's block is formed.
pub enum Span<'a> {
    Eliminated(&'a LevelsEliminated),
    /// A unit touches few of a large factor's slots, and needs only the axes that span those.
    Slots {
        /// Ascending.
        slots: Vec<usize>,
        /// In the bread's orthonormal basis; `None` if it is that basis.
        basis: Option<Matrix>,
        to_basis: Matrix,
    },
}

impl<'a> Span<'a> {
    /// `slots` gives all in which the unit has an entry.
    pub fn new(
        bread: &'a Solution,
        slots: impl FnOnce() -> Result<Vec<usize>>,
        context: &Context,
    ) -> Result<Self> {
        if let Some(eliminated) = bread.whitener.eliminated() {
            return Ok(Self::Eliminated(eliminated));
        }
        let slots = slots()?;
        let whitener = bread.whitener.rows(&slots);
        let (basis, to_basis) = if slots.len() < bread.rank() {
            let basis = OrthonormalBasis::of(&whitener.transpose(), context)?;
            (Some(basis.axes(context)?), basis.coordinates().transpose())
        } else {
            (None, whitener)
        };
        Ok(Self::Slots {
            slots,
            basis,
            to_basis,
        })
    }

    pub fn of_all(bread: &'a Solution, context: &Context) -> Result<Self> {
        Self::new(bread, || Ok((0..bread.slots()).collect()), context)
    }

    /// What these rows add to their unit's block. `weights` include the frequencies.
    pub fn hat(
        &self,
        design: &dyn Columns,
        shift: &[f64],
        weights: &[f64],
        rows: &[u32],
    ) -> Result<Hat> {
        let size = match self {
            Self::Eliminated(basis) => basis.border_axes(),
            Self::Slots { to_basis, .. } => to_basis.ncols(),
        };
        let mut hat = Hat {
            levels: BTreeMap::new(),
            corner: Matrix::zeros(size, size),
        };
        for part in rows.chunks(design.layout().block_rows()) {
            let roots = Vec::from_iter(part.iter().map(|&row| weights[row as usize].sqrt()));
            let whitened = match self {
                Self::Eliminated(basis) => hat.add_levels(basis, design, shift, part, &roots)?,
                Self::Slots {
                    slots, to_basis, ..
                } => weighted_rows(design, shift, part, &roots, slots)? * to_basis,
            };
            hat.corner += whitened.transpose() * &whitened;
        }
        Ok(hat)
    }

    /// The directions that only the unit with this block informs.
    pub fn lone(&self, hat: Hat, context: &Context) -> Result<Directions> {
        match self {
            Self::Eliminated(basis) => hat.lone(basis.level_axes, context),
            Self::Slots { basis: None, .. } => hat.lone(0, context),
            Self::Slots {
                basis: Some(basis), ..
            } => {
                let within = hat.lone(0, context)?.others;
                Ok(Vec::from_iter(within.iter().map(|it| basis * it)).into())
            }
        }
    }
}

impl Hat {
    /// Adds these rows to their levels, and gives their weighted coordinates along the other axes.
    fn add_levels(
        &mut self,
        basis: &LevelsEliminated,
        design: &dyn Columns,
        shift: &[f64],
        rows: &[u32],
        root_weights: &[f64],
    ) -> Result<Matrix> {
        let mut others = Matrix::zeros(rows.len(), basis.border_axes());
        basis.visit_rows(design, shift, &Picks::List(rows), |row, level, border| {
            let (root, size) = (root_weights[row], level.values.len());
            for (axis, value) in border.iter().enumerate() {
                others[(row, axis)] = root * value;
            }
            if size > 0 {
                let block = self.levels.entry(level.first_axis);
                let block = block.or_insert_with(|| Matrix::zeros(size, size + border.len()));
                let coordinates = level.values.iter().chain(border);
                for (column, value) in block.as_mut_slice().chunks_mut(size).zip(coordinates) {
                    add_scaled(column, root * root * value, &level.values);
                }
            }
        })?;
        Ok(others)
    }
}

/// The constant, the dense slots and these coded ones; ascending.
pub fn slots_with(layout: &Layout, coded: impl IntoIterator<Item = usize>) -> Vec<usize> {
    let all = layout.dense.iter().copied().chain([0]).chain(coded);
    Vec::from_iter(BTreeSet::from_iter(all))
}

/// These rows' shifted values in these slots, times the root of their weights.
fn weighted_rows(
    design: &dyn Columns,
    shift: &[f64],
    rows: &[u32],
    roots: &[f64],
    slots: &[usize],
) -> Result<Matrix> {
    let mut block = Block::default();
    design.fill(&Picks::List(rows), &mut block)?;
    let column_of = |slot: usize| slots.partition_point(|&other| other < slot);
    let mut matrix = Matrix::zeros(rows.len(), slots.len());
    matrix.column_mut(0).copy_from_slice(roots);
    for (index, &slot) in design.layout().dense.iter().enumerate() {
        let column = column_of(slot);
        for (row, value) in block.column(index).iter().enumerate() {
            matrix[(row, column)] = (value - shift[slot]) * roots[row];
        }
    }
    for (row, slot, value) in block.coded() {
        matrix[(row, column_of(slot))] += value * roots[row];
    }
    Ok(matrix)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_direction_may_lie_within_a_level_or_cross_into_the_corner() {
        // The first level is wholly in the unit. The second shares the direction (0.6, 0.8).
        let levels = [(0, [1.0, 0.0]), (1, [0.36, 0.48])];
        let hat = Hat {
            levels: levels
                .map(|(axis, row)| (axis, Matrix::from_row_slice(1, 2, &row)))
                .into(),
            corner: Matrix::from_element(1, 1, 0.64),
        };
        let lone = hat.lone(2, &Context::default()).unwrap();
        assert_eq!(
            Vec::from_iter(lone.within_levels.iter().map(LevelVector::axes)),
            [0..1; 1]
        );
        let [crossing] = &lone.others[..] else {
            panic!("there are {}", lone.others.len());
        };
        assert!((crossing.abs() - DVector::from_vec(vec![0.0, 0.6, 0.8])).amax() < 1e-14);
    }
}
