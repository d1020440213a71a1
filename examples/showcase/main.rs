//! The extended profile in one scene: a shadow map, a dynamic cube map reflection, a stencil mirror and 10,000
//! instances. Drag to orbit, and scroll to zoom.

#[path = "../common/mod.rs"]
mod common;
#[path = "../meshes/mod.rs"]
mod meshes;

mod columns;
mod world;

use std::f32::consts::FRAC_PI_2;
use std::process::ExitCode;

use cna_llgl::anyhow::Result;
use cna_llgl::game::{Context, Game, GameOptions, GameTime, MouseButton};
use cna_llgl::glam::{Mat4, Vec3, camera::rh, vec3};
use cna_llgl::*;
use world::{Camera, GLOBE, Output, World};

struct Showcase {
    world: World,
    shadow_map: RenderTarget2D,
    surroundings: RenderTargetCube,
    heading: f32,
    height: f32,
    distance: f32,
}

fn main() -> ExitCode {
    let options = GameOptions::new("Showcase", 1280, 720)
        .with_profile(Profile::Extended)
        .with_device(|device| device.with_samples(4));
    common::run(options, Showcase::new)
}

impl Showcase {
    fn new(device: &mut GraphicsDevice) -> Result<Self> {
        let deep = RenderTargetOptions::new().with_depth_format(DepthFormat::Depth24);
        let shadow_map =
            RenderTarget2D::new(device, 2048, 2048, deep.with_format(SurfaceFormat::Red8))?;
        // An HDR format, so that the sun is still brighter than white when it is reflected.
        let bright =
            deep.with_format(SurfaceFormat::HalfVector4).with_mipmaps(true).with_samples(4);
        let surroundings = RenderTargetCube::new(device, 256, bright)?;
        let world = World::new(device, &shadow_map, &surroundings)?;
        Ok(Self { world, shadow_map, surroundings, heading: 0.0, height: 4.2, distance: 14.5 })
    }

    fn draw_shadows(&self, device: &mut GraphicsDevice) -> Result<()> {
        device.set_render_target(&self.shadow_map)?;
        // The bias prevents shadow acne on surfaces at a grazing angle to the sun.
        let biased =
            RasterizerState::default().with_depth_bias(2e-4).with_slope_scale_depth_bias(2.5);
        device.set_rasterizer_state(biased)?;
        self.world.draw_casters(device)
    }

    fn draw_surroundings(&self, device: &mut GraphicsDevice) -> Result<()> {
        let projection = rh::proj::directx::perspective(FRAC_PI_2, 1.0, 0.5, 200.0);
        // A face's view matrix mirrors the world, which reverses the winding order.
        device.set_rasterizer_state(RasterizerState::CULL_CLOCKWISE)?;
        for face in CubeMapFace::ALL {
            device.set_render_target(self.surroundings.face(face))?;
            self.world.draw(device, Camera { view: face.view(GLOBE), projection }, Output::Cube)?;
        }
        Ok(())
    }

    /// Draws the world upside down, stencilled to the samples where the pool is visible.
    fn draw_mirror(&self, device: &mut GraphicsDevice, camera: Camera) -> Result<()> {
        let stencil =
            DepthStencilState::DEFAULT.with_stencil_enable(true).with_reference_stencil(1);
        device.set_depth_stencil_state(stencil.with_stencil_pass(StencilOperation::Replace))?;
        self.world.draw_water(device, camera)?;

        let in_pool = stencil.with_stencil_function(CompareFunction::Equal);
        device.clear_with(Clear::new().with_depth(1.0))?;
        device.set_depth_stencil_state(in_pool)?;
        device.set_rasterizer_state(RasterizerState::CULL_CLOCKWISE)?;
        let view = camera.view * Mat4::from_scale(vec3(1.0, -1.0, 1.0));
        self.world.draw(device, Camera { view, ..camera }, Output::Screen)?;

        device.set_depth_stencil_state(in_pool.with_depth_buffer_enable(false))?;
        device.set_rasterizer_state(RasterizerState::default())?;
        device.set_blend_state(BlendState::ALPHA_BLEND)?;
        self.world.draw_water(device, camera)
    }
}

impl Game for Showcase {
    fn update(&mut self, context: &mut Context) -> Result<()> {
        let mouse = context.mouse();
        if mouse.is_down(MouseButton::Left) {
            self.heading -= 0.005 * mouse.motion().x;
            self.height = (self.height + 0.03 * mouse.motion().y).clamp(3.5, 25.0);
        } else {
            self.heading += 0.06 * context.time().elapsed_seconds();
        }
        self.distance = (self.distance - mouse.wheel().y).clamp(7.0, 18.0);
        Ok(())
    }

    fn draw(&mut self, device: &mut GraphicsDevice, time: GameTime) -> Result<()> {
        self.world.animate(time.total_seconds())?;
        device.set_blend_state(BlendState::OPAQUE)?;
        device.set_depth_stencil_state(DepthStencilState::DEFAULT)?;
        self.draw_shadows(device)?;
        self.draw_surroundings(device)?;

        device.set_back_buffer()?;
        device.clear(Color::BLACK)?;
        let (sin, cos) = self.heading.sin_cos();
        let eye = vec3(sin * self.distance, self.height, cos * self.distance);
        let camera = Camera {
            view: rh::view::look_at_mat4(eye, Vec3::Y * 1.5, Vec3::Y),
            projection: rh::proj::directx::perspective(
                0.85,
                device.viewport().aspect_ratio(),
                0.5,
                200.0,
            ),
        };
        device.set_rasterizer_state(RasterizerState::default())?;
        self.world.draw(device, camera, Output::Screen)?;
        self.draw_mirror(device, camera)
    }
}
