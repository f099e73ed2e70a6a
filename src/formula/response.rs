//! The way back from a response under `log` or `sqrt` to its own units.

use super::Variable;
use crate::expr::Node;
use crate::expr::polynomial::Polynomial;

#[derive(Clone)]
pub struct Inverse {
    pub function: &'static str,
    undo: fn(f64) -> f64,
    /// The function's argument is `slope · y + constant`, as in `log(y + 1)`.
    slope: f64,
    constant: f64,
    /// The response in its own units.
    pub original: Node,
    pub label: String,
}

impl Inverse {
    pub fn of(response: &Variable) -> Option<Self> {
        let mut node = response.node();
        while node.function_name() == Some("I") {
            node = &node.children[0];
        }
        let function = node.function_name()?;
        let undo: fn(f64) -> f64 = match function {
            "log" => f64::exp,
            "log2" => f64::exp2,
            "log10" => libm::exp10,
            "log1p" => f64::exp_m1,
            "sqrt" => |root| if root < 0.0 { 0.0 } else { root * root },
            _ => return None,
        };
        let argument = &node.children[0];
        let line = Polynomial::of(argument)
            .filter(|_| !argument.any(&|node| node.function_name().is_some()));
        let (original, slope, constant) = match (
            line.as_ref().and_then(Polynomial::as_line),
            &argument.columns()[..],
        ) {
            (Some((_, slope, constant)), [column]) if slope > 0.0 => (*column, slope, constant),
            _ => (argument, 1.0, 0.0),
        };
        let label = original
            .column_name()
            .unwrap_or(original.span.text())
            .to_owned();
        Some(Self {
            function,
            undo,
            slope,
            constant,
            original: original.clone(),
            label,
        })
    }

    pub fn apply(&self, value: f64) -> f64 {
        ((self.undo)(value) - self.constant) / self.slope
    }

    /// The natural logarithm of the base, where a difference on the model's scale is a ratio of the response.
    pub fn log_base(&self) -> Option<f64> {
        (self.constant == 0.0 && matches!(self.function, "log" | "log2" | "log10"))
            .then(|| (self.undo)(1.0).ln())
    }

    pub fn note(&self) -> String {
        format!(
            "In the units of {}: {}() is undone, which makes the fit a median, not a mean.",
            self.label, self.function
        )
    }
}
