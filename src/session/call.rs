//! A command's arguments as expressions, values, choices and paths.
//!
//! An argument counts as read once it is asked for by its parameter's name, or its expression is
//! given to one of the `…_from` methods.

use super::scanned::about_value;
use super::types::Call;
use crate::context::Context;
use crate::error::{Located, Result};
use crate::expr::signature::Signature;
use crate::model::Value;
use crate::syntax::{Expr, ExprKind, require_intact_path};
use crate::table::{Table, Vector, write};
use std::path::PathBuf;

impl<'a> Call<'a> {
    pub fn signature(&self) -> &'static Signature {
        self.matched.signature()
    }

    pub fn context(&self) -> Context {
        self.session.context.clone()
    }

    /// Whether an argument is there, which does not count as reading it.
    pub fn has(&self, name: &str) -> bool {
        self.matched.given(name).is_some() || (name == "data" && self.data.is_some())
    }

    /// What was typed for a parameter.
    pub fn given(&self, name: &str) -> Option<&'a Expr> {
        let expr = self.matched.given(name)?;
        self.mark_read(expr);
        Some(expr)
    }

    /// A parameter that is declared as required.
    pub fn required(&self, name: &str) -> &'a Expr {
        self.given(name)
            .expect("required arguments are checked before a command runs")
    }

    /// The arguments of the parameter that takes any number by position. None is read yet.
    pub fn many(&self) -> Vec<&'a Expr> {
        self.matched.many.clone()
    }

    /// The arguments of the parameter that takes any `name=value`. None is read yet.
    pub fn pairs(&self) -> Vec<(&'a str, &'a Expr)> {
        self.matched.pairs.clone()
    }

    /// The expressions, with each list replaced by its items.
    pub fn flattened<'e>(&self, exprs: &[&'e Expr]) -> Vec<&'e Expr> {
        let mut flat = Vec::new();
        for &expr in exprs {
            if let ExprKind::List(items) = &expr.kind {
                self.mark_read(expr);
                flat.extend(items);
            } else {
                flat.push(expr);
            }
        }
        flat
    }

    pub fn value_from(&mut self, expr: &Expr) -> Result<Value> {
        self.mark_read(expr);
        let value = self.session.evaluate(expr)?;
        self.admit_value(&value, expr)?;
        Ok(value)
    }

    fn admit_value(&self, value: &Value, typed: &Expr) -> Result<()> {
        let Value::Table(table) = value.plain() else {
            return Ok(());
        };
        let advise = |error| about_value(value, typed, error);
        self.admit(table).map_err(advise).at(&typed.span)
    }

    /// Refuses a scanned table, unless the command takes one. Every table that it is given comes here.
    pub fn admit(&self, table: &Table) -> Result<()> {
        if table.is_scanned() && !self.scans {
            return Err(table.not_in_memory(self.signature().name));
        }
        self.session.require_no_draw(table)
    }

    /// For where a model or a table is wanted, so that a column cannot hide a variable.
    pub fn object_from(&mut self, expr: &Expr) -> Result<Value> {
        self.mark_read(expr);
        let value = self.session.evaluate_object(expr)?;
        self.admit_value(&value, expr)?;
        if let Value::Model(model) = value.plain() {
            self.lend_group_to(model);
        }
        Ok(value)
    }

    pub fn vector_from(&mut self, expr: &Expr) -> Result<Vector> {
        self.mark_read(expr);
        self.session.vector(expr)
    }

    /// The argument or its default, converted.
    pub fn optional<T>(
        &mut self,
        name: &str,
        convert: impl FnOnce(&Vector) -> Result<T>,
    ) -> Result<Option<T>> {
        self.mark_option_read(name);
        let Some(expr) = self.matched.get(name)? else {
            return Ok(None);
        };
        let vector = self.session.vector(&expr)?;
        match convert(&vector) {
            Ok(converted) => Ok(Some(converted)),
            Err(error) => Err(error.within(format!("{name}=")).at(&expr.span)),
        }
    }

    /// A parameter that is required or has a default.
    pub fn get<T>(&mut self, name: &str, convert: impl FnOnce(&Vector) -> Result<T>) -> Result<T> {
        self.optional(name, convert)?
            .ok_or_else(|| error!("{name}= is needed here"; "give it a value"))
    }

    pub fn flag(&mut self, name: &str) -> Result<bool> {
        self.get(name, Vector::as_flag)
    }

    /// What the chosen word means, for a parameter that has a default.
    pub fn choose<T: Copy>(&self, name: &str, meanings: &[(&str, T)]) -> Result<T> {
        let meaning = self.choose_optional(name, meanings)?;
        Ok(meaning.expect("the parameter is declared with a default"))
    }

    /// What the chosen word means; `None` if there is neither an argument nor a default.
    pub fn choose_optional<T: Copy>(
        &self,
        name: &str,
        meanings: &[(&str, T)],
    ) -> Result<Option<T>> {
        let meaning_of = |word: &str| meanings.iter().find(|(known, _)| *known == word);
        // Checked on every call, so that a command's example finds a word that was forgotten.
        for word in self.matched.choices(name) {
            assert!(meaning_of(word).is_some(), "{name}={word} has no meaning");
        }
        let word = self.chosen_word(name)?;
        Ok(meaning_of(word).map(|(_, meaning)| *meaning))
    }

    /// A word that is none of the choices may be a variable that holds one, as in a loop over them.
    fn chosen_word(&self, name: &str) -> Result<&'static str> {
        self.mark_option_read(name);
        let literal = self.matched.choice(name);
        if literal.is_err()
            && let Some(word) = self.given(name).and_then(Expr::word)
            && let Some(held) = self.vector_variable(word)
        {
            return self.matched.choice_from(name, &held.label_of_scalar()?);
        }
        literal
    }

    /// The variable of this name, if it holds a value or a list.
    pub fn vector_variable(&self, name: &str) -> Option<Vector> {
        match self.session.variable(name) {
            Some(Ok(Value::Vector(vector))) => Some(vector),
            _ => None,
        }
    }

    /// Text, where a bare word that names no variable stands for itself.
    pub fn word(&mut self, name: &str) -> Result<Option<String>> {
        if let Some(expr) = self.given(name)
            && let ExprKind::Name(word) = &expr.kind
            && self.vector_variable(word).is_none()
        {
            return Ok(Some(word.clone()));
        }
        self.optional(name, Vector::label_of_scalar)
    }

    /// Tells the history that this argument names a file, if it is the path itself and no variable.
    pub fn note_path(&mut self, name: &str) {
        if let Some(expr) = self.given(name)
            && let Some(typed) = expr.word()
            && let Ok(Some(path)) = self.word(name)
            && path == typed
        {
            self.session.history.note_path(&expr.span, typed);
        }
    }

    /// The text of an argument that names a file.
    pub fn path_text(&mut self, name: &str) -> Result<Option<String>> {
        let text = self.word(name)?;
        if let (Some(text), Some(expr)) = (&text, self.given(name)) {
            require_intact_path(text).at(&expr.span)?;
        }
        Ok(text)
    }

    /// The file that [`Call::path_text`] gave for an argument.
    pub fn locate(&mut self, name: &str, text: &str) -> PathBuf {
        self.note_path(name);
        write::locate(text, &self.session.folder)
    }

    pub fn path(&mut self, name: &str) -> Result<Option<PathBuf>> {
        let text = self.path_text(name)?;
        Ok(text.map(|text| self.locate(name, &text)))
    }

    /// For an argument that the command evaluates in its own way.
    pub fn mark_read(&self, expr: &Expr) {
        self.unread.mark_read(expr);
    }

    /// The same by name; also for an option that is rightly not needed this time.
    pub fn mark_option_read(&self, name: &str) {
        if let Some(expr) = self.matched.given(name) {
            self.mark_read(expr);
        }
    }

    /// Refuses the first argument that has not been read. This follows every command, but one that
    /// acts outside the session, or works for long, must ask before it starts.
    pub fn require_all_read(&self) -> Result<()> {
        self.unread.require_none()
    }

    /// Refuses options that the other arguments make meaningless, and says why.
    pub fn forbid(&self, names: &[&str], reason: &str) -> Result<()> {
        for name in names {
            if let Some(expr) = self.matched.given(name) {
                let error = error!("{name}= has no effect {reason}"; "leave it out");
                return Err(error.at(&expr.span));
            }
        }
        Ok(())
    }
}
