//! Random compute shaders, whose array indices are often out of bounds, checked against a model of their memory.

use cna_llgl::*;

use crate::bounds::run;
use crate::common;

/// The words of the block, which has three cells. The other arrays are copied into `copies` at the end.
const WORDS: usize = 4 + 6 + 9 + 3 * 3;
const GLOBALS: &str = "layout(local_size_x = 1) in; uniform int far;
    struct Cell { int tag; int list[2]; };
    layout(std430) buffer B { ivec4 quad; int grid[2][3]; int copies[9]; Cell cells[]; } b;
    shared int pool[3];
    int hidden[2];
    int now(int x) { return x; }
    int swap(inout int x, int y) { int old = x; x = y; return old; }
    int put(out int x, int y) { x = y; return y + 1; }";

/// An array's text around its indices, its first word, each dimension's length and stride, and whether atomic
/// functions accept it.
type Array = (&'static [&'static str], usize, &'static [(usize, usize)], bool);
const ARRAYS: [Array; 7] = [
    (&["b.quad", ""], 0, &[(4, 1)], false),
    (&["b.grid", "", ""], 4, &[(2, 3), (3, 1)], true),
    (&["pool", ""], 10, &[(3, 1)], true),
    (&["hidden", ""], 13, &[(2, 1)], false),
    (&["own", "", ""], 15, &[(2, 2), (2, 1)], false),
    (&["b.cells", ".tag"], 19, &[(3, 3)], true),
    (&["(b.cells", ").list", ""], 20, &[(3, 3), (2, 1)], true),
];

struct Place {
    text: String,
    /// The word that is accessed once each index is clamped.
    word: usize,
    is_in_range: bool,
    is_atomic: bool,
}

/// Generates a shader, and simulates each piece as it is generated.
struct Model {
    random: fastrand::Rng,
    words: [i32; WORDS],
    dropped_writes: usize,
}

impl Model {
    fn place(&mut self, depth: u32) -> Place {
        let (parts, mut word, dimensions, is_atomic) = ARRAYS[self.random.usize(..ARRAYS.len())];
        let (mut text, mut is_in_range) = (parts[0].to_owned(), true);
        for (&(count, stride), after) in dimensions.iter().zip(&parts[1..]) {
            let (index, value) = if depth > 0 && self.random.u8(..4) == 0 {
                let (inner, value) = self.expression(depth - 1);
                (format!("far - 1000 + ({inner} & 3)"), value & 3)
            } else {
                let wild = [-1, count as i32, 1 << 28, i32::MIN + 1][self.random.usize(..4)];
                let value =
                    if self.random.u8(..4) == 0 { wild } else { self.random.i32(0..count as i32) };
                (format!("far - 1000 + {value}"), value)
            };
            text += &format!("[{index}]{after}");
            is_in_range &= (value as u32 as usize) < count;
            word += (value as u32 as usize).min(count - 1) * stride;
        }
        Place { text, word, is_in_range, is_atomic }
    }

    fn store(&mut self, place: &Place, value: i32) {
        if place.is_in_range {
            self.words[place.word] = value;
        } else {
            self.dropped_writes += 1;
        }
    }

    /// GLSL orders the evaluation of few operands, so each is passed through a function.
    fn expression(&mut self, depth: u32) -> (String, i32) {
        if depth == 0 {
            let value = self.random.i32(0..100);
            return (value.to_string(), value);
        }
        let place = self.place(depth - 1);
        let (at, old) = (&place.text, self.words[place.word]);
        let (text, stored, result) = match self.random.u8(..9) {
            0 => (at.clone(), None, old),
            1 => (format!("{at}++"), Some(old + 1), old),
            2 => (format!("--{at}"), Some(old - 1), old - 1),
            kind => {
                let (operand, value) = self.expression(depth - 1);
                let current = self.words[place.word];
                match kind {
                    3 => (format!("{at} ^= {operand}"), Some(old ^ value), old ^ value),
                    4 => (format!("swap({at}, {operand})"), Some(value), old),
                    5 => (format!("put({at}, {operand})"), Some(value), value + 1),
                    6 | 7 if place.is_atomic => {
                        let result = if place.is_in_range { current } else { 0 };
                        (format!("atomicAdd({at}, {operand})"), Some(current + value), result)
                    }
                    _ => (format!("{at} = {operand}"), Some(value), value),
                }
            }
        };
        stored.inspect(|&value| self.store(&place, value));
        (format!("now({text})"), result)
    }
}

#[test]
fn random_reads_and_writes_leave_what_the_model_does() -> Result<()> {
    let device = &mut *common::extended_device(1, 1);
    let seeds = std::env::var("CNA_LLGL_SEEDS").map_or(10, |count| count.parse().unwrap());
    let mut dropped_writes = 0;
    for seed in 0..seeds {
        let before: [i32; WORDS] = std::array::from_fn(|word| 100 + word as i32);
        let model =
            &mut Model { random: fastrand::Rng::with_seed(seed), words: before, dropped_writes };
        let body: String = (0..10).map(|_| model.expression(3).0 + ";\n").collect();
        let others =
            "pool[0] pool[1] pool[2] hidden[0] hidden[1] own[0].x own[0].y own[1].x own[1].y";
        let others = || others.split(' ').enumerate();
        let load: String = others().map(|(n, other)| format!("{other} = b.copies[{n}];")).collect();
        let save: String = others().map(|(n, other)| format!("b.copies[{n}] = {other};")).collect();
        let version = ["450", "310 es"][seed as usize % 2];
        let source = format!(
            "#version {version}\n{GLOBALS}\nvoid main() {{ ivec2 own[2]; {load}\n{body}{save} }}"
        );
        assert_eq!(run(device, &source, &before)?, model.words, "seed {seed}: {source}");
        dropped_writes = model.dropped_writes;
    }
    assert!(dropped_writes > 5 * seeds as usize, "{dropped_writes}");
    Ok(())
}
