//! States by group whose sketches share a ration of memory: the more there are, the coarser each is.

use crate::context::{Context, require_memory};
use crate::error::Result;
use crate::numeric::sketch::{MOST_BUCKETS, Sketch};
use crate::scan::{Keyed, Merge};
use serde::{Deserialize, Serialize};

/// For all the sketches together: about 25 MB.
const RATION: usize = 1 << 20;
/// Each sketch may have so many whatever the ration, or its quantiles would say little.
const FEWEST_BUCKETS: usize = 1 << 8;
const NUMBERS_PER_BUCKET: f64 = 3.0;

pub trait Sketching: Merge {
    fn sketch(&mut self) -> Option<&mut Sketch>;
}

#[derive(Serialize, Deserialize)]
pub struct Rationed<T> {
    pub groups: Keyed<Vec<T>>,
    /// The buckets when they were last counted, and at most how many have come since.
    counted: usize,
    added: usize,
    most_each: usize,
}

impl<T: Sketching> Rationed<T> {
    pub fn new(groups: Keyed<Vec<T>>) -> Result<Self> {
        let mut rationed = Self {
            groups,
            counted: 0,
            added: 0,
            most_each: MOST_BUCKETS,
        };
        rationed.keep_to_ration()?;
        Ok(rationed)
    }

    fn keep_to_ration(&mut self) -> Result<()> {
        self.limit_and_count();
        while self.counted > RATION && self.most_each > FEWEST_BUCKETS {
            self.most_each /= 2;
            self.limit_and_count();
        }
        let numbers = NUMBERS_PER_BUCKET * self.counted as f64;
        require_memory(numbers, "finding the quantiles of so many groups")
    }

    fn limit_and_count(&mut self) {
        (self.counted, self.added) = (0, 0);
        for sketch in self.groups.states_mut().flatten().filter_map(T::sketch) {
            sketch.limit_to(self.most_each);
            self.counted += sketch.bucket_count();
        }
    }
}

impl<T: Sketching> Merge for Rationed<T> {
    fn merge(&mut self, later: Self, context: &Context) -> Result<()> {
        self.groups.merge(later.groups, context)?;
        self.added += later.counted + later.added;
        // Counting visits every group, so it waits until there may be a good many more.
        if self.counted + self.added > RATION && self.added > self.counted / 4 {
            self.keep_to_ration()?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::table::Vector;
    use crate::table::groups::Groups;

    impl Sketching for Sketch {
        fn sketch(&mut self) -> Option<&mut Sketch> {
            Some(self)
        }
    }

    #[test]
    fn many_sketches_grow_coarser_and_take_no_more_room() {
        let keys = [Vector::counts(0..128)];
        let groups = Groups::by_appearance(&keys, 128).unwrap();
        let batch = |index: u32| {
            let values: Vec<f64> = (0..4096).map(|at| f64::from(4096 * index + at)).collect();
            let states = vec![vec![Sketch::of(&values, None)]; 128];
            Rationed::new(Keyed::new(&keys, &groups, states)).unwrap()
        };
        let mut total = batch(0);
        assert!(total.groups.states().all(|it| it[0].is_exact()));
        for index in 1..5 {
            total.merge(batch(index), &Context::default()).unwrap();
            let held: usize = total.groups.states().map(|it| it[0].bucket_count()).sum();
            assert!(held <= RATION + RATION / 4, "{held}");
        }
        let error = total.groups.states().next().unwrap()[0].relative_error();
        assert!(error > 0.0 && error < 1e-3, "{error}");
    }
}
