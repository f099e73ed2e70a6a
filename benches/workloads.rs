//! Times the binary on simulated data, and prints a Markdown table.
//!
//!     cargo bench                       every workload
//!     cargo bench -- tall lasso         some of them
//!     cargo bench -- --peers            beside the fastest peer of each; `peers.py` says what that needs

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

#[derive(Clone, Copy)]
enum Data {
    Markets,
    Linear { rows: usize, columns: usize },
    Grouped { rows: usize, levels: usize },
    Curved { rows: usize },
}

impl Data {
    fn script(self) -> String {
        let predictors = |rows: usize, columns: usize| {
            let each: Vec<String> = (1..=columns)
                .map(|j| format!("x{j}=round(normal(n) + shared, 6)"))
                .collect();
            format!(
                "n = {rows}; shared = normal(n, sd=0.5); use table({})",
                each.join(", ")
            )
        };
        match self {
            Self::Markets => "load advertising_sim".into(),
            Self::Linear { rows, columns } => {
                let effects: String = (1..=columns)
                    .step_by(3)
                    .map(|j| format!(" + normal(1) * x{j}"))
                    .collect();
                format!(
                    "{}; derive y = round(normal(n){effects}, 6)",
                    predictors(rows, columns)
                )
            }
            Self::Grouped { rows, levels } => format!(
                "{}; k = ceil(uniform(n, max={levels}))
                 derive g = cut(k, {levels}), y = round(x1 - x4 + sin(k) + normal(n), 6)",
                predictors(rows, 5)
            ),
            Self::Curved { rows } => {
                format!(
                    "{}; derive y = round(3 * sin(x1) + x2 * x3 + normal(n, sd=0.5), 6)",
                    predictors(rows, 8)
                )
            }
        }
    }

    fn file(self) -> PathBuf {
        let name = match self {
            Self::Markets => "markets".into(),
            Self::Linear { rows, columns } => format!("linear-{rows}-{columns}"),
            Self::Grouped { rows, levels } => format!("grouped-{rows}-{levels}"),
            Self::Curved { rows } => format!("curved-{rows}"),
        };
        let path = Path::new(env!("CARGO_TARGET_TMPDIR"))
            .join(name)
            .with_extension("csv");
        if !path.exists() {
            output(rgs().args(["-e", &format!("{}; save {path:?}", self.script())]));
        }
        path
    }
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

/// These two are timed as whole processes; the others from when the table is in memory.
const WHOLE: [&str; 2] = ["start", "csv"];

const WORKLOADS: [(&str, Data, &str); 14] = [
    (
        "start",
        Data::Markets,
        "Sales ~ TV * Radio + poly(Newspaper, 2)",
    ),
    ("csv", TALL, "y ~ ."),
    ("tall", TALL, "m = y ~ ."),
    ("terms", TALL, "m = y ~ . - x3 + x1:x2 + poly(x3, 2)"),
    ("weights", TALL, "m = ols y ~ ., weights=1 + abs(x1)"),
    ("missing", TALL, "m = y ~ . - x1 + ifelse(x1 > 2, NA, x1)"),
    ("wide", WIDE, "m = y ~ ."),
    (
        "factor",
        Data::Grouped {
            rows: 1_000_000,
            levels: 500,
        },
        "m = y ~ .",
    ),
    ("lasso", WIDE, "m = lasso y ~ ., folds=row() % 10"),
    ("select", PICK, "m = select y ~ ., folds=row() % 10"),
    ("subsets", PICK, "m = select y ~ ., method=best, by=bic"),
    (
        "svr",
        Data::Curved { rows: 10_000 },
        "m = svr y ~ ., C=1, epsilon=0.1; s = score(m)",
    ),
    (
        "knn",
        Data::Curved { rows: 100_000 },
        "m = knn y ~ ., k=10; s = score(m)",
    ),
    (
        "tree",
        Data::Curved { rows: 100_000 },
        "m = tree y ~ ., depth=12, prune=0; s = score(m)",
    ),
];

fn rgs() -> Command {
    Command::new(env!("CARGO_BIN_EXE_rgs"))
}

fn output(command: &mut Command) -> String {
    let done = command
        .output()
        .unwrap_or_else(|cause| panic!("{command:?}: {cause}"));
    assert!(
        done.status.success(),
        "{command:?}: {}",
        String::from_utf8_lossy(&done.stderr)
    );
    String::from_utf8_lossy(&done.stdout).trim().into()
}

fn seconds(name: &str, file: &Path, statement: &str) -> f64 {
    let whole = WHOLE.contains(&name);
    let script = if whole {
        statement.into()
    } else {
        format!("began = clock(); {statement}; clock() - began")
    };
    let once = |_| {
        let began = Instant::now();
        let shown = output(rgs().arg("--data").arg(file).args(["-e", &script]));
        if whole {
            began.elapsed().as_secs_f64()
        } else {
            shown.parse().expect("a time")
        }
    };
    (0..3).map(once).fold(f64::INFINITY, f64::min)
}

/// The peer's name and time, where the workload has one.
fn peer(name: &str, file: &Path) -> Option<(String, f64)> {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/peers.py");
    let answer = output(Command::new("python3").arg(script).arg(name).arg(file));
    let (peer, time) = answer.split_once('\t')?;
    Some((peer.into(), time.parse().expect("a time")))
}

fn main() {
    let (flags, chosen): (Vec<String>, Vec<String>) = std::env::args()
        .skip(1)
        .partition(|word| word.starts_with('-'));
    let with_peers = flags.iter().any(|flag| flag == "--peers");
    println!("| Workload | rgs, s | Peer | Peer, s | Ratio |\n|---|--:|---|--:|--:|");
    for (name, data, statement) in WORKLOADS {
        if !chosen.is_empty() && !chosen.iter().any(|word| word == name) {
            continue;
        }
        let file = data.file();
        let own = seconds(name, &file, statement);
        match with_peers.then(|| peer(name, &file)).flatten() {
            Some((peer, theirs)) => println!(
                "| `{name}` | {own:.4} | {peer} | {theirs:.3} | {:.1}× |",
                theirs / own
            ),
            None => println!("| `{name}` | {own:.4} | | | |"),
        }
    }
}
