//! The data that `load NAME` knows.

use super::read::{self, Bytes, Loaded, Options};
use super::{Table, download, write};
use crate::error::Result;
use std::path::{Path, PathBuf};

pub struct Dataset {
    pub name: &'static str,
    pub about: &'static str,
    /// `None` for data that may not be redistributed.
    csv: Option<&'static str>,
}

pub const DATASETS: [Dataset; 5] = [
    Dataset {
        name: "advertising",
        about: "Sales and three budgets in 200 markets; downloaded once",
        csv: None,
    },
    Dataset {
        name: "advertising_sim",
        about: "200 markets simulated from the published Advertising fit",
        csv: Some(include_str!("../../datasets/advertising_sim.csv")),
    },
    Dataset {
        name: "auto",
        about: "Fuel use and engines of 392 cars",
        csv: Some(include_str!("../../datasets/auto.csv")),
    },
    Dataset {
        name: "credit",
        about: "Card balances of 400 customers",
        csv: Some(include_str!("../../datasets/credit.csv")),
    },
    Dataset {
        name: "hitters",
        about: "Salaries and records of 322 baseball players",
        csv: Some(include_str!("../../datasets/hitters.csv")),
    },
];

pub fn find(name: &str) -> Option<&'static Dataset> {
    DATASETS
        .iter()
        .find(|dataset| dataset.name.eq_ignore_ascii_case(name))
}

impl Dataset {
    /// The table, and the bytes that it was read from.
    pub fn load(&self) -> Result<(Loaded, Bytes)> {
        let (mut loaded, bytes) = match self.csv {
            Some(csv) => {
                let bytes = Bytes::from_static(csv.as_bytes());
                (read::parse(&bytes, &Options::default())?, bytes)
            }
            None => advertising()?,
        };
        let simulated = if self.name.ends_with("_sim") {
            " (simulated)"
        } else {
            ""
        };
        loaded.table = loaded.table.named(&format!("{}{simulated}", self.name));
        Ok((loaded, bytes))
    }
}

/// Where the cache and the prompt's history are kept.
pub fn home() -> Option<PathBuf> {
    let usual = || {
        directories::ProjectDirs::from("", "", "rgs")
            .map(|folders| folders.data_local_dir().to_owned())
    };
    std::env::var_os("RGS_HOME")
        .map(PathBuf::from)
        .or_else(usual)
}

fn advertising() -> Result<(Loaded, Bytes)> {
    const ADDRESS: &str = "https://www.statlearning.com/s/Advertising.csv";
    let accept = |bytes: Bytes, note: Option<String>| {
        Ok((
            Loaded {
                table: checked_advertising(&bytes)?,
                notes: note.into_iter().collect(),
            },
            bytes,
        ))
    };
    let folder = std::env::var_os("RGS_DATA").map(PathBuf::from);
    let own = folder
        .iter()
        .flat_map(|folder| ["advertising.csv", "Advertising.csv"].map(|name| folder.join(name)))
        .find(|path| path.is_file());
    if let Some(path) = own {
        return accept(read::read_file(&path)?, None)
            .map_err(|error: crate::error::Error| error.within(path.display()));
    }
    let cache = home().map(|home| home.join("advertising.csv"));
    if let Some(Ok(cached)) = cache
        .as_deref()
        .map(|path| accept(read::read_file(path)?, None))
    {
        return Ok(cached);
    }
    let address = std::env::var("RGS_ADVERTISING_URL").unwrap_or_else(|_| ADDRESS.to_owned());
    let bytes = download::get(&address).map_err(|error| {
        error.hint(format!(
            "save {ADDRESS} as advertising.csv in a folder and set RGS_DATA to that folder, or use the simulated \
             data: load advertising_sim"
        ))
    })?;
    let (mut loaded, bytes) = accept(
        bytes.into(),
        Some("downloaded from the authors' site".into()),
    )?;
    let store = |path: &Path| {
        std::fs::create_dir_all(path.parent().unwrap_or(path))?;
        write::atomically(path, |out| Ok(out.write_all(&bytes)?))
    };
    if let Some(Err(cause)) = cache.as_deref().map(store) {
        loaded
            .notes
            .push(format!("not kept for next time: {cause}"));
    }
    Ok((loaded, bytes))
}

fn checked_advertising(bytes: &Bytes) -> Result<Table> {
    let found = read::parse(bytes, &Options::default())?.table;
    let columns = ["TV", "Radio", "Newspaper", "Sales"]
        .into_iter()
        .map(|name| Ok((name, found.require(name)?)));
    let table = Table::new(columns.collect::<Result<Vec<_>>>()?)?;
    let total: f64 = table.require("Sales")?.values().iter().sum();
    if table.height() != 200 || total.is_nan() || (total - 2804.5).abs() > 1e-6 {
        refuse!("this is not the book's Advertising data, which has 200 rows and Sales summing to 2804.5";
            "a variant with other Sales circulates; load that one by its file name");
    }
    Ok(table)
}
