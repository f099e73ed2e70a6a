//! The rows of words under the coefficients: what else is in each model, and how it was fitted.

use super::labels::Labels;
use super::ratios::Ratio;
use super::selection::Place;
use super::terms::{TermGroup, TermRow};
use crate::formula::{Formula, Grouping, RandomTerm};
use crate::model::{CovarianceKind, Fit, StandardErrors, Weights};
use foldhash::HashSet;

/// More terms than this that are not shown, factors apart, are only counted.
const MOST_NAMED_TERMS: usize = 5;

pub struct FactRow {
    pub label: String,
    /// One for each model; empty where it does not apply.
    pub words: Vec<String>,
}

impl FactRow {
    fn of(label: &str, models: &[&Fit], word: impl Fn(&Fit) -> Option<String>) -> Self {
        let words = models.iter().map(|model| word(model).unwrap_or_default());
        Self {
            label: label.to_owned(),
            words: words.collect(),
        }
    }

    /// The word, if it is the same for every model.
    pub fn shared(&self) -> Option<&str> {
        let first = &self.words[0];
        self.words.iter().all(|it| it == first).then_some(first)
    }
}

/// What the models allow for without showing a coefficient: "year effects: yes".
pub fn unlisted_terms(
    models: &[&Fit],
    groups: &[TermGroup],
    shown: &[Place],
    labels: &Labels,
) -> Vec<FactRow> {
    let shown: HashSet<Place> = shown.iter().copied().collect();
    let mut numeric = Vec::new();
    let mut factors = Vec::new();
    for (group, term) in groups.iter().enumerate() {
        let rows = (0..term.rows.len()).filter(|&row| !shown.contains(&Place { group, row }));
        let hidden: Vec<&TermRow> = rows.map(|row| &term.rows[row]).collect();
        if hidden.is_empty() || term.is_intercept() {
            continue;
        }
        let (list, ending) = match (term.has_factor, hidden.len() == term.rows.len()) {
            (true, true) => (&mut factors, " effects"),
            (true, false) => (&mut factors, ", other levels"),
            (false, true) => (&mut numeric, ""),
            (false, false) => (&mut numeric, ", the rest"),
        };
        list.push(FactRow {
            label: labels.of_term(term) + ending,
            words: yes_or_no(models, &hidden),
        });
    }
    if numeric.len() > MOST_NAMED_TERMS {
        numeric = vec![counts(&numeric)];
    }
    numeric.extend(factors);
    numeric
}

/// Whether each model has any of these coefficients. One that has none at all, as a tree, may use
/// the term all the same, and is left blank.
fn yes_or_no(models: &[&Fit], rows: &[&TermRow]) -> Vec<String> {
    let word = |model: usize| match models[model].coefficients() {
        None => "",
        Some(_) if rows.iter().any(|row| row.estimates[model].is_some()) => "yes",
        Some(_) => "no",
    };
    (0..models.len()).map(|model| word(model).into()).collect()
}

fn counts(rows: &[FactRow]) -> FactRow {
    let count = |model: usize| {
        if rows[0].words[model].is_empty() {
            return String::new();
        }
        let present = rows.iter().filter(|row| row.words[model] == "yes");
        present.count().to_string()
    };
    FactRow {
        label: "Other terms".into(),
        words: (0..rows[0].words.len()).map(count).collect(),
    }
}

/// The absorbed effects, the random ones and the instruments, where any model has them.
pub fn parts(models: &[&Fit], labels: &Labels) -> Vec<FactRow> {
    let mut groupings: Vec<&Grouping> = Vec::new();
    for grouping in models.iter().flat_map(|it| &it.formula().parts.absorbed) {
        if !groupings.iter().any(|known| known.is_same_as(grouping)) {
            groupings.push(grouping);
        }
    }
    let mut rows = Vec::new();
    for grouping in groupings {
        let keys = Vec::from_iter(grouping.keys.iter().map(|key| labels.of_variable(key)));
        rows.push(FactRow::of(
            &format!("{} absorbed", keys.join(":")),
            models,
            |model| {
                let has_it = model
                    .formula()
                    .parts
                    .absorbed
                    .iter()
                    .any(|it| it.is_same_as(grouping));
                Some(if has_it { "yes" } else { "no" }.into())
            },
        ));
    }
    let random = |model: &Fit| {
        let terms = model.formula().parts.random.iter().map(RandomTerm::typed);
        Some(Vec::from_iter(terms).join(" + "))
    };
    let instrumented = |model: &Fit| {
        let instruments = model.formula().parts.instruments.as_ref()?;
        Some(term_list(
            &model.formula().with_terms(&instruments.instrumented),
            labels,
        ))
    };
    let instruments = |model: &Fit| {
        Some(term_list(
            &model.formula().parts.instruments.as_ref()?.excluded,
            labels,
        ))
    };
    rows.push(FactRow::of("Random effects", models, random));
    rows.push(FactRow::of("Instrumented", models, instrumented));
    rows.push(FactRow::of("Instruments", models, instruments));
    rows.retain(|row| row.shared() != Some(""));
    rows
}

fn term_list(formula: &Formula, labels: &Labels) -> String {
    let label = |term| Vec::from_iter(formula.variables_of(term).map(|it| labels.of_variable(it)));
    Vec::from_iter(formula.terms.iter().map(|term| label(term).join(":"))).join(", ")
}

/// The response and the method, which need no row where the models share them.
pub fn subjects(models: &[&Fit], labels: &Labels) -> [FactRow; 2] {
    let response = |model: &Fit| {
        let scale = &model.predictor.response;
        let label = labels.of_variable(model.formula().response.as_ref()?);
        Some(scale.event_label().replacen(scale.label(), &label, 1))
    };
    [FactRow::of("Response", models, response), methods(models)]
}

/// Short, since the widest word sets a column's width. Weights have a row of their own.
fn methods(models: &[&Fit]) -> FactRow {
    let title = |model: &Fit| Some(model.title().replace("Weighted least", "Least"));
    let mut row = FactRow::of("Method", models, title);
    if row.shared().is_none() {
        for word in &mut row.words {
            *word = word.replace(" regression", "");
        }
    }
    row
}

/// Which models' estimates are ratios.
pub fn scales(ratios: &[Option<Ratio>]) -> FactRow {
    let word = |ratio: &Option<Ratio>| ratio.map_or("coefficients", Ratio::name).to_owned();
    FactRow {
        label: "Estimates".into(),
        words: ratios.iter().map(word).collect(),
    }
}

/// Those that apply to any of the models.
pub fn options(models: &[&Fit], labels: &Labels) -> Vec<FactRow> {
    let offset = |model: &Fit| {
        let offsets = model.formula().offsets.iter();
        let texts = offsets.map(|it| without_call(labels.of_variable(it)));
        let texts: Vec<String> = texts.collect();
        Some(texts.join(" + "))
    };
    let weights = |model: &Fit| match model.spec.roles.weights.as_ref()? {
        Weights::Given(variable) => Some(labels.of_variable(variable)),
        Weights::Estimated(_) => Some("estimated".to_owned()),
    };
    let trials = |model: &Fit| Some(labels.of_variable(model.spec.roles.trials.as_ref()?));
    let frequencies = |model: &Fit| Some(labels.of_variable(model.spec.roles.freq.as_ref()?));
    let clusters = |model: &Fit| match model.covariance()?.vcov() {
        CovarianceKind::Clustered { .. } => {
            let names = model.spec.roles.clusters().map(|it| labels.of_variable(it));
            Some(names.collect::<Vec<_>>().join(", "))
        }
        _ => None,
    };
    let mut rows = vec![
        FactRow::of("Offset", models, offset),
        FactRow::of("Trials", models, trials),
        FactRow::of("Weights", models, weights),
        FactRow::of("Frequencies", models, frequencies),
        FactRow::of("Standard errors", models, kind_of_errors),
        FactRow::of("Clustered by", models, clusters),
    ];
    rows.retain(|row| row.shared() != Some(""));
    rows
}

/// `log(t)` for `offset(log(t))`.
fn without_call(offset: String) -> String {
    let inside = offset
        .strip_prefix("offset(")
        .and_then(|it| it.strip_suffix(')'));
    inside.unwrap_or(&offset).to_owned()
}

fn kind_of_errors(model: &Fit) -> Option<String> {
    Some(match model.covariance()?.vcov() {
        CovarianceKind::Classic => "classic".into(),
        CovarianceKind::Quasi { .. } => "quasi".into(),
        CovarianceKind::Hc(hc) => StandardErrors::Hc(*hc).word().to_uppercase(),
        CovarianceKind::Hac { .. } => "HAC".into(),
        CovarianceKind::HendricksKoenker => "Hendricks–Koenker".into(),
        CovarianceKind::Clustered { .. } => "clustered".into(),
    })
}
