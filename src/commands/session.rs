//! Commands about the session itself.

use super::convert::count_from;
use super::declare::{aside, checked, command, lone_call, scanning};
use super::exercises;
use super::help::{check_topic, help};
use super::receipts::dimensions;
use crate::error::{Error, ErrorKind, Result};
use crate::expr::signature::{Takes, many, named, optional, pairs, required};
use crate::model::Value;
use crate::render::{Digits, inline};
use crate::report::{Grid, Report};
use crate::session::{Call, Command};
use crate::syntax::{Expr, ExprKind};
use crate::table::{Kind, Table, Vector, write};
use crate::words::counted;
use std::path::Path;
use std::sync::LazyLock;
use std::time::Instant;

pub const COMMANDS: &[Command] = &[
    aside(checked(
        check_topic,
        command(
            "help",
            "Lists the commands, or explains one, or a topic.",
            "help formulas",
            &[optional(
                "topic",
                Takes::Word(&[]),
                "a command, a function or a topic",
            )],
            help,
        ),
    )),
    scanning(command(
        "print",
        "Shows several values, on one line where they are short.",
        "print \"two and two:\", 2 + 2",
        &[many("value", Takes::Value, "anything")],
        print,
    )),
    command(
        "assert",
        "Stops with an error unless a condition is true, in every row.",
        "load credit\nassert Balance >= 0, \"no balance is negative\"",
        &[
            required("condition", Takes::Value, "what must hold"),
            optional("why", Takes::Value, "the claim, in words"),
        ],
        assert,
    ),
    command(
        "ls",
        "Lists the variables, your functions and the current table.",
        "load credit\nm = Balance ~ Age\nls",
        &[],
        list,
    ),
    command(
        "default",
        "Binds each variable unless it is set already, as by `--set` on the command line.",
        "default k=5, region=\"north\"\nk",
        &[pairs(
            "name",
            Takes::Value,
            "a variable, and its value if it has none",
        )],
        default,
    ),
    command(
        "set",
        "Changes how results are shown.",
        "set digits=6",
        &[named(
            "digits",
            Takes::Value,
            "significant digits, from 1 to 17; at first 4 in tables and 7 for a value alone",
        )],
        set,
    ),
    Command {
        runs_a_script: true,
        ..command(
            "source",
            "Runs another script. Its paths start at its own folder.",
            "a = 1\nhistory \"setup.rgs\"\nsource \"setup.rgs\"",
            &[required("file", Takes::Path, "the script")],
            source,
        )
    },
    aside(command(
        "history",
        "The statements that succeeded, as a script that replays the session.",
        "load credit\nhistory \"session.rgs\"",
        &[optional(
            "file",
            Takes::Path,
            "where to write it; without one it is shown",
        )],
        history,
    )),
    lone_call(command(
        "clock",
        "Seconds on a stopwatch, for timing.",
        "start = clock()\nclock() - start < 1",
        &[],
        clock,
    )),
    aside(command(
        "quit",
        "Leaves rgs, as Ctrl-D does.",
        "quit",
        &[],
        |_| Err(Error::new("quit").of_kind(ErrorKind::Quit)),
    )),
];

/// This many significant digits tell any two numbers apart.
const MAX_DIGITS: usize = 17;

fn print(call: &mut Call) -> Result<Value> {
    let mut values = Vec::new();
    for expr in call.many() {
        values.push(call.value_from(expr)?);
    }
    call.require_all_read()?;
    let digits = call.session.state.digits;
    call.session
        .output
        .print(&values, digits, &call.context())?;
    Ok(Value::Nothing)
}

fn assert(call: &mut Call) -> Result<Value> {
    if call.session.judging.is_some() {
        return exercises::check(call);
    }
    let expr = call.required("condition");
    let condition = call.vector_from(expr)?;
    if condition.kind != Kind::Bool {
        let error = error!("assert needs true or false, but got {}", condition.description();
            "write a comparison");
        return Err(error.at(&expr.span));
    }
    let Some(position) = condition.values().iter().position(|&value| value != 1.0) else {
        call.mark_option_read("why");
        return Ok(Value::Nothing);
    };
    let why = call.optional("why", Vector::label_of_scalar)?;
    let claim = why.unwrap_or_else(|| expr.to_string());
    let hint = if condition.is_scalar {
        format!("it came to {}", worked_out(call, expr, &condition)?)
    } else {
        format!("it first fails at position {}", position + 1)
    };
    Err(error!("assertion failed: {claim}"; "{hint}").at(&expr.span))
}

/// A comparison with the values of its sides, or else the condition's own value.
fn worked_out(call: &mut Call, expr: &Expr, condition: &Vector) -> Result<String> {
    let (operands, ops) = match (expr.as_chain(), &expr.kind) {
        (Some(chain), _) => chain,
        (None, ExprKind::Binary(op, left, right)) => (vec![&**left, &**right], vec![*op]),
        (None, _) => return Ok(condition.description()),
    };
    let mut text = inline(&call.vector_from(operands[0])?, Digits::default());
    for (op, operand) in ops.iter().zip(&operands[1..]) {
        let value = inline(&call.vector_from(operand)?, Digits::default());
        text += &format!(" {} {value}", op.symbol());
    }
    Ok(text)
}

fn list(call: &mut Call) -> Result<Value> {
    let state = &call.session.state;
    let mut names = Vec::new();
    let mut descriptions = Vec::new();
    if let Some(table) = &state.table {
        names.push("(current table)");
        descriptions.push(format!("{}: {}", table.name, dimensions(table)));
    }
    for (name, value) in state.variables.iter() {
        names.push(name);
        descriptions.push(value.description());
    }
    for (name, definition) in state.functions.iter() {
        names.push(name);
        descriptions.push(format!("the function {}", definition.usage()));
    }
    let table = Table::new([
        ("name", Vector::texts(names)),
        ("value", Vector::texts(descriptions)),
    ])?;
    let report = match table.height() {
        0 => Report::default().text("No variables and no table yet."),
        height => Report::default().grid(Grid::of_table(&table, 0..height)),
    };
    Ok(Value::from(table).shown_as(report))
}

fn default(call: &mut Call) -> Result<Value> {
    let defaults = call.pairs();
    if defaults.is_empty() {
        refuse!("default needs a name and a value"; "for example: default k=5");
    }
    for (index, &(name, value)) in defaults.iter().enumerate() {
        if defaults[..index]
            .iter()
            .any(|&(earlier, _)| earlier == name)
        {
            return Err(error!("{name}= is given twice"; "keep one of them").at(&value.span));
        }
        call.mark_read(value);
        call.session.set_default(name, value)?;
    }
    Ok(Value::Nothing)
}

fn set(call: &mut Call) -> Result<Value> {
    let digits = call.get("digits", count_from(1))?;
    if digits > MAX_DIGITS {
        let error =
            error!("a number has only {MAX_DIGITS} digits"; "write set digits={MAX_DIGITS}");
        return Err(error.at(&call.required("digits").span));
    }
    call.session.state.digits = Digits(Some(digits));
    Ok(Value::Nothing)
}

fn source(call: &mut Call) -> Result<Value> {
    if let Some(path) = call.path("file")? {
        call.require_all_read()?;
        call.session.source(&path)?;
    }
    Ok(Value::Nothing)
}

fn history(call: &mut Call) -> Result<Value> {
    let Some(path) = call.path("file")? else {
        let script = call.session.history.script(&call.session.folder);
        return Ok(Vector::text(script.trim_end()).into());
    };
    call.require_all_read()?;
    let destination = path.parent().unwrap_or(Path::new(""));
    let script = call.session.history.script(destination);
    write::atomically(
        &path,
        |out| Ok(out.write_all(script.as_bytes())?),
        &call.context(),
    )?;
    let lines = counted(script.lines().count(), "line");
    let headline = format!("saved {lines} to {}", path.display());
    call.session.receipt(&[headline]);
    Ok(Value::Nothing)
}

fn clock(_: &mut Call) -> Result<Value> {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    Ok(START.elapsed().as_secs_f64().into())
}
