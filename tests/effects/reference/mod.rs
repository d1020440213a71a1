//! A renderer on the CPU, written from XNA's and glTF's formulas. It shares no code with the shaders.

mod pbr;
mod stock;

use std::iter::Sum;
use std::ops::Mul;

use cna_llgl::glam::{Mat3, Mat4, Vec2, Vec3, Vec4, vec2};
use cna_llgl::*;

use crate::bench::FullVertex;
use crate::merging::Shrink;

/// What an effect should draw.
pub trait Reference: Effect + Shrink + Clone + 'static {
    fn scene(&self) -> Scene;

    /// The blended bone, and what it does to normals.
    fn skin(&self, _: &FullVertex) -> (Mat4, Mat3) {
        (Mat4::IDENTITY, Mat3::IDENTITY)
    }

    /// `None` discards the pixel.
    fn shade(&self, fragment: &Fragment<'_>) -> Option<Vec4>;
}

#[derive(Clone, Copy)]
pub struct Scene {
    world: Mat4,
    view: Mat4,
    projection: Mat4,
    fog: Option<Fog>,
}

macro_rules! scene {
    ($effect:expr) => {{
        let (world, view, projection) = ($effect.world, $effect.view, $effect.projection);
        Scene { world, view, projection, fog: $effect.fog }
    }};
}
use scene;

fn blend_bones(bones: &[Mat4], count: WeightsPerVertex, vertex: &FullVertex) -> Mat4 {
    let count = match count {
        WeightsPerVertex::One => 1,
        WeightsPerVertex::Two => 2,
        _ => 4,
    };
    let bone = |k: usize| *bones.get(usize::from(vertex.bones[k])).unwrap_or(&Mat4::IDENTITY);
    let mut sum: Mat4 = (0..count).map(|k| bone(k) * vertex.weights[k]).sum();
    // XNA's bones are 4×3, so w stays 1 whatever the weights add up to.
    sum.w_axis.w = 1.0;
    sum
}

/// A vertex in world space.
struct Point {
    position: Vec3,
    normal: Vec3,
    tangent: Vec3,
    handedness: f32,
    color: Vec4,
    uv: [Vec2; 2],
    fog: f32,
    clip: Vec4,
    screen: Vec2,
}

impl Point {
    fn new(effect: &impl Reference, vertex: &FullVertex, size: Vec2) -> Self {
        let Scene { world, view, projection, fog } = effect.scene();
        let (bone, bone_for_normals) = effect.skin(vertex);
        let model = world * bone;
        let position = model.transform_point3(vertex.position);
        let seen = view * position.extend(1.0);
        let clip = projection * seen;
        assert!(clip.w > 0.0, "the reference does not clip triangles that pass the eye");
        let for_normals = Mat3::from_mat4(world).inverse().transpose() * bone_for_normals;
        Self {
            position,
            normal: (for_normals * vertex.normal).normalize(),
            tangent: model.transform_vector3(Vec3::from_slice(&vertex.tangent)).normalize(),
            handedness: vertex.tangent[3] * model.determinant().signum(),
            color: vertex.color.into(),
            uv: vertex.uv,
            fog: match fog {
                None => 0.0,
                Some(fog) if fog.start == fog.end => 1.0,
                Some(fog) => ((-seen.z - fog.start) / (fog.end - fog.start)).clamp(0.0, 1.0),
            },
            clip,
            screen: (vec2(clip.x, -clip.y) / clip.w + 1.0) / 2.0 * size,
        }
    }
}

/// The texels that the textures were made from.
#[derive(Default)]
pub struct Images {
    pub planes: Vec<(Texture2D, Vec<Color>)>,
    /// One colour a face.
    pub cubes: Vec<(TextureCube, [Color; 6])>,
}

/// A point on a triangle.
pub struct Fragment<'a> {
    corners: &'a [Point],
    weights: [f32; 3],
    clockwise: bool,
    eye: Vec3,
    images: &'a Images,
}

impl Fragment<'_> {
    /// Computes a value at the vertices, and interpolates it.
    fn mix<T: Mul<f32, Output = T> + Sum>(&self, value: impl Fn(&Point) -> T) -> T {
        self.corners.iter().zip(self.weights).map(|(point, weight)| value(point) * weight).sum()
    }

    fn uv(&self, set: usize) -> Vec2 {
        self.mix(|point| point.uv[set])
    }

    fn color(&self, enabled: bool) -> Vec4 {
        if enabled { self.mix(|point| point.color) } else { Vec4::ONE }
    }

    /// Samples as `PointWrap` does. A missing texture is white.
    fn texel(&self, texture: &Option<Texture2D>, uv: Vec2) -> Vec4 {
        let Some(texture) = texture else { return Vec4::ONE };
        let (_, texels) = self.images.planes.iter().find(|(known, _)| known == texture).unwrap();
        let size = texture.size().as_ivec2();
        let at = (uv * size.as_vec2()).floor().as_ivec2().rem_euclid(size);
        texels[(at.y * size.x + at.x) as usize].into()
    }

    fn cube_texel(&self, cube: &Option<TextureCube>, direction: Vec3) -> Vec4 {
        let Some(cube) = cube else { return Vec4::ONE };
        let (_, faces) = self.images.cubes.iter().find(|(known, _)| known == cube).unwrap();
        let axis = direction.abs().max_position();
        faces[2 * axis + usize::from(direction[axis] < 0.0)].into()
    }
}

/// A triangle list as an effect should draw it, with no culling.
pub struct Picture<'a, E> {
    effect: &'a E,
    points: Vec<Point>,
    eye: Vec3,
    images: &'a Images,
}

impl<'a, E: Reference> Picture<'a, E> {
    pub fn new(effect: &'a E, vertices: &[FullVertex], images: &'a Images, size: Vec2) -> Self {
        let points = vertices.iter().map(|vertex| Point::new(effect, vertex, size)).collect();
        let eye = effect.scene().view.inverse().transform_point3(Vec3::ZERO);
        Self { effect, points, eye, images }
    }

    /// The nearest colour at a position in pixels, if there is any.
    pub fn at(&self, at: Vec2) -> Option<Vec4> {
        let mut nearest = (1.0, None);
        for corners in self.points.chunks_exact(3) {
            let area =
                |a: usize, b: usize| (corners[a].screen - at).perp_dot(corners[b].screen - at);
            let areas = Vec3::new(area(1, 2), area(2, 0), area(0, 1));
            let flat = areas / areas.element_sum();
            if flat.min_element() < 0.0 {
                continue;
            }
            let over_w = [0, 1, 2].map(|i| flat[i] / corners[i].clip.w);
            let depth: f32 = (0..3).map(|i| over_w[i] * corners[i].clip.z).sum();
            let fragment = Fragment {
                corners,
                weights: over_w.map(|weight| weight / over_w.iter().sum::<f32>()),
                clockwise: areas.element_sum() > 0.0,
                eye: self.eye,
                images: self.images,
            };
            if (0.0..=nearest.0).contains(&depth)
                && let Some(color) = self.effect.shade(&fragment)
            {
                nearest = (depth, Some(color));
            }
        }
        nearest.1
    }
}
