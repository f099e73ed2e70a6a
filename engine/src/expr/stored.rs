//! An expression in a model file: a flat list of nodes, each after its operands.

use super::bind::whole;
use super::functions::{self, COMPARED_DATE, Function, INDEX, Nature, UNIT};
use super::node::{FunctionCall, Node, NodeKind};
use super::signature::{Form, Param, Takes};
use crate::context::{MAX_EXPANSION, MAX_NESTING, MAX_TERMS};
use crate::error::{Result, Source, Span};
use crate::stored::{Remarks, StoredVector, require};
use crate::syntax::{BinaryOp, ExprKind, UnaryOp, parse_expression};
use crate::table::{Table, Vector};
use crate::words::quoted;
use serde::{Deserialize, Serialize};

/// As deep as the parser allows, with room for an expansion and the calls that learning adds.
const MAX_DEPTH: usize = 2 * MAX_TERMS + MAX_EXPANSION + MAX_NESTING;
/// Nobody types a longer list, so it was probably taken from a table.
const LONG_CONSTANT: usize = 20;

/// The functions that have no name in the language.
static IMPLICIT: [(&str, &Function, usize); 3] = [
    ("[]", &INDEX, 2),
    ("[date]", &COMPARED_DATE, 1),
    ("[unit]", &UNIT, 2),
];

const UNARY: [(&str, UnaryOp); 3] = [
    ("-", UnaryOp::Negate),
    ("+", UnaryOp::Positive),
    ("not", UnaryOp::Not),
];

const BINARY: [(&str, BinaryOp); 16] = [
    ("or", BinaryOp::Or),
    ("and", BinaryOp::And),
    ("==", BinaryOp::Equal),
    ("!=", BinaryOp::Unequal),
    ("<", BinaryOp::Less),
    ("<=", BinaryOp::LessOrEqual),
    (">", BinaryOp::Greater),
    (">=", BinaryOp::GreaterOrEqual),
    ("in", BinaryOp::In),
    ("+", BinaryOp::Add),
    ("-", BinaryOp::Subtract),
    ("*", BinaryOp::Multiply),
    ("/", BinaryOp::Divide),
    ("%", BinaryOp::Remainder),
    (":", BinaryOp::Colon),
    ("^", BinaryOp::Power),
];

#[derive(Serialize, Deserialize)]
pub struct StoredExpression {
    /// For messages and labels only.
    text: String,
    nodes: Vec<StoredNode>,
}

#[derive(Serialize, Deserialize)]
struct StoredNode {
    #[serde(flatten)]
    operation: Operation,
    /// Its bytes in the expression's text.
    span: [usize; 2],
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Operation {
    Constant {
        value: StoredVector,
    },
    Column {
        name: String,
        /// Whether it was a list that followed the rows.
        was_list: bool,
    },
    Unary {
        operator: String,
    },
    Binary {
        operator: String,
    },
    List {
        operands: usize,
    },
    Call {
        function: String,
        operands: usize,
        label: String,
        pair_names: Vec<String>,
        learnt: Option<StoredVector>,
    },
}

packed_as_stored!(Node, StoredExpression);

/// A restored node that no other has taken as an operand yet.
struct Subtree {
    node: Node,
    depth: usize,
}

/// All of a text that came from a model file.
pub fn span_of(text: &str) -> Span {
    Span::new(&Source::new("model file", text), 0..text.len())
}

impl StoredExpression {
    pub fn of(root: &Node, remarks: &mut Remarks) -> Self {
        let mut nodes = Vec::new();
        let mut pending = vec![root];
        while let Some(node) = pending.pop() {
            let is_inside = root.span.contains(&node.span);
            let span = if is_inside { &node.span } else { &root.span };
            let origin = root.span.range.start;
            nodes.push(StoredNode {
                operation: Operation::of(node, remarks),
                span: [span.range.start - origin, span.range.end - origin],
            });
            pending.extend(&node.children);
        }
        nodes.reverse();
        Self {
            text: root.span.text().to_owned(),
            nodes,
        }
    }

    pub fn restore(&self) -> Result<Node> {
        let source = span_of(&self.text).source;
        let mut stack: Vec<Subtree> = Vec::new();
        for stored in &self.nodes {
            let [start, end] = stored.span;
            let is_in_text = self.text.get(start..end).is_some();
            require(is_in_text, "a node lies outside its expression's text")?;
            let span = Span::new(&source, start..end);
            let (kind, arity) = stored.operation.restore()?;
            require(arity <= stack.len(), "an operation lacks an operand")?;
            let operands = stack.split_off(stack.len() - arity);
            let depth = 1 + operands.iter().map(|it| it.depth).max().unwrap_or(0);
            require(depth <= MAX_DEPTH, "an expression is nested too deeply")?;
            let mut children: Vec<Node> = operands.into_iter().map(|it| it.node).collect();
            if let NodeKind::Call(call) = &kind {
                for param in params_left_out(call.function, arity) {
                    children.push(Node::constant(default_of(param)?, &span));
                }
            }
            let node = Node::new(kind, children, &span);
            stack.push(Subtree { node, depth });
        }
        require(stack.len() == 1, "an expression does not have one result")?;
        Ok(stack.remove(0).node)
    }
}

fn spelling<T: PartialEq>(operators: &[(&str, T)], wanted: T) -> String {
    let found = operators.iter().find(|(_, operator)| *operator == wanted);
    found.map_or("", |(word, _)| word).to_owned()
}

fn spelt<T: Copy>(operators: &[(&str, T)], wanted: &str) -> Result<T> {
    match operators.iter().find(|(word, _)| *word == wanted) {
        Some(&(_, operator)) => Ok(operator),
        None => refuse!("there is no operator {}", quoted(wanted)),
    }
}

impl Operation {
    fn of(node: &Node, remarks: &mut Remarks) -> Self {
        let operands = node.children.len();
        match &node.kind {
            NodeKind::Constant(value) => {
                if value.len() > LONG_CONSTANT {
                    let typed = node.span.text().to_owned();
                    remarks.long_constants.insert((typed, value.len()));
                }
                let value = StoredVector::of(value);
                Self::Constant { value }
            }
            NodeKind::Column(name) => Self::Column {
                name: name.clone(),
                was_list: false,
            },
            NodeKind::Hidden { name, .. } => {
                remarks.lists.insert(name.clone());
                Self::Column {
                    name: name.clone(),
                    was_list: true,
                }
            }
            NodeKind::Unary(op) => Self::Unary {
                operator: spelling(&UNARY, *op),
            },
            NodeKind::Binary(op) => Self::Binary {
                operator: spelling(&BINARY, *op),
            },
            NodeKind::List => Self::List { operands },
            NodeKind::Call(call) => {
                let learnt = call.learnt.as_ref();
                if learnt.is_some_and(|learnt| learnt.len() > LONG_CONSTANT) {
                    remarks.learnt_lists.insert(call.label.to_string());
                }
                Self::Call {
                    function: call.function.signature.name.to_owned(),
                    operands,
                    label: call.label.to_string(),
                    pair_names: call.pair_names.to_vec(),
                    learnt: learnt.map(StoredVector::of),
                }
            }
        }
    }

    /// With the number of its operands.
    fn restore(&self) -> Result<(NodeKind, usize)> {
        Ok(match self {
            Self::Constant { value } => (NodeKind::Constant(value.restore()?), 0),
            Self::Column { name, was_list } => (column(name, *was_list), 0),
            Self::Unary { operator } => (NodeKind::Unary(spelt(&UNARY, operator)?), 1),
            Self::Binary { operator } => (NodeKind::Binary(spelt(&BINARY, operator)?), 2),
            Self::List { operands } => (NodeKind::List, *operands),
            Self::Call {
                function,
                operands,
                label,
                pair_names,
                learnt,
            } => {
                let call = FunctionCall {
                    function: function_taking(function, *operands, pair_names.len())?,
                    label: label[..].into(),
                    pair_names: pair_names[..].into(),
                    learnt: learnt.as_ref().map(StoredVector::restore).transpose()?,
                };
                if let (Nature::Rescaling, Some(learnt)) = (call.function.nature, &call.learnt) {
                    require(learnt.len() == 2, "a rescaling lacks its centre or scale")?;
                }
                (NodeKind::Call(call), *operands)
            }
        })
    }
}

/// A list comes back as one that follows the rows of no table, and so is looked up by its name.
fn column(name: &str, was_list: bool) -> NodeKind {
    if !was_list {
        return NodeKind::Column(name.to_owned());
    }
    NodeKind::Hidden {
        name: name.to_owned(),
        table: Box::new(Table::empty(0)),
        values: Vector::numbers([]),
    }
}

/// The function of this name, if it takes so many operands, `pairs` of them named.
fn function_taking(name: &str, operands: usize, pairs: usize) -> Result<&'static Function> {
    if let Some(&(_, function, arity)) = IMPLICIT.iter().find(|implicit| implicit.0 == name) {
        require(operands == arity, "a call has the wrong number of operands")?;
        return Ok(function);
    }
    let Some(function) = functions::find(name) else {
        refuse!("this rgs has no function {}", quoted(name);
            "if a later release wrote the file, upgrade rgs");
    };
    let params = function.signature.params;
    let count = |form: Form| params.iter().filter(|param| param.form == form).count();
    let single = params.len() - count(Form::Many) - count(Form::Pairs);
    let fits = if count(Form::Pairs) > 0 {
        operands == single + pairs
    } else if count(Form::Many) > 0 {
        pairs == 0 && operands >= single.max(1)
    } else {
        pairs == 0 && operands + params_left_out(function, operands).len() == single
    };
    require(fits, "a call has the wrong number of operands")?;
    Ok(function)
}

/// A function may have gained parameters since a call of it was stored. They come last, and none is
/// required.
fn params_left_out(function: &Function, operands: usize) -> &'static [Param] {
    let params = function.signature.params;
    let is_variadic = |param: &Param| matches!(param.form, Form::Many | Form::Pairs);
    let later = params.get(operands..).unwrap_or_default();
    if params.iter().any(is_variadic) || later.iter().any(|param| param.form == Form::Required) {
        return &[];
    }
    later
}

/// What the binder gives a parameter that has no argument.
fn default_of(param: &Param) -> Result<Vector> {
    if let Takes::Word(_) = param.takes {
        return Ok(Vector::text(param.default));
    }
    if param.default.is_empty() {
        return Ok(Vector::numbers([]));
    }
    Ok(match parse_expression("default", param.default)?.kind {
        ExprKind::Number(value) => Vector::number(value),
        ExprKind::Whole(value) => whole(value),
        ExprKind::Text(text) => Vector::text(&text),
        ExprKind::Bool(value) => Vector::bool(value),
        ExprKind::Missing => Vector::number(f64::NAN),
        _ => refuse!("a call has the wrong number of operands"),
    })
}
