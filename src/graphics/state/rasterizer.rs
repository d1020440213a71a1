//! How triangles become pixels.

use crate::descriptor::{self, PolygonMode, RasterizerDescriptor};
use crate::error::{Result, ensure};
use crate::graphics::{Capability, GraphicsDevice};

translated! {
    /// Which triangles are removed, by their winding on screen. Front faces are clockwise.
    CullMode => descriptor::CullMode {
        /// None.
        None => Disabled,
        /// Clockwise ones.
        CullClockwiseFace => Front,
        /// Counter-clockwise ones.
        CullCounterClockwiseFace => Back,
    }
}

translated! {
    /// How triangles are filled.
    FillMode => PolygonMode {
        /// Wholly.
        Solid => Fill,
        /// Edges only.
        WireFrame => Wireframe,
    }
}

settings! {
    /// How triangles become pixels. The default is
    /// [`CULL_COUNTER_CLOCKWISE`](Self::CULL_COUNTER_CLOCKWISE).
    #[derive(Clone, Copy, Debug, PartialEq)]
    #[repr(C)]
    RasterizerState {
        /// Which triangles are removed.
        cull_mode, with_cull_mode: CullMode;
        /// How triangles are filled.
        fill_mode, with_fill_mode: FillMode;
        /// Whether the scissor rectangle applies; off by default.
        scissor_test_enable, with_scissor_test_enable: bool;
        /// Whether edges cover a multisampled target sample by sample; on by default.
        multi_sample_anti_alias, with_multi_sample_anti_alias: bool;
        /// Added to each triangle's depth, from −1 to 1. Needs [`Capability::DepthBias`].
        depth_bias, with_depth_bias: f32;
        /// Adds this many times the depth's change across a pixel. Needs
        /// [`Capability::DepthBias`].
        slope_scale_depth_bias, with_slope_scale_depth_bias: f32;
        /// Whether what lies before the near plane or behind the far one is cut off; on by default.
        /// When it is off, that is drawn at the nearest or the farthest depth, which needs
        /// [`Capability::DepthClamp`].
        depth_clip_enable, with_depth_clip_enable: bool;
    }
}

impl RasterizerState {
    /// Draws both sides.
    pub const CULL_NONE: Self = Self {
        cull_mode: CullMode::None,
        fill_mode: FillMode::Solid,
        scissor_test_enable: false,
        multi_sample_anti_alias: true,
        depth_bias: 0.0,
        slope_scale_depth_bias: 0.0,
        depth_clip_enable: true,
    };
    /// Removes front faces.
    pub const CULL_CLOCKWISE: Self = Self::CULL_NONE.with_cull_mode(CullMode::CullClockwiseFace);
    /// Removes back faces.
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

    /// Every field, in a form that can be hashed.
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
            // XNA's bias is in depth, and OpenGL's in steps of the driver's choosing.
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
