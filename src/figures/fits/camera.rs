//! A box in three dimensions, as it is seen from above one corner.

use crate::report::figure::{Ink, Layer, Mark, Point};
use std::f64::consts::FRAC_PI_2;

/// Short of the diagonal, so that the near and far corners do not line up.
const AZIMUTH: f64 = 0.62;
/// Low enough for a residual to keep most of its length, and high enough to see the surface.
const ELEVATION: f64 = 0.36;
/// Of the box, whose floor is 1 by 1.
const HEIGHT: f64 = 0.9;

// How far out from the box these stand, in the floor's lengths.
const TICK_LENGTH: f64 = 0.025;
const NUMBER_DISTANCE: f64 = 0.085;
const NAME_DISTANCE: f64 = 0.25;

/// Each coordinate runs from 0 to 1 within the box.
pub type Place = [f64; 3];

/// An axis's name, and its ticks by their places.
pub struct Edge {
    pub name: String,
    pub ticks: Vec<(f64, String)>,
}

pub struct Camera {
    azimuth: f64,
}

impl Camera {
    /// From the corner at which `height` is least, so that the surface rises away and shows its face.
    pub fn facing(height: impl Fn([f64; 2]) -> f64) -> Self {
        let turned = |quarters: f64| Self {
            azimuth: AZIMUTH + quarters * FRAC_PI_2,
        };
        let nearest_height = |camera: &Self| height(camera.nearest_corner());
        let cameras = [1.0, 2.0, 3.0].map(turned).into_iter();
        cameras.fold(turned(0.0), |best, other| {
            match nearest_height(&other) < nearest_height(&best) {
                true => other,
                false => best,
            }
        })
    }

    /// Further from the viewer is more.
    pub fn depth(&self, [x, y, _]: Place) -> f64 {
        (x - 0.5) * self.azimuth.sin() + (y - 0.5) * self.azimuth.cos()
    }

    pub fn project(&self, place: Place) -> Point {
        let [x, y, z] = place;
        let across = (x - 0.5) * self.azimuth.cos() - (y - 0.5) * self.azimuth.sin();
        let up = z * HEIGHT * ELEVATION.cos() + self.depth(place) * ELEVATION.sin();
        (across, up)
    }

    fn nearest_corner(&self) -> [f64; 2] {
        [self.azimuth.sin(), self.azimuth.cos()].map(|away| f64::from(away < 0.0))
    }

    /// The floor and the two far walls, with the ticks and names of x, y and z.
    pub fn frame(&self, edges: &[Edge; 3]) -> [Layer; 2] {
        let [x, y] = self.nearest_corner();
        let [near, far] = [[x, y], [1.0 - x, 1.0 - y]];
        let mut sides = [[x, 1.0 - y], [1.0 - x, y]];
        let at = |[x, y]: [f64; 2], z: f64| self.project([x, y, z]);
        sides.sort_by(|&a, &b| at(a, 0.0).0.total_cmp(&at(b, 0.0).0));
        let mut lines = vec![(at(far, 0.0), at(far, 1.0))];
        for side in sides {
            lines.push((at(near, 0.0), at(side, 0.0)));
            lines.push((at(side, 0.0), at(side, 1.0)));
            lines.extend([0.0, 1.0].map(|z| (at(side, z), at(far, z))));
        }
        let outwards = |side: f64, distance: f64| side + distance * (2.0 * side - 1.0);
        let beside = |axis: usize, place: f64, distance: f64| match axis {
            0 => at([place, outwards(y, distance)], 0.0),
            1 => at([outwards(x, distance), place], 0.0),
            _ => (at(sides[0], place).0 - distance, at(sides[0], place).1),
        };
        let top = at(sides[0], 1.0);
        let name_places = [
            beside(0, 0.5, NAME_DISTANCE),
            beside(1, 0.5, NAME_DISTANCE),
            (top.0, top.1 + NUMBER_DISTANCE),
        ];
        let names = edges.iter().map(|edge| edge.name.clone());
        let mut texts: Vec<(Point, String)> = name_places.into_iter().zip(names).collect();
        for (axis, edge) in edges.iter().enumerate() {
            for (place, text) in &edge.ticks {
                lines.push((beside(axis, *place, 0.0), beside(axis, *place, TICK_LENGTH)));
                texts.push((beside(axis, *place, NUMBER_DISTANCE), text.clone()));
            }
        }
        [
            Mark::segments(lines).in_ink(Ink::Faint).light(),
            Mark::Texts(texts).in_ink(Ink::Dark),
        ]
    }

    /// The ranges across and up that hold the box and its texts.
    pub fn limits() -> [(f64, f64); 2] {
        let half_diagonal = (AZIMUTH.sin() + AZIMUTH.cos()) / 2.0;
        let rise = half_diagonal * ELEVATION.sin();
        [
            (
                -half_diagonal - NAME_DISTANCE,
                half_diagonal + NUMBER_DISTANCE,
            ),
            (
                -rise - NUMBER_DISTANCE,
                HEIGHT * ELEVATION.cos() + rise + TICK_LENGTH,
            ),
        ]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lowest_corner_is_nearest_and_heights_stay_upright() {
        for corner in [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]] {
            let camera = Camera::facing(|it| f64::from(it != corner));
            assert_eq!(camera.nearest_corner(), corner);
            let [foot, head] = [0.0, 1.0].map(|z| camera.project([0.3, 0.8, z]));
            assert!(foot.0 == head.0 && foot.1 < head.1);
        }
    }
}
