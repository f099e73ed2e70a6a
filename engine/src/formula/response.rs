//! The way back from a response under `log` or `sqrt` to its own units.

use super::variable::Variable;
use crate::expr::polynomial::Polynomial;
use crate::expr::{Nature, Node, NodeKind};

#[derive(Clone)]
pub struct Inverse {
    pub function: &'static str,
    pub nature: Nature,
    undo: fn(f64) -> f64,
    argument: Line,
    /// The response in its own units.
    pub original: Node,
    pub label: String,
}

/// `slope · y + constant`, as in `log(y + 1)`.
#[derive(Clone, Copy)]
struct Line {
    slope: f64,
    constant: f64,
}

impl Line {
    const IDENTITY: Self = Self {
        slope: 1.0,
        constant: 0.0,
    };
}

impl Inverse {
    pub fn of(response: &Variable) -> Option<Self> {
        let mut node = response.node();
        while node.nature() == Nature::Identity {
            node = &node.children[0];
        }
        let function = node.function()?;
        let undo = function.inverse?;
        let inner = &node.children[0];
        let (original, argument) = as_rising_line(inner).unwrap_or((inner, Line::IDENTITY));
        let label = original
            .column_name()
            .unwrap_or_else(|| argument_text(node));
        Some(Self {
            function: function.signature.name,
            nature: function.nature,
            undo,
            argument,
            original: original.clone(),
            label: label.to_owned(),
        })
    }

    pub fn apply(&self, value: f64) -> f64 {
        ((self.undo)(value) - self.argument.constant) / self.argument.slope
    }

    /// The first and second derivatives of [`Self::apply`].
    pub fn derivatives(&self, value: f64) -> [f64; 2] {
        let derivatives = match self.nature {
            Nature::SquareRoot if value < 0.0 => [0.0, 0.0],
            Nature::SquareRoot => [2.0 * value, 2.0],
            Nature::Logarithm { base } => {
                let first = base.ln() * (self.undo)(value);
                [first, base.ln() * first]
            }
            // The one other function that is undone is `log1p`.
            _ => [value.exp(); 2],
        };
        derivatives.map(|derivative| derivative / self.argument.slope)
    }

    /// The natural logarithm of the base, where a difference on the model's scale is a ratio of the
    /// response.
    pub fn log_base(&self) -> Option<f64> {
        match self.nature {
            Nature::Logarithm { base } if self.argument.constant == 0.0 => Some(base.ln()),
            _ => None,
        }
    }

    pub fn quantile_note(&self, quantile: &str) -> String {
        let response = &self.label;
        format!("In the units of {response}: the transform is undone, which gives its {quantile}.")
    }

    pub fn note(&self) -> String {
        format!(
            "In the units of {}: {}() is undone, which makes the fit a median, not a mean.",
            self.label, self.function
        )
    }
}

/// All the nodes from the body of a function of one's own have the span of its call, so there only
/// the label tells the argument apart.
fn argument_text(node: &Node) -> &str {
    let argument = &node.children[0].span;
    if let NodeKind::Call(call) = &node.kind
        && argument.range == node.span.range
        && let Some((_, rest)) = call.label.split_once('(')
    {
        return rest.strip_suffix(')').unwrap_or(rest);
    }
    argument.text()
}

/// The one column of which `node` is an increasing linear function, and that function.
fn as_rising_line(node: &Node) -> Option<(&Node, Line)> {
    if node.any(&|node| node.function().is_some()) {
        return None;
    }
    let [column] = node.columns()[..] else {
        return None;
    };
    let (_, slope, constant) = Polynomial::of(node)?.as_line()?;
    (slope > 0.0).then_some((column, Line { slope, constant }))
}
