//! A Parquet file of any size, read a batch of rows at a time.

use super::column::{Column, ColumnRemarks};
use super::convert::to_vector;
use super::cursor::Cursor;
use super::footer::{self, damaged};
use super::logical_type::{LevelOrder, LogicalType};
use super::pandas::{self, RangeIndex};
use super::parquet::{convert, dictionary};
use super::parquet_schema::{ColumnSpec, column_specs};
use super::table::to_table;
use crate::context::Context;
use crate::error::Result;
use crate::syntax::name_as_typed;
use crate::table::frame::Table;
use crate::table::read::{Input, Loaded, Options, Sizes, naming, stored};
use crate::table::vector::Vector;
use foldhash::HashMap;
use polars_arrow::datatypes::Metadata;
use polars_parquet::read::schema::read_custom_key_value_metadata;
use polars_parquet::read::{FileMetadata, RowGroupMetadata};
use sha2::{Digest, Sha256};
use std::ops::{ControlFlow, Range};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// What only values can show is judged by this many: whether bytes are text, or an index is row numbers.
const SAMPLED_ROWS: usize = 10_000;

pub struct Footer {
    metadata: FileMetadata,
    specs: Vec<ColumnSpec>,
    range_index: Option<RangeIndex>,
}

/// How the levels of a category are sorted, where the file does not list them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sorting {
    AsText,
    AsNumbers,
}

/// A file's first rows, as `load` would give them.
pub struct Sample {
    pub loaded: Loaded,
    /// The file's own name for each column that has another in the table.
    pub stored_names: Vec<(String, String)>,
    /// The categories whose levels are all the values that occur.
    pub unlisted: Vec<(String, Sorting)>,
}

/// polars panics on some damaged files.
fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|_| damaged())?
}

impl Footer {
    pub fn read(input: &Input) -> Result<Self> {
        guarded(|| {
            let metadata = footer::read_from(input)?;
            let properties = read_custom_key_value_metadata(metadata.key_value_metadata());
            let fields = metadata.schema().fields();
            let is_new = |index: &RangeIndex| fields.iter().all(|it| it.name() != index.name);
            Ok(Self {
                specs: column_specs(metadata.schema(), &properties),
                range_index: RangeIndex::of(&properties, metadata.num_rows).filter(is_new),
                metadata,
            })
        })
    }

    pub fn height(&self) -> usize {
        self.metadata.num_rows
    }

    /// The rows of each row group, and its bytes once unpacked.
    pub fn groups(&self) -> impl Iterator<Item = (usize, usize)> {
        let groups = self.metadata.row_groups.iter();
        groups.map(|group| (group.num_rows(), group.total_byte_size()))
    }

    /// The same for two files if one's sample serves for both.
    pub fn signature(&self, input: &Input) -> Result<[u8; 32]> {
        let mut digest = Sha256::new();
        let index = self.range_index.as_ref().map(|index| &index.name);
        let fields = self.metadata.schema().fields();
        digest.update(format!("{:?}", (self.height() == 0, index, fields)));
        for spec in &self.specs {
            let dictionary = guarded(|| dictionary(input, &self.metadata, spec))?;
            let levels = (dictionary.levels(), dictionary.values());
            digest.update(format!("{:?}", (&spec.logical_type, levels)));
        }
        Ok(digest.finalize().into())
    }

    pub fn sample(&self, input: &Input, options: &Options, context: &Context) -> Result<Sample> {
        let groups = &self.metadata.row_groups;
        let most = guarded(|| Ok(rows_at_once(groups, self.specs.iter(), &Sizes::USUAL)))?;
        let height = self.height().min(SAMPLED_ROWS).min(most);
        let fields = self.metadata.schema().fields();
        let mut columns: Vec<Column> = fields.iter().map(|it| Column::named(it.name())).collect();
        let mut unlisted = Vec::new();
        for spec in &self.specs {
            context.checkpoint()?;
            let column = &mut columns[spec.position];
            guarded(|| {
                let arrays = Cursor::new(input, spec, groups).take(height, &mut Vec::new())?;
                convert(input, &self.metadata, spec, &arrays, column)?;
                let sorting = self.sorting(input, spec)?;
                unlisted.extend(sorting.map(|sorting| (column.name.clone(), sorting)));
                Ok(())
            })?;
        }
        let kept = columns.iter().filter(|column| !pandas::is_dropped(column));
        let own_names: Vec<String> = kept.map(|column| column.name.clone()).collect();

        // The range is that of the whole file, which the sample's height would belie.
        let no_range = Metadata::default();
        let mut notes = Vec::new();
        pandas::restore_index(&mut columns, height, &no_range, &mut notes);
        columns.extend(self.range_index.as_ref().map(|index| index.column(height)));
        let given: Vec<String> = columns.iter().map(|column| column.name.clone()).collect();
        let names = naming::unique(&given, &mut Vec::new());
        let renamed = names
            .into_iter()
            .zip(own_names)
            .filter(|(name, own)| name != own);

        let table = to_table(height, columns, &no_range, &mut notes)?;
        // The count of what `na=` makes missing would be the sample's.
        let table = stored::apply_options(table, options, &mut Vec::new())?;
        Ok(Sample {
            loaded: Loaded { table, notes },
            stored_names: renamed.collect(),
            unlisted,
        })
    }

    /// `None` unless it is a category whose levels the file does not list.
    fn sorting(&self, input: &Input, spec: &ColumnSpec) -> Result<Option<Sorting>> {
        use LogicalType::{Category, Decimal, Duration, Float16, Number, Whole};
        let Category(values, order) = &spec.logical_type else {
            return Ok(None);
        };
        let is_listed = matches!(order, LevelOrder::Listed(_))
            || !dictionary(input, &self.metadata, spec)?.is_empty();
        Ok(match **values {
            _ if is_listed => None,
            Whole | Number | Float16 | Decimal { .. } | Duration(_) => Some(Sorting::AsNumbers),
            _ => Some(Sorting::AsText),
        })
    }

    /// Hands on the rows of some row groups in batches, until that breaks. Each column has its name in
    /// the batch and in the file. A category comes as its plain values.
    pub fn read_groups(
        &self,
        input: &Input,
        groups: Range<usize>,
        columns: &[(&str, &str)],
        sizes: &Sizes,
        context: &Context,
        take: &mut dyn FnMut(Table) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        let height_of = |groups: &[RowGroupMetadata]| groups.iter().map(|it| it.num_rows()).sum();
        let mut start: usize = height_of(&self.metadata.row_groups[..groups.start]);
        let groups = &self.metadata.row_groups[groups];
        let height: usize = height_of(groups);
        let end = start + height;

        let named = self
            .specs
            .iter()
            .map(|spec| (spec.stored.name.as_str(), spec));
        let specs: HashMap<&str, &ColumnSpec> = named.collect();
        let cursor = |(_, own): &(&str, &str)| Some(Cursor::new(input, specs.get(own)?, groups));
        let mut cursors: Vec<Option<Cursor>> = columns.iter().map(cursor).collect();
        let wanted = cursors.iter().flatten().map(|cursor| cursor.spec);
        let most = guarded(|| Ok(rows_at_once(groups, wanted, sizes)))?;
        let batch_rows = height.div_ceil(height.div_ceil(most));
        let mut scratch = Vec::new();
        while start < end {
            let rows = start..end.min(start + batch_rows);
            let mut batch = Vec::new();
            for (&(name, _), cursor) in columns.iter().zip(&mut cursors) {
                context.checkpoint()?;
                let values =
                    guarded(|| self.values(name, cursor.as_mut(), rows.clone(), &mut scratch))?;
                batch.push((name, values));
            }
            if take(Table::with_height(rows.len(), batch)?)?.is_break() {
                break;
            }
            start = rows.end;
        }
        Ok(())
    }

    /// Only pandas' range has no cursor.
    fn values(
        &self,
        name: &str,
        cursor: Option<&mut Cursor>,
        rows: Range<usize>,
        scratch: &mut Vec<u8>,
    ) -> Result<Vector> {
        let Some(cursor) = cursor else {
            return Ok(self.range_index.as_ref().ok_or_else(damaged)?.labels(rows));
        };
        let arrays = cursor.take(rows.len(), scratch)?;
        let values = to_vector(
            &cursor.spec.logical_type,
            &arrays,
            &mut ColumnRemarks::new(),
        );
        values.ok_or_else(|| {
            error!("after row {}, {} holds bytes that are not text", rows.start, name_as_typed(name);
                "`drop` that column")
        })
    }
}

/// The most rows in a batch of these columns.
fn rows_at_once<'a>(
    groups: &[RowGroupMetadata],
    specs: impl Iterator<Item = &'a ColumnSpec>,
    sizes: &Sizes,
) -> usize {
    let height: f64 = groups.iter().map(|group| group.num_rows() as f64).sum();
    let mut row_bytes = 0.0;
    for spec in specs {
        let chunks = groups.iter().map(|it| &it.parquet_columns()[spec.chunk]);
        let bytes: f64 = chunks.map(|chunk| chunk.uncompressed_size() as f64).sum();
        row_bytes += (bytes / height).max(size_of::<f64>() as f64);
    }
    ((sizes.batch_bytes as f64 / row_bytes) as usize).clamp(1, sizes.batch_rows)
}
