//! TeX as MathML for a page, and as a line of text for a terminal.

mod element;
mod linear;

use element::Element;
use math_core::{LatexToMathML, MathCoreConfig, MathDisplay};
use std::ops::Range;

/// Pages of algebra, and short enough that no nesting can fill the stack.
const LONGEST_TEX: usize = 5000;

/// Mathematics that is known to be sound.
#[derive(Clone, Debug)]
pub struct Maths {
    pub tex: String,
    /// Whether it stands on a line of its own.
    pub is_displayed: bool,
    root: Element,
}

#[derive(Debug)]
pub struct BadTex {
    pub cause: String,
    /// The bytes at fault.
    pub range: Range<usize>,
}

impl Maths {
    pub fn new(tex: &str, is_displayed: bool) -> Result<Self, BadTex> {
        let wholly = |cause: String| BadTex {
            cause,
            range: 0..tex.len(),
        };
        if tex.len() > LONGEST_TEX {
            return Err(wholly(format!("it has over {LONGEST_TEX} characters")));
        }
        let root = Element::parse(&convert(tex, is_displayed)?)
            .ok_or_else(|| wholly("it holds markup".into()))?;
        Ok(Self {
            tex: tex.to_owned(),
            is_displayed,
            root,
        })
    }

    pub fn to_mathml(&self) -> String {
        self.root.to_mathml()
    }

    pub fn to_text(&self) -> String {
        linear::text(&self.root)
    }
}

/// Whether a command such as `\hat` is incomplete without what follows it, as `\alpha` is not.
pub fn takes_an_argument(command: &str) -> bool {
    convert(command, false).is_err()
}

fn convert(tex: &str, is_displayed: bool) -> Result<String, BadTex> {
    let display = if is_displayed {
        MathDisplay::Block
    } else {
        MathDisplay::Inline
    };
    let config = MathCoreConfig {
        // For `\widetilde` and `\widecheck`, which not every font can stretch.
        allow_unreliable_rendering: true,
        ..MathCoreConfig::default()
    };
    let converter = LatexToMathML::new(config).expect("only macros can be at fault");
    match converter.convert_with_local_state(tex, display) {
        Ok(converted) => Ok(converted.mathml),
        Err(error) => {
            let sentence = error.error_message();
            let mut cause = sentence.trim_end_matches('.').to_owned();
            if let Some(initial) = cause.get_mut(..1) {
                initial.make_ascii_lowercase();
            }
            let range = error.0.clone();
            Err(BadTex { cause, range })
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mathematics_reads_on_one_line() {
        let cases = [
            (r"\hat{y} = \beta_0 + \beta_1 x", "ŷ = β₀ + β₁x"),
            (r"\frac{a + b}{2 c}", "(a + b)/(2c)"),
            (r"\frac{1}{n} \sum_{i=1}^n x_i^2", "(1/n) ∑ᵢ₌₁ⁿ xᵢ²"),
            (r"\sigma / \sqrt{n - 1}", "σ/√(n − 1)"),
            (r"e^{-\lambda t}", "e^(−λt)"),
            (r"\log y = \log(x)", "log y = log(x)"),
            (r"\mathbf{X}^T y, \quad a < -b", "Xᵀy, a < −b"),
            (r"\text{RSS}_\text{full} = 12{,}345", "RSS_full = 12,345"),
            (
                r"\begin{pmatrix} a & b \\ c & d \end{pmatrix}",
                "(a b; c d)",
            ),
        ];
        let read = |tex| Maths::new(tex, false).unwrap().to_text();
        let texts = cases.map(|(tex, _)| read(tex).replace("y\u{302}", "ŷ"));
        assert_eq!(texts, cases.map(|(_, text)| text));
    }

    #[test]
    fn text_in_mathematics_is_never_markup() {
        for tex in [
            r"\text{<script>alert(1)</script>}",
            r"\operatorname{<script>alert(1)</script>}",
            r"\operatorname{</mo><script>}",
            r"\mathrm{<script>}",
            r"\href{javascript:alert(1)}{x}",
        ] {
            let mathml = Maths::new(tex, false).map_or(String::new(), |it| it.to_mathml());
            assert!(!mathml.contains("<script"), "{mathml}");
            assert!(!mathml.contains("href"), "{mathml}");
        }
        let mathml = Maths::new(r"\textbf{b \& c}", false).unwrap().to_mathml();
        assert!(mathml.contains("bold;\">b\u{a0}&amp;"), "{mathml}");
    }
}
