//! Mathematics on one line, in the characters that terminals have.

use super::element::Element;

/// Characters, and their small forms in the same order.
type Alphabet = (&'static str, &'static str);
const RAISED: Alphabet = (
    "0123456789+−=()nijkpdT⊤′″∗*∘",
    "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ⁿⁱʲᵏᵖᵈᵀᵀ′″**°",
);
const LOWERED: Alphabet = (
    "0123456789+−=()aeijkmnoprstx",
    "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑᵢⱼₖₘₙₒₚᵣₛₜₓ",
);
/// Accents, and the marks that combine with the letter before them.
const ACCENTS: Alphabet = (
    "^ˆ¯‾_~˜˙¨→",
    "\u{302}\u{302}\u{304}\u{304}\u{332}\u{303}\u{303}\u{307}\u{308}\u{20d7}",
);
const COMBINING: [std::ops::RangeInclusive<char>; 2] =
    ['\u{300}'..='\u{36f}', '\u{20d0}'..='\u{20ff}'];
const RELATIONS: &str = "=≠<>≤≥≈∼≃≡∝∈∉⊂⊆→←⇒⇔⟹⟺↦∣≪≫≔⟂";
/// These have spaces around them, unless they are signs.
const OPERATIONS: &str = "+−±∓×⋅·÷∪∩∗⊗";
const LARGE_OPERATORS: &str = "∑∏∫";
const OPENING: &str = "([{";
const CLOSING: &str = ")]}";

pub fn text(root: &Element) -> String {
    let lines: Vec<String> = match root.children.as_slice() {
        [table] if table.name == "mtable" => table.children.iter().map(spelt).collect(),
        _ => vec![spelt(root)],
    };
    lines.join("\n")
}

fn spelt(element: &Element) -> String {
    let parts = || element.children.iter().map(spelt).collect::<Vec<_>>();
    let text = match (element.name.as_str(), element.children.as_slice()) {
        ("mphantom", _) => String::new(),
        ("mfrac", [top, bottom]) if element.attribute("linethickness").is_some() => {
            format!("{} choose {}", spelt(top), spelt(bottom))
        }
        ("mfrac", [top, bottom]) => format!("{}/{}", operand(top), operand(bottom)),
        ("msqrt", [radicand]) => format!("√{}", operand(radicand)),
        ("msqrt", children) => format!("√({})", row(children)),
        ("mroot", [radicand, index]) => format!("{}^(1/{})", operand(radicand), operand(index)),
        ("mover" | "munder", [base, mark]) if let Some(mark) = accent(mark) => {
            accented(&spelt(base), mark)
        }
        // A brace that gathers terms.
        ("mover" | "munder", [base, mark]) if is_one_of("⏞⏟", &mark.text) => operand(base),
        ("msub" | "munder", [base, below]) => spelt(base) + &script(below, LOWERED, '_'),
        ("msup" | "mover", [base, above]) => spelt(base) + &script(above, RAISED, '^'),
        ("msubsup" | "munderover", [base, below, above]) => {
            spelt(base) + &script(below, LOWERED, '_') + &script(above, RAISED, '^')
        }
        ("mtable", _) => parts().join("; "),
        ("mtr", _) => parts().join(" "),
        (_, []) => return element.text.chars().filter_map(ordinary).collect(),
        (_, children) => row(children),
    };
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn row(elements: &[Element]) -> String {
    let mut line = String::new();
    // After an operator or an opening bracket, a minus is a sign.
    let mut awaits_operand = true;
    for (index, element) in elements.iter().enumerate() {
        let text = spelt(element);
        let next = elements.get(index + 1);
        let is_operator = is_one_of(RELATIONS, &text) || is_one_of(OPERATIONS, &text);
        let is_between = is_one_of(RELATIONS, &text) || (is_operator && !awaits_operand);
        let parts_a_list = is_one_of(",;:", &text) && !groups_digits(elements, index);
        line += &if is_between {
            format!(" {text} ")
        } else if parts_a_list {
            format!("{text} ")
        } else if element.name == "mspace" && element.attribute("width").is_some() {
            " ".to_owned()
        } else if element.name == "mfrac" && is_factor(awaits_operand, next) {
            format!("({text}) ")
        } else if is_word(element) {
            let is_glued = awaits_operand || line.ends_with('/');
            let is_followed = next.is_some_and(|next| !starts_with_punctuation(next));
            let space = |is_wanted| if is_wanted { " " } else { "" };
            format!("{}{text}{}", space(!is_glued), space(is_followed))
        } else {
            text.clone()
        };
        awaits_operand = is_operator || parts_a_list || is_one_of(OPENING, &text);
    }
    line
}

/// Whether something stands against a fraction, and would be read as part of it.
fn is_factor(is_first: bool, next: Option<&Element>) -> bool {
    let ends_term = |next: &Element| {
        let signs = [RELATIONS, OPERATIONS, CLOSING, ",;."];
        next.name == "mspace" || signs.iter().any(|signs| is_one_of(signs, &next.text))
    };
    !is_first || next.is_some_and(|next| !ends_term(next))
}

/// The comma of 12,345.
fn groups_digits(elements: &[Element], index: usize) -> bool {
    let number = |at: usize| elements.get(at).filter(|element| element.name == "mn");
    let has_three_digits = |after: &Element| after.text.split('.').next().unwrap_or("").len() == 3;
    let is_tight = elements[index].name != "mo" || elements[index].attribute("rspace").is_some();
    is_tight && index > 0 && number(index + 1).is_some_and(has_three_digits)
}

/// A name of several letters or a large operator, with any scripts: `log`, `RSS₀`, `∑ᵢ`.
fn is_word(element: &Element) -> bool {
    let has_scripts = ["msub", "msup", "munder"].map(|kind| element.name.starts_with(kind));
    match element.children.as_slice() {
        [] => {
            let letters = element.text.chars().filter(|it| it.is_alphabetic());
            letters.count() > 1 || is_one_of(LARGE_OPERATORS, &element.text)
        }
        [base, ..] if has_scripts.contains(&true) => is_word(base),
        // The converter's way of writing an upright name.
        [space, name] => space.name == "mspace" && is_word(name),
        _ => false,
    }
}

fn starts_with_punctuation(element: &Element) -> bool {
    match element.children.first() {
        Some(first) => element.name == "mrow" && starts_with_punctuation(first),
        None => is_one_of("()[],;./", &element.text),
    }
}

/// In brackets, unless it is one thing.
fn operand(element: &Element) -> String {
    let text = spelt(element);
    if is_single(element) {
        text
    } else {
        format!("({text})")
    }
}

fn is_single(element: &Element) -> bool {
    let is_bracket = |part: &&Element| is_one_of("()[]", &part.text);
    let parts = element.children.iter().filter(|it| it.name != "mspace");
    match (element.name.as_str(), parts.collect::<Vec<_>>().as_slice()) {
        ("mfrac", _) => false,
        ("mrow", [only]) => is_single(only),
        // `(a + b)` and `SE(b)`.
        ("mrow", [open, inner @ .., close]) if is_bracket(open) && is_bracket(close) => {
            !inner.iter().any(is_bracket)
        }
        ("mrow", [name, open, inner @ .., close]) if is_bracket(open) && is_bracket(close) => {
            is_word(name) && !inner.iter().any(is_bracket)
        }
        (name, _) => name != "mrow",
    }
}

/// In small characters if it has them all, and otherwise after `sign`.
fn script(element: &Element, alphabet: Alphabet, sign: char) -> String {
    let text = spelt(element);
    let characters = text.chars().filter(|&character| character != ' ');
    let small: Option<String> = characters.map(|it| translated(it, alphabet)).collect();
    small.unwrap_or_else(|| format!("{sign}{}", operand(element)))
}

fn accent(mark: &Element) -> Option<char> {
    let character = mark.text.chars().next().filter(|_| mark.name == "mo")?;
    let combines = COMBINING.iter().any(|range| range.contains(&character));
    translated(character, ACCENTS).or(combines.then_some(character))
}

/// The mark goes on the first letter, so that it misses any subscript.
fn accented(base: &str, mark: char) -> String {
    let (first, rest) = base.split_at(base.ceil_char_boundary(1));
    format!("{first}{mark}{rest}")
}

fn translated(character: char, (from, to): Alphabet) -> Option<char> {
    to.chars().nth(from.chars().position(|it| it == character)?)
}

fn is_one_of(characters: &str, text: &str) -> bool {
    text.chars().count() == 1 && characters.contains(text)
}

/// Few terminal fonts have the bold and script alphabets, which repeat the plain ones in order.
fn ordinary(character: char) -> Option<char> {
    const LATIN: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
    const GREEK: &str = "ΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡϴΣΤΥΦΧΨΩ∇αβγδεζηθικλμνξοπρςστυφχψω∂ϵϑϰϕϱϖ";
    let (first, alphabet) = match character {
        '\u{1d400}'..='\u{1d6a3}' => (0x1d400, LATIN),
        '\u{1d6a8}'..='\u{1d7c9}' => (0x1d6a8, GREEK),
        '\u{1d7ce}'..='\u{1d7ff}' => (0x1d7ce, "0123456789"),
        // Invisible operators, and the choosers of a letter's variant.
        '\u{2061}'..='\u{2064}' | '\u{fe00}'..='\u{fe0f}' => return None,
        '\u{a0}' => return Some(' '),
        _ => return Some(character),
    };
    alphabet.chars().cycle().nth(character as usize - first)
}
