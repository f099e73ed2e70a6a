//! Arguments, the prompt and the script runner. The only user of rustyline, and the only printer.

mod arguments;
mod completion;
mod console;
mod dispatch;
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

pub use runner::STACK_BYTES;

use crate::error::{ErrorKind, Result};
use arguments::Arguments;
use clap::Parser;
use console::Console;
use std::process::ExitCode;
use std::sync::Arc;

/// What shells report for a process that SIGINT ended.
const EXIT_INTERRUPTED: u8 = 130;

pub fn main() -> ExitCode {
    let arguments = Arguments::parse_from(platform::arguments());
    // A panic is caught where its statement runs, and reported as an error.
    std::panic::set_hook(Box::new(|_| {}));
    // If this fails, rayon starts its default pool when first needed.
    let _ = rayon::ThreadPoolBuilder::new()
        .stack_size(STACK_BYTES / 3)
        .build_global();

    let console = Arc::new(Console::new(arguments.json));
    let Err(error) = run_on_large_stack(arguments, console.clone()) else {
        return ExitCode::SUCCESS;
    };
    console.error(&error);
    match error.kind {
        ErrorKind::Quit => ExitCode::SUCCESS,
        ErrorKind::Interrupted => ExitCode::from(EXIT_INTERRUPTED),
        ErrorKind::Failure | ErrorKind::Incomplete => ExitCode::FAILURE,
    }
}

fn run_on_large_stack(arguments: Arguments, console: Arc<Console>) -> Result<()> {
    let thread = runner::spawn(move || dispatch::run(&arguments, &console))?;
    thread.join().map_err(|_| runner::internal_fault())?
}
