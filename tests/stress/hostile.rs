//! Values that are mostly ordinary, and otherwise chosen to break things.

use cna_llgl::glam::{Mat4, UVec3, Vec2, Vec3};
use cna_llgl::*;
use fastrand::Rng;

pub struct Hostile(pub Rng);

impl Hostile {
    pub fn pick<T: Clone>(&mut self, values: &[T]) -> T {
        values[self.0.usize(..values.len())].clone()
    }

    pub fn flag(&mut self) -> bool {
        self.0.bool()
    }

    fn strikes(&mut self) -> bool {
        self.0.u8(..8) == 0
    }

    /// Never returns a size that is valid and large, which would only be slow.
    pub fn count(&mut self) -> u32 {
        let wild = [0, u32::MAX, u32::MAX - 1, 1 << 31, i32::MAX as u32];
        if self.strikes() { self.pick(&wild) } else { self.pick(&[1, 1, 2, 3, 4, 4, 6, 8]) }
    }

    pub fn index(&mut self) -> u32 {
        if self.strikes() {
            self.pick(&[u32::MAX, 65535, 65536, 32, 16])
        } else {
            self.pick(&[0, 0, 0, 1, 2, 3])
        }
    }

    pub fn integer(&mut self) -> i32 {
        if self.strikes() {
            self.pick(&[i32::MIN, i32::MAX, -1, -70000, 65536])
        } else {
            self.0.i32(0..5)
        }
    }

    pub fn float(&mut self) -> f32 {
        let wild =
            [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX, f32::MIN, 1e-42, -0.0, 1e9];
        if self.strikes() { self.pick(&wild) } else { self.0.f32() * 1.2 - 0.1 }
    }

    pub fn point(&mut self) -> Vec2 {
        Vec2::new(self.float(), self.float()) * 8.0
    }

    pub fn vector(&mut self) -> Vec3 {
        self.point().extend(self.float())
    }

    pub fn extent(&mut self) -> UVec3 {
        UVec3::new(self.count(), self.count(), self.count())
    }

    pub fn matrix(&mut self) -> Mat4 {
        let mut values = Mat4::IDENTITY.to_cols_array();
        values[self.0.usize(..16)] = self.float();
        if self.strikes() { Mat4::ZERO } else { Mat4::from_cols_array(&values) }
    }

    pub fn rectangle(&mut self) -> Rectangle {
        Rectangle::new(self.integer(), self.integer(), self.integer(), self.integer())
    }

    pub fn color(&mut self) -> Color {
        bytemuck::cast(self.0.u32(..))
    }

    pub fn bytes(&mut self) -> Vec<u8> {
        let length = self.pick(&[0, 1, 2, 4, 8, 16, 32, 64, 256]);
        (0..length).map(|_| self.0.u8(..)).collect()
    }

    pub fn format(&mut self) -> SurfaceFormat {
        use SurfaceFormat::*;
        let all = [
            ColorSrgb,
            Bgr565,
            Bgra5551,
            Bgra4444,
            Dxt1,
            Dxt3,
            Dxt5,
            NormalizedByte2,
            NormalizedByte4,
            Rgba1010102,
            Rg32,
            Rgba64,
            Alpha8,
            Red8,
            Single,
            Vector2,
            Vector4,
            HalfSingle,
            HalfVector2,
            HalfVector4,
        ];
        if self.flag() { Color } else { self.pick(&all) }
    }

    pub fn texture_options(&mut self) -> TextureOptions {
        TextureOptions::new().with_format(self.format()).with_mipmaps(self.flag())
    }

    pub fn target_options(&mut self) -> RenderTargetOptions {
        use DepthFormat::*;
        RenderTargetOptions::new()
            .with_format(self.format())
            .with_depth_format(self.pick(&[None, Depth16, Depth24, Depth24Stencil8]))
            .with_mipmaps(self.flag())
            .with_samples(self.pick(&[0, 1, 1, 4, u32::MAX]))
    }

    pub fn blend(&mut self) -> BlendState {
        use Blend::*;
        let factors =
            [One, Zero, SourceAlpha, DestinationColor, BlendFactor, SourceAlphaSaturation];
        let masks = [ColorWriteChannels::ALL, ColorWriteChannels::NONE, ColorWriteChannels::RED];
        BlendState::new(self.pick(&factors), self.pick(&factors))
            .with_color_write_channels([(); 4].map(|()| self.pick(&masks)))
            .with_multi_sample_mask(self.pick(&[u32::MAX, u32::MAX, 0, 5]))
    }

    pub fn rasterizer(&mut self) -> RasterizerState {
        RasterizerState::CULL_NONE
            .with_scissor_test_enable(self.flag())
            .with_fill_mode(self.pick(&[FillMode::Solid, FillMode::WireFrame]))
            .with_depth_bias(self.float())
            .with_slope_scale_depth_bias(self.float())
    }

    pub fn sampler(&mut self) -> SamplerState {
        self.pick(&[
            SamplerState::POINT_WRAP,
            SamplerState::LINEAR_CLAMP,
            SamplerState::ANISOTROPIC_WRAP,
        ])
        .with_max_anisotropy(self.count())
        .with_max_mip_level(self.index())
        .with_mip_map_level_of_detail_bias(self.float())
        .with_comparison(self.strikes().then_some(CompareFunction::Less))
    }

    pub fn sprite(&mut self) -> Sprite {
        let sprite = if self.flag() {
            Sprite::at(self.point())
        } else {
            Sprite::in_rectangle(self.rectangle())
        };
        let sprite = if self.flag() { sprite.with_source(self.rectangle()) } else { sprite };
        sprite.with_origin(self.point()).with_rotation(self.float()).with_depth(self.float())
    }
}
