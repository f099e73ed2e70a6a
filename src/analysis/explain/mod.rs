//! What a model says, in sentences. Each is about a predictor, not a coefficient, so that "holding the others fixed" is
//! true with interactions and polynomials too.

mod contrast;

use super::typical::{Predictor, Typical};
use crate::error::Result;
use crate::expr::polynomial::Polynomial;
use crate::formula::{Encoder, Variable};
use crate::model::{Model, Value};
use crate::numeric::stats::quantiles;
use crate::report::{Block, Report};
use crate::table::{Kind, Table, Vector};
use crate::words::{counted, num, percent};
use contrast::{Effect, Scale, contrast};

/// Other predictors' values, and the words for them.
struct Setting {
    values: Vec<(usize, f64)>,
    words: String,
}

/// How a numeric predictor enters the model.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Entry {
    Straight,
    Logarithm,
    Curved,
    /// In steps, or in a model with no slopes.
    Stepped,
}

struct Explainer<'a> {
    model: &'a dyn Model,
    typical: Typical,
    scale: Scale,
    /// Predictor, sentence and effect.
    lines: Vec<(String, String, Effect)>,
    notes: Vec<String>,
    uses_typical: bool,
}

pub fn explain(model: &dyn Model) -> Result<Value> {
    const MOST_PREDICTORS: usize = 60;
    let is_ordered = model
        .formula()
        .variables
        .iter()
        .any(|variable| variable.inputs.iter().any(|input| input.uses_order()));
    let typical = if is_ordered && model.coefficients().is_some() {
        Typical {
            predictors: Vec::new(),
        }
    } else {
        Typical::for_made_up_rows(model)?
    };
    let count = typical.predictors.len();
    let mut explainer = Explainer {
        model,
        typical,
        scale: Scale::of(model),
        lines: Vec::new(),
        notes: Vec::new(),
        uses_typical: false,
    };
    if is_ordered {
        explainer.by_column();
    }
    (0..count.min(MOST_PREDICTORS)).try_for_each(|predictor| explainer.predictor(predictor))?;
    let Explainer {
        lines,
        mut notes,
        scale,
        typical,
        uses_typical,
        ..
    } = explainer;
    let mut report = Report::titled(format!("What the model says: {}", model.formula().text));
    report = report.text(if lines.is_empty() {
        "It has no predictors, and predicts the same for every row."
    } else {
        "Each sentence holds the other predictors fixed."
    });
    for group in lines.chunk_by(|a, b| a.0 == b.0) {
        report = report.with(Block::List(
            group[0].0.clone(),
            group
                .iter()
                .map(|(_, sentence, _)| sentence.clone())
                .collect(),
        ));
    }
    notes.extend((count > MOST_PREDICTORS).then(|| {
        format!(
            "{} not explained here.",
            counted(count - MOST_PREDICTORS, "further predictor")
        )
    }));
    notes.extend((uses_typical && count > 1).then(|| {
        format!(
            "Unless a sentence says otherwise, the others are at typical values: {}.",
            typical.describe(0..count)
        )
    }));
    let level = model
        .coefficients()
        .and_then(|own| own.uncertainty.as_ref())
        .filter(|own| own.df > 0.0)
        .map(|own| own.level);
    notes.extend(
        level.map(|level| format!("In brackets: the {} confidence interval.", percent(level))),
    );
    notes.push(
        "These are associations in the data. They do not show that one thing causes another."
            .into(),
    );
    let figure = |read: fn(&Effect) -> f64| {
        Vector::numbers(
            lines
                .iter()
                .map(|(.., effect)| scale.reported(read(effect))),
        )
    };
    let table = Table::new([
        ("predictor", Vector::texts(lines.iter().map(|line| &line.0))),
        ("estimate", figure(|effect| effect.estimate)),
        ("lower", figure(|effect| effect.estimate - effect.margin)),
        ("upper", figure(|effect| effect.estimate + effect.margin)),
        ("sentence", Vector::texts(lines.iter().map(|line| &line.1))),
    ])?;
    Ok(Value::from(table).shown_as(report.notes(notes)))
}

impl Explainer<'_> {
    /// The model's variables that use a predictor, each with its position.
    fn variables_using<'s>(&'s self, name: &'s str) -> impl Iterator<Item = (usize, &'s Variable)> {
        self.model
            .formula()
            .variables
            .iter()
            .enumerate()
            .filter(move |(_, variable)| variable.column_names().contains(&name))
    }

    /// The other predictors on which this one's effect depends.
    fn partners(&self, index: usize) -> Vec<usize> {
        let (formula, predictors) = (self.model.formula(), &self.typical.predictors);
        let names_in = |term: &Vec<usize>| {
            term.iter()
                .flat_map(|&variable| formula.variables[variable].column_names())
                .collect::<Vec<_>>()
        };
        let together: Vec<&str> = formula
            .terms
            .iter()
            .map(names_in)
            .filter(|names| names.contains(&&predictors[index].name[..]))
            .flatten()
            .collect();
        (0..predictors.len())
            .filter(|&other| other != index && together.contains(&&predictors[other].name[..]))
            .collect()
    }

    fn entry(&self, name: &str) -> Entry {
        let recipe = &self.model.training().recipe;
        let is_line = |node: &crate::expr::Node| {
            Polynomial::of(node).is_some_and(|own| {
                own.as_line()
                    .is_some_and(|(symbol, ..)| symbol == crate::syntax::name_as_typed(name))
            })
        };
        let of_variable = |(index, variable): (usize, &Variable)| match (
            &recipe.encoders[index],
            variable.node(),
        ) {
            (Encoder::Factor(_), _) => Entry::Stepped,
            (_, node)
                if node.any(&|node| {
                    matches!(
                        node.function_name(),
                        Some(
                            "floor"
                                | "ceil"
                                | "round"
                                | "year"
                                | "month"
                                | "weekday"
                                | "ifelse"
                                | "is_na"
                        )
                    )
                }) =>
            {
                Entry::Stepped
            }
            (Encoder::Number, node) if is_line(node) => Entry::Straight,
            (Encoder::Number, node)
                if matches!(node.function_name(), Some("log" | "log2" | "log10"))
                    && node.children[0].column_name().is_some() =>
            {
                Entry::Logarithm
            }
            _ => Entry::Curved,
        };
        let entries: Vec<Entry> = self.variables_using(name).map(of_variable).collect();
        match entries[..] {
            _ if self.model.coefficients().is_none() || entries.contains(&Entry::Stepped) => {
                Entry::Stepped
            }
            [only] => only,
            _ => Entry::Curved,
        }
    }

    /// A predictor's quartiles, or its first few categories.
    fn landmarks(&self, index: usize) -> Vec<f64> {
        let predictor = &self.typical.predictors[index];
        let mut values = if predictor.is_categorical {
            predictor.levels()
        } else {
            quantiles(&predictor.values.present(), &[0.25, 0.5, 0.75])
        };
        if !predictor.is_categorical {
            // Round values read better, and the sentence is then about just the value that it names.
            let (low, high) = predictor.range();
            let unit = 10f64.powf(((high - low) / 30.0).log10().floor());
            values
                .iter_mut()
                .filter(|_| high > low)
                .for_each(|value| *value = ((*value / unit).round() * unit).clamp(low, high));
        }
        values.dedup();
        values.truncate(4);
        values
    }

    fn settings_of(&self, index: usize) -> Vec<Setting> {
        let predictor = &self.typical.predictors[index];
        self.landmarks(index)
            .into_iter()
            .map(|value| Setting {
                values: vec![(index, value)],
                words: format!("Where {} is {}, ", predictor.name, predictor.spell(value)),
            })
            .collect()
    }

    fn predictor(&mut self, index: usize) -> Result<()> {
        let Predictor {
            name,
            is_categorical,
            ..
        } = &self.typical.predictors[index];
        if self.variables_using(name).next().is_none() {
            return Ok(());
        }
        let (partners, entry) = (self.partners(index), self.entry(name));
        let mut settings: Vec<Setting> = partners
            .iter()
            .take(2)
            .flat_map(|&partner| self.settings_of(partner))
            .collect();
        if entry == Entry::Curved && !is_categorical {
            settings.splice(..0, self.settings_of(index));
        }
        if settings.is_empty() {
            settings.push(Setting {
                values: Vec::new(),
                words: String::new(),
            });
        }
        self.uses_typical |=
            partners.len() + usize::from(entry == Entry::Curved && !is_categorical) > 1
                || self.model.coefficients().is_none();
        match is_categorical {
            true => self.categories(index, &settings),
            false => settings
                .iter()
                .try_for_each(|setting| self.quantity(index, entry, setting)),
        }
    }

    fn add(
        &mut self,
        index: usize,
        setting: &Setting,
        change: &str,
        ends: [f64; 2],
        factor: f64,
    ) -> Result<()> {
        let fixed = setting
            .values
            .iter()
            .map(|&(other, value)| (other, vec![value]));
        let rows = self.typical.rows(
            2,
            &fixed.chain([(index, ends.to_vec())]).collect::<Vec<_>>(),
        )?;
        let effect = contrast(self.model, &rows, factor)?;
        let mut sentence = format!("{}{change} {}.", setting.words, self.scale.words(&effect));
        // A name keeps its own letter case; only rgs's words get a capital.
        if sentence.starts_with("each ") || sentence.starts_with("a ") {
            sentence[..1].make_ascii_uppercase();
        }
        self.lines.push((
            self.typical.predictors[index].name.clone(),
            sentence,
            effect,
        ));
        Ok(())
    }

    fn categories(&mut self, index: usize, settings: &[Setting]) -> Result<()> {
        const MOST_SENTENCES: usize = 12;
        let predictor = &self.typical.predictors[index];
        let learnt = self
            .variables_using(&predictor.name)
            .find_map(|(variable, _)| self.model.training().recipe.levels(variable))
            .filter(|levels| !levels.sum_to_zero);
        let mut levels = predictor.levels();
        let place = levels.iter().position(|&level| {
            learnt.is_some_and(|own| {
                predictor.values.spell(level).as_ref() == Some(&own.names[own.baseline])
            })
        });
        let base = levels.remove(place.unwrap_or(0));
        let shown = (MOST_SENTENCES / settings.len())
            .clamp(1, levels.len().max(1))
            .min(levels.len());
        self.notes.extend((shown < levels.len()).then(|| {
            format!(
                "{} has {} not explained here.",
                predictor.name,
                counted(levels.len() - shown, "further level")
            )
        }));
        let changes: Vec<String> = levels[..shown]
            .iter()
            .map(|&level| {
                format!(
                    "{} = {} rather than {}",
                    predictor.name,
                    predictor.spell(level),
                    predictor.spell(base)
                )
            })
            .collect();
        for (level, change) in levels.into_iter().zip(changes) {
            settings
                .iter()
                .try_for_each(|setting| self.add(index, setting, &change, [base, level], 1.0))?;
        }
        Ok(())
    }

    fn quantity(&mut self, index: usize, entry: Entry, setting: &Setting) -> Result<()> {
        let predictor = &self.typical.predictors[index];
        let (name, (low, high)) = (&predictor.name, predictor.range());
        let at = setting
            .values
            .iter()
            .find(|(own, _)| *own == index)
            .map_or(predictor.typical, |(_, value)| *value);
        // A unit that is wider than all the data would describe a change that nobody saw.
        let unit = if high - low < 1.0 && high > low {
            10f64.powf((high - low).log10().floor())
        } else {
            1.0
        };
        let each = format!(
            "each {} more {}{name}",
            num(unit),
            if predictor.values.kind == Kind::Date {
                "day in "
            } else {
                "in "
            }
        );
        match entry {
            Entry::Straight => {
                let step = (high - low).max(1.0);
                self.add(index, setting, &each, [at, at + step], unit / step)
            }
            Entry::Logarithm => self.add(
                index,
                setting,
                &format!("a 10% higher {name}"),
                [at, 1.1 * at],
                1.0,
            ),
            Entry::Curved => {
                let step = 1e-5 * (high - low);
                let ends = [(at - step).max(low), (at + step).min(high)];
                self.add(index, setting, &each, ends, unit / (ends[1] - ends[0]))
            }
            Entry::Stepped => {
                let quartiles = self.landmarks(index);
                let ends = if quartiles.len() > 1 {
                    [quartiles[0], quartiles[quartiles.len() - 1]]
                } else {
                    [low, high]
                };
                let change = format!(
                    "{name} = {} rather than {}",
                    predictor.spell(ends[1]),
                    predictor.spell(ends[0])
                );
                self.add(index, setting, &change, ends, 1.0)
            }
        }
    }

    /// With `lag` and the like no row can be made up, so the main effects' own columns are explained.
    fn by_column(&mut self) {
        let (recipe, Some(coefficients)) =
            (&self.model.training().recipe, self.model.coefficients())
        else {
            return;
        };
        let (errors, critical) = (
            coefficients.standard_errors(),
            coefficients
                .uncertainty
                .as_ref()
                .map_or(f64::NAN, |own| own.critical()),
        );
        for (term, slots) in recipe.formula.terms.iter().zip(&recipe.term_slots) {
            let is_shared = recipe
                .formula
                .terms
                .iter()
                .any(|other| other != term && other.contains(&term[0]));
            if term.len() > 1 || is_shared || matches!(recipe.encoders[term[0]], Encoder::Basis(_))
            {
                self.notes.push(format!(
                    "{} is not explained here: derive the lagged columns first, and fit on those.",
                    recipe.formula.term_label(term)
                ));
                continue;
            }
            for slot in slots.clone() {
                let effect = Effect {
                    estimate: coefficients.estimates[slot],
                    margin: errors
                        .as_ref()
                        .map_or(f64::NAN, |errors| critical * errors[slot]),
                };
                let change = if recipe.levels(term[0]).is_some() {
                    format!("{} rather than the baseline", recipe.labels[slot])
                } else {
                    format!("Each 1 more in {}", recipe.labels[slot])
                };
                self.lines.push((
                    recipe.formula.term_label(term),
                    format!("{change} {}.", self.scale.words(&effect)),
                    effect,
                ));
            }
        }
    }
}
