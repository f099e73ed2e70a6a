//! Makes up statements from the declarations of the commands and functions.

use super::dice::Dice;
use rgs::expr::signature::{Form, Param, Signature, Takes};
use rgs::formula::transforms::TERM_FUNCTIONS;
use rgs::session::Session;

/// The tables, columns and models that the statements name.
pub const SETUP: &str = r#"
    t = table(x=normal(24), z=seq(1, 24), y=x + z + normal(24), g=cut(uniform(24), 3), b=x > 0, k=7,
              u=ifelse(z % 5 == 0, NA, x), d=date("2024-01-01") + z, huge=z * 1e150, n=floor(z / 5),
              none=NA)
    use t
    m = y ~ x + g; r = tree y ~ x + z; p = pca x, y, z; l = lasso y ~ x + z; s = select y ~ x + z
    v = [3, 1, 2]"#;

/// These reach outside the session.
const NEVER_CALLED: &[&str] = &["load", "save", "source", "history", "quit"];

const COLUMNS: &[&str] = &[
    "x", "x", "x", "z", "z", "y", "y", "g", "g", "b", "n", "k", "u", "d", "huge", "none",
];
/// So many of `COLUMNS` are ordinary: not constant, missing, dates or huge.
const ORDINARY_COLUMNS: usize = 11;
const VALUES: &[&str] = &[
    "0",
    "1",
    "1",
    "2",
    "2",
    "3",
    "5",
    "-1",
    "0.5",
    "0.9",
    "30",
    "1e18",
    "1e-300",
    "1e999",
    "NA",
    "true",
    "false",
    "\"a\"",
    "\"\"",
    "\"é\\n\"",
    "[]",
    "v",
    "[0, 1]",
    "m.resid",
];
const OPERATORS: &[&str] = &["+", "-", "*", "/", "^", "%", ">", "==", "in", "and"];
const RESPONSES: &[&str] = &[
    "y", "y", "y", "y", "log(z)", "b", "n", "u", "k", "g", "d", "huge", "scale(y)", "",
];
const TERMS: &[&str] = &[
    "poly(x, 2)",
    "poly(x, z, degree=3, raw=true)",
    "ns(n, 3)",
    "bs(x, 5)",
    "s(x)",
    "C(z)",
    "C(n, Sum)",
    "offset(x)",
    "(I(x^2) ~ I(x^3) + lag(x))",
    "(1 | g)",
    "(x | g / n)",
    "lag(x)",
    "log(z)",
    "0",
    "1",
];
const ABSORBED: &[&str] = &[" | g", " | g + b", " | g:b + n", " | g + b + k", " | x"];
const TERM_OPERATORS: &[&str] = &["+", "+", "+", "*", ":", "-", "/"];
const ESTIMATORS: &[&str] = &[
    "ols",
    "ols",
    "ols",
    "select",
    "polyorder",
    "ridge",
    "lasso",
    "enet",
    "pcr",
    "pls",
    "svr",
    "knn",
    "tree",
    "forest",
    "boost",
    "huber",
    "gam",
    "quantreg",
    "iv",
    "mixed",
    "glm",
    "logit",
    "poisson",
    "pca",
];
const MODELS: &[&str] = &["m", "m", "r", "p", "l", "s"];
const TABLES: &[&str] = &[
    "t",
    "t",
    "head(0)",
    "head(1)",
    "head(2)",
    "head(5)",
    "table()",
    "table(x=\"a\", g=1)",
    "sample(replace=true)",
];
const PAIR_NAMES: &[&str] = &["k", "x", "lambda", "new"];
/// They have the most paths through them, and so get more than their share of the cases.
const FAVOURED_COMMANDS: &[&str] = &["plot", "explain", "check", "cv", "predict"];
const TYPOS: &[&str] = &[
    "(", ")", "[1]", ".", ",", " ", "\n", "=", "~", "\"", "-", "{", "é",
];
const WRONG_KINDS: &[Takes] = &[
    Takes::Value,
    Takes::Rows,
    Takes::Formula,
    Takes::Model,
    Takes::Table,
];
const UNEVALUATED_KINDS: &[Takes] = &[Takes::Rows, Takes::Formula, Takes::Model, Takes::Model];

/// Every `depth` below is how many more levels may nest.
const DEPTH: usize = 2;

pub struct StatementGenerator {
    dice: Dice,
    signatures: Vec<&'static Signature>,
}

impl StatementGenerator {
    pub fn new(session: &Session) -> Self {
        let signatures = session
            .signatures()
            .filter(|signature| !NEVER_CALLED.contains(&signature.name))
            .collect();
        Self {
            dice: Dice::new(),
            signatures,
        }
    }

    pub fn statement(&mut self) -> String {
        let signature = self.dice.pick(&self.signatures);
        let mut text = if self.dice.one_in(6) {
            self.call_one_of(FAVOURED_COMMANDS, DEPTH)
        } else {
            self.call(signature, DEPTH)
        };
        if self.dice.one_in(12) {
            let position = text.floor_char_boundary(self.dice.below(text.len()));
            text.insert_str(position, self.dice.pick(TYPOS));
        }
        text
    }

    fn call_one_of(&mut self, names: &[&str], depth: usize) -> String {
        let name = self.dice.pick(names);
        let signature = self.signatures.iter().find(|known| known.name == name);
        self.call(signature.unwrap(), depth)
    }

    fn call(&mut self, signature: &'static Signature, depth: usize) -> String {
        let mut arguments = Vec::new();
        for param in signature.params {
            if param.takes == Takes::Path {
                continue;
            }
            let times = match param.form {
                Form::Required => 1,
                Form::Optional => usize::from(!self.dice.one_in(6)),
                Form::Named => usize::from(self.dice.one_in(signature.params.len() + 1)),
                Form::Many | Form::Pairs => self.dice.pick(&[0, 1, 1, 1, 2, 2]),
            };
            for _ in 0..times {
                let name = match param.form {
                    Form::Named => format!("{}=", param.name),
                    Form::Pairs => format!("{}=", self.dice.pick(PAIR_NAMES)),
                    _ => String::new(),
                };
                arguments.push(name + &self.argument(param, depth));
            }
        }
        format!("{}({})", signature.name, arguments.join(", "))
    }

    fn argument(&mut self, param: &Param, depth: usize) -> String {
        let kind = if self.dice.one_in(25) {
            self.dice.pick(WRONG_KINDS)
        } else if param.takes == Takes::Unevaluated {
            self.dice.pick(UNEVALUATED_KINDS)
        } else {
            param.takes
        };
        match kind {
            Takes::Word(choices) if !choices.is_empty() => self.dice.pick(choices).into(),
            Takes::Rows => self.expression(depth.min(1)),
            Takes::Column => self.dice.pick(COLUMNS).into(),
            Takes::Formula => self.formula(),
            Takes::Model => self.model(depth),
            Takes::Table => self.dice.pick(TABLES).into(),
            _ => self.dice.pick(VALUES).into(),
        }
    }

    fn model(&mut self, depth: usize) -> String {
        if depth == 0 || self.dice.one_in(4) {
            self.dice.pick(MODELS).into()
        } else {
            self.call_one_of(ESTIMATORS, depth - 1)
        }
    }

    fn formula(&mut self) -> String {
        let response = self.dice.pick(RESPONSES);
        let absorbed = if self.dice.one_in(6) {
            self.dice.pick(ABSORBED)
        } else {
            ""
        };
        format!("{response} ~ {}{absorbed}", self.terms(DEPTH))
    }

    fn terms(&mut self, depth: usize) -> String {
        // Only the last arm uses up depth.
        let outcomes = if depth == 0 { 9 } else { 16 };
        match self.dice.below(outcomes) {
            0..=5 => self.dice.pick(&COLUMNS[..ORDINARY_COLUMNS]).into(),
            6 => format!("I({})", self.expression(1)),
            7 => self.dice.pick(TERMS).into(),
            8 => {
                let function = self.dice.pick(&TERM_FUNCTIONS.each_ref());
                self.call(&function.signature, 0)
            }
            _ => {
                let left = self.terms(depth - 1);
                let operator = self.dice.pick(TERM_OPERATORS);
                let right = self.terms(depth - 1);
                format!("{left} {operator} {right}")
            }
        }
    }

    fn expression(&mut self, depth: usize) -> String {
        // Only the last two arms use up depth.
        let outcomes = if depth == 0 { 4 } else { 8 };
        match self.dice.below(outcomes) {
            0..=2 => self.dice.pick(COLUMNS).into(),
            3 => self.dice.pick(VALUES).into(),
            4 | 5 => {
                let operator = self.dice.pick(OPERATORS);
                let left = self.expression(depth - 1);
                let right = self.expression(depth - 1);
                format!("({left} {operator} {right})")
            }
            _ => {
                let functions: Vec<_> = rgs::expr::functions::all().collect();
                let function = self.dice.pick(&functions);
                self.call(&function.signature, depth - 1)
            }
        }
    }
}
