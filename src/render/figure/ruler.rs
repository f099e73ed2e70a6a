//! An axis with its range settled and round ticks.

use super::{clipped, is_inside};
use crate::report::figure::{Axis, Mark, Panel, Point, Scale, round_step};
use crate::table::dates;
use crate::words::trimmed;
use chrono::{Datelike, NaiveDate, NaiveTime};

#[derive(Clone)]
pub struct Ruler {
    scale: Scale,
    /// Logarithms on a logarithmic scale.
    pub low: f64,
    pub high: f64,
}

fn multiples(low: f64, high: f64, step: f64) -> impl Iterator<Item = f64> {
    (0..100)
        .map(move |index| ((low / step - 1e-9).ceil() + f64::from(index)) * step + 0.0)
        .take_while(move |value| *value <= high + 1e-9 * step)
}

impl Ruler {
    pub fn new(axis: &Axis, (low, high): (f64, f64), margins: (f64, f64)) -> Self {
        let warp = |value: f64| {
            if axis.scale == Scale::Log {
                value.log10()
            } else {
                value
            }
        };
        let (low, high) = match (
            axis.limits.map(|(low, high)| (warp(low), warp(high))),
            &axis.scale,
        ) {
            (Some((low, high)), _) if (high - low).is_normal() => (low, high),
            (_, Scale::Categories(names)) => (-0.5, names.len().max(1) as f64 - 0.5),
            _ if !(warp(high) - warp(low)).is_finite() => (0.0, 1.0),
            _ if warp(high) - warp(low) <= 1e-12 * warp(high).abs() => {
                let reach = (0.1 * warp(low).abs())
                    .max(1.0)
                    .min(if axis.scale == Scale::Dates {
                        1.0
                    } else {
                        f64::MAX
                    });
                (warp(low) - reach, warp(high) + reach)
            }
            _ => (
                warp(low) - margins.0 * (warp(high) - warp(low)),
                warp(high) + margins.1 * (warp(high) - warp(low)),
            ),
        };
        Self {
            scale: axis.scale.clone(),
            low,
            high,
        }
    }

    /// From 0 at the low end to 1 at the high end.
    pub fn place(&self, value: f64) -> f64 {
        (if self.scale == Scale::Log {
            value.log10()
        } else {
            value
        } - self.low)
            / (self.high - self.low)
    }

    /// Places and labels, about `count` of them and if possible three.
    pub fn ticks(&self, count: usize) -> Vec<(f64, String)> {
        (count..count + 4)
            .map(|count| self.about(count))
            .find(|ticks| ticks.len() >= 3)
            .unwrap_or_else(|| self.about(count))
    }

    fn about(&self, count: usize) -> Vec<(f64, String)> {
        let span = self.high - self.low;
        let plain = |low: f64, high: f64, step: f64| {
            let digits =
                ((low.abs().max(high.abs()) / step).log10().ceil() + 1.0).clamp(1.0, 15.0) as usize;
            let label = move |value: f64| {
                if value.abs() >= 1e7 && digits < 5 {
                    format!("{:e}", trimmed(value, digits).parse().unwrap_or(value))
                } else {
                    trimmed(value, digits)
                }
            };
            multiples(low, high, step)
                .map(|value| (value, label(value)))
                .collect::<Vec<_>>()
        };
        let ticks = match &self.scale {
            Scale::Hidden => Vec::new(),
            Scale::Categories(names) => (0..).map(f64::from).zip(names.iter().cloned()).collect(),
            Scale::Linear => plain(self.low, self.high, round_step(span, count)),
            Scale::Whole => plain(self.low, self.high, round_step(span, count).max(1.0)),
            Scale::Log if span < 2.0 => {
                let round = (self.low.floor() as i32..=self.high.ceil() as i32)
                    .flat_map(|power| [1.0, 2.0, 5.0].map(|step| step * 10f64.powi(power)));
                let (low, high) = (10f64.powf(self.low), 10f64.powf(self.high));
                if span < 0.8 {
                    plain(low, high, round_step(high - low, count))
                } else {
                    round.map(|value| (value, trimmed(value, 1))).collect()
                }
            }
            Scale::Log => {
                let label = |power: f64| {
                    if (-3.0..=4.0).contains(&power) {
                        trimmed(10f64.powf(power), 1)
                    } else {
                        format!("1e{power}")
                    }
                };
                multiples(self.low, self.high, (span / (count + 1) as f64).ceil())
                    .map(|power| (10f64.powf(power), label(power)))
                    .collect()
            }
            Scale::Dates => self.date_ticks(count.div_ceil(2).max(3)),
        };
        ticks
            .into_iter()
            .map(|(value, label)| (self.place(value), label))
            .filter(|(place, _)| (-1e-9..=1.0 + 1e-9).contains(place))
            .collect()
    }

    fn date_ticks(&self, count: usize) -> Vec<(f64, String)> {
        let month_of = |days: f64| {
            dates::to_moment(days)
                .map(|moment| f64::from(moment.year()) * 12.0 + f64::from(moment.month0()))
        };
        let Some((first, last)) = month_of(self.low)
            .zip(month_of(self.high))
            .filter(|(first, last)| last - first >= 3.0)
        else {
            return multiples(
                self.low,
                self.high,
                round_step(self.high - self.low, count).max(0.25),
            )
            .map(|days| (days, dates::format(days)))
            .collect();
        };
        let step = [1.0, 2.0, 3.0, 6.0]
            .into_iter()
            .find(|step| step * (count + 1) as f64 >= last - first)
            .unwrap_or(12.0 * round_step((last - first) / 12.0, 2 * count).max(1.0));
        let tick = |months: f64| {
            let date = NaiveDate::from_ymd_opt(
                months.div_euclid(12.0) as i32,
                months.rem_euclid(12.0) as u32 + 1,
                1,
            )?;
            Some((
                dates::to_days(date.and_time(NaiveTime::MIN)),
                if step >= 12.0 {
                    date.year().to_string()
                } else {
                    format!("{}-{:02}", date.year(), date.month())
                },
            ))
        };
        multiples(first, last, step).filter_map(tick).collect()
    }
}

/// A panel's two rulers.
pub struct Frame {
    pub x: Ruler,
    pub y: Ruler,
}

impl Frame {
    pub fn of(panel: &Panel) -> Self {
        let ([x, y], margin) = (
            panel.extent(),
            if panel.heat().is_some() { 0.0 } else { 0.04 },
        );
        // Bars and densities stand on the axis.
        let has = |test: fn(&Mark) -> bool| panel.layers.iter().any(|layer| test(&layer.mark));
        let is_grounded = y.0 == 0.0
            && (has(|mark| matches!(mark, Mark::Bars(_)))
                || !has(|mark| matches!(mark, Mark::Points(_)))
                    && has(|mark| matches!(mark, Mark::Area(_))));
        Self {
            x: Ruler::new(&panel.x, x, (margin, margin)),
            y: Ruler::new(
                &panel.y,
                y,
                (if is_grounded { 0.0 } else { margin }, margin),
            ),
        }
    }

    /// Widens one ruler so that a unit is as long on both, in a plot of this width over height.
    pub fn make_square(&mut self, aspect: f64) {
        let unit = ((self.x.high - self.x.low) / aspect).max(self.y.high - self.y.low);
        for (ruler, span) in [(&mut self.x, unit * aspect), (&mut self.y, unit)] {
            let middle = ruler.low.midpoint(ruler.high);
            (ruler.low, ruler.high) = (middle - span / 2.0, middle + span / 2.0);
        }
    }

    pub fn place(&self, (x, y): Point) -> Point {
        (self.x.place(x), self.y.place(y))
    }

    pub fn visible<'a>(&'a self, points: &'a [Point]) -> impl Iterator<Item = Point> + 'a {
        points
            .iter()
            .map(|&point| self.place(point))
            .filter(is_inside)
    }

    pub fn segments<'a>(&'a self, line: &'a [Point]) -> impl Iterator<Item = (Point, Point)> + 'a {
        line.windows(2)
            .filter_map(|pair| clipped(self.place(pair[0]), self.place(pair[1])))
    }

    /// How many points fall in each cell of a grid, row by row from the top.
    pub fn density(&self, points: &[Point], columns: usize, rows: usize) -> Vec<u32> {
        let mut counts = vec![0; columns * rows];
        self.visible(points).for_each(|(x, y)| {
            counts[(((1.0 - y) * rows as f64) as usize).min(rows - 1) * columns
                + ((x * columns as f64) as usize).min(columns - 1)] += 1
        });
        counts
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(scale: Scale, low: f64, high: f64) -> Vec<String> {
        Ruler::new(&Axis::new("", scale), (low, high), (0.0, 0.0))
            .ticks(5)
            .into_iter()
            .map(|(_, label)| label)
            .collect()
    }

    #[test]
    fn ticks_are_round() {
        assert_eq!(
            labels(Scale::Linear, -0.13, 0.31),
            ["-0.1", "0", "0.1", "0.2", "0.3"]
        );
        assert_eq!(
            labels(Scale::Linear, 2019.0, 2021.0),
            ["2019", "2019.5", "2020", "2020.5", "2021"]
        );
        assert_eq!(labels(Scale::Whole, 0.0, 2.0), ["0", "1", "2"]);
        assert_eq!(
            labels(Scale::Log, 0.05, 2e3),
            ["0.1", "1", "10", "100", "1000"]
        );
        assert_eq!(
            labels(Scale::Dates, 19723.0, 19850.0),
            ["2024-01", "2024-02", "2024-03", "2024-04", "2024-05"]
        );
    }
}
