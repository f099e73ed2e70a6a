//! The table as it is read: in `help`, and in the manual.

use super::table::{Habit, Spelling, System, habits, named, spellings};
use crate::report::{Cell, Grid, Report};

/// The longest of the systems' names, and a gap.
const LABEL_WIDTH: usize = 8;

/// `None` if it is no other system's name, nor the name of one.
pub fn help_page(name: &str) -> Option<Report> {
    let system = System::ALL
        .into_iter()
        .find(|it| it.name().eq_ignore_ascii_case(name));
    let mut entries = match system {
        Some(system) => spellings().filter(|(_, it)| it.system == system).collect(),
        None => named(name),
    };
    entries.dedup_by(|later, earlier| std::ptr::eq(later.0, earlier.0));
    if name.is_empty() || entries.is_empty() {
        return None;
    }
    let row = |&(habit, spelling): &(&Habit, &Spelling)| {
        let statement = if habit.statement.is_empty() {
            habit.note
        } else {
            habit.statement
        };
        vec![Cell::text(spelling.typed()), Cell::text(statement)]
    };
    if let Some(system) = system {
        let grid = Grid::new([system.name(), "rgs"], entries.iter().map(row));
        return Some(Report::titled(format!("Coming from {}", system.name())).grid(grid));
    }
    let mut report = Report::titled(format!("{name} in rgs"));
    for (habit, spelling) in entries {
        let system = spelling.system.name();
        let mut lines = format!("{system:<LABEL_WIDTH$}{}", spelling.typed());
        if !habit.statement.is_empty() {
            lines += &format!("\n{:<LABEL_WIDTH$}{}", "rgs", habit.statement);
        }
        report = report
            .code(lines)
            .notes(Some(habit.note).filter(|it| !it.is_empty()));
    }
    Some(report)
}

/// The tables of `docs/coming-from.md`, with the first of each system's spellings.
pub fn manual_tables() -> String {
    let mut text = String::new();
    for section in habits().chunk_by(|a, b| a.section == b.section) {
        let title = section[0].section;
        text += &format!("\n## {title}\n\n| R | Python | Stata | rgs |\n|---|---|---|---|\n");
        for habit in section {
            for system in System::ALL {
                let first = habit.spellings.iter().find(|it| it.system == system);
                text += &cell(&first.map(|it| code(it.typed())).unwrap_or_default());
            }
            text += &cell(&answer(habit));
            text += "|\n";
        }
    }
    text
}

fn answer(habit: &Habit) -> String {
    match (habit.statement, habit.note) {
        ("", note) => note.to_owned(),
        (statement, "") => code(statement),
        (statement, note) => format!("{} ({note})", code(statement)),
    }
}

fn code(text: &str) -> String {
    format!("`{text}`")
}

fn cell(text: &str) -> String {
    format!("| {} ", text.replace('|', "\\|")).replace("|  ", "| ")
}
