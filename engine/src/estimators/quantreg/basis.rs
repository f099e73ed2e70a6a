//! As many independent rows as there are parameters, through which a vertex's fit passes.
//!
//! Each eliminated level has a *key* among them, which gives its parameter once the others are known.
//! So only the other rows, less their keys, need an inverse (Dantzig and Van Slyke, 1967).

use super::program::Program;
use crate::context::Context;
use crate::error::Result;
use crate::numeric::kernels::{add_scaled, dot};
use crate::numeric::sparse::{Entry, sparse_dot};

/// A row is passed over unless this share of it is independent of those already chosen, since a
/// nearly singular start would leave no digits to steer by.
const INDEPENDENCE: f64 = 1e-9;

/// A *place* is an index of `rows`. The *edge* of a place moves the fit by 1 at its row, and by
/// nothing at the others.
pub struct Basis<'a> {
    program: &'a Program,
    /// A level's key is in the place of its parameter.
    pub rows: Vec<usize>,
    /// For each place that is not a key's, its edge without the levels' parameters.
    edges: Vec<Vec<f64>>,
    /// By level; `None` only while the rows are being chosen.
    keys: Vec<Option<Key>>,
}

#[derive(Clone)]
struct Key {
    /// Its level's entry.
    value: f64,
    border: Vec<Entry>,
}

impl<'a> Basis<'a> {
    /// Of the rows with the smallest residuals.
    pub fn nearest(
        program: &'a Program,
        residuals: &[f64],
        context: &Context,
    ) -> Result<Option<Self>> {
        let sizes = residuals.iter().map(|residual| residual.abs().to_bits());
        let mut rows: Vec<(u64, usize)> = sizes.zip(0..).collect();
        rows.sort_unstable();
        Self::among(program, rows.into_iter().map(|(_, row)| row), context)
    }

    /// The first of the candidates that are independent; `None` if too few are.
    pub fn among(
        program: &'a Program,
        candidates: impl IntoIterator<Item = usize>,
        context: &Context,
    ) -> Result<Option<Self>> {
        let border = program.first_level;
        let axis = |axis: usize| (0..border).map(|at| f64::from(at == axis)).collect();
        let mut basis = Self {
            program,
            rows: vec![0; program.width],
            edges: (0..border).map(axis).collect(),
            keys: vec![None; program.width - border],
        };
        let mut vacant: Vec<usize> = (0..border).collect();
        let mut without_key = basis.keys.len();
        for row in candidates {
            if vacant.is_empty() && without_key == 0 {
                break;
            }
            context.checkpoint()?;
            let level = program.level_of(row);
            if level.is_some_and(|(parameter, _)| basis.key(parameter).is_none()) {
                basis.make_key(row);
                without_key -= 1;
            } else if let Some(at) = basis.best_vacancy(row, &vacant) {
                basis.replace(vacant.swap_remove(at), row);
            }
        }
        Ok((vacant.is_empty() && without_key == 0).then_some(basis))
    }

    fn key(&self, parameter: usize) -> Option<&Key> {
        self.keys[parameter - self.edges.len()].as_ref()
    }

    /// Of the row's own level.
    fn make_key(&mut self, row: usize) {
        if let Some((parameter, value)) = self.program.level_of(row) {
            let border = self.program.border_of(row);
            self.keys[parameter - self.edges.len()] = Some(Key { value, border });
            self.rows[parameter] = row;
        }
    }

    /// The place of a row's key, and the multiple of the key that has the row's own entry there.
    fn key_of(&self, row: usize) -> Option<(usize, &Key, f64)> {
        let (parameter, value) = self.program.level_of(row)?;
        let key = self.key(parameter)?;
        Some((parameter, key, value / key.value))
    }

    /// A row less that multiple of its key. A parameter may have two entries.
    fn reduced(&self, row: usize) -> Vec<Entry> {
        let mut entries = self.program.border_of(row);
        if let Some((_, key, multiple)) = self.key_of(row) {
            entries.extend(
                key.border
                    .iter()
                    .map(|&(at, value)| (at, -multiple * value)),
            );
        }
        entries
    }

    /// Among `vacant`, the place whose edge moves this row most, if by more than rounding.
    fn best_vacancy(&self, row: usize, vacant: &[usize]) -> Option<usize> {
        let row = self.reduced(row);
        let moves = vacant
            .iter()
            .map(|&place| sparse_dot(&row, &self.edges[place]).abs());
        let (at, largest) = moves.enumerate().max_by(|a, b| a.1.total_cmp(&b.1))?;
        let edge = &self.edges[vacant[at]];
        let row_squares: f64 = row.iter().map(|(_, value)| value * value).sum();
        (largest > INDEPENDENCE * (row_squares * dot(edge, edge)).sqrt()).then_some(at)
    }

    /// The places whose edges move more than one level's parameter: all but the keys of the levels
    /// that have no other row here. Ascending.
    pub fn shared_places(&self) -> Vec<usize> {
        let mut places = Vec::from_iter(0..self.edges.len());
        let others = &self.rows[..self.edges.len()];
        places.extend(others.iter().filter_map(|&row| Some(self.key_of(row)?.0)));
        places.sort_unstable();
        places.dedup();
        places
    }

    /// What the edge of any other key adds to its level's parameter.
    pub fn step_of_level(&self, place: usize) -> f64 {
        self.key(place).map_or(f64::NAN, |key| key.value.recip())
    }

    pub fn edge(&self, place: usize) -> Vec<f64> {
        self.solve(&|other| f64::from(other == place))
    }

    /// The parameters of the fit that has a value at each place.
    fn solve(&self, value_at: &dyn Fn(usize) -> f64) -> Vec<f64> {
        let mut parameters = vec![0.0; self.edges.len()];
        for (place, (edge, &row)) in self.edges.iter().zip(&self.rows).enumerate() {
            let of_key = self
                .key_of(row)
                .map(|(key, _, multiple)| multiple * value_at(key));
            let value = value_at(place) - of_key.unwrap_or(0.0);
            if value != 0.0 {
                add_scaled(&mut parameters, value, edge);
            }
        }
        for key in self.keys.iter().flatten() {
            let left = value_at(parameters.len()) - sparse_dot(&key.border, &parameters);
            parameters.push(left / key.value);
        }
        parameters
    }

    /// The row takes this place, whose edge must move it.
    pub fn exchange(&mut self, place: usize, row: usize) {
        let border = self.edges.len();
        if place < border {
            return self.replace(place, row);
        }
        let is_of_level = |&other: &usize| {
            self.key_of(self.rows[other])
                .is_some_and(|it| it.0 == place)
        };
        let Some(other) = (0..border).find(is_of_level) else {
            return self.make_key(row);
        };
        // The key first changes places with another row of its level.
        let mut edge = self.edge(place);
        edge.truncate(border);
        self.edges[other] = edge;
        self.make_key(self.rows[other]);
        self.replace(other, row);
    }

    /// As [`Self::exchange`], for a place that is not a key's.
    fn replace(&mut self, place: usize, row: usize) {
        let entries = self.reduced(row);
        let pivot = sparse_dot(&entries, &self.edges[place]);
        let own: Vec<f64> = self.edges[place]
            .iter()
            .map(|value| value / pivot)
            .collect();
        for edge in &mut self.edges {
            let moved = sparse_dot(&entries, edge);
            if moved != 0.0 {
                add_scaled(edge, -moved, &own);
            }
        }
        self.edges[place] = own;
        self.rows[place] = row;
    }

    /// The parameters of the fit that has these values, one for each row of the program, at the
    /// basis's rows. A second round removes the first one's rounding.
    pub fn through(&self, values: &[f64]) -> Vec<f64> {
        let mut parameters = vec![0.0; self.program.width];
        for _ in 0..2 {
            let miss = |&row: &usize| values[row] - self.program.fitted(row, &parameters);
            let misses: Vec<f64> = self.rows.iter().map(miss).collect();
            add_scaled(&mut parameters, 1.0, &self.solve(&|place| misses[place]));
        }
        parameters
    }
}
