//! From a part to its batches.

use super::allocator::keep_freed_memory;
use super::conform::conformed;
use super::part::{File, Part, Storage};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::syntax::name_as_typed;
use crate::table::dates::read_date;
use crate::table::frame::Table;
use crate::table::numbering::{Numbering, Origin};
use crate::table::numbers::{is_code, is_missing_mark, is_number};
use crate::table::read::{
    FileTable, Footer, Format, Input, Opening, Options, Packing, Sizes, with_declared_missing,
};
use crate::table::types::Kind;
use crate::table::vector::Vector;
use crate::words::quoted;
use serde::{Deserialize, Serialize};
use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

/// Whether to read on.
pub type Flow = ControlFlow<()>;

/// The threads read neighbouring parts, which are of few files.
const FILES_REMEMBERED: usize = 4;

/// How any part is read.
#[derive(Clone, Serialize, Deserialize)]
pub struct Reader {
    pub(super) settings: Arc<Settings>,
    #[serde(skip)]
    recent: Arc<Mutex<Recent>>,
}

/// The last files that were opened, by their numbers.
type Recent = VecDeque<(usize, Arc<Opened>)>;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Settings {
    pub options: Options,
    pub sizes: Sizes,
    /// The columns that the files hold, with no rows.
    pub columns: Table,
    /// The columns that the names of folders hold, with a row for each file.
    pub keys: Table,
    /// The one whose columns the others must have.
    pub first_file: String,
}

/// What all the parts of a file need.
#[expect(
    clippy::large_enum_variant,
    reason = "the few that there are lie behind an Arc"
)]
enum Opened {
    Parquet(Footer),
    Text(Opening),
}

impl Reader {
    pub(super) fn new(settings: Settings) -> Self {
        Self {
            settings: settings.into(),
            recent: Arc::default(),
        }
    }

    /// Hands on the part's batches in order, until that breaks. Each has just these columns, which may
    /// be none, and its numbering.
    pub fn read(
        &self,
        part: &Part,
        columns: &[String],
        context: &Context,
        take: &mut dyn FnMut(Table) -> Result<Flow>,
    ) -> Result<()> {
        keep_freed_memory();
        let origin: Arc<dyn Origin> = Arc::new(Place {
            reader: self.clone(),
            part: part.clone(),
            context: context.clone(),
            rows_before: OnceLock::new(),
        });
        let input = part.file.open()?;
        let mut rows = 0;
        // What goes wrong further on is not the file's fault.
        let mut outcome = Ok(());
        let mut pass_on = |batch: Table| {
            let numbering = Numbering::new(origin.clone(), rows);
            rows += batch.height();
            let batch = self.finished(&batch.numbered(numbering), &part.file, columns);
            Ok(batch.and_then(&mut *take).unwrap_or_else(|error| {
                outcome = Err(error);
                Flow::Break(())
            }))
        };
        let names = columns.iter().map(String::as_str);
        let own: Vec<&str> = names.filter(|it| self.settings.columns.has(it)).collect();
        let read = self.read_stored(&input, part, &own, context, &mut pass_on);
        read.map_err(|error| part.file.blame(error))?;
        outcome
    }

    /// The batches have the file's own types.
    fn read_stored(
        &self,
        input: &Input,
        part: &Part,
        names: &[&str],
        context: &Context,
        take: &mut dyn FnMut(Table) -> Result<Flow>,
    ) -> Result<()> {
        let Settings {
            options,
            sizes,
            columns,
            ..
        } = &*self.settings;
        let span = part.span.clone();
        match &*self.opened(input, &part.file, context)? {
            Opened::Parquet(footer) => {
                let names: Vec<_> = names
                    .iter()
                    .map(|&it| (it, part.file.own_name(it)))
                    .collect();
                footer.read_groups(input, span, &names, sizes, context, &mut |batch| {
                    take(with_declared_missing(batch, options, &mut Vec::new())?)
                })
            }
            Opened::Text(Opening {
                long: Some(long), ..
            }) => {
                let mut typed = Vec::new();
                for &name in names {
                    typed.push((name, columns.require(name)?.column_type()));
                }
                long.read(input, span, &typed, context, take)
            }
            Opened::Text(short) => take(short.sample.table.clone()).map(|_| ()),
        }
    }

    /// These columns of the table, in its types.
    fn finished(&self, batch: &Table, file: &File, names: &[String]) -> Result<Table> {
        let mut columns = Vec::new();
        for name in names {
            let column = match self.settings.columns.column(name) {
                Some(model) => {
                    let column = batch.require(name)?;
                    conformed(&column, &model)
                        .ok_or_else(|| self.misfit(batch, name, &column, &model))?
                }
                None => self.settings.keys.require(name)?.element(file.number),
            };
            columns.push((name, column));
        }
        batch.with_columns(columns)
    }

    fn misfit(&self, batch: &Table, name: &str, column: &Vector, model: &Vector) -> Error {
        let would_fit = |cell: &str| match model.kind {
            _ if is_missing_mark(cell) => true,
            Kind::Number => is_number(cell) && !is_code(cell),
            Kind::Date => read_date(cell).is_some(),
            _ => cell.to_lowercase().parse::<bool>().is_ok(),
        };
        let mut cells = (0..column.len()).filter_map(|row| Some((row, column.label(row)?)));
        let odd = cells.clone().find(|(_, cell)| !would_fit(cell));
        let (row, cell) = odd.clone().or_else(|| cells.next()).unwrap_or_default();
        let Settings {
            options,
            first_file,
            ..
        } = &*self.settings;
        let mut choices = Vec::from_iter(odd.map(|(_, cell)| options.missing_choice(&cell)));
        choices.push(options.text_choice("if the column is text", name));
        error!("{} is {} in {first_file}, but {} has the {} {}", name_as_typed(name),
            model.column_type().name(), batch.place_of(row), column.column_type().name(), quoted(&cell);
            "{}", choices.join("\n"))
    }

    fn opened(&self, input: &Input, file: &File, context: &Context) -> Result<Arc<Opened>> {
        let recent = || self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, opened)) = recent().iter().find(|(number, _)| *number == file.number) {
            return Ok(opened.clone());
        }
        let opened = Arc::new(match file.storage {
            Storage::Parquet(_) => Opened::Parquet(Footer::read(input)?),
            Storage::Text(packing) => Opened::Text(self.opening(input, file, packing, context)?),
        });
        let mut recent = recent();
        recent.retain(|(number, _)| *number != file.number);
        recent.push_front((file.number, opened.clone()));
        recent.truncate(FILES_REMEMBERED);
        Ok(opened)
    }

    /// It has the table's columns, and text where the table has.
    fn opening(
        &self,
        input: &Input,
        file: &File,
        packing: Packing,
        context: &Context,
    ) -> Result<Opening> {
        let Settings {
            columns,
            keys,
            sizes,
            first_file,
            ..
        } = &*self.settings;
        let mut options = self.settings.options.clone();
        options.text.retain(|name| !keys.has(name));
        let opening = Opening::read(input, packing, &options, sizes, context)?;
        let sample = &opening.sample.table;
        let text = |name, table: &Table| FileTable {
            file: Path::new(name),
            format: Format::Text,
            table: table.clone(),
            notes: Vec::new(),
        };
        text(&file.name, sample).conform_to(&text(first_file, columns), None)?;
        let asked = options.text.len();
        for (name, model) in columns.columns() {
            if model.is_text() && !sample.require(name)?.is_text() {
                options.text.push(name.to_owned());
            }
        }
        match options.text.len() > asked {
            true => Opening::read(input, packing, &options, sizes, context),
            false => Ok(opening),
        }
    }

    fn rows_before(&self, part: &Part, context: &Context) -> Result<usize> {
        let input = part.file.open()?;
        let start = part.span.start;
        match &*self.opened(&input, &part.file, context)? {
            Opened::Parquet(footer) => Ok(footer.groups().take(start).map(|(rows, _)| rows).sum()),
            Opened::Text(Opening {
                long: Some(long), ..
            }) => long.rows_before(&input, start, context),
            Opened::Text(_) => Ok(0),
        }
    }
}

struct Place {
    reader: Reader,
    part: Part,
    context: Context,
    rows_before: OnceLock<Option<usize>>,
}

impl Origin for Place {
    fn file(&self) -> &str {
        &self.part.file.name
    }

    fn index(&self) -> usize {
        self.part.index
    }

    fn rows_before(&self) -> Option<usize> {
        let count = || self.reader.rows_before(&self.part, &self.context).ok();
        *self.rows_before.get_or_init(count)
    }
}
