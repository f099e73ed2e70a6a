//! Polynomials, orthonormal as R's or raw, in one variable or several.

use super::basis::{Basis, Memory, PolyOptions, Transform, check_width};
use super::declaration::{Bound, Shape, TermFunction, count};
use super::stored::{StoredBasis, StoredPoly, StoredRecurrence, StoredTransform};
use crate::context::{Context, MAX_COLUMNS};
use crate::error::{Located, Result};
use crate::expr::digest::{Digest, Gist};
use crate::expr::polynomial::Polynomial;
use crate::expr::scanned::Learner;
use crate::expr::signature::{Matched, Takes, many, named, signature};
use crate::expr::{Binder, Node};
use crate::numeric::Quad;
use crate::numeric::measure::{Jacobi, Measure};
use crate::stored::{Number, Numbers, Remarks, require};
use crate::table::Rows;
use std::ops::{Mul, Sub};
use std::sync::Arc;

/// Beyond this degree, or with inputs of more terms than the next limit, the multiplied-out columns
/// are too long to read and slow to form.
const MAX_EXPANDED_DEGREE: usize = 30;
const MAX_EXPANDED_INPUT_TERMS: usize = 3;

/// Listing the products takes work that grows with the cube of the number of variables.
const MAX_STORED_VARIABLES: usize = 1000;

pub const POLY: TermFunction = TermFunction {
    signature: signature(
        "poly",
        "A polynomial, poly(x, 3), or with several variables a response surface: all products \
         up to the degree.",
        "load auto\nmpg ~ poly(horsepower, 2)",
        &[
            many("x", Takes::Rows, "the variables, then the degree"),
            named("degree", Takes::Value, "the highest power; 0 adds nothing").or("1"),
            named(
                "raw",
                Takes::Value,
                "plain powers in place of orthonormal ones",
            )
            .or("false"),
        ],
    ),
    bind,
};

fn bind(matched: &Matched, binder: &mut Binder) -> Result<Bound> {
    let inputs = matched.many.iter().map(|expr| binder.rows(expr));
    let mut inputs = inputs.collect::<Result<Vec<_>>>()?;
    let last = inputs.pop_if(|last| !last.uses_rows() && matched.given("degree").is_none());
    let degree = match last {
        Some(last) => last.evaluate_without_rows()?.as_count(0).at(&last.span)?,
        None => count(matched, binder, "degree", 0)?.unwrap_or(1),
    };
    if inputs.is_empty() {
        refuse!("poly needs a variable"; "write poly(x, 2)");
    }
    let raw = match matched.get("raw")? {
        Some(expr) => binder.value(&expr)?.as_flag().at(&expr.span)?,
        None => false,
    };
    let poly = Poly::new(inputs.len(), degree, raw)?;
    Ok((inputs, Shape::Basis(Arc::new(poly))))
}

/// One definition of the columns serves plain numbers, extended precision and symbols.
trait Ring: Clone + From<f64> + Sub<Output = Self> + Mul<Output = Self> {}

impl<T: Clone + From<f64> + Sub<Output = T> + Mul<Output = T>> Ring for T {}

#[derive(Clone)]
pub struct Poly {
    pub degree: usize,
    pub raw: bool,
    /// For each column, the power of each variable.
    powers: Vec<Vec<usize>>,
    /// One for each variable once learnt; none for raw powers.
    recurrences: Vec<Recurrence>,
}

impl Poly {
    pub fn new(variables: usize, degree: usize, raw: bool) -> Result<Self> {
        // The binomial coefficient (degree + variables, variables) counts the constant too.
        let monomials =
            (1..=variables).fold(1.0, |count, k| count * (degree + k) as f64 / k as f64);
        check_width(monomials.round() - 1.0)?;
        Ok(Self {
            degree,
            raw,
            powers: powers_up_to(degree, variables),
            recurrences: Vec::new(),
        })
    }

    /// As [`Self::new`], for sizes that come from a model file.
    pub(super) fn checked(variables: usize, degree: usize, raw: bool) -> Result<Self> {
        let fits = (1..=MAX_STORED_VARIABLES).contains(&variables) && degree <= MAX_COLUMNS;
        require(fits, "a polynomial's size is out of range")?;
        Self::new(variables, degree, raw)
    }

    pub(super) fn restore(stored: &StoredPoly, variables: usize) -> Result<Self> {
        let degree = stored.degree;
        let mut poly = Self::checked(variables, degree, stored.recurrences.is_empty())?;
        let is_complete = poly.raw || stored.recurrences.len() == variables;
        require(is_complete, "a polynomial lacks a variable's recurrence")?;
        for recurrence in &stored.recurrences {
            poly.recurrences.push(Recurrence {
                centre: recurrence.centre.0,
                alpha: recurrence.alpha.exactly(degree, "a recurrence")?,
                norm: recurrence.norm.exactly(degree + 1, "a recurrence")?,
            });
        }
        Ok(poly)
    }

    /// With a measure for each variable, or with none for raw powers.
    fn orthonormal_over<'a>(
        &self,
        measures: impl IntoIterator<Item = &'a Measure>,
    ) -> Result<Arc<dyn Basis>> {
        let recurrence = |measure| Recurrence::new(measure, self.degree);
        Ok(Arc::new(Self {
            recurrences: measures
                .into_iter()
                .map(recurrence)
                .collect::<Result<_>>()?,
            ..self.clone()
        }))
    }

    /// The columns, end to end.
    fn evaluate<T: Ring>(&self, inputs: &[&[T]]) -> Vec<T> {
        let mut by_variable = Vec::new();
        for (variable, values) in inputs.iter().enumerate() {
            by_variable.push(match self.recurrences.get(variable) {
                Some(recurrence) => recurrence.columns(values),
                None => raw_powers(values, self.degree),
            });
        }
        let mut columns = Vec::with_capacity(self.powers.len() * inputs[0].len());
        for powers in &self.powers {
            let factors = powers.iter().zip(&by_variable);
            let product = factors
                .filter(|(power, _)| **power > 0)
                .map(|(&power, by_power)| by_power[power].clone())
                .reduce(|a, b| multiplied(&a, &b));
            columns.extend(product.unwrap_or_default());
        }
        columns
    }
}

/// Each variable's power in every product up to this degree but the constant, the first variable's
/// varying fastest.
fn powers_up_to(degree: usize, variables: usize) -> Vec<Vec<usize>> {
    let mut products: Vec<Vec<usize>> = vec![Vec::new()];
    for _ in 0..variables {
        let shorter = std::mem::take(&mut products);
        for power in 0..=degree {
            for earlier in &shorter {
                if earlier.iter().sum::<usize>() + power <= degree {
                    products.push([&earlier[..], &[power]].concat());
                }
            }
        }
    }
    products.remove(0);
    products
}

/// A column for each power from 0 to `degree`.
fn raw_powers<T: Ring>(values: &[T], degree: usize) -> Vec<Vec<T>> {
    let mut columns = vec![vec![T::from(1.0); values.len()]];
    for k in 0..degree {
        columns.push(multiplied(values, &columns[k]));
    }
    columns
}

fn multiplied<T: Ring>(left: &[T], right: &[T]) -> Vec<T> {
    let pairs = left.iter().zip(right);
    pairs.map(|(a, b)| a.clone() * b.clone()).collect()
}

/// Orthonormal polynomials by `norm[k+1]·p[k+1] = (x − centre − alpha[k])·p[k] − norm[k]·p[k−1]`.
#[derive(Clone)]
struct Recurrence {
    centre: f64,
    alpha: Vec<f64>,
    norm: Vec<f64>,
}

impl Recurrence {
    /// The polynomials are orthonormal over the observations that the measure is of.
    fn new(measure: &Measure, degree: usize) -> Result<Self> {
        let found = measure.distinct_count();
        if found <= degree {
            refuse!("degree {degree} needs more than {degree} distinct values, and there are {found}";
                "use a degree of at most {}", found.saturating_sub(1));
        }
        let Jacobi { diagonal, beside } = &measure.jacobi;
        if beside.len() < degree || !beside.iter().all(|norm| norm.is_normal()) {
            refuse!("the values are too large or too small for degree {degree}";
                "change their units");
        }
        Ok(Self {
            centre: measure.centre,
            alpha: diagonal[..degree].to_vec(),
            norm: [&[measure.count.sqrt()], &beside[..]].concat(),
        })
    }

    /// A column for each degree from 0.
    fn columns<T: Ring>(&self, values: &[T]) -> Vec<Vec<T>> {
        let mut columns = vec![vec![T::from(self.norm[0].recip()); values.len()]];
        for (k, &alpha) in self.alpha.iter().enumerate() {
            // There is no p[−1], so the first step takes none of the column that stands in for it.
            let previous_weight = if k == 0 { 0.0 } else { self.norm[k] };
            let scale = self.norm[k + 1].recip();
            let step = |((x, current), previous): ((&T, &T), &T)| {
                let raised = (x.clone() - self.centre.into() - alpha.into()) * current.clone();
                (raised - previous.clone() * previous_weight.into()) * scale.into()
            };
            let previous = &columns[k.saturating_sub(1)];
            let next = values.iter().zip(&columns[k]).zip(previous).map(step);
            columns.push(next.collect());
        }
        columns
    }
}

impl Transform for Poly {
    fn width(&self) -> usize {
        self.powers.len()
    }

    fn memory(&self) -> Memory {
        if self.raw {
            Memory::Nothing
        } else {
            Memory::BasisOnly
        }
    }

    fn learn(&self, inputs: &[&[f64]], rows: &Rows, context: &Context) -> Result<Arc<dyn Basis>> {
        let inputs = if self.raw { &[] } else { inputs };
        let measure =
            |values: &&[f64]| Measure::of(values, rows.frequencies(), self.degree, context);
        let measures = inputs.iter().map(measure).collect::<Result<Vec<_>>>()?;
        self.orthonormal_over(&measures)
    }

    fn learn_by(&self, inputs: &[Node], learner: &mut Learner) -> Result<Option<Arc<dyn Basis>>> {
        let inputs = if self.raw { &[] } else { inputs };
        let digests = learner.digests(inputs, Gist::Polynomials(self.degree))?;
        let learnt = digests.map(|all| self.orthonormal_over(all.into_iter().map(Digest::measure)));
        learnt.transpose()
    }

    fn store(&self, _: &mut Remarks) -> StoredTransform {
        StoredTransform::Poly {
            degree: self.degree,
            raw: self.raw,
        }
    }

    fn as_poly(&self) -> Option<PolyOptions> {
        Some(PolyOptions {
            degree: self.degree,
            raw: self.raw,
        })
    }
}

impl Basis for Poly {
    fn width(&self) -> usize {
        self.powers.len()
    }

    fn columns(&self, inputs: &[&[f64]]) -> Vec<f64> {
        self.evaluate(inputs)
    }

    fn store(&self) -> StoredBasis {
        let store = |recurrence: &Recurrence| StoredRecurrence {
            centre: Number(recurrence.centre),
            alpha: Numbers::of(&recurrence.alpha),
            norm: Numbers::of(&recurrence.norm),
        };
        StoredBasis::Poly(StoredPoly {
            degree: self.degree,
            recurrences: self.recurrences.iter().map(store).collect(),
        })
    }

    fn suffix(&self, column: usize) -> String {
        let powers = self.powers[column].iter().map(usize::to_string);
        powers.collect::<Vec<_>>().join(".")
    }

    fn extended_columns(&self, inputs: &[&[Quad]]) -> Option<Vec<Quad>> {
        Some(self.evaluate(inputs))
    }

    fn polynomials(&self, inputs: &[Polynomial]) -> Option<Vec<Polynomial>> {
        let is_long = |input: &Polynomial| input.terms.len() > MAX_EXPANDED_INPUT_TERMS;
        if self.degree > MAX_EXPANDED_DEGREE || inputs.iter().any(is_long) {
            return None;
        }
        let one_row: Vec<&[Polynomial]> = inputs.iter().map(std::slice::from_ref).collect();
        Some(self.evaluate(&one_row))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::table::Table;

    #[test]
    fn three_points_give_the_classic_contrasts() {
        let x: &[f64] = &[1.0, 2.0, 3.0];
        let basis = Poly::new(1, 2, false)
            .unwrap()
            .learn(&[x], &Rows::all(&Table::empty(3)), &Context::default())
            .unwrap();
        let linear = 0.5f64.sqrt();
        let quadratic = (1.0f64 / 6.0).sqrt();
        let expected = [-linear, 0.0, linear, quadratic, -2.0 * quadratic, quadratic];
        assert!(
            basis
                .columns(&[x])
                .iter()
                .zip(expected)
                .all(|(got, expected)| (got - expected).abs() < 1e-15)
        );
    }

    #[test]
    fn a_surface_lists_its_products_as_r_does() {
        let surface = Poly::new(2, 2, true).unwrap();
        assert_eq!(
            (0..5)
                .map(|column| surface.suffix(column))
                .collect::<Vec<_>>(),
            ["1.0", "2.0", "0.1", "1.1", "0.2"]
        );
        assert_eq!(
            surface.columns(&[&[2.0], &[3.0]]),
            [2.0, 4.0, 3.0, 6.0, 9.0]
        );
    }
}
