//! The data that `load NAME` knows.

use crate::context::Context;
use crate::error::{Error, ErrorKind, Result};
use crate::table::Table;
use crate::table::Vector;
use crate::table::confinement::Download;
use crate::table::download;
use crate::table::files::{Bytes, read_file};
use crate::table::folders;
use crate::table::read::{self, Input, Loaded, Options};
use crate::table::replace::{atomically, create_folder};
use std::path::{Path, PathBuf};

pub struct Dataset {
    pub name: &'static str,
    pub about: &'static str,
    origin: Origin,
    is_simulated: bool,
}

enum Origin {
    /// CSV that is part of the program.
    Bundled(&'static str),
    /// The book's Advertising data, which may not be redistributed.
    Advertising,
}

/// One of the book's data sets, in `datasets/`.
macro_rules! from_the_book {
    ($name:literal, $about:literal) => {
        Dataset {
            name: $name,
            about: $about,
            origin: Origin::Bundled(include_str!(concat!("../datasets/", $name, ".csv"))),
            is_simulated: false,
        }
    };
}

pub const DATASETS: [Dataset; 15] = [
    Dataset {
        name: "advertising",
        about: "Sales and three budgets in 200 markets; downloaded once",
        origin: Origin::Advertising,
        is_simulated: false,
    },
    Dataset {
        name: "advertising_sim",
        about: "200 markets simulated from the published Advertising fit",
        origin: Origin::Bundled(include_str!("../datasets/advertising_sim.csv")),
        is_simulated: true,
    },
    from_the_book!("auto", "Fuel use and engines of 392 cars"),
    from_the_book!(
        "bikeshare",
        "Bicycles hired in Washington in each of 8,645 hours of 2011"
    ),
    from_the_book!("boston", "House values in 506 districts of Boston"),
    from_the_book!(
        "carseats",
        "Simulated sales of child car seats in 400 shops"
    ),
    from_the_book!(
        "college",
        "Applications, costs and graduation at 777 US colleges"
    ),
    from_the_book!("credit", "Card balances of 400 customers"),
    from_the_book!(
        "default",
        "Whether 10,000 simulated customers defaulted on their cards"
    ),
    from_the_book!("hitters", "Salaries and records of 322 baseball players"),
    from_the_book!(
        "oj",
        "Which of two orange juices was bought, in 1,070 purchases"
    ),
    from_the_book!("portfolio", "100 simulated returns of two assets"),
    from_the_book!("smarket", "Daily returns of the S&P 500, 2001 to 2005"),
    from_the_book!("wage", "Wages, age and education of 3,000 men"),
    from_the_book!("weekly", "Weekly returns of the S&P 500, 1990 to 2010"),
];

/// Typed bare, these mean the built-in data even beside a file of that name. The list cannot grow:
/// a script that loads its own file by a bare name would get other data.
const RESERVED_NAMES: [&str; 5] = [
    "advertising",
    "advertising_sim",
    "auto",
    "credit",
    "hitters",
];

pub fn find(name: &str) -> Option<&'static Dataset> {
    DATASETS
        .iter()
        .find(|dataset| dataset.name.eq_ignore_ascii_case(name))
}

impl Dataset {
    /// Whether it is part of the program, and so the same on every computer.
    pub fn is_bundled(&self) -> bool {
        matches!(self.origin, Origin::Bundled(_))
    }

    /// Its columns' names alone, if it is bundled.
    pub fn without_rows(&self) -> Option<Table> {
        let Origin::Bundled(csv) = self.origin else {
            return None;
        };
        let names = csv.lines().next()?.split(',');
        let table = Table::new(names.map(|name| (name, Vector::numbers([])))).ok()?;
        Some(table.renamed(self.name))
    }

    /// Whether the user's own file or folder at `path` is meant instead. A bare name never means the
    /// folder, which is as likely to hold the user's work on these data.
    pub fn is_hidden_by(&self, path: &Path, is_bare_word: bool) -> bool {
        if RESERVED_NAMES.contains(&self.name) {
            !is_bare_word && folders::is_file(path)
        } else {
            folders::is_file(path) || (!is_bare_word && folders::is_folder(path))
        }
    }

    /// The table, and the bytes that it was read from.
    pub fn load(&self, context: &Context) -> Result<(Loaded, Bytes)> {
        let (mut loaded, bytes) = match self.origin {
            Origin::Bundled(csv) => {
                let bytes = Bytes::from_static(csv.as_bytes());
                (parse(&bytes, context)?, bytes)
            }
            Origin::Advertising => advertising(context)?,
        };
        loaded.table = loaded.table.simulated(self.is_simulated).renamed(self.name);
        Ok((loaded, bytes))
    }
}

fn parse(bytes: &Bytes, context: &Context) -> Result<Loaded> {
    let unpacked = read::unpack(Input::Memory(bytes.clone()), "", context)?;
    read::parse(&unpacked, &Options::default(), context)
}

/// Where the cache and the prompt's history are kept.
pub fn home() -> Option<PathBuf> {
    if let Some(folder) = std::env::var_os("RGS_HOME") {
        return Some(folder.into());
    }
    let folders = directories::ProjectDirs::from("", "", "rgs")?;
    Some(folders.data_local_dir().to_owned())
}

const ADVERTISING_URL: &str = "https://www.statlearning.com/s/Advertising.csv";
const ADVERTISING_ROWS: usize = 200;
/// Each column's name, its sum, and the sum of its products with Sales, which changes when values
/// move to other rows. Sales is first, because a variant with other Sales circulates.
const ADVERTISING_FACTS: [(&str, f64, f64); 4] = [
    ("Sales", 2804.5, 44743.25),
    ("TV", 29408.5, 482108.34),
    ("Radio", 4652.8, 74126.39),
    ("Newspaper", 6110.8, 90851.03),
];
const ADVERTISING_COLUMNS: [&str; 4] = ["TV", "Radio", "Newspaper", "Sales"];
/// Far above the rounding of the sums, and far below the 0.01 to which the products are exact.
const FACT_TOLERANCE: f64 = 1e-5;

/// From the user's own copy, or else the cache, or else the authors' site.
fn advertising(context: &Context) -> Result<(Loaded, Bytes)> {
    if let Some(path) = users_advertising_file() {
        let bytes = read_file(&path)?;
        let table =
            parse_advertising(&bytes, context).map_err(|error| error.within(path.display()))?;
        let notes = vec![format!("read from {} (RGS_DATA)", path.display())];
        return Ok((Loaded { table, notes }, bytes));
    }
    let cache = advertising_cache();
    if let Some(path) = &cache
        && let Ok(bytes) = read_file(path)
        && let Ok(table) = parse_advertising(&bytes, context)
    {
        let notes = vec![format!("read from the cache, {}", path.display())];
        return Ok((Loaded { table, notes }, bytes));
    }
    let Download { bytes, host } = download_advertising(context)?;
    let bytes = Bytes::from(bytes);
    let table = parse_advertising(&bytes, context).map_err(|error| error.within(&host))?;
    let mut notes = vec![format!("downloaded from {host}")];
    if let Some(path) = &cache
        && let Err(cause) = store(path, &bytes, context)
    {
        notes.push(format!("not kept for next time: {cause}"));
    }
    Ok((Loaded { table, notes }, bytes))
}

/// The files that built-in data may come from.
pub fn files() -> impl Iterator<Item = PathBuf> {
    users_advertising_file()
        .into_iter()
        .chain(advertising_cache())
}

fn advertising_cache() -> Option<PathBuf> {
    Some(home()?.join("advertising.csv"))
}

fn users_advertising_file() -> Option<PathBuf> {
    let folder = PathBuf::from(std::env::var_os("RGS_DATA")?);
    ["advertising.csv", "Advertising.csv"]
        .into_iter()
        .map(|name| folder.join(name))
        .find(|path| folders::is_file(path))
}

fn download_advertising(context: &Context) -> Result<Download> {
    let url = std::env::var("RGS_ADVERTISING_URL").unwrap_or_else(|_| ADVERTISING_URL.to_owned());
    match download::get(&url, context) {
        Err(error) if error.kind == ErrorKind::Failure => Err(error.hint(format!(
            "save {ADVERTISING_URL} as advertising.csv in a folder and set RGS_DATA to that \
             folder, or use the simulated data: load advertising_sim"
        ))),
        outcome => outcome,
    }
}

fn store(path: &Path, bytes: &[u8], context: &Context) -> Result<()> {
    create_folder(path.parent().unwrap_or(path))?;
    atomically(path, |out| Ok(out.write_all(bytes)?), context)
}

/// The book's four columns, if the bytes are the book's data.
fn parse_advertising(bytes: &Bytes, context: &Context) -> Result<Table> {
    let found = parse(bytes, context)?.table;
    let mut columns = Vec::new();
    for name in ADVERTISING_COLUMNS {
        columns.push((name, found.require(name)?));
    }
    let table = Table::new(columns)?;
    if table.height() != ADVERTISING_ROWS {
        return Err(not_the_books(&format!("has {ADVERTISING_ROWS} rows")));
    }
    let sales = table.require("Sales")?;
    let is_near = |found: f64, fact: f64| (found - fact).abs() <= FACT_TOLERANCE;
    for (name, sum, sum_of_products) in ADVERTISING_FACTS {
        let column = table.require(name)?;
        if !is_near(column.values().iter().sum(), sum) {
            return Err(not_the_books(&format!("has {name} summing to {sum}")));
        }
        let pairs = column.values().iter().zip(sales.values());
        if !is_near(pairs.map(|(x, y)| x * y).sum(), sum_of_products) {
            return Err(not_the_books(&format!(
                "has other rows of {name} and Sales"
            )));
        }
    }
    Ok(table)
}

fn not_the_books(fact: &str) -> Error {
    error!("this is not the book's Advertising data, which {fact}";
        "variants of it circulate; load such a one by its file name")
}
