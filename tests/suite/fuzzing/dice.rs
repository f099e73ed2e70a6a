//! The fuzzers' random choices, and how many cases they make.

use rgs::numeric::random::Random;

fn from_environment(name: &str, default: u64) -> u64 {
    match std::env::var(name) {
        Ok(value) => value.parse().unwrap(),
        Err(_) => default,
    }
}

pub fn case_count(default: u64) -> u64 {
    from_environment("RGS_FUZZ_CASES", default)
}

pub struct Dice(Random);

impl Dice {
    pub fn new() -> Self {
        Self(Random::new(from_environment("RGS_FUZZ_SEED", 1)))
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.0.below(limit)
    }

    /// List an option several times to make it more likely.
    pub fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())]
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }
}
