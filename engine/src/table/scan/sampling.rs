//! A look at each file, and the samples from which the table gets its columns.

use super::cutting::{self, Piece};
use super::part::{File, Storage};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::table::folders;
use crate::table::frame::Table;
use crate::table::read::{
    FileTable, Footer, Format, Input, Loaded, Opening, Options, Sample, Sizes, Sniffed, Sorting,
    open_lazily, sniff,
};
use foldhash::{HashMap, HashSet};
use std::path::Path;

/// Files of text are sampled until they come to this many blocks.
const BLOCKS_SAMPLED: usize = 4;

/// What is kept of a file's first bytes or footer.
pub(super) struct Glance<'a> {
    /// As the listing has it.
    pub name: &'a Path,
    pub file: File,
    pub format: Format,
    pub pieces: Vec<Piece>,
    /// Of Parquet.
    pub height: Option<usize>,
    signature: Option<[u8; 32]>,
    /// Of text.
    can_be_cut: bool,
}

impl<'a> Glance<'a> {
    /// `None` if the file has no bytes, as Spark leaves one for a part without rows.
    pub fn at(
        path: &Path,
        name: &'a Path,
        options: &Options,
        sizes: &Sizes,
    ) -> Result<Option<Self>> {
        if folders::exists(path) && !folders::is_file(path) {
            refuse!("{} is no plain file, and may not be read twice", name.display(); "`load` it");
        }
        let input = open_lazily(path)?;
        let within_file = |error: Error| error.within(name.display());
        let Some(sniffed) = sniff(&input, &path.to_string_lossy()).map_err(within_file)? else {
            return Ok(None);
        };
        let mut glance = Self {
            name,
            file: File {
                path: std::path::absolute(path)?,
                name: name.display().to_string(),
                number: 0,
                storage: Storage::Text(sniffed.packing),
                length: input.len(),
                modified: input.modified(),
            },
            format: sniffed.format,
            pieces: Vec::new(),
            height: None,
            signature: None,
            can_be_cut: false,
        };
        glance
            .cut(&input, &sniffed, options, sizes)
            .map_err(within_file)?;
        Ok(Some(glance))
    }

    fn cut(
        &mut self,
        input: &Input,
        sniffed: &Sniffed,
        options: &Options,
        sizes: &Sizes,
    ) -> Result<()> {
        match sniffed.format {
            Format::Text => {
                self.can_be_cut = Opening::can_be_cut(sniffed.packing, sniffed.encoding, options);
                self.pieces = cutting::of_text(input.len(), self.can_be_cut, sizes);
            }
            Format::Parquet => {
                let footer = Footer::read(input)?;
                self.file.storage = Storage::Parquet(Vec::new());
                self.pieces = cutting::of_groups(footer.groups(), sizes);
                self.height = Some(footer.height());
                self.signature = Some(footer.signature(input)?);
            }
            other => {
                refuse!("{} cannot be scanned, as Parquet and delimited text can", other.description();
                "`load` it; to scan it later, `save` it as .parquet")
            }
        }
        Ok(())
    }
}

/// What the samples show besides their columns.
#[derive(Default)]
pub(super) struct Findings {
    /// By the files' signature.
    stored_names: HashMap<[u8; 32], Vec<(String, String)>>,
    /// The categories whose levels are all the values that occur.
    pub unlisted: Vec<(String, Sorting)>,
    /// Whether every row of text was seen.
    pub is_exhaustive: bool,
}

impl Findings {
    pub fn complete(&self, glance: &mut Glance) {
        if let Some(names) = glance.signature.and_then(|it| self.stored_names.get(&it)) {
            glance.file.storage = Storage::Parquet(names.clone());
        }
    }
}

/// Of one Parquet file with each signature, and of the first files of text. All have the same columns.
pub(super) fn samples<'a>(
    glances: &[Glance<'a>],
    options: &Options,
    sizes: &Sizes,
    findings: &mut Findings,
    context: &Context,
) -> Result<Vec<FileTable<'a>>> {
    let mut samples: Vec<FileTable> = Vec::new();
    let mut signatures = HashSet::default();
    let mut text_bytes = 0;
    findings.is_exhaustive = true;
    for glance in glances {
        context.checkpoint()?;
        let file = &glance.file;
        let Loaded { table, notes } = match (&file.storage, glance.signature) {
            (_, Some(signature)) if signatures.insert(signature) => {
                let sample = parquet_sample(&file.open()?, options, context);
                let sample = sample.map_err(|error| file.blame(error))?;
                findings.stored_names.insert(signature, sample.stored_names);
                findings.unlisted.extend(sample.unlisted);
                sample.loaded
            }
            (Storage::Text(packing), _) if text_bytes < BLOCKS_SAMPLED * sizes.block_bytes => {
                let input = file.open()?;
                let opening = Opening::read(&input, *packing, options, sizes, context);
                let mut opening = opening.map_err(|error| file.blame(error))?;
                if let Some(long) = opening.long.as_ref().filter(|_| glance.can_be_cut) {
                    opening
                        .sample
                        .notes
                        .extend(long.note_on_footer(&input, context)?);
                }
                findings.is_exhaustive &= opening.long.is_none();
                if opening.sample.table.height() > 0 {
                    text_bytes += opening.bytes;
                }
                opening.sample
            }
            _ => {
                findings.is_exhaustive &= glance.signature.is_some();
                continue;
            }
        };
        let mut sample = FileTable {
            file: glance.name,
            format: glance.format,
            table,
            notes,
        };
        if let Some(first) = samples.first() {
            sample.conform_to(first, None)?;
        }
        samples.push(sample);
    }
    Ok(samples)
}

/// One value of each column shows its type, and there may be thousands of samples.
fn parquet_sample(input: &Input, options: &Options, context: &Context) -> Result<Sample> {
    let mut sample = Footer::read(input)?.sample(input, options, context)?;
    let table = &sample.loaded.table;
    if table.height() > 1 {
        let columns = table.columns().map(|(name, column)| {
            let present = column.values().iter().position(|value| !value.is_nan());
            (name, column.element(present.unwrap_or(0)))
        });
        sample.loaded.table = Table::with_height(1, columns)?;
    }
    Ok(sample)
}
