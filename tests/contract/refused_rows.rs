//! Each feature outside the contract is refused by name, and leaves the device usable.

use cna_llgl::glam::Vec2;
use cna_llgl::*;

use crate::common::*;
use crate::*;

#[track_caller]
fn refuses<T>(capability: Capability, attempt: impl FnOnce(&mut GraphicsDevice) -> Result<T>) {
    let mut device = device(1, 1);
    assert!(!device.supports(capability));
    let name = format!("Capability::{capability:?} ");
    assert_refused(attempt(&mut device), ErrorKind::Unsupported, &[&name, "Profile::Extended"]);
    assert_eq!(device.back_buffer_data().unwrap(), [BLACK], "nothing was drawn");
    fill(&mut device, 0.5, GREEN).unwrap();
    assert_eq!(device.back_buffer_data().unwrap(), [GREEN]);
    device.present().unwrap();
}

/// Draws a sprite with a shader that samples `image`, whose type is `sampler`.
fn sample(device: &mut GraphicsDevice, sampler: &str, texture: impl Into<Texture>) -> Result<()> {
    let source = format!(
        "uniform {sampler} image; out vec4 c; void main() {{ c = texture(image, vec3(1)); }}"
    );
    let effect = ShaderEffect::fragment(device, &source).unwrap();
    effect.set_texture("image", texture, SamplerState::POINT_CLAMP).unwrap();
    let white = solid(device, WHITE);
    draw_sprite(device, copying().with_effect(&effect), &white, Vec2::ZERO)
}

#[test]
fn stencil_buffer() {
    let state = DepthStencilState::DEFAULT
        .with_stencil_enable(true)
        .with_stencil_function(CompareFunction::Never);
    refuses(Capability::StencilBuffer, |device| device.set_depth_stencil_state(state));
    refuses(Capability::StencilBuffer, |device| {
        let masked = BlendState::OPAQUE.with_color_write_channels([ColorWriteChannels::NONE; 4]);
        SpriteBatch::begin(
            device,
            SpriteOptions::new().with_blend(masked).with_depth_stencil(state),
        )
        .map(drop)
    });
}

#[test]
fn multi_sample_anti_aliasing() -> Result<()> {
    let mut device = device_with(DeviceOptions::new(1, 1).with_samples(4));
    assert!(!device.supports(Capability::MultiSampleAntiAliasing));
    assert_eq!(device.samples(), 1);
    // A sprite over three quarters of the pixel would leave a shade if there were samples.
    let white = solid(&mut device, WHITE);
    draw_sprite(&mut device, copying(), &white, glam::vec2(0.25, 0.0))?;
    assert_eq!(pixel(&mut device, 0, 0), WHITE);
    Ok(())
}

#[test]
fn multi_stream_vertex_input() {
    let quad = full_quad(0.0, RED);
    let streams = Primitives::new(PrimitiveType::TriangleStrip, &quad).with_stream(&quad);
    refuses(Capability::MultiStreamVertexInput, |device| {
        device.draw_primitives(&vertex_colors(), streams)
    });
}

#[test]
fn instancing() {
    let quad = full_quad(0.0, RED);
    let instances = Primitives::new(PrimitiveType::TriangleStrip, &quad).with_instances(2);
    refuses(Capability::Instancing, |device| device.draw_primitives(&vertex_colors(), instances));
}

#[test]
fn depth_bias() {
    let plain = RasterizerState::CULL_CLOCKWISE;
    for state in [plain.with_depth_bias(1e-4), plain.with_slope_scale_depth_bias(1.0)] {
        refuses(Capability::DepthBias, |device| device.set_rasterizer_state(state));
    }
}

#[test]
fn constant_blend_factors() {
    let inverse = BlendState::OPAQUE.with_alpha_destination_blend(Blend::InverseBlendFactor);
    for state in [BlendState::new(Blend::BlendFactor, Blend::Zero).with_blend_factor(RED), inverse]
    {
        refuses(Capability::BlendFactor, |device| device.set_blend_state(state));
    }
}

#[test]
fn multi_sample_mask() {
    refuses(Capability::MultiSampleMask, |device| {
        device.set_blend_state(BlendState::OPAQUE.with_multi_sample_mask(1))
    });
}

#[test]
fn cube_sampling() {
    refuses(Capability::CubeSampling, |device| {
        let cube = TextureCube::empty(device, 1, TextureOptions::new()).unwrap();
        sample(device, "samplerCube", &cube)
    });
    refuses(Capability::CubeSampling, |device| {
        let quad = full_quad(0.0, RED);
        let strip = Primitives::new(PrimitiveType::TriangleStrip, &quad);
        let outcome = device.draw_primitives(&EnvironmentMapEffect::default(), strip);
        outcome.inspect_err(|error| assert!(error.to_string().contains("EnvironmentMapEffect")))
    });
}

#[test]
fn volume_sampling() {
    refuses(Capability::VolumeSampling, |device| {
        let volume = Texture3D::empty(device, 1, 1, 1, TextureOptions::new()).unwrap();
        sample(device, "sampler3D", &volume)
    });
}

#[test]
fn render_target_cube_and_cube_face_mrt() {
    refuses(Capability::RenderTargetCube, |device| {
        let outcome = RenderTargetCube::new(device, 4, PLAIN);
        outcome.inspect_err(|error| assert!(error.to_string().contains("cube-face MRT")))
    });
}

#[test]
fn mip_mapped_mrt() {
    refuses(Capability::MipMappedMultipleRenderTargets, |device| {
        let [plain, mipped] = [false, true]
            .map(|mips| RenderTarget2D::new(device, 4, 4, PLAIN.with_mipmaps(mips)).unwrap());
        device.set_render_targets(&[(&plain).into(), (&mipped).into()])
    });
}

#[test]
fn custom_effects_on_other_geometry() {
    refuses(Capability::CustomEffects3D, |device| {
        let vertex = "in vec4 cna_Position; void main() { gl_Position = cna_Position; }";
        let effect =
            ShaderEffect::new(device, vertex, "out vec4 c; void main() { c = vec4(1); }").unwrap();
        device.draw_primitives(
            &effect,
            Primitives::new(PrimitiveType::TriangleStrip, &full_quad(0.0, RED)),
        )
    });
}

#[test]
fn other_surface_formats_and_depth_sampling() {
    let of = |format| TextureOptions::new().with_format(format);
    refuses(Capability::SurfaceFormats, |device| {
        Texture2D::empty(device, 4, 4, of(SurfaceFormat::Bgr565))
    });
    refuses(Capability::CompressedFormats, |device| {
        Texture2D::empty(device, 4, 4, of(SurfaceFormat::Dxt1))
    });
    refuses(Capability::FloatDepth, |device| {
        RenderTarget2D::new(device, 1, 1, PLAIN.with_depth_format(DepthFormat::Depth32Float))
    });
    refuses(Capability::DepthSampling, |device| {
        RenderTarget2D::new(device, 1, 1, PLAIN.with_depth_format(DepthFormat::Depth24))
            .unwrap()
            .depth_texture(device)
    });
}
