//! The textbook picture of two coefficients: the penalty's ball, and the ellipse of equal RSS that
//! touches it. Both are on the scale that the penalty sees.

use crate::context::Context;
use crate::error::Result;
use crate::figures::labels::title_of;
use crate::model::Fit;
use crate::numeric::stats::linspace;
use crate::report::figure::{Figure, Ink, Mark, Panel, Point};
use crate::words::num;
use std::f64::consts::TAU;

/// One for each degree, which takes in the lasso's four corners and closes the curve.
const OUTLINE_POINTS: usize = 361;
/// A penalty that moves the estimates by less than this share leaves its contour too small to see.
const SLIGHT_SHRINKAGE: f64 = 0.1;
/// Wider contours then pass through these multiples of the estimates.
const WIDER_CONTOURS: [f64; 3] = [0.8, 0.6, 0.4];

pub fn penalty(fit: &Fit, context: &Context) -> Result<Figure> {
    // A model from a file gives no views, so it is asked for its rows first.
    fit.sample()?;
    let Some(geometry) = fit.details.penalty_geometry(fit, context)? else {
        refuse!("this figure needs a ridge, lasso or enet model of two columns";
            "for example: plot lasso(y ~ a + b, lambda=100), kind=penalty");
    };
    let bowl = Bowl {
        lowest: geometry.unpenalised.into(),
        xtx: geometry.gram,
    };
    let chosen: Point = geometry.estimates.into();
    let ball = ball_through(chosen, geometry.mix);
    let ellipse = |share: f64| Mark::Line(bowl.ellipse(chosen, share));
    let scale = if geometry.is_standardised {
        "standardised "
    } else {
        ""
    };
    let label = |slot: usize| format!("{scale}coefficient of {}", fit.recipe().labels[slot]);
    let mut panel = Panel::new(label(1), label(2)).with_all([
        Mark::HorizontalRule(0.0).in_ink(Ink::Faint),
        Mark::VerticalRule(0.0).in_ink(Ink::Faint),
        Mark::Area(ball.clone()).series(0),
        Mark::Line(ball).series(0).named("equal penalty"),
        ellipse(1.0 / 3.0).in_ink(Ink::Faint),
        ellipse(2.0 / 3.0).in_ink(Ink::Faint),
        ellipse(1.0).series(1).named("equal RSS"),
        Mark::Points(vec![bowl.lowest])
            .series(2)
            .named("least squares"),
        Mark::Points(vec![chosen])
            .in_ink(Ink::Dark)
            .named(fit.title().to_lowercase()),
    ]);
    panel.square = true;
    let (a, b) = bowl.lowest;
    let is_slight = (chosen.0 - a).hypot(chosen.1 - b) < SLIGHT_SHRINKAGE * a.hypot(b);
    if is_slight {
        let contour = |share: f64| Mark::Line(bowl.ellipse((share * a, share * b), 1.0));
        let wider = WIDER_CONTOURS.map(|share| contour(share).in_ink(Ink::Faint).clipped());
        panel.layers.splice(..0, wider);
    }
    let title = format!("{}, λ = {}", title_of(fit), num(geometry.lambda));
    let mut figure = Figure::new(title, vec![panel]);
    if is_slight {
        figure = figure
            .noted("At this λ the two solutions nearly coincide; a larger lambda= parts them. Grey contours have a higher RSS.");
    }
    if geometry.is_standardised {
        figure = figure.noted("A standardised coefficient is the usual one times its column's sd.");
    }
    Ok(figure)
}

/// The residual sum of squares as a function of the two coefficients.
struct Bowl {
    /// The least-squares estimates.
    lowest: Point,
    xtx: [[f64; 2]; 2],
}

impl Bowl {
    /// How much higher it is at this step from its lowest point.
    fn rise(&self, (a, b): Point) -> f64 {
        a * a * self.xtx[0][0] + 2.0 * a * b * self.xtx[0][1] + b * b * self.xtx[1][1]
    }

    /// The contour that has `share` times the size of the one through this point.
    fn ellipse(&self, (a, b): Point, share: f64) -> Vec<Point> {
        let height = self.rise((a - self.lowest.0, b - self.lowest.1));
        let radius = |direction| share * (height / self.rise(direction)).sqrt();
        outline(self.lowest, radius)
    }
}

/// The points that have the same penalty as this one. `mix` is the lasso's share of it.
fn ball_through(point: Point, mix: f64) -> Vec<Point> {
    let l1 = |(a, b): Point| mix * (a.abs() + b.abs());
    let l2 = |(a, b): Point| (1.0 - mix) * (a * a + b * b);
    let budget = l1(point) + l2(point);
    // The root of l1 · r + l2 · r² = budget, in the form that allows either to be zero.
    let radius = |direction| {
        let discriminant = l1(direction).powi(2) + 4.0 * l2(direction) * budget;
        2.0 * budget / (l1(direction) + discriminant.sqrt())
    };
    outline((0.0, 0.0), radius)
}

/// A closed curve around a centre, by its radius in each unit direction.
fn outline((x, y): Point, radius: impl Fn(Point) -> f64) -> Vec<Point> {
    let mut points = Vec::with_capacity(OUTLINE_POINTS);
    for angle in linspace(0.0, TAU, OUTLINE_POINTS) {
        let direction = (angle.cos(), angle.sin());
        let radius = radius(direction);
        points.push((x + radius * direction.0, y + radius * direction.1));
    }
    points
}
