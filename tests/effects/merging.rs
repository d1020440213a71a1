//! Merged draws produce the same pixels as separate draws.

use cna_llgl::bytemuck::{Pod, Zeroable};
use cna_llgl::glam::{Mat4, Vec2, Vec3, vec2, vec3};
use cna_llgl::{VertexElementFormat as Format, VertexElementUsage as Usage, *};

use crate::bench::{BACKGROUND, Bench, effect};
use crate::common::*;
use crate::probes::{letters, list, strip};
use crate::reference::Reference;

/// A run of draws that is long enough for the later ones to become instances.
const ROW: usize = 6;

pub trait Shrink {
    /// The same effect in another colour, and so small that it covers no pixel.
    fn shrunk(&self) -> Self;
}

macro_rules! shrink {
    ($($type:ty $(: $part:ident)?),+) => {
        $(impl Shrink for $type {
            fn shrunk(&self) -> Self {
                let mut effect = self.clone();
                let part = &mut effect$(.$part)?;
                part.world *= Mat4::from_scale(Vec3::splat(1e-6));
                (part.diffuse_color, part.alpha) = (1.0 - part.diffuse_color, part.alpha / 2.0);
                effect
            }
        })+
    };
}

shrink!(BasicEffect, SkinnedEffect, AlphaTestEffect, DualTextureEffect, EnvironmentMapEffect);
shrink!(PbrEffect, SkinnedPbrEffect: pbr);

impl Bench {
    /// Checks that the effect draws `pixels` after a run of its own draws, where it is an instance, and after a
    /// run of the previous effect's draws, whose fields it must not inherit.
    pub fn check_as_instance(&mut self, effect: &impl Reference, pixels: &[Color]) -> Result<()> {
        let (device, own) = (&mut *self.device, Box::new(effect.shrunk()) as Box<dyn Effect>);
        let mesh = VertexBuffer::new(device, &self.mesh)?;
        for before in self.previous.iter().chain([&own]) {
            device.present()?;
            device.clear(BACKGROUND)?;
            (0..ROW).try_for_each(|_| device.draw_primitives(&**before, list(&mesh)))?;
            device.draw_primitives(effect, list(&mesh))?;
            assert!(device.back_buffer_data()? == pixels, "{}: merging changes it", self.case);
        }
        device.present()?;
        let FrameStatistics { draws, requested_draws, .. } = device.statistics();
        assert_eq!((requested_draws, draws), (ROW as u64 + 1, 4), "{}", self.case);
        self.previous = Some(own);
        Ok(())
    }
}

/// Moves a quad over all of clip space onto one pixel of a row.
fn onto(x: usize, width: usize) -> Mat4 {
    let scale = 1.0 / width as f32;
    Mat4::from_translation(Vec3::X * ((2 * x + 1) as f32 * scale - 1.0))
        * Mat4::from_scale(vec3(scale, 1.0, 1.0))
}

#[test]
fn an_instance_has_the_very_depth_of_a_single_draw() -> Result<()> {
    let mut bench = Bench::new(Profile::Cna);
    let (mesh, mut effect) = (bench.mesh.clone(), effect!(BasicEffect));
    let white = bench.draw(&effect, &mesh);
    assert!(white.iter().filter(|&&pixel| pixel == Color::WHITE).count() > 100);

    let device = &mut *bench.device;
    let mesh = VertexBuffer::new(device, &mesh)?;
    let equal = DepthStencilState::DEFAULT.with_depth_buffer_function(CompareFunction::Equal);
    device.set_depth_stencil_state(equal)?;
    (0..ROW).try_for_each(|_| device.draw_primitives(&effect.shrunk(), list(&mesh)))?;
    effect.diffuse_color = Vec3::X;
    device.draw_primitives(&effect, list(&mesh))?;
    let red = white.iter().map(|&pixel| if pixel == Color::WHITE { Color::RED } else { pixel });
    assert!(device.back_buffer_data()?.into_iter().eq(red));
    Ok(())
}

#[test]
fn a_bad_draw_in_a_row_fails_at_its_call_and_upsets_no_other() -> Result<()> {
    let device = &mut *device(8, 1);
    let quad = VertexBuffer::new(device, &full_quad(0.5, Color::WHITE))?;
    let mut effect = BasicEffect::default();
    for x in 0..8 {
        (effect.world, effect.diffuse_color) = (onto(x, 8), Vec3::AXES[x % 3]);
        device.draw_primitives(&effect, strip(&quad))?;
        if x >= 4 {
            let (mut bad, mut primitives) = (effect.clone(), strip(&quad));
            let (kind, words) = match x {
                4 => (ErrorKind::InvalidArgument, "World comes to inf"),
                5 => (ErrorKind::InvalidArgument, "Alpha comes to NaN"),
                6 => (ErrorKind::InvalidArgument, "ViewProjection comes to NaN"),
                _ => (ErrorKind::OutOfRange, "0..5"),
            };
            match x {
                4 => bad.world.w_axis.y = f32::INFINITY,
                5 => bad.alpha = f32::NAN,
                6 => bad.view.x_axis.x = f32::NAN,
                _ => primitives = primitives.with_range(0..5),
            }
            for _twice in 0..2 {
                assert_refused(device.draw_primitives(&bad, primitives.clone()), kind, &[words]);
            }
        }
    }
    assert_eq!(letters(device), "RGBRGBRG");
    Ok(())
}

#[test]
fn each_change_of_state_ends_a_row() -> Result<()> {
    let device = &mut *device(2, 1);
    let corners =
        CORNERS.map(|(at, _)| VertexPositionTexture::new(at.extend(0.5), vec2(1.25, 0.5)));
    let quad = VertexBuffer::new(device, &corners)?;
    let texture = Texture2D::new(device, 2, 1, &[Color::RED, Color::BLUE])?;
    let mut effect = BasicEffect::default();
    effect.texture = Some(texture.clone());
    let blue_only = BlendState::OPAQUE.with_color_write_channels([ColorWriteChannels::BLUE; 4]);
    let never = DepthStencilState::DEFAULT.with_depth_buffer_function(CompareFunction::Never);
    type Change<'a> = &'a dyn Fn(&mut GraphicsDevice) -> Result<()>;
    let changes: [(Change<'_>, &str); 8] = [
        (&|_| Ok(()), "RR"),
        (&|device| device.set_sampler_state(0, SamplerState::POINT_CLAMP), "BB"),
        (&|device| device.set_blend_state(blue_only), ".."),
        (&|device| device.set_depth_stencil_state(never), ".."),
        (&|device| device.set_rasterizer_state(RasterizerState::CULL_CLOCKWISE), ".."),
        (&|device| device.set_viewport(Viewport::new(1, 0, 1, 1)), ".R"),
        (&|device| device.set_scissor_rectangle(Rectangle::new(0, 0, 1, 1)), "R."),
        (&|device| texture.set_data(device, &[Color::LIME; 2]), "GG"),
    ];
    for (change, expected) in changes {
        device.set_sampler_state(0, SamplerState::POINT_WRAP)?;
        device.set_blend_state(BlendState::OPAQUE)?;
        device.set_depth_stencil_state(DepthStencilState::DEFAULT)?;
        device.set_rasterizer_state(RasterizerState::CULL_NONE.with_scissor_test_enable(true))?;
        device.set_viewport(Viewport::new(0, 0, 2, 1))?;
        device.set_scissor_rectangle(Rectangle::new(0, 0, 2, 1))?;
        device.clear(Color::BLACK)?;
        (0..ROW).try_for_each(|_| device.draw_primitives(&effect.shrunk(), strip(&quad)))?;
        change(device)?;
        device.draw_primitives(&effect, strip(&quad))?;
        assert_eq!(letters(device), expected);
    }
    Ok(())
}

/// A vertex with integers at a location where an instance would have its matrix.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Crowded(Vec2, [u8; 4]);

impl Vertex for Crowded {
    const DECLARATION: VertexDeclaration = VertexDeclaration::new(&[
        VertexElement::new(0, Format::Vector2, Usage::Position),
        VertexElement::new(8, Format::Byte4, Usage::TextureCoordinate(5)),
    ]);
}

#[test]
fn vertices_may_use_the_locations_of_an_instance() -> Result<()> {
    let device = &mut *device(8, 1);
    let quad = VertexBuffer::new(device, &CORNERS.map(|(at, _)| Crowded(at, [7; 4])))?;
    let mut effect = BasicEffect::default();
    for x in 0..8 {
        (effect.world, effect.diffuse_color) = (onto(x, 8), Vec3::AXES[x % 3]);
        device.draw_primitives(&effect, strip(&quad))?;
    }
    assert_eq!(letters(device), "RGBRGBRG");
    Ok(())
}

#[test]
fn a_shader_counts_vertices_and_primitives_from_the_start_of_its_own_draw() -> Result<()> {
    let device = &mut *extended_device(4, 1);
    let vertex = "in vec3 cna_Position; flat out int number;
        void main() { gl_Position = vec4(cna_Position, 1); number = gl_VertexID; }";
    let fragment = "flat in int number; out vec4 color;
        void main() { color = vec4(number, gl_PrimitiveID, 0, 255) / 255.0; }";
    let effect = ShaderEffect::new(device, vertex, fragment)?;
    let over = |x: usize| {
        let corners = [vec3(0.0, 1.0, 0.0), vec3(1.0, -1.0, 0.0), vec3(-1.0, -1.0, 0.0)];
        corners.map(|at| VertexPositionColor::new(onto(x, 4).transform_point3(at), Color::WHITE))
    };
    let buffer = VertexBuffer::new(device, &over(2))?;
    device.draw_primitives(&effect, list(&over(0)))?;
    device.draw_primitives(&effect, list(&over(1)))?;
    device.draw_primitives(&effect, list(&buffer))?;
    buffer.set_data(device, 0, &over(3))?;
    device.draw_primitives(&effect, list(&buffer))?;
    // A `flat` varying comes from the last vertex.
    assert_eq!(device.back_buffer_data()?, [Color::rgb(2, 0, 0); 4]);
    Ok(())
}

#[test]
fn a_frame_may_stream_more_than_a_ring_holds() -> Result<()> {
    const SIDE: u32 = 512;
    let device = &mut *device(1, 1);
    let color =
        |index: u32, k: u32| Color::rgb((index % SIDE) as u8, (index / SIDE) as u8, k as u8);
    let corners = [0, 1, 2, 3, 2, 1].map(|corner| CORNERS[corner].1);
    let effect = vertex_colors();
    let targets = [(); 4]
        .map(|()| RenderTarget2D::new(device, SIDE, SIDE, RenderTargetOptions::new()).unwrap());
    let mut vertices = Vec::new();
    for index in 0..SIDE * SIDE {
        let [x, y] = [index % SIDE, index / SIDE].map(|n| n as f32);
        let at = |c: Vec2| vec3((x + c.x) / 256.0 - 1.0, 1.0 - (y + c.y) / 256.0, 0.0);
        vertices
            .extend(corners.map(|corner| VertexPositionColor::new(at(corner), color(index, 0))));
    }
    // Rows go first, while the ring is smaller than one target's 24 MiB.
    for k in [1, 3, 0, 2] {
        vertices.iter_mut().for_each(|vertex| vertex.color.b = k as u8);
        device.set_render_target(&targets[k])?;
        let length = if k % 2 == 0 { vertices.len() } else { 6 * SIDE as usize };
        vertices.chunks(length).try_for_each(|part| device.draw_primitives(&effect, list(part)))?;
    }
    device.set_back_buffer()?;
    for (k, target) in (0..).zip(&targets) {
        let expected = (0..SIDE * SIDE).map(|index| color(index, k));
        assert!(target.data::<Color>(device)?.into_iter().eq(expected), "target {k}");
    }
    Ok(())
}

#[test]
fn a_row_may_have_more_instances_than_a_ring_holds() -> Result<()> {
    const SIDE: usize = 512;
    let device = &mut *device(SIDE as u32, SIDE as u32);
    let quad = VertexBuffer::new(device, &full_quad(0.5, Color::WHITE))?;
    let color = |index: usize| Color::rgb(index as u8, (index >> 8) as u8, (index >> 16) as u8);
    let mut effect = BasicEffect::default();
    effect.world = Mat4::from_scale(vec3(1.0, 1.0, SIDE as f32) / SIDE as f32);
    for index in 0..SIDE * SIDE {
        let [x, y] = [index % SIDE, index / SIDE].map(|n| (2 * n + 1) as f32 / SIDE as f32 - 1.0);
        (effect.world.w_axis.x, effect.world.w_axis.y) = (x, -y);
        effect.diffuse_color = glam::Vec4::from(color(index)).truncate();
        device.draw_primitives(&effect, strip(&quad))?;
    }
    assert!(device.back_buffer_data()?.into_iter().eq((0..SIDE * SIDE).map(color)));
    Ok(())
}
