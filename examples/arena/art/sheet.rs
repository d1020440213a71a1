//! A sprite sheet for the particles and decals, and the materials that use it.

use cna_llgl::glam::{Vec2, vec2};
use cna_llgl::scene::{BillboardMaterial, SurfaceShader};
use cna_llgl::{Color, GraphicsDevice, Rectangle, Result, Texture2D, TextureOptions};

use super::noise;

const SIDE: i32 = 128;
pub const GLOW: Rectangle = Rectangle::new(0, 0, SIDE, SIDE);
pub const PUFF: Rectangle = Rectangle::new(SIDE, 0, SIDE, SIDE);
pub const SCORCH: Rectangle = Rectangle::new(2 * SIDE, 0, SIDE, SIDE);

/// A rim light, which is brightest where the surface faces away from the camera.
const FLASH: &str = "uniform float flash;
    void cna_ChangeSurface(inout cna_Surface s) {
        s.emissive += flash * vec3(3.0, 1.6, 0.8) * (1.15 - abs(dot(s.normal, s.toEye)));
    }";

pub struct Sheet {
    pub texture: Texture2D,
    pub fire: BillboardMaterial,
    pub smoke: BillboardMaterial,
    pub trail: BillboardMaterial,
    /// The hit flash of a robot.
    pub flash: SurfaceShader,
}

impl Sheet {
    pub fn new(device: &mut GraphicsDevice) -> Result<Self> {
        let texture = white(device, 3 * SIDE, |image, at| match image {
            0 => (1.0 - at.length()).max(0.0).powf(1.6),
            1 => (1.0 - at.length()).max(0.0) * (2.8 * noise(at * 2.2 + 5.0, 64.0) - 0.4),
            _ => (0.55 + 0.45 * noise(at.normalize() * 3.5 + 9.0, 64.0) - at.length()) * 2.6,
        })?;
        let streak = white(device, SIDE, |_, at| (1.0 - at.y.abs()).powi(2))?;
        Ok(Self {
            fire: BillboardMaterial::new(&texture).with_additive(true).with_softness(0.08),
            smoke: BillboardMaterial::new(&texture).with_lighting(true).with_softness(0.5),
            trail: BillboardMaterial::new(&streak).with_additive(true).with_intensity(5.0),
            flash: SurfaceShader::new(device, None, Some(FLASH))?,
            texture,
        })
    }
}

/// A white texture of square images side by side. `alpha` receives an image's index, and a point from −1 to 1.
fn white(
    device: &mut GraphicsDevice,
    width: i32,
    alpha: fn(i32, Vec2) -> f32,
) -> Result<Texture2D> {
    let texel = |index: i32| {
        let (x, y) = (index % width, index / width);
        let at = (vec2((x % SIDE) as f32, y as f32) + 0.5) / SIDE as f32 * 2.0 - 1.0;
        Color::WHITE * alpha(x / SIDE, at).clamp(0.0, 1.0)
    };
    let options = TextureOptions::new().with_mipmaps(true);
    let texture = Texture2D::empty(device, width as u32, SIDE as u32, options)?;
    texture.set_data(device, &(0..width * SIDE).map(texel).collect::<Vec<Color>>())?;
    texture.generate_mips(device).map(|()| texture)
}
