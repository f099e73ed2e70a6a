//! `repeat`, which stacks what its last statement gives each time round.

use super::types::Session;
use crate::context::require_length;
use crate::error::{Located, Result};
use crate::model::Value;
use crate::syntax::{Expr, Statement, StatementKind};
use crate::table::{Table, verbs};

/// Many small tables take far more room than their rows do, so this many are stacked at a time.
const BATCH_ROUNDS: usize = 1024;

impl Session {
    pub(super) fn repeat(&mut self, count: &Expr, body: &[Statement]) -> Result<Value> {
        let rounds = self.vector(count)?.as_count(1).at(&count.span)?;
        let rounds = require_length(rounds as f64, 1, "this repeat")?;
        let (steps, collected) = split_body(body)?;
        let table_before = self.state.table.clone();
        let earlier_tables = self.state.earlier_tables.clone();
        let context = self.context.clone();
        let task = context.start("repeating", rounds);
        let mut results: Vec<Table> = Vec::new();
        for round in 1..=rounds {
            let value = self.with_locals(Vec::new(), |session| {
                session.run_all(steps)?;
                session.evaluate(collected)
            })?;
            let result = as_rows(&value, collected)?;
            if round == 1 {
                let height = rounds as f64 * result.height() as f64;
                // Stacking holds the parts and the whole at once.
                require_length(height, 2 * result.width(), "the repeated table")?;
            }
            results.push(result);
            if round % BATCH_ROUNDS == 0 {
                let batch = results.split_off(results.len() - BATCH_ROUNDS);
                results.push(verbs::stack(&batch)?);
            }
            self.state.table.clone_from(&table_before);
            task.step()?;
        }
        self.state.earlier_tables = earlier_tables;
        Ok(verbs::stack(&results)?.named("repeats").into())
    }
}

/// The statements to run, and the expression to collect after them.
fn split_body(body: &[Statement]) -> Result<(&[Statement], &Expr)> {
    if let Some((last, steps)) = body.split_last()
        && let StatementKind::Show(collected) = &last.kind
    {
        return Ok((steps, collected));
    }
    refuse!("repeat must end with what to collect";
        "end it with a table: repeat 100 {{ table(m=mean(normal(10))) }}")
}

fn as_rows(value: &Value, expr: &Expr) -> Result<Table> {
    match value.plain() {
        Value::Table(table) if table.is_scanned() => {
            Err(table.not_in_memory("repeat").at(&expr.span))
        }
        Value::Table(table) => Ok(table.clone()),
        Value::Vector(values) => Table::new([("value", values.clone())]),
        Value::Record(fields) => {
            Table::new(fields.iter().filter_map(|(name, value)| match value {
                Value::Vector(vector) if vector.is_scalar => Some((name, vector.clone())),
                _ => None,
            }))
        }
        other => {
            let error = error!("repeat collects tables, but got {}", other.description();
                "end it with table(name=…)");
            Err(error.at(&expr.span))
        }
    }
}
