//! B-splines and natural cubic splines, with R's knots, columns and extrapolation.

use super::basis::{Basis, Memory, Transform, check_width};
use super::declaration::{Bound, Shape, TermFunction, X, bind_x, count};
use super::stored::{StoredBasis, StoredSpline, StoredSplineTransform, StoredTransform};
use crate::context::Context;
use crate::error::Result;
use crate::expr::digest::{Digest, Gist};
use crate::expr::scanned::Learner;
use crate::expr::signature::{Matched, Param, Takes, named, optional, signature};
use crate::expr::stored::StoredExpression;
use crate::expr::{Binder, Node, numeric};
use crate::numeric::kernels::{add_scaled, dot};
use crate::numeric::stats;
use crate::stored::{Number, Numbers, Remarks, require};
use crate::table::{Rows, Vector};
use std::sync::Arc;

const CUBIC: usize = 3;

/// Far above any degree in use. A row's work grows with its square.
const MAX_DEGREE: usize = 20;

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
    bind: |matched, binder| bind(matched, binder, Ends::Free),
};

pub const NS: TermFunction = TermFunction {
    signature: signature(
        "ns",
        "A natural cubic spline, straight beyond the data.",
        "load auto\nmpg ~ ns(horsepower, df=4)",
        &[X, DF, KNOTS],
    ),
    bind: |matched, binder| bind(matched, binder, Ends::Natural),
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Ends {
    Free,
    /// Without curvature.
    Natural,
}

impl Ends {
    fn width_without_knots(self, degree: usize) -> usize {
        match self {
            Self::Free => degree,
            Self::Natural => 1,
        }
    }

    /// Of a stored spline, whose degree must suit them.
    fn restore(is_natural: bool, degree: usize) -> Result<Self> {
        let (ends, degrees) = if is_natural {
            (Self::Natural, CUBIC..=CUBIC)
        } else {
            (Self::Free, 1..=MAX_DEGREE)
        };
        require(
            degrees.contains(&degree),
            "a spline's degree is out of range",
        )?;
        Ok(ends)
    }
}

pub(super) fn restore_transform(stored: &StoredSplineTransform) -> Result<Arc<dyn Transform>> {
    let ends = Ends::restore(stored.natural, stored.degree)?;
    let least_width = ends.width_without_knots(stored.degree);
    let width = least_width.saturating_add(stored.inner_knot_count);
    check_width(width as f64)?;
    let knots = stored.knots.as_ref();
    Ok(Arc::new(SplineTransform {
        degree: stored.degree,
        ends,
        width,
        inner_knot_count: stored.inner_knot_count,
        knots: knots.map(StoredExpression::restore).transpose()?,
    }))
}

pub(super) fn restore_basis(stored: &StoredSpline) -> Result<Arc<dyn Basis>> {
    let ends = Ends::restore(stored.natural, stored.degree)?;
    let [low, high] = stored.boundary_knots.map(|knot| knot.0);
    let inner = stored.inner_knots.to_vec();
    let are_inside = inner.iter().all(|knot| (low..=high).contains(knot));
    let ascend = low.is_finite() && high.is_finite() && low < high && inner.is_sorted();
    require(are_inside && ascend, "a spline's knots are not in order")?;
    Ok(Arc::new(Spline::new(
        stored.degree,
        ends,
        [low, high],
        inner,
    )))
}

fn bind(matched: &Matched, binder: &mut Binder, ends: Ends) -> Result<Bound> {
    let degree = count(matched, binder, "degree", 1)?.unwrap_or(CUBIC);
    if degree > MAX_DEGREE {
        refuse!("a spline's degree can be at most {MAX_DEGREE}";
            "3 is usual; raise df for more flexibility");
    }
    let width_without_knots = ends.width_without_knots(degree);
    let given_knots = matched.given("knots");
    let knots = given_knots.map(|expr| binder.plain(expr)).transpose()?;
    let df = count(matched, binder, "df", width_without_knots)?;
    let width = match (df, given_knots) {
        (Some(_), Some(_)) => {
            refuse!("df and knots both set the number of columns"; "give one of them")
        }
        (None, Some(knots)) => width_without_knots + binder.value(knots)?.len(),
        (df, None) => df.unwrap_or(width_without_knots),
    };
    check_width(width as f64)?;
    let transform = SplineTransform {
        degree,
        ends,
        width,
        inner_knot_count: width - width_without_knots,
        knots,
    };
    Ok((bind_x(matched, binder)?, Shape::Basis(Arc::new(transform))))
}

struct SplineTransform {
    degree: usize,
    ends: Ends,
    width: usize,
    inner_knot_count: usize,
    /// `None` for knots at evenly spaced quantiles.
    knots: Option<Node>,
}

impl SplineTransform {
    /// `knots` are the values of its own, if it has any.
    fn spline_for(
        &self,
        values: &[f64],
        frequencies: Option<&[f64]>,
        knots: Option<Vector>,
    ) -> Result<Arc<dyn Basis>> {
        let (low, high) = stats::range(values);
        if low >= high {
            refuse!("a spline needs at least two distinct values"; "leave it out");
        }
        let with_ends = stats::linspace(0.0, 1.0, self.inner_knot_count + 2);
        let probabilities = &with_ends[1..=self.inner_knot_count];
        let inner = match knots {
            Some(knots) => stats::sorted(numeric(&knots)?),
            None => stats::quantiles_of_counted(values, frequencies, probabilities),
        };
        if !inner.iter().all(|knot| (low..=high).contains(knot)) {
            refuse!("a knot lies outside the data"; "put the knots between {low} and {high}");
        }
        let spline = Spline::new(self.degree, self.ends, [low, high], inner);
        Ok(Arc::new(spline))
    }
}

impl Transform for SplineTransform {
    fn width(&self) -> usize {
        self.width
    }

    fn memory(&self) -> Memory {
        Memory::Shape
    }

    fn learn(&self, inputs: &[&[f64]], rows: &Rows, _: &Context) -> Result<Arc<dyn Basis>> {
        let knots = self.knots.as_ref().map(|knots| knots.evaluate(rows));
        self.spline_for(inputs[0], rows.frequencies(), knots.transpose()?)
    }

    fn learn_by(&self, inputs: &[Node], learner: &mut Learner) -> Result<Option<Arc<dyn Basis>>> {
        let knots = learner.all(&self.knots, Node::learn_by)?;
        let has_own_knots = self.knots.is_some() || self.inner_knot_count == 0;
        let gist = if has_own_knots {
            Gist::Ends
        } else {
            Gist::Quantiles
        };
        let input = learner.digest(&inputs[0], gist)?.map(Digest::stand_in);
        let (Some(knots), Some(input)) = (knots, input) else {
            return Ok(None);
        };
        let knots = knots.first().map(|knots| knots.evaluate(learner.rows));
        let values = numeric(&input.values)?;
        self.spline_for(values, Some(&input.frequencies), knots.transpose()?)
            .map(Some)
    }

    fn store(&self, remarks: &mut Remarks) -> StoredTransform {
        let knots = self.knots.as_ref();
        StoredTransform::Spline(StoredSplineTransform {
            degree: self.degree,
            natural: self.ends == Ends::Natural,
            inner_knot_count: self.inner_knot_count,
            knots: knots.map(|knots| StoredExpression::of(knots, remarks)),
        })
    }
}

struct Spline {
    knots: Vec<f64>,
    degree: usize,
    /// Householder vectors that turn the basis so that its first two columns hold all curvature at
    /// the two ends. A natural spline is the other columns. Empty for a plain B-spline.
    reflectors: Vec<Vec<f64>>,
}

impl Spline {
    fn new(degree: usize, ends: Ends, [low, high]: [f64; 2], inner: Vec<f64>) -> Self {
        let order = degree + 1;
        let mut spline = Self {
            knots: [vec![low; order], inner, vec![high; order]].concat(),
            degree,
            reflectors: Vec::new(),
        };
        if ends == Ends::Natural {
            spline.remove_curvature_at(low);
            spline.remove_curvature_at(high);
        }
        spline
    }

    fn boundary(&self) -> (f64, f64) {
        (self.knots[0], self.knots[self.knots.len() - 1])
    }

    /// Drops the one combination of the columns that is curved at `x`.
    fn remove_curvature_at(&mut self, x: f64) {
        let mut reflector = self.reflected(self.b_splines(x, 2));
        let length = dot(&reflector, &reflector).sqrt();
        // Away from zero, so that nothing cancels.
        reflector[0] += if reflector[0] < 0.0 { -length } else { length };
        self.reflectors.push(reflector);
    }

    /// A derivative of every B-spline but the first, which the intercept stands for, by Cox and de
    /// Boor's recurrence.
    fn b_splines(&self, x: f64, derivative: usize) -> Vec<f64> {
        let knots = &self.knots;
        let (low, high) = self.boundary();
        let interval = knots.partition_point(|knot| *knot <= x.max(low) && *knot < high) - 1;
        let mut values = vec![0.0; knots.len() - self.degree];
        values[interval] = 1.0;
        for degree in 1..=self.degree {
            for i in interval - degree..=interval {
                let left = ratio_or_zero(values[i], knots[i + degree] - knots[i]);
                let right = ratio_or_zero(values[i + 1], knots[i + degree + 1] - knots[i + 1]);
                values[i] = if degree + derivative > self.degree {
                    degree as f64 * (left - right)
                } else {
                    (x - knots[i]) * left + (knots[i + degree + 1] - x) * right
                };
            }
        }
        values[1..values.len() - 1].to_vec()
    }

    /// Applies each reflector, and drops the entry into which it gathers the curvature.
    fn reflected(&self, mut row: Vec<f64>) -> Vec<f64> {
        for reflector in &self.reflectors {
            let squared_length = dot(reflector, reflector);
            let projection = if squared_length > 0.0 {
                dot(reflector, &row) / squared_length
            } else {
                0.0
            };
            add_scaled(&mut row, -2.0 * projection, reflector);
            row.remove(0);
        }
        row
    }

    /// Each column's value at `x`. A natural spline follows its tangent beyond the boundary.
    fn row(&self, x: f64) -> Vec<f64> {
        if self.reflectors.is_empty() {
            return self.b_splines(x, 0);
        }
        let (low, high) = self.boundary();
        let nearest = x.clamp(low, high);
        let mut values = self.b_splines(nearest, 0);
        if nearest != x {
            add_scaled(&mut values, x - nearest, &self.b_splines(nearest, 1));
        }
        self.reflected(values)
    }
}

/// Between repeated knots the recurrence takes 0/0 as 0.
fn ratio_or_zero(value: f64, width: f64) -> f64 {
    if value == 0.0 { 0.0 } else { value / width }
}

impl Basis for Spline {
    fn width(&self) -> usize {
        self.knots.len() - self.degree - 2 - self.reflectors.len()
    }

    fn store(&self) -> StoredBasis {
        let (low, high) = self.boundary();
        let order = self.degree + 1;
        StoredBasis::Spline(StoredSpline {
            degree: self.degree,
            natural: !self.reflectors.is_empty(),
            boundary_knots: [Number(low), Number(high)],
            inner_knots: Numbers::of(&self.knots[order..self.knots.len() - order]),
        })
    }

    fn columns(&self, inputs: &[&[f64]]) -> Vec<f64> {
        let rows = inputs[0].len();
        let mut columns = vec![0.0; rows * self.width()];
        for (row, &x) in inputs[0].iter().enumerate() {
            for (column, value) in self.row(x).into_iter().enumerate() {
                columns[column * rows + row] = value;
            }
        }
        columns
    }
}
