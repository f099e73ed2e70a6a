//! The term algebra: `+ - : * / ^` and `.` expanded to a list of terms.

use super::bound::Formula;
use super::terms::{Term, TermSet};
use super::variable::Variable;
use crate::error::{Error, Located, Result};
use crate::expr::Binder;
use crate::syntax::{BinaryOp, Expr, ExprKind, UnaryOp, name_as_typed};
use crate::table::Vector;
use crate::table::read::doubt_about;
use foldhash::HashMap;

/// In a shorter table even a real factor may have a level for most rows.
const MIN_ROWS_FOR_IDENTIFIER: usize = 20;

/// The right side of a formula, multiplied out.
pub(super) struct Expansion {
    pub terms: TermSet,
    /// What the terms refer to, and any that were named and then removed.
    pub variables: Vec<Variable>,
    /// The columns that `.` passed over, and that the formula does not name.
    pub identifiers: Vec<String>,
}

pub(super) fn expand(
    expr: &Expr,
    binder: &mut Binder,
    response: Option<&Variable>,
    previous: Option<&Formula>,
) -> Result<Expansion> {
    let mut expander = Expander {
        binder,
        previous,
        response,
        variables: Vec::new(),
        indices: HashMap::default(),
        identifiers: Vec::new(),
    };
    let terms = expander.expand(expr)?;
    let mut identifiers = expander.identifiers;
    identifiers.retain(|name| !expander.indices.contains_key(name));
    Ok(Expansion {
        terms,
        variables: expander.variables,
        identifiers,
    })
}

pub(super) fn second_tilde() -> Error {
    error!("a formula has one ~"; "remove the other")
}

struct Expander<'a, 'b> {
    binder: &'a mut Binder<'b>,
    /// The formula being updated, whose terms `.` then stands for.
    previous: Option<&'a Formula>,
    response: Option<&'a Variable>,
    variables: Vec<Variable>,
    /// Each variable's position, by its text.
    indices: HashMap<String, usize>,
    identifiers: Vec<String>,
}

impl Expander<'_, '_> {
    fn expand(&mut self, expr: &Expr) -> Result<TermSet> {
        use BinaryOp::*;
        let span = &expr.span;
        match &expr.kind {
            ExprKind::Whole(0) | ExprKind::Number(0.0) => Ok(TermSet::of_intercept(false)),
            ExprKind::Whole(1) | ExprKind::Number(1.0) => Ok(TermSet::of_intercept(true)),
            ExprKind::Whole(_) | ExprKind::Number(_) => {
                let error = error!("a number is not a term";
                    "only 0 and 1 are, for the intercept; arithmetic goes inside I(…)");
                Err(error.at(span))
            }
            ExprKind::Text(text) => {
                let name = name_as_typed(text);
                Err(error!("text is not a term"; "a column is written {name}").at(span))
            }
            ExprKind::Formula(..) => Err(second_tilde().at(span)),
            ExprKind::Dot => match self.previous {
                Some(previous) => self.previous_terms(previous),
                None => self.other_columns(expr).at(span),
            },
            ExprKind::Group(inner) if is_condition(inner) => self.condition(inner),
            ExprKind::Group(inner) | ExprKind::Unary(UnaryOp::Positive, inner) => {
                self.expand(inner)
            }
            ExprKind::Unary(UnaryOp::Negate, inner) => {
                Ok(TermSet::default().minus(&self.expand(inner)?))
            }
            ExprKind::Binary(Add, left, right) => {
                self.expand(left)?.plus(self.expand(right)?).at(span)
            }
            ExprKind::Binary(Subtract, left, right) => {
                Ok(self.expand(left)?.minus(&self.expand(right)?))
            }
            ExprKind::Binary(op @ (Colon | Multiply | Divide), left, right) => {
                self.product(*op, left, right, expr).at(span)
            }
            ExprKind::Binary(Power, base, power) => self.power(base, power).at(span),
            ExprKind::Binary(..) | ExprKind::Unary(..) => {
                Err(error!("this operator does not combine terms"; "write I({expr})").at(span))
            }
            _ => {
                let variable = Variable::bind(expr, self.binder)?;
                self.single(variable)
            }
        }
    }

    /// The variable's position, which is a new one unless it has come up before.
    fn intern(&mut self, variable: Variable) -> usize {
        let next = self.variables.len();
        let index = *self.indices.entry(variable.typed.clone()).or_insert(next);
        if index == next {
            self.variables.push(variable);
        }
        index
    }

    fn single(&mut self, variable: Variable) -> Result<TermSet> {
        let mut terms = TermSet::default();
        terms.push(vec![self.intern(variable)])?;
        Ok(terms)
    }

    /// `(x > 0)` is a variable, and keeps its parentheses.
    fn condition(&mut self, expr: &Expr) -> Result<TermSet> {
        let mut variable = Variable::plain(expr, self.binder)?;
        variable.typed = format!("({})", variable.typed);
        variable.label = variable.typed.clone();
        self.single(variable)
    }

    fn product(
        &mut self,
        op: BinaryOp,
        left: &Expr,
        right: &Expr,
        whole: &Expr,
    ) -> Result<TermSet> {
        let is_number = |side: &Expr| side.ungrouped().number().is_some();
        if is_number(left) || is_number(right) {
            refuse!("in a formula, {} combines terms and does no arithmetic", op.symbol();
                "write I({whole})");
        }
        let left = self.expand(left)?;
        let right = self.expand(right)?;
        let context = self.binder.scope.context();
        match op {
            BinaryOp::Colon => TermSet::interactions(&left.list, &right.list, context),
            BinaryOp::Multiply => left.crossed(right, context),
            _ => left.nesting(&right, context),
        }
    }

    fn power(&mut self, base: &Expr, power: &Expr) -> Result<TermSet> {
        let terms = self.expand(base)?;
        let degree = self.binder.value(power)?.as_count(1);
        if terms.list.len() < 2 && !matches!(base.kind, ExprKind::Dot) {
            let mut hint = format!("write I({base}^{power}) for the power");
            if degree.is_ok() {
                let variable = base.ungrouped();
                hint += &format!(", or poly({variable}, {power}) for the whole curve");
            }
            refuse!("in a formula, ^ crosses terms and does not raise {base} to a power"; "{hint}");
        }
        terms.power(degree.at(&power.span)?, self.binder.scope.context())
    }

    fn previous_terms(&mut self, previous: &Formula) -> Result<TermSet> {
        let mut terms = TermSet::of_intercept(previous.intercept);
        for old_term in &previous.terms {
            let mut term = Term::new();
            for variable in previous.variables_of(old_term) {
                term.push(self.intern(variable.clone()));
            }
            terms.push(term)?;
        }
        for offset in &previous.offsets {
            terms.push(vec![self.intern(offset.clone())])?;
        }
        Ok(terms)
    }

    /// The columns that are neither in the response nor identifiers.
    fn other_columns(&mut self, dot: &Expr) -> Result<TermSet> {
        let Some(table) = self.binder.table else {
            refuse!("`.` needs a table"; "load one first");
        };
        let in_response = self.response.map(Variable::column_names);
        let in_response = in_response.unwrap_or_default();
        let mut terms = TermSet::default();
        for (name, column) in table.columns() {
            if in_response.contains(&name) {
                continue;
            }
            if !is_identifier(name, &column) {
                terms.push(vec![self.intern(Variable::of_column(name, &dot.span))])?;
            } else if !self.identifiers.contains(&name_as_typed(name)) {
                self.identifiers.push(name_as_typed(name));
            }
        }
        Ok(terms)
    }
}

fn is_condition(expr: &Expr) -> bool {
    use BinaryOp::*;
    let ExprKind::Binary(op, ..) = expr.kind else {
        return false;
    };
    matches!(
        op,
        Or | And | Equal | Unequal | Less | LessOrEqual | Greater | GreaterOrEqual | In
    )
}

/// Text, or long whole numbers, with a level for most rows.
fn is_identifier(name: &str, column: &Vector) -> bool {
    if column.has_long_wholes() {
        return is_identifier(name, &column.to_text());
    }
    let Some(levels) = column.levels() else {
        return false;
    };
    let is_most_rows = |count: usize| 2 * count > column.len();
    // The levels are free to count, but not all of them need occur.
    let is_varied = is_most_rows(levels.len()) && is_most_rows(column.tally().len());
    if column.len() < MIN_ROWS_FOR_IDENTIFIER || !is_varied {
        return false;
    }
    // Numbers with a stray word among them are no identifier, and must not vanish from the model.
    let is_digits = |level: &String| level.bytes().all(|byte| byte.is_ascii_digit());
    doubt_about(name, column).is_none() || levels.iter().all(is_digits)
}
