//! Characters beyond ASCII, in commands that LaTeX has with no package and in any font encoding.

const TEXT: &[(&str, &str)] = &[
    ("ß", r"\ss{}"),
    ("æ", r"\ae{}"),
    ("Æ", r"\AE{}"),
    ("œ", r"\oe{}"),
    ("Œ", r"\OE{}"),
    ("ø", r"\o{}"),
    ("Ø", r"\O{}"),
    ("ł", r"\l{}"),
    ("Ł", r"\L{}"),
    ("ı", r"\i{}"),
    ("đð", "d"),
    ("ĐÐ", "D"),
    ("þ", "th"),
    ("Þ", "Th"),
    ("¡", r"\textexclamdown{}"),
    ("¿", r"\textquestiondown{}"),
    ("£", r"\pounds{}"),
    ("€", r"\texteuro{}"),
    ("¥", r"\textyen{}"),
    ("§", r"\S{}"),
    ("©", r"\copyright{}"),
    ("‰", r"\textperthousand{}"),
    ("–", r"\textendash{}"),
    ("—", r"\textemdash{}"),
    ("…", r"\dots{}"),
    ("‘", "{`}"),
    ("’", "{'}"),
    ("“„«", "{``}"),
    ("”»", "{''}"),
    ("½", "1/2"),
    ("¼", "1/4"),
    ("¾", "3/4"),
    ("®", r"\textregistered{}"),
    ("™", r"\texttrademark{}"),
    ("├└┤┬┼", "+"),
    ("‐‑─━┄", "{-}"),
    ("▁", r"\rule{.5em}{.2ex}"),
    ("▂", r"\rule{.5em}{.4ex}"),
    ("▃", r"\rule{.5em}{.6ex}"),
    ("▄", r"\rule{.5em}{.8ex}"),
    ("▅", r"\rule{.5em}{1ex}"),
    ("▆", r"\rule{.5em}{1.2ex}"),
    ("▇█", r"\rule{.5em}{1.5ex}"),
];

const MATHEMATICS: &[(&str, &str)] = &[
    ("│┃┊", "|"),
    ("−", "-"),
    ("¹", "^1"),
    ("²", "^2"),
    ("³", "^3"),
    ("⁴", "^4"),
    ("⁻", "^-"),
    ("°", r"^\circ"),
    ("†", r"\dagger"),
    ("‡", r"\ddagger"),
    ("×✗", r"\times"),
    ("÷", r"\div"),
    ("±", r"\pm"),
    ("·", r"\cdot"),
    ("•", r"\bullet"),
    ("≤", r"\le"),
    ("≥", r"\ge"),
    ("≠", r"\ne"),
    ("≈", r"\approx"),
    ("∞", r"\infty"),
    ("√✓", r"\surd"),
    ("‖", r"\|"),
    ("→", r"\rightarrow"),
    ("←", r"\leftarrow"),
    ("◂", r"\triangleleft"),
    ("◆", r"\diamond"),
    ("∑", r"\Sigma"),
];

/// From α to ω, and from Α to Ω, which has a gap in the place of the final sigma.
const GREEK: &str = r"\alpha \beta \gamma \delta \varepsilon \zeta \eta \theta \iota \kappa \lambda
    \mu \nu \xi o \pi \rho \varsigma \sigma \tau \upsilon \varphi \chi \psi \omega";
const GREEK_CAPITALS: &str = r"A B \Gamma \Delta E Z H \Theta I K \Lambda
    M N \Xi O \Pi P \Sigma \Sigma T \Upsilon \Phi X \Psi \Omega";

/// Romanised much as in BGN/PCGN, with the letters that Ukrainian and Serbian add.
const CYRILLIC: &str = "абвгдеёжзийклмнопрстуфхцчшщъыьэюяєіїґђјљњћџ";
const ROMANISED: &str = "a b v g d e yo zh z i y k l m n o p r s t u f kh ts ch sh shch '' y ' e \
    yu ya ye i yi g dj j lj nj c dz";

/// A combining mark, its command, and the small letters that have it, each followed by its form
/// without. The fonts have no ogonek, for which a cedilla is the nearest.
const ACCENTS: [(char, char, &str); 15] = [
    ('\u{300}', '`', "àaèeìiòoùuầâằăềêồôờơừưỳy"),
    ('\u{301}', '\'', "áaéeíióoúuýyćcĺlńnŕrśsźzấâắăếêốôớơứư"),
    ('\u{302}', '^', "âaêeîiôoûuĉcĝgĥhĵjŝsŵwŷyậạệẹộọ"),
    ('\u{303}', '~', "ãañnõoĩiũuẫâẵăẽeễêỗôỡơữưỹy"),
    ('\u{304}', '=', "āaēeīiōoūu"),
    ('\u{306}', 'u', "ăaĕeğgĭiŏoŭuặạ"),
    ('\u{307}', '.', "ċcėeġgżz"),
    ('\u{308}', '"', "äaëeïiöoüuÿy"),
    ('\u{30a}', 'r', "åaůu"),
    ('\u{30b}', 'H', "őoűu"),
    ('\u{30c}', 'v', "čcďděeľlňnřršsťtžz"),
    ('\u{323}', 'd', "ạaẹeịiọoợơụuựưỵy"),
    ('\u{326}', 'c', "șsțt"),
    ('\u{327}', 'c', "çcģgķkļlņnŗrşsţt"),
    ('\u{328}', 'c', "ąaęeįiųu"),
];
/// Likewise, characters that can only be set as a plainer one.
const PLAINER: &str = "ơoưuảaẩâẳăẻeểêỉiỏoổôởơủuửưỷyάαέεήηίιΰϋϊιϋυόούυώω\
    µμ\u{a0} \u{2007} \u{2009} \u{202f} \u{3000} ªaºo₀0₁1₂2₃3₄4";

pub fn symbol(character: char) -> Option<String> {
    let among = |table: &[(&str, &'static str)]| {
        let entry = table.iter().find(|entry| entry.0.contains(character));
        entry.map(|entry| entry.1)
    };
    if let Some(command) = among(MATHEMATICS).or_else(|| greek(character)) {
        return Some(format!("${command}$"));
    }
    among(TEXT).map(str::to_owned)
}

fn greek(letter: char) -> Option<&'static str> {
    let (first, names) = match letter {
        'α'..='ω' => ('α', GREEK),
        'Α'..='Ω' => ('Α', GREEK_CAPITALS),
        _ => return None,
    };
    let index = letter as usize - first as usize;
    names.split_whitespace().nth(index)
}

pub fn romanised(letter: char) -> Option<String> {
    let lower = letter.to_lowercase().next()?;
    let index = CYRILLIC.chars().position(|known| known == lower)?;
    let mut latin = ROMANISED.split_whitespace().nth(index)?.to_owned();
    if lower != letter {
        latin[..1].make_ascii_uppercase();
    }
    Some(latin)
}

/// The name of the command that sets this combining mark on a letter.
pub fn accent(mark: char) -> Option<char> {
    let entry = ACCENTS.iter().find(|(known, ..)| *known == mark);
    entry.map(|(_, command, _)| *command)
}

/// The command for a letter's outermost accent, and the letter without it.
pub fn without_accent(letter: char) -> Option<(char, char)> {
    let split =
        |&(_, command, pairs): &(char, char, &str)| Some((command, partner(letter, pairs)?));
    ACCENTS.iter().find_map(split)
}

pub fn plainer(character: char) -> Option<char> {
    match character {
        'İ' => Some('I'),
        _ => partner(character, PLAINER),
    }
}

/// The character that follows this one in `pairs`, in the same case.
fn partner(character: char, pairs: &str) -> Option<char> {
    let small = character.to_lowercase().next()?;
    let index = pairs.chars().step_by(2).position(|it| it == small)?;
    let partner = pairs.chars().nth(2 * index + 1)?;
    if small == character {
        Some(partner)
    } else {
        partner.to_uppercase().next()
    }
}
