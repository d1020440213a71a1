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
    /// An operation on the value in the stencil buffer.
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
    /// A bitwise operation between a fragment and the stored value.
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
    /// Which faces are culled.
    CullMode { Disabled, Front, Back }
}

llgl_enum! {
    /// What a query measures. A time is in nanoseconds, and a boolean is 1 or 0.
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
        /// Enables the depth test. With it off, depth is not written either.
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
        /// The operation when the stencil test fails.
        stencil_fail_op: StencilOp = StencilOp::Keep,
        /// The operation when the stencil test passes and the depth test fails.
        depth_fail_op: StencilOp = StencilOp::Keep,
        /// The operation when both tests pass.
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
        /// Enables the stencil test.
        test_enabled: bool = false,
        /// The stencil reference, which is set when the pipeline is bound.
        reference: u8 = 0,
        /// The test for front faces, points and lines.
        front: StencilFaceDescriptor = StencilFaceDescriptor::default(),
        /// The test for back faces.
        back: StencilFaceDescriptor = StencilFaceDescriptor::default(),
    }
}

descriptor! {
    /// The rasterizer.
    RasterizerDescriptor {
        /// How triangles are filled.
        polygon_mode: PolygonMode = PolygonMode::Fill,
        /// Which faces are culled.
        cull_mode: CullMode = CullMode::Disabled,
        /// Makes counter-clockwise triangles front-facing.
        front_ccw: bool = false,
        /// The constant depth bias, in OpenGL's polygon offset units.
        depth_bias_constant_factor: f32 = 0.0,
        /// The depth bias in multiples of the triangle's depth slope.
        depth_bias_slope_factor: f32 = 0.0,
        /// The maximum depth bias, or 0 for no limit.
        depth_bias_clamp: f32 = 0.0,
        /// Discards every primitive before rasterization, for draws that only feed stream output.
        discard_enabled: bool = false,
        /// Clamps depth in place of clipping at the near and far planes.
        depth_clamp_enabled: bool = false,
        /// Enables the scissor test.
        scissor_test_enabled: bool = false,
        /// Computes coverage per sample on a multisampled target.
        multi_sample_enabled: bool = false,
        /// Antialiases lines, by multiplying alpha by the pixel coverage.
        anti_aliased_line_enabled: bool = false,
        /// Fills every pixel that a primitive touches. Few devices have it.
        conservative_rasterization: bool = false,
        /// The line width in pixels, from 1 to the device's limit.
        line_width: f32 = 1.0,
    }
}

descriptor! {
    /// Blending into one colour attachment.
    BlendTargetDescriptor {
        /// Enables blending.
        blend_enabled: bool = false,
        /// The blend factor of the source colour.
        src_color: BlendOp = BlendOp::SrcAlpha,
        /// The blend factor of the destination colour.
        dst_color: BlendOp = BlendOp::InvSrcAlpha,
        /// The blend equation for colour.
        color_arithmetic: BlendArithmetic = BlendArithmetic::Add,
        /// The blend factor of the source alpha.
        src_alpha: BlendOp = BlendOp::SrcAlpha,
        /// The blend factor of the destination alpha.
        dst_alpha: BlendOp = BlendOp::InvSrcAlpha,
        /// The blend equation for alpha.
        alpha_arithmetic: BlendArithmetic = BlendArithmetic::Add,
        /// The colour write mask: red is bit 0 and alpha bit 3.
        color_mask: u8 = 0xF,
    }
}

descriptor! {
    /// The blend state of all colour attachments.
    BlendDescriptor {
        /// Enables alpha-to-coverage.
        alpha_to_coverage_enabled: bool = false,
        /// Uses a separate entry of `targets` for each attachment; otherwise the first applies to all.
        independent_blend_enabled: bool = false,
        /// The samples that may be written. Only immediate command buffers can apply a mask.
        sample_mask: u32 = u32::MAX,
        /// A logic operation that replaces blending on non-float attachments.
        logic_op: LogicOp = LogicOp::Disabled,
        /// The constant blend colour, which is set when the pipeline is bound.
        blend_factor: [f32; 4] = [0.0; 4],
        /// One entry per attachment.
        targets: [BlendTargetDescriptor; 8] = [BlendTargetDescriptor::default(); 8],
    }
}

descriptor! {
    /// The OpenGL state that some of GLSL's built-in variables need to have any effect. LLGL does not set it, so
    /// only an immediate command buffer can apply it.
    BuiltInDescriptor {
        /// Bit n enables `gl_ClipDistance[n]`. The shaders must write each enabled distance.
        clip_distance_mask: u8 = 0,
        /// Takes a point's size from `gl_PointSize`, which the shaders must write.
        point_size_enabled: bool = false,
        /// Enables `gl_PointCoord` (point sprites).
        point_coord_enabled: bool = false,
        /// Makes back faces use `gl_BackColor` and `gl_BackSecondaryColor`.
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

/// A viewport, in pixels from the top left. Fractional values are supported.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    /// The left edge.
    pub x: f32,
    /// The top edge.
    pub y: f32,
    /// The width, which must not be negative.
    pub width: f32,
    /// The height, which must not be negative.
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

/// A scissor rectangle, in pixels from the top left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scissor {
    /// The left edge.
    pub x: u16,
    /// The top edge.
    pub y: u16,
    /// The width.
    pub width: u16,
    /// The height.
    pub height: u16,
}

/// The values of a clear. A buffer whose value is `None` is not cleared.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ClearValue {
    /// The colour for every colour attachment.
    pub color: Option<[f32; 4]>,
    /// The depth, from 0 to 1.
    pub depth: Option<f32>,
    /// The stencil value.
    pub stencil: Option<u8>,
}

impl GraphicsState {
    /// A hash with a collision probability of 2⁻⁶⁴. It hashes the `Debug` text, since floats have no `Hash`.
    pub(crate) fn digest(&self) -> u64 {
        std::hash::BuildHasher::hash_one(
            &foldhash::quality::FixedState::default(),
            format!("{self:?}"),
        )
    }
}
