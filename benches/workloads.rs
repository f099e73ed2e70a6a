//! Times the binary on simulated data, and prints a Markdown table.
//!
//!     cargo bench --bench workloads                    every workload
//!     cargo bench --bench workloads -- tall lasso      some of them
//!     cargo bench --bench workloads -- --peers         beside the fastest peer of each
//!
//! `peers.py` says what the peers need.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

/// The fastest of this many runs counts, since other work on the machine only ever adds time.
const RUNS: usize = 3;
const SCANNED_COPIES: usize = 20;

#[derive(Clone, Copy)]
enum Data {
    Markets,
    Linear { rows: usize, columns: usize },
    Binary { rows: usize, columns: usize },
    Grouped { rows: usize, levels: usize },
    Panel { rows: usize, units: usize },
    Movers { rows: usize },
    Crossed { rows: usize },
    Curved { rows: usize },
}

impl Data {
    /// Statements that make it the current table.
    fn script(self) -> String {
        match self {
            Self::Markets => "load advertising_sim".into(),
            Self::Linear { rows, columns } => {
                let predictors = predictors(rows, columns);
                // With fewer rows than columns, only a few effects can be found.
                let with_effects = if columns > rows { 30 } else { columns };
                let effects: String = (1..=with_effects)
                    .step_by(3)
                    .map(|j| format!(" + normal(1) * x{j}"))
                    .collect();
                format!("{predictors}; derive y = round(normal(n){effects}, 6)")
            }
            Self::Binary { rows, columns } => format!(
                "{}; derive y = ifelse(uniform(n) < 1 / (1 + exp(-y / 2)), 1, 0)",
                Self::Linear { rows, columns }.script()
            ),
            Self::Grouped { rows, levels } => format!(
                "{}; k = ceil(uniform(n, max={levels}))
                 derive g = cut(k, {levels}), y = round(x1 - x4 + sin(k) + normal(n), 6)",
                predictors(rows, 5)
            ),
            Self::Panel { rows, units } => format!(
                "{}; derive id = ceil(uniform(n, max={units}))",
                predictors(rows, 2)
            ),
            // Ten years of each worker, who changes firm in one year of ten, and to a near one.
            Self::Movers { rows } => format!(
                "{}; derive id = ceil(row() / 10), year = row() % 10
                 derive step = ifelse(uniform(n) < 0.1, round(uniform(n, -5, 5)), 0)
                 derive firm = ceil(id / 20) + cumsum(step), by=id
                 derive y = round(x1 + sin(id) + cos(firm) + normal(n), 6)",
                predictors(rows, 3)
            ),
            Self::Crossed { rows } => format!(
                "{}; derive g = ceil(uniform(n, max=5000)), h = ceil(uniform(n, max=200))
                 derive y = round(x1 + sin(g) + cos(3 * g) * x1 / 2 + sin(h) + normal(n), 6)",
                predictors(rows, 3)
            ),
            Self::Curved { rows } => format!(
                "{}; derive y = round(3 * sin(x1) + x2 * x3 + normal(n, sd=0.5), 6)",
                predictors(rows, 8)
            ),
        }
    }

    /// A CSV file, which is written once and kept.
    fn file(self) -> PathBuf {
        let name = match self {
            Self::Markets => "markets".into(),
            Self::Linear { rows, columns } => format!("linear-{rows}-{columns}"),
            Self::Binary { rows, columns } => format!("binary-{rows}-{columns}"),
            Self::Grouped { rows, levels } => format!("grouped-{rows}-{levels}"),
            Self::Panel { rows, units } => format!("panel-{rows}-{units}"),
            Self::Movers { rows } => format!("movers-{rows}"),
            Self::Crossed { rows } => format!("crossed-{rows}"),
            Self::Curved { rows } => format!("curved-{rows}"),
        };
        let path = Path::new(env!("CARGO_TARGET_TMPDIR"))
            .join(name)
            .with_extension("csv");
        if !path.exists() {
            // With thousands of columns it is too long for an argument.
            let script = path.with_extension("rgs");
            std::fs::write(&script, format!("{}; save {path:?}", self.script())).expect("a script");
            output(rgs().arg(script));
        }
        path
    }
}

/// A folder beside the file, which is written once and kept.
fn parquet_copies(file: &Path) -> PathBuf {
    let folder = file.with_extension("parts");
    let part = |number: usize| folder.join(format!("{number:02}.parquet"));
    if !part(SCANNED_COPIES).exists() {
        std::fs::create_dir_all(&folder).expect("a folder");
        output(rgs().args(["-e", &format!("load {file:?}; save {:?}", part(1))]));
        for number in 2..=SCANNED_COPIES {
            std::fs::copy(part(1), part(number)).expect("a copy");
        }
    }
    folder
}

/// Statements that make a table of correlated columns x1, x2, …
fn predictors(rows: usize, columns: usize) -> String {
    let definitions: Vec<String> = (1..=columns)
        .map(|j| format!("x{j}=round(normal(n) + shared, 6)"))
        .collect();
    let definitions = definitions.join(", ");
    format!("n = {rows}; shared = normal(n, sd=0.5); use table({definitions})")
}

const TALL: Data = Data::Linear {
    rows: 1_000_000,
    columns: 20,
};
const WIDE: Data = Data::Linear {
    rows: 100_000,
    columns: 200,
};
const PICK: Data = Data::Linear {
    rows: 100_000,
    columns: 30,
};
const FEW_ROWS: Data = Data::Linear {
    rows: 200,
    columns: 500,
};
const FLAT: Data = Data::Linear {
    rows: 500,
    columns: 5000,
};
const MANY_LEVELS: Data = Data::Grouped {
    rows: 100_000,
    levels: 5000,
};
const GROUPED: Data = Data::Grouped {
    rows: 1_000_000,
    levels: 500,
};
const PANEL: Data = Data::Panel {
    rows: 1_000_000,
    units: 100_000,
};
const BINARY_TALL: Data = Data::Binary {
    rows: 1_000_000,
    columns: 20,
};
const BINARY: Data = Data::Binary {
    rows: 100_000,
    columns: 30,
};
const BINARY_SMALL: Data = Data::Binary {
    rows: 50_000,
    columns: 8,
};
const CURVED_TALL: Data = Data::Curved { rows: 1_000_000 };
const CURVED: Data = Data::Curved { rows: 100_000 };
const CURVED_SMALL: Data = Data::Curved { rows: 10_000 };

#[derive(Clone, Copy)]
enum Timing {
    WholeProcess,
    /// From when the table is in memory.
    Statement,
    /// The whole process, on `SCANNED_COPIES` Parquet files of the table.
    Scanned,
}

struct Workload {
    name: &'static str,
    data: Data,
    statement: &'static str,
    timing: Timing,
}

const fn workload(name: &'static str, data: Data, statement: &'static str) -> Workload {
    Workload {
        name,
        data,
        statement,
        timing: Timing::Statement,
    }
}

const fn whole_process(name: &'static str, data: Data, statement: &'static str) -> Workload {
    Workload {
        timing: Timing::WholeProcess,
        ..workload(name, data, statement)
    }
}

const fn scanned(name: &'static str, data: Data, statement: &'static str) -> Workload {
    Workload {
        timing: Timing::Scanned,
        ..workload(name, data, statement)
    }
}

const WORKLOADS: &[Workload] = &[
    whole_process(
        "start",
        Data::Markets,
        "Sales ~ TV * Radio + poly(Newspaper, 2)",
    ),
    whole_process("csv", TALL, "y ~ ."),
    workload("tall", TALL, "m = y ~ ."),
    workload("terms", TALL, "m = y ~ . - x3 + x1:x2 + poly(x3, 2)"),
    workload("weights", TALL, "m = ols y ~ ., weights=1 + abs(x1)"),
    workload("missing", TALL, "m = y ~ . - x1 + ifelse(x1 > 2, NA, x1)"),
    workload("wide", WIDE, "m = y ~ ."),
    workload("factor", GROUPED, "m = y ~ ."),
    workload("levels", MANY_LEVELS, "m = y ~ .; s = m.coef.se"),
    workload(
        "groups",
        PANEL,
        "d = derive z = x1 - mean(x1), l = lag(x2), by=id",
    ),
    workload("lasso", WIDE, "m = lasso y ~ ., folds=row() % 10"),
    workload("lasso_flat", FLAT, "m = lasso y ~ ., folds=row() % 10"),
    workload("select_flat", FEW_ROWS, "m = select y ~ ., by=bic, size=5"),
    workload("select", PICK, "m = select y ~ ., folds=row() % 10"),
    workload("subsets", PICK, "m = select y ~ ., method=best, by=bic"),
    workload(
        "svr",
        CURVED_SMALL,
        "m = svr y ~ ., C=1, epsilon=0.1; s = score(m)",
    ),
    workload("knn", CURVED, "m = knn y ~ ., k=10; s = score(m)"),
    workload(
        "tree",
        CURVED,
        "m = tree y ~ ., depth=12, prune=0; s = score(m)",
    ),
    workload("logit", BINARY_TALL, "m = logit y ~ ."),
    workload("effects", BINARY_SMALL, "e = effects logit(y ~ .)"),
    workload(
        "lasso_logit",
        BINARY,
        "m = lasso y ~ ., family=binomial, folds=row() % 10",
    ),
    workload("quantreg", TALL, "m = quantreg y ~ ., tau=0.75"),
    workload(
        "gam",
        CURVED_TALL,
        "m = gam y ~ s(x1) + s(x2) + s(x3) + s(x4)",
    ),
    workload("forest", CURVED, "m = forest y ~ ., trees=100, features=3"),
    workload("boost", CURVED_TALL, "m = boost y ~ ., trees=200"),
    workload(
        "absorb",
        Data::Movers { rows: 1_000_000 },
        "m = ols y ~ x1 + x2 + x3 | id + firm + year, cluster=id",
    ),
    workload(
        "mixed",
        Data::Crossed { rows: 200_000 },
        "m = mixed y ~ x1 + x2 + x3 + (x1 | g) + (1 | h)",
    ),
    scanned("scan_fit", TALL, "m = y ~ ."),
    scanned("scan_summary", TALL, "y ~ ."),
    scanned("scan_logit", BINARY_TALL, "logit y ~ ."),
    scanned("scan_lasso", TALL, "lasso y ~ ."),
    scanned("scan_describe", TALL, "describe"),
];

struct Peer {
    name: String,
    seconds: f64,
}

impl Workload {
    fn best_seconds(&self, file: &Path) -> f64 {
        let times = (0..RUNS).map(|_| self.seconds(file));
        times.fold(f64::INFINITY, f64::min)
    }

    fn seconds(&self, file: &Path) -> f64 {
        let run = |script: &str| output(rgs().arg("--data").arg(file).args(["-e", script]));
        match self.timing {
            Timing::WholeProcess => {
                let began = Instant::now();
                run(self.statement);
                began.elapsed().as_secs_f64()
            }
            Timing::Statement => {
                let script = format!("began = clock(); {}; clock() - began", self.statement);
                run(&script).parse().expect("a time")
            }
            Timing::Scanned => {
                let script = format!("scan {:?}; {}", parquet_copies(file), self.statement);
                let began = Instant::now();
                output(rgs().args(["-e", &script]));
                began.elapsed().as_secs_f64()
            }
        }
    }

    /// `None` where the workload has no peer.
    fn time_peer(&self, file: &Path) -> Option<Peer> {
        let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/peers.py");
        let answer = output(Command::new("python3").arg(script).arg(self.name).arg(file));
        let (name, seconds) = answer.split_once('\t')?;
        Some(Peer {
            name: name.into(),
            seconds: seconds.parse().expect("a time"),
        })
    }

    fn table_row(&self, with_peer: bool) -> String {
        let name = self.name;
        let file = self.data.file();
        let seconds = self.best_seconds(&file);
        if with_peer && let Some(peer) = self.time_peer(&file) {
            let ratio = peer.seconds / seconds;
            let peer = format!("{} | {:.3}", peer.name, peer.seconds);
            format!("| `{name}` | {seconds:.4} | {peer} | {ratio:.1}× |")
        } else {
            format!("| `{name}` | {seconds:.4} | | | |")
        }
    }
}

fn rgs() -> Command {
    Command::new(env!("CARGO_BIN_EXE_rgs"))
}

/// What a command prints. It must succeed.
fn output(command: &mut Command) -> String {
    let done = command
        .output()
        .unwrap_or_else(|cause| panic!("{command:?}: {cause}"));
    let complaint = String::from_utf8_lossy(&done.stderr);
    assert!(done.status.success(), "{command:?}: {complaint}");
    String::from_utf8_lossy(&done.stdout).trim().into()
}

fn main() {
    let (flags, chosen): (Vec<String>, Vec<String>) = std::env::args()
        .skip(1)
        .partition(|word| word.starts_with('-'));
    let with_peers = flags.iter().any(|flag| flag == "--peers");
    println!("| Workload | rgs, s | Peer | Peer, s | Ratio |");
    println!("|---|--:|---|--:|--:|");
    for workload in WORKLOADS {
        if chosen.is_empty() || chosen.iter().any(|name| name == workload.name) {
            println!("{}", workload.table_row(with_peers));
        }
    }
}
