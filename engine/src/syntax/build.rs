//! pest's pairs to the tree.

use super::ast::{
    Argument, BinaryOp, Definition, Expr, ExprKind, Parameter, Solution, Statement, StatementKind,
    UnaryOp, Wording,
};
use super::diagnose::check_arrow;
use super::exercise::{self, Part};
use super::grammar::{PRECEDENCE, Rule, is_primary, next};
use super::quoting::unescape;
use super::{bars, chains};
use crate::context::MAX_TERMS;
use crate::error::{Result, Source, Span};
use crate::words::grouped;
use foldhash::HashSet;
use pest::iterators::{Pair, Pairs};
use std::cell::Cell;
use std::sync::Arc;

/// Room for the longest formula, with an operator inside each term as well as before it.
const MAX_DEPTH: usize = 2 * MAX_TERMS;

pub fn program(source: &Arc<Source>, program: Pair<Rule>) -> Result<Vec<Statement>> {
    let builder = Builder {
        source,
        depth: Cell::new(0),
    };
    program
        .into_inner()
        .filter(|pair| pair.as_rule() != Rule::EOI)
        .map(|pair| match pair.as_rule() {
            Rule::exercise => builder.exercise(pair),
            _ => builder.statement(pair),
        })
        .collect()
}

struct Builder<'a> {
    source: &'a Arc<Source>,
    /// An upper bound on the depth of the tree so far, which every later pass recurses through.
    depth: Cell<usize>,
}

impl Builder<'_> {
    fn span(&self, pair: &Pair<Rule>) -> Span {
        Span::new(self.source, pair.as_span().start()..pair.as_span().end())
    }

    fn statements(&self, block: Pair<Rule>) -> Result<Vec<Statement>> {
        block
            .into_inner()
            .map(|pair| self.statement(pair))
            .collect()
    }

    fn statement(&self, pair: Pair<Rule>) -> Result<Statement> {
        let span = self.span(&pair);
        check_arrow(&span)?;
        let kind = match pair.as_rule() {
            Rule::prose => StatementKind::Prose(prose(pair.as_str())),
            Rule::assignment => self.assignment(pair.into_inner())?,
            Rule::definition => self.definition(pair.into_inner(), &span)?,
            Rule::for_loop => self.for_loop(pair.into_inner())?,
            Rule::if_chain => self.if_chain(pair.into_inner())?,
            Rule::exercise => {
                let error = error!("an exercise cannot stand inside a block";
                    "move it to the top level of the script");
                return Err(error.at(&span));
            }
            Rule::solution => {
                let error = error!("this solution stands outside any exercise";
                    "put it directly between the braces of exercise \"…\" {{ … }}");
                return Err(error.at(&span));
            }
            _ => StatementKind::Show(self.expr(pair)?),
        };
        Ok(Statement { kind, span })
    }

    fn exercise(&self, pair: Pair<Rule>) -> Result<Statement> {
        let span = self.span(&pair);
        let mut inner = pair.into_inner();
        let literal = next(&mut inner);
        let question = Wording {
            text: unescape(unquoted(literal.as_str())),
            span: self.span(&literal),
        };
        let block = next(&mut inner).into_inner();
        let parts = block.map(|part| self.part_of_exercise(part));
        let exercise = exercise::assemble(question, parts.collect::<Result<_>>()?, &span)?;
        let kind = StatementKind::Exercise(Arc::new(exercise));
        Ok(Statement { kind, span })
    }

    fn part_of_exercise(&self, pair: Pair<Rule>) -> Result<Part> {
        if pair.as_rule() != Rule::solution {
            return Ok(Part::Statement(self.statement(pair)?));
        }
        let span = self.span(&pair);
        let block = next(&mut pair.into_inner());
        let solution = Solution {
            text: exercise::inside_braces(block.as_str()),
            statements: self.statements(block)?,
        };
        if solution.text.is_empty() {
            return Err(error!("this solution is empty"; "fill it in, or leave it out").at(&span));
        }
        Ok(Part::Solution(solution, span))
    }

    fn assignment(&self, mut parts: Pairs<Rule>) -> Result<StatementKind> {
        let target = next(&mut parts);
        Ok(StatementKind::Assign {
            name: name(&target),
            name_span: self.span(&target),
            value: self.expr(next(&mut parts))?,
        })
    }

    fn definition(&self, mut parts: Pairs<Rule>, span: &Span) -> Result<StatementKind> {
        let callee = next(&mut parts);
        let parameters = self.parameters(next(&mut parts))?;
        let body = self.statements(next(&mut parts))?;
        if body.is_empty() {
            let error = error!("{} has an empty body", name(&callee);
                "put its statements between the braces; the last one gives its value");
            return Err(error.at(span));
        }
        Ok(StatementKind::Function(Arc::new(Definition {
            name: name(&callee),
            name_span: self.span(&callee),
            parameters,
            body,
            span: span.clone(),
        })))
    }

    fn parameters(&self, list: Pair<Rule>) -> Result<Vec<Parameter>> {
        let mut parameters = Vec::new();
        let mut names = HashSet::default();
        for pair in list.into_inner() {
            let span = self.span(&pair);
            let mut parts = pair.into_inner();
            let name = name(&next(&mut parts));
            if !names.insert(name.clone()) {
                let error = error!("two parameters are called {name}"; "rename one of them");
                return Err(error.at(&span));
            }
            let default = parts.next().map(|default| self.expr(default)).transpose()?;
            parameters.push(Parameter { name, default });
        }
        Ok(parameters)
    }

    fn for_loop(&self, mut parts: Pairs<Rule>) -> Result<StatementKind> {
        Ok(StatementKind::For {
            name: name(&next(&mut parts)),
            values: self.expr(next(&mut parts))?,
            body: self.statements(next(&mut parts))?,
        })
    }

    fn if_chain(&self, parts: Pairs<Rule>) -> Result<StatementKind> {
        let mut arms = Vec::new();
        let mut otherwise = Vec::new();
        for part in parts {
            if part.as_rule() == Rule::block {
                otherwise = self.statements(part)?;
            } else {
                let mut arm = part.into_inner();
                let condition = self.expr(next(&mut arm))?;
                let body = self.statements(next(&mut arm))?;
                arms.push((condition, body));
            }
        }
        Ok(StatementKind::If { arms, otherwise })
    }

    fn expr(&self, pair: Pair<Rule>) -> Result<Expr> {
        let span = self.span(&pair);
        let text = pair.as_str();
        let mut parts = pair.clone().into_inner();
        let kind = match pair.as_rule() {
            Rule::line_expr | Rule::inner_expr => return self.operations(parts, &span),
            Rule::number => number(text),
            Rule::text => ExprKind::Text(unescape(unquoted(text))),
            Rule::constant if text == "NA" => ExprKind::Missing,
            Rule::constant => ExprKind::Bool(text.eq_ignore_ascii_case("true")),
            Rule::dot => ExprKind::Dot,
            Rule::group => ExprKind::Group(Box::new(self.expr(next(&mut parts))?)),
            Rule::list => ExprKind::List(parts.map(|item| self.expr(item)).collect::<Result<_>>()?),
            Rule::repeat => self.repeat(parts)?,
            Rule::call | Rule::bare_call => self.call(parts)?,
            _ => ExprKind::Name(name(&pair)),
        };
        Ok(Expr { kind, span })
    }

    fn repeat(&self, mut parts: Pairs<Rule>) -> Result<ExprKind> {
        let count = self.expr(next(&mut parts))?;
        let body = self.statements(next(&mut parts))?;
        Ok(ExprKind::Repeat(Box::new(count), body))
    }

    fn call(&self, mut parts: Pairs<Rule>) -> Result<ExprKind> {
        let callee = next(&mut parts);
        let arguments = parts.map(|argument| self.argument(argument));
        Ok(ExprKind::Call {
            name: name(&callee),
            name_span: self.span(&callee),
            arguments: arguments.collect::<Result<_>>()?,
        })
    }

    fn argument(&self, pair: Pair<Rule>) -> Result<Argument> {
        let span = self.span(&pair);
        let mut parts = pair.clone().into_inner();
        // A `topic` has no parts, and is its own value.
        let value = parts.next_back().unwrap_or(pair);
        Ok(Argument {
            name: parts.next().map(|label| name(&label)),
            value: self.expr(value)?,
            span,
        })
    }

    /// Operands and operators in a row, nested by precedence.
    fn operations(&self, parts: Pairs<Rule>, span: &Span) -> Result<Expr> {
        let operators = parts.clone().filter(|pair| !is_primary(pair.as_rule()));
        let outer_depth = self.depth.get();
        let depth = outer_depth + operators.count();
        if depth > MAX_DEPTH {
            let error = error!("this expression has more than {} terms", grouped(MAX_TERMS);
                "split it, or write `.` for all the columns");
            return Err(error.at(span));
        }
        self.depth.set(depth);
        let expr = PRECEDENCE
            .map_primary(|pair| self.expr(pair))
            .map_prefix(|op, operand| Ok(self.prefix(&op, operand?)))
            .map_postfix(|base, op| self.postfix(base?, op))
            .map_infix(|left, op, right| Ok(infix(left?, &op, right?)))
            .parse(parts)?;
        self.depth.set(outer_depth);
        chains::check(&expr)?;
        Ok(expr)
    }

    fn prefix(&self, op: &Pair<Rule>, operand: Expr) -> Expr {
        let span = self.span(op).to(&operand.span);
        let operand = Box::new(operand);
        let kind = match op.as_rule() {
            // The one whole number whose size alone does not fit.
            Rule::negate if span.text().parse() == Ok(i64::MIN) => ExprKind::Whole(i64::MIN),
            Rule::negate => ExprKind::Unary(UnaryOp::Negate, operand),
            Rule::positive => ExprKind::Unary(UnaryOp::Positive, operand),
            Rule::not => ExprKind::Unary(UnaryOp::Not, operand),
            _ => formula(None, *operand),
        };
        Expr { kind, span }
    }

    fn postfix(&self, base: Expr, op: Pair<Rule>) -> Result<Expr> {
        let span = base.span.to(&self.span(&op));
        let rule = op.as_rule();
        let inner = next(&mut op.into_inner());
        let kind = match rule {
            Rule::field => ExprKind::Field(Box::new(base), name(&inner)),
            _ => ExprKind::Index(Box::new(base), Box::new(self.expr(inner)?)),
        };
        Ok(Expr { kind, span })
    }
}

fn infix(left: Expr, op: &Pair<Rule>, right: Expr) -> Expr {
    let span = left.span.to(&right.span);
    let kind = match BinaryOp::from_spelling(op.as_str()) {
        Some(op) => ExprKind::Binary(op, Box::new(left), Box::new(right)),
        None => formula(Some(left), right),
    };
    Expr { kind, span }
}

fn formula(response: Option<Expr>, mut terms: Expr) -> ExprKind {
    bars::mark(&mut terms);
    ExprKind::Formula(response.map(Box::new), Box::new(terms))
}

fn prose(line: &str) -> String {
    let text = &line["#'".len()..];
    text.strip_prefix(' ').unwrap_or(text).to_owned()
}

fn name(pair: &Pair<Rule>) -> String {
    match pair.as_rule() {
        Rule::quoted_name => unquoted(pair.as_str()).replace("``", "`"),
        _ => pair.as_str().to_owned(),
    }
}

fn unquoted(literal: &str) -> &str {
    &literal[1..literal.len() - 1]
}

fn number(literal: &str) -> ExprKind {
    match literal.parse() {
        Ok(whole) => ExprKind::Whole(whole),
        Err(_) => ExprKind::Number(literal.parse().unwrap_or(f64::NAN)),
    }
}
