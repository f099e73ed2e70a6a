//! Each predictor's effect, as the contrast of two made-up rows that differ only in it.

use super::contrast::contrast;
use super::form::{FunctionalForm, variables_using};
use super::sentence::{Account, Change, Omission, Sentence};
use crate::analysis::typical::{Typical, equal_to, keep_dependences, levels, spell};
use crate::context::Context;
use crate::error::Result;
use crate::model::{Fit, InputSummary};
use crate::table::Kind;

// These four keep an explanation short enough to be read.
const MOST_PREDICTORS: usize = 60;
const MOST_SENTENCES_ON_LEVELS: usize = 12;
const MOST_PARTNERS: usize = 2;
const MOST_LANDMARKS: usize = 4;

/// A quartile is rounded to a power of ten that fits this often into the range, so it barely moves.
const ROUNDING_STEPS: f64 = 30.0;
/// The half-width of a central difference, as a share of the range. Near the cube root of a
/// double's precision, it balances curvature against rounding.
const DIFFERENCE_STEP: f64 = 1e-5;

pub fn explain_predictors(fit: &Fit, context: &Context) -> Result<Account> {
    let mut typical = Typical::for_made_up_rows(fit, context)?;
    keep_dependences(&mut typical, fit, &[], context)?;
    let count = typical.predictors.len();
    let mut explainer = Explainer {
        fit,
        typical: &typical,
        account: Account::default(),
        uses_typical: false,
        context,
    };
    for index in 0..count.min(MOST_PREDICTORS) {
        explainer.explain(index)?;
    }
    let mut account = explainer.account;
    if count > MOST_PREDICTORS {
        let omission = Omission::Predictors(count - MOST_PREDICTORS);
        account.omissions.push(omission);
    }
    if explainer.uses_typical && count > 1 {
        account.typical_values = Some(typical.describe(0..count));
    }
    Ok(account)
}

/// A predictor at a value other than its typical one.
#[derive(Clone, Copy)]
struct Condition {
    predictor: usize,
    value: f64,
}

/// Two values of a predictor to set against each other.
struct Probe {
    from: f64,
    to: f64,
    /// Scales the difference between them to that of `change`.
    factor: f64,
    change: Change,
}

struct Explainer<'a> {
    fit: &'a Fit,
    typical: &'a Typical,
    account: Account,
    /// Whether some effect depends on a predictor that its sentence does not name.
    uses_typical: bool,
    context: &'a Context,
}

impl Explainer<'_> {
    fn explain(&mut self, index: usize) -> Result<()> {
        let predictor = &self.typical.predictors[index];
        if variables_using(self.fit.formula(), &predictor.name).is_empty() {
            return Ok(());
        }
        let form = FunctionalForm::of(self.fit, &predictor.name);
        let mut depends_on = self.partners(index);
        let is_curved = form == FunctionalForm::Curved && !predictor.is_categorical;
        self.uses_typical |=
            depends_on.len() + usize::from(is_curved) > 1 || self.fit.coefficients().is_none();
        depends_on.truncate(MOST_PARTNERS);
        if is_curved {
            depends_on.insert(0, index);
        }
        let conditions = self.conditions(&depends_on);
        if predictor.is_categorical {
            return self.explain_levels(index, &conditions);
        }
        for condition in conditions {
            let at = match condition {
                Some(condition) if condition.predictor == index => condition.value,
                _ => predictor.typical,
            };
            self.add(index, condition, Probe::of_quantity(predictor, form, at))?;
        }
        Ok(())
    }

    /// The other predictors on which this one's effect depends.
    fn partners(&self, index: usize) -> Vec<usize> {
        let formula = self.fit.formula();
        let name_of = |index: usize| self.typical.predictors[index].name.as_str();
        let mut in_same_term = Vec::new();
        for term in &formula.terms {
            let names: Vec<&str> = term
                .iter()
                .flat_map(|&variable| formula.variables[variable].column_names())
                .collect();
            if names.contains(&name_of(index)) {
                in_same_term.extend(names);
            }
        }
        (0..self.typical.predictors.len())
            .filter(|&other| other != index && in_same_term.contains(&name_of(other)))
            .collect()
    }

    /// Each landmark of each of these predictors; without any, the one case of no condition.
    fn conditions(&self, predictors: &[usize]) -> Vec<Option<Condition>> {
        let mut conditions = Vec::new();
        for &predictor in predictors {
            for value in landmarks(&self.typical.predictors[predictor]) {
                conditions.push(Some(Condition { predictor, value }));
            }
        }
        if conditions.is_empty() {
            conditions.push(None);
        }
        conditions
    }

    fn explain_levels(&mut self, index: usize, conditions: &[Option<Condition>]) -> Result<()> {
        let predictor = &self.typical.predictors[index];
        let mut levels = levels(predictor).to_vec();
        let position = self.baseline_among(predictor, &levels).unwrap_or(0);
        let baseline = levels.remove(position);
        let most_levels = (MOST_SENTENCES_ON_LEVELS / conditions.len()).max(1);
        let level_count = levels.len() + predictor.unlisted;
        if level_count > most_levels {
            self.account.omissions.push(Omission::Levels {
                predictor: predictor.name.clone(),
                count: level_count - most_levels,
            });
            levels.truncate(most_levels);
        }
        for level in levels {
            for &condition in conditions {
                self.add(index, condition, Probe::between(predictor, baseline, level))?;
            }
        }
        Ok(())
    }

    /// The position of the level that the model's own coding measures from, if it has one.
    fn baseline_among(&self, predictor: &InputSummary, levels: &[f64]) -> Option<usize> {
        let recipe = self.fit.recipe();
        let learnt = variables_using(&recipe.formula, &predictor.name)
            .into_iter()
            .find_map(|variable| recipe.levels(variable))
            .filter(|learnt| !learnt.sum_to_zero)?;
        let baseline = &learnt.names[learnt.baseline];
        levels
            .iter()
            .position(|&level| predictor.values.spell(level).as_ref() == Some(baseline))
    }

    fn add(&mut self, index: usize, condition: Option<Condition>, probe: Probe) -> Result<()> {
        let mut settings = Vec::new();
        if let Some(Condition { predictor, value }) = condition {
            settings.push((predictor, vec![value]));
        }
        settings.push((index, vec![probe.from, probe.to]));
        let rows = self.typical.rows(2, &settings)?;
        let sentence = Sentence {
            subject: self.typical.predictors[index].name.clone(),
            condition: condition.map(|condition| condition.words(self.typical)),
            change: probe.change,
            effect: contrast(self.fit, &rows, probe.factor, self.context)?,
        };
        self.account.sentences.push(sentence);
        Ok(())
    }
}

impl Condition {
    fn words(self, typical: &Typical) -> String {
        let predictor = &typical.predictors[self.predictor];
        format!("{} is {}", predictor.name, spell(predictor, self.value))
    }
}

impl Probe {
    fn between(predictor: &InputSummary, from: f64, to: f64) -> Self {
        Self {
            from,
            to,
            factor: 1.0,
            change: Change::Instead {
                case: equal_to(predictor, to),
                other: spell(predictor, from),
            },
        }
    }

    fn of_quantity(predictor: &InputSummary, form: FunctionalForm, at: f64) -> Self {
        let (low, high) = predictor.range();
        match form {
            FunctionalForm::Straight => {
                let width = (high - low).max(1.0);
                Self::slope(predictor, at, at + width, width)
            }
            FunctionalForm::Curved => {
                let step = DIFFERENCE_STEP * (high - low);
                let from = (at - step).max(low);
                let to = (at + step).min(high);
                Self::slope(predictor, from, to, to - from)
            }
            FunctionalForm::Logarithm => Self {
                from: at,
                to: 1.1 * at,
                factor: 1.0,
                change: Change::TenPercent(predictor.name.clone()),
            },
            FunctionalForm::Stepped => match landmarks(predictor)[..] {
                [first, .., last] => Self::between(predictor, first, last),
                _ => Self::between(predictor, low, high),
            },
        }
    }

    /// The change for each unit, measured between two values that are `distance` apart.
    fn slope(predictor: &InputSummary, from: f64, to: f64, distance: f64) -> Self {
        let (low, high) = predictor.range();
        // A unit that is wider than all the data would describe a change that nobody saw.
        let unit = if high > low && high - low < 1.0 {
            power_of_ten_below(high - low)
        } else {
            1.0
        };
        Self {
            from,
            to,
            factor: unit / distance,
            change: Change::Step {
                size: unit,
                name: predictor.name.clone(),
                is_date: predictor.values.kind == Kind::Date,
            },
        }
    }
}

/// A predictor's quartiles, or its first few categories.
fn landmarks(predictor: &InputSummary) -> Vec<f64> {
    let mut values = if predictor.is_categorical {
        levels(predictor).to_vec()
    } else {
        rounded_quartiles(predictor)
    };
    values.dedup();
    values.truncate(MOST_LANDMARKS);
    values
}

/// Round values read better, and the sentence is then about just the value that it names.
fn rounded_quartiles(predictor: &InputSummary) -> Vec<f64> {
    let mut quartiles = predictor.quartiles().unwrap_or_default().to_vec();
    let (low, high) = predictor.range();
    if high > low {
        let unit = power_of_ten_below((high - low) / ROUNDING_STEPS);
        for value in &mut quartiles {
            *value = ((*value / unit).round() * unit).clamp(low, high);
        }
    }
    quartiles
}

fn power_of_ten_below(value: f64) -> f64 {
    10f64.powf(value.log10().floor())
}
