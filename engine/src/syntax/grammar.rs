//! The parser that pest generates, and the precedence of the operators.

use pest::iterators::{Pair, Pairs};
use pest::pratt_parser::{Assoc, Op, PrattParser};
use std::sync::LazyLock;

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/rgs.pest"]
pub struct Grammar;

/// From the loosest to the tightest.
pub static PRECEDENCE: LazyLock<PrattParser<Rule>> = LazyLock::new(|| {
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

/// Whether the rule is one of the alternatives of `primary`, and so no operator.
pub fn is_primary(rule: Rule) -> bool {
    use Rule::*;
    matches!(
        rule,
        number | text | constant | repeat | call | name | quoted_name | group | list | dot
    )
}

pub fn next<'a>(pairs: &mut Pairs<'a, Rule>) -> Pair<'a, Rule> {
    pairs.next().expect("the grammar guarantees this pair")
}
