//! `rgs report`: a script as one self-contained page.

mod cautions;
mod collector;
mod page;

pub use cautions::cautions;

use super::arguments::ReportArguments;
use super::console::Console;
use crate::context::Context;
use crate::error::{Error, ErrorKind, Result};
use crate::lessons;
use crate::render::page::Format;
use crate::session::{Output, read_script};
use crate::table::write;
use collector::Layout;
use page::Page;
use std::path::Path;
use std::sync::Arc;

/// A script that fails has its page too, which ends at the error.
pub fn write(arguments: &ReportArguments, console: &Arc<Console>) -> Result<()> {
    let file = &arguments.file;
    let script = lessons::in_place_of(file).map_or_else(|| read_script(file), Ok)?;
    let target = match &arguments.output {
        Some(path) => path.clone(),
        None => file.with_extension("html"),
    };
    let layout = Layout {
        format: format_of(&target)?,
        shows_code: !arguments.no_code,
        shows_solutions: arguments.solutions,
    };

    let mut page = Page::new(layout, console);
    let outcome = match page.parse(&script) {
        Ok(statements) => {
            let preamble = &arguments.preamble;
            preamble.check_used(std::slice::from_ref(&script), console)?;
            page.add_preamble(preamble)?;
            page.add_script(&statements, file.parent().unwrap_or(file))
        }
        // Nothing has run, so the earlier page has more to show.
        Err(error) if target.exists() => {
            console.receipt(&[format!("left {} as it was", target.display())]);
            return Err(error);
        }
        Err(error) => Err(error),
    };
    let failure = match outcome {
        Err(error) if error.kind == ErrorKind::Interrupted => return Err(error),
        outcome => outcome.err().filter(|error| error.kind != ErrorKind::Quit),
    };
    let text = page.finish(&script.name, failure.as_ref());
    save(&text, &target, failure, console)
}

fn save(text: &str, target: &Path, failure: Option<Error>, console: &Console) -> Result<()> {
    let context = Context::default();
    let written = write::atomically(target, |out| Ok(out.write_all(text.as_bytes())?), &context);
    if let (Err(_), Some(failure)) = (&written, &failure) {
        console.error(failure);
    }
    written?;
    let extent = failure.as_ref().map_or("", |_| ", as far as this error");
    console.receipt(&[format!("wrote {}{extent}", target.display())]);
    failure.map_or(Ok(()), Err)
}

fn format_of(target: &Path) -> Result<Format> {
    let extension = target.extension().unwrap_or_default();
    match extension.to_string_lossy().to_lowercase().as_str() {
        "html" | "htm" => Ok(Format::Html),
        "md" => Ok(Format::Markdown),
        _ => refuse!("a report is HTML or Markdown, and {} is neither", target.display();
            "end its name in .html or .md"),
    }
}
