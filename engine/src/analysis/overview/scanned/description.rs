//! The description of a scanned table, from the profiles of its columns.

use super::keys::Keys;
use super::labelled::{Labelled, Noted, columns_of, learn_together};
use super::profiles::{MOST_LEVELS, Profile, Profiles, Profiling, Tally};
use crate::analysis::overview::description::{ColumnSummary, Description};
use crate::analysis::overview::grouped::{self, describe_groups, room_for_summaries};
use crate::analysis::overview::outline::{levels, small_histogram};
use crate::context::Context;
use crate::error::{Result, Source, Span};
use crate::expr::digest::Approximations;
use crate::expr::scanned::Learner;
use crate::expr::{Grouping, Node};
use crate::model::Value;
use crate::scan::{Key, Keyed};
use crate::table::{Kind, Rows, Table};
use crate::words::grouped;

/// Of every column, as a whole.
pub fn describe_all(table: &Table, context: &Context) -> Result<Value> {
    let column = |name: &str| {
        let span = Span::new(&Source::new("describe", name), 0..name.len());
        (name.to_owned(), Node::column(name, &span))
    };
    let columns: Vec<Labelled> = table.names().map(column).collect();
    Ok(describe(table, &[], &columns, context)?.into_value())
}

/// Of these columns, in each group if there are keys.
pub fn describe(
    table: &Table,
    keys: &[Labelled],
    columns: &[Labelled],
    context: &Context,
) -> Result<Noted> {
    let rows = Rows::all(table);
    let learn = match keys {
        [] => Node::learn_per_row_by,
        _ => learn_alike_in_all_groups,
    };
    let ([keys, columns], mut notes) =
        learn_together([(keys, Keys::learn), (columns, learn)], &rows, context)?;
    let keys = Keys(keys);
    let profiling = Profiling { keys, columns };
    let profiles = rows.pass(&profiling, context)?;
    notes.extend(approximations(&profiling, &profiles).note());
    let value = match profiles.by_group.groups.is_empty() {
        true => of_no_rows(table, &profiling, context)?,
        false => of_profiles(table, &profiling, &profiles, context)?,
    };
    Ok(Noted { value, notes })
}

fn learn_alike_in_all_groups(column: &Node, learner: &mut Learner) -> Result<Option<Node>> {
    let learnt = column.learn_for_groups_by(learner)?;
    if learnt.as_ref().is_some_and(Node::has_questions) {
        let what = format!("describing {} within groups", column.span.text());
        return Err(learner.rows.table.not_in_memory(&what).at(&column.span));
    }
    column.learn_per_row_by(learner)
}

fn approximations(profiling: &Profiling, profiles: &Profiles) -> Approximations {
    let mut approximations = Approximations::default();
    for group in profiles.by_group.groups.states() {
        for ((label, _), profile) in profiling.columns.iter().zip(group) {
            approximations.add(label, profile.sketch.relative_error());
        }
    }
    approximations
}

fn of_no_rows(table: &Table, profiling: &Profiling, context: &Context) -> Result<Value> {
    let rows = Rows::all(&table.without_scan());
    let empty = Table::with_unique_names(columns_of(&profiling.columns, &rows)?)?;
    let empty = empty.derived_from(table);
    let keys = columns_of(&profiling.keys.0, &rows)?;
    if keys.is_empty() {
        return Description::of(&empty, context)?.into_value(&empty);
    }
    describe_groups(&empty, &Grouping::new(keys, 0)?, context)
}

fn of_profiles(
    table: &Table,
    profiling: &Profiling,
    profiles: &Profiles,
    context: &Context,
) -> Result<Value> {
    let labels = profiling.columns.iter().map(|(label, _)| label.clone());
    let types = profiles.types.iter().map(|exemplar| exemplar.0.clone());
    let schema = Table::with_unique_names(labels.zip(types).collect())?.derived_from(table);
    let grouping = profiling.keys.grouping(&profiles.by_group.groups)?;
    let entries: Vec<_> = profiles.by_group.groups.iter().collect();
    let entry_of = |group: usize| entries[grouping.groups.first_rows[group] as usize];
    let mut summaries = room_for_summaries(&schema, &grouping)?;
    for group in 0..grouping.groups.count() {
        context.checkpoint()?;
        summaries.extend(entry_of(group).1.iter().map(Profile::summary));
    }
    let outline = |group: usize, summaries| {
        let (keys, own) = entry_of(group);
        Ok(outlined(profiles, keys, own, summaries))
    };
    match grouping.keys.is_empty() {
        true => outline(0, summaries)?.into_value(&schema),
        false => grouped::into_value(&summaries, &schema, &grouping, outline),
    }
}

/// Of the group that has these keys, and these profiles of its own.
fn outlined(
    all: &Profiles,
    keys: &[Key],
    own: &[Profile],
    summaries: Vec<ColumnSummary>,
) -> Description {
    let outline = |column: usize| match (&all.types[column].0.kind, &all.tallies[column]) {
        (Kind::Number, _) => {
            let (values, frequencies) = own[column].sketch.points();
            small_histogram(&values, Some(&frequencies))
        }
        (Kind::Date, _) | (_, None) => String::new(),
        (_, Some(Tally::Counted(tally))) => levels_in_group(tally, keys),
        (_, Some(Tally::TooMany)) if keys.is_empty() => {
            format!("more than {} levels", grouped(MOST_LEVELS))
        }
        (_, Some(Tally::TooMany)) => "too many levels to count".into(),
    };
    Description {
        columns: summaries,
        outlines: (0..own.len()).map(outline).collect(),
        height: own.first().map_or(0, Profile::row_count),
    }
}

fn levels_in_group(tally: &Keyed<usize>, keys: &[Key]) -> String {
    let column = tally.key(keys.len());
    let mut own = Vec::new();
    for ((its_keys, &count), &level) in tally.iter().zip(column.values()) {
        if its_keys.starts_with(keys) && !level.is_nan() {
            own.push((level, count));
        }
    }
    own.sort_by(|a, b| a.0.total_cmp(&b.0));
    levels(&column, own)
}
