//! The settings of `forest`, and the growing of its trees.

use super::bag::{Bag, Draw};
use super::details::ForestDetails;
use super::grow::{Grown, Plan};
use super::out_of_bag::Votes;
use crate::context::{Context, require_memory};
use crate::error::Result;
use crate::estimators::ensemble::bins::MAX_BINS;
use crate::estimators::ensemble::nodes::{Values, WORDS_PER_LEAF};
use crate::estimators::ensemble::training::bin_columns;
use crate::estimators::ensemble::trees::Trees;
use crate::estimators::features::at_least;
use crate::estimators::requirements::{require_no_offset_on_classes, require_predictors};
use crate::estimators::tree::Importances;
use crate::formula::Coding;
use crate::model::{Estimate, Estimator, Profile, Sample};
use crate::numeric::columns::in_parallel;
use crate::numeric::kernels::add_scaled;
use crate::numeric::random::Random;
use crate::words::counted;
use std::sync::Arc;

/// Trees are grown in batches, so that few out-of-bag predictions wait to be counted.
const TREES_PER_THREAD: usize = 4;
/// A tree's members twice over, and its batch's predictions.
const WORKING_WORDS_PER_ROW: f64 = 16.0;

pub struct Forest {
    pub trees: usize,
    /// The columns that each node tries; `None` to go by how many there are.
    pub features: Option<usize>,
    /// In observations.
    pub smallest_leaf: usize,
    pub seed: u64,
}

/// A tree, with its predictions for the rows that it left out.
struct Tested {
    grown: Grown,
    left_out: Vec<(u32, f64)>,
    predictions: Vec<f64>,
}

fn grow_and_test(plan: &Plan, bag: &Bag, seed: u64, context: &Context) -> Result<Tested> {
    let mut random = Random::new(seed);
    let Draw { members, left_out } = bag.draw(&mut random);
    let grown = plan.grow(members, &mut random, context)?;
    let mut predictions = vec![0.0; left_out.len()];
    let row_at = |place: usize| left_out[place].0 as usize;
    let values = Values::of(&bag.columns);
    grown.tree.add_predictions(values, row_at, &mut predictions);
    Ok(Tested {
        grown,
        left_out,
        predictions,
    })
}

impl Forest {
    fn features_for(&self, sample: &Sample) -> Result<usize> {
        let columns = sample.recipe.layout.slots - 1;
        match self.features {
            None => Ok(columns
                .div_ceil(3)
                .max((columns as f64).sqrt().ceil() as usize)),
            Some(features) if features > columns && !sample.rows.is_fold() => {
                refuse!("features={features} is more than the formula's {}",
                    counted(columns, "column");
                    "give at most {columns}; a factor is one column")
            }
            Some(features) => Ok(features.min(columns)),
        }
    }

    fn require_room(&self, bag: &Bag, observations: f64) -> Result<()> {
        let rows = bag.positions.len() as f64;
        // A tree draws about two thirds of the observations, and its leaves are not the smallest.
        let leaves = rows.min(observations / (2.0 * self.smallest_leaf as f64));
        let model = WORDS_PER_LEAF * leaves * self.trees as f64;
        let working = WORKING_WORDS_PER_ROW * rows * rayon::current_num_threads() as f64;
        require_memory(model + working, "this forest")
            .map_err(|error| error.hint("use fewer trees=, a larger min_leaf=, or fewer rows"))
    }
}

impl Estimator for Forest {
    fn profile(&self) -> Profile {
        Profile {
            takes_classes: true,
            ..Profile::without_errors("forest", Coding::Levels)
        }
    }

    fn fit(&self, sample: &Sample, context: &Context) -> Result<Estimate> {
        require_predictors(sample)?;
        require_no_offset_on_classes(sample)?;
        let features = self.features_for(sample)?;
        let task = context.start("growing trees", self.trees);
        let bag = Bag::new(sample, context)?;
        self.require_room(&bag, sample.n())?;
        let frequencies = Some(&bag.frequencies[..]);
        let plan = Plan {
            columns: &bin_columns(&bag.columns, frequencies, MAX_BINS, &sample.recipe, context)?,
            features,
            fewest_observations: at_least(self.smallest_leaf),
            scale: bag.scale,
        };

        let mut random = Random::new(self.seed);
        let seeds: Vec<u64> = (0..self.trees).map(|_| random.seed()).collect();
        let mut trees = Vec::with_capacity(self.trees);
        let mut gains = vec![0.0; plan.columns.len()];
        let mut votes = Votes::new(sample, &bag);
        for batch in seeds.chunks(TREES_PER_THREAD * rayon::current_num_threads()) {
            for tested in in_parallel(batch, |&seed| grow_and_test(&plan, &bag, seed, context))? {
                votes.add(&tested.left_out, &tested.predictions);
                add_scaled(&mut gains, 1.0, &tested.grown.gains);
                trees.push(tested.grown.tree);
                task.step()?;
            }
        }

        let trees = Arc::new(Trees {
            start: 0.0,
            divisor: self.trees as f64,
            trees,
        });
        Ok(Estimate {
            function: trees.clone(),
            coefficients: None,
            parameters: None,
            family: None,
            group_effects: Vec::new(),
            fitted: None,
            details: Arc::new(ForestDetails {
                trees,
                features,
                importances: Importances::new(gains.into_iter().enumerate(), &sample.recipe),
                out_of_bag: votes.finish(),
            }),
        })
    }
}
