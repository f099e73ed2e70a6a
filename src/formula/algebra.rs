//! The term algebra: `+ - : * / ^` and `.` expanded to a list of terms.

use super::{Formula, Shape, Term, Variable};
use crate::context::{MAX_TERMS, checkpoint};
use crate::error::{Error, Located, Result};
use crate::expr::Binder;
use crate::syntax::{BinaryOp, Expr, ExprKind, UnaryOp, name_as_typed};
use crate::table::read::doubt_about;
use crate::table::{Table, Vector};
use crate::words::{grouped, listed};
use foldhash::{HashMap, HashSet};

#[derive(Clone, Default)]
struct Terms {
    list: Vec<Term>,
    /// Each term's variables in sorted order, since `a:b` is `b:a`.
    keys: HashSet<Term>,
    intercept: Option<bool>,
}

fn key(term: &Term) -> Term {
    let mut key = term.clone();
    key.sort_unstable();
    key
}

impl Terms {
    fn push(&mut self, term: Term) -> Result<()> {
        if self.keys.insert(key(&term)) {
            self.list.push(term);
        }
        if self.list.len() > MAX_TERMS {
            refuse!("the formula expands to more than {} terms", grouped(MAX_TERMS);
                "cross fewer variables, or lower the power");
        }
        Ok(())
    }

    fn plus(mut self, other: Terms) -> Result<Self> {
        other
            .list
            .into_iter()
            .try_for_each(|term| self.push(term))?;
        Ok(Self {
            intercept: other.intercept.or(self.intercept),
            ..self
        })
    }

    fn minus(mut self, other: &Terms) -> Self {
        self.list.retain(|term| !other.keys.contains(&key(term)));
        self.keys.retain(|key| !other.keys.contains(key));
        Self {
            intercept: other.intercept.map(|present| !present).or(self.intercept),
            ..self
        }
    }

    fn crossed(left: &[Term], right: &[Term]) -> Result<Self> {
        let mut products = Self::default();
        for a in left {
            checkpoint()?;
            for b in right {
                products.push(
                    a.iter()
                        .chain(b.iter().filter(|variable| !a.contains(variable)))
                        .copied()
                        .collect(),
                )?;
            }
        }
        Ok(products)
    }
}

struct Expander<'a, 'b> {
    binder: &'a mut Binder<'b>,
    /// The formula being updated, whose terms `.` then stands for.
    previous: Option<&'a Formula>,
    response: Option<&'a Variable>,
    variables: Vec<Variable>,
    places: HashMap<String, usize>,
    identifiers: Vec<String>,
}

impl Formula {
    pub fn bind(expr: &Expr, binder: &mut Binder, previous: Option<&Formula>) -> Result<Formula> {
        let ExprKind::Formula(left, right) = &expr.ungrouped().kind else {
            return Err(error!("this is not a formula"; "write one as y ~ a + b").at(&expr.span));
        };
        let response = match (left.as_deref(), previous) {
            (
                None
                | Some(Expr {
                    kind: ExprKind::Dot,
                    ..
                }),
                Some(previous),
            ) => previous.response.clone(),
            (Some(left), _) if left.is_formula() => {
                return Err(error!("a formula has one ~"; "remove the other").at(&expr.span));
            }
            (
                Some(left),
                Some(Formula {
                    response: Some(old),
                    ..
                }),
            ) => Some(Variable::plain(&with_dot_as(left, old)?, binder)?),
            (Some(left), _) => Some(Variable::plain(left, binder)?),
            (None, None) => None,
        };
        let text = binder.label(expr.ungrouped());
        let mut expander = Expander {
            binder,
            previous,
            response: response.as_ref(),
            variables: Vec::new(),
            places: HashMap::default(),
            identifiers: Vec::new(),
        };
        let terms = expander.expand(right)?;
        let Expander {
            variables,
            mut identifiers,
            places,
            ..
        } = expander;
        identifiers.retain(|name| !places.contains_key(name));
        let notes = (!identifiers.is_empty()).then(|| {
            format!(
                "`.` passed over {}: text with a level for most rows.",
                listed(&identifiers)
            )
        });
        let intercept = terms.intercept.unwrap_or(true);
        let mut formula = Formula {
            response,
            intercept,
            text,
            notes: notes.into_iter().collect(),
            ..Formula::of_variables(Vec::new())
        };
        for term in terms.list {
            formula.place(term, &variables)?;
        }
        formula.terms.sort_by_key(Vec::len);
        formula.adopt_used(&variables);
        if previous.is_some() {
            formula.respell();
        }
        Ok(formula)
    }

    fn place(&mut self, term: Term, pool: &[Variable]) -> Result<()> {
        let find = |test: fn(&Shape) -> bool| {
            term.iter()
                .map(|&index| &pool[index])
                .find(|variable| test(&variable.shape))
        };
        if let Some(offset) = find(|shape| matches!(shape, Shape::Offset)) {
            if term.len() > 1 {
                return Err(
                    error!("an offset cannot be part of an interaction"; "add it with +")
                        .at(&offset.span),
                );
            }
            self.offsets.push(offset.clone());
        } else if let Some(empty) =
            find(|shape| matches!(shape, Shape::Basis(transform) if transform.width() == 0))
        {
            // Degree 0 adds no column, but keeps to the rows of the higher degrees.
            self.required.push(empty.clone());
        } else if term.len() == 1
            && self
                .response
                .as_ref()
                .is_some_and(|response| response.typed == pool[term[0]].typed)
        {
            let variable = &pool[term[0]];
            return Err(error!("{} is on both sides of the formula", variable.typed; "remove it from the right")
                .at(&variable.span));
        } else {
            self.terms.push(term);
        }
        Ok(())
    }
}

/// In `update m, log(.) ~ .`, the left dot is the old response.
fn with_dot_as(left: &Expr, old: &Variable) -> Result<Expr> {
    let mut left = left.clone();
    if let ExprKind::Call { arguments, .. } = &mut left.kind {
        for argument in arguments
            .iter_mut()
            .filter(|argument| matches!(argument.value.kind, ExprKind::Dot))
        {
            argument.value.kind = crate::syntax::parse_expression("response", &old.typed)?.kind;
        }
    }
    Ok(left)
}

fn is_identifier(name: &str, column: &Vector) -> bool {
    let is_varied = column
        .levels()
        .is_some_and(|levels| 2 * levels.len() > column.len());
    // Numbers with a stray word among them are no identifier, and must not vanish from the model.
    column.len() >= 20
        && is_varied
        && 2 * column.tally().len() > column.len()
        && (doubt_about(name, column).is_none() || is_long_numbers(column))
}

fn is_long_numbers(column: &Vector) -> bool {
    column.levels().is_some_and(|levels| {
        levels
            .iter()
            .all(|level| level.bytes().all(|byte| byte.is_ascii_digit()))
    })
}

impl Expander<'_, '_> {
    fn intern(&mut self, variable: Variable) -> usize {
        *self
            .places
            .entry(variable.typed.clone())
            .or_insert_with(|| {
                self.variables.push(variable);
                self.variables.len() - 1
            })
    }

    fn expand(&mut self, expr: &Expr) -> Result<Terms> {
        use BinaryOp::*;
        match &expr.kind {
            ExprKind::Number(value) if *value == 0.0 || *value == 1.0 => Ok(Terms {
                intercept: Some(*value == 1.0),
                ..Terms::default()
            }),
            ExprKind::Number(_) => refuse_at(
                expr,
                error!("a number is not a term"; "only 0 and 1 are, for the intercept; arithmetic goes inside I(…)"),
            ),
            ExprKind::Text(text) => refuse_at(
                expr,
                error!("text is not a term"; "a column is written {}", name_as_typed(text)),
            ),
            ExprKind::Formula(..) => {
                refuse_at(expr, error!("a formula has one ~"; "remove the other"))
            }
            ExprKind::Dot => self.dot(expr),
            ExprKind::Group(inner)
                if matches!(
                    inner.kind,
                    ExprKind::Binary(
                        Or | And
                            | Equal
                            | Unequal
                            | Less
                            | LessOrEqual
                            | Greater
                            | GreaterOrEqual
                            | In,
                        ..
                    )
                ) =>
            {
                let mut variable = Variable::plain(inner, self.binder)?;
                variable.typed = format!("({})", variable.typed);
                variable.label = variable.typed.clone();
                self.single(variable)
            }
            ExprKind::Group(inner) | ExprKind::Unary(UnaryOp::Positive, inner) => {
                self.expand(inner)
            }
            ExprKind::Unary(UnaryOp::Negate, inner) => {
                Ok(Terms::default().minus(&self.expand(inner)?))
            }
            ExprKind::Binary(Add, left, right) => {
                self.expand(left)?.plus(self.expand(right)?).at(&expr.span)
            }
            ExprKind::Binary(Subtract, left, right) => {
                Ok(self.expand(left)?.minus(&self.expand(right)?))
            }
            ExprKind::Binary(op @ (Colon | Multiply | Divide), left, right) => {
                self.product(*op, left, right, expr).at(&expr.span)
            }
            ExprKind::Binary(Power, base, power) => self.power(base, power).at(&expr.span),
            ExprKind::Binary(..) | ExprKind::Unary(..) => refuse_at(
                expr,
                error!("this operator does not combine terms"; "write I({expr})"),
            ),
            _ => {
                let variable = Variable::bind(expr, self.binder)?;
                self.single(variable)
            }
        }
    }

    fn single(&mut self, variable: Variable) -> Result<Terms> {
        let mut terms = Terms::default();
        terms.push(vec![self.intern(variable)])?;
        Ok(terms)
    }

    fn product(&mut self, op: BinaryOp, left: &Expr, right: &Expr, whole: &Expr) -> Result<Terms> {
        if [left, right]
            .iter()
            .any(|side| matches!(side.ungrouped().kind, ExprKind::Number(_)))
        {
            refuse!("in a formula, {} combines terms and does no arithmetic", op.symbol(); "write I({whole})");
        }
        let (left, right) = (self.expand(left)?, self.expand(right)?);
        match op {
            BinaryOp::Colon => Terms::crossed(&left.list, &right.list),
            BinaryOp::Multiply => {
                let products = Terms::crossed(&left.list, &right.list)?;
                left.plus(right)?.plus(products)
            }
            _ => {
                let mut seen = HashSet::default();
                let outer: Term = left
                    .list
                    .iter()
                    .flatten()
                    .copied()
                    .filter(|variable| seen.insert(*variable))
                    .collect();
                left.plus(Terms::crossed(&[outer], &right.list)?)
            }
        }
    }

    fn power(&mut self, base: &Expr, power: &Expr) -> Result<Terms> {
        let terms = self.expand(base)?;
        let degree = self.binder.value(power)?.as_count(1);
        if terms.list.len() < 2 && !matches!(base.kind, ExprKind::Dot) {
            let curve = if degree.is_ok() {
                format!(
                    ", or poly({}, {power}) for the whole curve",
                    base.ungrouped()
                )
            } else {
                String::new()
            };
            refuse!("in a formula, ^ crosses terms and does not raise {base} to a power";
                "write I({base}^{power}) for the power{curve}");
        }
        let mut crossed = terms.clone();
        let mut newest = 0;
        for _ in 1..degree.at(&power.span)? {
            let products = Terms::crossed(&crossed.list[newest..], &terms.list)?;
            newest = crossed.list.len();
            crossed = crossed.plus(products)?;
            if crossed.list.len() == newest {
                break;
            }
        }
        Ok(crossed)
    }

    fn dot(&mut self, expr: &Expr) -> Result<Terms> {
        let mut terms = Terms::default();
        if let Some(previous) = self.previous {
            let offsets = previous.offsets.iter().map(|offset| vec![offset]);
            for term in previous
                .terms
                .iter()
                .map(|term| {
                    term.iter()
                        .map(|&index| &previous.variables[index])
                        .collect()
                })
                .chain(offsets)
            {
                terms.push(
                    term.into_iter()
                        .map(|variable: &Variable| self.intern(variable.clone()))
                        .collect(),
                )?;
            }
            return Ok(Terms {
                intercept: Some(previous.intercept),
                ..terms
            });
        }
        let table: &Table = self
            .binder
            .table
            .ok_or_else(|| error!("`.` needs a table"; "load one first").at(&expr.span))?;
        let in_response = self
            .response
            .map(Variable::column_names)
            .unwrap_or_default();
        for (name, column) in table
            .columns()
            .filter(|(name, _)| !in_response.contains(name))
        {
            if is_identifier(name, &column) {
                self.identifiers.extend(
                    Some(name_as_typed(name)).filter(|name| !self.identifiers.contains(name)),
                );
            } else {
                let variable = self.intern(Variable::of_column(name, &expr.span));
                terms.push(vec![variable]).at(&expr.span)?;
            }
        }
        Ok(terms)
    }
}

fn refuse_at(expr: &Expr, error: Error) -> Result<Terms> {
    Err(error.at(&expr.span))
}
