//! Which columns of a table keep their place on a screen that is too narrow for all.

use crate::table::{Kind, Table};

/// A table does not record what its columns mean, so a result is known by their names, which
/// outlast `filter` and `head`. Each list starts with the answer, and goes on by importance. The
/// two ends of an interval are shown together or not at all.
const ANSWERS: [&[&[&str]]; 2] = [
    &[&["estimate"], &["lower", "upper"], &["p"], &["se"]],
    &[
        &["fit"],
        &["conf_lower", "conf_upper"],
        &["pred_lower", "pred_upper"],
        &["se"],
    ],
];
/// These say what each row is an estimate of.
const ROW_LABELS: [&str; 2] = ["term", "contrast"];
/// So do columns of text before the estimate, but more than these would crowd out its interval.
const MOST_GROUP_LABELS: usize = 2;

/// Whether each column is shown, given the room that each takes and the room that there is.
pub fn shown_columns(table: &Table, widths: &[usize], mut room: usize) -> Vec<bool> {
    let mut is_shown = vec![false; widths.len()];
    let groups = leading_groups(table);
    for group in &groups {
        let needed: usize = group.iter().map(|&column| widths[column]).sum();
        if needed <= room {
            room -= needed;
            for &column in group {
                is_shown[column] = true;
            }
        }
    }
    // The others come from the left, with no gap among them.
    let leading = groups.concat();
    for column in (0..widths.len()).filter(|column| !leading.contains(column)) {
        if widths[column] > room {
            break;
        }
        room -= widths[column];
        is_shown[column] = true;
    }
    is_shown
}

/// The columns that get room first. The last of them is the table's last, which is where `derive`
/// puts a new one.
fn leading_groups(table: &Table) -> Vec<Vec<usize>> {
    let mut groups = answer_groups(table);
    let last = table.width().checked_sub(1);
    let last = last.filter(|last| !groups.concat().contains(last));
    groups.extend(last.map(|last| vec![last]));
    groups
}

/// Empty for a table that is no result.
fn answer_groups(table: &Table) -> Vec<Vec<usize>> {
    let position = |name: &&str| table.names().position(|known| known == *name);
    // Answers follow inputs, which may have any name.
    let present = ANSWERS.iter().filter(|answer| table.has(answer[0][0]));
    let Some(answer) = present.max_by_key(|answer| position(&answer[0][0])) else {
        return Vec::new();
    };
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for names in *answer {
        groups.push(names.iter().filter_map(position).collect());
    }
    if answer[0] == ["estimate"] {
        let mut labels: Vec<usize> = ROW_LABELS.iter().filter_map(position).collect();
        let is_group = |column: &usize| {
            !labels.contains(column) && !matches!(table.column_at(*column).kind, Kind::Number)
        };
        let earlier = 0..groups[0][0];
        let group_labels: Vec<usize> = earlier.filter(is_group).take(MOST_GROUP_LABELS).collect();
        labels.extend(group_labels);
        groups.splice(1..1, labels.into_iter().map(|label| vec![label]));
    }
    groups
}
