//! A first look at a table: each column, and each pair.

use crate::context::{checkpoint, require_memory};
use crate::error::Result;
use crate::model::Value;
use crate::numeric::columns::{Augmented, in_parallel};
use crate::numeric::kernels::all_finite;
use crate::numeric::moments::{Moments, Problem};
use crate::numeric::{Matrix, stats};
use crate::report::{Cell, Grid, Report};
use crate::table::{Kind, Table, Vector, dates};
use crate::words::{counted, grouped, listed};
use std::sync::Arc;

const STATISTICS: [&str; 7] = ["mean", "sd", "min", "q1", "median", "q3", "max"];

fn statistics(column: &Vector) -> [f64; 7] {
    if column.is_text() {
        return [f64::NAN; 7];
    }
    let values = column.present();
    let quartiles = stats::quantiles(&values, &[0.0, 0.25, 0.5, 0.75, 1.0]);
    [
        stats::mean(&values),
        stats::variance(&values).sqrt(),
        quartiles[0],
        quartiles[1],
        quartiles[2],
        quartiles[3],
        quartiles[4],
    ]
}

fn small_histogram(column: &Vector) -> String {
    const BARS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let values: Vec<f64> = column
        .values()
        .iter()
        .copied()
        .filter(|value| value.is_finite())
        .collect();
    let (low, high) = stats::range(&values);
    let counts = stats::histogram(&values, low, high, 8);
    counts
        .iter()
        .map(|count| BARS[(8.0 * count / stats::range(&counts).1).ceil() as usize])
        .collect()
}

fn levels(column: &Vector) -> String {
    const SHOWN: usize = 5;
    let mut tally = column.tally();
    let count = tally.len();
    if count > SHOWN {
        tally.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    }
    let level = |&(value, count): &(f64, usize)| {
        format!(
            "{} ({})",
            column
                .spell(value)
                .unwrap_or_default()
                .chars()
                .take(40)
                .collect::<String>(),
            grouped(count)
        )
    };
    match count {
        ..=SHOWN => tally.iter().map(level).collect::<Vec<_>>().join(", "),
        _ => format!(
            "{}: {}, …",
            counted(count, "level"),
            tally[..3].iter().map(level).collect::<Vec<_>>().join(", ")
        ),
    }
}

pub fn describe(table: &Table) -> Result<Value> {
    let columns: Vec<(&str, Vector)> = table.columns().collect();
    let figures = in_parallel(&columns, |(_, column)| {
        checkpoint().map(|()| statistics(column))
    })?;
    let missing: Vec<usize> = columns
        .iter()
        .map(|(_, column)| column.missing_count())
        .collect();
    let mut result = vec![
        ("column", Vector::texts(table.names())),
        (
            "type",
            Vector::texts(columns.iter().map(|(_, column)| column.kind.name())),
        ),
        (
            "n",
            Vector::counts(missing.iter().map(|missing| table.height() - missing)),
        ),
        ("missing", Vector::counts(missing.iter().copied())),
    ];
    result.extend(
        STATISTICS
            .iter()
            .enumerate()
            .map(|(at, name)| (*name, Vector::numbers(figures.iter().map(|own| own[at])))),
    );
    let (mut numbers, mut others) = (Vec::new(), Vec::new());
    for ((name, column), own) in columns.iter().zip(&figures) {
        // Rounded first, so that a whole number or a short one shows as it is.
        let short = |value: &f64| {
            Cell::Datum(
                crate::words::significant(*value, 4)
                    .parse()
                    .unwrap_or(*value),
            )
            .marked("")
        };
        match column.kind {
            Kind::Number => numbers.push(
                [Cell::text(*name)]
                    .into_iter()
                    .chain(own.iter().map(short))
                    .chain([Cell::Text(small_histogram(column))])
                    .collect(),
            ),
            Kind::Date => others.push(vec![
                Cell::text(*name),
                Cell::text("date"),
                Cell::Text(format!(
                    "{} to {}",
                    dates::format(own[2]),
                    dates::format(own[6])
                )),
            ]),
            _ => others.push(vec![
                Cell::text(*name),
                Cell::text(column.kind.name()),
                Cell::Text(levels(column)),
            ]),
        }
    }
    let mut report = Report::titled(format!(
        "{}: {}, {}",
        table.name,
        counted(table.height(), "row"),
        counted(table.width(), "column")
    ));
    let grids = [
        Grid::new(
            ["column"].into_iter().chain(STATISTICS).chain(["shape"]),
            numbers,
        ),
        Grid::new(["column", "type", "values"], others),
    ];
    for grid in grids.into_iter().filter(|grid| !grid.rows.is_empty()) {
        report = report.grid(grid);
    }
    let note = table
        .missing_note()
        .map_or("Nothing is missing.".into(), |note| {
            format!("M{}.", &note[1..])
        });
    Ok(Value::from(Table::new(result)?).shown_as(report.notes([note])))
}

/// Correlations or covariances.
pub struct Association {
    pub names: Vec<String>,
    pub values: Matrix,
    pub is_correlation: bool,
    by_rank: bool,
    has_gaps: bool,
}

impl Association {
    pub fn new(table: &Table, is_correlation: bool, by_rank: bool) -> Result<Self> {
        let width = table.width();
        require_memory(8.0 * (width * width) as f64, "this matrix")?;
        let is_whole: Vec<bool> = table
            .columns()
            .map(|(_, column)| all_finite(column.values()))
            .collect();
        let ranked = |values: Vec<f64>| {
            if by_rank {
                stats::ranks(&values)
            } else {
                values
            }
        };
        let columns: Vec<Vector> = table.columns().map(|(_, column)| column).collect();
        // Columns without gaps share one pass of cross-products; the others go pair by pair.
        let whole: Vec<usize> = (0..width)
            .filter(|&index| is_whole[index] && table.height() > 1)
            .collect();
        let prepared = in_parallel(&whole, |&index| {
            Ok(if by_rank {
                Vector::numbers(stats::ranks(columns[index].values()))
            } else {
                columns[index].clone()
            })
        })?;
        let design = Augmented::new(None, prepared.iter().map(Vector::values).collect());
        let moments = Moments::of(&Problem {
            columns: &design,
            response: &vec![0.0; table.height()],
            weights: None,
            intercept: true,
        })?;
        let pair = |a: usize, b: usize| {
            if let (Ok(a), Ok(b)) = (whole.binary_search(&a), whole.binary_search(&b)) {
                let scale = (
                    moments.centred(a + 1, a + 1).sqrt() * moments.centred(b + 1, b + 1).sqrt(),
                    table.height() as f64 - 1.0,
                );
                return if is_correlation {
                    (moments.centred(a + 1, b + 1) / scale.0).clamp(-1.0, 1.0)
                } else {
                    moments.centred(a + 1, b + 1) / scale.1
                };
            }
            let (x, y): (Vec<f64>, Vec<f64>) = columns[a]
                .values()
                .iter()
                .zip(columns[b].values())
                .filter(|(x, y)| !x.is_nan() && !y.is_nan())
                .unzip();
            (if is_correlation {
                stats::correlation
            } else {
                stats::covariance
            })(&ranked(x), &ranked(y))
        };
        let lower = in_parallel(&(0..width).collect::<Vec<_>>(), |&a| {
            (0..=a)
                .map(|b| checkpoint().map(|()| pair(a, b)))
                .collect::<Result<Vec<f64>>>()
        })?;
        let values = Matrix::from_fn(width, width, |a, b| match lower[a.max(b)][a.min(b)] {
            value if a == b && is_correlation && !value.is_nan() => 1.0,
            value => value,
        });
        Ok(Self {
            names: table.names().map(str::to_owned).collect(),
            values,
            is_correlation,
            by_rank,
            has_gaps: is_whole.contains(&false),
        })
    }

    pub fn title(&self) -> String {
        format!(
            "{}{}",
            if self.is_correlation {
                "Correlations"
            } else {
                "Covariances"
            },
            if self.by_rank {
                " of ranks (Spearman)"
            } else {
                ""
            }
        )
    }

    pub fn into_value(self) -> Result<Value> {
        const STRONG: f64 = 0.8;
        const MOST_SHOWN: usize = 24;
        let count = self.names.len();
        let columns = self
            .names
            .iter()
            .zip(self.values.column_iter())
            .map(|(name, values)| (name.clone(), Vector::numbers(values.iter().copied())));
        let table = Table::with_unique_names(
            [("column".to_owned(), Vector::texts(&self.names))]
                .into_iter()
                .chain(columns)
                .collect(),
        )?;
        let is_strong = |a: usize, b: usize| {
            self.is_correlation && a != b && self.values[(a, b)].abs() >= STRONG
        };
        let cell = |a: usize, b: usize| match self.is_correlation {
            true => {
                Cell::Fixed(self.values[(a, b)], 3).marked(if is_strong(a, b) { "*" } else { "" })
            }
            false => Cell::Number(self.values[(a, b)]),
        };
        let report = match count {
            ..=MOST_SHOWN => {
                let rows = (0..count).map(|a| {
                    [Cell::text(&self.names[a])]
                        .into_iter()
                        .chain((0..count).map(|b| cell(a, b)))
                        .collect()
                });
                Report::titled(self.title()).grid(Grid::new(
                    [String::new()]
                        .into_iter()
                        .chain(self.names.iter().cloned()),
                    rows,
                ))
            }
            _ => Report::titled(self.title()).data(&table),
        };
        let mut strong: Vec<(usize, usize)> = (0..count)
            .flat_map(|a| (a..count).map(move |b| (a, b)))
            .filter(|&(a, b)| is_strong(a, b))
            .collect();
        strong.sort_by(|a, b| self.values[*b].abs().total_cmp(&self.values[*a].abs()));
        let pairs = strong.iter().map(|&(a, b)| {
            format!(
                "{} with {} ({:.3})",
                self.names[a],
                self.names[b],
                self.values[(a, b)]
            )
        });
        let notes = [
            (!strong.is_empty())
                .then(|| format!("Strong (*, {STRONG} or more): {}.", listed(pairs))),
            self.has_gaps
                .then(|| "Each pair uses the rows that have both values.".to_owned()),
            self.values
                .iter()
                .any(|value| value.is_nan())
                .then(|| "NA: a column is constant, or the pair shares too few rows.".to_owned()),
        ];
        Ok(Value::from(table)
            .shown_with_source(report.notes(notes.into_iter().flatten()), Arc::new(self)))
    }
}
