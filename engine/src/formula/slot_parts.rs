//! Which coefficients are listed, and what each one's label is made of.

use super::coding::{Part, Use};
use super::recipe::Recipe;

/// One factor of the product that a column of the design is: `g[b]` in `x:g[b]`.
#[derive(Clone)]
pub struct SlotPart {
    pub variable: usize,
    /// A factor's level, or a column of a basis.
    pub column: Option<String>,
    /// Whether it is set against a factor's baseline.
    pub is_contrast: bool,
}

impl Recipe {
    /// The slots whose coefficients are shown. Absorbed effects take the place of the intercept,
    /// and of the margins that they determine.
    pub fn listed_slots(&self) -> Vec<usize> {
        let has_intercept = self.formula.intercept && self.formula.parts.absorbed.is_empty();
        let mut slots = Vec::from_iter(has_intercept.then_some(0));
        for piece in &self.pieces {
            let variables = Vec::from_iter(piece.parts.iter().map(|part| part.variable));
            if !self.margins.hide(&variables, &self.formula) {
                slots.extend(piece.slots.clone());
            }
        }
        slots
    }

    /// Whether the variable interacts, and absorbed effects hold all that it does alone.
    pub fn is_absorbed_margin(&self, variable: usize) -> bool {
        self.margins.determine(&[variable])
    }

    /// By slot. The intercept has no parts.
    pub fn slot_parts(&self) -> Vec<Vec<SlotPart>> {
        let mut by_slot = vec![Vec::new(); self.layout.slots];
        for piece in &self.pieces {
            let mut stride = 1;
            for &part in &piece.parts {
                let columns = self.columns_of(part);
                for (index, slot) in piece.slots.clone().enumerate() {
                    by_slot[slot].push(columns[index / stride % columns.len()].clone());
                }
                stride *= columns.len();
            }
        }
        by_slot
    }

    fn columns_of(&self, part: Part) -> Vec<SlotPart> {
        let is_contrast = part.usage == Use::Contrasts && self.levels(part.variable).is_some();
        let mut columns = Vec::new();
        for suffix in self.encoders[part.variable].labels("", part.usage) {
            let inside = suffix.strip_prefix('[').and_then(|it| it.strip_suffix(']'));
            columns.push(SlotPart {
                variable: part.variable,
                column: inside.map(str::to_owned),
                is_contrast,
            });
        }
        columns
    }
}
