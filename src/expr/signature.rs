//! The one declaration of a command, function or transform. Argument checking, defaults, help, completion and the
//! reference all read it.

use crate::error::Result;
use crate::syntax::{Argument, Expr, parse_expression};
use crate::words::{alternatives, listed};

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
}

pub const fn required(name: &'static str, takes: Takes, help: &'static str) -> Param {
    Param {
        name,
        takes,
        form: Form::Required,
        default: "",
        help,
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

    pub fn usage(&self) -> String {
        match (self.form, self.takes) {
            (Form::Required, _) => self.name.into(),
            (Form::Many, _) => format!("{}, …", self.name),
            (Form::Pairs, _) => format!("{}=…, …", self.name),
            (Form::Optional, _) if self.default.is_empty() => format!("[{}]", self.name),
            (_, Takes::Word(choices)) if !choices.is_empty() => {
                format!("{}={}", self.name, choices.join("|"))
            }
            _ => format!("{}={}", self.name, self.default),
        }
    }

    pub fn accepts_name(&self) -> bool {
        !matches!(self.form, Form::Many | Form::Pairs)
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

/// A call's arguments, sorted to its parameters.
pub struct Matched<'a> {
    signature: &'static Signature,
    given: Vec<Option<&'a Expr>>,
    pub many: Vec<&'a Expr>,
    pub pairs: Vec<(&'a str, &'a Expr)>,
}

impl Signature {
    /// The parameters that can be given by position.
    pub fn usage(&self) -> String {
        let positional = self.params.iter().filter(|param| param.form != Form::Named);
        format!(
            "{}({})",
            self.name,
            positional.map(Param::usage).collect::<Vec<_>>().join(", ")
        )
    }

    pub fn option_names(&self) -> Vec<&'static str> {
        self.params
            .iter()
            .filter(|param| matches!(param.form, Form::Named | Form::Optional))
            .map(|param| param.name)
            .collect()
    }

    pub fn sort<'a>(&'static self, arguments: &'a [Argument]) -> Result<Matched<'a>> {
        let has = |form| self.params.iter().any(|param| param.form == form);
        let mut matched = Matched {
            signature: self,
            given: vec![None; self.params.len()],
            many: Vec::new(),
            pairs: Vec::new(),
        };
        for argument in arguments {
            let Some(name) = argument.name.as_deref() else {
                continue;
            };
            // Where any name may start a pair, a positional parameter does not claim its own.
            let claims = |param: &Param| {
                param.name == name
                    && (param.form == Form::Named || param.accepts_name() && !has(Form::Pairs))
            };
            let repeated = match self.params.iter().position(claims) {
                Some(index) => matched.given[index].replace(&argument.value).is_some(),
                None if has(Form::Pairs) => {
                    matched.pairs.push((name, &argument.value));
                    false
                }
                None => return Err(self.unknown_option(name).at(&argument.span)),
            };
            if repeated {
                return Err(error!("{name}= is given twice"; "keep one of them").at(&argument.span));
            }
        }
        for argument in arguments.iter().filter(|argument| argument.name.is_none()) {
            let is_open = |&index: &usize| {
                matches!(self.params[index].form, Form::Required | Form::Optional)
                    && matched.given[index].is_none()
            };
            match (0..self.params.len()).find(is_open) {
                Some(index) => matched.given[index] = Some(&argument.value),
                None if has(Form::Many) => matched.many.push(&argument.value),
                None => {
                    let error = error!("{} has no place for this argument", self.name;
                        "it is called as {}, and options are written name=value; see help {}", self.usage(), self.name);
                    return Err(error.at(&argument.span));
                }
            }
        }
        match self
            .params
            .iter()
            .zip(&matched.given)
            .find(|(param, given)| param.form == Form::Required && given.is_none())
        {
            Some((param, _)) => {
                refuse!("{} needs its {}: {}", self.name, param.name, param.help;
                    "for example: {}", self.example_line())
            }
            None => Ok(matched),
        }
    }

    /// The last line of the example that uses this name.
    pub fn example_line(&self) -> &'static str {
        self.example
            .lines()
            .rfind(|line| line.contains(self.name))
            .unwrap_or(self.example)
    }

    fn unknown_option(&self, name: &str) -> crate::error::Error {
        let options = self.option_names();
        let takes_rows = self
            .params
            .first()
            .is_some_and(|param| param.takes == Takes::Rows && param.name == "condition");
        let otherwise = match options.is_empty() {
            _ if takes_rows => format!("to compare, write {name} == …"),
            true => format!("it is called as {}", self.usage()),
            false => format!("its options are {}", listed(&options)),
        };
        error!("{} has no option {name}", self.name).suggest(name, &options, otherwise)
    }
}

impl<'a> Matched<'a> {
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
        match (self.given(name), self.param(name)) {
            (Some(expr), _) => Ok(Some(expr.clone())),
            (None, Some(param)) if !param.default.is_empty() => {
                parse_expression("default", param.default).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// One of a parameter's choices, in any letter case; empty if there is neither an argument nor a default.
    pub fn choice(&self, name: &str) -> Result<&'static str> {
        match self.given(name) {
            Some(expr) => self
                .choice_from(
                    name,
                    &expr.word().map_or_else(|| expr.to_string(), str::to_owned),
                )
                .map_err(|error| error.at(&expr.span)),
            None => Ok(self.param(name).map_or("", |param| param.default)),
        }
    }

    pub fn choice_from(&self, name: &str, word: &str) -> Result<&'static str> {
        let choices = if let Some(Param {
            takes: Takes::Word(choices),
            ..
        }) = self.param(name)
        {
            *choices
        } else {
            &[]
        };
        let found = choices
            .iter()
            .copied()
            .find(|choice| choice.eq_ignore_ascii_case(word));
        found.ok_or_else(|| error!("{name}= cannot be {word}"; "choose {}", alternatives(choices)))
    }
}
