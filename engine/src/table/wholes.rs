//! Whole numbers that floating-point numbers cannot tell apart.

/// From 2⁵³ on, not every whole number is a floating-point number.
const FIRST_LONG: u64 = 1 << f64::MANTISSA_DIGITS;

/// Whether arithmetic that gave this value can be trusted to have given a whole number.
pub fn is_short_whole(value: f64) -> bool {
    value.abs() < FIRST_LONG as f64 && value as i64 as f64 == value
}

/// The whole number that is exactly this value, if 64 bits hold it.
pub fn to_whole(value: f64) -> Option<i64> {
    let whole = i64::try_from(value as i128).ok()?;
    (whole as f64 == value).then_some(whole)
}

pub fn is_long_whole(whole: i64) -> bool {
    whole.unsigned_abs() > FIRST_LONG
}

pub fn is_rounded_as_number(whole: i64) -> bool {
    is_long_whole(whole) && whole as f64 as i128 != i128::from(whole)
}

/// Gives each long whole number a floating-point number of its own: the nearest, or the next free
/// one. Whatever sorts, groups or moves the numeric view then does so exactly.
#[derive(Debug)]
pub struct LongWholes {
    /// Both ascend, and are without signs.
    magnitudes: Vec<u64>,
    views: Vec<f64>,
}

impl LongWholes {
    pub fn new(wholes: impl Iterator<Item = i64>) -> Self {
        let magnitudes = wholes.map(i64::unsigned_abs);
        let mut magnitudes: Vec<u64> = magnitudes.filter(|size| *size >= FIRST_LONG).collect();
        magnitudes.sort_unstable();
        magnitudes.dedup();
        let mut views = Vec::with_capacity(magnitudes.len());
        let mut previous = 0.0_f64;
        for &magnitude in &magnitudes {
            previous = previous.next_up().max(magnitude as f64);
            views.push(previous);
        }
        Self { magnitudes, views }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.magnitudes[..]) + size_of_val(&self.views[..])
    }

    pub fn view(&self, whole: i64) -> f64 {
        match self.magnitudes.binary_search(&whole.unsigned_abs()) {
            Ok(index) => self.views[index].copysign(whole as f64),
            Err(_) => whole as f64,
        }
    }

    /// `None` for a value that is the view of no whole number.
    pub fn whole(&self, view: f64) -> Option<i64> {
        if is_short_whole(view) {
            return Some(view as i64);
        }
        let order = |other: &f64| other.total_cmp(&view.abs());
        let magnitude = i128::from(self.magnitudes[self.views.binary_search_by(order).ok()?]);
        i64::try_from(if view < 0.0 { -magnitude } else { magnitude }).ok()
    }
}
