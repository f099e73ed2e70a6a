//! Which slots of a design belong to which level of a wide factor.
//!
//! No row is at two levels, so only the slots of one level have products with each other. Each level
//! has a *block* of slots: one for the factor itself, and more where it interacts. All other slots
//! make up the *border*.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Place {
    Border { position: usize },
    Block { level: usize, position: usize },
}

/// By default there is no level, and every slot is in the border.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct LevelBlocks {
    /// By slot. Any further slot is in the border.
    places: Vec<Place>,
    /// By level, its slots, which ascend.
    blocks: Vec<Vec<usize>>,
    slot_count: usize,
    widest: usize,
}

impl LevelBlocks {
    /// From each slot's level, in any numbering, or `None` for the border.
    pub fn new(levels: impl IntoIterator<Item = Option<usize>>) -> Self {
        let mut all = Self::default();
        let mut numbers = HashMap::default();
        for (slot, label) in levels.into_iter().enumerate() {
            let Some(label) = label else {
                let position = slot - all.slot_count;
                all.places.push(Place::Border { position });
                continue;
            };
            let level = *numbers.entry(label).or_insert_with(|| {
                all.blocks.push(Vec::new());
                all.blocks.len() - 1
            });
            let position = all.blocks[level].len();
            all.places.push(Place::Block { level, position });
            all.blocks[level].push(slot);
            all.slot_count += 1;
            all.widest = all.widest.max(position + 1);
        }
        all
    }

    pub fn is_empty(&self) -> bool {
        self.blocks.is_empty()
    }

    pub fn blocks(&self) -> &[Vec<usize>] {
        &self.blocks
    }

    /// In all the blocks together.
    pub fn slot_count(&self) -> usize {
        self.slot_count
    }

    /// The most slots in a block.
    pub fn widest(&self) -> usize {
        self.widest
    }

    #[inline]
    pub fn place(&self, slot: usize) -> Place {
        match self.places.get(slot) {
            Some(&place) => place,
            None => Place::Border {
                position: slot - self.slot_count,
            },
        }
    }

    /// `None` for the border.
    #[inline]
    pub fn level_of(&self, slot: usize) -> Option<usize> {
        match self.place(slot) {
            Place::Block { level, .. } => Some(level),
            Place::Border { .. } => None,
        }
    }

    /// The border among the first `size` slots.
    pub fn border(&self, size: usize) -> impl Iterator<Item = usize> + '_ {
        (0..size).filter(|&slot| self.level_of(slot).is_none())
    }

    /// Of a design that has only these slots, in this order.
    pub fn restricted_to(&self, slots: &[usize]) -> Self {
        Self::new(slots.iter().map(|&slot| self.level_of(slot)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_border_may_lie_before_between_and_after_the_blocks() {
        let levels = LevelBlocks::new([None, Some(7), Some(3), None, Some(7)]);
        assert_eq!(levels.blocks(), [vec![1, 4], vec![2]]);
        assert_eq!(Vec::from_iter(levels.border(7)), [0, 3, 5, 6]);
        assert_eq!(levels.place(6), Place::Border { position: 3 });
        assert_eq!(levels.restricted_to(&[0, 2, 4]).blocks(), [[1], [2]]);
    }
}
