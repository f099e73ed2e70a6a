//! Holds each call against the declaration of what it calls.

use super::linter::Linter;
use crate::error::{Error, Result, Span};
use crate::expr::calls::sort_arguments;
use crate::expr::functions;
use crate::expr::signature::{Form, Matched, Param, Signature, Takes};
use crate::formula::transforms;
use crate::session::types::Effect;
use crate::syntax::{Argument, Expr, ExprKind};
use crate::table::verbs::selection::Selection;
use std::collections::HashMap;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Setting {
    /// It is surely worked out as a value.
    Value,
    /// It may be a term of a formula.
    Term,
    /// It may be a coefficient's label, which only looks like a call.
    Label,
}

struct Called<'a> {
    name: &'a str,
    name_span: &'a Span,
    arguments: &'a [Argument],
    expr: &'a Expr,
}

impl Linter {
    pub(super) fn value(&mut self, expr: &Expr) {
        // A function may be written out in a formula.
        if self.session.frame.is_function() {
            self.expression(expr, Setting::Term);
        } else {
            self.expression(expr, Setting::Value);
        }
    }

    fn expression(&mut self, expr: &Expr, mut setting: Setting) {
        match &expr.kind {
            ExprKind::Call {
                name,
                name_span,
                arguments,
            } => {
                let called = Called {
                    name,
                    name_span,
                    arguments,
                    expr,
                };
                return self.call(&called, setting);
            }
            ExprKind::Repeat(count, body) => {
                self.expression(count, setting);
                self.repeated_block(body);
            }
            ExprKind::Formula(..) => setting = Setting::Term,
            _ => {}
        }
        for child in expr.children() {
            self.expression(child, setting);
        }
    }

    fn call(&mut self, called: &Called, setting: Setting) {
        let inner = match setting {
            Setting::Label => Setting::Label,
            _ => Setting::Term,
        };
        if let Some(outcome) = self.sort_for_own(called.name, called.arguments) {
            if let Err(error) = outcome {
                self.report(error.at(&called.expr.span));
            }
        } else if let Some(signature) = self.built_in(called.name, setting) {
            return self.built_in_call(signature, called, inner);
        } else if !self.may_be_function(called.name, setting) {
            self.report(self.session.unknown_call(called.name).at(called.name_span));
        }
        for argument in called.arguments {
            self.expression(&argument.value, inner);
        }
    }

    /// `None` unless the user has defined it. Any of its definitions may be the one in force.
    pub(super) fn sort_for_own(&self, name: &str, arguments: &[Argument]) -> Option<Result<()>> {
        let definitions = self.definitions.get(name)?.iter().rev();
        let outcomes = definitions.map(|it| sort_arguments(it, arguments).map(drop));
        outcomes.min_by_key(Result::is_err)
    }

    fn built_in(&self, name: &str, setting: Setting) -> Option<&'static Signature> {
        let transform = transforms::find(name).filter(|_| setting != Setting::Value);
        let transform = transform.map(|it| &it.signature);
        let command = || self.session.command(name).map(|it| &it.signature);
        let function = || functions::find(name).map(|it| &it.signature);
        let quote = (name == functions::QUOTE.name).then_some(&functions::QUOTE);
        transform.or_else(command).or_else(function).or(quote)
    }

    fn may_be_function(&self, name: &str, setting: Setting) -> bool {
        // Labels are matched in any letter case.
        let is_namesake = |known: &&str| known.eq_ignore_ascii_case(name);
        let may_be_label = || {
            self.doubts.has_unseen_model || self.session.callable_names().iter().any(is_namesake)
        };
        self.doubts.has_unseen_script
            || self.doubts.functions.contains(name)
            || (setting == Setting::Label && may_be_label())
    }

    fn built_in_call(&mut self, signature: &'static Signature, called: &Called, inner: Setting) {
        let (matched, errors) = signature.sort_leniently(called.arguments);
        // `contains("x")` chooses columns, and takes fewer arguments than the function of text.
        if Selection::of(called.expr).is_none() {
            for error in errors {
                self.report_in(called, error);
            }
        }
        for param in signature.params {
            self.check_choice(param, &matched);
        }
        let command = self.session.command(called.name);
        if let Some(command) = command {
            if let Err(error) = (command.check)(&self.session, &matched)
                && !self.doubts.has_unseen_script
            {
                self.report_in(called, error);
            }
            self.follow(command, &matched, &called.expr.span);
        }
        let is_aside = command.is_some_and(|command| command.effect == Effect::Aside);
        let params: HashMap<*const Expr, &Param> = matched
            .assignments()
            .map(|(param, expr)| (std::ptr::from_ref(expr), param))
            .collect();
        for Argument { value, .. } in called.arguments {
            match params.get(&std::ptr::from_ref(value)) {
                Some(param) if may_be_label(param, signature) => {
                    self.expression(value, Setting::Label)
                }
                Some(param) if !param.choices().is_empty() => {}
                // `help lm()` and `C(x, Treatment("a"))` call nothing.
                Some(param) if is_aside && matches!(param.takes, Takes::Word(_)) => {}
                Some(param) if command.is_none() && param.takes == Takes::Unevaluated => {}
                _ => self.expression(value, inner),
            }
        }
    }

    fn report_in(&mut self, called: &Called, error: Error) {
        let error = self.session.hint_at_list_of_keys(error, called.arguments);
        self.report(error.at(&called.expr.span));
    }

    /// A word that is none of the choices may be a variable that holds one.
    fn check_choice(&mut self, param: &Param, matched: &Matched) {
        let Some(given) = matched.given(param.name) else {
            return;
        };
        if !param.choices().is_empty()
            && let Err(error) = matched.choice(param.name)
            && !given.word().is_some_and(|word| self.may_be_variable(word))
        {
            self.report(error);
        }
    }
}

/// Where the model is left out, the first label stands in its place.
fn may_be_label(param: &Param, signature: &Signature) -> bool {
    let follows = |other: &Param| other.is_label && other.form != Form::Named;
    param.is_label || (param.takes == Takes::Model && signature.params.iter().any(follows))
}
