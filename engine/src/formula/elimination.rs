//! Which factor of a design is wide enough for its levels to be eliminated.

use super::coding::{Part, Use};
use super::recipe::{Piece, Recipe, all_products};
use crate::numeric::level_blocks::LevelBlocks;
use std::collections::BTreeSet;

/// With fewer levels than this, the full matrices take no time.
const LEAST_LEVELS: usize = 100;
/// With fewer slots in the levels for each in the border, the full matrices' faster arithmetic wins.
const LEAST_SLOTS_PER_BORDER_SLOT: usize = 6;

impl Recipe {
    /// Those of the factor, or the crossing of factors, that leaves the least to work on in full.
    pub(super) fn levels_to_eliminate(&self) -> LevelBlocks {
        let border = |levels: &LevelBlocks| self.layout.slots - levels.slot_count();
        let repays = |levels: &LevelBlocks| {
            levels.blocks().len() >= LEAST_LEVELS
                && levels.slot_count() >= LEAST_SLOTS_PER_BORDER_SLOT * border(levels)
        };
        let candidates = self.wide_crossings().into_iter();
        candidates
            .map(|factors| self.blocks_by(&factors))
            .filter(repays)
            .min_by_key(|levels| border(levels) + levels.widest())
            .unwrap_or_default()
    }

    /// The factors of each coded piece, together and each alone, that have enough levels.
    fn wide_crossings(&self) -> BTreeSet<Vec<usize>> {
        let mut crossings = BTreeSet::new();
        for piece in self.pieces.iter().filter(|piece| piece.is_coded) {
            let factors = factors_of(piece);
            crossings.extend(factors.iter().map(|&factor| vec![factor]));
            crossings.insert(factors);
        }
        let levels = |&factor: &usize| self.encoders[factor].width(Use::AllLevels);
        crossings.retain(|factors| factors.iter().map(levels).product::<usize>() >= LEAST_LEVELS);
        crossings
    }

    /// A slot is in a block if its piece is coded, and has all these factors.
    fn blocks_by(&self, factors: &[usize]) -> LevelBlocks {
        let mut cells = vec![None; self.layout.slots];
        for piece in self.pieces.iter().filter(|piece| piece.is_coded) {
            let own = factors_of(piece);
            if factors.iter().all(|factor| own.contains(factor)) {
                let by_part = piece.parts.iter().map(|&part| self.steps(part, factors));
                for (slot, cell) in piece.slots.clone().zip(all_products(by_part, |a, b| a + b)) {
                    cells[slot] = Some(cell);
                }
            }
        }
        LevelBlocks::new(cells)
    }

    /// What each of a part's columns adds to the number of a cell of these factors.
    fn steps(&self, part: Part, factors: &[usize]) -> Vec<usize> {
        let position = factors.iter().position(|&it| it == part.variable);
        let Some((position, levels)) = position.zip(self.levels(part.variable)) else {
            return vec![0; self.width(part)];
        };
        let count = |&factor: &usize| self.encoders[factor].width(Use::AllLevels);
        let stride: usize = factors[..position].iter().map(count).product();
        let columns = levels.columns(part.usage == Use::Contrasts);
        columns.map(|level| stride * level).collect()
    }
}

/// Ascending.
fn factors_of(piece: &Piece) -> Vec<usize> {
    let is_factor = |part: &&Part| matches!(part.usage, Use::Contrasts | Use::AllLevels);
    let mut factors = Vec::from_iter(piece.parts.iter().filter(is_factor).map(|it| it.variable));
    factors.sort_unstable();
    factors
}
