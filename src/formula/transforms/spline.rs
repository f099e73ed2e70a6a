//! B-splines and natural cubic splines, with R's knots, columns and extrapolation.

use super::{Basis, Bound, TermFunction, Transform, check_width, count, inputs};
use crate::error::Result;
use crate::expr::signature::{Matched, Param, Takes, named, optional, required, signature};
use crate::expr::{Binder, Node, numeric};
use crate::formula::{Memory, Shape};
use crate::numeric::kernels::{add_scaled, dot};
use crate::numeric::stats;
use crate::table::Rows;
use std::sync::Arc;

const X: Param = required("x", Takes::Rows, "a column or expression");
const DF: Param = optional(
    "df",
    Takes::Value,
    "the number of columns; knots go at quantiles",
);
const KNOTS: Param = named("knots", Takes::Value, "the inner knots, in place of df");

pub const BS: TermFunction = TermFunction {
    signature: signature(
        "bs",
        "A B-spline. Beyond the data it continues its end polynomials.",
        "load auto\nmpg ~ bs(horsepower, df=5)",
        &[
            X,
            DF,
            KNOTS,
            named("degree", Takes::Value, "of each piece").or("3"),
        ],
    ),
    bind: |matched, binder| bind(matched, binder, false),
};

pub const NS: TermFunction = TermFunction {
    signature: signature(
        "ns",
        "A natural cubic spline, straight beyond the data.",
        "load auto\nmpg ~ ns(horsepower, df=4)",
        &[X, DF, KNOTS],
    ),
    bind: |matched, binder| bind(matched, binder, true),
};

fn bind(matched: &Matched, binder: &mut Binder, natural: bool) -> Bound {
    let degree = count(matched, binder, "degree", 1)?.unwrap_or(3);
    if degree > 20 {
        refuse!("a spline's degree can be at most 20"; "3 is usual; raise df for more flexibility");
    }
    let without_knots = if natural { 1 } else { degree };
    let knots = matched
        .given("knots")
        .map(|expr| binder.plain(expr))
        .transpose()?;
    let width = match (
        count(matched, binder, "df", without_knots)?,
        matched.given("knots"),
    ) {
        (Some(_), Some(_)) => {
            refuse!("df and knots both set the number of columns"; "give one of them")
        }
        (None, Some(knots)) => without_knots + binder.value(knots)?.len(),
        (df, None) => df.unwrap_or(without_knots),
    };
    let width = check_width(width as f64)?;
    Ok((
        inputs(matched, binder)?,
        Shape::Basis(Arc::new(Plan {
            degree,
            natural,
            width,
            inner_count: width - without_knots,
            knots,
        })),
    ))
}

struct Plan {
    degree: usize,
    natural: bool,
    width: usize,
    inner_count: usize,
    knots: Option<Node>,
}

impl Transform for Plan {
    fn width(&self) -> usize {
        self.width
    }

    fn memory(&self) -> Memory {
        Memory::Shape
    }

    fn learn(&self, inputs: &[&[f64]], rows: &Rows) -> Result<Arc<dyn Basis>> {
        let (low, high) = stats::range(inputs[0]);
        if low >= high {
            refuse!("a spline needs at least two distinct values"; "leave it out");
        }
        let inner = match &self.knots {
            Some(knots) => stats::sorted(numeric(&knots.evaluate(rows)?)?),
            None => stats::quantiles(
                inputs[0],
                &stats::linspace(0.0, 1.0, self.inner_count + 2)[1..=self.inner_count],
            ),
        };
        if !inner.iter().all(|knot| (low..=high).contains(knot)) {
            refuse!("a knot lies outside the data"; "put the knots between {low} and {high}");
        }
        let knots = [
            vec![low; self.degree + 1],
            inner,
            vec![high; self.degree + 1],
        ]
        .concat();
        let mut spline = Spline {
            knots,
            degree: self.degree,
            reflectors: Vec::new(),
        };
        if self.natural {
            for end in [low, high] {
                let curvature = spline.row(end, 2);
                let mut reflector = spline.reflected(curvature).to_vec();
                reflector[0] += dot(&reflector, &reflector).sqrt()
                    * if reflector[0] < 0.0 { -1.0 } else { 1.0 };
                spline.reflectors.push(reflector);
            }
        }
        Ok(Arc::new(spline))
    }
}

struct Spline {
    knots: Vec<f64>,
    degree: usize,
    /// Householder vectors that turn the basis so that its first two columns hold all curvature at the two ends.
    /// A natural spline is the other columns. Empty for a plain B-spline.
    reflectors: Vec<Vec<f64>>,
}

impl Spline {
    fn ends(&self) -> (f64, f64) {
        (self.knots[0], self.knots[self.knots.len() - 1])
    }

    /// A derivative of every B-spline but the first, which the intercept stands for, by Cox and de Boor's recurrence.
    fn row(&self, x: f64, derivative: usize) -> Vec<f64> {
        let (knots, (low, high)) = (&self.knots, self.ends());
        let piece = knots.partition_point(|knot| *knot <= x.max(low) && *knot < high) - 1;
        let mut values = vec![0.0; knots.len() - self.degree];
        values[piece] = 1.0;
        for degree in 1..=self.degree {
            for i in piece - degree..=piece {
                let share = |at: usize| {
                    if values[at] == 0.0 {
                        0.0
                    } else {
                        values[at] / (knots[at + degree] - knots[at])
                    }
                };
                values[i] = if degree + derivative > self.degree {
                    degree as f64 * (share(i) - share(i + 1))
                } else {
                    (x - knots[i]) * share(i) + (knots[i + degree + 1] - x) * share(i + 1)
                };
            }
        }
        values[1..values.len() - 1].to_vec()
    }

    fn reflected(&self, mut row: Vec<f64>) -> Vec<f64> {
        for reflector in &self.reflectors {
            let length = dot(reflector, reflector);
            let along = if length > 0.0 {
                dot(reflector, &row) / length
            } else {
                0.0
            };
            add_scaled(&mut row, -2.0 * along, reflector);
            row.remove(0);
        }
        row
    }
}

impl Basis for Spline {
    fn width(&self) -> usize {
        self.knots.len() - self.degree - 2 - self.reflectors.len()
    }

    fn columns(&self, inputs: &[&[f64]]) -> Vec<f64> {
        let (rows, (low, high)) = (inputs[0].len(), self.ends());
        let mut columns = vec![0.0; rows * self.width()];
        for (row, &x) in inputs[0].iter().enumerate() {
            let anchor = if self.reflectors.is_empty() {
                x
            } else {
                x.clamp(low, high)
            };
            let mut values = self.row(anchor, 0);
            if anchor != x {
                add_scaled(&mut values, x - anchor, &self.row(anchor, 1));
            }
            self.reflected(values)
                .into_iter()
                .enumerate()
                .for_each(|(column, value)| columns[column * rows + row] = value);
        }
        columns
    }
}
