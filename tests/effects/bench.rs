//! Draws a mesh with an effect, and checks every pixel against the reference renderer.

use std::mem::offset_of;

use cna_llgl::bytemuck::{Pod, Zeroable};
use cna_llgl::glam::{Mat4, Vec2, Vec3, Vec4, camera::rh, uvec2, vec2, vec3};
use cna_llgl::{VertexElementFormat as Format, VertexElementUsage as Usage, *};

use crate::common::{self, TestDevice};
use crate::reference::{Images, Picture, Reference};

const WIDTH: u32 = 24;
const HEIGHT: u32 = 18;
pub const ASPECT: f32 = WIDTH as f32 / HEIGHT as f32;
pub const BACKGROUND: Color = Color::rgba(9, 19, 29, 39);

/// A rasterizer moves each vertex to a grid of 1/256 pixel, so a pixel may show any colour that
/// the reference has this near its centre.
const SNAP: f32 = 1.0 / 128.0;

/// A vertex with every attribute that any stock effect reads.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct FullVertex {
    pub position: Vec3,
    pub normal: Vec3,
    pub tangent: [f32; 4],
    pub color: Color,
    pub uv: [Vec2; 2],
    pub weights: [f32; 4],
    pub bones: [u8; 4],
}

impl Vertex for FullVertex {
    const DECLARATION: VertexDeclaration = VertexDeclaration::new(&[
        VertexElement::new(offset_of!(Self, position), Format::Vector3, Usage::Position),
        VertexElement::new(offset_of!(Self, normal), Format::Vector3, Usage::Normal),
        VertexElement::new(offset_of!(Self, tangent), Format::Vector4, Usage::Tangent),
        VertexElement::new(offset_of!(Self, color), Format::Color, Usage::Color(0)),
        VertexElement::new(offset_of!(Self, uv), Format::Vector2, Usage::TextureCoordinate(0)),
        VertexElement::new(offset_of!(Self, uv) + 8, Format::Vector2, Usage::TextureCoordinate(1)),
        VertexElement::new(offset_of!(Self, weights), Format::Vector4, Usage::BlendWeight),
        VertexElement::new(offset_of!(Self, bones), Format::Byte4, Usage::BlendIndices),
    ]);
}

/// Four clockwise triangles that rise to a point towards +Z. Every attribute differs between vertices.
fn tent() -> Vec<FullVertex> {
    let vertex = |x: f32, y: f32, z: f32| FullVertex {
        position: vec3(x, y, z),
        normal: vec3(0.6 * x, 0.5 * y, 1.0).normalize(),
        tangent: vec3(1.0, 0.2 * y, -0.3 * x).normalize().extend(1.0).to_array(),
        color: Vec4::new(0.7 + 0.3 * x, 0.7 + 0.3 * y, 0.8 - 0.2 * x, 0.8 + 0.2 * x * y).into(),
        uv: [vec2(0.51 + 0.45 * x, 0.48 - 0.44 * y), vec2(0.3 + 0.6 * y, 0.4 + 0.7 * x)],
        weights: [0.6 + 0.1 * x, 0.2 - 0.1 * x, 0.1 + 0.05 * y, 0.1 - 0.05 * y],
        bones: if x > 0.0 { [1, 0, 71, 2] } else { [0, 2, 1, 71] },
    };
    let rim = [(-1.0, 1.0), (1.0, 1.0), (1.0, -1.0), (-1.0, -1.0)].map(|(x, y)| vertex(x, y, 0.0));
    (0..4).flat_map(|i| [vertex(0.1, -0.05, 0.3), rim[i], rim[(i + 1) % 4]]).collect()
}

pub fn look_from(eye: Vec3) -> Mat4 {
    rh::view::look_at_mat4(eye, Vec3::ZERO, Vec3::Y)
}

/// A world, view and projection that show the mesh, and no two of which commute.
pub fn matrices() -> (Mat4, Mat4, Mat4) {
    let world = Mat4::from_translation(vec3(0.1, -0.1, 0.2)) * Mat4::from_rotation_z(0.3);
    (world, look_from(vec3(0.9, 0.7, 2.8)), rh::proj::directx::perspective(0.8, ASPECT, 0.5, 20.0))
}

/// A stock effect with [`matrices`] and these fields.
macro_rules! effect {
    ($type:ty $({ $($field:ident: $value:expr),+ $(,)? })?) => {{
        let mut effect = <$type>::default();
        (effect.world, effect.view, effect.projection) = $crate::bench::matrices();
        $($(effect.$field = $value;)+)?
        effect
    }};
}
pub(crate) use effect;

/// Fog that is partial all over the mesh.
pub const FOG: Option<Fog> = Some(Fog::new(vec3(0.2, 0.5, 0.9), 1.5, 4.5));

pub struct Bench {
    pub device: TestDevice,
    pub mesh: Vec<FullVertex>,
    /// Names the case in a failure.
    pub case: String,
    images: Images,
    random: fastrand::Rng,
    /// The effect that was last checked, scaled down to cover no pixel.
    pub previous: Option<Box<dyn Effect>>,
}

impl Bench {
    pub fn new(profile: Profile) -> Self {
        let mut device =
            common::device_with(DeviceOptions::new(WIDTH, HEIGHT).with_profile(profile));
        device.set_rasterizer_state(RasterizerState::CULL_NONE).unwrap();
        for slot in 0..7 {
            device.set_sampler_state(slot, SamplerState::POINT_WRAP).unwrap();
        }
        let (images, random) = (Images::default(), fastrand::Rng::with_seed(1));
        Self { device, mesh: tent(), case: String::new(), images, random, previous: None }
    }

    /// 4×3 texels, each channel of each between those of `low` and `high`.
    pub fn noise(&mut self, low: [u8; 4], high: [u8; 4]) -> Option<Texture2D> {
        let texel = |_| bytemuck::cast([0, 1, 2, 3].map(|i| self.random.u8(low[i]..=high[i])));
        let texels: Vec<Color> = (0..12).map(texel).collect();
        let texture = Texture2D::new(&mut self.device, 4, 3, &texels).unwrap();
        self.images.planes.push((texture.clone(), texels));
        Some(texture)
    }

    pub fn texture(&mut self) -> Option<Texture2D> {
        self.noise([90; 4], [255; 4])
    }

    pub fn map(&mut self) -> PbrMap {
        PbrMap::from(&self.texture().unwrap())
    }

    pub fn normal_map(&mut self) -> PbrMap {
        PbrMap::from(&self.noise([60, 60, 200, 255], [195, 195, 255, 255]).unwrap())
    }

    pub fn cube(&mut self) -> Option<TextureCube> {
        let faces = [(); 6].map(|()| bytemuck::cast([(); 4].map(|()| self.random.u8(..))));
        let cube = TextureCube::empty(&mut self.device, 2, TextureOptions::new()).unwrap();
        for (face, color) in CubeMapFace::ALL.into_iter().zip(faces) {
            cube.set_data::<Color>(&mut self.device, face, &[color; 4]).unwrap();
        }
        self.images.cubes.push((cube.clone(), faces));
        Some(cube)
    }

    pub fn draw<'a>(
        &mut self,
        effect: &dyn Effect,
        mesh: impl Into<VertexSource<'a>>,
    ) -> Vec<Color> {
        self.device.clear(BACKGROUND).unwrap();
        let triangles = Primitives::new(PrimitiveType::TriangleList, mesh);
        self.device.draw_primitives(effect, triangles).unwrap();
        self.device.back_buffer_data().unwrap()
    }

    /// Every channel of every pixel is within 1 of the reference, drawn singly or merged. Returns the pixels.
    #[track_caller]
    pub fn check(&mut self, effect: &impl Reference) -> Vec<Color> {
        let pixels = self.draw(effect, &self.mesh.clone());
        let picture =
            Picture::new(effect, &self.mesh, &self.images, uvec2(WIDTH, HEIGHT).as_vec2());
        let mut telling = 0;
        for (index, &pixel) in (0..).zip(&pixels) {
            let at = uvec2(index % WIDTH, index / WIDTH);
            let span = |steps: u8| {
                let grid = (0..steps * steps).map(|i| vec2((i % steps).into(), (i / steps).into()));
                grid.fold((Vec4::MAX, Vec4::MIN), |(low, high), step| {
                    let offset = (step / f32::from(steps - 1) * 2.0 - 1.0) * SNAP;
                    let color =
                        picture.at(at.as_vec2() + 0.5 + offset).unwrap_or(BACKGROUND.into());
                    let color = color.clamp(Vec4::ZERO, Vec4::ONE) * 255.0;
                    (low.min(color), high.max(color))
                })
            };
            // Where the edges of triangles and texels meet, four corner samples can miss a sliver.
            let (low, high) = span(2);
            let (low, high) = if (high - low).max_element() < 2.0 { (low, high) } else { span(9) };
            let actual = Vec4::from(pixel) * 255.0;
            assert!(
                actual.cmpge(low - 1.0).all() && actual.cmple(high + 1.0).all(),
                "{}: pixel {at} is {pixel:?}, expected {low:.1} to {high:.1}",
                self.case
            );
            let unsaturated = low.truncate().to_array().iter().any(|c| (2.0..253.0).contains(c));
            telling +=
                u32::from(pixel != BACKGROUND && unsaturated && (high - low).max_element() < 2.0);
        }
        assert!(telling >= 12, "{}: only {telling} pixels show the effect", self.case);
        self.check_as_instance(effect, &pixels).unwrap();
        pixels
    }

    /// Applies each change on top of the last. Each must match the reference, and visibly change the image.
    #[track_caller]
    pub fn check_steps<E: Reference>(&mut self, mut effect: E, steps: &[Step<'_, E>]) {
        self.case = "at first".to_owned();
        let mut before = self.check(&effect);
        for (name, change) in steps {
            self.case = (*name).to_owned();
            change(&mut effect);
            let after = self.check(&effect);
            let moved = before.iter().zip(&after).filter(|(a, b)| common::distance(**a, **b) > 2);
            assert!(moved.count() >= 4, "{name} changes too little to be tested");
            before = after;
        }
    }
}

pub type Step<'a, E> = (&'a str, &'a dyn Fn(&mut E));

/// The steps of [`Bench::check_steps`], each an assignment to a field.
macro_rules! steps {
    ($($($field:ident $([$index:literal])?).+ = $value:expr;)+) => {
        &[$((
            stringify!($($field $([$index])?).+ = $value),
            &|effect| effect.$($field $([$index])?).+ = Clone::clone(&$value),
        )),+]
    };
}
pub(crate) use steps;
