//! λ in other tools' units. They divide the squared error by 2n, and glmnet also scales the response.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Own,
    Glmnet,
    Sklearn,
}

impl Tool {
    /// What one unit of the tool's L1 and L2 penalties is in rgs's units.
    fn factors(self, mix: f64, rows: usize, response_sd: f64) -> (f64, f64) {
        let n = rows as f64;
        match self {
            Self::Own => (1.0, 1.0),
            Self::Glmnet => (
                2.0 * n,
                if response_sd > 0.0 {
                    n / response_sd
                } else {
                    n
                },
            ),
            // Its Ridge, unlike its ElasticNet, does not divide by n.
            Self::Sklearn => (2.0 * n, if mix == 0.0 { 1.0 } else { n }),
        }
    }

    /// The factor for the tool's λ, and the mix, in rgs's terms.
    pub fn to_own(self, mix: f64, rows: usize, response_sd: f64) -> (f64, f64) {
        let (l1, l2) = self.factors(mix, rows, response_sd);
        let total = l1 * mix + l2 * (1.0 - mix);
        if self == Self::Own {
            (1.0, mix)
        } else {
            (total, l1 * mix / total)
        }
    }

    /// The factor for rgs's λ, and the mix, in the tool's terms.
    pub fn equivalent(self, mix: f64, rows: usize, response_sd: f64) -> (f64, f64) {
        let (l1, l2) = self.factors(mix, rows, response_sd);
        let total = mix / l1 + (1.0 - mix) / l2;
        (total, mix / l1 / total)
    }
}
