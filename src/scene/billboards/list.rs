//! A batch's quads and their sort order.

use foldhash::HashMap;
use glam::{IVec2, Vec2, Vec3A, Vec4};

use super::material::BillboardMaterial;
use super::quad::{Quad, QuadKind};
use super::ribbon::RibbonPoint;
use crate::error::{Result, ensure};
use crate::graphics::{DataTexture, GraphicsDevice, SamplerState, Texture2D, digest};
use crate::math::sort::{ascending, sort_by_high_half};
use crate::scene::camera::Camera;
use crate::scene::frustum::{Aabb, Extent};
use crate::scene::sheets::Sheets;

const MAX_MATERIALS: usize = 1 << 16;

/// The per-material data that each quad needs.
#[derive(Clone, Copy)]
pub(in crate::scene) struct ListedMaterial {
    pub(super) number: u16,
    /// The index into the batch's textures.
    pub(super) texture: u16,
    pub(super) texture_size: IVec2,
    /// The largest distance from a billboard's origin to an edge, as a fraction of its size.
    pub(super) reach: f32,
    order: i16,
    is_lit: bool,
    is_soft: bool,
}

#[derive(Default)]
pub(in crate::scene) struct Billboards {
    quads: Vec<Quad>,
    pub(super) table: DataTexture,
    /// For each quad, a sort key in the high half and its index in the low half.
    keys: Vec<u64>,
    spare: Vec<u64>,
    /// For each quad, its primary sort depth. Empty if the scene has no large flat transparent mesh; see `sheets`.
    sort_depths: Vec<f32>,
    materials: Vec<ListedMaterial>,
    material_vectors: Vec<Vec4>,
    material_numbers: HashMap<u64, u16>,
    last_material: Option<(BillboardMaterial, u16)>,
    /// `None` is white.
    pub(super) textures: Vec<(Option<Texture2D>, SamplerState)>,
    texture_numbers: HashMap<u64, u16>,
    /// The bounds of the lit quads.
    lit: Option<Extent>,
    /// Where the materials start among the batch's vectors.
    pub(super) materials_start: usize,
    pub(super) points: Vec<RibbonPoint>,
}

impl Billboards {
    pub(super) const MAX_QUADS: usize = 1 << 22;

    pub fn len(&self) -> usize {
        self.quads.len()
    }

    pub fn truncate(&mut self, count: usize) {
        self.quads.truncate(count);
        self.keys.truncate(count);
    }

    pub fn clear(&mut self) {
        self.truncate(0);
        self.materials.clear();
        self.material_vectors.clear();
        self.material_numbers.clear();
        self.textures.clear();
        self.texture_numbers.clear();
        (self.last_material, self.lit) = (None, None);
    }

    /// The used and the allocated size of the quad list, in bytes.
    pub fn bytes(&self) -> [usize; 2] {
        [self.quads.len(), self.quads.capacity()].map(|count| count * size_of::<Quad>())
    }

    #[inline]
    pub fn list_material(
        &mut self,
        device: &GraphicsDevice,
        material: &BillboardMaterial,
    ) -> Result<ListedMaterial> {
        let number = match &self.last_material {
            Some((last, number)) if last == material => *number,
            _ => self.find_material(device, material)?,
        };
        Ok(self.materials[usize::from(number)])
    }

    fn find_material(
        &mut self,
        device: &GraphicsDevice,
        material: &BillboardMaterial,
    ) -> Result<u16> {
        let BillboardMaterial { texture, sampler, origin, order, is_lit, softness, .. } = material;
        let address = texture.as_ref().map(|texture| std::rc::Rc::as_ptr(&texture.0));
        let (vectors, sampling) = (material.vectors(), digest((address, sampler.key())));
        let key = digest((bytemuck::bytes_of(&vectors), sampling, order));
        let number = match self.material_numbers.get(&key) {
            Some(&known) => known,
            None => {
                material.check(device)?;
                ensure!(
                    self.materials.len() < MAX_MATERIALS,
                    OutOfRange,
                    "the batch's billboard materials are over the limit of {MAX_MATERIALS}"
                );
                let number = self.materials.len() as u16;
                self.materials.push(ListedMaterial {
                    number,
                    texture: *self.texture_numbers.entry(sampling).or_insert_with(|| {
                        self.textures.push((texture.clone(), *sampler));
                        (self.textures.len() - 1) as u16
                    }),
                    texture_size: texture.as_ref().map_or(IVec2::ONE, |own| own.size().as_ivec2()),
                    reach: origin.max(Vec2::ONE - origin).max_element(),
                    order: *order,
                    is_lit: *is_lit,
                    is_soft: *softness > 0.0,
                });
                let texture = self.materials[usize::from(number)].texture;
                self.material_vectors.extend([vectors[0].with_w(texture.into()), vectors[1]]);
                self.material_numbers.insert(key, number);
                number
            }
        };
        self.last_material = Some((material.clone(), number));
        Ok(number)
    }

    /// Adds a quad unless its bounding box is outside the frustum.
    #[inline(always)]
    pub(super) fn push(
        &mut self,
        camera: &Camera,
        material: &ListedMaterial,
        quad: Quad,
        aabb: Aabb,
    ) -> Result<()> {
        if !camera.frustum.touches(&aabb) {
            return Ok(());
        }
        let number = self.quads.len();
        ensure!(
            number < Self::MAX_QUADS,
            OutOfRange,
            "the batch's billboards are over the limit of {}",
            Self::MAX_QUADS
        );
        if material.is_lit {
            self.lit.get_or_insert(Extent::EMPTY).include(&Extent::from(&aabb));
        }
        let depth = camera.depth_of(Vec3A::from_vec4(quad.position_and_rotation));
        self.keys.push(u64::from(!ascending(depth)) << 32 | number as u64);
        self.quads.push(quad);
        Ok(())
    }

    /// The bounding box of the lit quads, which receive shadows.
    pub fn receivers(&self) -> Option<Aabb> {
        self.lit.map(|extent| extent.aabb())
    }

    pub(super) fn has_lit(&self) -> bool {
        self.materials.iter().any(|material| material.is_lit)
    }

    pub fn has_soft(&self) -> bool {
        self.materials.iter().any(|material| material.is_soft)
    }

    pub fn has_materials(&self) -> bool {
        !self.materials.is_empty()
    }

    /// Uploads the quads, and appends the materials to the batch's vectors.
    pub fn upload(&mut self, device: &mut GraphicsDevice, vectors: &mut Vec<Vec4>) -> Result<()> {
        self.materials_start = vectors.len();
        vectors.extend_from_slice(&self.material_vectors);
        self.table.write(device, bytemuck::cast_slice(&self.quads))
    }

    /// Lists the quads by their material's order, and then back to front.
    pub fn sort(
        &mut self,
        sorted: &mut Vec<u32>,
        (camera, sheets): (&Camera, &Sheets),
        vectors: &[Vec4],
    ) {
        sort_by_high_half(&mut self.keys, &mut self.spare);
        sorted.clear();
        sorted.extend(self.keys.iter().map(|&key| key as u32));
        self.sort_depths.clear();
        if !sheets.is_empty() {
            let mut has_moved = false;
            for quad in 0..self.quads.len() as u32 {
                let position = self.position_of(quad);
                let depth = camera.depth_of(position);
                let sort_depth =
                    sheets.sort_depth(position, depth, || self.radius_of(quad, vectors));
                has_moved |= sort_depth != depth;
                self.sort_depths.push(sort_depth);
            }
            if has_moved {
                self.regroup(sorted, |this, _, quad| !ascending(this.sort_depths[quad as usize]));
            }
        }
        if self.materials.windows(2).any(|pair| pair[0].order != pair[1].order) {
            self.regroup(sorted, |this, _, quad| (i32::from(this.order_of(quad)) + 32768) as u32);
        }
    }

    /// Sorts quads stably by `key`, which receives a quad's position in the list and its index.
    pub fn regroup(&mut self, sorted: &mut [u32], key: impl Fn(&Self, usize, u32) -> u32) {
        let mut keys = std::mem::take(&mut self.keys);
        keys.clear();
        let places = sorted.iter().enumerate();
        keys.extend(
            places.map(|(place, &quad)| u64::from(key(self, place, quad)) << 32 | place as u64),
        );
        sort_by_high_half(&mut keys, &mut self.spare);
        keys.iter_mut().for_each(|key| *key = sorted[*key as u32 as usize].into());
        sorted.iter_mut().zip(&keys).for_each(|(quad, key)| *quad = *key as u32);
        self.keys = keys;
    }

    /// A quad's primary sort depth, or `None` if that is its own depth.
    #[inline]
    pub fn sort_depth_of(&self, quad: u32) -> Option<f32> {
        self.sort_depths.get(quad as usize).copied()
    }

    #[inline]
    pub fn order_of(&self, quad: u32) -> i16 {
        self.material_of(quad).order
    }

    #[inline]
    pub(super) fn material_of(&self, quad: u32) -> &ListedMaterial {
        &self.materials[self.quads[quad as usize].packed.material()]
    }

    #[inline]
    pub fn position_of(&self, quad: u32) -> Vec3A {
        Vec3A::from_vec4(self.quads[quad as usize].position_and_rotation)
    }

    /// The radius of a quad's bounding sphere about its position. `vectors` are the batch's.
    pub fn radius_of(&self, quad: u32, vectors: &[Vec4]) -> f32 {
        let own = &self.quads[quad as usize];
        let (axis, size) =
            (own.axis_and_opacity.truncate(), own.size_and_intensity.truncate().truncate());
        let reach = self.material_of(quad).reach;
        let length = |vector: Vec4| vector.truncate().length();
        let to_first = |first: usize| length(vectors[first] - own.position_and_rotation);
        match own.packed {
            packed if packed.is(QuadKind::Line) => to_first(axis.x as usize),
            packed if packed.is(QuadKind::Ribbon) => {
                let first = axis.x as usize;
                to_first(first) + length(vectors[first + 1]).max(length(vectors[first + 4]))
            }
            packed if packed.is(QuadKind::Stretched) => (size.length() + axis.length()) * reach,
            _ => size.length() * reach,
        }
    }
}
