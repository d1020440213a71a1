//! Writes `fx_2_0` files.

use cna_llgl::CompiledEffect;
use cna_llgl::bytemuck::cast_slice;

use crate::assembler::{assemble, assemble_preshader, comment};

// Parameter type codes.
pub const BOOL: u32 = 1;
pub const INT: u32 = 2;
pub const FLOAT: u32 = 3;
pub const TEXTURE: u32 = 5;
pub const TEXTURE_CUBE: u32 = 9;
const SAMPLER: u32 = 10;
// State codes.
pub const VERTEX_SHADER: u32 = 146;
pub const PIXEL_SHADER: u32 = 147;
pub const TEXTURE_STATE: u32 = 164;
const NONE: u32 = u32::MAX;

/// A string with a NUL terminator, padded to whole words.
fn padded(text: &str) -> Vec<u32> {
    let mut words = vec![0u32; text.len() / 4 + 1];
    cna_llgl::bytemuck::cast_slice_mut(&mut words)[..text.len()].copy_from_slice(text.as_bytes());
    words
}

fn counted(words: &[u32]) -> Vec<u32> {
    [&[4 * words.len() as u32], words].concat()
}

/// A constant table, from entries such as `World=c0:4`, which is four float registers from 0. The sets
/// are `b`, `i`, `c` and `s`, and `r` is `c` for a matrix that has a row in each register.
fn table(entries: &str) -> Vec<u32> {
    let entries: Vec<&str> = entries.split_whitespace().collect();
    let mut words = vec![28, 0, 0, entries.len() as u32, 28, 0, 0];
    words.resize(7 + 5 * entries.len(), 0);
    for (index, entry) in entries.into_iter().enumerate() {
        let (name, place) = entry.split_once('=').unwrap();
        let (first, count) = place[1..].split_once(':').unwrap_or((&place[1..], "1"));
        let (set, class) = "bics".find(&place[..1]).map_or((2, 2), |set| (set as u32, 3));
        // The type has four members, each of which is of the type itself.
        let kind = 4 * words.len() as u32;
        words.extend(
            [class | SAMPLER << 16, 0, 4 << 16, kind + 16].into_iter().chain([0, kind].repeat(4)),
        );
        let (first, count): (u32, u32) = (first.parse().unwrap(), count.parse().unwrap());
        let record = [4 * words.len() as u32, set | first << 16, count, kind, 0];
        words[7 + 5 * index..][..5].copy_from_slice(&record);
        words.extend(padded(name));
    }
    comment(b"CTAB", &words)
}

pub fn shader(source: &str, constants: &str) -> Vec<u32> {
    assemble(source, &table(constants))
}

pub fn expression(source: &str, literals: &[f64], constants: &str) -> Vec<u32> {
    assemble_preshader(source, literals, &table(constants))
}

pub fn shader_with_preshader(source: &str, constants: &str, preshader: &[u32]) -> Vec<u32> {
    assemble(source, &[table(constants), comment(b"PRES", preshader)].concat())
}

#[derive(Clone)]
pub enum Value {
    Integer(u32),
    Float(f32),
    /// A shader or an expression.
    Code(Vec<u32>),
    Named(&'static str),
    /// An array's name, and the expression for its index.
    Element(&'static str, Vec<u32>),
}

/// A state's code, index and value.
pub type State = (u32, u32, Value);

#[derive(Clone)]
enum Content {
    Numbers {
        kind: u32,
        shape: [u32; 2],
        words: Vec<u32>,
    },
    /// The objects' type, and each object's data.
    Objects(u32, Vec<Vec<u32>>),
    Samplers(Vec<Vec<State>>),
    Struct(Vec<Variable>),
}

#[derive(Clone)]
pub struct Variable {
    name: &'static str,
    semantic: &'static str,
    elements: u32,
    content: Content,
    annotations: Vec<Variable>,
}

impl Variable {
    fn new(name: &'static str, content: Content) -> Self {
        Self { name, semantic: "", elements: 0, content, annotations: Vec::new() }
    }

    /// A numeric variable. Components after the `defaults` are zero.
    pub fn numbers(name: &'static str, kind: u32, shape: [u32; 2], defaults: &[f32]) -> Self {
        let word =
            |&number: &f32| if kind == FLOAT { number.to_bits() } else { number as i32 as u32 };
        Self::new(
            name,
            Content::Numbers { kind, shape, words: defaults.iter().map(word).collect() },
        )
    }

    pub fn floats(name: &'static str, rows: u32, columns: u32) -> Self {
        Self::numbers(name, FLOAT, [rows, columns], &[])
    }

    pub fn text(name: &'static str, text: &str) -> Self {
        Self::new(name, Content::Objects(4, vec![padded(text)]))
    }

    pub fn texture(name: &'static str, kind: u32) -> Self {
        Self::new(name, Content::Objects(kind, vec![Vec::new()]))
    }

    pub fn pixel_shaders(name: &'static str, shaders: Vec<Vec<u32>>) -> Self {
        Self { elements: shaders.len() as u32, ..Self::new(name, Content::Objects(15, shaders)) }
    }

    pub fn sampler(name: &'static str, states: &[State]) -> Self {
        Self::new(name, Content::Samplers(vec![states.to_vec()]))
    }

    pub fn samplers(name: &'static str, each: Vec<Vec<State>>) -> Self {
        Self { elements: each.len() as u32, ..Self::new(name, Content::Samplers(each)) }
    }

    pub fn structure(name: &'static str, members: &[Self]) -> Self {
        Self::new(name, Content::Struct(members.to_vec()))
    }

    pub fn times(self, elements: u32) -> Self {
        Self { elements, ..self }
    }

    pub fn meaning(self, semantic: &'static str) -> Self {
        Self { semantic, ..self }
    }

    pub fn annotated(self, annotations: &[Self]) -> Self {
        Self { annotations: annotations.to_vec(), ..self }
    }
}

/// An effect file under construction. Each list is paired with its record count.
#[derive(Clone, Default)]
pub struct Fx {
    heap: Vec<u32>,
    parameters: (u32, Vec<u32>),
    techniques: (u32, Vec<u32>),
    objects: (u32, Vec<u32>),
    sources: (u32, Vec<u32>),
}

fn push(list: &mut (u32, Vec<u32>), record: &[u32]) {
    list.0 += 1;
    list.1.extend(record);
}

impl Fx {
    pub fn new(parameters: &[Variable]) -> Self {
        let mut this = Self::default();
        for parameter in parameters {
            let [kind, value] = this.variable(parameter);
            let head = [kind, value, 0, parameter.annotations.len() as u32];
            let record = [&head[..], &this.annotations(&parameter.annotations)].concat();
            push(&mut this.parameters, &record);
        }
        this
    }

    fn store(&mut self, words: &[u32]) -> u32 {
        self.heap.extend(words);
        4 * (self.heap.len() - words.len()) as u32
    }

    fn name(&mut self, text: &str) -> u32 {
        self.store(&counted(&padded(text)))
    }

    fn annotations(&mut self, annotations: &[Variable]) -> Vec<u32> {
        annotations.iter().flat_map(|annotation| self.variable(annotation)).collect()
    }

    fn variable(&mut self, variable: &Variable) -> [u32; 2] {
        self.type_and_value(variable).map(|words| self.store(&words))
    }

    fn type_and_value(&mut self, variable: &Variable) -> [Vec<u32>; 2] {
        let (mut rest, mut value): (Vec<u32>, Vec<u32>) = Default::default();
        let count = variable.elements.max(1) as usize;
        let (kind, class) = match &variable.content {
            &Content::Numbers { kind, shape: [rows, columns], ref words } => {
                let class = if rows > 1 { 2 } else { u32::from(columns > 1) };
                rest.extend(if class == 1 { [columns, rows] } else { [rows, columns] });
                value.extend(words);
                value.resize(count * (rows * columns) as usize, 0);
                (kind, class)
            }
            Content::Objects(kind, each) => {
                for data in each {
                    value.push(self.objects.0);
                    let record = [&[self.objects.0][..], &counted(data)].concat();
                    push(&mut self.objects, &record);
                }
                (*kind, 4)
            }
            Content::Samplers(each) => {
                for (element, states) in (0..).zip(each) {
                    value.push(states.len() as u32);
                    value.extend(self.states(states, [NONE, self.parameters.0, element]));
                }
                (SAMPLER, 4)
            }
            Content::Struct(members) => {
                rest.push(members.len() as u32);
                for [kind, one] in members.iter().map(|member| self.type_and_value(member)) {
                    rest.extend(kind);
                    value.extend(one);
                }
                value = value.repeat(count);
                (0, 5)
            }
        };
        let head = [
            kind,
            class,
            self.name(variable.name),
            self.name(variable.semantic),
            variable.elements,
        ];
        [[&head[..], &rest].concat(), value]
    }

    fn states(&mut self, states: &[State], owner: [u32; 3]) -> Vec<u32> {
        let mut words: Vec<u32> = Vec::new();
        for (place, (number, index, value)) in (0..).zip(states) {
            let (kind, stored, source) = match value {
                Value::Integer(number) => (INT, *number, None),
                Value::Float(number) => (FLOAT, number.to_bits(), None),
                Value::Code(code) => (INT, 0, Some((0, code.clone()))),
                Value::Named(name) => (INT, 0, Some((1, padded(name)))),
                Value::Element(name, code) => {
                    (INT, 0, Some((2, [&counted(&padded(name))[..], code].concat())))
                }
            };
            words.extend([
                *number,
                *index,
                self.store(&[kind, 2, 0, 0, 0, 1, 1]),
                self.store(&[stored]),
            ]);
            if let Some((kind, data)) = source {
                push(&mut self.sources, &[&owner[..], &[place, kind], &counted(&data)].concat());
            }
        }
        words
    }

    /// Adds a technique whose passes are named `P0`, `P1` and so on. The technique and each pass get `annotations`.
    pub fn technique(mut self, name: &str, annotations: &[Variable], passes: &[&[State]]) -> Self {
        let mut record = vec![self.name(name), annotations.len() as u32, passes.len() as u32];
        record.extend(self.annotations(annotations));
        for (index, states) in (0..).zip(passes) {
            record.extend([
                self.name(&format!("P{index}")),
                annotations.len() as u32,
                states.len() as u32,
            ]);
            record.extend(self.annotations(annotations));
            record.extend(self.states(states, [self.techniques.0, index, NONE]));
        }
        push(&mut self.techniques, &record);
        self
    }

    /// A technique of one pass.
    pub fn pass(self, states: &[State]) -> Self {
        self.technique("Main", &[], &[states])
    }

    pub fn bytes(&self) -> Vec<u8> {
        let Self { heap, parameters, techniques, objects, sources } = self;
        let parts = [
            &[0xFEFF_0901][..],
            &counted(heap),
            &[parameters.0, techniques.0, 0, objects.0],
            &parameters.1,
            &techniques.1,
            &[objects.0, sources.0],
            &objects.1,
            &sources.1,
        ];
        cast_slice(&parts.concat()).to_vec()
    }

    #[track_caller]
    pub fn effect(&self) -> CompiledEffect {
        CompiledEffect::from_bytes(&self.bytes()).unwrap()
    }
}

pub fn vertex(source: &str, constants: &str) -> State {
    (VERTEX_SHADER, 0, Value::Code(shader(source, constants)))
}

pub fn pixel(source: &str, constants: &str) -> State {
    (PIXEL_SHADER, 0, Value::Code(shader(source, constants)))
}
