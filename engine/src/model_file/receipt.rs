//! What saving a model says of its file.

use crate::model::Fit;
use crate::stored::Remarks;
use crate::syntax::name_as_typed;
use crate::words::{counted, listed};

pub fn sentences(fit: &Fit, remarks: &Remarks) -> Vec<String> {
    let mut sentences = Vec::new();
    match &remarks.rows {
        Some(sentence) => sentences.push(sentence.clone()),
        None => sentences.push("It holds no rows of the data.".into()),
    }
    let groupings = fit.predictor.group_effects.iter();
    let mut groupings = Vec::from_iter(groupings.map(|it| it.levels.grouping.typed()));
    groupings.dedup();
    if !groupings.is_empty() {
        let groupings = listed(groupings);
        sentences.push(format!(
            "It holds the label and the effect of each group of {groupings}."
        ));
    }
    for (typed, length) in &remarks.long_constants {
        let values = counted(*length, "value");
        sentences.push(format!(
            "It holds the {values} of {typed}, which are part of the formula."
        ));
    }
    for call in &remarks.learnt_lists {
        sentences.push(format!(
            "It holds the values of the data that {call} goes by."
        ));
    }
    for name in &remarks.lists {
        sentences.push(list_left_out(name, fit));
    }
    for option in &remarks.unstored_options {
        sentences.push(format!(
            "What was given as {option}= is left out, so data= cannot fit the model again."
        ));
    }
    sentences
}

/// What cannot be done without a list that followed the rows.
fn list_left_out(name: &str, fit: &Fit) -> String {
    let predictors = fit.formula().predictor_columns();
    let is_predictor = predictors
        .iter()
        .any(|node| node.column_name() == Some(name));
    let mut weights = fit.spec.roles.weight_variables().iter();
    let is_weight = weights.any(|variable| variable.column_names().contains(&name));
    let mut response = fit.formula().response.iter();
    let is_response = response.any(|variable| variable.column_names().contains(&name));
    let tasks = if is_predictor {
        "predictions"
    } else if is_response {
        "score and data="
    } else if is_weight && fit.predictor.noise.is_some() {
        "prediction intervals and data="
    } else {
        "fits with data="
    };
    if name_as_typed(name) == name {
        format!("The list {name} is left out, so {tasks} need a column of that name.")
    } else {
        format!(
            "The values of {name} are left out, and {tasks} need them: derive them as a column, \
             and fit on that."
        )
    }
}
