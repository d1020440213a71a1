//! Rasterizer state.

use crate::descriptor::{self, PolygonMode, RasterizerDescriptor};
use crate::error::{Result, ensure};
use crate::graphics::{Capability, GraphicsDevice};

translated! {
    /// Which triangles are culled, by their winding on screen. Front faces are clockwise.
    CullMode => descriptor::CullMode {
        /// Culls nothing.
        None => Disabled,
        /// Culls clockwise (front-facing) triangles.
        CullClockwiseFace => Front,
        /// Culls counter-clockwise (back-facing) triangles.
        CullCounterClockwiseFace => Back,
    }
}

translated! {
    /// How triangles are filled.
    FillMode => PolygonMode {
        /// Fills the whole triangle.
        Solid => Fill,
        /// Draws only the edges.
        WireFrame => Wireframe,
    }
}

settings! {
    /// Face culling, fill mode, scissor test and depth bias. The default is
    /// [`CULL_COUNTER_CLOCKWISE`](Self::CULL_COUNTER_CLOCKWISE).
    #[derive(Clone, Copy, Debug, PartialEq)]
    #[repr(C)]
    RasterizerState {
        /// Which triangles are culled.
        cull_mode, with_cull_mode: CullMode;
        /// Whether triangles are solid, the default, or wireframe.
        fill_mode, with_fill_mode: FillMode;
        /// Whether the scissor test is enabled; off by default.
        scissor_test_enable, with_scissor_test_enable: bool;
        /// Whether a multisampled target computes coverage per sample, which antialiases edges; on by default.
        multi_sample_anti_alias, with_multi_sample_anti_alias: bool;
        /// A constant added to each triangle's depth, from −1 to 1; 0 by default. Needs [`Capability::DepthBias`].
        depth_bias, with_depth_bias: f32;
        /// A depth bias in multiples of the triangle's depth slope per pixel; 0 by default. Needs
        /// [`Capability::DepthBias`].
        slope_scale_depth_bias, with_slope_scale_depth_bias: f32;
        /// Whether geometry is clipped at the near and far planes; on by default. With it off, depth is clamped
        /// instead, which needs [`Capability::DepthClamp`].
        depth_clip_enable, with_depth_clip_enable: bool;
    }
}

impl RasterizerState {
    /// Culls nothing, so both sides are drawn.
    pub const CULL_NONE: Self = Self {
        cull_mode: CullMode::None,
        fill_mode: FillMode::Solid,
        scissor_test_enable: false,
        multi_sample_anti_alias: true,
        depth_bias: 0.0,
        slope_scale_depth_bias: 0.0,
        depth_clip_enable: true,
    };
    /// Culls front (clockwise) faces.
    pub const CULL_CLOCKWISE: Self = Self::CULL_NONE.with_cull_mode(CullMode::CullClockwiseFace);
    /// Culls back (counter-clockwise) faces.
    pub const CULL_COUNTER_CLOCKWISE: Self =
        Self::CULL_NONE.with_cull_mode(CullMode::CullCounterClockwiseFace);

    pub(crate) fn check(&self, device: &GraphicsDevice) -> Result<()> {
        let Self { depth_bias: bias, slope_scale_depth_bias: slope, .. } = *self;
        ensure!(bias.abs() <= 1.0, InvalidArgument, "a depth bias of {bias} is outside -1 to 1");
        ensure!(slope.is_finite(), InvalidArgument, "a slope-scale bias of {slope} is not finite");
        if !self.depth_clip_enable {
            device.require(Capability::DepthClamp)?;
        }
        if bias != 0.0 || slope != 0.0 { device.require(Capability::DepthBias) } else { Ok(()) }
    }

    /// A cache key of every field.
    #[inline(always)]
    pub(crate) fn key(&self) -> u128 {
        let Self {
            cull_mode,
            fill_mode,
            scissor_test_enable,
            multi_sample_anti_alias,
            depth_bias,
            slope_scale_depth_bias,
            depth_clip_enable,
        } = *self;
        let modes = [
            cull_mode as u8,
            fill_mode as u8,
            scissor_test_enable.into(),
            multi_sample_anti_alias.into(),
        ];
        bytemuck::cast([
            u32::from_le_bytes(modes),
            depth_bias.to_bits(),
            slope_scale_depth_bias.to_bits(),
            depth_clip_enable.into(),
        ])
    }

    pub(crate) fn native(&self, steps_per_depth: f32) -> RasterizerDescriptor {
        RasterizerDescriptor {
            polygon_mode: self.fill_mode.native(),
            cull_mode: self.cull_mode.native(),
            // XNA's bias is in units of depth, and OpenGL's in implementation-defined steps.
            depth_bias_constant_factor: self.depth_bias * steps_per_depth,
            depth_bias_slope_factor: self.slope_scale_depth_bias,
            scissor_test_enabled: self.scissor_test_enable,
            multi_sample_enabled: self.multi_sample_anti_alias,
            depth_clamp_enabled: !self.depth_clip_enable,
            ..RasterizerDescriptor::default()
        }
    }
}

impl Default for RasterizerState {
    fn default() -> Self {
        Self::CULL_COUNTER_CLOCKWISE
    }
}
