//! Each stock effect on a moving mesh.

#[path = "common/mod.rs"]
mod common;
#[path = "meshes/mod.rs"]
mod meshes;

use std::f32::consts::{PI, TAU};
use std::process::ExitCode;

use cna_llgl::anyhow::Result;
use cna_llgl::game::{Context, Game, GameOptions, GameTime};
use cna_llgl::glam::{Mat4, Vec2, Vec3, camera::rh, ivec2, vec2, vec3};
use cna_llgl::*;
use meshes::{Mesh, Shape, ShapeVertex};

const BACKDROP: Color = Color::rgb(30, 35, 50);
const BONES: usize = 8;
const BONE_LENGTH: f32 = 0.3;

/// Draws one exhibit, given the world, view and projection, and the time in seconds.
type Draw = Box<dyn FnMut(&mut GraphicsDevice, (Mat4, Mat4, Mat4), f32) -> cna_llgl::Result<()>>;

struct Gallery {
    exhibits: Vec<(&'static str, &'static str, Draw)>,
    fonts: [SpriteFont; 2],
}

fn main() -> ExitCode {
    // Only the environment map and multisampling need the extended profile.
    let options = GameOptions::new("Stock effects", 1280, 720)
        .with_profile(Profile::Extended)
        .with_device(|device| device.with_samples(4));
    common::run(options, Gallery::new)
}

impl Gallery {
    fn new(device: &mut GraphicsDevice) -> Result<Self> {
        let exhibits = vec![
            ("BasicEffect", "texture, lights per pixel", basic(device)?),
            ("BasicEffect", "lights per vertex, fog", foggy(device)?),
            ("AlphaTestEffect", "a moving reference alpha", alpha_test(device)?),
            ("DualTextureEffect", "a light map on UV set 1", dual_texture(device)?),
            ("EnvironmentMapEffect", "a cube, with Fresnel", environment_map(device)?),
            ("SkinnedEffect", "eight bones, two weights", skinned(device)?),
            ("PbrEffect", "colour, normal, metal maps", pbr(device)?),
            ("SkinnedPbrEffect", "bones under a normal map", skinned_pbr(device)?),
        ];
        Ok(Self { exhibits, fonts: [SpriteFont::built_in(22.0)?, SpriteFont::built_in(16.0)?] })
    }
}

impl Game for Gallery {
    fn update(&mut self, _: &mut Context) -> Result<()> {
        Ok(())
    }

    fn draw(&mut self, device: &mut GraphicsDevice, time: GameTime) -> Result<()> {
        let (seconds, size) = (time.total_seconds(), device.logical_size().as_ivec2());
        let cell = size / ivec2(4, 2);
        let world = Mat4::from_rotation_x(0.5) * Mat4::from_rotation_y(0.5 * seconds + 0.4);
        let view = rh::view::look_at_mat4(vec3(0.0, -0.2, 4.6), vec3(0.0, -0.2, 0.0), Vec3::Y);
        let projection =
            rh::proj::directx::perspective(0.65, cell.x as f32 / cell.y as f32, 1.0, 10.0);

        device.clear(BACKDROP)?;
        for (index, (name, detail, draw)) in (0..).zip(&mut self.exhibits) {
            let corner = ivec2(index % 4, index / 4) * cell;
            device.set_viewport(Viewport::new(corner.x, corner.y, cell.x, cell.y))?;
            // As in XNA, a sprite batch leaves its render states set.
            device.set_blend_state(BlendState::OPAQUE)?;
            device.set_depth_stencil_state(DepthStencilState::DEFAULT)?;
            device.set_sampler_state(0, SamplerState::LINEAR_WRAP)?;
            draw(device, (world, view, projection), seconds)?;

            let mut batch = SpriteBatch::begin(device, SpriteOptions::new())?;
            for (font, text, up, color) in [
                (&self.fonts[0], *name, 62.0, Color::WHITE),
                (&self.fonts[1], *detail, 34.0, Color::rgb(160, 172, 200)),
            ] {
                let at = vec2((cell.x as f32 - font.measure(text)?.x) / 2.0, cell.y as f32 - up);
                batch.draw_string(font, text, Sprite::at(at.round()).with_color(color))?;
            }
            batch.end()?;
        }
        Ok(())
    }
}

fn basic(device: &mut GraphicsDevice) -> Result<Draw> {
    let mesh = Shape::knot(200, 24).tiled(24.0, 1.0).upload(device)?;
    let mut effect = BasicEffect::default();
    effect.lighting = Some(Lighting::DEFAULT);
    effect.specular_power = 40.0;
    effect.texture = Some(paint(device, |uv| stripes(uv, vec3(0.9, 0.2, 0.2)))?);
    Ok(Box::new(move |device, matrices, _| {
        (effect.world, effect.view, effect.projection) = matrices;
        device.draw_primitives(&effect, mesh.primitives())
    }))
}

fn foggy(device: &mut GraphicsDevice) -> Result<Draw> {
    let mesh = Shape::knot(48, 7).upload(device)?;
    let mut effect = BasicEffect::default();
    effect.lighting = Some(Lighting::DEFAULT);
    effect.prefer_per_pixel_lighting = false;
    effect.diffuse_color = vec3(0.3, 0.8, 1.0);
    effect.fog = Some(Fog::new(BACKDROP.into(), 4.2, 5.3));
    Ok(Box::new(move |device, matrices, _| {
        (effect.world, effect.view, effect.projection) = matrices;
        device.draw_primitives(&effect, mesh.primitives())
    }))
}

fn alpha_test(device: &mut GraphicsDevice) -> Result<Draw> {
    let mesh = Shape::sphere(32).tiled(14.0, 7.0).upload(device)?;
    let mut effect = AlphaTestEffect::default();
    effect.texture = Some(paint(device, |uv| {
        let from_hole = (uv.distance(Vec2::splat(0.5)) * 1.5).min(1.0);
        vec3(0.1, 0.6, 0.4)
            .lerp(vec3(0.9, 1.0, 0.5), from_hole * from_hole)
            .extend(from_hole)
            .into()
    })?);
    Ok(Box::new(move |device, matrices, seconds| {
        (effect.world, effect.view, effect.projection) = matrices;
        effect.reference_alpha = (135.0 + 45.0 * seconds.sin()) as u8;
        // Draw the back faces first, and darker.
        for (state, shade) in
            [(RasterizerState::CULL_CLOCKWISE, 0.35), (RasterizerState::default(), 1.0)]
        {
            effect.diffuse_color = Vec3::splat(shade);
            device.set_rasterizer_state(state)?;
            device.draw_primitives(&effect, mesh.primitives())?;
        }
        Ok(())
    }))
}

fn dual_texture(device: &mut GraphicsDevice) -> Result<Draw> {
    let mesh = Shape::sphere(32).upload_as(device, |vertex| {
        let uv = vertex.texture_coordinate;
        VertexPositionDualTexture::new(vertex.position, uv * vec2(10.0, 8.0), uv)
    })?;
    let mut effect = DualTextureEffect::default();
    effect.texture = Some(paint(device, |uv| {
        let brick = vec2(uv.x + (uv.y * 2.0).floor() / 2.0, uv.y * 2.0).fract();
        if brick.x < 0.05 || brick.y < 0.12 {
            Color::rgb(70, 65, 60)
        } else {
            Color::rgb(175, 130, 110)
        }
    })?);
    effect.texture2 = Some(paint(device, |uv| {
        let lamps =
            [vec3(0.9, 0.6, 0.2), vec3(0.1, 0.5, 1.0), vec3(0.9, 0.2, 0.6), vec3(0.2, 0.8, 0.4)];
        let glow = |(index, color): (u8, Vec3)| {
            let across = (uv.x - f32::from(index) / 4.0 + 1.5).fract() - 0.5;
            let down = uv.y - 0.33 - 0.17 * f32::from(index % 2);
            color * (-40.0 * vec2(2.0 * across, down).length_squared()).exp()
        };
        ((0..).zip(lamps).map(glow).sum::<Vec3>() + 0.12).into()
    })?);
    Ok(Box::new(move |device, matrices, _| {
        (effect.world, effect.view, effect.projection) = matrices;
        device.draw_primitives(&effect, mesh.primitives())
    }))
}

fn environment_map(device: &mut GraphicsDevice) -> Result<Draw> {
    const SIZE: u32 = 128;
    let cube = TextureCube::empty(device, SIZE, TextureOptions::new().with_mipmaps(true))?;
    for face in CubeMapFace::ALL {
        let to_world = face.view(Vec3::ZERO).transpose();
        let texels = grid(SIZE, |uv| {
            let ray = to_world
                .transform_vector3(vec3(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y, -1.0))
                .normalize();
            let above = ray.y - 0.06 * (7.0 * ray.x).sin() * (5.0 * ray.z).cos();
            let sky = vec3(1.0, 0.85, 0.7).lerp(vec3(0.15, 0.4, 0.95), above.abs().sqrt());
            let land = vec3(0.12, 0.07, 0.1).lerp(vec3(0.9, 0.5, 0.25), above.abs());
            if above > 0.0 { sky.into() } else { land.into() }
        });
        cube.set_data(device, face, &texels)?;
    }
    cube.generate_mips(device)?;
    let mesh = Shape::knot(200, 24).upload(device)?;
    let mut effect = EnvironmentMapEffect::default();
    effect.environment_map = Some(cube);
    effect.fresnel_factor = 0.08;
    Ok(Box::new(move |device, matrices, _| {
        (effect.world, effect.view, effect.projection) = matrices;
        device.draw_primitives(&effect, mesh.primitives())
    }))
}

fn skinned(device: &mut GraphicsDevice) -> Result<Draw> {
    let mesh = tentacle(device, 2.0, 6.0)?;
    let mut effect = SkinnedEffect::default();
    effect.weights_per_vertex = WeightsPerVertex::Two;
    effect.texture = Some(paint(device, |uv| stripes(uv, vec3(0.55, 0.25, 0.9)))?);
    Ok(Box::new(move |device, (_, view, projection), seconds| {
        (effect.view, effect.projection, effect.bones) = (view, projection, sway(seconds));
        device.draw_primitives(&effect, mesh.primitives())
    }))
}

fn pbr(device: &mut GraphicsDevice) -> Result<Draw> {
    let mesh = Shape::sphere(40).tiled(14.0, 7.0).upload(device)?;
    let mut effect = studded(device, vec3(0.1, 0.25, 0.6))?;
    Ok(Box::new(move |device, matrices, _| {
        (effect.world, effect.view, effect.projection) = matrices;
        device.draw_primitives(&effect, mesh.primitives())
    }))
}

fn skinned_pbr(device: &mut GraphicsDevice) -> Result<Draw> {
    let mesh = tentacle(device, 7.0, 12.0)?;
    let mut effect = SkinnedPbrEffect::default();
    effect.pbr = studded(device, vec3(0.05, 0.5, 0.4))?;
    Ok(Box::new(move |device, (_, view, projection), seconds| {
        (effect.pbr.view, effect.pbr.projection, effect.bones) =
            (view, projection, sway(seconds + 2.0));
        device.draw_primitives(&effect, mesh.primitives())
    }))
}

/// A material with gold studs on enamel.
fn studded(device: &mut GraphicsDevice, enamel: Vec3) -> Result<PbrEffect> {
    let mut map = |on_dome: fn(Vec2) -> Vec3, elsewhere: Vec3| {
        let texture = paint(device, |uv| {
            let from_top = (uv - 0.5) * vec2(2.0, -2.0);
            if from_top.length() < 0.7 { on_dome(from_top) } else { elsewhere }.into()
        });
        texture.map(|texture| PbrMap::from(&texture))
    };
    let mut effect = PbrEffect::default();
    effect.base_color_map = map(|_| vec3(1.0, 0.82, 0.45), enamel)?;
    effect.metallic_roughness_map = map(|_| vec3(0.0, 0.5, 1.0), vec3(0.0, 0.25, 0.0))?;
    let dome = |at: Vec2| at.extend((1.0 - at.length_squared()).sqrt()) / 2.0 + 0.5;
    effect.normal_map = map(dome, vec3(0.5, 0.5, 1.0))?;
    // PbrEffect's diffuse term divides by π, so it needs brighter lights than XNA's effects do.
    effect.lighting.lights.iter_mut().for_each(|light| light.diffuse_color *= PI);
    Ok(effect)
}

/// A horn along +Y, with each vertex weighted to the two nearest bones.
fn tentacle(
    device: &mut GraphicsDevice,
    across: f32,
    down: f32,
) -> Result<Mesh<VertexPositionNormalTangentTextureSkinned>> {
    let length = BONE_LENGTH * (BONES - 1) as f32;
    let shape = Shape::lathe(32, 64, |v| {
        let (sin, cos) = (v * PI).sin_cos();
        vec2(sin.max(0.0).powf(0.7) * (0.08 + 0.42 * v), length * (0.5 + 0.5 * cos))
    });
    Ok(shape.tiled(across, down).upload_as(device, |vertex| {
        let ShapeVertex { position, normal, tangent, texture_coordinate: uv } = vertex;
        let along = position.y / BONE_LENGTH;
        let (weights, bone) = ([1.0 - along.fract(), along.fract(), 0.0, 0.0], along as u8);
        let bones = [bone, (bone + 1).min(BONES as u8 - 1), 0, 0];
        VertexPositionNormalTangentTextureSkinned::new(
            position, normal, tangent, uv, weights, bones,
        )
    })?)
}

/// A wave that runs up the chain of bones.
fn sway(seconds: f32) -> Vec<Mat4> {
    let mut joint = Mat4::from_translation(Vec3::NEG_Y) * Mat4::from_rotation_y(0.4 * seconds);
    let bone = |index: usize| {
        joint *= Mat4::from_rotation_z(
            0.07 * (index as f32 + 1.0) * (2.0 * seconds - 0.8 * index as f32).sin(),
        );
        let from_rest = joint * Mat4::from_translation(Vec3::NEG_Y * BONE_LENGTH * index as f32);
        joint *= Mat4::from_translation(Vec3::Y * BONE_LENGTH);
        from_rest
    };
    (0..BONES).map(bone).collect()
}

fn stripes(uv: Vec2, color: Vec3) -> Color {
    color.lerp(Vec3::splat(0.95), (((uv.x + uv.y) * TAU).sin() * 12.0).clamp(0.0, 1.0)).into()
}

fn grid(size: u32, color: impl Fn(Vec2) -> Color) -> Vec<Color> {
    let centre =
        |index: u32| (vec2((index % size) as f32, (index / size) as f32) + 0.5) / size as f32;
    (0..size * size).map(centre).map(color).collect()
}

fn paint(device: &mut GraphicsDevice, color: impl Fn(Vec2) -> Color) -> Result<Texture2D> {
    let texture = Texture2D::empty(device, 128, 128, TextureOptions::new().with_mipmaps(true))?;
    texture.set_data(device, &grid(128, color))?;
    texture.generate_mips(device)?;
    Ok(texture)
}
