//! The lessons in `scripts/`, built in.

use crate::error::{Result, Source};
use crate::table::folders;
use crate::words::all_alternatives;
use std::path::Path;
use std::sync::Arc;

pub struct Lesson {
    pub name: &'static str,
    pub text: &'static str,
}

macro_rules! lessons {
    ($($name:literal),+) => {
        &[$(Lesson {
            name: $name,
            text: include_str!(concat!("../scripts/", $name, ".rgs")),
        }),+]
    };
}

/// In the order of a course.
pub const LESSONS: &[Lesson] = lessons!(
    "tour",
    "basics",
    "inference",
    "advertising",
    "credit",
    "diagnostics",
    "heteroscedasticity",
    "overfitting",
    "regularisation",
    "pca",
    "nonlinear",
    "classification",
    "ensembles",
    "groups"
);

impl Lesson {
    /// Its first line is its heading.
    pub fn title(&self) -> &'static str {
        let heading = self.text.lines().next().unwrap_or_default();
        heading.trim_start_matches(['#', '\'', ' '])
    }
}

pub fn find(name: &str) -> Result<Arc<Source>> {
    let stem = name.trim_end_matches(".rgs");
    let is_named = |lesson: &&Lesson| lesson.name.eq_ignore_ascii_case(stem);
    if let Some(lesson) = LESSONS.iter().find(is_named) {
        return Ok(Source::new(format!("{}.rgs", lesson.name), lesson.text));
    }
    let names: Vec<&str> = LESSONS.iter().map(|lesson| lesson.name).collect();
    let otherwise = format!("choose {}", all_alternatives(&names));
    Err(error!("there is no lesson called {name}").suggest(name, &names, otherwise))
}

/// The lesson of this name, unless there is such a file.
pub fn in_place_of(path: &Path) -> Option<Arc<Source>> {
    let lesson = find(&path.to_string_lossy()).ok();
    lesson.filter(|_| !folders::is_file(path))
}

/// `None` unless it is built in.
pub fn name_of(source: &Source) -> Option<&'static str> {
    let lesson = LESSONS.iter().find(|lesson| lesson.text == source.text)?;
    Some(lesson.name)
}

/// Whether a name means a sheet of the user's, which would be at `path`. A lesson's bare name never
/// does.
pub fn means_a_file(name: &str, path: &Path) -> bool {
    name.contains(['.', '/', '\\']) || (find(name).is_err() && folders::is_file(path))
}

/// The lesson that follows this one in the course.
pub fn after(source: &Source) -> Option<&'static Lesson> {
    let mut onwards = LESSONS.iter().skip_while(|it| it.text != source.text);
    onwards.nth(1)
}
