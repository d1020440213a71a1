//! The states that a pass or a sampler sets, with Direct3D 9's enum values.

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
    /// The states of a sampler, other than its texture.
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
    /// A float, or any of the integer kinds if an expression computed it.
    Float(f32),
}

impl Number {
    /// The value as an integer. A float is truncated.
    pub fn integer(self) -> u32 {
        match self {
            Self::Integer(number) => number,
            Self::Float(number) => number as i64 as u32,
        }
    }

    /// The value as a float. An integer is treated as signed.
    pub fn float(self) -> f32 {
        match self {
            Self::Integer(number) => number as i32 as f32,
            Self::Float(number) => number,
        }
    }
}

/// The source of a state's value. [`Values::number`](crate::Values::number) evaluates it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StateValue {
    /// A constant from the file.
    Constant(Number),
    /// A variable's index, and the index of one of its components.
    Parameter(usize, usize),
    /// An expression's index, and the index of one of its results.
    Expression(usize, usize),
}

/// A reference to one of an effect's objects. [`Values::choose`](crate::Values::choose) resolves it to an index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ObjectRef {
    /// A fixed object index.
    Fixed(usize),
    /// An array element that depends on parameter values.
    Indexed {
        /// The array's variable index.
        array: usize,
        /// The expression that computes the array index.
        expression: usize,
    },
}

/// A texture or sampler setting for a texture slot.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SlotState {
    /// The slot's texture.
    Texture(ObjectRef),
    /// All the states of a sampler object. They never include another `Sampler`.
    Sampler(ObjectRef),
    /// One sampler state and its value.
    State(SamplerState, StateValue),
}
