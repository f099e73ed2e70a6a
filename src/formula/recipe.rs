//! All that a formula learnt from the rows it was fitted on.

use super::coding::{Coder, Coding, Parts, Use};
use super::transforms::Basis;
use super::transforms::factor::Levels;
use super::{Formula, Memory, Shape, Variable};
use crate::context::{MAX_COLUMNS, checkpoint};
use crate::error::{Located, Result};
use crate::expr::polynomial::Polynomial;
use crate::expr::{Node, numeric};
use crate::numeric::columns::{Layout, Picks};
use crate::table::{Rows, Vector};
use crate::words::{grouped, listed};
use std::ops::Range;
use std::sync::Arc;

#[derive(Clone)]
pub enum Encoder {
    Number,
    Factor(Levels),
    Basis(Arc<dyn Basis>),
}

/// Some adjacent columns of the design.
#[derive(Clone)]
pub(super) struct Piece {
    pub parts: Parts,
    pub slots: Range<usize>,
    /// Held as strips of (slot, value), not as a column per slot.
    pub is_coded: bool,
}

#[derive(Clone)]
pub struct Recipe {
    /// The formula with what its expressions learnt fixed in them.
    pub formula: Formula,
    /// One for each variable.
    pub encoders: Vec<Encoder>,
    /// One for each slot; slot 0 is the intercept's, used or not.
    pub labels: Vec<String>,
    pub term_slots: Vec<Range<usize>>,
    pub layout: Layout,
    pub(super) pieces: Vec<Piece>,
    term_parts: Vec<Vec<Parts>>,
    /// Whether any factor's coding depends on which other terms there are.
    has_shared_factors: bool,
}

impl Variable {
    fn learn(&self, rows: &Rows) -> Result<Variable> {
        let inputs = self
            .inputs
            .iter()
            .map(|input| input.learn(rows))
            .collect::<Result<_>>()?;
        Ok(Variable {
            inputs,
            label: self.label.clone(),
            typed: self.typed.clone(),
            shape: self.shape.clone(),
            span: self.span.clone(),
        })
    }

    fn encoder(&self, rows: &Rows) -> Result<Encoder> {
        checkpoint()?;
        // One row shows the kind without gathering a whole column.
        let is_categorical = || {
            Ok::<_, crate::error::Error>(
                self.node()
                    .evaluate_at(&rows.table, &Picks::List(&[rows.id(0) as u32]))?
                    .is_categorical(),
            )
        };
        Ok(match &self.shape {
            Shape::Basis(transform) => {
                let inputs = self
                    .inputs
                    .iter()
                    .map(|input| input.per_row(rows))
                    .collect::<Result<Vec<Vector>>>()?;
                let values = self
                    .inputs
                    .iter()
                    .zip(&inputs)
                    .map(|(node, input)| numeric(input).at(&node.span))
                    .collect::<Result<Vec<_>>>()?;
                Encoder::Basis(
                    transform
                        .learn(&values, rows)
                        .map_err(|error| error.within(&self.typed))?,
                )
            }
            Shape::Plain if !is_categorical()? => Encoder::Number,
            _ => Encoder::Factor(Levels::learn(self, rows)?),
        })
    }
}

impl Recipe {
    /// `rows` must be complete, and not empty.
    pub fn learn(formula: &Formula, rows: &Rows, coding: Coding) -> Result<Recipe> {
        let learn_all = |variables: &[Variable]| {
            variables
                .iter()
                .map(|variable| variable.learn(rows))
                .collect::<Result<Vec<_>>>()
        };
        let formula = Formula {
            response: learn_all(formula.response.as_slice())?.pop(),
            variables: learn_all(&formula.variables)?,
            offsets: learn_all(&formula.offsets)?,
            terms: formula.terms.clone(),
            text: formula.text.clone(),
            ..formula.without_terms()
        };
        let encoders = formula
            .variables
            .iter()
            .map(|variable| variable.encoder(rows).at(&variable.span))
            .collect::<Result<_>>()?;
        let layout = Layout {
            slots: 1,
            ..Layout::default()
        };
        let mut recipe = Recipe {
            formula,
            encoders,
            labels: vec!["Intercept".into()],
            term_slots: Vec::new(),
            layout,
            pieces: Vec::new(),
            term_parts: Vec::new(),
            has_shared_factors: false,
        };
        let mut coder = Coder::new(coding, recipe.formula.intercept);
        for term in recipe.formula.terms.clone() {
            let first = recipe.layout.slots;
            let is_one_column = coding == Coding::Levels && term.len() == 1;
            let cells: f64 = term
                .iter()
                .map(|&variable| recipe.width(variable, Use::AllLevels) as f64)
                .product();
            recipe.check_width(if is_one_column { 1.0 } else { cells - 1.0 }, &term)?;
            let is_factor = |variable: usize| recipe.levels(variable).is_some();
            let (coded, has_factor) = (
                coder.code(&term, is_factor),
                term.iter().copied().any(is_factor),
            );
            recipe.has_shared_factors |=
                has_factor && (term.len() > 1 || !recipe.formula.intercept);
            recipe.term_parts.push(coded.clone());
            for parts in coded {
                let width: usize = parts
                    .iter()
                    .map(|&(variable, usage)| recipe.width(variable, usage))
                    .product();
                recipe.check_width((recipe.layout.slots - 1 + width) as f64, &term)?;
                recipe.add_piece(parts, width);
            }
            recipe.term_slots.push(first..recipe.layout.slots);
        }
        Ok(recipe)
    }

    fn check_width(&self, columns: f64, term: &super::Term) -> Result<()> {
        if columns <= MAX_COLUMNS as f64 {
            return Ok(());
        }
        let error = error!("with {} the design would have more than {} columns", self.formula.term_as_typed(term), grouped(MAX_COLUMNS);
            "cross fewer factors, or merge rare levels with lump()");
        Err(error.at(&self.formula.variables[term[0]].span))
    }

    fn add_piece(&mut self, parts: Parts, width: usize) {
        const WORTH_CODING: usize = 8;
        let numeric_parts = parts
            .iter()
            .filter(|(_, usage)| matches!(usage, Use::Numbers | Use::LevelNumber));
        let strips: usize = numeric_parts
            .map(|&(variable, usage)| self.width(variable, usage))
            .product();
        let has_sums = parts.iter().any(|&(variable, usage)| {
            usage == Use::Contrasts
                && self
                    .levels(variable)
                    .is_some_and(|levels| levels.sum_to_zero)
        });
        let is_coded = width >= WORTH_CODING * strips && !has_sums;
        let slots = self.layout.slots..self.layout.slots + width;
        if is_coded {
            self.layout.strips += strips;
        } else {
            self.layout.dense.extend(slots.clone());
        }
        self.layout.slots = slots.end;
        let labels = parts
            .iter()
            .map(|&(variable, usage)| self.part_labels(variable, usage));
        let labels =
            labels.reduce(|earlier, later| products(&earlier, &later, |a, b| format!("{a}:{b}")));
        self.labels.extend(labels.unwrap_or_default());
        self.pieces.push(Piece {
            parts,
            slots,
            is_coded,
        });
    }

    pub fn levels(&self, variable: usize) -> Option<&Levels> {
        match &self.encoders[variable] {
            Encoder::Factor(levels) => Some(levels),
            _ => None,
        }
    }

    pub(super) fn width(&self, variable: usize, usage: Use) -> usize {
        match (&self.encoders[variable], usage) {
            (Encoder::Number, _) | (_, Use::LevelNumber) => 1,
            (Encoder::Basis(basis), _) => basis.width(),
            (Encoder::Factor(levels), _) => {
                levels.names.len() - usize::from(usage == Use::Contrasts)
            }
        }
    }

    fn part_labels(&self, variable: usize, usage: Use) -> Vec<String> {
        let label = &self.formula.variables[variable].label;
        let suffixes = match (&self.encoders[variable], usage) {
            (Encoder::Number, _) | (_, Use::LevelNumber) => return vec![label.clone()],
            (Encoder::Basis(basis), _) => (0..basis.width())
                .map(|column| basis.suffix(column))
                .collect::<Vec<_>>(),
            (Encoder::Factor(levels), _) => levels
                .columns(usage == Use::Contrasts)
                .map(|level| levels.names[level].clone())
                .collect(),
        };
        suffixes
            .iter()
            .map(|suffix| format!("{label}[{suffix}]"))
            .collect()
    }

    /// Whether a formula of only these terms would give them the columns that they have here.
    pub fn codes_alike(&self, terms: &[usize]) -> bool {
        if !self.has_shared_factors {
            return true;
        }
        let mut coder = Coder::new(Coding::Contrasts, self.formula.intercept);
        terms.iter().all(|&term| {
            coder.code(&self.formula.terms[term], |variable| {
                self.levels(variable).is_some()
            }) == self.term_parts[term]
        })
    }

    /// The slots of these terms, after the intercept's if there is one.
    pub fn slots_of(&self, terms: &[usize]) -> Vec<usize> {
        let own = terms.iter().flat_map(|&term| self.term_slots[term].clone());
        self.formula
            .intercept
            .then_some(0)
            .into_iter()
            .chain(own)
            .collect()
    }

    /// The slots that have a coefficient: all, or all but the intercept's.
    pub fn coefficient_slots(&self) -> Range<usize> {
        usize::from(!self.formula.intercept)..self.layout.slots
    }

    /// "Baselines: Student = No.", if any factor has one.
    pub fn baseline_note(&self) -> Option<String> {
        let contrasted: foldhash::HashSet<usize> = self
            .pieces
            .iter()
            .flat_map(|piece| &piece.parts)
            .filter(|(_, usage)| *usage == Use::Contrasts)
            .map(|(variable, _)| *variable)
            .collect();
        let baseline = |(index, variable): (usize, &Variable)| {
            let levels = self.levels(index).filter(|_| contrasted.contains(&index))?;
            let name = &levels.names[levels.baseline];
            Some(if levels.sum_to_zero {
                format!("{} sums to zero with {name}", variable.label)
            } else {
                format!("{} = {name}", variable.label)
            })
        };
        let baselines: Vec<String> = self
            .formula
            .variables
            .iter()
            .enumerate()
            .filter_map(baseline)
            .collect();
        (!baselines.is_empty()).then(|| {
            format!(
                "Baseline{}: {}.",
                if baselines.len() > 1 { "s" } else { "" },
                listed(baselines)
            )
        })
    }

    /// Each slot in powers of the original variables, where it can be multiplied out, and else as its label.
    pub fn polynomials(&self) -> Vec<Polynomial> {
        let part = |&(variable, usage): &(usize, Use)| {
            let inputs: Option<Vec<Polynomial>> = self.formula.variables[variable]
                .inputs
                .iter()
                .map(Polynomial::of)
                .collect();
            let expanded = match &self.encoders[variable] {
                Encoder::Number => inputs,
                Encoder::Basis(basis) => inputs.and_then(|inputs| basis.polynomials(&inputs)),
                Encoder::Factor(_) => None,
            };
            expanded.unwrap_or_else(|| {
                self.part_labels(variable, usage)
                    .into_iter()
                    .map(Polynomial::symbol)
                    .collect()
            })
        };
        let piece =
            |piece: &Piece| {
                piece.parts.iter().map(part).reduce(|earlier, later| {
                    products(&earlier, &later, |a, b| a.clone() * b.clone())
                })
            };
        [Polynomial::from(1.0)]
            .into_iter()
            .chain(self.pieces.iter().filter_map(piece).flatten())
            .collect()
    }
}

impl Formula {
    /// What the whole design takes from its rows. A basis may change freely only in a main effect beside an intercept.
    pub fn memory(&self) -> Memory {
        let of_term = |term: &super::Term| match term
            .iter()
            .map(|&variable| self.variables[variable].memory())
            .max()
        {
            Some(Memory::BasisOnly) if term.len() > 1 || !self.intercept => Memory::Shape,
            memory => memory.unwrap_or(Memory::Nothing),
        };
        let is_stateful = self
            .response
            .iter()
            .chain(&self.offsets)
            .flat_map(|variable| &variable.inputs)
            .any(Node::is_stateful);
        if is_stateful {
            Memory::Shape
        } else {
            self.terms
                .iter()
                .map(of_term)
                .max()
                .unwrap_or(Memory::Nothing)
        }
    }
}

/// All pairs, the earlier list varying fastest.
fn products<T>(earlier: &[T], later: &[T], multiply: impl Fn(&T, &T) -> T) -> Vec<T> {
    later
        .iter()
        .flat_map(|b| earlier.iter().map(move |a| (a, b)))
        .map(|(a, b)| multiply(a, b))
        .collect()
}
