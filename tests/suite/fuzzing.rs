//! Made-up statements and damaged files must give a result or an error, never a fault.
//!
//! The cases are seeded and few. For a long run, `RGS_FUZZ_CASES=1000000 RGS_FUZZ_SEED=2 cargo test --release fuzzing`.

use crate::support::{Desk, explain};
use rgs::expr::signature::{Form, Param, Signature, Takes};
use rgs::numeric::random::Random;
use rgs::syntax::tokens::tokens;

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

struct Dice(Random);

impl Dice {
    fn new() -> Self {
        Self(Random::new(setting("RGS_FUZZ_SEED", 1)))
    }

    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.0.below(options.len())]
    }

    fn one_in(&mut self, count: usize) -> bool {
        self.0.below(count) == 0
    }
}

const SETUP: &str = r#"
    t = table(x=normal(24), z=seq(1, 24), y=x + z + normal(24), g=cut(uniform(24), 3), b=x > 0, k=7, u=ifelse(z % 5 == 0, NA, x),
              d=date("2024-01-01") + z, huge=z * 1e150, n=floor(z / 5), none=NA)
    use t; m = y ~ x + g; r = tree y ~ x + z; p = pca x, y, z; l = lasso y ~ x + z; s = select y ~ x + z; v = [3, 1, 2]"#;
const COLUMNS: [&str; 16] = [
    "x", "x", "x", "z", "z", "y", "y", "g", "g", "b", "n", "k", "u", "d", "huge", "none",
];
const VALUES: [&str; 24] = [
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

struct Writer {
    dice: Dice,
    /// Without those that reach outside the session.
    signatures: Vec<&'static Signature>,
}

impl Writer {
    fn expression(&mut self, depth: usize) -> String {
        match self.dice.0.below(if depth == 0 { 4 } else { 8 }) {
            0..=2 => self.dice.pick(&COLUMNS).into(),
            3 => self.dice.pick(&VALUES).into(),
            4 | 5 => {
                let operator = self
                    .dice
                    .pick(&["+", "-", "*", "/", "^", "%", ">", "==", "in", "and"]);
                format!(
                    "({} {operator} {})",
                    self.expression(depth - 1),
                    self.expression(depth - 1)
                )
            }
            _ => {
                let function = self
                    .dice
                    .pick(&rgs::expr::functions::all().collect::<Vec<_>>());
                self.call(&function.signature, depth - 1)
            }
        }
    }

    fn term(&mut self, depth: usize) -> String {
        match self.dice.0.below(if depth == 0 { 9 } else { 16 }) {
            0..=5 => self.dice.pick(&COLUMNS[..11]).into(),
            6 => format!("I({})", self.expression(1)),
            7 => self
                .dice
                .pick(&[
                    "poly(x, 2)",
                    "poly(x, z, degree=3, raw=true)",
                    "ns(n, 3)",
                    "bs(x, 5)",
                    "C(z)",
                    "C(n, Sum)",
                    "offset(x)",
                    "lag(x)",
                    "log(z)",
                    "0",
                    "1",
                ])
                .into(),
            8 => {
                let entry = self
                    .dice
                    .pick(&rgs::formula::transforms::TERM_FUNCTIONS.each_ref());
                self.call(&entry.signature, 0)
            }
            _ => format!(
                "{} {} {}",
                self.term(depth - 1),
                self.dice.pick(&["+", "+", "+", "*", ":", "-", "/"]),
                self.term(depth - 1)
            ),
        }
    }

    fn formula(&mut self) -> String {
        format!(
            "{} ~ {}",
            self.dice.pick(&[
                "y", "y", "y", "y", "log(z)", "b", "n", "u", "k", "g", "d", "huge", "scale(y)", ""
            ]),
            self.term(2)
        )
    }

    fn named_call(&mut self, names: &[&str], depth: usize) -> String {
        let name = self.dice.pick(names);
        self.call(
            self.signatures
                .iter()
                .find(|signature| signature.name == name)
                .unwrap(),
            depth,
        )
    }

    fn argument(&mut self, param: &Param, depth: usize) -> String {
        let takes = if self.dice.one_in(25) {
            self.dice.pick(&[
                Takes::Value,
                Takes::Rows,
                Takes::Formula,
                Takes::Model,
                Takes::Table,
            ])
        } else {
            param.takes
        };
        let takes = if takes == Takes::Unevaluated {
            self.dice
                .pick(&[Takes::Rows, Takes::Formula, Takes::Model, Takes::Model])
        } else {
            takes
        };
        match takes {
            Takes::Word(choices) if !choices.is_empty() => self.dice.pick(choices).into(),
            Takes::Rows => self.expression(depth.min(1)),
            Takes::Column => self.dice.pick(&COLUMNS).into(),
            Takes::Formula => self.formula(),
            Takes::Model if depth > 0 && !self.dice.one_in(4) => self.named_call(
                &[
                    "ols",
                    "ols",
                    "ols",
                    "select",
                    "polyorder",
                    "ridge",
                    "lasso",
                    "enet",
                    "pcr",
                    "svr",
                    "knn",
                    "tree",
                    "huber",
                    "logit",
                    "poisson",
                    "pca",
                ],
                depth - 1,
            ),
            Takes::Model => self.dice.pick(&["m", "m", "r", "p", "l", "s"]).into(),
            Takes::Table => self
                .dice
                .pick(&[
                    "t",
                    "t",
                    "head(0)",
                    "head(1)",
                    "head(2)",
                    "head(5)",
                    "table()",
                    "table(x=\"a\", g=1)",
                    "sample(replace=true)",
                ])
                .into(),
            _ => self.dice.pick(&VALUES).into(),
        }
    }

    fn call(&mut self, signature: &'static Signature, depth: usize) -> String {
        let mut arguments = Vec::new();
        for param in signature
            .params
            .iter()
            .filter(|param| param.takes != Takes::Path)
        {
            let times = match param.form {
                Form::Required => 1,
                Form::Optional => usize::from(!self.dice.one_in(6)),
                Form::Named => usize::from(self.dice.one_in(signature.params.len() + 1)),
                Form::Many | Form::Pairs => self.dice.pick(&[0, 1, 1, 1, 2, 2]),
            };
            for _ in 0..times {
                let name = match param.form {
                    Form::Named => format!("{}=", param.name),
                    Form::Pairs => format!("{}=", self.dice.pick(&["k", "x", "lambda", "new"])),
                    _ => String::new(),
                };
                arguments.push(name + &self.argument(param, depth));
            }
        }
        format!("{}({})", signature.name, arguments.join(", "))
    }

    fn statement(&mut self) -> String {
        let signature = self.dice.pick(&self.signatures.clone());
        let mut text = if self.dice.one_in(6) {
            self.named_call(&["plot", "explain", "check", "cv", "predict"], 2)
        } else {
            self.call(signature, 2)
        };
        if self.dice.one_in(12) {
            let at = text.floor_char_boundary(self.dice.0.below(text.len()));
            text.insert_str(
                at,
                self.dice.pick(&[
                    "(", ")", "[1]", ".", ",", " ", "\n", "=", "~", "\"", "-", "{", "é",
                ]),
            );
        }
        text
    }
}

#[track_caller]
fn assert_no_faults(faults: &[String]) {
    assert!(
        faults.is_empty(),
        "{}",
        faults[..faults.len().min(60)].join("\n")
    );
}

fn fault_in(desk: &mut Desk, script: &str) -> Option<String> {
    desk.attempt(script)
        .err()
        .filter(|error| {
            !explain(error).starts_with("error") || error.message.contains("internal fault")
        })
        .map(|error| error.message)
}

#[test]
fn no_statement_faults() {
    let mut desk = Desk::after(SETUP);
    let signatures = desk
        .session
        .signatures()
        .filter(|signature| {
            !["load", "save", "source", "history", "quit"].contains(&signature.name)
        })
        .collect();
    let (mut writer, start) = (
        Writer {
            dice: Dice::new(),
            signatures,
        },
        desk.session.clone(),
    );
    let attempt = |_| {
        let statement = writer.statement();
        desk.session = start.clone();
        fault_in(&mut desk, &statement).map(|fault| format!("{statement}\n    {fault}"))
    };
    assert_no_faults(
        &(0..setting("RGS_FUZZ_CASES", 6000))
            .filter_map(attempt)
            .collect::<Vec<_>>(),
    );
}

#[test]
fn no_garbled_script_faults() {
    let scripts = [
        "for i in v { if i > 1 and not b[i] { print i, \"a\" } else { w = [i, -i]^2 } }",
        "a = repeat 3 { use table(q=normal(5)); table(s=sd(q)) }\nassert nrow(a) == 3, \"three\"",
        "f = log(z) ~ (x + g + n)^2 - x:n + poly(y, 2) / b - 1; f.coef[\"x\"].p; update f, ~ . - g",
        "#' prose {m.r2}\nderive `a b` = ifelse(u in [1, NA], lag(x), x % 2), e = d + 1 # note\nsort -e, g",
        "tune(ols(y ~ poly(x, j)), j=[1, 2], folds=row() % 3).results[2]; test m, 2 * x == Intercept / 3",
        "summarize a = mean(x), by=g; predict m, table(x=[1, 2], g=g[1]), level=0.9; t.x[t.z > 3]; undo",
    ];
    let split = |script: &'static str| -> Vec<&str> {
        let starts: Vec<usize> = tokens(script)
            .map(|token| token.range.start)
            .chain([script.len()])
            .collect();
        starts
            .windows(2)
            .map(|pair| &script[pair[0]..pair[1]])
            .collect()
    };
    let (scripts, mut dice, mut desk) = (scripts.map(split), Dice::new(), Desk::after(SETUP));
    let (words, start) = (scripts.concat(), desk.session.clone());
    let attempt = |_| {
        let mut script = scripts[dice.0.below(scripts.len())].clone();
        for _ in 0..dice.pick(&[1, 1, 1, 2, 4]) {
            let (at, count) = (dice.0.below(script.len()), dice.pick(&[0, 1, 1, 1, 3]));
            let added: Vec<&str> = (0..count).map(|_| dice.pick(&words)).collect();
            script.splice(at..at + dice.0.below(2), added);
        }
        desk.session = start.clone();
        fault_in(&mut desk, &script.concat())
            .map(|fault| format!("{}\n    {fault}", script.concat()))
    };
    assert_no_faults(
        &(0..setting("RGS_FUZZ_CASES", 6000))
            .filter_map(attempt)
            .collect::<Vec<_>>(),
    );
}

#[test]
fn no_file_faults() {
    let mut desk = Desk::after(&format!(
        "{SETUP}; save \"a.csv\"; save \"a.xlsx\"; save \"a.parquet\""
    ));
    let mut seeds: Vec<Vec<u8>> = ["a.csv", "a.xlsx", "a.parquet"]
        .iter()
        .map(|name| std::fs::read(desk.path(name)).unwrap())
        .collect();
    let texts = [
        "",
        "Title\n\nday;price;share\n25/01/2024;\"1.200,50 €\";10%\n;;\n3 Feb 2024 1:05 PM;(9);?\nTotal;1.191,50;\n\nSource: x",
        "\"a\" \"b\"\r\"1\" 2 x\r\"2\" 3 y\r",
        "sep=|\n,a\n1,2\n",
    ];
    seeds.extend(
        texts
            .iter()
            .cycle()
            .take(8)
            .map(|text| text.as_bytes().to_vec()),
    );
    let pieces: [&[u8]; 20] = [
        b",",
        b";",
        b"\t",
        b"\n",
        b"\r",
        b"\"",
        b" ",
        b"\n\n",
        b"-",
        b"1",
        b".",
        b":",
        b"Total",
        b"NA",
        b"\xff\xfe",
        b"\xef\xbb\xbf",
        b"\0",
        b"\xc3\xa9",
        b"1e999",
        b"x\x9c",
    ];
    let mut dice = Dice::new();
    let attempt = |_| {
        let mut bytes = seeds[dice.0.below(seeds.len())].clone();
        for _ in 0..dice.pick(&[1, 1, 2, 5, 25]) {
            let (at, any) = (dice.0.below(bytes.len() + 1), [dice.0.below(256) as u8]);
            let removed = dice.pick(&[0, 0, 1, 1, 4, 60]).min(bytes.len() - at);
            bytes.splice(
                at..at + removed,
                if dice.one_in(3) {
                    &any
                } else {
                    dice.pick(&pieces)
                }
                .iter()
                .copied(),
            );
        }
        desk.write("file", &bytes);
        let options = dice.pick(&[
            "",
            "",
            "",
            "",
            ", header=false",
            ", skip=1",
            ", sep=\";\"",
            ", sep=blank",
            ", decimal=\",\"",
            ", units=true",
            ", na=1",
        ]);
        fault_in(
            &mut desk,
            &format!("load \"file\"{options}; head; describe"),
        )
        .map(|fault| {
            format!(
                "{}{options}\n    {fault}",
                bytes[..bytes.len().min(300)].escape_ascii()
            )
        })
    };
    assert_no_faults(
        &(0..setting("RGS_FUZZ_CASES", 3000))
            .filter_map(attempt)
            .collect::<Vec<_>>(),
    );
}

#[test]
fn what_long_runs_found_stays_fixed() {
    let mut desk = Desk::after(&format!("{SETUP}; save table(a=[1.5, 2.5]), \"a.parquet\""));
    assert!(
        desk.refusal("pca(y, huge * huge, scale=false, data=head(2))")
            .contains("too large to square")
    );
    // A page that claims to hold −1 values.
    let mut bytes = std::fs::read(desk.path("a.parquet")).unwrap();
    let count = bytes
        .windows(3)
        .position(|field| field == [0x2c, 0x15, 4])
        .unwrap()
        + 2;
    bytes[count] = 1;
    desk.write("a.parquet", bytes);
    assert!(
        desk.refusal("load \"a.parquet\"")
            .contains("cannot be read")
    );
}
