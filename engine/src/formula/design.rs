//! A recipe applied to rows. Fitting, predicting and every fold come through here.

use super::coding::{Part, Use};
use super::encoder::Encoder;
use super::recipe::{Piece, Recipe};
use super::slope::{Slope, Varied};
use super::transforms::{Levels, Matcher};
use super::variable::Variable;
use crate::context::Context;
use crate::error::{Located, Result};
use crate::expr::{Node, NodeKind, numeric};
use crate::numeric::Quad;
use crate::numeric::columns::{Block, Columns, Layout, Picks};
use crate::numeric::kernels::add_scaled;
use crate::numeric::triangular::Real;
use crate::table::{Rows, Table, Vector};
use std::sync::Arc;

pub struct Design<'a> {
    pub recipe: &'a Recipe,
    pub rows: Rows,
    /// One for each variable.
    sources: Arc<[Source]>,
    context: &'a Context,
}

/// A variable's inputs, attached to the design's table.
enum Source {
    Numbers(Vec<Node>),
    Factor(Box<Matcher>),
    /// The derivatives of a numeric variable's columns, in place of the columns.
    Slope(Box<Slope>),
}

impl Source {
    fn attach(variable: &Variable, encoder: &Encoder, table: &Table) -> Result<Self> {
        let inputs = variable.inputs.iter().map(|input| input.attach(table));
        let inputs = inputs.collect::<Result<Vec<Node>>>()?;
        if let Encoder::Factor(levels) = encoder {
            return Ok(Self::Factor(levels.matcher(&inputs[0], table)?.into()));
        }
        for input in &inputs {
            numeric(&input.first_value(table)?).map_err(|error| error.within(&variable.typed))?;
        }
        Ok(Self::Numbers(inputs))
    }
}

impl Recipe {
    /// `rows` must be usable: those it learnt from, or those that [`Recipe::usable`] accepts.
    pub fn apply<'a>(&'a self, rows: &Rows, context: &'a Context) -> Result<Design<'a>> {
        rows.require_in_memory()?;
        let mut sources = Vec::new();
        for (variable, encoder) in self.formula.variables.iter().zip(&self.encoders) {
            sources.push(Source::attach(variable, encoder, &rows.table)?);
        }
        Ok(Design {
            recipe: self,
            rows: rows.clone(),
            sources: sources.into(),
            context,
        })
    }

    /// As [`Recipe::apply`], with one numeric variable's derivatives in place of its columns. If
    /// every term has that variable, this is its part in the derivative of the design.
    pub fn differentiate<'a>(
        &'a self,
        variable: &Variable,
        by: Varied,
        rows: &Rows,
        context: &'a Context,
    ) -> Result<Design<'a>> {
        let mut sources = Vec::new();
        for (own, encoder) in self.formula.variables.iter().zip(&self.encoders) {
            sources.push(if own.typed == variable.typed {
                Source::Slope(Slope::new(own, encoder, by, &rows.table)?.into())
            } else {
                Source::attach(own, encoder, &rows.table)?
            });
        }
        Ok(Design {
            recipe: self,
            rows: rows.clone(),
            sources: sources.into(),
            context,
        })
    }
}

/// The two precisions in which a design can be filled.
trait Precision: Real {
    /// A numeric variable's columns, end to end.
    fn encode(
        encoder: &Encoder,
        inputs: &[Node],
        table: &Table,
        picks: &Picks,
    ) -> Result<Vec<Self>>;
}

impl Precision for f64 {
    fn encode(
        encoder: &Encoder,
        inputs: &[Node],
        table: &Table,
        picks: &Picks,
    ) -> Result<Vec<f64>> {
        let mut vectors = Vec::with_capacity(inputs.len());
        for input in inputs {
            vectors.push(input.evaluate_at(table, picks)?.stretched(picks.len())?);
        }
        let Encoder::Basis(basis) = encoder else {
            return Ok(vectors[0].values().to_vec());
        };
        let values: Vec<&[f64]> = vectors.iter().map(Vector::values).collect();
        Ok(basis.columns(&values))
    }
}

impl Precision for Quad {
    fn encode(
        encoder: &Encoder,
        inputs: &[Node],
        table: &Table,
        picks: &Picks,
    ) -> Result<Vec<Quad>> {
        let mut vectors = Vec::with_capacity(inputs.len());
        for input in inputs {
            vectors.push(input.extended(table, picks)?);
        }
        let Encoder::Basis(basis) = encoder else {
            return Ok(vectors.swap_remove(0));
        };
        let values: Vec<&[Quad]> = vectors.iter().map(Vec::as_slice).collect();
        if let Some(columns) = basis.extended_columns(&values) {
            return Ok(columns);
        }
        let rounded = f64::encode(encoder, inputs, table, picks)?;
        Ok(rounded.into_iter().map(Quad::from).collect())
    }
}

impl Design<'_> {
    /// The same design on other rows of the same table.
    pub fn over(&self, rows: &Rows) -> Self {
        Self {
            recipe: self.recipe,
            rows: rows.clone(),
            sources: self.sources.clone(),
            context: self.context,
        }
    }

    /// The sum of the offsets, if there are any.
    pub fn offset(&self) -> Result<Option<Vec<f64>>> {
        let offsets = &self.recipe.formula.offsets;
        if offsets.is_empty() {
            return Ok(None);
        }
        let mut total = vec![0.0; self.rows.len()];
        for offset in offsets {
            let values = offset.node().per_row(&self.rows)?;
            add_scaled(&mut total, 1.0, numeric(&values).at(&offset.span)?);
        }
        Ok(Some(total))
    }

    /// Each row's level of a factor.
    pub fn levels(&self, variable: usize) -> Result<Vec<Option<u32>>> {
        match &self.sources[variable] {
            Source::Factor(matcher) => matcher.levels_at(&self.rows.table, &self.rows.picks()),
            Source::Numbers(_) | Source::Slope(_) => Ok(Vec::new()),
        }
    }

    /// The column that a piece is, if it is just one as it stands in the table.
    fn bare_column(&self, piece: &Piece) -> Option<&[f64]> {
        let [Part { variable, .. }] = piece.parts[..] else {
            return None;
        };
        if let Encoder::Number = self.recipe.encoders[variable]
            && let Source::Numbers(inputs) = &self.sources[variable]
            && let NodeKind::Hidden { values, .. } = &inputs[0].kind
        {
            return Some(values.values());
        }
        None
    }
}

impl Columns for Design<'_> {
    fn context(&self) -> &Context {
        self.context
    }

    fn row_count(&self) -> usize {
        self.rows.len()
    }

    fn layout(&self) -> &Layout {
        &self.recipe.layout
    }

    fn write(&self, positions: &Picks, block: &mut Block) -> Result<()> {
        if block.rows == 0 {
            return Ok(());
        }
        let mut scratch = Vec::new();
        let picks = self.rows.locate(positions, &mut scratch);
        let mut values = BlockValues::new(self, &picks);
        let mut dense_start = 0;
        let mut strip_start = 0;
        for piece in &self.recipe.pieces {
            if let Some(column) = self.bare_column(piece) {
                picks.gather_into(column, &mut block.dense[dense_start..][..block.rows]);
                dense_start += block.rows;
                continue;
            }
            values.load(piece)?;
            if piece.is_coded {
                strip_start += values.write_strips(
                    piece,
                    &mut block.strip_slots[strip_start..],
                    &mut block.strip_values[strip_start..],
                );
            } else {
                let columns = values.products(&piece.parts);
                block.dense[dense_start..][..columns.len()].copy_from_slice(&columns);
                dense_start += columns.len();
            }
        }
        Ok(())
    }

    fn extended(&self, positions: &Picks) -> Result<Option<Vec<Quad>>> {
        let mut dense = Vec::new();
        if positions.is_empty() {
            return Ok(Some(dense));
        }
        let mut scratch = Vec::new();
        let picks = self.rows.locate(positions, &mut scratch);
        let mut values = BlockValues::<Quad>::new(self, &picks);
        for piece in self.recipe.pieces.iter().filter(|piece| !piece.is_coded) {
            values.load(piece)?;
            dense.extend(values.products(&piece.parts));
        }
        Ok(Some(dense))
    }
}

/// One block's values of each variable, worked out when first needed.
struct BlockValues<'a, T> {
    design: &'a Design<'a>,
    picks: &'a Picks<'a>,
    /// Empty until a piece is loaded, so that a design of bare columns allocates nothing.
    variables: Vec<Option<Encoded<'a, T>>>,
}

enum Encoded<'a, T> {
    /// The columns, end to end.
    Numbers(Vec<T>),
    /// The factor's levels, and each row's.
    Factor(&'a Levels, Vec<Option<u32>>),
}

impl<'a, T: Precision> BlockValues<'a, T> {
    fn new(design: &'a Design<'a>, picks: &'a Picks<'a>) -> Self {
        Self {
            design,
            picks,
            variables: Vec::new(),
        }
    }

    fn load(&mut self, piece: &Piece) -> Result<()> {
        let variable_count = self.design.sources.len();
        self.variables.resize_with(variable_count, || None);
        for &Part { variable, .. } in &piece.parts {
            if self.variables[variable].is_none() {
                self.variables[variable] = Some(self.encode(variable)?);
            }
        }
        Ok(())
    }

    fn encode(&self, variable: usize) -> Result<Encoded<'a, T>> {
        let recipe = self.design.recipe;
        let table = &self.design.rows.table;
        Ok(match &self.design.sources[variable] {
            Source::Numbers(inputs) => {
                let encoder = &recipe.encoders[variable];
                Encoded::Numbers(T::encode(encoder, inputs, table, self.picks)?)
            }
            Source::Slope(slope) => {
                let derivatives = slope.at(table, self.picks)?;
                Encoded::Numbers(derivatives.into_iter().map(T::from).collect())
            }
            Source::Factor(matcher) => {
                let levels = recipe.levels(variable).expect("it has a matcher");
                Encoded::Factor(levels, matcher.levels_at(table, self.picks)?)
            }
        })
    }

    fn loaded(&self, part: Part) -> &Encoded<'a, T> {
        let encoded = self.variables[part.variable].as_ref();
        encoded.expect("its piece is loaded")
    }

    /// A part's columns, end to end.
    fn columns(&self, part: Part) -> Vec<T> {
        match self.loaded(part) {
            Encoded::Numbers(columns) => columns.clone(),
            Encoded::Factor(_, found) if part.usage == Use::LevelNumber => {
                let numbers = found.iter().map(|level| f64::from(level.unwrap_or(0)));
                numbers.map(T::from).collect()
            }
            Encoded::Factor(levels, found) => {
                let indicators = levels.indicators(found, part.usage == Use::Contrasts);
                indicators.map(T::from).collect()
            }
        }
    }

    /// The products of these parts' columns, the first varying fastest.
    fn products<'p>(&self, parts: impl IntoIterator<Item = &'p Part>) -> Vec<T> {
        let rows = self.picks.len();
        parts
            .into_iter()
            .map(|&part| self.columns(part))
            .reduce(|earlier, later| column_products(&earlier, &later, rows))
            .unwrap_or_else(|| vec![T::from(1.0); rows])
    }
}

impl BlockValues<'_, f64> {
    /// Writes one strip for each product of the piece's numeric columns, and gives the number of
    /// entries.
    fn write_strips(&self, piece: &Piece, slots: &mut [u32], values: &mut [f64]) -> usize {
        let rows = self.picks.len();
        let numbers = self.products(piece.parts.iter().filter(|part| part.usage == Use::Numbers));
        // An entry's slot is its strip's start plus its row's offset. The numeric parts decide the
        // first and the factors the second; a row at a level without a column has no offset.
        let mut starts = vec![piece.slots.start];
        let mut offsets = vec![Some(0); rows];
        let mut stride = 1;
        for &part in &piece.parts {
            let width = self.design.recipe.width(part);
            if let Encoded::Factor(levels, found) = self.loaded(part) {
                let contrasts = part.usage == Use::Contrasts;
                for (offset, level) in offsets.iter_mut().zip(found) {
                    let column = level.and_then(|at| levels.column_of(at as usize, contrasts));
                    *offset = offset.zip(column).map(|(sum, at)| sum + stride * at);
                }
            } else {
                let earlier = std::mem::take(&mut starts);
                for column in 0..width {
                    starts.extend(earlier.iter().map(|start| start + stride * column));
                }
            }
            stride *= width;
        }
        for (strip, start) in starts.into_iter().enumerate() {
            for (at, offset) in (strip * rows..).zip(&offsets) {
                slots[at] = (start + offset.unwrap_or(0)) as u32;
                values[at] = if offset.is_some() { numbers[at] } else { 0.0 };
            }
        }
        numbers.len()
    }
}

/// Each earlier column times each later one, the earlier varying fastest.
fn column_products<T: Real>(earlier: &[T], later: &[T], rows: usize) -> Vec<T> {
    let mut products = Vec::with_capacity(earlier.len() / rows * later.len());
    for b in later.chunks(rows) {
        for a in earlier.chunks(rows) {
            products.extend(a.iter().zip(b).map(|(&a, &b)| a * b));
        }
    }
    products
}
