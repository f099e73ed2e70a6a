//! Arguments, the prompt and the script runner. The only user of rustyline, and the only printer.

mod arguments;
mod check;
mod completion;
mod console;
mod dispatch;
mod generate;
mod highlight;
mod kernel;
mod lesson_notebook;
mod mark;
mod parameters;
mod platform;
mod player;
mod repl;
mod report;
mod runner;
mod spark;

pub use runner::STACK_BYTES;

use crate::error::{Error, ErrorKind, Result};
use arguments::Arguments;
use clap::Parser;
use console::Console;
use std::process::ExitCode;
use std::sync::Arc;

/// What shells report for a process that SIGINT ended.
const EXIT_INTERRUPTED: u8 = 130;

pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    // A panic is caught where its statement runs, and reported as an error.
    std::panic::set_hook(Box::new(|_| {}));
    // If this fails, rayon starts its default pool when first needed.
    let _ = rayon::ThreadPoolBuilder::new()
        .stack_size(crate::context::WORKER_STACK_BYTES)
        .build_global();

    let console = Arc::new(Console::new(arguments.json));
    let outcome = run_on_large_stack(arguments, console.clone());
    let status = outcome.unwrap_or_else(|error| report_failure(&error, &console));
    spark::stop_applications();
    status
}

fn report_failure(error: &Error, console: &Console) -> ExitCode {
    console.error(error);
    match error.kind {
        ErrorKind::Quit => ExitCode::SUCCESS,
        ErrorKind::Interrupted => ExitCode::from(EXIT_INTERRUPTED),
        ErrorKind::Failure | ErrorKind::Incomplete => ExitCode::FAILURE,
    }
}

fn run_on_large_stack(arguments: Arguments, console: Arc<Console>) -> Result<ExitCode> {
    let thread = runner::spawn(move || run(&arguments, &console))?;
    thread.join().map_err(|_| runner::internal_fault())?
}

fn run(arguments: &Arguments, console: &Arc<Console>) -> Result<ExitCode> {
    if let Some(files) = &arguments.check {
        return check::check(arguments, files, console);
    }
    match arguments.generate {
        Some(target) => generate::generate(target, arguments.into.as_deref(), console)?,
        None => dispatch::run(arguments, console)?,
    }
    Ok(ExitCode::SUCCESS)
}
