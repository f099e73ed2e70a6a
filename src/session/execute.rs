//! Statements.

use super::{Effect, Session};
use crate::context::{Progress, checkpoint, require_length};
use crate::error::{Located, Result, Source, Span};
use crate::model::Value;
use crate::syntax::{Expr, ExprKind, Statement, StatementKind, name_as_typed, parse};
use crate::table::{Table, read, verbs};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;

/// A script's text, in whatever encoding it was saved.
pub fn read_script(path: &Path) -> Result<Arc<Source>> {
    Ok(Source::new(
        path.display().to_string(),
        read::decode(&read::read_file(path)?, None, &mut Vec::new()),
    ))
}

impl Session {
    /// Runs one statement, wholly or not at all.
    pub fn execute(&mut self, statement: &Statement) -> Result<()> {
        let (state, folder) = (self.state.clone(), self.folder.clone());
        let outcome = catch_unwind(AssertUnwindSafe(|| self.run(statement))).unwrap_or_else(|panic| {
            let cause = panic
                .downcast_ref::<String>()
                .map(String::as_str)
                .or(panic.downcast_ref::<&str>().copied())
                .unwrap_or_default();
            Err(error!("internal fault: {cause}"; "this is a bug in rgs; please report it with the statement"))
        });
        let is_aside = matches!(&statement.kind, StatementKind::Show(expr) if self.effect_of(expr) == Effect::Aside);
        self.history
            .close(&statement.span, &folder, outcome.is_ok() && !is_aside);
        if outcome.is_err() {
            (self.state, self.folder, self.is_quiet, self.scripts_open) = (state, folder, false, 0);
            self.locals.clear();
        }
        outcome.at(&statement.span)
    }

    /// Runs a whole text, stopping at its first error.
    pub fn execute_text(&mut self, name: &str, text: &str) -> Result<()> {
        parse(&Source::new(name, text))?
            .iter()
            .try_for_each(|statement| self.execute(statement))
    }

    /// Runs another script as part of the running statement.
    pub fn source(&mut self, path: &Path) -> Result<()> {
        const DEEPEST: usize = 20;
        if self.scripts_open >= DEEPEST {
            refuse!("scripts source each other more than {DEEPEST} deep"; "look for a script that sources itself");
        }
        let statements = parse(&read_script(path)?)?;
        let outer = std::mem::replace(&mut self.folder, path.parent().unwrap_or(path).to_owned());
        self.scripts_open += 1;
        self.run_all(&statements)?;
        self.scripts_open -= 1;
        self.folder = outer;
        Ok(())
    }

    fn run_all(&mut self, statements: &[Statement]) -> Result<()> {
        statements
            .iter()
            .try_for_each(|statement| self.run(statement).at(&statement.span))
    }

    fn effect_of(&self, expr: &Expr) -> Effect {
        let command = match &expr.kind {
            ExprKind::Call { name, .. } => self.command(name),
            ExprKind::Name(name) => self.lone_command(name),
            _ => None,
        };
        command.map_or(Effect::Show, |command| command.effect)
    }

    fn run(&mut self, statement: &Statement) -> Result<()> {
        checkpoint()?;
        match &statement.kind {
            StatementKind::Prose(_) => Ok(()),
            StatementKind::Show(expr) => {
                match (self.effect_of(expr), self.evaluate_outermost(expr, true)?) {
                    (_, Value::Nothing) => Ok(()),
                    (Effect::Use, Value::Table(table)) => {
                        self.make_current(table);
                        Ok(())
                    }
                    (_, value) => self.output.show(&[value], self.state.digits),
                }
            }
            StatementKind::Assign {
                name,
                name_span,
                value,
            } => self.assign(name, name_span, value),
            StatementKind::For { name, values, body } => {
                let values = self.vector(values)?;
                let progress = Progress::start("looping", values.len());
                for index in 0..values.len() {
                    self.locals
                        .push((name.clone(), values.element(index).into()));
                    self.run_all(body)?;
                    self.locals.pop();
                    progress.step()?;
                }
                Ok(())
            }
            StatementKind::If { arms, otherwise } => {
                for (condition, body) in arms {
                    if self.vector(condition)?.as_flag().at(&condition.span)? {
                        return self.run_all(body);
                    }
                }
                self.run_all(otherwise)
            }
        }
    }

    fn assign(&mut self, name: &str, name_span: &Span, expr: &Expr) -> Result<()> {
        let local = self.locals.iter().rposition(|(own, _)| own == name);
        if let Some(table) = self
            .state
            .table
            .as_ref()
            .filter(|table| table.has(name) && local.is_none())
        {
            let typed = name_as_typed(name);
            return Err(error!("{typed} is a column of {}", table.name;
                "to change the column, write derive {typed} = …; else pick another name")
            .at(name_span));
        }
        let mut value = self.evaluate(expr)?;
        match &mut value {
            Value::Nothing => {
                return Err(
                    error!("this gives no value to assign"; "write it as a statement of its own")
                        .at(&expr.span),
                );
            }
            Value::Table(table) => {
                let keeps_its_name = matches!(expr.as_call(), Some(("load", _)));
                if !keeps_its_name {
                    let simulated = if table.name.ends_with("(simulated)") {
                        " (simulated)"
                    } else {
                        ""
                    };
                    table.name = format!("{name}{simulated}").into();
                }
                if self.state.table.is_none() && self.effect_of(expr) == Effect::Use {
                    self.make_current(table.clone());
                }
            }
            _ => {}
        }
        match local {
            Some(index) => self.locals[index].1 = value,
            None => drop(self.state.variables.insert(name.to_owned(), value)),
        }
        Ok(())
    }

    /// Stacks what the last statement gives each time round.
    pub(super) fn repeat(&mut self, count: &Expr, body: &[Statement]) -> Result<Value> {
        let times = require_length(
            self.vector(count)?.as_count(1).at(&count.span)? as f64,
            1,
            "this repeat",
        )?;
        let Some((
            Statement {
                kind: StatementKind::Show(last),
                ..
            },
            steps,
        )) = body.split_last()
        else {
            refuse!("repeat must end with what to collect";
                "end it with a table: repeat 100 {{ table(m=mean(normal(10))) }}");
        };
        let (start, earlier) = (self.state.table.clone(), self.state.earlier_tables.clone());
        let progress = Progress::start("repeating", times);
        let mut results: Vec<Table> = Vec::new();
        for round in 1..=times {
            let value = self.with_locals(Vec::new(), |session| {
                session.run_all(steps).and_then(|()| session.evaluate(last))
            })?;
            results.push(match value.plain() {
                Value::Table(table) => table.clone(),
                Value::Vector(values) => Table::new([("value", values.clone())])?,
                Value::Record(fields) => Table::new(fields.iter().filter_map(|(name, value)| match value {
                    Value::Vector(vector) if vector.is_scalar => Some((name, vector.clone())),
                    _ => None,
                }))?,
                other => {
                    return Err(
                        error!("repeat collects tables, but got {}", other.description(); "end it with table(name=…)")
                            .at(&last.span),
                    );
                }
            });
            if round == 1 {
                require_length(
                    times as f64 * results[0].height() as f64,
                    2 * results[0].width(),
                    "the repeated table",
                )?;
            }
            // Many small tables take far more room than their rows do.
            if round % 1024 == 0 {
                let batch = verbs::stack(&results.split_off(results.len() - 1024))?;
                results.push(batch);
            }
            self.state.table.clone_from(&start);
            progress.step()?;
        }
        self.state.earlier_tables = earlier;
        Ok(verbs::stack(&results)?.named("repeats").into())
    }
}
