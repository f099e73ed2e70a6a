//! The exercises that have been posed, and how far the student has got with each.

use crate::error::Result;
use crate::model::Value;
use crate::render::prose::{self, Prose};
use crate::report::{Block, Report};
use crate::syntax::Exercise;
use crate::table::Vector;
use std::path::PathBuf;
use std::sync::Arc;

#[derive(Clone)]
pub struct Posed {
    /// From 1.
    pub number: usize,
    pub exercise: Arc<Exercise>,
    /// With the values that it quotes, as they were when it was posed.
    pub question: Prose,
    pub hints: Vec<Prose>,
    /// Where the paths in its checks start.
    pub folder: PathBuf,
    /// Whether it was the one to answer as soon as it was posed.
    pub was_due: bool,
    pub progress: Progress,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    pub hints_shown: usize,
    /// Whether its solution or a verdict was asked for, or it was passed over.
    pub is_tried: bool,
    /// By the latest verdict.
    pub is_right: bool,
}

impl Posed {
    pub fn title(&self) -> String {
        format!("Exercise {}", self.number)
    }

    /// The question, with how to go about it if it is the one to answer now.
    pub fn report(&self, is_due: bool) -> Report {
        let report = Report::titled(self.title()).then(prose::to_report(&self.question));
        if !is_due {
            return report;
        }
        let mut advice = String::from("Type your answer, then `done`. ");
        advice += match (self.hints.is_empty(), &self.exercise.solution) {
            (false, Some(_)) => "Or ask for a `hint`, the `solution`, or `next`.",
            (false, None) => "Or ask for a `hint`, or go on with `next`.",
            (true, Some(_)) => "Or ask for the `solution`, or go on with `next`.",
            (true, None) => "`next` goes on without one.",
        };
        report.with(Block::Advice(advice))
    }

    pub fn shown(&self, is_due: bool) -> Value {
        let fields = [
            ("exercise", Vector::number(self.number as f64)),
            (
                "question",
                Vector::text(prose::to_markdown(&self.question).trim_end()),
            ),
        ];
        Value::record(fields).shown_as(self.report(is_due))
    }

    /// How to go about it in a notebook.
    pub fn invitation(&self) -> Value {
        let number = self.number;
        let mut advice = String::from("Answer in the empty cell, and then run `done`.");
        if !self.hints.is_empty() {
            advice += &format!(" `hint {number}` gives a hint.");
        }
        if self.exercise.solution.is_some() {
            advice += &format!(" `solution {number}` shows an answer.");
        }
        Value::Nothing.shown_as(Report::default().with(Block::Advice(advice)))
    }

    fn shares_script_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.exercise.span.source, &other.exercise.span.source)
    }
}

#[derive(Clone, Default)]
pub struct Sheet {
    /// Shared, since the state is copied for every statement.
    posed: Arc<Vec<Posed>>,
    present: usize,
}

impl Sheet {
    pub fn all(&self) -> &[Posed] {
        &self.posed
    }

    pub fn right(&self) -> usize {
        self.posed.iter().filter(|it| it.progress.is_right).count()
    }

    /// The one that `hint`, `solution`, `done` and `next` act on.
    pub fn present(&self) -> Result<&Posed> {
        self.posed.get(self.present).ok_or_else(|| {
            error!("no exercise has been posed";
                "`rgs lesson` lists lessons that have some, and source \"sheet.rgs\" poses a sheet's")
        })
    }

    /// Makes the exercise of this number the present one.
    pub fn turn_to(&mut self, number: usize) {
        self.present = number - 1;
    }

    pub fn progress_mut(&mut self, number: usize) -> &mut Progress {
        &mut Arc::make_mut(&mut self.posed)[number - 1].progress
    }

    /// The present exercise keeps no later one waiting.
    pub fn pass_over(&mut self) {
        if !self.posed.is_empty() {
            self.progress_mut(self.present + 1).is_tried = true;
        }
    }

    pub fn has_later(&self) -> bool {
        self.present + 1 < self.posed.len()
    }

    /// The one after the present, or after the last the first that is not right yet.
    pub fn following(&self) -> Option<&Posed> {
        let mut earlier = self.posed[..self.present].iter();
        let after = self.posed.get(self.present + 1);
        after.or_else(|| earlier.find(|it| !it.progress.is_right))
    }

    /// Takes a lesson's first exercises, under its numbers. Progress with the same questions stays,
    /// and so do the later exercises, unless they are another lesson's.
    pub(super) fn adopt(&mut self, lesson: &Sheet) {
        let mut posed = lesson.posed.to_vec();
        let mut is_same_lesson = true;
        for (new, old) in posed.iter_mut().zip(self.all()) {
            is_same_lesson &= new.exercise.question.text == old.exercise.question.text;
            if is_same_lesson {
                new.progress = old.progress;
            }
        }
        if is_same_lesson {
            posed.extend(self.all().iter().skip(posed.len()).cloned());
        }
        self.present = self.present.min(posed.len() - 1);
        self.posed = Arc::new(posed);
    }

    /// A script that is run again poses its questions afresh under their old numbers. A new exercise
    /// becomes the present one, unless an earlier one of the same script still waits its turn.
    pub(super) fn add(&mut self, mut new: Posed) -> &Posed {
        let is_untouched = |it: &Posed| it.progress == Progress::default();
        let present = self.posed.get(self.present);
        new.was_due = !present.is_some_and(|it| is_untouched(it) && it.shares_script_with(&new));
        let is_older_copy = |it: &Posed| {
            it.exercise.question.text == new.exercise.question.text && !it.shares_script_with(&new)
        };
        let posed = Arc::make_mut(&mut self.posed);
        let index = posed.iter().position(is_older_copy).unwrap_or(posed.len());
        new.number = index + 1;
        if new.was_due {
            self.present = index;
        }
        match posed.get_mut(index) {
            Some(older) => *older = new,
            None => posed.push(new),
        }
        &posed[index]
    }
}
