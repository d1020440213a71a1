//! Fixed-function state. Every default is LLGL's.

llgl_enum! {
    /// How vertices form primitives.
    PrimitiveTopology {
        PointList = 0,
        LineList = 1,
        LineStrip = 2,
        LineListAdjacency = 3,
        LineStripAdjacency = 4,
        TriangleList = 5,
        TriangleStrip = 6,
        TriangleListAdjacency = 7,
        TriangleStripAdjacency = 8,
        Patches1, Patches2, Patches3, Patches4, Patches5, Patches6, Patches7, Patches8,
        Patches9, Patches10, Patches11, Patches12, Patches13, Patches14, Patches15, Patches16,
        Patches17, Patches18, Patches19, Patches20, Patches21, Patches22, Patches23, Patches24,
        Patches25, Patches26, Patches27, Patches28, Patches29, Patches30, Patches31, Patches32,
    }
}

llgl_enum! {
    /// A depth, stencil or sampler comparison.
    CompareOp { NeverPass, Less, Equal, LessEqual, Greater, NotEqual, GreaterEqual, AlwaysPass }
}

llgl_enum! {
    /// What happens to a stencil value.
    StencilOp { Keep, Zero, Replace, IncClamp, DecClamp, Invert, IncWrap, DecWrap }
}

llgl_enum! {
    /// A blend factor.
    BlendOp {
        Zero, One, SrcColor, InvSrcColor, SrcAlpha, InvSrcAlpha, DstColor, InvDstColor,
        DstAlpha, InvDstAlpha, SrcAlphaSaturate, BlendFactor, InvBlendFactor,
        Src1Color, InvSrc1Color, Src1Alpha, InvSrc1Alpha,
    }
}

llgl_enum! {
    /// How the bits of a fragment are combined with the stored ones.
    #[allow(clippy::upper_case_acronyms, reason = "they are LLGL's names")]
    LogicOp {
        Disabled, Clear, Set, Copy, CopyInverted, NoOp, Invert, AND, ANDReverse, ANDInverted,
        NAND, OR, ORReverse, ORInverted, NOR, XOR, Equiv,
    }
}

llgl_enum! {
    /// A blend equation.
    BlendArithmetic { Add, Subtract, RevSubtract, Min, Max }
}

llgl_enum! {
    /// How triangles are filled.
    PolygonMode { Fill, Wireframe, Points }
}

llgl_enum! {
    /// Which faces are removed.
    CullMode { Disabled, Front, Back }
}

llgl_enum! {
    /// What a query measures. A time is in nanoseconds, and a yes or no is 1 or 0.
    QueryType {
        SamplesPassed = 0,
        AnySamplesPassed = 1,
        AnySamplesPassedConservative = 2,
        TimeElapsed = 3,
        StreamOutPrimitivesWritten = 4,
        StreamOutOverflow = 5,
        PipelineStatistics = 6,
    }
}

/// Declares a descriptor with public fields and their defaults.
macro_rules! descriptor {
    ($(#[$meta:meta])* $name:ident {
        $($(#[$doc:meta])* $field:ident: $type:ty = $default:expr,)+
    }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq)]
        #[non_exhaustive]
        pub struct $name {
            $($(#[$doc])* pub $field: $type,)+
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)+ }
            }
        }
    };
}

descriptor! {
    /// The depth test.
    DepthDescriptor {
        /// Without the test, depth is not written either.
        test_enabled: bool = false,
        /// Writes the depth of fragments that pass.
        write_enabled: bool = false,
        /// Compares the fragment with the buffer.
        compare_op: CompareOp = CompareOp::Less,
    }
}

descriptor! {
    /// The stencil test of one face.
    StencilFaceDescriptor {
        /// When the stencil test fails.
        stencil_fail_op: StencilOp = StencilOp::Keep,
        /// When only the depth test fails.
        depth_fail_op: StencilOp = StencilOp::Keep,
        /// When both pass.
        depth_pass_op: StencilOp = StencilOp::Keep,
        /// Compares the reference with the buffer.
        compare_op: CompareOp = CompareOp::Less,
        /// The bits that are compared.
        read_mask: u8 = 0xFF,
        /// The bits that are written.
        write_mask: u8 = 0xFF,
    }
}

descriptor! {
    /// The stencil test.
    StencilDescriptor {
        /// Switches the test on.
        test_enabled: bool = false,
        /// The reference that binding the pipeline sets.
        reference: u8 = 0,
        /// For front faces, points and lines.
        front: StencilFaceDescriptor = StencilFaceDescriptor::default(),
        /// For back faces.
        back: StencilFaceDescriptor = StencilFaceDescriptor::default(),
    }
}

descriptor! {
    /// The rasterizer.
    RasterizerDescriptor {
        /// How triangles are filled.
        polygon_mode: PolygonMode = PolygonMode::Fill,
        /// Which faces are removed.
        cull_mode: CullMode = CullMode::Disabled,
        /// Makes counter-clockwise triangles the front ones.
        front_ccw: bool = false,
        /// In OpenGL's polygon-offset units.
        depth_bias_constant_factor: f32 = 0.0,
        /// Scales the triangle's depth slope.
        depth_bias_slope_factor: f32 = 0.0,
        /// The farthest that the bias may move a depth, or 0 for no limit.
        depth_bias_clamp: f32 = 0.0,
        /// Drops every primitive before it is rasterized, for draws that only feed stream output.
        discard_enabled: bool = false,
        /// Clamps depth where it would be clipped.
        depth_clamp_enabled: bool = false,
        /// Applies the scissor.
        scissor_test_enabled: bool = false,
        /// Covers samples one by one.
        multi_sample_enabled: bool = false,
        /// Puts a line's coverage of each pixel into its alpha.
        anti_aliased_line_enabled: bool = false,
        /// Fills every pixel that a primitive touches. Few devices have it.
        conservative_rasterization: bool = false,
        /// In pixels, from 1 to the device's limit.
        line_width: f32 = 1.0,
    }
}

descriptor! {
    /// Blending into one colour attachment.
    BlendTargetDescriptor {
        /// Switches blending on.
        blend_enabled: bool = false,
        /// Scales the fragment's colour.
        src_color: BlendOp = BlendOp::SrcAlpha,
        /// Scales the stored colour.
        dst_color: BlendOp = BlendOp::InvSrcAlpha,
        /// Combines the two colours.
        color_arithmetic: BlendArithmetic = BlendArithmetic::Add,
        /// Scales the fragment's alpha.
        src_alpha: BlendOp = BlendOp::SrcAlpha,
        /// Scales the stored alpha.
        dst_alpha: BlendOp = BlendOp::InvSrcAlpha,
        /// Combines the two alphas.
        alpha_arithmetic: BlendArithmetic = BlendArithmetic::Add,
        /// The channels that are written: red is bit 0 and alpha bit 3.
        color_mask: u8 = 0xF,
    }
}

descriptor! {
    /// Blending.
    BlendDescriptor {
        /// Turns alpha into sample coverage.
        alpha_to_coverage_enabled: bool = false,
        /// Gives each attachment its own entry of `targets`; otherwise the first serves all.
        independent_blend_enabled: bool = false,
        /// The samples that may be written. Only immediate command buffers can apply a mask.
        sample_mask: u32 = u32::MAX,
        /// Takes the place of blending, on attachments that are not floats.
        logic_op: LogicOp = LogicOp::Disabled,
        /// The factor that binding the pipeline sets.
        blend_factor: [f32; 4] = [0.0; 4],
        /// One entry an attachment.
        targets: [BlendTargetDescriptor; 8] = [BlendTargetDescriptor::default(); 8],
    }
}

descriptor! {
    /// What OpenGL needs before some of GLSL's built-in variables have any effect. LLGL has none of
    /// it, so only an immediate command buffer can apply it.
    BuiltInDescriptor {
        /// Bit n makes `gl_ClipDistance[n]` clip. The shaders must write each such distance.
        clip_distance_mask: u8 = 0,
        /// Takes a point's size from `gl_PointSize`, which the shaders must write.
        point_size_enabled: bool = false,
        /// Gives points a `gl_PointCoord`.
        point_coord_enabled: bool = false,
        /// Gives back faces `gl_BackColor` and `gl_BackSecondaryColor`.
        back_color_enabled: bool = false,
    }
}

descriptor! {
    /// The part of a graphics pipeline that is not shaders or layout.
    GraphicsState {
        /// How vertices form primitives.
        primitive_topology: PrimitiveTopology = PrimitiveTopology::TriangleList,
        /// The depth test.
        depth: DepthDescriptor = DepthDescriptor::default(),
        /// The stencil test.
        stencil: StencilDescriptor = StencilDescriptor::default(),
        /// The rasterizer.
        rasterizer: RasterizerDescriptor = RasterizerDescriptor::default(),
        /// Blending.
        blend: BlendDescriptor = BlendDescriptor::default(),
        /// The state behind GLSL's built-in variables.
        built_ins: BuiltInDescriptor = BuiltInDescriptor::default(),
    }
}

/// Where clip space lands, in pixels from the top left. Fractions are honoured.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    /// The left edge.
    pub x: f32,
    /// The top edge.
    pub y: f32,
    /// Not negative.
    pub width: f32,
    /// Not negative.
    pub height: f32,
    /// The depth of the near plane.
    pub min_depth: f32,
    /// The depth of the far plane.
    pub max_depth: f32,
}

impl Viewport {
    /// A viewport with the depth range 0…1.
    pub const fn new(x: f32, y: f32, width: f32, height: f32) -> Self {
        Self { x, y, width, height, min_depth: 0.0, max_depth: 1.0 }
    }
}

/// A rectangle of pixels, from the top left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scissor {
    /// The first column.
    pub x: u16,
    /// The first row.
    pub y: u16,
    /// Columns.
    pub width: u16,
    /// Rows.
    pub height: u16,
}

/// What a clear writes. A part that is `None` is left as it is.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ClearValue {
    /// For every colour attachment.
    pub color: Option<[f32; 4]>,
    /// From 0 to 1.
    pub depth: Option<f32>,
    /// For the stencil buffer.
    pub stencil: Option<u8>,
}

impl GraphicsState {
    /// Two states that differ share this with a chance of 2⁻⁶⁴. It hashes their text, as floats have no `Hash`.
    pub(crate) fn digest(&self) -> u64 {
        std::hash::BuildHasher::hash_one(
            &foldhash::quality::FixedState::default(),
            format!("{self:?}"),
        )
    }
}
