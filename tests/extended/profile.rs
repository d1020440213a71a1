//! Each extended feature is reported and allowed under `Extended`, and refused by name under `Cna`.

use cna_llgl::*;

use crate::common::{self, assert_refused, full_quad, vertex_colors};
use crate::instancing::{Tint, corners};
use crate::probes::strip;
use crate::shaders::{cover, flat};

type Use = fn(&mut GraphicsDevice) -> Result<()>;

fn texture(device: &mut GraphicsDevice, format: SurfaceFormat) -> Result<()> {
    Texture2D::empty(device, 4, 4, TextureOptions::new().with_format(format)).map(drop)
}

const USES: &[(Capability, Use)] = &[
    #[cfg(feature = "gltf")]
    (Capability::ModelBatch, |d| scene::Environment::uniform(d, glam::Vec3::ONE).map(drop)),
    (Capability::Compute, |d| {
        ComputeEffect::new(d, "layout(local_size_x = 1) in; void main() {}").map(drop)
    }),
    (Capability::Readback, |d| d.white_texture().clone().read_back::<Color>(d, 0, None).map(drop)),
    (Capability::DebugNames, |d| d.push_debug_group("frame")),
    (Capability::BorderAddressing, |d| {
        d.set_sampler_state(8, SamplerState::POINT_CLAMP.with_address_v(TextureAddressMode::Border))
    }),
    (Capability::DepthClamp, |d| {
        d.set_rasterizer_state(RasterizerState::default().with_depth_clip_enable(false))
    }),
    (Capability::TextureArrays, |d| {
        TextureArray::empty(d, 1, 1, 2, TextureOptions::new()).map(drop)
    }),
    (Capability::StencilBuffer, |d| {
        d.set_depth_stencil_state(DepthStencilState::DEFAULT.with_stencil_enable(true))
    }),
    (Capability::DepthBias, |d| {
        d.set_rasterizer_state(RasterizerState::default().with_slope_scale_depth_bias(1.0))
    }),
    (Capability::BlendFactor, |d| {
        d.set_blend_state(BlendState::new(Blend::One, Blend::InverseBlendFactor))
    }),
    (Capability::MultiSampleMask, |d| {
        d.set_blend_state(BlendState::OPAQUE.with_multi_sample_mask(1))
    }),
    (Capability::Instancing, |d| {
        d.draw_primitives(&vertex_colors(), strip(&full_quad(0.0, Color::RED)).with_instances(2))
    }),
    (Capability::MultiStreamVertexInput, |d| {
        d.draw_primitives(
            &vertex_colors(),
            strip(&corners()).with_stream(&[Tint::<0>(Color::RED); 4]),
        )
    }),
    (Capability::CubeSampling, |d| {
        d.draw_primitives(
            &EnvironmentMapEffect::default(),
            strip(&[VertexPositionNormalTexture::default(); 4]),
        )
    }),
    (Capability::RenderTargetCube, |d| {
        RenderTargetCube::new(d, 1, RenderTargetOptions::new()).map(drop)
    }),
    (Capability::VolumeSampling, |d| {
        let source = "uniform sampler3D map; out vec4 color; void main() { color = texture(map, vec3(0.5)); }";
        let effect = ShaderEffect::fragment(d, source)?;
        effect.set_texture(
            "map",
            &Texture3D::empty(d, 1, 1, 1, TextureOptions::new())?,
            SamplerState::POINT_CLAMP,
        )?;
        let white = d.white_texture().clone();
        common::draw_sprite(d, SpriteOptions::new().with_effect(&effect), &white, glam::Vec2::ZERO)
    }),
    (Capability::CustomEffects3D, |d| {
        let effect = flat(d, "out vec4 color; void main() { color = vec4(1.0); }");
        cover(d, &effect)
    }),
    (Capability::SurfaceFormats, |d| texture(d, SurfaceFormat::HalfVector4)),
    (Capability::CompressedFormats, |d| texture(d, SurfaceFormat::Dxt5)),
    (Capability::FloatDepth, |d| {
        let options = RenderTargetOptions::new().with_depth_format(DepthFormat::Depth32Float);
        RenderTarget2D::new(d, 1, 1, options).map(drop)
    }),
    (Capability::DepthSampling, |d| {
        d.set_sampler_state(
            9,
            SamplerState::POINT_CLAMP.with_comparison(Some(CompareFunction::Less)),
        )
    }),
    (Capability::MipMappedMultipleRenderTargets, |d| {
        let options = RenderTargetOptions::new().with_mipmaps(true);
        let (first, second) =
            (RenderTarget2D::new(d, 2, 2, options)?, RenderTarget2D::new(d, 2, 2, options)?);
        d.set_render_targets(&[(&first).into(), (&second).into()])
    }),
];

#[test]
fn the_extended_profile_reports_and_allows_every_feature() {
    let device = &mut *common::extended_device(1, 1);
    assert_eq!(Capability::ALL.iter().find(|&&capability| !device.supports(capability)), None);
    for &(capability, use_it) in USES {
        assert_eq!(use_it(device), Ok(()), "{capability:?}");
    }
}

#[test]
fn the_cna_profile_refuses_each_by_name_and_draws_nothing() {
    let device = &mut *common::device_with(DeviceOptions::new(1, 1).with_samples(4));
    assert_eq!(device.samples(), 1);
    for &(capability, use_it) in USES {
        assert!(!device.supports(capability));
        assert_refused(
            use_it(device),
            ErrorKind::Unsupported,
            &[&format!("{capability:?}"), "Profile::Extended"],
        );
    }
    assert_eq!(common::pixel(device, 0, 0), Color::BLACK);
    // The other one is the multisampled back buffer, which is clamped instead.
    assert_eq!(
        Capability::ALL.iter().filter(|&&capability| !device.supports(capability)).count(),
        USES.len() + 1
    );
}
