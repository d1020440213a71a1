//! MonoGame's MGFX for OpenGL: constant buffers, shaders in GLSL, parameters and techniques, in that order. It
//! contains no annotations, no strings and no preshaders.

mod glsl;
mod shaders;
mod states;

use crate::effect::{Effect, Object, Pass, Technique};
use crate::error::{Result, bail, ensure, item};
use crate::parameter::{Parameter, ParameterClass, ParameterType};
use crate::reader::{Budget, Reader};
use crate::state::ObjectRef;

pub(crate) const SIGNATURE: [u8; 4] = *b"MGFX";
const REBUILD: &str = "build it again with MonoGame 3.6 to 3.8 for the DesktopGL platform, or \
                       compile its source with `fxc /T fx_2_0`";

struct Parser<'a> {
    reader: Reader<'a>,
    version: u8,
    /// MonoGame 3.8's previews wrote version 9 with 16 bits for each count of parameters.
    has_short_counts: bool,
    effect: Effect,
    budget: Budget,
}

/// `bytes` follow the signature.
pub(crate) fn read(bytes: &[u8]) -> Result<Effect> {
    let mut reader = Reader::new(bytes);
    let [version, profile] = reader.array()?;
    ensure!(
        (8..=11).contains(&version),
        Unsupported,
        "this is MonoGame's MGFX of version {version}, and only 8 to 11 are read; {REBUILD}"
    );
    if profile != 0 {
        let platform = match profile {
            1 => "DirectX 11".into(),
            2 => "DirectX 12".into(),
            80 => "Vulkan".into(),
            _ => format!("platform {profile}"),
        };
        bail!(Unsupported, "this is MonoGame's MGFX for {platform}, and not for OpenGL; {REBUILD}");
    }
    let _hash = reader.u32()?;
    let parse = |has_short_counts: bool| {
        let (effect, budget) = Default::default();
        Parser { reader, version, has_short_counts, effect, budget }.effect()
    };
    match parse(false) {
        Err(error) if version == 9 => parse(true).map_err(|_| error),
        outcome => outcome,
    }
}

impl Parser<'_> {
    fn effect(mut self) -> Result<Effect> {
        let buffers = self.list(Self::constant_buffer)?;
        let shaders = self.list(Self::shader)?;
        self.effect.parameters = self.parameters(None, 0)?;
        let objects = self.add_shaders(&shaders, &buffers)?;
        self.effect.techniques = self.list(|parser| parser.technique(&objects))?;
        if self.version >= 10 {
            ensure!(self.reader.array()? == SIGNATURE, Damaged, "it does not end with \"MGFX\"");
        }
        Ok(self.effect)
    }

    /// Reads a count or an index, which version 10 widened from a byte to 32 bits.
    fn number(&mut self) -> Result<usize> {
        if self.version >= 10 { self.reader.index() } else { self.byte() }
    }

    fn byte(&mut self) -> Result<usize> {
        self.reader.u8().map(usize::from)
    }

    /// Reads a .NET 7-bit encoded integer, lowest bits first.
    fn packed_number(&mut self) -> Result<usize> {
        let mut number = 0;
        for shift in [0, 7, 14, 21] {
            let byte = self.byte()?;
            number |= (byte & 127) << shift;
            if byte < 128 {
                return Ok(number);
            }
        }
        bail!(Damaged, "an encoded length is longer than the limit of 4 bytes")
    }

    fn text(&mut self) -> Result<String> {
        let length = self.packed_number()?;
        self.budget.text(self.reader.bytes(length)?)
    }

    fn several<T>(
        &mut self,
        count: usize,
        mut read: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        (0..count).map(|_| self.budget.spend(16).and_then(|()| read(self))).collect()
    }

    fn list<T>(&mut self, read: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let count = self.number()?;
        self.several(count, read)
    }

    fn parameters(&mut self, root: Option<usize>, depth: usize) -> Result<Vec<usize>> {
        let count = match self.version {
            8 => self.byte()?,
            9 if self.has_short_counts => self.reader.u16()?.into(),
            9 => self.packed_number()?,
            _ => self.reader.index()?,
        };
        self.several(count, |parser| parser.parameter(root, depth))
    }

    fn parameter(&mut self, root: Option<usize>, depth: usize) -> Result<usize> {
        use ParameterClass::*;
        let class = *item(&[Scalar, Vector, Matrix, Object, Struct], self.byte()?, "class")?;
        let kind = *item(&ParameterType::ALL[..10], self.byte()?, "parameter type")?;
        let (name, semantic, _annotations) = (self.text()?, self.text()?, self.number()?);
        let shape = [self.byte()?, self.byte()?];
        let is_valid = match class {
            Object => !kind.is_number(),
            Struct => kind == ParameterType::Void,
            _ => kind.is_number() && shape.iter().all(|side| (1..=4).contains(side)),
        };
        ensure!(is_valid, Damaged, "`{name}` is a {class:?} of {kind:?}, with the shape {shape:?}");
        let ([rows, columns], start) = match kind.is_number() {
            true => (shape, self.effect.words.len()),
            false => ([0, 0], self.effect.objects.len()),
        };
        let root = root.unwrap_or(self.effect.variables.len());
        let (elements, members, annotations) = Default::default();
        let variable = Parameter {
            name,
            semantic,
            class,
            kind,
            rows,
            columns,
            elements,
            members,
            annotations,
            start,
            root,
        };
        let index = self.effect.add_variable(variable, depth)?;
        let elements = self.parameters(Some(root), depth + 1)?;
        let members = self.parameters(Some(root), depth + 1)?;
        let name = self.effect.variables[index].name.clone();
        for &element in &elements {
            self.budget.spend(name.len())?;
            let element = &mut self.effect.variables[element];
            ensure!(
                (element.kind, element.rows, element.columns) == (kind, rows, columns)
                    && element.elements.is_empty(),
                Damaged,
                "an element of `{name}` is not of its array's type"
            );
            element.name.clone_from(&name);
        }
        ensure!(members.is_empty() || class == Struct, Damaged, "`{name}` has members");
        if elements.is_empty() && class != Struct {
            self.default_value(kind, rows, columns)?;
        }
        let variable = &mut self.effect.variables[index];
        (variable.elements, variable.members) = (elements, members);
        Ok(index)
    }

    /// Numbers of any type are stored as floats, column by column.
    fn default_value(&mut self, kind: ParameterType, rows: usize, columns: usize) -> Result<()> {
        if !kind.is_number() {
            let is_text = kind == ParameterType::String;
            self.effect.add_object(if is_text {
                Object::String(String::new())
            } else {
                Object::Texture
            });
        }
        let stored = self.several(rows * columns, |parser| parser.reader.u32())?;
        let by_rows = (0..stored.len()).map(|at| stored[at % columns * rows + at / columns]);
        self.effect.words.extend(by_rows.map(|word| ParameterType::Single.convert(word, kind)));
        Ok(())
    }

    /// `shaders` contains the object index of each shader.
    fn technique(&mut self, shaders: &[usize]) -> Result<Technique> {
        let (name, _annotations) = (self.text()?, self.number()?);
        let mut chosen = [None; 2];
        let passes = self.list(|parser| {
            let (name, _annotations) = (parser.text()?, parser.number()?);
            let none = if parser.version >= 10 { u32::MAX as usize } else { 255 };
            for shader in &mut chosen {
                if let Some(index) = Some(parser.number()?).filter(|&index| index != none) {
                    *shader = Some(ObjectRef::Fixed(*item(shaders, index, "shader")?));
                }
            }
            let render_states = states::render_states(&mut parser.reader)?;
            Ok(Pass { name, shaders: chosen, render_states, ..Pass::default() })
        })?;
        let first = self.effect.passes.len();
        self.effect.passes.extend(passes);
        Ok(Technique { name, annotations: Vec::new(), passes: first..self.effect.passes.len() })
    }
}
