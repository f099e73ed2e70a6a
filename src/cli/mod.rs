//! Arguments, the prompt and the script runner. The only user of rustyline, and the only printer.

mod completion;
mod console;
mod highlight;
mod repl;
mod report;
mod runner;

use crate::commands::FAMILIES;
use crate::error::{ErrorKind, Result, Source};
use crate::lessons;
use crate::report::{Cell, Grid, Report};
use crate::session::{Session, read_script};
use crate::syntax::{ExprKind, name_as_typed, parse_expression, text_as_typed};
use crate::table::read;
use clap::Parser;
use console::Console;
use runner::{Pace, Runner};
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

/// Enough for the deepest expression that the parser accepts. Only the pages that are touched take memory.
pub const STACK_BYTES: usize = 96 << 20;

/// A regression workbench: a formula in, a summary out.
#[derive(Parser)]
#[command(
    version,
    args_conflicts_with_subcommands = true,
    after_help = "Try:  rgs --data credit -e 'Balance ~ Rating + Income + Student'\nAt the prompt, `help` lists the \
                  commands."
)]
struct Arguments {
    #[command(subcommand)]
    task: Option<Task>,
    /// A script to run. Without it or -e: the prompt, or standard input as a script
    file: Option<PathBuf>,
    /// Run this text
    #[arg(
        short = 'e',
        long = "eval",
        value_name = "TEXT",
        allow_hyphen_values = true,
        conflicts_with = "file"
    )]
    texts: Vec<String>,
    #[command(flatten)]
    start: Start,
    /// Show each value as one line of JSON
    #[arg(long)]
    json: bool,
    /// Show each statement before its result
    #[arg(long)]
    echo: bool,
    /// Show prose and statements, and wait for Enter between steps
    #[arg(long)]
    step: bool,
    /// Stay at the prompt afterwards
    #[arg(short, long)]
    interactive: bool,
}

#[derive(clap::Subcommand)]
enum Task {
    /// Write a script's prose, statements, tables and figures as one page
    Report {
        /// A script, or a lesson's name
        file: PathBuf,
        /// An .html or .md file; by default the script's name with .html
        #[arg(short, long, value_name = "OUT")]
        output: Option<PathBuf>,
        /// Leave the statements out
        #[arg(long)]
        no_code: bool,
        #[command(flatten)]
        start: Start,
    },
    /// List the lessons, or step through one
    Lesson { name: Option<String> },
}

#[derive(clap::Args)]
struct Start {
    /// Load this table first: a file, a URL, built-in data, or - for standard input
    #[arg(long, value_name = "FILE")]
    data: Option<String>,
    /// Bind a variable first
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = assignment)]
    assignments: Vec<String>,
}

/// The statement for `--set`. Numbers, true/false, lists and quoted text are read as such; anything else is text.
fn assignment(argument: &str) -> std::result::Result<String, &'static str> {
    let (name, value) = argument
        .split_once('=')
        .filter(|(name, _)| !name.trim().is_empty())
        .ok_or("write it as name=value")?;
    let is_literal = value.parse::<f64>().is_ok_and(f64::is_finite)
        || parse_expression("--set", value).is_ok_and(|expr| {
            matches!(
                expr.kind,
                ExprKind::Bool(_) | ExprKind::Missing | ExprKind::Text(_) | ExprKind::List(_)
            )
        });
    Ok(format!(
        "{} = {}",
        name_as_typed(name.trim()),
        if is_literal {
            value.to_owned()
        } else {
            text_as_typed(value)
        }
    ))
}

impl Start {
    fn sources(&self) -> impl Iterator<Item = Arc<Source>> {
        let load = self
            .data
            .iter()
            .map(|data| Source::new("--data", format!("load {}", text_as_typed(data))));
        self.assignments
            .iter()
            .map(|assignment| Source::new("--set", assignment))
            .chain(load)
    }
}

pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    // A panic is caught where its statement runs, and reported as an error.
    std::panic::set_hook(Box::new(|_| {}));
    // If this fails, rayon starts its default pool when first needed.
    let _ = rayon::ThreadPoolBuilder::new()
        .stack_size(STACK_BYTES / 2)
        .build_global();
    let console = Arc::new(Console::new(arguments.json));
    let output = console.clone();
    let work = std::thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(move || run(&arguments, &output));
    let outcome = work.map_err(Into::into).and_then(|thread| {
        thread
            .join()
            .unwrap_or_else(|_| Err(error!("internal fault"; "this is a bug in rgs")))
    });
    match outcome
        .inspect_err(|error| console.error(error))
        .map_err(|error| error.kind)
    {
        Ok(()) | Err(ErrorKind::Quit) => ExitCode::SUCCESS,
        Err(ErrorKind::Interrupted) => ExitCode::from(130),
        Err(_) => ExitCode::FAILURE,
    }
}

fn run(arguments: &Arguments, console: &Arc<Console>) -> Result<()> {
    let lesson = match &arguments.task {
        Some(Task::Report {
            file,
            output,
            no_code,
            start,
        }) => {
            let script = read_script(file)
                .or_else(|error| lessons::find(&file.to_string_lossy()).map_err(|_| error))?;
            let target = output
                .clone()
                .unwrap_or_else(|| file.with_extension("html"));
            return report::write(
                &script,
                file.parent().unwrap_or(file),
                &start.sources().collect::<Vec<_>>(),
                &target,
                !no_code,
                console,
            );
        }
        Some(Task::Lesson { name: None }) => {
            let grid = Grid::new(
                ["lesson", "about"],
                lessons::LESSONS
                    .iter()
                    .map(|lesson| vec![Cell::text(lesson.name), Cell::text(lesson.title())]),
            );
            return console.narrate(|screen| {
                screen.render(
                    &Report::default()
                        .grid(grid)
                        .text("`rgs lesson NAME` steps through one, and `rgs report NAME` makes a page of it."),
                )
            });
        }
        Some(Task::Lesson { name: Some(name) }) => Some(lessons::find(name)?),
        None => None,
    };
    let has_script = arguments.file.is_some() || !arguments.texts.is_empty();
    // A lesson ends at the prompt, for its exercises.
    let wants_prompt = arguments.interactive || (!has_script && std::io::stdin().is_terminal());
    let mut runner = Runner::new(
        Session::new(&FAMILIES, console.clone()),
        console.clone(),
        wants_prompt,
    );
    let outcome = match &lesson {
        Some(lesson) => runner.run(lesson, Pace::Step),
        None => run_scripts(arguments, &mut runner, !has_script && !wants_prompt),
    };
    match outcome {
        Err(error) if wants_prompt && error.kind != ErrorKind::Quit => console.error(&error),
        _ if !wants_prompt => return outcome,
        _ => outcome?,
    }
    runner.session.folder = PathBuf::new();
    repl::run(&mut runner, !has_script && lesson.is_none())
}

fn run_scripts(arguments: &Arguments, runner: &mut Runner, reads_input: bool) -> Result<()> {
    let pace = match arguments {
        Arguments { step: true, .. } => Pace::Step,
        Arguments { echo: true, .. } => Pace::Echo,
        _ => Pace::Quiet,
    };
    arguments
        .start
        .sources()
        .try_for_each(|source| runner.run(&source, Pace::Quiet))?;
    arguments
        .texts
        .iter()
        .try_for_each(|text| runner.run(&Source::new("-e", text), pace))?;
    if let Some(path) = &arguments.file {
        let source = read_script(path)?;
        runner.session.folder = path.parent().unwrap_or(path).to_owned();
        runner.run(&source, pace)?;
    }
    if reads_input {
        let bytes = read::fetch("-", Path::new(""))?;
        runner.run(
            &Source::new("stdin", read::decode(&bytes, None, &mut Vec::new())),
            pace,
        )?;
    }
    Ok(())
}
