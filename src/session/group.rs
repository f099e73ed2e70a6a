//! The groups whose expressions are being worked out. What was made outside a group, a model or a
//! list with a value for every row, answers within it for the group's rows alone.

use super::open_group::OpenGroup;
use super::types::{Call, Session};
use crate::error::Result;
use crate::expr::signature::Takes;
use crate::model::{Fit, Value};
use crate::table::Table;
use std::sync::Arc;

impl Session {
    /// Runs `work` in a group, whose `table` is these `rows` of one that has `whole_height`.
    /// A model that is fitted there is the last model only until the group is done.
    pub fn in_group<T>(
        &mut self,
        table: &Table,
        rows: &[u32],
        whole_height: usize,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let last_model = self.state.last_model.clone();
        self.groups.push(OpenGroup {
            table: table.clone(),
            rows: rows.to_vec(),
            whole_height,
            call_depth: self.callers.len(),
            fitted: Vec::new(),
        });
        let result = work(self);
        self.groups.pop();
        self.state.last_model = last_model;
        result
    }

    pub(super) fn note_fitted(&mut self, value: &Value) {
        if let Some(draw) = &self.draw {
            draw.note_model(value);
        }
        if let Value::Model(model) = value.plain()
            && let Some(group) = self.groups.last_mut()
        {
            group.fitted.push(Arc::downgrade(model));
        }
    }

    /// The groups within which the running function was called. The lists that are named in a
    /// group's own expression are narrowed before it is bound.
    fn groups_around_function(&self) -> impl Iterator<Item = &OpenGroup> {
        let groups = self.groups.iter();
        groups.filter(|group| !self.keeps_lists_whole && group.call_depth < self.callers.len())
    }

    /// A value of the session's, as the running function sees it.
    pub(super) fn narrowed(&self, value: Value) -> Value {
        let groups = self.groups_around_function();
        groups.fold(value, |value, group| group.narrowed(value))
    }

    /// A field, which is narrowed if its owner comes from outside the group.
    pub(super) fn field_of(&self, owner: Value, path: &str) -> Result<Value> {
        let mut field = self.follow(owner.clone(), path)?;
        for group in self.groups_around_function() {
            if self.is_from_outside(&owner, group) {
                field = group.narrowed(field);
            }
        }
        Ok(field)
    }

    fn is_from_outside(&self, value: &Value, group: &OpenGroup) -> bool {
        match value.plain() {
            Value::Model(model) => !group.has_fitted(model),
            Value::Table(table) => {
                let mut held = self.state.variables.values();
                held.any(|held| matches!(held.plain(), Value::Table(other) if other.is(table)))
            }
            _ => false,
        }
    }
}

impl Call<'_> {
    /// A question about a model from outside the open group takes the group's rows as its `data=`.
    pub(super) fn lend_group_to(&mut self, model: &Arc<Fit>) {
        let group = self.session.groups.last();
        if group.is_some_and(|group| !group.has_fitted(model)) {
            self.lend_group();
        }
    }

    pub(super) fn lend_group(&mut self) {
        let first = self.signature().params.first();
        let is_about_model =
            first.is_some_and(|it| matches!(it.takes, Takes::Model | Takes::Formula));
        if let Some(group) = self.session.groups.last()
            && is_about_model
            && self.matched.param("data").is_some()
            && !self.has("data")
        {
            self.data = Some(group.table.clone());
        }
    }
}
