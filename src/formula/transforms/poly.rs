//! Polynomials, orthonormal as R's or raw, in one variable or several.

use super::{Basis, Bound, TermFunction, Transform, check_width, count};
use crate::context::checkpoint;
use crate::error::{Located, Result};
use crate::expr::Binder;
use crate::expr::polynomial::Polynomial;
use crate::expr::signature::{Matched, Takes, many, named, signature};
use crate::formula::{Memory, Shape};
use crate::numeric::{Quad, stats};
use crate::table::Rows;
use std::ops::{Mul, Sub};
use std::sync::Arc;

pub const POLY: TermFunction = TermFunction {
    signature: signature(
        "poly",
        "A polynomial, poly(x, 3), or with several variables a response surface: all products up to the degree.",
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

fn bind(matched: &Matched, binder: &mut Binder) -> Bound {
    let mut inputs = matched
        .many
        .iter()
        .map(|expr| binder.rows(expr))
        .collect::<Result<Vec<_>>>()?;
    let last = inputs.pop_if(|last| !last.uses_rows() && matched.given("degree").is_none());
    let degree = match last {
        Some(last) => last
            .evaluate(&Rows::all(&crate::table::Table::empty(0)))?
            .as_count(0)
            .at(&last.span)?,
        None => count(matched, binder, "degree", 0)?.unwrap_or(1),
    };
    if inputs.is_empty() {
        refuse!("poly needs a variable"; "write poly(x, 2)");
    }
    let raw = matched
        .get("raw")?
        .map(|expr| binder.value(&expr)?.as_flag().at(&expr.span))
        .transpose()?
        .unwrap_or(false);
    let poly = Poly::new(inputs.len(), degree, raw)?;
    Ok((inputs, Shape::Basis(Arc::new(poly))))
}

#[derive(Clone)]
pub struct Poly {
    pub degree: usize,
    pub raw: bool,
    /// For each column, the power of each variable.
    powers: Vec<Vec<usize>>,
    /// One for each variable once learnt; none for raw powers.
    recurrences: Vec<Recurrence>,
}

/// Orthonormal polynomials by `norm[k+1]·p[k+1] = (x − centre − alpha[k])·p[k] − norm[k]·p[k−1]`.
#[derive(Clone)]
struct Recurrence {
    centre: f64,
    alpha: Vec<f64>,
    norm: Vec<f64>,
}

impl Poly {
    pub fn new(variables: usize, degree: usize, raw: bool) -> Result<Self> {
        check_width(
            (1..=variables)
                .fold(1.0, |count, k| count * (degree + k) as f64 / k as f64)
                .round()
                - 1.0,
        )?;
        let mut powers = vec![Vec::new()];
        for _ in 0..variables {
            let fitting = |power: usize| {
                powers.iter().filter(move |earlier: &&Vec<usize>| {
                    earlier.iter().sum::<usize>() + power <= degree
                })
            };
            powers = (0..=degree)
                .flat_map(|power| {
                    fitting(power).map(move |earlier| [&earlier[..], &[power]].concat())
                })
                .collect();
        }
        powers.remove(0);
        Ok(Self {
            degree,
            raw,
            powers,
            recurrences: Vec::new(),
        })
    }

    /// One definition serves plain numbers, extended precision and symbols.
    fn evaluate<T: Clone + From<f64> + Sub<Output = T> + Mul<Output = T>>(
        &self,
        inputs: &[&[T]],
    ) -> Vec<T> {
        let powers_of = |(variable, values): (usize, &&[T])| {
            let recurrence = self.recurrences.get(variable);
            let mut columns = vec![vec![
                T::from(recurrence.map_or(1.0, |r| r.norm[0].recip()));
                values.len()
            ]];
            for k in 0..self.degree {
                let rows = values.iter().cloned().zip(columns[k].iter().cloned());
                let next = match recurrence {
                    None => rows.map(|(x, power)| x * power).collect(),
                    Some(r) => {
                        let (back, scale) =
                            (if k == 0 { 0.0 } else { r.norm[k] }, r.norm[k + 1].recip());
                        let step = |((x, now), before): ((T, T), &T)| {
                            ((x - r.centre.into() - r.alpha[k].into()) * now
                                - before.clone() * back.into())
                                * scale.into()
                        };
                        rows.zip(&columns[k.saturating_sub(1)]).map(step).collect()
                    }
                };
                columns.push(next);
            }
            columns
        };
        let by_variable: Vec<Vec<Vec<T>>> = inputs.iter().enumerate().map(powers_of).collect();
        let column = |powers: &Vec<usize>| {
            let factors = powers
                .iter()
                .zip(&by_variable)
                .filter(|(power, _)| **power > 0)
                .map(|(&power, columns)| columns[power].clone());
            factors
                .reduce(|a, b| a.into_iter().zip(b).map(|(a, b)| a * b).collect())
                .unwrap_or_default()
        };
        self.powers.iter().map(column).collect::<Vec<_>>().concat()
    }
}

impl Recurrence {
    fn learn(values: &[f64], degree: usize) -> Result<Self> {
        let mut distinct = foldhash::HashSet::default();
        if !values
            .iter()
            .any(|value| distinct.insert((value + 0.0).to_bits()) && distinct.len() > degree)
        {
            refuse!("degree {degree} needs more than {degree} distinct values, and there are {}", distinct.len();
                "use a degree of at most {}", distinct.len().saturating_sub(1));
        }
        let mut recurrence = Self {
            centre: stats::mean(values),
            alpha: Vec::new(),
            norm: vec![(values.len() as f64).sqrt()],
        };
        let (mut before, mut now) = (
            vec![0.0; values.len()],
            vec![recurrence.norm[0].recip(); values.len()],
        );
        for k in 0..degree {
            checkpoint()?;
            let alpha = stats::sum_by(values.len(), &|i| {
                (values[i] - recurrence.centre) * now[i] * now[i]
            });
            for ((next, x), now) in before.iter_mut().zip(values).zip(&now) {
                *next = (x - recurrence.centre - alpha) * now - recurrence.norm[k] * *next;
            }
            let norm = stats::sum_by(values.len(), &|i| before[i] * before[i]).sqrt();
            if !norm.is_normal() {
                refuse!("the values are too large or too small for degree {degree}"; "change their units");
            }
            before.iter_mut().for_each(|value| *value /= norm);
            std::mem::swap(&mut before, &mut now);
            recurrence.alpha.push(alpha);
            recurrence.norm.push(norm);
        }
        Ok(recurrence)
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

    fn learn(&self, inputs: &[&[f64]], _: &Rows) -> Result<Arc<dyn Basis>> {
        let recurrences = inputs
            .iter()
            .filter(|_| !self.raw)
            .map(|values| Recurrence::learn(values, self.degree));
        Ok(Arc::new(Self {
            recurrences: recurrences.collect::<Result<_>>()?,
            ..self.clone()
        }))
    }

    fn as_poly(&self) -> Option<&Poly> {
        Some(self)
    }
}

impl Basis for Poly {
    fn width(&self) -> usize {
        self.powers.len()
    }

    fn columns(&self, inputs: &[&[f64]]) -> Vec<f64> {
        self.evaluate(inputs)
    }

    fn suffix(&self, column: usize) -> String {
        self.powers[column]
            .iter()
            .map(usize::to_string)
            .collect::<Vec<_>>()
            .join(".")
    }

    fn extended_columns(&self, inputs: &[&[Quad]]) -> Option<Vec<Quad>> {
        Some(self.evaluate(inputs))
    }

    fn polynomials(&self, inputs: &[Polynomial]) -> Option<Vec<Polynomial>> {
        let is_small = self.degree <= 30 && inputs.iter().all(|input| input.terms.len() <= 3);
        is_small
            .then(|| self.evaluate(&inputs.iter().map(std::slice::from_ref).collect::<Vec<_>>()))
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
            .learn(&[x], &Rows::all(&Table::empty(3)))
            .unwrap();
        let (linear, quadratic) = (0.5f64.sqrt(), (1.0f64 / 6.0).sqrt());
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
