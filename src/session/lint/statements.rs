//! Goes through the statements in the order in which they would run, taking every branch once.

use super::linter::Linter;
use crate::error::{Error, Result, Source, Span};
use crate::session::prose::{Passage, Quotation, passages};
use crate::syntax::tokens::{TokenKind, is_name_part, tokens};
use crate::syntax::{Definition, Exercise, ExprKind, Statement, StatementKind, recover};
use std::sync::Arc;

impl Linter {
    pub(super) fn script(&mut self, source: &Arc<Source>) {
        for part in source.parts().iter().filter(|part| !part.is_markdown()) {
            self.code(part);
        }
    }

    fn code(&mut self, source: &Arc<Source>) {
        let recovered = recover(source, &|text| self.session.parse(text));
        self.scripts.push((recovered.copy, source.clone()));
        self.errors.extend(recovered.errors);
        for statement in &recovered.unread {
            self.allow_for_unread(statement.text());
        }
        self.block(&recovered.statements);
    }

    /// What an unreadable statement was to make is not missed as well.
    fn allow_for_unread(&mut self, code: &str) {
        let words = tokens(code).filter(|token| token.kind == TokenKind::Word);
        let words: Vec<String> = words.map(|token| code[token.range].to_owned()).collect();
        let opening = &words[..words.len().min(2)];
        if opening.iter().any(|it| it == "function" || it == "def") {
            self.doubts.functions.extend(opening.iter().cloned());
        }
        self.doubts.has_unseen_script |= words.first().is_some_and(|it| it == "source");
        self.doubts.has_unseen_data = true;
        self.doubts.variables.extend(words);
    }

    fn block(&mut self, statements: &[Statement]) {
        for passage in passages(statements) {
            match passage {
                Passage::Prose(lines) => self.prose(self.session.quotations(lines)),
                Passage::Code(code) => code.iter().for_each(|it| self.statement(it)),
            }
        }
    }

    /// A later round sees what an earlier one made.
    pub(super) fn repeated_block(&mut self, statements: &[Statement]) {
        for statement in statements.iter().flat_map(Statement::with_nested) {
            self.anticipate(statement);
        }
        self.block(statements);
    }

    fn statement(&mut self, statement: &Statement) {
        let outer = self.statement.replace(statement.span.clone());
        match &statement.kind {
            StatementKind::Prose(_) => {}
            StatementKind::Show(expr) => match &expr.kind {
                ExprKind::Name(word) => self.lone_word(word, &expr.span),
                _ => self.value(expr),
            },
            StatementKind::Assign { name, value, .. } => {
                self.value(value);
                self.declare_like(name, value);
            }
            StatementKind::For { name, values, body } => {
                self.value(values);
                self.declare(name);
                self.repeated_block(body);
            }
            StatementKind::If { arms, otherwise } => {
                for (condition, body) in arms {
                    self.value(condition);
                    self.block(body);
                }
                self.block(otherwise);
            }
            StatementKind::Function(definition) => {
                if let Err(error) = self.define(definition) {
                    self.report(error.at(&statement.span));
                }
                self.postponed.push(statement.clone());
            }
            StatementKind::Exercise(exercise) => {
                self.pose(exercise);
                self.postponed.push(statement.clone());
            }
        }
        self.statement = outer;
    }

    /// The answer may be typed at the prompt, so whatever the question names may be there later.
    fn pose(&mut self, exercise: &Exercise) {
        for wording in std::iter::once(&exercise.question).chain(&exercise.hints) {
            self.prose(self.session.quotations_in(&wording.text, &wording.span));
            if exercise.solution.is_none() {
                let words = wording.text.split(|it: char| !is_name_part(it));
                let names = words.map(|word| word.trim_end_matches('.').to_owned());
                self.doubts.functions.extend(names.clone());
                self.doubts.variables.extend(names);
            }
        }
        let solution = exercise.solution.iter().flat_map(|it| &it.statements);
        for statement in solution.flat_map(Statement::with_nested) {
            self.anticipate(statement);
        }
    }

    pub(super) fn finish_postponed(&mut self) {
        // A function may be called on any table, and an answer may leave any.
        self.doubts.has_unseen_data = true;
        while !self.postponed.is_empty() {
            for statement in std::mem::take(&mut self.postponed) {
                self.statement = Some(statement.span.clone());
                match &statement.kind {
                    StatementKind::Function(definition) => self.function_body(definition),
                    StatementKind::Exercise(exercise) => self.exercise_body(exercise),
                    _ => {}
                }
            }
        }
    }

    fn function_body(&mut self, definition: &Definition) {
        self.session.frame.own = Some(Default::default());
        for parameter in &definition.parameters {
            self.declare(&parameter.name);
        }
        for default in definition.parameters.iter().flat_map(|it| &it.default) {
            self.value(default);
        }
        self.block(&definition.body);
        self.session.frame.own = None;
    }

    fn exercise_body(&mut self, exercise: &Exercise) {
        if let Some(solution) = &exercise.solution {
            self.block(&solution.statements);
        }
        self.block(&exercise.checks);
    }

    /// Each expression was parsed apart from the script, so its faults are placed at its braces.
    fn prose(&mut self, (quotations, outcome): (Vec<Quotation>, Result<()>)) {
        for Quotation { expr, place } in quotations {
            let earlier = self.errors.len();
            self.value(&expr);
            move_to(&place, &mut self.errors[earlier..]);
        }
        self.errors.extend(outcome.err());
    }
}

fn move_to(place: &Span, errors: &mut [Error]) {
    for error in errors {
        error.span = Some(place.clone());
    }
}
