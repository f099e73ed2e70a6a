//! Each cluster's sums over the batches. They take memory for every cluster, and with two ways for
//! every pair of clusters that share a row.

use crate::context::Context;
use crate::error::Result;
use crate::formula::Variable;
use crate::model::clustering::{Clustering, require_several};
use crate::model::filling::ScoreProducts;
use crate::model::hat::{ALONE, Span, slots_with};
use crate::model::sandwich::{cluster_totals, whitened_products};
use crate::model::scored_rows::ScoredRows;
use crate::numeric::columns::{Block, Columns, Layout, Picks, blocks};
use crate::numeric::solve::Solution;
use crate::scan::{Key, Keyed, Merge};
use crate::table::groups::Groups;
use crate::table::{Rows, Vector};
use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

#[derive(Serialize, Deserialize)]
struct Total {
    /// Σ score · x, by slot.
    scores: Vec<f64>,
    leverage: f64,
    /// Whether it has a row that is not separated.
    is_informative: bool,
    /// The coded slots in which it has an entry.
    coded_slots: BTreeSet<usize>,
}

impl Merge for Total {
    fn merge(&mut self, later: Self, context: &Context) -> Result<()> {
        self.leverage += later.leverage;
        self.is_informative |= later.is_informative;
        self.coded_slots.extend(later.coded_slots);
        self.scores.merge(later.scores, context)
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct ClusterTotals {
    ways: Vec<Keyed<Total>>,
    /// With two ways, the scores of the rows that share both clusters.
    crossed: Option<Keyed<Vec<f64>>>,
}

/// A cluster with enough leverage to decide a direction alone.
#[derive(Serialize, Deserialize)]
pub(super) struct Suspect {
    /// Which of the ways of clustering it belongs to.
    pub way: usize,
    key: Key,
    /// All in which it has an entry.
    slots: Vec<usize>,
}

fn labels(clusters: &[&Variable], rows: &Rows) -> Result<Vec<Vector>> {
    clusters.iter().map(|it| it.node().per_row(rows)).collect()
}

impl ClusterTotals {
    pub fn of(clusters: &[&Variable], scored: &ScoredRows, is_separated: &[bool]) -> Result<Self> {
        let labels = labels(clusters, &scored.sample.rows)?;
        let by = |keys: &[Vector]| totals_by(keys, scored, is_separated);
        Ok(Self {
            ways: labels.chunks(1).map(by).collect::<Result<_>>()?,
            crossed: (labels.len() > 1)
                .then(|| scores_by(&labels, scored))
                .transpose()?,
        })
    }

    /// As `Clustering::informative_count`, for each way.
    pub fn counts(&self, clusters: &[&Variable]) -> Result<Vec<usize>> {
        let count = |(totals, variable): (&Keyed<Total>, &&Variable)| {
            require_several(totals.len(), variable)?;
            let informative = totals.states().filter(|it| it.is_informative).count();
            Ok(if informative < 2 {
                totals.len()
            } else {
                informative
            })
        };
        self.ways.iter().zip(clusters).map(count).collect()
    }

    pub fn meat(&self, bread: &Solution, context: &Context) -> Result<ScoreProducts> {
        let of_way = |way: usize| {
            let totals = self.ways[way].states().map(|it| &it.scores[..]);
            whitened_products(totals, bread, context)
        };
        let Some(crossed) = &self.crossed else {
            return of_way(0);
        };
        let shared = whitened_products(crossed.states().map(Vec::as_slice), bread, context)?;
        ScoreProducts::of_two_ways([of_way(0)?, of_way(1)?], shared, context)
    }

    pub fn suspects(&self, layout: &Layout) -> Vec<Suspect> {
        let mut suspects = Vec::new();
        for (way, totals) in self.ways.iter().enumerate() {
            for (keys, total) in totals.iter().filter(|(_, it)| it.leverage >= ALONE) {
                suspects.push(Suspect {
                    way,
                    key: keys[0].clone(),
                    slots: slots_with(layout, total.coded_slots.iter().copied()),
                });
            }
        }
        suspects
    }
}

fn scores_by(keys: &[Vector], scored: &ScoredRows) -> Result<Keyed<Vec<f64>>> {
    let groups = Groups::by_appearance(keys, scored.sample.rows.len())?;
    let clusters = Clustering::from(&groups);
    let scores = cluster_totals(scored.design, scored.bread, &scored.row_scores(), &clusters)?;
    let by_cluster = scores.chunks(scored.bread.slots()).map(<[f64]>::to_vec);
    Ok(Keyed::new(keys, &groups, by_cluster))
}

fn totals_by(keys: &[Vector], scored: &ScoredRows, is_separated: &[bool]) -> Result<Keyed<Total>> {
    let groups = Groups::by_appearance(keys, scored.sample.rows.len())?;
    let clusters = Clustering::from(&groups);
    let scores = cluster_totals(scored.design, scored.bread, &scored.row_scores(), &clusters)?;
    let row_leverages = scored.row_leverages();
    let leverages = clusters.totals(|row| row_leverages[row]);
    let is_informative = |row: &u32| is_separated.get(*row as usize) != Some(&true);
    let by_cluster = coded_slots(scored.design, &clusters)?
        .into_iter()
        .enumerate();
    let slots = scored.bread.slots();
    let totals = by_cluster.map(|(cluster, coded_slots)| Total {
        scores: scores[cluster * slots..][..slots].to_vec(),
        leverage: leverages[cluster],
        is_informative: groups.rows_of(cluster).iter().any(is_informative),
        coded_slots,
    });
    Ok(Keyed::new(keys, &groups, totals))
}

fn coded_slots(design: &dyn Columns, clusters: &Clustering) -> Result<Vec<BTreeSet<usize>>> {
    let mut by_cluster = vec![BTreeSet::new(); clusters.count];
    let layout = design.layout();
    if layout.strips == 0 {
        return Ok(by_cluster);
    }
    let mut block = Block::default();
    for rows in blocks(0..design.row_count(), layout.block_rows()) {
        design.fill(&Picks::Range(rows.clone()), &mut block)?;
        for (row, slot, _) in block.coded() {
            by_cluster[clusters.of_row[rows.start + row] as usize].insert(slot);
        }
    }
    Ok(by_cluster)
}

impl Merge for ClusterTotals {
    fn merge(&mut self, later: Self, context: &Context) -> Result<()> {
        self.ways.merge(later.ways, context)?;
        self.crossed.merge(later.crossed, context)
    }
}

impl Suspect {
    pub fn span<'a>(&self, bread: &'a Solution, context: &Context) -> Result<Span<'a>> {
        Span::new(bread, || Ok(self.slots.clone()), context)
    }

    /// Each suspect's positions among the rows of a batch.
    pub fn members(
        suspects: &[Self],
        clusters: &[&Variable],
        rows: &Rows,
    ) -> Result<Vec<Vec<u32>>> {
        let keys = suspects.iter().map(|it| (it.way, it.key.clone()));
        let places: HashMap<(usize, Key), usize> = keys.zip(0..).collect();
        let mut members = vec![Vec::new(); suspects.len()];
        for (way, labels) in labels(clusters, rows)?.iter().enumerate() {
            for group in Groups::by_appearance(std::slice::from_ref(labels), rows.len())?.iter() {
                if let Some(&place) = places.get(&(way, Key::of(labels, group[0] as usize))) {
                    members[place] = group.to_vec();
                }
            }
        }
        Ok(members)
    }
}
