//! Gathers what the running statement shows, for a page.

use super::cautions::cautions;
use crate::context::Context;
use crate::error::Result;
use crate::model::Value;
use crate::render::page::{Format, Question};
use crate::render::prose::Prose;
use crate::render::{Digits, report_of_all};
use crate::report::Report;
use crate::session::{Output, Posed};
use std::sync::{Mutex, MutexGuard, PoisonError};

#[derive(Clone, Copy)]
pub struct Layout {
    pub format: Format,
    pub shows_code: bool,
    pub shows_solutions: bool,
}

pub enum Shown {
    /// Not yet formatted, since the next passage may add to its table or list.
    Prose(Prose),
    Formatted(String),
}

pub struct Collector {
    pub layout: Layout,
    shown: Mutex<Vec<Shown>>,
}

impl Collector {
    pub fn new(layout: Layout) -> Self {
        let shown = Mutex::default();
        Self { layout, shown }
    }

    pub fn take(&self) -> Vec<Shown> {
        std::mem::take(&mut self.lock())
    }

    fn lock(&self) -> MutexGuard<'_, Vec<Shown>> {
        self.shown.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn add(&self, text: String) {
        self.lock().push(Shown::Formatted(text));
    }
}

impl Output for Collector {
    fn show(&self, values: &[Value], digits: Digits, context: &Context) -> Result<()> {
        let report = report_of_all(values, digits, context)?;
        self.add(self.layout.format.result(&report, digits));
        Ok(())
    }

    fn write(&self, text: &str) -> Result<()> {
        let report = Report::default().code(text.trim_end());
        self.add(self.layout.format.result(&report, Digits::default()));
        Ok(())
    }

    fn receipt(&self, lines: &[String]) {
        if self.layout.shows_code {
            return self.add(self.layout.format.receipt(lines));
        }
        let cautions = cautions(lines);
        if !cautions.is_empty() {
            self.add(self.layout.format.cautions(&cautions));
        }
    }

    fn wants_prose(&self) -> bool {
        true
    }

    fn prose(&self, prose: &Prose) -> Result<()> {
        self.lock().push(Shown::Prose(prose.clone()));
        Ok(())
    }

    fn exercise_by_name(&self, posed: &Posed, context: &Context) -> Result<()> {
        if self.layout.shows_solutions {
            self.exercise(posed, context)?;
        }
        Ok(())
    }

    fn exercise(&self, posed: &Posed, _: &Context) -> Result<()> {
        let solution = posed.exercise.solution.as_ref();
        let code = solution.map_or("", |solution| &solution.text);
        self.add(self.layout.format.exercise(&Question {
            number: posed.number,
            text: &posed.question,
            hints: &posed.hints,
            solution: self.layout.shows_solutions.then_some(code),
        }));
        Ok(())
    }
}
