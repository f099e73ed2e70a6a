//! `rgs lesson NAME --notebook`: a lesson, or a lecturer's sheet, as a notebook.

mod cells;
mod narrator;
mod text;

use super::arguments::LessonArguments;
use super::console::Console;
use crate::context::Context;
use crate::error::{Result, Source};
use crate::lessons;
use crate::notebook::{self, is_named_as_one};
use crate::session::Output;
use crate::table::read::STANDARD_STREAM;
use crate::table::write;
use std::path::Path;
use std::sync::Arc;

pub fn write(lesson: &Arc<Source>, arguments: &LessonArguments, console: &Console) -> Result<()> {
    let sheet = Path::new(&lesson.name);
    let built_in = lessons::name_of(lesson);
    let file_name = sheet.file_name().unwrap_or_default().to_string_lossy();
    let target = match &arguments.output {
        Some(path) => path.clone(),
        None => sheet.with_extension("ipynb"),
    };
    let is_piped = target == Path::new(STANDARD_STREAM);
    if !is_piped {
        require_room(&target, sheet, arguments.force)?;
    }
    let name = built_in.unwrap_or(&file_name);
    let cells = cells::of_lesson(lesson, (!arguments.no_checks).then_some(name))?;
    let json = notebook::to_json(&cells.all);

    let mut receipt = Vec::new();
    if is_piped {
        console.write(&json)?;
    } else {
        let context = Context::default();
        write::atomically(&target, |out| Ok(out.write_all(json.as_bytes())?), &context)?;
        receipt.push(format!("wrote {}", target.display()));
    }
    if built_in.is_none() && !arguments.no_checks && cells.exercises > 0 {
        receipt.push(format!(
            "it needs {name} beside it, and whoever has that can read the solutions; \
             --no-checks writes one that does without"
        ));
    }
    if !receipt.is_empty() {
        console.receipt(&receipt);
    }
    Ok(())
}

fn require_room(target: &Path, sheet: &Path, may_replace: bool) -> Result<()> {
    let shown = target.display();
    if !is_named_as_one(target) {
        refuse!("Jupyter would not open {shown} as a notebook"; "end its name in .ipynb");
    }
    let Ok(existing) = target.canonicalize() else {
        return Ok(());
    };
    if sheet.canonicalize().is_ok_and(|sheet| sheet == existing) {
        refuse!("{shown} is the sheet itself"; "name another file with -o");
    }
    if !may_replace {
        refuse!("{shown} exists, and may hold someone's work";
            "name another file with -o, or replace it with --force");
    }
    Ok(())
}
