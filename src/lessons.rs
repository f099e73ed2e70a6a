//! The lessons in `scripts/`, built in.

use crate::error::{Result, Source};
use crate::words::alternatives;
use std::sync::Arc;

pub struct Lesson {
    pub name: &'static str,
    pub text: &'static str,
}

macro_rules! lessons {
    ($($name:literal),+) => { &[$(Lesson { name: $name, text: include_str!(concat!("../scripts/", $name, ".rgs")) }),+] };
}

/// In the order of a course.
pub const LESSONS: &[Lesson] = lessons!(
    "tour",
    "basics",
    "advertising",
    "credit",
    "heteroscedasticity",
    "overfitting",
    "regularisation",
    "pca",
    "nonlinear"
);

impl Lesson {
    /// Its first line is its heading.
    pub fn title(&self) -> &'static str {
        self.text
            .lines()
            .next()
            .unwrap_or_default()
            .trim_start_matches(['#', '\'', ' '])
    }
}

pub fn find(name: &str) -> Result<Arc<Source>> {
    let names: Vec<&str> = LESSONS.iter().map(|lesson| lesson.name).collect();
    match LESSONS.iter().find(|lesson| {
        lesson
            .name
            .eq_ignore_ascii_case(name.trim_end_matches(".rgs"))
    }) {
        Some(lesson) => Ok(Source::new(format!("{}.rgs", lesson.name), lesson.text)),
        None => Err(error!("there is no lesson called {name}").suggest(
            name,
            &names,
            format!("choose {}", alternatives(&names)),
        )),
    }
}
