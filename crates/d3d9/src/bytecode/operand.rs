//! Operand tokens, which name registers.

use super::Model;
use crate::error::{Result, bail, ensure};
use crate::reader::Reader;
use crate::shader::Stage;

const IS_RELATIVE: u32 = 1 << 13;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum RegisterType {
    Temporary,
    Input,
    Constant,
    Address,
    Texture,
    /// `oPos`, `oFog` and `oPts`.
    RasterizerOutput,
    /// `oD#`.
    VertexColor,
    /// `oT#`, and in model 3 `o#`.
    Output,
    Integer,
    ColorOutput,
    DepthOutput,
    Sampler,
    Boolean,
    LoopCounter,
    /// `vPos` and `vFace`.
    Miscellaneous,
    Label,
    Predicate,
}

/// A register that is valid in the shader's stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Register {
    pub kind: RegisterType,
    pub number: usize,
}

/// A source or a destination.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Operand {
    pub register: Register,
    /// Relative addressing: the register that is added to the register number, and which component of it.
    pub relative: Option<(RegisterType, usize)>,
    token: u32,
}

impl Register {
    fn from_token(token: u32, model: Model) -> Result<Self> {
        use {RegisterType::*, Stage::*};
        let code = (token >> 28 & 7) | (token >> 8 & 0x18);
        let (kind, count) = match (code, model.stage) {
            (0, _) => (Temporary, 32),
            (1, _) => (Input, 16),
            (2, _) => (Constant, 256),
            (3, Vertex) => (Address, 1),
            (3, Pixel) => (Texture, 8),
            (4, Vertex) => (RasterizerOutput, 3),
            (5, Vertex) => (VertexColor, 2),
            (6, Vertex) => (Output, 12),
            (7, _) => (Integer, 16),
            (8, Pixel) => (ColorOutput, 4),
            (9, Pixel) => (DepthOutput, 1),
            (10, Vertex) => (Sampler, 4),
            (10, Pixel) => (Sampler, 16),
            (14, _) => (Boolean, 16),
            (15, _) => (LoopCounter, 1),
            (17, Pixel) => (Miscellaneous, 2),
            (18, _) => (Label, 2048),
            (19, _) => (Predicate, 1),
            _ => bail!(Damaged, "{model} has no registers of type {code}"),
        };
        let number = (token & 0x7FF) as usize;
        ensure!(
            number < count,
            Damaged,
            "{model} has no {kind:?} register {number}; it has {count}"
        );
        Ok(Self { kind, number })
    }
}

impl Operand {
    pub fn read(reader: &mut Reader<'_>, model: Model) -> Result<Self> {
        let token = reader.u32()?;
        ensure!(token >> 31 == 1, Damaged, "expected an operand, but found {token:#010x}");
        let relative = match (token & IS_RELATIVE != 0, model.major) {
            (false, _) => None,
            (true, 1) => Some((RegisterType::Address, 0)),
            (true, _) => {
                let token = reader.u32()?;
                Some((Register::from_token(token, model)?.kind, (token >> 16 & 3) as usize))
            }
        };
        Ok(Self { register: Register::from_token(token, model)?, relative, token })
    }

    /// For a source: the swizzle, as the component that each of the four is read from.
    pub fn swizzle(&self) -> [usize; 4] {
        [16, 18, 20, 22].map(|shift| (self.token >> shift & 3) as usize)
    }

    /// For a source: its `D3DSHADER_PARAM_SRCMOD_TYPE`.
    pub fn modifier(&self) -> u32 {
        self.token >> 24 & 15
    }

    /// For a destination: the write mask, with a bit for each component.
    pub fn mask(&self) -> u8 {
        (self.token >> 16 & 15) as u8
    }

    pub fn saturates(&self) -> bool {
        self.token >> 20 & 1 != 0
    }

    pub fn is_centroid(&self) -> bool {
        self.token >> 22 & 1 != 0
    }

    /// For a destination: the exponent of the power of two that scales the result.
    pub fn shift(&self) -> i32 {
        (self.token << 4) as i32 >> 28
    }
}
