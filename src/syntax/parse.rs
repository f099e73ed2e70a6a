//! pest's pairs to the tree.

use super::ast::*;
use super::diagnose;
use crate::context::MAX_TERMS;
use crate::error::{Result, Source, Span};
use crate::words::grouped;
use pest::Parser;
use pest::iterators::{Pair, Pairs};
use pest::pratt_parser::{Assoc, Op, PrattParser};
use std::cell::Cell;
use std::sync::{Arc, LazyLock};

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/rgs.pest"]
struct Grammar;

static OPERATORS: LazyLock<PrattParser<Rule>> = LazyLock::new(|| {
    let left = |rule| Op::infix(rule, Assoc::Left);
    PrattParser::new()
        .op(left(Rule::tilde) | Op::prefix(Rule::one_sided))
        .op(left(Rule::or))
        .op(left(Rule::and))
        .op(Op::prefix(Rule::not))
        .op(left(Rule::compare))
        .op(left(Rule::add))
        .op(left(Rule::multiply))
        .op(left(Rule::colon))
        .op(Op::prefix(Rule::negate) | Op::prefix(Rule::positive))
        .op(Op::infix(Rule::power, Assoc::Right))
        .op(Op::postfix(Rule::field) | Op::postfix(Rule::index))
});

pub fn parse(source: &Arc<Source>) -> Result<Vec<Statement>> {
    diagnose::check_brackets(source)?;
    let mut pairs = Grammar::parse(Rule::program, &source.text).map_err(|error| {
        let (pest::error::InputLocation::Pos(at) | pest::error::InputLocation::Span((at, _))) =
            error.location;
        diagnose::explain(source, at)
    })?;
    Builder {
        source,
        depth: Cell::new(0),
    }
    .statements(next(&mut pairs))
}

/// Parses text that must be one expression.
pub fn parse_expression(origin: &str, text: &str) -> Result<Expr> {
    match &parse(&Source::new(origin, text))?[..] {
        [
            Statement {
                kind: StatementKind::Show(expr),
                ..
            },
        ] => Ok(expr.clone()),
        _ => refuse!("`{text}` is not one expression"),
    }
}

fn next<'a>(pairs: &mut Pairs<'a, Rule>) -> Pair<'a, Rule> {
    pairs.next().expect("the grammar guarantees this pair")
}

struct Builder<'a> {
    source: &'a Arc<Source>,
    /// An upper bound on the depth of the tree so far, which every later pass recurses through.
    depth: Cell<usize>,
}

impl Builder<'_> {
    fn span(&self, pair: &Pair<Rule>) -> Span {
        Span {
            source: self.source.clone(),
            range: pair.as_span().start()..pair.as_span().end(),
        }
    }

    fn statements(&self, parent: Pair<Rule>) -> Result<Vec<Statement>> {
        parent
            .into_inner()
            .filter(|pair| pair.as_rule() != Rule::EOI)
            .map(|pair| self.statement(pair))
            .collect()
    }

    fn statement(&self, pair: Pair<Rule>) -> Result<Statement> {
        let span = self.span(&pair);
        diagnose::check_arrow(&span)?;
        let mut parts = pair.clone().into_inner();
        let kind = match pair.as_rule() {
            Rule::prose => {
                let text = &pair.as_str()[2..];
                StatementKind::Prose(text.strip_prefix(' ').unwrap_or(text).to_owned())
            }
            Rule::assignment => {
                let target = next(&mut parts);
                let value = self.expr(next(&mut parts))?;
                StatementKind::Assign {
                    name: name(&target),
                    name_span: self.span(&target),
                    value,
                }
            }
            Rule::for_loop => StatementKind::For {
                name: name(&next(&mut parts)),
                values: self.expr(next(&mut parts))?,
                body: self.statements(next(&mut parts))?,
            },
            Rule::if_chain => {
                let (mut arms, mut otherwise) = (Vec::new(), Vec::new());
                for part in parts {
                    if part.as_rule() == Rule::block {
                        otherwise = self.statements(part)?;
                    } else {
                        let mut arm = part.into_inner();
                        arms.push((self.expr(next(&mut arm))?, self.statements(next(&mut arm))?));
                    }
                }
                StatementKind::If { arms, otherwise }
            }
            _ => StatementKind::Show(self.expr(pair)?),
        };
        Ok(Statement { kind, span })
    }

    fn expr(&self, pair: Pair<Rule>) -> Result<Expr> {
        let span = self.span(&pair);
        let mut parts = pair.clone().into_inner();
        let kind = match pair.as_rule() {
            Rule::line_expr | Rule::inner_expr => return self.operations(parts, &span),
            Rule::number => ExprKind::Number(pair.as_str().parse().unwrap_or(f64::NAN)),
            Rule::text => ExprKind::Text(unescape(pair.as_str())),
            Rule::constant if pair.as_str() == "NA" => ExprKind::Missing,
            Rule::constant => ExprKind::Bool(pair.as_str().eq_ignore_ascii_case("true")),
            Rule::dot => ExprKind::Dot,
            Rule::group => ExprKind::Group(Box::new(self.expr(next(&mut parts))?)),
            Rule::list => ExprKind::List(parts.map(|item| self.expr(item)).collect::<Result<_>>()?),
            Rule::repeat => ExprKind::Repeat(
                Box::new(self.expr(next(&mut parts))?),
                self.statements(next(&mut parts))?,
            ),
            Rule::call | Rule::bare_call => {
                let callee = next(&mut parts);
                let arguments = parts
                    .map(|argument| self.argument(argument))
                    .collect::<Result<_>>()?;
                ExprKind::Call {
                    name: name(&callee),
                    name_span: self.span(&callee),
                    arguments,
                }
            }
            _ => ExprKind::Name(name(&pair)),
        };
        Ok(Expr { kind, span })
    }

    fn argument(&self, pair: Pair<Rule>) -> Result<Argument> {
        let span = self.span(&pair);
        let mut parts = pair.clone().into_inner();
        let label = (parts.len() == 2).then(|| name(&next(&mut parts)));
        Ok(Argument {
            name: label,
            value: self.expr(parts.next().unwrap_or(pair))?,
            span,
        })
    }

    fn operations(&self, parts: Pairs<Rule>, span: &Span) -> Result<Expr> {
        let is_operator = |pair: &Pair<Rule>| {
            use Rule::*;
            !matches!(
                pair.as_rule(),
                number | text | constant | repeat | call | name | quoted_name | group | list | dot
            )
        };
        let outer = self.depth.get();
        self.depth
            .set(outer + parts.clone().filter(is_operator).count());
        if self.depth.get() > 2 * MAX_TERMS {
            let error = error!("this expression has more than {} terms", grouped(MAX_TERMS);
                "split it, or write `.` for all the columns");
            return Err(error.at(span));
        }
        let expr = OPERATORS
            .map_primary(|pair| self.expr(pair))
            .map_prefix(|op, operand| {
                let operand = Box::new(operand?);
                let span = self.span(&op).to(&operand.span);
                let kind = match op.as_rule() {
                    Rule::negate => ExprKind::Unary(UnaryOp::Negate, operand),
                    Rule::positive => ExprKind::Unary(UnaryOp::Positive, operand),
                    Rule::not => ExprKind::Unary(UnaryOp::Not, operand),
                    _ => ExprKind::Formula(None, operand),
                };
                Ok(Expr { kind, span })
            })
            .map_postfix(|base, op| {
                let base = Box::new(base?);
                let span = base.span.to(&self.span(&op));
                let inner = next(&mut op.clone().into_inner());
                let kind = match op.as_rule() {
                    Rule::field => ExprKind::Field(base, name(&inner)),
                    _ => ExprKind::Index(base, Box::new(self.expr(inner)?)),
                };
                Ok(Expr { kind, span })
            })
            .map_infix(|left, op, right| {
                let (left, right) = (Box::new(left?), Box::new(right?));
                let span = left.span.to(&right.span);
                let kind = match SPELLINGS
                    .iter()
                    .find(|(_, spellings)| spellings.contains(&op.as_str()))
                {
                    Some((op, _)) => ExprKind::Binary(*op, left, right),
                    None => ExprKind::Formula(Some(left), right),
                };
                Ok(Expr { kind, span })
            })
            .parse(parts);
        self.depth.set(outer);
        expr
    }
}

fn name(pair: &Pair<Rule>) -> String {
    let text = pair.as_str();
    match pair.as_rule() {
        Rule::quoted_name => text[1..text.len() - 1].replace("``", "`"),
        _ => text.to_owned(),
    }
}

/// Only `\n`, `\t`, `\\` and the quotes are escapes, so that most Windows paths can be typed as they are.
fn unescape(literal: &str) -> String {
    let body = &literal[1..literal.len() - 1];
    let is_windows_path = body.get(1..3) == Some(":\\") && body.get(3..4) != Some("\\");
    if is_windows_path {
        return body.to_owned();
    }
    let mut text = String::new();
    let mut characters = body.chars();
    while let Some(character) = characters.next() {
        match (character == '\\').then(|| characters.next()).flatten() {
            None => text.push(character),
            Some('n') => text.push('\n'),
            Some('t') => text.push('\t'),
            Some(escaped @ ('\\' | '"' | '\'')) => text.push(escaped),
            Some(other) => text.extend(['\\', other]),
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::ErrorKind;

    fn shape(expr: &Expr) -> String {
        match &expr.kind {
            ExprKind::Binary(op, left, right) => {
                format!("({} {} {})", shape(left), op.symbol(), shape(right))
            }
            ExprKind::Unary(op, operand) => format!("({op:?} {})", shape(operand)),
            _ => expr.to_string(),
        }
    }

    #[test]
    fn operators_bind_as_documented() {
        for (text, expected) in [
            ("a ^ b ** c", "(a ^ (b ^ c))"),
            ("0 + -a ^ 2", "(0 + (Negate (a ^ 2)))"),
            ("a * b:c + d", "((a * (b : c)) + d)"),
            ("not a < b & c or d", "(((Not (a < b)) and c) or d)"),
            ("a - 1", "(a - 1)"),
        ] {
            assert_eq!(shape(&parse_expression("test", text).unwrap()), expected);
        }
    }

    #[test]
    fn the_outermost_call_may_drop_its_parentheses() {
        for (text, expected) in [
            ("ridge y~., lambda = 3", "ridge(y ~ ., lambda=3)"),
            ("sort -a, b", "sort(-a, b)"),
            ("filter not a", "filter(not a)"),
            ("print (1 + 2) * 3", "print((1 + 2) * 3)"),
            ("update m, ~ . - age", "update(m, ~ . - age)"),
            ("f(1, # one\n  2\n  + 3)", "f(1, 2 + 3)"),
            ("keep a,\n  `b c`", "keep(a, `b c`)"),
        ] {
            assert_eq!(
                parse_expression("test", text).unwrap().to_string(),
                expected
            );
        }
    }

    #[test]
    fn unfinished_text_is_told_from_wrong_text() {
        let kind = |text: &str| parse(&Source::new("test", text)).unwrap_err().kind;
        for text in [
            "y ~ x +",
            "f(1,",
            "for k in v {",
            "keep a,",
            "m =",
            "y ~ x + # more\n",
        ] {
            assert_eq!(kind(text), ErrorKind::Incomplete, "{text}");
        }
        for text in ["y ~ x)", "1 2", "a = 'b", "m <- y ~ x"] {
            assert_eq!(kind(text), ErrorKind::Failure, "{text}");
        }
    }
}
