//! An effect as plain data.

use crate::error::{Result, bail, ensure};
use crate::parameter::Parameter;
use crate::preshader::Preshader;
use crate::shader::{RegisterSet, Shader, Stage};
use crate::state::{ObjectRef, RenderState, SlotState, StateValue};
use crate::{fx, mgfx};

const MAX_BYTES: usize = 16 << 20;
const MAX_VARIABLES: usize = 1 << 16;
/// The nesting limit for arrays and structs.
const MAX_DEPTH: usize = 16;

const FX_SIGNATURE: [u8; 4] = [0x01, 0x09, 0xFF, 0xFE];
/// The signature of the header that XNA 4 prepends.
const XNA_SIGNATURE: [u8; 4] = [0xCF, 0x0B, 0xF0, 0xBC];

/// A parsed effect: its parameters, techniques, passes and shaders.
#[derive(Clone, Debug, Default)]
pub struct Effect {
    /// Every parameter, array element, struct member and annotation.
    pub variables: Vec<Parameter>,
    /// The top-level parameters in file order, as indices into [`variables`](Self::variables).
    pub parameters: Vec<usize>,
    /// The techniques in file order. An effect that only declares parameters has none.
    pub techniques: Vec<Technique>,
    /// The passes of all techniques.
    pub passes: Vec<Pass>,
    /// The non-numeric values: strings, textures, samplers and shaders.
    pub objects: Vec<Object>,
    /// The default value of every numeric component.
    pub(crate) words: Vec<u32>,
    pub(crate) expressions: Vec<Preshader>,
}

/// A named sequence of passes.
#[derive(Clone, Debug)]
pub struct Technique {
    /// The technique's name, which may be empty.
    pub name: String,
    /// The annotations, as indices into [`Effect::variables`].
    pub annotations: Vec<usize>,
    /// The passes, as a range of [`Effect::passes`].
    pub passes: std::ops::Range<usize>,
}

/// The shaders and states for one draw call.
#[derive(Clone, Debug, Default)]
pub struct Pass {
    /// The pass's name, which may be empty.
    pub name: String,
    /// The annotations, as indices into [`Effect::variables`].
    pub annotations: Vec<usize>,
    /// The shader for each [`Stage`]. A pass that does not set one inherits it from the previous pass.
    pub shaders: [Option<ObjectRef>; 2],
    /// The render states that the pass sets, in file order.
    pub render_states: Vec<(RenderState, StateValue)>,
    /// The texture and sampler states, each with its slot. The states of a shader's own samplers apply after them.
    pub slot_states: Vec<(usize, SlotState)>,
    /// Whether the pass sets states that XNA 4 does not have, such as the alpha test or fog.
    pub has_legacy_states: bool,
    /// The constant register words that the pass sets directly, as passes with assembly shaders do.
    pub(crate) constants: Vec<(Stage, RegisterSet, usize, StateValue)>,
}

/// A non-numeric value of an effect.
#[derive(Clone, Debug)]
pub enum Object {
    /// A string.
    String(String),
    /// A placeholder for a texture, which the effect's user supplies.
    Texture,
    /// A sampler's states.
    Sampler(Vec<SlotState>),
    /// A shader, or HLSL's `NULL`.
    Shader(Option<Box<Shader>>),
}

impl Effect {
    /// Parses `fx_2_0` bytecode, with or without XNA 4's header, or MGFX for OpenGL.
    ///
    /// # Errors
    ///
    /// Fails if the bytes are damaged, exceed a limit, or are for the Xbox 360 or another MonoGame platform.
    /// Semantic errors in a shader's instructions are reported by [`link`](crate::link).
    pub fn read(bytes: &[u8]) -> Result<Self> {
        let length = bytes.len();
        ensure!(
            length <= MAX_BYTES,
            Limit,
            "an effect of {length} bytes is over the limit of {MAX_BYTES}"
        );
        let mut reader = crate::reader::Reader::new(bytes);
        let mut signature = reader.array()?;
        if signature == XNA_SIGNATURE {
            let offset = reader.index()?;
            reader = reader.at(offset);
            signature = reader.array()?;
        }
        match signature {
            FX_SIGNATURE => fx::read(reader.rest()),
            mgfx::SIGNATURE => mgfx::read(reader.rest()),
            _ if is_for_xbox(signature) => bail!(
                Unsupported,
                "this effect is for the Xbox 360; use the one from the game's Windows build, or \
                 compile its source with `fxc /T fx_2_0`"
            ),
            [b'D', b'X', b'B', b'C'] => bail!(
                Unsupported,
                "this is bytecode for Direct3D 10 or later; compile its source with `fxc /T fx_2_0`"
            ),
            [_, 1..=3, 0xFE | 0xFF, 0xFF] => bail!(
                Unsupported,
                "this is a single shader, and not an effect; compile its source with `fxc /T fx_2_0`"
            ),
            _ => bail!(
                Unsupported,
                "this is not a compiled effect, as it starts with {signature:02X?}; compile HLSL \
                 source with `fxc /T fx_2_0`"
            ),
        }
    }

    /// Finds a variable by a path such as `Lights[1].Color`, and returns its index in
    /// [`variables`](Self::variables).
    pub fn find(&self, path: &str) -> Option<usize> {
        let named = |among: &[usize], name: &str| {
            among.iter().copied().find(|&index| self.variables[index].name == name)
        };
        // MGFX's top-level names can contain any characters.
        named(&self.parameters, path).or_else(|| {
            let (mut among, mut found) = (&self.parameters, None);
            for part in path.split('.') {
                let mut pieces = part.split('[');
                let mut index = named(among, pieces.next()?)?;
                for piece in pieces {
                    let element: usize = piece.strip_suffix(']')?.parse().ok()?;
                    index = *self.variables[index].elements.get(element)?;
                }
                (among, found) = (&self.variables[index].members, Some(index));
            }
            found
        })
    }

    /// The shader at an object index, or `None` if that object is not a shader or is `NULL`.
    #[inline]
    pub fn shader(&self, object: usize) -> Option<&Shader> {
        match self.objects.get(object)? {
            Object::Shader(shader) => shader.as_deref(),
            _ => None,
        }
    }

    /// The states of the sampler at an object index. The slice is empty if that object is not a sampler.
    #[inline]
    pub fn sampler_states(&self, object: usize) -> &[SlotState] {
        match self.objects.get(object) {
            Some(Object::Sampler(states)) => states,
            _ => &[],
        }
    }

    pub(crate) fn add_variable(&mut self, variable: Parameter, depth: usize) -> Result<usize> {
        ensure!(depth <= MAX_DEPTH, Limit, "parameters nest deeper than the limit of {MAX_DEPTH}");
        ensure!(
            self.variables.len() < MAX_VARIABLES,
            Limit,
            "the parameters, elements, members and annotations are over the limit of {MAX_VARIABLES}"
        );
        self.variables.push(variable);
        Ok(self.variables.len() - 1)
    }

    pub(crate) fn add_object(&mut self, object: Object) -> usize {
        self.objects.push(object);
        self.objects.len() - 1
    }
}

fn is_for_xbox(mut signature: [u8; 4]) -> bool {
    signature.reverse();
    [FX_SIGNATURE, XNA_SIGNATURE].contains(&signature)
}
