//! The smooths of a formula, and the curves that they come to in its recipe.

use super::bound::Formula;
use super::encoder::Encoder;
use super::recipe::Recipe;
use super::transforms::{CubicBasis, Shape, Smooth};
use super::variable::Variable;
use crate::error::Result;
use std::sync::Arc;

/// One curve with a smoothness of its own: `s(x)`, or one level's part of `s(x):g`.
pub struct SmoothCurve<'a> {
    pub label: String,
    pub term: usize,
    /// The call of `s`.
    pub variable: &'a Variable,
    pub smooth: &'a Smooth,
    pub basis: &'a CubicBasis,
    /// One for each column of the basis.
    pub slots: Vec<usize>,
}

impl Formula {
    /// The calls of `s`.
    pub fn smooths(&self) -> impl Iterator<Item = (&Variable, &Smooth)> {
        let variables = self.variables.iter();
        variables.filter_map(|variable| Some((variable, variable.shape.as_smooth()?)))
    }

    pub fn has_smooths(&self) -> bool {
        self.smooths().next().is_some()
    }

    pub fn has_smooth_in(&self, term: usize) -> bool {
        let mut variables = self.variables_of(&self.terms[term]);
        variables.any(|variable| variable.shape.as_smooth().is_some())
    }

    /// For whatever would take a smooth's columns with no penalty. `instead` opens the hint.
    pub fn forbid_smooths(&self, user: &str, instead: &str) -> Result<()> {
        let Some((variable, smooth)) = self.smooths().next() else {
            return Ok(());
        };
        let error = error!("{user} cannot choose the smoothness of {}", variable.typed;
            "{instead}give {user} a curve of fixed flexibility: ns({}, df=4)",
            smooth.input);
        Err(error.at(&variable.span))
    }

    /// With `k` knots in each smooth that does not give its own number.
    pub fn with_knots(&self, k: usize) -> Result<Formula> {
        if self.smooths().all(|(_, smooth)| smooth.k.is_some()) {
            refuse!("k= is for the smooths that give no k of their own, and {} has none", self.text;
                "write it in the term: s(x, k={k})");
        }
        let mut formula = self.clone();
        for variable in &mut formula.variables {
            if let Some(Smooth { input, k: None }) = variable.shape.as_smooth() {
                variable.typed = format!("s({input}, k={k})");
                variable.label = variable.typed.clone();
                variable.shape = Shape::Basis(Arc::new(Smooth::new(input.clone(), Some(k))?));
            }
        }
        formula.respell();
        Ok(formula)
    }
}

impl Recipe {
    /// In the order of their first slots. No term may have two smooths.
    pub fn smooth_curves(&self) -> Vec<SmoothCurve<'_>> {
        let mut curves = Vec::new();
        for piece in &self.pieces {
            let mut stride = 1;
            for &part in &piece.parts {
                if let Encoder::Basis(basis) = &self.encoders[part.variable]
                    && let Some(basis) = basis.as_smooth()
                {
                    let width = self.width(part);
                    let is_first =
                        |slot: &usize| ((slot - piece.slots.start) / stride).is_multiple_of(width);
                    for first in piece.slots.clone().filter(is_first) {
                        let slots = (first..).step_by(stride).take(width).collect();
                        curves.push(self.curve(part.variable, basis, slots));
                    }
                }
                stride *= self.width(part);
            }
        }
        curves
    }

    fn curve<'a>(
        &'a self,
        variable: usize,
        basis: &'a CubicBasis,
        slots: Vec<usize>,
    ) -> SmoothCurve<'a> {
        let variable = &self.formula.variables[variable];
        let first_column = format!("{}[1]", variable.label);
        SmoothCurve {
            label: self.labels[slots[0]].replacen(&first_column, &variable.label, 1),
            term: self.term_slots.partition_point(|own| own.end <= slots[0]),
            variable,
            smooth: variable.shape.as_smooth().expect("it learnt this basis"),
            basis,
            slots,
        }
    }

    /// The slots that have a coefficient with a meaning of its own, unlike those of a smooth.
    pub fn parametric_slots(&self) -> Vec<usize> {
        let terms = 0..self.formula.terms.len();
        let plain: Vec<usize> = terms
            .filter(|&it| !self.formula.has_smooth_in(it))
            .collect();
        self.slots_of(&plain)
    }
}
