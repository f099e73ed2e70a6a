//! Numbers whose decimal points line up, with no package. Digits are equally wide in any font, so
//! unseen ones pad a number on the right, and what follows its digits hangs over them.

use super::escape::escape;
use super::layout::{DIGIT_WIDTH, width_of};

/// The width of "×10", which a power's own digits add to.
const TIMES_TEN_WIDTH: f64 = 1.8;

/// `(−1.25e-7)` is `(−1`, `.25`, `-7` and `)`.
pub struct Number<'a> {
    whole: &'a str,
    fraction: &'a str,
    power: &'a str,
    marks: &'a str,
}

impl<'a> Number<'a> {
    pub fn of(text: &'a str) -> Self {
        let last_digit = text.rfind(|character: char| character.is_ascii_alphanumeric());
        let (digits, marks) = text.split_at(last_digit.map_or(text.len(), |at| at + 1));
        let is_power = |power: &str| power.replace('−', "-").parse::<i32>().is_ok();
        let scientific = digits.split_once('e').filter(|(_, power)| is_power(power));
        let (mantissa, power) = scientific.unwrap_or((digits, ""));
        let (whole, fraction) = mantissa.split_at(mantissa.find('.').unwrap_or(mantissa.len()));
        Self {
            whole,
            fraction,
            power,
            marks,
        }
    }

    pub fn whole_width(&self) -> f64 {
        width_of(self.whole)
    }

    fn decimals(&self) -> usize {
        self.fraction.len().saturating_sub(1)
    }

    /// The digits whose room it takes after its point.
    pub fn places(&self) -> usize {
        let power_width = match self.power {
            "" => 0.0,
            power => TIMES_TEN_WIDTH + width_of(power),
        };
        let overhang = (power_width + width_of(self.marks)) / DIGIT_WIDTH;
        self.decimals() + overhang.round() as usize
    }

    fn ending(&self) -> String {
        let mut ending = String::new();
        if !self.power.is_empty() {
            ending += &format!(r"${{}}\times10^{{{}}}$", self.power.replace('−', "-"));
        }
        let is_raised = self.marks.chars().all(|mark| "*†".contains(mark));
        if is_raised && !self.marks.is_empty() {
            ending += &format!("$^{{{}}}$", self.marks.replace('†', r"\dagger"));
        } else {
            ending += &escape(self.marks);
        }
        ending
    }

    fn digits(&self) -> String {
        escape(self.whole) + &escape(self.fraction)
    }

    pub fn alone(&self) -> String {
        self.digits() + &self.ending()
    }

    /// With this many places after its point.
    pub fn padded(&self, places: usize) -> String {
        let mut text = self.digits();
        let ending = self.ending();
        if !ending.is_empty() {
            text += &format!(r"\rlap{{{ending}}}");
        }
        let point = if self.fraction.is_empty() { "." } else { "" };
        if places > self.decimals() {
            let zeros = "0".repeat(places - self.decimals());
            text += &format!(r"\phantom{{{point}{zeros}}}");
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_and_powers_hang_over_the_padding() {
        let padded = |text, places| Number::of(text).padded(places);
        assert_eq!(padded("-1.5**", 3), r"$-$1.5\rlap{$^{**}$}\phantom{00}");
        assert_eq!(padded("400", 2), r"400\phantom{.00}");
        assert_eq!(padded("400", 0), "400");
        assert_eq!(Number::of("2e−7").alone(), r"2${}\times10^{-7}$");
        assert_eq!(Number::of("1.$e%2").alone(), r"1.\$e\%2");
    }
}
