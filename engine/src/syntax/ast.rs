//! The syntax tree.

use crate::error::Span;
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum StatementKind {
    /// A `#'` line, which is text for a report.
    Prose(String),
    Show(Expr),
    Assign {
        name: String,
        name_span: Span,
        value: Expr,
    },
    For {
        name: String,
        values: Expr,
        body: Vec<Statement>,
    },
    If {
        /// Each condition with its block.
        arms: Vec<(Expr, Vec<Statement>)>,
        otherwise: Vec<Statement>,
    },
    Function(Arc<Definition>),
    /// Only ever at the top level of a script.
    Exercise(Arc<Exercise>),
}

#[derive(Debug)]
pub struct Exercise {
    pub question: Wording,
    pub hints: Vec<Wording>,
    pub solution: Option<Solution>,
    /// The asserts, of which there is at least one, and the statements that prepare them.
    pub checks: Vec<Statement>,
    pub span: Span,
}

/// Text that was given in quotes.
#[derive(Debug)]
pub struct Wording {
    pub text: String,
    pub span: Span,
}

#[derive(Debug)]
pub struct Solution {
    pub statements: Vec<Statement>,
    /// As it was written, with its comments.
    pub text: String,
}

/// A function of the user's own.
#[derive(Debug)]
pub struct Definition {
    pub name: String,
    pub name_span: Span,
    pub parameters: Vec<Parameter>,
    /// Never empty.
    pub body: Vec<Statement>,
    pub span: Span,
}

#[derive(Debug)]
pub struct Parameter {
    pub name: String,
    pub default: Option<Expr>,
}

impl Definition {
    /// The body, if it is a single expression.
    pub fn expression(&self) -> Option<&Expr> {
        let mut code = self.body.iter().filter(|it| !it.is_prose());
        match (&code.next()?.kind, code.next()) {
            (StatementKind::Show(expr), None) => Some(expr),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Number(f64),
    /// Digits alone, which are exact to 64 bits.
    Whole(i64),
    Text(String),
    Bool(bool),
    Missing,
    /// It may hold dots: whether they mean fields depends on the columns at hand.
    Name(String),
    Dot,
    List(Vec<Expr>),
    /// Parentheses, which are kept so that an expression prints as it was typed.
    Group(Box<Expr>),
    Call {
        name: String,
        name_span: Span,
        arguments: Vec<Argument>,
    },
    Field(Box<Expr>, String),
    Index(Box<Expr>, Box<Expr>),
    Unary(UnaryOp, Box<Expr>),
    /// A comparison whose left side is a comparison too is a chain: see [`Expr::as_chain`].
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// The response, if there is one, and the terms.
    Formula(Option<Box<Expr>>, Box<Expr>),
    /// A function's parameter, and the formula that was given for it. It is never parsed: it takes
    /// the parameter's place among a command's arguments.
    Passed(String, Box<Expr>),
    /// The count and the block.
    Repeat(Box<Expr>, Vec<Statement>),
}

#[derive(Clone, Debug)]
pub struct Argument {
    pub name: Option<String>,
    pub value: Expr,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Negate,
    Positive,
    Not,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Or,
    /// `|` and `||` among a formula's terms.
    Bar,
    DoubleBar,
    And,
    Equal,
    Unequal,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    In,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Colon,
    Power,
}

/// Each operator's spellings; the first is the one that rgs prints.
const SPELLINGS: [(BinaryOp, &[&str]); 18] = [
    (BinaryOp::Or, &["or", "|", "||"]),
    (BinaryOp::Bar, &["|"]),
    (BinaryOp::DoubleBar, &["||"]),
    (BinaryOp::And, &["and", "&", "&&"]),
    (BinaryOp::Equal, &["=="]),
    (BinaryOp::Unequal, &["!="]),
    (BinaryOp::Less, &["<"]),
    (BinaryOp::LessOrEqual, &["<="]),
    (BinaryOp::Greater, &[">"]),
    (BinaryOp::GreaterOrEqual, &[">="]),
    (BinaryOp::In, &["in"]),
    (BinaryOp::Add, &["+"]),
    (BinaryOp::Subtract, &["-"]),
    (BinaryOp::Multiply, &["*"]),
    (BinaryOp::Divide, &["/"]),
    (BinaryOp::Remainder, &["%"]),
    (BinaryOp::Colon, &[":"]),
    (BinaryOp::Power, &["^", "**"]),
];

impl BinaryOp {
    pub(super) fn from_spelling(text: &str) -> Option<Self> {
        SPELLINGS
            .iter()
            .find(|(_, spellings)| spellings.contains(&text))
            .map(|(op, _)| *op)
    }

    pub fn is_comparison(self) -> bool {
        use BinaryOp::*;
        matches!(
            self,
            Equal | Unequal | Less | LessOrEqual | Greater | GreaterOrEqual | In
        )
    }

    pub fn is_bar(self) -> bool {
        matches!(self, Self::Bar | Self::DoubleBar)
    }

    pub fn symbol(self) -> &'static str {
        SPELLINGS
            .iter()
            .find(|(op, _)| *op == self)
            .map_or("", |(_, spellings)| spellings[0])
    }
}

impl Expr {
    /// The expression without the parentheses around it.
    pub fn ungrouped(&self) -> &Expr {
        match &self.kind {
            ExprKind::Group(inner) | ExprKind::Passed(_, inner) => inner.ungrouped(),
            _ => self,
        }
    }

    /// The value of a numeric literal.
    pub fn number(&self) -> Option<f64> {
        match self.kind {
            ExprKind::Number(value) => Some(value),
            ExprKind::Whole(value) => Some(value as f64),
            _ => None,
        }
    }

    /// A bare word or quoted text, taken literally.
    pub fn word(&self) -> Option<&str> {
        match &self.kind {
            ExprKind::Name(word) | ExprKind::Text(word) => Some(word),
            _ => None,
        }
    }

    pub fn as_call(&self) -> Option<(&str, &[Argument])> {
        match &self.ungrouped().kind {
            ExprKind::Call {
                name, arguments, ..
            } => Some((name, arguments)),
            _ => None,
        }
    }

    /// The operands and operators of `a < b <= c`, from left to right, which means
    /// `a < b and b <= c` with `b` evaluated once. `None` for a single comparison, and so for
    /// `(a < b) == c`. Parentheses around the whole are looked through.
    pub fn as_chain(&self) -> Option<(Vec<&Expr>, Vec<BinaryOp>)> {
        let mut operands = Vec::new();
        let mut operators = Vec::new();
        let mut rest = self.ungrouped();
        while let ExprKind::Binary(op, left, right) = &rest.kind
            && op.is_comparison()
        {
            operands.push(&**right);
            operators.push(*op);
            rest = left;
        }
        if operators.len() < 2 {
            return None;
        }
        operands.push(rest);
        operands.reverse();
        operators.reverse();
        Some((operands, operators))
    }

    /// Operands, items and arguments, from left to right.
    pub fn children(&self) -> Vec<&Expr> {
        match &self.kind {
            ExprKind::List(items) => items.iter().collect(),
            ExprKind::Call { arguments, .. } => {
                arguments.iter().map(|argument| &argument.value).collect()
            }
            ExprKind::Group(inner)
            | ExprKind::Unary(_, inner)
            | ExprKind::Field(inner, _)
            | ExprKind::Formula(None, inner) => vec![inner],
            ExprKind::Binary(_, left, right)
            | ExprKind::Index(left, right)
            | ExprKind::Formula(Some(left), right) => vec![left, right],
            _ => Vec::new(),
        }
    }

    /// As [`Expr::children`].
    pub fn children_mut(&mut self) -> Vec<&mut Expr> {
        match &mut self.kind {
            ExprKind::List(items) => items.iter_mut().collect(),
            ExprKind::Call { arguments, .. } => {
                let arguments = arguments.iter_mut();
                arguments.map(|argument| &mut argument.value).collect()
            }
            ExprKind::Group(inner)
            | ExprKind::Unary(_, inner)
            | ExprKind::Field(inner, _)
            | ExprKind::Formula(None, inner) => vec![inner],
            ExprKind::Binary(_, left, right)
            | ExprKind::Index(left, right)
            | ExprKind::Formula(Some(left), right) => vec![left, right],
            _ => Vec::new(),
        }
    }

    pub fn is_formula(&self) -> bool {
        matches!(self.ungrouped().kind, ExprKind::Formula(..))
    }

    /// An expression of another kind at the same place.
    pub fn with_kind(&self, kind: ExprKind) -> Expr {
        Expr {
            kind,
            span: self.span.clone(),
        }
    }
}
