//! An expression that can be worked out again and again, on any thread and on other rows, and leaves
//! the session as it was.

use super::access::follow;
use super::frame::Local;
use super::history::History;
use super::open_draw::{Earlier, ModelsSeen, OpenDraw, Substitute};
use super::types::{Session, Silence};
use crate::context::Context;
use crate::error::Result;
use crate::model::Value;
use crate::numeric::random::Random;
use crate::syntax::Expr;
use crate::table::Table;
use std::sync::Arc;

pub struct Repeatable {
    pub expr: Expr,
    session: Session,
    earlier: Arc<[Earlier]>,
}

pub struct Evaluation {
    pub value: Value,
    pub read: Vec<Earlier>,
    pub models: ModelsSeen,
}

impl Repeatable {
    /// `data` takes the place of the current table, and of each model's own.
    pub fn new(expr: &Expr, session: &Session, data: Option<&Table>) -> Result<Self> {
        if session.draw.is_some() {
            refuse!("one bootstrap cannot run inside another";
                "use the model's own standard errors for the inner one");
        }
        let mut earlier = Vec::new();
        for (name, value) in session.held_values() {
            session.add_earlier(name, &value, data, &mut earlier);
        }
        let mut own = Session {
            // What each of a thousand draws printed would bury the result.
            output: Arc::new(Silence),
            history: History::default(),
            groups: Vec::new(),
            ..session.clone()
        };
        own.state.table = data.cloned().or(own.state.table);
        Ok(Self {
            expr: expr.clone(),
            session: own,
            earlier: earlier.into(),
        })
    }

    pub fn context(&self) -> &Context {
        &self.session.context
    }

    pub fn current_table(&self) -> Option<&Table> {
        self.session.state.table.as_ref()
    }

    pub fn evaluate(
        &self,
        table: Option<Table>,
        random: Random,
        substitute: Substitute,
    ) -> Result<Evaluation> {
        let draw = Arc::new(OpenDraw::new(self.earlier.clone(), substitute));
        let mut session = self.session.clone();
        session.state.table = table;
        session.state.random = random;
        session.draw = Some(draw.clone());
        if let Some(outermost) = session.callers.first_mut() {
            // It was called on another thread's stack.
            outermost.stack_address = std::ptr::from_ref(&draw).addr();
        }
        let value = session.evaluate_object(&self.expr)?;
        let models = draw.models().clone();
        Ok(Evaluation {
            value,
            read: draw.read(),
            models,
        })
    }
}

impl Session {
    /// A variable's value as the open draw, if there is one, sees it.
    pub(super) fn as_drawn(&self, value: Value) -> Result<Value> {
        match &self.draw {
            Some(draw) => Ok(draw.counterpart(&value)?.unwrap_or(value)),
            None => Ok(value),
        }
    }

    /// Follows a dotted path, and tells the open draw.
    pub(super) fn follow(&self, owner: Value, path: &str) -> Result<Value> {
        if let Some(draw) = &self.draw {
            draw.note_field(&owner, path);
        }
        follow(owner, path, &self.context)
    }

    /// All that a name could stand for here, and the last model.
    fn held_values(&self) -> Vec<(String, Value)> {
        let variables = self.state.variables.iter();
        let mut held = Vec::from_iter(variables.map(|(name, it)| (name.clone(), it.clone())));
        let top_level = self.callers.first().map(|caller| &caller.frame);
        for frame in top_level.into_iter().chain([&self.frame]) {
            for local in &frame.locals {
                held.push((local.name.clone(), local.value.clone()));
            }
            for (name, local) in frame.own.iter().flatten() {
                if let Local::Value(value) = local {
                    held.push((name.clone(), value.clone()));
                }
            }
        }
        let loaded = self.state.loaded.tables();
        held.extend(loaded.map(|(name, table)| (name.to_owned(), table.clone().into())));
        let last_model = self.state.last_model.clone();
        held.extend(last_model.map(|model| ("the last model".into(), Value::Model(model))));
        held
    }

    fn add_earlier(
        &self,
        name: String,
        value: &Value,
        data: Option<&Table>,
        all: &mut Vec<Earlier>,
    ) {
        let data = match value.plain() {
            Value::Record(fields) => {
                for (field, value) in fields.iter() {
                    self.add_earlier(format!("{name}.{field}"), value, data, all);
                }
                return;
            }
            Value::Model(model) => {
                let group = self.groups.last().filter(|group| !group.has_fitted(model));
                data.or(group.map(|group| &group.table))
            }
            Value::Table(_) => None,
            Value::Vector(list) if list.len() > 1 => None,
            _ => return,
        };
        all.push(Earlier {
            name,
            value: value.plain().clone(),
            data: data.cloned(),
        });
    }
}
