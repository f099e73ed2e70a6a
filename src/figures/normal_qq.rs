//! The points of a normal Q-Q plot.

use crate::numeric::distributions::normal_quantile;
use crate::numeric::normality::normal_scores;
use crate::numeric::stats::{linspace, order, sorted, sum};
use crate::report::figure::{Point, zipped};

/// More copies would merge into solid lines, so beyond this only some of each row's are drawn.
const MOST_COPIES: f64 = 100_000.0;

/// Each observation's normal score and its value, ascending. Missing values are passed over.
pub fn points(values: &[f64], frequencies: Option<&[f64]>) -> Vec<Point> {
    let positions = (0..values.len()).filter(|&at| !values[at].is_nan());
    let present: Vec<f64> = positions.clone().map(|at| values[at]).collect();
    match frequencies {
        None => zipped(&normal_scores(present.len()), &sorted(&present)),
        Some(frequencies) => {
            let counts: Vec<f64> = positions.map(|at| frequencies[at]).collect();
            points_of_counted(&present, &counts)
        }
    }
}

/// The outermost of these points that has this value.
pub fn place(points: &[Point], value: f64) -> Point {
    let index = match value < 0.0 {
        true => points.partition_point(|&(_, it)| it < value),
        false => points
            .partition_point(|&(_, it)| it <= value)
            .saturating_sub(1),
    };
    (
        points.get(index).map_or(f64::NAN, |&(score, _)| score),
        value,
    )
}

fn points_of_counted(values: &[f64], counts: &[f64]) -> Vec<Point> {
    let total = sum(counts);
    let share_drawn = (MOST_COPIES / total).min(1.0);
    let mut points = Vec::new();
    let mut before = 0.0;
    for position in order(values) {
        for rank in ranks_drawn(counts[position], share_drawn) {
            // Blom's position, as in `normal_scores`.
            let probability = (before + rank - 0.375) / (total + 0.25);
            // Among very many observations the last ranks round to the total.
            if probability < 1.0 {
                points.push((normal_quantile(probability), values[position]));
            }
        }
        before += counts[position];
    }
    points
}

/// Ranks among one row's copies, from 1. The first and the last are always drawn.
fn ranks_drawn(copies: f64, share_drawn: f64) -> Vec<f64> {
    if copies <= 1.0 {
        return vec![copies.midpoint(1.0)];
    }
    let drawn = (share_drawn * copies).ceil().max(2.0);
    linspace(1.0, copies, drawn as usize)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frequencies_give_the_points_of_copies() {
        let counted = points(&[2.0, f64::NAN, -1.0, 0.5], Some(&[3.0, 4.0, 1.0, 2.0]));
        assert_eq!(counted, points(&[2.0, 2.0, 2.0, -1.0, 0.5, 0.5], None));
    }

    #[test]
    fn huge_frequencies_are_thinned() {
        let points = points(&[-1.0, 1.0], Some(&[1e17, 1e17]));
        assert!(points.len() as f64 <= MOST_COPIES + 2.0);
        assert!(points.iter().all(|(score, _)| score.is_finite()));
    }
}
