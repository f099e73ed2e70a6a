//! Sorts an exercise's block into its hints, its solution and its checks.

use super::ast::{Argument, Exercise, ExprKind, Solution, Statement, Wording};
use crate::error::{Result, Span};

/// What may stand between an exercise's braces.
pub enum Part {
    Solution(Solution, Span),
    Statement(Statement),
}

pub fn assemble(question: Wording, parts: Vec<Part>, span: &Span) -> Result<Exercise> {
    if question.text.trim().is_empty() {
        let error = error!("this exercise asks nothing"; "write the question between the quotes");
        return Err(error.at(&question.span));
    }
    let mut exercise = Exercise {
        question,
        hints: Vec::new(),
        solution: None,
        checks: Vec::new(),
        span: span.clone(),
    };
    for part in parts {
        match part {
            Part::Solution(_, place) if exercise.solution.is_some() => {
                let error = error!("this exercise has a solution already";
                    "keep one; to show another route, put it in a comment there");
                return Err(error.at(&place));
            }
            Part::Solution(solution, _) => exercise.solution = Some(solution),
            Part::Statement(statement) => match statement.call() {
                Some(("hint", arguments)) => exercise.hints.push(hint(arguments, &statement.span)?),
                _ => exercise.checks.push(statement),
            },
        }
    }
    require_checks(&exercise)?;
    Ok(exercise)
}

fn hint(arguments: &[Argument], span: &Span) -> Result<Wording> {
    if let [
        Argument {
            name: None, value, ..
        },
    ] = arguments
        && let ExprKind::Text(text) = &value.kind
    {
        return Ok(Wording {
            text: text.clone(),
            span: value.span.clone(),
        });
    }
    let error = error!("a hint is one text in quotes"; "write hint \"…\", once for each hint");
    Err(error.at(span))
}

fn require_checks(exercise: &Exercise) -> Result<()> {
    let mut has_assert = false;
    for statement in exercise.checks.iter().flat_map(Statement::with_nested) {
        let error = match statement.call() {
            Some(("assert", _)) => {
                has_assert = true;
                continue;
            }
            Some(("hint", _)) => error!("a hint cannot stand inside if or for";
                "put it directly between the exercise's braces"),
            Some(("solution", _)) => error!("a solution is a block of statements";
                "write solution {{ … }}"),
            _ if statement.is_prose() => error!("prose inside an exercise would never be shown";
                "put it before the exercise, or write a comment with # alone"),
            _ => continue,
        };
        return Err(error.at(&statement.span));
    }
    if !has_assert {
        let error = error!("this exercise has no assert, so any answer would be right";
            "after its solution, add: assert condition, \"what is wrong otherwise\"");
        return Err(error.at(&exercise.question.span));
    }
    Ok(())
}

/// The lines between a block's braces, without the margin that they share.
pub fn inside_braces(block: &str) -> String {
    let mut lines = block[1..block.len() - 1].lines().map(str::trim_end);
    let beside_brace = lines.next().unwrap_or_default().trim_start();
    let below: Vec<&str> = lines.collect();
    let indent = |line: &&str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let filled = below.iter().filter(|line| !line.is_empty());
    let margin = filled.map(indent).min().unwrap_or(0);
    let mut text = beside_brace.to_owned();
    for line in below {
        text.push('\n');
        text += line.get(margin..).unwrap_or_default();
    }
    text.trim_matches('\n').to_owned()
}

#[cfg(test)]
mod tests {
    use super::inside_braces;

    #[test]
    fn a_solution_keeps_its_comments_and_loses_its_margin() {
        assert_eq!(inside_braces("{ a = 1 }"), "a = 1");
        assert_eq!(
            inside_braces("{\r\n    # why\r\n\r\n    f(1,\r\n      2)\r\n  }"),
            "# why\n\nf(1,\n  2)"
        );
    }
}
