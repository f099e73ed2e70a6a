//! Some of a recipe's terms, for working out again only the columns that a change touches.

use super::Formula;
use super::coding::{Part, Use};
use super::margins::Margins;
use super::recipe::{Piece, Recipe};
use super::variable::Variable;
use crate::numeric::columns::Layout;

impl Recipe {
    /// The terms and offsets that use any of these columns.
    pub fn excerpt_using(&self, columns: &[&str]) -> Recipe {
        let is_touched = |variable: &Variable| {
            let names = variable.column_names();
            names.iter().any(|name| columns.contains(name))
        };
        let touched: Vec<bool> = self.formula.variables.iter().map(is_touched).collect();
        let mut excerpt = self.excerpt(|variable| touched[variable], |_| true);
        let offsets = self.formula.offsets.iter();
        excerpt.formula.offsets = offsets.filter(|it| is_touched(it)).cloned().collect();
        excerpt
    }

    /// The columns that have this variable as a factor of their product. A term's margins may not.
    pub fn multiples_of(&self, variable: usize) -> Recipe {
        let is_multiple = |piece: &Piece| piece.parts.iter().any(|it| it.variable == variable);
        self.excerpt(|other| other == variable, is_multiple)
    }

    /// The terms that have a chosen variable, and no offset. Their columns keep their slots, and
    /// its designs leave the other slots empty. It has no labels.
    fn excerpt(
        &self,
        is_chosen: impl Fn(usize) -> bool,
        is_kept: impl Fn(&Piece) -> bool,
    ) -> Recipe {
        let mut excerpt = Recipe {
            formula: Formula::of_variables(Vec::new()),
            encoders: Vec::new(),
            coding: self.coding,
            labels: Vec::new(),
            term_slots: Vec::new(),
            layout: Layout {
                slots: self.layout.slots,
                ..Layout::default()
            },
            pieces: Vec::new(),
            term_parts: Vec::new(),
            has_shared_factors: false,
            margins: Margins::default(),
        };
        let mut positions = vec![None; self.encoders.len()];
        for (term, slots) in self.formula.terms.iter().zip(&self.term_slots) {
            if !term.iter().any(|&variable| is_chosen(variable)) {
                continue;
            }
            for &variable in term {
                if positions[variable].is_none() {
                    positions[variable] = Some(excerpt.encoders.len());
                    excerpt.encoders.push(self.encoders[variable].clone());
                    let variables = &mut excerpt.formula.variables;
                    variables.push(self.formula.variables[variable].clone());
                }
            }
            let renumbered = term.iter().filter_map(|&variable| positions[variable]);
            excerpt.formula.terms.push(renumbered.collect());
            excerpt.term_slots.push(slots.clone());
            let is_own = |piece: &&Piece| slots.contains(&piece.slots.start) && is_kept(piece);
            for piece in self.pieces.iter().filter(is_own) {
                excerpt.add_renumbered(piece, &positions);
            }
        }
        excerpt
    }

    fn add_renumbered(&mut self, piece: &Piece, positions: &[Option<usize>]) {
        let mut piece = piece.clone();
        for part in &mut piece.parts {
            part.variable = positions[part.variable].expect("its term has the variable");
        }
        if piece.is_coded {
            let is_numeric = |part: &&Part| matches!(part.usage, Use::Numbers | Use::LevelNumber);
            let numeric_parts = piece.parts.iter().filter(is_numeric);
            let strips: usize = numeric_parts.map(|&part| self.width(part)).product();
            self.layout.strips += strips;
        } else {
            self.layout.dense.extend(piece.slots.clone());
        }
        self.pieces.push(piece);
    }
}
