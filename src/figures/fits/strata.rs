//! The parts of a model's rows that get a colour or a panel, and where their curves are taken.

use super::axes::training_values;
use crate::analysis::typical::{Categories, Typical, equal_to, spell};
use crate::error::Result;
use crate::figures::groups::{Group, common, groups_of, require_few_values};
use crate::formula::Variable;
use crate::model::{Fit, Units};
use crate::numeric::stats::{median, sorted};
use crate::table::{Rows, Table, Vector};
use crate::words::listed;
use std::sync::Arc;

/// A model, with the options that are bound to its own rows.
pub struct Subject {
    pub name: String,
    pub fit: Arc<Fit>,
    pub units: Units,
    pub by: Option<Variable>,
    pub facet: Option<Variable>,
}

#[derive(Clone, Default)]
pub struct Stratum {
    /// Empty for all the rows.
    pub name: String,
    /// The key's value.
    pub level: String,
    /// In the sample, ascending; a model from a file has none.
    pub positions: Vec<u32>,
    /// Predictors by position, each with its value here.
    pub settings: Vec<(usize, f64)>,
    /// The columns that say whose absorbed or random effects apply.
    keys: Vec<(String, Vector)>,
}

impl Stratum {
    pub fn whole(fit: &Fit) -> Self {
        let count = fit.sample().map_or(0, |sample| sample.rows.len());
        Self {
            positions: (0..count as u32).collect(),
            ..Self::default()
        }
    }

    /// Its part in a facet.
    pub fn within(&self, facet: &Self) -> Self {
        Self {
            name: self.name.clone(),
            level: self.level.clone(),
            positions: common(&self.positions, &facet.positions),
            settings: [&self.settings[..], &facet.settings].concat(),
            keys: [&self.keys[..], &facet.keys].concat(),
        }
    }

    pub fn set_predictors(&self) -> impl Iterator<Item = usize> {
        self.settings.iter().map(|&(predictor, _)| predictor)
    }

    /// Whether the model's predictions know of it.
    pub fn moves_predictions(&self) -> bool {
        !self.settings.is_empty() || !self.keys.is_empty()
    }

    /// Whether its predictions have the effects of its rows' own groups, if the model has any.
    pub fn has_own_effects(&self, fit: &Fit) -> bool {
        let is_known = |name: &&str| self.keys.iter().any(|(key, _)| key == name);
        grouping_columns(fit).iter().all(is_known)
    }

    /// Made-up rows, in which the `varied` predictors take these values, all as many.
    pub fn rows(&self, typical: &Typical, varied: &[(usize, Vec<f64>)]) -> Result<Rows> {
        let own = self.settings.iter().map(|&(at, value)| (at, vec![value]));
        let settings: Vec<_> = own.chain(varied.iter().cloned()).collect();
        let mut table = typical.rows(varied[0].1.len(), &settings)?.table;
        for (name, value) in &self.keys {
            if !table.has(name) {
                table = table.with_column(name, value.stretched(table.height())?)?;
            }
        }
        Ok(Rows::all(&table))
    }
}

/// Divides a model's rows.
pub struct Divider<'a> {
    pub fit: &'a Fit,
    pub typical: &'a Typical,
    /// The predictors that the figure runs along, which no stratum sets.
    pub varied: &'a [usize],
}

impl Divider<'_> {
    /// At most `most` of them; without a key, just the whole.
    pub fn strata(&self, key: Option<&Variable>, most: usize) -> Result<Vec<Stratum>> {
        let Some(key) = key else {
            return Ok(vec![Stratum::whole(self.fit)]);
        };
        let name = key.node().column_name();
        let predictor = name.and_then(|name| self.typical.position(name).ok());
        if let Some(index) = predictor.filter(|index| !self.varied.contains(index))
            && let Some(Categories { values, .. }) = self.categories(index)
        {
            require_few_values(&key.label, values.len(), most)?;
            return self.of_factor(index, &values);
        }
        let rows = &self.fit.sample()?.rows;
        let values = key.learn(rows)?.node().per_row(rows)?;
        self.of_groups(key, groups_of(&(key.label.clone(), values), most)?)
    }

    fn categories(&self, predictor: usize) -> Option<Categories> {
        Categories::of(self.fit, &self.typical.predictors[predictor])
    }

    /// One for each of these levels.
    pub fn of_factor(&self, predictor: usize, levels: &[f64]) -> Result<Vec<Stratum>> {
        let input = &self.typical.predictors[predictor];
        let own = match self.fit.has_rows() {
            true => training_values(self.fit, predictor)?,
            false => Vector::numbers([]),
        };
        let stratum = |&level: &f64| Stratum {
            name: equal_to(input, level),
            level: spell(input, level),
            positions: (0..own.len() as u32)
                .filter(|&at| own.values()[at as usize] == level)
                .collect(),
            settings: vec![(predictor, level)],
            keys: Vec::new(),
        };
        Ok(levels.iter().map(stratum).collect())
    }

    /// Each sets the predictors that the key is made of, and those that it determines.
    fn of_groups(&self, key: &Variable, groups: Vec<Group>) -> Result<Vec<Stratum>> {
        let stratum = |Group { level, name, rows }| Stratum {
            name,
            level,
            positions: rows,
            ..Stratum::default()
        };
        let mut strata: Vec<Stratum> = groups.into_iter().map(stratum).collect();
        let mut at_medians = Vec::new();
        for (index, input) in self.typical.predictors.iter().enumerate() {
            let values = training_values(self.fit, index)?;
            let is_determined = is_constant_in(&strata, &values);
            let is_used = key.column_names().contains(&&input.name[..]);
            if self.varied.contains(&index) || !(is_used || is_determined) {
                continue;
            }
            at_medians.extend((!is_determined).then_some(index));
            for stratum in &mut strata {
                let middle = middle(&values, &stratum.positions, input.is_categorical);
                stratum.settings.push((index, middle));
            }
        }
        for stratum in strata.iter_mut().filter(|_| !at_medians.is_empty()) {
            let held = stratum
                .settings
                .iter()
                .filter(|it| at_medians.contains(&it.0));
            let held = held.map(|&(index, value)| equal_to(&self.typical.predictors[index], value));
            stratum.name = format!("{}, at {}", stratum.level, listed(held));
        }
        self.add_grouping_keys(&mut strata)?;
        Ok(strata)
    }

    fn add_grouping_keys(&self, strata: &mut [Stratum]) -> Result<()> {
        let rows = &self.fit.sample()?.rows;
        for name in grouping_columns(self.fit) {
            let values = rows.table.column(name).map(|column| rows.gather(&column));
            let Some(values) = values.filter(|values| is_constant_in(strata, values)) else {
                continue;
            };
            for stratum in strata.iter_mut() {
                let value = values.element(stratum.positions[0] as usize);
                stratum.keys.push((name.to_owned(), value));
            }
        }
        Ok(())
    }

    /// The rows of another table that have a stratum's value of the key.
    pub fn members(&self, key: &Variable, stratum: &Stratum, table: &Table) -> Result<Vec<u32>> {
        let key = match self.fit.sample() {
            Ok(sample) => key.learn(&sample.rows)?,
            Err(_) => key.clone(),
        };
        let values = key.node().per_row(&Rows::all(table))?;
        let belongs = |row: &u32| values.label(*row as usize).as_ref() == Some(&stratum.level);
        Ok((0..table.height() as u32).filter(belongs).collect())
    }
}

fn grouping_columns(fit: &Fit) -> Vec<&str> {
    let effects = fit.predictor.group_effects.iter();
    let keys = effects.flat_map(|it| &it.levels.grouping.keys);
    keys.flat_map(Variable::column_names).collect()
}

fn is_constant_in(strata: &[Stratum], values: &Vector) -> bool {
    let value = |position: &u32| values.values()[*position as usize];
    let is_constant = |it: &Stratum| {
        it.positions
            .iter()
            .all(|at| value(at) == value(&it.positions[0]))
    };
    strata.iter().all(is_constant)
}

/// The median; of categories, one that occurs.
fn middle(values: &Vector, positions: &[u32], is_categorical: bool) -> f64 {
    let own = positions.iter().map(|&at| values.values()[at as usize]);
    let own: Vec<f64> = own.filter(|value| !value.is_nan()).collect();
    match is_categorical {
        true => sorted(&own).get(own.len() / 2).copied().unwrap_or(f64::NAN),
        false => median(&own),
    }
}
