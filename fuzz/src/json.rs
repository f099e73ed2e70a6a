//! Changes one value of a JSON text. A change to its bytes would seldom get past the JSON parser.

use libfuzzer_sys::fuzzer_mutate;
use serde_json::Value;

/// A text may grow by so many bytes at a time.
const ROOM_TO_GROW: usize = 16;
const EDGE_NUMBERS: [i64; 8] = [0, 1, 2, 3, -1, 65_535, 1 << 32, i64::MAX];

/// Knuth's linear congruential generator.
struct Dice(u64);

impl Dice {
    fn below(&mut self, count: usize) -> usize {
        self.0 = self
            .0
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        (self.0 >> 33) as usize % count
    }
}

/// For `fuzz_mutator!`.
pub fn mutate(data: &mut [u8], size: usize, most_size: usize, seed: u32) -> usize {
    let mut dice = Dice(seed.into());
    let parsed = serde_json::from_slice::<Value>(&data[..size]).ok();
    let Some(mut file) = parsed.filter(|_| dice.below(10) > 0) else {
        return fuzzer_mutate(data, size, most_size);
    };
    let other = some_part(&mut file, &mut dice).clone();
    change(some_part(&mut file, &mut dice), other, &mut dice);
    let text = file.to_string();
    if text.len() > most_size.min(data.len()) {
        return size;
    }
    data[..text.len()].copy_from_slice(text.as_bytes());
    text.len()
}

fn some_part<'a>(value: &'a mut Value, dice: &mut Dice) -> &'a mut Value {
    let count = match &value {
        Value::Array(items) => items.len(),
        Value::Object(members) => members.len(),
        _ => 0,
    };
    if count == 0 || dice.below(8) == 0 {
        return value;
    }
    let at = dice.below(count);
    let part = match value {
        Value::Object(members) => members.values_mut().nth(at),
        items => items.get_mut(at),
    };
    some_part(part.expect("it has so many parts"), dice)
}

/// `other` is from elsewhere in the file.
fn change(value: &mut Value, other: Value, dice: &mut Dice) {
    match (dice.below(4), &mut *value) {
        (0, _) => *value = other,
        (1, Value::Array(items)) => items.extend(items.last().cloned()),
        (_, Value::Array(items)) if !items.is_empty() => _ = items.remove(dice.below(items.len())),
        (_, Value::Bool(flag)) => *flag = !*flag,
        (1, Value::Number(_)) => *value = ["NaN", "Infinity"][dice.below(2)].into(),
        (_, Value::Number(_)) => *value = EDGE_NUMBERS[dice.below(EDGE_NUMBERS.len())].into(),
        (_, Value::String(text)) => {
            let mut bytes = [text.as_bytes(), &[0; ROOM_TO_GROW]].concat();
            let length = fuzzer_mutate(&mut bytes, text.len(), text.len() + ROOM_TO_GROW);
            *text = String::from_utf8_lossy(&bytes[..length]).into_owned();
        }
        _ => *value = Value::Null,
    }
}
