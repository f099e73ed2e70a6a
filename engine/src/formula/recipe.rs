//! All that a formula learnt from the rows it was fitted on.

use super::bound::Formula;
use super::coding::{Coder, Coding, Part, Use};
use super::encoder::Encoder;
use super::margins::Margins;
use super::terms::Term;
use super::transforms::Levels;
use super::variable::Variable;
use crate::context::{Context, MAX_COLUMNS};
use crate::error::{Located, Result};
use crate::expr::polynomial::Polynomial;
use crate::numeric::columns::Layout;
use crate::table::Rows;
use crate::words::{grouped, listed};
use std::ops::Range;

/// A strip is summed one entry at a time, so it pays only in place of this many dense columns.
const MIN_COLUMNS_PER_STRIP: usize = 8;

#[derive(Clone)]
pub struct Recipe {
    /// The formula with what its expressions learnt fixed in them.
    pub formula: Formula,
    /// One for each variable.
    pub encoders: Vec<Encoder>,
    pub coding: Coding,
    /// One for each slot; slot 0 is the intercept's, used or not.
    pub labels: Vec<String>,
    pub term_slots: Vec<Range<usize>>,
    pub layout: Layout,
    pub(super) pieces: Vec<Piece>,
    /// For each term, the parts of each of its pieces.
    pub(super) term_parts: Vec<Vec<Vec<Part>>>,
    /// Whether any factor's coding depends on which other terms there are.
    pub(super) has_shared_factors: bool,
    pub(super) margins: Margins,
}

/// Some adjacent columns of the design.
#[derive(Clone)]
pub(super) struct Piece {
    /// The piece is the products of their columns, the first varying fastest.
    pub parts: Vec<Part>,
    pub slots: Range<usize>,
    /// Held as strips of (slot, value), not as a column per slot.
    pub is_coded: bool,
}

impl Recipe {
    /// `rows` must be complete, and not empty. If they have frequencies, it learns what their
    /// copies would teach.
    pub fn learn(
        formula: &Formula,
        rows: &Rows,
        coding: Coding,
        context: &Context,
    ) -> Result<Recipe> {
        let rows = &observed(rows)?;
        let formula = learn_expressions(formula, rows)?;
        let mut encoders = Vec::new();
        for variable in &formula.variables {
            encoders.push(Encoder::learn(variable, rows, context).at(&variable.span)?);
        }
        let margins = Margins::learn(&formula, rows)?;
        Self::assemble(formula, encoders, coding, margins)
    }

    /// Lays out the columns of a formula that has learnt, given an encoder for each variable. It
    /// needs no rows.
    pub fn assemble(
        formula: Formula,
        encoders: Vec<Encoder>,
        coding: Coding,
        margins: Margins,
    ) -> Result<Recipe> {
        let count = formula.variables.len();
        let is_sound = |term: &Term| !term.is_empty() && term.iter().all(|&index| index < count);
        if encoders.len() != count || !formula.terms.iter().all(is_sound) {
            refuse!("the terms of {} do not match what it learnt", formula.text;
                "fit the model again");
        }
        let mut coder = Coder::new(coding, formula.intercept).beside(&margins);
        let terms = formula.terms.clone();
        let mut recipe = Self::with_no_columns(formula, encoders, coding);
        recipe.margins = margins;
        for term in &terms {
            recipe.add_term(term, &mut coder)?;
        }
        recipe.layout.levels = recipe.levels_to_eliminate().into();
        Ok(recipe)
    }

    fn with_no_columns(formula: Formula, encoders: Vec<Encoder>, coding: Coding) -> Recipe {
        Recipe {
            formula,
            encoders,
            coding,
            labels: vec!["Intercept".into()],
            term_slots: Vec::new(),
            layout: Layout {
                slots: 1,
                ..Layout::default()
            },
            pieces: Vec::new(),
            term_parts: Vec::new(),
            has_shared_factors: false,
            margins: Margins::default(),
        }
    }

    /// The other terms keep their columns, where in a formula without this one an interaction would
    /// take over its span.
    pub fn without_columns_of(&self, term: usize) -> Result<Recipe> {
        let encoders = self.encoders.clone();
        let mut recipe = Self::with_no_columns(self.formula.clone(), encoders, self.coding);
        recipe.has_shared_factors = self.has_shared_factors;
        recipe.margins = self.margins.clone();
        let mut term_parts = self.term_parts.clone();
        term_parts[term].clear();
        for (term, products) in self.formula.terms.iter().zip(term_parts) {
            recipe.add_products(term, products)?;
        }
        recipe.layout.levels = recipe.levels_to_eliminate().into();
        Ok(recipe)
    }

    fn add_term(&mut self, term: &Term, coder: &mut Coder) -> Result<()> {
        // Checked before coding, whose work doubles with each factor.
        if !coder.gives_one_column(term) {
            let width = |&variable: &usize| self.encoders[variable].width(Use::AllLevels) as f64;
            let cells: f64 = term.iter().map(width).product();
            self.check_width(cells - 1.0, term)?;
        }
        let has_factor = term.iter().any(|&variable| self.is_factor(variable));
        if has_factor && (term.len() > 1 || !self.formula.intercept) {
            self.has_shared_factors = true;
        }
        let products = coder.code(term, |variable| self.is_factor(variable));
        self.add_products(term, products)
    }

    fn add_products(&mut self, term: &Term, products: Vec<Vec<Part>>) -> Result<()> {
        let first_slot = self.layout.slots;
        for parts in &products {
            let width: usize = parts.iter().map(|&part| self.width(part)).product();
            self.check_width((self.layout.slots - 1 + width) as f64, term)?;
            self.add_piece(parts, width);
        }
        self.term_parts.push(products);
        self.term_slots.push(first_slot..self.layout.slots);
        Ok(())
    }

    fn check_width(&self, columns: f64, term: &Term) -> Result<()> {
        if columns <= MAX_COLUMNS as f64 {
            return Ok(());
        }
        let typed = self.formula.term_as_typed(term);
        let limit = grouped(MAX_COLUMNS);
        let error = error!("with {typed} the design would have more than {limit} columns";
            "cross fewer factors, or merge rare levels with lump()");
        Err(error.at(&self.formula.variables[term[0]].span))
    }

    fn add_piece(&mut self, parts: &[Part], width: usize) {
        let is_numeric = |part: &&Part| matches!(part.usage, Use::Numbers | Use::LevelNumber);
        let numeric_parts = parts.iter().filter(is_numeric);
        let strips: usize = numeric_parts.map(|&part| self.width(part)).product();
        // The baseline's rows then have an entry in every column, which no strip can hold.
        let sums_to_zero = parts.iter().any(|&part| self.sums_to_zero(part));
        let is_coded = width >= MIN_COLUMNS_PER_STRIP * strips && !sums_to_zero;
        let slots = self.layout.slots..self.layout.slots + width;
        if is_coded {
            self.layout.strips += strips;
        } else {
            self.layout.dense.extend(slots.clone());
        }
        self.layout.slots = slots.end;
        let labels = parts.iter().map(|&part| self.part_labels(part));
        let labels = all_products(labels, |a, b| format!("{a}:{b}"));
        self.labels.extend(labels);
        self.pieces.push(Piece {
            parts: parts.to_vec(),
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

    fn is_factor(&self, variable: usize) -> bool {
        self.levels(variable).is_some()
    }

    fn sums_to_zero(&self, part: Part) -> bool {
        let levels = self.levels(part.variable);
        part.usage == Use::Contrasts && levels.is_some_and(|levels| levels.sum_to_zero)
    }

    pub(super) fn width(&self, part: Part) -> usize {
        self.encoders[part.variable].width(part.usage)
    }

    fn part_labels(&self, part: Part) -> Vec<String> {
        let label = &self.formula.variables[part.variable].label;
        self.encoders[part.variable].labels(label, part.usage)
    }

    /// Whether a formula of only these terms would give them the columns that they have here.
    pub fn codes_alike(&self, terms: &[usize]) -> bool {
        if !self.has_shared_factors {
            return true;
        }
        let is_factor = |variable| self.is_factor(variable);
        let mut coder = Coder::new(Coding::Contrasts, self.formula.intercept).beside(&self.margins);
        for &term in terms {
            if coder.code(&self.formula.terms[term], is_factor) != self.term_parts[term] {
                return false;
            }
        }
        true
    }

    /// The slots of these terms, after the intercept's if there is one.
    pub fn slots_of(&self, terms: &[usize]) -> Vec<usize> {
        let mut slots = Vec::new();
        if self.formula.intercept {
            slots.push(0);
        }
        for &term in terms {
            slots.extend(self.term_slots[term].clone());
        }
        slots
    }

    /// The slots that have a coefficient: all, or all but the intercept's.
    pub fn coefficient_slots(&self) -> Range<usize> {
        usize::from(!self.formula.intercept)..self.layout.slots
    }

    /// The slots, ascending, that belong to the baseline of a factor coded with all its levels: in
    /// `post + t:post`, that of `t[true]:post[false]`.
    pub fn baseline_slots(&self) -> Vec<usize> {
        let mut slots = Vec::new();
        for piece in &self.pieces {
            let by_part = piece.parts.iter().map(|&part| self.baseline_columns(part));
            let is_baseline = all_products(by_part, |a, b| *a || *b);
            let marked = piece.slots.clone().zip(is_baseline);
            slots.extend(marked.filter_map(|(slot, is_baseline)| is_baseline.then_some(slot)));
        }
        slots
    }

    /// For each of a part's columns, whether it is a baseline's.
    fn baseline_columns(&self, part: Part) -> Vec<bool> {
        let mut columns = vec![false; self.width(part)];
        if let Some(levels) = self.levels(part.variable)
            && part.usage == Use::AllLevels
        {
            columns[levels.baseline] = true;
        }
        columns
    }

    /// "Baselines: Student = No.", if any factor has one.
    pub fn baseline_note(&self) -> Option<String> {
        let parts = self.pieces.iter().flat_map(|piece| &piece.parts);
        let contrasted: foldhash::HashSet<usize> = parts
            .filter(|part| part.usage == Use::Contrasts)
            .map(|part| part.variable)
            .collect();
        let mut baselines = Vec::new();
        for (index, variable) in self.formula.variables.iter().enumerate() {
            if let Some(levels) = self.levels(index)
                && contrasted.contains(&index)
            {
                baselines.push(describe_baseline(&variable.label, levels));
            }
        }
        match baselines.len() {
            0 => None,
            1 => Some(format!("Baseline: {}.", listed(baselines))),
            _ => Some(format!("Baselines: {}.", listed(baselines))),
        }
    }

    /// Each slot in powers of the original variables, where it can be multiplied out, and else as
    /// its label.
    pub fn polynomials(&self) -> Vec<Polynomial> {
        let mut polynomials = vec![Polynomial::from(1.0)];
        for piece in &self.pieces {
            let factors = piece.parts.iter().map(|&part| self.part_polynomials(part));
            polynomials.extend(all_products(factors, |a, b| a.clone() * b.clone()));
        }
        polynomials
    }

    fn part_polynomials(&self, part: Part) -> Vec<Polynomial> {
        let nodes = &self.formula.variables[part.variable].inputs;
        let inputs: Option<Vec<Polynomial>> = nodes.iter().map(Polynomial::of).collect();
        let expanded = match &self.encoders[part.variable] {
            Encoder::Number => inputs,
            Encoder::Basis(basis) => inputs.and_then(|inputs| basis.polynomials(&inputs)),
            Encoder::Factor(_) => None,
        };
        expanded.unwrap_or_else(|| {
            let labels = self.part_labels(part);
            labels.into_iter().map(Polynomial::symbol).collect()
        })
    }
}

/// Without the rows that stand for no observation, which must not add a level or widen a range.
fn observed(rows: &Rows) -> Result<Rows> {
    let Some(frequencies) = rows.frequencies() else {
        return Ok(rows.clone());
    };
    let observed = rows.filter(|position| frequencies[position] > 0.0);
    if observed.is_empty() {
        refuse!("every row has a frequency of zero"; "give some row a count above zero");
    }
    Ok(observed)
}

/// The formula with what its expressions take from `rows` fixed in them.
fn learn_expressions(formula: &Formula, rows: &Rows) -> Result<Formula> {
    let learn = |variable: &Variable| variable.learn(rows);
    Ok(Formula {
        response: formula.response.as_ref().map(learn).transpose()?,
        variables: formula.variables.iter().map(learn).collect::<Result<_>>()?,
        offsets: formula.offsets.iter().map(learn).collect::<Result<_>>()?,
        terms: formula.terms.clone(),
        intercept: formula.intercept,
        required: formula.required.clone(),
        parts: formula.parts.clone(),
        text: formula.text.clone(),
        notes: formula.notes.clone(),
    })
}

fn describe_baseline(label: &str, levels: &Levels) -> String {
    let name = &levels.names[levels.baseline];
    if levels.sum_to_zero {
        format!("{label} sums to zero with {name}")
    } else {
        format!("{label} = {name}")
    }
}

/// The product of every choice of one item from each list, the first list varying fastest.
pub(super) fn all_products<T>(
    mut lists: impl Iterator<Item = Vec<T>>,
    multiply: impl Fn(&T, &T) -> T,
) -> Vec<T> {
    let mut products = lists.next().unwrap_or_default();
    for list in lists {
        let earlier = std::mem::take(&mut products);
        for b in &list {
            products.extend(earlier.iter().map(|a| multiply(a, b)));
        }
    }
    products
}
