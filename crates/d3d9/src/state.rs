//! The states that a pass or a sampler sets. Their values are Direct3D 9's numbers.

/// Declares an enum of states, each with its number in a file.
macro_rules! states {
    ($(#[$meta:meta])* $name:ident { $($variant:ident = $number:literal,)+ }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[allow(missing_docs, reason = "each is the effect state of its name")]
        pub enum $name {
            $($variant,)+
        }

        impl $name {
            pub(crate) fn from_number(number: u32) -> Option<Self> {
                match number {
                    $($number => Some(Self::$variant),)+
                    _ => None,
                }
            }
        }
    };
}

states! {
    /// The render states that XNA 4 has.
    RenderState {
        ZEnable = 0,
        FillMode = 1,
        ZWriteEnable = 3,
        SrcBlend = 6,
        DestBlend = 7,
        CullMode = 8,
        ZFunc = 9,
        AlphaBlendEnable = 13,
        StencilEnable = 22,
        StencilFail = 23,
        StencilZFail = 24,
        StencilPass = 25,
        StencilFunc = 26,
        StencilRef = 27,
        StencilMask = 28,
        StencilWriteMask = 29,
        MultiSampleAntialias = 68,
        MultiSampleMask = 69,
        ColorWriteEnable = 73,
        BlendOp = 75,
        ScissorTestEnable = 78,
        SlopeScaleDepthBias = 79,
        TwoSidedStencilMode = 88,
        CcwStencilFail = 89,
        CcwStencilZFail = 90,
        CcwStencilPass = 91,
        CcwStencilFunc = 92,
        ColorWriteEnable1 = 93,
        ColorWriteEnable2 = 94,
        ColorWriteEnable3 = 95,
        BlendFactor = 96,
        DepthBias = 98,
        SeparateAlphaBlendEnable = 99,
        SrcBlendAlpha = 100,
        DestBlendAlpha = 101,
        BlendOpAlpha = 102,
    }
}

states! {
    /// The states of a sampler, but for its texture.
    SamplerState {
        AddressU = 165,
        AddressV = 166,
        AddressW = 167,
        BorderColor = 168,
        MagFilter = 169,
        MinFilter = 170,
        MipFilter = 171,
        MipMapLodBias = 172,
        MaxMipLevel = 173,
        MaxAnisotropy = 174,
    }
}

/// The value of a state.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    /// An enum, a flag, a count, a mask, or a colour as `0xAARRGGBB`.
    Integer(u32),
    /// Any of those too, if it was worked out.
    Float(f32),
}

impl Number {
    /// With any fraction cut off.
    pub fn integer(self) -> u32 {
        match self {
            Self::Integer(number) => number,
            Self::Float(number) => number as i64 as u32,
        }
    }

    /// An integer counts as signed.
    pub fn float(self) -> f32 {
        match self {
            Self::Integer(number) => number as i32 as f32,
            Self::Float(number) => number,
        }
    }
}

/// Where a state's value comes from. [`Values::number`](crate::Values::number) gives it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StateValue {
    /// The file.
    Constant(Number),
    /// A variable, and one of its numbers.
    Parameter(usize, usize),
    /// An expression, and one of its results.
    Expression(usize, usize),
}

/// One of an effect's objects. [`Values::choose`](crate::Values::choose) gives its index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    /// Always this one.
    Fixed(usize),
    /// An element of an array.
    Indexed {
        /// The array's variable.
        array: usize,
        /// The expression that gives the subscript.
        expression: usize,
    },
}

/// Something that is set for a texture slot.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SlotState {
    /// Its texture.
    Texture(Choice),
    /// All the states of a sampler, none of which is a `Sampler` itself.
    Sampler(Choice),
    /// One state.
    State(SamplerState, StateValue),
}
