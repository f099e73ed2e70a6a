//! How a numeric predictor enters a model.

use crate::expr::polynomial::Polynomial;
use crate::expr::{Nature, Node};
use crate::formula::{Encoder, Formula};
use crate::model::Fit;
use crate::syntax::name_as_typed;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FunctionalForm {
    Straight,
    Logarithm,
    Curved,
    /// In steps, or in a model with no slopes.
    Stepped,
}

impl FunctionalForm {
    pub fn of(fit: &Fit, predictor: &str) -> Self {
        let recipe = fit.recipe();
        let mut forms = Vec::new();
        for index in variables_using(&recipe.formula, predictor) {
            let node = recipe.formula.variables[index].node();
            forms.push(Self::in_variable(&recipe.encoders[index], node, predictor));
        }
        if fit.coefficients().is_none() || forms.contains(&Self::Stepped) {
            return Self::Stepped;
        }
        match forms[..] {
            [only] => only,
            _ if forms.iter().all(|form| *form == Self::Straight) => Self::Straight,
            _ => Self::Curved,
        }
    }

    fn in_variable(encoder: &Encoder, node: &Node, predictor: &str) -> Self {
        match encoder {
            Encoder::Factor(_) => Self::Stepped,
            _ if node.any(&is_step_function) => Self::Stepped,
            Encoder::Number if is_line_in(node, predictor) => Self::Straight,
            Encoder::Number if is_logarithm_of_column(node) => Self::Logarithm,
            _ => Self::Curved,
        }
    }
}

/// The positions of the formula's variables that use a predictor.
pub fn variables_using(formula: &Formula, predictor: &str) -> Vec<usize> {
    (0..formula.variables.len())
        .filter(|&index| formula.variables[index].column_names().contains(&predictor))
        .collect()
}

fn is_step_function(node: &Node) -> bool {
    node.nature() == Nature::Stepwise
}

fn is_logarithm_of_column(node: &Node) -> bool {
    matches!(node.nature(), Nature::Logarithm { .. }) && node.children[0].column_name().is_some()
}

/// With the other columns held fixed, as in `I(x * z)`.
fn is_line_in(node: &Node, predictor: &str) -> bool {
    let Some(polynomial) = Polynomial::of(node) else {
        return false;
    };
    let own_symbol = name_as_typed(predictor);
    let columns = node.columns();
    let names = columns.iter().filter_map(|column| column.column_name());
    let column_symbols: Vec<_> = names.map(name_as_typed).collect();
    let mut factors = polynomial.terms.iter().flat_map(|(monomial, _)| monomial);
    factors.all(|(symbol, &power)| {
        if *symbol == own_symbol {
            power == 1
        } else {
            // Any other symbol is a call, which may hide the predictor.
            column_symbols.contains(symbol)
        }
    })
}
