//! A recipe applied to rows. Fitting, predicting and every fold come through here.

use super::coding::Use;
use super::recipe::{Encoder, Piece, Recipe};
use super::transforms::factor::Matcher;
use super::{Variable, complete};
use crate::error::{Located, Result};
use crate::expr::{Node, NodeKind, numeric};
use crate::numeric::Quad;
use crate::numeric::columns::{Block, Columns, Layout, Picks};
use crate::numeric::triangular::Real;
use crate::table::{Rows, Vector};
use crate::words::{listed, quoted};
use std::sync::Arc;

/// What becomes of a row with a level that the recipe never saw.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unseen {
    Error,
    Missing,
}

enum Source {
    Numbers(Vec<Node>),
    Factor(Matcher),
}

pub struct Design<'a> {
    pub recipe: &'a Recipe,
    pub rows: Rows,
    sources: Arc<[Source]>,
}

impl Recipe {
    /// `rows` must be usable: those it learnt from, or those that [`Recipe::usable`] accepts.
    pub fn apply(&self, rows: &Rows) -> Result<Design<'_>> {
        let source = |(variable, encoder): (&Variable, &Encoder)| {
            let inputs = variable
                .inputs
                .iter()
                .map(|input| input.attach(&rows.table))
                .collect::<Result<Vec<Node>>>()?;
            if let Encoder::Factor(levels) = encoder {
                return Ok(Source::Factor(levels.matcher(&inputs[0], &rows.table)?));
            }
            for input in &inputs {
                let sample =
                    input.evaluate_at(&rows.table, &Picks::Range(0..rows.table.height().min(1)))?;
                numeric(&sample).map_err(|error| error.within(&variable.typed))?;
            }
            Ok(Source::Numbers(inputs))
        };
        let sources = self
            .formula
            .variables
            .iter()
            .zip(&self.encoders)
            .map(source)
            .collect::<Result<_>>()?;
        Ok(Design {
            recipe: self,
            rows: rows.clone(),
            sources,
        })
    }

    /// Which of some new rows can be predicted. With [`Unseen::Missing`], nothing about a row's values is an error.
    pub fn usable(&self, rows: &Rows, unseen: Unseen) -> Result<Vec<bool>> {
        let variables: Vec<&Variable> = self
            .formula
            .variables
            .iter()
            .chain(&self.formula.offsets)
            .collect();
        let (mut usable, _) = complete::scan(&variables, rows, |error| {
            if unseen == Unseen::Error {
                Err(error)
            } else {
                Ok(())
            }
        })?;
        for (index, variable) in self.formula.variables.iter().enumerate() {
            let Some(levels) = self.levels(index) else {
                continue;
            };
            let found = levels
                .matcher(&variable.node().attach(&rows.table)?, &rows.table)?
                .levels_at(&rows.table, &rows.picks())?;
            for position in (0..rows.len()).filter(|&position| found[position].is_none()) {
                if std::mem::take(&mut usable[position]) && unseen == Unseen::Error {
                    let level = variable
                        .node()
                        .per_row(&rows.at([position]))?
                        .label(0)
                        .unwrap_or_default();
                    let known: Vec<String> = levels.names.iter().map(|name| quoted(name)).collect();
                    let error = error!(
                        "row {} has {} = {}, a level that the model never saw",
                        rows.id(position) + 1,
                        variable.typed,
                        quoted(&level)
                    );
                    return Err(error.hint(format!(
                        "it knows {}; unseen=missing gives such rows no prediction",
                        listed(known)
                    )));
                }
            }
        }
        Ok(usable)
    }
}

/// One block's values of each variable, worked out when first needed.
struct Cache<T> {
    numbers: Vec<Option<Vec<T>>>,
    levels: Vec<Option<Vec<Option<u32>>>>,
}

/// The two precisions in which a design can be filled.
trait Precision: Real {
    fn variable(
        encoder: &Encoder,
        inputs: &[Node],
        rows: &Rows,
        picks: &Picks,
    ) -> Result<Vec<Self>>;
}

impl Precision for f64 {
    fn variable(
        encoder: &Encoder,
        inputs: &[Node],
        rows: &Rows,
        picks: &Picks,
    ) -> Result<Vec<f64>> {
        let values = inputs
            .iter()
            .map(|input| {
                input
                    .evaluate_at(&rows.table, picks)?
                    .stretched(picks.len())
            })
            .collect::<Result<Vec<Vector>>>()?;
        Ok(match encoder {
            Encoder::Basis(basis) => {
                basis.columns(&values.iter().map(Vector::values).collect::<Vec<_>>())
            }
            _ => values[0].values().to_vec(),
        })
    }
}

impl Precision for Quad {
    fn variable(
        encoder: &Encoder,
        inputs: &[Node],
        rows: &Rows,
        picks: &Picks,
    ) -> Result<Vec<Quad>> {
        let mut values = inputs
            .iter()
            .map(|input| input.extended(&rows.table, picks))
            .collect::<Result<Vec<_>>>()?;
        let Encoder::Basis(basis) = encoder else {
            return Ok(values.swap_remove(0));
        };
        match basis.extended_columns(&values.iter().map(Vec::as_slice).collect::<Vec<_>>()) {
            Some(columns) => Ok(columns),
            None => Ok(f64::variable(encoder, inputs, rows, picks)?
                .into_iter()
                .map(Quad::from)
                .collect()),
        }
    }
}

impl Design<'_> {
    /// The same design on other rows of the same table.
    pub fn over(&self, rows: &Rows) -> Self {
        Self {
            recipe: self.recipe,
            rows: rows.clone(),
            sources: self.sources.clone(),
        }
    }

    /// The sum of the offsets, if there are any.
    pub fn offset(&self) -> Result<Option<Vec<f64>>> {
        let mut total: Option<Vec<f64>> = None;
        for offset in &self.recipe.formula.offsets {
            let values = offset.node().per_row(&self.rows)?;
            crate::numeric::kernels::add_scaled(
                total.get_or_insert_with(|| vec![0.0; values.len()]),
                1.0,
                numeric(&values).at(&offset.span)?,
            );
        }
        Ok(total)
    }

    /// Each row's level of a factor.
    pub fn levels(&self, variable: usize) -> Result<Vec<Option<u32>>> {
        match &self.sources[variable] {
            Source::Factor(matcher) => matcher.levels_at(&self.rows.table, &self.rows.picks()),
            Source::Numbers(_) => Ok(Vec::new()),
        }
    }

    fn cache<T>(&self) -> Cache<T> {
        Cache {
            numbers: self.sources.iter().map(|_| None).collect(),
            levels: vec![None; self.sources.len()],
        }
    }

    fn load<T: Precision>(&self, piece: &Piece, picks: &Picks, cache: &mut Cache<T>) -> Result<()> {
        for &(variable, _) in &piece.parts {
            match &self.sources[variable] {
                Source::Numbers(inputs) if cache.numbers[variable].is_none() => {
                    cache.numbers[variable] = Some(T::variable(
                        &self.recipe.encoders[variable],
                        inputs,
                        &self.rows,
                        picks,
                    )?);
                }
                Source::Factor(matcher) if cache.levels[variable].is_none() => {
                    cache.levels[variable] = Some(matcher.levels_at(&self.rows.table, picks)?);
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// The products of these parts' columns, the first varying fastest.
    fn products<T: Precision>(
        &self,
        parts: impl Iterator<Item = (usize, Use)>,
        rows: usize,
        cache: &Cache<T>,
    ) -> Vec<T> {
        let columns = parts.map(|(variable, usage)| {
            match (self.recipe.levels(variable), &cache.levels[variable]) {
                (Some(_), Some(found)) if usage == Use::LevelNumber => found
                    .iter()
                    .map(|level| T::from(level.unwrap_or(0).into()))
                    .collect(),
                (Some(levels), Some(found)) => levels
                    .indicators(found, usage == Use::Contrasts)
                    .map(T::from)
                    .collect(),
                _ => cache.numbers[variable].clone().unwrap_or_default(),
            }
        });
        let multiply = |earlier: Vec<T>, later: Vec<T>| {
            let mut products = Vec::with_capacity(earlier.len() / rows * later.len());
            for b in later.chunks(rows) {
                earlier
                    .chunks(rows)
                    .for_each(|a| products.extend(a.iter().zip(b).map(|(&a, &b)| a * b)));
            }
            products
        };
        columns
            .reduce(multiply)
            .unwrap_or_else(|| vec![T::from(1.0); rows])
    }

    /// Writes one strip for each product of the piece's numeric columns, and gives the number of entries.
    fn write_strips(
        &self,
        piece: &Piece,
        cache: &Cache<f64>,
        rows: usize,
        slots: &mut [u32],
        values: &mut [f64],
    ) -> usize {
        let numbers = self.products(
            piece
                .parts
                .iter()
                .copied()
                .filter(|(_, usage)| *usage == Use::Numbers),
            rows,
            cache,
        );
        let (mut stride, mut strip_starts, mut cells) =
            (1, vec![piece.slots.start], vec![Some(0); rows]);
        for &(variable, usage) in &piece.parts {
            let width = self.recipe.width(variable, usage);
            if let (Some(levels), Some(found)) =
                (self.recipe.levels(variable), &cache.levels[variable])
            {
                for (cell, level) in cells.iter_mut().zip(found) {
                    let column = level.and_then(|level| {
                        levels.column_of(level as usize, usage == Use::Contrasts)
                    });
                    *cell = cell
                        .zip(column)
                        .map(|(cell, column)| cell + stride * column);
                }
            } else {
                strip_starts = (0..width)
                    .flat_map(|column| {
                        strip_starts
                            .iter()
                            .map(move |start| start + stride * column)
                    })
                    .collect();
            }
            stride *= width;
        }
        for (strip, start) in strip_starts.into_iter().enumerate() {
            for (at, cell) in (strip * rows..).zip(&cells) {
                (slots[at], values[at]) = (
                    (start + cell.unwrap_or(0)) as u32,
                    if cell.is_some() { numbers[at] } else { 0.0 },
                );
            }
        }
        numbers.len()
    }

    /// The column that a piece is, if it is just one as it stands in the table.
    fn bare_column(&self, piece: &Piece) -> Option<&[f64]> {
        let [(variable, _)] = piece.parts[..] else {
            return None;
        };
        match (&self.sources[variable], &self.recipe.encoders[variable]) {
            (Source::Numbers(inputs), Encoder::Number)
                if let NodeKind::Hidden { values, .. } = &inputs[0].kind =>
            {
                Some(values.values())
            }
            _ => None,
        }
    }
}

impl Columns for Design<'_> {
    fn row_count(&self) -> usize {
        self.rows.len()
    }

    fn layout(&self) -> &Layout {
        &self.recipe.layout
    }

    fn write(&self, positions: &Picks, block: &mut Block) -> Result<()> {
        let mut scratch = Vec::new();
        let (picks, rows) = (self.rows.locate(positions, &mut scratch), block.rows);
        let (mut cache, mut dense_at, mut strip_at) = (None, 0, 0);
        for piece in self.recipe.pieces.iter().filter(|_| rows > 0) {
            if let Some(column) = self.bare_column(piece) {
                picks.gather_into(column, &mut block.dense[dense_at..dense_at + rows]);
                dense_at += rows;
                continue;
            }
            let cache = cache.get_or_insert_with(|| self.cache());
            self.load(piece, &picks, cache)?;
            if piece.is_coded {
                strip_at += self.write_strips(
                    piece,
                    cache,
                    rows,
                    &mut block.strip_slots[strip_at..],
                    &mut block.strip_values[strip_at..],
                );
            } else {
                let columns = self.products(piece.parts.iter().copied(), rows, cache);
                block.dense[dense_at..][..columns.len()].copy_from_slice(&columns);
                dense_at += columns.len();
            }
        }
        Ok(())
    }

    fn extended(&self, positions: &Picks) -> Result<Option<Vec<Quad>>> {
        let mut scratch = Vec::new();
        let picks = self.rows.locate(positions, &mut scratch);
        let (mut cache, mut dense) = (self.cache(), Vec::new());
        for piece in self
            .recipe
            .pieces
            .iter()
            .filter(|piece| !piece.is_coded && !picks.is_empty())
        {
            self.load(piece, &picks, &mut cache)?;
            dense.extend(self.products::<Quad>(piece.parts.iter().copied(), picks.len(), &cache));
        }
        Ok(Some(dense))
    }
}
