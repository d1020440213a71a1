//! What surrounds the model: a floor that fades into the distance, and a sun.

use cna_llgl::glam::{Mat4, Vec2, Vec3, Vec4, vec3};
use cna_llgl::model::{MaterialData, ModelData, PrimitiveData};
use cna_llgl::scene::{Light, ModelBatch, ModelPlacement, SurfaceShader};
use cna_llgl::{Color, GraphicsDevice, Model, Pose, Result};

pub const BACKDROP: Color = Color::rgb(30, 40, 58);
pub const SUN: Light =
    Light::directional(vec3(-0.5, -0.8, -0.45), vec3(1.0, 0.95, 0.85), 2.5).with_shadows(true);

/// Draws a grid, and fades the floor out towards its edge.
const GRID: &str = "
    void cna_ChangeSurface(inout cna_Surface surface) {
        vec2 cell = surface.position.xz * 4.0;
        vec2 pixelsFromLine = abs(cell - round(cell)) / fwidth(cell);
        float line = max(1.0 - min(pixelsFromLine.x, pixelsFromLine.y), 0.0);
        surface.baseColor.rgb *= 1.0 + line * 0.6;
        surface.baseColor.a = 1.0 - smoothstep(0.6, 2.0, length(surface.position.xz));
    }";

pub struct Stage {
    floor: Model,
    pose: Pose,
    grid: SurfaceShader,
}

impl Stage {
    pub fn new(device: &mut GraphicsDevice) -> Result<Self> {
        let material = MaterialData::matte(Vec4::new(0.07, 0.1, 0.15, 0.5));
        let floor = ModelData::from_shape(PrimitiveData::plane(Vec2::splat(4.0))?, material);
        let floor = Model::new(device, &floor)?;
        Ok(Self {
            pose: floor.rest_pose(),
            floor,
            grid: SurfaceShader::new(device, None, Some(GRID))?,
        })
    }

    /// The floor is single-sided, so it never hides the model from below.
    pub fn draw(&self, batch: &mut ModelBatch<'_>, floor_y: f32) -> Result<()> {
        let placement = ModelPlacement::new(Mat4::from_translation(Vec3::Y * (floor_y - 0.002)));
        batch.draw(&self.floor, &self.pose, placement.with_shader(&self.grid).with_shadows(false))
    }
}
