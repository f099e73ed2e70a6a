//! The term algebra: `+ - : * / ^` and `.` expanded to a list of terms.

use super::bars::{is_condition, means_or};
use super::bound::Formula;
use super::terms::{Term, TermSet};
use super::transforms::Shape;
use super::variable::Variable;
use crate::error::{Error, Located, Result};
use crate::expr::Binder;
use crate::syntax::{BinaryOp, Expr, ExprKind, UnaryOp, name_as_typed};
use crate::table::Vector;
use crate::table::read::doubt_about;
use crate::words::listed;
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

/// `.` passes over the columns that are `taken`.
pub(super) fn expand(
    expr: Option<&Expr>,
    binder: &mut Binder,
    taken: &[&str],
    previous: Option<&Formula>,
) -> Result<Expansion> {
    let mut expander = Expander {
        binder,
        previous,
        taken,
        variables: Vec::new(),
        indices: HashMap::default(),
        identifiers: Vec::new(),
    };
    let terms = expr.map(|expr| expander.expand(expr)).transpose()?;
    let mut identifiers = expander.identifiers;
    identifiers.retain(|name| !expander.indices.contains_key(name));
    Ok(Expansion {
        terms: terms.unwrap_or_default(),
        variables: expander.variables,
        identifiers,
    })
}

pub(super) fn has_dot(terms: &Expr) -> bool {
    let mut pending = vec![terms];
    while let Some(expr) = pending.pop() {
        match expr.kind {
            ExprKind::Dot => return true,
            _ => pending.extend(expr.children()),
        }
    }
    false
}

pub(super) fn on_both_sides(variable: &Variable) -> Error {
    let error = error!("{} is on both sides of the formula", variable.typed;
        "remove it from the right");
    error.at(&variable.span)
}

impl Expansion {
    /// With no text yet.
    pub fn into_formula(self, response: Option<Variable>) -> Result<Formula> {
        let mut formula = Formula {
            response,
            intercept: self.terms.intercept.unwrap_or(true),
            ..Formula::of_variables(Vec::new())
        };
        if !self.identifiers.is_empty() {
            formula.notes.push(format!(
                "`.` passed over {}: text with a level for most rows.",
                listed(&self.identifiers)
            ));
        }
        for term in self.terms.list {
            formula.add_term(term, &self.variables)?;
        }
        formula.terms.sort_by_key(Vec::len);
        formula.take_variables_from(&self.variables);
        Ok(formula)
    }
}

impl Formula {
    /// Files a term of variables from `pool` among the offsets, the required ones or the terms.
    fn add_term(&mut self, term: Term, pool: &[Variable]) -> Result<()> {
        let members = || term.iter().map(|&index| &pool[index]);
        if let Some(offset) = members().find(|member| matches!(member.shape, Shape::Offset)) {
            if term.len() > 1 {
                let error = error!("an offset cannot be part of an interaction"; "add it with +");
                return Err(error.at(&offset.span));
            }
            self.offsets.push(offset.clone());
            return Ok(());
        }
        if let Some(empty) = members().find(|member| member.shape.has_no_columns()) {
            // Degree 0 adds no column, but keeps to the rows of the higher degrees.
            self.required.push(empty.clone());
            return Ok(());
        }
        if let (&[only], Some(response)) = (&term[..], &self.response)
            && pool[only].typed == response.typed
        {
            return Err(on_both_sides(&pool[only]));
        }
        self.terms.push(term);
        Ok(())
    }
}

struct Expander<'a, 'b> {
    binder: &'a mut Binder<'b>,
    /// The formula being updated, whose terms `.` then stands for.
    previous: Option<&'a Formula>,
    taken: &'a [&'a str],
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
            ExprKind::Formula(..) | ExprKind::Binary(Bar | DoubleBar, ..) => {
                let error = error!("this bracket cannot be part of another term";
                    "add it on its own, with +: y ~ x + ({expr})");
                Err(error.at(span))
            }
            ExprKind::Dot => match self.previous {
                Some(previous) => self.previous_terms(previous),
                None => self.other_columns(expr).at(span),
            },
            ExprKind::Group(inner) if is_condition(inner) => self.condition(inner),
            ExprKind::Group(inner) if means_or(inner, self.binder) => {
                self.condition(&inner.with_bars_as_or())
            }
            ExprKind::Group(inner) | ExprKind::Unary(UnaryOp::Positive, inner) => {
                self.expand(inner)
            }
            ExprKind::Unary(UnaryOp::Negate, inner) => self.without(TermSet::default(), inner),
            ExprKind::Binary(Add, left, right) => {
                self.expand(left)?.plus(self.expand(right)?).at(span)
            }
            ExprKind::Binary(Subtract, left, right) => {
                let terms = self.expand(left)?;
                self.without(terms, right)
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

    /// In an update, each term that is taken away must be there.
    fn without(&mut self, terms: TermSet, removed: &Expr) -> Result<TermSet> {
        let named = self.expand(removed)?;
        if self.previous.is_none() {
            return Ok(terms.minus(&named));
        }
        let mut found = TermSet::default();
        found.intercept = named.intercept;
        for term in &named.list {
            let meant: Term = term.iter().map(|&it| self.meant_by(it, &terms)).collect();
            let is_empty = |&it: &usize| self.variables[it].shape.has_no_columns();
            if !terms.contains(&meant) && !term.iter().any(is_empty) {
                return Err(self.absent(term, &terms).at(&removed.span));
            }
            found.push(meant)?;
        }
        Ok(terms.minus(&found))
    }

    /// The variable itself, or the one of these terms that it is short for: `s(x)` for `s(x, k=4)`.
    fn meant_by(&self, variable: usize, terms: &TermSet) -> usize {
        let smooth = |index: usize| self.variables[index].shape.as_smooth();
        let mut present = terms.list.iter().flatten().copied();
        match smooth(variable) {
            Some(short) if !present.clone().any(|other| other == variable) => present
                .find(|&other| smooth(other).is_some_and(|full| short.describes(full)))
                .unwrap_or(variable),
            _ => variable,
        }
    }

    fn absent(&self, term: &Term, terms: &TermSet) -> Error {
        let spell = |term: &Term| {
            let typed = term.iter().map(|&it| self.variables[it].typed.as_str());
            typed.collect::<Vec<_>>().join(":")
        };
        let hint = if terms.list.is_empty() {
            "`.` stands for the model's terms: ~ . - x".to_owned()
        } else {
            format!("the terms are {}", listed(terms.list.iter().map(spell)))
        };
        error!("there is no term {} to remove", spell(term); "{hint}")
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

    /// The columns that are neither taken nor identifiers.
    fn other_columns(&mut self, dot: &Expr) -> Result<TermSet> {
        let Some(table) = self.binder.table else {
            refuse!("`.` needs a table"; "load one first");
        };
        let mut terms = TermSet::default();
        for (name, column) in table.columns() {
            if self.taken.contains(&name) {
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
