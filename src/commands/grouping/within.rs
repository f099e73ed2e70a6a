//! The two routes to an expression's values within groups. One that needs nothing from the session
//! that depends on the table is bound once. Any other is bound to each group's own table.

use super::hoisted::Hoisted;
use super::probe::Probe;
use crate::error::{Located, Result};
use crate::expr::signature::{Param, Takes, named};
use crate::expr::{Binder, Grouping, Node, Scope, require_one_value};
use crate::session::{Call, Session};
use crate::syntax::{Expr, ExprKind};
use crate::table::{Rows, Table, Vector};

pub const BY: Param = named(
    "by",
    Takes::Rows,
    "what to group by: one, or a list; everything else then sees its own group alone",
);

type Bind = fn(&mut Binder, &Expr) -> Result<Node>;

const AS_ROWS: Bind = |binder, expr| binder.rows(expr);
const AS_SUMMARY: Bind = |binder, expr| binder.summary(expr);

/// The groups that `by=` asks for. Without any, expressions see the whole table.
pub struct Within {
    pub grouping: Option<Grouping>,
}

/// A value for each row.
pub struct Derived {
    pub values: Vector,
    /// The rows, ascending, where it is infinite or undefined.
    pub undefined_rows: Vec<usize>,
}

enum Route<'a> {
    Whole(Node),
    AllGroups(Node, &'a Grouping),
    EachGroup(Hoisted, &'a Grouping),
}

impl Within {
    pub fn of(call: &mut Call, table: &Table) -> Result<Self> {
        let keys = call.keys_from(call.given("by").as_slice(), table)?;
        if keys.is_empty() {
            return Ok(Self { grouping: None });
        }
        let grouping = Some(Grouping::new(keys, table.height())?);
        Ok(Self { grouping })
    }

    /// As [`Call::column_from`], without the label.
    pub fn column(&self, call: &mut Call, expr: &Expr, table: &Table) -> Result<Vector> {
        if let ExprKind::Text(_) = expr.kind {
            return Ok(call.column_from(expr, table)?.1);
        }
        let context = call.context();
        match self.route(call, expr, table, AS_ROWS)? {
            Route::Whole(node) => node.per_row(&Rows::all(table)),
            Route::AllGroups(node, grouping) => node.per_row_within(grouping, table, &context),
            Route::EachGroup(hoisted, grouping) => {
                let parts = in_each_group(call, &hoisted, grouping, table, AS_ROWS, Node::per_row)?;
                grouping.join_columns(&parts).at(&expr.span)
            }
        }
    }

    pub fn derived(&self, call: &mut Call, expr: &Expr, table: &Table) -> Result<Derived> {
        let context = call.context();
        match self.route(call, expr, table, AS_ROWS)? {
            Route::Whole(node) => Derived::on_rows(&node, &Rows::all(table)),
            Route::AllGroups(node, grouping) => {
                Derived::new(&node, |node| node.per_row_within(grouping, table, &context))
            }
            Route::EachGroup(hoisted, grouping) => {
                let parts =
                    in_each_group(call, &hoisted, grouping, table, AS_ROWS, Derived::on_rows)?;
                Derived::joined(parts, grouping).at(&expr.span)
            }
        }
    }

    /// One value for each group, or for the whole table. `name` is what errors call it.
    pub fn summaries(
        &self,
        call: &mut Call,
        name: &str,
        expr: &Expr,
        table: &Table,
    ) -> Result<Vector> {
        let context = call.context();
        let one_value = |node: &Node, rows: &Rows| {
            let value = node.evaluate(rows)?;
            require_one_value(name, &value).at(&expr.span)?;
            Ok(value)
        };
        match self.route(call, expr, table, AS_SUMMARY)? {
            Route::Whole(node) => one_value(&node, &Rows::all(table)),
            Route::AllGroups(node, grouping) => node.per_group(name, grouping, table, &context),
            Route::EachGroup(hoisted, grouping) => {
                let parts = in_each_group(call, &hoisted, grouping, table, AS_SUMMARY, one_value)?;
                grouping.concat(&parts).at(&expr.span)
            }
        }
    }

    fn route(&self, call: &mut Call, expr: &Expr, table: &Table, bind: Bind) -> Result<Route<'_>> {
        call.mark_read(expr);
        let mut binder = call.session.binder_for(expr, Some(table))?;
        let Some(grouping) = &self.grouping else {
            return bind(&mut binder, expr).map(Route::Whole);
        };
        let hoisted = Hoisted::new(expr, call.session, table);
        let node = call
            .session
            .with_private_locals(hoisted.locals(), |session| {
                bind_for_all_groups(session, &hoisted, table, bind)
            })?;
        if node.is_none() && table.height() == 0 {
            // No group will bind it, so a mistake in it would pass unseen.
            require_known_names(call.session, expr, table)?;
        }
        Ok(match node {
            Some(node) => Route::AllGroups(node, grouping),
            None => Route::EachGroup(hoisted, grouping),
        })
    }
}

/// `None` if the expression needs each group's own table.
fn bind_for_all_groups(
    session: &mut Session,
    hoisted: &Hoisted,
    table: &Table,
    bind: Bind,
) -> Result<Option<Node>> {
    let lists = hoisted.list_names();
    let mut probe = Probe::new(session, &lists);
    let mut binder = Binder {
        scope: &mut probe,
        table: Some(table),
    };
    let outcome = bind(&mut binder, &hoisted.expr);
    if probe.needs_each_table {
        return Ok(None);
    }
    Ok(Some(outcome?).filter(|node| hoisted.are_lists_followed_in(node)))
}

/// Checks the name of each call, and the names that no command or formula reads in its own way.
fn require_known_names(session: &mut Session, expr: &Expr, table: &Table) -> Result<()> {
    match &expr.kind {
        ExprKind::Name(name) if !session.is_variable(name) => {
            session.binder_for(expr, Some(table))?.rows(expr)?;
        }
        ExprKind::Call {
            name, name_span, ..
        } if !session.callable_names().contains(&name.as_str()) => {
            return Err(session.unknown_call(name).at(name_span));
        }
        _ => {}
    }
    let reads_words = expr.is_formula()
        || expr
            .as_call()
            .is_some_and(|(name, _)| takes_words(session, name));
    for child in expr.children() {
        if !reads_words || child.as_call().is_some() {
            require_known_names(session, child, table)?;
        }
    }
    Ok(())
}

fn takes_words(session: &Session, name: &str) -> bool {
    let mut params = session.signature(name).into_iter().flat_map(|it| it.params);
    session.command(name).is_some() || params.any(|param| matches!(param.takes, Takes::Word(_)))
}

fn in_each_group<T>(
    call: &mut Call,
    hoisted: &Hoisted,
    grouping: &Grouping,
    table: &Table,
    bind: Bind,
    evaluate: impl Fn(&Node, &Rows) -> Result<T>,
) -> Result<Vec<T>> {
    let context = call.context();
    let session = &mut *call.session;
    let table_of = grouping.tables_of(table);
    grouping.try_each(&context, |group| {
        let own_table = table_of(group)?;
        let rows = grouping.groups.rows_of(group);
        let bind_in_group = |session: &mut Session| {
            let mut probe = Probe::in_group(session);
            let mut binder = Binder {
                scope: &mut probe,
                table: Some(&own_table),
            };
            let node = bind(&mut binder, &hoisted.expr)?;
            Ok(node.narrowed_to(grouping, group, &|list| probe.is_of_group(list)))
        };
        let node = session.in_group(&own_table, rows, table.height(), |session| {
            session.with_private_locals(hoisted.locals_in(grouping, group), bind_in_group)
        });
        evaluate(&node?, &Rows::all(&own_table))
    })
}

impl Derived {
    fn new(node: &Node, per_row: impl Fn(&Node) -> Result<Vector>) -> Result<Self> {
        let values = per_row(node)?;
        let undefined_rows = node.undefined_positions(&values, per_row)?;
        Ok(Self {
            values,
            undefined_rows,
        })
    }

    fn on_rows(node: &Node, rows: &Rows) -> Result<Self> {
        Self::new(node, |node| node.per_row(rows))
    }

    fn joined(parts: Vec<Self>, grouping: &Grouping) -> Result<Self> {
        let mut columns = Vec::with_capacity(parts.len());
        let mut undefined_rows = Vec::new();
        for (part, rows) in parts.into_iter().zip(grouping.groups.iter()) {
            undefined_rows.extend(part.undefined_rows.iter().map(|&at| rows[at] as usize));
            columns.push(part.values);
        }
        undefined_rows.sort_unstable();
        Ok(Self {
            values: grouping.join_columns(&columns)?,
            undefined_rows,
        })
    }
}
