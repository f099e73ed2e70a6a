//! The levels of categories that no file lists. Every batch must have them all, in one order, so
//! those columns are read through once.

use super::part::Part;
use super::reader::{Flow, Reader, Settings};
use crate::context::Context;
use crate::error::Result;
use crate::syntax::name_as_typed;
use crate::table::read::Sorting;
use crate::table::vector::Vector;
use crate::words::grouped;
use foldhash::HashSet;
use rayon::prelude::*;

/// Every batch and every task carries them. So many are identifiers, which can as well be text.
pub const MOST_LEVELS: usize = 100_000;
/// Parts are read this many at a time, and their levels then merged.
const PARTS_AT_ONCE: usize = 16;

/// One column's levels so far.
struct Levels<'a> {
    name: &'a String,
    sorting: Sorting,
    in_file: HashSet<String>,
    /// A category of no rows, with the levels of the files before.
    earlier: Vector,
}

impl Levels<'_> {
    fn are_too_many(&self) -> bool {
        self.in_file
            .len()
            .max(self.earlier.levels().unwrap_or_default().len())
            > MOST_LEVELS
    }

    /// As `load` does, it sorts each file's levels and puts the files end to end.
    fn end_file(&mut self) -> Result<()> {
        let texts = Vector::texts(self.in_file.drain());
        let mut levels = texts.levels().unwrap_or_default().to_vec();
        if self.sorting == Sorting::AsNumbers {
            let number = |level: &str| level.parse().unwrap_or(f64::INFINITY);
            levels.sort_by(|a, b| f64::total_cmp(&number(a), &number(b)));
        }
        let own = Vector::categories(levels.into(), Vec::new());
        self.earlier = Vector::concat(&[self.earlier.clone(), own])?;
        Ok(())
    }
}

/// Gives these columns of the settings their levels.
pub(super) fn gather(
    settings: &mut Settings,
    parts: &[Part],
    unlisted: &[(String, Sorting)],
    notes: &mut Vec<String>,
    context: &Context,
) -> Result<()> {
    let mut open = Vec::new();
    for (name, sorting) in unlisted {
        settings.columns = settings
            .columns
            .with_column(name, Vector::texts::<&str>([]))?;
        open.push(Levels {
            name,
            sorting: *sorting,
            in_file: HashSet::default(),
            earlier: Vector::categories([].into(), Vec::new()),
        });
    }
    let reader = Reader::new(settings.clone());
    let task = context.start("reading levels", parts.len());
    for run in parts.chunks(PARTS_AT_ONCE) {
        if open.is_empty() {
            break;
        }
        let names: Vec<String> = open.iter().map(|levels| levels.name.clone()).collect();
        let read = |part| {
            task.step()
                .and_then(|()| texts_in(&reader, part, &names, context))
        };
        let found: Vec<_> = run.par_iter().map(read).collect();
        for (part, found) in run.iter().zip(found) {
            let next = parts.get(part.index + 1);
            for (levels, texts) in open.iter_mut().zip(found?) {
                levels.in_file.extend(texts);
                if next.is_none_or(|next| next.file.number != part.file.number) {
                    levels.end_file()?;
                }
            }
        }
        for levels in open.extract_if(.., |levels| levels.are_too_many()) {
            notes.push(format!(
                "{} has over {} levels, so it is text and no category",
                name_as_typed(levels.name),
                grouped(MOST_LEVELS)
            ));
        }
    }
    for levels in open {
        settings.columns = settings.columns.with_column(levels.name, levels.earlier)?;
    }
    Ok(())
}

/// For each column, the texts that occur, or enough to be too many.
fn texts_in(
    reader: &Reader,
    part: &Part,
    names: &[String],
    context: &Context,
) -> Result<Vec<HashSet<String>>> {
    let mut found = vec![HashSet::default(); names.len()];
    reader.read(part, names, context, &mut |batch| {
        for (texts, (_, column)) in found.iter_mut().zip(batch.columns()) {
            if texts.len() <= MOST_LEVELS {
                texts.extend(
                    column
                        .distinct()
                        .into_iter()
                        .filter_map(|code| column.spell(code)),
                );
            }
        }
        Ok(match found.iter().all(|texts| texts.len() > MOST_LEVELS) {
            true => Flow::Break(()),
            false => Flow::Continue(()),
        })
    })?;
    Ok(found)
}
