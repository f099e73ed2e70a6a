//! Commands about the session itself.

use super::{command, count_from, help};
use crate::error::{Error, ErrorKind, Located, Result};
use crate::expr::signature::{Takes, many, named, optional, required};
use crate::model::Value;
use crate::render::{Digits, inline};
use crate::report::{Grid, Report};
use crate::session::{Call, Command, Effect};
use crate::syntax::ExprKind;
use crate::table::{Kind, Table, Vector, write};
use std::path::Path;
use std::sync::LazyLock;
use std::time::Instant;

const fn aside(command: Command) -> Command {
    Command {
        effect: Effect::Aside,
        ..command
    }
}

pub const COMMANDS: &[Command] = &[
    aside(command(
        "help",
        "Lists the commands, or explains one, or a topic.",
        "help formulas",
        &[optional(
            "topic",
            Takes::Word(&[]),
            "a command, a function or a topic",
        )],
        help::run,
    )),
    command(
        "print",
        "Shows several values, on one line where they are short.",
        "print \"two and two:\", 2 + 2",
        &[many("value", Takes::Value, "anything")],
        |call| {
            let values = call
                .arguments
                .many
                .clone()
                .into_iter()
                .map(|expr| call.session.evaluate(expr))
                .collect::<Result<Vec<_>>>()?;
            call.session
                .output
                .show(&values, call.session.state.digits)
                .map(|()| Value::Nothing)
        },
    ),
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
        "Lists the variables and the current table.",
        "load credit\nm = Balance ~ Age\nls",
        &[],
        list,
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
        |call| {
            call.session.state.digits = Digits(Some(call.get("digits", count_from(1))?.min(17)));
            Ok(Value::Nothing)
        },
    ),
    command(
        "source",
        "Runs another script. Its paths start at its own folder.",
        "a = 1\nhistory \"setup.rgs\"\nsource \"setup.rgs\"",
        &[required("file", Takes::Path, "the script")],
        |call| {
            call.path("file")?
                .map_or(Ok(()), |path| call.session.source(&path))
                .map(|()| Value::Nothing)
        },
    ),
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
    command(
        "clock",
        "Seconds on a stopwatch, for timing.",
        "start = clock()\nclock() - start < 1",
        &[],
        |_| {
            static START: LazyLock<Instant> = LazyLock::new(Instant::now);
            Ok(START.elapsed().as_secs_f64().into())
        },
    ),
    aside(command(
        "quit",
        "Leaves rgs, as Ctrl-D does.",
        "quit",
        &[],
        |_| Err(Error::new("quit").of_kind(ErrorKind::Quit)),
    )),
];

fn assert(call: &mut Call) -> Result<Value> {
    let expr = call.required("condition");
    let condition = call.session.vector(expr)?;
    if condition.kind != Kind::Bool {
        return Err(error!("assert needs true or false, but got {}", condition.description(); "write a comparison"))
            .at(&expr.span);
    }
    let Some(position) = condition.values().iter().position(|value| *value != 1.0) else {
        return Ok(Value::Nothing);
    };
    let claim = call
        .optional("why", Vector::label_of_scalar)?
        .unwrap_or_else(|| expr.to_string());
    let hint = match &expr.kind {
        _ if !condition.is_scalar => format!("it first fails at position {}", position + 1),
        ExprKind::Binary(op, left, right) => {
            let mut side = |expr| {
                call.session
                    .vector(expr)
                    .map(|value| inline(&value, Digits::default()))
            };
            format!(
                "it came to {} {} {}",
                side(left)?,
                op.symbol(),
                side(right)?
            )
        }
        _ => format!("it came to {}", condition.description()),
    };
    Err(error!("assertion failed: {claim}"; "{hint}")).at(&expr.span)
}

fn list(call: &mut Call) -> Result<Value> {
    let state = &call.session.state;
    let current = state.table.iter().map(|table| {
        (
            "(current table)".to_owned(),
            format!("{}: {}", table.name, super::files::size_of(table)),
        )
    });
    let (names, values): (Vec<_>, Vec<_>) = current
        .chain(
            state
                .variables
                .iter()
                .map(|(name, value)| (name.clone(), value.description())),
        )
        .unzip();
    let table = Table::new([
        ("name", Vector::texts(names)),
        ("value", Vector::texts(values)),
    ])?;
    let report = match table.height() {
        0 => Report::default().text("No variables and no table yet."),
        height => Report::default().grid(Grid::of_table(&table, 0..height)),
    };
    Ok(Value::from(table).shown_as(report))
}

fn history(call: &mut Call) -> Result<Value> {
    let Some(path) = call.path("file")? else {
        return Ok(
            Vector::text(call.session.history.script(&call.session.folder).trim_end()).into(),
        );
    };
    let script = call
        .session
        .history
        .script(path.parent().unwrap_or(Path::new("")));
    write::atomically(&path, |out| Ok(out.write_all(script.as_bytes())?))?;
    call.session.receipt(&[format!(
        "saved {} to {}",
        crate::words::counted(script.lines().count(), "line"),
        path.display()
    )]);
    Ok(Value::Nothing)
}
