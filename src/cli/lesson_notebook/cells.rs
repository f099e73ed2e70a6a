//! Lays a lesson out in cells. No cell holds anything of an exercise's block.

use super::narrator::Narrator;
use super::text::{are_together, as_script, paragraphs, prose_line, with_comments};
use crate::error::{Result, Source};
use crate::notebook::{NewCell, Role};
use crate::render::prose::{Prose, to_markdown};
use crate::session::{Passage, passages};
use crate::syntax::{Exercise, Statement, text_as_typed};
use std::sync::Arc;

pub struct Cells {
    pub all: Vec<NewCell>,
    pub exercises: usize,
    narrator: Narrator,
    /// What follows `of=`, unless the notebook is to do without its lesson.
    lesson: Option<String>,
    /// What the next cell of code starts with.
    opening: String,
    /// How many cells there are since the last exercise, so that an edit changes few ids.
    in_section: usize,
}

/// With a `name`, its exercises are posed and judged by that.
pub fn of_lesson(lesson: &Arc<Source>, name: Option<&str>) -> Result<Cells> {
    let narrator = Narrator::of(lesson);
    let statements = narrator.session.parse(lesson)?;
    let mut cells = Cells {
        all: Vec::new(),
        exercises: 0,
        narrator,
        lesson: name.map(text_as_typed),
        opening: String::new(),
        in_section: 0,
    };
    let mut passages = passages(&statements).peekable();
    while let Some(passage) = passages.next() {
        match (passage, passages.peek()) {
            (Passage::Prose(lines), Some(Passage::Code([next, ..]))) if adds_rows(next) => {
                cells.add_prose_before_rows(lines)?
            }
            (Passage::Prose(lines), _) => cells.add_prose(lines)?,
            (Passage::Code(code), _) => cells.add_statements(code)?,
        }
    }
    Ok(cells)
}

/// Whether the statement's own prose goes on with a table.
fn adds_rows(statement: &Statement) -> bool {
    let first = statement.with_nested().into_iter().find(|it| it.is_prose());
    first.is_some_and(|line| prose_line(line).starts_with('|'))
}

impl Cells {
    /// The head of a table goes into the cell that makes its rows.
    fn add_prose_before_rows(&mut self, lines: &[Statement]) -> Result<()> {
        let above_table = lines
            .iter()
            .rposition(|it| !prose_line(it).starts_with('|'));
        let (text, head) = lines.split_at(above_table.map_or(0, |index| index + 1));
        self.add_prose(text)?;
        if !head.is_empty() {
            self.opening += &(as_script(head.iter().map(prose_line)) + "\n");
        }
        Ok(())
    }

    fn add_prose(&mut self, mut lines: &[Statement]) -> Result<()> {
        let is_live = |paragraph: &[Statement]| {
            let is_uncertain = |line: &Statement| self.narrator.cannot_tell(prose_line(line));
            !paragraph[0].span.source.is_markdown() && paragraph.iter().any(is_uncertain)
        };
        let paragraphs = paragraphs(lines).into_iter();
        let kinds: Vec<(bool, usize)> = paragraphs.map(|it| (is_live(it), it.len())).collect();
        for alike in kinds.chunk_by(|a, b| a.0 == b.0) {
            let run;
            (run, lines) = lines.split_at(alike.iter().map(|(_, length)| length).sum());
            if alike[0].0 {
                let text = run[0].span.to(&run[run.len() - 1].span);
                let text = text.text().trim_end_matches("\n#'").replace("\r\n", "\n");
                self.add_code(Role::Folded, &text);
            } else {
                let id = self.next_id();
                self.add_markdown(id, "", &self.narrator.session.prose(run)?);
            }
        }
        Ok(())
    }

    fn add_statements(&mut self, code: &[Statement]) -> Result<()> {
        let share_a_cell = |earlier: &Statement, later: &Statement| {
            earlier.exercise().or(later.exercise()).is_none() && are_together(earlier, later)
        };
        for statements in code.chunk_by(share_a_cell) {
            if let Some(exercise) = statements[0].exercise() {
                self.add_exercise(exercise)?;
                continue;
            }
            for statement in statements {
                self.narrator.follow(statement)?;
            }
            self.add_code(Role::Code, &with_comments(statements));
        }
        Ok(())
    }

    fn add_exercise(&mut self, exercise: &Exercise) -> Result<()> {
        let number = self.exercises + 1;
        let heading = format!("### Exercise {number}\n\n");
        let id = |part: &str| format!("exercise-{number}-{part}");
        let question = &exercise.question;
        if self.narrator.cannot_tell(&question.text) {
            self.add_markdown(id("question"), &heading, &Prose::default());
            self.add_code(Role::Folded, &as_script(question.text.lines()));
        } else {
            let session = &self.narrator.session;
            let prose = session.prose_of_text(&question.text, &question.span)?;
            self.add_markdown(id("question"), &heading, &prose);
        }
        (self.exercises, self.in_section) = (number, 0);
        let Some(lesson) = &self.lesson else {
            self.add(id("answer"), Role::MayFail, String::new());
            return Ok(());
        };
        let which = format!("{number}, of={lesson}");
        self.add(id("start"), Role::Code, format!("exercise {which}"));
        self.add(id("answer"), Role::MayFail, String::new());
        self.add(id("done"), Role::Code, format!("done {which}"));
        self.opening = format!("resume {which}  # back to the lesson's own data\n");
        Ok(())
    }

    fn add_markdown(&mut self, id: String, heading: &str, prose: &Prose) {
        let text = format!("{heading}{}", to_markdown(prose));
        let images = prose.images.values().cloned().collect();
        if !text.trim().is_empty() {
            self.add(id, Role::Markdown(images), text.trim_end().to_owned());
        }
    }

    fn add_code(&mut self, role: Role, code: &str) {
        let (id, opening) = (self.next_id(), std::mem::take(&mut self.opening));
        self.add(id, role, opening + code);
    }

    fn add(&mut self, id: String, role: Role, text: String) {
        self.all.push(NewCell { id, role, text });
    }

    fn next_id(&mut self) -> String {
        self.in_section += 1;
        format!("part-{}-{}", self.exercises + 1, self.in_section)
    }
}
