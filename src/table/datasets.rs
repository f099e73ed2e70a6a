//! The data that `load NAME` knows.

use super::download;
use super::files::{Bytes, atomically, read_file};
use super::frame::Table;
use super::read::{self, Loaded, Options};
use crate::context::Context;
use crate::error::Result;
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

pub const DATASETS: [Dataset; 5] = [
    Dataset {
        name: "advertising",
        about: "Sales and three budgets in 200 markets; downloaded once",
        origin: Origin::Advertising,
        is_simulated: false,
    },
    Dataset {
        name: "advertising_sim",
        about: "200 markets simulated from the published Advertising fit",
        origin: Origin::Bundled(include_str!("../../datasets/advertising_sim.csv")),
        is_simulated: true,
    },
    Dataset {
        name: "auto",
        about: "Fuel use and engines of 392 cars",
        origin: Origin::Bundled(include_str!("../../datasets/auto.csv")),
        is_simulated: false,
    },
    Dataset {
        name: "credit",
        about: "Card balances of 400 customers",
        origin: Origin::Bundled(include_str!("../../datasets/credit.csv")),
        is_simulated: false,
    },
    Dataset {
        name: "hitters",
        about: "Salaries and records of 322 baseball players",
        origin: Origin::Bundled(include_str!("../../datasets/hitters.csv")),
        is_simulated: false,
    },
];

pub fn find(name: &str) -> Option<&'static Dataset> {
    DATASETS
        .iter()
        .find(|dataset| dataset.name.eq_ignore_ascii_case(name))
}

impl Dataset {
    /// The table, and the bytes that it was read from.
    pub fn load(&self, context: &Context) -> Result<(Loaded, Bytes)> {
        let (mut loaded, bytes) = match self.origin {
            Origin::Bundled(csv) => {
                let bytes = Bytes::from_static(csv.as_bytes());
                (read::parse(&bytes, &Options::default(), context)?, bytes)
            }
            Origin::Advertising => advertising(context)?,
        };
        loaded.table = loaded.table.simulated(self.is_simulated).renamed(self.name);
        Ok((loaded, bytes))
    }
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
const ADVERTISING_COLUMNS: [&str; 4] = ["TV", "Radio", "Newspaper", "Sales"];
const ADVERTISING_ROWS: usize = 200;
const ADVERTISING_TOTAL_SALES: f64 = 2804.5;
/// Far above the rounding of the sum, and far below the 0.1 to which Sales are given.
const TOTAL_SALES_TOLERANCE: f64 = 1e-6;

/// From the user's own copy, or else the cache, or else the authors' site.
fn advertising(context: &Context) -> Result<(Loaded, Bytes)> {
    if let Some(path) = users_advertising_file() {
        let bytes = read_file(&path)?;
        let loaded =
            parse_advertising(&bytes, context).map_err(|error| error.within(path.display()))?;
        return Ok((loaded, bytes));
    }
    let cache = home().map(|home| home.join("advertising.csv"));
    if let Some(path) = &cache
        && let Ok(bytes) = read_file(path)
        && let Ok(loaded) = parse_advertising(&bytes, context)
    {
        return Ok((loaded, bytes));
    }
    let bytes = download_advertising(context)?;
    let mut loaded = parse_advertising(&bytes, context)?;
    let notes = &mut loaded.notes;
    notes.push("downloaded from the authors' site".into());
    if let Some(path) = &cache
        && let Err(cause) = store(path, &bytes, context)
    {
        notes.push(format!("not kept for next time: {cause}"));
    }
    Ok((loaded, bytes))
}

fn users_advertising_file() -> Option<PathBuf> {
    let folder = PathBuf::from(std::env::var_os("RGS_DATA")?);
    ["advertising.csv", "Advertising.csv"]
        .into_iter()
        .map(|name| folder.join(name))
        .find(|path| path.is_file())
}

fn download_advertising(context: &Context) -> Result<Bytes> {
    let url = std::env::var("RGS_ADVERTISING_URL").unwrap_or_else(|_| ADVERTISING_URL.to_owned());
    match download::get(&url, context) {
        Ok(bytes) => Ok(bytes.into()),
        Err(error) => Err(error.hint(format!(
            "save {ADVERTISING_URL} as advertising.csv in a folder and set RGS_DATA to that \
             folder, or use the simulated data: load advertising_sim"
        ))),
    }
}

fn store(path: &Path, bytes: &[u8], context: &Context) -> Result<()> {
    std::fs::create_dir_all(path.parent().unwrap_or(path))?;
    atomically(path, |out| Ok(out.write_all(bytes)?), context)
}

/// The book's four columns, if the bytes are the book's data.
fn parse_advertising(bytes: &Bytes, context: &Context) -> Result<Loaded> {
    let found = read::parse(bytes, &Options::default(), context)?.table;
    let mut columns = Vec::new();
    for name in ADVERTISING_COLUMNS {
        columns.push((name, found.require(name)?));
    }
    let table = Table::new(columns)?;
    let total: f64 = table.require("Sales")?.values().iter().sum();
    let is_the_books = table.height() == ADVERTISING_ROWS
        && (total - ADVERTISING_TOTAL_SALES).abs() <= TOTAL_SALES_TOLERANCE;
    if !is_the_books {
        refuse!("this is not the book's Advertising data, which has {ADVERTISING_ROWS} rows and \
                 Sales summing to {ADVERTISING_TOTAL_SALES}";
            "a variant with other Sales circulates; load that one by its file name");
    }
    Ok(Loaded {
        table,
        notes: Vec::new(),
    })
}
