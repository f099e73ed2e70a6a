//! The one declaration of a command, function or transform. Argument checking, defaults, help,
//! completion and the reference all read it.

use crate::error::{Error, Located, Result};
use crate::syntax::{Argument, Expr, parse_expression};
use crate::words::{all_alternatives, listed};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Takes {
    Value,
    /// An expression worked out for each row of a table.
    Rows,
    /// A bare word or quoted text, from these choices if there are any.
    Word(&'static [&'static str]),
    Column,
    Formula,
    Model,
    Table,
    Path,
    /// An expression that the command evaluates in its own way.
    Unevaluated,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Required,
    /// By position or by name.
    Optional,
    /// By name only.
    Named,
    /// Any number, by position.
    Many,
    /// Any number of `name=value`.
    Pairs,
}

#[derive(Clone, Copy, Debug)]
pub struct Param {
    pub name: &'static str,
    pub takes: Takes,
    pub form: Form,
    /// As it would be typed; empty for none.
    pub default: &'static str,
    pub help: &'static str,
    /// It takes a comparison, so an unknown `name=value` in the call was probably meant as `==`.
    pub is_condition: bool,
    /// It takes coefficients' labels, which may look like calls of functions that are not there.
    pub is_label: bool,
}

pub const fn required(name: &'static str, takes: Takes, help: &'static str) -> Param {
    Param {
        name,
        takes,
        form: Form::Required,
        default: "",
        help,
        is_condition: false,
        is_label: false,
    }
}

pub const fn optional(name: &'static str, takes: Takes, help: &'static str) -> Param {
    Param {
        form: Form::Optional,
        ..required(name, takes, help)
    }
}

pub const fn named(name: &'static str, takes: Takes, help: &'static str) -> Param {
    Param {
        form: Form::Named,
        ..required(name, takes, help)
    }
}

/// An option whose first choice is the default.
pub const fn choice(
    name: &'static str,
    choices: &'static [&'static str],
    help: &'static str,
) -> Param {
    named(name, Takes::Word(choices), help).or(choices[0])
}

pub const fn many(name: &'static str, takes: Takes, help: &'static str) -> Param {
    Param {
        form: Form::Many,
        ..required(name, takes, help)
    }
}

pub const fn pairs(name: &'static str, takes: Takes, help: &'static str) -> Param {
    Param {
        form: Form::Pairs,
        ..required(name, takes, help)
    }
}

impl Param {
    pub const fn or(self, default: &'static str) -> Self {
        Self { default, ..self }
    }

    pub const fn condition(self) -> Self {
        Self {
            is_condition: true,
            ..self
        }
    }

    pub const fn label(self) -> Self {
        Self {
            is_label: true,
            ..self
        }
    }

    /// The words that it may be; empty if it is not limited to some.
    pub fn choices(&self) -> &'static [&'static str] {
        match self.takes {
            Takes::Word(choices) => choices,
            _ => &[],
        }
    }

    pub fn usage(&self) -> String {
        let name = self.name;
        match self.form {
            Form::Required => name.into(),
            Form::Many => format!("{name}, …"),
            Form::Pairs => format!("{name}=…, …"),
            Form::Optional if self.default.is_empty() => format!("[{name}]"),
            Form::Optional | Form::Named => match self.choices() {
                [] => format!("{name}={}", self.default),
                choices => format!("{name}={}", choices.join("|")),
            },
        }
    }

    fn accepts_name(&self) -> bool {
        !matches!(self.form, Form::Many | Form::Pairs)
    }

    fn has_position(&self) -> bool {
        matches!(self.form, Form::Required | Form::Optional)
    }
}

#[derive(Debug)]
pub struct Signature {
    pub name: &'static str,
    pub params: &'static [Param],
    pub summary: &'static str,
    /// Runs as it stands in a fresh session, without a network.
    pub example: &'static str,
}

pub const fn signature(
    name: &'static str,
    summary: &'static str,
    example: &'static str,
    params: &'static [Param],
) -> Signature {
    Signature {
        name,
        params,
        summary,
        example,
    }
}

impl Signature {
    /// A call with the parameters that can be given by position.
    pub fn usage(&self) -> String {
        let positional = self.params.iter().filter(|param| param.form != Form::Named);
        let usages: Vec<String> = positional.map(Param::usage).collect();
        format!("{}({})", self.name, usages.join(", "))
    }

    pub fn option_names(&self) -> Vec<&'static str> {
        self.params
            .iter()
            .filter(|param| matches!(param.form, Form::Named | Form::Optional))
            .map(|param| param.name)
            .collect()
    }

    /// The last line of the example that uses this name.
    pub fn example_line(&self) -> &'static str {
        self.example
            .lines()
            .rfind(|line| line.contains(self.name))
            .unwrap_or(self.example)
    }

    /// Gives each argument to a parameter: first those with a name, then the others in order.
    pub fn sort<'a>(&'static self, arguments: &'a [Argument]) -> Result<Matched<'a>> {
        let (matched, errors) = self.sort_leniently(arguments);
        errors.into_iter().next().map_or(Ok(matched), Err)
    }

    /// As [`Signature::sort`], with an error for each argument that has no place.
    pub fn sort_leniently<'a>(
        &'static self,
        arguments: &'a [Argument],
    ) -> (Matched<'a>, Vec<Error>) {
        let mut matched = Matched {
            signature: self,
            given: vec![None; self.params.len()],
            many: Vec::new(),
            pairs: Vec::new(),
        };
        let mut errors = Vec::new();
        for argument in arguments {
            if let Some(name) = &argument.name {
                let outcome = matched.add_named(name, &argument.value);
                errors.extend(outcome.at(&argument.span).err());
            }
        }
        for argument in arguments.iter().filter(|it| it.name.is_none()) {
            if let Err(error) = matched.add_positional(&argument.value) {
                // There is no place for the rest either.
                errors.push(error.at(&argument.span));
                break;
            }
        }
        // Otherwise it may be the one that was mistyped.
        if errors.is_empty() {
            errors.extend(matched.require_complete().err());
        }
        (matched, errors)
    }

    fn has_form(&self, form: Form) -> bool {
        self.params.iter().any(|param| param.form == form)
    }

    fn unknown_option(&self, name: &str) -> Error {
        let options = self.option_names();
        let otherwise = if self.params.iter().any(|param| param.is_condition) {
            format!("to compare, write {name} == …")
        } else if options.is_empty() {
            format!("it is called as {}", self.usage())
        } else {
            format!("its options are {}", listed(&options))
        };
        error!("{} has no option {name}", self.name).suggest(name, &options, otherwise)
    }
}

/// A call's arguments, sorted to its parameters.
pub struct Matched<'a> {
    signature: &'static Signature,
    /// One for each parameter.
    given: Vec<Option<&'a Expr>>,
    pub many: Vec<&'a Expr>,
    pub pairs: Vec<(&'a str, &'a Expr)>,
}

impl<'a> Matched<'a> {
    fn add_named(&mut self, name: &'a str, value: &'a Expr) -> Result<()> {
        let takes_pairs = self.signature.has_form(Form::Pairs);
        // Where any name may start a pair, a positional parameter does not claim its own.
        let can_claim = |param: &Param| param.form == Form::Named || !takes_pairs;
        match self.position(name) {
            Some(index) if can_claim(&self.signature.params[index]) => {
                if self.given[index].is_some() {
                    refuse!("{name}= is given twice"; "keep one of them");
                }
                self.given[index] = Some(value);
            }
            _ if takes_pairs => self.pairs.push((name, value)),
            _ => return Err(self.signature.unknown_option(name)),
        }
        Ok(())
    }

    fn add_positional(&mut self, value: &'a Expr) -> Result<()> {
        let signature = self.signature;
        let mut places = signature.params.iter().zip(&mut self.given);
        match places.find(|(param, given)| param.has_position() && given.is_none()) {
            Some((_, given)) => *given = Some(value),
            None if signature.has_form(Form::Many) => self.many.push(value),
            None => {
                refuse!("{} has no place for this argument", signature.name;
                    "it is called as {}, and options are written name=value; see help {}",
                    signature.usage(), signature.name);
            }
        }
        Ok(())
    }

    fn require_complete(&self) -> Result<()> {
        let signature = self.signature;
        for (param, given) in signature.params.iter().zip(&self.given) {
            if param.form == Form::Required && given.is_none() {
                refuse!("{} needs its {}: {}", signature.name, param.name, param.help;
                    "for example: {}", signature.example_line());
            }
        }
        Ok(())
    }

    /// Each argument with its parameter, except for the pairs.
    pub fn assignments(&self) -> impl Iterator<Item = (&'static Param, &'a Expr)> {
        let params = self.signature.params.iter().zip(&self.given);
        params.flat_map(|(param, given)| {
            let many = self.many.iter().filter(|_| param.form == Form::Many);
            given.iter().chain(many).map(move |expr| (param, *expr))
        })
    }

    pub fn signature(&self) -> &'static Signature {
        self.signature
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.signature
            .params
            .iter()
            .position(|param| param.name == name && param.accepts_name())
    }

    pub fn param(&self, name: &str) -> Option<&'static Param> {
        self.position(name)
            .map(|index| &self.signature.params[index])
    }

    /// What was typed for a parameter.
    pub fn given(&self, name: &str) -> Option<&'a Expr> {
        self.given[self.position(name)?]
    }

    /// What was typed, or else the default.
    pub fn get(&self, name: &str) -> Result<Option<Expr>> {
        if let Some(expr) = self.given(name) {
            return Ok(Some(expr.clone()));
        }
        match self.default(name) {
            "" => Ok(None),
            default => parse_expression("default", default).map(Some),
        }
    }

    fn default(&self, name: &str) -> &'static str {
        self.param(name).map_or("", |param| param.default)
    }

    pub fn choices(&self, name: &str) -> &'static [&'static str] {
        self.param(name).map_or(&[], Param::choices)
    }

    /// One of a parameter's choices, in any letter case; empty if there is neither an argument nor
    /// a default.
    pub fn choice(&self, name: &str) -> Result<&'static str> {
        let Some(expr) = self.given(name) else {
            return Ok(self.default(name));
        };
        let word = expr.word().map_or_else(|| expr.to_string(), str::to_owned);
        self.choice_from(name, &word).at(&expr.span)
    }

    pub fn choice_from(&self, name: &str, word: &str) -> Result<&'static str> {
        let choices = self.choices(name);
        let is_meant = |choice: &&str| choice.eq_ignore_ascii_case(word);
        let Some(choice) = choices.iter().copied().find(is_meant) else {
            if let (Some(param), [only]) = (self.param(name), choices) {
                refuse!("{name}= cannot be {word}, since this command has no choice of it";
                    "leave it out; {name}={only} {}", param.help);
            }
            refuse!("{name}= cannot be {word}"; "choose {}", all_alternatives(choices));
        };
        Ok(choice)
    }
}
