//! The models' coefficients, lined up.

use crate::formula::{Recipe, SlotPart, Variable};
use crate::model::{CoefficientRow, Fit, Quantity};
use foldhash::{HashMap, HashMapExt};

/// A term that any of the models has.
pub struct TermGroup<'a> {
    pub label: String,
    /// Empty for the intercept.
    pub variables: Vec<&'a Variable>,
    pub has_factor: bool,
    pub is_too_long_to_list: bool,
    /// For each model, the term's place in its formula.
    pub positions: Vec<Option<usize>>,
    pub rows: Vec<TermRow<'a>>,
}

/// A coefficient that any of the models has.
pub struct TermRow<'a> {
    pub label: &'a str,
    pub parts: Vec<Factor<'a>>,
    /// One for each model; `None` where it has no such coefficient.
    pub estimates: Vec<Option<Estimate>>,
}

/// One of those whose product a coefficient's column is.
pub struct Factor<'a> {
    pub variable: &'a Variable,
    pub is_categorical: bool,
    /// A level, or a column of a basis.
    pub column: Option<String>,
}

#[derive(Clone, Copy)]
pub struct Estimate {
    pub quantity: Quantity,
    pub lower: f64,
    pub upper: f64,
    pub depends_on_aliased: bool,
}

impl Estimate {
    fn of(row: &CoefficientRow) -> Self {
        Self {
            quantity: row.quantity,
            lower: row.lower,
            upper: row.upper,
            depends_on_aliased: row.depends_on_aliased,
        }
    }
}

impl<'a> Factor<'a> {
    fn of(part: &SlotPart, recipe: &'a Recipe) -> Self {
        Self {
            variable: &recipe.formula.variables[part.variable],
            is_categorical: recipe.levels(part.variable).is_some(),
            column: part.column.clone(),
        }
    }

    pub fn label(&self) -> String {
        match &self.column {
            Some(column) => format!("{}[{column}]", self.variable.label),
            None => self.variable.label.clone(),
        }
    }
}

impl TermGroup<'_> {
    pub fn is_intercept(&self) -> bool {
        self.variables.is_empty()
    }

    /// Its coefficients then mean nothing one by one.
    pub fn is_smooth(&self) -> bool {
        let mut variables = self.variables.iter();
        variables.any(|variable| variable.shape.as_smooth().is_some())
    }
}

/// The same for `a:b` as for `b:a`.
fn key(labels: impl Iterator<Item = String>) -> Vec<String> {
    let mut key: Vec<String> = labels.collect();
    key.sort();
    key
}

struct Lineup<'a> {
    model_count: usize,
    groups: Vec<TermGroup<'a>>,
    group_places: HashMap<Vec<String>, usize>,
    /// By group and key.
    row_places: HashMap<(usize, Vec<String>), usize>,
}

/// In order of first appearance, with each term's coefficients together.
pub fn line_up<'a>(models: &[&'a Fit]) -> Vec<TermGroup<'a>> {
    let mut lineup = Lineup {
        model_count: models.len(),
        groups: Vec::new(),
        group_places: HashMap::new(),
        row_places: HashMap::new(),
    };
    for (index, model) in models.iter().enumerate() {
        lineup.add(index, model);
    }
    lineup.groups
}

impl<'a> Lineup<'a> {
    fn add(&mut self, index: usize, model: &'a Fit) {
        let Some(table) = model.coefficient_table() else {
            return;
        };
        let recipe = model.recipe();
        let slot_parts = recipe.slot_parts();
        for row in &table.rows {
            let term = (row.slot > 0).then(|| {
                let term_slots = &recipe.term_slots;
                term_slots.partition_point(|slots| slots.end <= row.slot)
            });
            let group = self.group(model, term);
            self.groups[group].positions[index] = term;
            let parts = slot_parts[row.slot].iter();
            let parts = parts.map(|part| Factor::of(part, recipe)).collect();
            self.row(group, row.label, parts).estimates[index] = Some(Estimate::of(row));
        }
    }

    /// The place of a term, or with `None` the intercept's.
    fn group(&mut self, model: &'a Fit, term: Option<usize>) -> usize {
        let formula = model.formula();
        let indices = term.map_or(&[][..], |term| &formula.terms[term]);
        let variables: Vec<&Variable> = indices.iter().map(|&it| &formula.variables[it]).collect();
        let key = key(variables.iter().map(|variable| variable.label.clone()));
        let place = *self.group_places.entry(key).or_insert(self.groups.len());
        if place == self.groups.len() {
            let label = term.map(|term| formula.term_label(&formula.terms[term]));
            self.groups.push(TermGroup {
                label: label.unwrap_or_else(|| model.recipe().labels[0].clone()),
                variables,
                has_factor: false,
                is_too_long_to_list: false,
                positions: vec![None; self.model_count],
                rows: Vec::new(),
            });
        }
        if let Some(term) = term {
            self.groups[place].has_factor |= model.has_factor_in(term);
            self.groups[place].is_too_long_to_list |= model.is_too_long_to_list(term);
        }
        place
    }

    fn row(&mut self, group: usize, label: &'a str, parts: Vec<Factor<'a>>) -> &mut TermRow<'a> {
        let rows = &mut self.groups[group].rows;
        let key = (group, key(parts.iter().map(Factor::label)));
        let place = *self.row_places.entry(key).or_insert(rows.len());
        if place == rows.len() {
            rows.push(TermRow {
                label,
                parts,
                estimates: vec![None; self.model_count],
            });
        }
        &mut rows[place]
    }
}
