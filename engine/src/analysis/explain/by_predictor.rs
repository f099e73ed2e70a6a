//! Each predictor's effect, as the contrast of two made-up rows that differ only in it.

use super::change::{Change, Setting};
use super::form::{FunctionalForm, variables_using};
use super::probe::{Probe, landmarks, step_size, unit_step};
use super::sentence::{Account, Effect, Omission, Sentence};
use crate::analysis::marginal::{self, Scale, average_effects, weighted_sum};
use crate::analysis::typical::{Categories, Typical, equal_to, keep_dependences};
use crate::context::Context;
use crate::error::Result;
use crate::model::{Fit, InputSummary, Quantity};

// These three keep an explanation short enough to be read.
const MOST_PREDICTORS: usize = 60;
const MOST_SENTENCES_ON_LEVELS: usize = 12;
const MOST_PARTNERS: usize = 2;

/// `with_averages` adds each predictor's average effect on the response's own scale.
pub fn explain_predictors(fit: &Fit, with_averages: bool, context: &Context) -> Result<Account> {
    let mut typical = Typical::for_made_up_rows(fit, context)?;
    for predictor in &mut typical.predictors {
        if predictor.is_binary {
            make_two_groups(predictor);
        }
    }
    keep_dependences(&mut typical, fit, &[], context)?;
    let count = typical.predictors.len();
    let mut explainer = Explainer {
        fit,
        typical: &typical,
        with_averages,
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

fn make_two_groups(predictor: &mut InputSummary) {
    predictor.values = predictor.values.with_values(vec![0.0, 1.0]);
    predictor.is_categorical = true;
    // The median is a half where the groups are of one size.
    predictor.typical = predictor.typical.floor();
}

/// A predictor at a value other than its typical one.
#[derive(Clone, Copy)]
struct Condition {
    predictor: usize,
    value: f64,
}

struct Explainer<'a> {
    fit: &'a Fit,
    typical: &'a Typical,
    with_averages: bool,
    account: Account,
    /// Whether some effect depends on a predictor that its sentence does not name.
    uses_typical: bool,
    context: &'a Context,
}

impl Explainer<'_> {
    fn explain(&mut self, index: usize) -> Result<()> {
        let predictor = &self.typical.predictors[index];
        let variables = variables_using(self.fit.formula(), &predictor.name);
        if variables.is_empty() {
            return Ok(());
        }
        let is_margin = |&variable: &usize| self.fit.recipe().is_absorbed_margin(variable);
        if variables.iter().any(is_margin) || self.fit.formula().parts.absorbs(&predictor.name) {
            self.account
                .omissions
                .push(Omission::Absorbed(predictor.name.clone()));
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
        if let Some(categories) = Categories::of(self.fit, predictor) {
            return self.explain_levels(index, categories, &conditions);
        }
        for condition in conditions {
            let at = match condition {
                Some(condition) if condition.predictor == index => condition.value,
                _ => predictor.typical,
            };
            let mut probe = Probe::of_quantity(predictor, form, at);
            let is_stepped = form == FunctionalForm::Stepped;
            if is_stepped && self.measure(index, condition, &probe)?.estimate == 0.0 {
                // Any step lies beyond the quartiles.
                probe = Probe::of_range(predictor);
            }
            self.add(index, condition, probe)?;
        }
        if form != FunctionalForm::Stepped
            && let [slope] = &self.averages(predictor)?[..]
        {
            self.add_average(Effect {
                change: Change::Rate(unit_step(predictor)),
                quantity: times(slope.quantity, step_size(predictor)),
            });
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

    fn explain_levels(
        &mut self,
        index: usize,
        categories: Categories,
        conditions: &[Option<Condition>],
    ) -> Result<()> {
        let predictor = &self.typical.predictors[index];
        let mut levels = categories.values;
        let baseline = levels.remove(categories.baseline);
        let most_levels = (MOST_SENTENCES_ON_LEVELS / conditions.len()).max(1);
        let level_count = levels.len() + predictor.unlisted;
        if level_count > most_levels {
            self.account.omissions.push(Omission::Levels {
                predictor: predictor.name.clone(),
                count: level_count - most_levels,
            });
            levels.truncate(most_levels);
        }
        let averages = self.averages(predictor)?;
        for level in levels {
            let probe = || Probe::of_groups(predictor, baseline, level);
            for &condition in conditions {
                self.add(index, condition, probe())?;
            }
            if let Some(average) = averages.iter().find(|effect| effect.level == Some(level)) {
                self.add_average(Effect {
                    change: probe().change,
                    quantity: average.quantity,
                });
            }
        }
        Ok(())
    }

    fn add(&mut self, index: usize, condition: Option<Condition>, probe: Probe) -> Result<()> {
        let effect = Effect {
            quantity: self.measure(index, condition, &probe)?,
            change: probe.change,
        };
        self.account.sentences.push(Sentence {
            subject: self.typical.predictors[index].name.clone(),
            setting: condition.map(|condition| condition.setting(self.typical, index)),
            effect,
            average: None,
        });
        Ok(())
    }

    fn measure(
        &self,
        index: usize,
        condition: Option<Condition>,
        probe: &Probe,
    ) -> Result<Quantity> {
        let mut settings = Vec::new();
        if let Some(Condition { predictor, value }) = condition {
            settings.push((predictor, vec![value]));
        }
        settings.push((index, vec![probe.from, probe.to]));
        let rows = self.typical.rows(2, &settings)?;
        let weights = [-probe.factor, probe.factor];
        weighted_sum(self.fit, &rows, &weights, Scale::LINEAR, self.context)
    }

    fn averages(&self, predictor: &InputSummary) -> Result<Vec<marginal::Effect>> {
        if !self.with_averages {
            return Ok(Vec::new());
        }
        average_effects(self.fit, &predictor.name, &[], self.context)
    }

    /// It follows the sentences on the same change, which have said why if there is no estimate.
    fn add_average(&mut self, average: Effect) {
        if let Some(sentence) = self.account.sentences.last_mut()
            && !average.quantity.estimate.is_nan()
        {
            sentence.average = Some(average);
        }
    }
}

impl Condition {
    fn setting(self, typical: &Typical, explained: usize) -> Setting {
        let predictor = &typical.predictors[self.predictor];
        let value = equal_to(predictor, self.value);
        if predictor.is_categorical {
            Setting::Group(value)
        } else if self.predictor == explained {
            Setting::Near(value)
        } else {
            Setting::At(value)
        }
    }
}

fn times(quantity: Quantity, size: f64) -> Quantity {
    Quantity {
        estimate: quantity.estimate * size,
        se: quantity.se * size,
        ..quantity
    }
}
