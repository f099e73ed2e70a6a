//! How the levels of factors relate to each other, from their rows' codes.

/// Whether all the rows of each level of `inner` have one level of `outer`.
pub fn is_nested(inner: &[u32], outer: &[u32]) -> bool {
    let mut outer_of: Vec<Option<u32>> = Vec::new();
    inner.iter().zip(outer).all(|(&inner, &outer)| {
        if outer_of.len() <= inner as usize {
            outer_of.resize(inner as usize + 1, None);
        }
        *outer_of[inner as usize].get_or_insert(outer) == outer
    })
}

/// Union-find. A set is known by its least member.
pub struct DisjointSets {
    parents: Vec<u32>,
    merges: usize,
}

impl DisjointSets {
    /// Each number below `size` in a set of its own.
    pub fn new(size: usize) -> Self {
        Self {
            parents: (0..size as u32).collect(),
            merges: 0,
        }
    }

    /// How many fewer sets there are than at first.
    pub fn merges(&self) -> usize {
        self.merges
    }

    #[inline]
    pub fn find(&mut self, mut member: u32) -> u32 {
        while self.parents[member as usize] != member {
            let grandparent = self.parents[self.parents[member as usize] as usize];
            self.parents[member as usize] = grandparent;
            member = grandparent;
        }
        member
    }

    #[inline]
    pub fn merge(&mut self, a: u32, b: u32) {
        let (a, b) = (self.find(a), self.find(b));
        if a != b {
            self.parents[a.max(b) as usize] = a.min(b);
            self.merges += 1;
        }
    }
}
