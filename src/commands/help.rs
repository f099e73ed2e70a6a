//! Help pages and the reference, made from the declarations.

use super::FAMILIES;
use crate::error::Result;
use crate::expr::functions;
use crate::expr::signature::{Form, Param, Signature, Takes};
use crate::formula::transforms;
use crate::model::Value;
use crate::render::markdown::{escape, fenced};
use crate::report::{Block, Cell, Grid, Report};
use crate::session::Call;
use crate::words::alternatives;

pub struct Topic {
    pub names: &'static [&'static str],
    title: &'static str,
    text: &'static str,
    /// What to type, and what it means.
    forms: &'static [(&'static str, &'static str)],
    pub example: &'static str,
}

pub const TOPICS: [Topic; 2] = [
    Topic {
        names: &["formulas", "formula"],
        title: "Formulas",
        text: "The response stands on the left of ~ and the terms on the right. A bare formula is fitted by least \
               squares. Text and true/false columns are factors. What a term learns, such as a mean or knots, is \
               reused to predict.",
        forms: &[
            ("y ~ a + b", "an intercept, a and b"),
            ("y ~ . - b", "every other column except b"),
            ("y ~ a:b", "the product of a and b"),
            ("y ~ a * b", "a + b + a:b"),
            ("y ~ g / x", "g + g:x, a slope for each group"),
            (
                "y ~ (a + b + c)^2",
                "all three, and their products in pairs",
            ),
            ("y ~ 0 + x", "no intercept; also x - 1"),
            ("y ~ I(x^2 / 100)", "arithmetic"),
            ("log(y) ~ sqrt(x)", "any function, on either side"),
            ("y ~ poly(x, 3)", "a cubic; raw=true for plain powers"),
            ("y ~ poly(a, b, degree=2)", "a response surface"),
            ("y ~ ns(x, df=4)", "a natural spline; bs for a B-spline"),
            (
                "y ~ C(n, ref=2)",
                "numbers as categories, with a chosen baseline",
            ),
            ("y ~ x + offset(z)", "z with its coefficient fixed at 1"),
            ("y ~ `unit price`", "a name with blanks or signs"),
        ],
        example: "load credit\nBalance ~ poly(Income, 2) + Rating * Student",
    },
    Topic {
        names: &["language", "for", "if", "repeat"],
        title: "The language",
        text: "Everything is a call, and the outermost one may drop its parentheses. A statement ends at a new line \
               or ;. Commands work on the current table and the last model unless given others.",
        forms: &[
            ("m = y ~ x", "binds a name, and shows nothing"),
            ("m.r2", "a field; names(m) lists them"),
            ("m.coef[\"x\"].p", "a table's row, by its first column"),
            ("v[1]", "a list's element, from 1"),
            ("[1, 2] * 3", "operators work element by element"),
            (
                "a > 1 and not b in [2, 3]",
                "conditions; NA is missing, and spreads",
            ),
            ("for k in seq(1, 5) { … }", "a loop"),
            ("if a > 1 { … } else { … }", "a choice"),
            (
                "repeat 200 { … }",
                "stacks the tables that its last statement gives",
            ),
            (
                "# note, #' prose",
                "a comment; a line of Markdown for reports and lessons",
            ),
        ],
        example: "means = repeat 200 { table(m=mean(normal(25))) }\nsd(means.m)",
    },
];

fn function_sections() -> Vec<(&'static str, Vec<&'static Signature>)> {
    let terms = transforms::TERM_FUNCTIONS
        .iter()
        .map(|entry| &entry.signature)
        .chain([&functions::QUOTE])
        .collect();
    let families = functions::FAMILIES.iter().map(|(title, functions)| {
        (
            *title,
            functions
                .iter()
                .map(|function| &function.signature)
                .collect(),
        )
    });
    [("Formula terms", terms)]
        .into_iter()
        .chain(families)
        .collect()
}

fn command_sections() -> Vec<(&'static str, Vec<&'static Signature>)> {
    FAMILIES
        .iter()
        .map(|(title, commands)| {
            (
                *title,
                commands.iter().map(|command| &command.signature).collect(),
            )
        })
        .collect()
}

fn plain_grid<'a>(rows: impl IntoIterator<Item = (impl Into<String>, &'a str)>) -> Grid {
    Grid::new(
        ["", ""],
        rows.into_iter()
            .map(|(left, right)| vec![Cell::text(left), Cell::text(right)]),
    )
}

fn example(code: &str) -> Block {
    Block::Code(format!("Example:\n  {}", code.replace('\n', "\n  ")))
}

fn overview() -> Report {
    let names = |sections: Vec<(&'static str, Vec<&'static Signature>)>| {
        let line = |signatures: &[&Signature]| {
            signatures
                .iter()
                .map(|signature| signature.name)
                .collect::<Vec<_>>()
                .join(" ")
        };
        sections
            .into_iter()
            .map(|(title, signatures)| vec![Cell::text(title), Cell::text(line(&signatures))])
            .collect::<Vec<_>>()
    };
    Report::titled("rgs: a formula in, a summary out")
        .text(
            "Start with `load credit`, then `Balance ~ Rating + Income + Student`. `help NAME` explains any name \
             below; `help formulas` and `help language` give the rest.",
        )
        .grid(Grid::new(["Commands", ""], names(command_sections())))
        .grid(Grid::new(["Functions", ""], names(function_sections())))
}

fn page(signature: &Signature) -> Report {
    let mut report = Report::titled(signature.usage()).text(signature.summary);
    if !signature.params.is_empty() {
        let row = |param: &Param| match param.takes {
            Takes::Word(choices) if !choices.is_empty() => vec![
                Cell::Text(format!("{}={}", param.name, param.default)),
                Cell::Text(format!("{}: {}", alternatives(choices), param.help)),
            ],
            _ => vec![Cell::Text(param.usage()), Cell::text(param.help)],
        };
        report = report.grid(Grid::new(["", ""], signature.params.iter().map(row)));
    }
    report.with(example(signature.example))
}

pub fn run(call: &mut Call) -> Result<Value> {
    let Some(expr) = call.given("topic") else {
        return Ok(Value::Nothing.shown_as(overview()));
    };
    let name = expr
        .word()
        .or(expr.as_call().map(|(name, _)| name))
        .unwrap_or_default();
    let topic = |topic: &Topic| {
        Report::titled(topic.title)
            .text(topic.text)
            .grid(plain_grid(topic.forms.iter().copied()))
            .with(example(topic.example))
    };
    let found = TOPICS
        .iter()
        .find(|topic| topic.names.contains(&name))
        .map(topic);
    let found = found.or_else(|| {
        call.session
            .signatures()
            .find(|signature| signature.name == name)
            .map(page)
    });
    found
        .map(|report| Value::Nothing.shown_as(report))
        .ok_or_else(|| {
            let known: Vec<&str> = call
                .session
                .signatures()
                .map(|signature| signature.name)
                .chain(TOPICS.iter().map(|topic| topic.names[0]))
                .collect();
            error!("there is no help on {expr}")
                .suggest(name, &known, "`help` alone lists everything")
                .at(&expr.span)
        })
}

/// The text of `docs/reference.md`.
pub fn reference() -> String {
    let sections = [command_sections(), function_sections()].concat();
    let mut text = "# Reference\n\nGenerated from the declarations in the source, which `help NAME` also reads. Every \
                    example runs as it stands.\n\n| | |\n|---|---|\n"
        .to_owned();
    for (title, signatures) in &sections {
        let links: Vec<String> = signatures
            .iter()
            .map(|signature| format!("[{}](#{})", signature.name, signature.name.to_lowercase()))
            .collect();
        text += &format!("| {title} | {} |\n", links.join(" "));
    }
    for (title, signatures) in &sections {
        text += &format!("\n## {title}\n");
        for signature in signatures {
            text += &format!(
                "\n### {}\n\n`{}`: {}\n\n",
                signature.name,
                signature.usage(),
                signature.summary
            );
            if signature.params.len() > 1
                || signature
                    .params
                    .iter()
                    .any(|param| param.form != Form::Required)
            {
                text += "| Argument | |\n|---|---|\n";
                text.extend(signature.params.iter().map(|param| {
                    format!(
                        "| `{}` | {} |\n",
                        param.usage().replace('|', "\\|"),
                        escape(param.help).replace("\\`", "`")
                    )
                }));
                text += "\n";
            }
            text += &fenced("rgs", signature.example);
        }
    }
    text
}
