//! Help pages and the reference, made from the declarations.

use super::topics::{TOPICS, Topic};
use crate::error::Result;
use crate::expr::functions;
use crate::expr::signature::{Form, Matched, Param, Signature};
use crate::formula::transforms::TERM_FUNCTIONS;
use crate::habits;
use crate::model::Value;
use crate::render::markdown::{escape, fenced};
use crate::report::{Block, Cell, Grid, Report};
use crate::session::{Call, Section, Session};
use crate::syntax::{Definition, Expr};
use crate::words::all_alternatives;

/// Commands or functions under a title.
struct Chapter {
    title: &'static str,
    signatures: Vec<&'static Signature>,
}

fn command_chapters(sections: &[Section]) -> Vec<Chapter> {
    let mut chapters = Vec::new();
    for &(title, commands) in sections {
        let signatures = commands.iter().map(|command| &command.signature).collect();
        chapters.push(Chapter { title, signatures });
    }
    chapters
}

fn function_chapters() -> Vec<Chapter> {
    let terms = TERM_FUNCTIONS.iter().map(|transform| &transform.signature);
    let mut chapters = vec![Chapter {
        title: "Formula terms",
        signatures: terms.chain([&functions::QUOTE]).collect(),
    }];
    for &(title, section) in &functions::SECTIONS {
        let signatures = section.iter().map(|function| &function.signature).collect();
        chapters.push(Chapter { title, signatures });
    }
    chapters
}

pub fn help(call: &mut Call) -> Result<Value> {
    let report = match call.given("topic") {
        Some(topic) => look_up(call.session, topic)?,
        None => overview(call.session.sections),
    };
    Ok(Value::Nothing.shown_as(report))
}

pub fn check_topic(session: &Session, matched: &Matched) -> Result<()> {
    if let Some(topic) = matched.given("topic") {
        look_up(session, topic)?;
    }
    Ok(())
}

fn look_up(session: &Session, expr: &Expr) -> Result<Report> {
    let called = expr.as_call().map(|(name, _)| name);
    let name = expr.word().or(called).unwrap_or_default();
    if let Some(definition) = session.state.functions.get(name) {
        return Ok(definition_page(definition));
    }
    if let Some(topic) = TOPICS.iter().find(|topic| topic.names.contains(&name)) {
        return Ok(topic_page(topic));
    }
    if let Some(signature) = session.signature(name) {
        return Ok(signature_page(signature));
    }
    if let Some(page) = habits::help_page(name) {
        return Ok(page);
    }
    let mut known = session.callable_names();
    known.extend(TOPICS.iter().map(|topic| topic.names[0]));
    Err(error!("there is no help on {expr}")
        .suggest(name, &known, "`help` alone lists everything")
        .at(&expr.span))
}

fn overview(sections: &[Section]) -> Report {
    Report::titled("rgs: a formula in, a summary out")
        .text(
            "Start with `load credit`, then `Balance ~ Rating + Income + Student`. `help NAME` \
             explains any name below; `help formulas` and `help language` give the rest. \
             `help` knows the names of R, Python and Stata too: try `help lm` or `help stata`.",
        )
        .grid(contents("Commands", &command_chapters(sections)))
        .grid(contents("Functions", &function_chapters()))
}

fn contents(heading: &str, chapters: &[Chapter]) -> Grid {
    let mut rows = Vec::new();
    for Chapter { title, signatures } in chapters {
        let names: Vec<&str> = signatures.iter().map(|signature| signature.name).collect();
        rows.push(vec![Cell::text(*title), Cell::text(names.join(" "))]);
    }
    Grid::new([heading, ""], rows)
}

fn topic_page(topic: &Topic) -> Report {
    let rows = topic
        .forms
        .iter()
        .map(|&(form, meaning)| vec![Cell::text(form), Cell::text(meaning)]);
    Report::titled(topic.title)
        .text(topic.text)
        .grid(Grid::new(["", ""], rows))
        .with(example(topic.example))
}

fn signature_page(signature: &Signature) -> Report {
    let mut report = Report::titled(signature.usage()).text(signature.summary);
    if !signature.params.is_empty() {
        report = report.grid(Grid::new(["", ""], signature.params.iter().map(param_row)));
    }
    report.with(example(signature.example))
}

fn definition_page(definition: &Definition) -> Report {
    let reach = match definition.expression() {
        Some(_) => "a single expression, so formulas can use it too",
        None => "more than one expression, so formulas cannot use it",
    };
    Report::titled(definition.usage())
        .text(format!("Your own function. It is {reach}."))
        .code(definition.span.text().replace('\r', ""))
}

fn param_row(param: &Param) -> Vec<Cell> {
    match param.choices() {
        [] => vec![Cell::Text(param.usage()), Cell::text(param.help)],
        choices => vec![
            Cell::Text(format!("{}={}", param.name, param.default)),
            Cell::Text(format!("{}: {}", all_alternatives(choices), param.help)),
        ],
    }
}

fn example(code: &str) -> Block {
    Block::Code(format!("Example:\n  {}", code.replace('\n', "\n  ")))
}

/// Every declaration, as Markdown.
pub fn reference(sections: &[Section]) -> String {
    let mut chapters = command_chapters(sections);
    chapters.extend(function_chapters());
    let mut text = String::from(
        "# Reference\n\nGenerated from the declarations in the source, which `help NAME` also \
         reads. Every example runs as it stands.\n\n| | |\n|---|---|\n",
    );
    for Chapter { title, signatures } in &chapters {
        let links: Vec<String> = signatures
            .iter()
            .map(|signature| format!("[{}](#{})", signature.name, signature.name.to_lowercase()))
            .collect();
        text += &format!("| {title} | {} |\n", links.join(" "));
    }
    for Chapter { title, signatures } in &chapters {
        text += &format!("\n## {title}\n");
        for signature in signatures {
            text += &reference_entry(signature);
        }
    }
    text
}

fn reference_entry(signature: &Signature) -> String {
    let Signature { name, summary, .. } = signature;
    let mut text = format!("\n### {name}\n\n`{}`: {summary}\n\n", signature.usage());
    let usage_says_all = match signature.params {
        [] => true,
        [only] => only.form == Form::Required,
        _ => false,
    };
    if !usage_says_all {
        text += "| Argument | |\n|---|---|\n";
        for param in signature.params {
            let usage = param.usage().replace('|', "\\|");
            let help = escape(param.help).replace("\\`", "`");
            text += &format!("| `{usage}` | {help} |\n");
        }
        text += "\n";
    }
    text + &fenced("rgs", signature.example)
}
