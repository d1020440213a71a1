//! The scene's objects, and the effects that shade them.

use std::f32::consts::TAU;

use cna_llgl::anyhow::Result;
use cna_llgl::glam::{Mat4, Vec3, camera::rh, vec3};
use cna_llgl::*;

use crate::columns::{self, Column};
use crate::meshes::{Mesh, Shape};

/// The centre of the chrome globe.
pub const GLOBE: Vec3 = vec3(0.0, 2.7, 0.0);
const GLOBE_RADIUS: f32 = 2.1;
const POOL_RADIUS: f32 = 8.6;
const TO_SUN: Vec3 = vec3(-0.92, 0.37, -0.1);

#[derive(Clone, Copy)]
pub struct Camera {
    pub view: Mat4,
    pub projection: Mat4,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Output {
    /// Tone-mapped colours, with the globe and without the water.
    Screen,
    /// Linear HDR colours, seen from inside the globe.
    Cube,
}

struct Prop {
    mesh: Mesh,
    world: Mat4,
    /// Linear.
    color: Vec3,
    metallic: f32,
}

/// `place.vert` and `shade.frag`, compiled for each kind of thing.
struct Effects {
    columns: ShaderEffect,
    props: ShaderEffect,
    globe: ShaderEffect,
    water: ShaderEffect,
    sky: ShaderEffect,
    column_shadows: ShaderEffect,
    prop_shadows: ShaderEffect,
}

pub struct World {
    effects: Effects,
    sun: Camera,
    columns: VertexBuffer<Column>,
    prism: Mesh,
    sphere: Mesh,
    ring: Mesh,
    disc: Mesh,
    props: Vec<Prop>,
}

fn compile(device: &mut GraphicsDevice, kind: &str, fragment: &str) -> Result<ShaderEffect> {
    let [vertex, fragment] =
        [include_str!("place.vert"), fragment].map(|source| format!("#define {kind}\n{source}"));
    Ok(ShaderEffect::new(device, &vertex, &fragment)?)
}

impl World {
    pub fn new(
        device: &mut GraphicsDevice,
        shadow_map: &RenderTarget2D,
        cube: &RenderTargetCube,
    ) -> Result<Self> {
        let sun = Camera {
            view: rh::view::look_at_mat4(TO_SUN * 70.0, Vec3::ZERO, Vec3::Y),
            projection: rh::proj::directx::orthographic(-49.0, 49.0, -20.0, 32.0, 10.0, 130.0),
        };
        let mut lighting = Lighting::DARK;
        let sunlight = vec3(3.9, 2.6, 1.5);
        lighting.lights[0] = DirectionalLight::new(-TO_SUN, sunlight, sunlight);
        let comparing =
            SamplerState::LINEAR_CLAMP.with_comparison(Some(CompareFunction::LessEqual));
        let mut shaded = |kind| -> Result<ShaderEffect> {
            let effect = compile(device, kind, include_str!("shade.frag"))?;
            effect.set_lighting(&lighting)?;
            effect.set("toShadowMap", sun.projection * sun.view)?;
            effect.set_texture("shadowMap", &shadow_map.depth_texture(device)?, comparing)?;
            effect.set_texture("surroundings", cube, SamplerState::LINEAR_CLAMP)?;
            Ok(effect)
        };
        let effects = Effects {
            columns: shaded("COLUMNS")?,
            props: shaded("PROP")?,
            globe: shaded("GLOBE")?,
            water: shaded("WATER")?,
            sky: shaded("SKY")?,
            column_shadows: compile(device, "COLUMNS", "void main() {}")?,
            prop_shadows: compile(device, "PROP", "void main() {}")?,
        };
        Ok(Self {
            effects,
            sun,
            columns: VertexBuffer::new(device, &columns::around(POOL_RADIUS))?,
            prism: Shape::prism(6).upload(device)?,
            sphere: Shape::sphere(40).upload(device)?,
            ring: Shape::torus(0.028).upload(device)?,
            disc: Shape::disc().upload(device)?,
            props: Vec::new(),
        })
    }

    /// Rotates two golden rings around the globe, and five moons around them.
    pub fn animate(&mut self, seconds: f32) -> Result<()> {
        let Effects { columns, column_shadows, water, .. } = &self.effects;
        [columns, column_shadows, water]
            .into_iter()
            .try_for_each(|effect| effect.set("seconds", seconds))?;

        self.props.clear();
        let centre = Mat4::from_translation(GLOBE);
        for (radius, tilt, speed) in [(2.6, 0.55, 0.35), (3.0, -0.4, -0.25)] {
            let turn = Mat4::from_rotation_y(speed * seconds - 0.5) * Mat4::from_rotation_z(tilt);
            let world = centre * turn * Mat4::from_scale(Vec3::splat(radius));
            self.props.push(Prop {
                mesh: self.ring.clone(),
                world,
                color: vec3(1.0, 0.62, 0.2),
                metallic: 1.0,
            });
        }
        let colors = [
            vec3(0.8, 0.04, 0.05),
            vec3(0.85, 0.8, 0.72),
            vec3(0.02, 0.35, 0.4),
            vec3(0.95, 0.45, 0.03),
            vec3(0.05, 0.12, 0.6),
        ];
        for (index, color) in (0u8..).zip(colors) {
            let angle = 0.3 * seconds + f32::from(index) / 5.0 * TAU + 0.55;
            let at =
                vec3(4.9 * angle.sin(), 0.6 * (2.0 * angle + 1.0).cos() - 1.1, 4.9 * angle.cos());
            let world = centre * Mat4::from_translation(at) * Mat4::from_scale(Vec3::splat(0.55));
            self.props.push(Prop { mesh: self.sphere.clone(), world, color, metallic: 0.0 });
        }
        Ok(())
    }

    fn globe() -> Mat4 {
        Mat4::from_translation(GLOBE) * Mat4::from_scale(Vec3::splat(GLOBE_RADIUS))
    }

    /// The pool extends under the first columns, so that no gap shows.
    fn pool() -> Mat4 {
        Mat4::from_scale(Vec3::splat(POOL_RADIUS + 1.0))
    }

    fn all_columns(&self) -> Primitives<'_> {
        self.prism.primitives().with_stream(&self.columns)
    }

    /// Draws the shadow casters' depth from the sun's view.
    pub fn draw_casters(&self, device: &mut GraphicsDevice) -> Result<()> {
        let Effects { column_shadows, prop_shadows, .. } = &self.effects;
        draw(device, column_shadows, self.all_columns(), Mat4::IDENTITY, self.sun)?;
        for prop in &self.props {
            draw(device, prop_shadows, prop.mesh.primitives(), prop.world, self.sun)?;
        }
        draw(device, prop_shadows, self.sphere.primitives(), Self::globe(), self.sun)
    }

    pub fn draw(&self, device: &mut GraphicsDevice, camera: Camera, output: Output) -> Result<()> {
        let Effects { columns, props, globe, water, sky, .. } = &self.effects;
        for effect in [columns, props, globe, water, sky] {
            effect.set("forScreen", output == Output::Screen)?;
        }
        for prop in &self.props {
            props.set("material", prop.color.extend(prop.metallic))?;
            draw(device, props, prop.mesh.primitives(), prop.world, camera)?;
        }
        match output {
            Output::Screen => draw(device, globe, self.sphere.primitives(), Self::globe(), camera)?,
            Output::Cube => self.draw_water(device, camera)?,
        }
        draw(device, columns, self.all_columns(), Mat4::IDENTITY, camera)?;
        // Drawn last, so that it is shaded only where nothing else is. A negative scale shows the sphere's inside.
        draw(device, sky, self.sphere.primitives(), Mat4::from_scale(Vec3::splat(-150.0)), camera)
    }

    pub fn draw_water(&self, device: &mut GraphicsDevice, camera: Camera) -> Result<()> {
        draw(device, &self.effects.water, self.disc.primitives(), Self::pool(), camera)
    }
}

fn draw(
    device: &mut GraphicsDevice,
    effect: &ShaderEffect,
    primitives: Primitives<'_>,
    world: Mat4,
    camera: Camera,
) -> Result<()> {
    effect.set_transforms(world, camera.view, camera.projection)?;
    Ok(device.draw_primitives(effect, primitives)?)
}
